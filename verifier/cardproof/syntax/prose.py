"""Splits prose into plain text and {expressions}."""

import re
from collections.abc import Callable

from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error

_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")


def parse_prose(span: Span, parse_expression: Callable[[Span], tree.Expression]) -> tree.Prose:
    """`span` includes the quotes. A blank line parts paragraphs; other line breaks are spaces."""
    quotes = 3 if span.text.startswith('"""') else 1
    text, start, end = span.source.text, span.start + quotes, span.end - quotes
    parts: list[str | tree.Expression] = []
    plain = ""
    for match in _BRACES.finditer(text, start, end):
        plain += text[start : match.start()]
        start = match.end()
        if match[0] in ("{{", "}}"):
            plain += match[0][0]
        elif len(match[0]) == 1:
            hint = f"write `{match[0] * 2}` for the brace itself"
            raise error(Code.SYNTAX, "this brace has no partner", Span(span.source, *match.span()), hint)
        else:
            parts += [_reflow(plain), parse_expression(Span(span.source, match.start() + 1, start - 1))]
            plain = ""
    parts.append(_reflow(plain + text[start:end]).rstrip())
    parts[0] = str(parts[0]).lstrip()
    return tree.Prose(span, tuple(part for part in parts if part != ""))


def _reflow(text: str) -> str:
    return re.sub(r"\s+", lambda gap: "\n\n" if gap[0].count("\n") > 1 else " ", text)
