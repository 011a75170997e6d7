"""What the first release offered keeps working, and what it stored still opens.

The files in release/ were written by that release. They are never brought up to date.
"""

import json
from pathlib import Path

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from support import surface
from support.command import cardproof

RELEASE = Path(__file__).parent / "release"
ENDINGS = json.loads((RELEASE / "endings.json").read_text(encoding="utf-8"))


def offered(name):
    return (RELEASE / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def test_the_api_keeps_its_names_and_signatures():
    assert set(offered("api")) - set(surface.api()) == set()


def test_commands_keep_their_flags():
    assert surface.pairs(offered("flags")) - surface.pairs(surface.flags()) == set()


def test_bundled_rules_keep_their_names():
    assert surface.pairs(offered("names")) - surface.pairs(surface.names()) == set()


def test_json_keeps_its_fields(tmp_path):
    assert surface.pairs(offered("json")) - surface.pairs(surface.json_fields(tmp_path)) == set()


@pytest.mark.parametrize("name", ENDINGS)
def test_a_saved_game_opens_whole(name):
    outcome = cardproof("replay", RELEASE / "games" / name, "--json")
    assert (outcome.status, outcome.stderr) == (0, "")
    assert {field: outcome.json[field] for field in ENDINGS[name]} == ENDINGS[name]


@pytest.mark.parametrize("path", sorted(RELEASE.glob("*.cards")), ids=lambda path: path.stem)
def test_a_stored_ruleset_passes_its_examples(path):
    assert cardproof("test", path).status == 0


def test_a_digest_stays_what_saved_games_have_stored():
    assert rules_digest(load(RELEASE / "my-oh-hell.cards")) == "f2eb7c4b66127a35"
