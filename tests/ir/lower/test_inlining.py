"""Steps, their hooks, and leaving early."""

import pytest

from support.outcomes import table

# The digits of `log` tell what ran, in order.
NESTED = """
var log: number = 0
var tries: number = 0
step note(digit: number):
    log = 10 * log + digit
step inner:
    note(3)
    {}
    note(4)
step outer:
    tries += 1
    inner
    note(6)
before outer:
    note(1)
before inner:
    note(2)
after inner:
    note(5)
after outer:
    note(7)
main:
    outer
    note(8)
    win nobody
claim inner_done:
    after inner: true
claim outer_starts:
    after outer: max times(outer)
"""


@pytest.mark.parametrize(
    ("statement", "log", "inner_done", "outer_starts"),
    [
        ("tries += 0", 12345678, (1, 1), (1, 1)),
        ("stop inner", 1235678, (1, 1), (1, 1)),
        ("stop outer", 12378, None, (1, 1)),
        ("if tries == 1:\n        restart outer", 12312345678, (1, 1), (2, 2)),
        ("win 0", 123, None, None),
        ("stop main", 123, None, None),
    ],
)
def test_leaving_early(tmp_path, statement, log, inner_done, outer_starts):
    played = table(tmp_path, NESTED.format(statement))
    assert played["log"] == log
    assert (played.readings("inner_done"), played.readings("outer_starts")) == (inner_done, outer_starts)


def test_stop_in_a_hook(tmp_path):
    rules = NESTED.format("tries += 0")
    assert table(tmp_path, rules + "before inner:\n    stop inner")["log"] == 125678
    assert (
        table(tmp_path, rules + "after inner:\n    stop inner\nafter inner:\n    note(9)")["log"] == 12345678
    )


@pytest.mark.parametrize(
    ("ending", "winners", "has_outcome"),
    [
        ("win 1", [1], 1),
        ("win seats", [0, 1], 1),
        ("win [1] if count(table) == 0 else [0, 1]", [1], 1),
        ("win nobody", [], 1),
        ("win (p for p in seats where count(hand[p]) > 0)", [], 0),
        ("show AS", [], 0),
    ],
)
def test_outcomes(tmp_path, ending, winners, has_outcome):
    played = table(tmp_path, f"main:\n    {ending}")
    assert (played.game.winners, played.readings("has_outcome")) == (winners, (has_outcome, has_outcome))


def test_arguments_are_fixed_when_a_step_starts_and_hooks_can_name_them(tmp_path):
    rules = """
        step lay(c: card):
            move c to table
        after lay(laid):
            move laid to hand[0]
        main:
            lay(top of stock)
        """
    assert table(tmp_path, rules)["hand[0]"] == "JH"


def test_words_of_the_language_can_be_names(tmp_path):
    rules = """
        var first: player = 1
        var top: number = 2
        step deal:
            deal top from stock to hand[first]
        main:
            deal
            win first
        """
    played = table(tmp_path, rules)
    assert (played["hand[1]"], played.game.winners) == ("JH JS", [1])
