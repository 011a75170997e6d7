"""An example's `dealt` line."""

import pytest

from cardproof.check.loader import load
from cardproof.engine.examples import check_example
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import write_rules

RULES = """
var n: number
action lay(p, card in hand[p]):
    move card to table
step dealing:
    move all of deck to stock
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
step to_a_jack:
    shuffle table
    shuffle stock
    while (top of stock).rank != jack:
        move top of stock to table
    move top of stock to hand[0]
step by_lot:
    shuffle stock
    let p = random q in seats
    deal 1 from stock to hand[p]
main:
    repeat 2:
        dealing
        0 chooses lay
    win 0
example "It":
"""


def difference(tmp_path, lines):
    ruleset = load(write_rules(tmp_path, RULES + "".join(f"    {line}\n" for line in lines.split("; "))))
    found = check_example(ruleset, ruleset.examples["It"])
    return found and found.message


@pytest.mark.parametrize(
    "lines",
    [
        "dealt hand[0] = AS KH, hand[1] = JH, stock = QS; expect hand[0] == AS KH; "
        "expect JH in hand[1] and top of stock == QS",
        "dealt hand[0] = AS, AH; 0 lay AS; dealt hand[0] = KS JS; expect legal: lay KS, lay JS",
        "dealt hand[0] = AS AH; 0 lay AS; expect legal: lay JH, lay QH",
        "from dealing, dealing; dealt hand[0] = AS AH; dealt hand[1] = AS AH; expect hand[1] == AS AH",
        "from to_a_jack; dealt table = AS KH QS, hand[0] = JS; expect table == QS KH AS",
        "from by_lot; dealt hand[1] = AS; random 1; expect AS in hand[1]",
    ],
)
def test_the_shuffle_falls_as_the_line_says(tmp_path, lines):
    assert difference(tmp_path, lines) is None


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("dealt hand[0] = AS KH QH", "`hand[0]` gets only 2 cards from this shuffle before anyone moves"),
        ("dealt hand[0] = AS; dealt hand[0] = AH", "these cards are not shuffled before the next move"),
        (
            "given hand[1] = AS; from by_lot; dealt hand[0] = KH AS",
            "`AS` is not among the cards that are shuffled",
        ),
    ],
)
def test_a_deal_that_cannot_be_fails_the_example(tmp_path, lines, message):
    assert difference(tmp_path, lines) == message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("dealt n = 1", "cards are dealt to a zone"),
        ("dealt hand[0] = top of stock", "no written card"),
        ("dealt hand[0] = AS, hand[1] = AS", "more often than it is in the pack"),
        ("dealt hand[0] = AS, hand[0] = AH", "given twice"),
        ("dealt hand[0] = 2C", "not in this pack"),
    ],
)
def test_a_wrong_line_is_refused(tmp_path, lines, words):
    with pytest.raises(CardproofError, match=words):
        difference(tmp_path, lines)


def test_a_given_hand_that_the_steps_gather_is_pointed_to_dealt(tmp_path):
    assert "write `dealt hand[0] = …`" in difference(tmp_path, "given hand[0] = AS; 0 lay AS")
    assert "dealt" not in difference(tmp_path, "given hand[0] = AS; from by_lot; expect n == 1")
