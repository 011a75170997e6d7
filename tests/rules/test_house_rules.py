"""Corners of the bundled variants and their combinations, and house rules that are not bundled."""

from pathlib import Path
from textwrap import dedent, indent

import pytest

from cardproof.check.loader import load
from cardproof.engine.examples import check_example
from support.command import cardproof
from support.rulesets import write_rules

UNLISTED = Path(__file__).parent / "unlisted"
DEAL_UP_TO_THE_TALON = "from round\n0 decline\n1 decline\n2 decline\n1 pass\n2 pass\n"
CASES = {
    "the third miss drops the holder": (
        "barrel",
        """
        given on_barrel = 1, tries = 2, score[1] = 950
        from minding_the_barrel
        expect score[1] == 760 and on_barrel == none
        """,
    ),
    "the holder gains nothing short of winning": (
        "barrel",
        """
        given on_barrel = 0, score[0] = 990
        from minding_the_barrel
        expect score[0] == 880 and tries == 1 and on_barrel == 0
        """,
    ),
    "making 120 on the barrel wins": (
        "barrel",
        """
        given on_barrel = 0, tries = 2, score[0] = 1000, score[1] = 1010
        from minding_the_barrel, winning_the_match
        expect 0 in winners and score[1] == 880
        """,
    ),
    "a failed contract ends the stay": (
        "barrel",
        """
        given on_barrel = 0, score[0] = 740
        from minding_the_barrel
        expect score[0] == 740 and on_barrel == none
        """,
    ),
    "nobody jumps over the barrel": (
        "barrel",
        """
        given score[0] = 1100
        from minding_the_barrel
        expect score[0] == 880 and on_barrel == 0
        """,
    ),
    "a bomb lifts a defender on to the barrel": (
        "barrel+bomb+four-nines",
        f"given on_barrel = 0, score[0] = 880, score[1] = 840\n{DEAL_UP_TO_THE_TALON}0 bomb\n"
        "expect score[0] == 760 and score[1] == 880 and score[2] == 60 and on_barrel == 1",
    ),
    "a bomb uses up a try": (
        "four-nines+bomb+barrel",
        f"given on_barrel = 0, score[0] = 880\n{DEAL_UP_TO_THE_TALON}0 bomb\n"
        "expect score[0] == 880 and tries == 1",
    ),
    "four aces raise the limit of a bid": (
        "four-aces",
        """
        given hand[1] = AC AD AH AS
        from auction
        1 bid 110
        2 pass
        0 bid 120
        expect legal: bid 130, pass
        """,
    ),
    "sevens add up, and an eight skips": (
        "sevens-and-eights",
        """
        given discards = 10C, hand[0] = 7C AS, hand[1] = 7H AD, hand[2] = KH KS, hand[3] = 8H QS
        from playing_out
        0 play 7C
        0 finish
        1 play 7H
        1 finish
        expect legal: finish
        2 finish
        expect count(hand[2]) == 6
        3 play 8H
        3 finish
        1 finish
        """,
    ),
    "the side pile feeds a dispute": (
        "side-pile+three-down",
        """
        given hand[0] = 8C 6C, winnings[0] = 7C 9C AC, hand[1] = 8D 6D 7D 9D KD QD
        from battle
        expect count(winnings[0]) == 10 and hand[1] == [QD]
        """,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_house_rule(case, tmp_path):
    stack, script = CASES[case]
    first, *others = stack.split("+")
    uses = f"use {', '.join(others)}\n" if others else ""
    text = f'variant "Case" of {first}\n{uses}example "case":\n{indent(dedent(script).strip(), "    ")}\n'
    ruleset = load(write_rules(tmp_path, text))
    assert check_example(ruleset, ruleset.examples["case"]) is None


def test_a_redeal_keeps_the_dealer_and_costs_no_try():
    deal = "9C 9D 9H 9S JC JD JH / QC QD QH KS 10C 10D 10H / KC KD KH QS AC AD AH"
    house_rules = ["--with=barrel", "--with=bomb", "--with=four-nines"]
    games = (
        cardproof(
            "run", "thousand", *house_rules, "--deal", deal, "--seed", seed, "--max-steps=3", "--json"
        ).json
        for seed in range(8)
    )
    game = next(game for game in games if game["decisions"][0]["chosen"] == "redeal")
    assert [decision["player"] for decision in game["decisions"][:4]] == [0, 0, 1, 2]
    assert (game["times"]["dealing"], game["times"]["minding_the_barrel"]) == (2, 0)


@pytest.mark.parametrize("path", sorted(UNLISTED.glob("*.cards")), ids=lambda path: path.stem)
def test_a_house_rule_from_a_user_s_own_folder(path):
    ruleset = load(path)
    (own,) = (example for example in ruleset.examples.values() if example.span.source.name == str(path))
    assert check_example(ruleset, own) is None
    assert cardproof("run", path, "--seed=1", "--max-steps=200").status == 0
