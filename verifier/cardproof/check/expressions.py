"""Names and types in expressions."""

from dataclasses import dataclass, field, replace

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, ListType, Scalar, Type, describe
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Diagnostic, did_you_mean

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


class ExpressionChecker:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.problems: list[Diagnostic] = []
        self._unfinished: list[tree.Definition] = []

    def report(self, code: Code, title: str, at: tree.Node, hint: str = "") -> Type:
        problem = Diagnostic(code, title, at.span, hint)
        if problem not in self.problems:
            self.problems.append(problem)
        return ANYTHING

    def bind(self, scope: Scope, name: tree.Name, type_: Type) -> Scope:
        self.ruleset.types[name] = type_
        return replace(scope, names={**scope.names, name.text: name})

    def expect(self, node: tree.Expression, wanted: Type, scope: Scope) -> Type:
        found = self.infer(node, scope, wanted)
        if not types.fits(found, wanted):
            title = f"this is {describe(found)}, but {describe(wanted)} is needed"
            return self.report(Code.TYPE, title, node, _conversion_hint(node, found, wanted))
        return found

    def infer(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        """`wanted` only settles what a bare word or number means here."""
        found = self.ruleset.types[node] = self._infer(node, scope, wanted)
        return found

    def single(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        found = self.infer(node, scope, wanted)
        if not isinstance(found, Scalar):
            hint = f"pick one with `only(…)` or `best`, or use `count({node.span.text})`"
            return self.report(Code.TYPE, f"this is {describe(found)}, not a single value", node, hint)
        return found

    def items(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        found = self.infer(node, scope, ListType(wanted) if wanted else None)
        hint = "the players themselves are `seats`" if node.span.text == "players" else ""
        return types.item_type(found) or self.report(
            Code.TYPE, f"this is {describe(found)}, not a zone or a list", node, hint
        )

    def binding(self, binding: tree.Binding, scope: Scope) -> Scope:
        scope = self.bind(scope, binding.name, self.items(binding.source, scope))
        if binding.where:
            self.expect(binding.where, BOOL, scope)
        for key in binding.keys:
            self._ordered(key.value, self.single(key.value, scope))
        return scope

    def _infer(self, node: tree.Expression, scope: Scope, wanted: Type | None) -> Type:
        if isinstance(wanted, Scalar) and self._is_option_word(node, wanted, scope):
            self.ruleset.option_words[node] = wanted.members.index(node.span.text)
            return wanted
        match node:
            case tree.Number():
                return PLAYER if wanted in (PLAYER, types.or_none(PLAYER)) else NUMBER
            case tree.Truth():
                return BOOL
            case tree.Nothing():
                return types.NONE
            case tree.Card():
                if self.ruleset.spelling.read(node.text) is None:
                    hint = "cards look like `10H` or `QS`; names need a small letter"
                    return self.report(Code.CARD, f"`{node.text}` is not a card", node, hint)
                return CARD
            case tree.Name():
                return self._name(node, scope)
            case tree.Call():
                return self._call(node, scope)
            case tree.Index():
                return self._index(node, scope)
            case tree.Attribute():
                return self._attribute(node, scope)
            case tree.Unary(operator="top"):
                self.expect(node.operand, types.PILE, scope)
                return CARD
            case tree.Unary():
                operand = BOOL if node.operator == "not" else NUMBER
                self.expect(node.operand, operand, scope)
                return operand
            case tree.Binary():
                return self._binary(node, scope)
            case tree.Choice():
                self.expect(node.condition, BOOL, scope)
                return self._alike([node.then, node.otherwise], scope, wanted)
            case tree.Listing():
                item = self._alike(list(node.items), scope, types.item_type(wanted) if wanted else None)
                return ListType(self._no_list(node, item))
            case tree.Selection():
                for binding in node.bindings:
                    scope = self.binding(binding, scope)
                return ListType(self._no_list(node.element, self.infer(node.element, scope)))
            case tree.Pick():
                self.binding(node.binding, scope)
                if node.span.text.startswith("best") and not node.binding.keys:
                    self.report(Code.MISSING, "best by what?", node, "add `by …`, or write `first`")
                return types.or_none(self.ruleset.types[node.binding.name])
            case tree.Can():
                self.expect(node.player, PLAYER, scope)
                self.offer(node.offer, scope)
                return BOOL
            case tree.Where():
                value = self.single(node.value, scope)
                return self.infer(node.body, self.bind(scope, node.name, value), wanted)
        raise NotImplementedError(node)

    def _is_option_word(self, node: tree.Expression, wanted: Scalar, scope: Scope) -> bool:
        is_word = isinstance(node, tree.Name | tree.Nothing) and node.span.text not in scope.names
        return is_word and wanted.name not in self.ruleset.kinds and node.span.text in wanted.members

    def _no_list(self, node: tree.Node, item: Type) -> Type:
        if isinstance(item, ListType):
            return self.report(Code.TYPE, "a list cannot hold lists", node, "use a second `for`")
        return item

    def _alike(self, nodes: list[tree.Expression], scope: Scope, wanted: Type | None = None) -> Type:
        """The one type of several expressions. Bare words and numbers go last, to take the others' type."""
        joint: Type = ANYTHING
        for node in sorted(nodes, key=self._needs_context):
            found = self.infer(node, scope, wanted if joint in (ANYTHING, types.NONE) else joint)
            title = f"this is {describe(found)}, which does not go with {describe(joint)}"
            hint = _conversion_hint(node, found, joint)
            joint = types.common_type(joint, found) or self.report(Code.TYPE, title, node, hint)
        return joint

    def _needs_context(self, node: tree.Expression) -> bool:
        if isinstance(node, tree.Name):
            return any(node.text in option.values for option in self.ruleset.options.values())
        return isinstance(node, tree.Number | tree.Nothing | tree.Listing)

    def _ordered(self, node: tree.Node, type_: Type) -> None:
        if isinstance(type_, Scalar) and type_.name == "card":
            self.report(Code.TYPE, "cards are not higher or lower by themselves", node, "compare `.order`")
        elif not isinstance(type_, Scalar):
            self.report(Code.TYPE, f"{describe(type_)} is not higher or lower", node, "compare `count(…)`")

    def _binary(self, node: tree.Binary, scope: Scope) -> Type:
        match node.operator:
            case "==" | "!=":
                joint = self._alike([node.left, node.right], scope)
                is_zone = isinstance(self.ruleset.types[node.left], types.ZoneType)
                if not isinstance(joint, Scalar) and not (is_zone and isinstance(node.right, tree.Listing)):
                    hint = "use `in` or `count(…)`, or compare a zone with a list such as `[AS, KH]`"
                    self.report(Code.TYPE, "these cannot be compared", node, hint)
                return BOOL
            case "<" | "<=" | ">" | ">=":
                self._ordered(node, self._alike([node.left, node.right], scope))
                return BOOL
            case "in":
                if isinstance(node.right, tree.Listing):
                    item = self.single(node.left, scope)
                    self.expect(node.right, ListType(item), scope)
                else:
                    self.expect(node.left, types.or_none(self.items(node.right, scope)), scope)
                return BOOL
            case "from":
                self.expect(node.right, PLAYER, scope)
                if node.left.span.text != "seats":
                    hint = f"write `seats from {node.right.span.text}`, and pick among them with `where`"
                    return self.report(Code.TYPE, "only `seats` can start from a player", node.left, hint)
                return self.infer(node.left, scope)
        operand = BOOL if node.operator in ("and", "or") else NUMBER
        self.expect(node.left, operand, scope)
        self.expect(node.right, operand, scope)
        return ListType(NUMBER) if node.operator == "to" else operand

    def _attribute(self, node: tree.Attribute, scope: Scope) -> Type:
        self.expect(node.card, CARD, scope)
        kinds = self.ruleset.kinds
        known = {"suit": types.or_none(kinds["suit"]), "rank": kinds["rank"], "order": NUMBER}
        return known.get(node.name.text) or self.report(
            Code.UNKNOWN_NAME, f"a card has no `{node.name.text}`", node.name, "it has suit, rank and order"
        )

    # ---- Names

    def _name(self, name: tree.Name, scope: Scope) -> Type:
        text = name.text
        if text in scope.names:
            self.ruleset.meanings[name] = scope.names[text]
            return self.ruleset.types[scope.names[text]]
        if text == "winners" and not scope.has_winners:
            return self.report(Code.MISPLACED, "there are no winners yet", name, "ask `at end:`")
        if text in BUILT_IN_VALUES:
            return BUILT_IN_VALUES[text]
        if text in self.ruleset.members:
            kind, self.ruleset.meanings[name] = self.ruleset.members[text]
            return kind
        definition = self.look_up(name, scope)
        match definition:
            case tree.Def():
                return self._apply(tree.Call(name.span, name, ()), definition, scope)
            case tree.Kind():
                return ListType(self.ruleset.kinds[text])
            case tree.Zone() | tree.Var() if definition.dimensions:
                index = "p" if definition.dimensions[0].span.text == "player" else "…"
                title = f"there are several `{text}`s: which one?"
                return self.report(Code.TYPE, title, name, f"write `{text}[{index}]`")
        return self.type_of(definition) if definition else ANYTHING

    def look_up(self, name: tree.Name, scope: Scope) -> tree.Definition | None:
        definition = self.ruleset.values.get(name.text)
        if name.text == "inherited" and isinstance(scope.owner, tree.Def):
            definition = self.ruleset.replaced.get(scope.owner)
        if definition is None:
            self.report(Code.UNKNOWN_NAME, f"nothing is called `{name.text}`", name, self._near(name, scope))
            return None
        if isinstance(definition, tree.Tally) and not scope.watching:
            self.report(Code.MISPLACED, "only claims can read a tally", name, "make it a `var`")
        self.ruleset.meanings[name] = definition
        return definition

    def _near(self, name: tree.Name, scope: Scope) -> str:
        if name.text == "inherited":
            return "only a `replace` inherits anything"
        if name.text in self.ruleset.steps:
            return f"it is a step; a claim can count it with `times({name.text})`"
        if name.text in BUILT_IN_FUNCTIONS:
            return f"write `{name.text}(…)`"
        words = [str(value) for option in self.ruleset.options.values() for value in option.values]
        known = [*scope.names, *self.ruleset.values, *self.ruleset.members, *BUILT_IN_VALUES]
        return did_you_mean(name.text, {*known, *BUILT_IN_FUNCTIONS, *words, "true", "false"} - {name.text})

    def _index(self, node: tree.Index, scope: Scope) -> Type:
        base = node.base
        family = self.family(base, scope)
        if family is None:
            self.expect(base, types.PILE, scope)
            wanted: list[Type] = [NUMBER]
        else:
            wanted = [self.dimension(size) for size in family.dimensions]
        if len(wanted) != len(node.indices):
            title = f"`{base.span.text}` takes {len(wanted)} in its brackets, not {len(node.indices)}"
            return self.report(Code.TYPE, title, node)
        for index, type_ in zip(node.indices, wanted, strict=True):
            self.expect(index, type_, scope)
        return self.type_of(family) if family else CARD

    def family(self, node: tree.Expression, scope: Scope) -> tree.Zone | tree.Var | None:
        """The zones or variables with an index that `node` names, if it does."""
        if isinstance(node, tree.Name) and node.text not in scope.names:
            definition = self.ruleset.values.get(node.text)
            if isinstance(definition, tree.Zone | tree.Var) and definition.dimensions:
                self.look_up(node, scope)
                self.ruleset.types[node] = self.type_of(definition)
                return definition
        return None

    def dimension(self, size: tree.Expression) -> Type:
        if size not in self.ruleset.types:
            if isinstance(size, tree.Name):
                self.ruleset.types[size] = self.named_type(size)
            elif isinstance(size, tree.Binary) and size.operator == "to":
                self.ruleset.types[size] = NUMBER
                self.expect(size.left, NUMBER, Scope())
                self.expect(size.right, NUMBER, Scope())
            if size not in self.ruleset.types or size.span.text == "number":
                hint = "write `player`, `card`, a kind, or a range such as `1 to 3`"
                self.ruleset.types[size] = self.report(Code.TYPE, "this cannot be an index", size, hint)
        return self.ruleset.types[size]

    def named_type(self, name: tree.Name, optional: bool = False) -> Type:
        known = {"number": NUMBER, "bool": BOOL, "player": PLAYER, "card": CARD, **self.ruleset.kinds}
        if name.text not in known:
            hint = did_you_mean(name.text, known) or f"the types are {', '.join(known)}"
            return self.report(Code.UNKNOWN_NAME, f"there is no type `{name.text}`", name, hint)
        if optional and not types.can_be_none(known[name.text]):
            return self.report(Code.TYPE, f"a {name.text} cannot be `none`", name, "remove the `?`")
        if name.text in self.ruleset.values:
            self.ruleset.meanings[name] = self.ruleset.values[name.text]
        return types.or_none(known[name.text]) if optional else known[name.text]

    def type_of(self, definition: tree.Definition) -> Type:
        """Checks a definition on first use, so that their order in the file does not matter."""
        if definition in self._unfinished:
            circle = self._unfinished[self._unfinished.index(definition) :]
            hint = " needs ".join(d.name.text for d in (*circle, definition))
            return self.report(
                Code.RECURSION, f"`{definition.name.text}` depends on itself", definition.name, hint
            )
        if definition not in self.ruleset.types:
            self._unfinished.append(definition)
            self.ruleset.types[definition] = self.check_definition(definition)
            self._unfinished.pop()
        return self.ruleset.types[definition]

    def check_definition(self, definition: tree.Definition) -> Type:
        raise NotImplementedError

    # ---- Calls

    def _call(self, call: tree.Call, scope: Scope) -> Type:
        name = call.name.text
        if name in BUILT_IN_FUNCTIONS and name != "inherited":
            most = {"left": 2, "right": 2, "max": len(call.arguments), "min": len(call.arguments)}.get(
                name, 1
            )
            if len(call.arguments) > most:
                return self.report(Code.TYPE, f"too many arguments for `{name}`", call.arguments[most])
            return self._built_in(call, scope)
        definition = self.look_up(call.name, scope)
        if isinstance(definition, tree.Def):
            return self._apply(call, definition, scope)
        if definition:
            hint = f"write `{name}[…]`" if self.family(call.name, scope) else "remove the brackets"
            self.report(Code.TYPE, f"`{name}` takes no arguments", call, hint)
        return ANYTHING

    def _apply(self, call: tree.Call, definition: tree.Def, scope: Scope) -> Type:
        result = self.type_of(definition)
        self.arguments(call, definition.parameters, scope)
        return result

    def arguments(self, call: tree.Call, parameters: tuple[tree.Parameter, ...], scope: Scope) -> None:
        if len(call.arguments) != len(parameters):
            names = ", ".join(parameter.name.text for parameter in parameters)
            hint = f"write `{call.name.text}({names})`" if names else f"write just `{call.name.text}`"
            title = f"`{call.name.text}` needs {len(parameters)} here, and is given {len(call.arguments)}"
            self.report(Code.TYPE, title, call, hint)
        for argument, parameter in zip(call.arguments, parameters, strict=False):
            self.expect(argument, self.ruleset.types.get(parameter.name, ANYTHING), scope)

    def _built_in(self, call: tree.Call, scope: Scope) -> Type:
        name, (first, *rest) = call.name.text, call.arguments
        match name:
            case "count":
                if self.items(first, scope) == BOOL:
                    hint = "put the condition after `where`: `count(x for x in … where …)`"
                    self.report(Code.TYPE, "this would count the false ones too", first, hint)
                return NUMBER
            case "only":
                return self.items(first, scope)
            case "any" | "all":
                self.expect(first, ListType(BOOL), scope)
                return BOOL
            case "sum" | "max" | "min" if not rest:
                self.expect(first, ListType(NUMBER), scope)
                return NUMBER
            case "left" | "right":
                self.expect(first, PLAYER, scope)
                for distance in rest:
                    self.expect(distance, NUMBER, scope)
                return PLAYER
            case "number":
                self._ordered(first, self.single(first, scope))
                return NUMBER
            case "times":
                return self._times(call, scope)
            case "old":
                if not scope.has_old:
                    self.report(Code.MISPLACED, "`old` works in a claim or tally `after` a step", call)
                return self.single(first, replace(scope, has_old=False))
        for argument in call.arguments:
            self.expect(argument, NUMBER, scope)
        return PLAYER if name == "seat" else NUMBER

    def _times(self, call: tree.Call, scope: Scope) -> Type:
        if not scope.watching:
            self.report(Code.MISPLACED, "only claims can read `times`", call, "count with a `var` instead")
        (counted,) = call.arguments
        for name in counted_steps(counted):
            if isinstance(name, tree.Name):
                self.step_named(name)
            else:
                self.report(Code.TYPE, "`times` counts a step", name, "write `times(A)` or `times(A in B)`")
        return NUMBER

    def step_named(self, name: tree.Name) -> tree.Step | None:
        step = self.ruleset.steps.get(name.text) or self.ruleset.dropped_step(name.text)
        if step is None:
            hint = did_you_mean(name.text, self.ruleset.steps)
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

    def offer(self, call: tree.Call, scope: Scope) -> None:
        if action := self.action_named(call.name):
            self.arguments(call, supplied_parameters(action), scope)


def counted_steps(argument: tree.Expression) -> tuple[tree.Expression, ...]:
    """What `times(A)` or `times(A in B)` names."""
    if isinstance(argument, tree.Binary) and argument.operator == "in":
        return argument.left, argument.right
    return (argument,)


def supplied_parameters(action: tree.Step) -> tuple[tree.Parameter, ...]:
    """Those that the rules fill in when they offer the action: not its player, and not the chosen ones."""
    return tuple(parameter for parameter in action.parameters[1:] if parameter.source is None)


def _conversion_hint(node: tree.Expression, found: Type, wanted: Type) -> str:
    text = node.span.text
    match str(found).rstrip("?"), str(wanted).rstrip("?"):
        case ("card", "suit" | "rank" as part):
            return f"write `{text}.{part}`"
        case ("suit" | "rank" as part, "card"):
            return f"compare it with a card's `.{part}`"
        case ("zone" | "pile", "number"):
            return f"write `count({text})`"
        case ("pile", "card"):
            return f"write `top of {text}`, or `all of {text}` in a move"
        case ("zone", "card"):
            return f"write `all of {text}` in a move, or pick one with `best` or `only`"
        case ("zone", "pile"):
            return "a set has no order; declare it as a `pile`"
        case ("number", "player"):
            return f"write `seat({text})`"
        case ("player", "number"):
            return f"the next player is `left({text})`; the seat's number is `number({text})`"
        case ("number", "bool"):
            return f"compare it, as in `{text} > 0`"
        case ("none", _):
            return f"only a `{wanted}?` can be none" if types.can_be_none(wanted) else ""
    return f"it can be {', '.join(wanted.members)}" if isinstance(wanted, Scalar) and wanted.members else ""
