"""Where the cards lie: a Boolean for each zone and card, and the order of piles as far as it is asked.

Each kind of layout says how it differs from the one before. Terms are made when first asked for, so a query
holds only what it reads. A layout's terms are right if play gets to it; elsewhere they may be anything, which
is why every fact is conditional on `reached`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr
from cardproof.prove.kernel.exact.circuit import Circuit
from cardproof.prove.kernel.exact.orders import Column, Order, lowest_cards, member

if TYPE_CHECKING:
    from cardproof.prove.kernel.exact.groups import Group

# A zone's cards by name: each with the condition that it is there.
Listing = tuple[tuple[Expr, Expr], ...]
# A number for each card of the pack.
Weights = tuple[int, ...]
Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Pack:
    """What all the layouts of one encoding share. Zones of up to `named` cards are gone through by name."""

    circuit: Circuit
    cards: int
    is_pile: tuple[bool, ...]
    named: int
    # Groups by their tokens, and the group that each stored word is of.
    groups: dict[Expr, Group] = field(default_factory=dict)
    words: dict[Expr, tuple[Group, int]] = field(default_factory=dict)

    @property
    def zones(self) -> range:
        return range(len(self.is_pile))

    @cached_property
    def ones(self) -> Weights:
        return (1,) * self.cards

    def is_zone(self, term: Expr, zone: int) -> Expr:
        return self.circuit.equal(term, b.const(zone))

    def is_card(self, term: Expr) -> Column:
        cases = self.circuit.split(term, range(NONE, self.cards))
        return tuple(cases.get(card, b.FALSE) for card in range(self.cards))


def weighed(weights: Weights, column: Column) -> Expr:
    return b.linear(zip(weights, column, strict=True))


def remembered(method: Method) -> Method:
    @wraps(method)
    def lookup(layout: Layout, *arguments: Any) -> Any:
        key = (method.__name__, *arguments)
        if key not in layout.known:
            layout.known[key] = method(layout, *arguments)
        return layout.known[key]

    return cast(Method, lookup)


class Layout:
    """By itself, the same as the layout `before`."""

    def __init__(self, pack: Pack, before: Layout | None) -> None:
        self.pack, self.circuit = pack, pack.circuit
        self._before = before
        self.known: dict[tuple[Any, ...], Any] = {}

    @property
    def before(self) -> Layout:
        assert self._before is not None
        return self._before

    @remembered
    def column(self, zone: int) -> Column:
        """For each card, whether it is in the zone."""
        return self._column(zone)

    @remembered
    def amount(self, weights: Weights, zone: int) -> Expr:
        """The total weight of the zone's cards, as it has changed from move to move.

        The column says the same, but from that a solver would have to find out that a sum is conserved.
        """
        return self._amount(weights, zone)

    def size(self, zone: int) -> Expr:
        return self.amount(self.pack.ones, zone)

    @remembered
    def at(self, pile: int, index: Expr) -> Expr:
        """The card with so many above it, or none."""
        if index.high < 0 or index.low >= self.circuit.highest(self.size(pile)):
            return b.NOTHING
        card = self._at(pile, index)
        self.known["home", card] = b.const(pile)
        self.known["place", pile, card] = index
        return card

    @remembered
    def place(self, pile: int, card: Expr) -> Expr:
        """From the top. Means nothing unless the card is in that pile."""
        return self._place(pile, card)

    @remembered
    def home(self, card: Expr) -> Expr | None:
        """The card's zone unless it is none, if that is plain from where the card came from."""
        return self._home(card)

    @remembered
    def listing(self, zone: int) -> Listing | None:
        """None if the zone may be large."""
        most = self.circuit.highest(self.size(zone))
        if most > self.pack.named:
            return None
        if self.pack.is_pile[zone]:
            return self.top_cards(zone, int(most))
        found = self._listing(zone) if most else ()
        # Cards that came and went would make a listing longer than the zone.
        return found if found is not None and len(found) <= most + 1 else self.ascending(zone, int(most))

    def top_cards(self, pile: int, count: int) -> Listing:
        places = [b.const(place) for place in range(count)]
        return tuple((self.circuit.less(place, self.size(pile)), self.at(pile, place)) for place in places)

    @remembered
    def ascending(self, zone: int, count: int) -> Listing:
        """The zone's lowest cards, in order."""
        cards = lowest_cards(self.circuit, self.column(zone), count)
        self.known.update({("home", card): b.const(zone) for card in cards})
        return tuple((self.circuit.less(b.const(n), self.size(zone)), card) for n, card in enumerate(cards))

    @remembered
    def holds(self, zone: int, card: Expr) -> Expr:
        home = None if card.is_const else self.home(card)
        if home is None:
            return member(self.column(zone), self.pack.is_card(card))
        return b.and_(self.pack.is_zone(home, zone), self.circuit.at_most(b.ZERO, card))

    def are_apart(self, card: Expr, other: Expr) -> bool:
        """Whether they are known not to be the same card."""
        return self._before is not None and self._before.are_apart(card, other)

    def order(self, pile: int) -> tuple[Order, Expr] | None:
        """If the pile is what is left of an unknown order: that, and how many have gone from its top."""
        return self.before.order(pile)

    def _column(self, zone: int) -> Column:
        return self.before.column(zone)

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return self.before.amount(weights, zone)

    def _at(self, pile: int, index: Expr) -> Expr:
        return self.before.at(pile, index)

    def _place(self, pile: int, card: Expr) -> Expr:
        return self.before.place(pile, card)

    def _home(self, card: Expr) -> Expr | None:
        return self._before.home(card) if self._before else None

    def _listing(self, zone: int) -> Listing | None:
        return self._before.listing(zone) if self._before else None


