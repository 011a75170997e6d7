"""Writes the searches over the graph of positions: breadth first for readings, then depth first for cycles.

Positions are stored in the order found, so they are their own breadth-first queue.
Each search keeps its progress in memory: after `Exit.STOPPED`, running it again goes on where it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from cardproof.engine.native.assembly import WORD, Function, Operand, Value
from cardproof.engine.native.exhaustive.packing import CELL
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.steps import Steps
from cardproof.engine.native.exhaustive.table import HEADER, MARK_BITS, ROOT, ROWS, PositionTable
from cardproof.engine.native.state import Exit

# On the stack, a position whose successors lie above it.
ON_PATH = 1 << CELL - 1
# What a step counts for, beside the cards that it decides and the rounds of its long loops.
STEP_WORK = 32


class Task(IntEnum):
    SET_UP = 0
    STORE_ROOT = 1
    EXPLORE = 2
    CLEAR_MARKS = 3
    FIND_CYCLE = 4
    FOLLOW = 5


class _Mark(IntEnum):
    UNSEEN = 0
    OPEN = 1
    DONE = 2


class Searches:
    """`run` does a `Task`. `Exit.HANDED_BACK` means that it cannot be finished."""

    def __init__(self, reduction: Reduction) -> None:
        self.steps = steps = Steps(reduction)
        self.state, self.module = steps.state, steps.module
        self.table, field = PositionTable(reduction, steps), self.module.field
        # Whether some step leads to a position that is no later in the arena. If not, there is no cycle.
        self.leads_back = field()
        self._cursor, self._waiting, self.depth = field(), field(), field()
        # What to follow: a step to this position, or failing that one that raises this peak to this reading.
        self.goal, self.goal_peak, self.goal_reading = field(), field(), field()
        # How much work may be done before a pause, which comes between two steps.
        self.pause_at = field()
        self._saved = field(self.state.position_size // 8)

        f = Function(self.module, "run", [WORD], is_entry=True)
        for task, write in {
            Task.SET_UP: self._set_up,
            Task.STORE_ROOT: self._store_root,
            Task.EXPLORE: self._explore,
            Task.CLEAR_MARKS: self._clear_marks,
            Task.FIND_CYCLE: self._find_cycle,
            Task.FOLLOW: self._follow,
        }.items():
            with f.when(f.parameters[0].equals(task)):
                f.finish(f.call(self.state.helper(task.name, [], write)))

    def _set_up(self, f: Function) -> None:
        self.state.prepare(f)
        self.state.reset(f)
        for place in (self.state.loose, self.state.tape_length, self.steps.stop):
            f.set(place, 0)

    def _store_in_play(self, f: Function) -> Value:
        f.give_if(~self.table.pack(f, 0), Exit.HANDED_BACK)
        return self._store(f, 0)

    def _store(self, f: Function, row: Operand) -> Value:
        position = self.table.store(f, row)
        f.give_if(position.equals(0), Exit.HANDED_BACK)
        return position

    def _store_root(self, f: Function) -> int:
        f.set(self.table.used, ROOT)
        f.set(self._cursor, self._store_in_play(f))
        return Exit.FINISHED

    def _has_more(self, f: Function) -> Value:
        return f.get(self._cursor) < f.get(self.table.used)

    def _move_on(self, f: Function) -> None:
        f.set(self._cursor, self.table.after(f, f.get(self._cursor)))

    @contextmanager
    def _each_step(self, f: Function) -> Iterator[Value]:
        """Plays each step from the position in play, and gives whether it has come to a stop."""
        state, goes_on = self.state, f.variable(1)
        loose, stop = f.get(state.loose), f.get(self.steps.stop)
        f.copy(self._saved, state.slots, state.position_size)
        with f.loop(lambda: f.get(goes_on)):
            f.give_if(f.get(state.work) >= f.get(self.pause_at), Exit.STOPPED)
            f.increase(state.work, STEP_WORK)
            outcome = f.call(self.steps.play)
            f.give_if(outcome.equals(Exit.STOPPED) | outcome.equals(Exit.HANDED_BACK), Exit.HANDED_BACK)
            yield outcome.equals(Exit.GO_ON)
            f.set(goes_on, state.next_tape(f))
            with f.when(f.get(goes_on)):
                f.copy(state.slots, self._saved, state.position_size)
                f.set(state.loose, loose)
                f.set(self.steps.stop, stop)

    # ---- Breadth first

    def _explore(self, f: Function) -> int:
        with f.loop(lambda: self._has_more(f)):
            self.table.load(f, f.get(self._cursor))
            with self._each_step(f) as has_stopped, f.when(has_stopped):
                f.give_if(~self.table.pack(f, f.get(self._waiting)), Exit.HANDED_BACK)
                with f.when(f.increase(self._waiting).equals(ROWS)):
                    self._store_waiting(f)
            self._move_on(f)
            with f.when(~self._has_more(f)):
                self._store_waiting(f)
        return Exit.FINISHED

    def _store_waiting(self, f: Function) -> None:
        with f.each_below(f.get(self._waiting)) as row:
            is_back = self._store(f, row) <= f.get(self.table.origins, row)
            f.set(self.leads_back, f.get(self.leads_back) | is_back)
        f.set(self._waiting, 0)

    # ---- Depth first. The stack lies in the arena, behind the positions.

    def _mark_of(self, f: Function, position: Value) -> Value:
        return f.get(self.table.arena(f), position + HEADER) & (1 << MARK_BITS) - 1

    def _mark(self, f: Function, position: Value, mark: _Mark) -> None:
        header = f.get(self.table.arena(f), position + HEADER)
        f.set(self.table.arena(f), header >> MARK_BITS << MARK_BITS | mark, position + HEADER)

    def _push(self, f: Function, entry: Value) -> None:
        top = f.get(self.table.used) + f.get(self.depth)
        f.give_if(top >= f.get(self.table.arena_size), Exit.HANDED_BACK)
        f.set(self.table.arena(f), entry, top)
        f.increase(self.depth)

    def _clear_marks(self, f: Function) -> None:
        f.set(self._cursor, ROOT)
        with f.loop(lambda: self._has_more(f)):
            self._mark(f, f.get(self._cursor), _Mark.UNSEEN)
            self._move_on(f)
        f.set(self._cursor, ROOT)
        for place in (self.depth, self.steps.origin, self.state.tape_length):
            f.set(place, 0)

    def _find_cycle(self, f: Function) -> int:
        """A step to an open position closes a cycle. That gives `Exit.LOOPS`, with it on the stack."""
        origin = self.steps.origin
        with f.loop(lambda: self._has_more(f) | f.get(self.depth).truth):
            with f.when(f.get(origin).equals(0)):
                self._open_next(f)
            with f.when(f.get(origin)):
                self._push_successors(f, f.get(origin))
            f.set(origin, 0)
        return Exit.FINISHED

    def _push_successors(self, f: Function, position: Value) -> None:
        self.table.load(f, position)
        with self._each_step(f) as has_stopped, f.when(has_stopped):
            successor = self._store_in_play(f)
            mark = self._mark_of(f, successor)
            with f.when(mark.differs(_Mark.DONE)):
                self._push(f, successor)
            f.give_if(mark.equals(_Mark.OPEN), Exit.LOOPS)

    def _open_next(self, f: Function) -> None:
        """Takes one entry off the stack. If that is a position not yet seen, it becomes the origin."""
        with f.when(f.get(self.depth).equals(0)):
            self._push(f, f.get(self._cursor))
            self._move_on(f)
        entry = f.get(self.table.arena(f), f.get(self.table.used) + f.increase(self.depth, -1))
        position = entry & ON_PATH - 1
        with f.when(entry >= ON_PATH):
            self._mark(f, position, _Mark.DONE)
        with f.when(self._mark_of(f, position).equals(_Mark.UNSEEN)):
            self._mark(f, position, _Mark.OPEN)
            self._push(f, position | ON_PATH)
            f.set(self.steps.origin, position)

    # ---- Playing a path again, with nothing forgotten or renamed

    def _follow(self, f: Function) -> int:
        """Leaves in play the position after the step that meets the goal. It cannot go on after a stop."""
        f.set(self.state.tape_length, 0)
        goal = f.get(self.goal)
        with self._each_step(f) as has_stopped:
            with f.when(goal.truth & has_stopped):
                f.give_if(self.table.pack(f, 0) & self.table.has_key(f, goal, 0), Exit.FINISHED)
            peak = f.get(self.steps.peaks, f.get(self.goal_peak))
            f.give_if(goal.equals(0) & (peak >= f.get(self.goal_reading)), Exit.FINISHED)
        return Exit.HANDED_BACK
