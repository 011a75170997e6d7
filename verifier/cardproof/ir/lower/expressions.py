"""Lowers expressions. Whatever would leave one without a value is recorded as a fault."""

from collections.abc import Callable
from typing import NoReturn, assert_never

from cardproof.check import types
from cardproof.check.blame import blaming
from cardproof.check.constancy import Changes, not_constant
from cardproof.ir import build as b
from cardproof.ir.evaluation import settled
from cardproof.ir.expr import NONE, Expr
from cardproof.ir.folds import outranks
from cardproof.ir.lower.faults import FaultLog, Faults, refuse_certain
from cardproof.ir.lower.groups import Groups
from cardproof.ir.lower.key_lists import KeyLists
from cardproof.ir.lower.lists import Lists, either_list
from cardproof.ir.lower.selectors import Selectors
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Env, Literal, Part, Parts, Value, any_copy, plain, same
from cardproof.syntax import tree

_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "+": b.add,
    "-": b.subtract,
    "*": b.multiply,
    "/": b.divide,
    "mod": b.modulo,
    "<": b.less,
    "<=": b.at_most,
    ">": lambda x, y: b.less(y, x),
    ">=": lambda x, y: b.at_most(y, x),
}


def _not_constant(node: tree.Node, env: Env) -> NoReturn:
    raise Changes(node.span)


