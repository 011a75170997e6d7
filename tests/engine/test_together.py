"""Simultaneous choice: what is settled when, and who learns what."""

import pytest

from cardproof.engine.narration.narrator import narrate
from support.outcomes import table

RULES = """
var order: number = 0
var guess[player]: number = 0, private
action lay(p, card in hand[p] where count(table) == 0):
    move card to table
action note(p, seen: number):
    order = 100 * order + 10 * seen + number(p) + 1
    move top of stock to table
action think(p, n in 1 to 3):
    guess[p] = n
action say(p, n in 1 to 3):
    order = n
action quit(p):
    win p
main:
    deal 2 from stock to hand[p] for p in seats
"""


def playing(folder, *lines):
    return table(folder, RULES + "".join(f"    {line}\n" for line in lines))


def told(game, viewer=None):
    lines = narrate(game.program, game.machine.events, viewer)
    return [line.text for line in lines if line.kind == "move"]


def test_moves_are_settled_before_any_action_runs(tmp_path):
    t = playing(tmp_path, "together p in seats: p chooses lay").play("lay JH")
    assert (t["table"], t.legal) == ("", ["lay JS", "lay QS"])
    assert t.play("lay QS")["table"] == "QS JH"


def test_actions_run_in_the_selectors_order_with_the_arguments_of_before(tmp_path):
    t = playing(tmp_path, "together p in seats by p:", "    p chooses note(count(table))")
    assert t.game.player == 1
    assert t.play("note", "note")["order"] == 201


def test_who_takes_part_is_settled_first(tmp_path):
    t = playing(tmp_path, "together p in seats where count(table) == number(p): p chooses note(0)")
    assert (t.play("note").game.status, t["order"]) == ("finished", 1)


def test_a_move_of_an_earlier_round_is_not_made_again(tmp_path):
    t = playing(
        tmp_path, "while order < 999:", "    together p in seats where p == 1 or order == 0: p may note(0)"
    )
    assert t.play("note", "note", "decline", "note")["order"] == 10202


def test_a_player_with_no_move_is_stuck(tmp_path):
    t = playing(tmp_path, "move all of hand[1] to stock", "together p in seats: p chooses lay").play("lay JH")
    assert (t.failure, t["table"]) == ("`p` has no legal move", "")


def test_a_win_abandons_the_actions_to_come(tmp_path):
    t = playing(tmp_path, "together p in seats: p chooses lay or quit").play("quit", "lay JS")
    assert (t.game.winners, t["table"]) == ([0], "")


def test_the_next_player_cannot_tell_one_move_from_another(tmp_path):
    game = playing(tmp_path, "together p in seats: p may lay or say").game
    games = [game.copy() for _ in game.legal_moves]
    for each, move in zip(games, game.legal_moves, strict=True):
        each.play(move)
    assert len({each.view(1) for each in games}) == 1
    assert len({each.view(0) for each in games}) == len(games) == 6
    assert {tuple(told(each, 1)) for each in games} == {("Seat 0 chooses in secret",)}


@pytest.mark.parametrize(
    ("move", "seen"), [("say 2", "0 say 2"), ("think 2", "0 think ?"), ("lay QH", "0 lay QH")]
)
def test_a_move_is_seen_as_any_other_once_its_action_starts(tmp_path, move, seen):
    t = playing(tmp_path, "together p in seats: p chooses lay or say or think").play(move, "say 3")
    entries = [entry for entry in t.game.view(1).log if entry[0].isdigit()]
    assert entries == ["0 ? (in secret)", "1 say 3 (in secret)", seen, "1 say 3"]


def test_the_whole_story_tells_each_move_once(tmp_path):
    t = playing(tmp_path, "together p in seats: p may lay").play("lay JH")
    assert told(t.game) == ["Seat 0: lay JH, in secret"]
    assert told(t.play("decline").game) == ["Seat 1: decline, in secret", "Seat 0: lay JH"]


def test_a_move_is_opened_once_though_its_action_restarts(tmp_path):
    again = """
after say:
    if count(stock) > 2:
        move top of stock to table
        restart say
"""
    t = table(tmp_path, again + RULES + "    together p in seats: p chooses say\n").play("say 1", "say 3")
    assert t.game.times["say"] == 4
    assert [entry for entry in t.game.view(0).log if entry.endswith("say 1")] == ["0 say 1"]
