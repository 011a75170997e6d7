"""Decides which search to try next for a property, cheapest first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cardproof.ir.expr import INFINITY
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.properties import Property
from cardproof.prove.search.context import Context
from cardproof.prove.search.game_searches import GameSearches
from cardproof.prove.search.invariants.strategies import CARDS, FACES, HASTY, QUICK, SUMS, THOROUGH, Strategy
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.search.random_play import RANDOM_PLAY

# The largest pack for which a proof may go card by card.
_SMALL_PACK = 12

# Its name in a report, and the search itself.
Search = tuple[str, Callable[[Property], None]]


class Portfolio:
    """`effort` scales the work that the searches may do."""

    def __init__(
        self, model: Model, evidence: Evidence, claims: int, effort: float = 1.0, is_careful: bool = False
    ) -> None:
        self.context, self.ledger = Context(model, evidence.lemmas), Ledger(evidence)
        self.games = GameSearches(self.context, self.ledger, claims, effort)
        self._proofs = ProofSearches(self.context, self.ledger, effort, is_careful)

    def _infer(self, strategy: Strategy) -> Search:
        name = "the card model" if strategy.detail > SUMS.detail else "guessed invariants"
        return name, partial(self._proofs.infer, strategy)

    def _anneal(self, effort: float) -> Search:
        return "guided search", partial(self.games.anneal, effort)

    def _needs_game(self, property: Property, expectation: str) -> bool:
        """Whether a game is a likelier way to settle it than a proof."""
        if property.is_extreme:
            return property.target is None or self.ledger.seen(property) < property.sign * property.target
        return (property.form == "possible") == (expectation != "false")

    def easy_searches(self, property: Property, expectation: str) -> list[Search]:
        # Of all that falls in the games seen, what falls for an obvious reason is easiest to prove.
        searches = [*map(self._infer, (HASTY, QUICK) if property.form == "ends" else (QUICK,))]
        if self._needs_game(property, expectation):
            # A bound that is proved first tells the search for a game when to stop.
            searches.insert(property.is_extreme, self._anneal(1))
        return [(RANDOM_PLAY, self.games.play), *searches]

    def hard_searches(self, property: Property, expectation: str) -> list[Search]:
        play: Search = (RANDOM_PLAY, self.games.play_more)
        unroll: Search = ("a solver search from the deal", self.games.bmc)
        counting = [self._infer(THOROUGH), ("a walk of the counting model", self._proofs.reachability)]
        sums = self._infer(SUMS)
        cards = [*map(self._infer, (FACES, CARDS) if self.context.program.cards <= _SMALL_PACK else (FACES,))]
        if not self._needs_game(property, expectation):
            is_lost_in_counts = property in self._proofs.cut_short and property.form != "ends"
            usual = [play, self._anneal(0.5), *counting]
            # A step that counts cannot rule out often depends on what is printed on the cards.
            return [
                *([*usual, sums] if is_lost_in_counts else [sums, *usual]),
                *cards,
                self._anneal(16),
                unroll,
            ]
        if property.is_extreme:
            # A game already found may be the furthest there is.
            return [play, self._anneal(2), *counting, sums, *cards, self._anneal(16), unroll]
        return [play, self._anneal(4), unroll, self._anneal(16), *counting, sums, *cards]

    def brief_searches(self) -> list[Search]:
        """For a property that is asked only for the sake of a warning."""
        closely = self._infer(replace(FACES, queries=60))
        return [(RANDOM_PLAY, self.games.play), self._infer(QUICK), self._anneal(0.3), closely]

    def finish(self, property: Property) -> None:
        """Shortens the game to be told of a settled claim, or sees that its proof is about something."""
        seen = self.ledger.seen(property)
        if seen > -INFINITY:
            if (
                property.verdict(seen, self.ledger.reach(property)) == "refuted"
                and property.form != "possible"
            ):
                self.games.shorten(property)
        elif property.form not in ("ends", *ABOUT_FAULTS):
            self._proofs.show_unreached(property)
            if self.ledger.reach(property) > -INFINITY:
                self.games.anneal(0.5, property)
