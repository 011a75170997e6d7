"""A position as terms, and the exact value of an IR expression in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import prod
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, SOURCES_OF_GROUPS, Expr, Op, sizes_of
from cardproof.prove.kernel.exact import groups
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.groups import Group
from cardproof.prove.kernel.exact.layouts import Layout, Listing, Merged
from cardproof.prove.kernel.exact.orders import Column
from cardproof.prove.kernel.templates import template_of

# Terms for the BOUND expressions in scope. That of a group is its token.
Items = Mapping[Expr, Expr]

# How often the body of nested folds may be written out: twice for each pair of cards in a usual pack.
_MOST_BODIES = 6_000
# A sum over no more cards than this is written card by card in any theory.
_FEW_CARDS = 8


class _TooLarge(Exception):
    pass


class Position:
    """A slot's term is made when first asked for, which leaves out of a query all that it does not read."""

    def __init__(
        self, slots: Sequence[Callable[[], Expr]], layout: Layout, picks: Mapping[Column, int] | None = None
    ) -> None:
        self.slots, self.layout = slots, layout
        # On the way here: the most cards that have been picked from each set of cards.
        self.picks = picks or {}
        self._pack, self._circuit = layout.pack, layout.circuit
        self._values: dict[object, Expr] = {}
        # For the item of each fold that is being written out: the folds that repeat it, with their lengths.
        self._loops: Mapping[Expr, Mapping[Expr, int]] = {}

    def with_slots(self, changes: Mapping[int, Callable[[], Expr]]) -> Position:
        slots = list(self.slots)
        for slot, term in changes.items():
            slots[slot] = cache(term)
        return Position(slots, self.layout, self.picks)

    def with_layout(self, layout: Layout) -> Position:
        return Position(self.slots, layout, self.picks)

    @classmethod
    def merge(cls, cases: Sequence[tuple[Expr, Position]]) -> Position:
        first = cases[0][1]

        def merged(slot: int) -> Callable[[], Expr]:
            if all(position.slots[slot] is first.slots[slot] for _, position in cases):
                return first.slots[slot]
            return cache(lambda: first._circuit.first([(fork, own.slots[slot]()) for fork, own in cases]))

        layout = first.layout
        if any(position.layout is not layout for _, position in cases):
            layout = Merged([(fork, position.layout) for fork, position in cases])
        picks = dict(first.picks)
        for _, position in cases[1:]:
            picks.update(
                (cards, made) for cards, made in position.picks.items() if made > picks.get(cards, 0)
            )
        if all(position.slots is first.slots for _, position in cases):
            return Position(first.slots, layout, picks)
        return Position([merged(slot) for slot in range(len(first.slots))], layout, picks)

    def test(self, e: Expr, items: Items | None = None) -> Expr:
        return self._circuit.truth(self.value(e, items))

    def value(self, e: Expr, items: Items | None = None) -> Expr:
        if e.op is Op.CONST:
            return e
        items = items or {}
        key = (e, frozenset((item, items[item]) for item in e.free)) if e.free else e
        if key not in self._values:
            self._values[key] = self._evaluate(e, items)
        return self._values[key]

    def group(self, source: Expr, items: Items | None = None) -> Group:
        """The cards of a group, of a zone or of the deck."""
        if source.is_group:
            return self._pack.groups[self.value(source, items)]
        if source is b.WHOLE_DECK:
            return groups.ByCard(self._pack, self._pack.cards, lambda: (b.TRUE,) * self._pack.cards)
        cases = self._circuit.split(self.value(source, items), source.values)
        return groups.either([(guard, groups.InZone(self.layout, zone)) for zone, guard in cases.items()])

    def _evaluate(self, e: Expr, items: Items) -> Expr:
        circuit, layout = self._circuit, self.layout

        def argument(index: int) -> Expr:
            return self.value(e.args[index], items)

        match e.op:
            case Op.CONST:
                return e
            case Op.BOUND:
                return items[e]
            case Op.LOAD:
                return circuit.select(argument(0), e.args[0].values, lambda slot: self.slots[slot]())
            case Op.LINEAR:
                return b.linear(zip(e.data[1], map(argument, range(len(e.args))), strict=True), e.data[0])
            case Op.MUL:
                return circuit.multiply(argument(0), argument(1))
            case Op.DIV | Op.MOD:
                return circuit.divide(argument(0), argument(1), is_remainder=e.op is Op.MOD)
            case Op.EQ:
                return self._equal(e.args[0], e.args[1], items)
            case Op.LE:
                return circuit.at_most(argument(0), argument(1))
            case Op.NOT:
                return b.not_(self.test(e.args[0], items))
            case Op.AND | Op.OR:
                return self._connective(e, items)
            case Op.ITE if e.is_group:
                is_so = self.test(e.args[0], items)
                sides = [
                    side
                    for side in ((is_so, e.args[1]), (b.not_(is_so), e.args[2]))
                    if side[0] is not b.FALSE
                ]
                return groups.either([(guard, self.group(side, items)) for guard, side in sides]).token
            case Op.ITE:
                return circuit.ite(self.test(e.args[0], items), lambda: argument(1), lambda: argument(2))
            case Op.TABLE:
                return circuit.lookup(e.data, argument(0), e.args[0].values)
            case Op.SIZE if e.args[0].is_group:
                return self.group(e.args[0], items).size
            case Op.SIZE:
                return circuit.select(argument(0), e.args[0].values, layout.size)
            case Op.ZONE_OF:
                homes = [(layout.holds(zone, argument(0)), b.const(zone)) for zone in self._pack.zones]
                return circuit.first([*homes, (b.TRUE, b.NOTHING)])
            case Op.POSITION:
                return self._position(argument(0))
            case Op.AT:
                return circuit.select(argument(0), e.args[0].values, lambda zone: self._at(zone, argument(1)))
            case Op.SELECT if e.args[1] is b.TRUE:
                return self.group(e.args[0], items).token
            case Op.SUM | Op.BEST | Op.SELECT | Op.GATHER | Op.BEST_GROUP:
                return self._fold_or_loose(e, items)
            case Op.SPLIT:
                return self._loose(e, items)
            case Op.GROUP:
                return groups.ByName.of(self._pack, [self.value(card, items) for card in e.args]).token
            case Op.UNION:
                return groups.union(self._pack, [self.group(part, items) for part in e.args]).token
            case Op.HAS:
                return self.group(e.args[0], items).holds(argument(1))
            case Op.WORD:
                return groups.word(self.group(e.args[0], items), e)
            case Op.STORED:
                words = tuple(self.value(word, items) for word in e.args)
                return groups.stored(self._pack, words, sizes_of(e, self._pack.cards)[1]).token
            case Op.RANGE | Op.SUBSETS | Op.UNKNOWN:
                raise AssertionError(f"{e.op.name} has no value in a position")
            case _:
                assert_never(e.op)

    def _connective(self, e: Expr, items: Items) -> Expr:
        decisive, parts = b.const(e.op is Op.OR), []
        for arg in e.args:
            parts.append(self.test(arg, items))
            if parts[-1] is decisive:
                return decisive
        return b.or_(*parts) if e.op is Op.OR else b.and_(*parts)

    def _equal(self, left: Expr, right: Expr, items: Items) -> Expr:
        for own, other in ((left, right), (right, left)):
            if own.op is Op.ZONE_OF and other.low >= 0 and other.high < len(self._pack.zones):
                return self._holds(other, self.value(own.args[0], items), items)
        return self._circuit.is_same(self.value(left, items), self.value(right, items))

    def _holds(self, zone: Expr, card: Expr, items: Items) -> Expr:
        return self._circuit.select(
            self.value(zone, items), zone.values, lambda z: self.layout.holds(z, card)
        )

    def _at(self, zone: int, index: Expr) -> Expr:
        return self.layout.at(zone, index) if self._pack.is_pile[zone] else b.NOTHING

    def _position(self, card: Expr) -> Expr:
        piles = [zone for zone in self._pack.zones if self._pack.is_pile[zone]]
        homes = [
            (is_there, zone) for zone in piles if (is_there := self.layout.holds(zone, card)) is not b.FALSE
        ]
        places = [(is_there, self.layout.place(zone, card)) for is_there, zone in homes]
        return self._circuit.first([*places, (b.TRUE, b.ZERO)])

    # ---- Folds

    def column(self, source: Expr, items: Items) -> Column:
        """For each card, whether it is in the zone, deck or group that `source` names."""
        if source.is_group:
            return self.group(source, items).column
        if source is b.WHOLE_DECK:
            return (b.TRUE,) * self._pack.cards
        cases = self._circuit.split(self.value(source, items), source.values)
        columns = [
            [(guard, is_here) for is_here in self.layout.column(zone)] for zone, guard in cases.items()
        ]
        return tuple(map(self._circuit.among, zip(*columns, strict=True)))

    def members(self, source: Expr, items: Items, limit: int) -> Listing:
        """All that a binder may go through, each with the condition that it does."""
        circuit = self._circuit
        if source.op is Op.RANGE:
            first, last = (self.value(end, items) for end in source.args)
            low, high = max(first.low, source.low), min(circuit.highest(last), source.high)
            if high - low > limit:
                raise _TooLarge
            numbers = map(b.const, range(int(low), int(high) + 1)) if low <= high else ()
            return tuple((circuit.between(first, number, last), number) for number in numbers)
        if source.op in SOURCES_OF_GROUPS:
            return self._subsets(source, items, limit)
        if source.is_group:
            return self.group(source, items).members
        if source is not b.WHOLE_DECK:
            cases = circuit.split(self.value(source, items), source.values)
            listings = [
                (guard, found)
                for zone, guard in cases.items()
                if (found := self.layout.listing(zone)) is not None
            ]
            if len(listings) == len(cases):
                return groups.either_listing(circuit, listings)
        column = self.column(source, items)
        return tuple(
            (is_here, b.const(card)) for card, is_here in enumerate(column) if is_here is not b.FALSE
        )

    def _subsets(self, source: Expr, items: Items, limit: int) -> Listing:
        if source.op is Op.SPLIT:
            raise _TooLarge
        whole, (least, most) = self.group(source.args[0], items), sizes_of(source, self._pack.cards)
        found = groups.subsets(whole, range(least, most + 1), limit)
        if found is None:
            raise _TooLarge
        guarded = ((b.and_(is_there, self._fits(source, part, items)), part) for is_there, part in found)
        return tuple((is_there, part.token) for is_there, part in guarded if is_there is not b.FALSE)

    def _fits(self, subsets: Expr, part: Group, items: Items) -> Expr:
        least, most = (self.value(end, items) for end in subsets.args[1:])
        return self._circuit.between(least, part.size, most)

    def some_subset(self, source: Expr, items: Items) -> tuple[Expr, Expr]:
        """The token of an unknown group, after the condition that it is one of the source's."""
        most = sizes_of(source, self._pack.cards)[1]
        if source.op is Op.SUBSETS:
            part = groups.some_part(self.group(source.args[0], items), most)
            return self._fits(source, part, items), part.token
        part = groups.some_part(self._pack.groups[self.value(source, items)], most)
        meets = self.test(source.args[1], {**items, source.data[0]: part.token})
        return b.and_(self._fits(source.args[0], part, items), meets), part.token

    def _fold_or_loose(self, e: Expr, items: Items) -> Expr:
        """A fold that is too large to write out is some value, the same wherever it must be the same."""
        outer, item = self._loops, e.data[0]
        # It is written out again only for the items that it depends on.
        around = {loop: width for own in e.free for loop, width in outer.get(own, {}).items()}
        repeats = prod(around.values())
        try:
            members = self.members(e.args[0], items, _MOST_BODIES // repeats)
            if repeats * len(members) > _MOST_BODIES:
                raise _TooLarge
            self._loops = {**outer, item: {**around, e: max(len(members), 1)}}
            return self._fold(e, members, items)
        except _TooLarge:
            # Subsets are often too many by themselves, and the folds around them need not suffer for it.
            if repeats > 1 and e.args[0].op not in SOURCES_OF_GROUPS:
                raise
            self._loops = {}
            return self._loose(e, items)
        finally:
            self._loops = outer

    def _fold(self, e: Expr, members: Listing, items: Items) -> Expr:
        item, (source, body, *_) = e.data[0], e.args
        match e.op:
            case Op.SUM:
                return self._sum(e, members, items)
            case Op.BEST:
                return self._circuit.first([*self._winners(e, members, items), (b.TRUE, b.const(NONE))])
            case Op.BEST_GROUP:
                winners = [
                    (wins, self._pack.groups[token]) for wins, token in self._winners(e, members, items)
                ]
                return groups.first(self._pack, winners).token
            case Op.SELECT:
                whole = self.group(source, items)
                return groups.selected(whole, lambda card: self.test(body, {**items, item: card})).token
        parts = [(is_here, self.group(body, {**items, item: member})) for is_here, member in members]
        return groups.Union(
            [groups.first(self._pack, [part]) for part in parts] or [groups.empty(self._pack)]
        ).token

    def _loose(self, fold: Expr, items: Items) -> Expr:
        """For a split, the cards that it takes."""
        circuit, source, template = self._circuit, fold.args[0], template_of(fold)
        if fold.op is Op.GATHER and source.op is Op.SPLIT and fold.args[1] is fold.data[0]:
            return self.value(source, items)
        values = ((part, self.value(part, items)) for part in template.inputs)
        inputs = [self._pack.groups[term].column if part.sizes else term for part, term in values]
        slots = (self.slots[slot]() for slot in template.slots)
        shape = (template.form, None if template.zones == () else self.layout, *inputs, *slots)
        if not fold.sizes:
            return circuit.loose(shape, fold.low, fold.high)
        among = source
        while among.op in SOURCES_OF_GROUPS:
            among = among.args[0]
        whole = self.group(b.WHOLE_DECK if fold.op is Op.GATHER else among, items)
        column = tuple(b.and_(x, circuit.loose((shape, card), 0, 1)) for card, x in enumerate(whole.column))
        most = whole.most if fold.op is Op.SPLIT else min(whole.most, fold.sizes[1])
        return groups.ByCard(self._pack, most, lambda: column, [whole]).token

    def _sum(self, e: Expr, members: Listing, items: Items) -> Expr:
        item, (source, body) = e.data[0], e.args
        is_weighing = body.op is Op.TABLE and body.args[0] is item and source.is_zone
        if is_weighing and self._circuit.theory is Theory.ARITHMETIC:
            zone = self.value(source, items)
            if min(len(members), sum(map(bool, body.data))) > _FEW_CARDS:
                return self._circuit.select(zone, source.values, lambda z: self.layout.amount(body.data, z))
        terms = (
            self._circuit.only_if(is_here, self.value(body, {**items, item: member}))
            for is_here, member in members
        )
        return b.add(*terms)

    def _winners(self, e: Expr, members: Listing, items: Items) -> list[tuple[Expr, Expr]]:
        """Members with conditions. The best is the first whose condition holds."""
        circuit, item = self._circuit, e.data[0]
        rivals = []
        for is_here, card in members:
            own = {**items, item: card}
            if (takes_part := b.and_(is_here, self.test(e.args[1], own))) is not b.FALSE:
                rivals.append((takes_part, card, [self.value(key, own) for key in e.args[2:]]))
        # Where the members come in their order, a later one wins no tie.
        are_in_order = item.is_group or all(circuit.is_plainly_below(x[1], y[1]) for x, y in pairwise(rivals))
        if not are_in_order:
            rivals = [(takes_part, card, [*keys, b.negate(card)]) for takes_part, card, keys in rivals]
        if all(key.is_const for _, _, keys in rivals for key in keys):
            rivals.sort(key=lambda rival: [-key.data for key in rival[2]])
            return [(takes_part, card) for takes_part, card, _ in rivals]
        takeovers, exists, highest = [], b.FALSE, list[Expr]()
        for takes_part, card, keys in rivals:
            takes_over = takes_part
            if exists is not b.FALSE:
                takes_over = b.and_(takes_part, b.or_(b.not_(exists), self._outranks(keys, highest)))
                keys = [
                    circuit.first([(takes_over, new), (b.TRUE, old)])
                    for new, old in zip(keys, highest, strict=True)
                ]
            takeovers.append((takes_over, card))
            exists, highest = b.or_(exists, takes_part), keys
        return takeovers[::-1]

    def _outranks(self, keys: list[Expr], others: list[Expr]) -> Expr:
        result = b.FALSE
        for key, other in reversed(list(zip(keys, others, strict=True))):
            is_level = b.FALSE if result is b.FALSE else self._circuit.equal(key, other)
            result = b.or_(self._circuit.less(other, key), b.and_(is_level, result))
        return result
