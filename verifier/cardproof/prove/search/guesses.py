"""Guesses facts that all known positions at a head satisfy, and that a given stray position does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations, product
from math import gcd, lcm
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.prove.search.arrays import Array, evaluate, leaves
from cardproof.prove.search.features import Feature, Use

# A sum of features, as pairs of column and coefficient.
Terms = tuple[tuple[int, int], ...]
# Pairs of column and the truth value it must have.
Case = tuple[tuple[int, int], ...]
Rows = NDArray[np.bool_]
Scores = NDArray[np.float64]

# A bound that few positions reach is probably not the true one.
_CONVINCING = 6
_GOOD_ENOUGH = 0.25
_OFFERED = 8
_LOPSIDED = 0.1
_MOST_TEMPLATES = 4_000
_HUGE = 2**15 - 1


@dataclass(frozen=True)
class Guess:
    """In that `case`, the sum is at most `value`, or equals it, or equals it modulo `modulus`."""

    case: Case
    terms: Terms
    relation: Literal["<=", "=="]
    value: int
    modulus: int = 0

    @property
    def subject(self) -> tuple[Case, Terms]:
        return self.case, self.terms

    def holds(self, rows: Array) -> Rows:
        total = sum(
            (factor * rows[:, column] for column, factor in self.terms), np.zeros(len(rows), np.int64)
        )
        total = total % self.modulus if self.modulus else total
        result: Rows = total <= self.value if self.relation == "<=" else total == self.value
        for column, truth in self.case:
            result |= rows[:, column] != truth
        return result


NEVER_HERE = Guess((), (), "<=", -1)


class Guesser:
    """Holds the positions known at one head as rows, with a column for each feature."""

    def __init__(self, features: Sequence[Feature], players: int) -> None:
        self.features, self._players = features, players
        self.leaves = leaves([feature.expr for feature in features])
        self.rows: Array = np.zeros((0, len(features)), np.int64)
        self._weights: Array = np.zeros(0, np.int64)
        self._column = {(f.shape, f.seats): column for column, f in enumerate(features)}
        self._truths = [column for column, f in enumerate(features) if f.expr.is_truth]
        self._numbers = [column for column, f in enumerate(features) if f.use is Use.IN_SUMS]
        self._groups: dict[int, _Templates] = {}
        self._laws: dict[Case, tuple[int, list[Guess]]] = {}
        self._own_leaves = [leaves([feature.expr]) for feature in features]

    def rows_for(self, leaf_values: Array) -> Array:
        known = {leaf: leaf_values[:, index] for index, leaf in enumerate(self.leaves)}
        columns = [np.broadcast_to(evaluate(f.expr, known), len(leaf_values)) for f in self.features]
        return np.stack(columns, axis=1) if columns else np.zeros((len(leaf_values), 0), np.int64)

    def add(self, rows: Array, weights: Array | None = None) -> None:
        distinct: dict[bytes, int] = {}
        same_as = [distinct.setdefault(row.tobytes(), index) for index, row in enumerate(rows)]
        kept = list(distinct.values())
        self.rows = np.asfortranarray(np.vstack([self.rows, rows[kept]]))
        self._weights = np.concatenate([self._weights, np.bincount(same_as, weights)[kept].astype(np.int64)])

    def expr(self, guess: Guess) -> Expr:
        def test_of(values: list[Expr]) -> Expr:
            total = b.linear((factor, value) for (_, factor), value in zip(guess.terms, values, strict=True))
            total = b.modulo(total, b.const(guess.modulus)) if guess.modulus else total
            return (b.at_most if guess.relation == "<=" else b.equal)(total, b.const(guess.value))

        values = [self.features[column].expr for column, _ in guess.terms]
        is_logic = len(values) == 1 and values[0].is_truth
        test = b.ite(values[0], test_of([b.TRUE]), test_of([b.FALSE])) if is_logic else test_of(values)
        return b.implies(b.and_(*(b.equal(self.features[c].expr, b.const(v)) for c, v in guess.case)), test)

    def fits(self, guess: Guess) -> bool:
        return bool(guess.holds(self.rows).all())

    def _moved(self, guess: Guess, seats: dict[int, int]) -> Guess | None:
        def moved(pairs: Terms) -> Terms:
            features = (self.features[column] for column, _ in pairs)
            keys = ((f.shape, tuple(seats[s] for s in f.seats)) for f in features)
            return tuple(sorted((self._column[key], v) for key, (_, v) in zip(keys, pairs, strict=True)))

        try:
            return replace(guess, case=moved(guess.case), terms=moved(guess.terms))
        except KeyError:
            return None

    def _turned(self, guess: Guess) -> list[Guess]:
        """The same guess about other seats, in the same order round the table."""
        seats = {s for column, _ in guess.case + guess.terms for s in self.features[column].seats}
        turns = ({s: (s + turn) % self._players for s in seats} for turn in range(1, self._players))
        return [twin for turn in turns if seats and (twin := self._moved(guess, turn))]

    def for_other_seats(self, guess: Guess) -> list[Guess]:
        seats = [
            *dict.fromkeys(s for column, _ in guess.case + guess.terms for s in self.features[column].seats)
        ]
        others = permutations(range(self._players), len(seats)) if len(seats) == 2 else ()
        twins = [self._moved(guess, dict(zip(seats, new, strict=True))) for new in others]
        if not all(twin and self.fits(twin) for twin in twins):
            twins = []
        return [twin for twin in (*twins, *self._turned(guess)) if twin and self.fits(twin)]

    def relevance(self, in_goal: set[Expr], on_path: set[Expr]) -> Scores:
        """For each feature, how likely it is to matter to a question that reads these leaves."""
        weights = [
            [1.0 if x in in_goal else 0.6 if x in on_path else 0.05 for x in own] for own in self._own_leaves
        ]
        return np.array([max(own, default=1.0) for own in weights])

    def against(
        self, stray: Array, relevance: Scores, reach: int, least: int, banned: set[tuple[Case, Terms]]
    ) -> list[Guess]:
        """The likeliest guesses that rule out `stray`: simple, relevant, and met exactly by many positions.

        `reach` is how many cases a guess may combine, and `least` how many positions must meet it.
        """
        if not len(self.rows):
            return [NEVER_HERE]
        total = float(self._weights.sum())
        found: list[tuple[float, Guess]] = []
        for depth, width, plausibility in _STAGES:
            best = max((score for score, _ in found), default=0.0)
            if depth > reach or best >= min(plausibility, _GOOD_ENOUGH):
                continue
            cases, floor = self._cases(stray, depth), min(least, total)
            stage = (
                self._bounds(stray, cases, width, floor, relevance)
                if width
                else self._equations(stray, cases)
            )
            scored = []
            for support, guess in stage:
                if guess.subject not in banned:
                    weight = np.prod([relevance[column] for column, _ in guess.case + guess.terms])
                    scored.append((plausibility * float(weight) * (support / total) ** 0.5, guess))
            scored.sort(key=lambda pair: -pair[0])
            # What holds for one seat and not for the next is usually an accident of the samples.
            found += [
                (score * (1 if all(map(self.fits, self._turned(guess))) else _LOPSIDED), guess)
                for score, guess in scored[: 3 * _OFFERED]
            ]
        found.sort(key=lambda pair: -pair[0])
        return [guess for score, guess in found[:_OFFERED] if score >= found[0][0] * 0.7]

    def _cases(self, stray: Array, depth: int) -> list[tuple[Case, Rows]]:
        if depth == 0:
            return [((), np.ones(len(self.rows), bool))]
        singles: dict[bytes, tuple[Case, Rows]] = {}
        for column in self._truths:
            rows = self.rows[:, column] == stray[column]
            if rows.any() and not rows.all():
                singles.setdefault(rows.tobytes(), (((column, int(stray[column])),), rows))
        if depth == 1:
            return list(singles.values())
        pairs = ((x + y, x_rows & y_rows) for (x, x_rows), (y, y_rows) in combinations(singles.values(), 2))
        return [(case, rows) for case, rows in pairs if rows.any()]

    def _bounds(
        self, stray: Array, cases: list[tuple[Case, Rows]], width: int, least: float, relevance: Scores
    ) -> Iterator[tuple[float, Guess]]:
        """Each with the number of positions that meet it exactly."""
        if width not in self._groups:
            self._groups[width] = _Templates(self._templates(width), len(self.features))
        group = self._groups[width]
        own, weight = group.of(stray[None, :])[0], group.relevance(relevance)
        for case, rows in cases:
            if self._weights[rows].sum() >= least:
                bounds, support = group.bounds(case, self.rows, rows, self._weights)
                scores = np.where(
                    (own > bounds) & (support >= least) & (abs(bounds) < _HUGE), support * weight, 0
                )
                for index in np.argsort(-scores, kind="stable")[:_OFFERED] if scores.any() else ():
                    if scores[index]:
                        yield float(support[index]), Guess(case, group.terms[index], "<=", int(bounds[index]))

    def _templates(self, width: int) -> list[Terms]:
        if width == 1:
            subjects = [column for column, f in enumerate(self.features) if f.use > Use.CASE_ONLY]
            return [((column, sign),) for column in subjects for sign in (1, -1)]
        varying = [column for column in self._numbers if np.ptp(self.rows[:, column])]
        found: list[Terms] = []
        if width == 2:
            for (x, y), (i, j) in product(combinations(varying, 2), product((1, -1), repeat=2)):
                found.append(((x, i), (y, j)))
            counters = [column for column in varying if self.features[column].is_counter]
            for (x, y), factor, sign in product(
                permutations(counters, 2), range(2, self._players + 1), (1, -1)
            ):
                found.append(tuple(sorted(((x, sign), (y, -sign * factor)))))
            return found[:_MOST_TEMPLATES]
        shared = [column for column in varying if not self.features[column].seats]
        for (x, y), z in product(combinations(varying, 2), shared):
            first, second = self.features[x], self.features[y]
            if first.seats and second.seats and (first.shape == second.shape or first.seats == second.seats):
                for i, j, k in product((1, -1), repeat=3):
                    found.append(tuple(sorted(((x, i), (y, j), (z, k)))))
        return found[:_MOST_TEMPLATES]

    def _equations(self, stray: Array, cases: list[tuple[Case, Rows]]) -> Iterator[tuple[float, Guess]]:
        for case, chosen in cases:
            count, support = int(chosen.sum()), float(self._weights[chosen].sum())
            if support >= _CONVINCING and self._laws.get(case, (0, []))[0] != count:
                rows = self.rows[chosen]
                laws = [*_linear_laws(rows, self._numbers), *_strides(rows, self._numbers)]
                self._laws[case] = count, [replace(law, case=case) for law in laws if law.holds(rows).all()]
            for law in self._laws.get(case, (0, []))[1]:
                if not law.holds(stray[None, :])[0]:
                    yield support / max(1, len(law.terms) - 1), law


# How many cases a guess combines, how many features it sums (0 for an equation), and how plausible that is.
_STAGES = (
    *((0, 1, 1.0), (0, 0, 1.0), (1, 1, 0.6), (0, 2, 0.5), (1, 0, 0.3), (0, 3, 0.3), (1, 2, 0.2)),
    *((2, 1, 0.1), (1, 3, 0.1), (2, 2, 0.03)),
)


class _Templates:
    """Sums of features, and the bounds that the rows put on them. Rows are only ever added."""

    def __init__(self, terms: list[Terms], columns: int) -> None:
        self.terms = terms
        self._factors = np.zeros((columns, len(terms)), np.float32)
        for index, pairs in enumerate(terms):
            for column, factor in pairs:
                self._factors[column, index] = factor
        self._columns = np.array([[column for column, _ in pairs] for pairs in terms], int).reshape(
            len(terms), -1 if terms else 1
        )
        self._values = np.zeros((0, len(terms)), np.int16)
        self._bounds: dict[Case, tuple[int, NDArray[np.int16], Scores]] = {}

    def relevance(self, of_features: Scores) -> Scores:
        weights: Scores = of_features[self._columns].min(axis=1)
        return weights

    def of(self, rows: Array) -> NDArray[np.int16]:
        sums: NDArray[np.float32] = rows.astype(np.float32) @ self._factors
        return sums.clip(-_HUGE, _HUGE).astype(np.int16)

    def bounds(
        self, case: Case, rows: Array, chosen: Rows, weights: Array
    ) -> tuple[NDArray[np.int16], Scores]:
        """Among the rows `chosen` by the case: each sum's highest value, and how many positions have it."""
        if len(rows) > len(self._values):
            self._values = np.vstack([self._values, self.of(rows[len(self._values) :])])
        none = 0, np.full(len(self.terms), -_HUGE, np.int16), np.zeros(len(self.terms))
        counted, bounds, support = self._bounds.get(case, none)
        fresh = counted + np.flatnonzero(chosen[counted:])
        if len(fresh):
            values = self._values[fresh]
            higher = np.maximum(bounds, values.max(axis=0))
            met = weights[fresh].astype(np.float32) @ (values == higher).astype(np.float32)
            bounds, support = higher, np.where(higher == bounds, support, 0) + met
        self._bounds[case] = len(rows), bounds, support
        return bounds, support


