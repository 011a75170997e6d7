"""Lowers iteration: unrolls it, or emits a loop with a head."""

from collections.abc import Callable
from dataclasses import dataclass

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Expr, Op
from cardproof.ir.folds import order_of, outranks
from cardproof.ir.lower.budget import Budget
from cardproof.ir.lower.call_stack import CallStack
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.lists import Lists, need_order
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Part, Parts, Value, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

# Short loops are written out, which spares the verifier an invariant for each.
_UNROLLED_ROUNDS = 4
_MOST_UNROLLED = 16

Body = Callable[[Value], None]


@dataclass
class Loops:
    symbols: Symbols
    budget: Budget
    code: Emitter
    stack: CallStack
    lists: Lists
    effects: Effects
    # Whether even a longer `for` over numbers is written out.
    unrolls: bool

    def head(self, at: tree.Node) -> int:
        if self.effects.tally_exit is not None:
            raise error(Code.MISPLACED, "a tally can only loop over a short fixed list", at.span, "use `sum`")
        label = self.code.here()
        self.code.emit(ir.Head(at.span, NEXT, tuple(self.stack.names)))
        return label

    def loop(self, at: tree.Node, test: Callable[[], Expr], body: Callable[[], None]) -> None:
        """The test stands before the head and again after the body, so the head always knows it holds."""
        done = self.code.label()
        condition = test()
        self.effects.guard()
        if condition is not b.FALSE:
            self.code.branch(at.span, condition, NEXT, done)
            start = self.head(at)
            body()
            condition = test()
            self.effects.guard()
            self.code.branch(at.span, condition, start, NEXT)
        self.code.place(done)

    def count_through(self, at: tree.Node, name: str, low: Expr, high: Expr, body: Body) -> None:
        self.effects.guard()
        if low.is_const and high.is_const:
            calls = any(isinstance(node, tree.Run) for node in tree.descendants(at))
            most = 1 if calls else _UNROLLED_ROUNDS
            if high.data - low.data < (_MOST_UNROLLED if self.unrolls and isinstance(at, tree.For) else most):
                for number in range(low.data, high.data + 1):
                    body(b.const(number))
                return
        last = self.effects.fix_one(at, f"last {name}", types.NUMBER, high)
        slot = self.effects.new_local(name, types.NUMBER, -INFINITY, INFINITY)
        current = self.symbols.layout.read(slot)
        self.effects.assign(at.span, [(slot, low)])

        def one_round() -> None:
            body(current)
            self.effects.assign(at.span, [(slot, b.add(current, b.ONE))])

        self.loop(at, lambda: b.at_most(current, last), one_round)

    def for_each(
        self, at: tree.Node, name: str, type_: types.Type, parts: Parts, body: Body, backwards: bool = False
    ) -> None:
        """The items and their order are fixed first."""
        need_order(at, parts)
        single = tuple(part for part in parts if not part.binders)
        (fixed,) = self.effects.fix(at, [(name, types.ListType(type_), single)])
        assert isinstance(fixed, tuple)
        remaining = iter(fixed)
        runs = []
        for part in parts:
            if not part.binders:
                runs.append(self._once(at, next(remaining)))
            elif len(part.binders) > 1 or part.binders[0].source.op is Op.RANGE:
                hint = "loop over one zone or one range, and nest the loops"
                raise error(Code.MISPLACED, "cannot go through this list one by one", at.span, hint)
            else:
                loop = self._group_loop if part.binders[0].item.is_group else self._card_loop
                runs.append(loop(at, name, type_, part, backwards))
        for run in reversed(runs) if backwards else runs:
            run(body)

    def _once(self, at: tree.Node, part: Part) -> Callable[[Body], None]:
        def run(body: Body) -> None:
            skipped = self.code.label()
            self.code.branch(at.span, part.condition, NEXT, skipped)
            body(self.lists.unpacked(part.value))
            self.code.place(skipped)

        return run

    def _kept(self, at: tree.Node, name: str, type_: types.Type, part: Part) -> Part:
        (kept,) = self.effects.fix(at, [(name, types.ListType(type_), (part,))])
        assert isinstance(kept, tuple)
        return kept[0]

    def _group_loop(
        self, at: tree.Node, name: str, type_: types.Type, listed: Part, backwards: bool
    ) -> Callable[[Body], None]:
        """Groups are too many to note. The list is kept, and each round finds the one after the last."""
        part, cards, read = self._kept(at, name, type_, listed), self.symbols.cards, self.symbols.layout.read
        (binder,) = part.binders
        keys = [*part.keys, *order_of(binder, cards)]
        keys = [*map(b.negate, keys)] if backwards else keys
        total = self.effects.fix_one(at, f"{name}s", types.NUMBER, self.lists.count((part,)))
        words = [self.effects.new_local(name, types.WORD, 0, w.high) for w in b.words(binder.item, cards)]
        taken = self.effects.new_local(f"{name}s taken", types.NUMBER, 0, INFINITY)
        self.effects.assign(at.span, [(slot, b.ZERO) for slot in (*words, taken)])
        last = {binder.item: b.stored([*map(read, words)], cards, (0, cards))}
        is_later = b.or_(b.equal(read(taken), b.ZERO), outranks([b.substitute(k, last) for k in keys], keys))
        following = b.best_group(binder.source, binder.item, b.and_(part.condition, is_later), keys, cards)

        def run(body: Body) -> None:
            def one_round() -> None:
                changes = zip(words, b.words(following, cards), strict=True)
                self.effects.assign(at.span, [*changes, (taken, b.add(read(taken), b.ONE))])
                current = self.effects.fix_one(at, name, type_, b.substitute(plain(part.value), last))
                body(self.lists.unpacked(current))

            self.loop(at, lambda: b.less(read(taken), total), one_round)

        return run

    def _card_loop(
        self, at: tree.Node, name: str, type_: types.Type, part: Part, backwards: bool
    ) -> Callable[[Body], None]:
        """Notes, for every card, whether it is waiting, its keys and its item; then takes them in turn."""
        (binder,) = part.binders
        item, read = binder.item, self.symbols.layout.read
        is_waiting = self.lists.contains((Part(item, part.condition, part.binders),), item)
        value = plain(part.value)
        if value.is_group:
            value = plain(self._kept(at, name, type_, part).value)
        is_noted = value is not item and not value.is_group
        columns = [(is_waiting, types.BOOL), *((key, types.NUMBER) for key in part.keys)]
        noted = [*columns, *([(value, type_)] if is_noted else [])]
        cards = range(self.symbols.cards)
        self.budget.spend(at, len(cards) * len(noted))
        cells: list[Expr] = []
        changes: list[tuple[int, Expr]] = []
        for expr, cell_type in noted:
            low, high = (0, 1) if expr is is_waiting else (expr.low, expr.high)
            slots = [self.effects.new_local(f"{name} by card", cell_type, low, high) for _ in cards]
            self.effects.will_change(slots)
            changes += [(slot, b.substitute(expr, {item: b.const(card)})) for card, slot in enumerate(slots)]
            cells.append(b.add(item, b.const(slots[0])))
        left = self.effects.new_local(f"{name}s left", types.NUMBER, -INFINITY, INFINITY)
        self.effects.assign(at.span, [*changes, (left, self.lists.count((part,)))])
        waiting, *keys = (read(cell) for cell in cells[: len(columns)])
        keys = [*map(b.negate, keys), item] if backwards else keys
        following = b.best(b.WHOLE_DECK, item, waiting, keys, self.symbols.cards)

        def run(body: Body) -> None:
            def one_round() -> None:
                card = self.effects.fix_one(at, name, types.CARD, following)
                done = self.lists.put_card(cells[0], item, card), b.FALSE
                self.effects.assign(at.span, [done, (left, b.subtract(read(left), b.ONE))])
                current = self.lists.put_card(cells[-1] if is_noted else value, item, card)
                current = read(current) if is_noted else current
                body(self.lists.unpacked(self.effects.fix_one(at, name, type_, current)))

            self.loop(at, lambda: b.less(b.ZERO, read(left)), one_round)

        return run
