"""Finds a position that returns with no choice or shuffle in between, in constant memory."""

from collections.abc import Hashable
from dataclasses import dataclass

from cardproof.engine.machine import Machine
from cardproof.engine.positions import positions
from cardproof.ir import program as ir

# Most unforced stretches are short, and are left alone.
PATIENCE = 64


@dataclass(frozen=True)
class Loop:
    """How often each step starts before the cycle, and in one turn of it."""

    lead_in: dict[str, int]
    period: dict[str, int]


class LoopWatch:
    """Brent's method: compare with one kept position, and keep a new one after twice as long each time."""

    def __init__(self) -> None:
        self.quiet = 0
        self._outline: Hashable = None
        self._position: Hashable = None

    def has_returned(self, machine: Machine) -> bool:
        """Call at each head, and set `quiet` to 0 at each choice and shuffle."""
        self.quiet = quiet = self.quiet + 1
        if quiet < PATIENCE:
            return False
        outline = _outline(machine)
        if quiet > PATIENCE and outline == self._outline and _position(machine) == self._position:
            return True
        if quiet & (quiet - 1) == 0:
            self._outline, self._position = outline, _position(machine)
        return False


def measure(start: Machine, inside: Machine) -> Loop:
    """`inside` is paused on a cycle, and `start` at a head on the unforced way there."""
    runner, outermost = inside.copy(), inside.at
    runner.events = None
    while True:
        runner.run()
        outermost = min(outermost, runner.at)
        if _same(runner, inside):
            break
    # Positions are compared where the outermost loop of the cycle starts over.
    _run_to(runner, outermost, may_stay=True)
    anchor, laps = runner.copy(), 0
    while not laps or not _same(runner, anchor):
        _run_to(runner, outermost)
        laps += 1
    behind = start.copy()
    behind.events = None
    _run_to(behind, outermost, may_stay=True)
    ahead = behind.copy()
    for _ in range(laps):
        _run_to(ahead, outermost)
    while not _same(behind, ahead):
        _run_to(behind, outermost)
        _run_to(ahead, outermost)
    counters = start.program.counters
    lead_in = {step: behind.values[slot] for step, slot in counters.items()}
    return Loop(lead_in, {step: ahead.values[slot] - lead_in[step] for step, slot in counters.items()})


def _run_to(machine: Machine, head: int, may_stay: bool = False) -> None:
    while not (may_stay and machine.at == head):
        node, may_stay = machine.run(), True
        assert isinstance(node, ir.Head)


def _outline(machine: Machine) -> Hashable:
    return machine.at, tuple(map(int.bit_count, machine.masks))


def _position(machine: Machine) -> Hashable:
    return positions(machine.program).up_to_alike_cards(machine)


def _same(a: Machine, b: Machine) -> bool:
    return _outline(a) == _outline(b) and _position(a) == _position(b)
