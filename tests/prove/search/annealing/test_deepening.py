"""Games in which every move has to go right. Each is checked by the kernel's replay."""

import numpy as np
import pytest

from cardproof.prove.kernel.games import extreme_reading
from cardproof.prove.results import Method
from cardproof.prove.search.annealing import deepen
from cardproof.prove.search.annealing.plans import Genes
from cardproof.prove.search.annealing.rearranging import Tour
from cardproof.prove.search.annealing.trials import Steered, Task
from cardproof.syntax.limits import LARGEST_NUMBER
from support.command import long_test
from support.deciding import program_with, tiny_results

EFFORT = 20
GOLF = """
game "Golf"
use packs
players 1
pack french52 in stock
zone stock: pile, hidden
zone column[1 to 7]: pile, public
zone waste: pile, public
def left_over = sum(count(column[i]) for i in 1 to 7)
def fits(c: card) = c.order == (top of waste).order + 1 or c.order == (top of waste).order - 1
action play(p, i in 1 to 7 where count(column[i]) > 0 and fits(top of column[i])):
    move top of column[i] to waste
action flip(p):
    move top of stock to waste
duty stock_left on flip(p):
    must: count(stock) > 0
main:
    shuffle stock
    deal 5 from stock to column[i] for i in 1 to 7
    flip(0)
    while left_over > 0 and (0 can play or 0 can flip):
        0 chooses play or flip
    if left_over == 0:
        win 0
    win nobody
"""
CLIMBING = """
game "Climbing"
use packs
players 4
pack french52 in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
zone discards: set, hidden
var mover: player = 0
var last: player = 0
var first_out: player?
action play(p, card in hand[p] where count(table) == 0 or card.order >= (top of table).order):
    move card to table
    last = p
    if count(hand[p]) == 0:
        first_out = p
step trick:
    mover chooses play
    mover = left(mover)
    while mover != last and first_out == none:
        mover may play
        mover = left(mover)
    move all of table to discards
main:
    shuffle stock
    deal 13 from stock to hand[p] for p in seats
    while first_out == none:
        trick
    win first_out
"""


@pytest.mark.parametrize(
    ("rules", "claim", "upward", "goal"),
    [
        (GOLF, "at end: count(winners) == 0 or count(stock) < 16", False, 0),
        (CLIMBING, "at end: min times(trick)", False, 1),
        pytest.param(GOLF, "at end where 0 in winners: max count(stock)", True, 16, marks=long_test),
        pytest.param(GOLF, "at end: possible left_over == 0 and times(flip) == 1", True, 1, marks=long_test),
    ],
    ids=["no flip", "one trick", "whole stock", "an equation"],
)
def test_games_within_a_limit(tmp_path, rules, claim, upward, goal):
    program = program_with(tmp_path, rules, claim)
    record = deepen(program, 0, upward, goal, EFFORT, needs_limit=True)
    assert extreme_reading(program, record, 0, upward, None).value == goal


def test_a_limit_is_needed_only_if_asked_for(tmp_path):
    program = program_with(tmp_path, GOLF, "at end: possible left_over == 0")
    assert deepen(program, 0, True, 1, EFFORT, needs_limit=True) is None
    assert extreme_reading(program, deepen(program, 0, True, 1, EFFORT), 0, True, None).value == 1


def test_a_goal_out_of_reach_gives_the_best_game_that_was_built(tmp_path):
    program = program_with(tmp_path, CLIMBING, "at end: min count(discards)")
    assert extreme_reading(program, deepen(program, 0, False, 0, 0.02), 0, False, None).value >= 13


def test_a_goal_beyond_the_largest_number_gives_no_game(tmp_path):
    program = program_with(tmp_path, GOLF, "at end: max times(flip)")
    assert deepen(program, 0, True, LARGEST_NUMBER + 1, EFFORT) is None


@pytest.mark.parametrize("steps", [0, 1, 30, 1000])
def test_a_rearranged_deal_has_each_card_once(tmp_path, steps):
    program = program_with(tmp_path, GOLF)
    genes, random = Genes(program), np.random.default_rng(0)
    plans = np.zeros((8, genes.count), np.uint16)
    genes.randomize(plans, random, is_memoryless=False)
    plans[:] = plans[0]
    tour = Tour(genes, plans[0], Steered(program, genes, plans[0], Task(0, steps)), 1)
    for _ in range(30):
        change = tour.change(plans, random)
        np.put_along_axis(plans, change.columns, change.values, axis=1)
        assert (np.sort(plans[:, genes.order : genes.liking]) == np.arange(52)).all()


@long_test
def test_the_verifier_finds_the_fewest_tricks(tmp_path):
    methods = frozenset({Method.ANNEALING, Method.CEGIS})
    (result,) = tiny_results(tmp_path, CLIMBING, "at end: min times(trick) == 1", effort=1, methods=methods)
    assert result.verdict == "proved"
