"""Groups of cards as terms: what each weighs, whether it holds a card, and what two have in common.

A group stands for one real set of cards on every path, even one that play does not take. It keeps those cards
when they move. Among terms it goes by its `token`, which is never put to a solver.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, Expr
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.placements import Placement
from cardproof.prove.kernel.abstraction.room import Room, Weights
from cardproof.prove.kernel.abstraction.terms import by_number, first_case, only_if


class Group:
    """It has at `most` so many cards, and lies within each of its `wholes`."""

    def __init__(self, room: Room, most: int, wholes: Sequence[Group] = ()) -> None:
        self.room, self.wholes = room, wholes
        self.most: int = min([most, room.cards, *(whole.most for whole in wholes)])
        self._amounts: dict[Weights, Expr] = {}

    @cached_property
    def token(self) -> Expr:
        token = b.unknown(self.room.facts.name("group"), 0, INFINITY)
        self.room.groups[token] = self
        return token

    @property
    def key(self) -> object:
        """Groups with equal keys have the same cards."""
        return self

    def amount(self, weights: Weights) -> Expr:
        """The total weight of its cards."""
        if weights not in self._amounts:
            self._amounts[weights] = self._amount(weights) if self.most else b.ZERO
        return self._amounts[weights]

    @property
    def size(self) -> Expr:
        return self.amount(self.room.ones)

    def _amount(self, weights: Weights) -> Expr:
        raise NotImplementedError

    def holds(self, card: Expr) -> Expr:
        raise NotImplementedError

    def is_whole(self, weights: Weights) -> Expr:
        """The fact that ties its weight to that of the pack."""
        own = self.room.could_weigh(weights, self.amount(weights), self.size)
        return b.and_(own, *(whole.is_whole(weights) for whole in self.wholes))

    def is_split(self, partition: classes.Partition) -> Expr:
        """The fact that the classes share its cards between them."""
        counts = map(self.amount, classes.members(partition).values())
        return b.and_(b.equal(b.add(*counts), self.size), *(x.is_split(partition) for x in self.wholes))

    def pick(self, placement: Placement, exists: Expr, or_none: bool = False) -> Expr:
        """The card of the group that is meant, if it `exists`; otherwise any card at all, `or_none`."""
        card = placement.pick(self.zone_in(placement) or b.WHOLE_DECK, exists, or_none=or_none)
        self.room.facts.note(card, lambda: b.implies(exists, self.holds(card)), Detail.SUMS)
        return card

    def pick_several(self, placement: Placement, count: int, are_followed: bool) -> tuple[Expr, list[Expr]]:
        """Unknowns for different cards, and the condition that they are some of its own."""
        exists, cards = placement.pick_several(self.zone_in(placement) or b.WHOLE_DECK, count, are_followed)
        return b.and_(exists, b.at_most(b.const(count), self.size), *map(self.holds, cards)), cards

    def limited_to(self, most: int) -> Group:
        """The same cards, unless they are more than that; then none."""
        if self.most <= most:
            return self
        key = ("limited", self.key, most)
        if key not in self.room.derived:
            self.room.derived[key] = Either(b.at_most(self.size, b.const(most)), self, empty(self.room), most)
        return self.room.derived[key]

    # ---- What is plain from how groups were made

    @property
    def homes(self) -> list[InZone]:
        """The zones that it lay in, as they were then."""
        return [home for whole in self.wholes for home in whole.homes]

    def zone_in(self, placement: Placement) -> Expr | None:
        """A zone that is sure to hold all its cards."""
        return next((home.zone for home in self.homes if home.is_as_in(placement)), None)

    def lies_within(self, other: Group) -> bool:
        is_plain = not self.most or self.key == other.key or other._takes_in(self)
        return is_plain or any(whole.lies_within(other) for whole in self.wholes)

    def _takes_in(self, _other: Group) -> bool:
        return False

    def is_apart_from(self, other: Group) -> bool:
        return any(
            (zone := y.zone_in(home.placement)) is not None and b.equal(zone, home.zone) is b.FALSE
            for x, y in ((self, other), (other, self))
            for home in x.homes
        )

    def was_picked_in(self, _placement: Placement) -> bool:
        return False

    # ---- Intersections

    def common(self, other: Group) -> Group:
        for x, y in ((self, other), (other, self)):
            if x.lies_within(y):
                return x
        if self.is_apart_from(other):
            return empty(self.room)
        key = frozenset([self.key, other.key])
        if key not in self.room.derived:
            self.room.derived[key] = self._meet(other) or other._meet(self) or Overlap(self, other)
        return self.room.derived[key]

    def is_same_as(self, other: Group) -> Expr:
        shared = self.common(other).size
        return b.and_(b.at_most(self.size, shared), b.at_most(other.size, shared))

    def _meet(self, _other: Group) -> Group | None:
        """The cards in common, if they can be worked out piece by piece."""
        return None

    def unknown_share(self, placement: Placement, weights: Weights, zone: int) -> Expr:
        """The weight of its cards that lie in the zone, where no earlier placement tells."""
        room, key = self.room, ("share", self.key, placement, zone)
        if key not in room.derived:
            room.derived[key] = Meeting(self, InZone(placement, b.const(zone)))
        share = room.derived[key].amount(weights)

        def add_up() -> Expr:
            shares = (placement.share(self, weights, number) for number in room.zones)
            return b.equal(b.add(*shares), self.amount(weights))

        room.facts.note(share, add_up)
        return share


class InZone(Group):
    """All the cards of a zone, or of the deck, as they lie in one placement."""

    def __init__(self, placement: Placement, zone: Expr) -> None:
        super().__init__(placement.room, placement.room.cards)
        self.placement, self.zone = placement, zone

    @cached_property
    def _origin(self) -> Placement | None:
        return None if self.zone is b.WHOLE_DECK else self.placement.since_change_of((self.zone,))

    @property
    def key(self) -> object:
        return self._origin, self.zone

    @property
    def homes(self) -> list[InZone]:
        return [] if self.zone is b.WHOLE_DECK else [self]

    def is_as_in(self, placement: Placement) -> bool:
        return self.zone is b.WHOLE_DECK or placement.since_change_of((self.zone,)) is self._origin

    def _takes_in(self, _other: Group) -> bool:
        return self.zone is b.WHOLE_DECK

    def _amount(self, weights: Weights) -> Expr:
        return self.placement.amount_in(weights, self.zone)

    def holds(self, card: Expr) -> Expr:
        return self.placement.holds(self.zone, card)

    def is_whole(self, weights: Weights) -> Expr:
        return self.placement.is_whole(weights)

    def is_split(self, partition: classes.Partition) -> Expr:
        return self.placement.is_split(partition)

    def pick(self, placement: Placement, exists: Expr, or_none: bool = False) -> Expr:
        if self.is_as_in(placement):
            return placement.pick(self.zone, exists, or_none=or_none)
        return super().pick(placement, exists, or_none)

    def pick_several(self, placement: Placement, count: int, are_followed: bool) -> tuple[Expr, list[Expr]]:
        if self.is_as_in(placement):
            return placement.pick_several(self.zone, count, are_followed)
        return super().pick_several(placement, count, are_followed)


class Listed(Group):
    """Cards by name, each with the condition that it counts. No card counts twice."""

    def __init__(self, room: Room, entries: Sequence[tuple[Expr, Expr]]) -> None:
        self.entries = tuple(entry for entry in entries if entry[0] is not b.FALSE)
        super().__init__(room, len(self.entries))

    @classmethod
    def of(cls, room: Room, cards: Sequence[Expr]) -> Listed:
        """The cards may be none, or the same."""
        entries = []
        for index, card in enumerate(cards):
            is_repeated = b.or_(*(b.equal(card, earlier) for earlier in cards[:index]))
            entries.append((b.and_(b.at_most(b.ZERO, card), b.not_(is_repeated)), card))
        return cls(room, entries)

    @property
    def key(self) -> object:
        return self.entries

    def _amount(self, weights: Weights) -> Expr:
        return b.add(*(only_if(counts, self.room.weight(weights, card)) for counts, card in self.entries))

    def holds(self, card: Expr) -> Expr:
        return b.or_(*(b.and_(counts, b.equal(own, card)) for counts, own in self.entries))

    def _meet(self, other: Group) -> Group:
        return Listed(self.room, [(b.and_(counts, other.holds(card)), card) for counts, card in self.entries])


def empty(room: Room) -> Group:
    return Listed(room, ())


class Either(Group):
    """One group if the condition holds, and otherwise the other."""

    def __init__(self, condition: Expr, then: Group, otherwise: Group, most: int) -> None:
        holders = (x for group in (then, otherwise) for x in (group, *group.wholes, *group.homes))
        wholes = {x.key: x for x in holders if then.lies_within(x) and otherwise.lies_within(x)}
        super().__init__(then.room, most, [*wholes.values()])
        self.condition, self.then, self.otherwise = condition, then, otherwise

    @property
    def key(self) -> object:
        return "either", self.condition, self.then.key, self.otherwise.key

    def _amount(self, weights: Weights) -> Expr:
        then, otherwise = self.then.amount(weights), self.otherwise.amount(weights)
        return first_case([(self.condition, then), (b.TRUE, otherwise)])

    def holds(self, card: Expr) -> Expr:
        return b.ite(self.condition, self.then.holds(card), self.otherwise.holds(card))

    def _meet(self, other: Group) -> Group:
        then, otherwise = self.then.common(other), self.otherwise.common(other)
        return Either(self.condition, then, otherwise, min(self.most, max(then.most, otherwise.most)))


def either(condition: Expr, then: Group, otherwise: Group) -> Group:
    if condition.is_const or then.key == otherwise.key:
        return otherwise if condition is b.FALSE else then
    return Either(condition, then, otherwise, max(then.most, otherwise.most))


class Union(Group):
    def __init__(self, first: Group, second: Group) -> None:
        wholes = [home for home in first.homes if second.lies_within(home)]
        super().__init__(first.room, first.most + second.most, wholes)
        self.parts = first, second

    @property
    def key(self) -> object:
        return "union", frozenset(part.key for part in self.parts)

    def _takes_in(self, other: Group) -> bool:
        return any(map(other.lies_within, self.parts))

    def _amount(self, weights: Weights) -> Expr:
        first, second = self.parts
        twice = first.common(second).amount(weights)
        return b.subtract(b.add(first.amount(weights), second.amount(weights)), twice)

    def holds(self, card: Expr) -> Expr:
        return b.or_(*(part.holds(card) for part in self.parts))

    def _meet(self, other: Group) -> Group:
        return union(*(part.common(other) for part in self.parts))


def union(first: Group, second: Group) -> Group:
    if first.lies_within(second):
        return second
    return first if second.lies_within(first) else Union(first, second)


class Selected(Group):
    """The cards of `whole` that pass a `test`. `weigh` gives the weight of those of any group that do."""

    def __init__(
        self, whole: Group, test: Callable[[Expr], Expr], weigh: Callable[[Group, Weights], Expr]
    ) -> None:
        super().__init__(whole.room, whole.most, [whole])
        self._test, self._weigh = test, weigh

    def _amount(self, weights: Weights) -> Expr:
        return self._weigh(self.wholes[0], weights)

    def holds(self, card: Expr) -> Expr:
        return b.and_(self.wholes[0].holds(card), self._test(card))

    def _meet(self, other: Group) -> Group | None:
        if isinstance(other, InZone) and self.homes:
            # Following the cards from move to move tells more.
            return None
        return Selected(self.wholes[0].common(other), self._test, self._weigh)


class Part(Group):
    """Some of the cards that its `wholes` all hold, and nothing says which.

    `notice` is told of each unknown that is made for it, so as to note more facts.
    """

    def __init__(
        self,
        room: Room,
        most: int,
        wholes: Sequence[Group] = (),
        picked_in: Placement | None = None,
        notice: Callable[[Expr, Weights], None] | None = None,
    ) -> None:
        super().__init__(room, most, wholes)
        self._picked_in, self._notice = picked_in, notice
        self._name = room.facts.name("in_group")

    def was_picked_in(self, placement: Placement) -> bool:
        return placement is self._picked_in

    def holds(self, card: Expr) -> Expr:
        is_picked = b.unknown(self._name, 0, 1, card) if self.most else b.FALSE
        return b.and_(b.at_most(b.ZERO, card), *(whole.holds(card) for whole in self.wholes), is_picked)

    def _holders(self) -> Sequence[Group]:
        return self.wholes

    def _amount(self, weights: Weights) -> Expr:
        room, facts, ordered = self.room, self.room.facts, sorted(weights)
        low = sum(weight for weight in ordered[: self.most] if weight < 0)
        high = sum(weight for weight in ordered[-self.most :] if weight > 0)
        # Not `fresh`, which marks a term as one head's own: all heads share what a slot holds.
        amount = b.unknown(facts.name("part"), low, high)

        def is_possible() -> Expr:
            tests = [room.could_weigh(weights, amount, self.size)]
            for whole in self._holders():
                rest, count = b.subtract(whole.amount(weights), amount), b.subtract(whole.size, self.size)
                tests += [b.at_most(b.ZERO, count), room.could_weigh(weights, rest, count)]
            return b.and_(*tests)

        def are_split() -> Expr:
            own = (p for p in room.partitions() if weights in classes.members(p).values())
            return b.and_(*map(self.is_split, own))

        def card_by_card() -> Expr:
            return b.equal(amount, b.linear(zip(weights, map(self.holds, facts.pack), strict=True)))

        def allows_for(card: Expr) -> Expr:
            rest, count = b.subtract(amount, room.weight(weights, card)), b.subtract(self.size, b.ONE)
            return b.implies(
                self.holds(card), b.and_(b.at_most(b.ZERO, count), room.could_weigh(weights, rest, count))
            )

        facts.note(amount, is_possible)
        facts.note(amount, are_split, Detail.CLASSES)
        facts.note(amount, card_by_card, Detail.CARDS)
        facts.for_each_card(amount, allows_for)
        if self._notice:
            self._notice(amount, weights)
        return amount


class Meeting(Part):
    """The cards that two groups have in common, of whose weight only bounds are known."""

    def __init__(self, first: Group, second: Group) -> None:
        super().__init__(first.room, first.most, [first, second])

    def holds(self, card: Expr) -> Expr:
        return b.and_(*(whole.holds(card) for whole in self.wholes))

    def _holders(self) -> Sequence[Group]:
        first, second = self.wholes
        wider = (whole.common(y) for x, y in ((first, second), (second, first)) for whole in x.wholes)
        return [first, second, *wider]


class Overlap(Meeting):
    """The same, unless one of the two is a zone, through whose moves the other's cards can be followed."""

    def _amount(self, weights: Weights) -> Expr:
        zones = [whole for whole in self.wholes if isinstance(whole, InZone)]
        if not zones:
            return super()._amount(weights)
        latest = max(zones, key=lambda zone: zone.placement.number)
        other = self.wholes[self.wholes[0] is latest]
        return by_number(
            latest.zone, self.room.zones, lambda zone: latest.placement.share(other, weights, zone)
        )
