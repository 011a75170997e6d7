"""Lists once all the groups of a pack that meet a condition, if they are few, as the melds of Rummy are.

Those within a hand are then found by a few look-ups, and no condition is tested.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from cardproof.engine.python.groups import Test, subsets
from cardproof.engine.python.runtime import BITS, DEEP_LOOPS, TooMany
from cardproof.ir.expr import Sizes

# Cards in each look-up.
RUN = 4
_MOST_GROUPS = 512
_MOST_TRIED = 100_000
# So few cards have so few subsets that a catalogue would not repay its making.
_FEW_CARDS = 7


class Catalogue:
    """`make_tests` gives the test of a partial group and that of a whole one. Neither may read a position."""

    def __init__(self, cards: int, sizes: Sizes, make_tests: Callable[[], tuple[Test, Test]]) -> None:
        self._cards, self._sizes, self._make_tests = cards, sizes, make_tests

    @cached_property
    def groups(self) -> list[int] | None:
        """In the order of `subsets`; None if there are too many."""
        # What is done once for the whole process must not count against the search that comes first.
        counted = DEEP_LOOPS.count
        try:
            found = self._search(*self._make_tests())
        except TooMany:
            found = None
        DEEP_LOOPS.count = counted
        return found and sorted(found, key=lambda group: (group.bit_count(), BITS[group]))

    def _search(self, may_grow: Test, meets: Test) -> list[int] | None:
        """Depth first, which soon shows if there are too many."""
        (least, most), tried = self._sizes, 0
        found: list[int] = []
        pending = [0]
        while pending:
            group = pending.pop()
            if group.bit_count() >= least and meets(group):
                found.append(group)
            higher = range(group.bit_length(), self._cards if group.bit_count() < most else 0)
            tried += len(higher)
            if tried > _MOST_TRIED or len(found) > _MOST_GROUPS:
                return None
            pending += filter(may_grow, [group | 1 << card for card in reversed(higher)])
        return found

    @cached_property
    def tables(self) -> list[list[int]]:
        """For each run of the pack, and each way to hold its cards, a bit for each group not ruled out."""
        assert self.groups is not None
        tables = []
        for first in range(0, self._cards, RUN):
            needs = [group >> first & (1 << RUN) - 1 for group in self.groups]
            tables.append(
                [sum(1 << n for n, need in enumerate(needs) if not need & ~held) for held in range(1 << RUN)]
            )
        return tables

    def subsets(self, cards: int, least: int, most: int, may_grow: Test) -> Iterable[int]:
        """Leaves out no more than `subsets` would, with the condition."""
        if cards.bit_count() <= _FEW_CARDS or self.groups is None:
            return subsets(cards, least, most, may_grow)
        within = -1
        for table in self.tables:
            within &= table[cards & (1 << RUN) - 1]
            cards >>= RUN
        found = map(self.groups.__getitem__, BITS[within])
        return [group for group in found if least <= group.bit_count() <= most]
