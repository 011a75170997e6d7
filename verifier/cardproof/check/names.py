"""What each name refers to, and the record of problems that the whole checker shares."""

from dataclasses import dataclass, field, replace

from cardproof.check import hints, types
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, ListType, Type
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, did_you_mean

BUILT_IN_VALUES: dict[str, Type] = {
    "players": NUMBER,
    "seats": ListType(PLAYER),
    "deck": types.CARDS,
    "winners": ListType(PLAYER),
}
BUILT_IN_FUNCTIONS = (
    *("count", "sum", "any", "all", "only", "max", "min", "abs"),
    *("left", "right", "seat", "number", "times", "old", "inherited"),
)


@dataclass(frozen=True)
class Scope:
    """Where an expression stands. `watching` is inside a claim, a tally or an example."""

    names: dict[str, tree.Name] = field(default_factory=dict)
    owner: tree.Node | None = None
    watching: bool = False
    has_old: bool = False
    has_winners: bool = False
    # The step that a hook, duty or claim is about.
    about: tree.Step | None = None


class NameChecker:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self._problems: dict[Diagnostic, tuple[str, int]] = {}
        self.unfinished: list[tree.Definition] = []

    def report(self, code: Code, title: str, at: tree.Node, hint: str = "") -> Type:
        self._problems[Diagnostic(code, title, at.span, hint)] = at.span.source.name, at.span.start
        if len(self._problems) >= limits.ERRORS_SHOWN or code is Code.LIMIT:
            self.raise_problems()
        return ANYTHING

    @property
    def problem_count(self) -> int:
        return len(self._problems)

    def raise_problems(self) -> None:
        if self._problems:
            problems = sorted(self._problems, key=self._problems.__getitem__)
            raise CardproofError(*map(self._with_replacements, problems))

    def _with_replacements(self, problem: Diagnostic) -> Diagnostic:
        """A line of a sound game goes wrong when a later file replaces something that it names."""
        at, causes = problem.span, {}
        assert at is not None
        start = at.start - at.column + 1
        line = range(start, start + len(at.source.lines[at.line - 1]))
        sources = [file.source for file in self.ruleset.files]
        later = sources[sources.index(at.source) + 1 :] if at.source in sources else []
        for name, meaning in self.ruleset.meanings.items():
            is_in_line = name.span.source is at.source and name.span.start in line
            if is_in_line and meaning in self.ruleset.replaced and meaning.span.source in later:
                assert isinstance(meaning, tree.Definition)
                causes[meaning.name.span] = "replaced here"
        return replace(problem, related=tuple(causes.items()))

    def bind(self, scope: Scope, name: tree.Name, type_: Type) -> Scope:
        if len(scope.names) >= limits.NESTING:
            self.report(Code.LIMIT, f"over {limits.NESTING:,} local names are in use here", name)
        self.ruleset.types[name] = type_
        return replace(scope, names={**scope.names, name.text: name})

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
        return (
            hints.FOREIGN_VALUES.get(name.text)
            or did_you_mean(name.text, (word for word in known if word != name.text))
            or "declare it with `zone`, `var`, `def` or `let`, or `use` the file that does"
        )

    def family(self, node: tree.Expression, scope: Scope) -> tree.Zone | tree.Var | None:
        """The zones or variables with an index that `node` names, if it does."""
        if isinstance(node, tree.Name) and node.text not in scope.names:
            definition = self.ruleset.values.get(node.text)
            if isinstance(definition, tree.Zone | tree.Var) and definition.dimension:
                self.look_up(node, scope)
                self.ruleset.types[node] = self.type_of(definition)
                return definition
        return None

    def named_type(self, name: tree.Name, optional: bool = False) -> Type:
        known = {"number": NUMBER, "bool": BOOL, "player": PLAYER, "card": CARD, **self.ruleset.kinds}
        if name.text not in known:
            hint = (
                hints.FOREIGN_TYPES.get(name.text)
                or did_you_mean(name.text, known)
                or f"the types are {', '.join(known)}"
            )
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
        if definition in self.unfinished:
            circle = self.unfinished[self.unfinished.index(definition) :]
            hint = " needs ".join(d.name.text for d in (*circle, definition))
            return self.report(
                Code.RECURSION, f"`{definition.name.text}` depends on itself", definition.name, hint
            )
        if len(self.unfinished) >= limits.NESTING:
            self.report(Code.LIMIT, f"over {limits.NESTING:,} definitions lead to this one", definition.name)
        self.unfinished.append(definition)
        self.ruleset.types[definition] = self.check_definition(definition)
        self.unfinished.pop()
        return self.ruleset.types[definition]

    def check_definition(self, definition: tree.Definition) -> Type:
        raise NotImplementedError

    def step_named(self, name: tree.Name) -> tree.Step | None:
        step = self.ruleset.steps.get(name.text) or self.ruleset.dropped_step(name.text)
        if step is None:
            hint = (
                hints.FOREIGN_STEPS.get(name.text)
                or did_you_mean(name.text, self.ruleset.steps)
                or "define it with `step` or `action`, or `use` the file that does"
            )
            self.report(Code.UNKNOWN_NAME, f"no step or action is called `{name.text}`", name, hint)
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
