"""Where the cards lie, as terms: each kind of placement says how it differs from the one before.

Every operation is total (one that the rules would refuse changes nothing), so a placement describes a
real arrangement of the pack even on a path that play does not take.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.ir.program import Program
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.abstraction.evaluators import evaluators
from cardproof.prove.kernel.abstraction.facts import SHORT_SUM, Detail, Facts

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.groups import Group

# A number for each card of the pack.
Weights = tuple[int, ...]
Method = TypeVar("Method", bound=Callable[..., Expr])


@dataclass(frozen=True)
class Whereabouts:
    """If `exists` holds, a card lies in `zone`, and is one of the different cards `picked_with` it."""

    exists: Expr
    zone: Expr
    picked_with: frozenset[Expr] = frozenset()


@dataclass(frozen=True)
class Transfer:
    """Since `start`, cards have gone only from `source` to `target`: at `most` so many, of this `weight`."""

    start: Placement
    source: Expr
    target: Expr
    most: int
    weight: Callable[[Weights], Expr]

    @property
    def route(self) -> tuple[Placement, Expr, Expr]:
        return self.start, self.source, self.target


def remembered(method: Method) -> Method:
    @wraps(method)
    def lookup(placement: Placement, *arguments: Any) -> Expr:
        key = (method.__name__, *arguments)
        if key not in placement.known:
            placement.known[key] = method(placement, *arguments)
        return placement.known[key]

    return lookup  # type: ignore[return-value]


def by_number(index: Expr, numbers: range, entry: Callable[[int], Expr]) -> Expr:
    """`entry(index)`, for an index known to lie among `numbers`."""
    possible = [n for n in numbers if index.low <= n <= index.high] or [numbers[0]]
    result = entry(possible[-1])
    for number in reversed(possible[:-1]):
        result = b.ite(b.equal(index, b.const(number)), entry(number), result)
    return result


def only_if(condition: Expr, amount: Expr) -> Expr:
    if condition.op is Op.EQ and condition.args[0].op is Op.UNKNOWN and condition.args[1].is_const:
        # Cards that are moved only if there are four of them are four cards.
        amount = _with_value(amount, *condition.args)
    if amount.op is Op.LINEAR and len(amount.args) <= SHORT_SUM and all(arg.is_truth for arg in amount.args):
        # A sum of noughts and ones leaves a solver nothing to split on but the tests themselves.
        tests = (b.and_(condition, arg) for arg in amount.args)
        return b.linear([(amount.data[0], condition), *zip(amount.data[1], tests, strict=True)])
    return b.ite(condition, amount, b.ZERO)


def _with_value(amount: Expr, term: Expr, value: Expr) -> Expr:
    """Puts `value` in wherever `term` is added to the amount, always or on some condition."""
    if amount.op is Op.LINEAR:
        return b.rebuild(amount, [_with_value(arg, term, value) for arg in amount.args])
    if amount.op is Op.ITE and {*amount.args[1:]} == {term, b.ZERO}:
        return b.multiply(value, amount.args[0] if amount.args[1] is term else b.not_(amount.args[0]))
    return value if amount is term else amount


class Room:
    """What all the placements of a model share."""

    def __init__(self, program: Program) -> None:
        self.cards, self.zones = program.cards, range(len(program.zones))
        self._players = program.players
        self.facts = Facts(program.cards)
        self.ones: Weights = (1,) * program.cards
        self._ordered = [False, *(zone.ordered for zone in program.zones)]
        self.is_pile, self.remainder = cache(self._is_pile), cache(self._remainder)
        self._multiples = cache(self._split_multiples)
        self._printed: dict[Weights, str] = {}
        self.partitions = cache(lambda: classes.partitions_of(program))
        # For a sum of plain weights, an equal term that shows how it has changed from move to move.
        self.weighings: dict[Expr, Callable[[], Expr]] = {}
        self.evaluators = evaluators(program)
        # Groups by their tokens; those that follow from others; and the group that each stored word is of.
        self.groups: dict[Expr, Group] = {}
        self.derived: dict[object, Group] = {}
        self.words: dict[Expr, tuple[Group, int]] = {}
        # The groups that a term is a function of.
        self.arguments: dict[Expr, Sequence[Group]] = {}
        # By their rule and token: the cards that each split is made of, and its total.
        self.splits: dict[object, dict[Expr, tuple[Group, Callable[[], Expr]]]] = {}
        self.placements = itertools.count()

    def _is_pile(self, zone: Expr) -> Expr:
        if zone.op is Op.ITE:
            return b.ite(zone.args[0], self.is_pile(zone.args[1]), self.is_pile(zone.args[2]))
        return b.table(self._ordered, b.clamp(zone, NONE, self.zones[-1]), NONE)

    def _remainder(self, term: Expr, divisor: int) -> Expr:
        """Taken part by part, since a solver can search for ever among unbounded numbers."""
        if term in self.weighings:
            return self.remainder(self.weighings[term](), divisor)
        if term.op is Op.ITE:
            return b.ite(term.args[0], *(self.remainder(arg, divisor) for arg in term.args[1:]))
        if term.op is Op.LINEAR:
            parts = [
                (factor % divisor, self.remainder(arg, divisor))
                for factor, arg in zip(term.data[1], term.args, strict=True)
            ]
            constant = term.data[0] % divisor
            term = b.linear(parts, constant)
            if len(parts) > SHORT_SUM:
                # This lets a solver see to each part alone, where it would try them in every combination.
                are_whole = b.and_(*(b.at_most(part, b.ZERO) for _, part in parts))
                return b.ite(are_whole, b.const(constant), b.modulo(term, b.const(divisor)))
        return b.modulo(term, b.const(divisor))

    def quotient(self, term: Expr, divisor: int) -> Expr:
        """Whole multiples are divided part by part, for the same reason."""
        whole, rest = self._multiples(term, divisor)
        return b.add(whole, b.divide(rest, b.const(divisor)))

    def _split_multiples(self, term: Expr, divisor: int) -> tuple[Expr, Expr]:
        """`whole` and `rest`, such that the term is `divisor * whole + rest`."""
        whole, rest = b.ZERO, term
        if term.op is Op.ITE:
            then, otherwise = (self._multiples(arg, divisor) for arg in term.args[1:])
            whole, rest = (
                first_case([(term.args[0], x), (b.TRUE, y)]) for x, y in zip(then, otherwise, strict=True)
            )
        elif term.op is Op.LINEAR:
            wholes, rests = [], []
            for factor, arg in zip(term.data[1], term.args, strict=True):
                if factor % divisor:
                    own, left = self._multiples(arg, divisor)
                    wholes.append((factor, own))
                    rests.append((factor, left))
                else:
                    wholes.append((factor // divisor, arg))
            whole, rest = b.linear(wholes), b.linear(rests, term.data[0])
        return (whole, term) if whole is b.ZERO else (whole, rest)

    def is_card_lookup(self, e: Expr) -> bool:
        index = e.args[0]
        return index.high == self.cards - 1 >= self._players and index.low in (NONE, 0)

    def weight(self, weights: Weights, card: Expr) -> Expr:
        """None weighs as the first card. With COUNTS, this is some function of the card."""
        if card.is_const:
            return b.const(weights[min(max(card.data, 0), self.cards - 1)])
        name = self._printed.setdefault(weights, f"printed{len(self._printed)}")
        if card in self.facts.in_a_crowd:
            # Given one function of them all, a solver would try each pair of the cards for equality.
            term = b.unknown(f"{name}_{card.data[0]}", min(weights), max(weights))
        else:
            term = b.unknown(name, min(weights), max(weights), card)
        if term not in self.facts.is_printed:
            self.facts.is_printed.add(term)
            index = b.clamp(card, 0, self.cards - 1)
            self.facts.note(term, lambda: b.equal(term, b.table(weights, index)), Detail.SUMS)
        return term

    def could_weigh(self, weights: Weights, amount: Expr, count: Expr) -> Expr:
        """That `count` different cards can weigh `amount`, as far as a few straight lines can say."""
        return b.and_(
            *(
                b.between(b.linear([(edge, count)], below), amount, b.linear([(edge, count)], above))
                for edge, below, above in _edges(weights)
            )
        )


@lru_cache(maxsize=1024)
def _edges(weights: Weights) -> list[tuple[int, int, int]]:
    """A few weights, each with how far all the lighter cards fall below it, and all the heavier above."""
    return [
        (edge, sum(min(w - edge, 0) for w in weights), sum(max(w - edge, 0) for w in weights))
        for edge in dict.fromkeys([min(weights), max(weights), *sorted(set(weights))[:6]])
    ]


class Placement:
    def __init__(self, room: Room) -> None:
        self.room = room
        # A placement has a higher number than any that it follows from.
        self.number = next(room.placements)
        self.known: dict[tuple[Any, ...], Expr] = {}
        self.transfer: Transfer | None = None
        self._whereabouts: dict[Expr, Whereabouts | None] = {}

    def _amount(self, weights: Weights, zone: int) -> Expr:
        raise NotImplementedError

    def _zone_of(self, card: Expr) -> Expr:
        raise NotImplementedError

    def _place(self, card: Expr) -> Expr:
        raise NotImplementedError

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        return group.unknown_share(self, weights, zone)

    def _traced(self, _card: Expr) -> Whereabouts | None:
        """The whereabouts of a card picked earlier, if it is plain where it has gone since."""
        return None

    def since_change_of(self, _zones: tuple[Expr, ...]) -> Placement:
        """The earliest placement since the head in which these zones are sure to hold the same cards."""
        return self

    def whereabouts(self, card: Expr) -> Whereabouts | None:
        """Knowing them outright keeps the sizes after a move free of the card itself."""
        if card not in self._whereabouts:
            self._whereabouts[card] = self._traced(card)
        return self._whereabouts[card]

    @remembered
    def amount(self, weights: Weights, zone: int) -> Expr:
        """The total weight of the cards in a zone."""
        amount = self._amount(weights, zone)
        if weights == self.room.ones and amount.op is Op.LINEAR and len(amount.args) > SHORT_SUM:
            # It follows from the facts about each move, but only case by case.
            amount = self.room.facts.own(amount)
            self.room.facts.note(amount, lambda: b.at_most(b.ZERO, amount))
        return amount

    @remembered
    def share(self, group: Group, weights: Weights, zone: int) -> Expr:
        """The total weight of those of a group's cards that are in a zone."""
        if not group.most:
            return b.ZERO
        if (home := group.zone_in(self)) is not None:
            is_here = b.equal(home, b.const(zone))
            return b.ZERO if is_here is b.FALSE else only_if(is_here, group.amount(weights))
        if group.was_picked_in(self):
            return group.unknown_share(self, weights, zone)
        return self._share(group, weights, zone)

    @remembered
    def zone_of(self, card: Expr) -> Expr:
        if card is b.NOTHING:
            return card
        if card.op is Op.ITE:
            return b.ite(card.args[0], self.zone_of(card.args[1]), self.zone_of(card.args[2]))
        return self._zone_of(card)

    @remembered
    def place(self, card: Expr) -> Expr:
        """From the top of its pile. Means nothing for a card that is in no pile."""
        return self._place(card)

    def _amount_after(self, transfer: Transfer, weights: Weights, zone: int) -> Expr:
        moved, here = self._transferred(transfer, weights), b.const(zone)
        gained, lost = (
            b.ite(b.equal(end, here), moved, b.ZERO) for end in (transfer.target, transfer.source)
        )
        return b.add(transfer.start.amount(weights, zone), b.subtract(gained, lost))

    @remembered
    def _transferred(self, transfer: Transfer, weights: Weights) -> Expr:
        room, source = self.room, transfer.source
        if weights == room.ones or source.low < 0:
            return transfer.weight(weights)
        # The cards came out of their zone, so it had that much to give.
        moved = room.facts.own(transfer.weight(weights))
        room.facts.note(
            moved, lambda: room.could_weigh(weights, self.amount_in(weights, source), self.size(source))
        )
        return moved

    def amount_in(self, weights: Weights, zone: Expr) -> Expr:
        if zone is b.WHOLE_DECK:
            return b.const(sum(weights))
        # The hands of those whose turn it is not then keep their terms, whoever began the round.
        last = self if zone.is_const else self.since_change_of((zone,))
        return by_number(zone, self.room.zones, lambda number: last.amount(weights, number))

    def size(self, zone: Expr) -> Expr:
        return self.amount_in(self.room.ones, zone)

    def size_around(self, card: Expr) -> Expr:
        """The size of the card's zone. Means nothing for none."""
        return by_number(self.zone_of(card), self.room.zones, lambda zone: self.amount(self.room.ones, zone))

    def holds(self, zone: Expr, card: Expr) -> Expr:
        return b.at_most(b.ZERO, card) if zone is b.WHOLE_DECK else b.equal(self.zone_of(card), zone)

    @remembered
    def is_whole(self, weights: Weights) -> Expr:
        """The fact that the zones share the whole pack between them."""
        room = self.room
        amounts = [self.amount(weights, zone) for zone in room.zones]
        possible = (
            room.could_weigh(weights, amounts[zone], self.amount(room.ones, zone)) for zone in room.zones
        )
        return b.and_(b.equal(b.add(*amounts), b.const(sum(weights))), *possible)

    @remembered
    def is_split(self, partition: classes.Partition) -> Expr:
        """The fact that the classes share each zone between them, and the zones each class."""
        masks, room = classes.members(partition).values(), self.room
        tests = [*map(self.is_whole, masks)]
        for zone in room.zones:
            size, counts = self.amount(room.ones, zone), [self.amount(mask, zone) for mask in masks]
            # The second follows from the first, but lets a solver see to each class alone.
            tests.append(b.equal(b.add(*counts), size))
            tests.append(b.or_(b.at_most(size, b.ZERO), *(b.less(b.ZERO, count) for count in counts)))
        return b.and_(*tests)

    def _note_splits(self, term: Expr, weights: Weights) -> None:
        """For a term that no earlier placement accounts for. Moves keep the ties that it is given here."""

        def are_split() -> Expr:
            own = (p for p in self.room.partitions() if weights in classes.members(p).values())
            return b.and_(*map(self.is_split, own))

        self.room.facts.note(term, are_split, Detail.CLASSES)

    def pick(self, zone: Expr, exists: Expr, place: Expr | None = None, or_none: bool = False) -> Expr:
        """The card of `zone` that is meant, if it `exists`; otherwise any card at all, `or_none`."""
        facts = self.room.facts
        card = facts.fresh("card", NONE if or_none else 0, self.room.cards - 1)
        if card.is_const or (or_none and exists is b.FALSE):
            return card if card.is_const else b.NOTHING
        facts.is_card.add(card)
        if or_none:
            facts.note(card, lambda: b.equal(exists, b.at_most(b.ZERO, card)))
        if zone is not b.WHOLE_DECK:
            self._whereabouts[card] = Whereabouts(exists, zone)
            traced = self._zone_of(card)
            self.known["zone_of", card] = b.ite(exists, zone, b.NOTHING if or_none else traced)
            facts.note(card, lambda: b.implies(exists, b.equal(traced, zone)), Detail.FACES)
            facts.note(card, lambda: b.implies(exists, self._counts_in_its_class(card, zone)), Detail.CLASSES)
            facts.for_each_card(card, lambda other: self._are_apart(card, other))
        if place is not None:
            self.known["place", card] = place
            facts.note(card, lambda: b.implies(exists, b.equal(self._place(card), place)), Detail.FACES)
        return card

    def pick_several(self, zone: Expr, count: int, are_followed: bool) -> tuple[Expr, list[Expr]]:
        """Whether the zone has so many cards; and the different ones that are meant, if it has."""
        exists = b.less(b.const(count - 1), self.size(zone))
        cards = [self.pick(zone, exists) for _ in range(count)]
        if not are_followed:
            self.room.facts.in_a_crowd.update(cards)
        for card in cards:
            if card in self._whereabouts and not card.is_const:
                self._whereabouts[card] = Whereabouts(exists, zone, frozenset(cards))
        return exists, cards

    def _counts_in_its_class(self, card: Expr, zone: Expr) -> Expr:
        room = self.room
        masks = (mask for partition in room.partitions() for mask in classes.members(partition).values())
        return b.and_(*(b.at_most(room.weight(mask, card), self.amount_in(mask, zone)) for mask in masks))

    def _are_apart(self, card: Expr, other: Expr) -> Expr:
        """Two cards of one zone make it at least two, and have different places in a pile."""
        zone = self.zone_of(card)
        together = b.and_(b.at_most(b.ZERO, card), b.not_(b.equal(card, other)), self.holds(zone, other))
        is_pile = self.room.is_pile(zone)
        same_place = (
            b.FALSE if is_pile is b.FALSE else b.and_(is_pile, b.equal(self.place(card), self.place(other)))
        )
        return b.implies(together, b.and_(b.less(b.ONE, self.size_around(card)), b.not_(same_place)))

    def any_place(self, name: str, card: Expr) -> Expr:
        """A place of which nothing is known but that it is one."""
        room = self.room
        place = b.unknown(name, 0, room.cards - 1, card)
        room.facts.note(
            place, lambda: b.implies(room.is_pile(self.zone_of(card)), b.less(place, self.size_around(card)))
        )
        return place


