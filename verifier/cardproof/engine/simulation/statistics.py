"""Sums up games in constant memory. The result does not depend on how they are split into batches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.native.state import Exit
from cardproof.engine.simulation.intervals import wilson
from cardproof.engine.simulation.outcomes import SEED_STRIDE, Columns, Outcomes
from cardproof.ir import graph
from cardproof.ir import program as ir

_MOST_BUCKETS = 1 << 14
# A batch of numbers below this adds up within a word.
_SMALL = 1 << 48
# For a step to measure a game: the share of games that have it, and its runs in an average one.
_NEARLY_ALL, _OFTEN = 0.9, 1.5


class Spread:
    """How one number varies between games. The seeds are those of the first games with its extremes."""

    def __init__(self) -> None:
        self.count = self.low = self.high = self.low_seed = self.high_seed = 0
        self._total = self._not_zero = 0
        # Bucket i counts the values for which `value >> _shift` is `i + (low >> _shift)`.
        self._buckets: NDArray[np.int64] = np.zeros(1, np.int64)
        self._shift = 0

    @property
    def mean(self) -> float:
        return self._total / self.count

    @property
    def share(self) -> float:
        """Of the games in which it is not 0."""
        return self._not_zero / self.count

    def histogram(self, most_bars: int = 16) -> list[tuple[int, int, int]]:
        """Bars of a round width: the first and last value of each, and its number of games."""
        first, last = self.low >> self._shift, self.high >> self._shift
        widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
        width = next(w for w in widths if last // w - first // w < max(2, most_bars))
        return [
            (
                max(start << self._shift, self.low),
                min((start + width << self._shift) - 1, self.high),
                int(self._buckets[max(0, start - first) : start + width - first].sum()),
            )
            for start in range(first - first % width, last + 1, width)
        ]

    @staticmethod
    def of(values: NDArray[np.int64], seed_of: Callable[[int], int]) -> "Spread":
        spread, least, most = Spread(), int(values.argmin()), int(values.argmax())
        low, high = int(values[least]), int(values[most])
        spread.count, spread.low, spread.high = len(values), low, high
        spread.low_seed, spread.high_seed = seed_of(least), seed_of(most)
        if low == high:
            spread._total, spread._not_zero = low * len(values), len(values) if low else 0
            spread._buckets[0] = len(values)
        else:
            spread._total = int(values.sum(dtype=np.int64 if max(-low, high) < _SMALL else object))
            spread._not_zero, spread._shift = int(np.count_nonzero(values)), _shift_for(low, high)
            spread._buckets = np.bincount((values >> spread._shift) - (low >> spread._shift))
        return spread

    @staticmethod
    def together(spreads: Iterable["Spread"]) -> "Spread":
        total = Spread()
        for spread in spreads:
            total.include(spread)
        return total

    def include(self, later: "Spread") -> None:
        if not self.count:
            self.low = self.high = later.low
            self.low_seed = self.high_seed = later.low_seed
        if later.low < self.low or later.high > self.high:
            low, high = min(self.low, later.low), max(self.high, later.high)
            shift = _shift_for(low, high)
            buckets = np.zeros((high >> shift) - (low >> shift) + 1, np.int64)
            self._pour(buckets, low, shift)
            self.low_seed = later.low_seed if low < self.low else self.low_seed
            self.high_seed = later.high_seed if high > self.high else self.high_seed
            self.low, self.high, self._shift, self._buckets = low, high, shift, buckets
        later._pour(self._buckets, self.low, self._shift)
        self.count += later.count
        self._total += later._total
        self._not_zero += later._not_zero

    def _pour(self, buckets: NDArray[np.int64], low: int, shift: int) -> None:
        """Adds its counts to buckets that start at `low`, and are at least as wide."""
        first = self.low >> self._shift
        if shift == self._shift:
            buckets[first - (low >> shift) :][: len(self._buckets)] += self._buckets
        else:
            places = (np.arange(len(self._buckets)) + first >> shift - self._shift) - (low >> shift)
            np.add.at(buckets, places, self._buckets)


def _shift_for(low: int, high: int) -> int:
    return next(shift for shift in count() if (high >> shift) - (low >> shift) < _MOST_BUCKETS)


@dataclass
class Unfinished:
    """Games that came to no result in one way, and the seed of the first."""

    games: int
    seed: int


class Statistics:
    """Wins and every `Spread` cover the finished games. `duties` counts the choices that each narrowed.

    `engine` is the one that played. If that is not the one asked for, `notice` says why.
    """

    def __init__(self, program: ir.Program, engine: str, notice: str | None = None) -> None:
        self._program, self._columns = program, Columns(program)
        self.engine, self.notice = engine, notice
        self.games = self.finished = self.draws = 0
        self.wins = [0] * program.players
        self.unfinished: dict[str, Unfinished] = {}
        self.times = {step: Spread() for step in self._columns.times}
        offers = (offer for node in program.nodes if isinstance(node, ir.Choose) for offer in node.offers)
        self._actions = {offer.action for offer in offers} & self.times.keys()
        # All actions together.
        self.moves = Spread()
        self.duties = {duty: Spread() for duty in self._columns.duties}
        self.scores = [Spread() for _ in self._columns.scores]

    @property
    def loops(self) -> int:
        return self._count("loops")

    @property
    def stopped(self) -> int:
        return self._count("stopped")

    @property
    def failed(self) -> int:
        return self._count("failed")

    def _count(self, status: str) -> int:
        return self.unfinished[status].games if status in self.unfinished else 0

    def win_interval(self, seat: int) -> tuple[float, float]:
        """Wilson's 95% interval for the share of finished games that the seat wins."""
        return wilson(self.wins[seat], self.finished)

    @property
    def length(self) -> str | None:
        """The step that best measures a game, if any: the first in the outermost loop whose count varies."""
        if not self.finished:
            return None
        depths = _loop_depths(self._program)
        steps = [step for step in depths if depths[step] and step in self.times.keys() - self._actions]
        varying = [step for step in steps if self.times[step].low < self.times[step].high]
        # A step that only some games have measures nothing, nor does a deal that is now and then repeated.
        spreads = {step: self.times[step] for step in varying}
        usual = [step for step, runs in spreads.items() if runs.share > _NEARLY_ALL and runs.mean >= _OFTEN]
        looped = [step for step in steps if self.times[step].low > 1]
        return min(usual or looped, key=depths.__getitem__, default=None)

    def add(self, outcomes: Outcomes, first_seed: int) -> None:
        """Batches must come in the order of their seeds."""
        columns, statuses = self._columns, outcomes[Columns.STATUS]
        self.games += len(statuses)
        finished = np.flatnonzero(statuses == Exit.FINISHED)
        if len(finished) < len(statuses):
            outcomes = outcomes[:, finished]
            for status in (Exit.LOOPS, Exit.STOPPED, Exit.FAILED):
                if len(games := np.flatnonzero(statuses == status)):
                    first = Unfinished(0, first_seed + int(games[0]) * SEED_STRIDE)
                    self.unfinished.setdefault(status.name.lower(), first).games += len(games)
        if not len(finished):
            return
        winners = outcomes[Columns.WINNERS]
        self.finished += len(finished)
        self.draws += len(finished) - int(np.count_nonzero(winners))
        self.wins = [wins + int(np.count_nonzero(winners & 1 << s)) for s, wins in enumerate(self.wins)]
        spreads = [*self.times.values(), *self.duties.values(), *self.scores]
        numbers = [*columns.times.values(), *columns.duties.values(), *columns.scores]

        def seed_of(game: int) -> int:
            return first_seed + int(finished[game]) * SEED_STRIDE

        for spread, column in zip(spreads, numbers, strict=True):
            spread.include(Spread.of(outcomes[column], seed_of))
        self.moves.include(
            Spread.of(outcomes[[columns.times[action] for action in self._actions]].sum(0), seed_of)
        )


def _loop_depths(program: ir.Program) -> dict[str, int]:
    """In the order of the program, each step with the number of loops around its first use inside any."""
    ends: dict[int, int] = {}
    for at, node in enumerate(program.nodes):
        ends |= {head: at for head in graph.successors(node) if head <= at}
    depths: dict[str, int] = {}
    for at, node in enumerate(program.nodes):
        if isinstance(node, ir.Mark) and node.starts and not depths.get(node.step):
            depths.pop(node.step, None)
            depths[node.step] = sum(head <= at <= end for head, end in ends.items())
    return depths
