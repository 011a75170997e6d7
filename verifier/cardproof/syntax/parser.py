"""Feeds tokens to Lark's LALR parser, one declaration at a time."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, cast

from lark import Token
from lark.exceptions import UnexpectedToken, VisitError

from cardproof.syntax import grammar, layout, limits, sight_words, tree
from cardproof.syntax.builder import TreeBuilder
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Source, Span, error
from cardproof.syntax.mistakes import explain

_LIKELY_NAMES = {"deal", "move", "show", "shuffle", "win", "stop", "restart", "top", "first", "best"}
# Directly before a bracket these are names: `max(a, b)`, `deal(p)`, `first[p]`.
_NAMES_BEFORE_A_BRACKET = {*_LIKELY_NAMES, "max", "min", "all"}
# These open a phrase, and so are plain names before anything that cannot go on with one.
_OPENERS = {*_LIKELY_NAMES, "repeat", "reading", "lowest", "possible", "witness", "legal", "illegal"}
_NO_PHRASE = {"", ",", ")", "]", ".", "=", "+=", "-=", "==", "!=", "<", "<=", ">", ">=", "+", "*", "/"}
_NO_PHRASE |= {"chooses", "may", "can", "in", "to", "from", "and", "or", "if", "else", "for", "where", "by"}
# These start a line with a new name and then this sign. With neither after them, they are plain names.
_NAMERS = {"let": "=", "together": "in"}
# These are keywords only before `NAME in`, and `random` also at the start of a line of an example.
_BEFORE_A_BINDING = {"random", "blind", "split"}
# After `chance`, these may go on with a name or start a condition. check/claim_words.py settles which.
_EITHER_WAY = ("(", "[", "-")


def parse_file(source: Source) -> tree.File:
    found, problems = parse_declarations(source)
    if problems:
        raise CardproofError(*problems)
    return _assemble(source, found)


def parse_declarations(source: Source) -> tuple[list[tree.Declaration], list[Diagnostic]]:
    """Those that can be read, and what is wrong with the others."""
    found: list[tree.Declaration] = []
    problems: list[Diagnostic] = []
    for tokens in layout.declarations(source, grammar.tokens(source.text)):
        try:
            if isinstance(tokens, CardproofError):
                raise tokens
            parsed = _parse(source, tokens, "declaration")
            found += parsed if isinstance(parsed, tuple) else [parsed]
        except CardproofError as problem:
            problems += problem.diagnostics
            if len(problems) >= limits.ERRORS_SHOWN:
                break
    return found, problems


def parse_assertion(source: Source) -> tree.Assertion:
    return cast(tree.Assertion, _parse_part(Span(source, 0, len(source.text)), "lone_assertion"))


def parse_odds(span: Span) -> tree.Assertion:
    """An assertion of a ruleset that has no `chance` of its own."""
    return cast(tree.Assertion, _parse_part(span, "lone_assertion", favours_odds=True))


def parse_expression(span: Span) -> tree.Expression:
    return cast(tree.Expression, _parse_part(span, "lone_expression"))


def _parse_part(span: Span, start: str, favours_odds: bool = False) -> Any:
    tokens = [token for token in grammar.tokens(span.text) if token.type != "NEWLINE"]
    if not tokens:
        raise error(Code.SYNTAX, "there is nothing here", span, "write an expression")
    for token in tokens:
        token.start_pos = (token.start_pos or 0) + span.start
        token.end_pos = (token.end_pos or 0) + span.start
    return _parse(span.source, tokens, start, favours_odds)


def _parse(source: Source, tokens: list[Token], start: str, favours_odds: bool = False) -> Any:
    # Lark's interactive parser has no annotations.
    parser: Any = grammar.parser().parse_interactive(start=start)
    fed: list[Token] = []
    listener_mark = None
    try:
        for token, may_be_keyword in _readings(tokens, favours_odds):
            expected = parser.choices()
            is_name = "NAME" in expected and not (may_be_keyword and token.type in expected)
            if is_name and token.value in grammar.keywords():
                token = token.update("NAME")
            if token.type == "TELL":
                listener_mark = sight_words.listener_mark(tokens, len(fed))
            if tokens[len(fed)] is listener_mark and sight_words.LISTENER in expected:
                token = token.update(sight_words.LISTENER)
            parser.feed_token(token)
            fed.append(token)
        parsed = parser.feed_eof(tokens[-1])
    except UnexpectedToken:
        if not favours_odds and any(token.value == "chance" for token in fed):
            return _parse(source, tokens, start, favours_odds=True)
        raise CardproofError(explain(source, fed, tokens[len(fed) :], parser.accepts())) from None
    try:
        built = TreeBuilder(source, parse_expression).transform(parsed)
    except VisitError as problem:
        raise problem.orig_exc from None
    if len(tokens) > limits.NESTING // 2 and isinstance(built, tree.Node):
        _limit_depth(built)
    return built


def _readings(tokens: list[Token], favours_odds: bool) -> Iterator[tuple[Token, bool]]:
    """Each token, and whether it may be a keyword, to judge by the one after it."""
    for index, (token, following, third) in enumerate(zip_longest(tokens, tokens[1:], tokens[2:])):
        after = "" if following is None else following.value
        if token.value in _NAMERS and following is not None:
            has_sign = after.isidentifier() and third is not None and third.value == _NAMERS[token.value]
            yield token, has_sign or following.type in ("NAME", "CARD")
        elif token.value in _BEFORE_A_BINDING:
            starts_a_line = tokens[0].value == "example" and tokens[index - 1].type in ("_EOL", "_INDENT")
            is_word = (
                after != "not" and following is not None and (following.type == "NAME" or after.isalpha())
            )
            is_bound = is_word and third is not None and third.value == "in"
            yield token, starts_a_line or is_bound
        elif token.value == "chance":
            is_not_in = after == "not" and third is not None and third.value == "in"
            is_name = is_not_in or after in (*_NO_PHRASE, "mod")
            yield token, favours_odds if after in _EITHER_WAY else not is_name
        elif token.value in ("tell", "turn"):
            yield token, sight_words.opens_a_statement(tokens, index)
        elif after in ("(", "[") and following.start_pos == token.end_pos:
            yield token, token.value not in _NAMES_BEFORE_A_BRACKET
        else:
            yield token, not (token.value in _OPENERS and after in _NO_PHRASE)


def _limit_depth(root: tree.Node) -> None:
    level = [root]
    for _ in range(limits.NESTING):
        level = [child for parent in level for child in tree.children(parent)]
    if level:
        hint = f"the limit is {limits.NESTING:,} levels; give some parts a `def` or a `step` of their own"
        raise error(Code.LIMIT, "this is nested too deeply", level[0].span, hint)


def _assemble(source: Source, found: list[tree.Declaration]) -> tree.File:
    if not found or not isinstance(found[0], tree.Header):
        hint = 'start with `game "Title"`, `variant "Title" of GAME` or `library "Title"`'
        raise error(Code.MISSING, "this file does not say what it is", Span(source, 0, 0), hint)
    header, rest = found[0], found[1:]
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
