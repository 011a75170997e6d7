"""`cardproof lsp`, over its real protocol."""

import pytest

from cardproof.check.imports import bundled
from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES
from cardproof.lsp.describe import BUILT_INS
from support.bazaar import BAZAAR
from support.lsp_client import Editor

GAME = '''\
game "Snap"
use packs, tricks
players 2
pack piquet32 in stock
option pace: slow | fast = slow
zone stock: pile, hidden

def points(c: card):
    """An ace is worth {5 * players}, *always*."""
    reading """Jacks count nothing."""
    10 if c.rank == ace and pace == fast else 0

replace def suit_of(c: card) = inherited(c)

after trick:
    show stock

main:
    let upcard = top of stock
    deal points(upcard) from stock to hand[p] for p in seats
    trick
    win left(leader)
'''


@pytest.fixture(scope="module")
def session():
    editor = Editor()
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(session):
    yield session
    session.close_all()


@pytest.fixture
def uri(editor, tmp_path):
    """Open in the editor, and never saved."""
    uri = (tmp_path / "my games" / "snap.cards").as_uri()
    editor.type(uri, GAME)
    return uri


def text_at(text, range_):
    line = text.split("\n")[range_["start"]["line"]].encode("utf-16-le")
    return line[2 * range_["start"]["character"] : 2 * range_["end"]["character"]].decode("utf-16-le")


def labels(items):
    return {item["label"] for item in items}


def test_errors_come_and_go_as_one_types(editor, uri):
    assert editor.errors(uri) == []
    wrong = GAME.replace("hand[p]", "hnad[p]")
    editor.type(uri, wrong)
    (problem,) = editor.errors(uri)
    assert (problem["code"], problem["message"]) == ("E012", "nothing is called `hnad`\ndid you mean `hand`?")
    assert text_at(wrong, problem["range"]) == "hnad"
    editor.type(uri, GAME.replace("top of stock", "2C"))
    assert editor.errors(uri)[0]["message"].startswith("`2C` is not in this pack")
    editor.close_all()
    assert editor.errors(uri) == []


def test_columns_are_those_of_the_text_as_typed(editor, uri):
    line = 'require true else "🂡 cafe\u0301\u200b\u2028 {players + oops}"\n'
    text = ("\ufeff" + GAME + line).replace("\n", "\r\n")
    editor.type(uri, text)
    assert text_at(text, editor.errors(uri)[0]["range"]) == "oops"
    assert text_at(text, editor.ask("hover", uri, "\u2028 {p")["range"]) == "players"


def test_an_unsaved_library_is_what_its_users_see(editor, tmp_path):
    library, game = tmp_path / "extra.cards", (tmp_path / "game.cards").as_uri()
    library.write_text('library "Extra"\n')
    editor.type(game, GAME + "use extra\n")
    assert editor.errors(game) == []
    editor.type(library.as_uri(), 'library "Extra"\ndef broken = \n')
    (problem,) = editor.errors(game)
    assert "extra.cards:2:" in problem["message"]
    assert problem["relatedInformation"][0]["location"]["uri"] == library.as_uri()


@pytest.mark.parametrize(
    ("after", "text"),
    [
        (
            "deal poi",
            "def points(c: card): number\n\nAn ace is worth 10, *always*.\n\nReading: Jacks count nothing.",
        ),
        ("to ha", "zone hand[player]: set, private\n\nThe cards a player holds."),
        ("points(up", "upcard: card"),
        ("== ac", "ace: rank"),
        ("pace == fa", "option pace: slow | fast = slow"),
        ("win le", BUILT_INS["left"]),
        ("in sea", BUILT_INS["seats"]),
    ],
)
def test_hover_gives_type_and_prose(editor, uri, after, text):
    assert editor.ask("hover", uri, after)["contents"] == {"kind": "plaintext", "value": text}


def test_hover_survives_an_error_elsewhere(editor, uri):
    editor.type(uri, GAME + "def wrong = 1 + true\n")
    assert "worth {5 * players}" in editor.ask("hover", uri, "deal poi")["contents"]["value"]
    assert editor.ask("hover", uri, "    wi") is None


def test_every_built_in_is_described():
    assert set(BUILT_INS) == {*BUILT_IN_FUNCTIONS, *BUILT_IN_VALUES}


@pytest.mark.parametrize(
    ("after", "file", "line"),
    [
        ("to ha", "tricks", "zone hand["),
        ("after tri", "tricks", "step trick"),
        ("def suit_", "tricks", "def suit_of"),
        ("= inher", "tricks", "def suit_of"),
        ("== ac", "packs", 'ace "A"'),
        ("pack piq", "packs", "pack piquet32"),
        ("use pa", "packs", "library"),
    ],
)
def test_definitions_in_other_files(editor, uri, after, file, line):
    location, path = editor.ask("definition", uri, after), bundled()[file]
    assert location["uri"] == path.as_uri()
    assert line in path.read_text(encoding="utf-8").split("\n")[location["range"]["start"]["line"]]


