"""Writes places, positions and candidate invariants in the ruleset's own names, for the trace."""

from collections.abc import Iterable, Sequence

from cardproof.ir.expr import DECK, Expr, Op
from cardproof.ir.program import Program
from cardproof.prove.kernel.abstraction.model import START
from cardproof.prove.search.invariants.candidate import Candidate
from cardproof.prove.search.invariants.features import Feature, Use
from cardproof.prove.search.vectorized import Array

_SIGNS = {Op.MUL: "*", Op.DIV: "/", Op.MOD: "mod", Op.EQ: "==", Op.LE: "<=", Op.AND: "and", Op.OR: "or"}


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

    def candidate(self, features: Sequence[Feature], candidate: Candidate) -> str:
        if not candidate.terms:
            return "play never gets here"
        total = self._sum((factor, features[column].expr) for column, factor in candidate.terms)
        total = f"({total}) mod {candidate.modulus}" if candidate.modulus else total
        text = f"{total} {candidate.relation} {candidate.value}"
        case = [("" if truth else "not ") + self.term(features[c].expr) for c, truth in candidate.case]
        return f"if {' and '.join(case)} then {text}" if case else text

    def terms(self, terms: Iterable[Expr]) -> str:
        return ", ".join(map(self.term, terms))

    def term(self, e: Expr) -> str:
        match e.op:
            case Op.CONST:
                return str(e.data)
            case Op.BOUND:
                return "card"
            case Op.LOAD:
                return self._picked(e.args[0], [slot.name for slot in self._program.slots])
            case Op.SIZE | Op.SUM if e.args[0].op is not Op.RANGE:
                zone = self._picked(e.args[0], [zone.name for zone in self._program.zones])
                return f"count({zone})" if e.op is Op.SIZE else f"sum({self.term(e.args[1])} in {zone})"
            case Op.LINEAR:
                total = self._sum(zip(e.data[1], e.args, strict=True))
                return f"({total} + {e.data[0]})".replace("+ -", "- ") if e.data[0] else f"({total})"
            case Op.TABLE:
                return f"{list(e.data)}[{self.term(e.args[0])}]"
        if e.op in _SIGNS:
            return "(" + f" {_SIGNS[e.op]} ".join(map(self.term, e.args)) + ")"
        return f"{e.op.name.lower()}({self.terms(e.args)})"

    def _sum(self, parts: Iterable[tuple[int, Expr]]) -> str:
        written = [{1: "", -1: "-"}.get(factor, f"{factor} * ") + self.term(e) for factor, e in parts]
        return " + ".join(written).replace("+ -", "- ")

    def _picked(self, index: Expr, names: list[str]) -> str:
        if index.is_const:
            return "deck" if index.data == DECK else names[int(index.low)]
        return f"{names[int(index.low)]} to {names[int(index.high)]}, by {self.term(index)}"
