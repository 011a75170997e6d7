"""Writes places, positions and terms in the ruleset's own names, for the trace."""

from collections.abc import Sequence

from cardproof.ir.expr import Expr
from cardproof.ir.printer import show_expression
from cardproof.ir.program import Program
from cardproof.prove.kernel.paths import START
from cardproof.prove.search.invariants.features import Feature, Use
from cardproof.prove.search.vectorized import Array


class Names:
    def __init__(self, program: Program) -> None:
        self._program = program

    def place(self, head: int) -> str:
        if head == START:
            return "the start"
        return f"the loop at {self._program.nodes[head].span}"

    def position(self, features: Sequence[Feature], row: Array) -> str:
        """The plain features: numbers, and whatever is true."""
        plain = [(f, value) for f, value in zip(features, row, strict=True) if not f.is_mined]
        numbers = [f"{self.term(f.expr)} is {value}" for f, value in plain if not f.expr.is_truth]
        truths = [
            self.term(f.expr) for f, value in plain if f.expr.is_truth and f.use > Use.CASE_ONLY and value
        ]
        return ", ".join(numbers + truths)

    def term(self, e: Expr) -> str:
        return show_expression(self._program, e)
