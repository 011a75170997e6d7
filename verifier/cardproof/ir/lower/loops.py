"""Lowers local values, the checks for faults, and loops."""

from collections.abc import Callable, Sequence

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Expr, Op, subexpressions
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.lists import Parts
from cardproof.ir.lower.probes import WatchLowering
from cardproof.ir.lower.values import Part, Value
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

# Short loops are written out, which spares the verifier an invariant for each.
_UNROLLED_ROUNDS = 4


class FlowLowering(WatchLowering):
    def __init__(self, setup: Setup, claims: Sequence[tree.Claim], watch_rules: bool) -> None:
        super().__init__(setup, claims, watch_rules)
        # While a tally's hook is lowered: where a fault leads, since it must not stop the game.
        self.tally_exit: int | None = None
        self._locals: set[Expr] = set()

    def guard(self) -> None:
        """Emits a check for each fault found since the last one."""
        faults, self.faults = self.faults, {}
        for (span, reason), condition in faults.items():
            passed = self.code.label()
            self.branch(span, condition, NEXT, passed)
            if self.tally_exit is None:
                self.report("no_errors", span, b.FALSE)
                self.code.emit(ir.Fail(span, reason))
            else:
                self.code.jump(self.tally_exit)
            self.code.place(passed)

    def new_local(self, name: str, type_: types.Type, low: float, high: float) -> int:
        scalar = type_ if isinstance(type_, types.Scalar) else types.NUMBER
        slot = self.layout.new_slot(name, scalar, low, high, self.tally_exit is not None)
        self._locals.add(self.layout.read(slot))
        return slot

    def fix(self, at: tree.Node, values: Sequence[tuple[str, types.Type, Value]]) -> list[Value]:
        """Keeps each (name, type, value) as it is now, whatever happens afterwards."""
        self.guard()
        slots: dict[Expr, int] = {}

        def keep(name: str, type_: types.Type, value: Value) -> Value:
            if isinstance(value, tuple):
                item = types.item_type(type_) or type_
                return tuple(keep_part(name, item, part) for part in value)
            if not isinstance(value, Expr) or self._is_fixed(value):
                return value
            # Seats counted from one player are tables over that player, who is then kept once.
            if value.op is Op.TABLE and value.args[0].high < self.players and type_ != types.BOOL:
                return b.rebuild(value, [self.plain(keep(name, types.NUMBER, value.args[0]))])
            if value not in slots:
                slots[value] = self.new_local(name, type_, value.low, value.high)
            return self.layout.read(slots[value])

        def keep_part(name: str, type_: types.Type, part: Part) -> Part:
            if part.binders:
                hint = "pass the player whose cards they are, or run the step for each card"
                raise error(Code.MISPLACED, "a step cannot be given the cards of a zone", at.span, hint)
            value = keep(name, type_, part.value)
            assert not isinstance(value, tuple)
            return Part(value, self.plain(keep(name, types.BOOL, part.condition)))

        kept = [keep(*entry) for entry in values]
        self.assign(at.span, ((slot, value) for value, slot in slots.items()))
        return kept

    def _is_fixed(self, value: Expr) -> bool:
        """A local keeps its value for as long as anything made from it is in scope."""
        reads = (e for e in subexpressions([value]) if e.op in (*b.STATE_READS, Op.SUM, Op.BEST))
        return all(e in self._locals for e in reads)

    def head(self, at: tree.Node) -> int:
        if self.tally_exit is not None:
            raise error(Code.MISPLACED, "a tally can only loop over a short fixed list", at.span, "use `sum`")
        label = self.code.here()
        self.code.emit(ir.Head(at.span, NEXT, tuple(frame.step.name.text for frame in self.frames)))
        return label

    def loop(self, at: tree.Node, test: Callable[[], Expr], body: Callable[[], None]) -> None:
        """The test stands before the head and again after the body, so the head always knows it holds."""
        done = self.code.label()
        condition = test()
        self.guard()
        if condition is not b.FALSE:
            self.branch(at.span, condition, NEXT, done)
            start = self.head(at)
            body()
            condition = test()
            self.guard()
            self.branch(at.span, condition, start, NEXT)
        self.code.place(done)

    def count_through(
        self, at: tree.Node, name: str, low: Expr, high: Expr, body: Callable[[Expr], None]
    ) -> None:
        self.guard()
        if low.is_const and high.is_const:
            calls = any(isinstance(node, tree.Run) for node in tree.descendants(at))
            if high.data - low.data < (1 if calls else _UNROLLED_ROUNDS):
                for number in range(low.data, high.data + 1):
                    body(b.const(number))
                return
        last = self.plain(self.fix(at, [(f"last {name}", types.NUMBER, high)])[0])
        slot = self.new_local(name, types.NUMBER, -INFINITY, INFINITY)
        current = self.layout.read(slot)
        self.assign(at.span, [(slot, low)])

        def one_round() -> None:
            body(current)
            self.assign(at.span, [(slot, b.add(current, b.ONE))])

        self.loop(at, lambda: b.at_most(current, last), one_round)

    def for_each(
        self,
        at: tree.Node,
        name: str,
        type_: types.Type,
        parts: Parts,
        body: Callable[[Value], None],
        backwards: bool = False,
    ) -> None:
        """The items and their order are fixed first."""
        self.need_order(at, parts)
        single = tuple(part for part in parts if not part.binders)
        (fixed,) = self.fix(at, [(name, types.ListType(type_), single)])
        assert isinstance(fixed, tuple)
        remaining = iter(fixed)
        runs = [
            self._card_loop(at, name, type_, p, backwards) if p.binders else self._once(at, next(remaining))
            for p in parts
        ]
        for run in reversed(runs) if backwards else runs:
            run(body)

    def _once(self, at: tree.Node, part: Part) -> Callable[[Callable[[Value], None]], None]:
        def run(body: Callable[[Value], None]) -> None:
            skipped = self.code.label()
            self.branch(at.span, part.condition, NEXT, skipped)
            body(part.value)
            self.code.place(skipped)

        return run

    def _card_loop(
        self, at: tree.Node, name: str, type_: types.Type, part: Part, backwards: bool
    ) -> Callable[[Callable[[Value], None]], None]:
        """Notes, for every card, whether it is waiting, its keys and its item; then takes them in turn."""
        binder, *others = part.binders
        if others or binder.source.op is Op.RANGE:
            hint = "loop over one zone or one range, and nest the loops"
            raise error(Code.MISPLACED, "cannot go through this list one by one", at.span, hint)
        item = binder.item
        is_waiting = self.contains((Part(item, part.condition, part.binders),), item)
        value = self.plain(part.value)
        columns = [(is_waiting, types.BOOL), *((key, types.NUMBER) for key in part.keys)]
        noted = [*columns, *([] if value is item else [(value, type_)])]
        self.spend(at, self.cards * len(noted))
        cells: list[Expr] = []
        changes: list[tuple[int, Expr]] = []
        for expr, cell_type in noted:
            low, high = (0, 1) if expr is is_waiting else (expr.low, expr.high)
            slots = [self.new_local(f"{name} by card", cell_type, low, high) for _ in range(self.cards)]
            self._locals -= {self.layout.read(slot) for slot in slots}
            changes += [(slot, b.substitute(expr, {item: b.const(card)})) for card, slot in enumerate(slots)]
            cells.append(b.add(item, b.const(slots[0])))
        left = self.new_local(f"{name}s left", types.NUMBER, -INFINITY, INFINITY)
        self.assign(at.span, [*changes, (left, self.count((part,)))])
        waiting, *keys = (self.layout.read(cell) for cell in cells[: len(columns)])
        keys = [*map(b.negate, keys), item] if backwards else keys
        following = b.best(b.WHOLE_DECK, item, waiting, keys, self.cards)

        def run(body: Callable[[Value], None]) -> None:
            def one_round() -> None:
                card = self.plain(self.fix(at, [(name, types.CARD, following)])[0])
                done = self.put_card(cells[0], item, card), b.FALSE
                self.assign(at.span, [done, (left, b.subtract(self.layout.read(left), b.ONE))])
                current = card if value is item else self.layout.read(self.put_card(cells[-1], item, card))
                body(self.fix(at, [(name, type_, current)])[0])

            self.loop(at, lambda: b.less(b.ZERO, self.layout.read(left)), one_round)

        return run
