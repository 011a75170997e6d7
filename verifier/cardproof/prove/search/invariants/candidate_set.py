"""What is believed at one loop head: the candidates that stand, and those that have been given up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.candidate import Candidate, Subject
from cardproof.prove.search.invariants.generator import Generator
from cardproof.prove.search.invariants.strategies import Strategy
from cardproof.prove.search.vectorized import Array

# A bound that keeps being passed first follows the solver exactly, then jumps, then is given up.
_JUMPS = 4
# Only a lap of the loop can raise a bound for ever, so passing it on the way in counts for less.
_ENTRIES_PER_LAP = 3
_OFFERED = 5
# Scores of candidates: the least worth making, and the least worth making even if it seems irrelevant.
_WEAK, _PLAIN_TO_SEE = 0.002, 0.09

# Candidates, each as a term in the model.
Held = dict[Candidate, Expr]


@dataclass
class Doubt:
    """Whether some claims hold after `path`. Candidates `on_trial` stay only if they settle it."""

    path: Expr
    on_trial: Held = field(default_factory=dict)
    weak_rounds: int = 0


class CandidateSet:
    def __init__(self, context: Context, head: int, gauge: int, strategy: Strategy) -> None:
        self._context, self._head, self._gauge, self._strategy = context, head, gauge, strategy
        self._before = context.model.stretch(head).before
        self.standing: Held = {}
        # When each candidate was made.
        self.rounds: dict[Candidate, int] = {}
        # Candidates that no query has needed. They only keep the solver's examples lifelike.
        self._plain: Held = {}
        self._banned: set[Subject] = set()
        self._passed: Counter[Subject] = Counter()
        self._numbers = count(1)
        self._read: dict[Expr, list[Expr]] = {}

    @cached_property
    def generator(self) -> Generator:
        features = self._context.features.at(self._head, self._gauge, self._strategy.is_rich)
        return self._context.generator(self._head, features)

    def carry_back(self, stray: Array, candidates: list[Candidate], later: "CandidateSet") -> bool:
        """What is to hold at a later head most often holds here already. False if that is no help."""
        adopted = (self.generator.adopt(candidate, later.generator.features) for candidate in candidates)
        own, values = (
            [candidate for candidate in adopted if candidate and candidate.subject not in self._banned],
            stray.tolist(),
        )
        return not all(candidate.holds_in(values) for candidate in own) and self._offer(own, self.standing)

    def rule_out(self, stray: Array, broken: Expr, doubt: Doubt, may_be_weak: bool) -> bool:
        """Proposes candidates against a position from which a claim is `broken`. False if none will do."""
        generator, strategy, plain, values = self.generator, self._strategy, self._plain, stray.tolist()
        relevance = generator.relevance(
            dict.fromkeys(generator.leaves, 0.05)
            | dict.fromkeys(self._leaves_in(doubt.path), 0.5)
            | dict.fromkeys(self._leaves_in(broken), 1.0)
        )
        least = _WEAK if may_be_weak and doubt.weak_rounds < strategy.patience else strategy.strong
        found = generator.against(stray, relevance, strategy.reach, least, self._banned, _OFFERED)
        if found and found[0][0] >= strategy.strong:
            return self._offer(
                (candidate for score, candidate in found if score >= 0.7 * found[0][0]), self.standing
            )
        # The position may be taken for a real one next, so it has to be sound in every respect.
        if strategy.patience and all(candidate.holds_in(values) for candidate in plain):
            aside = generator.against(
                stray, generator.plainness, 1, _PLAIN_TO_SEE, self._banned, 3 * _OFFERED
            )
            self._offer((candidate for _, candidate in aside), plain)
        if (
            not all(candidate.holds_in(values) for candidate in plain)
            and not plain.keys() <= doubt.on_trial.keys()
        ):
            doubt.on_trial |= plain
            return True
        doubt.weak_rounds += bool(found)
        return self._offer(
            (candidate for score, candidate in found if score >= 0.5 * found[0][0]), doubt.on_trial
        )

    def _leaves_in(self, term: Expr) -> list[Expr]:
        if term not in self._read:
            found, value = set(subexpressions([term])), self._before.value
            self._read[term] = [x for x in self.generator.leaves if x.op is Op.SUM or value(x) in found]
        return self._read[term]

    def _offer(self, candidates: Iterable[Candidate], held: Held) -> bool:
        """Adds them to those `held`, with their likes for the other seats. Returns whether any was new."""
        alike = [
            g for candidate in candidates for g in (candidate, *self.generator.for_other_seats(candidate))
        ]
        fresh = [
            candidate
            for candidate in alike
            if candidate not in held and candidate.subject not in self._banned
        ]
        held.update((candidate, self._term(candidate)) for candidate in fresh)
        self.rounds.update(dict.fromkeys(fresh, next(self._numbers)))
        return bool(fresh)

    def _term(self, candidate: Candidate) -> Expr:
        return self._before.value(self.generator.expr(candidate))

    def admit(self, row: Array, doubted: list[Candidate], is_a_lap: bool) -> set[Candidate]:
        """Takes a position as reachable, and weakens the candidates it breaks. Returns those that fell."""
        self.generator.add(row[None, :], [-next(self._numbers)])
        values, standing = row.tolist(), self.standing
        self._plain = {
            candidate: term for candidate, term in self._plain.items() if candidate.holds_in(values)
        }
        broken = [candidate for candidate in standing if not candidate.holds_in(values)]
        fallen: set[Candidate] = set()
        looser: list[Candidate] = []
        share = _ENTRIES_PER_LAP if is_a_lap else 1
        # The model can disagree with the arrays about a sum that it knows little of.
        for candidate in broken or doubted:
            # What is wrong for one seat is seldom right for the next.
            alike = [candidate, *(twin for twin in self.generator.turned(candidate) if twin in standing)]
            fallen.update(alike)
            self._passed[candidate.subject] = share + max(self._passed[g.subject] for g in alike)
            jumps = self._passed[candidate.subject] // _ENTRIES_PER_LAP - self._strategy.exact_steps
            if jumps > 0 or not broken:
                self._banned.update(g.subject for g in alike)
            if (
                broken
                and candidate in doubted
                and candidate.relation == "<="
                and candidate.terms
                and jumps <= _JUMPS
            ):
                value = sum(factor * values[column] for column, factor in candidate.terms)
                value = self._context.jump(value, jumps) if jumps > 0 else value
                looser += [replace(g, value=value) for g in alike]
        for candidate in fallen:
            del standing[candidate]
        terms = {candidate: self._term(candidate) for candidate in looser if candidate.holds_in(values)}
        standing.update((candidate, term) for candidate, term in terms.items() if term is not b.TRUE)
        return fallen
