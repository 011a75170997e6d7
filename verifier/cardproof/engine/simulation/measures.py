"""Sums up the readings of measures. Every sum is exact, so batches and engines make no difference."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardproof.check import types
from cardproof.check.measures import Measure
from cardproof.engine.simulation.intervals import Clusters, Interval, Totals, mean_interval, share_interval
from cardproof.engine.simulation.outcomes import SEED_STRIDE
from cardproof.engine.simulation.readings import Readings
from cardproof.engine.simulation.statistics import Spread
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

MOST_GROUPS = 1_000
Numbers = NDArray[np.int64]


class Sample:
    """The readings of a measure, or of one of its groups. Numbers have a `spread`, and the rest `counts`."""

    def __init__(self, is_number: bool) -> None:
        self.is_number, self.clusters = is_number, Clusters()
        self.spread, self._totals, self._squares = Spread(), Totals(), 0
        self.counts: dict[int, Totals] = defaultdict(Totals)
        # For each value, the first game that has it.
        self.seeds: dict[int, int] = {}

    @property
    def deviation(self) -> float:
        """The standard deviation of the readings."""
        mean = Fraction(self._totals.total, self.clusters.readings)
        return math.sqrt(Fraction(self._squares, self.clusters.readings) - mean * mean)

    @property
    def mean_interval(self) -> Interval | None:
        return mean_interval(self._totals, self.clusters)

    def count(self, value: int) -> int:
        return self.counts.get(value, Totals()).total

    def share(self, value: int) -> float:
        return self.count(value) / self.clusters.readings

    def share_interval(self, value: int) -> Interval:
        return share_interval(self.counts.get(value, Totals()), self.clusters)

    def add(self, games: NDArray[np.int32], values: Numbers, first_seed: int) -> None:
        """`games` is sorted, and has all the readings of each."""
        starts = np.flatnonzero(np.diff(games, prepend=-1))
        sizes = np.diff(starts, append=len(games))
        self.clusters.games += len(starts)
        self.clusters.readings += len(games)
        self.clusters.squares += int(sizes @ sizes)

        def seed_of(reading: int) -> int:
            return first_seed + int(games[reading]) * SEED_STRIDE

        if self.is_number:
            self._add_numbers(values, starts, sizes, Spread.of(values, seed_of))
        else:
            self._add_counts(values, sizes, lambda game: seed_of(starts[game]))

    def _add_numbers(self, values: Numbers, starts: Numbers, sizes: Numbers, spread: Spread) -> None:
        self.spread.include(spread)
        largest_total = max(-spread.low, spread.high) * int(sizes.max())
        fits_a_word = largest_total**2 * len(sizes) <= np.iinfo(np.int64).max
        exact: NDArray[Any] = values if fits_a_word else values.astype(object)
        totals = np.add.reduceat(exact, starts)
        self._squares += int(exact @ exact)
        self._totals.total += int(totals.sum())
        self._totals.squares += int(totals @ totals)
        self._totals.products += int(totals @ sizes.astype(exact.dtype))

    def _add_counts(self, values: Numbers, sizes: Numbers, seed_of: Callable[[int], int]) -> None:
        """A cell is one value in one game."""
        count = len(sizes)
        cells, times = np.unique(values * count + np.repeat(np.arange(count), sizes), return_counts=True)
        found, games = np.divmod(cells, count)
        for value, run in _runs(found):
            totals = self.counts[value]
            totals.total += int(times[run].sum())
            totals.squares += int(times[run] @ times[run])
            totals.products += int(times[run] @ sizes[games[run]])
            self.seeds.setdefault(value, seed_of(games[run.start]))


class Measured:
    """A measure's figures: `whole`, and in `groups` by the value of its key.

    `skipped` counts the moments at which it had no value. Copies of a card count as the first of them.
    """

    def __init__(self, measure: Measure, first_gauge: int, setup: Setup) -> None:
        self.measure, self._setup = measure, setup
        self._gauges = range(first_gauge, first_gauge + len(measure.claims))
        self.whole, self.skipped = Sample(measure.type == types.NUMBER), 0
        self.groups: dict[int, Sample] = {}
        names = setup.pack.names
        # The extra entry answers for NONE, which as an index is the last.
        self._first_copies = np.array([*map(names.index, names), NONE])

    def values(self, sample: Sample) -> list[int]:
        """Those worth listing, in order: every seat, truth or member, but only the cards that came up."""
        type_ = self.measure.type
        usual = {"bool": 2, "player": self._setup.players}.get(type_.name, len(type_.members))
        return in_listing_order(type_, {*range(usual), *sample.counts})

    def add(self, readings: Readings, first_seed: int) -> None:
        measure, gauges = self.measure, readings.gauges
        taken = np.flatnonzero(gauges == self._gauges[-1])
        if measure.by_type:
            taken = taken[gauges[taken - 1] == self._gauges[-2]]
        self.skipped += int(np.count_nonzero(gauges == self._gauges[0])) - len(taken)
        if not len(taken):
            return
        games, values = readings.games[taken], self._merged(readings.values[taken], measure.type)
        self.whole.add(games, values, first_seed)
        if measure.by_type:
            keys = self._merged(readings.values[taken - 1], measure.by_type)
            # NumPy sorts 16-bit numbers by radix, several times as fast.
            is_small = np.abs(keys).max() <= np.iinfo(np.int16).max
            order = np.argsort(keys.astype(np.int16) if is_small else keys, kind="stable")
            for key, run in _runs(keys[order]):
                self._group(key).add(games[order[run]], values[order[run]], first_seed)

    def _merged(self, values: Numbers, type_: types.Scalar) -> Numbers:
        return self._first_copies[values] if type_.name == "card" else values

    def _group(self, key: int) -> Sample:
        if key not in self.groups:
            if len(self.groups) == MOST_GROUPS:
                by = self.measure.claims[1].assertion
                assert by and by.value
                hint = "take numbers together by dividing them, as in `score[0] / 100`"
                raise error(Code.LIMIT, f"this has more than {MOST_GROUPS:,} values", by.value.span, hint)
            self.groups[key] = Sample(self.whole.is_number)
        return self.groups[key]


def instrumented(setup: Setup, measures: Sequence[Measure]) -> tuple[ir.Program, list[Measured]]:
    """A program whose gauges are those of the measures, and their figures before any game."""
    claims: list[tree.Claim] = []
    figures = []
    for measure in measures:
        figures.append(Measured(measure, len(claims), setup))
        claims += measure.claims
    return lower(setup, claims), figures


def in_listing_order(type_: types.Scalar, values: set[int]) -> list[int]:
    """`none` comes last."""
    return sorted(values, key=lambda value: (value == NONE and type_ != types.NUMBER, value))


def _runs(ordered: Numbers) -> Iterator[tuple[int, slice]]:
    """Each value of a sorted array, with the stretch that it fills."""
    starts = [0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist()]
    for start, end in zip(starts, [*starts[1:], len(ordered)], strict=True):
        yield int(ordered[start]), slice(start, end)
