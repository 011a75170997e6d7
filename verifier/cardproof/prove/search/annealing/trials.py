"""Plays plans and reports how they did. This is the interpreter's way; `native_trials` is the fast one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.loops import CycleFinder
from cardproof.engine.machine import Move
from cardproof.engine.positions import positions
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY
from cardproof.prove.search.annealing import plans
from cardproof.prove.search.annealing.fitness import UNREACHED
from cardproof.prove.search.annealing.plans import Genes, Plans
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError

UNLIMITED = limits.LARGEST_NUMBER
WORST = -limits.LARGEST_NUMBER
# As an aim: a position that repeats, the sooner the fitter. Short of that, the longer play lasts the fitter.
REPEAT = -1
# The rows of a report: the best fitness, and how far the game had got by then. Then its cost in all.
FITNESS, STEPS, SHUFFLES, CHOICES, WORK = ROWS = range(5)
# Work is counted in units of about a nanosecond of native code.
GAME_WORK, HEAD_WORK, CHOICE_WORK, CARD_WORK = 200, 55, 115, 5
# What numpy costs in each generation.
OVERHEAD = 70_000
# The work of an effort of 1: about a second.
SECOND = 10**9
# For one game. With the limit on steps, it brings every batch back to Python within about a second.
MOST_WORK = 15_000_000
# How much slower the interpreter is.
SLOWDOWN = 250

Report = NDArray[np.int64]


@dataclass(frozen=True)
class Task:
    """Games end after so many steps, shuffles, readings or work. A repeat stays `inside` that step."""

    aim: int
    steps: int
    shuffles: int = UNLIMITED
    readings: int = UNLIMITED
    inside: str | None = None
    most_work: int = MOST_WORK

    @property
    def chapters(self) -> int:
        return 1 if self.aim == REPEAT else plans.CHAPTERS


class Trials(Protocol):
    """`play` reports on each of the `plans`, which the caller changes in place."""

    plans: Plans

    def play(self, task: Task) -> Report: ...


class CutShort(Exception):
    pass


class Steered:
    """One game by a plan. Iterating plays it, and yields at each head."""

    def __init__(self, program: ir.Program, genes: Genes, plan: Plans, task: Task) -> None:
        self._genes, self._task = genes, task
        self._plan: list[int] = plan.tolist()
        self._state = state = GameState(program)
        self.machine, self.shuffles, self.made = state.machine, state.shuffles, state.made
        self.work = GAME_WORK
        # `choices` counts those with an alternative, since the last shuffle.
        self.choices = self._chapter = 0

    @property
    def steps(self) -> int:
        return self._state.steps

    def __iter__(self) -> Iterator[ir.Head]:
        try:
            for node in play(self._state, self._shuffle, self._choose):
                if isinstance(node, ir.Head):
                    self.work += HEAD_WORK
                    if self.steps > self._task.steps:
                        return
                    yield node
        except (CutShort, CardproofError):
            # A game that outgrows the engine's limits is as good as its readings so far.
            return

    def record(self, shuffles: int, moves: int) -> Record:
        return record_of(self.machine.program, self.shuffles[:shuffles], self.made[:moves])

    def _shuffle(self, pile: list[int]) -> list[int] | None:
        if len(self.shuffles) == self._task.shuffles:
            return None
        genes, present = self._genes, set(pile)
        self._chapter = len(self.shuffles) % self._task.chapters * genes.chapter
        self.choices = 0
        self.work += CARD_WORK * genes.cards
        order = self._plan[self._chapter + genes.order : self._chapter + genes.liking]
        return [card for card in order if card in present]

    def _choose(self, _state: GameState, moves: Sequence[Move]) -> Move:
        self.work += CHOICE_WORK
        return self._favourite(moves) if len(moves) > 1 else moves[0]

    def _favourite(self, moves: Sequence[Move]) -> Move:
        genes, plan = self._genes, self._plan
        scripted = plan[self._chapter + genes.script + self.choices % plans.SCRIPT]
        self.choices += 1
        if scripted:
            return moves[scripted * len(moves) >> plans.GENE_BITS]
        seat, rated = self.machine.mover(), []
        for index, offer in enumerate(self.machine.choice.offers):
            own = [move for move in moves if move[0] == index]
            habit = seat * len(genes.actions) + genes.actions.index(offer.action)
            bias = plans.BIAS_WEIGHT * plan[genes.bias + habit]
            if any(argument.type.name == "card" for argument in offer.arguments):
                rated += [(bias + self._liking(move[1]), move) for move in own]
            elif own:
                rated.append(
                    (bias + plans.INDIFFERENT, own[plan[genes.pick + habit] * len(own) >> plans.GENE_BITS])
                )
        return max(rated, key=lambda pair: pair[0])[1]

    def _liking(self, values: tuple[int, ...]) -> int:
        first, cards = self._chapter + self._genes.liking, self._genes.cards
        return sum(self._plan[first + value % plans.GENE_VALUES % cards] for value in values) // len(values)


class InterpretedTrials:
    def __init__(self, program: ir.Program, genes: Genes, size: int) -> None:
        self._program, self._genes = program, genes
        self.plans = np.zeros((size, genes.count), np.uint16)

    def play(self, task: Task) -> Report:
        rows = []
        for plan in self.plans:
            game = Steered(self._program, self._genes, plan, task)
            best = self._repeat(game, task) if task.aim == REPEAT else self._best_reading(game, task)
            rows.append([*best, game.work * SLOWDOWN])
        return np.array(rows, np.int64).T

    def _best_reading(self, game: Steered, task: Task) -> list[int]:
        best, readings = [WORST, 0, 0, 0], 0

        def note(_node: int, aim: int, fitness: int) -> None:
            nonlocal readings
            if aim == task.aim:
                # The machine reports only what widens its range, so the range is kept empty.
                game.machine.lows[aim] = INFINITY
                if fitness > best[FITNESS]:
                    best[:] = min(fitness, UNLIMITED), game.steps, len(game.shuffles), game.choices
                if fitness > UNREACHED:
                    readings += 1
                if readings == task.readings:
                    raise CutShort

        game.machine.on_reading = note
        for _ in game:
            pass
        return best

    def _repeat(self, game: Steered, task: Task) -> list[int]:
        finder, longest = CycleFinder(positions(self._program).exact), 0
        for head in game:
            if task.inside is not None and task.inside not in head.steps:
                finder.streak = 0
            elif finder.period(game.machine):
                return [-game.steps, game.steps, len(game.shuffles), game.choices]
            longest = max(longest, finder.streak)
        return [WORST + longest, 0, 0, 0]
