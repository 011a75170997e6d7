"""Goes through groups of cards, as masks, for generated Python."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations
from math import comb

from cardproof.engine.python.runtime import BITS, DEEP_LOOPS, TooManyGroups
from cardproof.syntax import limits

Test = Callable[[int], object]


def subsets(cards: int, least: int, most: int, may_grow: Test | None = None) -> Iterator[int]:
    """By size, then lowest cards first. It leaves out those whose lowest cards fail `may_grow`."""
    if may_grow:
        return _grown(cards, least, most, may_grow)
    bits = [1 << card for card in BITS[cards]]
    sizes = range(max(least, 0), min(most, len(bits)) + 1)
    count = sum(comb(len(bits), size) for size in sizes)
    if count > limits.GROUPS_TRIED:
        raise TooManyGroups
    DEEP_LOOPS.count += count
    return map(sum, chain.from_iterable(combinations(bits, size) for size in sizes))


def _grown(cards: int, least: int, most: int, may_grow: Test) -> Iterator[int]:
    """Breadth first: each group that passes is given each higher card in turn."""
    bits = [1 << card for card in BITS[cards]]
    # The groups of one size, each with the place in `bits` of the next card that it could take.
    level, tried = [(0, 0)], 0
    if least <= 0 <= most:
        yield 0
    for size in range(1, min(most, len(bits)) + 1):
        smaller, level = level, []
        end = len(bits) - max(least - size, 0)
        for group, start in smaller:
            places = range(start, end)
            tried += len(places)
            DEEP_LOOPS.count += len(places)
            if tried > limits.GROUPS_TRIED:
                raise TooManyGroups
            for place in places:
                if may_grow(larger := group | bits[place]):
                    if size < most:
                        level.append((larger, place + 1))
                    if size >= least:
                        yield larger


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
