"""Proves termination with a lexicographic ranking function, learned from sampled steps.

The steps form a graph over the loop heads. For each strongly connected component, find a linear term that
no step raises and some step lowers: one quantity if that will do, else a sum found by linear programming.
Drop those steps, and rank what is left. CEGIS then checks the tuple and infers the invariants it needs, or
gives a step against it, which joins the samples. Every ranking tried fits all the steps known, so none comes
twice. Each rank has a floor, so the order is well founded.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.invariants_and_rankings import FLOOR, Goal, Lemma, Ranking, heads_inside
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context, read
from cardproof.prove.search.invariants.candidate import Rows
from cardproof.prove.search.invariants.cegis import Cegis
from cardproof.prove.search.linear_program import least_factors
from cardproof.prove.search.obstacles import note_endless
from cardproof.prove.search.vectorized import Array, evaluate, leaves
from cardproof.prove.trace import log

# Each candidate term is worked out for every step. The solver supplies the rare ones.
_STEPS_PER_HEAD = 300
# The solver's steps against a rank without a bound start just below the floor, so the margin is kept clear.
_NEAR_FLOOR = FLOOR + 1_000
# No game gets this far from zero. The solver does, on its way to the floor.
_RUNAWAY = 10**5

# Positions at one head and at the next.
Pairs = list[tuple[Machine, Machine]]
Ranks = dict[int, tuple[Expr, ...]]


def find_ranking(context: Context, cegis: Cegis, step: str, rounds: int) -> Lemma | None:
    heads = heads_inside(context.program, step)
    steps = Steps(context, cegis, heads, sampled_steps(context, heads))
    return learn_ranks(context, cegis, steps, lambda ranks: Ranking(step, ranks), rounds)


def sampled_steps(context: Context, heads: list[int]) -> Pairs:
    return [
        (before, after)
        for head in heads
        for before, after, *_ in context.samples.steps_to(head)[:_STEPS_PER_HEAD]
        if before and before.at in heads
    ]


def learn_ranks(
    context: Context, cegis: Cegis, steps: "Steps", goal: Callable[[Ranks], Goal], rounds: int
) -> Lemma | None:
    """Ranks the steps seen in games, and again with each step that the solver finds against the ranking."""
    last = None
    # The ranks that fit the games, before the solver had its say.
    first: dict[int, list[Expr]] = {}
    for _ in range(rounds):
        ranks = steps.ranks()
        if ranks is None:
            log.info("    gave up: no term falls on every cycle of the %d steps known", len(steps.ways))
            note_endless(context, cegis.gauge, steps.culprit(context.exact.shape.loop_ends))
            return None
        if ranks == last:
            log.info("    gave up: the ranks fall, but have no ceiling")
            return None
        first, last = first or ranks, ranks
        length = max(map(len, ranks.values()), default=0)
        padded = {head: (*found, *[b.ZERO] * (length - len(found))) for head, found in ranks.items()}
        if log.isEnabledFor(logging.DEBUG):
            for head, rank in padded.items():
                log.debug(
                    "    rank at %s: %s", context.names.place(head), ", ".join(map(context.names.term, rank))
                )
        outcome = cegis.prove(goal(padded), steps.leaves)
        if isinstance(outcome, Lemma):
            return Lemma(outcome.detail, outcome.invariant, outcome.goals, Method.RANKING)
        against = dict(zip(steps.leaves, zip(outcome.before, outcome.after, strict=True), strict=True))
        # A step between two loops is part of a lap of the outer one, whose head comes first.
        head = min(outcome.source, outcome.at)
        note_endless(context, cegis.gauge, head, first[head], against)
        steps.add([(outcome.source, outcome.at)], np.array([outcome.before]), np.array([outcome.after]))
    log.info("    gave up: %d rankings were refuted", rounds)
    return None


class Steps:
    """Steps from head to head, with every feature before and after each. Cycles of `spared` need no rank."""

    def __init__(
        self,
        context: Context,
        cegis: Cegis,
        heads: list[int],
        pairs: Pairs,
        spared: frozenset[int] = frozenset(),
    ) -> None:
        self._heads, self._spared = heads, spared
        found = (feature for head in heads for feature in cegis.features_at(head))
        # Of quantities that fall alike, one that a loop tests is the likeliest to have a bound.
        features = {
            f.expr: f for f in sorted(found, key=lambda f: not context.features.is_watched_by_a_loop(f.expr))
        }
        more = (e for head in heads for e in cegis.terms_for_rankings(head) if not e.is_const)
        countdowns = [e for head in heads for e in context.features.circuits.countdowns(head)]
        self._quantities = quantities = list(dict.fromkeys([*features, *countdowns, *more]))
        self._is_countdown = np.array([e in countdowns for e in quantities], bool)
        self._is_number = np.array([not e.is_truth for e in quantities], bool)
        self._is_feature = np.array([e in features for e in quantities], bool)
        self._is_by_class = np.array([e in features and bool(features[e].of_class) for e in quantities], bool)
        # A count of steps always rises, but needs a proved bound, so it is the last resort.
        self._is_counter = np.array([e in features and features[e].is_counter for e in quantities], bool)
        self._is_bounded = np.array(
            [[e.low > FLOOR for e in quantities], [-e.high > FLOOR for e in quantities]], bool
        )
        self.leaves = leaves(self._quantities)
        # The heads of the last cycle for which nothing was found.
        self.unranked = heads
        self.ways: Array = np.zeros((0, 2), np.int64)
        self._before = self._after = np.zeros((0, len(quantities)), np.int64)
        if pairs:
            ends = [read(positions, self.leaves) for positions in zip(*pairs, strict=True)]
            self.add([(before.at, after.at) for before, after in pairs], *ends)

    def add(self, ways: list[tuple[int, int]], before: Array, after: Array) -> None:
        self.ways = np.vstack([self.ways, ways])
        self._before = np.vstack([self._before, self._rows(before)])
        self._after = np.vstack([self._after, self._rows(after)])

    def _rows(self, values: Array) -> Array:
        known = {leaf: values[:, index] for index, leaf in enumerate(self.leaves)}
        return np.stack([np.broadcast_to(evaluate(e, known), len(values)) for e in self._quantities], axis=1)

    def ranks(self) -> dict[int, list[Expr]] | None:
        return self._rank(self._heads, np.ones(len(self.ways), bool))

    def culprit(self, loop_ends: Mapping[int, int]) -> int:
        """After `ranks` has failed: the innermost loop that has no rank even by itself."""
        outermost, *others = cycle = self.unranked
        for head in reversed(others):
            inner = [other for other in cycle if head <= other <= loop_ends[head]]
            if self._rank(inner, np.isin(self.ways[:, 0], inner) & np.isin(self.ways[:, 1], inner)) is None:
                return head
        return outermost

    def _rank(self, heads: list[int], left: Rows) -> dict[int, list[Expr]] | None:
        """Ranks for these heads that account for the steps still `left`."""
        following: dict[int, set[int]] = defaultdict(set)
        for source, target in np.unique(self.ways[left], axis=0).tolist():
            following[source].add(target)
        ahead = {head: frozenset(graph.reachable([head], following.__getitem__)) for head in heads}
        # Leaving a cycle for good leaves fewer heads within reach.
        ranks = {head: [b.const(len(ahead[head]))] for head in heads}
        for reach in dict.fromkeys(ahead.values()):
            cycle = [head for head in heads if ahead[head] == reach]
            inside = left & np.isin(self.ways, cycle).all(axis=1)
            if inside.any() and not self._spared.issuperset(cycle):
                found, self.unranked = self._falling(cycle, inside), cycle
                rest = self._rank(cycle, inside & ~found[1]) if found else None
                if found is None or rest is None:
                    return None
                for head in cycle:
                    ranks[head] += [found[0][head], *rest[head]]
        return ranks

    def _falling(self, cycle: list[int], inside: Rows) -> tuple[dict[int, Expr], Rows] | None:
        """A quantity, plus a constant for each head, that never rises in the cycle; and where it falls."""
        before, after, ways = self._before[inside], self._after[inside], self.ways[inside]
        for factors, may_shift in self._candidates(cycle, ways, before, after):
            start, change = before @ factors, (after - before) @ factors
            offsets = (
                _offsets(cycle, ways, change)
                if may_shift
                else {head: np.zeros(change.shape[1], int) for head in cycle}
            )
            change = change + np.array(
                [offsets[target] - offsets[source] for source, target in ways.tolist()]
            )
            falls = (change < 0) & (start > _NEAR_FLOOR)
            # A quantity seen below the floor has no bound that the candidates could give.
            scores = np.where(
                (change <= 0).all(axis=0) & (falls == (change < 0)).all(axis=0), falls.sum(axis=0), 0
            )
            if scores.any():
                best = int(scores.argmax())
                quantity = b.linear(zip(factors[:, best].tolist(), self._quantities, strict=True))
                where = inside.copy()
                where[inside] = falls[:, best]
                return {head: b.add(quantity, b.const(int(offsets[head][best]))) for head in cycle}, where
        return None

    def _candidates(
        self, cycle: list[int], ways: Array, before: Array, after: Array
    ) -> Iterator[tuple[Array, bool]]:
        """Matrices with a column of factors for each candidate, the likeliest first."""
        changing = (before != after).any(axis=0)
        usable = changing & ~self._is_counter
        unit = np.eye(len(self._quantities), dtype=np.int64)
        # What falls for one class of cards falls for their sum too, or needs a rank for each of them.
        alone = usable & ~self._is_by_class
        plain = alone & self._is_number & self._is_feature
        yield np.hstack([unit[:, plain & self._is_bounded[0]], -unit[:, plain & self._is_bounded[1]]]), False
        for kept in (alone & self._is_feature, alone & ~self._is_feature & ~self._is_countdown):
            singles = np.hstack([unit[:, kept], -unit[:, kept]])
            yield singles, False
            yield singles, True
        # A countdown is a large term, and slows every query.
        yield unit[:, alone & self._is_countdown], False
        for kept in (alone & self._is_number, usable):
            factors = _combination(cycle, ways, before[:, kept], after[:, kept]) if kept.any() else None
            if factors is not None:
                yield unit[:, kept] @ factors[:, None], True
        yield -unit[:, changing & self._is_counter], False


def _combination(cycle: list[int], ways: Array, before: Array, after: Array) -> Array | None:
    """Factors for a sum that, with a constant for each head, never rises and sometimes falls."""
    sources, targets = (ways[:, [end]] == cycle for end in (0, 1))
    changes = np.unique(np.hstack([after - before, targets.astype(np.int64) - sources]), axis=0)
    # Where a quantity has run away, its factor must not take the sum towards the floor.
    runaways = np.where(abs(before) > _RUNAWAY, -np.sign(before), 0)
    runaways = np.hstack([runaways, np.zeros_like(sources, np.int64)])
    # Otherwise the quantities that make the largest jumps would always be preferred.
    costs = abs(changes).max(axis=0).clip(1).tolist()
    factors = least_factors(np.vstack([changes, runaways]), changes.sum(axis=0), costs)
    return None if factors is None else factors[: before.shape[1]]


def _offsets(cycle: list[int], ways: Array, change: Array) -> dict[int, Array]:
    """For each candidate, constants per head that cancel its rises, if its falls round each cycle allow."""
    worst = {
        (s, t): change[(ways == (s, t)).all(axis=1)].max(axis=0) for s, t in np.unique(ways, axis=0).tolist()
    }
    offsets = {head: np.zeros(change.shape[1], np.int64) for head in cycle}
    for _ in cycle:
        for (source, target), rise in worst.items():
            if source != target:
                offsets[source] = np.maximum(offsets[source], offsets[target] + rise)
    return offsets
