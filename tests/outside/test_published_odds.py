"""Odds that others have published: OEIS A002761 and A002879 for poker, and Lumetta's table for cribbage."""

from fractions import Fraction
from math import comb

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.evidence import Weighing
from cardproof.prove.kernel.odds.weighing import probability
from support.command import long_test
from support.rulesets import write_rules

DEAL = """
game "Deal"
use packs, poker
players 4
pack french52 in stock
option size: number = 13
zone stock: pile, hidden
zone hand[player]: set, private
def length(s: suit) = count(c for c in hand[0] where c.suit == s)
main:
    shuffle stock
    deal size from stock to hand[p] for p in seats
    win 0
"""
# Four cards each, with none to discard.
CRIBBAGE = """
variant "Four cards" of cribbage
replace step dealing:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    move top of stock to starter
"""
POKER = {
    "straight_flush": (40, 41_584),
    "four_of_a_kind": (624, 224_848),
    "full_house": (3_744, 3_473_184),
    "flush": (5_108, 4_047_644),
    "straight": (10_200, 6_180_020),
}


def odds(game, text, **options):
    setup = configure(load(game), options=options)
    return probability(lower(setup, [claim_from_text(setup.ruleset, text)]), 0, Weighing(None))


@pytest.mark.parametrize(("players", "figure"), [(3, "1369/4807"), (2, "4010/7429")])
def test_a_marriage_in_thousand(players, figure):
    assert odds("thousand", "odds_of_a_marriage", players=players) == Fraction(figure)


@pytest.mark.parametrize(
    ("condition", "hands"),
    [
        ("all(c.rank <= nine for c in hand[0])", 347_373_600),
        ("max(c.order for c in hand[0]) <= 8", 347_373_600),
        ("(length(s) for s in suit by length(s)) == [4, 4, 3, 2]", 136_852_887_600),
    ],
)
def test_thirteen_cards(tmp_path, condition, hands):
    assert odds(write_rules(tmp_path, DEAL), f"at end: chance {condition}") * comb(52, 13) == hands


@pytest.mark.parametrize("name", POKER)
def test_five_cards_of_poker(tmp_path, name):
    found = odds(write_rules(tmp_path, DEAL), f"at end: chance category(hand[0]) == {name}", size=5)
    assert found * comb(52, 5) == POKER[name][0]


@long_test
@pytest.mark.parametrize("name", POKER)
def test_seven_cards_of_poker(tmp_path, name):
    found = odds(
        write_rules(tmp_path, DEAL), f"at end: chance category(best_five(hand[0])) == {name}", size=7
    )
    assert found * comb(52, 7) == POKER[name][1]


@pytest.mark.parametrize(("score", "hands"), [(29, 4), pytest.param(0, 1_009_008, marks=long_test)])
def test_a_cribbage_hand(tmp_path, score, hands):
    found = odds(write_rules(tmp_path, CRIBBAGE), f"after dealing: chance worth(hand[0], false) == {score}")
    assert found * 12_994_800 == hands


def test_the_starter_is_a_jack_whatever_is_discarded():
    assert odds("cribbage", "after dealing: chance only(starter).rank == jack") == Fraction(1, 13)


@pytest.mark.parametrize("single_deal", [1, pytest.param(0, marks=long_test)])
def test_a_led_ace_wins_unless_it_is_trumped(single_deal):
    led = "old(only(hand[leader]))"
    place = f"after trick where hand_size == 1 and {led}.rank == ace and {led}.suit != trumps"
    found = odds("oh-hell", f"{place}: chance leader == old(leader)", single_deal=single_deal)
    assert found == Fraction(comb(38, 3), comb(50, 3))
