"""Holds a report to what the manual says that each verdict, note and warning means."""

import random

from cardproof.prove.results import Method
from cardproof.syntax import tree
from support.exhaustive import allowed_tables, readings_anywhere

_BREAKS = {"never_stuck": "somebody is stuck", "no_errors": "a rule fails"}


def objections(ruleset, surveys, report, watched=None):
    """All that is wrong with `report`, given a survey of each table that it covers.

    Its warnings about rules speak only of the `watched` ones, if those are fewer.
    """
    found = [*_about_tables(ruleset, surveys), *_about_rules(ruleset, watched or surveys, report.idle_rules)]
    found += _about_overrides(surveys, report.overrides)
    asked = [(truth, claim) for truth in surveys for claim in truth.game.claims]
    for (truth, claim), result in zip(asked, report.results, strict=True):
        checks = (_about_verdict, _about_construction, _about_warnings)
        found += [
            f"{claim.name.text} at {result.options} is {result.verdict} ({result.method}), but {objection}"
            for check in checks
            for objection in check(truth, claim, result)
        ]
    return found


def _about_tables(ruleset, surveys):
    """A claim is checked at each allowed table where its `when` holds, and only where it holds."""
    checked = [(claim, truth.game.options) for truth in surveys for claim in truth.game.claims]
    for truth in surveys:
        if not (truth.game.is_allowed() and all(map(truth.game.applies, truth.game.claims))):
            yield f"a `require` or a `when` is false at {truth.game.options}"
    for table in allowed_tables(ruleset):
        for claim in filter(table.applies, ruleset.claims.values()):
            if (claim, table.options) not in checked:
                yield f"{claim.name.text} was not checked at {table.options}"


def _about_rules(ruleset, surveys, idle_rules):
    nodes = [node for file in ruleset.files for part in file.declarations for node in tree.descendants(part)]
    watched = {node.name.span for node in nodes if isinstance(node, tree.Step | tree.Duty)}
    watched |= {node.moment.span for node in nodes if isinstance(node, tree.Hook)}
    watched |= {node.condition.span for node in nodes if isinstance(node, tree.If)}
    for rule in idle_rules:
        if rule.at not in watched:
            raise NotImplementedError(f"the evaluator does not note the use of {rule.description}")
        for truth in surveys:
            if rule.proved_unreachable and rule.at in truth.game.used:
                yield f"{rule.description} is proved never to apply, but does at {truth.game.options}"


def _about_overrides(surveys, overrides):
    for found in overrides:
        truth = next(truth for truth in surveys if truth.game.options == found.options)
        if (found.by, found.duty) not in truth.game.overrides:
            yield f"{found.by} is said to override {found.duty}, but never does at {found.options}"


def _about_verdict(truth, claim, result):
    is_true = truth.is_true(claim)
    if result.verdict not in ("unknown", "proved" if is_true else "refuted"):
        yield f"it is {str(is_true).lower()}, and reads {sorted(truth.game.readings[claim])}"
    if claim.assertion.form in ("max", "min"):
        real = truth.extreme(claim)
        if result.value not in (None, real):
            yield f"its value is {real}, not {result.value}"
        low, high = (real if end is None else end for end in (result.low, result.high))
        if real is not None and not low <= real <= high:
            yield f"its value is {real}, not from {low} to {high}"


def _about_construction(truth, claim, result):
    if Method.BY_CONSTRUCTION not in result.method or result.verdict == "unknown":
        return
    form = claim.assertion.form
    if not claim.assertion.value:
        yield "that hangs on the rules"
        return
    anywhere = readings_anywhere(truth.game.rules, truth.game.options, claim, random.Random(0))
    bound = {"holds": 1, "possible": 0, "max": result.high, "min": result.low}[form]
    is_upward = form in ("possible", "max")
    beyond = [x for x in anywhere if bound is None or (x > bound if is_upward else x < bound)]
    if beyond:
        yield f"other rules could make it read {beyond[0]}"


def _about_warnings(truth, claim, result):
    form, is_reached = claim.assertion.form, bool(truth.game.readings[claim])
    unread = [*result.warnings]

    def take(words):
        found = next((warning for warning in unread if words in warning), None)
        if found:
            unread.remove(found)
        return found

    says_nothing, may_say_nothing = take("This says nothing"), take("This may say nothing")
    if is_reached and (says_nothing or "No game gets to" in result.reason):
        yield "games do get to its place"
    rests_on_proof = result.verdict == ("refuted" if form == "possible" else "proved")
    has_place = form in ("holds", "possible", "has_outcome")
    if rests_on_proof and has_place and not (is_reached or says_nothing or may_say_nothing):
        yield "no warning tells that it says nothing"
    for fault, words in _BREAKS.items():
        caveat, can_happen = take(words), fault in truth.game.breaks
        if caveat and "there are such games" in caveat and not can_happen:
            yield f"there is no game in which {words}"
        if can_happen and rests_on_proof and form not in _BREAKS and not caveat:
            yield f"no warning tells of the games in which {words}"
    if bool(take("no longer open")) != (claim.expectation == "open" and result.verdict != "unknown"):
        yield "it should be called no longer open just if it was open and is now settled"
    if unread:
        raise NotImplementedError(f"nothing checks the warning: {unread[0]}")
