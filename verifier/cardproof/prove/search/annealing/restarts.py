"""Decides where the effort goes. It is counted in work, not in seconds, so a search always ends alike."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.record import Record
from cardproof.ir import program as ir
from cardproof.prove.search.annealing import witnesses
from cardproof.prove.search.annealing.annealer import POLISH, ROAM, Annealer
from cardproof.prove.search.annealing.factory import Factory
from cardproof.prove.search.annealing.fitness import UNREACHED, Guide
from cardproof.prove.search.annealing.plans import Plans
from cardproof.prove.search.annealing.trials import (
    FITNESS,
    MOST_WORK,
    REPEAT,
    SECOND,
    UNLIMITED,
    WORK,
    Steered,
    Task,
)

_FIRST_ROUND = SECOND // 20
# A population settles within about so many generations, and then seldom gets further.
# Rounds double until they are that long. From there on fresh starts are worth more than length.
_SETTLED, _SLOW_GROWTH = 600, 1.25
# Enough heads for a match. It doubles while the claim's place is not reached.
_FIRST_STEPS = 2_000
# The best annealer gets this many times the work of each other one.
_LEADERS_SHARE = 6
# Short cycles are cheap to find and to read, so several lengths of game are tried, at a cost for each step.
_LOOP_HORIZONS, _GUESSED_STEP_WORK = (128, 1_024, 8_192, 65_536), 5_000
# The most that is spent on making a cycle come sooner.
_SHORTENING = SECOND // 4
# Fresh plans alone get this much, which finds most cycles. Then half goes to making games last longer.
_BY_CHANCE = SECOND // 5
# Games are also cut off after one deal, and after a few. A cut is kept if it costs under this share.
_DEALS, _WORTH_CUTTING = (1, 4), 0.7


@lru_cache(maxsize=8)
def _factory(program: ir.Program, gauge: int, upward: bool) -> Factory:
    return Factory(program, Guide(program, gauge, upward))


def climb(
    program: ir.Program,
    gauge: int,
    upward: bool,
    goal: int | None,
    effort: float,
    starts: Sequence[Record] = (),
    deadline: float = math.inf,
    most_work: int = MOST_WORK,
) -> Record | None:
    """The game with the highest or lowest reading of the gauge that was found, cut short after that reading.

    It stops at a reading that is at least as good as `goal`. None if no game had a reading.
    """
    factory, sign = _factory(program, gauge, upward), 1 if upward else -1
    wanted = UNLIMITED if goal is None else sign * goal
    plans = np.zeros((len(starts), factory.genes.count), np.uint16)
    if starts:
        factory.genes.randomize(plans, np.random.default_rng(0), is_memoryless=False)
    found = [
        witnesses.adopt(program, factory.genes, *pair, gauge, sign)
        for pair in zip(starts, plans, strict=True)
    ]
    if factory.aims and not any(reading and sign * reading.value >= wanted for reading in found):
        # The effort is also the seed, so that a harder try does not begin by repeating an easier one.
        work = int(effort * SECOND)
        contenders = _contenders(factory, list(plans), wanted, seed=work, most_work=most_work)
        best = _compete(contenders, work, wanted, deadline)
        if best.has_plan:
            game = Steered(program, factory.genes, best.plan, replace(best.task, steps=best.steps))
            found.append(witnesses.best_reading(game, gauge, sign))
    readings = [reading for reading in found if reading]
    return max(readings, key=lambda reading: sign * reading.value).record if readings else None


def _contenders(
    factory: Factory, starts: list[Plans], goal: int, seed: int, most_work: int
) -> list[Annealer]:
    """A claim may be about the first moment it is looked at, one deal, or a whole match. Each gets a try."""
    tasks = [Task(aim, _FIRST_STEPS, most_work=most_work) for aim in range(factory.aims)]
    if len(tasks) == 1:
        tasks = [replace(tasks[0], readings=1), *(replace(tasks[0], shuffles=n) for n in _DEALS), *tasks]
    annealers: list[Annealer] = []
    for task in tasks:
        # With one seed all start from the same plans, so a limit that cuts nothing short shows in the work.
        annealers.append(annealer := factory.annealer(task, seed))
        annealer.scatter(starts)
        if annealer.fitness >= goal:
            return [annealer]
    if factory.aims > 1:
        return annealers
    kept = [annealers.pop()]
    for annealer in sorted(annealers, key=lambda annealer: -annealer.work):
        fitness, cost = annealer.report[FITNESS], annealer.report[WORK].sum()
        if fitness.min() < fitness.max() and cost < _WORTH_CUTTING * kept[0].report[WORK].sum():
            kept.insert(0, annealer)
    return kept


def _compete(annealers: list[Annealer], work: int, goal: int, deadline: float) -> Annealer:
    """Rounds of growing length, each from a fresh start. Whoever has done best gets the most time."""

    def leader() -> Annealer:
        return max(annealers, key=lambda annealer: annealer.fitness)

    length = _FIRST_ROUND
    while (left := work - sum(a.work for a in annealers)) > 0 and leader().fitness < goal:
        shares = [_LEADERS_SHARE if annealer is leader() else 1 for annealer in annealers]
        for annealer, share in zip(annealers, shares, strict=True):
            if annealer.fitness <= UNREACHED:
                annealer.task = replace(annealer.task, steps=min(MAX_STEPS, 2 * annealer.task.steps))
            if length > _FIRST_ROUND:
                annealer.scatter()
            allowance = (left if left < 2 * length else length) * share // sum(shares)
            annealer.cool(ROAM, allowance * 2 // 3, goal)
            annealer.cool(POLISH, allowance // 3, goal)
            if annealer.fitness >= goal or time.monotonic() > deadline:
                return leader()
        generations = length // int(leader().report[WORK].sum())
        length = int(length * (2 if generations < _SETTLED else _SLOW_GROWTH))
    return leader()


def find_loop(
    program: ir.Program,
    step: str | None,
    effort: float,
    deadline: float = math.inf,
    most_work: int = MOST_WORK,
) -> Record | None:
    """A game that comes back to a position, without leaving `step` in between if one is given.

    Plans without a memory do the same in the same position, so each either ends or repeats.
    Where nearly all end, those that last longest are annealed.
    """
    if not any(isinstance(node, ir.Head) and step in (None, *node.steps) for node in program.nodes):
        return None
    factory, work = Factory(program, None), int(effort * SECOND)
    tasks = (Task(REPEAT, steps, inside=step, most_work=most_work) for steps in _LOOP_HORIZONS)
    annealers = [factory.annealer(task, task.steps) for task in tasks]
    lengthening = 0
    while (spent := sum(annealer.work for annealer in annealers)) < work and time.monotonic() < deadline:
        # A longer horizon waits until the shorter ones have had about as much as it will cost.
        annealer = min(annealers, key=lambda a: a.work + _GUESSED_STEP_WORK * a.task.steps)
        annealer.scatter()
        if spent > _BY_CHANCE and spent >= 2 * lengthening:
            lengthening += _lengthen(annealer, min(work - spent, spent // 4))
        if annealer.fitness > UNREACHED:
            annealer.cool(POLISH, min(work - spent, _SHORTENING), UNLIMITED)
            game = Steered(
                program, factory.genes, annealer.plan, replace(annealer.task, steps=annealer.steps)
            )
            return witnesses.first_repeat(game, step)
    return None


def _lengthen(annealer: Annealer, work: int) -> int:
    """Anneals until a game repeats. Returns the work."""
    start = annealer.work
    annealer.cool(ROAM, work, UNREACHED + 1)
    return annealer.work - start
