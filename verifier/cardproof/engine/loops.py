"""Cycle detection: finds a position that returns, in little memory."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from cardproof.engine.machine import Machine
from cardproof.engine.positions import positions
from cardproof.engine.stepping.state import GameState
from cardproof.ir import program as ir

# Most unforced stretches are short, and are left alone.
PATIENCE = 64


@dataclass(frozen=True)
class Loop:
    """How often each step starts before the cycle, and in one turn of it."""

    lead_in: dict[str, int]
    period: dict[str, int]


class CycleFinder:
    """Brent's method: compare with a kept position, and keep a new one after twice as long each time.

    `streak` counts the heads since the search began: set it to 0 to begin again. The first `patience`,
    a power of two, are let pass. One that never `forgets` finds a long cycle sooner.
    """

    def __init__(
        self, position: Callable[[Machine], Hashable], patience: int = 1, forgets: bool = True
    ) -> None:
        self.streak = 0
        self._position, self._patience, self._forgets = position, patience, forgets
        # The streak at each kept position, by an outline that is quicker to work out.
        self._kept: dict[Hashable, dict[Hashable, int]] = {}

    def period(self, machine: Machine, keep: bool = False) -> int | None:
        """Call at each head. How many heads ago play was at this position, if that is known."""
        self.streak = streak = self.streak + 1
        if streak < self._patience:
            return None
        outline, is_due = _outline(machine), streak.bit_count() == 1
        known = self._kept.get(outline) if streak > self._patience else None
        if known and (earlier := known.get(self._position(machine))):
            return streak - earlier
        if streak == self._patience or (is_due and self._forgets):
            self._kept = {}
        if is_due or keep:
            self._kept.setdefault(outline, {})[self._position(machine)] = streak
        return None


def loop_watch() -> CycleFinder:
    """For forced play, so it must begin again at each choice and shuffle."""
    return CycleFinder(_position, PATIENCE)


def measure(start: GameState, inside: GameState) -> Loop:
    """`inside` is paused on a cycle, and `start` at a head on the unforced way there."""
    runner, outermost = _silent_copy(inside), inside.machine.at
    while True:
        runner.advance()
        outermost = min(outermost, runner.machine.at)
        if _same(runner.machine, inside.machine):
            break
    # Positions are compared where the outermost loop of the cycle starts over.
    _run_to(runner, outermost, may_stay=True)
    anchor, laps = runner.machine.copy(), 0
    while not laps or not _same(runner.machine, anchor):
        _run_to(runner, outermost)
        laps += 1
    behind = _silent_copy(start)
    _run_to(behind, outermost, may_stay=True)
    ahead = behind.copy()
    for _ in range(laps):
        _run_to(ahead, outermost)
    while not _same(behind.machine, ahead.machine):
        _run_to(behind, outermost)
        _run_to(ahead, outermost)
    lead_in = behind.machine.times
    return Loop(lead_in, {step: times - lead_in[step] for step, times in ahead.machine.times.items()})


def _silent_copy(state: GameState) -> GameState:
    twin = state.copy()
    twin.machine.events = None
    return twin


def _run_to(state: GameState, head: int, may_stay: bool = False) -> None:
    while not (may_stay and state.machine.at == head):
        node, may_stay = state.advance(), True
        assert isinstance(node, ir.Head)


def _outline(machine: Machine) -> Hashable:
    return machine.at, tuple(map(int.bit_count, machine.masks))


def _position(machine: Machine) -> Hashable:
    return positions(machine.program).up_to_alike_cards(machine)


def _same(a: Machine, b: Machine) -> bool:
    return _outline(a) == _outline(b) and _position(a) == _position(b)