class Reordered(Layout):
    """A layout in which nothing is known of the order of some piles."""

    def __init__(self, pack: Pack, before: Layout | None, reached: Expr) -> None:
        super().__init__(pack, before)
        self.reached = reached

    def _forgets(self, pile: int) -> bool:
        return True

    @remembered
    def fresh_order(self, pile: int) -> Order:
        is_small = 1 < self.circuit.highest(self.size(pile)) <= self.pack.named
        return Order(self.circuit, self.column(pile), self.size(pile), self.reached, is_small)

    def order(self, pile: int) -> tuple[Order, Expr] | None:
        return (self.fresh_order(pile), b.ZERO) if self._forgets(pile) else self.before.order(pile)

    def _at(self, pile: int, index: Expr) -> Expr:
        return self.fresh_order(pile).at(index) if self._forgets(pile) else self.before.at(pile, index)

    def _place(self, pile: int, card: Expr) -> Expr:
        return self.fresh_order(pile).place(card) if self._forgets(pile) else self.before.place(pile, card)


class Unopened(Layout):
    """The pack as a game starts."""

    def __init__(self, pack: Pack, zone: int) -> None:
        super().__init__(pack, None)
        self._zone = zone

    def order(self, pile: int) -> None:
        return None

    def _column(self, zone: int) -> Column:
        return (b.const(zone == self._zone),) * self.pack.cards

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return b.const(sum(weights) if zone == self._zone else 0)

    def _at(self, pile: int, index: Expr) -> Expr:
        if pile != self._zone:
            return b.NOTHING
        cards = self.pack.cards
        return self.circuit.lookup([NONE, *range(cards), NONE], index, range(-1, cards + 1))

    def _place(self, pile: int, card: Expr) -> Expr:
        return card


