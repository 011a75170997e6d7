"""Says why a condition is true or false, or a number what it is: down to the item, and inside defs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from cardproof.check import types
from cardproof.engine.causes.prose import Reason
from cardproof.engine.causes.readings import NoValue, Reader
from cardproof.ir.lower.values import Env, Value
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.comparisons import MIRRORED, OPPOSITES, is_old, related
from cardproof.wording.expressions import Wording
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Scope

# How many defs deep to look; and for how many items of a list a reason each is still readable.
_DEEPEST, _MOST_ITEMS = 3, 4
_RELATIONS = {
    "<": "less than",
    ">": "more than",
    "<=": "no more than",
    ">=": "no less than",
    "!=": "not",
    "==": "the same as",
}


@dataclass(frozen=True)
class Reasons:
    """Within one `env`. Its methods raise `NoValue` where the expression has none."""

    reader: Reader
    env: Env
    since: str = ""
    depth: int = 0
    # The names that the `let`s of a def have given.
    lets: frozenset[tree.Name] = frozenset()

    @property
    def _wording(self) -> Wording:
        return Wording(self.reader.program.setup.ruleset)

    def _type(self, node: tree.Node) -> types.Type:
        return self.reader.expressions.ruleset.types[node]

    def _with(self, names: Env) -> Reasons:
        return replace(self, env={**self.env, **names})

    def scope(self, node: tree.Node) -> Scope:
        """In which the seats, cards and suits that `node` asks about are named outright."""
        known: dict[tree.Expression, Noun] = {}
        for argument in (argument for part in tree.descendants(node) for argument in _arguments(part)):
            type_ = self.reader.expressions.ruleset.types.get(argument)
            if isinstance(type_, types.Scalar) and type_.name not in ("number", "bool"):
                with suppress(NoValue):
                    known[argument] = self.reader.noun(self.reader.lowered(argument, self.env), type_)
        # A number says more by the name that a `let` gave it.
        env = {name: value for name, value in self.env.items() if not self._is_a_named_number(name)}
        return replace(self.reader.scope(env, self.since), known=known)

    def _is_a_named_number(self, name: tree.Node | None) -> bool:
        return name is not None and name in self.lets and self._type(name) == types.NUMBER

    # ---- Conditions

    def why(self, node: tree.Expression) -> list[Reason]:
        """What decides it. Parts that the table alone settles are left out, unless there is nothing else."""
        found = self._why(node)
        telling = [reason for reason in found if not reason.is_settled_by_the_table]
        return telling or found

    def roles(self, node: tree.Expression, found: Sequence[Reason]) -> list[Reason]:
        """Such as "seat 1 is the declarer", where the reasons `found` for `node` have only the seat."""
        ruleset, said = self.reader.expressions.ruleset, " ".join(reason.text for reason in found)
        roles: dict[str, None] = {}
        for name in (argument for part in tree.descendants(node) for argument in _arguments(part)):
            variable = ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
            if isinstance(variable, tree.Var) and ruleset.types.get(name) == types.PLAYER:
                seat = self.reader.noun(self.reader.lowered(name, self.env), types.PLAYER)
                role = self._wording.lexicon.noun(variable)
                if seat.text in said and role.text not in said:
                    roles[f"{seat} {role.deed or f'is {role}'}"] = None
        return [Reason(text) for text in roles]

    def _why(self, node: tree.Expression) -> list[Reason]:
        holds = bool(self.reader.number(node, self.env))
        match node:
            case tree.Unary(operator="not"):
                return self._why(node.operand)
            case tree.Binary(operator="and" | "or"):
                if holds == (node.operator == "and"):
                    return [*self._why(node.left), *self._why(node.right)]
                is_left = bool(self.reader.number(node.left, self.env)) == holds
                return self._why(node.left if is_left else node.right)
            case tree.Choice():
                return [*self._why(self._branch(node)), *self._why(node.condition)]
            case tree.WithLets():
                return self._with_lets(node)._why(node.value)
            case tree.Call(
                name=tree.Name(text="all" | "any" as name), arguments=(tree.Selection() as listing,)
            ):
                with suppress(NoValue):
                    return self._quantified(node, listing, holds, is_settled_by_one=holds == (name == "any"))
            case tree.Binary(operator="in", right=tree.Listing(items=items)) if (
                items and self._type(node.left) == types.NUMBER
            ):
                value, others = self.valued(node.left), (self.reader.number(item, self.env) for item in items)
                return [
                    value
                    if holds
                    else replace(value, text=f"{value.text}, not {english.listed(others, 'or')}")
                ]
            case tree.Binary(operator="in"):
                return [
                    self._stated(node, holds, [*self._described(node.left), *self._described(node.right)])
                ]
            case tree.Binary():
                return self._compared(node, holds)
        inside = self._inside(node)
        if inside and not self._wording.lexicon.reads_as_a_clause(inside[0]):
            return inside[1].why(inside[0].value)
        return [self._stated(node, holds, inside[1].why(inside[0].value) if inside else [])]

    def _stated(self, node: tree.Expression, holds: bool, because: Sequence[Reason] = ()) -> Reason:
        text = self._wording.said(node, self.scope(node), holds).text
        behind = tuple(reason for reason in because if reason.text != text)
        return Reason(text, (self.reader.term(node, self.env),), behind)

    def _quantified(
        self, node: tree.Call, listing: tree.Selection, holds: bool, is_settled_by_one: bool
    ) -> list[Reason]:
        cases = self._cases(listing.bindings)
        if is_settled_by_one:
            decisive = (
                case for case in cases if bool(self.reader.number(listing.element, case.env)) == holds
            )
            case = next(decisive, None)
            if case is None:
                raise NoValue
            standing = [reason for binding in listing.bindings for reason in case._standing(binding)]
            return [*standing, *map(Reason.of_an_item, case.why(listing.element))]
        first, few = listing.bindings[0], list(islice(cases, _MOST_ITEMS + 1))
        if types.holds_cards(self._type(first.source)) or not 0 < len(few) <= _MOST_ITEMS:
            return [self._stated(node, holds, self._described(first.source))]
        each = [reason for case in few for reason in case.why(listing.element)]
        if isinstance(listing.element, tree.Call | tree.Unary):
            # To name the def again for each item would only repeat the statement.
            each = [inner for reason in each for inner in reason.because or (reason,)]
        return [self._stated(node, holds, each)]

    def _standing(self, binding: tree.Binding) -> list[Reason]:
        """Why the bound item counts: where its cards lie, or else that it meets the `where`."""
        source = binding.source.cards if isinstance(binding.source, tree.Groups) else binding.source
        item, lists = self.env[binding.name], self.reader.expressions.lists
        cards = self.reader.lowered(source, self.env)
        if isinstance(self._type(source), types.ZoneType) and isinstance(cards, tuple):
            zone = self._wording.noun_in(source, self.scope(source))
            held = [part.value for part in item] if isinstance(item, tuple) else [item]
            text = f"{self.reader.noun(item, self._type(binding.name))} is {zone.inside}"
            return [Reason(text, tuple(lists.contains(cards, card) for card in held))]
        met = self._why(binding.where) if binding.where else []
        if self._type(binding.name) == types.PLAYER:
            met = [reason for reason in met if not reason.is_settled_by_the_table]
        return [Reason(reason.text, scene=reason.terms) for reason in met]

    def _cases(self, bindings: Sequence[tree.Binding]) -> Iterator[Reasons]:
        """One for each way to bind the names that meets the `where`s."""
        if not bindings:
            yield self
            return
        binding = bindings[0]
        for item in self.reader.items(binding.source, self.env):
            case = self._with({binding.name: item})
            if binding.where is None or self.reader.number(binding.where, case.env):
                yield from case._cases(bindings[1:])

    def _compared(self, node: tree.Binary, holds: bool) -> list[Reason]:
        left, right, type_ = node.left, node.right, self._type(node.left)
        if type_ == types.BOOL:
            return [*self._why(left), *self._why(right)]
        if type_ != types.NUMBER:
            if isinstance(right, tree.Nothing) and holds == (node.operator == "!="):
                return [
                    replace(each, terms=(self.reader.term(node, self.env),)) for each in self._described(left)
                ] or [self._stated(node, holds)]
            is_said = holds == (node.operator == "==") and node.operator in ("==", "!=")
            is_said = is_said and (self._is_plain(left) or self._is_plain(right))
            behind = [] if is_said else [*self._described(left), *self._described(right)]
            return [self._stated(node, holds, behind)]
        operator = node.operator if holds else OPPOSITES[node.operator]
        term, scope = self.reader.term(node, self.env), self.scope(node)
        for now, then in ((left, right), (right, left)):
            if is_old(then, now):
                return [Reason(self._change(now, then, scope), (term,), self._makeup(now))]
        if self._is_plain(left) and not self._is_plain(right):
            left, right, operator = right, left, MIRRORED[operator]
        first, second = (self.reader.number(side, self.env) for side in (left, right))
        text = self.valued(left).text if not self._is_plain(left) else ""
        other = self._wording.noun_in(right, scope)
        if not text:
            text = f"{first} is {_RELATIONS[operator].replace('the same as', 'just')} {second}"
        elif not self._is_plain(right):
            # "And so is" can follow only an "is", not "seat 1 has 8 tricks".
            if first == second and not (other.count or self._wording.noun_in(left, scope).count):
                text += f", and so {other.is_} {other}"
            else:
                text += f", {'and' if first == second else 'but'} {self.valued(right).text}"
        elif first != second and second != 0:
            text += f", {_RELATIONS[operator]} {second}"
        return [Reason(text, (term,), (*self._makeup(left), *self._makeup(right)))]

    def _change(self, now: tree.Expression, then: tree.Expression, scope: Scope) -> str:
        noun, (new, old) = (
            self._wording.noun_in(now, scope),
            (self.reader.number(n, self.env) for n in (now, then)),
        )
        if new == old:
            return f"{noun} {noun.has} stayed at {new}"
        return f"{noun} {noun.has} {'risen' if new > old else 'fallen'} from {old} to {new}"

    # ---- Values

    def valued(self, node: tree.Expression) -> Reason:
        """Of a number. For the highest or lowest of a list, it speaks of the item."""
        number = self.reader.number(node, self.env)
        match node:
            case tree.Call(name=tree.Name(text="max" | "min"), arguments=(tree.Selection() as listing,)):
                with suppress(NoValue):
                    for case in self._cases(listing.bindings):
                        if self.reader.number(listing.element, case.env) == number:
                            return case.valued(listing.element)
            case tree.Binary(operator="-") if is_old(node.right, node.left):
                text = self._change(node.left, node.right, self.scope(node))
                return Reason(text, (self.reader.term(node, self.env),))
            case tree.Choice():
                return self.valued(self._branch(node))
        noun = self._wording.noun_in(node, self.scope(node))
        text = f"{noun} comes to {number}" if noun.is_compound else related(noun, "==", Noun(str(number)))
        return Reason(text, (self.reader.term(node, self.env),), self._makeup(node))

    def _makeup(self, node: tree.Expression) -> tuple[Reason, ...]:
        """What a number is made of."""
        try:
            return tuple(self._parts_of(node))
        except NoValue:
            return ()

    def _parts_of(self, node: tree.Expression) -> Iterator[Reason]:
        match node:
            case tree.Binary(operator="-") if is_old(node.right, node.left):
                pass
            case tree.Binary() | tree.Unary() | tree.Call(name=tree.Name(text="abs")):
                for side in _arguments(node) or tree.children(node):
                    if isinstance(side, tree.Binary) and side.operator in ("+", "-"):
                        yield from self._parts_of(side)
                    elif isinstance(side, tree.Expression):
                        yield from self._term_of_a_sum(side)
            case tree.Choice():
                yield from (r for r in self._why(node.condition) if not r.is_settled_by_the_table)
                yield from self._parts_of(self._branch(node))
            case tree.WithLets():
                yield from self._with_lets(node)._parts_of(node.value)
            case tree.Call(name=tree.Name(text="max" | "min"), arguments=(tree.Selection(),)):
                pass  # Its value is told as that of the item.
            case tree.Call(name=tree.Name(text="count"), arguments=(listing,)):
                items = self.reader.items(listing, self.env)
                if (
                    items
                    and not isinstance(self._type(listing), types.ZoneType)
                    and not self._is_plain(listing)
                ):
                    named = self.reader.listed(items, types.item_type(self._type(listing)) or types.CARD)
                    yield Reason(f"{'those are' if named.is_plural else 'that is'} {named}")
            case tree.Call(name=tree.Name(text="sum"), arguments=(tree.Selection() as listing,)):
                yield from self._summands(listing)
            case _ if inside := self._inside(node):
                yield from inside[1]._parts_of(inside[0].value)

    def _term_of_a_sum(self, node: tree.Expression) -> Iterator[Reason]:
        meaning = self.reader.expressions.ruleset.meanings.get(node) if isinstance(node, tree.Name) else None
        if self._type(node) != types.NUMBER or not (number := self.reader.number(node, self.env)):
            return
        if isinstance(meaning, tree.Name) and meaning in self.lets:
            yield Reason(f"{number} for {self._wording.lexicon.local(meaning)}")
        elif isinstance(node, tree.Binary):
            yield replace(self.valued(node), because=())
        elif not self._is_plain(node):
            yield self.valued(node)

    def _summands(self, listing: tree.Selection) -> Iterator[Reason]:
        cases = [
            case for case in self._cases(listing.bindings) if self.reader.number(listing.element, case.env)
        ]
        name = listing.bindings[-1].name
        if self._type(name) == types.CARD and cases:
            cards = self.reader.listed([case.env[name] for case in cases], types.CARD)
            yield Reason(f"{cards} {'count' if cards.is_plural else 'counts'}")
        elif len(cases) <= _MOST_ITEMS:
            yield from (case.valued(listing.element) for case in cases)

    def _described(self, node: tree.Expression) -> list[Reason]:
        """What a zone, a list or a single value is, unless its name says that already."""
        type_ = self._type(node)
        is_fixed = isinstance(node, tree.Name) and (
            node.text in ("seats", "deck") or node.text in self.reader.expressions.ruleset.kinds
        )
        if is_fixed or self._is_plain(node) or isinstance(node, tree.Listing) or tree.range_ends(node):
            return []
        with suppress(NoValue):
            if type_ == types.NUMBER:
                return [self.valued(node)]
            noun = self._wording.noun_in(node, self.scope(node))
            value = self.reader.contents(self.reader.lowered(node, self.env), type_)
            if isinstance(type_, types.ZoneType):
                return [Reason(f"{noun.holder or f'{noun} {noun.has}'} {value}")]
            if value.text in ("none", "nobody") and isinstance(type_, types.Scalar):
                return [Reason(noun.is_none())]
            if node.span.text == "winners":
                return [Reason(f"{value} {'win' if value.is_plural else 'wins'}")]
            if noun.is_plural and not value.is_plural:
                return [
                    Reason(
                        f"{value} is {'' if value.text in ('nobody', 'nothing') else 'alone '}{noun.inside}"
                    )
                ]
            return [Reason(f"{value} {noun.deed}" if noun.deed else f"{noun} {noun.is_} {value}")]
        return []

    def _is_plain(self, node: tree.Expression) -> bool:
        """Whether it is worded as its value."""
        ruleset = self.reader.expressions.ruleset
        if isinstance(node, tree.Unary) and node.operator == "-":
            return self._is_plain(node.operand)
        if isinstance(node, tree.Name) and isinstance(ruleset.meanings.get(node), tree.Name | tree.Member):
            is_named = self._is_a_named_number(ruleset.meanings[node])
            return not is_named and not isinstance(self._type(node), types.ZoneType)
        if (
            isinstance(node, tree.Number | tree.Card | tree.Nothing | tree.Truth)
            or node in ruleset.option_words
        ):
            return True
        is_named_constant = isinstance(node, tree.Name) and self._type(node) == types.NUMBER
        return is_named_constant and self.reader.term(node, self.env).is_const

    # ---- Going inside

    def _branch(self, node: tree.Choice) -> tree.Expression:
        return node.then if self.reader.number(node.condition, self.env) else node.otherwise

    def _with_lets(self, node: tree.WithLets) -> Reasons:
        inner = self
        for let in node.lets:
            with self.reader.expressions.faults.apart():
                inner = inner._with({let.name: self.reader.expressions.value(let.value, inner.env)})
        return replace(inner, lets=frozenset(let.name for let in node.lets))

    def _inside(self, node: tree.Expression) -> tuple[tree.Def, Reasons] | None:
        name = node.name if isinstance(node, tree.Call) else node
        named = self.reader.expressions.ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
        if not isinstance(named, tree.Def) or self.depth >= _DEEPEST:
            return None
        values: Sequence[Value]
        if isinstance(node, tree.Call):
            pairs = zip(node.arguments, named.parameters, strict=True)
            values = [self.reader.argument(argument, self._type(p.name), self.env) for argument, p in pairs]
        else:
            values = self.reader.expressions.passed_on(named, self.env) if named.parameters else ()
        env = {parameter.name: value for parameter, value in zip(named.parameters, values, strict=True)}
        return named, Reasons(self.reader, env, self.since, self.depth + 1)


def _arguments(node: tree.Node) -> tuple[tree.Expression, ...]:
    match node:
        case tree.Call() if node.name.text not in ("times", "old"):
            return node.arguments
        case tree.Index():
            return (node.index,)
        case tree.Can():
            return (node.player,)
    return ()
