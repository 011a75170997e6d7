"""Tries one goal in one window, refining the window by the models of the queries that fail.

If a loop ran on, it gets more laps. If the model starts from a position unlike the sampled ones, a fact that
rules it out is assumed. Once every query succeeds, the assumed facts are proved in their turn, by a local
argument or by the invariant search, and the lemma is filed after them.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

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
    LoopRanking,
    Ranking,
    assertions_of,
    heads_inside,
)
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.exact.budgets import LOCAL, Budget
from cardproof.prove.search.exact.hypotheses import Hypotheses
from cardproof.prove.search.exact.windows import NAMED, Windows
from cardproof.prove.search.invariants.strategies import Strategy
from cardproof.prove.trace import log

# The most tries of one window, as laps are added and assumptions come and go.
_MOST_TRIES = 10
# Guesses that need more rounds of Houdini than this were mostly accidents of the samples.
_MOST_ROUNDS = 10
# Arithmetic answers soon or never: the most characters in a query, and the most work on it.
_LARGEST_FOR_ARITHMETIC, _MOST_ARITHMETIC = 600_000, 15_000_000


class Limitation(Enum):
    TOO_LARGE = auto()
    TOO_HARD = auto()


# A lemma that has been filed, or the model that stands in its way, or why there is neither.
Outcome = Lemma | Assignment | Limitation


class Refinement:
    """`establish` has the invariant search prove a fact."""

    def __init__(self, context: Context, establish: Callable[[Strategy, Property, Assertion], bool]) -> None:
        self._context, self._program, self._by_invariant = context, context.program, establish
        self.windows, self.hypotheses = Windows(context), Hypotheses(context)
        # What has been worth assuming at each source, and what could not be proved with which strategies.
        self._useful: dict[int, dict[Expr, None]] = defaultdict(dict)
        self._unproved: set[tuple[Assertion, tuple[Strategy, ...]]] = set()
        # For the report: the first model in the latest proof that broke one of its hints.
        self.breach: Assignment | None = None

    def prove(
        self, prop: Property, goal: Goal, window: Window, budget: Budget, hints: Sequence[Assertion] = ()
    ) -> Outcome:
        """The `hints` are proved together with the goal, those of them that are inductive."""
        targets, self.breach = self.targets(goal), None
        inside, sources = self._context.exact.leading_to(set(targets), window.cuts)
        for source in sorted(sources) if budget.strategies else ():
            if window.is_unrolled:
                # Known sizes make a long query several times smaller.
                self.assume_sizes([source], budget)
            elif prop.form != "ends" and self.windows.weighs_cards_together(targets):
                self._assume(source, self.hypotheses.aids(source, inside | {source}), budget)
        for _ in range(_MOST_TRIES):
            if window.is_unrolled and self.windows.events(window, targets) > budget.events:
                return Limitation.TOO_LARGE
            assumed = self._assumed(window, budget)
            method = Method.UNROLLING if window.is_unrolled else Method.K_INDUCTION
            outcome, source = self._check(
                Lemma(Detail.SIZES, {}, (*hints, goal), method, window=window), assumed, budget
            )
            if isinstance(outcome, Lemma):
                if self._file(prop, outcome, assumed, budget):
                    return outcome
            elif not isinstance(outcome, Assignment):
                if not self._assume(source, self.hypotheses.sizes(source), budget):
                    return outcome
            elif not self._rule_out(prop, outcome, budget):
                failures = outcome.failures
                broken = {Assertion(f.at, f.assertion) for f in failures if f.assertion}
                longer = {
                    f.at: 2 * window.laps[f.at] for f in failures if not f.assertion and f.at in window.laps
                }
                if not longer and broken.isdisjoint(hints):
                    return outcome
                if self.breach is None and not broken.isdisjoint(hints):
                    self.breach = outcome
                hints = [hint for hint in hints if hint not in broken]
                window = replace(window, laps={**window.laps, **longer})
        return Limitation.TOO_HARD

    def inductive_part(self, guesses: Sequence[Assertion], window: Window, budget: Budget) -> Lemma | None:
        """Houdini: drops the guesses that a step from all of them breaks, until none does."""
        for _ in range(_MOST_ROUNDS):
            if not guesses:
                break
            lemma = Lemma(Detail.SIZES, {}, tuple(guesses), Method.K_INDUCTION, window=window)
            outcome, _ = self._check(lemma, [], budget)
            if not isinstance(outcome, Assignment):
                return outcome if isinstance(outcome, Lemma) else None
            # What fails at one cut point would mostly fail at the others in turn.
            broken = {failure.assertion for failure in outcome.failures if failure.assertion}
            guesses = [guess for guess in guesses if guess.condition not in broken] if broken else []
            log.debug("    %d guesses are left", len(guesses))
        return None

    def lacking(self, model: Assignment) -> list[Expr]:
        """The facts that would rule out the model's first position, but could not be proved."""
        source, state = model.step.source, model.step.before.state
        given_up = {fact.condition for fact, _ in self._unproved if fact.at == source}
        tests = {fact: state.test(fact) for fact in self._useful[source] if fact in given_up}
        return [fact for fact, test in tests.items() if model.bears_on(test) and not model[test]]

    def targets(self, goal: Goal) -> list[int]:
        if isinstance(goal, Ranking):
            return heads_inside(self._program, goal.step)
        return sorted(goal.heads) if isinstance(goal, LoopRanking) else [*assertions_of(self._program, goal)]

    # ---- Asking the solver

    def _check(self, lemma: Lemma, assumed: list[Assertion], budget: Budget) -> tuple[Outcome, int]:
        """The outcome, and the source of the step that failed. The window's own theory is tried first."""
        assert lemma.window is not None
        earlier = [*self._context.lemmas, Lemma(Detail.SIZES, {}, tuple(assumed))]
        found: tuple[Outcome, int] | None = None
        for theory in dict.fromkeys([lemma.window.theory, *Theory]):
            attempt = replace(lemma, window=replace(lemma.window, theory=theory))
            failure = self._first_failure(exact_lemmas.steps(self._context.exact, earlier, attempt), budget)
            if failure is None:
                return attempt, START
            if found is None or isinstance(failure[0], Assignment):
                found = failure
            is_decisive = isinstance(failure[0], Assignment) and (
                theory is Theory.ARITHMETIC or failure[0].is_exact
            )
            if is_decisive or failure[0] is Limitation.TOO_LARGE or lemma.window.named < NAMED:
                break
        assert found is not None
        return found

    def _first_failure(self, steps: Iterator[Step], budget: Budget) -> tuple[Outcome, int] | None:
        while True:
            self._context.check_time()
            try:
                with limited(budget.writing):
                    step = next(steps, None)
                    if step is None:
                        return None
                    query = Query(step)
            except Exhausted:
                log.info("    a query grew too large")
                return Limitation.TOO_LARGE, START
            theory, effort = step.circuit.theory, budget.solving
            if theory is Theory.ARITHMETIC:
                if len(query.text) > _LARGEST_FOR_ARITHMETIC:
                    return Limitation.TOO_HARD, step.source
                effort = min(effort, _MOST_ARITHMETIC)
            answer = query.check(effort, self._context.seconds_left)
            origin = "the start" if step.source == START else self._program.nodes[step.source].span
            log.debug(
                "    from %s, %d characters of %s: %s", origin, len(query.text), theory.name.lower(), answer
            )
            if answer != "unsat":
                return Assignment(query) if answer == "sat" else Limitation.TOO_HARD, step.source

    # ---- What a window assumes

    def assume_sizes(self, sources: Iterable[int], budget: Budget) -> None:
        for source in sources:
            self._assume(source, self.hypotheses.sizes(source), budget)

    def _assumed(self, window: Window, budget: Budget) -> list[Assertion]:
        sources = sorted(window.cuts & self._useful.keys()) if budget.strategies else []
        return [fact for source in sources for fact in self._open(source, self._useful[source], budget)]

    def _open(self, source: int, conditions: Iterable[Expr], budget: Budget) -> list[Assertion]:
        """Those that are neither proved nor given up."""
        known = set(self._context.known_at(source))
        facts = (Assertion(source, condition) for condition in conditions if condition not in known)
        return [fact for fact in facts if (fact, budget.strategies) not in self._unproved]

    def _assume(self, source: int, conditions: Iterable[Expr], budget: Budget) -> bool:
        """Returns whether any of them is new."""
        if source == START or not budget.strategies:
            return False
        new = [
            f.condition
            for f in self._open(source, conditions, budget)
            if f.condition not in self._useful[source]
        ]
        self._useful[source].update(dict.fromkeys(new))
        return bool(new)

    def _rule_out(self, prop: Property, model: Assignment, budget: Budget) -> bool:
        """Assumes sampled facts that the model's first position breaks, if there are any."""
        source = model.step.source
        if source == START or not budget.strategies:
            return False
        tests = {fact: model.step.before.state.test(fact) for fact in self.hypotheses.at(source)}
        broken = [fact for fact, test in tests.items() if model.bears_on(test) and not model[test]]
        # What never varies is likelier to be true than the ends of a range.
        steady = [fact for fact in broken if fact.op is not Op.LE]
        if self._assume(source, steady, budget):
            return True
        relations = self.hypotheses.relations(
            model, prop.gauge, lambda e: bool(self._open(source, [e], budget))
        )
        return self._assume(source, relations, budget) or self._assume(source, broken, budget)

    def _file(self, prop: Property, lemma: Lemma, assumed: list[Assertion], budget: Budget) -> bool:
        """Proves what the lemma assumes first, and stops at a fact that it cannot."""
        for fact in assumed:
            if not self._establish(prop, fact, budget):
                self._unproved.add((fact, budget.strategies))
                return False
        log.info("    proved a lemma (%s)", lemma.method)
        self._context.lemmas.append(lemma)
        return True

    def _establish(self, prop: Property, fact: Assertion, budget: Budget) -> bool:
        if log.isEnabledFor(logging.INFO):
            span, condition = self._program.nodes[fact.at].span, self._context.names.term(fact.condition)
            log.info("    it takes knowing at %s: %s", span, condition)
        is_about_order = any(e.op is Op.AT for e in subexpressions([fact.condition]))
        if not is_about_order and self._by_invariant(budget.strategies[0], prop, fact):
            return True
        if isinstance(self.prove(prop, fact, self.windows.around([fact.at], 1), LOCAL), Lemma):
            return True
        later = budget.strategies[1:]
        if self._context.features.moves_by_mark():
            # Sizes then hang on the marks, and counts by class would only slow each query.
            later = tuple(sorted(later, key=lambda strategy: strategy.detail is Detail.CLASSES))
        return not is_about_order and any(self._by_invariant(s, prop, fact) for s in later)
