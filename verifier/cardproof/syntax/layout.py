"""Turns lines and their indentation into tokens, and cuts a file into its declarations."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from lark import Token

from cardproof.syntax.diagnostics import CardproofError, Code, Source, Span, error

_CLOSER = {"(": ")", "[": "]"}
_NEXT_PROSE = re.compile(r'\n[^\S\n]*(reading )?"""\Z')


def span_of(source: Source, token: Token) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def declarations(source: Source, tokens: Iterable[Token]) -> Iterator[list[Token] | CardproofError]:
    """The tokens of each declaration, or what is wrong with its layout."""
    runs = groupby(tokens, key=lambda token: token.type == "NEWLINE")
    physical = [list(line) for is_break, line in runs if not is_break]
    if unclosed := _unclosed_prose(source, physical):
        # From there on prose and rules have changed places, so nothing else can be trusted.
        yield error(Code.SYNTAX, "this prose is never closed", unclosed, 'end it with `"""`')
        return
    # Text pasted from a page may be indented throughout.
    margin = min((_indent(source, line[0]) for line in physical), default=0)
    lines: list[list[Token]] = []
    for line in physical:
        if lines and _indent(source, line[0]) == margin and line[0].value not in _CLOSER.values():
            yield _attempt(source, lines, margin)
            lines = []
        lines.append(line)
    if lines:
        yield _attempt(source, lines, margin)


def _indent(source: Source, first: Token) -> int:
    start = first.start_pos or 0
    return len(source.text[start - (first.column or 1) + 1 : start].expandtabs(4))


def _unclosed_prose(source: Source, lines: list[list[Token]]) -> Span | None:
    for line in lines:
        for token in line:
            start = token.start_pos or 0
            # Its seeming end, at the start of a line and with words after it, is the start of the next.
            runs_on = token.type == "PROSE" and token is not line[-1] and _NEXT_PROSE.search(token)
            if runs_on or (token.type == "STRAY" and source.text.startswith('"""', start)):
                return Span(source, start, start + 3)
    return None


def _attempt(source: Source, lines: list[list[Token]], margin: int) -> list[Token] | CardproofError:
    try:
        return list(_with_layout(source, lines, margin))
    except CardproofError as problem:
        return problem


def _with_layout(source: Source, lines: list[list[Token]], margin: int) -> Iterator[Token]:
    levels = [margin]
    brackets: list[Token] = []
    last = lines[0][0]
    for line in lines:
        first = line[0]
        if not brackets:
            width = _indent(source, first)
            if width > levels[-1]:
                levels.append(width)
                yield Token.new_borrow_pos("_INDENT", "", first)
            while width < levels[-1]:
                levels.pop()
                yield _after("_DEDENT", last)
            if width != levels[-1]:
                hint = "line it up with the block it belongs to"
                title = "this line's indentation matches no line above it"
                raise error(Code.LAYOUT, title, span_of(source, first), hint)
        for last in line:
            if last.value in _CLOSER:
                brackets.append(last)
            elif brackets and last.value in _CLOSER.values():
                brackets.pop()
            yield last
        if not brackets:
            yield _after("_EOL", last)
    # A stray character says more than a bracket that came with it.
    if brackets and not any(token.type == "STRAY" for line in lines for token in line):
        opener = brackets[-1]
        hint = f"add the matching `{_CLOSER[opener.value]}`"
        raise error(Code.SYNTAX, f"this `{opener}` is never closed", span_of(source, opener), hint)
    for _ in levels[1:]:
        yield _after("_DEDENT", last)


def _after(kind: str, token: Token) -> Token:
    line, column, end = token.end_line, token.end_column, token.end_pos
    return Token(kind, "", end, line, column, line, column, end)
