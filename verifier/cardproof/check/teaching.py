"""Checks summaries, sections, terms and rows of reference, and finds the rules that they name."""

from collections.abc import Iterable, Mapping

from cardproof.check.expressions import ExpressionChecker
from cardproof.check.merge import keyword_of
from cardproof.check.renaming import NAMESPACES, rule_namespaces
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Source, did_you_mean

_MOMENTS = ("before", "after")
_KEYWORDS = ("step", "action", "duty", "def", *_MOMENTS)


def rules_named(ruleset: Ruleset, named: tree.RuleName) -> list[tree.Definition | tree.Hook]:
    """Several only if they are hooks; none if a variant has dropped it.

    A file that has such hooks means its own, and so leaves those of another variant in their place.
    """
    name = named.name.text
    if named.keyword in _MOMENTS:
        hooks = [h for h in ruleset.hooks if (h.moment.when, h.moment.step.text) == (named.keyword, name)]
        own = [hook for hook in hooks if hook.span.source is named.span.source]
        return [*(own or hooks)]
    tables: dict[str, Mapping[str, tree.Definition]]
    tables = {"step": ruleset.steps, "duty": ruleset.duties, "value": ruleset.values}
    found = (tables.get(namespace, {}).get(name) for namespace in rule_namespaces(named.keyword))
    first = next((rule for rule in found if rule and _is_told_in_play(rule)), None)
    return [first] if first else []


def _is_told_in_play(rule: tree.Definition) -> bool:
    return isinstance(rule, tree.Step | tree.Def) or (isinstance(rule, tree.Duty) and not rule.is_advice)


def check_teaching(ruleset: Ruleset, report: Reporter, expressions: ExpressionChecker) -> None:
    titles: set[str] = set()
    summarised: set[Source] = set()
    placed: set[tuple[Source, tree.Node]] = set()
    for part in ruleset.teaching:
        file = part.span.source
        for node in tree.descendants(part):
            if isinstance(node, tree.Prose):
                expressions.doc(tree.Doc(node.span, node))
            elif isinstance(node, tree.RuleName):
                _check_name(ruleset, report, node)
                if isinstance(part, tree.Section):
                    rules = {(file, rule) for rule in rules_named(ruleset, node)}
                    if rules & placed:
                        report(Code.COLLISION, f"`{node.span.text}` is placed twice", node, "keep one place")
                    placed |= rules
        if isinstance(part, tree.Summary):
            if file in summarised:
                report(Code.COLLISION, "a file has one summary", part, "join the two")
            summarised.add(file)
        elif isinstance(part, tree.Section):
            if part.after is not None and part.after not in titles:
                hint = did_you_mean(part.after, titles) or "leave out `after`, and it comes last"
                report(Code.UNKNOWN_NAME, f"no earlier section is called “{part.after}”", part, hint)
            titles.add(part.title)


def _check_name(ruleset: Ruleset, report: Reporter, named: tree.RuleName) -> None:
    if named.keyword and named.keyword not in _KEYWORDS:
        hint = "put a comma between two rules; a hook is named like `after dealing`"
        report(Code.SYNTAX, f"did not expect `{named.name.text}` after `{named.keyword}`", named, hint)
        return
    # What was ever declared counts, so that a variant may drop a rule that its game has placed.
    declared = _declared(ruleset)
    name, spaces = named.name.text, rule_namespaces(named.keyword)
    if named.keyword in _MOMENTS:
        moments = [hook.moment for hook in declared if isinstance(hook, tree.Hook)]
        steps = [moment.step.text for moment in moments if moment.when == named.keyword]
        if name not in steps:
            report(
                Code.UNKNOWN_NAME, f"there is no hook `{named.span.text}`", named, did_you_mean(name, steps)
            )
        return
    rules = [d for d in declared if not isinstance(d, tree.Hook) and _is_told_in_play(d)]
    known = [rule.name.text for rule in rules if NAMESPACES[keyword_of(rule)] in spaces]
    if name in known:
        return
    if other := next((d for d in declared if isinstance(d, tree.Named) and d.name.text == name), None):
        hint = "name a step, action, duty, def or hook; all else has its own part of the rulebook"
        hint = f"write `{keyword_of(other)} {name}`" if other in rules else hint
        report(Code.TYPE, f"the {keyword_of(other)} `{name}` cannot stand here", named, hint)
    else:
        report(Code.UNKNOWN_NAME, f"no rule is called `{name}`", named.name, did_you_mean(name, known))


def _declared(ruleset: Ruleset) -> list[tree.Definition | tree.Hook]:
    written: Iterable[tree.Declaration] = (d for file in ruleset.files for d in file.declarations)
    unwrapped = (d.definition if isinstance(d, tree.Replace) else d for d in written)
    return [d for d in unwrapped if isinstance(d, tree.Definition | tree.Hook)]
