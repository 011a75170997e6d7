"""A digest of what a ruleset says about play, to tell whether its rules have changed."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache

from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

_HEX_DIGITS = 16


@lru_cache(maxsize=16)
def rules_digest(ruleset: Ruleset) -> str:
    """Sixteen hexadecimal digits, the same on any machine.

    Paths, titles, prose, comments and layout do not count. Nor does what cannot change a game:
    claims, tallies, examples, advice, and the defs that only those use.
    """
    rules = _rules(ruleset)
    parts = [list(described(rule)) for rule in (*rules, *_defs_used(ruleset, rules))]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_HEX_DIGITS]


def _rules(ruleset: Ruleset) -> list[tree.Node]:
    values = (value for value in ruleset.values.values() if not isinstance(value, tree.Def | tree.Tally))
    named = sorted([*values, *ruleset.steps.values(), *ruleset.packs.values()], key=lambda d: d.name.text)
    # Duties and hooks apply in the order in which they are written.
    duties = [duty for duty in ruleset.duties.values() if not duty.is_advice]
    return [
        *([ruleset.players] if ruleset.players else []),
        *ruleset.packs_in_play,
        *(part for definition in (*named, *duties) for part in ruleset.lineage(definition)),
        *ruleset.hooks,
        *ruleset.requirements,
        *(ruleset.defaults[name] for name in sorted(ruleset.defaults)),
    ]


def _defs_used(ruleset: Ruleset, rules: list[tree.Node]) -> list[tree.Definition]:
    used: dict[str, list[tree.Definition]] = {}
    # A game's scores are read from `score`, though no rule may name it.
    pending = ["score", *(name for rule in rules for name in _names(rule))]
    while pending:
        name = pending.pop()
        if name not in used and isinstance(definition := ruleset.values.get(name), tree.Def):
            used[name] = ruleset.lineage(definition)
            pending += (inner for part in used[name] for inner in _names(part))
    return [part for name in sorted(used) for part in used[name]]


def _names(root: tree.Node) -> list[str]:
    return [node.text for node in _nodes(root) if isinstance(node, tree.Name)]


def _nodes(root: tree.Node) -> Iterator[tree.Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += (child for child in reversed(tree.children(node)) if _is_formal(child, node))


def _is_formal(part: tree.Node, whole: tree.Node) -> bool:
    """What a `tell` says is part of the rules, though it is written as prose is."""
    return isinstance(whole, tree.Tell) or not isinstance(part, tree.Doc | tree.Prose | tree.Remark)


def described(root: tree.Node) -> Iterator[object]:
    """In prefix order. Unused fields are left out, so that a new one leaves old digests as they were."""
    for node in _nodes(root):
        fields = [
            (name, _outline(value))
            for name, value in sorted(vars(node).items())
            if value and not isinstance(value, Span | tree.Doc | tree.Prose) and name != "remarks"
        ]
        yield type(node).__name__, fields


def _outline(value: object) -> object:
    """A node's place is only marked: it is described in its turn."""
    if isinstance(value, tuple):
        return [_outline(item) for item in value]
    return None if isinstance(value, tree.Node) else value
