"""The exhaustive search on War with one suit: beside SPIN as a whole process, and then by itself.

    python tests/benchmarks/exhaustive.py [CARDS...]

SPIN's time is that of `spin -a`, `gcc -O2` and its search for cycles, on war.pml. It needs both programs.
Times are CPU seconds, of a process and all that it starts. Memory is the peak resident size.
"""

import argparse
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cardproof.check.loader import load
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.space import MOST_POSITIONS, Incomplete, Space
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower

COMPARED = 8
REPEATS = 7
RULES = """\
game "War with one suit"
players 2
kind rank: {ranks}
pack ladder: r1 to r{cards}
pack ladder in stock
zone stock: pile, hidden
zone hand[player]: pile, hidden
step battle:
    let winner = best p in seats by (top of hand[p]).order
    move top of hand[winner] under hand[winner]
    move top of hand[left(winner)] under hand[winner]
main:
    shuffle stock
    deal {each} from stock to hand[p] for p in seats
    move all of stock under hand[0]
    while all(count(hand[p]) > 0 for p in seats):
        battle
    win first p in seats where count(hand[p]) > 0
"""


def write_rules(folder, cards):
    ranks = " | ".join(f'r{rank} "{rank}"' for rank in range(1, cards + 1))
    path = folder / f"war-{cards}.cards"
    path.write_text(RULES.format(ranks=ranks, cards=cards, each=cards // 2), encoding="utf-8")
    return path


def timed(commands, folder):
    """The CPU time and the wall time of them all, and what the last one prints."""
    before, started = os.times(), time.perf_counter()
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu, time.perf_counter() - started, done.stdout


def compare(folder):
    shutil.copy(Path(__file__).with_name("war.pml"), folder)
    spin = [
        ["spin", f"-DCARDS={COMPARED}", "-a", "war.pml"],
        ["gcc", "-O2", "-DNP", "-DNOFAIR", "-o", "pan", "pan.c"],
        ["./pan", "-l"],
    ]
    verify = ["verify", write_rules(folder, COMPARED), "--claim", "game_ends", "--no-cache"]
    ours = [[sys.executable, "-m", "cardproof", *verify]]
    # They take turns, so that a busy spell of the machine falls on both.
    rounds = [(timed(spin, folder), timed(ours, folder)) for _ in range(REPEATS)]
    (_, _, spin_says), (_, _, we_say) = rounds[-1]
    assert "errors: 0" in spin_says and "too small" not in spin_says and "1 proved" in we_say
    stored = re.search(r"(\d+) states, stored", spin_says)[1]
    print(f"{COMPARED} cards, median of {REPEATS}; SPIN stores {stored} states")
    for column, name in enumerate(("CPU", "wall")):
        theirs, own = (statistics.median(run[column] for run in runs) for runs in zip(*rounds, strict=True))
        print(f"  {name:5} SPIN {theirs:.2f} s, cardproof {own:.2f} s: {own / theirs:.2f} times")


def measure(folder, cards):
    program = lower(configure(load(write_rules(folder, cards))))
    started = time.process_time()
    space = Space(Reduction(program, ()), MOST_POSITIONS, lambda: None)
    compiled = time.process_time()
    try:
        space.explore()
        explored = time.process_time()
        outcome = "has a cycle" if space.cycle_inside("main") else "ends"
    except Incomplete:
        explored, outcome = time.process_time(), "over budget"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(
        f"{cards} cards, {outcome}: {space.positions:,} positions, "
        f"{space.positions / (explored - compiled):,.0f} a second, "
        f"{space.bytes_used / space.positions:.0f} bytes each with the table; "
        f"compiling {compiled - started:.2f} s, "
        f"cycles {time.process_time() - explored:.1f} s, {megabytes:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cards", nargs="*", type=int, default=[10, 11])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder))
        for cards in arguments.cards:
            measure(Path(folder), cards)


if __name__ == "__main__":
    main()
