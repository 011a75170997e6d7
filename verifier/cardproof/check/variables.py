"""Checks the declarations that hold values: options, zones and variables."""

from dataclasses import dataclass

from cardproof.check import types
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.names import NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.scopes import Scope
from cardproof.check.types import BOOL, CARD, NUMBER, PLAYER, Scalar, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, did_you_mean


@dataclass
class VariableChecker:
    options: dict[str, tree.Option]
    report: Reporter
    names: NameResolver
    expressions: ExpressionChecker

    def option(self, option: tree.Option) -> Type:
        words = tuple(value for value in option.values if isinstance(value, str))
        found: Type = NUMBER
        if len(set(option.values)) < len(option.values):
            self.report(Code.COLLISION, "this option lists a value twice", option.name, "remove one")
        if set(words) == {"true", "false"}:
            found = BOOL
        elif len(words) == 1:
            found = self.names.named_type(tree.Name(option.name.span, words[0]))
        elif words:
            found = Scalar(f"{option.name.text} value", members=words, is_option=True)
        if found in (CARD, PLAYER):
            found = self.report(Code.TYPE, f"an option cannot be a {found}", option.name, "use a number")
        self.expressions.expect(option.default, found, Scope())
        return found

    def setting(self, setting: tree.Default) -> None:
        option = self.options.get(setting.name.text)
        if option or setting.name.text == "players":
            wanted = self.names.type_of(option) if option else NUMBER
            self.expressions.expect(setting.value, wanted, Scope())
        else:
            hint = did_you_mean(setting.name.text, self.options) or "declare it with `option`"
            self.report(Code.UNKNOWN_NAME, f"there is no option `{setting.name.text}`", setting.name, hint)

    def zone(self, zone: tree.Zone) -> Type:
        self._word(zone.shape, ("pile", "set"))
        self._family(zone, zone.sight)
        return types.ZoneType(zone.shape.text != "set")

    def variable(self, variable: tree.Var) -> Type:
        self._family(variable, variable.sight)
        found = self.names.named_type(variable.type.name, variable.type.optional)
        self.expressions.expect(variable.initial, found, Scope())
        if not variable.initial and not variable.type.optional and types.can_be_none(found):
            hint = f"add `= …`, or write `{found}?` to start with none"
            self.report(Code.MISSING, f"`{variable.name.text}` has no starting value", variable.name, hint)
        return found

    def _family(self, family: tree.Zone | tree.Var, sight: tree.Name | tree.SeenBy | None) -> None:
        index = family.dimension and self.expressions.dimension(family.dimension)
        if isinstance(sight, tree.Name):
            self._word(sight, ("public", "private", "hidden"))
            if sight.text == "private" and index != PLAYER:
                hint = f"write `{family.name.text}[player]`, or make it hidden"
                self.report(Code.TYPE, "private to whom?", sight, hint)

    def _word(self, word: tree.Name, allowed: tuple[str, ...]) -> None:
        if word.text not in allowed:
            hint = f"write {' or '.join(allowed)}"
            self.report(Code.UNKNOWN_NAME, f"`{word.text}` cannot stand here", word, hint)
