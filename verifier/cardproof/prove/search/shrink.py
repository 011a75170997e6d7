"""Shrinks a counterexample as delta debugging does, and fits a stored game to changed rules.

Runs of moves are cut out, the longest first, and a cut is kept only if the game still replays and reaches
the same reading. So the record is a counterexample at every moment, and the budget may end the work anywhere.
"""

from collections.abc import Iterator

from cardproof.check.declarations import DECLINE
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine, read_move
from cardproof.engine.record import Record
from cardproof.ir import program as ir
from cardproof.prove.kernel.games import extreme_reading
from cardproof.syntax.diagnostics import CardproofError

# The budget, a fraction of a second; and what starting a replay costs, in moves.
_MOVES_REPLAYED, _SETTING_UP = 6_000, 10
# A whole round of turns, or two, can often go where a single move cannot.
_RUNS = (8, 4, 3, 2, 1)


class _NoShuffleLeft(Exception):
    pass


def fitted(program: ir.Program, record: Record) -> Record:
    """The record, declining every extra offer that a variant makes along the way, as far as it then fits."""
    shuffles, wanted = iter(record.shuffles), list(reversed(record.moves))
    moves: list[str] = []

    def shuffle(pile: list[int]) -> list[int]:
        order = next(shuffles, None)
        if order is None or sorted(order) != sorted(pile):
            raise _NoShuffleLeft
        return list(order)

    machine = Machine(program, shuffle)
    try:
        for _ in range(MAX_STEPS):
            node = machine.run() if wanted else None
            if isinstance(node, ir.Choose):
                legal = {machine.write(move): move for move in machine.moves()}
                text = read_move(program, wanted[-1], legal)
                if text is None and DECLINE not in legal:
                    break
                moves.append(wanted.pop() if text else DECLINE)
                machine.choose(legal[text or DECLINE])
            elif not isinstance(node, ir.Head):
                break
    except (_NoShuffleLeft, CardproofError):
        pass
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
