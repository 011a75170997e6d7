import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardproof.check.loader import load
from cardproof.engine import session
from cardproof.engine.saved import read_saved
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import bundled_program, write_rules

RULES = """
option size: 1 to 3 = 2
action lay(p, card in hand[p]):
    move card to table
main:
    repeat 2:
        move all of deck to stock
        shuffle stock
        deal size from stock to hand[p] for p in seats
        for p in seats:
            p chooses lay
    win nobody
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    game = session.start(session.program_for(load(write_rules(folder, RULES))), seed=1)
    game.play_out()
    session.save(game, folder / "game.json")
    return game, folder / "game.json"


def opened(path):
    return session.resume(read_saved(path))


def rewritten(original, content):
    path = original[1].with_name("changed.json")
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=1).encode())
    return path


def test_a_game_with_copies_of_cards_comes_back_exactly(tmp_path):
    game = session.start(bundled_program("rote-neun", 6), seed=3)
    for _ in range(5):
        game.play_bot("uniform")
    session.save(game, tmp_path / "game.json")
    again = opened(tmp_path / "game.json")
    assert (again == game, again.machine.events) == (True, game.machine.events)


def test_a_saved_game_moves_with_its_rules(original, tmp_path):
    shutil.copytree(original[1].parent, tmp_path / "else where")
    assert opened(tmp_path / "else where" / "game.json").record == original[0].record
    assert json.loads(original[1].read_text())["rules"] == ["tiny.cards"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n ", "\n\t").rstrip().encode(),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.replace("H", "♥").replace("lay ", "Lay ").encode(),
    ],
)
def test_files_as_people_save_them_give_the_same_game(original, resave):
    assert opened(rewritten(original, resave(original[1].read_text()))).record == original[0].record


@pytest.mark.parametrize(
    ("key", "change", "title", "place"),
    [
        ("moves", lambda moves: [moves[0], "lay 2C"], "`lay 2C` is not a legal move", '"lay 2C"'),
        ("moves", lambda moves: [*moves, "pass"], "`pass` is not a legal move", '"pass"'),
        ("moves", lambda moves: "lay", "`moves` must be a list of texts", '"moves"'),
        ("shuffles", lambda _: ["AH AH"], "`AH` is there more often than in the pack", '"AH AH"'),
        ("shuffles", lambda _: ["AH KS"], "shuffle 1 does not have the cards", '"AH KS"'),
        ("shuffles", lambda shuffles: shuffles[:1], "shuffle 2 is missing", '"lay'),
        ("shuffles", lambda shuffles: [*shuffles, "AS"], "the game is over before shuffle 3", '"AS"'),
        ("version", str, "`version` must be a whole number", '"version"'),
        ("version", lambda _: 2, "this cardproof reads version 1", '"version"'),
        ("options", lambda _: {"sise": 2}, "Tiny has no option `sise`", '"options"'),
        ("rules", lambda _: ["gone.cards"], "there is no file", '"gone.cards"'),
    ],
)
def test_a_wrong_file_gets_its_place_and_cause(original, key, change, title, place):
    content = json.loads(original[1].read_text())
    with pytest.raises(CardproofError) as raised:
        opened(rewritten(original, content | {key: change(content[key])}))
    diagnostic = raised.value.diagnostics[0]
    assert diagnostic.title.startswith(title)
    assert diagnostic.span.text.startswith(place)


def test_only_a_saved_game_is_replaced(original, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path / "notes.txt", tmp_path, tmp_path / "notes.txt" / "game.json"):
        with pytest.raises(CardproofError):
            session.save(original[0], path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    for _ in range(2):
        session.save(original[0], tmp_path / "game.json")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.json", "notes.txt"]


def assert_game_or_diagnostic(path):
    try:
        assert opened(path).status in ("playing", "finished", "stopped")
    except CardproofError as problem:
        assert str(problem).encode().startswith(b"error[")


WORDS = st.sampled_from(
    ["AH", "AH#2", "#", "lay JS", "tiny.cards", "players", "size", "packs", "\0", "\ud800"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=5,
)
KEYS = st.sampled_from(
    ["version", "rules", "options", "seed", "shuffles", "moves", "claim", "max_steps", "seat", "rules_digest"]
)


@settings(max_examples=100)
@given(changes=st.dictionaries(KEYS, JSON | st.lists(WORDS, max_size=2), min_size=1, max_size=2))
def test_any_field_gives_a_game_or_a_diagnostic(original, changes):
    assert_game_or_diagnostic(rewritten(original, json.loads(original[1].read_text()) | changes))


@settings(max_examples=100)
@given(start=st.integers(0, 330), length=st.integers(0, 12), noise=st.binary(max_size=3))
def test_any_damage_gives_a_game_or_a_diagnostic(original, start, length, noise):
    data = original[1].read_bytes()
    assert_game_or_diagnostic(rewritten(original, data[:start] + noise + data[start + length :]))
