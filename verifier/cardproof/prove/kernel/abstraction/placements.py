"""Where the cards lie, as terms: each kind of placement says how it differs from the one before.

Every operation is total (one that the rules would refuse changes nothing), so a placement describes a
real arrangement of the pack even on a path that play does not take.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.abstraction.facts import SHORT_SUM, Detail
from cardproof.prove.kernel.abstraction.room import Room, Weights
from cardproof.prove.kernel.abstraction.terms import by_number, first_case, only_if

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.groups import Group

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
