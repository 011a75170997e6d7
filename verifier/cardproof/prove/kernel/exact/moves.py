"""The layouts that follow when one card is moved, or several, or a pile is dealt from."""

from collections.abc import Callable, Container, Sequence
from functools import cache

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.exact.layouts import Layout, Listing, Reordered, Weights, remembered, weighed
from cardproof.prove.kernel.exact.orders import Column, Order, lowest_cards

# So many cards of a pile that is made from a set are known to be its lowest. Of the rest, the order is lost.
_MOST_SORTED = 16


class CardMoved(Layout):
    """`when` it moves, the card is not none: lowering has seen to that."""

    def __init__(self, before: Layout, card: Expr, target: Expr, under: bool, when: Expr = b.TRUE) -> None:
        super().__init__(before.pack, before)
        self._card, self._target, self._under, self._when = card, target, under, when

    @remembered
    def _leaves(self, zone: int) -> Expr:
        home = None if self._card.is_const else self.before.home(self._card)
        is_there = self.before.holds(zone, self._card) if home is None else self.pack.is_zone(home, zone)
        return b.and_(self._when, is_there)

    def _enters(self, zone: int) -> Expr:
        return b.and_(self._when, self.pack.is_zone(self._target, zone))

    def _lay_apart(self, card: Expr) -> bool:
        """Whether it is plain from where they lay that this is another card."""
        before = self.before
        home, own = before.home(card), before.home(self._card)
        if home is None or own is None:
            return False
        if home is own and home.is_const and self.pack.is_pile[home.data]:
            home, own = before.place(home.data, card), before.place(home.data, self._card)
        return self.circuit.equal(home, own) is b.FALSE

    def _is_moved(self, card: Expr) -> Expr:
        if self.before.are_apart(card, self._card) or self._lay_apart(card):
            return b.FALSE
        return b.and_(self._when, self.circuit.equal(card, self._card))

    def _column(self, zone: int) -> Column:
        column, enters = self.before.column(zone), self._enters(zone)
        may_leave = self._leaves(zone) is not b.FALSE
        if not may_leave and enters is b.FALSE:
            return column
        found = []
        for was_here, is_it in zip(column, self.pack.is_card(self._card), strict=True):
            stays = b.and_(was_here, b.not_(b.and_(self._when, is_it))) if may_leave else was_here
            found.append(b.or_(stays, b.and_(enters, is_it)))
        return tuple(found)

    def _amount(self, weights: Weights, zone: int) -> Expr:
        weight = self.circuit.lookup(weights, self._card, range(self.pack.cards))
        gained, lost = (
            self.circuit.only_if(when, weight) for when in (self._enters(zone), self._leaves(zone))
        )
        return b.add(self.before.amount(weights, zone), b.subtract(gained, lost))

    def _home(self, card: Expr) -> Expr | None:
        if card is self._card and self._when is b.TRUE:
            return self._target
        home = self.before.home(card)
        return home and self.circuit.ite(self._is_moved(card), lambda: self._target, lambda: home)

    def _at(self, pile: int, index: Expr) -> Expr:
        circuit, before, leaves, enters = self.circuit, self.before, self._leaves(pile), self._enters(pile)

        def without_it(i: Expr) -> Expr:
            has_risen = leaves
            if leaves is not b.FALSE:
                has_risen = b.and_(leaves, circuit.at_most(before.place(pile, self._card), i))
            return circuit.ite(
                has_risen, lambda: before.at(pile, b.add(i, b.ONE)), lambda: before.at(pile, i)
            )

        def with_it() -> Expr:
            own = b.subtract(self.size(pile), b.ONE) if self._under else b.ZERO
            rest = index if self._under else b.subtract(index, b.ONE)
            return circuit.ite(circuit.equal(index, own), lambda: self._card, lambda: without_it(rest))

        return circuit.ite(enters, with_it, lambda: without_it(index))

    def _place(self, pile: int, card: Expr) -> Expr:
        circuit, before, leaves, enters = self.circuit, self.before, self._leaves(pile), self._enters(pile)

        def of_another() -> Expr:
            place = before.place(pile, card)
            rises = (
                leaves
                if leaves is b.FALSE
                else b.and_(leaves, circuit.less(before.place(pile, self._card), place))
            )
            return b.add(place, b.subtract(b.FALSE if self._under else enters, rises))

        own = b.subtract(self.size(pile), b.ONE) if self._under else b.ZERO
        return circuit.ite(
            enters if enters is b.FALSE else b.and_(enters, self._is_moved(card)), lambda: own, of_another
        )

    def order(self, pile: int) -> tuple[Order, Expr] | None:
        found, leaves = self.before.order(pile), self._leaves(pile)
        if found is None or self._enters(pile) is not b.FALSE:
            return None
        if leaves is b.FALSE or self.before.place(pile, self._card) is b.ZERO:
            return found[0], b.add(found[1], leaves)
        return None

    def _listing(self, zone: int) -> Listing | None:
        listing = self.before.listing(zone)
        if listing is None:
            return None
        if self._leaves(zone) is not b.FALSE:
            listing = tuple(
                (b.and_(is_here, b.not_(self._is_moved(card))), card) for is_here, card in listing
            )
        return tuple(
            entry for entry in (*listing, (self._enters(zone), self._card)) if entry[0] is not b.FALSE
        )


