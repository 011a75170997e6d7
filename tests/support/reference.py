"""The meaning of the language, by walking the syntax tree. It shares nothing with lowering or the engine.

It is as plain as the manual, and slow. `none` is None, a zone is a tuple of its name and indices,
and a list is a list.
"""

import operator
from dataclasses import dataclass
from itertools import combinations, permutations

from cardproof.check import types
from cardproof.syntax import tree

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
_OPERATORS |= {"mod": operator.mod, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Fault(Exception):
    pass


class Written(int):
    """A card as written, which equals each of its copies."""


@dataclass
class State:
    zones: dict
    variables: dict
    times: dict

    def copy(self):
        zones = {zone: cards[:] for zone, cards in self.zones.items()}
        return State(zones, dict(self.variables), dict(self.times))


def need(condition):
    if not condition:
        raise Fault


class Evaluator:
    def __init__(self, setup):
        self.setup, self.rules, self.pack = setup, setup.ruleset, setup.pack
        self.state, self.earlier, self.winners = State({}, {}, {}), None, []
        for name, definition in self.rules.values.items():
            if isinstance(definition, tree.Zone):
                self.state.zones |= {(name, *index): [] for index in self.indices(definition)}
            elif isinstance(definition, tree.Var):
                blank = None if definition.type.optional else 0
                start = self.value(definition.initial, {}) if definition.initial else blank
                self.state.variables |= {(name, *index): start for index in self.indices(definition)}

    def indices(self, family):
        sizes = {"player": self.setup.players, "card": len(self.pack)}
        sizes |= {name: len(kind.members) for name, kind in self.rules.kinds.items()}
        if (size := family.dimension) is None:
            return [()]
        return zip(range(sizes[size.text]) if isinstance(size, tree.Name) else self.value(size, {}))

    def is_pile(self, zone):
        return self.rules.values[zone[0]].shape.text == "pile"

    def items(self, node, env):
        found = self.value(node, env)
        if isinstance(found, tuple):
            return self.state.zones[found][:] if self.is_pile(found) else sorted(self.state.zones[found])
        return found if isinstance(found, list) else [found]

    def present(self, node, env):
        found = self.value(node, env)
        need(found is not None)
        return found

    def converted(self, node, wanted, env):
        if isinstance(wanted, types.ListType):
            found = self.items(node, env)
            need(None not in found)
            return found
        return self.value(node, env) if types.is_optional(wanted) else self.present(node, env)

    def arguments(self, call, parameters, env):
        pairs = zip(call.arguments, parameters, strict=True)
        return [self.converted(node, self.rules.types[p.name], env) for node, p in pairs]

    def same(self, x, y):
        if None not in (x, y) and Written in (type(x), type(y)):
            return min(x, y) >= 0 and self.pack.faces[x] == self.pack.faces[y]
        return x == y

    def meets(self, binding, item, env):
        return binding.where is None or self.value(binding.where, {**env, binding.name: item})

    def keys(self, binding, item, env):
        found = (self.value(key.value, {**env, binding.name: item}) for key in binding.keys)
        pairs = zip(found, binding.keys, strict=True)
        return [(-1 if x is None else x) * (1 if key.lowest else -1) for x, key in pairs]

    def selected(self, binding, env):
        kept = [item for item in self.items(binding.source, env) if self.meets(binding, item, env)]
        return sorted(kept, key=lambda item: self.keys(binding, item, env))

    def scopes(self, bindings, env):
        if not bindings:
            return [env]
        outer = ({**env, bindings[0].name: item} for item in self.selected(bindings[0], env))
        return [scope for each in outer for scope in self.scopes(bindings[1:], each)]

    def place(self, node, env):
        key = node.base.text, self.present(node.index, env)
        need(key in self.state.zones or key in self.state.variables)
        return key

    def value(self, node, env):
        if node in self.rules.option_words:
            return node.span.text
        match node:
            case tree.Number() | tree.Truth():
                need(self.rules.types.get(node) != types.PLAYER or node.value < self.setup.players)
                return node.value
            case tree.Nothing():
                return None
            case tree.Card():
                return Written(*self.pack.copies_of(node.text)[:1] or [-1])
            case tree.Name():
                return self.name(node, env)
            case tree.Call():
                return self.call(node, env)
            case tree.Index() if getattr(self.rules.meanings.get(node.base), "dimension", None):
                return self.state.variables.get(key := self.place(node, env), key)
            case tree.Index() | tree.Unary(operator="top"):
                is_top = isinstance(node, tree.Unary)
                pile = self.items(node.operand if is_top else node.base, env)
                index = 0 if is_top else self.value(node.index, env)
                need(0 <= index < len(pile))
                return pile[index]
            case tree.Attribute():
                card = self.present(node.card, env)
                return (
                    self.pack.orders[card]
                    if node.name.text == "order"
                    else vars(self.pack.faces[card])[node.name.text]
                )
            case tree.Unary():
                return (operator.not_ if node.operator == "not" else operator.neg)(
                    self.value(node.operand, env)
                )
            case tree.Binary():
                return self.binary(node, env)
            case tree.Choice():
                lower = self.items if isinstance(self.rules.types[node], types.ListType) else self.value
                return lower(node.then if self.value(node.condition, env) else node.otherwise, env)
            case tree.Listing():
                return [self.value(item, env) for item in node.items]
            case tree.Selection():
                return [self.value(node.element, scope) for scope in self.scopes(node.bindings, env)]
            case tree.Pick():
                found = self.selected(node.binding, env)
                need(found or types.can_be_none(self.rules.types[node]))
                return found[0] if found else None
            case tree.Can():
                return self.can(node, env)

    def can(self, node, env):
        if not (action := self.rules.steps.get(node.offer.name.text)):
            return False
        player, parameters = self.present(node.player, env), action.parameters[1:]
        if len(node.offer.arguments) == sum(p.source is None for p in parameters):
            return bool(self.moves(action, player, self.supplied(node.offer, env), False))
        given = self.arguments(node.offer, parameters, env)
        moves = self.moves(
            action, player, [x for x, p in zip(given, parameters, strict=True) if not p.source]
        )
        return any(all(map(self.same, move[1:], given)) for move in moves)

    def name(self, node, env):
        match meaning := self.rules.meanings.get(node):
            case tree.Name():
                return env[meaning]
            case tree.Member():
                return self.rules.members[node.text][0].members.index(node.text)
            case tree.Kind():
                return list(range(len(meaning.members)))
            case tree.Option():
                value, kind = self.setup.options[meaning.name.text], self.rules.types[meaning]
                return kind.members.index(value) if kind.members and not kind.is_option else value
            case tree.Def():
                heir = next((new for new, old in self.rules.replaced.items() if old is meaning), meaning)
                return self.value(
                    meaning.value, bound(meaning.parameters, (env[p.name] for p in heir.parameters))
                )
            case tree.Zone() | tree.Var():
                return self.state.variables.get((node.text,), (node.text,))
        players, cards = self.setup.players, len(self.pack)
        return {
            "players": players,
            "seats": [*range(players)],
            "deck": [*range(cards)],
            "winners": self.winners,
        }[node.text]

    def binary(self, node, env):
        left, right, players = node.left, node.right, self.setup.players
        match node.operator:
            case "and":
                return self.value(left, env) and self.value(right, env)
            case "or":
                return self.value(left, env) or self.value(right, env)
            case "==" | "!=" if isinstance(self.rules.types[left], types.ZoneType):
                held, listed = self.items(left, env), self.items(right, env)
                is_pile = self.rules.types[left].ordered
                orders = [] if len(held) != len(listed) else [listed] if is_pile else permutations(listed)
                return any(all(map(self.same, held, order)) for order in orders) == (node.operator == "==")
            case "==" | "!=":
                return self.same(self.value(left, env), self.value(right, env)) == (node.operator == "==")
            case "in":
                item = self.value(left, env)
                return any(self.same(item, other) for other in self.items(right, env))
            case "from":
                return [(self.present(right, env) + step) % players for step in range(players)]
        x, y = self.present(left, env), self.present(right, env)
        need(y or node.operator not in ("/", "mod"))
        if isinstance(x, str):
            x, y = map(self.rules.types[left].members.index, (x, y))
        return [*range(x, y + 1)] if node.operator == "to" else _OPERATORS[node.operator](x, y)

    def call(self, node, env):
        if isinstance(definition := self.rules.meanings.get(node.name), tree.Def):
            values = self.arguments(node, definition.parameters, env)
            return self.value(definition.value, bound(definition.parameters, values))
        name, (first, *rest) = node.name.text, node.arguments
        match name:
            case "times":
                return self.state.times.get(tuple(first.span.text.split()[::2]), 0)
            case "old":
                now, self.state = self.state, self.earlier
                try:
                    return self.value(first, env)
                finally:
                    self.state = now
            case "number" | "abs":
                return (int if name == "number" else abs)(self.present(first, env))
            case "seat" | "left" | "right":
                start, distance = self.present(first, env), self.value(rest[0], env) if rest else 1
                return (start + {"seat": 0, "left": distance, "right": -distance}[name]) % self.setup.players
        found = [self.value(argument, env) for argument in node.arguments] if rest else self.items(first, env)
        need(len(found) == 1 if name == "only" else found or name not in ("max", "min"))
        functions = {"count": len, "sum": sum, "any": any, "all": all, "max": max, "min": min}
        return found[0] if name == "only" else functions[name](found)

    def supplied(self, offer, env):
        parameters = self.rules.steps[offer.name.text].parameters[1:]
        return self.arguments(offer, [p for p in parameters if p.source is None], env)

    def moves(self, action, player, supplied, with_if_able=True):
        """The arguments of each legal move."""
        moves, given = [[player]], iter(supplied)
        for parameter in action.parameters[1:]:
            if parameter.source is None:
                value = next(given)
                moves = [[*move, value] for move in moves]
            else:
                moves = [[*m, x] for m in moves for x in self.choices(parameter, bound(action.parameters, m))]
        duties = [
            d for d in self.rules.duties.values() if d.action.text == action.name.text and not d.is_advice
        ]

        def obeying(duty, line):
            scopes = ((move, dict(zip(duty.parameters, move, strict=False))) for move in moves)
            return [
                m
                for m, e in scopes
                if (duty.when and not self.value(duty.when, e)) or self.value(line.condition, e)
            ]

        for duty, line in ((d, line) for d in duties for line in d.demands if not line.if_able):
            moves = obeying(duty, line)
        for kept in [obeying(d, line) for d in duties for line in d.demands if line.if_able and with_if_able]:
            if any(move in kept for move in moves):
                moves = [move for move in moves if move in kept]
        return moves

    def choices(self, parameter, env):
        found = self.items(parameter.source, env)
        if types.item_type(self.rules.types[parameter.source]).name == "card":
            found = [card for card in range(len(self.pack)) if any(self.same(card, other) for other in found)]
        if parameter.count:
            found = [
                [*cards] for count in self.items(parameter.count, {}) for cards in combinations(found, count)
            ]
        return [item for item in found if self.meets(parameter, item, env)]


def bound(parameters, values):
    return {parameter.name: value for parameter, value in zip(parameters, values, strict=False)}
