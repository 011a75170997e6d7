"""`x in SOURCE where C by K`, in loops and in expressions."""

import pytest

from support.outcomes import refusal, table
from support.rulesets import write_rules

# Each loop writes the order of its turns into `log`, one digit a turn.
LOGGED = """
game "Three"
use packs
players 3
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
var log: number = 0
var worth[player]: number = 0
var lead: player = 1
step note(p: player):
    log = 10 * log + number(p) + 1
main:
"""


def run(folder, *lines):
    return table(folder, LOGGED + "".join(f"    {line}\n" for line in lines))


def test_the_order_of_seats_is_fixed_on_entry(tmp_path):
    assert run(tmp_path, "for p in seats from lead:", "    lead = left(p, 2)", "    note(p)")["log"] == 231


def test_keys_are_fixed_on_entry(tmp_path):
    lines = "worth[2] = 5", "for p in seats by worth[p]:", "    worth[1] = 9", "    note(p)"
    assert run(tmp_path, *lines)["log"] == 312


def test_where_is_tested_as_each_turn_comes(tmp_path):
    lines = "worth[1] = 1", "for p in seats where worth[p] == 0:", "    worth = 0", "    worth[2] = 1"
    assert run(tmp_path, *lines, "    note(p)")["log"] == 12


def test_the_where_of_a_list_is_tested_on_entry(tmp_path):
    lines = "for p in (q for q in seats where worth[q] == 0):", "    worth = 1", "    note(p)"
    assert run(tmp_path, *lines)["log"] == 123


@pytest.mark.parametrize(
    ("keys", "order"),
    [("worth[p]", 231), ("lowest worth[p]", 231), ("p == 0", 123), ("worth[p] then lowest p", 123)],
)
def test_ties_keep_the_order_of_the_source(tmp_path, keys, order):
    assert run(tmp_path, f"for p in seats from lead by {keys}:", "    note(p)")["log"] == order
    assert run(tmp_path, f"note(best p in seats from lead by {keys})")["log"] == order // 100


def test_an_item_whose_key_has_no_value_goes_last_if_it_qualifies_later(tmp_path):
    loop = "for p in seats where count(hand[p]) == 1 by lowest only(hand[p]).order:"
    lines = "move AS to hand[1]", "move KS to hand[2]", loop, "    move JH to hand[0]", "    note(p)"
    assert run(tmp_path, *lines)["log"] == 321


def test_a_key_without_a_value_fails_if_its_item_qualifies(tmp_path):
    played = run(tmp_path, "for p in seats by only(hand[p]).order:", "    note(p)")
    assert (played.failure, played["log"]) == ("`hand[p]` is not exactly one", 0)


def test_a_where_of_a_sorted_loop_is_not_tested_early(tmp_path):
    loop = "for p in seats where p == 0 or (top of table).rank == jack by worth[p]:"
    assert run(tmp_path, loop, "    move JH to table", "    note(p)")["log"] == 123


@pytest.mark.parametrize(
    ("selector", "order"),
    [
        ("stock", "JH JS QH QS KH KS AH AS"),
        ("stock by c.order", "AH AS KH KS QH QS JH JS"),
        ("stock by c.suit then lowest c.order", "JS QS KS AS JH QH KH AH"),
        ("stock where count(table) < 3", "JH JS QH"),
        ("[KS, JH]", "KS JH"),
    ],
)
def test_a_loop_over_cards(tmp_path, selector, order):
    assert run(tmp_path, f"for c in {selector}:", "    move c under table")["table"] == order


def test_a_loop_sees_the_cards_that_were_there_on_entry(tmp_path):
    lines = "move top 2 of stock to table", "for c in table:", "    move all of table to hand[0]"
    played = run(tmp_path, *lines, "    move top of stock to table", "    log += 1")
    assert (played["log"], played["hand[0]"]) == (2, "JH JS QH")


def test_ties_in_a_pile_go_from_the_top_and_in_a_set_from_the_lowest_card(tmp_path):
    lines = "move all of [AH, AS] to hand[0]", "move all of [KS, KH] to table"
    picks = "move (best c in hand[0] by c.order) to hand[1]", "move (best c in table by c.order) to hand[1]"
    assert run(tmp_path, *lines, *picks)["hand[1]"] == "KS AH"


def test_the_ends_of_a_range_are_fixed_on_entry(tmp_path):
    lines = "worth = 3", "for n in 1 to worth[0]:", "    worth[0] += 1", "    log = 10 * log + n"
    assert run(tmp_path, *lines)["log"] == 123
    assert run(tmp_path, "worth = 2", "repeat worth[0]:", "    worth[0] += 1", "    log += 1")["log"] == 2


def test_a_let_keeps_its_value(tmp_path):
    played = run(tmp_path, "let c = top of stock", "move c to hand[0]", "move c to hand[1]")
    assert (played["hand[0]"], played["hand[1]"]) == ("", "JH")


def test_one_list_can_be_gone_through_twice_at_once(tmp_path):
    rules = """
        var pairs: number = 0
        def pairs_in(cs: cards) = count(a for a in cs for b in cs where a != b and a.rank == b.rank) / 2
        main:
            move top 5 of stock to table
            pairs = pairs_in(table)
        """
    assert table(tmp_path, rules)["pairs"] == 2


def test_a_list_whose_order_cannot_be_kept_is_refused(tmp_path):
    rules = LOGGED + "    for n in (c.order + k for c in stock for k in [1, 2]):\n        log = n\n"
    assert refusal(write_rules(tmp_path, rules)).title == "cannot go through this list in order"
