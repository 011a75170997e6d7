"""The placements that follow when one card is moved, or several, or a pile is dealt from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op
from cardproof.prove.kernel.abstraction.groups import Group
from cardproof.prove.kernel.abstraction.placements import Placement, Transfer, Whereabouts, remembered
from cardproof.prove.kernel.abstraction.room import Weights
from cardproof.prove.kernel.abstraction.terms import by_number, first_case, only_if


class _Moved(Placement):
    """Cards have gone from one zone to another."""

    def __init__(self, before: Placement) -> None:
        super().__init__(before.room)
        self._before = before

    def _ends(self) -> list[Expr]:
        """Every zone that may have lost or gained a card."""
        raise NotImplementedError

    def since_change_of(self, zones: tuple[Expr, ...]) -> Placement:
        ends = self._ends()
        if any(end is b.WHOLE_DECK or b.equal(zone, end) is not b.FALSE for zone in zones for end in ends):
            return self
        return self._before.since_change_of(zones)

    def _share(self, group: Group, weights: Weights, zone: int) -> Expr:
        if self.since_change_of((b.const(zone),)) is not self:
            return self._before.share(group, weights, zone)
        return self._share_after(group, weights, zone)

    def _share_after(self, group: Group, weights: Weights, zone: int) -> Expr:
        """For a zone that may have changed."""
        return group.unknown_share(self, weights, zone)


class CardMoved(_Moved):
    def __init__(self, before: Placement, card: Expr, target: Expr, under: bool) -> None:
        super().__init__(before)
        self._card, self._target, self._under = card, target, under
        if known := before.whereabouts(card):
            self._happens, self._source = known.exists, known.zone
        else:
            self._happens, self._source = b.at_most(b.ZERO, card), before.zone_of(card)
            is_held = b.implies(self._happens, b.less(b.ZERO, before.size_around(card)))
            self._source = self.room.facts.own(self._source)
            self.room.facts.note(self._source, lambda: is_held)
        self.transfer = self._with_the_rest()

    def _with_the_rest(self) -> Transfer:
        """This card, and those that have just gone the same way."""
        start, cards = self._before, [self._card]
        while isinstance(start, CardMoved) and start._course == self._course:
            cards.append(start._card)
            start = start._before

        def weight(weights: Weights) -> Expr:
            return only_if(self._happens, b.add(*(self.room.weight(weights, card) for card in cards)))

        return Transfer(start, self._source, self._target, len(cards), weight)

    @property
    def _course(self) -> tuple[Expr, Expr, Expr]:
        return self._happens, self._source, self._target

    def _ends(self) -> list[Expr]:
        return [self._source, self._target]

    def _traced(self, card: Expr) -> Whereabouts | None:
        if card is self._card:
            return Whereabouts(self._happens, self._target)
        known = self._before.whereabouts(card)
        if known is None:
            return None
        is_another = self._card in known.picked_with or b.equal(known.zone, self._source) is b.FALSE
        return known if is_another else None

    def _amount(self, weights: Weights, zone: int) -> Expr:
        if self.transfer and self.transfer.most > 1:
            return self._amount_after(self.transfer, weights, zone)
        change = self._change(self._happens, weights, zone)
        return b.add(self._before.amount(weights, zone), change)

    def _share_after(self, group: Group, weights: Weights, zone: int) -> Expr:
        change = self._change(self._moves_one_of(group), weights, zone)
        return b.add(self._before.share(group, weights, zone), change)

    @remembered
    def _moves_one_of(self, group: Group) -> Expr:
        room, is_so = self.room, b.and_(self._happens, group.holds(self._card))
        if is_so.is_const:
            return is_so

        def had_one() -> Expr:
            share = by_number(self._source, room.zones, lambda z: self._before.share(group, room.ones, z))
            return b.implies(is_so, b.less(b.ZERO, share))

        flag = room.facts.alias(is_so)
        room.facts.note(flag, had_one)
        return flag

    def _change(self, counts: Expr, weights: Weights, zone: int) -> Expr:
        weight, here = self.room.weight(weights, self._card), b.const(zone)
        gained = only_if(b.and_(counts, b.equal(self._target, here)), weight)
        lost = only_if(b.and_(counts, b.equal(self._source, here)), weight)
        return b.subtract(gained, lost)

    def _zone_of(self, card: Expr) -> Expr:
        return b.ite(
            b.and_(self._happens, b.equal(card, self._card)), self._target, self._before.zone_of(card)
        )

    def _place(self, card: Expr) -> Expr:
        before = self._before
        zone, place = before.zone_of(card), before.place(card)
        rises = b.and_(b.equal(zone, self._source), b.less(before.place(self._card), place))
        sinks = b.FALSE if self._under else b.equal(zone, self._target)
        own = b.subtract(self.size(self._target), b.ONE) if self._under else b.ZERO
        moved = b.ite(b.equal(card, self._card), own, b.add(place, b.subtract(sinks, rises)))
        return b.ite(self._happens, moved, place)


@dataclass(frozen=True)
class Selection:
    """Cards picked by a condition: their weight, whether a card is among them, and they as a `group`.

    For a whole zone, or a choice from the deck, `amount` is about the zone given; else about the source.
    """

    source: Expr
    is_whole_zone: bool
    amount: Callable[[Weights, int], Expr]
    includes: Callable[[Expr], Expr]
    group: Callable[[], Group]


def selection_of(group: Group, placement: Placement) -> Selection:
    """The cards of a group, wherever they lie."""
    room, zone = placement.room, group.zone_in(placement)
    if zone is not None:
        return Selection(zone, False, lambda weights, _: group.amount(weights), group.holds, lambda: group)

    @cache
    def taken(weights: Weights, number: int) -> Expr:
        def leaves_enough() -> Expr:
            rest = b.subtract(placement.amount(weights, number), share)
            count = b.subtract(placement.amount(room.ones, number), taken(room.ones, number))
            return b.and_(b.at_most(b.ZERO, count), room.could_weigh(weights, rest, count))

        share = room.facts.alias(placement.share(group, weights, number))
        room.facts.note(share, leaves_enough)
        return share

    return Selection(b.WHOLE_DECK, False, taken, group.holds, lambda: group)


def _is_zone(zone: Expr, number: int) -> Expr:
    """One test for `hand[p]` and `books[p]` alike, so that what one loses cancels what the other gains."""
    if zone.op is Op.LINEAR and zone.data[1] == (1,):
        return b.equal(zone.args[0], b.const(number - zone.data[0]))
    return b.equal(zone, b.const(number))


class CardsMoved(_Moved):
    def __init__(self, before: Placement, cards: Selection, target: Expr, under: bool) -> None:
        super().__init__(before)
        self._cards, self._target, self._under = cards, target, under
        self._name = before.room.facts.name("moved")

    def _ends(self) -> list[Expr]:
        return [self._cards.source, self._target]

    @remembered
    def _lost(self, weights: Weights, zone: int) -> Expr:
        source = self._cards.source
        is_source = b.TRUE if source is b.WHOLE_DECK else b.equal(source, b.const(zone))
        return b.ZERO if is_source is b.FALSE else only_if(is_source, self._cards.amount(weights, zone))

    def _amount(self, weights: Weights, zone: int) -> Expr:
        if self._cards.source is not b.WHOLE_DECK and not self._cards.is_whole_zone:
            is_source, is_target = (_is_zone(end, zone) for end in (self._cards.source, self._target))
            is_untouched = is_source is b.FALSE and is_target is b.FALSE
            moved = b.ZERO if is_untouched else self._cards.amount(weights, zone)
            change = b.subtract(only_if(is_target, moved), only_if(is_source, moved))
            return b.add(self._before.amount(weights, zone), change)
        is_target = b.equal(self._target, b.const(zone))
        kept = b.subtract(self._before.amount(weights, zone), self._lost(weights, zone))
        if is_target is b.FALSE:
            return kept
        if self._cards.source is b.WHOLE_DECK and self._cards.is_whole_zone:
            return only_if(is_target, b.const(sum(weights)))
        return b.add(kept, only_if(is_target, b.add(*(self._lost(weights, z) for z in self.room.zones))))

    def _share_after(self, group: Group, weights: Weights, zone: int) -> Expr:
        moved = group.common(self._cards.group())
        kept = b.subtract(*(self._before.share(own, weights, zone) for own in (group, moved)))
        return b.add(kept, only_if(b.equal(self._target, b.const(zone)), moved.amount(weights)))

    def _is_moved(self, card: Expr) -> Expr:
        return b.and_(self._before.holds(self._cards.source, card), self._cards.includes(card))

    def _zone_of(self, card: Expr) -> Expr:
        return b.ite(self._is_moved(card), self._target, self._before.zone_of(card))

    def _place(self, card: Expr) -> Expr:
        before, source, target = self._before, self._cards.source, self._target
        is_moved, in_target = before.holds(source, card), before.holds(target, card)
        result = b.ite(b.or_(is_moved, in_target), self.any_place(self._name, card), before.place(card))
        if source is b.WHOLE_DECK or not self._cards.is_whole_zone:
            return result
        lowered = (
            only_if(is_moved, before.size(target)) if self._under else only_if(in_target, before.size(source))
        )
        keeps_order = b.and_(self.room.is_pile(source), b.not_(b.equal(source, target)))
        return b.ite(keeps_order, b.add(before.place(card), lowered), result)


class Dealt(_Moved):
    def __init__(
        self, before: Placement, source: Expr, count: Expr, targets: Sequence[tuple[Expr, Expr]]
    ) -> None:
        super().__init__(before)
        self._source, self._targets = source, targets
        is_possible = b.and_(
            b.at_most(b.ZERO, count),
            b.at_most(b.add(*(only_if(condition, count) for condition, _ in targets)), before.size(source)),
            *(b.implies(condition, b.not_(b.equal(zone, source))) for condition, zone in targets),
        )
        self._counts = [only_if(b.and_(is_possible, condition), count) for condition, _ in targets]

    def _ends(self) -> list[Expr]:
        return [self._source, *(zone for _, zone in self._targets)]

    @remembered
    def _dealt(self, weights: Weights, index: int) -> Expr:
        room, count = self.room, self._counts[index]
        if weights == room.ones:
            return count
        share = room.facts.fresh("dealt", sum(w for w in weights if w < 0), sum(w for w in weights if w > 0))
        room.facts.note(
            share, lambda: b.and_(room.could_weigh(weights, share, count), self.is_whole(weights))
        )
        self._note_splits(share, weights)
        return share

    def _amount(self, weights: Weights, zone: int) -> Expr:
        amount = self._before.amount(weights, zone)
        for index, (_, target) in enumerate(self._targets):
            for sign, end in ((1, target), (-1, self._source)):
                if (is_here := b.equal(end, b.const(zone))) is not b.FALSE:
                    amount = b.linear([(1, amount), (sign, only_if(is_here, self._dealt(weights, index)))])
        return amount

    def _is_dealt(self, card: Expr) -> Expr:
        return b.and_(
            self._before.holds(self._source, card), b.less(self._before.place(card), b.add(*self._counts))
        )

    def _split(self, card: Expr, operation: Callable[[Expr, Expr], Expr]) -> Expr:
        """The card's place divided by, or modulo, the number of targets dealt to."""
        dealt_to = b.add(*(condition for condition, _ in self._targets))
        possible = range(1, len(self._targets) + 1)
        return by_number(dealt_to, possible, lambda n: operation(self._before.place(card), b.const(n)))

    def _turns(self) -> list[Expr]:
        return [b.add(*(c for c, _ in self._targets[:index])) for index in range(len(self._targets))]

    def _zone_of(self, card: Expr) -> Expr:
        if not self._targets:
            return self._before.zone_of(card)
        turn = self._split(card, b.modulo)
        pairs = zip(self._targets, self._turns(), strict=True)
        target = first_case(
            [(b.and_(condition, b.equal(turn, own)), zone) for (condition, zone), own in pairs]
        )
        return b.ite(self._is_dealt(card), target, self._before.zone_of(card))

    def _place(self, card: Expr) -> Expr:
        before = self._before
        left_behind = b.subtract(
            before.place(card), only_if(before.holds(self._source, card), b.add(*self._counts))
        )
        if all(self.room.is_pile(zone) is b.FALSE for _, zone in self._targets):
            return left_behind
        lap, turn, target = self._split(card, b.divide), self._split(card, b.modulo), self._zone_of(card)
        earlier = (
            only_if(b.and_(condition, b.equal(zone, target)), b.add(lap, b.less(own, turn)))
            for (condition, zone), own in zip(self._targets, self._turns(), strict=True)
        )
        size = by_number(target, self.room.zones, lambda zone: before.amount(self.room.ones, zone))
        return b.ite(self._is_dealt(card), b.add(size, *earlier), left_behind)
