"""Pruning never loses a choice that meets its condition, and does rule out hopeless ones early."""

import random
from itertools import product

import pytest

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir import pruning

CARDS = 5
X, Y, Z = ITEMS = [b.bound(100 + number, 0, CARDS - 1) for number in range(3)]
BINDERS = [ir.Binder(item, b.WHOLE_DECK) for item in ITEMS]


def number(chance, depth):
    match chance.randrange(5 if depth else 2):
        case 0:
            return b.const(chance.randint(-3, 6))
        case 1:
            return b.table([chance.randint(-2, 4) for _ in range(CARDS)], chance.choice(ITEMS))
        case 2:
            return b.linear((chance.randint(-2, 2), number(chance, depth - 1)) for _ in range(3))
        case 3:
            return b.ite(truth(chance, depth - 1), number(chance, depth - 1), number(chance, depth - 1))
    return chance.choice([b.multiply, b.larger])(number(chance, depth - 1), number(chance, depth - 1))


def truth(chance, depth):
    match chance.randrange(3 if depth else 1):
        case 0:
            return chance.choice([b.equal, b.at_most, b.less])(number(chance, depth), number(chance, depth))
        case 1:
            return b.not_(truth(chance, depth - 1))
    return chance.choice([b.and_, b.or_])(truth(chance, depth - 1), truth(chance, depth - 1))


def holds(condition, cards):
    """Fails unless the cards given settle it."""
    return {b.TRUE: True, b.FALSE: False}[
        b.substitute(condition, dict(zip(ITEMS, map(b.const, cards), strict=False)))
    ]


@pytest.mark.parametrize("seed", range(12))
def test_the_stages_together_are_the_condition(seed):
    condition = truth(random.Random(seed), 2)
    stages = pruning.stages(BINDERS, condition)
    for cards in product(range(CARDS), repeat=3):
        assert all(holds(test, cards[:done]) for done, test in enumerate(stages)) == holds(condition, cards)


def test_two_cards_that_fit_neither_case_are_not_given_a_third():
    def alike(feature):
        return b.and_(*(b.equal(b.mapped(feature, X), b.mapped(feature, other)) for other in (Y, Z)))

    stages = pruning.stages(BINDERS, b.or_(alike(lambda card: card % 2), alike(lambda card: card // 2)))
    assert [holds(stages[2], (0, second)) for second in range(CARDS)] == [True, True, True, False, True]


def test_a_total_that_is_out_of_reach_is_given_up():
    stages = pruning.stages(BINDERS, b.equal(b.add(X, Y, Z), b.const(11)))
    assert [holds(stages[1], (first,)) for first in range(CARDS)] == [False, False, False, True, True]
