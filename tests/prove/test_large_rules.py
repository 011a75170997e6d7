"""A choice of several cards, or one large evaluator, does not swamp the other claims of its game."""

from pathlib import Path

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.results import Method
from cardproof.prove.search.random_play import Samples
from support.command import long_test
from support.deciding import results_for

FOLDER = Path(__file__).with_name("large_rules")
STANDARD = ("never_stuck", "no_errors", "has_outcome", "game_ends")
# The other searches are left out, so that they can neither hide a loss nor add to the time.
METHODS = frozenset([Method.RANDOM_PLAY, Method.CEGIS])


def verdicts(name, players, *claims):
    results = results_for(load(FOLDER / f"{name}.cards"), *claims, players=players, methods=METHODS)
    return [result.verdict for result in results]


@pytest.mark.parametrize(
    ("name", "players", "claims"),
    [
        ("climb", 1, ["never_stuck"]),
        ("throwing-in", 2, ["no_more_than_held"]),
        ("melding", 2, [*STANDARD, "at_most_ten", "score_is_laid", "lays_three"]),
        ("passing", 3, [*STANDARD, "eight_each", "still_eight"]),
        ("showdown", 2, [*STANDARD, "five_each", "scores_rise", "sixty_deals"]),
        pytest.param("heavy-tribute", 4, STANDARD, marks=long_test),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_plain_claims_are_proved(name, players, claims):
    assert verdicts(name, players, *claims) == ["proved"] * len(claims)


def test_gin_rummy():
    proved = ["never_stuck", "no_errors", "has_outcome", "ten_cards", "knock_at_ten"]
    assert verdicts("plain-gin", 2, *proved, "game_ends") == [*["proved"] * len(proved), "refuted"]


def test_random_play_is_shorter_where_moves_are_costly_to_list():
    samples = Samples(lower(configure(load(FOLDER / "plain-gin.cards"))))
    samples.extend_to(2_000)
    # A game has about a hundred pauses.
    assert samples.games < 10
    assert samples.in_deep_loops > samples.pauses / 2
