"""Loops that pass the turn round until a seat stops it."""

import pytest

from cardproof.prove.search.invariants.strategies import QUICK
from support.command import long_test
from support.inference import GAMES, is_proved


@pytest.mark.parametrize(
    ("game", "players", "text"),
    [
        ("climbing", 4, "game_ends"),
        ("knockout", 4, "game_ends"),
        ("knockout", 4, "after next_player: mover != old(mover) or alive == 1"),
        pytest.param("knockout", 6, "game_ends", marks=long_test),
        pytest.param("betting", 5, "game_ends", marks=long_test),
    ],
)
def test_a_true_claim_is_proved(game, players, text):
    assert is_proved(game, text, QUICK, players)


def test_the_turn_may_come_back_to_the_last_one_in():
    assert not is_proved("knockout", "after next_player: mover != old(mover)", QUICK, 4)


def test_a_stride_that_misses_some_seats_need_not_end(tmp_path, monkeypatch):
    rules = (GAMES / "knockout.cards").read_text(encoding="utf-8")
    (tmp_path / "skipping.cards").write_text(rules.replace("number = 1", "number = 2"), encoding="utf-8")
    monkeypatch.setattr("support.inference.GAMES", tmp_path)
    assert not is_proved("skipping", "game_ends", QUICK, 4)
