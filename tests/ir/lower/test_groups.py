"""Lists of cards as values: `+`, `-`, `top N of`, groups, `split`, and lists as keys."""

import pytest

from cardproof.ir.wellformed import violations
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError
from support.outcomes import refusal, table
from support.rulesets import write_rules

# The stock is left as KH KS AH AS, from the top, and the table as QS JS.
RULES = """
zone out: pile, public
var n: number = 0
var two_cards: number = 2
var nowhere: card?
def value(cs: cards) = sum(c.order for c in cs)
def is_pair(cs: cards) = all(c.rank == d.rank for c in cs for d in cs)
def alike(c: card, cs: cards) = count(d for d in cs where d.rank == c.rank)
def kickers(cs: cards) = (c.order for c in cs by alike(c, cs) then c.order)
def pairs(cs: cards) = split g in 2 of cs where is_pair(g)
main:
    move all of [JH, QH] to hand[0]
    move all of [QS, JS] to table
    """


def played(folder, statement, rules=RULES):
    found = table(folder, f"{rules}{statement}\n    win 0\n")
    assert violations(found.program) == []
    return found


@pytest.mark.parametrize(
    ("cards", "listed"),
    [
        ("table + hand[0]", "QS JS JH QH"),
        ("AS + table + stock", "AS QS JS KH KS AH"),
        ("hand[0] + nowhere + QH", "JH QH"),
        ("[AS, nowhere] + [KH, AS]", "AS KH"),
        ("(c for c in stock by c.order) + table", "AH AS KH KS QS JS"),
        ("(c for c in table + hand[0] by c.order)", "QS QH JS JH"),
        ("stock - KS", "KH AH AS"),
        ("deck - stock - hand[0] - none", "JS QS"),
        ("AS - stock", ""),
        ("top 3 of stock", "KH KS AH"),
        ("top two_cards of table + top 0 of stock", "QS JS"),
        ("(first g in 2 of table)", "JS QS"),
        ("(first g in 1 to 3 of deck where value(g) == 5)", "JH AH"),
        ("(best g in 0 to 9 of stock by value(g) mod 7)", "KH KS"),
        ("(best g in two_cards + 1 of table + stock by lowest value(g))", "JS QS KH"),
        ("(best g in 3 of table by value(g))", ""),
        ("(best g in 3 of stock + QS + JS - AS by kickers(g))", "QS KH AH"),
        ("(best g in (a + b for a in 1 of table for b in 2 of stock) by value(g))", "QS AH AS"),
        ("[first c in (c for d in hand[0] for c in stock where c.order + d.order > 4)]", "AH"),
        ("only(g for g in 2 of hand[0])", "JH QH"),
        ("deck - pairs(deck - AS)", "AH AS"),
        ("(first g in pairs(stock) where AH in g)", "AH AS"),
        ("stock - (split g in 3 of stock)", "AS"),
        ("stock - (split g in 3 of stock by value(g))", "KS"),
        ("stock - (split g in 1 of stock by lowest value(g) - 3)", "AH AS"),
        ("stock - (g for g in 2 of stock where value(g) == 8)", "KH KS"),
        ("(first g in [table, [AS]] where count(g) == 2)", "JS QS"),
    ],
)
def test_a_list_of_cards(tmp_path, cards, listed):
    assert played(tmp_path, f"move all of {cards} to out")["out"] == listed


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("count(g for g in 0 to 99 of deck)", 256),
        ("count(g for g in -3 to two_cards of stock)", 11),
        ("count(g for g in 3 to 2 of stock)", 0),
        ("count(g for g in 2 to 5 of hand[0] + table where value(g) == 3)", 4),
        ("sum(value(g) for g in 2 of stock)", 42),
        ("max(value(g) for g in 3 of stock + table)", 11),
        ("min(max(c.order for c in g) for g in 3 of deck)", 2),
        ("max(value(a) * value(b) for a in 1 of table for b in 2 of stock)", 16),
        ("count(h for g in 3 of stock for h in 2 of g)", 12),
        ("count(pairs(deck))", 4),
        ("count(split g in 0 to 2 of stock)", 4),
        ("count(split g in 0 to 2 of stock where max(c.order for c in g) == 4 by count(g) - 1)", 2),
        ("number([AS, AH] in pairs(stock)) + 2 * number([AS] in pairs(stock))", 1),
        ("number(stock - KH == [AS, KS, AH]) + 2 * number(stock - KH == [AS, KS])", 1),
        ("count(g for g in 2 of stock where g in [[AS, AH], top 2 of stock, table])", 2),
        ("count(c for c in deck where c in (c for g in pairs(stock - AS) for c in g))", 2),
        ("count(p for p in [1] + seats where p == left(0))", 2),
        ("sum([1, 2] + (1 to two_cards) + [2])", 8),
        ("number([1, 2] < [1, 2, -5]) + 2 * number([2] <= [1, 9]) + 4 * number([] < [0])", 5),
        ("number(kickers(stock) == [4, 4, 3, 3]) + 2 * number(kickers(stock) != [4, 4, 3])", 3),
        ("number(kickers(deck - JS) == [4, 4, 3, 3, 2, 2, 1])", 1),
        ("number(kickers(table + JH) == [1, 1, 2])", 1),
        ("number(kickers(table) >= kickers(hand[0])) + 2 * number(kickers(table) > kickers(hand[0]))", 1),
        ("number((two_cards * c.order for c in table) == [4, 2])", 1),
        ("number((c.rank for c in table) > [queen])", 1),
        ("number(best p in seats by [0] + kickers(hand[p]))", 0),
        ("number(best p in seats by lowest ([1] if p == 1 else [1, two_cards]))", 1),
    ],
)
def test_a_number(tmp_path, expression, value):
    assert played(tmp_path, f"n = {expression}")["n"] == value


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("count(top 3 of table)", "`table` has too few cards"),
        ("count(top -two_cards of table)", "the number of cards is negative"),
        ("max(value(g) for g in 3 of table)", "there is nothing to take the `max` of"),
        ("sum(max(c.order for c in g) for g in 0 to 1 of table)", "there is nothing to take the `max` of"),
        ("count(split g in 2 of stock by 1 / (value(g) - 8))", "this divides by zero: `value(g) - 8`"),
        ("count(split g in 2 of stock where value(g) < 8 by 1 / (value(g) - 8))", None),
        ("count(g for g in 1 of [nowhere])", "one of these cards is none"),
    ],
)
def test_a_fault(tmp_path, expression, reason):
    assert played(tmp_path, f"n = {expression}").failure == reason


