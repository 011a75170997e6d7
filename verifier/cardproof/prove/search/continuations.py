"""Plays on at random from the start of a game that another search has found."""

import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from cardproof.engine.machine import Move
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Bound
from cardproof.prove.kernel.properties import Property
from cardproof.syntax.diagnostics import CardproofError

# The most games, and the most pauses of the machine in each.
_GAMES, _PAUSES = 200, 300


def furthest_from(program: ir.Program, opening: Record, prop: Property) -> Record | None:
    """Of some games that start so, one that takes the property's gauge furthest."""
    best: tuple[Bound, Record | None] = -INFINITY, None
    for seed in range(_GAMES):
        best = max(best, _continued(program, opening, prop, random.Random(seed)), key=lambda found: found[0])
        if prop.target is not None and best[0] >= prop.sign * prop.target:
            break
    return best[1]


def _continued(
    program: ir.Program, opening: Record, prop: Property, chance: random.Random
) -> tuple[Bound, Record]:
    shuffles: list[tuple[int, ...]] = []
    made: list[tuple[int, Move]] = []

    def shuffle(pile: list[int]) -> tuple[int, ...]:
        given = opening.shuffles[len(shuffles) : len(shuffles) + 1]
        fits = given and sorted(given[0]) == sorted(pile)
        shuffles.append(given[0] if fits else tuple(chance.sample(pile, len(pile))))
        return shuffles[-1]

    def choose(state: GameState, moves: Sequence[Move]) -> Move:
        given = opening.moves[len(made) : len(made) + 1]
        same = [move for move in moves if state.machine.write(move) in given] if given else []
        made.append((state.machine.at, chance.choice(same or moves)))
        return made[-1][1]

    state = GameState(program)
    with suppress(CardproofError):
        for _ in islice(play(state, shuffle, choose), _PAUSES):
            pass
    readings = state.machine.highs if prop.upward else state.machine.lows
    return prop.sign * readings[prop.gauge], record_of(program, shuffles, made)
