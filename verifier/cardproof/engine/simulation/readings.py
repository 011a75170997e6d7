"""What the gauges read in a batch of games, and how the interpreter notes it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.game import Game
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY
from cardproof.syntax import limits

# Each reading of one game: the gauge, and its value.
Log = list[tuple[int, int]]


class Readings(NamedTuple):
    """One entry for each reading, in the order of play. Games are numbered within their batch."""

    games: NDArray[np.int32]
    gauges: NDArray[np.int32]
    values: NDArray[np.int64]


def in_order(parts: Sequence[Readings]) -> Readings:
    """Each game is wholly in one of the parts."""
    joined = Readings(*map(np.concatenate, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]
    if np.all(joined.games[:-1] <= joined.games[1:]):
        return joined
    order = np.argsort(joined.games, kind="stable")
    return Readings(joined.games[order], joined.gauges[order], joined.values[order])


def from_log(game: int, log: Log) -> Readings:
    gauges, values = np.array(log, np.int64).reshape(-1, 2).T
    return Readings(np.full(len(log), game, np.int32), gauges.astype(np.int32), values)


class LoggedGame(Game):
    def __init__(self, program: ir.Program, seed: int, max_steps: int, log: Log) -> None:
        self._log = log
        super().__init__(program, seed, max_steps=max_steps, record_events=False)

    def _advance(self) -> None:
        self.machine.on_reading = self._note
        super()._advance()

    def _note(self, node: int, gauge: int, value: int) -> None:
        if abs(value) > limits.LARGEST_NUMBER:
            self.machine.overflow(node)
        self._log.append((gauge, value))
        # The machine reports only a reading outside the range so far, so that is kept empty.
        self.machine.lows[gauge], self.machine.highs[gauge] = INFINITY, -INFINITY
