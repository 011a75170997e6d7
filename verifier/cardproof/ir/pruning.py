"""Rules out a choice before it is complete, by interval arithmetic over what has been chosen so far.

Whatever is not chosen yet may be anything. So an expression has a least and a greatest value, which are
expressions in what is chosen. If the greatest value of a condition is false, no way of going on can meet it.
"""

from collections.abc import Sequence

from cardproof.ir import build as b
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import FOLDS, INFINITY, Expr, Op, sizes_of, subexpressions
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


def growth(item: Expr, condition: Expr, least: Expr, most: Expr, cards: int) -> tuple[Expr, Expr]:
    """An item for a group's lowest cards, one or more, and a test that they pass if it is to qualify."""
    partial = b.bound_group(item.data[0], (1, max(1, sizes_of(item, cards)[1])))
    return partial, _GrowingGroup(item, partial, least, most, cards).may_hold(condition)


def guarded(body: Expr) -> tuple[Expr, Expr]:
    """The body of a sum or of a union, as a condition and what is added where it holds."""
    if body.op is Op.ITE and (body.args[2] is b.ZERO or body.args[2].sizes == (0, 0)):
        return body.args[0], body.args[1]
    if body.op is Op.ITE and (body.args[1] is b.ZERO or body.args[1].sizes == (0, 0)):
        return b.not_(body.args[0]), body.args[2]
    return (body, b.ONE) if body.is_truth else (b.TRUE, body)


def by_position(item: Expr, condition: Expr) -> tuple[Expr, Expr]:
    """What a condition asks of the item alone, in whatever position, and the rest of it."""
    parts = requirements(condition)
    lasting = [part for part in parts if part.free == {item} and not reads_position(part)]
    return b.and_(*lasting), b.and_(*(part for part in parts if part not in lasting))


def reads_position(e: Expr) -> bool:
    """Whether it looks at any slot or zone."""
    return b.reads_cards(e) or any(inner.op in (Op.LOAD, Op.UNKNOWN) for inner in subexpressions([e]))


class Estimate:
    """Intervals that hold whatever the `open_items` turn out to be."""

    def __init__(self, open_items: frozenset[Expr]) -> None:
        self._open = open_items
        self._found: dict[Expr, Interval] = {}

    def is_known(self, e: Expr) -> bool:
        return self._open.isdisjoint(e.free)

    def may_hold(self, condition: Expr) -> Expr:
        return _as_truth(self.of(condition)[1] or b.TRUE)

    def must_hold(self, condition: Expr) -> Expr:
        return _as_truth(self.of(condition)[0] or b.FALSE)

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


class _GrowingGroup(Estimate):
    """The open item has the cards of `partial`, perhaps higher ones, and from `least` to `most` in all."""

    def __init__(self, item: Expr, partial: Expr, least: Expr, most: Expr, cards: int) -> None:
        super().__init__(frozenset([item]))
        self._item, self._partial, self._least, self._most, self._cards = item, partial, least, most, cards

    def _work_out(self, e: Expr) -> Interval:
        args, cards = e.args, self._cards
        if self._would_capture(e):
            return None, None
        match e.op:
            case Op.SIZE if args[0] is self._item:
                return b.larger(b.size(self._partial, cards), self._least), self._most
            case Op.SIZE if args[0].is_group:
                return b.size(self._surely_in(args[0]), cards), None
            case Op.HAS if self.is_known(args[1]):
                return b.has(self._surely_in(args[0]), args[1]), None
            case Op.SUM:
                return self._sum(e.data[0], *args)
            case Op.BEST if args == (self._item, b.TRUE):
                lowest = b.best(self._partial, e.data[0], b.TRUE, (), cards)
                return lowest, lowest
            case Op.TABLE:
                return self._entry(e)
        return super()._work_out(e)

    def _would_capture(self, e: Expr) -> bool:
        """Whether it is a fold whose item stands for something else in `least` or `most`."""
        return e.op in FOLDS and e.data[0] in self._least.free | self._most.free

    def _surely_in(self, group: Expr) -> Expr:
        """A group that lies within it."""
        if self.is_known(group):
            return group
        if group is self._item:
            return self._partial
        if self._would_capture(group):
            return b.group((), self._cards)
        if group.op is Op.UNION:
            return b.union(map(self._surely_in, group.args), self._cards)
        if group.op is Op.SELECT and (self.is_known(group.args[0]) or group.args[0].is_group):
            source, condition = self._surely_in(group.args[0]), self.must_hold(group.args[1])
            return b.selected(source, group.data[0], condition, self._cards)
        return b.group((), self._cards)

    def _sum(self, item: Expr, source: Expr, body: Expr) -> Interval:
        """With terms of one sign, those so far are a bound."""
        is_known = self.is_known(source)
        if not (is_known or source.is_group):
            return None, None
        low, high = (
            end and b.total(self._surely_in(source), item, end, self._cards) for end in self.of(body)
        )
        return low if is_known or body.low >= 0 else None, high if is_known or body.high <= 0 else None

    def _entry(self, e: Expr) -> Interval:
        (index,) = e.args
        low, high = self.of(index)
        if low and low is high:
            return (b.rebuild(e, [low]),) * 2
        if index.op is not Op.BEST or len(index.args) < 3 or index.args[1] is not b.TRUE:
            return None, None
        # A greatest or least value: more cards can only raise the best key, and the entry goes with it.
        (source, _, key, *_), item = index.args, index.data[0]
        if not source.is_group or key.op is not Op.TABLE or key.args[0] is not item:
            return None, None
        so_far = b.best(self._surely_in(source), item, b.TRUE, [key], self._cards)
        if so_far.low < 0:
            return None, None
        entries = e.data[-self._cards :]
        if len(set(zip(key.data, entries, strict=True))) > len(set(key.data)):
            return None, None
        by_key = [entry for _, entry in sorted(zip(key.data, entries, strict=True))]
        bound = b.table(entries, so_far)
        return bound if by_key == sorted(by_key) else None, bound if by_key[::-1] == sorted(by_key) else None


def _as_truth(end: Expr) -> Expr:
    """A condition may be a number that is 0 or 1, such as `3 - count(g)`, whose interval can be wider."""
    return end if end.is_truth else b.less(b.ZERO, end)


def _finite(bound: float) -> Expr | None:
    return None if abs(bound) == INFINITY else b.const(int(bound))
