"""The native engine beside OpenSpiel's C++, by CPU time on one core, and what compiling costs.

    python tests/benchmarks/native.py [--seconds S]

Both play uniformly random games, the deal included, and neither returns to Python within a batch.
"engine" plays the games; "simulate" also gathers every statistic. Compiling is timed apart.
The two sides take turns, and each counts with its best turn.
"""

import argparse
import time
from unittest import mock

import pyspiel

from cardproof.check.loader import load
from cardproof.engine import simulation
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.simulation_outcomes import BATCH
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.files import data_folder

PAIRS = [
    ("hearts", {"passing": False, "deals": 1}, "hearts", {"pass_cards": False}),
    ("oh-hell", {"players": 3, "single_deal": 10}, "oh_hell", {"players": 3, "num_tricks_fixed": 10}),
    ("crazy-eights", {"players": 5}, "crazy_eights", {"players": 5}),
]
TURNS = 5


def rate(play, games, seconds):
    played, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        play()
        played += games
    return played / spent


def compare(ours, options, theirs, parameters, seconds):
    program = lower(configure(load(ours), options=options))
    code = RandomGames(program, "uniform")
    player, many = NativePlayer(code, MAX_STEPS), 25 * BATCH
    state, rollouts = (
        pyspiel.load_game(theirs, parameters).new_initial_state(),
        pyspiel.RandomRolloutEvaluator(500, 0),
    )
    sides = [
        (lambda: rollouts.evaluate(state), 500),
        (lambda: player.play(0, BATCH), BATCH),
        (lambda: simulation.simulate(program, many, bot="uniform", jobs=1), many),
    ]
    with mock.patch.object(simulation, "RandomGames", return_value=code):
        turns = [[rate(*side, seconds / TURNS) for side in sides] for _ in range(TURNS)]
    spiel, engine, whole = map(max, zip(*turns, strict=True))
    print(f"{ours:20}{spiel:12,.0f}{engine:12,.0f}{engine / spiel:7.1f}{whole:12,.0f}{whole / spiel:7.1f}")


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
    print(f"{'games a second':20}{'OpenSpiel':>12}{'engine':>12}{'ratio':>7}{'simulate':>12}{'ratio':>7}")
    for pair in PAIRS:
        compare(*pair, seconds)
    print(f"\n{'default options':20}{'compile, s':>12}{'games/s':>12}")
    for path in sorted(data_folder("rules").glob("*.cards")):
        compile_and_play(path.stem, seconds)


if __name__ == "__main__":
    main()
