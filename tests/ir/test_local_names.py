"""`let` in defs and in blocks, and zones and lists as arguments."""

import pytest

from cardproof.ir.printer import show_program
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


@pytest.mark.parametrize(
    ("cards", "order"),
    [
        ("table", "QS QH JS JH"),
        ("hand[0]", "KH AH"),
        ("(c for c in table where c.suit != (top of stock).suit)", "QH JH"),
        ("(c for c in table by lowest c.order)", "JS JH QS QH"),
        ("(c for c in deck where c not in table by weight[c] then count(hand[0]) * c.order)", "KH AH AS KS"),
        ("(c for p in seats for c in hand[p] where any(c.suit == d.suit for d in stock))", "KS"),
        ("hand[1] + table + hand[0]", "KS QS QH JS JH KH AH"),
        ("top count(hand[0]) of table", "QS QH"),
        ("best g in 2 of table by sum(c.order + weight[c] for c in g)", "QH QS"),
        ("(partner[c] for c in hand[0])", "AS JH"),
    ],
)
@pytest.mark.parametrize("keeping", ["let cs = {}\n    scatter\n    lay(cs)", "scatter_and_lay({})"])
def test_a_list_of_cards_stays_as_it_was(tmp_path, cards, order, keeping):
    rules = f"""
zone row: pile, public
var weight[card]: number = 0
var partner[card]: card = JH
step scatter:
    weight = 0
    partner = KS
    move all of deck to hand[1]
step lay(cs: cards):
    for c in cs:
        move c under row
step scatter_and_lay(cs: cards):
    scatter
    move all of cs to row
main:
    repeat 4:
        move top of stock to table
    move all of [KH, AH] to hand[0]
    move KS to hand[1]
    weight[KH] = 1
    partner[KH] = AS
    {keeping.format(cards)}
"""
    assert table(tmp_path, rules)["row"] == order


@pytest.mark.parametrize(
    ("groups", "order"),
    [
        ("2 of table where count(g) + n > 0 and sum(c.order for c in g) == 3", "JH QH JH QS JS QH JS QS"),
        ("1 to 2 of [JH, JS] by count(g)", "JH JS JH JS"),
        ("(split h in 2 of table where all(c.suit == d.suit for c in h for d in h))", "JH QH JS QS"),
        ("(h for h in 1 of table where count(table) == 4) by lowest sum(c.order for c in g)", "JH JS QH QS"),
        ("[hand[0] + AS, table - [JH, JS]]", "AS QH QS"),
        ("([c, AS] for c in table where c.rank == jack)", "JS AS JH AS"),
    ],
)
def test_a_loop_over_groups_takes_those_that_there_were(tmp_path, groups, order):
    rules = f"""
main:
    repeat 4:
        move top of stock to table
    for g in {groups}:
        move all of table to stock
        for c in g:
            show c
"""
    t = table(tmp_path, N + rules)
    assert " ".join(entry[5:] for entry in t.game.view(0).log if entry.startswith("show")) == order


def test_a_list_of_numbers_stays_as_it_was(tmp_path):
    rules = """
    let orders = (c.order + n for c in hand[0] where c.rank == queen)
    let some = (k * count(hand[1]) for k in 1 to count(stock))
    n = 5
    move all of deck to table
    n = 100 * sum(orders) + sum(some)
"""
    assert table(tmp_path, N + DEALT + rules)["n"] == 220


def test_the_order_of_a_stored_pile_is_noted_only_if_it_is_used(tmp_path):
    t = table(tmp_path, "main:\n    let cs = stock\n    move all of cs to hand[0]\n")
    assert "position" not in "".join(show_program(t.program)).lower()
    t = table(tmp_path, "main:\n    let cs = stock\n    move all of cs to table\n")
    assert "position" in "".join(show_program(t.program)).lower()


GIVING = """
step give(p: player, cs: cards):
    move all of cs to hand[p]
    move top of stock under table
main:
    deal 2 from stock to table
    move AH to hand[1]
    give(1, table)
"""


@pytest.mark.parametrize(
    ("reading", "value"),
    [
        ("count(hand[p] - old(hand[p]))", 2),
        ("count(old(hand[p]) + old(table))", 3),
        ("(first c in old(stock)).order", 2),
        ("old(count(c for c in cs where c in table))", 2),
        ("count(g for g in 2 of deck where all(c in old(table) for c in g))", 1),
        ("sum(count(old(d for d in stock where d.suit == c.suit)) for c in hand[p])", 7),
        ("sum(old(count(hand[q]) + 1 for q in seats))", 3),
    ],
)
def test_an_old_list_is_as_it_was_when_the_step_started(tmp_path, reading, value):
    t = table(tmp_path, f"{GIVING}claim c:\n    after give(p, cs): max {reading}\n")
    assert t.readings("c") == (value, value)


@pytest.mark.parametrize(
    "watcher",
    [
        "claim c:\n    after give: all(old(count(g)) == 2 for g in 2 of table)\n",
        "claim c:\n    after give: all(old(count(g)) == 1 for g in [table + []])\n",
        "tally t: number = 0\n    after give:\n        let cs = table\n        t = old(count(cs))\n",
    ],
)
def test_a_list_of_today_cannot_go_inside_old(tmp_path, watcher):
    title = refusal(write_rules(tmp_path, GIVING + watcher)).title
    assert title == "`old` cannot depend on a list that is named later"
