"""Goes through groups of cards, as masks, for generated Python."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import comb

from cardproof.engine.python.runtime import BITS, DEEP_LOOPS, TooManyGroups
from cardproof.syntax import limits


def subsets(cards: int, least: int, most: int) -> Iterator[int]:
    """By size, then lowest cards first."""
    bits = [1 << card for card in BITS[cards]]
    sizes = range(max(least, 0), min(most, len(bits)) + 1)
    count = sum(comb(len(bits), size) for size in sizes)
    if count > limits.GROUPS_TRIED:
        raise TooManyGroups
    DEEP_LOOPS.count += count
    return map(sum, chain.from_iterable(combinations(bits, size) for size in sizes))


def split(candidates: Sequence[tuple[int, int]]) -> tuple[int, ...]:
    """The disjoint groups with the greatest total, from (group, worth) in the order of `subsets`.

    Weighted set packing, by dynamic programming over the cards not yet settled.
    """
    starting_with: dict[int, list[tuple[int, int]]] = {}
    usable = 0
    for group, worth in candidates:
        if group and worth >= 0:
            starting_with.setdefault(group & -group, []).append((group, worth))
            usable |= group
    known: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    tried = 0

    def best(cards: int) -> tuple[int, tuple[int, ...]]:
        nonlocal tried
        if cards not in known:
            lowest = cards & -cards
            options = starting_with.get(lowest, ())
            tried += 1 + len(options)
            if tried > limits.GROUPS_TRIED:
                raise TooManyGroups
            highest, chosen = best(cards ^ lowest)
            # Backwards, so that of equal totals the earliest group stands.
            for group, worth in reversed(options):
                if group & cards == group:
                    total, rest = best(cards ^ group)
                    if total + worth >= highest:
                        highest, chosen = total + worth, (group, *rest)
            known[cards] = highest, chosen
        return known[cards]

    return best(usable)[1]
