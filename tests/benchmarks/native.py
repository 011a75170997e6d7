"""The native engine beside OpenSpiel's C++, by CPU time on one core, and what compiling costs.

    python tests/benchmarks/native.py [--seconds S]

All play uniformly random games, and none returns to Python within a game.
"whole" is OpenSpiel's `evaluate_bots` with its C++ bots, the deal included. "dealt" is its quickest loop,
`RandomRolloutEvaluator`, which cannot start before the deal and so is spared it.
Ours always include the deal: "engine" only plays, and "simulate" also gathers every statistic.
Compiling is timed apart. The sides take turns, and each counts with its best turn.
"""

import argparse
import itertools
import random
import time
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

PAIRS = [
    ("hearts", {"passing": False, "deals": 1}, "hearts", {"pass_cards": False}),
    ("oh-hell", {"players": 3, "single_deal": 10}, "oh_hell", {"players": 3, "num_tricks_fixed": 10}),
    ("crazy-eights", {"players": 5}, "crazy_eights", {"players": 5}),
]
TURNS = 5
ROLLOUTS = 200


def rate(play, games, seconds):
    played, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        play()
        played += games
    return played / spent


def openspiel(name, parameters):
    game, chance = pyspiel.load_game(name, parameters), random.Random(0)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    # A search of one simulation is just the evaluator's rollouts.
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(ROLLOUTS, 0), 2, 1, 100, False, 0, False)

    def dealt():
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        return state

    states = itertools.cycle([dealt() for _ in range(100)])
    return [
        (lambda: pyspiel.evaluate_bots(game.new_initial_state(), bots, chance.getrandbits(30)), 1),
        (lambda: search.mcts_search(next(states)), ROLLOUTS),
    ]


def compare(ours, options, theirs, parameters, seconds):
    program = lower(configure(load(ours), options=options))
    code, seeds = RandomGames(program, "uniform"), itertools.count()
    player, many = NativePlayer(code, MAX_STEPS), 25 * BATCH
    sides = [
        *openspiel(theirs, parameters),
        (lambda: player.play(next(seeds), BATCH), BATCH),
        (lambda: batches.simulate(program, many, bot="uniform", jobs=1), many),
    ]
    with mock.patch.object(batches, "RandomGames", return_value=code):
        turns = [[rate(*side, seconds / TURNS) for side in sides] for _ in range(TURNS)]
    whole, dealt, _, simulated = rates = list(map(max, zip(*turns, strict=True)))
    figures = "".join(f"{each:11,.0f}" for each in rates)
    print(f"{ours:20}{figures}{simulated / whole:11.1f}{simulated / dealt:11.1f}")


def compile_and_play(name, seconds):
    program = lower(configure(load(name)))
    start = time.process_time()
    code = RandomGames(program, "advised")
    compiling, player = time.process_time() - start, NativePlayer(code, MAX_STEPS)
    print(f"{name:20}{compiling:12.2f}{rate(lambda: player.play(0, 512), 512, seconds / TURNS):12,.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2)
    seconds = parser.parse_args().seconds
    columns = "whole", "dealt", "engine", "simulate", "/ whole", "/ dealt"
    print(f"{'games a second':20}{''.join(f'{column:>11}' for column in columns)}")
    for pair in PAIRS:
        compare(*pair, seconds)
    print(f"\n{'default options':20}{'compile, s':>12}{'games/s':>12}")
    for path in sorted(data_folder("rules").glob("*.cards")):
        compile_and_play(path.stem, seconds)


if __name__ == "__main__":
    main()
