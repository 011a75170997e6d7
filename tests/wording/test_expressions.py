"""Expressions read as English, with or without the author's own words."""

import re

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.imports import bundled
from cardproof.check.loader import load
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording.expressions import Wording
from support.command import LONG
from support.rulesets import write_rules

PROGRAM_TEXT = re.compile(r"[][()_=<>+*/\x00\ufdd0-\ufdef]")
OWN_WORDS = """\
wording declared_by[s] "the player who has declared the marriage in {s}"
wording declared(p) "{p}'s marriage points"
wording bidding[p] "{p} is still bidding" else "{p} has passed"
wording married(p, s) "{p} holds the marriage in {s}"
wording flat_400 of bid_cap "a flat 400"
wording step round "deal"
wording n of action bid "the bid"
wording hearts "the red hearts"
"""
BY_DEFAULT = {
    "all(count(hand[p]) == 8 for p in seats)": "every hand has 8 cards",
    "not all(count(hand[p]) == 8 for p in seats where bidding[p])": "for some player who is bidding, the "
    "number of cards in their hand is not 8",
    "not any(c.rank == ace for c in hand[0])": "no card in seat 0's hand is an ace",
    "count(taken[1]) == 0": "seat 1 has taken no cards",
    "declared(0) == 60": "seat 0 has declared 60",
    "card_points(1) >= 25": "seat 1 has at least 25 card points",
    "declared_by[clubs] == none": "nobody has declared clubs",
    "trumps != none": "there is a trump suit",
    "bid_cap == flat_400": "the bid cap is “flat 400”",
    "contract > 100 and (dealer == 0 or dealer == 1)": "the contract is more than 100, and either the "
    "dealer is seat 0 or the dealer is seat 1",
    "(contract + 5) * 2 == 0": "the sum of the contract and 5, times 2 is 0",
    "not 0 can declare": "seat 0 cannot declare",
    "times(trick in round) < 3": "there have been fewer than 3 tricks in the round",
    "AS not in table": "AS is not on the table",
}
AS_WORDED = {
    "declared_by[clubs] != none": "somebody has declared the marriage in clubs",
    "declared_by[clubs] == 1": "seat 1 has declared the marriage in clubs",
    "declared(0) == 60": "seat 0 has 60 marriage points",
    "not bidding[1]": "seat 1 has passed",
    "not married(dealer, hearts)": "the dealer does not hold the marriage in the red hearts",
    "bid_cap == flat_400": "the bid cap is a flat 400",
    "times(round) == 1": "there has been 1 deal",
}


def variant(folder, text, name="ours", of="thousand"):
    return load(write_rules(folder, f'variant "Ours" of {of}\n{text}', name))


@pytest.mark.parametrize(("wordings", "expected"), [("", BY_DEFAULT), (OWN_WORDS, AS_WORDED)])
def test_clauses(tmp_path, wordings, expected):
    claims = "".join(f"claim c{number}:\n    {text}\n" for number, text in enumerate(expected))
    thousand = bundled()["thousand"].read_text(encoding="utf-8")
    write_rules(tmp_path, re.sub(r"(?m)^ *(wording|witness) .*\n", "", thousand), "unworded")
    ruleset = variant(tmp_path, wordings + claims, of="unworded")
    said = [ruleset.claims[f"c{number}"].assertion.value for number in range(len(expected))]
    assert {node.span.text: Wording(ruleset).clause(node) for node in said} == expected


def test_a_claim_names_its_place_and_the_arguments(tmp_path):
    ruleset = variant(tmp_path, f"{OWN_WORDS}claim low:\n    before bid(p, n): n <= 400 or p == dealer\n")
    words = Wording(ruleset).assertion(ruleset.claims["low"].assertion)
    assert words == "before every bid, the bid is at most 400 or the player is the dealer"


@pytest.mark.parametrize("name", [*bundled()] if LONG else ["cribbage", "gin-rummy", "kings", "texas-holdem"])
def test_no_expression_of_a_bundled_game_is_left_as_program_text(name):
    ruleset = load(name)
    wording = Wording(ruleset)
    nodes = [node for node in ruleset.types if isinstance(node, tree.Expression)]
    said = [wording.noun(node).text for node in nodes]
    said += [wording.assertion(claim.assertion) for claim in ruleset.claims.values()]
    assert [text for text in said if PROGRAM_TEXT.search(text) or not text] == []


def test_a_variant_rewords_a_name_and_the_rules_are_the_same(tmp_path):
    first = variant(
        tmp_path, 'wording contract "the promise"\nwording royal(c) "{c} is of a couple"', "first"
    )
    second = variant(tmp_path, 'replace wording contract "the vow"', "second", of="first")
    assert [Wording(each).lexicon.label("contract") for each in (first, second)] == ["promise", "vow"]
    assert rules_digest(second) == rules_digest(load("thousand"))


def test_a_variant_may_drop_what_has_a_wording(tmp_path):
    variant(tmp_path, 'var spare: number\nwording spare "the rest"', "first")
    assert "spare" not in variant(tmp_path, "drop var spare", "second", of="first").values


def test_wording_is_still_a_name(tmp_path):
    text = 'var wording: number\nwording wording "the text"\nstep noting:\n    wording += 1\n    wording = 2'
    assert Wording(variant(tmp_path, text)).lexicon.label("wording") == "text"


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ('wording contrat "x"', "nothing is called `contrat`"),
        ('wording auction "x"', "`auction` is a step"),
        ('wording flat_400 "x"', "`flat_400` is a value of an option"),
        ('wording flat_500 of bid_cap "x"', "`flat_500` is no value of `bid_cap`"),
        ('wording m of action bid "x"', "`bid` has no argument `m`"),
        ('wording taken "x"', "this must name what `taken` takes"),
        ('wording contract[p] "x"', "the wording of `contract` names no arguments"),
        ('wording taken[p] "{q}"', "a wording can quote only its own arguments"),
        ('wording contract "x" else "y"', "`contract` is neither true nor false"),
        ('wording contract " "', "this wording has no words"),
        ('wording var contract "x"', "did not expect `var` here"),
        ('wording contract "x"\nwording contract "y"', "`contract` has a wording already"),
    ],
)
def test_a_wording_that_does_not_fit(tmp_path, line, title):
    with pytest.raises(CardproofError) as raised:
        variant(tmp_path, line)
    assert [problem.title for problem in raised.value.diagnostics] == [title]
