"""Works out an expression that reads nothing of a game, where building it has not already done so.

That is the case for groups, which are never written out: the points of a hand that prose quotes.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir.expr import NONE, Expr, Op, subexpressions

# Its cards, lowest first.
Group = tuple[int, ...]
Items = dict[Expr, int | Group]


def settled(e: Expr) -> Expr:
    """Its value as a constant; or itself, if it may change in play."""
    if e.is_const or e.free or b.reads_cards(e) or any(part.op is Op.LOAD for part in subexpressions([e])):
        return e
    return b.const(_Evaluator().value(e, {}))


class _Evaluator:
    def __init__(self) -> None:
        self._known: dict[tuple[Expr, tuple[int | Group, ...]], Any] = {}

    def value(self, e: Expr, items: Items) -> Any:
        """A number, a group, or the groups of a split."""
        effort.spend(1)
        key = e, tuple(items[item] for item in e.free)
        if key not in self._known:
            self._known[key] = self._work_out(e, items)
        return self._known[key]

    def _work_out(self, e: Expr, items: Items) -> object:
        args = (self.value(arg, items) for arg in e.args)
        match e.op:
            case Op.CONST:
                return e.data
            case Op.BOUND:
                return items[e]
            case Op.AND | Op.OR:
                return all(args) if e.op is Op.AND else any(args)
            case Op.ITE:
                return self.value(e.args[1 if next(args) else 2], items)
            case Op.TABLE:
                return e.data[next(args) - int(e.args[0].low)]
            case Op.SIZE:
                return len(next(args))
            case Op.HAS:
                group, card = args
                return card in group
            case Op.GROUP | Op.UNION:
                return _union([tuple(args)] if e.op is Op.GROUP else args)
            case Op.SUM | Op.GATHER:
                terms = (self.value(e.args[1], inner) for _, inner in self._each(e, items))
                return sum(terms) if e.op is Op.SUM else _union(terms)
            case Op.SELECT:
                return tuple(self._meeting(e, items))
            case Op.BEST | Op.BEST_GROUP:
                keys = self._meeting(e, items)
                return max(keys, key=keys.__getitem__, default=NONE if e.op is Op.BEST else ())
            case Op.SPLIT:
                return _split({group: key for group, (key,) in self._meeting(e, items).items() if group})[1]
        return b.rebuild(e, [*map(b.const, args)]).data

    def _each(self, fold: Expr, items: Items) -> Iterator[tuple[Any, Items]]:
        source, (item, cards) = fold.args[0], fold.data
        values: Iterable[int | Group]
        if source.op is Op.RANGE:
            low, high = (self.value(end, items) for end in source.args)
            values = range(low, high + 1)
        elif source.op is Op.SUBSETS:
            among, least, most = (self.value(arg, items) for arg in source.args)
            sizes = range(max(least, 0), min(most, len(among)) + 1)
            values = (group for size in sizes for group in combinations(among, size))
        else:
            values = range(cards) if source is b.WHOLE_DECK else self.value(source, items)
        return ((value, {**items, item: value}) for value in values)

    def _meeting(self, fold: Expr, items: Items) -> dict[Any, list[int]]:
        """The items that meet the fold's condition, with their keys."""
        condition, *keys = fold.args[1:]
        return {
            value: [self.value(key, inner) for key in keys]
            for value, inner in self._each(fold, items)
            if self.value(condition, inner)
        }


def _union(groups: Iterable[Group]) -> Group:
    return tuple(sorted({card for group in groups for card in group} - {NONE}))


def _split(worths: dict[Group, int]) -> tuple[int, list[Group]]:
    """The greatest total, and the groups that make it."""
    effort.spend(len(worths))
    if not worths:
        return 0, []
    lowest = min(group[0] for group in worths)
    ways = []
    # Last comes the way that leaves the lowest card over.
    for taken in [*(group for group in worths if group[0] == lowest), ()]:
        total, rest = _split({g: worth for g, worth in worths.items() if {lowest, *taken}.isdisjoint(g)})
        ways.append((total + worths[taken], [taken, *rest]) if taken else (total, rest))
    return max(ways, key=lambda way: way[0])
