"""Copies into locals whatever a value reads of the position, so that it stays as it is now.

A list is not written out. The cards of a zone become a stored group, and what is read of each item, such as
its place in a pile, becomes a row of locals with one for each item.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, SOURCES_OF_GROUPS, Bound, Expr, Op
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Literal, Part, Value
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class Snapshot:
    """Once every value has been through `keep`, the caller assigns `changes`."""

    symbols: Symbols
    at: tree.Node
    new_local: Callable[[str, types.Type, Bound, Bound], int]
    is_fixed: Callable[[Expr], bool]
    changes: list[tuple[int, Expr]] = field(default_factory=list)
    # The slots among them that belong to rows.
    rows: list[int] = field(default_factory=list)
    _kept: dict[Expr, Expr] = field(default_factory=dict)

    def keep(self, name: str, type_: types.Type, value: Value) -> Value:
        if isinstance(value, tuple):
            return tuple(self._part(name, types.item_type(type_) or type_, part) for part in value)
        return value if isinstance(value, Literal) else self._whole(name, type_, value)

    def _whole(self, name: str, type_: types.Type, value: Expr) -> Expr:
        if self.is_fixed(value):
            return value
        # Seats counted from one player are tables over that player, who is then kept once.
        if value.op is Op.TABLE and value.args[0].high < self.symbols.players and type_ != types.BOOL:
            return b.rebuild(value, [self._whole(name, types.NUMBER, value.args[0])])
        if value not in self._kept:
            self._kept[value] = self._group(name, value) if value.is_group else self._copy(name, type_, value)
        return self._kept[value]

    def _copy(self, name: str, type_: types.Type, value: Expr) -> Expr:
        slot = self.new_local(name, type_, value.low, value.high)
        self.changes.append((slot, value))
        return self.symbols.layout.read(slot)

    def _group(self, name: str, group: Expr) -> Expr:
        assert group.sizes is not None
        words = [self._copy(name, types.WORD, word) for word in b.words(group, self.symbols.cards)]
        return b.stored(words, self.symbols.cards, group.sizes)

    def _part(self, name: str, type_: types.Type, part: Part) -> Part:
        if not part.binders:
            value = part.value if isinstance(part.value, Literal) else self._whole(name, type_, part.value)
            return Part(value, self._whole(name, types.BOOL, part.condition))
        first, *others = part.binders
        if first.source.has_cards and not others and not self._is_settled(first.source, part.condition):
            group = b.selected(first.source, first.item, part.condition, self.symbols.cards)
            part = replace(part, condition=b.TRUE, binders=(ir.Binder(first.item, group),))
        binders = tuple(ir.Binder(old.item, self._source(name, old.source, old.item)) for old in part.binders)
        value = part.value if isinstance(part.value, Literal) else self._for_items(name, part.value)
        condition, *keys = (self._for_items(name, e) for e in (part.condition, *part.keys))
        return Part(value, condition, binders, tuple(keys), part.interleaved)

    def _is_settled(self, source: Expr, condition: Expr) -> bool:
        return not source.is_zone and self.is_fixed(source) and self.is_fixed(condition)

    def _source(self, name: str, source: Expr, item: Expr) -> Expr:
        if source.is_zone:
            source = b.selected(source, item, b.TRUE, self.symbols.cards)
        return self._for_items(name, source)

    def _for_items(self, name: str, e: Expr) -> Expr:
        """`e` may depend on the items of the list."""
        if self.is_fixed(e):
            return e
        if not e.free and e.op is not Op.RANGE and e.op not in SOURCES_OF_GROUPS:
            return self._whole(name, types.NUMBER, e)
        if e not in self._kept:
            self.symbols.budget.spend(self.at)
            self._kept[e] = self._row(name, e) if _depends_on_item_and_position(e) else self._inside(name, e)
        return self._kept[e]

    def _inside(self, name: str, e: Expr) -> Expr:
        if e.op not in FOLDS:
            return b.rebuild(e, [self._for_items(name, arg) for arg in e.args])
        (item, cards), (source, *bodies) = e.data, e.args
        kept = [self._for_items(name, body) for body in bodies]
        return b.fold(e.op, self._source(name, source, item), item, kept, cards)

    def _row(self, name: str, e: Expr) -> Expr:
        item, *others = e.free
        longest = max(self.symbols.cards, limits.UNROLLED_ITEMS)
        if others or e.is_group or item.high - item.low >= longest:
            hint = "keep the cards alone, and work out the rest where it is needed; or name it with a `def`"
            raise error(Code.MISPLACED, "this list cannot be kept as it is now", self.at.span, hint)
        self.symbols.budget.spend(self.at, len(item.values))
        slots = [self.new_local(f"{name} by item", types.NUMBER, e.low, e.high) for _ in item.values]
        for slot, value in zip(slots, item.values, strict=True):
            self.changes.append((slot, b.substitute(e, {item: b.const(value)})))
        self.rows += slots
        return self.symbols.layout.read(b.add(item, b.const(slots[0] - int(item.low))))


def _depends_on_item_and_position(e: Expr) -> bool:
    """Whether the item decides which part of the position this very operation reads."""
    if e.op in FOLDS or e.op is Op.SIZE:
        return e.args[0].is_zone and bool(e.args[0].free)
    return e.op in b.STATE_READS


def without_unread(nodes: tuple[ir.Node, ...], rows: set[int]) -> tuple[ir.Node, ...]:
    """Most stored lists are never asked for their order, and to note it would look at every card's place."""
    if not rows:
        return nodes
    read = graph.slots_read(e for node in nodes for e in (*graph.expressions(node), *graph.advice(node)))
    unread = {b.const(slot) for slot in rows - read}

    def trimmed(node: ir.Assign) -> ir.Assign:
        changes = tuple(change for change in node.changes if change[0] not in unread)
        return replace(node, changes=changes) if changes else node

    return tuple(trimmed(node) if isinstance(node, ir.Assign) else node for node in nodes)
