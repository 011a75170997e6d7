"""Names and types in `seen by` and `tell`."""

from cardproof.check import types
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.scopes import Scope
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


def rule_scope(expressions: ExpressionChecker, family: tree.Zone | tree.Var, rule: tree.SeenBy) -> Scope:
    if rule.index and family.dimension:
        return expressions.names.bind(Scope(), rule.index, expressions.dimension(family.dimension))
    return Scope()


def check_told(expressions: ExpressionChecker, node: tree.Tell, scope: Scope) -> None:
    expressions.expect(node.listener, types.PLAYER, scope)
    if isinstance(node.told, tree.Prose):
        for part in node.told.parts:
            if not isinstance(part, str):
                _single(expressions, part, scope)
    elif isinstance(node.told, tree.Selection):
        _of_each_card(expressions, node.told, scope)
    else:
        _single(expressions, node.told, scope)


def _single(expressions: ExpressionChecker, node: tree.Expression, scope: Scope) -> None:
    found = expressions.infer(node, scope)
    if not isinstance(found, types.Scalar):
        hint = "`show` reveals cards; to say something of each, write `tell c.suit for c in hand[p]`"
        expressions.report(Code.TYPE, f"this is {types.describe(found)}, not a single value", node, hint)


def _of_each_card(expressions: ExpressionChecker, node: tree.Selection, scope: Scope) -> None:
    for binding in node.bindings:
        scope = expressions.binding(binding, scope)
    _single(expressions, node.element, scope)
    binding, *others = node.bindings
    is_zone = types.fits(expressions.ruleset.types[binding.source], types.ZONE)
    if others or binding.where or binding.keys or not is_zone:
        hint = "make any condition a part of what is told, or put the `tell` in a `for` loop"
        expressions.report(Code.MISPLACED, "`tell` goes through all the cards of one zone", binding, hint)