TWO_PACKS = """
game "Two packs"
use packs
players 2
pack 2 of french54 in stock
zone stock: pile, hidden
zone hand: set, public
var n: number = 0
main:
    move all of (c for c in deck where c == 7H or c == 8H or c == AS) to hand
    """


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("count(g for g in 2 of hand where 7H in g and 8H in g)", 4),
        ("count(hand - [7H])", 4),
        ("count(hand - (first c in hand))", 5),
        ("count(split g in 2 of hand where AS in g and 7H in g)", 2),
        ("number((c.order for c in stock) > (c.order for c in stock - stock[99]))", 1),
    ],
)
def test_copies_are_cards_of_their_own(tmp_path, expression, value):
    assert played(tmp_path, f"n = {expression}", TWO_PACKS)["n"] == value


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0 if count(stock) > 20 else count(g for g in 20 of stock)", 0),
        ("number(count(stock) < 20 and any(AS in g for g in 20 of stock))", 0),
        ("count(c for c in hand where c == 2C and max(count(g - c) for g in 20 of stock) > 0)", 0),
    ],
)
def test_groups_that_a_rule_guards_against_are_not_tried(tmp_path, expression, value):
    assert played(tmp_path, f"n = {expression}", TWO_PACKS)["n"] == value


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("count(g for g in 2 to 3 of deck where value(g) == 7)", 16),
        ("max(value(g) for g in 3 of deck - [AS])", 10),
        ("value(deck - pairs(deck - [AS, JH]))", 10),
        ("value(deck - (split g in 3 of deck by value(g)))", 2),
        ("value(first g in (split h in 3 of deck))", 4),
        ("number(kickers(best g in 3 of deck by kickers(g)) == [4, 4, 3])", 1),
    ],
)
def test_groups_of_the_pack_are_constant(tmp_path, expression, value):
    found = played(tmp_path, f"n = {expression}", f"var fixed: number = {expression}\n{RULES}")
    assert (found["fixed"], found["n"]) == (value, value)


def test_a_constant_without_a_value_is_refused(tmp_path):
    rules = f"var fixed: number = max(value(g) for g in 2 of deck where value(g) > 8)\n{RULES}n = 1\n"
    assert "nothing to take the `max` of" in refusal(write_rules(tmp_path, rules)).title


def test_too_many_groups_are_a_clear_error(tmp_path):
    with pytest.raises(CardproofError) as caught:
        played(tmp_path, "n = count(g for g in 20 of stock)", TWO_PACKS)
    (found,) = caught.value.diagnostics
    assert found.title == "too many groups of cards to try"
    assert f"{limits.GROUPS_TRIED:,}" in found.hint


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("count(AS + KS)", "two cards cannot be added"),
        ("stock + 1", "this is a pile, but a number is needed"),
        ("count(stock + seats)", "which cannot be added to a pile"),
        ("count(seats + left(0))", "which cannot be added to a list of players"),
        ("count(seats - [0])", "takes away only numbers and cards"),
        ("count(stock - seats)", "a list of cards is needed"),
        ("count(top 2 of hand[0])", "a pile is needed"),
        ("count(g for g in 2 of seats)", "a list of cards is needed"),
        ("count(g for g in hearts of stock)", "a number is needed"),
        ("count(split g in stock)", "groups of what size?"),
        ("count(split g in 2 of stock by 1 then 2)", "only one key"),
        ("count(split g in 2 of stock by [1])", "a number is needed"),
        ("value(pairs(stock))", "this is a list of groups"),
        ("count(best g in 2 of stock by g)", "lists of cards are not higher or lower"),
        ("count(best g in 2 of stock by (c.suit for c in g))", "an item may be `none`"),
        ("number(stock - KH == table)", "cannot be compared"),
        ("number((1 to n) < [1])", "may be too long to compare"),
        ("count([stock] if n > 0 else pairs(stock))", "does not go with"),
    ],
)
def test_a_misuse(tmp_path, expression, words):
    assert words in refusal(write_rules(tmp_path, f"{RULES}n = {expression}\n")).title


def test_split_is_still_a_name(tmp_path):
    rules = """
        kind way: split | whole
        var n: number = 0
        def halves(split: number) = split / 2 if split not in [3] else split
        action split(p, way in [split, whole]):
            for split in 1 to 2:
                n += number(halves(split) in [1])
        main:
            0 chooses split
            split(0, split)
        """
    assert table(tmp_path, rules).play("split split")["n"] == 2
