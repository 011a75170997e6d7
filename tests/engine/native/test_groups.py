"""Groups of cards: pruning loses none, and native code finds those that the interpreter finds."""

import random

import pytest

from cardproof.engine.native import calls, jit
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.state import State
from cardproof.engine.python import expressions
from cardproof.engine.simulation.outcomes import Columns, interpret
from cardproof.ir import build as b
from cardproof.ir import pruning
from cardproof.ir.expr import Op, subexpressions
from support.command import LONG, long_test
from support.engines import compare
from support.group_sums import GroupSums
from support.rulesets import tiny_program

TABLE = """
game "Groups"
use packs
players 2
pack cards: {ranks} in {suits}
pack {copies} of cards in stock
zone stock: pile, hidden
zone heap: pile, public
zone hand[player]: set, private
var score[player]: number = 0
var n: number = 0
var starter: card?
def pips(c: card) = min(c.order, 10)
def value(cs: cards) = sum(pips(c) for c in cs)
def is_set(cs: cards) = all(x.rank == y.rank for x in cs for y in cs)
def is_run(cs: cards) = (count(cs) > 0 and all(x.suit == y.suit for x in cs for y in cs)
    and max(c.order for c in cs) - min(c.order for c in cs) == count(cs) - 1)
def is_meld(cs: cards) = is_set(cs) or is_run(cs)
def melds(cs: cards) = split g in 3 to 5 of cs where is_meld(g) by value(g)
def alike(c: card, cs: cards) = count(d for d in cs where d.suit == c.suit)
def mark(cs: cards) = sum((c.order * 4 + number(c.suit)) * (c.order + 7) for c in cs) + count(cs)
step note(x: number):
    score[0] = (score[0] * 31 + x) mod 1000000007
main:
    repeat 6:
        move all of deck to stock
        shuffle stock
        deal {hand} - n from stock to hand[p] for p in seats
        move top 4 of stock to heap
        starter = top of stock if n != 1 else none
{lines}
        n += 1
    win nobody
"""
SMALL = {"ranks": "two to eight", "suits": "[hearts, spades, clubs]", "copies": 1, "hand": 8}
PACKS = {
    "21": SMALL,
    "64": {"ranks": "seven to ace", "suits": "each suit", "copies": 2, "hand": 9},
    "104": {"ranks": "two to ace", "suits": "each suit", "copies": 2, "hand": 10},
}
NUMBERS = [
    "count(g for g in 2 to 5 of hand[0] + starter where value(g) == 15)",
    "sum(mark(g) for g in n - 2 to n of hand[1] + top 2 of heap)",
    "mark(best g in 3 of hand[0] + heap where value(g) < 20 by count(c for c in g where c in heap))",
    "mark(first g in 0 to 4 of hand[1] where value(g) > 3 * n)",
    "mark(hand[0] - melds(hand[0])) + 3 * mark(hand[1] - melds(hand[1]))",
    "sum(mark(g) * mark(h) for g in melds(hand[0]) for h in melds(hand[0] + heap))",
    "sum(mark(g) * mark(g) for g in (split g in 1 to 3 of hand[1] where value(g) <= 12 by value(g) - 9))",
    "sum(mark(g) * mark(g) for g in (split g in 2 of hand[0] where any(c.suit == hearts for c in g)))",
    "count(c for c in hand[0] where value(hand[0] - c - melds(hand[0] - c)) <= 25)",
    "count(g for g in 2 of hand[0] where any(value(h) == value(g) for h in 1 to 2 of hand[0] - g))",
    "1 if n > 2 and any(is_meld(g) for g in 3 of hand[0]) else count(g for g in n of heap)",
    "max(c.order for c in hand[0] + heap) * 20 + min(pips(c) for c in hand[1] + heap)",
    "mark(c for c in deck where any(c in g for g in melds(hand[0]) where count(g) > n - 1))",
    "count(c for c in hand[1] where any(d == c for g in 2 of hand[1] where value(g) == 9 for d in g))",
    "count(g for g in 1 to 2 of hand[1] where any(is_meld(m + g) for m in melds(hand[0])))",
    "mark(best g in 3 of hand[1] by max(alike(c, g) for c in g) then (c.order for c in g by alike(c, g)))",
    "mark([best c in hand[0] + heap by pips(c)])",
]


