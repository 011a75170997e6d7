"""A rule that asks for what is not there stops the game, and only then."""

import pytest

from support.outcomes import table

RULES = """
var zero: number = 0
var result: number = 0
var nobody_yet: player?
var no_card: card?
var slot[1 to 3]: number = 0
def same(c: card) = c
step takes(cs: cards):
    move all of cs to table
main:
    {}
    win 0
"""


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("move top of table to stock", "`table` is empty"),
        ("move stock[8] to table", "`stock` has no card at that place"),
        ("move stock[zero - 1] to table", "`stock` has no card at that place"),
        ("move top 9 of stock to table", "`stock` has too few cards"),
        ("move top (zero - 1) of stock to table", "the number of cards is negative"),
        ("deal 5 from stock to hand[p] for p in seats", "`stock` has too few cards"),
        ("deal 1 from stock to stock", "a pile cannot be dealt onto itself"),
        ("move no_card to table", "`no_card` is none"),
        ("move all of [AS, no_card] to table", "one of these cards is none"),
        ("move all of [none] to table", "one of these cards is none"),
        ("takes([no_card])", "one of these cards is none"),
        ("show same(no_card)", "`no_card` is none"),
        ("result = no_card.order", "`no_card` is none"),
        ("move AS to hand[nobody_yet]", "`nobody_yet` is none"),
        ("win left(nobody_yet)", "`nobody_yet` is none"),
        ("result = 1 / zero", "this divides by zero: `zero`"),
        ("result = 1 mod zero", "this divides by zero: `zero`"),
        ("result = 0 * (1 / zero)", "this divides by zero: `zero`"),
        ("repeat 1 / 0:\n        result = 1", "this divides by zero: `0`"),
        ("slot[zero] = 1", "`zero` is not from 1 to 3"),
        ("show only(stock)", "`stock` is not exactly one"),
        ("result = max(c.order for c in table)", "there is nothing to take the `max` of"),
        ("result = first n in [1, 2] where n == zero", "there is nothing to pick from"),
        ("result = first n in []", "there is nothing to pick from"),
        ("result = number(any(c.order / zero > 0 for c in stock))", "this divides by zero: `zero`"),
    ],
)
def test_a_fault_stops_the_game_before_the_statement_changes_anything(tmp_path, statement, reason):
    played = table(tmp_path, RULES.format(statement))
    assert (played.game.status, played.failure) == ("failed", reason)
    assert played.readings("no_errors") == (0, 0)
    assert (played["stock"].count(" "), played["result"]) == (7, 0)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("number(zero != 0 and 1 / zero > 0)", 0),
        ("number(zero == 0 or 1 / zero > 0)", 1),
        ("5 if no_card == none else no_card.order", 5),
        ("sum(1 / zero for c in table)", 0),
        ("sum(6 / n for n in [zero, 2] where n != 0)", 3),
        ("best n in [zero, 2, 3] where n != 0 by 6 / n", 2),
        ("number(no_card in stock)", 0),
        ("number((first c in table) == none)", 1),
        ("number(2C == 3C)", 0),
        ("(zero - 7) / 2", -4),
        ("(zero + 7) / -2", -4),
        ("(zero - 7) mod 3", 2),
        ("number(seat(zero - 1))", 1),
    ],
)
def test_what_is_not_reached_cannot_fail(tmp_path, expression, value):
    played = table(tmp_path, RULES.format(f"result = {expression}"))
    assert (played.game.status, played["result"]) == ("finished", value)
    assert played.readings("no_errors") is None


def test_a_fault_in_a_branch_not_taken_stays_there(tmp_path):
    played = table(tmp_path, RULES.format("if zero > 0:\n        repeat 1 / 0:\n            result = 1"))
    assert played.game.status == "finished"
