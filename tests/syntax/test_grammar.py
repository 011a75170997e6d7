"""The grammar, its cached tables, and the editors' copy of its keywords."""

import json
import re

import pytest

from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES
from cardproof.syntax import grammar
from cardproof.syntax.files import cache_folder, data_folder
from support.outcomes import table

TEXTMATE = json.loads((data_folder("grammar") / "cards.tmLanguage.json").read_text(encoding="utf-8"))
RULES = TEXTMATE["repository"]["expression"]["patterns"]
PATTERNS = {rule["name"]: rule["match"] for rule in RULES}


def test_the_grammar_has_no_conflicts():
    strict = grammar.build_parser(strict=True)
    assert {terminal.name for terminal in strict.terminals} >= grammar.spellings().keys()


def test_a_damaged_cache_is_ignored_and_mended(tmp_path, monkeypatch, capfd):
    built = grammar.parser()
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path))
    monkeypatch.setattr(grammar, "build_parser", lambda: built)
    grammar.parser.__wrapped__()
    (path,) = cache_folder().iterdir()
    sound = path.read_bytes()
    for damaged in (b"", sound[: len(sound) // 2], sound.replace(b"shuffle", b"shaffle")):
        path.write_bytes(damaged)
        assert grammar.parser.__wrapped__() is built
    assert grammar.parser.__wrapped__() is not built
    assert capfd.readouterr() == ("", "")


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    built = grammar.parser()
    (tmp_path / "file").touch()
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(grammar, "build_parser", lambda: built)
    assert grammar.parser.__wrapped__() is built


def test_editors_colour_exactly_the_words_of_the_language():
    lists = (re.match(r"\\b\(\?:([a-z|]+)\)", rule["match"]) for rule in RULES)
    coloured = {word for found in lists if found for word in found[1].split("|")}
    assert coloured == {*grammar.keywords(), *BUILT_IN_FUNCTIONS, *BUILT_IN_VALUES}


@pytest.mark.parametrize(
    "text", ["10H", "TH", "10h", "Qs", "10♥", "♥10", "Д♠", "JK", "King", "hand", "10", "a1"]
)
def test_editors_and_the_parser_agree_on_what_is_a_card(text):
    (token,) = grammar.tokens(text)
    assert bool(re.fullmatch(PATTERNS["constant.other.card.cards"], text)) == (token.type == "CARD")


def test_a_keyword_ends_at_a_word_boundary():
    assert [token.type for token in grammar.tokens("to tohand inn")] == ["TO", "NAME", "NAME"]


@pytest.mark.parametrize("word", ["deal", "show", "win", "stop", "first", "top", "end"])
def test_a_keyword_can_be_a_name(tmp_path, word):
    rules = f"""
        var {word}[player]: number = 0
        step {word}(from: player):
            let to = left(from)
            {word}[to] += 1 + {word}[from]
        main:
            {word}(0)
        """
    assert table(tmp_path, rules)[f"{word}[1]"] == 1
