"""Improves a population of plans by small changes, at first putting up with some that make things worse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cardproof.engine.game import MAX_STEPS
from cardproof.prove.guided.guide import UNREACHED
from cardproof.prove.guided.plans import Genes, Plans
from cardproof.prove.guided.trials import (
    CHOICES,
    FITNESS,
    REPEAT,
    SHUFFLES,
    STEPS,
    WORK,
    WORST,
    Report,
    Task,
    Trials,
)

# What numpy costs in each generation, in units of work.
_OVERHEAD = 70_000
# Temperatures, as shares of what a change for the worse usually costs.
_HOT, _COLD = 0.4, 0.04
_SELECTION_EVERY = 16


class Annealer:
    """`fitness`, `plan` and `steps` describe the best game so far. `work` is all that has been spent."""

    def __init__(self, trials: Trials, genes: Genes, task: Task, seed: int) -> None:
        self._trials, self._genes, self.task = trials, genes, task
        self._random = np.random.default_rng(seed)
        self.fitness, self.plan, self.steps, self.work = WORST, trials.plans[0].copy(), 0, 0
        self.report: Report = np.zeros((0, 0), np.int64)
        self._usual_loss = 1.0

    def scatter(self, starts: Sequence[Plans] = ()) -> None:
        """Starts afresh, from random plans and `starts`."""
        plans = self._trials.plans
        self._genes.randomize(plans, self._random, is_memoryless=self.task.aim == REPEAT)
        for row, plan in zip(range(len(plans) // 2), starts, strict=False):
            plans[row] = plan
        self.work += _OVERHEAD * self.task.chapters
        self.report = self._play()

    def cool(self, work: int, goal: int) -> None:
        """One run from hot to cold, which ends early at the goal."""
        start = self.work
        while self.work < start + work and self.fitness < goal:
            chapters, choices = self._select()
            for generation in range(_SELECTION_EVERY):
                heat = _HOT * (_COLD / _HOT) ** ((self.work - start) / work)
                self._breed(chapters, choices, heat, is_measured=generation % 4 == 0)
                if self.work >= start + work or self.fitness >= goal:
                    return

    def _play(self) -> Report:
        report = self._trials.play(self.task)
        self.work += int(report[WORK].sum()) + _OVERHEAD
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
            self._usual_loss *= (float(losses[len(losses) // 2]) / self._usual_loss) ** 0.1
        is_kept = loss <= self._random.exponential(heat * self._usual_loss, len(plans))
        plans[rows, change.columns] = np.where(is_kept[:, None], change.values, before)
        self.report = np.where(is_kept, report, self.report)

    def _select(self) -> tuple[int, int]:
        """Copies the best plans over the worst. Returns how many chapters and choices are worth changing."""
        plans, report = self._trials.plans, self.report
        ranked = np.lexsort((-report[STEPS], report[FITNESS]))
        few = max(1, len(plans) // 8)
        plans[ranked[:few]], report[:, ranked[:few]] = plans[ranked[-few:]], report[:, ranked[-few:]]
        reach = report[:, ranked[len(plans) // 2 :]].max(axis=1)
        if reach[FITNESS] > UNREACHED:
            # Play long after the best readings is seldom worth its cost.
            self.task = replace(self.task, steps=min(MAX_STEPS, 2 * int(reach[STEPS]) + 32))
        chapters = min(max(1, int(reach[SHUFFLES])), self.task.chapters)
        return chapters, 0 if self.task.aim == REPEAT else 8 + int(reach[CHOICES]) * min(chapters, 2)
