"""Decides which search to try next for a question, cheapest first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cardproof.ir.expr import INFINITY
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.judge import Question
from cardproof.prove.search.context import Workshop
from cardproof.prove.search.game_searches import GameSearches
from cardproof.prove.search.invariants.strategies import CARDS, FACES, HASTY, QUICK, SUMS, THOROUGH, Tactic
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.search.random_play import RANDOM_PLAY

# The largest pack for which a proof may go card by card.
_SMALL_PACK = 12

# Its name in a report, and the search itself.
Search = tuple[str, Callable[[Question], None]]


class Prover:
    """`effort` scales the work that the searches may do."""

    def __init__(
        self, model: Model, evidence: Evidence, claims: int, effort: float = 1.0, is_careful: bool = False
    ) -> None:
        self.workshop, self.ledger = Workshop(model, evidence.lemmas), Ledger(evidence)
        self.games = GameSearches(self.workshop, self.ledger, claims, effort)
        self._proofs = ProofSearches(self.workshop, self.ledger, effort, is_careful)

    def _guess(self, tactic: Tactic) -> Search:
        name = "the card model" if tactic.detail > SUMS.detail else "guessed invariants"
        return name, partial(self._proofs.guess, tactic)

    def _hunt(self, effort: float) -> Search:
        return "guided search", partial(self.games.hunt, effort)

    def _needs_game(self, question: Question, expectation: str) -> bool:
        """Whether a game is a likelier way to settle it than a proof."""
        if question.is_extreme:
            return question.target is None or self.ledger.seen(question) < question.sign * question.target
        return (question.form == "possible") == (expectation != "false")

    def easy_searches(self, question: Question, expectation: str) -> list[Search]:
        # Of all that falls in the games seen, what falls for an obvious reason is easiest to prove.
        searches = [*map(self._guess, (HASTY, QUICK) if question.form == "ends" else (QUICK,))]
        if self._needs_game(question, expectation):
            # A bound that is proved first tells the search for a game when to stop.
            searches.insert(question.is_extreme, self._hunt(1))
        return [(RANDOM_PLAY, self.games.play), *searches]

    def hard_searches(self, question: Question, expectation: str) -> list[Search]:
        play: Search = (RANDOM_PLAY, self.games.play_more)
        unroll: Search = ("a solver search from the deal", self.games.unroll)
        counting = [self._guess(THOROUGH), ("a walk of the counting model", self._proofs.walk)]
        sums = self._guess(SUMS)
        cards = [
            *map(self._guess, (FACES, CARDS) if self.workshop.program.cards <= _SMALL_PACK else (FACES,))
        ]
        if not self._needs_game(question, expectation):
            is_lost_in_counts = question in self._proofs.cut_short and question.form != "ends"
            usual = [play, self._hunt(0.5), *counting]
            # A step that counts cannot rule out often depends on what is printed on the cards.
            return [
                *([*usual, sums] if is_lost_in_counts else [sums, *usual]),
                *cards,
                self._hunt(16),
                unroll,
            ]
        if question.is_extreme:
            # A game already found may be the furthest there is.
            return [play, self._hunt(2), *counting, sums, *cards, self._hunt(16), unroll]
        return [play, self._hunt(4), unroll, self._hunt(16), *counting, sums, *cards]

    def brief_searches(self) -> list[Search]:
        """For a question that is asked only for the sake of a warning."""
        closely = self._guess(replace(FACES, questions=60))
        return [(RANDOM_PLAY, self.games.play), self._guess(QUICK), self._hunt(0.3), closely]

    def finish(self, question: Question) -> None:
        """Shortens the game to be told of a settled claim, or sees that its proof is about something."""
        seen = self.ledger.seen(question)
        if seen > -INFINITY:
            if (
                question.verdict(seen, self.ledger.reach(question)) == "refuted"
                and question.form != "possible"
            ):
                self.games.shorten(question)
        elif question.form not in ("ends", *ABOUT_FAULTS):
            self._proofs.show_unreached(question)
            if self.ledger.reach(question) > -INFINITY:
                self.games.hunt(0.5, question)
