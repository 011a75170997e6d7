"""Looks for a window in which the kernel's k-induction proves a goal.

Windows are tried from the smallest: a few moves before each probe, then from head to head, then whole steps
with their loops unrolled. A model of a failed query steers the next try. If a loop ran on, it gets more laps.
If the model starts from a position unlike the sampled ones, a fact that rules it out is assumed; once the
query succeeds, the facts that it assumed are proved in their turn, by the invariant search where that can.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.effort import Exhausted, limited
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel import exact_lemmas
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Step, Window
from cardproof.prove.kernel.exact_lemmas import Query
from cardproof.prove.kernel.invariants_and_rankings import (
    Assertion,
    Goal,
    Lemma,
    Limit,
    Ranking,
    assertions_of,
    heads_inside,
)
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.exact.hypotheses import Hypotheses
from cardproof.prove.search.exact.windows import Windows
from cardproof.prove.search.invariants.strategies import QUICK, SUMS, Strategy
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.trace import log


@dataclass(frozen=True)
class Budget:
    # The most choices and moves of cards in a window, and the most work to write one query and to solve it.
    events: int
    writing: int
    solving: int
    # How deep k-induction goes, and with what the facts that a window assumes are looked for.
    depth: int
    strategies: tuple[Strategy, ...]


# About a second a query; about ten; and as long as the claim has.
SMALL = Budget(200, 800_000, 4_000_000, 2, (QUICK,))
LARGE = Budget(400, 6_000_000, 60_000_000, 3, (QUICK, SUMS))
LARGEST = replace(LARGE, writing=20_000_000, solving=2_000_000_000)

# How many choices and moves of cards back a local argument reaches.
_RADII = (1, 4)
# A claim about faults has many sites. After so many at which nothing helps, the rest are left.
_MOST_FAILED_SITES = 2
# The most queries for one window, as laps are added and assumptions come and go.
_MOST_TRIES = 12
# How often a bound on a `max` or `min` gives way to a reading in a model.
_MOST_LOOSENINGS = 24
# Arithmetic answers soon or never: the most characters in a query, and the most work on it.
_LARGEST_FOR_ARITHMETIC = 600_000
_MOST_ARITHMETIC = 15_000_000

# A lemma, or the model that stands in its way; None if the solver or the budget gave out.
Outcome = Lemma | Assignment | None


class ExactSearches:
    def __init__(
        self, context: Context, ledger: Ledger, proofs: ProofSearches, may_use: Callable[[Method], bool]
    ) -> None:
        self._may_use = may_use
        self._context, self._program, self._ledger, self._proofs = context, context.program, ledger, proofs
        self._windows, self._hypotheses = Windows(context), Hypotheses(context)
        self._unprovable: set[tuple[Assertion, tuple[Strategy, ...]]] = set()
        # Windows that have a model which no sampled fact rules out. A larger budget changes nothing there.
        self._too_weak: set[object] = set()

    def locally(self, prop: Property) -> None:
        def windows(probes: Sequence[int]) -> Iterator[Window]:
            return (self._windows.around(probes, events) for events in _RADII)

        self._prove_sites(prop, windows, replace(SMALL, strategies=()))

    def from_head_to_head(self, budget: Budget, prop: Property) -> None:
        self._prove_sites(prop, lambda _: map(self._windows.at_heads, range(1, budget.depth + 1)), budget)

    def by_unrolling(self, budget: Budget, prop: Property) -> None:
        if prop.form != "ends":
            self._prove_sites(prop, self._windows.regions, budget)
            return
        loops = heads_inside(self._program, prop.step)
        starts = frozenset(
            at
            for at, node in enumerate(self._program.nodes)
            if isinstance(node, ir.Mark) and node.starts and node.step == prop.step
        )
        ends = self._context.exact.shape.loop_ends
        # A step that restarts has its start inside its loop.
        is_outside = not any(head <= at <= ends[head] for head in loops for at in starts)
        for cuts in dict.fromkeys([starts if is_outside else frozenset(), frozenset[int]()]):
            if isinstance(
                self._prove(prop, Ranking(prop.step, {}), self._windows.from_cuts(cuts, loops), budget), Lemma
            ):
                return

    # ---- From a property to its probes

    def _prove_sites(
        self, prop: Property, windows: Callable[[Sequence[int]], Iterable[Window]], budget: Budget
    ) -> None:
        """Each place in the source has a proof of its own, and some may be left to the invariant search."""
        while prop.form != "ends" and (goal := self._proofs.goal(prop)):
            sites: dict[object, list[int]] = defaultdict(list)
            for at in self._ledger.open_probes(prop, goal):
                sites[self._program.nodes[at].span].append(at)
            hardest = self._proofs.failing_probe.get(prop)
            proved = failed = 0
            for probes in sorted(sites.values(), key=lambda probes: hardest not in probes):
                own = replace(goal, probes=frozenset(probes))
                if any(self._bound(prop, own, window, budget) for window in windows(probes)):
                    proved += 1
                elif hardest in probes or (failed := failed + 1) == _MOST_FAILED_SITES:
                    break
            if not proved or proved == len(sites) or prop.is_extreme:
                return
            if self._may_use(Method.CEGIS):
                self._proofs.infer(QUICK, prop)
            if self._ledger.is_settled(prop):
                return

    def _bound(self, prop: Property, goal: Limit, window: Window, budget: Budget) -> bool:
        """Whether the very goal is proved. For `max` and `min`, a looser limit is filed if need be."""
        outcome = self._prove(prop, goal, window, budget)
        is_proved = isinstance(outcome, Lemma)
        # Only a window that plays from a known position says much about how far a reading can go.
        for _ in range(
            _MOST_LOOSENINGS if prop.is_extreme and budget is not SMALL and budget.strategies else 0
        ):
            end = self._reading(outcome) if isinstance(outcome, Assignment) else None
            if end is None or prop.sign * end >= self._ledger.reach(prop):
                break
            outcome = self._prove(prop, replace(prop.limit(end), probes=goal.probes), window, budget)
        return is_proved

    def _reading(self, model: Assignment) -> int | None:
        failure = model.failure
        probe = self._program.nodes[failure.at]
        if not isinstance(probe, ir.Probe) or model.step.circuit.is_loose:
            return None
        return model[failure.position.value(probe.value)]

    # ---- One goal in one window

    def _prove(self, prop: Property, goal: Goal, window: Window, budget: Budget) -> Outcome:
        """Files the lemma if there is one."""
        key = goal.step if isinstance(goal, Ranking) else goal, window.cuts, window.depth
        if key in self._too_weak and not prop.is_extreme:
            return None
        targets = (
            heads_inside(self._program, goal.step)
            if isinstance(goal, Ranking)
            else [*assertions_of(self._program, goal)]
        )
        hints = self._hints(goal, window, targets) if isinstance(goal, Limit) else []
        assumed: list[Assertion] = []
        for _ in range(_MOST_TRIES):
            if (
                self._windows.events(window, targets) > budget.events
                and window.cuts != self._windows.at_heads(1).cuts
            ):
                return None
            is_unrolled = any(laps > 2 for laps in window.laps.values())
            method = Method.UNROLLING if is_unrolled else Method.K_INDUCTION
            lemma = Lemma(Detail.SIZES, {}, (*hints, goal), method, window=window)
            outcome, source = self._check(lemma, assumed, budget)
            if isinstance(outcome, Lemma):
                lost = [fact for fact in assumed if not self._establish(prop, fact, budget)]
                if not lost:
                    log.info("    proved a lemma (%s)", method)
                    self._ledger.evidence.lemmas.append(outcome)
                    return outcome
                assumed = [fact for fact in assumed[assumed.index(lost[0]) :] if fact not in lost]
                continue
            failure = outcome.failure if outcome else None
            if more := self._against(outcome, source, assumed, budget):
                assumed += more
            elif failure and failure.assertion is None and failure.at in window.laps and window.depth == 1:
                window = replace(window, laps={**window.laps, failure.at: 2 * window.laps[failure.at]})
            elif (
                failure and failure.assertion and (hint := Assertion(failure.at, failure.assertion)) in hints
            ):
                hints.remove(hint)
            else:
                if outcome and not any(
                    fact == own for own, _ in self._unprovable for fact in self._facts_at(source)
                ):
                    self._too_weak.add(key)
                return outcome
        return None

    def _hints(self, goal: Limit, window: Window, targets: list[int]) -> list[Assertion]:
        """The claim itself, or its parts, as an invariant at each head where the samples bear it out."""
        heads = self._context.exact.shape.loop_ends.keys()
        if window.cuts != heads:
            return []
        parts = {
            part: None for test in assertions_of(self._program, goal).values() for part in b.conjuncts(test)
        }
        wanted = [part for part in parts if not part.is_const]
        before, _ = self._context.exact.leading_to(set(targets), frozenset())
        return [
            Assertion(head, e)
            for head in heads
            if head in before
            for e in self._hypotheses.hold(head, wanted)
        ]

    def _check(self, lemma: Lemma, assumed: list[Assertion], budget: Budget) -> tuple[Outcome, int]:
        """The outcome, and the source of the step that failed. The lemma's theory is chosen here."""
        assert lemma.window is not None
        earlier = [*self._ledger.evidence.lemmas, Lemma(Detail.SIZES, {}, tuple(assumed))]
        found: tuple[Outcome, int] = None, START
        # The window's own theory goes first.
        for theory in dict.fromkeys([lemma.window.theory, *Theory]):
            attempt = replace(lemma, window=replace(lemma.window, theory=theory))
            try:
                failed = self._first_failure(
                    exact_lemmas.steps(self._context.exact, earlier, attempt), budget
                )
            except Exhausted:
                log.info("    gave up: a query grew too large")
                return found
            if failed is None:
                return attempt, START
            query, is_sat = failed
            if is_sat or found[0] is None:
                found = Assignment(query) if is_sat else None, query.step.source
            if is_sat and (theory is Theory.ARITHMETIC or not query.step.circuit.is_loose):
                break
        return found

    def _first_failure(self, steps: Iterator[Step], budget: Budget) -> tuple[Query, bool] | None:
        """A query that is not unsatisfiable, and whether it has a model."""
        while True:
            self._context.check_time()
            with limited(budget.writing):
                step = next(steps, None)
                if step is None:
                    return None
                query = Query(step)
            is_boolean = step.circuit.theory is Theory.BOOLEAN
            if not is_boolean and len(query.text) > _LARGEST_FOR_ARITHMETIC:
                return query, False
            effort = budget.solving if is_boolean else min(budget.solving, _MOST_ARITHMETIC)
            answer = query.check(effort, self._context.seconds_left)
            origin = self._context.names.place(step.source)
            log.debug(
                "    from %s, %d characters of %s: %s",
                origin,
                len(query.text),
                step.circuit.theory.name,
                answer,
            )
            if answer != "unsat":
                return query, answer == "sat"

    # ---- What a window assumes

    def _facts_at(self, source: int) -> list[Assertion]:
        return [] if source == START else [Assertion(source, e) for e in self._hypotheses.at(source)]

    def _against(
        self, model: Assignment | None, source: int, assumed: list[Assertion], budget: Budget
    ) -> list[Assertion]:
        """Sampled facts that rule out the model's first position; with no model, any that ease the query."""
        if source == START or not budget.strategies:
            return []
        known = set(self._context.known_at(source))

        def new(conditions: Iterable[Expr]) -> list[Assertion]:
            facts = (Assertion(source, e) for e in conditions if e not in known)
            return [f for f in facts if f not in assumed and (f, budget.strategies) not in self._unprovable]

        exact = new(e for e in self._hypotheses.at(source) if e.op is not Op.LE)
        if model is None:
            return [*(f for f in exact if b.reads_cards(f.condition)), *new(self._hypotheses.aids(source))]

        def is_broken(fact: Assertion) -> bool:
            test = model.step.before.state.test(fact.condition)
            return model.bears_on(test) and not model[test]

        # What never varies is likelier to be true than the ends of a range.
        return [*filter(is_broken, exact)] or [*filter(is_broken, new(self._hypotheses.at(source)))]

    def _establish(self, prop: Property, fact: Assertion, budget: Budget) -> bool:
        if fact.condition in self._context.known_at(fact.at):
            return True
        log.info(
            "    it would do to know at %s: %s",
            self._context.names.place(fact.at),
            self._context.names.term(fact.condition),
        )
        nearby = self._windows.around([fact.at], _RADII[0])
        if isinstance(self._prove(prop, fact, nearby, replace(SMALL, strategies=())), Lemma):
            return True
        is_about_order = any(e.op is Op.AT for e in subexpressions([fact.condition]))
        if (
            self._may_use(Method.CEGIS)
            and not is_about_order
            and any(self._proofs.establish(s, prop, fact) for s in budget.strategies)
        ):
            return True
        self._unprovable.add((fact, budget.strategies))
        return False