class Anywhere(Reordered):
    """Any layout in which each zone's size lies in its range."""

    def __init__(self, pack: Pack, sizes: Sequence[range]) -> None:
        super().__init__(pack, None, b.TRUE)
        used = [zone for zone in pack.zones if sizes[zone][-1] > 0] or [0]
        self._zones = [self.circuit.choice("zone", used) for _ in range(pack.cards)]
        self._sizes = [self.circuit.number("size", size[0], size[-1]) for size in sizes]
        self.circuit.note(self._sizes, lambda: self.circuit.equal(b.add(*self._sizes), b.const(pack.cards)))

    def _column(self, zone: int) -> Column:
        column = tuple(self.pack.is_zone(home, zone) for home in self._zones)
        self.circuit.note(column, lambda: self.circuit.equal(b.add(*column), self._sizes[zone]))
        return column

    def _amount(self, weights: Weights, zone: int) -> Expr:
        if weights == self.pack.ones or self._sizes[zone] is b.ZERO:
            return self._sizes[zone]
        total = weighed(weights, self.column(zone))
        amount = self.circuit.number("amount", total.low, total.high)
        self.circuit.note([amount], lambda: self.circuit.equal(amount, total))
        return amount


class Picked(Layout):
    """The same layout, on a path where these cards have been picked from their zones."""

    def __init__(self, before: Layout, homes: dict[Expr, Expr], apart: set[tuple[Expr, Expr]]) -> None:
        super().__init__(before.pack, before)
        self._apart = apart
        self.known.update({("home", card): zone for card, zone in homes.items()})

    def are_apart(self, card: Expr, other: Expr) -> bool:
        return not self._apart.isdisjoint([(card, other), (other, card)]) or super().are_apart(card, other)


class Merged(Layout):
    """The layout of whichever path was taken. The last condition goes without saying."""

    def __init__(self, cases: Sequence[tuple[Expr, Layout]]) -> None:
        super().__init__(cases[0][1].pack, None)
        self._forks, self._layouts = [fork for fork, _ in cases], [layout for _, layout in cases]

    def _first(self, terms: Sequence[Expr]) -> Expr:
        if all(term is terms[0] for term in terms):
            return terms[0]
        return self.circuit.first(list(zip(self._forks, terms, strict=True)))

    def _column(self, zone: int) -> Column:
        return tuple(map(self._first, zip(*(layout.column(zone) for layout in self._layouts), strict=True)))

    def _amount(self, weights: Weights, zone: int) -> Expr:
        return self._first([layout.amount(weights, zone) for layout in self._layouts])

    def _at(self, pile: int, index: Expr) -> Expr:
        return self._first([layout.at(pile, index) for layout in self._layouts])

    def _place(self, pile: int, card: Expr) -> Expr:
        return self._first([layout.place(pile, card) for layout in self._layouts])

    def _home(self, card: Expr) -> Expr | None:
        homes = [home for layout in self._layouts if (home := layout.home(card)) is not None]
        return self._first(homes) if len(homes) == len(self._layouts) else None

    @remembered
    def order(self, pile: int) -> tuple[Order, Expr] | None:
        found = [order for layout in self._layouts if (order := layout.order(pile))]
        if len(found) < len(self._layouts) or any(order is not found[0][0] for order, _ in found):
            return None
        return found[0][0], self._first([gone for _, gone in found])

    def _listing(self, zone: int) -> Listing | None:
        listings = [listing for layout in self._layouts if (listing := layout.listing(zone)) is not None]
        if len(listings) < len(self._layouts):
            return None
        longest = max(listings, key=len)
        rows = zip(
            *((*own, *((b.FALSE, card) for _, card in longest[len(own) :])) for own in listings), strict=True
        )
        return tuple(
            (self._first([x for x, _ in row]), self._first([card for _, card in row])) for row in rows
        )


class Shuffled(Reordered):
    def __init__(self, before: Layout, zone: Expr, reached: Expr) -> None:
        super().__init__(before.pack, before, reached)
        self._zone = zone

    def _forgets(self, pile: int) -> bool:
        return self.pack.is_zone(self._zone, pile) is not b.FALSE
