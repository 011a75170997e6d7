"""Counterexample-guided inductive synthesis (CEGIS) of an invariant, working back from the goal.

The solver is asked for a step from the candidates at one head that breaks the goal, or a needed candidate at
the next: a counterexample to induction. If the position before it is unlike the samples, it is a stray, and
new candidates exclude it. Otherwise it is taken as reachable: so is the position after it, as with an
implication in ICE learning, and the candidates that it breaks are weakened.

Unsat cores say which candidates each result rests on, and only those are needed in their turn. A result is
forgotten when one of them falls. So once all that is needed is shown on every way into its head, it is
inductive and implies the goal. Misjudging a position can cost the proof, but cannot fake one.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache

import numpy as np

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Visit
from cardproof.prove.kernel.abstraction.state import State
from cardproof.prove.kernel.invariants_and_rankings import Goal, Lemma, Limit, goal_obligations
from cardproof.prove.kernel.paths import START
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.search.incremental_solver import IncrementalSolver
from cardproof.prove.search.invariants.candidate import Candidate
from cardproof.prove.search.invariants.candidate_set import CandidateSet, Doubt, Held
from cardproof.prove.search.invariants.features import Feature
from cardproof.prove.search.invariants.strategies import Strategy
from cardproof.prove.search.vectorized import Array, leaves
from cardproof.prove.trace import log

# Shrinking an unsat core is a luxury: so many tries, each with a fraction of a query's effort.
_TRIMMINGS, _TRIMMING_EFFORT = 5, 3_000_000
# A search that ends with less than this share of its queries left was lost, not stopped by one clear step.
_AT_EASE = 0.7
# A query that is too hard is asked again for each of its conjuncts, if there are no more than so many.
_MOST_CASES = 128
# Sums of larger values could overflow 64 bits.
_LARGEST_VALUE = 2**50


# What is to be shown after a step, each as a term in the model.
_Claims = dict[Candidate | Goal, Expr]


@dataclass(frozen=True)
class Counterexample:
    """A step from a plausible position at `source` breaks the goal at node `at`."""

    source: int
    at: int
    # The watched expressions before and after it; for a limit, `after` is the gauge's reading.
    before: list[int]
    after: list[int]


@dataclass(frozen=True)
class Breach:
    """A step from `source` that broke a candidate, with what the candidate reads before and after it."""

    source: int
    before: dict[Expr, int]
    after: dict[Expr, int]


class GaveUp(Exception):
    """Its text is for the trace."""


class Cegis:
    def __init__(self, context: Context, gauge: int, strategy: Strategy) -> None:
        self._context, self._model, self._gauge, self._strategy = context, context.model, gauge, strategy
        self.detail, self._queries = strategy.detail, strategy.queries
        self._sets = cache(lambda head: CandidateSet(context, head, gauge, strategy))
        self._solvers: dict[int, IncrementalSolver] = {}
        # The stretches that were worth the strategy's full detail. Counts by class mean little without it.
        self._detailed = set(self._model.sources if self.detail is Detail.CLASSES else ())
        # For each way to a head or goal, the candidates shown to hold after it, and those that this rests on.
        self._shown: dict[tuple[int, int], dict[Candidate | Goal, frozenset[Candidate]]] = defaultdict(dict)
        # The stretches on which a query was too hard as a whole.
        self._hard: set[int] = set()
        self._needed: dict[int, dict[Candidate, None]] = {}
        # For the report: the way to the goal that gave trouble last, and what each way was last shown from.
        self.focus: tuple[int, int] | None = None
        self._supports: dict[tuple[int, int], frozenset[Candidate]] = {}
        self.breaches: dict[tuple[int, Expr], Breach] = {}

    @property
    def has_struggled(self) -> bool:
        return self._queries < self._strategy.queries * _AT_EASE

    @property
    def gauge(self) -> int:
        return self._gauge

    def features_at(self, head: int) -> tuple[Feature, ...]:
        return self._context.features.at(head, self._gauge, self.detail)

    def terms_for_rankings(self, head: int) -> list[Expr]:
        return self._context.features.for_rankings(head, self._gauge, self.detail)

    def prove(self, goal: Goal, watched: Sequence[Expr] = ()) -> Lemma | Counterexample:
        """Raises GaveUp when the strategy's queries run out. What was learned serves the next call."""
        model = self._model
        obligations = [
            (s, o) for s in model.sources for o in goal_obligations(model, s, goal) if o.holds is not b.TRUE
        ]
        while True:
            for source, o in obligations:
                if goal in self._shown[source, ~o.at]:
                    continue
                earlier, self.focus = self.focus, (source, o.at)
                if not self._show(source, ~o.at, o.visit, {goal: o.holds}, watched):
                    return self._counterexample(source, o.at, o.visit, goal, watched)
                self._supports[source, o.at] = self._shown[source, ~o.at][goal]
                self.focus = self.focus if self._supports[source, o.at] else earlier
            self._collect_needed([(source, ~o.at) for source, o in obligations], goal)
            if not self._advance():
                return self._lemma(goal)

    def support(self, source: int, at: int) -> list[Expr]:
        """What the goal last rested on at `source`, on the way to `at`: those that fell, if any did."""
        if not (support := self._supports.get((source, at))):
            return []
        held = self._sets(source)
        simplest_first = sorted(support, key=lambda c: (len(c.columns), astuple(c)))
        fallen = [c for c in simplest_first if c not in held.standing]
        return [*map(held.generator.expr, fallen or simplest_first)]

    def example(self, source: int, terms: list[Expr]) -> list[int] | None:
        """Values of terms of the model, in a step like that of the last counterexample."""
        return self._solver(source).values(terms)

    def _lemma(self, goal: Goal) -> Lemma:
        invariant = {
            head: tuple(map(self._sets(head).generator.expr, found)) for head, found in self._needed.items()
        }
        if not self._detailed:
            return Lemma(min(self.detail, Detail.COUNTS), invariant, (goal,), Method.CEGIS)
        coarse = frozenset(self._model.sources) - self._detailed
        return Lemma(self.detail, invariant, (goal,), Method.CEGIS, coarse)

    def _collect_needed(self, ways: list[tuple[int, int]], goal: Goal) -> None:
        """The candidates that the goal rests on, directly or not, as far as is known."""
        needed: dict[int, dict[Candidate, None]] = defaultdict(dict)
        pending = [(source, self._shown[source, at].get(goal, frozenset())) for source, at in ways]
        visited = set()
        while pending:
            head, candidates = pending.pop()
            if candidates and (head, candidates) not in visited:
                visited.add((head, candidates))
                fresh = [c for c in self._sets(head).standing if c in candidates and c not in needed[head]]
                needed[head].update(dict.fromkeys(fresh))
                pending += [
                    (s, self._shown[s, head].get(c, frozenset())) for s in self._ways_to(head) for c in fresh
                ]
        self._needed = {head: found for head, found in needed.items() if found}

    def _ways_to(self, head: int) -> list[int]:
        return [source for source in self._model.sources if head in self._model.stretch(source).arrivals]

    def _advance(self) -> bool:
        """Works on one way into a head whose candidates are not all shown. False if there is none."""
        ways = [(source, head) for head in self._needed for source in self._ways_to(head)]
        # Ways in from outside a loop go first: they are cheap, and refute the most.
        for source, head in sorted(ways, key=lambda way: (way[0] >= way[1], way)):
            unshown = [c for c in self._needed[head] if c not in self._shown[source, head]]
            if unshown:
                self._show_or_weaken(source, head, unshown)
                return True
        return False

    def _show_or_weaken(self, source: int, head: int, candidates: list[Candidate]) -> None:
        visit, held = self._model.stretch(source).arrivals[head], self._sets(head)
        claims: _Claims = {c: visit.state.value(held.generator.expr(c)) for c in candidates}
        if self._show(source, head, visit, claims, held.generator.leaves):
            return
        row = self._row(source, head, visit.state)
        if self._strategy.has_rates and source == head:
            held.rates.add(row - self._row(source, head, self._model.stretch(source).before))
        fallen = held.admit(row, candidates, is_a_lap=source >= head)
        self._note_breach(source, head, [c for c in candidates if not c.holds_in(row.tolist())])
        if log.isEnabledFor(logging.DEBUG):
            names, features = self._context.names, held.generator.features
            log.debug("      so %s is reached with %s", names.place(head), names.position(features, row))
            for text in sorted(names.term(held.generator.expr(c)) for c in fallen):
                log.debug("      which refutes: %s", text)
        self._forget(head, fallen)

    def _note_breach(self, source: int, head: int, broken: list[Candidate]) -> None:
        """It asks only for values that the solver has given already, so the search takes the same course."""
        generator, stretch = self._sets(head).generator, self._model.stretch(source)
        if not (read := leaves([*map(generator.expr, broken)])):
            return
        earlier = [] if source == START else [e for e in read if e in self._sets(source).generator.leaves]
        before, after = (
            dict(zip(terms, self._values(source, [*map(state.value, terms)]).tolist(), strict=True))
            for terms, state in ((earlier, stretch.before), (read, stretch.arrivals[head].state))
        )
        self.breaches |= {(head, generator.expr(c)): Breach(source, before, after) for c in broken}

    def _forget(self, head: int, fallen: set[Candidate]) -> None:
        for (source, _), shown in self._shown.items():
            for claim, support in list(shown.items()) if source == head else ():
                if not support.isdisjoint(fallen):
                    del shown[claim]

    def _show(self, source: int, target: int, visit: Visit, claims: _Claims, watched: Sequence[Expr]) -> bool:
        """Shows the claims from candidates at `source`, or leaves the solver at a counterexample."""
        held, doubt, terms = self._sets(source), Doubt(visit.condition), [*claims.values()]
        failure = [visit.condition, b.not_(b.and_(*terms))]
        candidates = [claim for claim in claims if isinstance(claim, Candidate)]
        if self._strategy.has_rates and source != START:
            # That a card which is moved was part of its zone's worth shows only in what is left of that.
            watched = [*watched, *(leaf for leaf in held.generator.leaves if leaf.op is Op.SUM)]
        while self._is_possible(source, failure, terms, assumed := held.standing | doubt.on_trial):
            if source != START and self._excludes_stray(source, target, candidates, terms, doubt):
                continue
            if self._could_refine(source):
                self._detailed.add(source)
                del self._solvers[source]
            # Naming more terms can change the solver's example, which then has to be looked at again.
            elif not self._solver(source).introduce(map(visit.state.value, watched)):
                self._trace_step(source, doubt)
                return False
        support = self._fewest(source, failure, assumed)
        held.standing.update(support)
        self._shown[source, target].update(dict.fromkeys(claims, frozenset(support)))
        return True

    def _excludes_stray(
        self, source: int, target: int, candidates: list[Candidate], terms: list[Expr], doubt: Doubt
    ) -> bool:
        """Whether new candidates at `source` rule out the position that the solver's step starts from."""
        held = self._sets(source)
        stray = doubt.position = self._row(source, source, self._model.stretch(source).before)
        if candidates and held.carry_back(stray, candidates, self._sets(target)):
            return True
        broken = terms[int(self._values(source, terms).argmin())]
        # A goal that got this far probably hangs on detail. A candidate may simply be wrong.
        return held.rule_out(stray, broken, doubt, bool(candidates) or not self._could_refine(source))

    def _could_refine(self, source: int) -> bool:
        return self.detail > Detail.COUNTS and source not in self._detailed

    def _trace_step(self, source: int, doubt: Doubt) -> None:
        if log.isEnabledFor(logging.DEBUG):
            names = self._context.names
            log.debug("    nothing rules out a step from %s", names.place(source))
            if doubt.position is not None:
                features = self._sets(source).generator.features
                log.debug("      where %s", names.position(features, doubt.position))

    def _is_possible(self, source: int, failure: list[Expr], claims: list[Expr], assumed: Held) -> bool:
        self._context.check_time()
        self._queries -= 1
        if self._queries < 0:
            raise GaveUp("the queries ran out")
        solver, effort = self._solver(source), self._strategy.effort
        solver.introduce([*claims, *assumed.values()])
        asked = [*failure, *assumed.values()]
        cases = _cases(claims) if source in self._hard else []
        answer = solver.check_in_cases(asked, cases, effort)
        if answer == "unknown" and not cases and (cases := _cases(claims)):
            self._hard.add(source)
            self._context.check_time()
            answer = solver.check_in_cases(asked, cases, effort)
        if answer == "unknown":
            raise GaveUp(f"the solver could not decide a step from {self._context.names.place(source)}")
        return answer == "sat"

    def _fewest(self, head: int, failure: list[Expr], assumed: Held) -> Held:
        """After "unsat": the candidates it takes. Each has to be proved too, so idle ones are costly."""
        solver, rounds = self._solver(head), self._sets(head).rounds
        core = solver.core()
        support = {c: term for c, term in assumed.items() if term in core}
        new = {rounds.get(c, 0) for c in support if c not in self._needed.get(head, ())}
        for number in sorted(new - {max(rounds.values(), default=0)})[:_TRIMMINGS]:
            rest = {c: term for c, term in support.items() if rounds.get(c, 0) != number}
            is_fewer = len(rest) < len(support)
            if is_fewer and solver.check([*failure, *rest.values()], _TRIMMING_EFFORT, False) == "unsat":
                core = solver.core()
                support = {c: term for c, term in rest.items() if term in core}
        return support

    def _row(self, source: int, head: int, state: State) -> Array:
        """The features of `head` in this state, as the solver's example has it."""
        generator = self._sets(head).generator
        values = self._values(source, [*map(state.value, generator.leaves)])
        row: Array = generator.rows_for(dict(zip(generator.leaves, values[:, None], strict=True)), 1)[0]
        return row

    def _counterexample(
        self, source: int, at: int, visit: Visit, goal: Goal, watched: Sequence[Expr]
    ) -> Counterexample:
        node, before = self._model.program.nodes[at], self._model.stretch(source).before
        read = [node.value] if isinstance(goal, Limit) and isinstance(node, ir.Probe) else watched
        values = self._values(source, [*map(before.value, watched), *map(visit.state.value, read)]).tolist()
        log.info("    the goal fails at %s, on a step from %s", node.span, self._context.names.place(source))
        return Counterexample(source, at, values[: len(watched)], values[len(watched) :])

    def _values(self, source: int, terms: list[Expr]) -> Array:
        values = self._solver(source).values(terms)
        if values is None or any(abs(value) > _LARGEST_VALUE for value in values):
            raise GaveUp("the solver's example is lost, or its numbers are too large")
        return np.array(values, np.int64)

    def _solver(self, source: int) -> IncrementalSolver:
        if source not in self._solvers:
            known = [*map(self._model.stretch(source).before.value, self._context.known_at(source))]
            detail = self.detail if source in self._detailed else min(self.detail, Detail.COUNTS)
            self._solvers[source] = IncrementalSolver(self._model.room.facts, detail, known)
        return self._solvers[source]


def _cases(claims: list[Expr]) -> list[Expr]:
    """The ways to fail them, if worth asking apart: what is said of every seat can be easier seat by seat."""
    parts = b.conjuncts(b.and_(*claims))
    return [*map(b.not_, parts)] if 1 < len(parts) <= _MOST_CASES else []
