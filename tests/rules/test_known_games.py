"""Particular deals and settings whose outcome is known from elsewhere."""

from collections import Counter
from functools import cache
from itertools import islice

import pytest

from cardproof.engine.record import Replay
from cardproof.engine.saved import read_saved
from cardproof.ir.configure import applies, configure, constants
from cardproof.ir.lower import lower
from support.command import ROOT, cardproof
from support.shipped import GAMES, shipped

AS_LAID = "10 8 A 10 A 9 A 6 7 9 Q 8 Q K 6 J 8 J / K A 10 9 7 Q 6 10 J 9 J 7 8 7 Q K K 6"
THREE_HANDS = (
    "7 K 2 K 10 3 J 10 8 2 6 J 8 3 9 8 K / 2 5 K A 7 6 3 4 Q 10 A 7 6 9 5 J Q"
    " / 8 5 10 7 4 6 5 Q 2 A A 9 9 Q J 3 4"
)
TWO_BATTLES = "6 7 6 7 8 9 8 9 10 J 10 J Q K Q A A A / 6 7 6 7 8 9 8 9 10 J 10 J Q K Q A K K"


def with_suits(ranks, suits="CDHS"):
    used = Counter()

    def card(rank):
        used[rank] += 1
        return rank + suits[used[rank] - 1]

    return " ".join(word if word == "/" else card(word) for word in ranks.split())


@pytest.mark.parametrize("suits", ["CDHS", "HCSD"])
@pytest.mark.parametrize(
    ("deal", "settings", "lead_in", "period"),
    [(AS_LAID, ["--set=pickup=as_laid"], 29, 36), (THREE_HANDS, ["--players=3", "--set=pack=52"], 175, 312)],
    ids=["as laid", "52 among three"],
)
def test_war_loops_whatever_the_suits(deal, settings, lead_in, period, suits):
    outcome = cardproof("run", "war", "--deal", with_suits(deal, suits), *settings, "--json")
    loop = outcome.json["loop"]
    assert (outcome.status, outcome.json["status"]) == (0, "loops")
    assert (loop["lead_in"]["battle"], loop["period"]["battle"]) == (lead_in, period)


def test_war_can_be_over_in_two_battles():
    game = cardproof("run", "war", "--deal", with_suits(TWO_BATTLES), "--json").json
    assert (game["status"], game["winners"], game["times"]["battle"]) == ("finished", [0], 2)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["rote-neun", "--set=club_duty=true"], "needs version=points"),
        (["linger-longer", "--players=8"], "64 cards are needed for 8 players, and there are 52"),
    ],
)
def test_an_impossible_table_is_refused_with_its_reason(arguments, reason):
    outcome = cardproof("run", *arguments)
    assert outcome.status == 2
    assert reason in outcome.stderr


@cache
def witnessed(name, path):
    """The setup of a stored game, and the least and greatest reading of each claim in it."""
    saved = read_saved(path)
    setup = configure(shipped(name), options=saved.options)
    claims = [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)]
    replay = Replay(lower(setup, claims), saved.record(setup.pack))
    list(islice(replay, 10_000))
    assert replay.moves_used == len(saved.moves)
    return setup, dict(zip(claims, zip(replay.machine.lows, replay.machine.highs, strict=True), strict=True))


# A witness against `ends` goes on for ever, and is the verifier's to check.
WITNESSES = [
    pytest.param(name, claim, witness.path, id=f"{claim.name.text}, {witness.path}")
    for name in GAMES
    for claim in shipped(name).claims.values()
    for witness in claim.witnesses
    if claim.assertion.form != "ends"
]


@pytest.mark.parametrize(("name", "claim", "path"), WITNESSES)
def test_a_witness_shows_its_claim(name, claim, path):
    setup, readings = witnessed(name, ROOT / "rules" / path)
    (low, high), form, expected = readings[claim], claim.assertion.form, claim.assertion.expected
    if expected:
        assert (high if form == "max" else low) == constants(setup).constant(expected)
    else:
        assert high == 1 if form == "possible" else low == 0
