"""Saved games when files change around them."""

import json
from pathlib import Path

import pytest

from support.command import cardproof
from support.duel import DEAL

CHANGED = "warning: the rules have changed since game.json was saved"


@pytest.fixture
def rules(duel):
    cardproof("run", duel, "--deal", DEAL, "--save", "game.json")
    return Path(duel)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("command", [["replay"], ["replay", "--json"], ["play", "--resume"]])
def test_a_change_of_rules_is_told_and_one_of_prose_is_not(rules, command):
    edit(rules, "Lay a heart", "Put down a heart")
    edit(rules, "main:", "# The whole game.\nmain:")
    assert cardproof(*command, "game.json").stderr == ""
    edit(rules, "win winner", "win left(winner)")
    outcome = cardproof(*command, "game.json")
    assert (outcome.status, outcome.stderr.startswith(CHANGED)) == (0, True)


def test_the_change_is_told_before_the_move_that_it_forbids(rules):
    edit(rules, "card.suit == hearts", "card.suit == spades")
    warning, problem = cardproof("replay", "game.json").stderr.splitlines()[:2]
    assert warning.startswith(CHANGED) and "not a legal move" in problem


def test_moved_rules_are_pointed_out(rules):
    Path("games").mkdir()
    Path("game.json").rename("games/game.json")
    said = cardproof("replay", "games/game.json").stderr
    assert "where this game's rules were" in said and 'write "../duel.cards" here' in said
    rules.unlink()
    assert "put them back" in cardproof("replay", "games/game.json").stderr


def test_a_game_saved_through_a_link_opens_through_it(rules):
    Path("games").mkdir()
    Path("games/last.json").symlink_to("../game.json")
    cardproof("run", rules, "--save", "games/last.json")
    assert Path("games/last.json").is_symlink()
    assert cardproof("replay", "games/last.json").status == 0


@pytest.mark.parametrize(
    "text", ['Its format is "cardproof-game".', '{"game": {"format": "cardproof-game"}}']
)
def test_a_file_that_only_mentions_the_format_is_kept(rules, text):
    Path("game.json").write_text(text)
    assert cardproof("run", rules, "--save", "game.json").status == 2
    assert Path("game.json").read_text() == text


def test_a_damaged_saved_game_is_replaced(rules):
    Path("game.json").write_text(Path("game.json").read_text()[:60])
    cardproof("run", rules, "--seed", 5, "--save", "game.json")
    assert json.loads(Path("game.json").read_text())["seed"] == 5


def test_verify_replaces_no_other_file(rules):
    command = "verify", rules, "--claim", "at end: score[0] == 0", "--save", "found"
    cardproof(*command)
    (found,) = Path("found").iterdir()
    found.write_text("my notes")
    outcome = cardproof(*command)
    assert (outcome.status, found.read_text()) == (2, "my notes")
    assert "is not a saved game" in outcome.stderr
