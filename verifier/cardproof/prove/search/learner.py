"""Guess, then check: grows an invariant from guesses, keeping only those that a proof needs.

When the solver shows a step that breaks a goal or a guess, the position before it is either stray,
and a new guess rules it out, or looks like the real ones, and then the position after it is real enough.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.facts import Detail
from cardproof.prove.kernel.model import START, Visit
from cardproof.prove.kernel.proof import Goal, Lemma, Limit, goal_obligations
from cardproof.prove.kernel.state import State
from cardproof.prove.search.arrays import Array
from cardproof.prove.search.features import Feature
from cardproof.prove.search.guesser import Guesser
from cardproof.prove.search.guesses import Guess, Subject
from cardproof.prove.search.session import Session
from cardproof.prove.search.workshop import Workshop

# A bound that keeps being passed first follows the solver exactly, then jumps, then is given up.
_JUMPS = 4
_OFFERED = 5
_TRIMMINGS, _TRIMMING_EFFORT = 5, 3_000_000
# Scores of guesses: the least worth making, and the least worth making even if it seems irrelevant.
_WEAK, _PLAIN_TO_SEE = 0.002, 0.09


@dataclass(frozen=True)
class Tactic:
    detail: Detail
    # How many cases one guess may combine.
    reach: int
    # How many rounds of weak guesses may be spent on one counterexample.
    patience: int
    exact_steps: int
    questions: int
    is_rich: bool = False
    effort: int = 15_000_000
    # The least score of a guess that is always worth a try.
    strong: float = 0.04


@dataclass(frozen=True)
class Obstacle:
    """A step from a plausible position at `source` breaks the goal at node `at`."""

    source: int
    at: int
    # The watched expressions before and after it; for a limit, `after` is the gauge's reading.
    before: list[int]
    after: list[int]


@dataclass
class _Doubt:
    """Whether the `claims` hold after `path`. Guesses `on_trial` stand afterwards only if they settle it."""

    path: Expr
    claims: list[Expr]
    on_trial: dict[Guess, Expr] = field(default_factory=dict)
    weak_rounds: int = 0


class GaveUp(Exception):
    pass


class Learner:
    def __init__(self, workshop: Workshop, gauge: int, tactic: Tactic) -> None:
        self._workshop, self._model, self._gauge, self._tactic = workshop, workshop.model, gauge, tactic
        self.detail, self._questions = tactic.detail, tactic.questions
        self._numbers = count(1)
        self._needed: dict[int, dict[Guess, None]] = {}
        # At each head, when each guess was made.
        self._rounds: dict[int, dict[Guess, int]] = defaultdict(dict)
        self._guessers: dict[int, Guesser] = {}
        self._sessions: dict[int, Session] = {}
        # At each head: every guess still standing, as a term there.
        self._standing: dict[int, dict[Guess, Expr]] = defaultdict(dict)
        # Guesses that no question has needed. They only keep the solver's examples lifelike.
        self._plain: dict[int, dict[Guess, Expr]] = defaultdict(dict)
        self._read: dict[tuple[int, Expr], set[Expr]] = {}
        self._passed: Counter[tuple[int, Subject]] = Counter()
        self._banned: dict[int, set[Subject]] = defaultdict(set)
        # For each way to a head or goal, the guesses shown to hold after it, and those that this rests on.
        self._shown: dict[tuple[int, int], dict[Guess | Goal, frozenset[Guess]]] = defaultdict(dict)

    def features_at(self, head: int) -> tuple[Feature, ...]:
        return self._workshop.features.at(head, self._gauge, self._tactic.is_rich)

    def guesser(self, head: int) -> Guesser:
        if head not in self._guessers:
            self._guessers[head] = self._workshop.guesser(head, self.features_at(head))
        return self._guessers[head]

    def prove(self, goal: Goal, watched: Sequence[Expr] = ()) -> Lemma | Obstacle:
        """Raises GaveUp when the tactic's questions run out. What was learned serves the next call."""
        model = self._model
        obligations = [
            (s, o) for s in model.sources for o in goal_obligations(model, s, goal) if o.holds is not b.TRUE
        ]
        while True:
            for source, o in obligations:
                if goal not in self._shown[source, ~o.at] and not self._show(
                    source, ~o.at, o.visit, {goal: o.holds}, watched
                ):
                    return self._obstacle(source, o.at, o.visit, goal, watched)
            needed = self._needed = self._collect_needed([(source, ~o.at) for source, o in obligations], goal)
            if not self._advance(needed):
                invariant = {
                    head: tuple(map(self.guesser(head).expr, found)) for head, found in needed.items()
                }
                return Lemma(self._tactic.detail, invariant, (goal,), "invariant")

    def _collect_needed(self, ways: list[tuple[int, int]], goal: Goal) -> dict[int, dict[Guess, None]]:
        """The guesses that the goal rests on, directly or not, as far as is known."""
        needed: dict[int, dict[Guess, None]] = defaultdict(dict)
        pending = [(source, self._shown[source, at].get(goal, frozenset())) for source, at in ways]
        visited = set()
        while pending:
            head, guesses = pending.pop()
            if (head, guesses) not in visited:
                visited.add((head, guesses))
                for guess in [g for g in self._standing[head] if g in guesses and g not in needed[head]]:
                    needed[head][guess] = None
                    pending += [
                        (s, self._shown[s, head].get(guess, frozenset())) for s in self._ways_to(head)
                    ]
        return {head: found for head, found in needed.items() if found}

    def _ways_to(self, head: int) -> list[int]:
        return [source for source in self._model.sources if head in self._model.stretch(source).arrivals]

    def _advance(self, needed: dict[int, dict[Guess, None]]) -> bool:
        """Works on one way into a head whose guesses are not all shown. False if there is none."""
        ways = [(source, head) for head in needed for source in self._ways_to(head)]
        # Ways in from outside a loop go first: they are cheap, and refute the most.
        for source, head in sorted(ways, key=lambda way: (way[0] >= way[1], way)):
            if unshown := [guess for guess in needed[head] if guess not in self._shown[source, head]]:
                visit, guesser = self._model.stretch(source).arrivals[head], self.guesser(head)
                claims: dict[Guess | Goal, Expr] = {g: visit.state.value(guesser.expr(g)) for g in unshown}
                if not self._show(source, head, visit, claims, guesser.leaves):
                    self._admit(head, self._row(source, head, visit.state), unshown)
                return True
        return False

    def _show(
        self,
        source: int,
        target: int,
        visit: Visit,
        claims: dict[Guess | Goal, Expr],
        watched: Sequence[Expr],
    ) -> bool:
        """Shows the claims from guesses at `source`, or leaves the solver at a plausible counterexample."""
        session = self._session(source)
        session.introduce(claims.values())
        failure = [visit.condition, b.not_(b.and_(*claims.values()))]
        standing, doubt = self._standing[source], _Doubt(visit.condition, [*claims.values()])
        while True:
            self._workshop.check_time()
            self._questions -= 1
            if self._questions < 0:
                raise GaveUp
            assumed = standing | doubt.on_trial
            session.introduce(assumed.values())
            answer = session.check([*failure, *assumed.values()], self._tactic.effort)
            if answer == "unsat":
                support = self._fewest(source, failure, assumed)
                standing.update(support)
                self._shown[source, target].update(dict.fromkeys(claims, frozenset(support)))
                return True
            if answer != "sat":
                raise GaveUp
            if source != START and self._rule_out(source, doubt):
                continue
            # Naming more terms can change the solver's example, which then has to be looked at again.
            if not session.introduce(map(visit.state.value, watched)):
                return False

    def _fewest(self, head: int, failure: list[Expr], assumed: dict[Guess, Expr]) -> dict[Guess, Expr]:
        """After "unsat": the guesses it takes. Each new one has to be proved too, so idle ones are costly."""
        session, rounds = self._session(head), self._rounds[head]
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
        guesser = self.guesser(head)
        values = self._values(source, [*map(state.value, guesser.leaves)])
        return guesser.rows_for(dict(zip(guesser.leaves, values.T, strict=True)), 1)

    def _rule_out(self, head: int, doubt: _Doubt) -> bool:
        """Makes guesses against the solver's example. False if there are none worth making."""
        guesser, tactic, banned = self.guesser(head), self._tactic, self._banned[head]
        stray = self._row(head, head, self._model.stretch(head).before)[0]
        broken = doubt.claims[int(self._values(head, doubt.claims).argmin())]
        relevance = guesser.relevance(
            dict.fromkeys(guesser.leaves, 0.05)
            | dict.fromkeys(self._leaves_in(head, doubt.path), 0.5)
            | dict.fromkeys(self._leaves_in(head, broken), 1.0)
        )
        least = _WEAK if doubt.weak_rounds < tactic.patience else tactic.strong
        found = guesser.against(stray, relevance, tactic.reach, least, banned, _OFFERED)
        if found and found[0][0] >= tactic.strong:
            best = [guess for score, guess in found if score >= 0.7 * found[0][0]]
            return self._offer(head, best, self._standing[head])
        # The example may be taken for a real position next, so it has to be sound in every respect.
        plain, values = self._plain[head], stray.tolist()
        if tactic.patience and all(guess.holds_in(values) for guess in plain):
            aside = guesser.against(stray, guesser.plainness, 1, _PLAIN_TO_SEE, banned, 3 * _OFFERED)
            self._offer(head, [guess for _, guess in aside], plain)
        if not all(guess.holds_in(values) for guess in plain) and not plain.keys() <= doubt.on_trial.keys():
            doubt.on_trial |= plain
            return True
        doubt.weak_rounds += 1
        return self._offer(head, [g for score, g in found if score >= 0.5 * found[0][0]], doubt.on_trial)

    def _leaves_in(self, head: int, term: Expr) -> set[Expr]:
        if (head, term) not in self._read:
            found, before = set(subexpressions([term])), self._model.stretch(head).before
            self._read[head, term] = {
                x for x in self.guesser(head).leaves if x.op is Op.SUM or before.value(x) in found
            }
        return self._read[head, term]

    def _offer(self, head: int, guesses: list[Guess], held: dict[Guess, Expr]) -> bool:
        """Adds them to those `held`, with their likes for the other seats. Returns whether any was new."""
        twins = [twin for guess in guesses for twin in self.guesser(head).for_other_seats(guess)]
        fresh = [g for g in (*guesses, *twins) if g not in held and g.subject not in self._banned[head]]
        held.update((guess, self._term(head, guess)) for guess in fresh)
        self._rounds[head].update(dict.fromkeys(fresh, next(self._numbers)))
        return bool(fresh)

    def _term(self, head: int, guess: Guess) -> Expr:
        return self._model.stretch(head).before.value(self.guesser(head).expr(guess))

    def _admit(self, head: int, row: Array, doubted: list[Guess]) -> None:
        """Takes a position as possible at `head`, and loosens every guess that it breaks."""
        self.guesser(head).add(row, [-next(self._numbers)])
        values = row[0].tolist()
        self._plain[head] = {
            guess: term for guess, term in self._plain[head].items() if guess.holds_in(values)
        }
        standing = self._standing[head]
        broken = [guess for guess in standing if not guess.holds_in(values)]
        # The model can disagree with the arrays about a sum that it knows little of.
        gone = dict.fromkeys(broken or doubted)
        looser: list[Guess] = []
        for guess in list(gone):
            # What is wrong for one seat is seldom right for the next.
            alike = [guess, *(twin for twin in self.guesser(head).turned(guess) if twin in standing)]
            gone.update(dict.fromkeys(alike))
            self._passed[head, guess.subject] = 1 + max(self._passed[head, g.subject] for g in alike)
            passed = self._passed[head, guess.subject] - self._tactic.exact_steps
            if passed > 0 or not broken:
                self._banned[head].update(g.subject for g in alike)
            if broken and guess in doubted and guess.relation == "<=" and guess.terms and passed <= _JUMPS:
                value = sum(factor * values[column] for column, factor in guess.terms)
                value = self._workshop.jump(value, passed) if passed > 0 else value
                looser += [replace(g, value=value) for g in alike]
        for guess in gone:
            del standing[guess]
        terms = {guess: self._term(head, guess) for guess in looser if guess.holds_in(values)}
        standing.update((guess, term) for guess, term in terms.items() if term is not b.TRUE)
        for (source, _), shown in self._shown.items():
            for claim in [
                c for c, support in shown.items() if source == head and not support.isdisjoint(gone)
            ]:
                del shown[claim]

    def _obstacle(self, source: int, at: int, visit: Visit, goal: Goal, watched: Sequence[Expr]) -> Obstacle:
        node, before = self._model.program.nodes[at], self._model.stretch(source).before
        read = [node.value] if isinstance(goal, Limit) and isinstance(node, ir.Probe) else watched
        values = self._values(source, [*map(before.value, watched), *map(visit.state.value, read)])[
            0
        ].tolist()
        return Obstacle(source, at, values[: len(watched)], values[len(watched) :])

    def _values(self, source: int, terms: list[Expr]) -> Array:
        values = self._session(source).values(terms)
        if values is None or any(abs(value) > 2**50 for value in values):
            raise GaveUp
        return np.array([values], np.int64)

    def _session(self, source: int) -> Session:
        if source not in self._sessions:
            known = [*map(self._model.stretch(source).before.value, self._workshop.known_at(source))]
            self._sessions[source] = Session(self._model.room.facts, self._tactic.detail, known)
        return self._sessions[source]
