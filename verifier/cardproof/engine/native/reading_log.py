"""Native code that writes down every reading of every gauge."""

from cardproof.engine.native.assembly import Function, Module, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.jit import Memory
from cardproof.engine.native.state import Exit
from cardproof.engine.simulation.readings import Readings
from cardproof.ir import program as ir

# Between games the log is emptied once it is this long, so most of its memory is never touched.
_DUE = 1 << 17
# One game that outgrows this is handed back.
_ROOM = 1 << 21


class ReadingLog:
    def __init__(self, module: Module) -> None:
        self._length, self._game, self._start = module.field(), module.field(), module.field()
        self._columns = module.field(_ROOM, 32), module.field(_ROOM, 32), module.field(_ROOM)

    def begin_game(self, f: Function, game: Value) -> None:
        f.set(self._game, game)
        f.set(self._start, f.get(self._length))

    def note(self, writer: ExpressionWriter, probe: ir.Probe) -> None:
        f = writer.f
        with writer.only_if(probe.when):
            value, length = writer.within(probe.value, probe.value.low, probe.value.high), f.get(self._length)
            writer.hand_back_if(length >= _ROOM)
            for column, entry in zip(self._columns, (f.get(self._game), probe.gauge, value), strict=True):
                f.set(column, entry, length)
            f.set(self._length, length + 1)

    def end_game(self, f: Function, status: Value) -> Value:
        """Forgets a game that did not finish. Returns whether the log is due to be emptied."""
        with f.when(status.differs(Exit.FINISHED), is_rare=True):
            f.set(self._length, f.get(self._start))
        return f.get(self._length) >= _DUE

    def empty(self, memory: Memory) -> Readings:
        length, memory[self._length][0] = int(memory[self._length][0]), 0
        return Readings(*(memory[column][:length].copy() for column in self._columns))
