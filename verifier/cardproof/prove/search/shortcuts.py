"""Finds a counterexample of fewer deals, by a beam search that a slice of the long one guides.

Deals cannot just be cut out of a game: the dealer would be another, and so would whoever the cards were
meant for. But the slice names the few variables that the failure depends on, and the long game shows what
they hold when its last deal begins. Each round here plays one more deal in many ways, keeps the positions
that have come nearest to those values, and stops as soon as any deal fails the claim.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cardproof.engine.causes.moments import Moments
from cardproof.engine.causes.slicing import Variable
from cardproof.engine.machine import Move
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState
from cardproof.ir import program as ir
from cardproof.prove.kernel.games import extreme_reading
from cardproof.prove.kernel.properties import Property
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

# The budget in pauses of the machine, about a second; and the most deals tried in one round.
_PAUSES, _MOST_TRIES = 45_000, 240
_BEAM = 3
# What a variable counts for, against one that is a step nearer to the claim.
_FADING = 0.5


@dataclass(frozen=True)
class _Deal:
    """From one shuffle to the next."""

    order: tuple[int, ...]
    moves: tuple[str, ...]


def with_fewer_deals(
    program: ir.Program,
    assertion: tree.Assertion,
    prop: Property,
    record: Record,
    value: int,
    check_time: Callable[[], None],
) -> Record:
    """The record itself, unless a game with fewer shuffles is found that also reads `value`."""
    if len(record.shuffles) > 1:
        with suppress(CardproofError):
            changes = Moments(program.setup, assertion).changes_before_the_last_shuffle(record, value)
            weights: dict[int, float] = {}
            for change in changes:
                # Declared variables have the same slots whichever claims are watching.
                if isinstance(change.location, Variable):
                    slot = change.location.slot
                    weights[slot] = max(weights.get(slot, 0), _FADING**change.distance)
            found = _Search(program, prop, value, weights, check_time).shorter_than(record)
            reading = found and extreme_reading(program, found, prop.gauge, prop.upward, value)
            if reading and prop.sign * reading.value >= prop.sign * value:
                return reading.record
    return record


class _Search:
    def __init__(
        self,
        program: ir.Program,
        prop: Property,
        value: int,
        weights: Mapping[int, float],
        check_time: Callable[[], None],
    ) -> None:
        self._program, self._prop, self._value, self._weights = program, prop, value, weights
        self._check_time, self._random, self._pauses = check_time, random.Random(0), 0

    def shorter_than(self, record: Record) -> Record | None:
        start = GameState(self._program)
        opening = self._play(start, None, iter(record.moves), is_advised=False)
        if opening is None:
            return None
        deals, goal = self._deals_of(record, start, len(opening))
        usual = max(self._pauses // max(len(deals), 1), 1)
        beam = [start]
        for played in range(1, len(deals)):
            # Most games need few deals, so the early rounds get more of the budget.
            share = (_PAUSES - self._pauses) // min(len(deals) - played, 3 + played)
            reached: list[GameState] = []
            for number in range(min(share // usual, _MOST_TRIES)):
                self._check_time()
                state, turn = beam[number % len(beam)].copy(), number // len(beam)
                known = deals[-1 - turn] if turn < len(deals) else None
                goes_on = self._deal(state, known, is_advised=turn % 2 == 0)
                if self._has_failed(state):
                    return record_of(self._program, state.shuffles, state.made)
                reached += [state] if goes_on else []
            beam = sorted(reached, key=lambda state: (self._distance(state, goal), len(state.made)))[:_BEAM]
            if not beam:
                break
        return None

    def _deals_of(self, record: Record, start: GameState, moved: int) -> tuple[list[_Deal], list[int]]:
        """And the variables' values as the last of them begins."""
        state, moves, deals, goal = start.copy(), iter(record.moves[moved:]), [], start.machine.values
        for order in record.shuffles:
            goal, before = state.machine.values[:], len(state.made)
            goes_on = self._play(state, order, moves, is_advised=False)
            deals.append(_Deal(order, record.moves[before : len(state.made)]))
            if goes_on is None:
                break
        return deals, goal

    def _deal(self, state: GameState, known: _Deal | None, is_advised: bool) -> bool:
        order = state.pile
        if known and sorted(known.order) == sorted(order):
            return self._play(state, known.order, iter(known.moves), is_advised) is not None
        self._random.shuffle(order)
        return self._play(state, order, iter(()), is_advised) is not None

    def _play(
        self, state: GameState, order: Sequence[int] | None, moves: Iterator[str], is_advised: bool
    ) -> list[tuple[int, Move]] | None:
        """The moves made by the next shuffle, or None if there is none. Bots stand in for missing `moves`."""
        if order is not None:
            state.arrange(order)
        while not self._has_failed(state) and self._pauses < 2 * _PAUSES:
            self._pauses += 1
            node = state.advance()
            if isinstance(node, ir.Shuffle):
                return state.made
            if isinstance(node, ir.End | ir.Fail) or self._has_failed(state):
                break
            if isinstance(node, ir.Choose):
                legal, text = state.moves(), next(moves, None)
                move = state.machine.find(text, legal) if text and legal else None
                if legal and move is None:
                    move = self._random.choice(state.advised(legal) if is_advised else legal)
                state.choose(move)
        return None

    def _has_failed(self, state: GameState) -> bool:
        machine, gauge = state.machine, self._prop.gauge
        return (
            machine.highs[gauge] >= self._value if self._prop.upward else machine.lows[gauge] <= self._value
        )

    def _distance(self, state: GameState, goal: Sequence[int]) -> float:
        """What befell one seat may come sooner to another."""
        return min(self._way_left(state, goal, turn) for turn in range(self._program.players))

    def _way_left(self, state: GameState, goal: Sequence[int], turn: int) -> float:
        """The share of its way that each variable has yet to go, if all sat `turn` seats further on."""
        total, players = 0.0, self._program.players
        for number, weight in self._weights.items():
            slot = self._program.slots[number]
            shift = 0 if slot.owner is None else (slot.owner + turn) % players - slot.owner
            value = state.machine.values[number + shift]
            if slot.type.name == "number" and goal[number] != slot.initial:
                total += weight * abs(goal[number] - value) / abs(goal[number] - slot.initial)
            elif value != goal[number] and slot.type.name not in ("number", "player"):
                total += weight * _FADING
        return total
