"""Lowers `random`: a choice that chance answers, with one move for each item."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from cardproof.check import types
from cardproof.check.chance import random_in
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, sizes_of
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.values import Env, Part, Parts, Value, plain
from cardproof.syntax import tree

_NO_ITEM = "there is nothing to pick from"


@dataclass
class Chance:
    code: Emitter
    expressions: Expressions
    effects: Effects
    # An example takes the first move unless it says otherwise, so there that must be the first item.
    leads_with_first: bool

    def __post_init__(self) -> None:
        self.lists, self.symbols = self.expressions.lists, self.expressions.symbols

    def settle(self, statement: tree.Statement, env: Env) -> Env:
        """Takes the statement's random item, if it has one. The selector's own name then stands for it."""
        node = random_in(statement)
        if node is None:
            return env
        name, type_ = node.binding.name, self.symbols.ruleset.types[node]
        parts = self._items(node.binding, env)
        may_be_none = types.can_be_none(type_) and isinstance(statement, tree.Let | tree.Assign)
        may_lack = may_be_none or isinstance(type_, types.ListType)
        if not may_lack:
            self.expressions.faults.add(b.not_(self._has_any(parts)), node, _NO_ITEM)
        return {**env, name: self.take(node, name.text, type_, parts, may_lack)}

    def take(self, at: tree.Node, name: str, type_: types.Type, parts: Parts, may_lack: bool) -> Value:
        """One of the items; without any, none or no cards. Only if it `may_lack` them is that looked at."""
        self.effects.guard()
        has_any = self._has_any(parts) if may_lack else b.TRUE
        is_group = isinstance(type_, types.ListType)
        if not parts or has_any is b.FALSE:
            return () if is_group else b.NOTHING if may_lack else b.ZERO
        sources = list(self._sources(parts))
        if self.leads_with_first and any(part.keys for part in parts):
            sources.insert(0, Part(*self.lists.winner(at, [(part, []) for part in parts])))
        items = [plain(source.value) for source in sources]
        cards = self.symbols.cards
        if has_any is not b.TRUE:
            items.append(b.group((), cards) if is_group else b.NOTHING)
        # What each item puts in the slots.
        rows = [b.words(item, cards) if is_group else [item] for item in items]
        scalar = type_ if isinstance(type_, types.Scalar) else types.WORD
        slots = [
            self.effects.new_local(name, scalar, min(e.low for e in column), max(e.high for e in column))
            for column in zip(*rows, strict=True)
        ]
        stuck, empty, done = self.code.label(), self.code.label(), self.code.label()
        offers = []
        for source, row in zip(sources, rows, strict=False):
            arguments = tuple(ir.Argument(e, scalar, slot, False) for e, slot in zip(row, slots, strict=True))
            offers.append(ir.Offer(ir.RANDOM, source.binders, source.condition, (), (), arguments, done))
        self.code.branch(at.span, has_any, NEXT, empty)
        self.code.emit(ir.Choose(at.span, b.ZERO, tuple(offers), stuck))
        self.code.place(stuck)
        self.code.emit(ir.Fail(at.span, _NO_ITEM))
        self.code.place(empty)
        if has_any is not b.TRUE:
            self.effects.assign(at.span, zip(slots, rows[-1], strict=True))
        self.code.place(done)
        taken = list(map(self.symbols.layout.read, slots))
        if not is_group:
            return taken[0]
        fewest, most = zip(*(sizes_of(item, cards) for item in items), strict=True)
        return self.lists.group_parts(b.stored(taken, cards, (min(fewest), max(most))))

    def _has_any(self, parts: Parts) -> Expr:
        return b.or_(*(self.lists.any_of(part, b.TRUE) for part in parts))

    def _items(self, binding: tree.Binding, env: Env) -> Parts:
        if ends := tree.range_ends(binding.source):
            numbers = b.number_range(*(self.expressions.scalar(end, env) for end in ends))
            binder = self.lists.new_binder(numbers, numbers.low, numbers.high)
            parts: Parts = (Part(binder.item, b.TRUE, (binder,)),)
        else:
            parts = self.expressions.parts(binding.source, env)
        found = []
        for part in parts:
            inner = {**env, binding.name: self.lists.unpacked(part.value)}
            with self.expressions.faults.under(part.condition, part.binders):
                where = self.expressions.selectors.where(binding, inner)
            found.append(replace(part, condition=b.and_(part.condition, where)))
        return tuple(part for part in found if part.condition is not b.FALSE)

    def _sources(self, parts: Parts) -> Iterator[Part]:
        """The same items in fewer parts: a run of single items is chosen from by number."""
        for are_single, group in groupby(parts, key=lambda part: not part.binders):
            run = list(group)
            if not are_single or len(run) == 1:
                yield from run
                continue
            last = len(run) - 1
            binder = self.lists.new_binder(b.number_range(b.ZERO, b.const(last)), 0, last)
            value = _nth(binder.item, [plain(part.value) for part in run])
            yield Part(value, _nth(binder.item, [part.condition for part in run]), (binder,))


def _nth(index: Expr, options: list[Expr]) -> Expr:
    if all(option.is_const for option in options):
        return b.table([option.data for option in options], index)
    return b.select(index, options)
