"""OpenSpiel's solver gives our pokers their published values. The manual's example solves Leduc roughly."""

import pyspiel
import pytest
from open_spiel.python.algorithms.gambit import export_gambit
from open_spiel.python.algorithms.get_all_states import get_all_states

import cardproof
from support.command import long_test
from support.rulesets import write_rules

KUHN = """
variant "Kuhn Poker" of leduc-poker
pack three: [jack, queen, king] in [spades]
replace pack three in stock
replace def bet_size = 1
replace duty two_raises on raise(p):
    must: raises == 0
replace step flop:
    showdown
    win best p in seats by score[p]
"""


def size(game):
    states = get_all_states(game).values()
    known = {state.information_state_string() for state in states if not state.is_terminal()}
    return sum(state.is_terminal() for state in states), len(known)


def solved(game, rounds):
    """The first player's value, and how far off it can be."""
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(rounds):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    return pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0], pyspiel.nash_conv(
        game, policy
    )


def test_kuhn_poker(tmp_path):
    game = cardproof.to_openspiel(write_rules(tmp_path, KUHN))
    value, margin = solved(game, 100)
    assert size(game) == (30, 12)
    assert value == pytest.approx(-1 / 18, abs=1e-3) and margin < 0.005


@long_test
def test_leduc_poker():
    game = cardproof.to_openspiel("leduc-poker")
    value, margin = solved(pyspiel.load_efg_game(export_gambit(game)), 4_000)
    assert size(game) == (5_520, 936)
    assert value == pytest.approx(-0.085606424078, abs=1e-5) and margin < 1e-4
