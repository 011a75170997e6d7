"""Types in calls of defs, built-in functions, steps and actions."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cardproof.check import hints
from cardproof.check.names import BUILT_IN_FUNCTIONS, NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.secrets import is_built_in_seen
from cardproof.check.types import (
    ANYTHING,
    BOOL,
    CARD,
    CARDS,
    NUMBER,
    PLAYER,
    ListType,
    Scalar,
    Type,
    ZoneType,
)
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code

# Calls and expressions hold each other.
if TYPE_CHECKING:
    from cardproof.check.expressions import ExpressionChecker

# In `p can ACTION(…)`: any value will do.
OPEN = "_"


@dataclass
class CallChecker:
    ruleset: Ruleset
    report: Reporter
    names: NameResolver
    expressions: "ExpressionChecker"

    def call(self, call: tree.Call, scope: Scope) -> Type:
        name = call.name.text
        if name in BUILT_IN_FUNCTIONS and name != "inherited":
            most = 2 if name in ("left", "right") else 1
            if len(call.arguments) > most and name not in ("max", "min"):
                hint = f"it takes {'a player and a distance' if most == 2 else 'one'}"
                return self.report(Code.TYPE, f"too many arguments for `{name}`", call.arguments[most], hint)
            return self._built_in(call, scope)
        if is_built_in_seen(self.ruleset, call):
            return self._seen(call, scope)
        definition = self.names.look_up(call.name, scope)
        if isinstance(definition, tree.Def):
            return self.apply(call, definition, scope)
        if definition:
            hint = f"write `{name}[…]`" if self.names.family(call.name, scope) else "remove the brackets"
            if isinstance(definition, tree.Kind) and call.arguments:
                hint = hints.member(name, call.arguments[0], self.expressions.infer(call.arguments[0], scope))
            self.report(Code.TYPE, f"`{name}` takes no round brackets", call, hint)
        return ANYTHING

    def apply(self, call: tree.Call, definition: tree.Def, scope: Scope) -> Type:
        result = self.names.type_of(definition)
        self.arguments(call, definition.parameters, scope)
        return result

    def arguments(self, call: tree.Call, parameters: tuple[tree.Parameter, ...], scope: Scope) -> None:
        if len(call.arguments) != len(parameters):
            self._miscounted(call, parameters)
        for argument, parameter in zip(call.arguments, parameters, strict=False):
            self.expressions.expect(argument, self.ruleset.types.get(parameter.name, ANYTHING), scope)

    def _miscounted(self, call: tree.Call, parameters: tuple[tree.Parameter, ...]) -> None:
        names = ", ".join(parameter.name.text for parameter in parameters)
        hint = f"write `{call.name.text}({names})`" if names else f"write just `{call.name.text}`"
        needed = "1 argument" if len(parameters) == 1 else f"{len(parameters)} arguments"
        title = f"`{call.name.text}` needs {needed} here, and is given {len(call.arguments)}"
        self.report(Code.TYPE, title, call, hint)

    def _built_in(self, call: tree.Call, scope: Scope) -> Type:
        name, (first, *rest) = call.name.text, call.arguments
        match name:
            case "count":
                if self.expressions.items(first, scope) == BOOL:
                    hint = "put the condition after `where`: `count(x for x in … where …)`"
                    self.report(Code.TYPE, "this would count the false ones too", first, hint)
                return NUMBER
            case "only":
                return self.expressions.items(first, scope)
            case "any" | "all":
                self.expressions.expect(first, ListType(BOOL), scope)
                return BOOL
            case "sum" | "max" | "min" if not rest:
                self.expressions.expect(first, ListType(NUMBER), scope)
                return NUMBER
            case "left" | "right":
                self.expressions.expect(first, PLAYER, scope)
                for distance in rest:
                    self.expressions.expect(distance, NUMBER, scope)
                return PLAYER
            case "number":
                self.expressions.ordered(first, self.expressions.single(first, scope))
                return NUMBER
            case "times":
                return self._times(call, scope)
            case "old":
                if not scope.has_old:
                    hint = "it works in a claim or a tally's hook, `after` a step"
                    self.report(Code.MISPLACED, "there is no `old` value here", call, hint)
                found = self.expressions.infer(first, replace(scope, has_old=False))
                return CARDS if isinstance(found, ZoneType) else found
        for argument in call.arguments:
            self.expressions.expect(argument, NUMBER, scope)
        return PLAYER if name == "seat" else NUMBER

    def _times(self, call: tree.Call, scope: Scope) -> Type:
        if not scope.watching:
            self.report(Code.MISPLACED, "only claims can read `times`", call, "count with a `var` instead")
        (counted,) = call.arguments
        for name in counted_steps(counted):
            if isinstance(name, tree.Name):
                self.names.step_named(name)
            else:
                self.report(Code.TYPE, "`times` counts a step", name, "write `times(A)` or `times(A in B)`")
        return NUMBER

    def _seen(self, call: tree.Call, scope: Scope) -> Type:
        if not scope.watching:
            hint = "write it in the claim itself; the rules can keep a `var` for each card"
            self.report(Code.MISPLACED, "only claims can read `seen`", call, hint)
        if len(call.arguments) != 2:
            self.report(Code.TYPE, "`seen` needs a player and a card", call, "write `seen(p, card)`")
            return BOOL
        for argument, wanted in zip(call.arguments, (PLAYER, CARD), strict=True):
            self.expressions.expect(argument, wanted, scope)
        return BOOL

    def can(self, node: tree.Can, scope: Scope) -> Type:
        self.expressions.expect(node.player, PLAYER, scope)
        if action := self.names.action_named(node.offer.name):
            parameters = asked_parameters(action, node.offer)
            if len(parameters) != len(node.offer.arguments):
                self._miscounted(node.offer, parameters)
            for argument, parameter in zip(node.offer.arguments, parameters, strict=False):
                self._asked(argument, parameter, scope)
        return BOOL

    def _asked(self, argument: tree.Expression, parameter: tree.Parameter, scope: Scope) -> None:
        name, wanted = parameter.name.text, self.ruleset.types.get(parameter.name, ANYTHING)
        words = wanted.members if isinstance(wanted, Scalar) else ()
        is_taken = any(
            OPEN in names for names in (scope.names, self.ruleset.values, self.ruleset.members, words)
        )
        if isinstance(argument, tree.Name) and argument.text == OPEN and not is_taken:
            self.ruleset.left_open.add(argument)
            if parameter.source is None:
                title = f"the player does not choose `{name}`, so it cannot be left open"
                self.report(Code.TYPE, title, argument, "give its value")
        elif parameter.is_blind:
            self.report(Code.TYPE, f"`{name}` is taken blind, so no move names it", argument, "write `_`")
        else:
            self.expressions.expect(argument, wanted, scope)


def counted_steps(argument: tree.Expression) -> tuple[tree.Expression, ...]:
    """What `times(A)` or `times(A in B)` names."""
    if isinstance(argument, tree.Binary) and argument.operator == "in":
        return argument.left, argument.right
    return (argument,)


def supplied_parameters(action: tree.Step) -> tuple[tree.Parameter, ...]:
    """Those that the rules fill in when they offer the action: not its player, and not the chosen ones."""
    return tuple(parameter for parameter in action.parameters[1:] if parameter.source is None)


def asked_parameters(action: tree.Step, call: tree.Call) -> tuple[tree.Parameter, ...]:
    """Those that `p can ACTION(…)` fills in: the supplied ones, or all but some chosen ones at the end."""
    supplied, given = supplied_parameters(action), len(call.arguments)
    if given <= len(supplied):
        return supplied
    are_chosen = all(parameter.source for parameter in action.parameters[1 + given :])
    return action.parameters[1 : 1 + given] if are_chosen else action.parameters[1:]
