import json
import os
import re
from pathlib import Path

import pexpect
import pytest

from support.command import COMMAND, cardproof, exit_status
from support.duel import DEAL
from support.rulesets import write_rules


def play(duel, typed, *flags):
    return cardproof("play", duel, "--deal", DEAL, *flags, input=typed)


@pytest.mark.parametrize("typed", ["2", "lay AH", "ah", " LAY  a♥ "])
def test_a_move_is_typed_by_number_in_full_or_by_its_card(duel, typed):
    outcome = play(duel, typed)
    assert (outcome.status, outcome.stdout.splitlines()[-1]) == (0, "Seat 0 wins. Scores: 1, 0.")


def test_only_the_own_view_is_shown(duel):
    shown = set(re.findall(r"\b[JQKA][HS]\b", play(duel, "table\nmoves\nlay QS\n1\n").stdout))
    assert shown - {"QS"} == {"AH", "JH", "KS", "QH"}
    held, unseen = (play(duel, f"lay {card}\n").stdout.split("seat 0> ")[1] for card in ("QH", "QS"))
    assert unseen.replace("QS", "QH") == held
    assert "QS" not in play(duel, "table\n1\n").stdout


def test_an_illegal_move_is_answered_in_the_rules_own_words(duel):
    lines = play(duel, "ks\n9\n").stdout.splitlines()
    assert "Not allowed: the rule `hearts_first` says: Lay a heart [bold]if[/bold] you can." in lines
    assert "Not allowed: seat 0 can choose from: lay JH, lay AH" in lines


def test_a_move_that_its_action_does_not_offer_is_answered_in_the_actions_words():
    told = cardproof("play", "thousand", "--seed", 3, "--seat", 1, input="bid 200\n").stdout
    assert "the rule `bid` says: Each bid is exactly 10 more than the last." in told
    assert "Seat 1 can choose from: bid 110, pass" in told


def test_moves_are_numbered_as_the_hand_is_shown_and_a_card_not_held_is_answered():
    deal = "AC 9S 9C AS / 2C"
    told = cardproof("play", "linger-longer", "--deal", deal, input="2C\n\n2\n").stdout
    assert "your hand  9C AC 9S AS" in told and "1) play 9C  2) play AC  3) play 9S  4) play AS" in told
    assert "the rule `play` says: On your turn, lay a card from your hand" in told
    assert re.findall(r"Seat 0: play (\w+)", told) == ["AC"]


def test_enter_makes_a_forced_move(duel):
    assert "Seat 0: lay AH" in cardproof("play", duel, "--deal", "AH KS JS", input="\n").stdout


def test_undo_takes_back_the_move_and_the_answers_to_it(duel):
    flags = "thousand", "--seed", 1, "--seat", 1, "--save"
    cardproof("play", *flags, "undone.json", input="undo\n1\n1\nundo\nundo\n2\n")
    cardproof("play", *flags, "direct.json", input="2\n")
    assert Path("undone.json").read_text() == Path("direct.json").read_text()
    assert json.loads(Path("direct.json").read_text())["moves"][0] == "pass"


def test_a_saved_game_is_resumed_in_the_same_seat(duel):
    assert "Saved." in play(duel, "save duel.cards\nsave my game.json\nquit\n1\n", "--seat", 1).stdout
    resumed = cardproof("play", "--resume", "my game.json", input="1\n").stdout
    assert "You are seat 1." in resumed
    assert "Seat 1: lay QH" in resumed
    assert cardproof("check", duel).status == 0


def test_a_move_of_the_game_wins_over_a_command(tmp_path):
    path = write_rules(tmp_path, "action quit(p):\n    win p\nmain:\n    seat(0) chooses quit\n")
    assert "Seat 0 wins." in cardproof("play", path, input="quit\n").stdout
    assert "wins" not in cardproof("play", path, input="/quit\nquit\n").stdout


def in_a_terminal(*arguments, **env):
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm", "PYTHONIOENCODING": "utf-8", **env}
    child = pexpect.spawn(
        COMMAND[0], [*COMMAND[1:], *arguments], env=environment, encoding="utf-8", timeout=120
    )
    child.expect_exact("seat 0> ")
    return child


def test_a_terminal_has_colour_and_ends_cleanly_at_end_of_input(duel):
    child = in_a_terminal("play", duel, "--deal", DEAL)
    assert "\x1b[1;31mA♥\x1b[0m" in child.before
    child.sendline("K♠")
    child.expect_exact("hearts_first")
    child.expect_exact("seat 0> ")
    child.sendeof()
    assert exit_status(child) == 0


def test_a_plain_terminal_gets_letters_and_an_interrupt_loses_nothing(duel):
    flags = "--deal", DEAL, "--save", "kept.json"
    child = in_a_terminal("play", duel, *flags, NO_COLOR="1", PYTHONIOENCODING="ascii")
    assert "your hand  JH AH KS" in child.before
    assert not re.search(r"\x1b\[[\d;]*m", child.before)
    child.sendintr()
    assert exit_status(child) == 130
    assert cardproof("replay", "kept.json", "--json").json["status"] == "playing"


@pytest.mark.parametrize("typed", ["table\n1\n", "table\nquit\n", "table\n"])
def test_the_seed_is_told_only_when_the_game_is_left(duel, typed):
    during, _, after = play(duel, typed, "--seed", 4711).stdout.rpartition("seat 0> ")
    assert "4711" not in during and "This game was dealt from seed 4711." in after


def test_the_seed_is_told_after_an_interrupt(duel):
    child = in_a_terminal("play", duel, "--seed", "4711")
    assert "4711" not in child.before
    child.sendintr()
    child.expect_exact("seed 4711")
    assert exit_status(child) == 130