class Expressions:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols, self.budget = symbols, symbols.budget
        self.ruleset = symbols.ruleset
        self.faults, self.lists = FaultLog(symbols), Lists(symbols)
        self.selectors = Selectors(
            self.ruleset, self.budget, self.faults, self.lists, self.value, self.parts, self.card_list
        )
        self.groups = Groups(self)
        # `p can …`, and `times`, `old` and `winners`, have a meaning only in a game, whose driver sets these.
        self.can: Callable[[tree.Can, Env], Expr] = _not_constant
        self.ghost: Callable[[tree.Call | tree.Name, Env], Value] = _not_constant
        self.seen: Callable[[Expr, Expr], Expr]
        self._applied: dict[tuple[tree.Def, tuple[Value, ...]], tuple[Value, Faults]] = {}
        self._faults_of_lets: dict[tree.Name, Faults] = {}

    def constant(self, node: tree.Expression, env: Env | None = None) -> int:
        with blaming(self.ruleset), self.budget.reporting_limits(), self.faults.apart() as faults:
            try:
                value = settled(self.scalar(node, env or {}))
            except Changes as changing:
                raise not_constant(self.ruleset, node, changing.at) from None
            refuse_certain({key: settled(condition) for key, condition in faults.items()})
            if not value.is_const:
                raise not_constant(self.ruleset, node, node.span)
        return int(value.data)

    def scalar(self, node: tree.Expression, env: Env) -> Expr:
        return plain(self.value(node, env))

    def parts(self, node: tree.Expression, env: Env) -> Parts:
        value = self.value(node, env)
        if isinstance(self.ruleset.types[node], types.ZoneType):
            return self.lists.zone_parts(plain(value))
        return value if isinstance(value, tuple) else (Part(value),)

    def present(self, node: tree.Expression, env: Env) -> Expr:
        """A value that must not be none. A card keeps its bounds: every use of one allows for none."""
        return self._without_none(node, self.scalar(node, env))

    def _without_none(self, node: tree.Expression, value: Expr) -> Expr:
        type_ = self.ruleset.types[node]
        if not types.can_be_none(type_) or value.low >= 0:
            return value
        # The type `card` is a promise that a fault stands guard already.
        if type_ == types.CARD:
            return value
        self.faults.add(b.equal(value, b.NOTHING), node, f"`{node.span.text}` is none")
        return value if str(type_) == "card?" else b.clamp(value, 0, max(0, int(value.high)))

    def converted(self, node: tree.Expression, wanted: types.Type, env: Env) -> Value:
        if isinstance(wanted, types.ListType):
            return self.card_list(node, env)
        value = self.value(node, env)
        needs_test = isinstance(value, Expr) and not types.is_optional(wanted)
        return self._without_none(node, plain(value)) if needs_test else value

    def card_list(self, node: tree.Expression, env: Env) -> Parts:
        parts = self.parts(node, env)
        if types.is_optional(types.item_type(self.ruleset.types[node])):
            self.faults.add(self.lists.contains(parts, b.NOTHING), node, "one of these cards is none")
        return parts

    def value(self, node: tree.Expression, env: Env) -> Value:
        self.budget.spend(node)
        if node in self.ruleset.option_words:
            return b.const(self.ruleset.option_words[node])
        match node:
            case tree.Number():
                if self.ruleset.types[node] == types.PLAYER and node.value >= self.symbols.players:
                    reason = f"there is no seat {node.value} with {self.symbols.players} players"
                    self.faults.add(b.TRUE, node, reason)
                    return b.ZERO
                return b.const(node.value)
            case tree.Truth():
                return b.const(node.value)
            case tree.Nothing():
                return b.NOTHING
            case tree.Card():
                return Literal(node, tuple(self.symbols.pack.copies_of(node.text)), self.symbols.pack)
            case tree.Name():
                return self._name(node, env)
            case tree.Call():
                return self._call(node, env)
            case tree.Index():
                return self._index(node, env)
            case tree.Attribute():
                return self._attribute(node, env)
            case tree.Unary(operator="top"):
                return self._card_at(node, node.operand, b.ZERO, env)
            case tree.Unary():
                return (b.not_ if node.operator == "not" else b.negate)(self.scalar(node.operand, env))
            case tree.Binary(operator="+" | "-") if isinstance(self.ruleset.types[node], types.ListType):
                return self.groups.sum(node, env)
            case tree.Binary():
                return self._binary(node, env)
            case tree.Choice():
                return self._choice(node, env)
            case tree.Listing():
                return self.selectors.listing(node, env)
            case tree.Selection():
                return self.selectors.selection(node.element, node.bindings, env)
            case tree.Pick():
                return self.selectors.pick(node, env)
            case tree.WithLets():
                return self._with_lets(node, env)
            case tree.Random():
                # Its statement has taken it already.
                return env[node.binding.name]
            case tree.Top():
                return self.groups.top(node, env)
            case tree.Groups():
                binder = self.groups.subsets(node, env)
                return (Part(binder.item, b.TRUE, (binder,)),)
            case tree.Split():
                return self.groups.split(node, env)
            case tree.Can():
                return self.can(node, env)
            case _:
                assert_never(node)

    def _with_lets(self, node: tree.WithLets, env: Env) -> Value:
        """The faults of a `let` wait until its name is used."""
        outer = self._faults_of_lets
        self._faults_of_lets = dict(outer)
        try:
            for let in node.lets:
                with self.faults.apart() as faults:
                    env = {**env, let.name: self.value(let.value, env)}
                self._faults_of_lets[let.name] = faults
            return self.value(node.value, env)
        finally:
            self._faults_of_lets = outer

    def _name(self, name: tree.Name, env: Env) -> Value:
        meaning = self.ruleset.meanings.get(name)
        match meaning:
            case tree.Name():
                self.faults.merge(self._faults_of_lets.get(meaning, {}))
                value = env[meaning]
                return tuple(map(self.lists.with_new_binders, value)) if isinstance(value, tuple) else value
            case tree.Member():
                return b.const(self.ruleset.members[name.text][0].members.index(name.text))
            case tree.Kind():
                return tuple(Part(b.const(index)) for index in range(len(meaning.members)))
            case tree.Option():
                return b.const(self.symbols.option(meaning))
            case tree.Def():
                return self.apply(meaning, self.passed_on(meaning, env) if meaning.parameters else ())
            case tree.Duty():
                return self.allowed_by(meaning, meaning.demands, env)
            case tree.Zone():
                return b.const(self.symbols.layout.families[meaning].first)
            case tree.Var():
                return self.symbols.layout.read(self.symbols.layout.families[meaning].first)
        match name.text:
            case "players":
                return b.const(self.symbols.players)
            case "seats":
                return self._seats_from(b.ZERO)
            case "deck":
                return self.lists.zone_parts(b.WHOLE_DECK)
        return self.ghost(name, env)

    def passed_on(self, inherited: tree.Def | tree.Step, env: Env) -> tuple[Value, ...]:
        """The arguments of the replacement, for an `inherited` that gives none of its own."""
        heir = next(new for new, old in self.ruleset.replaced.items() if old is inherited)
        assert isinstance(heir, tree.Def | tree.Step)
        return tuple(env[parameter.name] for parameter in heir.parameters)

    def apply(self, definition: tree.Def, arguments: tuple[Value, ...]) -> Value:
        key = definition, arguments
        known = self._applied.get(key)
        if known is None:
            env: Env = {p.name: value for p, value in zip(definition.parameters, arguments, strict=True)}
            with self.faults.apart() as faults:
                known = self.value(definition.value, env), faults
            # A list is lowered afresh at each use, since its binders must not be shared.
            if not isinstance(known[0], tuple):
                self._applied[key] = known
        self.faults.merge(known[1])
        return known[0]

    def allowed_by(self, duty: tree.Duty, demands: tuple[tree.Demand, ...], env: Env) -> Expr:
        """Whether a move meets these lines of the duty, or is not bound by it."""
        when = self.scalar(duty.when, env) if duty.when else b.TRUE
        if when is b.FALSE:
            return b.TRUE
        meets = b.TRUE
        for demand in demands:
            with self.faults.under(b.and_(when, meets)):
                meets = b.and_(meets, self.scalar(demand.condition, env))
        return b.implies(when, meets)

    def arguments(
        self, call: tree.Call, parameters: tuple[tree.Parameter, ...], env: Env
    ) -> tuple[Value, ...]:
        pairs = zip(call.arguments, parameters, strict=True)
        return tuple(self.converted(node, self.ruleset.types[p.name], env) for node, p in pairs)

    def _index(self, node: tree.Index, env: Env) -> Expr:
        family = self.ruleset.meanings.get(node.base) if isinstance(node.base, tree.Name) else None
        if not (isinstance(family, tree.Zone | tree.Var) and family.dimension):
            return self._card_at(node, node.base, self.scalar(node.index, env), env)
        number = self.member(family, node, env)
        return number if isinstance(family, tree.Zone) else self.symbols.layout.read(number)

    def member(self, family: tree.Definition, node: tree.Index, env: Env) -> Expr:
        """The number of the zone or slot that `node` names."""
        placed, value = self.symbols.layout.families[family], self.present(node.index, env)
        low, high = placed.indices[0], placed.indices[-1]
        if self.ruleset.types[node.index] == types.NUMBER:
            outside = b.not_(b.between(b.const(low), value, b.const(high)))
            self.faults.add(outside, node.index, f"`{node.index.span.text}` is not from {low} to {high}")
        return b.add(b.clamp(value, low, high), b.const(placed.first - low))

    def _card_at(self, node: tree.Node, pile: tree.Expression, index: Expr, env: Env) -> Expr:
        zone = self.scalar(pile, env)
        is_there = b.and_(b.at_most(b.ZERO, index), b.less(index, b.size(zone, self.symbols.cards)))
        problem = "is empty" if index is b.ZERO else "has no card at that place"
        self.faults.add(b.not_(is_there), node, f"`{pile.span.text}` {problem}")
        return b.card_at(zone, index, self.symbols.cards)

    def _attribute(self, node: tree.Attribute, env: Env) -> Expr:
        if node.name.text == "face_up":
            return self.symbols.layout.is_face_up(self.present(node.card, env))
        faces = self.symbols.pack.faces
        entries = {
            "suit": [NONE if face.suit is None else face.suit for face in faces],
            "rank": [face.rank for face in faces],
            "order": list(self.symbols.pack.orders),
        }[node.name.text]
        card = self.value(node.card, env)
        if isinstance(card, Literal):
            return b.const(entries[any_copy(card)])
        return b.table([entries[0], *entries], self._without_none(node.card, plain(card)), NONE)

    def _seats_from(self, first: Expr) -> Parts:
        distances = map(b.const, range(self.symbols.players))
        return tuple(Part(self._neighbour(first, distance)) for distance in distances)

    def _neighbour(self, player: Expr, distance: Expr) -> Expr:
        if distance is b.ZERO:
            return player
        if distance.is_const:
            return b.mapped(lambda seat: (seat + distance.data) % self.symbols.players, player)
        return b.modulo(b.add(player, distance), b.const(self.symbols.players))

    def _choice(self, node: tree.Choice, env: Env) -> Value:
        condition = self.scalar(node.condition, env)
        is_list = isinstance(self.ruleset.types[node], types.ListType)
        lower = self.parts if is_list else self.value
        if condition.is_const:
            return lower(node.then if condition.data else node.otherwise, env)
        with self.faults.under(condition):
            then = lower(node.then, env)
        with self.faults.under(b.not_(condition)):
            otherwise = lower(node.otherwise, env)
        if isinstance(then, tuple) and isinstance(otherwise, tuple):
            return either_list(condition, then, otherwise)
        return b.ite(condition, plain(then), plain(otherwise))

    def _binary(self, node: tree.Binary, env: Env) -> Value:
        operator = node.operator
        match operator:
            case "and" | "or":
                left = self.scalar(node.left, env)
                goes_on = left if operator == "and" else b.not_(left)
                if goes_on is b.FALSE:
                    return left
                with self.faults.under(goes_on):
                    return (b.and_ if operator == "and" else b.or_)(left, self.scalar(node.right, env))
            case "==" | "!=" | "<" | "<=" | ">" | ">=" if isinstance(
                self.ruleset.types[node.left], types.ListType
            ):
                return self._compare_lists(node, env)
            case "==" | "!=":
                zone = self.ruleset.types[node.left]
                if isinstance(zone, types.ZoneType):
                    held, listed = self.scalar(node.left, env), self.parts(node.right, env)
                    is_same = self.lists.holds_exactly(held, listed, zone.ordered)
                else:
                    is_same = same(self.value(node.left, env), self.value(node.right, env))
                return is_same if operator == "==" else b.not_(is_same)
            case "in":
                item = self.value(node.left, env)
                if isinstance(types.item_type(self.ruleset.types[node.right]), types.ListType):
                    item = self.lists.as_group(self.card_list(node.left, env))
                if ends := tree.range_ends(node.right):
                    return b.between(self.scalar(ends[0], env), plain(item), self.scalar(ends[1], env))
                return self.lists.contains(self.parts(node.right, env), item)
            case "from":
                return self._seats_from(self.present(node.right, env))
        left, right = self.present(node.left, env), self.present(node.right, env)
        if operator == "to":
            return self.lists.number_parts(left, right)
        if operator in ("/", "mod"):
            self.faults.add(b.equal(right, b.ZERO), node, f"this divides by zero: `{node.right.span.text}`")
        return _OPERATORS[operator](left, right)

    def _compare_lists(self, node: tree.Binary, env: Env) -> Expr:
        sides = self.parts(node.left, env), self.parts(node.right, env)
        if any(types.holds_cards(self.ruleset.types[side]) for side in (node.left, node.right)):
            is_same = self.lists.lists_exactly(*sides)
        else:
            left, right = KeyLists(self.lists).rows(node, sides)
            if node.operator not in ("==", "!="):
                higher, lower = (left, right) if ">" in node.operator else (right, left)
                return b.not_(outranks(lower, higher)) if "=" in node.operator else outranks(higher, lower)
            is_same = b.and_(*map(b.equal, left, right))
        return is_same if node.operator == "==" else b.not_(is_same)

    def _call(self, call: tree.Call, env: Env) -> Value:
        definition = self.ruleset.meanings.get(call.name)
        if isinstance(definition, tree.Def):
            return self.apply(definition, self.arguments(call, definition.parameters, env))
        name, (first, *rest) = call.name.text, call.arguments
        match name:
            case "times" | "old":
                return self.ghost(call, env)
            case "seen":
                return self.seen(self.present(first, env), self.present(rest[0], env))
            case "number":
                return self.present(first, env)
            case "abs":
                value = self.scalar(first, env)
                return b.larger(value, b.negate(value))
            case "seat":
                return b.modulo(self.scalar(first, env), b.const(self.symbols.players))
            case "left" | "right":
                distance = self.scalar(rest[0], env) if rest else b.ONE
                player = self.present(first, env)
                return self._neighbour(player, distance if name == "left" else b.negate(distance))
        parts = tuple(Part(self.scalar(a, env)) for a in call.arguments) if rest else self.parts(first, env)
        return self._aggregate(call, parts)

    def _aggregate(self, call: tree.Call, parts: Parts) -> Value:
        name = call.name.text
        match name:
            case "count":
                return self.lists.count(parts)
            case "sum":
                return b.add(*(self.lists.sum_of(part, plain(part.value)) for part in parts))
            case "any":
                return b.or_(*(self.lists.any_of(part, plain(part.value)) for part in parts))
            case "all":
                return b.and_(*(b.not_(self.lists.any_of(part, b.not_(plain(part.value)))) for part in parts))
            case "only":
                is_single = b.equal(self.lists.count(parts), b.ONE)
                reason = f"`{call.arguments[0].span.text}` is not exactly one"
                self.faults.add(b.not_(is_single), call, reason)
                item, exists = self.lists.winner(call, [(part, []) for part in parts])
                if isinstance(self.ruleset.types[call], types.ListType):
                    return () if exists is b.FALSE else self.lists.group_parts(item)
                return item
        sign = 1 if name == "max" else -1
        keyed = [(part, [b.linear([(sign, plain(part.value))])]) for part in parts]
        value, exists = self.lists.winner(call, keyed)
        self.faults.add(b.not_(exists), call, f"there is nothing to take the `{name}` of")
        return value
