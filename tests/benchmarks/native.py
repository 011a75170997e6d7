"""The native engine beside OpenSpiel's C++, by CPU time on one core, and what compiling costs.

    python tests/benchmarks/native.py [--seconds S] [GAME ...]

All play uniformly random games, and none returns to Python within a game.
"whole" is OpenSpiel's `evaluate_bots` with its C++ bots, the deal included. "dealt" is its quickest loop,
`RandomRolloutEvaluator`, which cannot start before the deal and so is spared it. It refuses Cribbage.
Ours always include the deal: "engine" only plays, and "simulate" also gathers every statistic.
The mean number of moves in a game, chance apart, shows how alike the two sides' games are.
Compiling is timed apart. The sides take turns, and each counts with its best turn.
"""

import argparse
import itertools
import random
import time
from pathlib import Path
from statistics import fmean
from unittest import mock

import pyspiel

from cardproof.check.loader import load
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.simulation import batches
from cardproof.engine.simulation.outcomes import BATCH
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.files import data_folder

HEADS_UP = {
    "numPlayers": 2,
    "numRounds": 4,
    "blind": "2 1",
    "firstPlayer": "2 1 1 1",
    "numSuits": 4,
    "numRanks": 13,
    "numHoleCards": 2,
    "numBoardCards": "0 3 1 1",
}
NO_LIMIT = HEADS_UP | {"betting": "nolimit", "stack": "100 100", "bettingAbstraction": "fullgame"}
FIXED_LIMIT = HEADS_UP | {"betting": "limit", "raiseSize": "2 2 4 4", "maxRaises": "3 4 4 4"}
# Gin Rummy in which the knocker names each meld: a choice of up to ten cards in three groups, at every turn.
PLAIN_GIN = Path(__file__).parents[1] / "prove" / "large_rules" / "plain-gin.cards"
PAIRS = [
    ("hearts", {"passing": False, "deals": 1}, "hearts", {"pass_cards": False}),
    ("oh-hell", {"players": 3, "single_deal": 10}, "oh_hell", {"players": 3, "num_tricks_fixed": 10}),
    ("crazy-eights", {"players": 5}, "crazy_eights", {"players": 5}),
    ("gin-rummy", {"deals": 1}, "gin_rummy", {}),
    ("cribbage", {}, "cribbage", {}),
    ("texas-holdem", {"players": 2, "deals": 1}, "universal_poker", NO_LIMIT),
    ("texas-holdem", {"players": 2, "deals": 1, "limit": "fixed_limit"}, "universal_poker", FIXED_LIMIT),
]
COLUMNS = "whole", "dealt", "engine", "simulate", "/ whole", "/ dealt", "their moves", "our moves"
TURNS = 5
# So many rollouts in one call take about this long, whatever the game.
ROLLOUT_SECONDS = 0.01
GAMES_COUNTED = 200


def rate(play, games, seconds):
    played, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        play()
        played += games
    return played / spent


def openspiel(game):
    chance = random.Random(0)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    start = game.new_initial_state()
    # Left to chance, its Hearts passes cards even with `pass_cards` off.
    if len(start.legal_actions()) == 1:
        start.apply_action(*start.legal_actions())

    def whole():
        state = start.clone()
        pyspiel.evaluate_bots(state, bots, chance.getrandbits(30))
        return state

    def dealt():
        state = start.clone()
        while state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        return state

    moves = fmean(sum(made.player >= 0 for made in whole().full_history()) for _ in range(GAMES_COUNTED))
    if game.get_type().reward_model != pyspiel.GameType.RewardModel.TERMINAL:
        return moves, {"whole": (whole, 1)}
    rollouts = max(20, int(rate(whole, 1, 0.05) * ROLLOUT_SECONDS))
    # A search of one simulation is just the evaluator's rollouts.
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(rollouts, 0), 2, 1, 100, False, 0, False)
    states = itertools.cycle([dealt() for _ in range(100)])
    return moves, {"whole": (whole, 1), "dealt": (lambda: search.mcts_search(next(states)), rollouts)}


def compare(ours, options, theirs, parameters, seconds):
    program = lower(configure(load(ours), options=options))
    code, seeds = RandomGames(program, "uniform"), itertools.count()
    player = NativePlayer(code, MAX_STEPS)
    many = int(rate(lambda: player.play(0, 256), 256, 0.05) * seconds / TURNS) + 1
    their_moves, sides = openspiel(pyspiel.load_game(theirs, parameters))
    sides["engine"] = lambda: player.play(next(seeds), min(many, BATCH)), min(many, BATCH)
    sides["simulate"] = lambda: batches.simulate(program, many, seed=next(seeds), bot="uniform", jobs=1), many
    with mock.patch.object(batches, "RandomGames", return_value=code):
        our_moves = batches.simulate(program, 1_000, bot="uniform", jobs=1).moves.mean
        turns = [{name: rate(*side, seconds / TURNS) for name, side in sides.items()} for _ in range(TURNS)]
    rates = {name: max(turn[name] for turn in turns) for name in sides}
    cells = {name: f"{each:,.0f}" for name, each in rates.items()}
    cells |= {f"/ {name}": f"{rates['simulate'] / each:.1f}" for name, each in rates.items()}
    cells |= {"their moves": f"{their_moves:.1f}", "our moves": f"{our_moves:.1f}"}
    print_row(ours, (cells.get(column, "") for column in COLUMNS))


def print_row(title, cells):
    print(f"{title:20}{''.join(f'{cell:>12}' for cell in cells)}")


def compile_and_play(name, seconds):
    program = lower(configure(load(PLAIN_GIN if name == PLAIN_GIN.stem else name)))
    start = time.process_time()
    code = RandomGames(program, "advised")
    compiling, player = time.process_time() - start, NativePlayer(code, MAX_STEPS)
    print(f"{name:20}{compiling:12.2f}{rate(lambda: player.play(0, 512), 512, seconds / TURNS):12,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("games", nargs="*", help="all by default")
    arguments = parser.parse_args()
    paths, seconds = sorted(data_folder("rules").glob("*.cards")), arguments.seconds
    names = arguments.games or [path.stem for path in [*paths, PLAIN_GIN]]
    print_row("games a second", COLUMNS)
    for pair in PAIRS:
        if pair[0] in names:
            compare(*pair, seconds)
    print(f"\n{'default options':20}{'compile, s':>12}{'games/s':>12}")
    for name in names:
        compile_and_play(name, seconds)


if __name__ == "__main__":
    main()
