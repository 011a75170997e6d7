"""The published record deals, to the card and the trick, and the deal that never ends.

A hand is written top card first, with `-` for any plain card. The first hand leads.
"""

import pytest

from support.command import cardproof

RECORDS = {
    "Paulhus 1999": ("------------KAQ----J------ / -JQQK---K----JK--QA-A-JA--", 4791, 670),
    "Rucklidge 2014": ("-J------Q------AAA-----QQ- / K----JA-----------KQ-K-JJK", 7959, 1122),
    "Nessler 2022": ("---AJ--Q---------QAKQJJ-QK / -----A----KJ-K--------A---", 8344, 1164),
}
# Casella and others 2024, arXiv 2403.13855.
ENDLESS = "---K---Q-KQAJ-----AAJ--J-- / ----------Q----KQ-J-----KA"


def run(hands):
    unused = {rank: [rank + suit for suit in "CDHS"] for rank in "JQKA"}
    unused["-"] = [f"{rank}{suit}" for rank in range(2, 11) for suit in "CDHS"]
    deal = " ".join(unused[sign].pop() if sign in unused else sign for sign in hands.replace(" ", ""))
    outcome = cardproof("run", "beggar-my-neighbour", "--deal", deal, "--json")
    assert outcome.status == 0, outcome.stderr
    return outcome.json


@pytest.mark.parametrize("finder", RECORDS)
def test_record(finder):
    hands, cards, tricks = RECORDS[finder]
    game = run(hands)
    assert (game["status"], game["times"]["lay"], game["times"]["trick"]) == ("finished", cards, tricks)


def test_the_deal_that_never_ends():
    game = run(ENDLESS)
    assert (game["status"], game["loop"]["period"]["trick"]) == ("loops", 62)
