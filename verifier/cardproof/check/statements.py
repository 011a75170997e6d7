"""Names and types in statements."""

from dataclasses import dataclass, replace
from typing import assert_never

from cardproof.check import types
from cardproof.check.calls import CallChecker, supplied_parameters
from cardproof.check.chance import random_in
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.names import NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.scopes import Scope
from cardproof.check.sight import check_told, rule_scope
from cardproof.check.types import ANYTHING, BOOL, CARD, CARDS, NUMBER, PILE, PLAYER, ZONE, ListType, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


@dataclass
class StatementChecker:
    report: Reporter
    names: NameResolver
    expressions: ExpressionChecker
    calls: CallChecker

    def block(self, block: tree.Block, scope: Scope) -> None:
        for statement in block:
            if scope.watching and not isinstance(statement, tree.Let | tree.Assign | tree.If | tree.For):
                hint = "use only `let`, `if`, `for` and assignments"
                self.report(Code.MISPLACED, "a tally cannot change the game", statement, hint)
            scope = replace(scope, random=None if scope.watching else random_in(statement))
            scope = self._statement(statement, scope)

    def _statement(self, node: tree.Statement, scope: Scope) -> Scope:
        """Returns the scope of the statements after it."""
        match node:
            case tree.Let():
                found = self.expressions.infer(node.value, scope)
                is_zone = isinstance(found, types.ZoneType)
                return self.names.bind(scope, node.name, CARDS if is_zone else found)
            case tree.Assign():
                self._assign(node, scope)
            case tree.Run():
                self.run(node.call, scope)
            case tree.Chooses():
                self._chooses(node, scope)
            case tree.Together():
                self._chooses(node.choice, self.expressions.binding(node.binding, scope))
            case tree.Move():
                moved = CARDS if node.several else CARD
                self.expressions.expect(node.cards, PILE if node.count else moved, scope)
                self.expressions.expect(node.target, PILE if node.under else ZONE, scope)
                self.expressions.expect(node.count, NUMBER, scope)
            case tree.Deal():
                self.expressions.expect(node.count, NUMBER, scope)
                self.expressions.expect(node.source, PILE, scope)
                inner = self.expressions.binding(node.binding, scope) if node.binding else scope
                self.expressions.expect(node.target, ZONE, inner)
            case tree.Shuffle():
                self.expressions.expect(node.zone, PILE, scope)
            case tree.Show():
                self._one_or_several(node.cards, CARD, scope)
                self.expressions.expect(node.viewer, PLAYER, scope)
            case tree.Turn():
                self._one_or_several(node.cards, CARD, scope)
            case tree.Tell():
                check_told(self.expressions, node, scope)
            case tree.Win():
                if node.winners:
                    self._one_or_several(node.winners, PLAYER, scope)
            case tree.Leave():
                self.names.step_named(node.step)
            case tree.If():
                self.expressions.expect(node.condition, BOOL, scope)
                self.block(node.then, scope)
                self.block(node.otherwise, scope)
            case tree.While():
                self.expressions.expect(node.condition, BOOL, scope)
                self.block(node.body, scope)
            case tree.Repeat():
                self.expressions.expect(node.count, NUMBER, scope)
                self.block(node.body, scope)
            case tree.For():
                self.block(node.body, self.expressions.binding(node.binding, scope))
            case _:
                assert_never(node)
        return scope

    def seen_by(self, family: tree.Zone | tree.Var, rule: tree.SeenBy) -> None:
        self._one_or_several(rule.viewers, PLAYER, rule_scope(self.expressions, family, rule))

    def _chooses(self, node: tree.Chooses, scope: Scope) -> None:
        self.expressions.expect(node.player, PLAYER, scope)
        for index, offer in enumerate(node.offers):
            if action := self.names.action_named(offer.name):
                self.calls.arguments(offer, supplied_parameters(action), scope)
            if any(offer.name.text == earlier.name.text for earlier in node.offers[:index]):
                hint = "the moves would read alike; let the player choose the argument with `in`"
                self.report(Code.COLLISION, f"`{offer.name.text}` is offered twice", offer, hint)

    def _one_or_several(self, node: tree.Expression, item: Type, scope: Scope) -> None:
        case = node
        while isinstance(case, tree.Choice):
            case = case.then
        wanted = ListType(item) if isinstance(case, tree.Listing) else item
        if not types.fits(self.expressions.infer(node, scope, wanted), ListType(item)):
            self.expressions.expect(node, item, scope)

    def run(self, call: tree.Call, scope: Scope) -> None:
        if step := self.names.inherited_step(call.name, scope):
            if call.arguments:
                self.calls.arguments(call, step.parameters, scope)
        elif called := self.names.step_named(call.name):
            self.calls.arguments(call, called.parameters, scope)

    def _assign(self, node: tree.Assign, scope: Scope) -> None:
        target = self.expressions.place(node.target, scope)
        variable = self.names.variable_in(node.target)
        if variable is None and (target != ANYTHING or not self.report.count):
            is_zone = isinstance(target, types.ZoneType) or target == CARD
            hint = "cards change zone with `move`" if is_zone else "declare it with `var` to change it"
            if isinstance(node.target, tree.Attribute) and node.target.name.text == "face_up":
                hint = "write `turn … face up`, or `turn … face down`"
            self.report(Code.MISPLACED, f"`{node.target.span.text}` cannot be assigned", node.target, hint)
            return
        if variable and isinstance(variable, tree.Tally) != scope.watching:
            title = "a tally's hooks change tallies, and nothing else does"
            self.report(Code.MISPLACED, title, node.target, "the rules keep what they need in a `var`")
        if node.operator != "=" and not types.fits(target, NUMBER):
            self.report(Code.TYPE, f"`{node.operator}` works on numbers", node.target, "use `=`")
        else:
            self.expressions.expect(node.value, target, scope)
