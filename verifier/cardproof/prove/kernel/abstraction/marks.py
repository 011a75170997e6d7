"""Counts of the cards that a variable marks, such as those in a zone with `owner[card] == 0`.

Such a count changes when a card moves and when an entry is assigned. So it is worked out from the same count
in the state before, back to a state of which nothing is known, where it is an unknown.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, assert_never

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.room import Weights
from cardproof.prove.kernel.abstraction.terms import by_number, first_case, only_if

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.state import State

# Each value of a mark has a count of its own.
_MOST_VALUES = 17


@dataclass(frozen=True)
class Mark:
    """`value` is a function of one `entry`: that of the card `item` in a variable with one for each card."""

    item: Expr
    entry: Expr
    value: Expr

    @cached_property
    def slots(self) -> list[int]:
        index = self.entry.args[0]
        return [b.substitute(index, {self.item: b.const(card)}).data for card in self.item.values]

    def on(self, card: Expr) -> Expr:
        return b.substitute(self.value, {self.item: card})


def mark_in(body: Expr, item: Expr, cards: int) -> tuple[Expr, Mark] | None:
    """The first part of `body` that is a mark with few values, and that mark in a standard form."""
    standard = b.bound(-1, 0, cards - 1)
    for part in subexpressions([body]) if (item.low, item.high) == (0, cards - 1) else ():
        if part.free == {item} and part.high - part.low < _MOST_VALUES and _entry_of(part, item):
            value = b.substitute(part, {item: standard})
            if entry := _entry_of(value, standard):
                mark = Mark(standard, entry, value)
                return (part, mark) if len(set(mark.slots)) == cards else None
    return None


def _entry_of(e: Expr, item: Expr) -> Expr | None:
    """The card's entry in one variable, if that is all that `e` reads."""
    reads = [x for x in subexpressions([e]) if x.op in (*b.STATE_READS, *FOLDS) or x.is_group]
    return reads[0] if len(reads) == 1 and reads[0].op is Op.LOAD and item in reads[0].free else None


