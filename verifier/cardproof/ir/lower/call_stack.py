"""The steps that are being inlined, outermost first."""

from dataclasses import dataclass, field

from cardproof.ir.expr import Expr
from cardproof.ir.lower.values import Value
from cardproof.syntax import tree


@dataclass
class Frame:
    """One inlined run of a step. `remembered` is assigned in the `room` left at its start."""

    step: tree.Step
    arguments: tuple[Value, ...]
    start: int
    end: int
    room: int = 0
    remembered: list[tuple[Expr, Expr]] = field(default_factory=list)


class CallStack(list[Frame]):
    @property
    def names(self) -> list[str]:
        return [frame.step.name.text for frame in self]
