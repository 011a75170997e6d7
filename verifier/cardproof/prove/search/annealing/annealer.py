"""Population annealing: Metropolis steps on each plan, and now and then the best replace the worst."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.game import MAX_STEPS
from cardproof.prove.search.annealing.fitness import UNREACHED
from cardproof.prove.search.annealing.plans import Genes, Plans
from cardproof.prove.search.annealing.trials import (
    CHOICES,
    FITNESS,
    OVERHEAD,
    REPEAT,
    SHUFFLES,
    STEPS,
    WORK,
    WORST,
    Report,
    Task,
    Trials,
)

# In generations: how often the task is fitted to the plans, and how often the usual loss is measured.
_SURVEY_EVERY, _MEASURE_EVERY = 16, 4
# The weight of one such measurement, which is noisy.
_SMOOTHING = 0.1
# A selection replaces one plan in so many: more would leave the population all alike.
_CULLED = 8
# Steps and choices beyond what the better plans use, so that they have room to grow.
_SPARE_STEPS, _SPARE_CHOICES = 32, 8


@dataclass(frozen=True)
class Schedule:
    """Temperatures are shares of what a change for the worse usually costs."""

    hot: float
    cold: float
    selections: int


# The first gets out of a false summit, and the second makes the most of a true one.
ROAM, POLISH = Schedule(0.2, 0.07, 14), Schedule(0.08, 0.01, 60)


class Annealer:
    """`fitness`, `plan` and `steps` describe the best game so far. `work` is all that has been spent."""

    def __init__(self, trials: Trials, genes: Genes, task: Task, seed: int) -> None:
        self._trials, self._genes, self.task = trials, genes, task
        self._random = np.random.default_rng(seed)
        self.fitness, self.plan, self.steps, self.work = WORST, trials.plans[0].copy(), 0, 0
        self.report: Report = np.zeros((0, 0), np.int64)
        self._usual_loss = 1.0

    @property
    def has_plan(self) -> bool:
        """Until some game has been measured, `plan` is blank, and would deal one card many times."""
        return self.fitness > WORST

    def scatter(self, starts: Sequence[Plans] = ()) -> None:
        """Starts afresh, from random plans and `starts`."""
        plans = self._trials.plans
        self._genes.randomize(plans, self._random, is_memoryless=self.task.aim == REPEAT)
        for row, plan in zip(range(len(plans) // 2), starts, strict=False):
            plans[row] = plan
        self.work += OVERHEAD * self.task.chapters
        self.report = self._play()

    def cool(self, schedule: Schedule, work: int, goal: int) -> None:
        """One run from hot to cold, which ends early at the goal."""
        start, selections = self.work, 0
        for generation in count():
            progress = (self.work - start) / max(1, work)
            if progress >= 1 or self.fitness >= goal:
                return
            if progress * schedule.selections >= selections:
                selections += 1
                self._select()
            if generation % _SURVEY_EVERY == 0:
                chapters, choices = self._survey()
            heat = schedule.hot * (schedule.cold / schedule.hot) ** progress
            self._breed(chapters, choices, heat, is_measured=generation % _MEASURE_EVERY == 0)

    def _play(self) -> Report:
        report = self._trials.play(self.task)
        self.work += int(report[WORK].sum()) + OVERHEAD
        best = report[FITNESS].argmax()
        if report[FITNESS, best] > self.fitness:
            self.fitness, self.steps = int(report[FITNESS, best]), int(report[STEPS, best])
            self.plan = self._trials.plans[best].copy()
        return report

    def _breed(self, chapters: int, choices: int, heat: float, is_measured: bool) -> None:
        plans = self._trials.plans
        change = self._genes.change(plans, self._random, chapters, choices)
        rows = np.arange(len(plans))[:, None]
        before = plans[rows, change.columns]
        plans[rows, change.columns] = change.values
        report = self._play()
        loss = self.report[FITNESS] - np.maximum(report[FITNESS], WORST + 1)
        if is_measured and len(losses := np.sort(loss[(loss > 0) & (loss < -UNREACHED // 2)])):
            self._usual_loss *= (float(losses[len(losses) // 2]) / self._usual_loss) ** _SMOOTHING
        is_kept = loss <= self._random.exponential(heat * self._usual_loss, len(plans))
        plans[rows, change.columns] = np.where(is_kept[:, None], change.values, before)
        self.report = np.where(is_kept, report, self.report)

    def _ranked(self) -> NDArray[np.intp]:
        """From the worst plan to the best; of equals, the quicker is better."""
        return np.lexsort((-self.report[STEPS], self.report[FITNESS]))

    def _select(self) -> None:
        plans, report, ranked = self._trials.plans, self.report, self._ranked()
        worst, best = ranked[: len(plans) // _CULLED], ranked[-(len(plans) // _CULLED) :]
        plans[worst], report[:, worst] = plans[best], report[:, best]

    def _survey(self) -> tuple[int, int]:
        """Fits the task to the better plans. Returns how many chapters and choices are worth changing."""
        reach = self.report[:, self._ranked()[len(self._trials.plans) // 2 :]].max(axis=1)
        if reach[FITNESS] > UNREACHED:
            # Play long after the best readings is seldom worth its cost.
            self.task = replace(self.task, steps=min(MAX_STEPS, 2 * int(reach[STEPS]) + _SPARE_STEPS))
        chapters = min(max(1, int(reach[SHUFFLES])), self.task.chapters)
        return chapters, 0 if self.task.aim == REPEAT else _SPARE_CHOICES + int(reach[CHOICES]) * min(
            chapters, 2
        )
