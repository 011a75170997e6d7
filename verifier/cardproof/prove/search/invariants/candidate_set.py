"""The candidate invariants at one loop head, which are weakened or dropped as in Houdini.

Every standing candidate holds of every position known at the head. An inequality that a new position breaks
follows it a few times, is then widened, and is at last banned, so no bound creeps upward for ever.
"""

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
from cardproof.prove.search.invariants.rates import Rates
from cardproof.prove.search.invariants.strategies import Strategy
from cardproof.prove.search.vectorized import Array

# A bound that keeps being passed first follows the solver exactly, then jumps, then is given up.
_JUMPS = 4
# Only a lap of the loop can raise a bound for ever, so passing it on the way in counts for less.
_ENTRIES_PER_LAP = 3
# Candidates proposed against one position: to rule it out, and to keep the solver's examples lifelike.
_OFFERED, _OFFERED_ASIDE = 5, 15
# Runners-up go with the best if they score this share of it. Those on trial cost nothing unless they help.
_CLOSE, _CLOSE_ON_TRIAL = 0.7, 0.5
# A feature's relevance to a failed query: not read by it, read on the path, read by the broken claim.
_UNREAD, _ON_PATH, _IN_CLAIM = 0.05, 0.5, 1.0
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
    # Where the solver's latest step started, for the trace.
    position: Array | None = None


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
        head, gauge, features = self._head, self._gauge, self._context.features
        if self._strategy.has_rates:
            return self._context.generator(head, features.for_tallies(head, gauge))
        return self._context.generator(head, features.at(head, gauge, self._strategy.detail))

    @cached_property
    def rates(self) -> Rates:
        generator = self.generator
        return Rates(self._context.laps(self._head, generator), generator.numbers, generator.by_class)

    def carry_back(self, stray: Array, candidates: list[Candidate], later: "CandidateSet") -> bool:
        """What is to hold at a later head most often holds here already. False if that is no help."""
        adopted = (self.generator.adopt(candidate, later.generator.features) for candidate in candidates)
        own = [c for c in adopted if c and c.subject not in self._banned]
        return not _all_hold(own, stray) and self._offer(own, self.standing)

    def rule_out(self, stray: Array, broken: Expr, doubt: Doubt, may_be_weak: bool) -> bool:
        """Proposes candidates against a position from which a claim is `broken`. False if none will do."""
        generator, strategy, plain = self.generator, self._strategy, self._plain
        relevance = generator.relevance(
            dict.fromkeys(generator.leaves, _UNREAD)
            | dict.fromkeys(self._leaves_in(doubt.path), _ON_PATH)
            | dict.fromkeys(self._leaves_in(broken), _IN_CLAIM)
        )
        least = _WEAK if may_be_weak and doubt.weak_rounds < strategy.patience else strategy.strong
        found = generator.against(stray, relevance, strategy.reach, least, self._banned, _OFFERED)
        best = found[0][0] if found else 0
        # A rate goes first: the record that the samples hold looks stronger, but only creeps upward.
        rate = strategy.has_rates and self.rates.against(stray, generator.rows, relevance, self._banned)
        if rate and self._offer([rate], doubt.on_trial):
            return True
        if best >= strategy.strong:
            return self._offer((c for score, c in found if score >= _CLOSE * best), self.standing)
        # The position may be taken for a real one next, so it has to be sound in every respect.
        if strategy.patience and _all_hold(plain, stray):
            aside = generator.against(
                stray, generator.plainness, 1, _PLAIN_TO_SEE, self._banned, _OFFERED_ASIDE
            )
            self._offer((c for _, c in aside), plain)
        if not _all_hold(plain, stray) and not plain.keys() <= doubt.on_trial.keys():
            doubt.on_trial |= plain
            return True
        if found:
            doubt.weak_rounds += 1
        return self._offer((c for score, c in found if score >= _CLOSE_ON_TRIAL * best), doubt.on_trial)

    def _leaves_in(self, term: Expr) -> list[Expr]:
        if term not in self._read:
            found, value = set(subexpressions([term])), self._before.value
            self._read[term] = [x for x in self.generator.leaves if x.op is Op.SUM or value(x) in found]
        return self._read[term]

    def _offer(self, candidates: Iterable[Candidate], held: Held) -> bool:
        """Adds them to those `held`, for all seats and classes. Returns whether any was new."""
        generator = self.generator
        alike = [twin for c in candidates for twin in (c, *generator.for_other_seats(c))]
        alike += [twin for c in alike for twin in generator.for_other_classes(c) if generator.fits(twin)]
        fresh = [c for c in alike if c not in held and c.subject not in self._banned]
        held.update((candidate, self._term(candidate)) for candidate in fresh)
        self.rounds.update(dict.fromkeys(fresh, next(self._numbers)))
        return bool(fresh)

    def _term(self, candidate: Candidate) -> Expr:
        return self._before.value(self.generator.expr(candidate))

    def admit(self, row: Array, doubted: list[Candidate], is_a_lap: bool) -> set[Candidate]:
        """Takes a position as reachable, and weakens the candidates it breaks. Returns those that fell."""
        self.generator.add(row[None, :], [-next(self._numbers)])
        values = row.tolist()
        self._plain = {c: term for c, term in self._plain.items() if c.holds_in(values)}
        broken = [c for c in self.standing if not c.holds_in(values)]
        fallen: set[Candidate] = set()
        weaker: list[Candidate] = []
        # The model can disagree with the arrays about a sum that it knows little of.
        for candidate in broken or doubted:
            # What is wrong for one seat or class is seldom right for the next.
            alike = [candidate, *self.generator.turned(candidate)]
            alike += [twin for c in alike for twin in self.generator.for_other_classes(c)]
            alike = [candidate, *(twin for twin in alike[1:] if twin in self.standing)]
            fallen.update(alike)
            jumps = self._count_failure(alike, is_a_lap)
            if jumps > 0 or not broken:
                self._banned.update(c.subject for c in alike)
            if broken and candidate in doubted and candidate.is_a_bound and jumps <= _JUMPS:
                reached = candidate.total_in(values)
                bound = self._context.widen(reached, jumps) if jumps > 0 else reached
                weaker += [replace(c, value=bound) for c in alike]
        for candidate in fallen:
            del self.standing[candidate]
        terms = {c: self._term(c) for c in weaker if c.holds_in(values)}
        self.standing.update((c, term) for c, term in terms.items() if term is not b.TRUE)
        return fallen

    def _count_failure(self, alike: list[Candidate], is_a_lap: bool) -> int:
        """Counts it against the first. Returns which widening is due, or at most 0 if none is yet."""
        failures = max(self._passed[c.subject] for c in alike) + (_ENTRIES_PER_LAP if is_a_lap else 1)
        self._passed[alike[0].subject] = failures
        return failures // _ENTRIES_PER_LAP - self._strategy.exact_steps


def _all_hold(candidates: Iterable[Candidate], row: Array) -> bool:
    values = row.tolist()
    return all(candidate.holds_in(values) for candidate in candidates)
