"""Feeds tokens to Lark's LALR parser, one declaration at a time."""

import contextlib
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any

from lark import Lark, Token
from lark.exceptions import UnexpectedToken, VisitError

from cardproof.syntax import layout, limits, tree
from cardproof.syntax.builder import TreeBuilder
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Source, Span, error
from cardproof.syntax.files import cache_folder, data_folder
from cardproof.syntax.mistakes import explain

STARTS = ["declaration", "lone_assertion", "lone_expression", "layout"]
# Directly before a bracket these are functions; otherwise they open a claim or a move.
_ALSO_FUNCTIONS = ("max", "min", "all")


def grammar_text() -> str:
    return (data_folder("grammar") / "cards.lark").read_text(encoding="utf-8")


@cache
def _lark() -> Lark:
    limits.allow_deep_recursion()
    options: dict[str, Any] = {"parser": "lalr", "lexer": "basic", "start": STARTS}
    # Lark's own choice of cache file is in the shared temp folder, where anyone could plant a pickle.
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        return Lark(grammar_text(), propagate_positions=True, cache=str(cache_folder() / "parser"), **options)
    return Lark(grammar_text(), propagate_positions=True, **options)


def parse_file(source: Source) -> tree.File:
    found: list[tree.Declaration] = []
    problems: list[Diagnostic] = []
    for tokens in layout.declarations(source, _lark().lex(source.text)):
        try:
            if isinstance(tokens, CardproofError):
                raise tokens
            found.append(_parse(source, tokens, "declaration"))
        except CardproofError as problem:
            problems += problem.diagnostics
    if problems:
        raise CardproofError(*problems)
    return _assemble(source, found)


def parse_assertion(source: Source) -> tree.Assertion:
    assertion: tree.Assertion = _parse_part(Span(source, 0, len(source.text)), "lone_assertion")
    return assertion


def _parse_expression(span: Span) -> tree.Expression:
    expression: tree.Expression = _parse_part(span, "lone_expression")
    return expression


def _parse_part(span: Span, start: str) -> Any:
    tokens = [token for token in _lark().lex(span.text) if token.type != "NEWLINE"]
    if not tokens:
        raise error(Code.SYNTAX, "there is nothing here", span, "write an expression")
    for token in tokens:
        token.start_pos = (token.start_pos or 0) + span.start
        token.end_pos = (token.end_pos or 0) + span.start
    return _parse(span.source, tokens, start)


def _parse(source: Source, tokens: list[Token], start: str) -> Any:
    parser = _lark().parse_interactive(start=start)
    fed: list[Token] = []
    try:
        for token in _with_functions(tokens):
            expected = parser.choices()
            if token.type not in expected and "NAME" in expected and _is_keyword(token):
                token = token.update("NAME")
            parser.feed_token(token)
            fed.append(token)
        parsed = parser.feed_eof(tokens[-1])
    except UnexpectedToken as problem:
        raise CardproofError(explain(source, fed, tokens[len(fed) :], set(problem.expected))) from None
    try:
        return TreeBuilder(source, _parse_expression).transform(parsed)
    except VisitError as problem:
        raise problem.orig_exc from None


def _is_keyword(token: Token) -> bool:
    return token.type != "CARD" and token.isidentifier()


def _with_functions(tokens: list[Token]) -> Iterator[Token]:
    for token, following in zip_longest(tokens, tokens[1:]):
        is_call = following is not None and following.value == "(" and following.start_pos == token.end_pos
        yield token.update("NAME") if is_call and token.value in _ALSO_FUNCTIONS else token


def _assemble(source: Source, found: list[tree.Declaration]) -> tree.File:
    if not found or not isinstance(found[0], tree.Header):
        hint = 'start with `game "Title"`, `variant "Title" of GAME` or `library "Title"`'
        raise error(Code.MISSING, "this file does not say what it is", Span(source, 0, 0), hint)
    header, *rest = found
    assert isinstance(header, tree.Header)
    prose: tree.Prose | None = None
    readings = []
    while rest and isinstance(rest[0], tree.FileProse) and (rest[0].is_reading or not prose):
        if rest[0].is_reading:
            readings.append(rest[0].prose)
        else:
            prose = rest[0].prose
        del rest[0]
    for declaration in rest:
        if isinstance(declaration, tree.Header):
            raise error(Code.MISPLACED, "a file has one title line", declaration.span, "remove this one")
        if isinstance(declaration, tree.FileProse):
            hint = "indent it under the rule it describes"
            raise error(Code.MISPLACED, "this prose belongs to no rule", declaration.span, hint)
    return tree.File(source, header, tree.Doc(header.span, prose, tuple(readings)), tuple(rest))
