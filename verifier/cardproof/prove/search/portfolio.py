"""A sequential portfolio: which search to try next for a property, cheapest first.

Searches for a game and searches for a proof alternate, and feed each other: a game's positions are samples
for invariant inference, and a proved bound tells annealing when to stop. Budgets count work, not seconds, so
every run takes the same course. The order affects only what is found, never what the kernel accepts.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from cardproof.ir.expr import INFINITY
from cardproof.ir.program import Program
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.jobs import Job
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.odds.apart import without_odds
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search import leaks, odds
from cardproof.prove.search.context import Context
from cardproof.prove.search.ending.searches import EndingSearches
from cardproof.prove.search.exact.budgets import LARGE, LARGEST, LOCAL, ONE_LAP, SMALL, Budget
from cardproof.prove.search.exact.induction import ExactSearches
from cardproof.prove.search.exhaustive import ExhaustiveSearch
from cardproof.prove.search.game_searches import GameSearches
from cardproof.prove.search.invariants.strategies import (
    CARDS,
    CLASSES,
    FACES,
    HASTY,
    QUICK,
    RATES,
    SUMS,
    THOROUGH,
    Strategy,
)
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches

# The largest pack for which a proof may go card by card.
_SMALL_PACK = 12
# Efforts for annealing, in about seconds: for a mere warning; for a game that is not expected to exist;
# a first try for one that is; to beat a record; for a claim that only a game can settle; the last resort.
_GLANCE, _IN_CASE, _FIRST_TRY, _FURTHER, _IN_EARNEST, _LAST_RESORT = 0.3, 0.5, 1, 2, 4, 16
# How many choices and moves of cards back a local argument reaches: at first, and then.
_NEAR, _FURTHER_BACK = 1, 4
# A warning is worth only a few queries about single cards.
_BRIEF_FACES = replace(FACES, queries=60)

# Its method, its name in a report of what was tried, and the search itself.
Search = tuple[Method, str, Callable[[Property], None]]


def _search(method: Method, run: Callable[[Property], None]) -> Search:
    return method, method.value, run


class Portfolio:
    """The job's `effort` scales the work that the searches may do."""

    def __init__(
        self, program: Program, evidence: Evidence, job: Job, waiting: Sequence[Property], is_careful: bool
    ) -> None:
        self._with_odds, model = program, Model(without_odds(program))
        self.context, self.ledger = Context(model, evidence.lemmas), Ledger(model.program, evidence)
        self.games = GameSearches(self.context, self.ledger, len(job.claims), job.effort)
        self._proofs = ProofSearches(self.context, self.ledger, job.effort, is_careful)
        plain = [prop.surely for prop in waiting if prop.form not in ("chance", "keeps_secrets")]
        self._exhaustive = ExhaustiveSearch(self.context, self.ledger, self.games, plain, job.effort)
        self._job, self._ending = job, EndingSearches(self.context, self.ledger, self._proofs)
        self._exact = ExactSearches(self.context, self.ledger, self._proofs, self.may_use(Method.CEGIS))
        self._inferences: dict[Strategy, Callable[[Property], None]] = {}

    def may_use(self, method: Method) -> bool:
        return self._job.methods is None or method in self._job.methods

    def _exhaust(self, prop: Property, is_late: bool) -> list[Search]:
        """Nothing if the game looks too large. It gives no certificate, so it waits if one is wanted."""
        is_allowed = self.may_use(Method.EXHAUSTIVE) and (is_late or not self._job.certificates)
        if is_allowed and self._exhaustive.budgets(prop, is_late):
            return [_search(Method.EXHAUSTIVE, partial(self._exhaustive.search, is_late))]
        return []

    def _infer(self, strategy: Strategy) -> Search:
        name = "the card model" if strategy.detail >= FACES.detail else "guessed invariants"
        # One object for each, so that a plan can leave out a repeat.
        run = self._inferences.setdefault(strategy, partial(self._proofs.infer, strategy))
        return Method.CEGIS, name, run

    def _locally(self, events: int, budget: Budget = LOCAL) -> Search:
        return _search(Method.K_INDUCTION, partial(self._exact.locally, events, budget))

    def _exactly(self, budget: Budget) -> list[Search]:
        return [
            _search(Method.K_INDUCTION, partial(self._exact.from_head_to_head, budget)),
            _search(Method.UNROLLING, partial(self._exact.by_unrolling, budget)),
        ]

    def _bmc(self, budget: Budget) -> Search:
        return Method.BMC, "a solver search from the deal", partial(self.games.bmc, budget)

    def _anneal(self, effort: float) -> Search:
        return _search(Method.ANNEALING, partial(self.games.anneal, effort))

    def _deepen(self, effort: float, needs_limit: bool = True) -> Search:
        return _search(Method.ANNEALING, partial(self.games.deepen, effort, needs_limit))

    def _unless_reached(self, prop: Property) -> None:
        if self.ledger.seen(prop) == -INFINITY:
            self._proofs.show_unreached(prop)

    def _needs_game(self, prop: Property, expectation: str) -> bool:
        """Whether a game is a likelier way to settle it than a proof."""
        if prop.is_extreme:
            return prop.target is None or self.ledger.seen(prop) < prop.sign * prop.target
        return (prop.form == "possible") == (expectation != "false")

    def easy_searches(self, prop: Property, expectation: str) -> list[Search]:
        if prop.is_chance:
            return []
        if prop.form == "keeps_secrets":
            return [
                _search(Method.FLOW, partial(leaks.follow_the_flow, self._with_odds, self.ledger.evidence))
            ]
        # Of all that falls in the games seen, what falls for an obvious reason is easiest to prove.
        is_worth_haste = prop.form == "ends" and expectation != "open"
        searches = [*map(self._infer, (HASTY, QUICK) if is_worth_haste else (QUICK,))]
        wants_proof = prop.is_extreme or not self._needs_game(prop, expectation)
        if wants_proof and self.context.features.is_about_a_split(prop.gauge):
            # The exact encoding knows next to nothing of a split, and nor does less detail.
            searches = [self._infer(SUMS)]
        elif wants_proof and self._exact.is_about_a_hand(prop, directly=False):
            in_its_step = _search(Method.K_INDUCTION, partial(self._exact.in_its_step, LARGE))
            if self._exact.is_about_a_hand(prop, directly=True):
                by_itself = _search(Method.K_INDUCTION, partial(self._exact.keeps_itself_true, LARGE))
                searches = [in_its_step, by_itself, *searches]
            else:
                searches.insert(1, in_its_step)
        elif wants_proof and self.context.features.moves_by_mark():
            # Even the sizes of zones then hang on the marks.
            searches.append(self._infer(SUMS))
        if self._needs_game(prop, expectation):
            # A bound that is proved first tells the search for a game when to stop.
            searches.insert(1 if prop.is_extreme else 0, self._anneal(_FIRST_TRY))
            if prop.is_extreme:
                # A variant often cuts off the place of such a claim, or leaves its figure out of reach.
                searches.insert(0, (Method.CEGIS, "guessed invariants", self._unless_reached))
                searches += [self._infer(QUICK)] if prop.target is not None else []
        else:
            at_the_choice = [self._locally(0)] if self._exact.is_about_a_move(prop) else []
            searches = [*at_the_choice, *searches, self._locally(_NEAR)]
        searches.append(_search(Method.BMC, partial(self.games.from_rare_openings, SMALL)))
        if self._proofs.looks_inside_piles(prop):
            searches.insert(0, _search(Method.PILE_ORDER, self._proofs.by_order))
        return [*self._exhaust(prop, is_late=False), _search(Method.RANDOM_PLAY, self.games.play), *searches]

    def hard_searches(self, prop: Property, expectation: str) -> list[Search]:
        if prop.is_chance:
            return self._for_odds(prop)
        if prop.form == "keeps_secrets":
            # With a set deal, the program has moves of cards that are no part of the rules.
            swap = partial(leaks.swap_cards, self.context, self.ledger.evidence, self._job.effort)
            return [_search(Method.SWAPPING, swap)] if self._job.deal is None else []
        play, is_open = _search(Method.RANDOM_PLAY, self.games.play_more), expectation == "open"
        # Whoever calls a claim open has tried the long searches, and can ask for them again with --claim.
        last_resort = self._anneal(_FIRST_TRY if is_open else _LAST_RESORT)
        largest = [] if is_open else [self._exactly(LARGEST)[-1], self._bmc(LARGEST)]
        deepen = [] if is_open else [self._deepen(_IN_EARNEST, needs_limit=prop.is_extreme)]
        exhaust = self._exhaust(prop, is_late=True)
        if is_open and prop.form == "ends":
            # Each strategy would look for a ranking of the same games, and one has failed already.
            return [play, *exhaust, last_resort]
        (suited, cards), counting = self._by_cards(prop), self._counting(prop)
        (deeper, region), bmc = self._exactly(LARGE), self._bmc(LARGE)
        hinted: Search = (Method.BMC, bmc[1], partial(self.games.from_model, LARGE))
        if not self._needs_game(prop, expectation):
            first = dict.fromkeys([*self._aimed(prop, suited), *self._in_order(prop, play, counting)])
            late = [*cards, deeper, *exhaust, *deepen, last_resort, *largest]
            return [self._deepen(_FIRST_TRY), *first, hinted, bmc, *late]
        exact = [self._locally(_NEAR), region, hinted]
        proofs = [*dict.fromkeys([*suited, *counting, self._infer(SUMS)]), deeper, *cards, *exhaust]
        if prop.is_extreme:
            # A game already found may be the furthest there is.
            soon = counting[:1] if is_open else []
            later = dict.fromkeys([*soon, *exact, self._deepen(_FURTHER), bmc, *proofs, *deepen])
            return [play, self._anneal(_FURTHER), *later, last_resort, *largest]
        guided = [self._deepen(_FIRST_TRY, needs_limit=False), self._anneal(_IN_EARNEST), *deepen]
        return [play, *guided, bmc, *exact, last_resort, *proofs, *reversed(largest)]

    def _counting(self, prop: Property) -> list[Search]:
        """Proofs that look at no card's face."""
        walk: Search = (Method.REACHABILITY, "a walk of the counting model", self._proofs.reachability)
        is_ordered = not self._proofs.looks_inside_piles(prop) and self._proofs.suggests_order(prop)
        by_order = [_search(Method.PILE_ORDER, self._proofs.by_order)] if is_ordered else []
        return [*by_order, self._infer(THOROUGH), walk]

    def _by_cards(self, prop: Property) -> tuple[list[Search], list[Search]]:
        """Invariants in more detail: those that suit these rules and this claim, and those that can wait."""
        features, is_small = self.context.features, self.context.program.cards <= _SMALL_PACK
        faces = [*map(self._infer, (FACES, CARDS) if is_small else (FACES,))]
        classes = [self._infer(CLASSES)] if features.has_classes() else []
        rates = [self._infer(RATES)] if prop.form != "ends" and features.is_about_a_tally(prop.gauge) else []
        # Where the rules sort cards, even the sizes of zones hang on which cards they hold.
        if features.moves_by_class():
            return [*rates, *classes], faces
        if features.moves_by_mark():
            return [*rates, self._infer(SUMS), *classes], faces
        return rates, [*classes, *faces]

    def _aimed(self, prop: Property, suited: list[Search]) -> list[Search]:
        """The proofs that are made for a claim of this shape."""
        exact = self._exact
        from_the_deal = _search(Method.K_INDUCTION, partial(exact.from_the_deal, LARGE))
        by_single_cards = _search(Method.K_INDUCTION, partial(exact.by_single_cards, ONE_LAP))
        return [*([from_the_deal] if exact.is_about_the_deal(prop) else []), *suited, by_single_cards]

    def _in_order(self, prop: Property, play: Search, counting: list[Search]) -> list[Search]:
        """The searches of middling cost, for a claim that is expected to have a proof."""
        small = [self._locally(0, SMALL), self._locally(_FURTHER_BACK), *self._exactly(SMALL)]
        sums, region, games = self._infer(SUMS), self._exactly(LARGE)[-1], [play, self._anneal(_IN_CASE)]
        if self.context.features.is_about_sums(prop.gauge):
            return [*small, region, sums, *games, *counting]
        if prop.form == "ends":
            # Where no ranking was found, play can often go on for ever, and a long unrolling is wasted.
            return [sums, *small, *games, region, *counting]
        if prop in self._proofs.cut_short:
            # A local argument takes a sum of sizes apart, and each is easier to prove alone.
            apart = small[:1] if self._exact.adds_up_sizes(prop) else []
            return [*apart, *games, *counting, sums, *small, region]
        # A step that counts cannot rule out often depends on what is printed on the cards.
        return [sums, *small, region, *games, *counting]

    def _for_odds(self, prop: Property) -> list[Search]:
        """A search settles a `chance` claim by an entry in `Ledger.fractions`."""
        if prop.form == "chance":
            return [
                _search(
                    Method.COUNTING, partial(odds.count_deals, self._with_odds, self.context, self.ledger)
                ),
                _search(
                    Method.WEIGHING, partial(odds.weigh_tree, self._with_odds, self.context, self.ledger)
                ),
            ]
        return self._for_ending(prop)

    def _for_ending(self, prop: Property) -> list[Search]:
        """Those for `ends` have their turn too: a proof makes the chance 1, and a loop may make it less."""
        ending, surely = self._ending, prop.surely

        def borrowed(searches: Sequence[Search]) -> list[Search]:
            finders = (Method.EXHAUSTIVE, Method.RANDOM_PLAY, Method.ANNEALING)
            return [(m, name, ending.for_every_game(run, m in finders)) for m, name, run in searches]

        features = self.context.features
        richer = [SUMS, *([CLASSES] if features.has_classes() else []), FACES, THOROUGH]
        if features.moves_by_class():
            richer.sort(key=lambda strategy: strategy is not CLASSES)
        glance, whole = (_search(Method.WEIGHING, partial(ending.weigh, x)) for x in (True, False))
        quickly, *later = (_search(Method.LUCK, partial(ending.prove, x)) for x in (QUICK, *richer))
        # These take their habits from whichever loop has been found.
        stall = [_search(Method.WEIGHING, ending.stall), _search(Method.STALLING, ending.prove_stalemate)]
        searches = [
            glance,
            *borrowed([*self._exhaust(surely, is_late=False), _search(Method.RANDOM_PLAY, self.games.play)]),
            quickly,
            *stall,
            *([whole] if ending.is_small else []),
            *borrowed([self._anneal(_FIRST_TRY)]),
            *stall,
            *later,
            *([] if ending.is_small else [whole]),
            *borrowed(self.hard_searches(surely, "true")),
            *stall,
        ]
        return [(method, name, ending.reviewed(run)) for method, name, run in searches]

    def _look_into_luck(self, prop: Property) -> None:
        """A step can go on for ever by luck. The quick searches say whether it ends in practice."""
        ending = self._ending
        glance = _search(Method.WEIGHING, partial(ending.weigh, True))
        searches = [
            _search(Method.RANDOM_PLAY, self.games.play),
            _search(Method.LUCK, partial(ending.prove, QUICK)),
            _search(Method.WEIGHING, ending.stall),
        ]
        for method, _, search in [glance, *searches] if ending.is_small else [*searches, glance]:
            if self.may_use(method):
                ending.reviewed(search)(prop)

    def brief_searches(self, prop: Property) -> list[Search]:
        """For a property that is asked only for the sake of a warning."""
        play, closely = _search(Method.RANDOM_PLAY, self.games.play), self._infer(_BRIEF_FACES)
        return [*self._exhaust(prop, is_late=False), play, self._infer(QUICK), self._anneal(_GLANCE), closely]

    def finish(self, prop: Property) -> None:
        """Shortens the game to be told of a settled claim, or sees that its proof is about something."""
        if prop.is_chance or prop.form == "keeps_secrets":
            return
        seen = self.ledger.seen(prop)
        if seen > -INFINITY:
            if prop.verdict(seen, self.ledger.reach(prop)) == "refuted" and prop.form != "possible":
                self.games.shorten(prop, None if self._job.deal else self._job.claims[prop.gauge].assertion)
            # Whoever calls the claim false knows of the loop already.
            is_news = self._job.is_picked or self._job.claims[prop.gauge].expectation != "false"
            if prop.form == "ends" and is_news and self._ending.hangs_on_luck(prop):
                self._look_into_luck(prop)
        elif prop.form not in ("ends", *ABOUT_FAULTS):
            if self.ledger.reach(prop) > -INFINITY and self.may_use(Method.CEGIS):
                self._proofs.show_unreached(prop)
            if self.ledger.reach(prop) > -INFINITY and self.may_use(Method.ANNEALING):
                self.games.anneal(_IN_CASE, prop)
        is_counted = prop.form == "holds" and any(census.reach(prop) < 0 for census in self.ledger.censuses)
        if is_counted and self.may_use(Method.CEGIS):
            self._proofs.show_anywhere(prop)