@dataclass(frozen=True)
class Marked:
    """The total of `weights` over the cards of a zone whose `mark` has this `value`."""

    mark: Mark
    value: int
    weights: Weights

    def within(self, state: State, zone: Expr) -> Expr:
        zones = state.placement.room.zones
        if zone is b.WHOLE_DECK:
            return b.add(*(self.amount(state, number) for number in zones))
        return by_number(zone, zones, lambda number: self.amount(state, number))

    def is_whole(self, state: State, zone: int) -> Expr:
        """The fact that the values of the mark share the zone's cards between them."""
        placement, room = state.placement, state.placement.room
        tests = []
        for weights in dict.fromkeys([self.weights, room.ones]):
            amounts = []
            for value in self.mark.value.values:
                amounts.append(Marked(self.mark, value, weights).amount(state, zone))
                count = Marked(self.mark, value, room.ones).amount(state, zone)
                tests += [room.could_weigh(weights, amounts[-1], count), b.at_most(b.ZERO, count)]
            tests.append(b.equal(b.add(*amounts), placement.amount(weights, zone)))
        return b.and_(*tests)

    def amount(self, state: State, zone: int) -> Expr:
        while state.previous and self._is_as_in(state, state.previous):
            state = state.previous
        if (self, zone) not in state.known:
            state.known[self, zone] = self._amount(state, zone)
        return state.known[self, zone]

    def _is_as_in(self, state: State, before: State) -> bool:
        same_entries = all(state.slots[slot] is before.slots[slot] for slot in self.mark.slots)
        return same_entries and (state.placement is before.placement or isinstance(state.cause, ir.Shuffle))

    def _amount(self, state: State, zone: int) -> Expr:
        if all(state.slots[slot]().is_const for slot in self.mark.slots):
            counted = (self._counts(state, card) is b.TRUE for card in state.placement.room.facts.pack)
            weights = tuple(w if counts else 0 for w, counts in zip(self.weights, counted, strict=True))
            return state.placement.amount(weights, zone)
        if state.cases:
            return first_case([(condition, self.amount(case, zone)) for condition, case in state.cases])
        before, node = state.previous, state.cause
        if before is None or node is None:
            return self._unknown(state, zone)
        match node:
            case ir.Assign():
                return self._after_assignment(before, node, state, zone)
            case ir.MoveCard():
                was, now = (s.placement.amount(self.weights, zone) for s in (before, state))
                change = only_if(self._counts(before, before.value(node.card)), b.subtract(now, was))
                return self._changed(before, state, zone, change)
            case ir.MoveAll():
                return self._after_moving(before, node, zone)
            case ir.Deal():
                return self._after_dealing(before, node, state, zone)
            case ir.Shuffle() | ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
                return self._unknown(state, zone)
            case _:
                assert_never(node)

    def _counts(self, state: State, card: Expr) -> Expr:
        """Whether the card has this value of the mark. Means nothing for none."""
        item = self.mark.item
        card = b.larger(card, b.ZERO) if card.low < 0 else card
        return b.equal(state.value(self.mark.value, {item: card}), b.const(self.value))

    def _unknown(self, state: State, zone: int, fact: Callable[[], Expr] = lambda: b.TRUE) -> Expr:
        facts, weights = state.placement.room.facts, self.weights
        amount = facts.fresh("marked", sum(w for w in weights if w < 0), sum(w for w in weights if w > 0))
        facts.note(amount, lambda: b.and_(self.is_whole(state, zone), fact()))
        return amount

    def _changed(self, before: State, state: State, zone: int, change: Expr) -> Expr:
        """An unknown of its own, so as to carry the fact that a zone cannot lose what it did not have."""
        old = self.amount(before, zone)
        if change is b.ZERO:
            return old
        return self._unknown(state, zone, lambda: b.equal(self.amount(state, zone), b.add(old, change)))

    def _after_assignment(self, before: State, node: ir.Assign, state: State, zone: int) -> Expr:
        own = set(self.mark.slots)
        slots = list(dict.fromkeys(slot for slot, _ in node.changes if not own.isdisjoint(slot.values)))
        if len(slots) > 1 and not all(slot.is_const for slot in slots):
            # Two of them may be one entry, which must not count twice.
            return self._unknown(state, zone)
        change, placement = b.ZERO, state.placement
        for slot in slots:
            card = self._card_of(slot, before)
            weight = only_if(placement.holds(b.const(zone), card), placement.room.weight(self.weights, card))
            gained, lost = (only_if(self._counts(s, card), weight) for s in (state, before))
            change = b.add(change, b.subtract(gained, lost))
        return self._changed(before, state, zone, change)

    def _card_of(self, slot: Expr, state: State) -> Expr:
        """The card whose entry this slot is, or none."""
        slots = self.mark.slots
        if slots == list(slot.values):
            # Where the card is named outright, the model may know its zone outright too.
            return b.subtract(state.index(slot), b.const(slots[0]))
        cards = {number: card for card, number in enumerate(slots)}
        return state.value(b.mapped(lambda number: cards.get(number, NONE), slot))

    def _after_moving(self, before: State, node: ir.MoveAll, zone: int) -> Expr:
        room, item = before.placement.room, node.cards.binder.item
        source, target = before.value(node.cards.binder.source), before.value(node.target)
        counts = b.and_(node.cards.condition, b.equal(self.mark.on(item), b.const(self.value)))
        body = only_if(counts, b.table(self.weights, item))

        def lost(number: int) -> Expr:
            is_source = b.TRUE if source is b.WHOLE_DECK else b.equal(source, b.const(number))
            if is_source is b.FALSE:
                return b.ZERO
            if node.cards.condition is b.TRUE:
                return only_if(is_source, self.amount(before, number))
            return only_if(is_source, before.value(b.total(b.const(number), item, body, room.cards)))

        kept, is_target = b.subtract(self.amount(before, zone), lost(zone)), b.equal(target, b.const(zone))
        return (
            kept if is_target is b.FALSE else b.add(kept, only_if(is_target, b.add(*map(lost, room.zones))))
        )

    def _after_dealing(self, before: State, node: ir.Deal, state: State, zone: int) -> Expr:
        zones = sorted({*node.source.values, *(n for _, target in node.targets for n in target.values)})
        if zone not in zones:
            return self.amount(before, zone)

        def is_conserved() -> Expr:
            was, now = (b.add(*(self.amount(s, number) for number in zones)) for s in (before, state))
            only_gains = zone not in node.source.values and min(self.weights) >= 0
            keeps = b.at_most(self.amount(before, zone), self.amount(state, zone)) if only_gains else b.TRUE
            return b.and_(b.equal(was, now), keeps)

        return self._unknown(state, zone, is_conserved)
