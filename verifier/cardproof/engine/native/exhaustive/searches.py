"""Writes the searches over the graph of positions: breadth first for readings, then depth first for cycles.

The *arena* holds each position once, in the order found, so it is also the breadth-first queue. A position is
known by its offset there. A table with open addressing finds it by its key, and whole keys are compared.
Each search keeps its progress in memory: after `Exit.STOPPED`, running it again goes on where it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from cardproof.engine import chance
from cardproof.engine.native.assembly import WORD, Function, Place, Value
from cardproof.engine.native.exhaustive.packing import CELL, Packing
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.steps import Steps
from cardproof.engine.native.state import Exit

# The cells of a position: the one it was first reached from, its mark, the length of its key, and the key.
PARENT, HEADER, KEY = range(3)
_MARK_BITS = 2
# The first position. Offset 0 stands for none.
ROOT = 1
# On the stack, a position whose successors lie above it.
ON_PATH = 1 << CELL - 1
# What a step counts for, beside the rounds of long loops in its expressions.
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
        self._packing, field = Packing(reduction, steps), self.module.field
        self.arena_address, self.arena_size, self.used = field(), field(), field()
        self.table_address, self.table_mask = field(), field()
        self.count, self.most = field(), field()
        # Whether some step leads to a position that is no later in the arena. If not, there is no cycle.
        self.leads_back = field()
        self._cursor, self.depth = field(), field()
        # What to follow: a step to this position, or failing that one that raises this peak to this reading.
        self.goal, self.goal_peak, self.goal_reading = field(), field(), field()
        self._saved = field(self.state.position_size // 8)
        self.key_cells = self._packing.key.count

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

    def _arena(self, f: Function) -> Place:
        return f.pointed_to(f.get(self.arena_address), CELL)

    def _set_up(self, f: Function) -> None:
        self.state.prepare(f)
        self.state.reset(f)
        for place in (self.state.loose, self.state.tape_length, self.steps.stop):
            f.set(place, 0)

    def _store_root(self, f: Function) -> Value:
        f.set(self.used, ROOT)
        f.set(self._cursor, ROOT)
        return f.select(self._store(f), Exit.FINISHED, Exit.HANDED_BACK)

    # ---- Stored positions

    def _has_key(self, f: Function, position: Value, length: Value) -> Value:
        """Whether the position's key is the one that was last packed."""

        def write(f: Function, position: Value, length: Value) -> int:
            arena = self._arena(f)
            f.give_if((f.get(arena, position + HEADER) >> _MARK_BITS).differs(length), 0, False)
            with f.each_below(length) as cell:
                f.give_if(f.get(arena, position + KEY + cell).differs(f.get(self._packing.key, cell)), 0)
            return 1

        return f.call(self.state.helper("has_key", [WORD, WORD], write), position, length).truth

    def _store(self, f: Function) -> Value:
        """The position in play, stored now if it is new; or 0 if there is no room for it."""

        def write(f: Function) -> Value:
            key, length, mixed = self._packing.key, self._packing.pack(f), f.variable(0)
            f.give_if(length.equals(0), 0)
            with f.each_below(length) as cell:
                product = (f.get(mixed) ^ f.get(key, cell)) * chance.GAMMA
                f.set(mixed, product ^ product >> CELL)
            hashed = f.get(mixed) * chance.MIXERS[0]
            # An entry has the position in its lower half, and in its upper a tag that spares most comparing.
            table, index, tag = (
                f.pointed_to(f.get(self.table_address), WORD),
                f.variable(hashed >> CELL),
                hashed << CELL,
            )

            def entry() -> Value:
                return f.get(table, f.get(index) & f.get(self.table_mask))

            with f.loop(entry):
                found = entry() ^ tag
                with f.when((found >> CELL).equals(0)):
                    f.give_if(self._has_key(f, found, length), found, False)
                f.increase(index)
            position, arena = f.get(self.used), self._arena(f)
            end = position + KEY + length
            f.give_if((f.get(self.count) >= f.get(self.most)) | (end >= f.get(self.arena_size)), 0)
            f.set(table, tag | position, f.get(index) & f.get(self.table_mask))
            f.set(arena, f.get(self.steps.origin), position + PARENT)
            f.set(arena, length << _MARK_BITS, position + HEADER)
            with f.each_below(length) as cell:
                f.set(arena, f.get(key, cell), position + KEY + cell)
            f.set(self.used, end)
            f.increase(self.count)
            return position

        return f.call(self.state.helper("store", [], write))

    def _load(self, f: Function, position: Value) -> None:
        def write(f: Function, position: Value) -> None:
            f.set(self.steps.origin, position)
            self._packing.unpack(f, self._arena(f), position + KEY)

        f.call(self.state.helper("load", [WORD], write), position)

    def _move_on(self, f: Function) -> None:
        header = f.get(self._arena(f), f.get(self._cursor) + HEADER)
        f.increase(self._cursor, (header >> _MARK_BITS) + KEY)

    @contextmanager
    def _each_step(self, f: Function) -> Iterator[Value]:
        """Plays each step from the position in play, and gives whether it has come to a stop."""
        state, goes_on = self.state, f.variable(1)
        loose, stop = f.get(state.loose), f.get(self.steps.stop)
        f.copy(self._saved, state.slots, state.position_size)
        with f.loop(lambda: f.get(goes_on)):
            state.spend(f, STEP_WORK)
            outcome = f.call(self.steps.play)
            f.give_if(outcome.equals(Exit.STOPPED) | outcome.equals(Exit.HANDED_BACK), outcome)
            yield outcome.equals(Exit.GO_ON)
            f.set(goes_on, state.next_tape(f))
            with f.when(f.get(goes_on)):
                f.copy(state.slots, self._saved, state.position_size)
                f.set(state.loose, loose)
                f.set(self.steps.stop, stop)

    @contextmanager
    def _each_successor(self, f: Function, position: Value) -> Iterator[Value]:
        self._load(f, position)
        with self._each_step(f) as has_stopped, f.when(has_stopped):
            successor = self._store(f)
            f.give_if(successor.equals(0), Exit.HANDED_BACK)
            yield successor

    # ---- Breadth first

    def _explore(self, f: Function) -> int:
        with f.loop(lambda: f.get(self._cursor) < f.get(self.used)):
            position = f.get(self._cursor)
            with self._each_successor(f, position) as successor:
                f.set(self.leads_back, f.get(self.leads_back) | (successor <= position))
            self._move_on(f)
        return Exit.FINISHED

    # ---- Depth first. The stack lies in the arena, behind the positions.

    def _mark_of(self, f: Function, position: Value) -> Value:
        return f.get(self._arena(f), position + HEADER) & (1 << _MARK_BITS) - 1

    def _mark(self, f: Function, position: Value, mark: _Mark) -> None:
        header = f.get(self._arena(f), position + HEADER)
        f.set(self._arena(f), header >> _MARK_BITS << _MARK_BITS | mark, position + HEADER)

    def _push(self, f: Function, entry: Value) -> None:
        top = f.get(self.used) + f.get(self.depth)
        f.give_if(top >= f.get(self.arena_size), Exit.HANDED_BACK)
        f.set(self._arena(f), entry, top)
        f.increase(self.depth)

    def _clear_marks(self, f: Function) -> None:
        f.set(self._cursor, ROOT)
        with f.loop(lambda: f.get(self._cursor) < f.get(self.used)):
            self._mark(f, f.get(self._cursor), _Mark.UNSEEN)
            self._move_on(f)
        f.set(self._cursor, ROOT)
        for place in (self.depth, self.steps.origin, self.state.tape_length):
            f.set(place, 0)

    def _find_cycle(self, f: Function) -> int:
        """A step to an open position closes a cycle. That gives `Exit.LOOPS`, with it on the stack."""
        origin = self.steps.origin
        with f.loop(lambda: (f.get(self._cursor) < f.get(self.used)) | f.get(self.depth).truth):
            with f.when(f.get(origin).equals(0)):
                self._open_next(f)
            with f.when(f.get(origin)), self._each_successor(f, f.get(origin)) as successor:
                mark = self._mark_of(f, successor)
                with f.when(mark.differs(_Mark.DONE)):
                    self._push(f, successor)
                f.give_if(mark.equals(_Mark.OPEN), Exit.LOOPS)
            f.set(origin, 0)
        return Exit.FINISHED

    def _open_next(self, f: Function) -> None:
        """Takes one entry off the stack. If that is a position not yet seen, it becomes the origin."""
        with f.when(f.get(self.depth).equals(0)):
            self._push(f, f.get(self._cursor))
            self._move_on(f)
        entry = f.get(self._arena(f), f.get(self.used) + f.increase(self.depth, -1))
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
                f.give_if(self._has_key(f, goal, self._packing.pack(f)), Exit.FINISHED)
            peak = f.get(self.steps.peaks, f.get(self.goal_peak))
            f.give_if(goal.equals(0) & (peak >= f.get(self.goal_reading)), Exit.FINISHED)
        return Exit.HANDED_BACK
