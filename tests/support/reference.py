"""The meaning of expressions, by walking the syntax tree. It shares nothing with lowering or the engine.

It is as plain as the manual, and slow. A form that it does not know is an error.
"""

import math
import operator
from collections import Counter
from functools import partial
from itertools import permutations

from cardproof.check import types
from cardproof.check.faces import Face
from cardproof.syntax import tree
from support.reference_lists import as_group, combined, groups, split
from support.reference_moves import can, obeys
from support.reference_values import State, Written, bound, lowest_if_none, need, stored

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
_OPERATORS |= {"mod": operator.mod, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _sorting_key(value, is_lowest_first):
    row = value if isinstance(value, list) else [lowest_if_none(value)]
    # Turned round, a list comes after those that it begins.
    return row if is_lowest_first else [*(-number for number in row), math.inf]


def counted(call):
    """The steps that `times(A)` or `times(A in B)` names."""
    return tuple(call.arguments[0].span.text.split()[::2])


class Evaluator:
    """One table, as it is before the game. `options` are as JSON shows them, `players` among them."""

    def __init__(self, ruleset, options):
        self.rules, self.players, self.options = ruleset, options["players"], {"players": options["players"]}
        self.state, self.earlier, self.winners = State({}, {}, {}), None, []
        self.applied, self.readers = {}, {}
        for name, option in ruleset.options.items():
            self.options[name] = options[name] if name in options else self.default(option)
        (used,) = (line for line in ruleset.packs_in_play if self.applies(line))
        self.faces, self.orders = self.pack(used)
        for name, definition in ruleset.values.items():
            if isinstance(definition, tree.Zone):
                self.state.zones |= {(name, *index): () for index in self.indices(definition)}
            elif isinstance(definition, tree.Var):
                blank = None if definition.type.optional else 0
                start = stored(self.value(definition.initial, {})) if definition.initial else blank
                self.state.variables |= {(name, *index): start for index in self.indices(definition)}
        self.state.zones[used.zone.text,] = tuple(range(len(self.faces)))
        self.starting_values = dict(self.state.variables)

    def default(self, option):
        changed, kind = self.rules.defaults.get(option.name.text), self.rules.types[option]
        value = self.value(changed.value if changed else option.default, {})
        return kind.members[value] if kind.members and not kind.is_option else value

    def applies(self, declaration):
        return declaration.when is None or self.value(declaration.when, {})

    def note_duties(self, moves, steps, alone):
        """Only a game keeps such notes."""

    def is_allowed(self):
        return all(self.value(requirement.condition, {}) for requirement in self.rules.requirements)

    def pack(self, used):
        """The faces in pack order, and the `order` of each rank."""
        ranks, suits = (self.rules.kinds[name].members for name in ("rank", "suit"))
        copies, orders = Counter(), {}
        for part in self.rules.packs[used.pack.text].parts:
            listed = [ranks.index(name.text) for name in part.ranks]
            in_suits = suits if part.suits is None else [name.text for name in part.suits]
            for rank in range(listed[0], listed[1] + 1) if part.is_range else listed:
                orders.setdefault(rank, len(orders) + 1)
                for suit in [*map(suits.index, in_suits)] or [None]:
                    copies[Face(rank, suit)] += part.copies * used.copies
        return sorted(
            copies.elements(), key=lambda face: (orders[face.rank], lowest_if_none(face.suit))
        ), orders

    def indices(self, family):
        sizes = {"player": self.players, "card": len(self.faces)}
        sizes |= {name: len(kind.members) for name, kind in self.rules.kinds.items()}
        if (size := family.dimension) is None:
            return [()]
        return zip(range(sizes[size.text]) if isinstance(size, tree.Name) else self.value(size, {}))

    def is_pile(self, zone):
        return self.rules.values[zone[0]].shape.text == "pile"

    def items(self, node, env):
        found = self.value(node, env)
        if isinstance(found, tuple):
            return list(self.state.zones[found])
        return found if isinstance(found, list) else [found]

    def kept(self, node, env):
        """As it is now: of a zone, its cards."""
        return (self.items if isinstance(self.rules.types[node], types.ZoneType) else self.value)(node, env)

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
            return min(x, y) >= 0 and self.faces[x] == self.faces[y]
        return x == y

    def meets(self, binding, item, env):
        return binding.where is None or self.value(binding.where, {**env, binding.name: item})

    def keys(self, binding, item, env):
        found = (self.value(key.value, {**env, binding.name: item}) for key in binding.keys)
        pairs = zip(found, binding.keys, strict=True)
        return [_sorting_key(x, key.lowest) for x, key in pairs]

    def selected(self, binding, env):
        kept = [item for item in self.items(binding.source, env) if self.meets(binding, item, env)]
        return sorted(kept, key=lambda item: self.keys(binding, item, env))

    def scopes(self, bindings, env):
        if not bindings:
            return [env]
        outer = ({**env, bindings[0].name: item} for item in self.selected(bindings[0], env))
        return [scope for each in outer for scope in self.scopes(bindings[1:], each)]

    def item_of(self, whole, node, env):
        return (
            as_group(self, node, env)
            if self.rules.types.get(whole) == types.GROUPS
            else self.value(node, env)
        )

    def place(self, node, env):
        key = node.base.text, self.present(node.index, env)
        need(key in self.state.zones or key in self.state.variables)
        return key

    def value(self, node, env):
        if node in self.rules.option_words:
            return node.span.text
        match node:
            case tree.Number() | tree.Truth():
                need(self.rules.types.get(node) != types.PLAYER or node.value < self.players)
                return node.value
            case tree.Nothing():
                return None
            case tree.Card():
                face = self.rules.spelling.read(node.text)
                return Written(self.faces.index(face) if face in self.faces else -1)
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
            case tree.Attribute() if node.name.text == "face_up":
                return self.present(node.card, env) in self.state.face_up
            case tree.Attribute():
                face = self.faces[self.present(node.card, env)]
                return {"rank": face.rank, "suit": face.suit, "order": self.orders[face.rank]}[node.name.text]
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
                return [self.item_of(node, item, env) for item in node.items]
            case tree.Selection():
                return [self.item_of(node, node.element, scope) for scope in self.scopes(node.bindings, env)]
            case tree.Pick():
                found = self.selected(node.binding, env)
                if not found and self.rules.types[node] == types.CARDS:
                    return []
                need(found or types.can_be_none(self.rules.types[node]))
                return found[0] if found else None
            case tree.Top():
                count, pile = self.value(node.count, env), self.items(node.pile, env)
                need(0 <= count <= len(pile))
                return pile[:count]
            case tree.Groups():
                return groups(self, node, env)
            case tree.Split():
                return split(self, node.binding, env)
            case tree.Can():
                return can(self, node, env)
            case tree.WithLets():
                for let in node.lets:
                    env = {**env, let.name: partial(self.value, let.value, env)}
                return self.value(node.value, env)
            case tree.Random():
                return env[node]
        raise NotImplementedError(node.span.text)

    def name(self, node, env):
        match meaning := self.rules.meanings.get(node):
            case tree.Name():
                # A `let` in a def is worked out where it is used.
                return env[meaning]() if callable(env[meaning]) else env[meaning]
            case tree.Member():
                return self.rules.members[node.text][0].members.index(node.text)
            case tree.Kind():
                return list(range(len(meaning.members)))
            case tree.Option():
                value, kind = self.options[meaning.name.text], self.rules.types[meaning]
                return kind.members.index(value) if kind.members and not kind.is_option else value
            case tree.Def():
                heir = next((new for new, old in self.rules.replaced.items() if old is meaning), meaning)
                return self.value(
                    meaning.value, bound(meaning.parameters, (env[p.name] for p in heir.parameters))
                )
            case tree.Duty():
                heir = next(new for new, old in self.rules.replaced.items() if old is meaning)
                return obeys(self, meaning, meaning.demands, env[heir])
            case tree.Zone() | tree.Var():
                return self.state.variables.get((node.text,), (node.text,))
        match node.text:
            case "players":
                return self.players
            case "seats":
                return [*range(self.players)]
            case "deck":
                return [*range(len(self.faces))]
            case "winners":
                return self.winners
        raise NotImplementedError(node.text)

    def binary(self, node, env):
        left, right, players = node.left, node.right, self.players
        match node.operator:
            case "and":
                return self.value(left, env) and self.value(right, env)
            case "or":
                return self.value(left, env) or self.value(right, env)
            case "+" | "-" if isinstance(self.rules.types[node], types.ListType):
                return combined(self, node, env)
            case "==" | "!=" if types.holds_cards(self.rules.types[left]):
                held, listed = self.items(left, env), self.items(right, env)
                is_pile = self.rules.types[left] == types.PILE
                orders = [] if len(held) != len(listed) else [listed] if is_pile else permutations(listed)
                return any(all(map(self.same, held, order)) for order in orders) == (node.operator == "==")
            case "==" | "!=":
                return self.same(self.value(left, env), self.value(right, env)) == (node.operator == "==")
            case "in" if self.rules.types[right] == types.GROUPS:
                return as_group(self, left, env) in self.items(right, env)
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

    def apply(self, definition, values):
        """A def that looks only at its arguments is worked out once for them, or Gin would take minutes."""
        if self.reads_position(definition.value) or any(isinstance(value, tuple) for value in values):
            return self.value(definition.value, bound(definition.parameters, values))
        key = definition, repr(values)
        if key not in self.applied:
            self.applied[key] = self.value(definition.value, bound(definition.parameters, values))
        return self.applied[key]

    def reads_position(self, node):
        if node not in self.readers:
            meaning = self.rules.meanings.get(node)
            is_place = isinstance(meaning, tree.Zone | tree.Var) or isinstance(node, tree.Can)
            is_side = isinstance(node, tree.Attribute) and node.name.text == "face_up"
            parts = [meaning.value] if isinstance(meaning, tree.Def) else tree.children(node)
            self.readers[node] = is_place or is_side or any(map(self.reads_position, parts))
        return self.readers[node]

    def call(self, node, env):
        if isinstance(definition := self.rules.meanings.get(node.name), tree.Def):
            return self.apply(definition, self.arguments(node, definition.parameters, env))
        name, (first, *rest) = node.name.text, node.arguments
        match name:
            case "times":
                return self.state.times[counted(node)]
            case "old":
                now, self.state = self.state, self.earlier
                try:
                    return self.kept(first, env)
                finally:
                    self.state = now
            case "number" | "abs":
                return (int if name == "number" else abs)(self.present(first, env))
            case "seat" | "left" | "right":
                start, distance = self.present(first, env), self.value(rest[0], env) if rest else 1
                return (start + {"seat": 0, "left": distance, "right": -distance}[name]) % self.players
        found = [self.value(argument, env) for argument in node.arguments] if rest else self.items(first, env)
        need(len(found) == 1 if name == "only" else found or name not in ("max", "min"))
        functions = {"count": len, "sum": sum, "any": any, "all": all, "max": max, "min": min}
        return found[0] if name == "only" else functions[name](found)

    def supplied(self, offer, env):
        parameters = self.rules.steps[offer.name.text].parameters[1:]
        return self.arguments(offer, [p for p in parameters if p.source is None], env)

    def write(self, value, type_):
        if value is None:
            return "none"
        if type_.name == "card":
            return self.rules.spelling.write(self.faces[value])
        if type_ == types.BOOL:
            return "true" if value else "false"
        return type_.members[value] if type_.members else str(value)
