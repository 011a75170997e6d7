"""Infers sums that no lap of a loop raises, such as `count(shoe) + 4 * times(coup)`.

Such a sum keeps the bound that it has on entry, however long the loop runs. Few sampled positions come near
that bound, since they would have to take the extreme lap every time; but one such lap is soon seen. So the
factors are learned from the laps, by linear programming, and only the bound from the positions.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cardproof.prove.search.invariants.candidate import Candidate, Scores, Subject
from cardproof.prove.search.linear_program import least_factors
from cardproof.prove.search.vectorized import Array

# A sum with more terms, or a larger factor, fits the laps by accident.
_MOST_TERMS, _LARGEST_FACTOR = 4, 200
# Linear programs for one head. Each has the features that bear most on the failed query.
_MOST_PROGRAMS, _MOST_COLUMNS = 24, 16


class Laps(NamedTuple):
    """Of one loop round a head: how the features changed from one visit to the next, and the first visits."""

    changes: Array
    entries: Array


class Rates:
    """`loops` has the outermost first. `numbers` are the columns that may be summed, some `by_class`."""

    def __init__(self, loops: Sequence[Laps], numbers: Sequence[int], by_class: Iterable[int]) -> None:
        self._loops, self._numbers, self._by_class = [*loops], np.array(numbers, int), [*by_class]
        self._programs, self._found = _MOST_PROGRAMS, list[Array]()

    def add(self, change: Array) -> None:
        """Of a step from the head straight back to it, which is a lap of every loop round it."""
        self._loops = [laps._replace(changes=np.vstack([laps.changes, change])) for laps in self._loops]
        self._found = [factors for factors in self._found if change @ factors <= 0]

    def against(
        self, stray: Array, known: Array, relevance: Scores, banned: Container[Subject]
    ) -> Candidate | None:
        """A bound on such a sum that the `known` positions keep, and `stray` does not."""
        fresh = (factors for laps in self._loops for factors in self._sums(laps, stray, relevance))
        for factors in chain(self._found[:], fresh):
            terms = tuple((column, int(factors[column])) for column in np.flatnonzero(factors).tolist())
            candidate = Candidate((), terms, "<=", int((known @ factors).max()))
            if candidate.subject not in banned and not candidate.holds_in(stray.tolist()):
                return candidate
        return None

    def _sums(self, laps: Laps, stray: Array, relevance: Scores) -> Iterator[Array]:
        """Those that `stray` has raised the most since entry, for their size. Each leaves out a term more."""
        changing = self._numbers[laps.changes[:, self._numbers].any(axis=0)]
        leading = np.where(np.isin(changing, self._by_class), 0, relevance[changing])
        promise = relevance[changing] + _in_step(laps.changes[:, changing], leading)
        columns = changing[np.argsort(-promise, kind="stable")[:_MOST_COLUMNS]]
        fall = (laps.entries - stray).sum(axis=0)
        while len(columns) > 1 and self._programs:
            self._programs -= 1
            changes = laps.changes[:, columns]
            costs = np.ceil(abs(changes).max(axis=0) / relevance[columns]).astype(int)
            found = least_factors(changes, fall[columns], costs.tolist())
            if found is None:
                return
            used = np.flatnonzero(found)
            if len(used) <= _MOST_TERMS and abs(found).max() <= _LARGEST_FACTOR:
                factors = np.zeros(len(stray), np.int64)
                factors[columns] = found
                self._found.append(factors)
                yield factors
            # The columns are in order of relevance.
            columns = np.delete(columns, used[-1])


def _in_step(changes: Array, weights: Scores) -> Scores:
    """Passes each column's weight on to those that could make up for it: they change whenever it does."""
    if not len(weights):
        return weights
    moves = np.hstack([changes > 0, changes < 0]).astype(float)
    both = moves.T @ moves
    alone = both.diagonal()
    # One that seldom changes otherwise is the likelier partner.
    closeness = (both == alone[:, None]) * alone[:, None] / alone.clip(1)
    closeness = closeness.reshape(2, len(weights), 2, len(weights)).max(axis=(0, 2))
    for _ in range(_MOST_TERMS - 1):
        weights = (weights[:, None] * closeness).max(axis=0)
    return weights
