"""Checks the declarations that hold rules: defs, steps, actions, hooks and duties."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardproof.check import types
from cardproof.check.calls import supplied_parameters
from cardproof.check.chance import blind_readings
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.imports import is_bundled
from cardproof.check.names import NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.statements import StatementChecker
from cardproof.check.types import ANYTHING, BOOL, NUMBER, PLAYER, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code

# The offer that `may` adds, which no ruleset defines.
DECLINE = "decline"


@dataclass
class DeclarationChecker:
    ruleset: Ruleset
    report: Reporter
    names: NameResolver
    expressions: ExpressionChecker
    statements: StatementChecker

    def parameters(self, owner: tree.Def | tree.Step) -> Scope:
        scope = Scope(owner=owner)
        for index, parameter in enumerate(owner.parameters):
            if parameter.name.text in scope.names:
                hint = "give each argument its own name"
                self.report(Code.COLLISION, f"`{parameter.name.text}` is named twice", parameter.name, hint)
            is_mover = index == 0 and isinstance(owner, tree.Action)
            scope = self.names.bind(scope, parameter.name, self._parameter(parameter, is_mover, scope))
            self.expressions.expect(parameter.where, BOOL, scope)
            if isinstance(owner, tree.Action):
                self._keep_blind(owner, [p.name for p in owner.parameters], parameter)
        return scope

    def _keep_blind(self, action: tree.Step, names: Sequence[tree.Name], reader: tree.Node) -> None:
        for name in blind_readings(self.ruleset, action, names, reader):
            title = f"`{name.text}` is taken blind, so the moves cannot depend on it"
            self.report(Code.MISPLACED, title, name, "look at it in the action's own lines")

    def _parameter(self, parameter: tree.Parameter, is_mover: bool, scope: Scope) -> Type:
        if is_mover:
            if parameter.source or (parameter.type and parameter.type.span.text != "player"):
                hint = "start with `p, `"
                return self.report(Code.TYPE, "an action's first argument is its player", parameter, hint)
            return PLAYER
        if parameter.type and parameter.type.span.text == "cards":
            return types.CARDS
        if parameter.type and self._is_zone_type(parameter.type):
            return types.ZONE_TYPES[parameter.type.span.text]
        if parameter.type:
            return self.names.named_type(parameter.type.name, parameter.type.optional)
        if parameter.source is None or not isinstance(scope.owner, tree.Action):
            hint = f"give its type, as in `{parameter.name.text}: player`"
            return self.report(Code.MISSING, f"what is `{parameter.name.text}`?", parameter, hint)
        if parameter.is_blind:
            self.expressions.expect(parameter.source, types.CARDS, scope)
            if parameter.count is None:
                return types.CARD
            if tree.range_ends(parameter.count):
                hint = "let the player choose the number first: `n in 1 to 3, blind cs in n of …`"
                self.report(Code.TYPE, "say how many cards are taken blind", parameter.count, hint)
        if parameter.count:
            for end in tree.range_ends(parameter.count) or (parameter.count,):
                self.expressions.expect(end, NUMBER, scope)
            self.expressions.expect(parameter.source, types.CARDS, scope)
            return types.CARDS
        item = self.expressions.items(parameter.source, scope)
        if isinstance(item, types.ZoneType):
            return self.report(Code.TYPE, "a zone cannot be chosen", parameter, "choose its index instead")
        return item

    def _is_zone_type(self, type_: tree.TypeName) -> bool:
        """A ruleset's own kind of the same name comes first, but for the bundled rules that it uses."""
        word = type_.span.text
        return word in types.ZONE_TYPES and (word not in self.ruleset.kinds or is_bundled(type_.span.source))

    def body(self, definition: tree.Definition) -> None:
        """Bodies are checked last: steps may name each other in any order."""
        if isinstance(definition, tree.Tally):
            for hook in definition.hooks:
                self.hook(hook, Scope(watching=True, has_old=hook.moment.when == "after"))
        if isinstance(definition, tree.Action):
            self._action(definition)
        if isinstance(definition, tree.Step):
            names = {parameter.name.text: parameter.name for parameter in definition.parameters}
            self.statements.block(definition.body, Scope(names, definition))
            self._inheritance(definition)

    def _action(self, action: tree.Action) -> None:
        if action.name.text == DECLINE:
            self.report(Code.COLLISION, f"`{DECLINE}` is built in", action.name, "choose another name")
        other = self.names.action_named(action.alongside) if action.alongside else None
        own = supplied_parameters(action)
        if other and own and not self._can_pass(supplied_parameters(other), own):
            hint = f"give it no typed arguments, or the same as `{other.name.text}`"
            self.report(Code.TYPE, "nothing supplies this action's arguments", action.name, hint)

    def _can_pass(self, given: tuple[tree.Parameter, ...], taken: tuple[tree.Parameter, ...]) -> bool:
        """Whether the one's values can stand for the other's, with no test for none in between."""
        if len(given) != len(taken):
            return False
        for source, target in zip(given, taken, strict=True):
            found, wanted = (self.ruleset.types.get(p.name, ANYTHING) for p in (source, target))
            if ANYTHING not in (found, wanted) and wanted not in (found, types.or_none(found)):
                return False
        return True

    def _inheritance(self, new: tree.Step) -> None:
        old = self.ruleset.replaced.get(new)
        if isinstance(old, tree.Step):
            self.names.type_of(old)
            # A step that was replaced outright may name things that have since been dropped.
            if tree.uses_inherited(new):
                self.body(old)
            if not self._can_pass(new.parameters, old.parameters):
                hint = f"it takes ({', '.join(parameter.span.text for parameter in old.parameters)})"
                self.report(Code.TYPE, "a replacement keeps the types of the arguments", new.name, hint)

    def hook(self, hook: tree.Hook, scope: Scope) -> None:
        self.expressions.doc(hook.doc)
        step = self.names.step_named(hook.moment.step)
        self.statements.block(hook.body, self.names.bind_arguments(step, hook.moment.parameters, scope))

    def duty(self, duty: tree.Duty) -> None:
        action = self.names.action_named(duty.action)
        scope = self.names.bind_arguments(action, duty.parameters, Scope(owner=duty))
        for condition in (duty.when, *(demand.condition for demand in duty.demands)):
            self.expressions.expect(condition, BOOL, scope)
        if action:
            self._keep_blind(action, duty.parameters, duty)
        old = self.ruleset.replaced.get(duty)
        if not (isinstance(old, tree.Duty) and tree.uses_inherited(duty)):
            return
        if old.action.text != duty.action.text:
            hint = f"it is on `{old.action.text}`"
            self.report(Code.TYPE, "the inherited rule is about another action", duty.action, hint)
        if len(old.demands) > 1 and any(demand.if_able for demand in old.demands):
            title = f"the lines of `{old.name.text}` apply one after another, and make no single condition"
            self.report(Code.TYPE, title, duty.name, "write them out in place of `inherited`")
