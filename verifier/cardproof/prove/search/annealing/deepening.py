"""Builds a game from its start onwards, by hill climbing with restarts: a (1+λ) evolution strategy.

Here few changes do good and none for the worse does, so all of a batch are changes to the one best plan.
"""

import math
import time
from dataclasses import replace

import numpy as np

from cardproof.engine.record import Record
from cardproof.ir import program as ir
from cardproof.ir.build import NumberTooLarge
from cardproof.prove.search.annealing.factory import Factory
from cardproof.prove.search.annealing.limits import ARRIVED, LimitGuide
from cardproof.prove.search.annealing.plans import Change, Plans
from cardproof.prove.search.annealing.rearranging import Tour
from cardproof.prove.search.annealing.trials import (
    CHOICES,
    FITNESS,
    MOST_WORK,
    OVERHEAD,
    SECOND,
    SHUFFLES,
    SLOWDOWN,
    STEPS,
    WORK,
    Report,
    Steered,
    Task,
)
from cardproof.prove.search.annealing.witnesses import Reading, best_reading

# Enough heads for a match. Later games go only a little further than the best has got.
_FIRST_STEPS, _SPARE_STEPS, _SPARE_CHOICES = 2_000, 16, 4
# A game that has passed the limit may still end better than any so far, within so many steps.
_PLAYED_OUT = 200
# After so many batches with no gain, a fresh start is worth more.
_PATIENCE = 150
# The share of batches that rearrange the deal. The rest also change how it is played.
_REARRANGED = 0.75


def deepen(
    program: ir.Program,
    gauge: int,
    upward: bool,
    goal: int,
    effort: float,
    needs_limit: bool = False,
    deadline: float = math.inf,
    most_work: int = MOST_WORK,
) -> Record | None:
    """A game with a reading as good as `goal`, or else the best reading of those that got furthest.

    If it `needs_limit` and the claim sets none, it gives up at once.
    """
    try:
        guide, sign = LimitGuide(program, gauge, upward, goal), 1 if upward else -1
    except NumberTooLarge:
        return None
    if needs_limit and not guide.has_limit:
        return None
    factory, task = Factory(program, guide), Task(0, _FIRST_STEPS, most_work=most_work)
    left, found = int(effort * SECOND), list[Reading]()
    while left > 0 and time.monotonic() < deadline:
        climber = _Climber(program, factory, task, seed=left)
        while climber.is_hopeful and climber.work < left and time.monotonic() < deadline:
            climber.step()
        if climber.best[FITNESS] >= ARRIVED:
            reading = best_reading(climber.game(), gauge, sign)
            return reading.record if reading else None
        played_out = climber.game(_PLAYED_OUT)
        found += filter(None, [best_reading(played_out, gauge, sign)])
        left -= climber.work + played_out.work * SLOWDOWN
    return max(found, key=lambda reading: sign * reading.value).record if found else None


class _Climber:
    """`best` is the report on its plan."""

    def __init__(self, program: ir.Program, factory: Factory, task: Task, seed: int) -> None:
        self._program, self._genes, self._trials, self._task = program, factory.genes, factory.trials(), task
        self._random, self.work, self._idle = np.random.default_rng(seed), 0, 0
        self._tour: Tour | None = None
        self._genes.randomize(self._trials.plans, self._random, is_memoryless=False)
        self._plan, self.best = self._fittest()

    @property
    def is_hopeful(self) -> bool:
        return self._idle < _PATIENCE and bool(self.best[FITNESS] < ARRIVED)

    def game(self, more_steps: int = 0) -> Steered:
        """Up to its best moment, and so many steps beyond."""
        task = replace(self._task, steps=int(self.best[STEPS]) + more_steps)
        return Steered(self._program, self._genes, self._plan, task)

    def step(self) -> None:
        plans, is_rearranged = self._trials.plans, self._random.random() < _REARRANGED
        plans[:] = self._plan
        change = self._rearranged() if is_rearranged else self._changed()
        plans[np.arange(len(plans))[:, None], change.columns] = change.values
        plan, report = self._fittest()
        new, old = ((each[FITNESS], -each[STEPS]) for each in (report, self.best))
        self._idle = 0 if new[0] > old[0] else self._idle + 1
        if new > old:
            self._plan, self.best, self._tour = plan, report, None
        elif new == old and is_rearranged:
            # A change of play that does nothing now would only lie in wait for when the game gets there.
            self._plan = plan

    def _rearranged(self) -> Change:
        if self._tour is None:
            game = self.game()
            self._tour = Tour(self._genes, self._plan, game, self._task.chapters)
            self._task = replace(self._task, steps=int(self.best[STEPS]) + _SPARE_STEPS)
            self.work += game.work * SLOWDOWN
        return self._tour.change(self._trials.plans, self._random)

    def _changed(self) -> Change:
        chapters = min(max(1, int(self.best[SHUFFLES])), self._task.chapters)
        choices = int(self.best[CHOICES]) + _SPARE_CHOICES
        return self._genes.change(self._trials.plans, self._random, chapters, choices)

    def _fittest(self) -> tuple[Plans, Report]:
        """Plays the batch. Of equals, the quickest is best, since it has wasted no turn."""
        report = self._trials.play(self._task)
        self.work += int(report[WORK].sum()) + 2 * OVERHEAD
        top = np.lexsort((-report[STEPS], report[FITNESS]))[-1]
        return self._trials.plans[top].copy(), report[:, top]
