"""Emits nodes, and with them what claims need: probes, counts of steps and `old` values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, product

from cardproof.check import types
from cardproof.check.calls import counted_steps
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Expr
from cardproof.ir.graph import slots_read, slots_written, zones_written
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import ExpressionLowering, load_settings
from cardproof.ir.lower.layout import Layout
from cardproof.ir.lower.offers import OfferLowering
from cardproof.ir.lower.values import Env, Part, Value
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error

Counted = tuple[str, str | None]


@dataclass
class Frame:
    """One inlined run of a step. `remembered` is assigned in the `room` left at its start."""

    step: tree.Step
    arguments: tuple[Value, ...]
    start: int
    end: int
    room: int = 0
    remembered: list[tuple[Expr, Expr]] = field(default_factory=list)


class WatchLowering(OfferLowering):
    def __init__(self, setup: Setup, claims: Sequence[tree.Claim], watch_rules: bool) -> None:
        super().__init__(setup.ruleset, setup.players)
        load_settings(self, setup)
        self.setup = setup
        constants = ExpressionLowering(setup.ruleset, setup.players)
        load_settings(constants, setup)
        self.known_layout = Layout(setup, constants.constant)
        with self.reporting_limits():
            effort.spend(20 * (len(self.layout.slots) + len(self.layout.zones) + len(self.ruleset.steps)))
        self.code = Emitter()
        self.frames: list[Frame] = []
        self.gauges = [ir.Gauge(claim.name.text, claim.span) for claim in claims]
        self.assertions = [claim.assertion for claim in claims if claim.assertion]
        self._rule_gauges: dict[tree.Node, int] | None = {} if watch_rules else None
        self.counters = {name: self._counter(name) for name in self.ruleset.steps if name != "main"}
        # The slot of each `times(A in B)`, where B is None for the whole game.
        self._times: dict[Counted, int] = {(name, None): slot for name, slot in self.counters.items()}
        self._counted_within: dict[str | None, list[str]] = defaultdict(list)
        self.winner_slots = [
            self.layout.new_slot("winners", types.BOOL, 0, 1, True) for _ in range(self.players)
        ]
        tallies = (d for d in self.ruleset.values.values() if isinstance(d, tree.Tally))
        self.tally_hooks = [hook for tally in tallies for hook in tally.hooks]
        self._always: list[tuple[ir.Probe, set[int], bool]] = []
        # The `always` claims that may have changed since they were last looked at.
        self.stale: frozenset[ir.Probe] = frozenset()

    def _counter(self, counted: str) -> int:
        return self.layout.new_slot(f"times({counted})", types.NUMBER, 0, INFINITY, True)

    def prepare(self, watchers: Iterable[tree.Node]) -> None:
        """Finds the `times(A in B)` that will be read, and lowers the claims that hold `always`."""
        for node in chain(*map(tree.descendants, (*watchers, *self.tally_hooks))):
            if (
                isinstance(node, tree.Call)
                and node.name.text == "times"
                and _counted(node) not in self._times
            ):
                inner, outer = _counted(node)
                self._times[inner, outer] = self._counter(f"{inner} in {outer}" if outer else inner)
                self._counted_within[outer].append(inner)
        for gauge, assertion in enumerate(self.assertions):
            if assertion.value and assertion.place == "always":
                probe = self._probe(gauge, {})
                read = [probe.value, probe.when]
                self._always.append((probe, slots_read(read), any(map(b.reads_cards, read))))
                self.code.emit(probe)

    # ---- Emitting

    def effect(self, node: ir.AnyEffect) -> None:
        """Emits a node, and notes the `always` claims whose value it could change."""
        self.code.emit(node)
        written, moves_cards = slots_written(node), bool(zones_written(node))
        effort.spend(len(self._always))
        self.stale |= {
            probe
            for probe, slots, reads_cards in self._always
            if (reads_cards and moves_cards) or not slots.isdisjoint(written)
        }

    def look_always(self) -> None:
        """At the end of a statement. A claim that reads what it read last time need not be looked at."""
        for probe in sorted(self.stale, key=lambda probe: probe.gauge):
            self.code.emit(probe)
        self.stale = frozenset()

    def assign(self, span: Span, changes: Iterable[tuple[int | Expr, Expr]]) -> None:
        pairs = tuple((b.const(slot) if isinstance(slot, int) else slot, value) for slot, value in changes)
        if pairs:
            self.effect(ir.Assign(span, NEXT, pairs))

    def branch(self, span: Span, condition: Expr, then: int, otherwise: int) -> None:
        if not condition.is_const:
            self.code.emit(ir.Branch(span, condition, then, otherwise))
        elif (taken := then if condition.data else otherwise) != NEXT:
            self.code.jump(taken)

    def report(self, form: tree.Form, span: Span, value: Expr) -> None:
        """Gives the standard claims of this form their reading."""
        for gauge, assertion in enumerate(self.assertions):
            if assertion.form == form:
                self.code.emit(ir.Probe(span, NEXT, gauge, value, b.TRUE))

    def note_rule(self, rule: tree.Node, description: str) -> None:
        if self._rule_gauges is not None:
            if rule not in self._rule_gauges:
                self._rule_gauges[rule] = len(self.gauges)
                self.gauges.append(ir.Gauge(description, rule.span))
            self.code.emit(ir.Probe(rule.span, NEXT, self._rule_gauges[rule], b.TRUE, b.TRUE))

    def count_start(self, step: tree.Step) -> None:
        name = step.name.text
        counted = [(name, None), *((name, frame.step.name.text) for frame in self.frames)]
        raised = [self._times[key] for key in counted if key in self._times]
        changes = {slot: b.add(self.layout.read(slot), b.ONE) for slot in raised}
        for inner in self._counted_within[name]:
            changes[self._times[inner, name]] = b.const(inner == name)
        self.assign(step.name.span, changes.items())

    # ---- Claims

    def look_at_moment(self, when: str) -> None:
        frame = self.frames[-1]
        moment = when, frame.step.name.text
        effort.spend(len(self.assertions) // 4)
        for gauge, assertion in enumerate(self.assertions):
            place = assertion.place
            if isinstance(place, tree.Moment) and (place.when, place.step.text) == moment:
                self.code.emit(self._probe(gauge, dict(zip(place.parameters, frame.arguments, strict=False))))

    def look_at_end(self) -> None:
        for gauge, assertion in enumerate(self.assertions):
            if assertion.place == "end":
                self.code.emit(self._probe(gauge, {}))

    def _probe(self, gauge: int, env: Env) -> ir.Probe:
        assertion = self.assertions[gauge]
        assert assertion.value is not None
        with self.apart() as faults:
            where = self.scalar(assertion.where, env) if assertion.where else b.TRUE
            with self.under(where):
                value = self.scalar(assertion.value, env)
        if not env:
            self.refuse_certain(faults)
        has_value = b.not_(b.or_(*faults.values()))
        if assertion.form in ("max", "min"):
            return ir.Probe(assertion.span, NEXT, gauge, value, b.and_(has_value, where))
        # A statement that has no value is false, even if it is the `where` that has none.
        return ir.Probe(assertion.span, NEXT, gauge, b.and_(has_value, value), b.implies(has_value, where))

    def watched(self, node: tree.Call | tree.Name, env: Env) -> Value:
        if isinstance(node, tree.Name):
            return tuple(
                Part(b.const(seat), self.layout.read(slot)) for seat, slot in enumerate(self.winner_slots)
            )
        if node.name.text == "old":
            return self._old(node, env)
        return self.layout.read(self._times[_counted(node)])

    def _old(self, call: tree.Call, env: Env) -> Expr:
        """Names bound outside `old` keep today's value, so the start notes a result for each value."""
        (node,) = call.arguments
        meanings = (self.ruleset.meanings.get(n) for n in tree.descendants(node) if isinstance(n, tree.Name))
        names = [m for m in dict.fromkeys(meanings) if isinstance(m, tree.Name) and m in env]
        fixed = self.frames[-1].arguments
        varying = {n: value for n in names if isinstance(value := env[n], Expr) and value not in fixed}
        if any(value.high - value.low > self.cards + self.players for value in varying.values()):
            hint = "keep the number outside `old(…)`"
            raise error(Code.MISPLACED, "`old` cannot depend on a number that varies", call.span, hint)
        result = b.ZERO
        for index, case in enumerate(product(*(map(b.const, value.values) for value in varying.values()))):
            with self.apart() as faults:
                then = self.scalar(node, {**env, **dict(zip(varying, case, strict=True))})
            is_case = b.and_(*map(b.equal, varying.values(), case))
            self.add_faults(
                {key: b.and_(is_case, self._remember(call, f, types.BOOL)) for key, f in faults.items()}
            )
            then = self._remember(call, then, self.ruleset.scalar_type(node))
            result = b.ite(is_case, then, result) if index else then
        return result

    def _remember(self, call: tree.Call, value: Expr, type_: types.Scalar) -> Expr:
        frame = self.frames[-1]
        if value.is_const:
            return value
        for slot, remembered in frame.remembered:
            if remembered is value:
                return self.layout.read(slot)
        slot = b.const(self.layout.new_slot(call.span.text, type_, value.low, value.high, True))
        frame.remembered.append((slot, value))
        self.code.fill(frame.room, ir.Assign(call.span, NEXT, tuple(frame.remembered)))
        return self.layout.read(slot)


def _counted(times: tree.Call) -> Counted:
    inner, *outer = (name.span.text for name in counted_steps(times.arguments[0]))
    return inner, outer[0] if outer else None