def program_noting(tmp_path, numbers, pack):
    lines = "\n".join(f"        note({number})" for number in numbers)
    return tiny_program(tmp_path, TABLE.format(lines=lines, **pack))


def assigned(program):
    return subexpressions(value for node in program.nodes for _, value in getattr(node, "changes", ()))


@pytest.mark.parametrize("pack", PACKS if LONG else ["21", "104"])
def test_both_engines_agree(tmp_path, pack):
    games, numbers = (100, NUMBERS) if LONG else (2, NUMBERS if pack == "21" else NUMBERS[:6])
    assert compare(program_noting(tmp_path, numbers, PACKS[pack]), games) == {"FINISHED": games}


def test_a_processor_without_special_instructions(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "processor_features", lambda: "")
    assert compare(program_noting(tmp_path, NUMBERS[:2], SMALL), 3) == {"FINISHED": 3}


def test_more_groups_than_there_is_room_for_are_handed_back(tmp_path):
    number = "count(g for g in 5 to 6 of stock where value(g) mod 7 == 0)"
    assert compare(program_noting(tmp_path, [number], PACKS["64"]), 1) == {"HANDED_BACK": 1}


# Each sum over `g`, and whether its ranks alone settle it.
SUMS = {
    "count(h for h in 2 to 3 of g where value(h) == 9)": True,
    "count(c for c in g where any(d.rank == c.rank and d != c for d in g))": True,
    "count(h for h in 2 of g where any(value(h + c) == 9 for c in g - h))": True,
    "sum(pips(c) for c in g where c == (best d in g by count(e for e in g where e.rank == d.rank)))": True,
    "count(c for c in g where any(d.suit == c.suit and d != c for d in g))": False,
    "count(c for c in g where any(d.order > c.order + n - 2 for d in g))": False,
    "count(c for c in g where any(d.order > c.order and d != starter for d in g))": False,
    "count(c for c in g where any(d.rank == c.rank for d in heap))": False,
    "count(c for c in g where any(d.rank == c.rank for d in deck - g))": False,
    "count(h for h in 2 of g where value(h + 5H) == 9)": False,
    "count(h for h in 2 of g where 5H in h)": False,
}


def test_what_ranks_alone_settle_is_looked_up(tmp_path):
    numbers = [f"sum(({each}) * mark(g) for g in 3 to 4 of hand[0])" for each in SUMS]
    program = program_noting(tmp_path, numbers, SMALL)
    assert compare(program, 2) == {"FINISHED": 2}
    writer = ExpressionWriter(State(program), None)
    outermost = [e for e in assigned(program) if e.op is Op.SUM and e.args[0].op is Op.SUBSETS and not e.free]

    def is_looked_up(outer):
        inner = (e for e in subexpressions(outer.args[1:]) if e.op is Op.SUM and e.free == {outer.data[0]})
        return calls.is_looked_up(writer, max(inner, key=lambda e: e.height))

    assert list(map(is_looked_up, outermost)) == list(SUMS.values())


OFFERS = """
action meld(p, g in 1 + n mod 2 to 3 + n of hand[p] where value(g) <= 9 + n):
    note(mark(g))
    move all of g to heap
action swap(p, card in heap, g in 1 to 10 of hand[p] where value(g) == card.order, other in g):
    note(mark(g) + other.order)
    move all of g under heap
action lay(p, g in melds(hand[p] + heap)):
    note(mark(g))
duty large on meld(p, g) when not p can swap:
    if able: count(g) > 1
advice plain on swap(p, card, g, other):
    if able: not any(c.rank == (top of stock).rank for c in g)
"""


