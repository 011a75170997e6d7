"""Shrinks a counterexample as delta debugging does, and fits a stored game to changed rules.

Runs of moves are cut out, the longest first, and a cut is kept only if the game still replays and reaches
the same reading. So the record is a counterexample at every moment, and the budget may end the work anywhere.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from cardproof.check.declarations import DECLINE
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Move
from cardproof.engine.record import Record, dealer_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.prove.kernel.games import extreme_reading
from cardproof.syntax.diagnostics import CardproofError

# The budget, a fraction of a second; and what starting a replay costs, in moves.
_MOVES_REPLAYED, _SETTING_UP = 6_000, 10
# A whole round of turns, or two, can often go where a single move cannot.
_RUNS = (8, 4, 3, 2, 1)


def fitted(program: ir.Program, record: Record) -> Record:
    """The record, declining every extra offer that a variant makes along the way, as far as it then fits."""
    wanted = list(reversed(record.moves))
    moves: list[str] = []

    def choose(state: GameState, offered: Sequence[Move]) -> Move | None:
        if move := state.machine.find(wanted[-1], offered):
            moves.append(wanted.pop())
        elif move := state.machine.find(DECLINE, offered):
            moves.append(DECLINE)
        return move

    with suppress(CardproofError):
        for _ in islice(play(GameState(program), dealer_of(record), choose), MAX_STEPS):
            if not wanted:
                break
    return Record(record.shuffles, tuple(moves))


def shortened(program: ir.Program, record: Record, gauge: int, upward: bool, value: int) -> Record:
    """Drops runs of moves for as long as the game stays legal and still reaches `value`."""
    budget, is_shrinking = _MOVES_REPLAYED, True
    while is_shrinking:
        is_shrinking = False
        for attempt in _cuts(record):
            budget -= len(attempt.moves) + _SETTING_UP
            if budget < 0:
                return record
            reading = extreme_reading(program, attempt, gauge, upward, value)
            if reading and (reading.value >= value if upward else reading.value <= value):
                record, is_shrinking = reading.record, True
                break
    return record


def _cuts(record: Record) -> Iterator[Record]:
    moves = record.moves
    for length in _RUNS:
        for start in range(len(moves) - length + 1):
            yield Record(record.shuffles, moves[:start] + moves[start + length :])
