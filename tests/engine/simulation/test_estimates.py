import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.native import jit
from cardproof.engine.simulation.estimates import estimate_chance
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from support.rulesets import write_rules

# Cards are turned up to the first ace, and a game that starts with a king never ends.
TURNING = """
step flip:
    move top of stock under table
main:
    shuffle stock
    while not any(c.rank == ace for c in table):
        flip
    while table[0].rank == king:
        shuffle stock
    win seat(0)
"""


def estimate(folder, text, **settings):
    rules = load(write_rules(folder, TURNING))
    program = lower(configure(rules), [rules.claims["game_ends"], claim_from_text(rules, text)])
    return estimate_chance(program, 1, **{"seconds": 600, "games": 20_000, **settings})


def test_only_the_first_reading_counts_and_the_game_need_not_end(tmp_path):
    found = estimate(tmp_path, "after flip: table[count(table) - 1].rank == king")
    assert (found.games, found.reached, found.bot) == (20_000, 20_000, "advised")
    assert found.interval[0] < 1 / 4 < found.interval[1] < found.interval[0] + 0.013


def test_games_that_do_not_reach_the_place_are_left_out(tmp_path):
    found = estimate(tmp_path, "after flip where count(table) == 2: table[1].rank == ace", games=100)
    assert 60 < found.reached < 90
    assert found.interval[0] < 2 / 7 < found.interval[1]
    assert found.share == found.held / found.reached
    assert estimate(tmp_path, "after flip where count(table) == 8: true", games=1) is None


@pytest.mark.parametrize("is_native", [True, False])
def test_it_stops_when_its_time_is_up(tmp_path, monkeypatch, is_native):
    if not is_native:
        monkeypatch.setattr(jit, "_MOST_BYTES", 0)
    found = estimate(tmp_path, "after flip: true", games=10**12, seconds=0)
    assert found is None or found.games < 100
