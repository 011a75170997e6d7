"""Instrumentation: emits the probes that report to the gauges of claims and of watched rules."""

from collections.abc import Sequence

from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.graph import slots_read, slots_written, zones_written
from cardproof.ir.lower.call_stack import Frame
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import refuse_certain
from cardproof.ir.lower.values import Env
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span


class Probes:
    def __init__(
        self, claims: Sequence[tree.Claim], watch_rules: bool, code: Emitter, expressions: Expressions
    ) -> None:
        self.code, self.expressions, self.faults = code, expressions, expressions.faults
        self.gauges = [
            ir.Gauge(claim.name.text, claim.span, bool(claim.assertion and claim.assertion.form == "chance"))
            for claim in claims
        ]
        self.assertions = [claim.assertion for claim in claims if claim.assertion]
        self._rule_gauges: dict[tree.Node, int] | None = {} if watch_rules else None
        self._always: list[tuple[ir.Probe, set[int], bool]] = []
        # The `always` claims that may have changed since they were last looked at.
        self.stale: frozenset[ir.Probe] = frozenset()

    def look_at_start(self) -> None:
        for gauge, assertion in enumerate(self.assertions):
            if assertion.value and assertion.place == "always":
                probe = self._probe(gauge, {})
                read = [probe.value, probe.when]
                self._always.append((probe, slots_read(read), any(map(b.reads_cards, read))))
                self.code.emit(probe)

    def note_effect(self, node: ir.AnyEffect) -> None:
        """Notes the `always` claims whose value it could change."""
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

    def look_at_moment(self, when: str, frame: Frame) -> None:
        moment = when, frame.step.name.text
        effort.spend(len(self.assertions) // 4)
        for gauge, assertion in enumerate(self.assertions):
            place = assertion.place
            if isinstance(place, tree.Moment) and (place.when, place.step.text) == moment:
                env = dict(zip(place.parameters, frame.arguments, strict=False))
                with self.code.lowering(assertion, env):
                    self.code.emit(self._probe(gauge, env))

    def look_at_end(self) -> None:
        for gauge, assertion in enumerate(self.assertions):
            if assertion.place == "end":
                self.code.emit(self._probe(gauge, {}))

    def _probe(self, gauge: int, env: Env) -> ir.Probe:
        assertion = self.assertions[gauge]
        assert assertion.value is not None
        with self.faults.apart() as faults:
            where = self.expressions.scalar(assertion.where, env) if assertion.where else b.TRUE
            with self.faults.under(where):
                value = self.expressions.scalar(assertion.value, env)
        if not env:
            refuse_certain(faults)
        has_value = b.not_(b.or_(*faults.values()))
        if assertion.form in ("max", "min"):
            return ir.Probe(assertion.span, NEXT, gauge, value, b.and_(has_value, where))
        # A statement that has no value is false, even if it is the `where` that has none.
        return ir.Probe(assertion.span, NEXT, gauge, b.and_(has_value, value), b.implies(has_value, where))
