"""How far a condition is from coming out as wanted: 0 if it does, and more the more is missing."""

from functools import reduce

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op

# Distances are capped, so that sums of them stay within one approach level.
FAR = 1 << 20
_CONDITIONS = (Op.EQ, Op.LE, Op.NOT, Op.AND, Op.OR)


class Distances:
    def __init__(self) -> None:
        self._known: dict[tuple[Expr, bool], Expr] = {}

    def to(self, condition: Expr, wanted: bool) -> Expr:
        key = condition, wanted
        if key not in self._known:
            try:
                self._known[key] = self._measure(condition, wanted)
            except b.NumberTooLarge:
                self._known[key] = b.not_(condition) if wanted else condition
        return self._known[key]

    def _measure(self, e: Expr, wanted: bool) -> Expr:
        match e.op:
            case Op.CONST:
                return b.const(0 if bool(e.data) == wanted else FAR)
            case Op.NOT:
                return self.to(e.args[0], not wanted)
            case Op.AND | Op.OR:
                parts = [self.to(part, wanted) for part in e.args]
                return b.add(*parts) if (e.op is Op.AND) == wanted else _any_of(parts)
            case Op.ITE:
                return b.ite(e.args[0], self.to(e.args[1], wanted), self.to(e.args[2], wanted))
            case Op.EQ if wanted:
                return b.add(self._at_most(*e.args), self._at_most(*reversed(e.args)))
            case Op.EQ:
                return _any_of([self._less(*e.args), self._less(*reversed(e.args))])
            case Op.LE:
                return self._at_most(*e.args) if wanted else self._less(*reversed(e.args))
        return b.not_(e) if wanted else e

    def _less(self, x: Expr, y: Expr) -> Expr:
        return self._at_most(b.add(x, b.ONE), y)

    def _at_most(self, x: Expr, y: Expr) -> Expr:
        """A count of conditions moves in jumps, so it also matters how near they are to changing."""
        difference = b.subtract(x, y)
        excess = b.larger(b.ZERO, b.smaller(difference, b.const(FAR)))
        terms = zip(difference.data[1], difference.args, strict=True) if difference.op is Op.LINEAR else ()
        changes = [self.to(term, factor < 0) for factor, term in terms if term.op in _CONDITIONS]
        return _unless_zero(excess, b.add(excess, *changes)) if changes else excess


def _any_of(distances: list[Expr]) -> Expr:
    """The nearest counts most. The others count too, because the nearest may be out of the property."""
    nearest = reduce(b.smaller, distances)
    return _unless_zero(nearest, b.linear([(len(distances), nearest), *((1, each) for each in distances)]))


def _unless_zero(test: Expr, distance: Expr) -> Expr:
    return b.ite(b.at_most(test, b.ZERO), b.ZERO, b.smaller(distance, b.const(FAR)))
