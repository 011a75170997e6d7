"""The library of melds with two packs and jokers, which Gin Rummy does not have."""

from support.command import cardproof
from support.rulesets import write_rules

RULES = """
game "Two packs"
use melds
players 2
pack jokers: ace in each suit, two to king in each suit, joker
pack 2 of jokers in stock
zone stock: pile, hidden
zone hand: set, public
main:
    win nobody
"""
HANDS = {
    "5H 6H 7H": (True, 0),
    "5H 5H 7H": (False, 17),
    "5H 5H 5S": (True, 0),
    "5H JK 7H": (True, 0),
    "5H JK 8H": (False, 23),
    "5H JK JK 8H": (True, 0),
    "QH KH AH": (False, 21),
    "AH 2H 3H 4H 5H 6H 7H": (True, 0),
    "5H 5H 6H 6H 7H 7H": (False, 0),
    "2C 2D JK QS KS": (False, 4),
    "9C JK": (False, 19),
}


def test_melds_and_deadwood(tmp_path):
    examples = "".join(
        f'example "{hand}":\n    given hand = {hand}\n'
        f"    expect is_meld(hand) == {str(is_meld).lower()} and deadwood(hand) == {deadwood}\n"
        for hand, (is_meld, deadwood) in HANDS.items()
    )
    results = cardproof("test", write_rules(tmp_path, RULES + examples), "--json").json["results"]
    assert [result["passed"] for result in results] == [True] * len(HANDS)
