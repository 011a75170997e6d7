"""Whether a set of cards can be chosen is told by counting, and agrees with trying every way."""

from itertools import combinations, product

import pytest

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.card_sets import chosen_together, has_enough
from cardproof.ir.folds import exists_over
from support.rulesets import tiny_program

CARDS = 8
HAND, OTHER_HAND = b.const(1), b.const(2)
X, Y, Z = ITEMS = [b.bound(100 + number, 0, CARDS - 1) for number in range(3)]


def differ(x, y):
    return b.not_(b.equal(x, y))


def is_odd(card):
    return b.mapped(lambda number: number % 2, card)


ASCENDING = b.and_(b.less(X, Y), b.less(Y, Z))
# Each condition, whether counting settles it, and the sizes of its groups.
CONDITIONS = {
    "ascending": (ASCENDING, True, [3]),
    "a pair and another": (b.and_(b.less(X, Y), b.not_(b.or_(b.equal(X, Z), b.equal(Z, Y)))), True, [3]),
    "one test for all": (b.and_(ASCENDING, *map(is_odd, ITEMS)), True, [3]),
    "a test for some": (b.and_(ASCENDING, is_odd(X), is_odd(Z)), False, [3]),
    "the ends may be one": (b.and_(differ(X, Y), differ(Y, Z)), False, [2, 1]),
    "two below a third": (b.and_(b.less(X, Z), b.less(Y, Z)), False, [2, 1]),
    "a circle": (b.and_(ASCENDING, b.less(Z, X)), False, [3]),
    "a test of two": (b.and_(ASCENDING, b.equal(b.add(X, b.ONE), Y)), False, [3]),
    "either": (b.or_(ASCENDING, is_odd(X)), False, [1, 1, 1]),
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_counting_agrees_with_trying_every_way(tmp_path, name):
    condition, is_counted, groups = CONDITIONS[name]
    binders = tuple(ir.Binder(item, HAND) for item in ITEMS)
    assert (has_enough(binders, condition, CARDS) is not None) == is_counted
    assert [len(items) for _, items in chosen_together(binders, condition)] == groups
    ways = [
        set(cards)
        for cards in product(range(CARDS), repeat=3)
        if b.substitute(condition, dict(zip(ITEMS, map(b.const, cards), strict=True))) is b.TRUE
    ]
    exists = exists_over(binders, condition, CARDS)
    machine = Machine(tiny_program(tmp_path, "main:\n    win 0\n"))
    for hand in (set(cards) for size in range(5) for cards in combinations(range(CARDS), size)):
        machine.masks[HAND.data] = sum(1 << card for card in hand)
        assert machine.evaluate(exists) == (any(way <= hand for way in ways),), hand


def test_cards_of_different_zones_are_not_one_set():
    binders = (ir.Binder(X, HAND), ir.Binder(Y, OTHER_HAND), ir.Binder(Z, HAND))
    assert has_enough(binders, ASCENDING, CARDS) is None
    assert chosen_together(binders, ASCENDING) == [(HAND, [X, Z]), (OTHER_HAND, [Y])]


def test_a_large_set_with_a_test_is_listed_without_trying_every_order(tmp_path):
    rules = """
        game "Eights"
        use packs
        players 1
        pack french52 in stock
        zone stock: pile, hidden
        zone hand: set, public
        action lay(p, cs in 8 of hand where count(stock) > 0):
            move all of cs to stock
        main:
            deal 10 from stock to hand
            0 chooses lay
            win 0
    """
    machine = Machine(tiny_program(tmp_path, rules))
    machine.run()
    assert len(machine.moves()) == 45
