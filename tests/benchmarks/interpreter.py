"""Decisions a second in the interpreter, by CPU time on one core.

    python tests/benchmarks/interpreter.py [--seconds S] [GAME...]

"cold" is the first second of play, in which the rules are also turned into Python; "warm" is the time after.
Forced moves count as decisions. Loading and lowering the ruleset are not timed.
"""

import argparse
import itertools
import time

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower

# Uniform play does not end some matches.
MAX_STEPS = 2_000


def rate(program, bot, seeds, seconds, record_events=False):
    decisions, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        game = Game(program, next(seeds), max_steps=MAX_STEPS, record_events=record_events)
        game.play_out(bot)
        decisions += game.decisions
    return decisions / spent


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "games", nargs="*", default=["thousand", "linger-longer", "kings", "rote-neun", "hearts"]
    )
    parser.add_argument("--seconds", type=float, default=2)
    arguments = parser.parse_args()
    print(f"{'game':16}{'bot':10}{'cold':>10}{'warm':>10}{'with events':>14}")
    for name, bot in itertools.product(arguments.games, ("advised", "uniform")):
        program, seeds = lower(configure(load(name))), itertools.count()
        cold, warm = rate(program, bot, seeds, 1), rate(program, bot, seeds, arguments.seconds)
        logged = rate(program, bot, seeds, arguments.seconds, record_events=True)
        print(f"{name:16}{bot:10}{cold:10,.0f}{warm:10,.0f}{logged:14,.0f}")


if __name__ == "__main__":
    main()
