"""What a simulation notes of each game, and how the interpreter finds it out."""

from collections import Counter
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.game import Game
from cardproof.engine.native.state import Exit
from cardproof.engine.simulation.readings import Log, LoggedGame
from cardproof.engine.stepping.bots import BotName
from cardproof.ir import program as ir
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import Code, error

BATCH = 4_096
# Game i is played from `seed + i * SEED_STRIDE`, so that runs from nearby seeds share no games.
SEED_STRIDE = 1_000_003

# Indexed by one of the `Columns`, and then by game.
Outcomes = NDArray[np.int64]


class Columns:
    """`STATUS` is an `Exit`, `WINNERS` has a bit for each seat, and `FAILURE` is the index of a `Fail`."""

    STATUS, STEPS, WINNERS, FAILURE = range(4)

    def __init__(self, program: ir.Program) -> None:
        offers = (offer for node in program.nodes if isinstance(node, ir.Choose) for offer in node.offers)
        duties = dict.fromkeys(duty.rule for offer in offers for duty in offer.duties)
        numbers = count(self.FAILURE + 1)
        self.times = {step: next(numbers) for step in program.counters}
        self.duties = {duty: next(numbers) for duty in duties}
        self.scores = [next(numbers) for _ in program.scores or ()]
        self.count = next(numbers)


def interpret(
    program: ir.Program, columns: Columns, seed: int, bot: BotName, max_steps: int, log: Log | None = None
) -> list[int]:
    """A `log` gets every reading of the game."""
    if log is None:
        game = Game(program, seed, max_steps=max_steps, record_events=False)
    else:
        game = LoggedGame(program, seed, max_steps, log)
    narrowed: Counter[str] = Counter()
    while game.status == "playing":
        if any(offer.duties for offer in game.machine.choice.offers):
            narrowed.update(game.machine.duties_that_bind())
        game.play_bot(bot)
    scores = (game.status == "finished" and game.scores) or [0] * len(columns.scores)
    if any(abs(score) > limits.LARGEST_NUMBER for score in scores):
        hint = f"the limit is {limits.LARGEST_NUMBER:,}"
        raise error(Code.LIMIT, "a score has grown too large", program.nodes[game.machine.at].span, hint)
    return [
        Exit[game.status.upper()],
        game.steps,
        sum(1 << seat for seat in game.winners),
        game.machine.at if game.failure else 0,
        *game.times.values(),
        *(narrowed[duty] for duty in columns.duties),
        *scores,
    ]
