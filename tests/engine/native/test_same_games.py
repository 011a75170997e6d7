"""From the same seed, native code plays the game that the interpreter plays."""

import random
from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.engine.native import jit
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG
from support.engines import compare
from support.random_rules import random_rules
from support.rulesets import bundled_program, tiny_program, write_rules
from support.shipped import GAMES, VARIANTS, setups, shipped


@pytest.mark.parametrize("name", GAMES + VARIANTS)
def test_bundled_files(name):
    for setup in setups(name) if LONG else [configure(shipped(name))]:
        for bot in ("advised", "uniform")[: 1 + LONG]:
            assert not compare(lower(setup), 10 if LONG else 3, bot)["HANDED_BACK"]


def test_random_rulesets(tmp_path):
    endings = Counter()
    for seed in range(600 if LONG else 12):
        rules = random_rules(random.Random(seed))
        try:
            program = lower(configure(load(write_rules(tmp_path, rules))))
        except CardproofError as problem:
            assert problem.diagnostics[0].code in (Code.MISPLACED, Code.RULE_FAILED, Code.LIMIT)
            continue
        try:
            endings += compare(program, 12)
        except AssertionError as difference:
            raise AssertionError(f"rules {seed}\n{rules}") from difference
    assert min(endings["FINISHED"], endings["FAILED"]) > endings.total() / 10, endings
    assert not endings["HANDED_BACK"]


def test_loops_are_noticed_at_the_same_step():
    endings = compare(bundled_program("war", pickup="as_laid"), 12, max_steps=1_200)
    assert endings["LOOPS"] and endings["FINISHED"] and endings["STOPPED"], endings


def test_a_loop_that_swaps_alike_cards_carries_their_variables_along(tmp_path):
    rules = """
    var marked[card]: bool = false
    var last: card?
    main:
        shuffle stock
        move top 3 of stock to table
        marked[top of stock] = true
        while not (marked[top of table] and last == top of stock):
            last = top of table
            marked[last] = last.rank == ace and not marked[last]
            move top of stock under stock
            move top of table under table
        win nobody
    """
    assert compare(tiny_program(tmp_path, rules), 20, max_steps=2_000) == {"LOOPS": 20}


BIG_PACK = """
game "Big"
use packs
players 3
pack big: {pack}
pack {copies} of big in stock
zone stock: pile, hidden
zone heap: pile, public
zone hand[player]: set, private
var score[player]: number = 0
action play(p, card in hand[p]):
    move card to heap
    score[p] += card.order
action pair(p, both in 2 of hand[p]):
    move all of both under heap
duty matching on play(p, card) when count(heap) > 0:
    if able: card.suit == (top of heap).suit
duty alike on pair(p, both):
    if able: all(c.suit == hearts for c in both)
advice high on play(p, card):
    if able: card.rank >= queen
advice low on pair(p, both):
    must: sum(c.order for c in both) < 9
main:
    shuffle stock
    deal count(deck) / 12 from stock to hand[p] for p in seats
    repeat 6:
        for p in seats where count(hand[p]) > 0:
            p chooses play or pair
        move all of (c for c in deck where c.rank == king and c in heap) under stock
    move top 5 of stock to heap
    move (best c in stock by c.order) to hand[0]
    win best p in seats by score[p] + sum(c.order for c in hand[p])
"""


@pytest.mark.parametrize(
    ("pack", "copies"),
    [("seven to ace in each suit", 2), ("two to ace in each suit", 2), ("seven to ace in each suit", 16)],
    ids=["64", "104", "512"],
)
def test_large_packs_with_copies(tmp_path, pack, copies):
    assert compare(tiny_program(tmp_path, BIG_PACK.format(pack=pack, copies=copies)), 4) == {"FINISHED": 4}


def test_a_processor_without_special_instructions(monkeypatch):
    monkeypatch.setattr(jit, "processor_features", lambda: "")
    assert compare(bundled_program("linger-longer"), 10) == {"FINISHED": 10}


def test_division_rounds_down(tmp_path):
    rules = """
    var score[player]: number = 0
    action pick(p, x in -7 to 7, y in -3 to 3 where y != 0):
        score[0] = score[0] * 3 + x / y + x / 2
        score[1] = score[1] * 3 + x mod y + x mod 3
    main:
        repeat 10:
            seat(0) chooses pick
        win nobody
    """
    assert compare(tiny_program(tmp_path, rules), 30) == {"FINISHED": 30}


@pytest.mark.parametrize(
    "statement",
    [
        "n = n * n",
        "n = n + n",
        "n = n * n * n / n / n",
        "n = sum(n for k in 1 to 4)",
        "n = count(k for k in 1 to n where k mod 2 == 0)",
        "n = (0 - n - n) / (1 - count(stock) / 4)",
        "seat(0) chooses pick",
    ],
)
def test_what_outgrows_a_word_or_a_limit_is_handed_back(tmp_path, statement):
    rules = f"""
    var n: number = {2**62}
    action pick(p, k in 1 to n):
        n = k
    main:
        {statement}
        win nobody
    """
    assert compare(tiny_program(tmp_path, rules), 1) == {"HANDED_BACK": 1}
