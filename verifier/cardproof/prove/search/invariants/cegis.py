"""Guess, then check: grows an invariant from guesses, keeping only those that a proof needs.

When the solver shows a step that breaks a goal or a guess, the position before it is either stray,
and a new guess rules it out, or looks like the real ones, and then the position after it is real enough.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import START, Visit
from cardproof.prove.kernel.abstraction.state import State
from cardproof.prove.kernel.invariants_and_rankings import Goal, Lemma, Limit, goal_obligations
from cardproof.prove.search.context import Workshop
from cardproof.prove.search.incremental_solver import Session
from cardproof.prove.search.invariants.candidate import Guess
from cardproof.prove.search.invariants.candidate_set import Beliefs, Doubt, Held
from cardproof.prove.search.invariants.features import Feature
from cardproof.prove.search.invariants.strategies import Tactic
from cardproof.prove.search.vectorized import Array

_TRIMMINGS, _TRIMMING_EFFORT = 5, 3_000_000


@dataclass(frozen=True)
class Obstacle:
    """A step from a plausible position at `source` breaks the goal at node `at`."""

    source: int
    at: int
    # The watched expressions before and after it; for a limit, `after` is the gauge's reading.
    before: list[int]
    after: list[int]


class GaveUp(Exception):
    pass


class Learner:
    def __init__(self, workshop: Workshop, gauge: int, tactic: Tactic) -> None:
        self._workshop, self._model, self._gauge, self._tactic = workshop, workshop.model, gauge, tactic
        self.detail, self._questions = tactic.detail, tactic.questions
        self._beliefs = cache(lambda head: Beliefs(workshop, head, gauge, tactic))
        self._sessions: dict[int, Session] = {}
        # The stretches that were worth the tactic's full detail.
        self._detailed: set[int] = set()
        # For each way to a head or goal, the guesses shown to hold after it, and those that this rests on.
        self._shown: dict[tuple[int, int], dict[Guess | Goal, frozenset[Guess]]] = defaultdict(dict)
        self._needed: dict[int, dict[Guess, None]] = {}

    @property
    def has_struggled(self) -> bool:
        return self._questions < self._tactic.questions * 0.7

    def features_at(self, head: int) -> tuple[Feature, ...]:
        return self._workshop.features.at(head, self._gauge, self._tactic.is_rich)

    def prove(self, goal: Goal, watched: Sequence[Expr] = ()) -> Lemma | Obstacle:
        """Raises GaveUp when the tactic's questions run out. What was learned serves the next call."""
        model = self._model
        obligations = [
            (s, o) for s in model.sources for o in goal_obligations(model, s, goal) if o.holds is not b.TRUE
        ]
        while True:
            for source, o in obligations:
                is_shown = goal in self._shown[source, ~o.at]
                if not is_shown and not self._show(source, ~o.at, o.visit, {goal: o.holds}, watched):
                    return self._obstacle(source, o.at, o.visit, goal, watched)
            self._collect_needed([(source, ~o.at) for source, o in obligations], goal)
            if not self._advance():
                return self._lemma(goal)

    def _lemma(self, goal: Goal) -> Lemma:
        invariant = {
            head: tuple(map(self._beliefs(head).guesser.expr, found)) for head, found in self._needed.items()
        }
        if not self._detailed:
            return Lemma(min(self.detail, Detail.COUNTS), invariant, (goal,), "invariant")
        coarse = frozenset(self._model.sources) - self._detailed
        return Lemma(self.detail, invariant, (goal,), "invariant", coarse)

    def _collect_needed(self, ways: list[tuple[int, int]], goal: Goal) -> None:
        """The guesses that the goal rests on, directly or not, as far as is known."""
        needed: dict[int, dict[Guess, None]] = defaultdict(dict)
        pending = [(source, self._shown[source, at].get(goal, frozenset())) for source, at in ways]
        visited = set()
        while pending:
            head, guesses = pending.pop()
            if guesses and (head, guesses) not in visited:
                visited.add((head, guesses))
                fresh = [g for g in self._beliefs(head).standing if g in guesses and g not in needed[head]]
                needed[head].update(dict.fromkeys(fresh))
                pending += [
                    (s, self._shown[s, head].get(g, frozenset())) for s in self._ways_to(head) for g in fresh
                ]
        self._needed = {head: found for head, found in needed.items() if found}

    def _ways_to(self, head: int) -> list[int]:
        return [source for source in self._model.sources if head in self._model.stretch(source).arrivals]

    def _advance(self) -> bool:
        """Works on one way into a head whose guesses are not all shown. False if there is none."""
        ways = [(source, head) for head in self._needed for source in self._ways_to(head)]
        # Ways in from outside a loop go first: they are cheap, and refute the most.
        for source, head in sorted(ways, key=lambda way: (way[0] >= way[1], way)):
            if unshown := [guess for guess in self._needed[head] if guess not in self._shown[source, head]]:
                visit, beliefs = self._model.stretch(source).arrivals[head], self._beliefs(head)
                claims: dict[Guess | Goal, Expr] = {
                    guess: visit.state.value(beliefs.guesser.expr(guess)) for guess in unshown
                }
                if not self._show(source, head, visit, claims, beliefs.guesser.leaves):
                    row = self._row(source, head, visit.state)
                    self._forget(head, beliefs.admit(row, unshown, is_a_lap=source >= head))
                return True
        return False

    def _forget(self, head: int, fallen: set[Guess]) -> None:
        for (source, _), shown in self._shown.items():
            for claim, support in list(shown.items()) if source == head else ():
                if not support.isdisjoint(fallen):
                    del shown[claim]

    def _show(
        self,
        source: int,
        target: int,
        visit: Visit,
        claims: dict[Guess | Goal, Expr],
        watched: Sequence[Expr],
    ) -> bool:
        """Shows the claims from guesses at `source`, or leaves the solver at a plausible counterexample."""
        beliefs, doubt, terms = self._beliefs(source), Doubt(visit.condition), [*claims.values()]
        failure = [visit.condition, b.not_(b.and_(*terms))]
        guesses = [claim for claim in claims if isinstance(claim, Guess)]
        while True:
            assumed = beliefs.standing | doubt.on_trial
            if not self._is_possible(source, failure, terms, assumed):
                support = self._fewest(source, failure, assumed)
                beliefs.standing.update(support)
                self._shown[source, target].update(dict.fromkeys(claims, frozenset(support)))
                return True
            could_look_closer = self.detail > Detail.COUNTS and source not in self._detailed
            if source != START:
                stray = self._row(source, source, self._model.stretch(source).before)
                if guesses and beliefs.carry_back(stray, guesses, self._beliefs(target)):
                    continue
                broken = terms[int(self._values(source, terms).argmin())]
                # A goal that got this far probably hangs on detail. A guess may simply be wrong.
                if beliefs.rule_out(stray, broken, doubt, bool(guesses) or not could_look_closer):
                    continue
            if could_look_closer:
                self._detailed.add(source)
                del self._sessions[source]
            # Naming more terms can change the solver's example, which then has to be looked at again.
            elif not self._session(source).introduce(map(visit.state.value, watched)):
                return False

    def _is_possible(self, source: int, failure: list[Expr], claims: list[Expr], assumed: Held) -> bool:
        self._workshop.check_time()
        self._questions -= 1
        if self._questions < 0:
            raise GaveUp
        session = self._session(source)
        session.introduce([*claims, *assumed.values()])
        answer = session.check([*failure, *assumed.values()], self._tactic.effort)
        if answer == "unknown":
            raise GaveUp
        return answer == "sat"

    def _fewest(self, head: int, failure: list[Expr], assumed: Held) -> Held:
        """After "unsat": the guesses it takes. Each new one has to be proved too, so idle ones are costly."""
        session, rounds = self._session(head), self._beliefs(head).rounds
        core = session.core()
        support = {guess: term for guess, term in assumed.items() if term in core}
        new = {rounds.get(guess, 0) for guess in support if guess not in self._needed.get(head, ())}
        for number in sorted(new - {max(rounds.values(), default=0)})[:_TRIMMINGS]:
            rest = {guess: term for guess, term in support.items() if rounds.get(guess, 0) != number}
            is_fewer = len(rest) < len(support)
            if is_fewer and session.check([*failure, *rest.values()], _TRIMMING_EFFORT, False) == "unsat":
                core = session.core()
                support = {guess: term for guess, term in rest.items() if term in core}
        return support

    def _row(self, source: int, head: int, state: State) -> Array:
        """The features of `head` in this state, as the solver's example has it."""
        guesser = self._beliefs(head).guesser
        values = self._values(source, [*map(state.value, guesser.leaves)])
        row: Array = guesser.rows_for(dict(zip(guesser.leaves, values[:, None], strict=True)), 1)[0]
        return row

    def _obstacle(self, source: int, at: int, visit: Visit, goal: Goal, watched: Sequence[Expr]) -> Obstacle:
        node, before = self._model.program.nodes[at], self._model.stretch(source).before
        read = [node.value] if isinstance(goal, Limit) and isinstance(node, ir.Probe) else watched
        values = self._values(source, [*map(before.value, watched), *map(visit.state.value, read)]).tolist()
        return Obstacle(source, at, values[: len(watched)], values[len(watched) :])

    def _values(self, source: int, terms: list[Expr]) -> Array:
        values = self._session(source).values(terms)
        if values is None or any(abs(value) > 2**50 for value in values):
            raise GaveUp
        return np.array(values, np.int64)

    def _session(self, source: int) -> Session:
        if source not in self._sessions:
            known = [*map(self._model.stretch(source).before.value, self._workshop.known_at(source))]
            detail = self.detail if source in self._detailed else min(self.detail, Detail.COUNTS)
            self._sessions[source] = Session(self._model.room.facts, detail, known)
        return self._sessions[source]
