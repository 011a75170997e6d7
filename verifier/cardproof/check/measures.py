"""Reads and checks a measure: an expression at a place, whose values a simulation sums up."""

import re
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.check.checker import Checker
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error
from cardproof.syntax.files import source_of
from cardproof.syntax.parser import parse_assertion, parse_expression


@dataclass(frozen=True)
class Measure:
    """Its `claims` are lowered like any others, and their gauges read in this order at each moment:

    The first reads whenever play comes to the place. The next, only with `by`, reads that key, and the
    last the value. Those two take no reading where their expression has a fault.
    """

    text: str
    type: types.Scalar
    by: str | None
    by_type: types.Scalar | None
    claims: tuple[tree.Claim, ...]


def read_measure(ruleset: Ruleset, text: str, by: str | None = None) -> Measure:
    assertion, checker = _assertion(text), Checker(ruleset)
    assert assertion.value is not None
    read = [assertion.value]
    if by is not None:
        source = source_of("--by", by)
        read.insert(0, parse_expression(Span(source, 0, len(source.text))))
    scope, arrived = checker.claims.scope_at(assertion), tree.Truth(assertion.span, True)
    checker.expressions.expect(assertion.where, types.BOOL, scope)
    checker.expressions.infer(arrived, scope)
    for node in read:
        _check_single(checker, node, scope)
    checker.report.raise_any()
    parts = [replace(assertion, value=arrived), *(replace(assertion, form="max", value=e) for e in read)]
    at = assertion.span
    claims = tuple(tree.Claim(at, tree.Name(at, text), tree.Doc(at), "true", None, part) for part in parts)
    by_type = None if by is None else ruleset.scalar_type(read[0])
    return Measure(text, ruleset.scalar_type(assertion.value), by, by_type, claims)


def _assertion(text: str) -> tree.Assertion:
    """Without a place, it is read at the end."""
    assertion = parse_assertion(source_of("--measure", text))
    at = assertion.span
    if assertion.form != "holds":
        hint = "write a place and a value, as in `at end: score[0]`; its least, most and share are all shown"
        raise error(Code.MISPLACED, "this is a claim, not something to measure", at, hint)
    if assertion.place != "always":
        return assertion
    if re.match(r"always\s*(:|where\b)", at.text):
        hint = "name the moments that count: `before STEP:`, `after STEP:` or `at end:`"
        raise error(Code.MISPLACED, "a measure cannot be taken `always`", at, hint)
    return replace(assertion, place="end")


def _check_single(checker: Checker, node: tree.Expression, scope: Scope) -> None:
    found = checker.expressions.infer(node, scope)
    if not isinstance(found, types.Scalar):
        hint = "`count` it, pick one item with `only` or `best`, or ask whether something is `in` it"
        checker.report(Code.TYPE, f"this is {types.describe(found)}, not a single value", node, hint)
