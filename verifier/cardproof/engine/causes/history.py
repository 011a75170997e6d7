"""A game replayed one node at a time, with the position before each."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cardproof.engine.events import Event
from cardproof.engine.machine import Machine
from cardproof.engine.outline import outline
from cardproof.engine.record import Record
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.lower.emitter import Origin

# Each keeps a copy of the position. What happened earlier than this is not looked into.
_MOST_KEPT = 20_000


@dataclass(frozen=True)
class Run:
    """A step under way. `number` counts a repeating step's runs within its parent, and is otherwise 0."""

    mark: int
    name: str
    number: int
    start: Machine
    time: int


@dataclass(frozen=True)
class Instant:
    """The node `at` is about to run, `events` events into the game. `time` counts the nodes run so far."""

    time: int
    at: int
    machine: Machine
    events: int
    runs: tuple[Run, ...]


class History:
    """It ends with the first instant that `is_last`, or with the record."""

    def __init__(
        self,
        program: ir.Program,
        origins: list[Origin | None],
        record: Record,
        is_last: Callable[[Instant], bool],
    ) -> None:
        self.program, self._origins = program, origins
        self.events: list[Event] = []
        # For each node, the slots that it may change.
        self.written = [graph.slots_written(node) for node in program.nodes]
        pairs = zip(origins, program.nodes, strict=True)
        self._tested = {origin for origin, node in pairs if isinstance(node, ir.Branch)}
        kept: deque[Instant] = deque(maxlen=_MOST_KEPT)
        self.is_complete = False
        for instant in self._instants(record):
            kept.append(instant)
            if is_last(instant):
                self.is_complete = True
                break
        self._kept = list(kept)
        self.last = self._kept[-1]

    def node(self, instant: Instant) -> ir.Node:
        return self.program.nodes[instant.at]

    def origin(self, instant: Instant) -> Origin | None:
        return self._origins[instant.at]

    def is_tested(self, origin: Origin) -> bool:
        """A test that the table settles has no node."""
        return origin in self._tested

    def after(self, instant: Instant) -> Instant:
        return self._kept[min(instant.time + 1 - self._kept[0].time, len(self._kept) - 1)]

    def before(self, instant: Instant) -> Iterator[Instant]:
        """The latest first."""
        return map(self._kept.__getitem__, reversed(range(instant.time - self._kept[0].time)))

    def events_of(self, instant: Instant) -> list[Event]:
        return self.events[instant.events : self.after(instant).events]

    def _instants(self, record: Record) -> Iterator[Instant]:
        machine, nodes = Machine(self.program), self.program.nodes
        shuffles, moves, steps = iter(record.shuffles), iter(record.moves), outline(self.program)
        runs: tuple[Run, ...] = ()
        started: dict[int, Counter[str]] = {}
        position, time = machine.copy(), 0
        while True:
            at = machine.next
            node = nodes[at]
            runs = tuple(run for run in runs if run.mark in steps.within[at] and run.mark != at)
            if isinstance(node, ir.Mark) and node.starts:
                siblings = started.setdefault(len(runs), Counter())
                siblings[node.step] += 1
                started[len(runs) + 1] = Counter()
                runs += (
                    Run(at, node.step, siblings[node.step] if at in steps.repeating else 0, position, time),
                )
            yield Instant(time, at, position, len(self.events), runs)
            machine.events = self.events
            if isinstance(node, ir.End | ir.Fail) or not _run_one(machine, node, shuffles, moves):
                return
            machine.events, time = None, time + 1
            if not isinstance(node, ir.Mark | ir.Head | ir.Branch | ir.Probe):
                position = machine.copy()


def _run_one(
    machine: Machine, node: ir.Node, shuffles: Iterator[tuple[int, ...]], moves: Iterator[str]
) -> bool:
    """False if the record has run out."""
    if not isinstance(node, ir.Head | ir.Shuffle | ir.Choose):
        machine.step()
        return True
    machine.run()
    if isinstance(node, ir.Shuffle):
        if (order := next(shuffles, None)) is None:
            return False
        machine.arrange(order)
    elif isinstance(node, ir.Choose):
        legal = machine.moves()
        move = machine.find(next(moves, ""), legal) if legal else None
        if legal and move is None:
            return False
        machine.choose(move)
    return True
