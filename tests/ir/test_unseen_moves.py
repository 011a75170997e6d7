"""`check` warns where the legal moves would give cards away."""

from pathlib import Path

import pytest

from cardproof.ir.unseen_moves import unseen_moves
from support.command import cardproof
from support.rulesets import tiny_program, write_rules

BLIND_DRAW = Path(__file__).parent / "lower" / "choices" / "blind-draw.cards"
RULES = """
zone held[p: player]: pile, seen by left(p)
var leader: player = 0
action take(p, {parameters}):
    leader = left(p)
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    turn top of stock face up
    {before}
    for p in seats from leader:
        p may take
    win 0
"""


def test_check_warns_with_the_fix(tmp_path):
    outcome = cardproof("check", BLIND_DRAW, "--json")
    (warning,) = outcome.json["warnings"]
    assert (outcome.status, warning["code"], warning["line"]) == (0, "W002", 7)
    assert "`blind card in …`" in warning["hint"]
    mended = write_rules(tmp_path, BLIND_DRAW.read_text().replace("card in", "blind card in"))
    assert cardproof("check", mended, "--json").json["warnings"] == []


@pytest.mark.parametrize(
    ("parameters", "before", "warns"),
    [
        ("card in hand[p]", "", False),
        ("card in hand[p] + table", "", False),
        ("card in deck where card not in hand[left(p)]", "", False),
        ("card in held[right(p)]", "", False),
        ("card in stock where card.face_up", "", False),
        ("card in stock", "show stock", False),
        ("card in stock", "show stock\n    shuffle stock", True),
        ("card in held[p]", "", True),
        ("q in seats where q != p, card in hand[q]", "", True),
        ("card in table + stock", "", True),
        ("card in deck where card in hand[left(p)]", "", True),
        ("cs in 2 of hand[left(p)]", "", True),
        ("cs in count(table) of hand[p] + hand[left(p)]", "", True),
    ],
)
def test_which_choices_give_cards_away(tmp_path, parameters, before, warns):
    program = tiny_program(tmp_path, RULES.format(parameters=parameters, before=before))
    assert bool(list(unseen_moves(program))) == warns
