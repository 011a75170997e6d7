"""A game may use all the bundled libraries at once."""

import pytest

from cardproof.engine.game import Game
from support.rulesets import tiny_program

RULES = """
game "Teams With Chips"
use packs, melds, poker, {libraries}
players 4
pack french52 in stock
zone stock: pile, hidden
{own}
main:
    team_score[east_west] = 5
    chips[0] = 200
    win highest_scorers
"""


@pytest.mark.parametrize(
    ("libraries", "own", "scores"),
    [
        ("partnerships, betting", "", [0, 5, 0, 5]),
        ("betting, partnerships", "", [200, 100, 100, 100]),
        ("partnerships, betting", "replace def score(p: player) = team_score[team_of(p)] + 1", [1, 6, 1, 6]),
        (
            "partnerships, betting",
            "def score(p: player) = betting_score(p) + partnerships_score(p)",
            [200, 105, 100, 105],
        ),
    ],
)
def test_each_library_goes_on_using_its_own_score(tmp_path, libraries, own, scores):
    game = Game(tiny_program(tmp_path, RULES.format(libraries=libraries, own=own)))
    assert (game.scores, game.winners) == (scores, [1, 3])
