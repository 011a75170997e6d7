"""Guesses facts that all known positions at a head satisfy, and that a given stray position does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, permutations, product
from math import gcd, lcm
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.prove.search.arrays import Array, evaluate, leaves
from cardproof.prove.search.features import Feature

# A sum of features, as pairs of column and coefficient.
Terms = tuple[tuple[int, int], ...]
# Pairs of column and the truth value it must have.
Case = tuple[tuple[int, int], ...]
Rows = NDArray[np.bool_]

# A bound that few positions reach is probably not the true one.
_CONVINCING = 6
_PER_CASE = 40
_OFFERED = 12
_MOST_TEMPLATES = 6_000
_HUGE = 2**30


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
        self._numbers = [column for column, f in enumerate(features) if not f.expr.is_truth]
        self._groups: dict[int, _Templates] = {}

    def rows_for(self, leaf_values: Array) -> Array:
        known = {leaf: leaf_values[:, index] for index, leaf in enumerate(self.leaves)}
        columns = [np.broadcast_to(evaluate(f.expr, known), len(leaf_values)) for f in self.features]
        return np.stack(columns, axis=1) if columns else np.zeros((len(leaf_values), 0), np.int64)

    def add(self, rows: Array) -> None:
        rows, weights = (
            np.unique(rows, axis=0, return_counts=True) if len(rows) > 1 else (rows, np.ones(len(rows), int))
        )
        self.rows, self._weights = np.vstack([self.rows, rows]), np.concatenate([self._weights, weights])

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

    def translated(self, guess: Guess, origin: Guesser, seats: dict[int, int] | None = None) -> Guess | None:
        """The same guess here, perhaps about other seats, if it can be said and fits."""

        def moved(pairs: Terms) -> Terms:
            features = (origin.features[column] for column, _ in pairs)
            keys = ((f.shape, tuple(seats[s] for s in f.seats) if seats else f.seats) for f in features)
            return tuple(
                sorted((self._column[key], value) for key, (_, value) in zip(keys, pairs, strict=True))
            )

        try:
            twin = replace(guess, case=moved(guess.case), terms=moved(guess.terms))
        except KeyError:
            return None
        return twin if self.fits(twin) else None

    def for_other_seats(self, guess: Guess) -> list[Guess]:
        seats = list(
            dict.fromkeys(s for column, _ in guess.case + guess.terms for s in self.features[column].seats)
        )
        others = permutations(range(self._players), len(seats)) if 0 < len(seats) <= 2 else ()
        turned = (
            [(s + turn) % self._players for s in seats] for turn in range(self._players if seats else 0)
        )
        twins = (
            self.translated(guess, self, dict(zip(seats, new, strict=True))) for new in (*others, *turned)
        )
        return [twin for twin in twins if twin]

    def against(
        self, stray: Array, reach: int, is_bold: bool, banned: set[tuple[Case, Terms]]
    ) -> list[Guess]:
        """The simplest guesses that rule out `stray`. `reach` is how many cases a guess may combine."""
        if not len(self.rows):
            return [NEVER_HERE]
        for least in (min(_CONVINCING, int(self._weights.sum())), 1)[: 1 + is_bold]:
            for depth, width in _STAGES:
                if depth <= reach and (width < 3 or reach > 1):
                    cases = self._cases(stray, depth)
                    found = (
                        self._bounds(stray, cases, width, least) if width else self._equations(stray, cases)
                    )
                    found = sorted((x for x in found if x[1].subject not in banned), key=lambda x: -x[0])
                    if found:
                        return [guess for _, guess in found[: _OFFERED if depth or width > 1 else None]]
        return []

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
        self, stray: Array, cases: list[tuple[Case, Rows]], width: int, least: int
    ) -> Iterator[tuple[float, Guess]]:
        """Scored by how many positions meet the bound exactly."""
        if width not in self._groups:
            self._groups[width] = _Templates(self._templates(width), len(self.features))
        group = self._groups[width]
        values = group.values(self.rows)
        as_far = _packed(values >= group.of(stray[None, :]))
        for case, rows in cases:
            outside = np.flatnonzero(~(as_far & _packed(rows[None, :])).any(axis=1))
            if not len(outside):
                continue
            inside = values[outside][:, rows]
            bounds = inside.max(axis=1)
            support = (inside == bounds[:, None]) @ self._weights[rows]
            for index in np.argsort(-support, kind="stable")[: _PER_CASE if case or width > 1 else None]:
                if support[index] >= least and abs(bounds[index]) < _HUGE:
                    yield (
                        float(support[index]),
                        Guess(case, group.terms[outside[index]], "<=", int(bounds[index])),
                    )

    def _templates(self, width: int) -> list[Terms]:
        if width == 1:
            return [((column, sign),) for column in range(len(self.features)) for sign in (1, -1)]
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
            rows, support = self.rows[chosen], float(self._weights[chosen].sum())
            guesses = [
                *_linear_laws(rows, self._numbers, stray),
                *(() if case else _strides(rows, self._numbers)),
            ]
            for guess in guesses:
                if support >= _CONVINCING and not guess.holds(stray[None, :])[0] and guess.holds(rows).all():
                    yield support / (1 + len(guess.terms)), replace(guess, case=case)


# In order of simplicity: how many cases are combined, and how many features are summed (0: an equation).
_STAGES = ((0, 1), (0, 0), (0, 2), (1, 1), (1, 0), (1, 2), (0, 3), (1, 3), (2, 1), (2, 2), (2, 3))


class _Templates:
    """Sums of features, with their value in each row."""

    def __init__(self, terms: list[Terms], columns: int) -> None:
        self.terms, self._columns = terms, columns
        self._values: NDArray[np.int32] = np.zeros((len(terms), 0), np.int32)

    @cached_property
    def _factors(self) -> NDArray[np.float64]:
        factors = np.zeros((len(self.terms), self._columns))
        for index, terms in enumerate(self.terms):
            for column, factor in terms:
                factors[index, column] = factor
        return factors

    def of(self, rows: Array) -> NDArray[np.int32]:
        sums: NDArray[np.float64] = self._factors @ rows.T.astype(float)
        return sums.clip(-_HUGE, _HUGE).astype(np.int32)

    def values(self, rows: Array) -> NDArray[np.int32]:
        """Rows are only ever added, so only the new ones are worked out."""
        if len(rows) > self._values.shape[1]:
            self._values = np.hstack([self._values, self.of(rows[self._values.shape[1] :])])
        return self._values


def _packed(flags: Rows) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)


def _strides(rows: Array, columns: list[int]) -> Iterator[Guess]:
    for column in columns:
        stride = int(np.gcd.reduce(rows[:, column] - rows[0, column]))
        if stride > 1 and len(np.unique(rows[:, column])) > 2:
            yield Guess((), ((column, 1),), "==", int(rows[0, column]) % stride, stride)


def _linear_laws(rows: Array, columns: list[int], stray: Array) -> Iterator[Guess]:
    """Each column that is a linear function of earlier ones, unless `stray` obeys that law too."""
    columns = [column for column in columns if np.ptp(rows[:, column])]
    offsets = (rows[:, columns] - rows[0, columns]).astype(float)
    gram, stray_offset = offsets.T @ offsets, (stray[columns] - rows[0, columns]).astype(float)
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
        elif abs(laws[index] @ stray_offset) > 1e-4:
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
