"""Bounds on tallies, by sums that no lap raises."""

import numpy as np
import pytest

from cardproof.prove.search.invariants.card_worths import card_worths
from cardproof.prove.search.invariants.rates import Laps, Rates
from cardproof.prove.search.invariants.strategies import RATES
from support.command import long_test
from support.deciding import program_with
from support.inference import is_proved, rows

# The columns are the size of a shoe, a count of coups, and a number that goes up and down by itself.
COUPS = Laps(changes=rows([(-4, 1, 1), (-5, 1, -1), (-6, 1, 0), (-4, 1, -1)]), entries=rows([(52, 0, 0)]))
SEEN = rows([(52, 0, 0), (47, 1, -1), (41, 2, -1)])


def bound_against(stray, rates):
    found = rates.against(np.array(stray), SEEN, np.array([0.5, 1, 0.5]), set())
    return found and (found.terms, found.value)


def test_the_factor_comes_from_the_cheapest_lap_though_no_position_took_it():
    assert bound_against((20, 9, 0), Rates([COUPS], range(3), [])) == (((0, 1), (1, 4)), 52)


def test_a_position_that_laps_can_reach_is_not_ruled_out():
    assert bound_against((20, 8, 0), Rates([COUPS], range(3), [])) is None


def test_a_lap_that_the_solver_finds_changes_the_factor():
    rates = Rates([COUPS], range(3), [])
    rates.add(np.array([-3, 1, 0]))
    assert bound_against((20, 11, 0), rates) == (((0, 1), (1, 3)), 52)


@pytest.mark.parametrize(
    ("game", "players", "text", "is_true"),
    [
        ("baccarat", 1, "always: chips <= 22", True),
        ("baccarat", 1, "always: chips <= 21", False),
        ("betting", 4, "at end: times(call) <= 9", True),
        ("draw-two", 3, "owed <= 8", True),
        pytest.param("betting", 4, "at end: times(call) <= 8", False, marks=long_test),
        pytest.param("draw-two", 3, "times(penalty) <= 4", True, marks=long_test),
        pytest.param("draw-two", 3, "owed <= 6", False, marks=long_test),
    ],
)
def test_a_tally_is_bounded_by_what_each_lap_uses_up(game, players, text, is_true):
    assert is_proved(game, text, RATES, players) == is_true


def test_what_a_card_adds_to_a_tally_is_read_off_the_tests_before_it(tmp_path):
    rules = """
    var owed: number = 0
    action lay(p, card in hand[p]):
        move card to table
        if card.rank == jack:
            owed += 2
        elif card.suit == spades and owed > 0:
            owed = 0
    main:
        deal 4 from stock to hand[0]
        0 chooses lay
        win seat(owed)
    """
    program = program_with(tmp_path, rules)
    (worth,) = card_worths(program, set())
    worths = dict(zip(program.setup.pack.names, worth, strict=True))
    assert {card: n for card, n in worths.items() if n} == {"JH": 2, "JS": 2}
