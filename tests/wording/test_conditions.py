"""A name that is true or false reads well without a `wording`, and so does its denial."""

from cardproof.check.loader import load
from cardproof.wording import nouns
from cardproof.wording.lexicon import Lexicon
from cardproof.wording.terms import Terms
from support.rulesets import tiny_program, write_rules

OF_A_SEAT = {
    "married": ("seat 1 is married", "seat 1 is not married"),
    "forced_to_draw": ("seat 1 is forced to draw", "seat 1 is not forced to draw"),
    "doubled_by_all": ("seat 1 is doubled by all", "seat 1 is not doubled by all"),
    "folded": ("seat 1 has folded", "seat 1 has not folded"),
    "made": ("seat 1 has made it", "seat 1 has not made it"),
    "made_a_bid": ("seat 1 has made a bid", "seat 1 has not made a bid"),
    "contract_made": ("seat 1's contract is made", "seat 1's contract is not made"),
    "cards_shown": ("seat 1's cards are shown", "seat 1's cards are not shown"),
    "hand_empty": ("seat 1's hand is empty", "seat 1's hand is not empty"),
    "has_passed": ("seat 1 has passed", "seat 1 has not passed"),
    "is_finished": ("seat 1 is finished", "seat 1 is not finished"),
    "sits_out": ("seat 1 sits out", "seat 1 does not sit out"),
    "four_nines": ("seat 1 has four nines", "seat 1 does not have four nines"),
    "flush": ("seat 1 has a flush", "seat 1 does not have a flush"),
    "vulnerable": ("seat 1 is vulnerable", "seat 1 is not vulnerable"),
}
ALONE = {
    "given_up": ("somebody has given up", "nobody has given up"),
    "has_knocked": ("somebody has knocked", "nobody has knocked"),
    "bidding": ("the bidding is under way", "the bidding is not under way"),
    "is_open": ("it is open", "it is not open"),
    "match_over": ("the match is over", "the match is not over"),
    "shuffled": ("“shuffled” applies", "“shuffled” does not apply"),
}


def clauses(folder, declaration, names, *arguments):
    declared = "".join(f"{declaration.format(name)}\n" for name in names)
    ruleset = load(write_rules(folder, f"{declared}main:\n    win 0\n"))
    said = Lexicon(ruleset).clause
    return {
        name: tuple(said(ruleset.values[name], arguments, holds) for holds in (True, False)) for name in names
    }


def test_what_is_said_of_a_seat(tmp_path):
    assert clauses(tmp_path, "var {}[player]: bool", OF_A_SEAT, nouns.seat(1)) == OF_A_SEAT


def test_a_name_with_no_subject(tmp_path):
    assert clauses(tmp_path, "var {}: bool", ALONE) == ALONE


def test_an_option_is_nobodys_deed(tmp_path):
    said = clauses(tmp_path, "option {}: bool = true", ["doubled"])
    assert said == {"doubled": ("the option “doubled” is on", "the option “doubled” is off")}


def test_conditions_that_are_added_up_are_counted(tmp_path):
    rules = "var n: number\nmain:\n    shuffle stock\n    deal 1 from stock to table\n"
    rules += "    n = number(count(stock) == 0) + number(count(table) == 0)\n    win seat(n)\n"
    program = tiny_program(tmp_path, rules)
    total = next(value for node in program.nodes for _, value in getattr(node, "changes", ()) if value.args)
    said = Terms(program).quantity(total)
    assert said.startswith("the number that hold out of “") and "“the stock has no cards”" in said
