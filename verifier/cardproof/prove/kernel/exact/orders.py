"""The unknown order of a pile, named lazily: only the places that the rules look at get a card.

Observations that agree with each other can always be completed to an order of the whole pile.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr
from cardproof.prove.kernel.exact.circuit import Circuit

# For each card of the pack, a condition.
Column = tuple[Expr, ...]

# Each observation is held to the first so many, and to the latest. All would be the square of a long pile.
_FIRST_LINKS, _LATEST_LINKS = 4, 16


def member(column: Column, is_card: Column) -> Expr:
    pairs = [(x, y) for x, y in zip(is_card, column, strict=True) if x is not b.FALSE]
    return b.or_(*(b.and_(x, y) for x, y in pairs))


def lowest_cards(circuit: Circuit, column: Column, count: int) -> list[Expr]:
    """The first so many cards of a set, or none for those that it lacks."""
    counts, found = _counted(column, count), []
    for place in range(count):
        cases = {card: _is_at(column, counts, card, place) for card in range(len(column))}
        found.append(circuit.of({NONE: b.not_(counts[-1][place + 1]), **cases}))
    return found


def lowest_present(circuit: Circuit, column: Column, count: int) -> list[tuple[Expr, Expr]]:
    """The same, each with whether the set has it. One that it lacks means nothing."""
    counts, found = _counted(column, count), []
    for place in range(count):
        reaches = {card: b.not_(counts[card][place + 1]) for card in range(len(column))}
        found.append((counts[-1][place + 1], circuit.in_series(reaches, column, place)))
    return found


def _counted(column: Column, most: int) -> list[list[Expr]]:
    """A sequential counter: before each card, and after all, whether the set has had so many."""
    rows = [[b.TRUE, *[b.FALSE] * most]]
    for is_here in column:
        rows.append([b.TRUE, *(b.or_(had, b.and_(is_here, nearly)) for nearly, had in pairwise(rows[-1]))])
    return rows


def _is_at(column: Column, counts: list[list[Expr]], card: int, place: int) -> Expr:
    return b.and_(b.and_(column[card], counts[card][place]), b.not_(counts[card][place + 1]))


@dataclass(frozen=True)
class Observation:
    """If it `is_valid`, the card lies at that place."""

    is_valid: Expr
    card: Expr
    place: Expr


@dataclass(frozen=True)
class Share:
    """If the deal is `reached`, these are the cards at the places that it `covers`."""

    reached: Expr
    cards: Column
    covers: Callable[[Expr], Expr]


class Order:
    def __init__(self, circuit: Circuit, column: Column, size: Expr, reached: Expr, is_small: bool) -> None:
        # The cards of a small pile are weighed together, and often known to be sorted.
        self._choice = circuit.ordered_choice if is_small else circuit.choice
        self._circuit, self.column, self._size, self.reached = circuit, column, size, reached
        self.observations: list[Observation] = []
        self.shares: list[Share] = []

    def _is_card(self, card: Expr) -> Column:
        cases = self._circuit.split(card, range(NONE, len(self.column)))
        return tuple(cases.get(number, b.FALSE) for number in range(len(self.column)))

    def at(self, place: Expr) -> Expr:
        circuit = self._circuit
        is_valid = circuit.between(b.ZERO, place, b.subtract(self._size, b.ONE))
        candidates = [card for card, is_here in enumerate(self.column) if is_here is not b.FALSE]
        if is_valid is b.FALSE or not candidates:
            return b.NOTHING
        some_card = self._choice("card", candidates)
        is_here = b.and_(*map(b.implies, self._is_card(some_card), self.column))
        self._observe(Observation(is_valid, some_card, place), some_card, is_here)
        return circuit.ite(is_valid, lambda: some_card, lambda: b.NOTHING)

    def place(self, card: Expr) -> Expr:
        circuit = self._circuit
        place = circuit.number("place", 0, max(min(circuit.highest(self._size), len(self.column)) - 1, 0))
        is_valid = member(self.column, self._is_card(card))
        self._observe(Observation(is_valid, card, place), place, circuit.less(place, self._size))
        return place

    def _observe(self, new: Observation, unknown: Expr, fact: Expr) -> None:
        first, later = self.observations[:_FIRST_LINKS], self.observations[_FIRST_LINKS:]
        earlier, shares = [*first, *later[-_LATEST_LINKS:]], self.shares[:]
        if len(earlier) < len(self.observations):
            self._circuit.is_loose = True
        self.observations.append(new)

        def agrees(old: Observation) -> Expr:
            same_card, same_place = (
                self._circuit.equal(*pair) for pair in ((new.card, old.card), (new.place, old.place))
            )
            return b.implies(old.is_valid, b.equal(same_card, same_place))

        def facts() -> Expr:
            own = b.implies(b.and_(self.reached, new.is_valid), b.and_(fact, *map(agrees, earlier)))
            return b.and_(own, *(self._agreement(share, new) for share in shares))

        self._circuit.note([unknown], facts)

    def _agreement(self, share: Share, seen: Observation) -> Expr:
        is_covered = share.covers(seen.place)
        pairs = zip(self._is_card(seen.card), share.cards, strict=True)
        agree = b.and_(*(b.implies(is_it, b.equal(is_covered, is_dealt)) for is_it, is_dealt in pairs))
        return b.implies(b.and_(share.reached, seen.is_valid), agree)

    def share_out(
        self, left: Column, counts: Sequence[Expr], covers: Callable[[int, Expr], Expr], reached: Expr
    ) -> list[Column]:
        """Disjoint sets of the cards that are `left`, of these sizes. Each `covers` some places."""
        circuit, turns, earlier = self._circuit, range(len(counts)), self.observations[:]
        goes_to = [circuit.choice("dealt", [NONE, *turns]) if x is not b.FALSE else b.NOTHING for x in left]
        columns = [tuple(circuit.equal(own, b.const(turn)) for own in goes_to) for turn in turns]
        shares = [Share(reached, columns[turn], partial(covers, turn)) for turn in turns]
        self.shares += shares

        def facts() -> Expr:
            are_there = (
                b.implies(circuit.at_most(b.ZERO, own), x) for own, x in zip(goes_to, left, strict=True)
            )
            sizes = (
                circuit.equal(b.add(*column), count) for column, count in zip(columns, counts, strict=True)
            )
            agreements = (self._agreement(share, seen) for share in shares for seen in earlier)
            return b.and_(b.implies(reached, b.and_(*are_there, *sizes)), *agreements)

        circuit.note(goes_to, facts)
        return columns
