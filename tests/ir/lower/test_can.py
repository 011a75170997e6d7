"""`p can`, with arguments that are left open and with several cards."""

import pytest

from cardproof.engine.game import Game
from cardproof.prove.results import Method
from support.deciding import tiny_verdicts
from support.rulesets import tiny_program

RULES = """
replace pack 2 of tiny in stock
action give(p, card in hand[p], q in seats where q != p or card.suit == spades):
    move card to hand[q]
duty jacks_first on give(p, card):
    if able: card.rank == jack
action meld(p, cs in 2 to 3 of hand[p] where all(c.rank == jack for c in cs)):
    move all of cs to table
action pass(p, card in hand[p], n: number):
    move card to table
main:
    deal 5 from stock to hand[0]
"""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("0 can give(_, _)", True),
        ("1 can give(_, _)", False),
        ("0 can give(JH)", True),
        ("0 can give(JH, 0)", False),
        ("0 can give(_, 0)", True),
        ("0 can give(QH)", False),
        ("0 can give(QH, _)", False),
        ("0 can pass(3)", True),
        ("0 can pass(_, 3)", True),
        ("0 can pass(AS, 3)", False),
        ("0 can meld(_)", True),
        ("0 can meld([JS, JH])", True),
        ("0 can meld([JH, JS, JH])", True),
        ("0 can meld([JH, JH, JH])", False),
        ("0 can meld([JH])", False),
        ("0 can meld([JH, QH])", False),
        ("0 can meld(c for c in hand[0] where c.suit == spades)", True),
        ("0 can meld(c for c in hand[0] where c.rank == jack)", False),
        ("0 can meld(table)", False),
    ],
)
@pytest.mark.parametrize("sizes", ["2 to 3", "2 to count(hand[p]) - 2"])
def test_with_two_of_each_jack_and_a_queen(tmp_path, sizes, question, answer):
    program = tiny_program(tmp_path, f"{RULES.replace('2 to 3', sizes)}    win (0 if {question} else 1)\n")
    assert Game(program).winners == [0 if answer else 1]


def test_one_copy_cannot_be_named_twice(tmp_path):
    rules = RULES.replace("2 of tiny", "3 of tiny") + "    let k = first c in hand[0]\n"
    questions = "0 can meld([JH, k, JH]) and not 0 can meld([JH, k, k])"
    assert Game(tiny_program(tmp_path, f"{rules}    win (0 if {questions} else 1)\n")).winners == [0]


@pytest.mark.parametrize("sizes", ["1 to 2", "1 to 10"])
@pytest.mark.parametrize(("excuse", "verdict"), [("", "proved"), (" and card.suit == hearts", "refuted")])
def test_a_card_either_captures_or_is_laid(tmp_path, sizes, excuse, verdict):
    rules = f"""
    replace pack 2 of tiny in stock
    action capture(p, card in hand[p], cs in {sizes} of table where sum(c.order for c in cs) == card.order):
        move all of cs + card to hand[1]
    action lay(p, card in hand[p]):
        move card to table
    duty must_capture on lay(p, card):
        must: not p can capture(card, _){excuse}
    main:
        shuffle stock
        deal 3 from stock to table
        deal 2 from stock to hand[0]
        0 chooses capture or lay
        win 0
    """
    methods = frozenset([Method.RANDOM_PLAY, Method.CEGIS])
    assert tiny_verdicts(tmp_path, rules, "never_stuck", methods=methods) == [verdict]


def test_a_ruleset_keeps_its_own_underscore(tmp_path):
    program = tiny_program(tmp_path, f"def _ = QH\n{RULES}    win (0 if 0 can give(_, 1) else 1)\n")
    assert Game(program).winners == [1]