class CardsMoved(Reordered):
    """Those cards of `source` that are `selected`, or all of them if that is None.

    Those of the deck all lie `among` these zones.
    """

    def __init__(
        self,
        before: Layout,
        source: Expr,
        selected: Callable[[int], Expr] | None,
        target: Expr,
        under: bool,
        reached: Expr,
        among: Container[int],
    ) -> None:
        super().__init__(before.pack, before, reached)
        self._among = among
        self._source, self._target, self._under = source, target, under
        self._selected = selected and cache(selected)

    def _is_source(self, zone: int) -> Expr:
        return (
            b.const(zone in self._among)
            if self._source is b.WHOLE_DECK
            else self.pack.is_zone(self._source, zone)
        )

    @remembered
    def _lost(self, zone: int) -> Column:
        is_source, selected = self._is_source(zone), self._selected
        if is_source is b.FALSE:
            return (b.FALSE,) * self.pack.cards
        return tuple(
            b.and_(is_source, is_here, selected(card) if selected and is_here is not b.FALSE else b.TRUE)
            for card, is_here in enumerate(self.before.column(zone))
        )

    @remembered
    def _moved(self) -> Column:
        if self._source is b.WHOLE_DECK:
            return tuple(
                self._selected(card) if self._selected else b.TRUE for card in range(self.pack.cards)
            )
        return tuple(b.or_(*ways) for ways in zip(*map(self._lost, self.pack.zones), strict=True))

    def _column(self, zone: int) -> Column:
        is_source, is_target = self._is_source(zone), self.pack.is_zone(self._target, zone)
        if is_source is b.TRUE and self._selected is None:
            kept: Column = (b.FALSE,) * self.pack.cards
        elif is_source is b.FALSE:
            kept = self.before.column(zone)
        else:
            kept = tuple(map(b.and_, self.before.column(zone), map(b.not_, self._lost(zone))))
        if is_target is b.FALSE:
            return kept
        return tuple(b.or_(x, b.and_(is_target, y)) for x, y in zip(kept, self._moved(), strict=True))

    def _amount_lost(self, weights: Weights, zone: int) -> Expr:
        if self._selected is None and self._is_source(zone) is not b.FALSE:
            return self.circuit.only_if(self._is_source(zone), self.before.amount(weights, zone))
        return weighed(weights, self._lost(zone))

    def _amount(self, weights: Weights, zone: int) -> Expr:
        kept = b.subtract(self.before.amount(weights, zone), self._amount_lost(weights, zone))
        if (is_target := self.pack.is_zone(self._target, zone)) is b.FALSE:
            return kept
        if self._source is b.WHOLE_DECK:
            moved = weighed(weights, self._moved())
        else:
            moved = b.add(*(self._amount_lost(weights, source) for source in self.pack.zones))
        return b.add(kept, self.circuit.only_if(is_target, moved))

    def _home(self, card: Expr) -> Expr | None:
        home = self.before.home(card)
        if home is None:
            return None
        if self._source is b.WHOLE_DECK:
            is_from_there = b.const(any(zone in self._among for zone in home.values))
        else:
            is_from_there = self.circuit.equal(home, self._source)
        if self._selected and is_from_there is not b.FALSE:
            return None
        return self.circuit.ite(is_from_there, lambda: self._target, lambda: home)

    def _is_untouched(self, zone: int) -> bool:
        return self._is_source(zone) is b.FALSE and self.pack.is_zone(self._target, zone) is b.FALSE

    def _forgets(self, pile: int) -> bool:
        return not self._is_untouched(pile)

    def _stacked(self, pile: int) -> tuple[int, int] | None:
        """If a whole pile is put on this one or under it: the upper of the two, and the lower."""
        source = self._source
        if (
            self._selected
            or self._target is not b.const(pile)
            or not source.is_const
            or source is b.WHOLE_DECK
        ):
            return None
        if source is self._target or not self.pack.is_pile[source.data]:
            return None
        return (pile, source.data) if self._under else (source.data, pile)

    def _starts_pile(self, pile: int) -> bool:
        """Whether this pile is made of cards from a set, which then lie lowest card uppermost."""
        sources = [zone for zone in self.pack.zones if self._is_source(zone) is not b.FALSE]
        is_from_set = not any(self.pack.is_pile[zone] for zone in sources)
        return is_from_set and self._target is b.const(pile) and self.before.size(pile) is b.ZERO

    def order(self, pile: int) -> tuple[Order, Expr] | None:
        return None if self._stacked(pile) else super().order(pile)

    def _at(self, pile: int, index: Expr) -> Expr:
        if index.is_const and index.data < _MOST_SORTED and self._starts_pile(pile):
            return lowest_cards(self.circuit, self.column(pile), index.data + 1)[-1]
        if (stacked := self._stacked(pile)) is None:
            return super()._at(pile, index)
        (upper, lower), before = stacked, self.before
        return self.circuit.ite(
            self.circuit.less(index, before.size(upper)),
            lambda: before.at(upper, index),
            lambda: before.at(lower, b.subtract(index, before.size(upper))),
        )

    def _place(self, pile: int, card: Expr) -> Expr:
        if (stacked := self._stacked(pile)) is None:
            return super()._place(pile, card)
        (upper, lower), before = stacked, self.before
        return self.circuit.ite(
            before.holds(upper, card),
            lambda: before.place(upper, card),
            lambda: b.add(before.size(upper), before.place(lower, card)),
        )

    def _listing(self, zone: int) -> Listing | None:
        if self._is_untouched(zone):
            return self.before.listing(zone)
        if self._selected or self._is_source(zone) is not b.FALSE or not self._source.is_const:
            return None
        own, added = self.before.listing(zone), self.before.listing(self._source.data)
        if own is None or added is None:
            return None
        is_target = self.pack.is_zone(self._target, zone)
        return (*own, *((b.and_(is_target, is_there), card) for is_there, card in added))


