"""A candidate invariant at a loop head, in terms of that head's features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.prove.search.invariants.features import Feature
from cardproof.prove.search.vectorized import Array

# A sum of features, as pairs of column and coefficient.
Terms = tuple[tuple[int, int], ...]
# Pairs of column and the truth value it must have.
Case = tuple[tuple[int, int], ...]
Subject = tuple[Case, Terms]
Rows = NDArray[np.bool_]
Scores = NDArray[np.float64]

# A solver does better with a list of so few values than with a remainder.
_FEW_VALUES = 8


@dataclass(frozen=True)
class Candidate:
    """In that `case`, the sum is at most `value`, or equals it, or equals it modulo `modulus`."""

    case: Case
    terms: Terms
    relation: Literal["<=", "=="]
    value: int
    modulus: int = 0

    @property
    def subject(self) -> Subject:
        return self.case, self.terms

    @property
    def columns(self) -> list[int]:
        return [column for column, _ in self.case + self.terms]

    @property
    def is_a_bound(self) -> bool:
        return self.relation == "<=" and bool(self.terms)

    def total_in(self, row: Sequence[int]) -> int:
        return sum(factor * row[column] for column, factor in self.terms)

    def holds(self, rows: Array) -> Rows:
        total = np.zeros(len(rows), np.int64)
        for column, factor in self.terms:
            total += factor * rows[:, column]
        total = total % self.modulus if self.modulus else total
        result: Rows = total <= self.value if self.relation == "<=" else total == self.value
        for column, truth in self.case:
            result |= rows[:, column] != truth
        return result

    def holds_in(self, row: Sequence[int]) -> bool:
        if any(row[column] != truth for column, truth in self.case):
            return True
        total = self.total_in(row)
        total = total % self.modulus if self.modulus else total
        return total <= self.value if self.relation == "<=" else total == self.value

    def expr(self, features: Sequence[Feature]) -> Expr:
        def test_of(values: list[Expr]) -> Expr:
            total = b.linear((factor, value) for (_, factor), value in zip(self.terms, values, strict=True))
            if self.modulus and total.high - total.low <= _FEW_VALUES:
                fitting = (value for value in total.values if value % self.modulus == self.value)
                return b.or_(*(b.equal(total, b.const(value)) for value in fitting))
            total = b.modulo(total, b.const(self.modulus)) if self.modulus else total
            return (b.at_most if self.relation == "<=" else b.equal)(total, b.const(self.value))

        values = [features[column].expr for column, _ in self.terms]
        is_logic = len(values) == 1 and values[0].is_truth
        test = b.ite(values[0], test_of([b.TRUE]), test_of([b.FALSE])) if is_logic else test_of(values)
        return b.implies(b.and_(*(b.equal(features[c].expr, b.const(v)) for c, v in self.case)), test)


NEVER_HERE = Candidate((), (), "<=", -1)
