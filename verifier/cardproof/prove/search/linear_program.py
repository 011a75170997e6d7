"""Finds the factors of a linear ranking function by linear programming, over the reals, with Z3.

No step may raise the function, and the steps must lower it in sum. Of all such functions it takes one
with the least weighted norm, which has few terms. Steps join the program once a solution breaks them.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

import numpy as np

from cardproof.prove.kernel.smtlib import numeral
from cardproof.prove.kernel.solver import EFFORT, Solver
from cardproof.prove.search.vectorized import Array

# Factors are read to this many parts of the largest, and then rounded to fractions.
_PRECISION, _LARGEST_DENOMINATOR = 10**9, 1_000
# A function that needs larger factors fits its steps by accident.
_LARGEST_FACTOR = 10_000
# So many broken constraints join at a time, for at most so many rounds.
_BATCH, _ROUNDS = 12, 40


def least_factors(never_positive: Array, negative: Array, costs: Sequence[int]) -> Array | None:
    """Whole factors whose product with each row of `never_positive` is so, and with `negative` too."""
    rows = np.unique(never_positive, axis=0)
    columns = range(len(costs))
    solver = Solver()
    for column in columns:
        solver.tell(
            f"(declare-const up{column} Real) (declare-const down{column} Real)"
            f"(assert (>= up{column} 0)) (assert (>= down{column} 0))"
            f"(define-fun x{column} () Real (- up{column} down{column}))"
        )
    norm = " ".join(f"(* {cost} (+ up{column} down{column}))" for column, cost in enumerate(costs))
    # Fixing the norm and seeking the greatest fall keeps every factor between -1 and 1.
    solver.tell(f"(assert (<= (+ 0 {norm}) 1)) (minimize {_product(negative)})")
    for _ in range(_ROUNDS):
        if solver.check(effort=EFFORT, insists=False) != "sat":
            return None
        factors = _whole(solver.values([f"(to_int (* {_PRECISION} x{column}))" for column in columns]))
        if factors is None or negative @ factors >= 0:
            return None
        rises = rows @ factors
        broken = np.argsort(-rises, kind="stable")[: min(_BATCH, np.count_nonzero(rises > 0))]
        if not len(broken):
            return factors
        solver.tell("".join(f"(assert (<= {_product(rows[index])} 0))" for index in broken))
    return None


def _product(row: Array) -> str:
    terms = (f"(* {numeral(value)} x{column})" for column, value in enumerate(row.tolist()) if value)
    return f"(+ 0.0 {' '.join(terms)})"


def _whole(values: list[int]) -> Array | None:
    """The smallest whole numbers in about these proportions."""
    largest = max(map(abs, values))
    if not largest:
        return None
    ratios = [Fraction(value, largest).limit_denominator(_LARGEST_DENOMINATOR) for value in values]
    multiple = lcm(*(ratio.denominator for ratio in ratios))
    factors = [int(ratio * multiple) for ratio in ratios]
    return np.array(factors, np.int64) // gcd(*factors) if multiple <= _LARGEST_FACTOR else None
