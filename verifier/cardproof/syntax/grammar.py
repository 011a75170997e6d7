"""Lark's parser for grammar/cards.lark. Its tables take seconds to build, so they are cached."""

import copy
import hashlib
import io
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import lark
from lark.lexer import BasicLexer, LexerThread

from cardproof.syntax import limits
from cardproof.syntax.cache import read_cached, write_cached
from cardproof.syntax.files import cache_folder, data_folder

_STARTS = ["declaration", "lone_assertion", "lone_expression", "layout"]


def grammar_text() -> str:
    return (data_folder("grammar") / "cards.lark").read_text(encoding="utf-8")


def build_parser(**options: Any) -> lark.Lark:
    options |= {"parser": "lalr", "lexer": "basic", "start": _STARTS, "propagate_positions": True}
    return lark.Lark(grammar_text(), **options)


@cache
def parser() -> lark.Lark:
    # Lark's own cache is not written atomically, logs a traceback when damaged, and by default
    # unpickles from the shared temp folder.
    limits.allow_deep_recursion()
    version = hashlib.sha256(f"{grammar_text()}{_STARTS}{lark.__version__}{sys.version}".encode())
    path = cache_folder() / f"parser-{version.hexdigest()[:16]}"
    if stored := read_cached(path):
        return lark.Lark.load(io.BytesIO(stored))
    built, saved = build_parser(), io.BytesIO()
    built.save(saved)
    write_cached(path, saved.getvalue())
    return built


@cache
def _lexer() -> BasicLexer:
    # `Lark.lex` would build this afresh for every {expression} in prose.
    settings = copy.copy(parser().lexer_conf)
    settings.skip_validation = True
    return BasicLexer(settings)


def tokens(text: str) -> Iterator[lark.Token]:
    return LexerThread.from_text(_lexer(), text).lex(None)  # type: ignore[no-any-return, no-untyped-call]


@cache
def spellings() -> dict[str, str]:
    """The text of each keyword and sign, by Lark's name for it."""
    return {t.name: t.pattern.value for t in parser().terminals if t.pattern.type == "str"}


@cache
def keywords() -> frozenset[str]:
    return frozenset(text for text in spellings().values() if text.isidentifier())
