"""Every claim in rules/ comes out as its file says: at one table, and in the long mode at all."""

import pytest

from cardproof.ir.configure import applies, configure, table_sizes
from cardproof.prove.verify import verify
from support.command import LONG
from support.shipped import GAMES, VARIANTS, shipped

STACKED = "barrel+bomb+four-nines"


def assert_as_the_file_says(ruleset, players, claims=None):
    results = verify(ruleset, players=players, claims=claims, timeout=300, jobs=1).results
    assert len(results) >= (len(claims) if claims else 4)
    assert [(r.claim, r.options, r.verdict) for r in results if not r.as_expected] == []


@pytest.mark.parametrize("name", GAMES)
def test_every_claim_of_a_game_comes_out_as_its_file_says(name):
    assert_as_the_file_says(shipped(name), None if LONG else configure(shipped(name)).players)


@pytest.mark.parametrize("name", [*VARIANTS, STACKED])
def test_so_does_every_claim_of_a_variant(name):
    """It changes the same rules at each table. What it only inherits is for the long mode, but for one."""
    ruleset = shipped(name)
    setup = configure(ruleset, min(table_sizes(ruleset)))
    own = [
        claim.name.text
        for claim in ruleset.claims.values()
        if claim.span.source is ruleset.roots[-1].source and applies(claim, setup)
    ]
    claims = None if LONG or name == STACKED else own
    assert_as_the_file_says(ruleset, None if LONG else setup.players, claims)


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
