"""The searches for a proof. Each that succeeds files a lemma, on which all later ones may lean."""

from contextlib import suppress
from dataclasses import replace

from cardproof.ir import build as b
from cardproof.ir.effort import Exhausted
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel.abstract_lemmas import is_valid
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.invariants_and_rankings import (
    Assertion,
    Lemma,
    Limit,
    assertions_of,
    probe_tests,
)
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context, OutOfTime
from cardproof.prove.search.incremental_solver import IncrementalSolver
from cardproof.prove.search.invariants.abstract_reachability import reachable_states
from cardproof.prove.search.invariants.cegis import Cegis, GaveUp
from cardproof.prove.search.invariants.strategies import QUICK, Strategy
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.obstacles import note_failure
from cardproof.prove.search.pile_order import looks_inside_piles, looks_ordered, prove_order
from cardproof.prove.search.ranking import find_ranking
from cardproof.prove.trace import log

# A limit that a step breaks follows the solver this often, and then jumps ahead of it as often again.
_LOOSENINGS = 6
# A claim whose probes differ in more ways than this hangs on its place, and will not hold just anywhere.
_MOST_WORDINGS = 4
# A strategy's queries are for this many heads. However low the effort, it keeps this share of them.
_USUAL_HEADS, _LEAST_SHARE = 4, 0.25
# Queries that carry a list of states are this much harder.
_WITH_STATES = 10