class Unopened(Placement):
    """The pack as a game starts."""

    def __init__(self, room: Room, zone: int) -> None:
        super().__init__(room)
        self._zone = zone

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return b.const(sum(weights) if zone == self._zone else 0)

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        return group.amount(weights) if zone == self._zone else b.ZERO

    def _zone_of(self, card: Expr) -> Expr:
        return b.ite(b.at_most(b.ZERO, card), b.const(self._zone), b.NOTHING)

    def _place(self, card: Expr) -> Expr:
        return card


class AnyPlacement(Placement):
    """Any arrangement of the pack."""

    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._names = {room.ones: "size"}

    def _amount(self, weights: Weights, zone: int) -> Expr:
        room = self.room
        name = self._names.setdefault(weights, f"amount{len(self._names)}_")
        term = b.unknown(f"{name}{zone}", sum(w for w in weights if w < 0), sum(w for w in weights if w > 0))
        room.facts.note(term, lambda: self.is_whole(weights))
        self._note_splits(term, weights)

        def card_by_card() -> Expr:
            held = (self.holds(b.const(zone), card) for card in room.facts.pack)
            return b.equal(term, b.linear(zip(weights, held, strict=True)))

        room.facts.note(term, card_by_card, Detail.CARDS)
        return term

    def _zone_of(self, card: Expr) -> Expr:
        room = self.room
        zone = b.unknown("zone_of", NONE, room.zones[-1], card)

        def is_somewhere() -> Expr:
            is_held = b.and_(b.at_most(b.ZERO, zone), b.less(b.ZERO, self.size_around(card)))
            return b.ite(b.at_most(b.ZERO, card), is_held, b.less(zone, b.ZERO))

        room.facts.note(zone, is_somewhere)
        return zone

    def _place(self, card: Expr) -> Expr:
        return self.any_place("place", card)


