"""Emits changes of state, the guards that stand before them, and the temporaries that outlast them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Bound, Expr, Op, subexpressions
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Part, Value, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error


@dataclass
class Effects:
    symbols: Symbols
    code: Emitter
    faults: FaultLog
    probes: Probes
    # While a tally's hook is lowered: where a fault leads, since it must not stop the game.
    tally_exit: int | None = None
    _locals: set[Expr] = field(default_factory=set)

    def emit(self, node: ir.AnyEffect) -> None:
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
        slots: dict[Expr, int] = {}

        def keep(name: str, type_: types.Type, value: Value) -> Value:
            if isinstance(value, tuple):
                item = types.item_type(type_) or type_
                return tuple(keep_part(name, item, part) for part in value)
            if not isinstance(value, Expr) or self._is_fixed(value):
                return value
            # Seats counted from one player are tables over that player, who is then kept once.
            if value.op is Op.TABLE and value.args[0].high < self.symbols.players and type_ != types.BOOL:
                return b.rebuild(value, [plain(keep(name, types.NUMBER, value.args[0]))])
            if value not in slots:
                slots[value] = self.new_local(name, type_, value.low, value.high)
            return self.symbols.layout.read(slots[value])

        def keep_part(name: str, type_: types.Type, part: Part) -> Part:
            if part.binders:
                hint = "pass the player whose cards they are, or run the step for each card"
                raise error(Code.MISPLACED, "a step cannot be given the cards of a zone", at.span, hint)
            value = keep(name, type_, part.value)
            assert not isinstance(value, tuple)
            return Part(value, plain(keep(name, types.BOOL, part.condition)))

        kept = [keep(*entry) for entry in values]
        self.assign(at.span, ((slot, value) for value, slot in slots.items()))
        return kept

    def fix_one(self, at: tree.Node, name: str, type_: types.Type, value: Value) -> Expr:
        return plain(self.fix(at, [(name, type_, value)])[0])

    def _is_fixed(self, value: Expr) -> bool:
        """A local keeps its value for as long as anything made from it is in scope."""
        reads = (e for e in subexpressions([value]) if e.op in (*b.STATE_READS, *FOLDS))
        return all(e in self._locals for e in reads)
