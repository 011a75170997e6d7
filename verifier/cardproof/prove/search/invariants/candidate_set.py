"""What is believed at one loop head: the guesses that stand, and those that have been given up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.search.context import Workshop
from cardproof.prove.search.invariants.candidate import Guess, Subject
from cardproof.prove.search.invariants.generator import Guesser
from cardproof.prove.search.invariants.strategies import Tactic
from cardproof.prove.search.vectorized import Array

# A bound that keeps being passed first follows the solver exactly, then jumps, then is given up.
_JUMPS = 4
# Only a lap of the loop can raise a bound for ever, so passing it on the way in counts for less.
_ENTRIES_PER_LAP = 3
_OFFERED = 5
# Scores of guesses: the least worth making, and the least worth making even if it seems irrelevant.
_WEAK, _PLAIN_TO_SEE = 0.002, 0.09

# Guesses, each as a term in the model.
Held = dict[Guess, Expr]


@dataclass
class Doubt:
    """Whether some claims hold after `path`. Guesses `on_trial` stand afterwards only if they settle it."""

    path: Expr
    on_trial: Held = field(default_factory=dict)
    weak_rounds: int = 0


class Beliefs:
    def __init__(self, workshop: Workshop, head: int, gauge: int, tactic: Tactic) -> None:
        self._workshop, self._head, self._gauge, self._tactic = workshop, head, gauge, tactic
        self._before = workshop.model.stretch(head).before
        self.standing: Held = {}
        # When each guess was made.
        self.rounds: dict[Guess, int] = {}
        # Guesses that no question has needed. They only keep the solver's examples lifelike.
        self._plain: Held = {}
        self._banned: set[Subject] = set()
        self._passed: Counter[Subject] = Counter()
        self._numbers = count(1)
        self._read: dict[Expr, list[Expr]] = {}

    @cached_property
    def guesser(self) -> Guesser:
        features = self._workshop.features.at(self._head, self._gauge, self._tactic.is_rich)
        return self._workshop.guesser(self._head, features)

    def carry_back(self, stray: Array, guesses: list[Guess], later: "Beliefs") -> bool:
        """What is to hold at a later head most often holds here already. False if that is no help."""
        adopted = (self.guesser.adopt(guess, later.guesser.features) for guess in guesses)
        own, values = (
            [guess for guess in adopted if guess and guess.subject not in self._banned],
            stray.tolist(),
        )
        return not all(guess.holds_in(values) for guess in own) and self._offer(own, self.standing)

    def rule_out(self, stray: Array, broken: Expr, doubt: Doubt, may_be_weak: bool) -> bool:
        """Makes guesses against a position from which a claim is `broken`. False if none is worth making."""
        guesser, tactic, plain, values = self.guesser, self._tactic, self._plain, stray.tolist()
        relevance = guesser.relevance(
            dict.fromkeys(guesser.leaves, 0.05)
            | dict.fromkeys(self._leaves_in(doubt.path), 0.5)
            | dict.fromkeys(self._leaves_in(broken), 1.0)
        )
        least = _WEAK if may_be_weak and doubt.weak_rounds < tactic.patience else tactic.strong
        found = guesser.against(stray, relevance, tactic.reach, least, self._banned, _OFFERED)
        if found and found[0][0] >= tactic.strong:
            return self._offer((guess for score, guess in found if score >= 0.7 * found[0][0]), self.standing)
        # The position may be taken for a real one next, so it has to be sound in every respect.
        if tactic.patience and all(guess.holds_in(values) for guess in plain):
            aside = guesser.against(stray, guesser.plainness, 1, _PLAIN_TO_SEE, self._banned, 3 * _OFFERED)
            self._offer((guess for _, guess in aside), plain)
        if not all(guess.holds_in(values) for guess in plain) and not plain.keys() <= doubt.on_trial.keys():
            doubt.on_trial |= plain
            return True
        doubt.weak_rounds += bool(found)
        return self._offer((guess for score, guess in found if score >= 0.5 * found[0][0]), doubt.on_trial)

    def _leaves_in(self, term: Expr) -> list[Expr]:
        if term not in self._read:
            found, value = set(subexpressions([term])), self._before.value
            self._read[term] = [x for x in self.guesser.leaves if x.op is Op.SUM or value(x) in found]
        return self._read[term]

    def _offer(self, guesses: Iterable[Guess], held: Held) -> bool:
        """Adds them to those `held`, with their likes for the other seats. Returns whether any was new."""
        alike = [g for guess in guesses for g in (guess, *self.guesser.for_other_seats(guess))]
        fresh = [guess for guess in alike if guess not in held and guess.subject not in self._banned]
        held.update((guess, self._term(guess)) for guess in fresh)
        self.rounds.update(dict.fromkeys(fresh, next(self._numbers)))
        return bool(fresh)

    def _term(self, guess: Guess) -> Expr:
        return self._before.value(self.guesser.expr(guess))

    def admit(self, row: Array, doubted: list[Guess], is_a_lap: bool) -> set[Guess]:
        """Takes a position as possible, and loosens the guesses that it breaks. Returns those that fell."""
        self.guesser.add(row[None, :], [-next(self._numbers)])
        values, standing = row.tolist(), self.standing
        self._plain = {guess: term for guess, term in self._plain.items() if guess.holds_in(values)}
        broken = [guess for guess in standing if not guess.holds_in(values)]
        fallen: set[Guess] = set()
        looser: list[Guess] = []
        share = _ENTRIES_PER_LAP if is_a_lap else 1
        # The model can disagree with the arrays about a sum that it knows little of.
        for guess in broken or doubted:
            # What is wrong for one seat is seldom right for the next.
            alike = [guess, *(twin for twin in self.guesser.turned(guess) if twin in standing)]
            fallen.update(alike)
            self._passed[guess.subject] = share + max(self._passed[g.subject] for g in alike)
            jumps = self._passed[guess.subject] // _ENTRIES_PER_LAP - self._tactic.exact_steps
            if jumps > 0 or not broken:
                self._banned.update(g.subject for g in alike)
            if broken and guess in doubted and guess.relation == "<=" and guess.terms and jumps <= _JUMPS:
                value = sum(factor * values[column] for column, factor in guess.terms)
                value = self._workshop.jump(value, jumps) if jumps > 0 else value
                looser += [replace(g, value=value) for g in alike]
        for guess in fallen:
            del standing[guess]
        terms = {guess: self._term(guess) for guess in looser if guess.holds_in(values)}
        standing.update((guess, term) for guess, term in terms.items() if term is not b.TRUE)
        return fallen
