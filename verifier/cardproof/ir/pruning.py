"""Rules out a choice before it is complete, by interval arithmetic over what has been chosen so far.

Whatever is not chosen yet may be anything. So an expression has a least and a greatest value, which are
expressions in what is chosen. If the greatest value of a condition is false, no way of going on can meet it.
"""

from collections.abc import Sequence

from cardproof.ir import build as b
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import INFINITY, Expr, Op
from cardproof.ir.program import Binder

# The least and the greatest value. None where there is no telling.
Interval = tuple[Expr | None, Expr | None]


def stages(binders: Sequence[Binder], condition: Expr) -> list[Expr]:
    """What to test before the first binder, and as each has its item. Together they are the condition."""
    tests, pending = [], requirements(condition)
    for done in range(len(binders) + 1):
        estimate = Estimate(frozenset(binder.item for binder in binders[done:]))
        news = [part for part in pending if not done or binders[done - 1].item in part.free]
        tests.append(b.and_(*map(estimate.may_hold, news)))
        pending = [part for part in pending if not estimate.is_known(part)]
    return tests


class Estimate:
    """Intervals that hold whatever the `open_items` turn out to be."""

    def __init__(self, open_items: frozenset[Expr]) -> None:
        self._open = open_items
        self._found: dict[Expr, Interval] = {}

    def is_known(self, e: Expr) -> bool:
        return self._open.isdisjoint(e.free)

    def may_hold(self, condition: Expr) -> Expr:
        return self.of(condition)[1] or b.TRUE

    def must_hold(self, condition: Expr) -> Expr:
        return self.of(condition)[0] or b.FALSE

    def of(self, e: Expr) -> Interval:
        if self.is_known(e):
            return e, e
        if e not in self._found:
            try:
                low, high = self._work_out(e)
            except b.NumberTooLarge:
                low = high = None
            self._found[e] = low or _finite(e.low), high or _finite(e.high)
        return self._found[e]

    def _work_out(self, e: Expr) -> Interval:
        """Saying nothing is always right: it leaves the bounds that the expression has anyway."""
        args = e.args
        match e.op:
            case Op.NOT:
                return b.not_(self.may_hold(args[0])), b.not_(self.must_hold(args[0]))
            case Op.AND | Op.OR:
                connect = b.and_ if e.op is Op.AND else b.or_
                return connect(*map(self.must_hold, args)), connect(*map(self.may_hold, args))
            case Op.LE:
                return self._at_most(*args)
            case Op.EQ:
                (_, may_be_below), (_, may_be_above) = self._at_most(*args), self._at_most(*args[::-1])
                return None, b.and_(may_be_below or b.TRUE, may_be_above or b.TRUE)
            case Op.LINEAR:
                return self._linear(e, is_high=False), self._linear(e, is_high=True)
            case Op.ITE if self.is_known(args[0]):
                cases = zip(self.of(args[1]), self.of(args[2]), strict=True)
                low, high = (x and y and b.ite(args[0], x, y) for x, y in cases)
                return low, high
        return None, None

    def _at_most(self, x: Expr, y: Expr) -> Interval:
        (x_low, x_high), (y_low, y_high) = self.of(x), self.of(y)
        return x_high and y_low and b.at_most(x_high, y_low), x_low and y_high and b.at_most(x_low, y_high)

    def _linear(self, e: Expr, is_high: bool) -> Expr | None:
        constant, factors = e.data
        terms = []
        for factor, term in zip(factors, e.args, strict=True):
            low, high = self.of(term)
            end = high if is_high == (factor > 0) else low
            if end is None:
                return None
            terms.append((factor, end))
        return b.linear(terms, constant)


def _finite(bound: float) -> Expr | None:
    return None if abs(bound) == INFINITY else b.const(int(bound))
