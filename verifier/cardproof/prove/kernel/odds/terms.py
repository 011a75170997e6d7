"""Rewrites an expression about a position as one about the unknowns.

A zone becomes the group of its tokens. Folds over it stay folds, so that a hand can be counted as a set.
"""

from collections.abc import Iterable, Mapping, Sequence

from cardproof.ir import build as b
from cardproof.ir.expr import DECK, FOLDS, Expr, Op, subexpressions
from cardproof.prove.kernel.odds.unknowns import Unknowns

Zones = tuple[tuple[Expr, ...], ...]


class Terms:
    """For one position. `items` has the values of the open items, and `homes` the zones they come from."""

    def __init__(
        self, unknowns: Unknowns, slots: Sequence[Expr], zones: Zones, piles: frozenset[int]
    ) -> None:
        self._unknowns, self._cards = unknowns, unknowns.cards
        self._slots, self._zones, self._piles = slots, zones, piles
        self._items: Mapping[Expr, Expr] = {}
        self._homes: Mapping[Expr, int | None] = {}
        self._closed: dict[Expr, Expr] = {}
        self._open: dict[Expr, Expr] = {}

    def binding(self, item: Expr, value: Expr, home: int | None = None) -> "Terms":
        inner = Terms(self._unknowns, self._slots, self._zones, self._piles)
        inner._items, inner._homes = {**self._items, item: value}, {**self._homes, item: home}
        inner._closed = self._closed
        return inner

    def __call__(self, e: Expr) -> Expr:
        if e.is_const:
            return e
        known = self._open if e.free else self._closed
        if e not in known:
            known[e] = found = self._rewrite(e)
            if e.sizes is None and e.op is not Op.RANGE and (found.high < e.low or found.low > e.high):
                # No deal gets here, so any value within the bounds will do.
                known[e] = b.const(int(e.low if found.high < e.low else e.high))
        return known[e]

    def source(self, e: Expr) -> Expr:
        """What a fold or a binder goes through, which is then never a zone."""
        return _by_cases(self(e), {n: self._group(n) for n in self._zones_meant(e)}) if e.is_zone else self(e)

    def _zones_meant(self, zone: Expr) -> list[int]:
        return [number for number in _values(self(zone)) if DECK <= number < len(self._zones)]

    def _group(self, zone: int) -> Expr:
        return b.group(map(b.const, range(self._cards)) if zone == DECK else self._zones[zone], self._cards)

    def _rewrite(self, e: Expr) -> Expr:
        match e.op:
            case Op.BOUND:
                return self._items[e]
            case Op.LOAD:
                address = self(e.args[0])
                meant = (slot for slot in _values(address) if slot in e.args[0].values)
                return _by_cases(address, {slot: self._slots[slot] for slot in meant})
            case Op.AND | Op.OR:
                decisive = b.FALSE if e.op is Op.AND else b.TRUE
                if any(self(arg) is decisive for arg in e.args):
                    return decisive
            case Op.ITE if (condition := self(e.args[0])).is_const:
                return self(e.args[1 if condition.data else 2])
            case Op.EQ:
                return self._equality(*e.args)
            case Op.HAS:
                return self.has(self(e.args[0]), self(e.args[1]))
            case Op.SIZE:
                return self._size(self.source(e.args[0]))
            case Op.ZONE_OF:
                found, card = b.NOTHING, self(e.args[0])
                for zone in range(len(self._zones)):
                    found = b.ite(self.has(self._group(zone), card), b.const(zone), found)
                return found
            case Op.POSITION:
                home, card = self._homes.get(e.args[0]), self(e.args[0])
                piles = (self._zones[pile] for pile in sorted(self._piles) if home in (None, pile))
                return b.linear(
                    (at, self.equal(card, token)) for pile in piles for at, token in enumerate(pile)
                )
            case Op.AT:
                pile, index = map(self, e.args)
                return _by_cases(
                    pile, {n: _card_at(self._zones[n], index) for n in self._zones_meant(e.args[0])}
                )
            case _ if e.op in FOLDS:
                return self._fold(e)
        return b.rebuild(e, [*map(self, e.args)])

    def _equality(self, one: Expr, other: Expr) -> Expr:
        for place, zone in ((one, other), (other, one)):
            if place.op is Op.ZONE_OF and self(zone).is_const and 0 <= self(zone).data < len(self._zones):
                return self.has(self._group(self(zone).data), self(place.args[0]))
        return self.equal(self(one), self(other))

    def equal(self, one: Expr, other: Expr) -> Expr:
        return b.FALSE if self._unknowns.differ(one, other) else b.equal(one, other)

    def has(self, group: Expr, card: Expr) -> Expr:
        if group.op is Op.GROUP and card in group.args and card.low >= 0:
            return b.TRUE
        if group.op is Op.GROUP and all(self._unknowns.differ(card, token) for token in group.args):
            return b.FALSE
        return b.has(group, card)

    def _size(self, group: Expr) -> Expr:
        if group.op is Op.ITE:
            return b.ite(group.args[0], *map(self._size, group.args[1:]))
        tokens = self._unknowns.members(group)
        return b.size(group, self._cards) if tokens is None else b.const(len(tokens))

    def _fold(self, e: Expr) -> Expr:
        source, item, bodies = self.source(e.args[0]), e.data[0], e.args[1:]
        tokens = self._unknowns.members(source)
        if tokens is not None and _is_worth_unrolling(e, tokens):
            rows = {token: [*map(self.binding(item, token), bodies)] for token in tokens}
            if (unrolled := self._unrolled(e.op, rows)) is not None:
                return unrolled
        is_one_zone = e.args[0].is_zone and self(e.args[0]).is_const and self(e.args[0]).data != DECK
        inside = [*map(self.binding(item, item, self(e.args[0]).data if is_one_zone else None), bodies)]
        if e.op is Op.SUM and source.is_group and item not in inside[0].free:
            return b.multiply(inside[0], self._size(source))
        return b.fold(e.op, source, item, inside, self._cards)

    def _unrolled(self, op: Op, rows: dict[Expr, list[Expr]]) -> Expr | None:
        """`rows` has the fold's bodies for each token. None if the best card is not plain to see."""
        cards, nothing = self._cards, b.group((), self._cards)
        if op is Op.SUM:
            return b.add(*(body for (body,) in rows.values()))
        if op is Op.GATHER:
            return b.union((body for (body,) in rows.values()), cards)
        if op is Op.SELECT:
            return b.union((b.ite(test, b.group([t], cards), nothing) for t, (test,) in rows.items()), cards)
        ranked = list(rows)
        if len(rows) > 1:
            if not all(key.is_const for row in rows.values() for key in row[1:]):
                return None
            keys = {
                t: (*(key.data for key in row[1:]), -t.data if t.is_const else 0) for t, row in rows.items()
            }
            has_ties = len({key[:-1] for key in keys.values()}) < len(keys)
            if has_ties and not all(token.is_const for token in rows):
                return None
            ranked.sort(key=keys.__getitem__)
        found = b.NOTHING
        for token in ranked:
            found = b.ite(rows[token][0], token, found)
        return found


def _is_worth_unrolling(fold: Expr, tokens: Sequence[Expr]) -> bool:
    if len(tokens) <= 1 or all(token.is_const for token in tokens):
        return True
    return any(e.op is Op.POSITION and e.args[0] is fold.data[0] for e in subexpressions(fold.args[1:]))


def _values(e: Expr) -> Iterable[int]:
    return sorted(set(e.data)) if e.op is Op.TABLE else e.values


def _by_cases(e: Expr, cases: Mapping[int, Expr]) -> Expr:
    """The case for the value of `e`, which has one."""
    *others, (_, found) = cases.items()
    for value, case in others:
        found = b.ite(b.equal(e, b.const(value)), case, found)
    return found


def _card_at(pile: Sequence[Expr], index: Expr) -> Expr:
    found = b.NOTHING
    for at, token in enumerate(pile):
        found = b.ite(b.equal(index, b.const(at)), token, found)
    return found
