"""Both models allow every real step of rules with groups of cards, and decide plain claims about them."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.exact.circuit import Theory
from support import exact_steps
from support.command import LONG
from support.real_steps import StepFormula, real_steps
from support.rulesets import write_rules

COMMON = """
zone aside: set, public
var n: number = 0
var mover: player = 0
def value(cs: cards) = sum(c.order for c in cs)
def alike(cs: cards) = all(x.rank == y.rank for x in cs for y in cs) or all(c.suit == hearts for c in cs)
def melds(cs: cards) = split g in 2 to 3 of cs where alike(g) by value(g) - 3
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    move top of stock to table
    repeat 3:
        turn(mover)
        mover = left(mover)
    win 0
"""

TURNS = {
    "subsets": """
step turn(p: player):
    n = count(g for g in 1 to 3 of hand[p] + table where value(g) == 5)
    n -= sum(value(g) - 4 for g in count(table) of hand[p])
    if count(hand[p]) > 1:
        n += max(value(g) for g in 2 of hand[p] + top 1 of table)
        move all of (best g in 1 to 2 of hand[p] where alike(g) by lowest value(g)) to table
    move all of (best g in 2 of hand[left(p)] + table by count(c for c in g where c.suit == spades)) to aside
    move all of aside - (c for c in aside where c.rank == ace) to hand[p]
    if count(table) == 0:
        move (best c in deck by c.order) to table
""",
    "splits": """
step turn(p: player):
    n = value(hand[p] - melds(hand[p])) + count(melds(hand[p] + table))
    n += count(g for g in melds(hand[p]) where value(g) > 4) + sum(value(g) + 1 for g in melds(hand[p]))
    n += count(g for g in 2 to 3 of hand[p] where alike(g) and value(hand[p] - g - melds(hand[p] - g)) < 2)
    move all of (c for g in melds(hand[p] + table) for c in g) to aside
    move all of (best g in melds(aside) by value(g)) to hand[left(p)]
""",
    "choices": """
action take(p, card in hand[p], cs in 1 to count(hand[p]) of table + aside where value(cs) <= card.order + 1):
    move card to aside
    move all of cs to hand[left(p)]
    n = value(cs) + count(c for c in cs where c in hand[left(p)])
action give(p, cs in 1 to count(table) + 1 of hand[p] where all(c.rank != ace for c in cs), card in cs):
    move card to table
    if card.suit == hearts:
        move all of cs to aside
    n = count(cs - table)
step turn(p: player):
    if p can take:
        p chooses take or give
    else:
        p may give
""",
    "kept": """
step turn(p: player):
    let held = hand[p] + top 1 of table
    let pair = best g in 2 of held by value(g)
    for c in pair:
        move c to aside
    if count(stock) > 0:
        deal 1 from stock to hand[p]
    n = value(held - aside) + count(g for g in 2 of held where alike(g))
    move all of (held if n > 4 else pair) to table
    move all of held - pair to hand[left(p)]
""",
}


def program_of(folder, name):
    return lower(configure(load(write_rules(folder, COMMON + TURNS[name]))))


def abstract_answers(program, detail, games):
    formula = StepFormula(program, detail, with_sums=False)
    return {formula.allows(step) for seed in range(games) for step in real_steps(program, seed, 3)}


@pytest.mark.parametrize("detail", Detail if LONG else [Detail.SUMS], ids=lambda d: d.name)
@pytest.mark.parametrize("name", TURNS)
def test_the_abstraction_allows_real_steps(tmp_path, name, detail):
    assert abstract_answers(program_of(tmp_path, name), detail, 30 if LONG else 1) == {"sat"}


@pytest.mark.parametrize("theory", Theory if LONG else [Theory.BOOLEAN], ids=lambda theory: theory.name)
@pytest.mark.parametrize("name", TURNS)
def test_the_exact_encoding_allows_real_steps(tmp_path, name, theory):
    assert exact_steps.answers(program_of(tmp_path, name), theory, 0, 60 if LONG else 3) == {"sat"}