class Dealt(Reordered):
    """A deal from one pile as a share for each target, without naming its cards one by one."""

    def __init__(
        self, before: Layout, source: int, count: Expr, targets: Sequence[tuple[Expr, Expr]], reached: Expr
    ) -> None:
        super().__init__(before.pack, before, reached)
        self._source, self._targets = source, targets
        self._counts = [self.circuit.only_if(condition, count) for condition, _ in targets]
        self._total = b.add(*self._counts)

    def _goes_to(self, turn: int, place: Expr) -> Expr:
        """Whether the card at that place goes to that target."""
        circuit, conditions = self.circuit, [condition for condition, _ in self._targets]
        position = circuit.divide(place, b.add(*conditions), is_remainder=True)
        return b.and_(
            conditions[turn],
            circuit.between(b.ZERO, place, b.subtract(self._total, b.ONE)),
            circuit.equal(position, b.add(*conditions[:turn])),
        )

    @remembered
    def _shares(self) -> list[Column]:
        before, source, turns = self.before, self._source, range(len(self._targets))
        if (found := before.order(source)) is None:
            places = [before.place(source, b.const(card)) for card in range(self.pack.cards)]
            return [
                tuple(map(b.and_, before.column(source), (self._goes_to(turn, place) for place in places)))
                for turn in turns
            ]
        order, gone = found
        return order.share_out(
            before.column(source),
            self._counts,
            lambda turn, place: self._goes_to(turn, b.subtract(place, gone)),
            self.reached,
        )

    def _column(self, zone: int) -> Column:
        column = self.before.column(zone)
        for turn, (_, target) in enumerate(self._targets):
            if zone == self._source:
                column = tuple(map(b.and_, column, map(b.not_, self._shares()[turn])))
            elif (is_target := self.pack.is_zone(target, zone)) is not b.FALSE:
                column = tuple(map(b.or_, column, (b.and_(is_target, x) for x in self._shares()[turn])))
        return column

    def _amount(self, weights: Weights, zone: int) -> Expr:
        amount = self.before.amount(weights, zone)
        for turn, (_, target) in enumerate(self._targets):
            if zone == self._source:
                amount = b.subtract(amount, self._weight_of_share(weights, turn))
            elif (is_target := self.pack.is_zone(target, zone)) is not b.FALSE:
                amount = b.add(amount, self.circuit.only_if(is_target, self._weight_of_share(weights, turn)))
        return amount

    def _weight_of_share(self, weights: Weights, turn: int) -> Expr:
        return self._counts[turn] if weights == self.pack.ones else weighed(weights, self._shares()[turn])

    def _forgets(self, pile: int) -> bool:
        is_target = (self.pack.is_zone(target, pile) is not b.FALSE for _, target in self._targets)
        return pile != self._source and any(is_target)

    def order(self, pile: int) -> tuple[Order, Expr] | None:
        found = super().order(pile)
        return (found[0], b.add(found[1], self._total)) if found and pile == self._source else found

    def _at(self, pile: int, index: Expr) -> Expr:
        if pile != self._source:
            return super()._at(pile, index)
        below = self.circuit.at_most(b.ZERO, index)
        return self.circuit.ite(
            below, lambda: self.before.at(pile, b.add(index, self._total)), lambda: b.NOTHING
        )

    def _place(self, pile: int, card: Expr) -> Expr:
        if pile != self._source:
            return super()._place(pile, card)
        return b.subtract(self.before.place(pile, card), self._total)

    def _home(self, card: Expr) -> Expr | None:
        home = self.before.home(card)
        return home if home and self.pack.is_zone(home, self._source) is b.FALSE else None

    def _listing(self, zone: int) -> Listing | None:
        return None if zone == self._source or self._forgets(zone) else self.before.listing(zone)
