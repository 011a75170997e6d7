"""Finds the parts of an expression that decide its value in one position: a dynamic slice.

Of "no seat has more than five cards", when that is false, it leaves the size of one hand.
"""

from collections.abc import Callable, Iterable

from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op
from cardproof.prove.search.vectorized import is_leaf, parts_of


class DecidingParts:
    """A test of a card is not taken apart, since a rough model need not agree with it on which card it is."""

    def __init__(self, program: ir.Program) -> None:
        self._slots = program.slots

    def is_card(self, e: Expr) -> bool:
        is_stored = e.op is Op.LOAD and self._slots[int(e.args[0].low)].type.name == "card"
        return is_stored or e.op in (Op.AT, Op.BEST)

    def is_atom(self, e: Expr) -> bool:
        if e.op not in (Op.TABLE, Op.EQ, Op.LE) or not e.is_truth:
            return is_leaf(e)
        return any(self.is_card(a.args[0] if a.op in (Op.TABLE, Op.ZONE_OF) else a) for a in e.args)

    def every_part(self, roots: Iterable[Expr]) -> list[Expr]:
        """All that `atoms` may ask the value of."""
        return self._walk(roots, self._parts)

    def atoms(self, roots: Iterable[Expr], value: Callable[[Expr], int]) -> list[Expr]:
        def deciding(e: Expr) -> list[Expr]:
            parts = self._parts(e)
            if e.op in (Op.AND, Op.OR):
                return [part for part in parts if value(part) == (e.op is Op.OR)][:1] or parts
            if e.op is Op.ITE:
                return [parts[0], parts[1 if value(parts[0]) else 2]]
            if e.op in (Op.LOAD, Op.SIZE) and parts:
                index, *members = parts
                return [index, *(x for x in members if x.args and x.args[0].data == value(index))]
            return parts

        return [e for e in self._walk(roots, deciding) if self.is_atom(e)]

    def _parts(self, e: Expr) -> list[Expr]:
        if self.is_atom(e):
            # Whose cards are counted matters too.
            return [e.args[0]] if e.op in FOLDS and e.args[0].is_zone else []
        return parts_of(e)

    def _walk(self, roots: Iterable[Expr], parts: Callable[[Expr], list[Expr]]) -> list[Expr]:
        found: dict[Expr, None] = {}
        pending = [*roots][::-1]
        while pending:
            if (e := pending.pop()) not in found and not e.is_const:
                found[e] = None
                pending += parts(e)[::-1]
        return [*found]
