"""Ghost state, which claims read and play does not: counts of steps, `old` values and the winners."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, product

from cardproof.check import types
from cardproof.check.calls import counted_steps
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Bound, Expr
from cardproof.ir.lower.call_stack import CallStack
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.snapshots import Snapshot
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Env, Part, Parts, Value
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

Counted = tuple[str, str | None]


@dataclass
class Ghosts:
    symbols: Symbols
    code: Emitter
    stack: CallStack
    faults: FaultLog
    expressions: Expressions

    def __post_init__(self) -> None:
        self.counters = {name: self._counter(name) for name in self.symbols.ruleset.steps if name != "main"}
        # The slot of each `times(A in B)`, where B is None for the whole game.
        self._times: dict[Counted, int] = {(name, None): slot for name, slot in self.counters.items()}
        self._counted_within: dict[str | None, list[str]] = defaultdict(list)
        # The slots that note something for each item of an `old` list.
        self.rows: set[int] = set()
        seats = range(self.symbols.players)
        self.winner_slots = [self.symbols.layout.new_slot("winners", types.BOOL, 0, 1, True) for _ in seats]

    def _counter(self, counted: str) -> int:
        return self.symbols.layout.new_slot(f"times({counted})", types.NUMBER, 0, INFINITY, True)

    def add_counters(self, readers: Iterable[tree.Node]) -> None:
        """One for each `times(A in B)` that will be read."""
        for node in chain(*map(tree.descendants, readers)):
            if not (isinstance(node, tree.Call) and node.name.text == "times"):
                continue
            inner, outer = _counted(node)
            if (inner, outer) not in self._times:
                self._times[inner, outer] = self._counter(f"{inner} in {outer}" if outer else inner)
                self._counted_within[outer].append(inner)

    def count_start(self, name: str) -> dict[int, Expr]:
        """What becomes of the counters when this step starts."""
        counted = [(name, None), *((name, outer) for outer in self.stack.names)]
        raised = [self._times[key] for key in counted if key in self._times]
        changes = {slot: b.add(self.symbols.layout.read(slot), b.ONE) for slot in raised}
        for inner in self._counted_within[name]:
            changes[self._times[inner, name]] = b.const(inner == name)
        return changes

    def read(self, node: tree.Call | tree.Name, env: Env) -> Value:
        if isinstance(node, tree.Name):
            has_won = map(self.symbols.layout.read, self.winner_slots)
            return tuple(Part(b.const(seat), condition) for seat, condition in enumerate(has_won))
        if node.name.text == "old":
            return self._old(node, env)
        return self.symbols.layout.read(self._times[_counted(node)])

    def _old(self, call: tree.Call, env: Env) -> Value:
        """Names bound outside `old` keep today's value, so the start notes a result for each value."""
        (node,) = call.arguments
        ruleset, widest = self.symbols.ruleset, self.symbols.cards + self.symbols.players
        meanings = (ruleset.meanings.get(n) for n in tree.descendants(node) if isinstance(n, tree.Name))
        names = [m for m in dict.fromkeys(meanings) if isinstance(m, tree.Name) and m in env]
        fixed = self.stack[-1].arguments
        for name in names:
            if isinstance(env[name], tuple) and env[name] not in fixed:
                hint = f"keep `{name.text}` outside, as in `all(c in old(hand[p]) for c in {name.text})`"
                raise error(
                    Code.MISPLACED, "`old` cannot depend on a list that is named later", call.span, hint
                )
        varying = {n: value for n in names if isinstance(value := env[n], Expr) and value not in fixed}
        if any(value.high - value.low > widest for value in varying.values()):
            hint = "keep the number outside `old(…)`"
            raise error(Code.MISPLACED, "`old` cannot depend on a number that varies", call.span, hint)
        type_ = ruleset.types[call]
        lower = self.expressions.parts if isinstance(type_, types.ListType) else self.expressions.scalar
        result, items = b.ZERO, list[Part]()
        for index, case in enumerate(product(*(map(b.const, value.values) for value in varying.values()))):
            with self.faults.apart() as faults:
                then = lower(node, {**env, **dict(zip(varying, case, strict=True))})
            is_case = b.and_(*map(b.equal, varying.values(), case))
            noted = {key: b.and_(is_case, self._remember(call, f, types.BOOL)) for key, f in faults.items()}
            self.faults.merge(noted)
            if isinstance(then, tuple):
                kept = self._remember_list(call, then)
                items += (replace(part, condition=b.and_(is_case, part.condition)) for part in kept)
            else:
                then = self._remember(call, then, ruleset.scalar_type(node))
                result = b.ite(is_case, then, result) if index else then
        return tuple(items) if isinstance(type_, types.ListType) else result

    def _remember_list(self, call: tree.Call, parts: Parts) -> Parts:
        frame = self.stack[-1]
        snapshot = Snapshot(self.symbols, call, self._new_ghost, lambda e: not b.reads_state(e))
        kept = snapshot.keep(call.span.text, self.symbols.ruleset.types[call], parts)
        assert isinstance(kept, tuple)
        self.rows.update(snapshot.rows)
        frame.remembered += ((b.const(slot), value) for slot, value in snapshot.changes)
        if frame.remembered:
            self.code.fill(frame.room, ir.Assign(call.span, NEXT, tuple(frame.remembered)))
        return kept

    def _new_ghost(self, name: str, type_: types.Type, low: Bound, high: Bound) -> int:
        scalar = type_ if isinstance(type_, types.Scalar) else types.NUMBER
        return self.symbols.layout.new_slot(name, scalar, low, high, True)

    def _remember(self, call: tree.Call, value: Expr, type_: types.Scalar) -> Expr:
        frame = self.stack[-1]
        if value.is_const:
            return value
        for slot, remembered in frame.remembered:
            if remembered is value:
                return self.symbols.layout.read(slot)
        slot = b.const(self._new_ghost(call.span.text, type_, value.low, value.high))
        frame.remembered.append((slot, value))
        self.code.fill(frame.room, ir.Assign(call.span, NEXT, tuple(frame.remembered)))
        return self.symbols.layout.read(slot)


def _counted(times: tree.Call) -> Counted:
    inner, *outer = (name.text for name in counted_steps(times.arguments[0]) if isinstance(name, tree.Name))
    return inner, outer[0] if outer else None
