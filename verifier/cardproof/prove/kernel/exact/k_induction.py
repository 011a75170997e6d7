"""Proves assertions by k-induction between cut points, in the exact encoding.

The cut points divide any play into segments. An assertion holds in the first segments of a game, by executing
them from the start; and in any later one, by executing it and the `depth - 1` before it from any position
that meets what is known at a cut point. Loops without a cut point are unrolled, and it is part of the proof
that they need no more laps than they are given (an unwinding assertion). Only nodes from which an assertion
can be reached are executed.

So a cut point just before an assertion gives a local argument, one at each loop head gives an inductive
invariant, and none gives bounded model checking that is complete.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.kernel import paths
from cardproof.prove.kernel.exact.circuit import Circuit, Theory
from cardproof.prove.kernel.exact.execution import Execution, Run, Shape, Visit
from cardproof.prove.kernel.exact.positions import Position
from cardproof.prove.kernel.exact.start import narrowed
from cardproof.prove.kernel.paths import START

# What holds whenever play is about to execute a node.
Assertions = Mapping[int, Sequence[Expr]]


@dataclass(frozen=True)
class Window:
    """How the exact encoding is laid over a program. Any window gives a sound proof; few give one at all."""

    cuts: frozenset[int]
    depth: int = 1
    # For each loop that is unrolled, how often its head may be passed. Any other may be passed twice.
    laps: Mapping[int, int] = field(default_factory=dict)
    theory: Theory = Theory.BOOLEAN
    # Zones of up to so many cards are gone through by name, rather than card by card.
    named: int = 1

    @property
    def is_unrolled(self) -> bool:
        return bool(self.laps)


@dataclass(frozen=True)
class Failure:
    """The assertion at node `at` fails if `condition` holds; or with None, the loop there runs on."""

    at: int
    assertion: Expr | None
    condition: Expr
    position: Position


@dataclass(frozen=True)
class Step:
    """One query: from `source`, with its position `before`, none of the `failures` is possible."""

    source: int
    circuit: Circuit
    before: Visit
    failures: list[Failure]
    runs: list[Run]

    @property
    def goes_wrong(self) -> Expr:
        return b.or_(*(failure.condition for failure in self.failures))


class ExactModel:
    def __init__(self, program: ir.Program) -> None:
        self.program = program

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.program)

    @cached_property
    def predecessors(self) -> Mapping[int, list[int]]:
        found = defaultdict(list)
        for at, node in enumerate(self.program.nodes):
            for target in graph.successors(node):
                found[target].append(at)
        return found

    @cached_property
    def _dataflow(self) -> tuple[list[frozenset[tuple[int, int]]], list[frozenset[int]]]:
        return dataflow.constant_slots(self.program), dataflow.empty_zones(self.program)

    def plain_facts(self, at: int) -> list[Expr]:
        """The constant slots and empty zones before a node."""
        program, (constants, empty) = self.program, self._dataflow
        loads = ((program.read(slot), b.const(value)) for slot, value in sorted(constants[at]))
        sizes = ((b.size(b.const(zone), program.cards), b.ZERO) for zone in sorted(empty[at]))
        return [b.equal(*pair) for pair in (*loads, *sizes)]

    def leading_to(self, targets: set[int], cuts: frozenset[int]) -> tuple[set[int], set[int]]:
        """The targets with the other nodes on the way there, and the cut points that such a way starts at."""
        inside = graph.reachable(targets, lambda at: (n for n in self.predecessors[at] if n not in cuts))
        return inside, {n for at in inside for n in self.predecessors[at] if n in cuts}

    def steps(
        self, window: Window, assertions: Assertions, loops: set[int], known: Callable[[int], Sequence[Expr]]
    ) -> Iterator[Step]:
        """All that has to be shown of the assertions, and that play leaves each of the `loops`.

        `known` gives what has been proved before of a node.
        """
        for head in loops:
            if any(head <= cut <= self.shape.loop_ends[head] for cut in window.cuts):
                raise ValueError("a loop with a cut point is not unrolled")
        # Backwards from the last segment: its nodes, and the cut points that it may start at.
        segments = [self.leading_to({*assertions, *loops}, window.cuts)]
        for _ in range(window.depth - 1):
            segments.insert(0, self.leading_to(segments[0][1], window.cuts))
        insides = [inside for inside, _ in segments]
        for first in range(window.depth):
            if 0 in insides[first]:
                yield self._step(window, assertions, START, insides[first:], [])
        for source in sorted(segments[0][1]):
            facts = [*self.plain_facts(source), *known(source), *assertions.get(source, ())]
            if narrowed(self.program, facts) is not None:
                yield self._step(window, assertions, source, insides, facts)

    def _step(
        self, window: Window, assertions: Assertions, source: int, insides: list[set[int]], facts: list[Expr]
    ) -> Step:
        execution = Execution(self.shape, window.theory, window.named)
        start = narrowed(self.program, facts)
        assert start is not None
        before = execution.opening() if source == START else execution.anywhere(start)
        # Each of the plain facts would be true by its bounds, and costs nothing.
        before = before.then(b.and_(*map(before.state.test, facts)), False)
        entries, runs, failures = {source: before}, [], []
        for number, inside in enumerate(insides, 1):
            is_last = number == len(insides)
            runs.append(run := self._segment(execution, window, assertions, entries, inside))
            failures += [Failure(at, None, visit.condition, visit.state) for at, visit in run.overruns]
            arrivals = [(at, visit) for at, visits in run.stops.items() for visit in visits]
            if is_last:
                failures += [
                    Failure(
                        at,
                        assertion,
                        b.and_(visit.condition, b.not_(visit.state.test(assertion))),
                        visit.state,
                    )
                    for at, visit in (*run.visits, *arrivals)
                    for assertion in assertions.get(at, ())
                ]
            else:
                entries = self._assuming(run, assertions)
        return Step(
            source, execution.circuit, before, [f for f in failures if f.condition is not b.FALSE], runs
        )

    def _segment(
        self,
        execution: Execution,
        window: Window,
        assertions: Assertions,
        entries: dict[int, Visit],
        inside: set[int],
    ) -> Run:
        if START in entries and 0 in window.cuts:
            run = Run()
            run.stops[0].append(entries[START])
            return run
        watched = assertions.keys() - window.cuts
        return execution.run(
            {max(at, 0): visit for at, visit in entries.items()}, inside, window.cuts, watched, window.laps
        )

    def _assuming(self, run: Run, assertions: Assertions) -> dict[int, Visit]:
        """Where a segment ends, given that nothing has failed so far."""
        passed = [
            b.implies(visit.condition, visit.state.test(assertion))
            for at, visit in run.visits
            for assertion in assertions[at]
        ]
        entries = {}
        for at, visits in sorted(run.stops.items()):
            visit = paths.join(visits)
            entries[at] = visit.then(b.and_(*passed, *map(visit.state.test, assertions.get(at, ()))), False)
        return entries
