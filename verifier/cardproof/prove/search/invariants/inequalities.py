"""Infers linear inequalities from templates: intervals, octagons, and some sums of three features.

Given a stray position, it finds each pair of a case and a sum for which the stray's value is above that of
every known position in the case, by intersecting bit sets. The bound is the highest known value, so each
candidate holds of all that is known and excludes the stray. Scores say which are least like accidents.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product

import numpy as np
from numpy.typing import NDArray

from cardproof.prove.search.invariants.candidate import Candidate, Case, Rows, Scores, Terms
from cardproof.prove.search.invariants.features import Class, Feature, Use
from cardproof.prove.search.vectorized import Array

# Each sum is stored for every known position, and only the most promising pairs are scored in full.
_MOST_SUMS, _SHORTLIST = 4_000, 250
# The largest factor of a counter: against one seat's feature; and against a shared one, at the least.
_CARDS_PER_SEAT, _CARDS_PER_STEP = 3, 4
# A bound without a case is believed at any number, once one position in so many meets it.
_OFTEN_MET = 6
# Room for so many more positions is made at a time.
_SPARE_ROWS = 64
# What evidence counts for if it is all from one game; is for a number that the rules do not mention;
# or is all at one corner, through which any line can be drawn.
_ONE_GAME, _ODD_NUMBER, _CORNER = 0.1, 0.2, 0.2
# The least evidence for a bound on a sum that play conserves.
_CONSERVED = 0.15
# Sums are stored in 16 bits. One that is cut off here gives no bound.
_HUGE = 2**15 - 1


class Positions:
    """Distinct rows of features, each with how often it was seen, and in which game first and last."""

    def __init__(self, features: int) -> None:
        self.rows: Array = np.zeros((0, features), np.int64)
        self.weights: Scores = np.zeros(0)
        self._games: Array = np.zeros((0, 2), np.int64)

    def add(self, rows: Array, games: Sequence[int]) -> None:
        alike: dict[bytes, list[int]] = {}
        for index, row in enumerate(rows):
            alike.setdefault(row.tobytes(), []).append(index)
        self.rows = np.asfortranarray(np.vstack([self.rows, rows[[same[0] for same in alike.values()]]]))
        self.weights = np.concatenate([self.weights, [*map(len, alike.values())]])
        self._games = np.vstack([self._games, [(games[same[0]], games[same[-1]]) for same in alike.values()]])

    def in_one_game(self, chosen: Rows) -> Rows:
        """For each set of rows, whether all are from the same game."""
        game = self._games[chosen.argmax(axis=1), :1]
        is_elsewhere = (self._games[:, 0] != game) | (self._games[:, 1] != game)
        result: Rows = ~(chosen & is_elsewhere).any(axis=1)
        return result


@dataclass
class Cases:
    """Cases that the stray position is in. `rows` and `bits` say which known positions are in each."""

    named: Sequence[Case]
    rows: Rows
    bits: NDArray[np.uint64]
    sizes: Scores
    relevance: Scores


def as_bits(rows: Rows) -> NDArray[np.uint64]:
    packed = np.packbits(rows, axis=1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    words[:, : packed.shape[1]] = packed
    return words.view(np.uint64)


def sums_of(features: Sequence[Feature], varying: list[int], width: int, players: int) -> list[Terms]:
    if width == 1:
        subjects = [column for column, f in enumerate(features) if f.use > Use.CASE_ONLY]
        return [((column, sign),) for column in subjects for sign in (1, -1)]
    # Sums across classes are many, and seldom say more than that a rare case has few samples.
    classes: dict[Class, list[int]] = defaultdict(list)
    for column in varying:
        classes[features[column].of_class].append(column)
    found = (terms for alike in classes.values() for terms in _sums_of(features, alike, width, players))
    return list(islice(found, _MOST_SUMS))


def _sums_of(features: Sequence[Feature], varying: list[int], width: int, players: int) -> list[Terms]:
    found: list[Terms] = []
    if width == 2:
        for x, y in permutations(varying, 2):
            # A step that is counted may well move several cards.
            if features[x].is_counter or (features[x].keeps_growing and features[y].keeps_growing):
                most = _CARDS_PER_SEAT if features[y].seats else max(2 * players - 1, _CARDS_PER_STEP)
                for factor, i, j in product(range(2, most + 1), (1, -1), (1, -1)):
                    found.append(tuple(sorted(((x, i * factor), (y, j)))))
        for (x, y), (i, j) in product(combinations(varying, 2), product((1, -1), repeat=2)):
            found.append(((x, i), (y, j)))
        return found
    shared = [column for column in varying if not features[column].seats]
    for x, y in combinations(varying, 2):
        first, second = features[x], features[y]
        if first.seats and second.seats and (first.shape == second.shape or first.seats == second.seats):
            for z, (i, j, k) in product(shared, product((1, -1), repeat=3)):
                found.append(tuple(sorted(((x, i), (y, j), (z, k)))))
    return found


class Sums:
    """Sums of one width, with the value of each in every known position. Positions are only ever added."""

    def __init__(self, terms: list[Terms], width: int, familiar: Sequence[int], changes: Array) -> None:
        self._terms = terms
        self._is_familiar = np.zeros(2 * _HUGE + 2, bool)
        self._is_familiar[[number for number in familiar if abs(number) < _HUGE]] = True
        pairs = np.array(terms, np.int32).reshape(len(terms), width, 2)
        self._columns, self._factors = pairs[:, :, 0], pairs[:, :, 1]
        self._store = np.zeros((len(terms), 0), np.int16)
        self._count = 0
        # A sum that stays the same while its parts change keeps whatever bound it has.
        parts_change = np.count_nonzero(changes, axis=0)[self._columns].min(axis=1) > 0
        self._is_conserved: Rows = parts_change & (np.count_nonzero(self._of(changes), axis=1) == 0)

    def _of(self, rows: Array) -> NDArray[np.int16]:
        features = np.ascontiguousarray(rows.T.clip(-_HUGE, _HUGE), np.int32)
        sums = np.zeros((len(self._terms), len(rows)), np.int32)
        for columns, factors in zip(self._columns.T, self._factors.T, strict=True):
            sums += features[columns] * factors[:, None]
        return sums.clip(-_HUGE, _HUGE).astype(np.int16)

    def _values(self, rows: Array) -> NDArray[np.int16]:
        if len(rows) > self._store.shape[1]:
            room = np.zeros((len(self._terms), len(rows) + _SPARE_ROWS - self._count), np.int16)
            self._store = np.hstack([self._store[:, : self._count], room])
        if len(rows) > self._count:
            self._store[:, self._count : len(rows)] = self._of(rows[self._count :])
            self._count = len(rows)
        return self._store[:, : self._count]

    def passed_by(
        self, stray: Array, known: Positions, cases: Cases, relevance: Scores
    ) -> Iterator[tuple[float, Candidate]]:
        """Bounds that `stray` breaks, the best first, each scored by its relevance and evidence.

        A true bound is met exactly by many positions of several games, and is often passed outside its case.
        """
        values, own, weights = self._values(known.rows), self._of(stray[None, :]), known.weights
        blockers = as_bits(values >= own)
        case, index = _disjoint(cases.bits, blockers)
        weight = cases.relevance[case] * relevance[self._columns].prod(axis=1)[index]
        if len(case) > _SHORTLIST:
            blocked = np.bitwise_count(blockers).sum(axis=1)[index]
            promise = weight * np.sqrt(cases.sizes[case] * (blocked + 1))
            kept = np.argsort(-promise, kind="stable")[: _SHORTLIST if len(cases.named) > 1 else None]
            case, index, weight = case[kept], index[kept], weight[kept]
        chosen, inside = values[index], cases.rows[case]
        bounds = np.where(inside, chosen, -_HUGE).max(axis=1, initial=-_HUGE)
        evidence = self._evidence(
            index, (chosen == bounds[:, None]) & inside, bounds, known, any(cases.named)
        )
        assured = np.where(self._is_conserved[index], _CONSERVED, 0)
        if any(cases.named):
            beyond = (chosen > bounds[:, None]) @ weights / weights.sum()
            evidence = np.minimum(evidence, beyond * cases.sizes[case] / weights.sum())
            assured *= beyond
        evidence = np.maximum(evidence, assured)
        scores = np.where(abs(bounds) < _HUGE, weight * np.sqrt(evidence), 0)
        for k in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
            yield (
                float(scores[k]),
                Candidate(cases.named[case[k]], self._terms[index[k]], "<=", int(bounds[k])),
            )

    def _evidence(
        self, index: Array, met: Rows, bounds: NDArray[np.int16], known: Positions, has_case: bool
    ) -> Scores:
        """The share of the positions that have `met` each bound, less where that may be an accident."""
        evidence: Scores = met @ known.weights / known.weights.sum()
        odd_number = np.clip(evidence * (1 if has_case else _OFTEN_MET), _ODD_NUMBER, 1)
        evidence *= np.where(self._is_familiar[bounds], 1, odd_number)
        evidence[known.in_one_game(met)] *= _ONE_GAME
        for columns in self._columns[index].T if self._columns.shape[1] > 1 else ():
            along = known.rows.T[columns]
            first = np.take_along_axis(along, met.argmax(axis=1)[:, None], 1)
            evidence[~(met & (along != first)).any(axis=1)] *= _CORNER
        return evidence


def _disjoint(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> tuple[Array, Array]:
    """The pairs of bit sets, one from each, that share no bit. Most pairs drop out at the first word."""
    x, y = np.nonzero((first[:, None, 0] & second[None, :, 0]) == 0)
    for word in range(1, first.shape[1]):
        kept = (first[x, word] & second[y, word]) == 0
        x, y = x[kept], y[kept]
    return x, y