class ProofSearches:
    """If it `is_careful`, each lemma is put to the kernel's check at once, and one that fails is dropped."""

    def __init__(self, context: Context, ledger: Ledger, effort: float, is_careful: bool) -> None:
        self._is_careful = is_careful
        self._context, self._ledger, self._lemmas = context, ledger, ledger.evidence.lemmas
        self._scale = max(len(context.model.sources) / _USUAL_HEADS, 1) * min(max(effort, _LEAST_SHARE), 1)
        # Properties on which quick guessing ran out of work, rather than met a step it could not rule out.
        self.cut_short: set[Property] = set()
        # For each property, the probe at which a step that could not be ruled out last broke it.
        self.failing_probe: dict[Property, int] = {}

    def infer(self, strategy: Strategy, prop: Property) -> None:
        cegis = self.cegis(prop, strategy)
        try:
            if prop.form == "ends":
                self.file(find_ranking(self._context, cegis, prop.step, strategy.rankings))
            elif goal := self.goal(prop):
                free = self._for_any_position(goal, cegis.detail) if strategy is QUICK else None
                if not self.file(free):
                    self.file(self._bound(prop, cegis, self._where_open(prop, goal)))
        except OutOfTime:
            note_failure(self._context, cegis, prop, None)
            raise
        except (GaveUp, Exhausted) as cause:
            log.info("    gave up: %s", cause if isinstance(cause, GaveUp) else "a query grew too large")
            is_cut_short = True
            note_failure(self._context, cegis, prop, None)
        else:
            is_cut_short = cegis.has_struggled
        if is_cut_short and strategy is QUICK:
            self.cut_short.add(prop)

    def reachability(self, prop: Property) -> None:
        is_needed = prop.form != "ends" and self.goal(prop)
        invariant = reachable_states(self._context, prop.gauge) if is_needed else None
        if invariant is None or not self.file(Lemma(Detail.SIZES, invariant, (), Method.REACHABILITY)):
            return
        before = self._ledger.reach(prop)
        try:
            self.infer(replace(QUICK, effort=_WITH_STATES * QUICK.effort), prop)
        finally:
            # Every later proof would have to carry the invariant, so it stays only if it was of use.
            if self._ledger.reach(prop) < before:
                self._lemmas[-1] = replace(self._lemmas[-1], method=Method.REACHABILITY)
            else:
                self._lemmas.pop()

    def looks_inside_piles(self, prop: Property) -> bool:
        return looks_inside_piles(self._context.program, prop.limit(1))

    def suggests_order(self, prop: Property) -> bool:
        return looks_ordered(self._context, prop.limit(1))

    def by_order(self, prop: Property) -> None:
        """Does nothing unless the samples suggest it."""
        goal = self.goal(prop) if self.suggests_order(prop) else None
        if goal and (lemma := prove_order(self._context, goal)):
            log.info("    proved a lemma (%s)", lemma.method)
            self._lemmas.append(lemma)

    def show_anywhere(self, prop: Property) -> None:
        """For a claim that is known to hold: it may do so by construction."""
        with suppress(Exhausted):
            self.file(self._for_any_position(prop.limit(1), self.cegis(prop, QUICK).detail))

    def show_unreached(self, prop: Property) -> None:
        with suppress(GaveUp, Exhausted):
            outcome = self.cegis(prop, QUICK).prove(Limit(prop.gauge, 1, 0))
            self.file(outcome if isinstance(outcome, Lemma) else None)

    def establish(self, strategy: Strategy, prop: Property, assertion: Assertion) -> bool:
        """Proves a fact that another search needs for this property."""
        if strategy.detail is Detail.CLASSES and not self._context.features.has_classes():
            return False
        with suppress(GaveUp, Exhausted):
            outcome = self.cegis(prop, strategy).prove(assertion)
            return isinstance(outcome, Lemma) and self.file(outcome)
        return False

    def _where_open(self, prop: Property, goal: Limit) -> Limit:
        """Leaves out the probes at which another search has proved it."""
        probes = self._ledger.open_probes(prop, goal)
        is_whole = len(probes) == len(assertions_of(self._context.program, goal))
        return goal if is_whole else replace(goal, probes=frozenset(probes))

    def goal(self, prop: Property) -> Limit | None:
        """The limit most worth proving, unless it is proved already."""
        if not prop.is_extreme:
            return prop.limit(int(not prop.upward))
        sign, target, reach = prop.sign, prop.target, self._ledger.reach(prop)
        end = self._ledger.seen(prop) if target is None else sign * target
        if target is not None and reach <= end:
            # The stated value is a bound already. If it is never met either, the claim is refuted.
            end -= 1
        return prop.limit(sign * int(end)) if -INFINITY < end < reach else None

    def cegis(self, prop: Property, strategy: Strategy) -> Cegis:
        if strategy.detail is Detail.COUNTS and not self._context.features.is_about_sums(prop.gauge):
            strategy = replace(strategy, detail=Detail.SIZES)
        queries = int(strategy.queries * self._scale)
        log.info("    up to %d queries, at the detail of %s", queries, strategy.detail.name.lower())
        return Cegis(self._context, prop.gauge, replace(strategy, queries=queries))

    def _bound(self, prop: Property, cegis: Cegis, goal: Limit) -> Lemma | None:
        """For `max` and `min`, a looser limit is better than none: it is the next game to look for."""
        for tries in range(2 * _LOOSENINGS):
            outcome = cegis.prove(goal)
            if isinstance(outcome, Lemma):
                return outcome
            if tries == 0:
                note_failure(self._context, cegis, prop, outcome)
            self.failing_probe[prop] = outcome.at
            end = prop.sign * outcome.after[0]
            end = end if tries < _LOOSENINGS else self._context.widen(end, tries + 1 - _LOOSENINGS)
            if not prop.is_extreme or end >= self._ledger.reach(prop):
                break
            goal = prop.limit(prop.sign * end)
        return None

    def _for_any_position(self, goal: Limit, detail: Detail) -> Lemma | None:
        """A proof that needs no rule at all, such as that the zones hold the whole pack."""
        model = self._context.model
        tests = probe_tests(model.program, goal)
        if len(tests) > _MOST_WORDINGS:
            return None
        failure = b.not_(b.and_(*map(model.anywhere.value, tests)))
        if (
            failure is b.FALSE
            or IncrementalSolver(model.room.facts, detail, [failure]).check([], QUICK.effort) == "unsat"
        ):
            return Lemma(detail, {}, (replace(goal, anywhere=True),), Method.ARITHMETIC)
        return None

    def file(self, lemma: Lemma | None) -> bool:
        if lemma is None or (self._is_careful and not is_valid(self._context.model, self._lemmas, lemma)):
            return False
        log.info("    proved a lemma (%s)", lemma.method)
        self._lemmas.append(lemma)
        return True
