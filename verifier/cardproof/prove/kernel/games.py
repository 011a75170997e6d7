"""Checks games by replaying them from the deal."""

from dataclasses import dataclass

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.loops import CycleFinder, Loop, loop_watch
from cardproof.engine.machine import Machine
from cardproof.engine.positions import positions
from cardproof.engine.record import Misfit, Record, Replay
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import CardproofError

_LONGEST_CYCLE = 20 * MAX_STEPS
# How many heads past the first repeat to look for one at an outer loop, which reads better.
_LOOK_AHEAD = 50


@dataclass(frozen=True)
class Reading:
    """`machine` is as it was when the probe at `node` read `value`; `record` goes just that far."""

    value: int
    node: int
    machine: Machine
    record: Record


@dataclass(frozen=True)
class Repeat:
    """The game is at the same position after `start` events and after `end`, and so need never end."""

    record: Record
    loop: Loop
    head: int
    start: int
    end: int
    needs_luck: bool
    needs_players: bool
    needs_draws: bool

    @property
    def needs_chance(self) -> bool:
        """If not, the game up to here has some probability, and so the chance of ending is below 1."""
        return self.needs_luck or self.needs_draws


class _Enough(Exception):
    pass


def extreme_reading(
    program: ir.Program,
    record: Record,
    gauge: int,
    upward: bool,
    enough: int | None,
    with_events: bool = False,
) -> Reading | None:
    """The highest (or lowest) reading, or the first that is `enough`. None if the record is no game."""
    replay = Replay(program, record, with_events)
    sign = 1 if upward else -1
    found: list[Reading] = []

    def note(node: int, own: int, value: int) -> None:
        if own == gauge and (not found or sign * value > sign * found[0].value):
            found[:] = [Reading(value, node, replay.machine.copy(), replay.used)]
            if enough is not None and sign * value >= sign * enough:
                raise _Enough

    replay.machine.on_reading = note
    watch = loop_watch()
    try:
        for node in replay:
            if replay.steps > MAX_STEPS + len(record.moves):
                break
            if not isinstance(node, ir.Head) or replay.shuffles_used < len(record.shuffles):
                watch.streak = 0
            elif enough is None and watch.period(replay.machine):
                break
    except _Enough:
        pass
    except (Misfit, CardproofError):
        return None
    return found[0] if found else None


def find_repeat(program: ir.Program, record: Record, step: str, with_events: bool = False) -> Repeat | None:
    """The first return to a position without leaving `step`. All live state must be equal, card for card."""
    try:
        period = _period(program, record, step)
        return _first_repeat(program, record, step, period, with_events) if period else None
    except (Misfit, CardproofError):
        return None


def _is_inside(node: ir.Node, step: str) -> bool:
    return isinstance(node, ir.Head) and step in node.steps


def _period(program: ir.Program, record: Record, step: str) -> int | None:
    """Every position is kept while the record lasts; after that, ever fewer."""
    replay, finder = Replay(program, record), CycleFinder(positions(program).exact, forgets=False)
    is_forced = False
    for node in replay:
        if not isinstance(node, ir.Head):
            continue
        if not _is_inside(node, step):
            finder.streak = 0
        elif period := finder.period(replay.machine, keep=not is_forced and replay.steps < MAX_STEPS):
            return period
        is_forced = (replay.moves_used, replay.shuffles_used) == (len(record.moves), len(record.shuffles))
        if replay.steps > _LONGEST_CYCLE:
            break
    return None


def _first_repeat(
    program: ir.Program, record: Record, step: str, period: int, with_events: bool
) -> Repeat | None:
    """Replays the game twice, `period` heads apart, until the two agree at the cycle's outermost loop."""
    exact = positions(program).exact
    behind, ahead = Replay(program, record, with_events), Replay(program, record, with_events)
    trailing = (node for node in behind if isinstance(node, ir.Head))
    last_outside = 0
    best: Repeat | None = None
    first_match = 0
    for node in ahead:
        if not isinstance(node, ir.Head):
            continue
        last_outside = last_outside if _is_inside(node, step) else ahead.steps
        if ahead.steps <= period:
            continue
        next(trailing)
        is_further_out = best is None or ahead.machine.at < best.head
        if last_outside < behind.steps and is_further_out and exact(behind.machine) == exact(ahead.machine):
            best, first_match = _repeat(behind, ahead), first_match or ahead.steps
        if best and ahead.steps >= first_match + min(period, _LOOK_AHEAD):
            break
    return best


def _repeat(behind: Replay, ahead: Replay) -> Repeat:
    counters = behind.machine.program.counters.items()
    lead_in = {name: behind.machine.values[slot] for name, slot in counters}
    period = {name: ahead.machine.values[slot] - lead_in[name] for name, slot in counters}
    shuffled = ahead.record.shuffles[behind.shuffles_used : ahead.shuffles_used]
    return Repeat(
        record=ahead.used,
        loop=Loop(lead_in, period),
        head=ahead.machine.at,
        start=len(behind.machine.events or ()),
        end=len(ahead.machine.events or ()),
        needs_luck=any(len(order) > 1 for order in shuffled),
        needs_players=ahead.free_choices > behind.free_choices,
        needs_draws=ahead.free_draws > behind.free_draws,
    )
