"""Emits changes of state, the guards that stand before them, and the temporaries that outlast them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Bound, Expr, subexpressions
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.snapshots import Snapshot
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Value, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span


@dataclass
class Effects:
    symbols: Symbols
    code: Emitter
    faults: FaultLog
    probes: Probes
    # While a tally's hook is lowered: where a fault leads, since it must not stop the game.
    tally_exit: int | None = None
    # The locals that note something for each item of a stored list.
    rows: set[int] = field(default_factory=set)
    # May emit ghost code that must see the position before the node.
    before_each: Callable[[ir.AnyEffect], None] = lambda _: None
    # May emit probes about what has been lowered since the last guard.
    after_guard: Callable[[], None] = lambda: None
    _locals: set[Expr] = field(default_factory=set)

    def emit(self, node: ir.AnyEffect) -> None:
        self.before_each(node)
        self.code.emit(node)
        self.probes.note_effect(node)

    def assign(self, span: Span, changes: Iterable[tuple[int | Expr, Expr]]) -> None:
        pairs = tuple((b.const(slot) if isinstance(slot, int) else slot, value) for slot, value in changes)
        if pairs:
            self.emit(ir.Assign(span, NEXT, pairs))

    def guard(self) -> None:
        """Emits a check for each fault found since the last one."""
        faults, self.faults.pending = self.faults.pending, {}
        for (span, reason), condition in faults.items():
            passed = self.code.label()
            self.code.branch(span, condition, NEXT, passed)
            if self.tally_exit is None:
                self.probes.report("no_errors", span, b.FALSE)
                self.code.emit(ir.Fail(span, reason))
            else:
                self.code.jump(self.tally_exit)
            self.code.place(passed)
        self.after_guard()

    def new_local(self, name: str, type_: types.Type, low: Bound, high: Bound) -> int:
        scalar = type_ if isinstance(type_, types.Scalar) else types.NUMBER
        slot = self.symbols.layout.new_slot(name, scalar, low, high, self.tally_exit is not None)
        self._locals.add(self.symbols.layout.read(slot))
        return slot

    def will_change(self, slots: Iterable[int]) -> None:
        """These locals are assigned again, so `fix` must copy what is read from them."""
        self._locals -= set(map(self.symbols.layout.read, slots))

    def fix(self, at: tree.Node, values: Sequence[tuple[str, types.Type, Value]]) -> list[Value]:
        """Keeps each (name, type, value) as it is now, whatever happens afterwards."""
        self.guard()
        snapshot = Snapshot(self.symbols, at, self.new_local, self._is_fixed)
        kept = [snapshot.keep(*entry) for entry in values]
        self.assign(at.span, snapshot.changes)
        self.rows.update(snapshot.rows)
        return kept

    def fix_one(self, at: tree.Node, name: str, type_: types.Type, value: Value) -> Expr:
        return plain(self.fix(at, [(name, type_, value)])[0])

    def _is_fixed(self, value: Expr) -> bool:
        """A local keeps its value for as long as anything made from it is in scope."""
        reads = (e for e in subexpressions([value]) if e.op in (*b.STATE_READS, *FOLDS))
        return all(e in self._locals for e in reads)
