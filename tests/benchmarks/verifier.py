"""The time and memory that `cardproof verify` takes, as a whole process.

    python tests/benchmarks/verifier.py [--jobs N] [GAME...]

"cold" starts with no stored evidence, "cached" is the same command again, and "recheck" adds `--recheck`.
CPU is user and system time of the command and its workers. Memory is the peak resident size of the largest of
those processes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

GAMES = ["war", "kings", "linger-longer", "rote-neun", "thousand"]
EIGHT_CARDS = [
    "thousand",
    "--players",
    "3",
    "--claim",
    "after exchange: all(count(hand[p]) == 8 for p in seats)",
]
REPEATS = 5


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    cpu: float
    megabytes: float
    verdicts: str


def measure(arguments, folder):
    command = [sys.executable, "-m", "cardproof", "verify", "--json", *arguments]
    started = time.perf_counter()
    own = {"CARDPROOF_CACHE": f"{folder}/cache", "CARDPROOF_KEY_FOLDER": f"{folder}/key"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | own) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - started
    if not output:
        sys.exit(child.returncode)
    counts = Counter(result["verdict"] for result in json.loads(output)["results"])
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, f"{verdicts}; exit {child.returncode}")


def show(name, case, run):
    print(
        f"{name:16}{case:20}{run.seconds:8.1f}{run.cpu:8.1f}{run.megabytes:8.0f}  {run.verdicts}", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    jobs = ["--jobs", arguments.jobs]
    print(f"{'':36}{'seconds':>8}{'CPU':>8}{'MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        first, *later = (measure([*EIGHT_CARDS, *jobs, "--no-cache"], folder) for _ in range(1 + REPEATS))
        show("eight cards", "first run ever", first)
        show("eight cards", f"cold, median of {REPEATS}", sorted(later)[REPEATS // 2])
        runs = {game: [game] for game in arguments.games}
        for name, games in (runs | {"all together": arguments.games} if len(runs) > 1 else runs).items():
            for part in ("evidence", "checks", "answers"):
                shutil.rmtree(Path(folder, "cache", part), ignore_errors=True)
            for case, flags in (("cold", []), ("cached", []), ("recheck", ["--recheck"])):
                show(name, case, measure([*games, *jobs, *flags], folder))


if __name__ == "__main__":
    main()
