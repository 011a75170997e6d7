"""A condition is called a tautology only if it holds for all values, and the plain ones are recognized."""

import random
from itertools import product

from cardproof.ir import build as b
from cardproof.ir.tautologies import is_tautology

CARD, COUNT, FLAG = ITEMS = b.bound(1, 0, 2), b.bound(2, 0, 6), b.bound(3, 0, 1)


def some_condition(chance, depth):
    if depth:
        parts = [some_condition(chance, depth - 1) for _ in range(3)]
        return chance.choice([b.or_(*parts), b.and_(*parts[1:]), b.not_(parts[0]), b.ite(*parts)])
    limit = b.const(chance.randrange(7))
    table = b.table([chance.randrange(2) for _ in CARD.values], CARD)
    return chance.choice([table, FLAG, b.equal(COUNT, limit), b.less(COUNT, limit), b.less(limit, COUNT)])


def test_it_agrees_with_trying_every_value():
    chance, answers = random.Random(0), []
    cases = [dict(zip(ITEMS, map(b.const, x), strict=True)) for x in product(*(i.values for i in ITEMS))]
    for _ in range(150):
        condition = b.or_(some_condition(chance, 2), some_condition(chance, 1))
        answers.append(all(b.substitute(condition, case) is b.TRUE for case in cases))
        assert is_tautology(condition) == answers[-1], condition
    assert 20 < sum(answers) < 130


def test_a_test_of_two_numbers_may_come_out_either_way():
    is_less = b.less(CARD, COUNT)
    assert is_tautology(b.or_(b.and_(is_less, FLAG), b.not_(is_less), b.not_(FLAG)))
    assert not is_tautology(b.or_(is_less, b.less(COUNT, CARD)))
