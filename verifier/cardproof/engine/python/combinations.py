"""Moves that are counted, and found by their place in the order (unranking), without being written out."""

from __future__ import annotations

import heapq
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, combinations, groupby, product
from math import comb
from operator import or_
from typing import overload

from cardproof.engine.python.runtime import BITS

# The index of an offer, and the values of its arguments.
Move = tuple[int, tuple[int, ...]]
# The arguments other than the cards, and the mask of the cards that may go with them.
Row = tuple[tuple[int, ...], int]


class Unlisted(Sequence[Move]):
    @abstractmethod
    def within(self, cards: int) -> Sequence[Move]:
        """Leaves out some or all of the moves that take a card outside that mask."""

    @abstractmethod
    def _nth(self, index: int) -> Move: ...

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        places = range(len(self))[index]
        return self._nth(places) if isinstance(places, int) else list(map(self._nth, places))


@dataclass(frozen=True)
class Combinations(Unlisted):
    """Any `size` cards of one row, which stand after its first `before` arguments. Moves and rows ascend."""

    offer: int
    size: int
    before: int
    rows: Sequence[Row]

    def __len__(self) -> int:
        return self._total

    def __iter__(self) -> Iterator[Move]:
        for rows in self._blocks():
            ways = (product(combinations(BITS[pool], self.size), [others]) for others, pool in rows)
            for cards, others in heapq.merge(*ways):
                yield self._move(cards, others)

    def narrowed(self, masks: Iterable[int]) -> Combinations:
        """With a mask for each row."""
        rows = [(others, pool & mask) for (others, pool), mask in zip(self.rows, masks, strict=True)]
        return replace(self, rows=rows)

    def within(self, cards: int) -> Combinations:
        return self.narrowed([cards] * len(self.rows))

    def without(self, narrowed: Combinations) -> Iterator[Move]:
        """The moves that narrowing has taken away, in no particular order."""
        for (others, pool), (_, left) in zip(self.rows, narrowed.rows, strict=True):
            for lost in BITS[pool & ~left]:
                # It is the lowest of the move's cards that are lost.
                companions = BITS[left | pool & -2 << lost]
                for cards in combinations(companions, self.size - 1):
                    yield self._move(sorted((lost, *cards)), others)

    def covering(self) -> Iterator[Move]:
        """A few moves that between them have every card and other argument that any move has."""
        for others, pool in self.rows:
            cards = BITS[pool]
            for first in range(len(cards) - self.size + 1):
                yield self._move(cards[first : first + self.size], others)

    @cached_property
    def _total(self) -> int:
        return _count(self.rows, self.size)

    def _blocks(self) -> Iterator[list[Row]]:
        """The rows that agree in all that is chosen before the cards."""
        return (list(rows) for _, rows in groupby(self.rows, lambda row: row[0][: self.before]))

    def _nth(self, index: int) -> Move:
        for rows in self._blocks():
            if index < (count := _count(rows, self.size)):
                break
            index -= count
        cards = []
        for still_to_come in reversed(range(self.size)):
            for card in BITS[reduce(or_, (pool for _, pool in rows))]:
                going_on = [(others, pool & -2 << card) for others, pool in rows if pool >> card & 1]
                if index < (count := _count(going_on, still_to_come)):
                    break
                index -= count
            cards.append(card)
            rows = going_on
        return self._move(cards, rows[index][0])

    def _move(self, cards: Sequence[int], others: tuple[int, ...]) -> Move:
        return self.offer, (*others[: self.before], *cards, *others[self.before :])


@dataclass(frozen=True)
class Joined(Unlisted):
    """The moves of several offers, one after the other."""

    parts: Sequence[Sequence[Move]]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def __iter__(self) -> Iterator[Move]:
        return chain.from_iterable(self.parts)

    def within(self, cards: int) -> Joined:
        return Joined([part.within(cards) if isinstance(part, Unlisted) else part for part in self.parts])

    def _nth(self, index: int) -> Move:
        for part in self.parts:
            if index < len(part):
                break
            index -= len(part)
        return part[index]


def _count(rows: Iterable[Row], size: int) -> int:
    return sum(comb(pool.bit_count(), size) for _, pool in rows)
