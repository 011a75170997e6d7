"""Every claim in rules/ comes out as its file says: at the usual table, and in the long mode at all."""

import pytest

from cardproof.ir.configure import configure, table_sizes
from cardproof.prove.verify import verify
from support.command import LONG
from support.shipped import GAMES, VARIANTS, shipped

# The smallest table is the quickest, and a variant changes the same rules at each.
SMALLEST = [*VARIANTS, "barrel+bomb+four-nines"]


@pytest.mark.parametrize("name", [*GAMES, *SMALLEST])
def test_every_claim_comes_out_as_its_file_says(name):
    ruleset = shipped(name)
    players = min(table_sizes(ruleset)) if name in SMALLEST else configure(ruleset).players
    results = verify(ruleset, players=None if LONG else players, timeout=300, jobs=1).results
    assert len(results) >= 4
    assert [(r.claim, r.options, r.verdict) for r in results if not r.as_expected] == []


def test_the_longest_game_of_linger_longer_is_found_unaided():
    results = verify(shipped("linger-longer"), claims=["max times(trick)"], jobs=1).results
    assert [(r.verdict, r.value) for r in results] == [("proved", n) for n in (5, 7, 9, 11, 8)]
    assert all(r.exhibit and "stored" not in r.method for r in results)


def test_eight_cards_after_the_exchange_except_for_two():
    claims = [f"after exchange: all(count(hand[p]) == {n} for p in seats where playing(p))" for n in (8, 10)]
    results = verify(shipped("thousand"), claims=claims, jobs=1).results
    proved = {(r.options["players"], claims.index(r.claim)) for r in results if r.verdict == "proved"}
    assert proved == {(2, 1), (3, 0), (4, 0)}
    assert [bool(r.exhibit) for r in results if r.verdict == "refuted"] == [True] * 3