def test_the_definition_of_a_local_name(editor, uri):
    location = editor.ask("definition", uri, "points(up")
    assert (location["uri"], location["range"]["start"]) == (uri, {"line": 18, "character": 8})


def test_completion_in_a_line_that_does_not_parse(editor, uri):
    editor.errors(uri)

    def offered(line):
        editor.type(uri, GAME + line)
        return labels(editor.ask("completion", uri, line))

    assert offered("    if count(ha") >= {"hand", "points", "upcard", "hearts", "fast", "only", "while"}
    assert offered("    show upcard.") == {"suit", "rank", "order", "face_up"}
    assert offered("    leader chooses ") == {"play"}
    assert offered("    restart tr") == {"main", "play", "trick"}
    assert offered("use thou") >= {"thousand", "tricks"}


def test_the_outline_skips_only_what_does_not_parse(editor, uri):
    editor.type(uri, GAME.replace("zone stock: pile", "zone stock pile"))
    symbols = editor.ask("documentSymbol", uri)
    names = ["players", "pack", "pace", "points", "suit_of", "after trick", "main"]
    assert [symbol["name"] for symbol in symbols] == names
    assert symbols[-1]["range"] == {
        "start": {"line": 17, "character": 0},
        "end": {"line": 21, "character": 20},
    }


def test_a_buffer_without_a_file(editor):
    editor.type("untitled:Untitled-1", 'variant "Mine" of thousand\ndefault targte = 500\n')
    assert "did you mean `target`?" in editor.errors("untitled:Untitled-1")[0]["message"]
    assert editor.request("textDocument/documentSymbol", {"textDocument": {"uri": "untitled:other"}}) == []


@pytest.fixture
def bazaar(editor, tmp_path):
    uri = (tmp_path / "bazaar.cards").as_uri()
    editor.type(uri, BAZAAR)
    return uri


@pytest.mark.parametrize(
    ("after", "start"),
    [
        ("q != own", "owner: player"),
        ("count(fou", "found: list of groups"),
        ("for a in g", "g: list of cards"),
        ("move loo", "loot: card"),
        ("prize to tar", "target: zone"),
        ("turn pri", "prize: card?"),
        (": bidd", "bidder: player"),
        ("true\n    tur", "step turn(p: player)"),
        ("    tur", "turn CARDS face up"),
        ("= spl", "split g in M to N of CARDS"),
        ("in 2 o", "N of CARDS"),
        ("in owed o", "N of CARDS"),
        ("= rand", "random x in LIST"),
        ("in to", "top N of PILE"),
        ("p, bli", "blind x in CARDS"),
        ("    toge", "together p in LIST"),
        ("    tel", "tell VALUE"),
        ("set, see", "seen by PLAYERS"),
        ("source: pi", "pile\n"),
        ("prize.fa", "face_up: bool"),
        ("pay(_", "_\n"),
    ],
)
def test_hover_explains_groups_chance_and_sight(editor, bazaar, after, start):
    assert editor.ask("hover", bazaar, after)["contents"]["value"].startswith(start)


@pytest.mark.parametrize(
    ("after", "line"),
    [
        ("q != own", "zone hand[owner"),
        ("count(fou", "let found"),
        ("move loo", "blind loot"),
        (": bidd", "together bidder"),
        ("cs in ow", "var owed"),
        ("chooses bi", "action bid"),
    ],
)
def test_definitions_from_groups_chance_and_sight(editor, bazaar, after, line):
    assert line in BAZAAR.split("\n")[editor.ask("definition", bazaar, after)["range"]["start"]["line"]]


def test_completion_knows_groups_chance_and_sight(editor, bazaar):
    assert {diagnostic["code"] for diagnostic in editor.errors(bazaar)} == {"W002", "W006"}

    def offered(text):
        editor.type(bazaar, BAZAAR + text)
        return labels(editor.ask("completion", bazaar, BAZAAR + text))

    assert "swag" in offered("action rob(p, blind swag in hand[p]):\n    move sw")
    assert "meld" in offered("def melds = split meld in 3 of stock where count(me")
    assert "holder" in offered("zone rack[holder: player]: pile, seen by left(ho")
    assert "rival" in offered("step s:\n    together rival in seats: ri")
    assert offered("step s:\n    together p in seats: p may ") == {"bid", "steal", "pay", "sell"}
    assert offered("step s:\n    turn top of stock face ") == {"up", "down"}
    assert offered("step s(p: player, z: ") >= {"zone", "pile", "cards", "team"}


def test_a_name_that_a_bundled_file_has_too_is_a_warning_and_the_users_own(editor, uri):
    editor.type(uri, GAME + "def winning = 3\ndef twice = 2 * winning\n")
    (problem,) = editor.errors(uri)
    assert (problem["code"], problem["severity"]) == ("W001", 2)
    assert editor.ask("definition", uri, "2 * win")["uri"] == uri
    assert "worth 10" in editor.ask("hover", uri, "deal poi")["contents"]["value"]
