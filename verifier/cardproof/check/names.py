"""Name resolution: what each name refers to, and the type of that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cardproof.check import hints, types
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.types import ANYTHING, BOOL, CARD, CARDS, NUMBER, PLAYER, PLAYERS, Type
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, did_you_mean

BUILT_IN_VALUES: dict[str, Type] = {"players": NUMBER, "seats": PLAYERS, "deck": CARDS, "winners": PLAYERS}
BUILT_IN_FUNCTIONS = (
    *("count", "sum", "any", "all", "only", "max", "min", "abs"),
    *("left", "right", "seat", "number", "times", "old", "inherited"),
)


@dataclass
class NameResolver:
    ruleset: Ruleset
    report: Reporter
    check_definition: Callable[[tree.Definition], Type]
    unfinished: list[tree.Definition] = field(default_factory=list)

    def bind(self, scope: Scope, name: tree.Name, type_: Type) -> Scope:
        if len(scope.names) >= limits.NESTING:
            self.report(Code.LIMIT, f"over {limits.NESTING:,} local names are in use here", name)
        self.ruleset.types[name] = type_
        return replace(scope, names={**scope.names, name.text: name})

    def bind_arguments(self, step: tree.Step | None, names: tuple[tree.Name, ...], scope: Scope) -> Scope:
        """Binds the names that a hook, duty or claim gives to a step's arguments."""
        if step and len(names) > len(step.parameters):
            title = f"`{step.name.text}` has no argument number {len(step.parameters) + 1}"
            hint = f"it takes ({', '.join(parameter.name.text for parameter in step.parameters)})"
            self.report(Code.TYPE, title, names[len(step.parameters)], hint)
        found = [self.ruleset.types.get(p.name, ANYTHING) for p in step.parameters] if step else []
        scope = replace(scope, about=step)
        for index, name in enumerate(names):
            scope = self.bind(scope, name, found[index] if index < len(found) else ANYTHING)
        return scope

    def look_up(self, name: tree.Name, scope: Scope) -> tree.Definition | None:
        definition = self.ruleset.values.get(name.text)
        if name.text == "inherited" and isinstance(scope.owner, tree.Def | tree.Duty):
            definition = self.ruleset.replaced.get(scope.owner)
        if definition is None:
            self.report(Code.UNKNOWN_NAME, f"nothing is called `{name.text}`", name, self._near(name, scope))
            return None
        if isinstance(definition, tree.Tally) and not scope.watching:
            self.report(Code.MISPLACED, "only claims can read a tally", name, "make it a `var`")
        self.ruleset.meanings[name] = definition
        return definition

    def _near(self, name: tree.Name, scope: Scope) -> str:
        if any(gone.name.text == name.text for gone in self.ruleset.dropped):
            return "a variant has dropped it"
        arguments = [parameter.name.text for parameter in scope.about.parameters] if scope.about else []
        if scope.about and name.text in arguments:
            return f"name the arguments in the first line: `{scope.about.name.text}({', '.join(arguments)})`"
        if name.text in self.ruleset.steps:
            return f"it is a step; a claim can count it with `times({name.text})`"
        if name.text in BUILT_IN_FUNCTIONS and name.text != "inherited":
            return f"write `{name.text}(…)`"
        known = [*scope.names, *self.ruleset.values, *self.ruleset.members, *self.ruleset.words_of_options]
        known += [*BUILT_IN_VALUES, *BUILT_IN_FUNCTIONS, "true", "false", "none"]
        others = (word for word in known if word != name.text)
        hint = hints.FOREIGN_VALUES.get(name.text) or did_you_mean(name.text, others)
        return hint or "declare it with `zone`, `var`, `def` or `let`, or `use` the file that does"

    def family(self, node: tree.Expression, scope: Scope) -> tree.Zone | tree.Var | None:
        """The zones or variables with an index that `node` names, if it does."""
        if isinstance(node, tree.Name) and node.text not in scope.names:
            definition = self.ruleset.values.get(node.text)
            if isinstance(definition, tree.Zone | tree.Var) and definition.dimension:
                self.look_up(node, scope)
                self.ruleset.types[node] = self.type_of(definition)
                return definition
        return None

    def variable_in(self, target: tree.Expression) -> tree.Var | None:
        name = target.base if isinstance(target, tree.Index) else target
        meaning = self.ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
        return meaning if isinstance(meaning, tree.Var) else None

    def named_type(self, name: tree.Name, optional: bool = False) -> Type:
        known = {"number": NUMBER, "bool": BOOL, "player": PLAYER, "card": CARD, **self.ruleset.kinds}
        if name.text not in known:
            hint = hints.FOREIGN_TYPES.get(name.text) or did_you_mean(name.text, known)
            hint = hint or f"the types are {', '.join(known)}"
            return self.report(Code.UNKNOWN_NAME, f"there is no type `{name.text}`", name, hint)
        if optional and not types.can_be_none(known[name.text]):
            return self.report(Code.TYPE, f"a {name.text} cannot be `none`", name, "remove the `?`")
        if name.text in self.ruleset.values:
            self.ruleset.meanings[name] = self.ruleset.values[name.text]
        return types.or_none(known[name.text]) if optional else known[name.text]

    def type_of(self, definition: tree.Definition) -> Type:
        """Checks a definition on first use, so that their order in the file does not matter."""
        if definition in self.ruleset.types:
            return self.ruleset.types[definition]
        name = definition.name
        if definition in self.unfinished:
            circle = self.unfinished[self.unfinished.index(definition) :]
            hint = " needs ".join(d.name.text for d in (*circle, definition))
            return self.report(Code.RECURSION, f"`{name.text}` depends on itself", name, hint)
        if len(self.unfinished) >= limits.NESTING:
            self.report(Code.LIMIT, f"over {limits.NESTING:,} definitions lead to this one", name)
        self.unfinished.append(definition)
        self.ruleset.types[definition] = self.check_definition(definition)
        self.unfinished.pop()
        return self.ruleset.types[definition]

    def step_named(self, name: tree.Name) -> tree.Step | None:
        step = self.ruleset.steps.get(name.text) or self.ruleset.dropped_step(name.text)
        if step is None:
            hint = hints.FOREIGN_STEPS.get(name.text) or did_you_mean(name.text, self.ruleset.steps)
            hint = hint or "define it with `step` or `action`, or `use` the file that does"
            self.report(Code.UNKNOWN_NAME, f"no step or action is called `{name.text}`", name, hint)
            return None
        self.ruleset.meanings[name] = step
        self.type_of(step)
        return step

    def inherited_step(self, name: tree.Name, scope: Scope) -> tree.Step | None:
        step = self.ruleset.replaced.get(scope.owner) if isinstance(scope.owner, tree.Step) else None
        if name.text != "inherited" or not isinstance(step, tree.Step):
            return None
        self.ruleset.meanings[name] = step
        self.type_of(step)
        return step

    def action_named(self, name: tree.Name) -> tree.Action | None:
        step = self.step_named(name)
        if step and not isinstance(step, tree.Action):
            hint = "only an `action` can be chosen"
            self.report(Code.TYPE, f"`{name.text}` is a step, not an action", name, hint)
        return step if isinstance(step, tree.Action) else None
