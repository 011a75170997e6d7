"""The cheaper forms of a choice, and the paths that are left out, change no value."""

import random
from itertools import product

from cardproof.ir import build as b
from cardproof.ir.rewriting import rewritten
from cardproof.prove.kernel.abstraction.terms import first_case, only_if
from cardproof.prove.kernel.paths import Visit

UNKNOWNS = b.unknown("x", -1, 2), b.unknown("y", 0, 2), b.unknown("flag", 0, 1)
POINTS = [
    dict(zip(UNKNOWNS, map(b.const, row), strict=True)) for row in product(*(u.values for u in UNKNOWNS))
]


def values(term):
    return [rewritten(term, dict(point), lambda _: False).data for point in POINTS]


def some_test(chance):
    test = chance.choice([b.equal, b.equal, b.at_most])(
        chance.choice(UNKNOWNS), b.const(chance.randint(0, 2))
    )
    return chance.choice([test, test, b.not_(test), b.and_(test, UNKNOWNS[2])])


def some_amount(chance, depth=1):
    unknown, test = chance.choice(UNKNOWNS), some_test(chance)
    if depth and chance.random() < 0.6:
        terms = [(chance.randint(-2, 2), some_amount(chance, 0)) for _ in range(3)]
        return b.linear(terms, chance.randint(-1, 1))
    return chance.choice([b.ZERO, unknown, test, test, b.ite(test, unknown, b.ZERO)])


def test_a_choice_has_the_value_of_the_plain_one():
    chance = random.Random(0)
    for _ in range(150):
        test, then, extra = some_test(chance), some_amount(chance), some_amount(chance)
        assert values(only_if(test, then)) == values(b.ite(test, then, b.ZERO))
        for ways in ((then, extra), (then, b.add(then, extra)), (b.add(then, extra), then)):
            assert values(first_case([(test, ways[0]), (b.TRUE, ways[1])])) == values(b.ite(test, *ways))


def test_only_a_path_that_cannot_be_taken_is_cut_off():
    chance, cut_off = random.Random(0), 0
    for _ in range(150):
        visit, tests = Visit((), None), [some_test(chance) for _ in range(4)]
        for test in tests:
            visit = visit.then(test, True)
        assert values(visit.condition) == values(b.and_(*tests))
        cut_off += visit.is_cut_off
    assert cut_off
