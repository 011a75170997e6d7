"""Counts by class and by mark: real steps satisfy their facts, and a fault planted in them is noticed."""

import pytest

from cardproof.ir import build as b
from cardproof.prove.kernel.abstraction import classes, folds, marks, placements, terms
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.room import Room
from cardproof.prove.kernel.abstraction.state import State
from support.real_steps import StepFormula, varied_steps
from support.rulesets import tiny_program

BOOKS = """
var n: number = 0
var mover: player = 0
def held(p: player, r: rank) = count(c for c in hand[p] where c.rank == r)
action ask(p, r in [jack, queen, king, ace]):
    move all of (c for c in hand[left(p)] where c.rank == r) to hand[p]
    move top of stock to hand[p]
    for s in [jack, queen, king, ace] where held(p, s) == 2:
        move all of (c for c in hand[p] where c.rank == s) to table
    n = sum(c.order * held(p, c.rank) + n for c in hand[p] where c.suit == hearts) mod 7
    n += (2 * held(p, ace) + 4 * held(p, king) + count(table)) / 2
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    while count(stock) > 0:
        mover chooses ask
        mover = left(mover)
    win 0
"""

MARKS = """
var owner[card]: player?
var wear[card]: number = 0
var n: number = 0
var mover: player = 0
action lay(p, card in hand[p]):
    owner[card] = p
    move card to table
    wear[card] += 1
action seize(p, card in table):
    owner[card] = p
action fetch(p):
    move all of (c for c in table where owner[c] == p) to hand[p]
action again(p):
    move all of table under stock
    deal 1 from stock to hand[q] for q in seats
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    owner[KS] = 1
    while count(stock) > 1:
        mover chooses lay or seize or fetch or again
        n = count(c for c in table where owner[c] == mover) + count(c for c in hand[0] where wear[c] > 0)
        n += sum(c.order for c in hand[mover] where owner[c] == 1)
        n += count(c for c in deck where owner[c] == 0)
        mover = left(mover)
    win 0
"""


PAIRS = """
var n: number = 0
def are_aces(a: card, b: card) = a.rank == b.rank and b.rank == ace
action pair(p, cs in 2 of hand[p] where all(a.rank == b.rank for a in cs for b in cs)):
    move all of cs to table
main:
    move all of (c for c in stock where c.rank == jack) to hand[0]
    while count(stock) > 0:
        move top of stock to hand[0]
        n = number(seat(0) can pair)
        n += count(a for a in hand[0] where any(a != b and are_aces(a, b) for b in hand[0]))
        n += count(a for a in hand[0] where any(a != b and a.rank == b.rank for b in table))
    win 0
"""


def answers(program, detail):
    formula = StepFormula(program, detail)
    return {formula.allows(step) for step in varied_steps(program, range(4), 8, 5)}


def test_suits_and_ranks_are_kept_apart_where_together_they_are_too_many(tmp_path):
    rules = """
    game "Both"
    use packs
    players 2
    pack french52 in stock
    zone stock: pile, hidden
    var n: number = 0
    main:
        n = sum(count(c for c in stock where c.suit == s) for s in [hearts, clubs])
        n += sum(count(c for c in stock where c.rank == r) for r in rank)
        win 0
    """
    assert sorted(len(set(p)) for p in classes.partitions_of(tiny_program(tmp_path, rules))) == [3, 13]


def _one_more(value, count, _most):
    return b.multiply(value, b.add(count, b.ONE))


def _pairing_anything(source, item, body, cards, sound=classes.pair_test):
    found = sound(source, item, body, cards)
    return found and (found[0], b.TRUE)


def _ignoring_assignments(marked, before, _node, _state, zone):
    return marked.amount(before, zone)


@pytest.mark.parametrize("rules", [BOOKS, MARKS, PAIRS], ids=["books", "marks", "pairs"])
def test_real_steps_satisfy_the_counts(tmp_path, rules):
    assert answers(tiny_program(tmp_path, rules), Detail.CLASSES) == {"sat"}


@pytest.mark.parametrize(
    ("rules", "owner", "name", "fault"),
    [
        (BOOKS, classes, "told_apart", lambda body, item, cards: (0,) * cards),
        (
            BOOKS,
            placements.Placement,
            "_counts_in_its_class",
            lambda placement, card, zone: b.equal(card, b.ONE),
        ),
        (BOOKS, folds, "_times", _one_more),
        (BOOKS, terms, "_with_value", lambda amount, term, value: b.ZERO),
        (BOOKS, Room, "quotient", lambda room, term, divisor: room._multiples(term, divisor)[0]),
        (PAIRS, classes, "pair_test", _pairing_anything),
        (MARKS, marks.Marked, "_after_assignment", _ignoring_assignments),
        (MARKS, marks.Marked, "_after_dealing", _ignoring_assignments),
        (
            MARKS,
            marks.Marked,
            "_after_moving",
            lambda marked, before, node, zone: marked.amount(before, zone),
        ),
    ],
    ids=[
        "one class",
        "a card",
        "a product",
        "a tested count",
        "a quotient",
        "a pair",
        "an assignment",
        "a deal",
        "a move",
    ],
)
def test_a_planted_fault_is_noticed(tmp_path, monkeypatch, rules, owner, name, fault):
    monkeypatch.setattr(owner, name, fault)
    program = tiny_program(tmp_path, rules)
    formula = StepFormula(program, Detail.CLASSES)
    assert any(formula.allows(step) == "unsat" for step in varied_steps(program, range(6), 8, 8))


ENTRIES = """
var wear[card]: number = 0
var last: card?
var n: number = 0
action lay(p, card in hand[p]):
    wear[card] += 1
    wear[top of stock] += 10
    if last != none:
        wear[last] += 100
    if count(table) == 1:
        wear[KS] = 7
    last = card
    move card under stock
    n = wear[card] + 2 * wear[top of stock]
    move top of stock to hand[p]
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    while n < 1000:
        0 chooses lay
        if count(table) < 2:
            move top of stock to table
    win 0
"""


def test_an_entry_for_a_card_is_read_over_the_writes_before_it(tmp_path, monkeypatch):
    program = tiny_program(tmp_path, ENTRIES)
    assert answers(program, Detail.COUNTS) == {"sat"}
    monkeypatch.setattr(State, "_read_over_writes", lambda state, index, slots: state.slots[slots[0]]())
    assert "unsat" in answers(program, Detail.COUNTS)
