"""A position as terms, and the exact value of an IR expression in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.layouts import Layout, Listing, Merged
from cardproof.prove.kernel.exact.orders import Column

# Terms for the BOUND expressions in scope.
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
        # How often the body now being evaluated is written out.
        self._bodies = 1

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
            case Op.ITE:
                return circuit.ite(self.test(e.args[0], items), lambda: argument(1), lambda: argument(2))
            case Op.TABLE:
                return circuit.lookup(e.data, argument(0), e.args[0].values)
            case Op.SIZE:
                return circuit.select(argument(0), e.args[0].values, layout.size)
            case Op.ZONE_OF:
                homes = [(layout.holds(zone, argument(0)), b.const(zone)) for zone in self._pack.zones]
                return circuit.first([*homes, (b.TRUE, b.NOTHING)])
            case Op.POSITION:
                return self._position(argument(0))
            case Op.AT:
                return circuit.select(argument(0), e.args[0].values, lambda zone: self._at(zone, argument(1)))
            case Op.SUM | Op.BEST:
                return self._fold_or_loose(e, items)
            case Op.GROUP | Op.UNION | Op.HAS | Op.WORD | Op.STORED | Op.SUBSETS:
                raise NotImplementedError(e.op)
            case Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
                raise NotImplementedError(e.op)
            case Op.RANGE | Op.UNKNOWN:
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
        return self._circuit.equal(self.value(left, items), self.value(right, items))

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
        """For each card, whether it is in the zone or deck that `source` names."""
        if source is b.WHOLE_DECK:
            return (b.TRUE,) * self._pack.cards
        cases = self._circuit.split(self.value(source, items), source.values)
        columns = [
            [(guard, is_here) for is_here in self.layout.column(zone)] for zone, guard in cases.items()
        ]
        return tuple(map(self._circuit.among, zip(*columns, strict=True)))

    def members(self, source: Expr, items: Items) -> Listing:
        """All that a binder may go through, each with the condition that it does."""
        circuit = self._circuit
        if source.op is Op.RANGE:
            first, last = (self.value(end, items) for end in source.args)
            low, high = max(first.low, source.low), min(circuit.highest(last), source.high)
            if high - low > _MOST_BODIES:
                raise _TooLarge
            numbers = map(b.const, range(int(low), int(high) + 1)) if low <= high else ()
            return tuple((circuit.between(first, number, last), number) for number in numbers)
        if source is not b.WHOLE_DECK:
            cases = circuit.split(self.value(source, items), source.values)
            listings = [
                (guard, found)
                for zone, guard in cases.items()
                if (found := self.layout.listing(zone)) is not None
            ]
            if len(listings) == len(cases):
                return self._either(listings)
        column = self.column(source, items)
        return tuple(
            (is_here, b.const(card)) for card, is_here in enumerate(column) if is_here is not b.FALSE
        )

    def _either(self, listings: list[tuple[Expr, Listing]]) -> Listing:
        longest = max((listing for _, listing in listings), key=len)
        found = []
        for place, (_, filler) in enumerate(longest):
            row = [(guard, own[place] if place < len(own) else (b.FALSE, filler)) for guard, own in listings]
            is_here = self._circuit.among([(guard, entry[0]) for guard, entry in row])
            found.append((is_here, self._circuit.among([(guard, entry[1]) for guard, entry in row])))
        return tuple(found)

    def _fold_or_loose(self, e: Expr, items: Items) -> Expr:
        """A fold that is too large to write out is some number, the same wherever it must be the same."""
        outer = self._bodies
        # One that depends on no item is written out once, however deep it stands.
        self._bodies = outer if e.free else 1
        is_outermost = self._bodies == 1
        try:
            members = self.members(e.args[0], items)
            self._bodies *= max(len(members), 1)
            if self._bodies > _MOST_BODIES:
                raise _TooLarge
            return self._sum(e, members, items) if e.op is Op.SUM else self._best(e, members, items)
        except _TooLarge:
            if not is_outermost:
                raise
            self._bodies = 1
            return self._circuit.loose(self._shape(e, items), e.low, e.high)
        finally:
            self._bodies = outer

    def _shape(self, fold: Expr, items: Items) -> object:
        """The fold with terms put in for all that it reads from outside."""
        numbers: dict[Expr, int] = {}
        rows: list[object] = []

        def number(e: Expr) -> int:
            if e not in numbers:
                if e is not fold and e.op is not Op.RANGE and e.free <= fold.free:
                    rows.append(self.value(e, items))
                else:
                    reads = [self.slots[slot]() for slot in e.args[0].values] if e.op is Op.LOAD else []
                    rows.append((e.op, e.data, *map(number, e.args), *reads))
                numbers[e] = len(rows)
            return numbers[e]

        number(fold)
        return self.layout, fold.low, fold.high, *rows

    def _sum(self, e: Expr, members: Listing, items: Items) -> Expr:
        item, (source, body) = e.data[0], e.args
        is_weighing = body.op is Op.TABLE and body.args[0] is item and source.op is not Op.RANGE
        if is_weighing and self._circuit.theory is Theory.ARITHMETIC and source is not b.WHOLE_DECK:
            zone = self.value(source, items)
            if min(len(members), sum(map(bool, body.data))) > _FEW_CARDS:
                return self._circuit.select(zone, source.values, lambda z: self.layout.amount(body.data, z))
        terms = (
            self._circuit.only_if(is_here, self.value(body, {**items, item: member}))
            for is_here, member in members
        )
        return b.add(*terms)

    def _best(self, e: Expr, members: Listing, items: Items) -> Expr:
        circuit, item = self._circuit, e.data[0]
        rivals = []
        for is_here, card in members:
            own = {**items, item: card}
            if (takes_part := b.and_(is_here, self.test(e.args[1], own))) is not b.FALSE:
                rivals.append((takes_part, card, [self.value(key, own) for key in e.args[2:]]))
        if all(term.is_const for _, card, keys in rivals for term in (card, *keys)):
            rivals.sort(key=lambda rival: [*(-key.data for key in rival[2]), rival[1].data])
            return circuit.first(
                [*((takes_part, card) for takes_part, card, _ in rivals), (b.TRUE, b.NOTHING)]
            )
        # Cards that are numbers come lowest first, so a later one wins no tie.
        are_in_order = all(card.is_const for _, card, _ in rivals) and _ascends(
            [card.data for _, card, _ in rivals]
        )
        takeovers, exists, highest = [], b.FALSE, list[Expr]()
        for takes_part, card, keys in rivals:
            keys = keys if are_in_order else [*keys, b.negate(card)]
            takes_over = takes_part
            if exists is not b.FALSE:
                takes_over = b.and_(takes_part, b.or_(b.not_(exists), self._outranks(keys, highest)))
                keys = [
                    circuit.first([(takes_over, new), (b.TRUE, old)])
                    for new, old in zip(keys, highest, strict=True)
                ]
            takeovers.append((takes_over, card))
            exists, highest = b.or_(exists, takes_part), keys
        return circuit.first([*reversed(takeovers), (b.TRUE, b.const(NONE))])

    def _outranks(self, keys: list[Expr], others: list[Expr]) -> Expr:
        result = b.FALSE
        for key, other in reversed(list(zip(keys, others, strict=True))):
            is_level = b.FALSE if result is b.FALSE else self._circuit.equal(key, other)
            result = b.or_(self._circuit.less(other, key), b.and_(is_level, result))
        return result


def _ascends(numbers: list[int]) -> bool:
    return numbers == sorted(numbers)