def _strides(rows: Array, columns: list[int]) -> Iterator[Guess]:
    for column in columns:
        stride = int(np.gcd.reduce(rows[:, column] - rows[0, column]))
        if stride > 1 and len(np.unique(rows[:, column])) > 2:
            yield Guess((), ((column, 1),), "==", int(rows[0, column]) % stride, stride)


def _linear_laws(rows: Array, columns: list[int]) -> Iterator[Guess]:
    """Each column that is a linear function of earlier ones."""
    columns = [column for column in columns if np.ptp(rows[:, column])]
    offsets = (rows[:, columns] - rows[0, columns]).astype(float)
    gram = offsets.T @ offsets
    # Elimination turns row i of `laws` into the combination of columns that is left of column i.
    laws, scale = np.eye(len(columns)), gram.diagonal().copy()
    free = 0
    found = []
    for index in range(len(columns)):
        if gram[index, index] > 1e-9 * scale[index]:
            ratios = gram[index + 1 :, index, None] / gram[index, index]
            laws[index + 1 :] -= ratios * laws[index]
            gram[index + 1 :] -= ratios * gram[index]
            free += 1
        else:
            found.append((laws[index], free))
    for law, freedom in found:
        fractions = {
            columns[i]: Fraction(law[i]).limit_denominator(120) for i in np.flatnonzero(abs(law) > 1e-6)
        }
        multiple = lcm(*(fraction.denominator for fraction in fractions.values()))
        factors = {column: int(fraction * multiple) for column, fraction in fractions.items() if fraction}
        # With hardly more positions than unknowns, some law always fits.
        is_chance = len(rows) < freedom + 3 and len(factors) > 2
        if factors and not is_chance and max(map(abs, factors.values())) <= 1_000:
            common = gcd(*factors.values())
            terms = tuple((column, factor // common) for column, factor in factors.items())
            yield Guess((), terms, "==", sum(factor * int(rows[0, column]) for column, factor in terms))
