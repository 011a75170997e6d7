"""Finds short cycles by play with memoryless strategies.

Random players drift towards the end of a game, even where they could put it off for ever. Players who always
do the same in the same position do not: their game either ends or repeats.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from math import ceil

from cardproof.engine.machine import Move
from cardproof.engine.positions import positions
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.prove.search.cost_watch import CostWatch
from cardproof.syntax.diagnostics import CardproofError

# Of more moves than this, the players know only an evenly spread sample.
_MOST_WEIGHED = 500
# Longer cycles, and those that take rarer habits, are left to annealing.
_GAMES, _LONGEST_GAME = 8, 40


@lru_cache(maxsize=8)
def short_cycle(program: ir.Program, step: str) -> Record | None:
    """A game that comes back to a position without leaving `step`."""
    watch = CostWatch()
    games = (_habitual_game(program, step, random.Random(seed), watch) for seed in range(_GAMES))
    return next(filter(None, games), None)


def _habitual_game(program: ir.Program, step: str, chance: random.Random, watch: CostWatch) -> Record | None:
    """All players share a liking for each action, and within an action for each move."""
    likings: dict[Hashable, float] = defaultdict(chance.random)

    def favourite(state: GameState, moves: Sequence[Move]) -> Move:
        offers = state.machine.choice.offers
        weighed = moves[:: ceil(len(moves) / _MOST_WEIGHED)]
        return max(weighed, key=lambda move: (likings[offers[move[0]].action], likings[move]))

    state, seen = GameState(program), set[Hashable]()
    game = play(state, lambda pile: chance.sample(pile, len(pile)), favourite)
    pauses = takewhile(lambda _: not watch.is_too_costly(), game)
    with suppress(CardproofError):
        for head in islice((node for node in pauses if isinstance(node, ir.Head)), _LONGEST_GAME):
            if step not in head.steps:
                seen.clear()
            elif (position := positions(program).exact(state.machine)) in seen:
                return record_of(program, state.shuffles, state.made)
            else:
                seen.add(position)
    return None
