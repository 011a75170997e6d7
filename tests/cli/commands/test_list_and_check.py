import re

import pytest

from support.command import ROOT, cardproof
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS


def test_list_has_every_bundled_game_and_variant():
    listed = cardproof("list", "--json").json
    assert [game["name"] for game in listed["games"]] == GAMES
    assert [variant["name"] for variant in listed["variants"]] == VARIANTS


def test_every_command_has_help_and_a_section_in_the_manual():
    commands = re.findall(r"^  (\w+)  ", cardproof("--help").stdout.split("Commands:")[1], re.MULTILINE)
    manual = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    assert len(commands) == 12
    for command in commands:
        assert f"## `{command}`" in manual
        flags = set(re.findall(r"--[a-z-]+", cardproof(command, "--help").stdout)) - {"--help"}
        assert {flag for flag in flags if f"`{flag}" not in manual} == set()


@pytest.mark.parametrize("command", [["check"], ["test"], ["run"], ["simulate", "--games", 5], ["play"]])
def test_shared_flags_are_accepted_where_they_have_nothing_to_do(duel, command):
    assert cardproof(*command, duel, "--jobs", 1, "--no-cache", "--seed", 1, "--bot", "uniform").status == 0


def test_examples_can_be_picked_by_their_table():
    def examples(*flags):
        return {
            result["example"]
            for result in cardproof("test", "linger-longer", *flags, "--json").json["results"]
        }

    assert set() < examples("--players", 7) < examples() - examples("--players", 3)
    assert examples("--set", "empty_stock=no_draw") == examples()


def test_check_goes_on_after_a_wrong_file(duel, tmp_path):
    write_rules(tmp_path, "main:\n    shuffle stokc\n", "wrong")
    outcome = cardproof("check", "wrong.cards", duel)
    assert (outcome.status, outcome.stdout) == (2, "ok  Tiny\n")
    assert "wrong.cards:10:13" in outcome.stderr
    (problem,) = cardproof("check", "wrong.cards", "--json").json["errors"]
    assert (problem["code"], problem["line"], problem["column"]) == ("E012", 10, 13)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "nowhere.cards"], "there is no file or bundled ruleset called `nowhere.cards`"),
        (["check", "linger-longer", "--players", "8"], "64 cards"),
        (["run", "duel.cards", "--set", "price=2"], "did you mean `prize`?"),
        (["run", "duel.cards", "--set", "prize"], "OPTION=VALUE"),
        (["run", "duel.cards", "--deal", "AH / ah"], "`ah` is dealt twice"),
        (["run", "duel.cards", "--save", "duel.cards"], "is not a saved game"),
        (["run", "tricks"], "this is a library"),
        (["replay", "nowhere.json"], "cannot read nowhere.json"),
        (["replay", "duel.cards"], "a saved game is JSON"),
        (["play", "duel.cards", "--seat", "2"], "there is no seat 2"),
        (["play"], "name a GAME"),
        (["diff", "duel.cards"], "name a second GAME"),
        (["new", "duel"], "duel.cards already exists"),
        (["new", "x", "--from", "packs"], "this is a library"),
        (["verfy", "duel.cards"], "did you mean `verify`?"),
        (["test", "duel.cards", "--players", "9"], "not 9"),
        (["new", ""], "cannot be the name"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_changes_nothing(duel, tmp_path, arguments, cause):
    before = (tmp_path / duel).read_text()
    outcome = cardproof(*arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert cause in outcome.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


def test_a_game_for_one_is_listed_in_the_singular():
    assert "  1 player\n" in cardproof("list").stdout
