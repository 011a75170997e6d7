"""Looks for a window in which the kernel's k-induction proves a property.

Windows are tried from the smallest: a few moves before each probe; then from head to head, with the claim
itself as the invariant; then whole steps with their loops unrolled. Each place in the source has a proof of
its own, so the invariant search may do the rest of a claim about faults.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Op, subexpressions
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import (
    Assertion,
    Lemma,
    Limit,
    Ranking,
    assertions_of,
    heads_inside,
    probe_tests,
)
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.exact.budgets import Budget
from cardproof.prove.search.exact.hypotheses import zones_read
from cardproof.prove.search.exact.model_obstacles import note_model
from cardproof.prove.search.exact.refinement import Limitation, Outcome, Refinement
from cardproof.prove.search.invariants.strategies import QUICK, SUMS
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.trace import log

# A claim about faults has many sites. After so many at which nothing helps, the rest are left.
_MOST_FAILED_SITES = 2
# How often a bound on a `max` or `min` gives way to a reading in a model.
_MOST_LOOSENINGS = 20


class ExactSearches:
    """With `may_infer`, the invariant search proves what a window assumes, and the probes that none suits."""

    def __init__(self, context: Context, ledger: Ledger, proofs: ProofSearches, may_infer: bool) -> None:
        self._context, self._program, self._ledger, self._proofs = context, context.program, ledger, proofs
        self._may_infer = may_infer
        self._refinement = Refinement(context, proofs.establish if may_infer else lambda *_: False)
        self._windows = self._refinement.windows
        # What could be proved of each set of guesses about single cards.
        self._clauses: dict[tuple[Assertion, ...], Lemma | None] = {}

    def locally(self, events: int, budget: Budget, prop: Property) -> None:
        """From so many choices and moves of cards before each probe."""
        self._prove_sites(prop, lambda probes: [self._windows.around(probes, events)], budget)

    def is_about_a_move(self, prop: Property) -> bool:
        """Whether it compares a chosen card with others, as a duty does."""
        nodes = self._program.nodes
        offers = (offer for node in nodes if isinstance(node, ir.Choose) for offer in node.offers)
        chosen = {a.slot for offer in offers for a in offer.arguments if a.type.name == "card"}
        tests = probe_tests(self._program, prop.limit(1)) if prop.form == "holds" else []
        return any(b.reads_cards(test) and not chosen.isdisjoint(graph.slots_read([test])) for test in tests)

    def adds_up_sizes(self, prop: Property) -> bool:
        tests = probe_tests(self._program, prop.limit(1)) if prop.form == "holds" else []
        return any(e.op is Op.LINEAR and all(x.op is Op.SIZE for x in e.args) for e in subexpressions(tests))

    def is_about_a_hand(self, prop: Property, directly: bool) -> bool:
        """If it is so `directly`, the abstract model is slow, and of no use."""
        if prop.form not in ("holds", "possible", "max", "min"):
            return False
        return self._windows.weighs_cards_together(self._refinement.targets(prop.limit(0)), directly)

    def in_its_step(self, budget: Budget, prop: Property) -> None:
        """Only where that has no loop."""

        def windows(probes: Sequence[int]) -> list[Window]:
            return [window for window in islice(self._windows.regions(probes), 1) if not window.is_unrolled]

        self._prove_sites(prop, windows, budget)

    def is_about_the_deal(self, prop: Property) -> bool:
        """Whether it looks at the cards after a shuffle, with no loop between. Counts know little of that."""
        if prop.form != "holds" or not any(map(b.reads_cards, probe_tests(self._program, prop.limit(1)))):
            return False
        return bool(self._windows.from_the_deal(self._refinement.targets(prop.limit(1))))

    def from_the_deal(self, budget: Budget, prop: Property) -> None:
        self._prove_sites(prop, self._windows.from_the_deal, budget)

    def from_head_to_head(self, budget: Budget, prop: Property) -> None:
        self._prove_sites(prop, lambda _: map(self._windows.at_heads, range(1, budget.depth + 1)), budget)

    def keeps_itself_true(self, budget: Budget, prop: Property) -> None:
        """For a claim about a hand that the samples bear out at a head too. SAT does better at those."""
        if prop.form == "holds" and self._hints(prop.limit(1), self._card_by_card):
            self._prove_sites(prop, lambda _: [self._card_by_card], budget)

    def by_single_cards(self, budget: Budget, prop: Property) -> None:
        """From head to head, given how the places of single cards hang together. Often nothing does."""
        lemmas = self._context.lemmas
        count, reach = len(lemmas), self._ledger.reach(prop)
        try:
            if prop.form == "ends":
                self._rank_given_a_move(prop, budget)
            elif (goal := self._proofs.goal(prop)) and self._file_clauses(goal, budget):
                windows = self._by_laps(goal, budget), self._card_by_card
                self._prove_sites(prop, lambda _: windows, budget)
        finally:
            # Every later proof would have to carry these lemmas, so they stay only if they were of use.
            if self._ledger.reach(prop) == reach:
                del lemmas[count:]

    def _rank_given_a_move(self, prop: Property, budget: Budget) -> None:
        """A loop in which players may have to pass ends because somebody can always play."""
        hold, guessed = self._refinement.hypotheses.hold, self._context.features.somebody_can
        heads = heads_inside(self._program, prop.step) if self._may_infer else []
        for fact in (Assertion(head, test) for head in heads for test in hold(head, guessed(head))):
            self._file_clauses(fact, budget)
            if isinstance(self._refinement.prove(prop, fact, self._by_laps(fact, budget), budget), Lemma):
                self._proofs.infer(SUMS, prop)
            if self._ledger.is_settled(prop):
                return

    def _file_clauses(self, goal: Limit | Assertion, budget: Budget) -> bool:
        """Those at the heads before the goal, if it reads what they do. Returns whether any was proved."""
        tests, guessed = assertions_of(self._program, goal), self._refinement.hypotheses.about_single_cards
        if not any(map(b.reads_cards, tests.values())):
            return False
        before, _ = self._context.exact.leading_to(set(tests), frozenset())
        heads = {head: head for head in self._card_by_card.cuts} | self._windows.turns()
        guesses = tuple(Assertion(at, e) for at in sorted(before & heads.keys()) for e in guessed(heads[at]))
        own, theirs = tests.values(), [guess.condition for guess in guesses]
        if all(read(own).isdisjoint(read(theirs)) for read in (zones_read, graph.slots_read)):
            return False
        log.info("    %d guesses about single cards", len(guesses))
        if guesses not in self._clauses:
            window = replace(self._card_by_card, cuts=frozenset(heads))
            self._clauses[guesses] = self._refinement.inductive_part(guesses, window, budget)
        clauses = self._clauses[guesses]
        if clauses and clauses not in self._context.lemmas:
            self._context.lemmas.append(clauses)
        return clauses is not None

    def _by_laps(self, goal: Limit | Assertion, budget: Budget) -> Window:
        """Also cuts at each turn and on the way into each loop, and assumes the sizes that never vary.

        That a deal leaves no card over is easy to count, and hard to see card by card.
        """
        model, heads = self._context.exact, self._card_by_card.cuts
        cuts = heads | {at for head in heads for at in model.predecessors[head] if at < head}
        cuts |= frozenset(self._windows.turns())
        _, sources = model.leading_to(set(self._refinement.targets(goal)), cuts)
        self._refinement.assume_sizes(sorted(sources), budget)
        return replace(self._card_by_card, cuts=cuts)

    @cached_property
    def _card_by_card(self) -> Window:
        return replace(self._windows.at_heads(1), theory=Theory.BOOLEAN)

    def by_unrolling(self, budget: Budget, prop: Property) -> None:
        if prop.form != "ends":
            self._prove_sites(prop, self._windows.regions, budget)
            return
        for window in self._windows.of_step(prop.step):
            if isinstance(self._refinement.prove(prop, Ranking(prop.step, {}), window, budget), Lemma):
                return

    def _prove_sites(
        self, prop: Property, windows: Callable[[Sequence[int]], Iterable[Window]], budget: Budget
    ) -> None:
        while prop.form != "ends" and not self._ledger.is_settled(prop) and (goal := self._proofs.goal(prop)):
            sites: dict[object, list[int]] = defaultdict(list)
            for at in self._ledger.open_probes(prop, goal):
                sites[self._program.nodes[at].span].append(at)
            hardest = self._proofs.failing_probe.get(prop)
            proved = failed = 0
            for probes in sorted(sites.values(), key=lambda probes: hardest not in probes):
                if self._prove_site(prop, replace(goal, probes=frozenset(probes)), windows(probes), budget):
                    proved += 1
                    if hardest in probes and self._may_infer:
                        break
                elif hardest in probes or (failed := failed + 1) == _MOST_FAILED_SITES:
                    break
            if proved in (0, len(sites)) or not self._may_infer:
                return
            self._proofs.infer(QUICK, prop)

    def _prove_site(self, prop: Property, goal: Limit, windows: Iterable[Window], budget: Budget) -> bool:
        for window in windows:
            outcome = self._refinement.prove(prop, goal, window, budget, self._hints(goal, window))
            if isinstance(outcome, Lemma) or outcome is Limitation.TOO_LARGE:
                return isinstance(outcome, Lemma)
            self._note(prop, outcome, window)
            is_loosened = prop.is_extreme and self._loosen(prop, goal, outcome, window, budget)
            if is_loosened and window.is_unrolled:
                # It is probably the true bound, so the next thing to look for is a game.
                break
        return False

    def _loosen(self, prop: Property, goal: Limit, outcome: Outcome, window: Window, budget: Budget) -> bool:
        """For `max` and `min`, a looser limit is better than none. Returns whether one was proved."""
        for _ in range(_MOST_LOOSENINGS if budget.strategies else 0):
            if (reading := self._reading(outcome)) is None:
                break
            looser = replace(prop.limit(reading), probes=goal.probes)
            if not prop.reach_of(goal) < prop.reach_of(looser) < self._ledger.reach(prop):
                break
            goal, outcome = looser, self._refinement.prove(prop, looser, window, budget)
            self._note(prop, outcome, window)
        return isinstance(outcome, Lemma)

    def _reading(self, outcome: Outcome) -> int | None:
        if isinstance(outcome, Assignment):
            for failure in outcome.failures:
                if isinstance(probe := self._program.nodes[failure.at], ir.Probe):
                    return outcome[failure.position.value(probe.value)]
        return None

    def _note(self, prop: Property, outcome: Outcome, window: Window) -> None:
        """Keeps a model for the report, and as a hint for the search for a game."""
        if not isinstance(outcome, Assignment) or outcome.step.source == START:
            return
        # Once the claim is no longer assumed, a model may simply start where it is false.
        refinement, model = self._refinement, self._refinement.breach or outcome
        note_model(self._context, prop, model, refinement.lacking(model), refinement.hypotheses.steps)
        if window.is_unrolled and (reading := self._reading(outcome)) is not None:
            self._context.models[prop.gauge] = reading, outcome

    def _hints(self, goal: Limit, window: Window) -> list[Assertion]:
        """The claim's parts, as an invariant at each head where the samples bear them out."""
        if window.cuts != self._windows.at_heads(1).cuts:
            return []
        parts = dict.fromkeys(part for test in probe_tests(self._program, goal) for part in b.conjuncts(test))
        before, _ = self._context.exact.leading_to(set(self._refinement.targets(goal)), frozenset())
        wanted = [part for part in parts if not part.is_const]
        hold = self._refinement.hypotheses.hold
        return [Assertion(head, part) for head in sorted(window.cuts & before) for part in hold(head, wanted)]
