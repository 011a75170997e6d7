"""Weighs every position of a small race, as a Markov decision process.

The masses are first worked out for players who always make their first move. Other play gives the same
probability if each other move changes the masses only in that same proportion, and if the players cannot
hold a game up for ever where a reading was still to be expected out of proportion.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction

from cardproof.engine.machine import Move
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.state import Draw, Pause
from cardproof.ir import program as ir
from cardproof.prove.kernel.odds.race import GaveUp, Mass, Race

MOST_STEPS = 400_000
HIT, _MISS, _NO_READING = -1, -2, -3
_NOTHING = Mass(Fraction(0), Fraction(0))
_AT_THE_END = {
    HIT: Mass(Fraction(1), Fraction(1)),
    _MISS: Mass(Fraction(1), Fraction(0)),
    _NO_READING: _NOTHING,
}
# The probability of each next position.
Row = dict[int, Fraction]


def weigh(race: Race, steps: int, on_pause: Callable[[], None]) -> Fraction | None:
    """None if no game takes a reading."""
    graph = _Graph(race, min(steps, MOST_STEPS), on_pause)
    masses = solved(graph.rows, on_pause)
    changes = [
        (
            at,
            Mass(
                masses[option].reached - masses[position].reached, masses[option].held - masses[position].held
            ),
        )
        for position, (at, options) in graph.choices.items()
        for option in options
    ]
    # If the first moves lead to no reading, some others may.
    usual = next((mass for mass in (masses[0], *(change for _, change in changes)) if mass.reached), None)
    if usual is None:
        return None
    for at, change in changes:
        if not change.is_in_proportion_to(usual):
            raise GaveUp(at)
    for position in graph.traps() & graph.choices.keys():
        if not masses[position].is_in_proportion_to(usual):
            raise GaveUp(graph.choices[position][0])
    return usual.held / usual.reached


class _Graph:
    """Position 0 is the start. At one of the `choices`, the row is that of the first move."""

    def __init__(self, race: Race, steps: int, on_pause: Callable[[], None]) -> None:
        self._race, self._steps_left, self._on_pause = race, steps, on_pause
        self._numbers: dict[Hashable, int] = {}
        self._waiting: list[tuple[int, LazyState, Pause]] = []
        self.rows: list[Row] = [{}]
        self.choices: dict[int, tuple[int, list[int]]] = {}
        self.rows[0][self._next(LazyState(race.program))] = Fraction(1)
        while self._waiting:
            number, state, pause = self._waiting.pop()
            ways = [(self._next(after), weight) for after, weight in ways_on(state, pause)]
            if isinstance(pause, ir.Choose) and not pause.is_chance:
                self.choices[number] = state.machine.at, [position for position, _ in ways]
                ways = ways[:1]
            total, row = sum(weight for _, weight in ways), self.rows[number]
            for position, weight in ways:
                row[position] = row.get(position, 0) + Fraction(weight, total)

    def _next(self, state: LazyState) -> int:
        self._on_pause()
        self._steps_left -= 1
        if self._steps_left < 0:
            raise GaveUp
        pause = state.advance()
        if isinstance(pause, ir.End | ir.Fail):
            return {self._race.hit: HIT, self._race.miss: _MISS}.get(state.machine.at, _NO_READING)
        if isinstance(pause, ir.Choose) and not pause.is_chance and len(state.moves()) > 1:
            # A player may go by cards that the rules have not yet looked at.
            pause = state.next_undecided() or pause
        # A head is left by the node after it, which may be the next pause.
        key = type(pause).__name__, state.position()
        if key not in self._numbers:
            self._numbers[key] = len(self.rows)
            self._waiting.append((len(self.rows), state, pause))
            self.rows.append({})
        return self._numbers[key]

    def traps(self) -> set[int]:
        """The positions from which the players can keep a game going for ever, whatever the luck."""
        exits = {n: set(self.choices[n][1] if n in self.choices else row) for n, row in enumerate(self.rows)}
        before = defaultdict(list)
        for position, targets in exits.items():
            for target in targets:
                before[target].append(position)
        trapped, freed = set(exits), list(_AT_THE_END)
        while freed:
            target = freed.pop()
            for position in before[target]:
                exits[position].discard(target)
                if position in trapped and not (position in self.choices and exits[position]):
                    trapped.remove(position)
                    freed.append(position)
        return trapped


def ways_on(state: LazyState, pause: Pause) -> Iterator[tuple[LazyState, int]]:
    if isinstance(pause, Draw):
        for outcome in pause.outcomes:
            after = state.copy()
            after.draw(outcome)
            yield after, outcome.weight
    elif isinstance(pause, ir.Choose):
        moves: Sequence[Move | None] = state.moves()
        for move in moves or [None]:
            after = state.copy()
            after.choose(move)
            yield after, 1
    else:
        yield state, 1


def solved(chain: list[Row], on_pause: Callable[[], None]) -> dict[int, Mass]:
    """By Gaussian elimination from the last position, so that each row is left with only earlier ones."""
    rows = [dict(row) for row in chain]
    before = defaultdict(set)
    for position, row in enumerate(rows):
        for target in row:
            before[target].add(position)
    for position in reversed(range(len(rows))):
        on_pause()
        staying = rows[position].pop(position, 0)
        row = rows[position] = {target: share / (1 - staying) for target, share in rows[position].items()}
        for earlier in before.pop(position, ()):
            if earlier < position:
                own = rows[earlier].pop(position)
                # What stays here for ever takes no reading.
                for target, share in (row or {_NO_READING: Fraction(1)}).items():
                    rows[earlier][target] = rows[earlier].get(target, 0) + own * share
                    before[target].add(earlier)
    masses = dict(_AT_THE_END)
    for position, row in enumerate(rows):
        reached = sum((share * masses[target].reached for target, share in row.items()), Fraction(0))
        held = sum((share * masses[target].held for target, share in row.items()), Fraction(0))
        masses[position] = Mass(reached, held)
    return masses
