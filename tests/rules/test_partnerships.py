"""The library of partnerships, in a short game of whist."""

import pytest

from cardproof.check.loader import load
from cardproof.prove.verify import verify
from cardproof.syntax.diagnostics import CardproofError
from support.outcomes import Table
from support.rulesets import write_rules

WHIST = """
game "Short Whist"
use packs, tricks, partnerships
players 4 to 6
pack piquet32 in stock
zone stock: pile, hidden
main:
    deal 3 from stock to hand[p] for p in seats
    repeat 3:
        trick
        team_score[team_of(leader)] += 1
    win highest_scorers
"""
THREE_TEAMS = "replace kind team: red | green | blue\n"
CALLED = """
replace def teams_fit = true
replace def team_of(p: player) = north_south if p == 1 or 7C in hand[p] else east_west
"""


def whist(folder, text, players):
    return Table(load(write_rules(folder, WHIST + text)), players)


@pytest.mark.parametrize(
    ("players", "change", "facts"),
    [
        (4, "", "partner(1) == 3 and partner(2) == 0 and other_team(team_of(2)) == east_west"),
        (4, "", "0 in opponents(3) and 2 in opponents(3) and count(opponents(3)) == 2"),
        (6, "", "partner(4) == 0 and count(partners(4)) == 2 and 5 in members(east_west)"),
        (6, THREE_TEAMS, "partner(4) == 1 and count(opponents(4)) == 4 and team_of(5) == blue"),
        (5, CALLED, "partner(0) == 1 and partner(4) == 2 and count(members(east_west)) == 3"),
    ],
)
def test_who_plays_with_whom(tmp_path, players, change, facts):
    t = whist(tmp_path, f"{change}claim seating:\n    before trick: {facts}\n", players)
    assert t.readings("seating") == (1, 1)


def test_uneven_teams_are_refused(tmp_path):
    with pytest.raises(CardproofError, match="5 players cannot form 2 equal teams"):
        whist(tmp_path, "", 5)


def test_partners_score_and_win_together(tmp_path):
    game = whist(tmp_path, "", 4).game
    game.play_out()
    assert (game.scores, game.winners) == ([3, 0, 3, 0], [0, 2])


def test_the_verifier_sees_through_it(tmp_path):
    claims = ["no_errors", "at end: count(winners) == 2 and all(partner(p) in winners for p in winners)"]
    results = verify(load(write_rules(tmp_path, WHIST)), players=4, claims=claims, jobs=1).results
    assert [result.verdict for result in results] == ["proved", "proved"]
