"""Products and quotients keep their meaning when they are written for the solver case by case."""

import operator
from itertools import product

import pytest

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel import smtlib
from cardproof.prove.kernel.solver import Solver

OPERATIONS = {
    "product": (b.multiply, smtlib.product, operator.mul),
    "quotient": (b.divide, smtlib.division, lambda x, y: x // y if y else 0),
    "remainder": (b.modulo, smtlib.division, lambda x, y: x % y if y else 0),
}


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize(("low", "high"), [(0, 6), (2, 4), (-3, 3), (-4, -2), (-2, 0), (-3, 100), (-100, 3)])
def test_each_case_has_the_value_that_play_gives(name, low, high):
    build, write, work_out = OPERATIONS[name]
    term = build(b.unknown("x", -INFINITY, INFINITY), b.unknown("y", low, high))
    pairs = list(product((-7, 0, 6, 23), range(max(low, -5), min(high, 6) + 1)))
    solver = Solver()
    assert solver.check() == "sat"
    written = [write(term, smtlib.numeral(x), smtlib.numeral(y)) for x, y in pairs]
    assert solver.values(written) == [work_out(x, y) for x, y in pairs]
