"""Works out an expression of the source at an instant of a game, by lowering it again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.engine.causes.history import Instant
from cardproof.engine.machine import Machine
from cardproof.engine.python.runtime import BITS
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.values import Env, Literal, Part, Parts, Value, any_copy
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Scope

# Of a list's items: more are not gone through, and more are not named.
_MOST_TRIED, _MOST_NAMED = 400, 13


class NoValue(Exception):
    """The expression has a fault here, or is more than can be taken apart."""


@dataclass(frozen=True)
class Reader:
    """`since` is the position that `old` reads."""

    expressions: Expressions
    instant: Instant
    since: Machine | None = None

    @property
    def program(self) -> ir.Program:
        return self.instant.machine.program

    def lowered(self, node: tree.Expression, env: Env) -> Value:
        value, faults = self._attempt(node, env)
        if faults:
            raise NoValue
        return value

    def faults_of(self, node: tree.Expression, env: Env) -> list[tuple[Span, str]]:
        try:
            return self._attempt(node, env)[1]
        except NoValue:
            return []

    def _attempt(self, node: tree.Expression, env: Env) -> tuple[Value, list[tuple[Span, str]]]:
        expressions, usual = self.expressions, self.expressions.ghost
        if not _local_names(node, expressions.ruleset) <= env.keys():
            raise NoValue
        expressions.ghost = lambda node, env: self._old(node, env) or usual(node, env)
        try:
            with expressions.faults.apart() as faults:
                is_zone = isinstance(expressions.ruleset.types[node], types.ZoneType)
                value = expressions.parts(node, env) if is_zone else expressions.value(node, env)
        finally:
            expressions.ghost = usual
        return value, [fault for fault, test in faults.items() if not test.free and self._number(test)]

    def term(self, node: tree.Expression, env: Env) -> Expr:
        return _single(self.lowered(node, env))

    def number(self, node: tree.Expression, env: Env) -> int:
        return self._number(self.term(node, env))

    def items(self, node: tree.Expression, env: Env) -> list[Value]:
        """Each is a constant, or for a group a list of constants."""
        listed = self.lowered(node, env)
        return self._items(listed if isinstance(listed, tuple) else (Part(listed),))

    def argument(self, node: tree.Expression, type_: types.Type, env: Env) -> Value:
        if isinstance(type_, types.ZoneType):
            with self.expressions.faults.apart():
                return self.expressions.value(node, env)
        return self.lowered(node, env)

    def noun(self, value: Value, type_: types.Type) -> Noun:
        """A zone by its name, and anything else by what it is now."""
        setup = self.program.setup
        lexicon = Lexicon(setup.ruleset)
        if isinstance(type_, types.ZoneType) and not isinstance(value, tuple):
            declared = lexicon.indexed(self.program.zones[self._number(_single(value))].name)
            return lexicon.noun(*declared) if declared else Noun("the cards out of play")
        if isinstance(type_, types.Scalar):
            return lexicon.value(setup, self._number(_single(value)), type_)
        if (
            types.holds_cards(type_)
            and isinstance(value, tuple)
            and 0 < len(cards := self._items(value)) <= _MOST_NAMED
        ):
            return Noun(" ".join(["the group", *(self.noun(card, types.CARD).text for card in cards)]))
        return self.contents(value, type_)

    def contents(self, value: Value, type_: types.Type) -> Noun:
        if isinstance(type_, types.Scalar):
            return self.noun(value, type_)
        items = self._items(value if isinstance(value, tuple) else (Part(value),))
        return self.listed(items, types.item_type(type_) or types.CARD)

    def listed(self, items: list[Value], type_: types.Type) -> Noun:
        if not items:
            return Noun("nobody" if type_ == types.PLAYER else "nothing")
        if type_ == types.PLAYER and len(items) > 1:
            return Noun(f"seats {english.listed(self._number(_single(item)) for item in items)}", True)
        named = [self.noun(item, type_).text for item in items[:_MOST_NAMED]]
        named += [f"{len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
        return Noun(english.listed(named), len(items) > 1)

    def scope(self, env: Env, since: str = "") -> Scope:
        """In which each local name reads as its value."""
        known, names = self.expressions.ruleset.types, {}
        for name, value in env.items():
            with suppress(NoValue):
                names[name] = self.noun(value, known[name])
        return Scope(names, since)

    def _number(self, term: Expr) -> int:
        if term.free:
            raise NoValue
        return int(term.data) if term.is_const else self.instant.machine.evaluate(term)[0]

    def _items(self, parts: Parts) -> list[Value]:
        cases = list(islice((case for part in parts for case in self._cases(part)), _MOST_TRIED + 1))
        if len(cases) > _MOST_TRIED or any(term.free for case in cases for term in case):
            raise NoValue
        found = self.instant.machine.evaluate(*(term for case in cases for term in case)) if cases else ()
        return [
            tuple(Part(b.const(card)) for card in BITS[value]) if term.is_group else b.const(value)
            for (_, term), is_there, value in zip(cases, found[::2], found[1::2], strict=True)
            if is_there
        ]

    def _cases(self, part: Part, given: dict[Expr, Expr] | None = None) -> Iterator[tuple[Expr, Expr]]:
        """For each value of the binders, whether there is an item, and which."""
        given = given or {}
        if len(given) == len(part.binders):
            yield b.substitute(part.condition, given), b.substitute(_single(part.value), given)
            return
        binder = part.binders[len(given)]
        for item in self._source(b.substitute(binder.source, given)):
            yield from self._cases(part, {**given, binder.item: item})

    def _source(self, source: Expr) -> Iterator[Expr]:
        cards = self.program.cards
        if source.op is Op.RANGE:
            low, high = map(self._number, source.args)
            return map(b.const, range(low, high + 1))
        if source.op is Op.SUBSETS:
            pool, (least, most) = list(self._source(source.args[0])), map(self._number, source.args[1:])
            sizes = range(max(least, 0), min(most, len(pool)) + 1)
            return (b.group(group, cards) for size in sizes for group in combinations(pool, size))
        if source.op is Op.SPLIT:
            raise NoValue
        if source.is_zone:
            return map(b.const, self.instant.machine.cards_in(self._number(source)))
        return map(b.const, BITS[self._number(source)] if source.is_group else range(cards))

    def _old(self, node: tree.Call | tree.Name, env: Env) -> Value | None:
        """An `old` value is read from the earlier position, since a slot for it may not exist."""
        if not (isinstance(node, tree.Call) and node.name.text == "old"):
            return None
        if self.since is None:
            raise NoValue
        earlier = Reader(self.expressions, Instant(0, 0, self.since, 0, ()))
        now = {name: self._settled(value) for name, value in env.items()}
        then = earlier.lowered(node.arguments[0], now)
        if isinstance(then, tuple):
            items = earlier._items(then)
            return tuple(Part(_single(item)) for item in items) or (Part(b.ZERO, b.FALSE),)
        term = _single(then)
        if len(term.free) != 1 or next(iter(term.free)).is_group:
            return b.const(earlier._number(term))
        (item,) = term.free
        return b.mapped(lambda value: earlier._number(b.substitute(term, {item: b.const(value)})), item)

    def _settled(self, value: Value) -> Value:
        is_closed = isinstance(value, Expr) and not value.free and not value.is_group
        return b.const(self._number(_single(value))) if is_closed else value


def _local_names(node: tree.Expression, ruleset: Ruleset) -> set[tree.Name]:
    """Those that it reads, and does not bind itself."""
    parts = list(tree.descendants(node))
    meanings = (ruleset.meanings.get(part) for part in parts if isinstance(part, tree.Name))
    bound = {part.name for part in parts if isinstance(part, tree.Binding | tree.Let)}
    return {meaning for meaning in meanings if isinstance(meaning, tree.Name)} - bound


def _single(value: Value) -> Expr:
    if isinstance(value, tuple):
        raise NoValue
    return b.const(any_copy(value)) if isinstance(value, Literal) else value