class WithEmptyZones(Placement):
    """The same placement, where some zones are known to be empty. Saying so keeps later terms small."""

    def __init__(self, before: Placement, empty: frozenset[int]) -> None:
        super().__init__(before.room)
        self._before, self._empty = before, empty

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return b.ZERO if zone in self._empty else self._before.amount(weights, zone)

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        return b.ZERO if zone in self._empty else self._before.share(group, weights, zone)

    def _zone_of(self, card: Expr) -> Expr:
        return self._before.zone_of(card)

    def _place(self, card: Expr) -> Expr:
        return self._before.place(card)


class Merged(Placement):
    """The placement of whichever path was taken. The last condition goes without saying."""

    def __init__(self, room: Room, cases: Sequence[tuple[Expr, Placement]]) -> None:
        super().__init__(room)
        self.cases = cases
        self._origins: dict[tuple[Expr, ...], Placement] = {}
        self.transfer = self._shared_transfer()

    def _shared_transfer(self) -> Transfer | None:
        """A choice of one to nine cards has nine paths, which differ only in how much they move."""
        transfers = [placement.transfer for _, placement in self.cases if placement.transfer]
        longest = max(transfers, key=lambda transfer: transfer.most, default=None)
        if longest is None or longest.most == 1:
            return None
        cases: list[tuple[Expr, Callable[[Weights], Expr]]] = []
        for condition, placement in self.cases:
            if placement is longest.start:
                cases.append((condition, lambda _: b.ZERO))
            elif placement.transfer and placement.transfer.route == longest.route:
                cases.append((condition, placement.transfer.weight))
            else:
                return None

        def weight(weights: Weights) -> Expr:
            return first_case([(condition, moved(weights)) for condition, moved in cases])

        return replace(longest, weight=cache(weight))

    def since_change_of(self, zones: tuple[Expr, ...]) -> Placement:
        if zones not in self._origins:
            found = {placement.since_change_of(zones) for _, placement in self.cases}
            self._origins[zones] = found.pop() if len(found) == 1 else self
        return self._origins[zones]

    def _amount(self, weights: Weights, zone: int) -> Expr:
        if self.transfer:
            return self._amount_after(self.transfer, weights, zone)
        return first_case(
            [(condition, placement.amount(weights, zone)) for condition, placement in self.cases]
        )

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        return first_case([(condition, own.share(group, weights, zone)) for condition, own in self.cases])

    def _zone_of(self, card: Expr) -> Expr:
        return first_case([(condition, placement.zone_of(card)) for condition, placement in self.cases])

    def _place(self, card: Expr) -> Expr:
        return first_case([(condition, placement.place(card)) for condition, placement in self.cases])

    def _traced(self, card: Expr) -> Whereabouts | None:
        found = {placement.whereabouts(card) for _, placement in self.cases}
        return found.pop() if len(found) == 1 else None


