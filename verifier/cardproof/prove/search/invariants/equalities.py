"""Infers the affine equalities and congruences that a set of positions satisfies.

The equalities are the null space of the positions' offsets from the first, found by Gaussian elimination on
their Gram matrix: Karr's affine hull, of samples. A column's congruence is the gcd of its offsets. Each
result is tested again in integers, so rounding can lose an equality but cannot invent one.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm

import numpy as np

from cardproof.prove.search.invariants.candidate import Candidate
from cardproof.prove.search.vectorized import Array

# Below these, a pivot (as a share of its column) and a coefficient are rounding errors.
_NO_PIVOT, _NO_FACTOR = 1e-9, 1e-6
# Rules divide by small numbers, and every one up to 6 goes into this.
_LARGEST_DENOMINATOR = 120
# With hardly more positions than unknowns some equality always fits: it takes twice as many, and these.
_SPARE_POSITIONS = 3


def equalities_of(
    rows: Array, columns: list[int], largest_factor: int, short: Collection[int] = ()
) -> list[Candidate]:
    """`short` columns have so few values that two of them are evidence of a congruence."""
    offsets = rows[:, columns] - rows[0, columns]
    varies = offsets.any(axis=0)
    varying = [c for c, kept in zip(columns, np.atleast_1d(varies), strict=True) if kept]
    offsets = offsets[:, varies]
    found = [
        *_equations(rows[0], offsets, varying, largest_factor),
        *_strides(rows[0], offsets, varying, short),
    ]
    found += _tallies(rows[0], offsets, varying, short) if short else ()
    return [equality for equality in found if equality.holds(rows).all()]


def _strides(first: Array, offsets: Array, columns: list[int], short: Container[int]) -> Iterator[Candidate]:
    strides = np.gcd.reduce(offsets, axis=0) if columns else np.zeros(0, np.int64)
    for index in np.flatnonzero(strides > 1).tolist():
        # Any two values are a stride apart.
        if len(np.unique(offsets[:, index])) > 2 or columns[index] in short:
            stride, column = int(strides[index]), columns[index]
            yield Candidate((), ((column, 1),), "==", int(first[column]) % stride, stride)


def _tallies(first: Array, offsets: Array, columns: list[int], short: Container[int]) -> Iterator[Candidate]:
    """A column that keeps pace with a short one. Elimination would hide that in long equations."""
    alike: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
    for index, column in enumerate(columns):
        own = offsets[:, index]
        step = int(np.gcd.reduce(own) * np.sign(own[np.flatnonzero(own)[0]]))
        alike[(own // step).tobytes()].append((column, step))
    for (x, i), (y, j) in (pair for group in alike.values() for pair in combinations(group, 2)):
        if (x in short) != (y in short):
            yield Candidate((), ((x, j), (y, -i)), "==", int(j * first[x] - i * first[y]))


def _equations(first: Array, offsets: Array, columns: list[int], largest_factor: int) -> Iterator[Candidate]:
    """Each column that is a linear function of earlier ones."""
    gram = offsets.T.astype(float) @ offsets
    # Elimination turns row i of `equalities` into the combination of columns that is left of column i.
    equalities, scale = np.eye(len(columns)), gram.diagonal().copy()
    freedom = 0
    for index in range(len(columns)):
        if gram[index, index] > _NO_PIVOT * scale[index]:
            ratios = gram[index + 1 :, index, None] / gram[index, index]
            equalities[index + 1 :] -= ratios * equalities[index]
            gram[index + 1 :] -= ratios * gram[index]
            freedom += 1
            continue
        used = np.flatnonzero(abs(equalities[index]) > _NO_FACTOR).tolist()
        if len(used) > 2 and len(offsets) < 2 * freedom + _SPARE_POSITIONS:
            continue
        factors = _whole(equalities[index, used].tolist())
        if max(map(abs, factors)) <= largest_factor:
            terms = tuple((columns[i], factor) for i, factor in zip(used, factors, strict=True) if factor)
            yield Candidate((), terms, "==", sum(factor * int(first[column]) for column, factor in terms))


def _whole(ratios: list[float]) -> list[int]:
    if all(abs(ratio - round(ratio)) < _NO_FACTOR for ratio in ratios):
        return [*map(round, ratios)]
    fractions = [Fraction(ratio).limit_denominator(_LARGEST_DENOMINATOR) for ratio in ratios]
    multiple = lcm(*(fraction.denominator for fraction in fractions))
    factors = [int(fraction * multiple) for fraction in fractions]
    return [factor // gcd(*factors) for factor in factors]
