"""The last verdicts, as an editor gets them."""

import pytest

from support.command import cardproof
from support.lsp_client import Editor
from support.rulesets import write_rules

GAME = """
    option goal: number = 2
    var n: number = 0
    main:
        n = goal
        win 0
    claim two:
        at end: n == 2
    claim most:
        at end: max n
    false claim none_at_all:
        at end: n == 0
    """
VARIANT = 'variant "Three" of tiny\ndefault goal = 3\nclaim three:  # mine\n    at end: n == 3\n'
HINTS = {"textDocument": {"inlayHint": {}}, "workspace": {"inlayHint": {"refreshSupport": True}}}


@pytest.fixture(scope="module")
def editor():
    editor = Editor(HINTS)
    yield editor
    assert editor.quit() == 0


def hints(editor, path):
    """By the text to the left of each."""
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    found = editor.request("textDocument/inlayHint", {"textDocument": {"uri": path.as_uri()}, "range": whole})
    lines = editor.texts[path.as_uri()].split("\n")
    return {lines[h["position"]["line"]][: h["position"]["character"]]: h["label"] for h in found}


def test_a_verdict_stands_beside_its_claim_until_an_edit_makes_it_stale(editor, tmp_path):
    game = write_rules(tmp_path, GAME)
    uri, text = game.as_uri(), game.read_text()
    editor.type(uri, text)
    editor.errors(uri)
    editor.asked("workspace/inlayHint/refresh")
    assert hints(editor, game) == {}
    assert cardproof("verify", game, "--jobs", 1).status == 0
    editor.asked("workspace/inlayHint/refresh")
    fresh = {
        "claim two:": "proved with 2 players",
        "claim most:": "proved (2) with 2 players",
        "false claim none_at_all:": "refuted with 2 players, as expected",
        'game "Tiny"': "4 other claims as expected",
    }
    assert hints(editor, game) == fresh
    assert editor.ask("hover", uri, "claim tw")["contents"]["value"].endswith("\n\nproved with 2 players")
    assert editor.request("textDocument/codeLens", {"textDocument": {"uri": uri}}) == []
    editor.type(uri, "# moved down\n" + text.replace("n = goal", "n = 5"))
    assert hints(editor, game) == {line: f"stale: {label}" for line, label in fresh.items()}
    editor.type(uri, text.replace("n = goal", "n = ("))
    assert all(label.startswith("stale: ") for label in hints(editor, game).values())
    editor.type(uri, text)
    assert hints(editor, game) == fresh

    cardproof("verify", game, "--jobs", 1, "--claim", "two", "--set", "goal=1")
    surprise = "refuted with 2 players, goal = 1, not as claimed; proved with 2 players"
    assert hints(editor, game) == {**fresh, "claim two:": surprise}


def test_a_variant_shows_what_it_broke_and_goes_stale_with_its_game(editor, tmp_path):
    game, variant = write_rules(tmp_path, GAME), write_rules(tmp_path, VARIANT, "three")
    cardproof("verify", game, "--with", variant, "--jobs", 1)
    editor.type(variant.as_uri(), VARIANT)
    editor.errors(variant.as_uri())
    assert hints(editor, variant) == {
        'variant "Three" of tiny': "two refuted; 6 other claims as expected",
        "claim three:  # mine": "proved with 2 players",
    }
    game.write_text(game.read_text().replace("n = goal", "n = goal + 1"))
    editor.errors(variant.as_uri())
    assert hints(editor, variant)["claim three:  # mine"] == "stale: proved with 2 players"
