"""Holds native code to the interpreter."""

from collections import Counter

from cardproof.engine.game import Game
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.native.state import Exit
from cardproof.engine.simulation.outcomes import SEED_STRIDE, interpret


def compare(program, games, bot="advised", max_steps=300):
    """Compares each game's outcome, and its last position down to the order of the piles."""
    code, endings = RandomGames(program, bot), Counter()
    player = NativePlayer(code, max_steps)
    batch = player.play(-5, games).T.tolist()
    for index, outcome in enumerate(batch):
        seed = -5 + index * SEED_STRIDE
        endings[Exit(outcome[0]).name] += 1
        if outcome[0] != Exit.HANDED_BACK:
            assert outcome == interpret(program, code.columns, seed, bot, max_steps), f"seed {seed}"
            if index < 2:
                game = Game(program, seed, max_steps=max_steps, record_events=False)
                game.play_out(bot)
                player.play(seed, 1)
                zones = [game.machine.cards_in(zone) for zone in range(len(program.zones))]
                assert code.state.read(player.memory) == (game.machine.values, zones), f"seed {seed}"
    return endings
