"""Pruning never loses a choice that meets its condition, and does rule out hopeless ones early."""

import random
from itertools import combinations, product

import pytest

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir import pruning
from cardproof.ir.evaluation import settled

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


def of_a_group(chance, group, depth):
    """A number about a group. Many are 0 or 1, and so may stand as conditions."""
    card = b.bound(1, 0, CARDS - 1)
    entries = [chance.randint(-1, 3) for _ in range(CARDS)]
    weights = b.table(entries, card)
    match chance.randrange(7 if depth else 3):
        case 0:
            return b.linear([(chance.choice([-1, 1]), b.size(group, CARDS))], chance.randint(-3, 4))
        case 1:
            return b.total(group, card, weights, CARDS)
        case 2:
            return b.table(entries, b.best(group, card, b.TRUE, [weights], CARDS))
        case 3:
            return b.subtract(of_a_group(chance, group, depth - 1), of_a_group(chance, group, depth - 1))
    return about_a_group(chance, group, depth - 1)


def about_a_group(chance, group, depth):
    compare = chance.choice([b.equal, b.equal, b.at_most])
    test = compare(of_a_group(chance, group, depth), b.const(chance.randint(0, 2)))
    return b.not_(test) if chance.randrange(2) else test


def holds_of(condition, item, cards):
    return settled(b.substitute(condition, {item: b.group(map(b.const, cards), CARDS)})) is not b.FALSE


def test_a_group_that_qualifies_is_never_given_up():
    for seed in range(150):
        chance = random.Random(seed)
        among = sorted(chance.sample(range(CARDS), chance.randint(2, 4)))
        # The rules may ask for more cards than there are.
        least, most = chance.randint(1, 2), chance.randint(2, CARDS)
        group = b.bound_group(100, (least, min(most, len(among))))
        condition = about_a_group(chance, group, 2)
        partial, test = pruning.growth(group, condition, b.const(least), b.const(most), CARDS)
        groups = (cards for size in range(least, most + 1) for cards in combinations(among, size))
        for cards in (cards for cards in groups if holds_of(condition, group, cards)):
            assert all(holds_of(test, partial, cards[:size]) for size in range(1, len(cards) + 1)), seed


def test_a_number_that_stands_as_a_condition_is_true_only_above_zero():
    group = b.bound_group(100, (2, 3))
    is_no_pair = b.not_(b.equal(b.subtract(b.const(3), b.size(group, CARDS)), b.ONE))
    partial, test = pruning.growth(group, is_no_pair, b.const(2), b.const(5), CARDS)
    assert holds_of(is_no_pair, group, (0, 1, 2)) and holds_of(test, partial, (0,))
