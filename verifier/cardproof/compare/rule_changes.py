"""Which rules differ between two rulesets, whatever their layout and comments."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields
from typing import Literal

from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span


@dataclass(frozen=True)
class RuleChange:
    """`at` is in the second ruleset, unless the rule was removed."""

    change: Literal["added", "removed", "changed", "reworded"]
    rule: str
    at: Span


def rule_changes(first: Ruleset, second: Ruleset) -> list[RuleChange]:
    before, after = _rules(first), _rules(second)
    changes = [
        RuleChange("removed", rule, nodes[0].span) for rule, nodes in before.items() if rule not in after
    ]
    for rule, nodes in after.items():
        if rule not in before:
            changes.append(RuleChange("added", rule, nodes[0].span))
        elif _shape(before[rule], with_prose=False) != _shape(nodes, with_prose=False):
            changes.append(RuleChange("changed", rule, nodes[0].span))
        elif _shape(before[rule], with_prose=True) != _shape(nodes, with_prose=True):
            changes.append(RuleChange("reworded", rule, nodes[0].span))
    return changes


def _rules(ruleset: Ruleset) -> dict[str, tuple[tree.Node, ...]]:
    """By label, the declarations that make up each rule, the latest first."""
    rules: dict[str, tuple[tree.Node, ...]] = {}
    for label, node in _labelled(ruleset):
        parts = ruleset.lineage(node)[::-1] if isinstance(node, tree.Definition) else [node]
        rules[label] = (*parts, *rules.get(label, ()))
    return rules


def _labelled(ruleset: Ruleset) -> Iterator[tuple[str, tree.Node]]:
    if ruleset.players:
        yield "players", ruleset.players
    yield from (("pack in play", pack) for pack in ruleset.packs_in_play)
    for named in (ruleset.packs, ruleset.values, ruleset.steps, ruleset.duties, ruleset.claims):
        for name, node in named.items():
            is_advice = isinstance(node, tree.Duty) and node.is_advice
            keyword = "advice" if is_advice else type(node).__name__.lower()
            yield name if name == "main" else f"{keyword} {name}", node
    yield from ((f"{hook.moment.when} {hook.moment.step.text}", hook) for hook in ruleset.hooks)
    yield from ((f"default {name}", default) for name, default in ruleset.defaults.items())
    yield from ((f"require {' '.join(r.condition.span.text.split())}", r) for r in ruleset.requirements)


def _shape(item: object, with_prose: bool) -> Hashable:
    if isinstance(item, Span) or (isinstance(item, tree.Doc | tree.Prose) and not with_prose):
        return None
    if isinstance(item, tree.Node):
        # What a `tell` says is part of the rules, though it is written as prose is.
        with_prose = with_prose or isinstance(item, tree.Tell)
        names = (field.name for field in fields(item) if with_prose or field.name != "remarks")
        return type(item), *(_shape(getattr(item, name), with_prose) for name in names)
    return tuple(_shape(part, with_prose) for part in item) if isinstance(item, tuple) else repr(item)