@pytest.mark.parametrize("pack", PACKS if LONG else ["104"])
def test_offers_of_groups(tmp_path, pack):
    lines = "        for p in seats:\n            p may meld or swap or lay"
    program = tiny_program(tmp_path, TABLE.format(lines=lines, **PACKS[pack]) + OFFERS)
    games = 100 if LONG else 2
    assert compare(program, games) == {"FINISHED": games}


AMOUNTS = [
    "value(g)",
    "count(g)",
    "value(g + heap)",
    "value(hand[0] - g)",
    "0 - value(g)",
    "sum(c.order - 3 for c in g)",
    "count(c for c in g where c.suit == hearts)",
    "count(c for c in g where any(d.order > c.order for d in g))",
    "count(c for c in heap where any(d.rank == c.rank for d in g))",
    "max(c.order for c in g)",
    "min(c.order for c in g)",
    "max(c.order mod 3 for c in g)",
    "(best c in g by c.order mod 3).order",
    "(first c in g).order",
    "number(starter in g)",
    "(count(g) if n > 2 else value(g))",
    "n",
]
TESTS = ["is_set(g)", "is_run(g)", "all(c.order > 2 for c in g)", "any(c.order == 3 for c in g)"]


def condition(chance, depth):
    if depth and chance.random() < 0.7:
        form = chance.choice(["({} and {})", "({} or {})", "(not {} and {})"])
        return form.format(condition(chance, depth - 1), condition(chance, depth - 1))
    if chance.random() < 0.3:
        return chance.choice(TESTS)
    first, second = chance.sample(AMOUNTS, 2)
    amount = chance.choice([first, f"{first} - {second}", f"{first} + {second}"])
    return f"({amount} {chance.choice(['==', '<=', '>', '!='])} {chance.choice([0, 1, 2, 4, 9, 'count(g)'])})"


@pytest.mark.parametrize("seed", range(100 if LONG else 2))
def test_pruning_loses_no_group(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    sizes = ["1 to 4", "3", "2 to 8", "1 to n"]
    numbers = [
        f"sum(mark(g) for g in {chance.choice(sizes)} of hand[0] where {condition(chance, 2)})"
        for _ in range(8)
    ]
    assert_pruning_changes_nothing(tmp_path, monkeypatch, numbers, SMALL)


def assert_pruning_changes_nothing(tmp_path, monkeypatch, numbers, pack):
    def outcome():
        program = program_noting(tmp_path, numbers, pack)
        return program, interpret(program, Columns(program), 0, "uniform", 100)

    program, pruned = outcome()
    assert compare(program, 2) == {"FINISHED": 2}
    monkeypatch.setattr(pruning, "growth", lambda item, *_: (item, b.TRUE))
    assert outcome()[1] == pruned


@long_test
@pytest.mark.parametrize("seed", range(300))
def test_nested_folds(tmp_path, monkeypatch, seed):
    sums = GroupSums(random.Random(seed))
    numbers, pack = [sums.fresh() for _ in range(3)], SMALL | {"hand": 5, "copies": 1 + seed % 4}
    assert_pruning_changes_nothing(tmp_path, monkeypatch, numbers, pack)


def test_the_melds_of_a_pack_are_catalogued(tmp_path):
    pack = {"ranks": "two to ace", "suits": "each suit", "copies": 1, "hand": 10}
    program = program_noting(tmp_path, ["count(melds(hand[0]))"], pack)
    (split,) = [e for e in assigned(program) if e.op is Op.SPLIT]
    sets, runs = 13 * (4 + 1), 4 * (11 + 10 + 9)
    assert len(expressions.catalogue_of(split.data[0], split.args[1], 52).groups) == sets + runs


def test_pruning_reaches_what_could_not_be_listed(tmp_path):
    """The 104 cards have over 10**15 such subsets."""
    rules = TABLE.replace("repeat 6", "repeat 1").format(
        lines="        note(count(g for g in 7 to 12 of deck where is_set(g) and value(g) < 9))",
        **PACKS["104"],
    )
    program = tiny_program(tmp_path, rules)
    assert interpret(program, Columns(program), 0, "uniform", 100)[-2] == 8 + 1
    assert compare(program, 1) == {"FINISHED": 1}
