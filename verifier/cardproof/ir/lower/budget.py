"""Holds lowering to its limits, and says where in the rules one was passed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error

_EFFORT_PER_PART = 10


@dataclass
class Budget:
    current: tree.Node
    _work: int = 0

    def spend(self, node: tree.Node, work: int = 1) -> None:
        self.current = node
        self._work += work
        effort.spend(_EFFORT_PER_PART * work)
        if self._work > limits.INLINED_SIZE:
            hint = f"written out in full they have over {limits.INLINED_SIZE:,} parts"
            raise error(Code.LIMIT, "these rules are too large", node.span, hint)

    @contextmanager
    def reporting_limits(self) -> Iterator[None]:
        try:
            with effort.limited(limits.EFFORT):
                yield
        except effort.Exhausted:
            hint = "nest fewer loops and lists here"
            title = "this takes too much work to write out"
            raise error(Code.LIMIT, title, self.current.span, hint) from None
        except b.NumberTooLarge:
            hint = f"the limit is {limits.LARGEST_NUMBER:,}"
            raise error(Code.LIMIT, "this number is too large", self.current.span, hint) from None
        except RecursionError:
            raise error(Code.LIMIT, "these rules are nested too deeply", self.current.span) from None
