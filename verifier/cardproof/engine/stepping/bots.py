"""The bots that a user can name. The native engine has the same two, move for move."""

from collections.abc import Sequence
from typing import Literal

from cardproof.engine.chance import Chance
from cardproof.engine.machine import Move
from cardproof.engine.stepping.state import Bot, GameState

BotName = Literal["advised", "uniform"]


def bot_named(name: BotName, luck: Chance) -> Bot:
    """A forced move draws no number."""

    def pick(state: GameState, moves: Sequence[Move]) -> Move:
        if name == "advised" and len(moves) > 1:
            moves = state.advised(moves)
        return moves[luck.below(len(moves))] if len(moves) > 1 else moves[0]

    return pick
