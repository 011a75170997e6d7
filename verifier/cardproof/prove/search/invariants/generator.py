"""CEGIS's learner: proposes candidates that all known positions at a head satisfy, and a stray does not.

A candidate is an equality or inequality, perhaps guarded by a case of one or two predicates. Templates are
tried from the simplest up, until one gives a candidate that a richer template could hardly beat. Scores
combine the template's prior, the evidence in the samples, and relevance to the failed query. Rules treat
seats alike, so each candidate brings its symmetric images, and one whose images fail is distrusted.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, permutations

import numpy as np

from cardproof.ir.expr import Expr
from cardproof.prove.search.invariants.candidate import NEVER_HERE, Candidate, Case, Scores, Subject, Terms
from cardproof.prove.search.invariants.equalities import equalities_of
from cardproof.prove.search.invariants.features import Class, Feature, Use
from cardproof.prove.search.invariants.inequalities import Cases, Positions, Sums, as_bits, sums_of
from cardproof.prove.search.vectorized import Array, evaluate, leaves

# How many cases a candidate combines, how many features it sums (0 for an equality), and its plausibility.
_STAGES = (
    *((0, 1, 1.0), (0, 0, 1.0), (0, 2, 0.7), (1, 1, 0.7), (1, 2, 0.3), (0, 3, 0.3), (1, 0, 0.15)),
    *((2, 1, 0.2), (1, 3, 0.1), (2, 2, 0.05)),
)
# A score that makes richer templates not worth their time.
_GOOD_ENOUGH = 0.2
# What holds for one seat and not for the next is usually an accident of the samples.
_LOPSIDED = 0.005
# Of two candidates that say the same, the one in plain features wins.
_MINED = 0.9
# Remainders are hard on the solver, and seldom matter unless the rules take them too.
_ODD_MODULUS = 0.03
# Bounds this near to zero are natural, whether or not the rules mention them.
_SMALL_NUMBERS = range(-2, 3)
# Scores change once symmetry is looked at, so this many times more candidates are looked at than wanted.
_SURPLUS = 3
# An equality's largest factor. A case has fewer positions, which large factors fit by accident.
_LARGEST_FACTOR, _LARGEST_FACTOR_IN_CASE = 1_000, 20
# Fewer positions than this satisfy too many equations by accident.
_CONVINCING = 6
# Pairs of predicates are too many to try all, and each case's equalities take an elimination.
_MOST_PAIRS, _MOST_CASES_WITH_EQUALITIES = 1_500, 24


class Generator:
    """Holds the positions known at one head as rows, with a column for each feature."""

    def __init__(
        self, features: Sequence[Feature], players: int, constants: Sequence[int], moduli: set[int]
    ) -> None:
        self._moduli = moduli
        self._familiar = [*_SMALL_NUMBERS, *constants]
        self.features, self._players = features, players
        self.leaves = leaves([feature.expr for feature in features])
        self.expr: Callable[[Candidate], Expr] = cache(lambda candidate: candidate.expr(features))
        self._known = Positions(len(features))
        # How the features changed on some laps from this head straight back to it.
        self.changes: Array = np.zeros((0, len(features)), np.int64)
        self._column = {(f.shape, f.seats, f.of_class): column for column, f in enumerate(features)}
        self._classes = [*dict.fromkeys(f.of_class for f in features if f.of_class is not None)]
        self._columns_of = {f.expr: column for column, f in enumerate(features)}
        self._truths = np.array([column for column, f in enumerate(features) if f.may_be_case], int)
        self.numbers = [column for column, f in enumerate(features) if f.use is Use.IN_SUMS]
        self.by_class = {column for column, f in enumerate(features) if f.of_class}
        self._sums: dict[int, Sums] = {}
        self._equalities: dict[Case, list[Candidate]] = {}
        self._fits: dict[Candidate, bool] = {}
        self._turned: dict[Candidate, list[Candidate]] = {}
        self.plainness: Scores = np.array([_MINED if f.is_mined else 1.0 for f in features])
        self._own_leaves = [leaves([feature.expr]) for feature in features]

    def rows_for(self, known: dict[Expr, Array], count: int) -> Array:
        """`known` has each leaf's value in `count` positions."""
        rows = np.zeros((count, len(self.features)), np.int64)
        for column, feature in enumerate(self.features):
            rows[:, column] = evaluate(feature.expr, known)
        return rows

    def add(self, rows: Array, games: Sequence[int]) -> None:
        """`games` numbers the game that each row is from."""
        self._known.add(rows, games)
        for row in rows.tolist() if self._equalities or self._fits else ():
            self._equalities = {
                case: found for case, found in self._equalities.items() if all(c.holds_in(row) for c in found)
            }
            self._fits = {c: fits and c.holds_in(row) for c, fits in self._fits.items()}

    @property
    def rows(self) -> Array:
        return self._known.rows

    def fits(self, candidate: Candidate) -> bool:
        if candidate not in self._fits:
            self._fits[candidate] = bool(candidate.holds(self._known.rows).all())
        return self._fits[candidate]

    def adopt(self, candidate: Candidate, theirs: Sequence[Feature]) -> Candidate | None:
        """A candidate made at another head, if it can be said here and fits."""
        if not all(theirs[column].expr in self._columns_of for column in candidate.columns):
            return None
        case, terms = (
            tuple(sorted((self._columns_of[theirs[column].expr], value) for column, value in pairs))
            for pairs in (candidate.case, candidate.terms)
        )
        own = replace(candidate, case=case, terms=terms)
        return own if own.terms and self.fits(own) else None

    # ---- Seats and classes

    def _seats(self, candidate: Candidate) -> list[int]:
        return [*dict.fromkeys(seat for column in candidate.columns for seat in self.features[column].seats)]

    def _moved(self, candidate: Candidate, seats: dict[int, int], to_class: Class = None) -> Candidate | None:
        def moved(pairs: Terms) -> Terms:
            features = (self.features[column] for column, _ in pairs)
            keys = (
                (f.shape, tuple(seats.get(s, s) for s in f.seats), f.of_class and (to_class or f.of_class))
                for f in features
            )
            return tuple(sorted((self._column[key], v) for key, (_, v) in zip(keys, pairs, strict=True)))

        try:
            return replace(candidate, case=moved(candidate.case), terms=moved(candidate.terms))
        except KeyError:
            return None

    def turned(self, candidate: Candidate) -> list[Candidate]:
        """The same candidate about other seats, in the same order of play."""
        if candidate not in self._turned:
            seats = self._seats(candidate)
            turns = ({s: (s + turn) % self._players for s in seats} for turn in range(1, self._players))
            self._turned[candidate] = [
                twin for turn in turns if seats and (twin := self._moved(candidate, turn))
            ]
        return self._turned[candidate]

    def for_other_seats(self, candidate: Candidate) -> list[Candidate]:
        seats = self._seats(candidate)
        others = permutations(range(self._players), len(seats)) if len(seats) == 2 else ()
        twins = [self._moved(candidate, dict(zip(seats, new, strict=True))) for new in others]
        if not all(twin and self.fits(twin) for twin in twins):
            twins = []
        return [twin for twin in (*twins, *self.turned(candidate)) if twin and self.fits(twin)]

    def for_other_classes(self, candidate: Candidate) -> list[Candidate]:
        """The same candidate about each other rank, say, if it is about one. They need not fit."""
        own = {self.features[column].of_class for column in candidate.columns} - {None}
        others = [other for other in self._classes if other not in own] if len(own) == 1 else []
        return [twin for other in others if (twin := self._moved(candidate, {}, other))]

    def _symmetry(self, candidate: Candidate) -> float:
        """Rules may single out a rank or two, but no seat."""
        # An equation that holds in every case is no accident, and may be a variable's tally of one class.
        is_law = candidate.relation == "==" and not candidate.case
        twins = [] if is_law else self.for_other_classes(candidate)
        is_even = all(map(self.fits, self.turned(candidate))) and 2 * sum(map(self.fits, twins)) >= len(twins)
        return 1 if is_even else _LOPSIDED

    # ---- Ruling out a stray position

    def relevance(self, of_leaves: dict[Expr, float]) -> Scores:
        weights = [[of_leaves[leaf] for leaf in own] or [1.0] for own in self._own_leaves]
        scores: Scores = np.array([(max(own) + sum(own) / len(own)) / 2 for own in weights])
        return scores * self.plainness

    def against(
        self, stray: Array, relevance: Scores, reach: int, least: float, banned: set[Subject], most: int
    ) -> list[tuple[float, Candidate]]:
        """The likeliest candidates that rule out `stray`, each with a score from `least` to 1.

        `reach` is how many cases a candidate may combine.
        """
        if not len(self._known.rows):
            return [(1.0, NEVER_HERE)]
        cases = cache(lambda depth: self._cases(stray, relevance, depth))
        found: dict[object, tuple[float, Candidate]] = {}
        for depth, width, plausibility in _STAGES:
            best = max((score for score, _ in found.values()), default=0.0)
            if depth > reach or max(best, least) >= min(plausibility / 2, _GOOD_ENOUGH):
                continue
            if width:
                stage = self._sums_of(width).passed_by(stray, self._known, cases(depth), relevance)
            else:
                stage = self._broken_equalities(stray, cases(depth), relevance)
            for score, candidate in islice((x for x in stage if x[1].subject not in banned), _SURPLUS * most):
                if plausibility * score < least:
                    break
                symmetry = self._symmetry(candidate)
                found.setdefault(self._gist(candidate), (plausibility * score * symmetry, candidate))
        ranked = sorted(found.values(), key=lambda pair: -pair[0])
        return [(score, candidate) for score, candidate in ranked[:most] if score >= least]

    def _gist(self, candidate: Candidate) -> object:
        """The same for "if a then b" and "if not b then not a"."""
        if len(candidate.terms) == 1 and self.features[candidate.terms[0][0]].expr.is_truth:
            return frozenset(candidate.columns)
        return candidate

    def _sums_of(self, width: int) -> Sums:
        if width not in self._sums:
            varying = [column for column in self.numbers if np.ptp(self._known.rows[:, column])]
            self._sums[width] = Sums(
                sums_of(self.features, varying, width, self._players), width, self._familiar, self.changes
            )
        return self._sums[width]

    def _cases(self, stray: Array, relevance: Scores, depth: int) -> Cases:
        named: list[Case] = [()]
        rows, weight = np.ones((1, len(self._known.rows)), bool), np.ones(1)
        if depth:
            rows = self._known.rows.T[self._truths] == stray[self._truths, None]
            distinct: dict[bytes, int] = {}
            for index in np.flatnonzero(rows.any(axis=1) & ~rows.all(axis=1)).tolist():
                distinct.setdefault(rows[index].tobytes(), index)
            columns, rows = self._truths[[*distinct.values()]], rows[[*distinct.values()]]
            named, weight = [((c, int(stray[c])),) for c in columns.tolist()], relevance[columns]
        if depth == 2:
            both = (rows * self._known.weights) @ rows.T
            # A pair is of use only if it is much narrower than each of its halves.
            narrower = 1 - both / np.minimum.outer(both.diagonal(), both.diagonal())
            promise = np.triu(np.outer(weight, weight) * np.sqrt(both * narrower), 1).ravel()
            best = np.argsort(-promise, kind="stable")[: min(_MOST_PAIRS, np.count_nonzero(promise))]
            x, y = np.divmod(best, len(rows))
            named = [named[i] + named[j] for i, j in zip(x.tolist(), y.tolist(), strict=True)]
            rows, weight = rows[x] & rows[y], weight[x] * weight[y]
        return Cases(named, rows, as_bits(rows), rows @ self._known.weights, weight)

    def _broken_equalities(
        self, stray: Array, cases: Cases, relevance: Scores
    ) -> Iterator[tuple[float, Candidate]]:
        found, row = [], stray.tolist()
        for index in np.argsort(-cases.relevance, kind="stable")[:_MOST_CASES_WITH_EQUALITIES].tolist():
            case, size = cases.named[index], cases.sizes[index]
            if size >= _CONVINCING and case not in self._equalities:
                largest = _LARGEST_FACTOR_IN_CASE if case else _LARGEST_FACTOR
                fitting = equalities_of(
                    self._known.rows[cases.rows[index]], self.numbers, largest, self.by_class
                )
                self._equalities[case] = [replace(c, case=case) for c in fitting if not (case and c.modulus)]
            for equality in self._equalities.get(case, ()):
                if not equality.holds_in(row):
                    weight = relevance[equality.columns].mean() * relevance[equality.columns].min() ** 0.5
                    is_by_class = self.by_class.issuperset(equality.columns)
                    if (
                        equality.modulus
                        and not is_by_class
                        and all(equality.modulus % m for m in self._moduli)
                    ):
                        weight *= _ODD_MODULUS
                    evidence = size / self._known.weights.sum() / max(1, len(equality.terms) - 1)
                    found.append((float(weight * evidence**0.5), equality))
        return iter(sorted(found, key=lambda pair: -pair[0]))
