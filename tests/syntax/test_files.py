"""Files as people save them mean the same as clean ones."""

import codecs
import re
import unicodedata
from pathlib import Path

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure, render
from cardproof.syntax.diagnostics import Code, Diagnostic, Source, Span
from cardproof.syntax.files import read_source, write_atomically
from support.outcomes import Table, refusal, table
from support.rulesets import TINY_TABLE, write_rules

CLEAN = (
    TINY_TABLE.replace("Tiny", "Jeu préféré")
    + '''
var gagné: number = 0  # so far

main:
    """Première donne: {2 * players}
    cartes.

    Voilà."""
    for p in seats:
        if p == 1:
            move top 2 of stock to hand[p]

        gagné += 1
    win 1
# The end
'''
)
SAVED = {
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "two marks": 2 * codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big end first": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-16, big end first, without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32 without a mark": CLEAN.encode("utf-32-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "tabs": CLEAN.replace("    ", "\t").encode(),
    "two spaces": CLEAN.replace("    ", "  ").encode(),
    "tabs and spaces": CLEAN.replace(8 * " ", "\t\t").encode(),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0").encode(),
    "zero-width spaces": CLEAN.replace(" ", " \u200b").encode(),
    "trailing spaces": CLEAN.replace("\n", " \t \n").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "blank lines around": f"\n \n{CLEAN}\n\t\n\x1a".encode(),
    "indented throughout": re.sub(r"(?m)^", "    ", CLEAN).encode(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_means_the_same_however_it_is_saved(tmp_path, form):
    path = tmp_path / "my games" / "jeu préféré.cards"
    path.parent.mkdir()
    path.write_bytes(SAVED[form])
    ruleset = load(path)
    played = Table(ruleset)
    assert (ruleset.title, played["hand[1]"], played["gagné"]) == ("Jeu préféré", "JH JS", 2)
    prose = render(ruleset.steps["main"].doc.prose, configure(ruleset))
    assert prose == "Première donne: 4 cartes.\n\nVoilà."


@pytest.mark.parametrize("text", ["", "#", "#\n", "#\u4e00"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_very_short_files(tmp_path, text, encoding):
    (path := tmp_path / "short").write_bytes(text.encode(encoding))
    assert read_source(path).text == text


def test_a_draft_is_an_ordinary_file_beside_its_target(tmp_path, monkeypatch):
    """On Windows, a file keeps the permissions of the folder that it was made in."""
    (path := tmp_path / "game.json").write_text("old")
    drafts = []

    def refuse(draft, _target):
        drafts.append((draft.parent, draft.stat().st_mode))
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError):
        write_atomically(path, "new")
    assert drafts == [(tmp_path, path.stat().st_mode)]
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_legacy_encoding_is_named_as_the_cause(tmp_path, mark):
    path = tmp_path / "old.cards"
    path.write_bytes(mark + CLEAN.encode("cp1252"))
    problem = refusal(path)
    assert (problem.code, problem.span.line, problem.span.column) == (Code.ENCODING, 1, 13)
    assert "legacy encoding" in problem.hint


def test_colour_codes_are_named_as_the_cause(tmp_path):
    assert "colour code" in refusal(write_rules(tmp_path, "\x1b[1mmain:\x1b[0m\n    win 0")).title


def test_a_word_processor_file_is_named_as_the_cause(tmp_path):
    path = tmp_path / "rich.cards"
    path.write_bytes(b'{\\rtf1\\ansi game "Snap"\\par}')
    assert "plain text" in refusal(path).hint


@pytest.mark.parametrize("name", ["очки", "ОЧКИ", "得点", "نقاط", "ניקוד", "अंक", "คะแนนที่ได้", "점수", "Übrig"])
def test_names_in_any_script(tmp_path, name):
    assert table(tmp_path, f"var {name}: number = 1\nmain:\n    {name} += 1")[name] == 2


@pytest.mark.parametrize("card", ["10H", "TH", "10h", "Th", "10♥", "♥10", "10♡", "10♥\ufe0f", "T♥"])
def test_the_ways_to_write_a_card(tmp_path, card):
    rules = TINY_TABLE.replace("jack to ace", "ten to ace") + f"main:\n    move {card} to table"
    assert table(tmp_path, rules)["table"] == "10H"


def test_cards_in_a_game_s_own_script(tmp_path):
    rules = """
        game "Дурак"
        kind suit: черви "♥" | пики "♠"
        kind rank: шесть "6" | дама "Д"
        players 1
        pack колода: шесть to дама in each suit
        pack колода in стопка
        zone стопка: pile, public
        main:
            move Д♠ to стопка
        """
    assert table(tmp_path, rules)["стопка"] == "Д♠ 6♥ 6♠ Д♥"


def test_the_cards_of_a_given_are_parted_by_spaces_or_commas(tmp_path):
    example = 'example "e":\n    given hand[0] = JH, QH KH, AH, hand[1] = JS QS\n    expect true'
    givens = load(write_rules(tmp_path, f"main:\n    win 0\n{example}")).examples["e"].givens
    assert [[card.text for card in given.value.items] for given in givens] == [
        ["JH", "QH", "KH", "AH"],
        ["JS", "QS"],
    ]


def test_a_message_points_under_wide_letters_and_cannot_drive_a_terminal():
    source = Source("a.cards", "\t得点 = \x1b[2J\u202e")
    message = str(Diagnostic(Code.SYNTAX, "bell \a", Span(source, 4, 5), "here"))
    assert message.split("\n")[-2:] == ["1 |     得点 = \ufffd[2J\ufffd", "  |          ^ here"]
    assert "\a" not in message


def test_only_part_of_a_very_long_line_is_quoted():
    source = Source("a.cards", "x" * 100_000)
    assert len(str(Diagnostic(Code.SYNTAX, source.text, Span(source, 50_000, 90_000)))) < 3_000
