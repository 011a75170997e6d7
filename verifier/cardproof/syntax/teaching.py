"""Builds the declarations that say how a rulebook teaches. Each key of `NODES` is a rule of the grammar."""

from collections.abc import Callable
from typing import Any

from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error


def _label(at: Span, written: tree.Name) -> str:
    if not written.text.strip():
        raise error(Code.SYNTAX, "there is nothing in these quotes", at, "write the words that a reader sees")
    return " ".join(written.text.split())


def _rule_name(at: Span, first: tree.Name, second: tree.Name | None) -> tree.RuleName:
    return tree.RuleName(at, first.text, second) if second else tree.RuleName(at, None, first)


NODES: dict[str, Callable[..., Any]] = {
    "label": _label,
    "rule_name": _rule_name,
    "rule_names": lambda at, *rules: tree.RuleNames(at, rules),
    "summary": lambda at, *lines: tree.Summary(at, lines),
    "section": lambda at, title, after, *paragraphs: tree.Section(at, title, after, paragraphs),
    "term": lambda at, *parts: tree.Term(at, parts[:-1], parts[-1]),
    "reference": lambda _at, *rows: rows,
    "reference_row": tree.ReferenceRow,
}
