"""A name that is added to the bundled rules takes nothing from a ruleset that already has it."""

import json

import pytest

import cardproof as api
from cardproof.check.imports import bundled
from cardproof.check.loader import load
from cardproof.engine import session
from cardproof.engine.saved import read_saved
from support.command import LONG, cardproof
from support.outcomes import Table, refusal, table
from support.rulesets import write_rules

GAMES = [name for name, path in bundled().items() if path.parent.name != "lib"]
OF_HEARTS = 'variant "Ours" of hearts\n'
DRAWN = "main:\n    win nobody\n"
TABLE_WITHOUT_LIBRARIES = f"""\
game "Ours"
kind rank: low | high
pack two: low to high
pack two in stock
zone stock: pile, hidden
players 2
{DRAWN}"""


def declaring_every_name(ruleset):
    values = {*ruleset.values, *ruleset.members} - {"rank", "suit"}
    yield from (f"def {name} = 0" for name in values)
    yield from (f"step {name}:\n    win nobody" for name in ruleset.steps if name != "main")
    yield "action ours(p):\n    win p"
    yield from (f"duty {name} on ours:\n    must: false" for name in ruleset.duties)
    standard = "never_stuck", "no_errors", "has_outcome", "game_ends"
    yield from (f"claim {name}:\n    true" for name in ruleset.claims if name not in standard)
    yield from (f"pack {name}: packs_ace" for name in ruleset.packs)
    yield from (f'example "{title}":\n    from ours(0)\n    expect true' for title in ruleset.examples)


def course(ruleset):
    game = session.start(session.program_for(ruleset), seed=1, max_steps=200, record_events=False)
    game.play_out()
    return game.status, game.winners, game.decisions, game.machine.zone_of


@pytest.mark.parametrize("name", GAMES if LONG else ["leduc-poker", "oh-hell"])
def test_a_variant_may_declare_every_name_of_its_game(tmp_path, name):
    game = load(name)
    lines = list(declaring_every_name(game))
    path = write_rules(tmp_path, "\n".join([f'variant "Ours" of {name}', *lines]), "ours")
    variant = load(path)
    assert len(variant.warnings) == len(lines) - 1
    assert course(variant) == course(game)
    assert cardproof("test", path).status == 0


def test_each_side_uses_its_own(tmp_path):
    rules = """
use tricks
option led: number = 3
def strength(c: card) = 7
var n: number = 0
action play(p):
    n = strength(AS) + led
main:
    deal 1 from stock to hand[p] for p in seats
    trick
    0 chooses play
"""
    header = 'game "Ours"\nuse packs\nplayers 2\npack piquet32 in stock\nzone stock: pile, hidden\n'
    t = table(tmp_path, header + rules, led=5).play("tricks_play 7C", "tricks_play 7D")
    assert t.legal == ["play"]
    assert (t.play("play")["n"], t["taken[0]"]) == (12, "7C 7D")


def test_the_users_file_may_come_first(tmp_path):
    ours = write_rules(tmp_path, 'variant "Ours" of thousand\nvar barrel: number = 7', "ours")
    assert Table(load("thousand", [ours, "barrel"]))["barrel"] == 7


def test_a_game_keeps_the_bundled_name_and_a_library_its_games(tmp_path):
    write_rules(tmp_path, 'library "Mine"\nuse packs\ndef lent = joker', "mine")
    game = "use mine\ndef joker = 5\nvar n: number = lent\nvar top_rank: rank = ace\n"
    write_rules(tmp_path, game + DRAWN)
    t = Table(load(write_rules(tmp_path, 'variant "V" of tiny\nvar ace: number = 2', "v")))
    assert (t["n"], t["top_rank"], t["ace"]) == (5, "packs_ace", 2)


def test_a_name_that_was_dropped_is_free(tmp_path):
    ruleset = load(write_rules(tmp_path, OF_HEARTS + "drop def points\ndef points(c: card) = 1"))
    assert (ruleset.warnings, "hearts_points" in ruleset.values) == ([], False)


@pytest.mark.parametrize("text", [DRAWN, "kind suit: stars", "def points = 1\ndef points = 2"])
def test_what_is_still_defined_twice(tmp_path, text):
    assert "is defined twice" in refusal(write_rules(tmp_path, OF_HEARTS + text)).title


def test_the_warning_says_what_to_do(tmp_path):
    path = write_rules(tmp_path, OF_HEARTS + "def points(c: card) = 1")
    checked = cardproof("check", path, "--json")
    (warning,) = checked.json["warnings"]
    assert (checked.status, warning["code"], warning["line"]) == (0, "W001", 2)
    assert "`replace def …`" in warning["hint"]
    assert "warning[W001]: Hearts has its own `points`" in cardproof("test", path).stderr
    with pytest.warns(UserWarning, match="goes by `hearts_points`"):
        api.load(path)


@pytest.mark.parametrize("name", bundled())
def test_a_file_with_a_bundled_name_is_the_one_that_is_meant(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, TABLE_WITHOUT_LIBRARIES, name)
    assert load(name).title == "Ours"
    assert load(write_rules(tmp_path, f'variant "V" of {name}', "v")).title == "Ours with V"


@pytest.mark.parametrize(
    ("name", "fields", "title"),
    [("goofspiel", {}, "Ours"), ("goofspiel", {"rules_digest": "0"}, "Goofspiel"), ("war", {}, "War")],
)
def test_a_saved_game_means_the_rules_that_it_meant_when_written(tmp_path, name, fields, title):
    write_rules(tmp_path, TABLE_WITHOUT_LIBRARIES, name)
    saved = {"format": "cardproof-game", "version": 1, "rules": [name], "shuffles": [], "moves": []}
    (tmp_path / "saved.json").write_text(json.dumps(saved | fields))
    assert read_saved(tmp_path / "saved.json").load_rules().title == title
