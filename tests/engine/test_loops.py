import tracemalloc

import pytest

from cardproof.engine.game import Game
from support.rulesets import tiny_program

LARGE_PILE = """\
game "Rotation"
use packs
players 2
pack 4 of french52 in stock
zone stock: pile, hidden
step turn:
    move top of stock under stock
"""


def counting(folder, lead_in, period):
    rules = f"""
    var n: number = 0
    step tick:
        n = {lead_in} if n == {lead_in + period - 1} else n + 1
    main:
        while n >= 0:
            tick
    """
    return tiny_program(folder, rules)


@pytest.mark.parametrize(("lead_in", "period"), [(0, 1), (3, 5), (63, 64), (500, 7), (1, 700)])
def test_lead_in_and_period_are_exact(tmp_path, lead_in, period):
    game = Game(counting(tmp_path, lead_in, period), record_events=False)
    assert game.status == "loops"
    assert (game.loop.lead_in["tick"], game.loop.period["tick"]) == (lead_in, period)


def test_a_long_loop_takes_no_more_memory_than_a_short_one(tmp_path):
    def peak(period):
        program = counting(tmp_path, 10, period)
        Game(program, max_steps=200, record_events=False)
        tracemalloc.start()
        assert Game(program, record_events=False).loop.period["tick"] == period
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(1_500) < peak(100) + 20_000


def test_a_loop_after_choices_counts_from_the_start(tmp_path):
    rules = """
    action wait(p):
        shuffle stock
    var n: number = 0
    step tick:
        n = (n + 1) mod 3
    main:
        tick
        seat(0) chooses wait
        while n < 5:
            tick
    """
    game = Game(tiny_program(tmp_path, rules))
    game.play("wait")
    assert game.loop.lead_in == {"wait": 1, "tick": 1}
    assert game.loop.period == {"wait": 0, "tick": 3}


@pytest.mark.parametrize("body", ["shuffle stock", "seat(0) chooses wait"])
def test_a_return_through_luck_or_choice_is_no_loop(tmp_path, body):
    rules = f"action wait(p):\n    show stock\nmain:\n    while count(stock) > 0:\n        {body}\n"
    game = Game(tiny_program(tmp_path, rules), max_steps=500, record_events=False)
    game.play_out()
    assert (game.status, game.loop) == ("stopped", None)


def test_a_local_count_is_part_of_the_position(tmp_path):
    game = Game(
        tiny_program(
            tmp_path, "step idle:\n    show table\nmain:\n    repeat 900:\n        idle\n    win seat(1)\n"
        )
    )
    assert (game.status, game.times["idle"]) == ("finished", 900)


def test_cards_that_no_rule_tells_apart_shorten_the_period(tmp_path):
    game = Game(tiny_program(tmp_path, LARGE_PILE + "main:\n    while count(stock) > 0:\n        turn\n"))
    assert game.loop.period["turn"] == 1


# Each turns the pile until its 200th card is on top. On the way, all positions differ only in where it is.
ONE_CARD_MATTERS = {
    "variable": ("var goal: card?", "goal = stock[199]", "top of stock != goal"),
    "local": ("", "let goal = stock[199]", "top of stock != goal"),
    "flag by card": ("var mark[card]: bool", "mark[stock[199]] = true", "not mark[top of stock]"),
    "card by card": (
        "var partner[card]: card?",
        "partner[stock[199]] = stock[200]",
        "partner[top of stock] != stock[1]",
    ),
    "zone by card": (
        "zone beneath[card]: set, hidden",
        "move stock[207] to beneath[stock[199]]",
        "count(beneath[top of stock]) == 0",
    ),
}


@pytest.mark.parametrize("way", ONE_CARD_MATTERS)
def test_a_card_that_the_rules_keep_track_of_is_not_taken_for_its_like(tmp_path, way):
    declaration, marking, condition = ONE_CARD_MATTERS[way]
    main = f"main:\n    {marking}\n    while {condition}:\n        turn\n    win nobody\n"
    game = Game(tiny_program(tmp_path, f"{LARGE_PILE}{declaration}\n{main}"), record_events=False)
    assert (game.status, game.times["turn"]) == ("finished", 199)


@pytest.mark.parametrize(
    "condition",
    [
        "top of stock != AS",
        "(top of stock).rank != ace",
        "top of stock != (best c in deck by c.order)",
        "top of stock != (first c in deck where c.rank == ace)",
    ],
)
def test_a_face_that_the_rules_look_at_is_not_taken_for_another(tmp_path, condition):
    main = f"main:\n    while {condition}:\n        turn\n    win nobody\n"
    game = Game(tiny_program(tmp_path, LARGE_PILE + main), record_events=False)
    assert game.status == "finished"
    assert game.times["turn"] >= 192
