"""A near miss of a claim's name is answered with that name."""

import pytest

from support.command import cardproof
from support.deciding import DRAWING
from support.rulesets import write_rules


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("game_end", "game_ends"),
        ("game ends", "game_ends"),
        ("Game-Ends", "game_ends"),
        ("few_card", "few_cards"),
        ("few_cards_lef", "few_cards_left"),
        ("few_cards_lef or n > 1", "few_cards_left"),
    ],
)
def test_a_near_miss(tmp_path, typed, meant):
    rules = write_rules(tmp_path, DRAWING + "def few_cards_left = n > 6\nclaim few_cards:\n    n < 9\n")
    outcome = cardproof("verify", rules, "--claim", typed)
    assert outcome.status == 2
    assert f"did you mean `{meant}`?" in outcome.stderr
