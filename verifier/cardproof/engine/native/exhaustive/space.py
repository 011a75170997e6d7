"""Runs the searches over one program's positions, within a budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.native.assembly import Place
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.searches import ON_PATH, STEP_WORK, Searches, Task
from cardproof.engine.native.exhaustive.steps import peak_index
from cardproof.engine.native.exhaustive.table import KEY, PARENT, ROOT
from cardproof.engine.native.jit import Code, Memory
from cardproof.engine.native.state import Exit
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Bound

# The table for this many takes 256 MB, and the arena at most 1 GB. Only the part that is used takes memory.
MOST_POSITIONS = 25_000_000
_MOST_CELLS = 1 << 28
_FULLEST_TABLE = 0.75
# Steps that each search may play, for each position of the budget.
_STEPS_PER_POSITION = 16
# Work between two looks at the clock, and the most that one step may run over that. Each takes milliseconds.
_SLICE, _LONGEST_STEP = 1 << 18, 1 << 24
# Up to this budget, optimising the code takes longer than it saves.
QUICK_POSITIONS = 250_000
_NO_READING = np.iinfo(np.int64).min


@dataclass
class Incomplete(Exception):
    """The search `needs_more` than its budget, or else a number or a list of moves is too large for it."""

    needs_more: bool = False


@dataclass(frozen=True)
class Step:
    """A pile as it was `shuffled`, the loose cards that then changed places, and which move was made."""

    shuffled: list[int] | None
    swaps: list[list[int]]
    move: int | None


class Space:
    """`on_pause` is called every so often, and may raise to end a search. A position is a number."""

    def __init__(self, reduction: Reduction, positions: int, on_pause: Callable[[], None]) -> None:
        self._reduction, self._on_pause = reduction, on_pause
        positions = min(max(positions, 1), MOST_POSITIONS)
        self._work = positions * _STEPS_PER_POSITION * STEP_WORK
        self._searches = searches = Searches(reduction)
        self._memory = memory = Memory(Code(searches.module, optimise=positions > QUICK_POSITIONS))
        cells = min(positions * (KEY + searches.table.key_cells + _STEPS_PER_POSITION), _MOST_CELLS)
        # Reading a key may touch the two cells after it.
        self._arena = np.zeros(cells + 2, np.uint32)
        self._entries = np.zeros(1 << int(positions / _FULLEST_TABLE).bit_length(), np.uint64)
        self._set(searches.table.arena_address, self._arena.ctypes.data)
        self._set(searches.table.arena_size, cells)
        self._set(searches.table.entries_address, self._entries.ctypes.data)
        self._set(searches.table.index_mask, len(self._entries) - 1)
        self._set(searches.table.most, positions)
        memory[searches.steps.peaks][:] = _NO_READING

    def _get(self, place: Place) -> int:
        return int(self._memory[place][0])

    def _set(self, place: Place, value: int) -> None:
        self._memory[place][0] = value

    def _run(self, task: Task) -> Exit:
        work = self._searches.state.work
        self._set(work, 0)
        while self._get(work) < self._work:
            outcome = self._run_until(task, min(self._get(work) + _SLICE, self._work))
            if outcome is Exit.HANDED_BACK:
                raise Incomplete(self.positions == self._get(self._searches.table.most))
            if outcome is not Exit.STOPPED:
                return outcome
            self._on_pause()
        raise Incomplete(needs_more=True)

    def _run_until(self, task: Task, work: int) -> Exit:
        self._set(self._searches.pause_at, work)
        self._set(self._searches.state.work_limit, work + _LONGEST_STEP)
        return Exit(self._memory.run(task))

    @property
    def positions(self) -> int:
        return self._get(self._searches.table.count)

    @property
    def bytes_used(self) -> int:
        return self._get(self._searches.table.used) * self._arena.itemsize + self._entries.nbytes

    def explore(self) -> None:
        """Stores every position that play can reach."""
        for task in (Task.SET_UP, Task.STORE_ROOT, Task.EXPLORE):
            self._run(task)

    def peak(self, gauge: int, upward: bool) -> Bound:
        """The highest reading so far, or else the lowest one negated."""
        reading = int(self._memory[self._searches.steps.peaks][peak_index(gauge, upward)])
        return -INFINITY if reading == _NO_READING else reading

    def cycle_inside(self, step: str | None) -> list[int]:
        """Positions that lead each to the next, and the last to the first. Empty if there are none.

        If a `step` is given, play must stay inside it. Only after `explore` has finished.
        """
        searches = self._searches
        if not self._get(searches.leads_back):
            return []
        self._bar_outside(step)
        self._run(Task.CLEAR_MARKS)
        if self._run(Task.FIND_CYCLE) is Exit.FINISHED:
            return []
        stack = self._arena[self._get(searches.table.used) :][: self._get(searches.depth)]
        path = (stack[stack >= ON_PATH] - ON_PATH).tolist()
        return list(path[path.index(stack[-1]) :])

    def _bar_outside(self, step: str | None) -> None:
        self._memory[self._searches.steps.barred][:] = [
            step is not None and isinstance(node, ir.Head) and step not in node.steps
            for node in self._reduction.program.nodes
        ]

    # ---- Games. The interpreter replays these, so no verdict rests on what follows.

    def steps_to_peak(self, gauge: int, upward: bool) -> Iterator[Step]:
        """As few as there can be, to the `peak`."""
        searches, index = self._searches, peak_index(gauge, upward)
        peaks, origins = self._memory[searches.steps.peaks], self._memory[searches.steps.peak_origins]
        kept = peaks.copy(), origins.copy()
        try:
            yield from self._steps_to(int(origins[index]))
            self._set(searches.goal_peak, index)
            self._set(searches.goal_reading, peaks[index])
            peaks[index] = _NO_READING
            yield self._follow(0)
        finally:
            peaks[:], origins[:] = kept

    def steps_round(self, cycle: Sequence[int], step: str, laps: int) -> Iterator[Step]:
        """To the cycle's position that is nearest the start, and then round it."""
        entry = cycle.index(min(cycle)) + 1
        yield from self._steps_to(min(cycle))
        self._bar_outside(step)
        yield from map(self._follow, [*cycle[entry:], *cycle[:entry]] * laps)

    def _steps_to(self, position: int) -> Iterator[Step]:
        path = []
        while position != ROOT:
            path.append(position)
            position = int(self._arena[position + PARENT])
            if len(path) > MAX_STEPS:
                raise Incomplete
        self._bar_outside(None)
        self._run(Task.SET_UP)
        return map(self._follow, reversed(path))

    def _follow(self, goal: int) -> Step:
        searches, state, memory = self._searches, self._searches.state, self._memory
        node = self._reduction.program.nodes[self._reduction.stops[self._get(searches.steps.stop)]]
        self._on_pause()
        self._set(searches.goal, goal)
        self._set(state.work, 0)
        if self._run_until(Task.FOLLOW, self._work) is not Exit.FINISHED:
            raise Incomplete
        shuffled = memory[state.shuffled][: self._get(state.shuffled_count)].tolist()
        swaps = memory[state.swaps][: self._get(state.swaps_count)].reshape(-1, 2).tolist()
        move = self._get(searches.steps.move)
        return Step(shuffled if isinstance(node, ir.Shuffle) else None, swaps, None if move < 0 else move)
