"""`let` in defs and in blocks, and zones and lists as arguments."""

import pytest

from support.outcomes import refusal, table
from support.rulesets import write_rules

N = "var n: number = 0\n"
DEALT = "main:\n    deal 2 from stock to hand[p] for p in seats\n"


def test_lets_in_a_def_build_on_each_other(tmp_path):
    rules = """
def worth(cs: cards):
    let high = (c for c in cs where c.rank >= king)
    let k = count(high)
    let k = 10 * k
    0 if k == 0
    otherwise k + count(a for a in high for b in high where a.order < b.order)
main:
    n = 100 * worth(stock) + worth(table)
"""
    assert table(tmp_path, N + rules)["n"] == 4400


@pytest.mark.parametrize(("case", "failure"), [("n == 0", None), ("n == 1", "`table` is empty")])
def test_a_fault_in_a_let_counts_only_if_it_is_used(tmp_path, case, failure):
    rules = f"""
def worth:
    let card = top of table
    let order = card.order
    7 if {case}
    otherwise order
main:
    n = worth
"""
    assert table(tmp_path, N + rules).failure == failure


def test_a_fault_in_a_let_counts_only_for_the_items_that_use_it(tmp_path):
    rules = """
def share(c: card):
    let part = 12 / (c.order - 1)
    0 if c.rank == jack
    otherwise part
main:
    n = sum(share(c) for c in stock)
"""
    assert table(tmp_path, N + rules)["n"] == 2 * (12 + 6 + 4)


@pytest.mark.parametrize("word", ["let", "together", "zone", "pile"])
def test_the_words_are_still_names(tmp_path, word):
    rules = f"""
option pace: {word} | other = {word}
def twice({word}: number):
    {word} + {word} if {word} in [1, 2]
    otherwise {word}
action {word}(p):
    let {word} = p
    n += twice(2) + number(pace == other)
    {word} may rest
action rest(p):
    n += 1
main:
    {word}(0)
    1 chooses {word}
"""
    assert table(tmp_path, N + rules).play("decline", word, "rest")["n"] == 9


def test_a_variable_and_a_step_may_be_called_together(tmp_path):
    rules = "var together[player]: number = 0\nstep together:\n    together[1] += 2\nmain:\n    together\n"
    assert table(tmp_path, rules)["together[1]"] == 2


def test_a_kind_called_zone_keeps_its_name(tmp_path):
    rules = "kind zone: near | far\nstep go(z: zone):\n    n = number(z)\nmain:\n    go(far)\n"
    assert table(tmp_path, N + rules)["n"] == 1


def test_a_step_moves_cards_between_the_zones_that_it_is_given(tmp_path):
    rules = """
var turn: player = 1
def uppermost(source: pile) = top of source
step refill(source: pile, target: zone):
    turn = left(turn)
    move uppermost(source) to target
    deal 1 from source to target
after refill(source, target):
    n = 10 * n + count(target)
main:
    refill(stock, hand[turn])
    refill(stock, table if turn == 0 else hand[0])
    refill(table, hand[left(turn)] if n > 99 else hand[turn])
"""
    t = table(tmp_path, N + rules)
    assert (t["hand[0]"], t["hand[1]"], t["table"], t["n"]) == ("", "JH JS QH QS", "", 224)


def test_an_action_chooses_from_the_zone_that_it_is_given(tmp_path):
    rules = "action take(p, source: zone, card in source):\n    move card to table\n"
    t = table(tmp_path, rules + DEALT + "    0 chooses take(hand[0])\n    0 chooses take(table)\n")
    assert t.legal == ["take JH", "take QH"]
    assert t.play("take QH").legal == ["take QH"]


def test_a_set_is_no_pile(tmp_path):
    rules = "step mix(source: pile):\n    shuffle source\nmain:\n    mix(hand[0])\n"
    assert refusal(write_rules(tmp_path, rules)).title == "this is a zone, but a pile is needed"


def test_a_list_of_players_stays_as_it_was(tmp_path):
    rules = """
    move all of hand[0] to table
    let holders = (p for p in seats where count(hand[p]) > 0)
    move all of table to hand[0]
    win holders
"""
    assert table(tmp_path, DEALT + rules).game.winners == [1]