def first_case(cases: Sequence[tuple[Expr, Expr]]) -> Expr:
    result = cases[-1][1]
    for condition, value in reversed(cases[:-1]):
        # `x + (1 if c else 0)` costs a solver less than `x + 1 if c else x`.
        difference = b.subtract(value, result) if Op.LINEAR in (value.op, result.op) else None
        if difference is not None and _terms(difference) < max(_terms(value), _terms(result)):
            if _terms(result) <= _terms(value):
                result = b.add(result, only_if(condition, difference))
            else:
                result = b.add(value, only_if(b.not_(condition), b.negate(difference)))
        else:
            result = b.ite(condition, value, result)
    return result


def _terms(e: Expr) -> int:
    return len(e.args) + (1 if e.data[0] else 0) if e.op is Op.LINEAR else 1


class Shuffled(Placement):
    def __init__(self, before: Placement, zone: Expr) -> None:
        super().__init__(before.room)
        self.before, self.zone, self._name = before, zone, before.room.facts.name("shuffled")

    def since_change_of(self, zones: tuple[Expr, ...]) -> Placement:
        return self.before.since_change_of(zones)

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return self.before.amount(weights, zone)

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        return self.before.share(group, weights, zone)

    def _zone_of(self, card: Expr) -> Expr:
        return self.before.zone_of(card)

    def _place(self, card: Expr) -> Expr:
        return b.ite(
            self.before.holds(self.zone, card), self.any_place(self._name, card), self.before.place(card)
        )
