"""What `cardproof test` does with an example, and what it says when one differs."""

from textwrap import indent

import pytest

from support.command import cardproof
from support.rulesets import write_rules

RULES = """
var plays: number = 0

action play(p, card in hand[p]):
    move card to table
    plays += 1

duty follow on play(p, card) when count(table) > 0:
    if able: card.suit == (top of table).suit

step draw(p: player):
    shuffle stock
    move top of stock to hand[p]

step giving_up:
    stop exchange

step spinning:
    while true:
        plays = 1

step exchange:
    for p in seats:
        p chooses play

main:
    deal 2 from stock to hand[p] for p in seats
    exchange
    win 1
"""
HANDS = "given hand[0] = AH JS, hand[1] = KH QS; from exchange; "


def with_example(folder, script, rules=RULES):
    lines = indent("\n".join(script.split("; ")), "    ")
    return write_rules(folder, f'{rules}\nexample "It":\n{lines}\n')


@pytest.mark.parametrize(
    "script",
    [
        HANDS
        + "expect legal: play JS, play AH; 0 play A♥; expect illegal: play QS; 1 play KH; expect plays == 2",
        "given table = QS AH, plays = 7; from draw(0); expect top of table == QS and plays == 7",
        "given hand[0] = JH; from draw(1); expect hand[1] == [JS] and count(stock) == 6",
        "given stock = AS JH; from draw(0), draw(1); expect JH in hand[1] and stock == []",
        "given hand[0] = (c for c in deck where c.suit == hearts); from draw(1); expect count(hand[0]) == 4",
        "given hand[0] = JH, KH AS; from draw(1); expect hand[0] == AS, JH K♥",
        "from giving_up, draw(0); expect times(draw) == 0",
        "0 play JH; 1 play JS; expect 1 in winners and times(play in exchange) == 2",
    ],
)
def test_an_example_that_holds(tmp_path, script):
    outcome = cardproof("test", with_example(tmp_path, script))
    assert "1 passed, 0 failed" in outcome.stdout
    assert outcome.status == 0


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (HANDS + "1 play KH", "it is seat 0's turn, not seat 1's; the legal moves are play JS, play AH"),
        (HANDS + "0 play AH; 1 play QS", "`play QS` is forbidden by `follow`; the legal moves are play KH"),
        (HANDS + "expect legal: play AH, play KH", "`play KH` is not on offer; `play JS` is legal too"),
        (HANDS + "expect illegal: play KH, play AH", "`play AH` is legal"),
        (HANDS + "0 play AH; 1 play KH; 0 play JS", "play is over before `play JS`"),
        (HANDS + "0 play AH; 1 play KH; expect illegal: play JS", "play is over, and nobody has a move"),
        (
            HANDS + "0 play AH; 1 play KH; expect table == AH KH",
            "expected `table == AH KH`, but table is KH AH",
        ),
        (
            HANDS + "expect plays == 0 and count(table) > 0",
            "expected `count(table) > 0`, but count(table) is 0",
        ),
        (HANDS + "expect top of table != AH", "`top of table != AH` has no value: `table` is empty"),
        ("0 play JH; 1 play JS; expect 0 in winners", "expected `0 in winners`, but winners is [1]"),
        ("given stock = []; from draw(0); expect true", "the rules cannot go on: `stock` is empty"),
        ("given hand[0] = AH; from exchange; 0 play AH", "the rules cannot go on: `p` has no legal move"),
        ("from spinning; expect plays == 1", "play runs on without ever coming to a choice or an end"),
    ],
)
def test_an_example_that_differs(tmp_path, script, message):
    outcome = cardproof("test", with_example(tmp_path, script), "--json")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["passed"]) == (1, False)
    assert result["message"].startswith(message)


def test_a_difference_is_told_with_its_line(tmp_path):
    path = with_example(tmp_path, HANDS + "expect plays == 1")
    line = len(path.read_text().splitlines())
    told = cardproof("test", path).stdout
    assert "expected `plays == 1`, but plays is 0" in told
    assert f"tiny.cards:{line}:" in told


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("given hand[0] = AH, table = AH; expect true", "`AH` is given more often than it is in the pack"),
        ("given hand[0] = AH 2C; expect true", "`2C` is not in this pack"),
        ("given hand[0] = AH, hand[0] = KH; expect true", "`hand[0]` is given twice"),
        ("given hand[2] = AH; expect true", "there is no seat 2"),
        (HANDS + "expect illegal: plya AH", "did you mean `play`?"),
    ],
)
def test_a_wrong_example_is_bad_input(tmp_path, script, message):
    outcome = cardproof("test", with_example(tmp_path, script))
    assert outcome.status == 2
    assert message in outcome.stderr


def test_copies_of_a_face_are_different_cards(tmp_path):
    rules = 'variant "Two packs" of rote-neun\ndefault players = 5'
    path = with_example(
        tmp_path, "given hand[0] = 9H 9H, discards = 7C; from turn(0); expect hand[0] == 9H 9H", rules
    )
    assert cardproof("test", path, "--json").json["results"][-1]["passed"]


def test_a_variant_shows_which_examples_it_breaks(tmp_path):
    game = with_example(tmp_path, HANDS + "0 play AH; expect legal: play KH")
    free = write_rules(tmp_path, 'variant "Free" of tiny\ndrop duty follow\n', "free")
    short = write_rules(
        tmp_path, 'variant "Short" of tiny\nreplace pack tiny: jack to king in each suit\n', "short"
    )
    for variant, message in [(free, "`play QS` is legal too"), (short, "`AH` is not in this pack")]:
        outcome = cardproof("test", game, "--with", variant, "--json")
        assert (outcome.status, outcome.json["results"][0]["message"]) == (1, message)
