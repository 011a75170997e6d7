"""Sets the verifier against an exhaustive search by the evaluator that reads the source, on generated games.

python -m support.trials FIRST_SEED RULESETS [METHOD...] [FEATURE...]     (from tests/; prints running totals)

With names from `Method`, such as CEGIS, only those searches are used. With names from
`phrases.FEATURES`, such as choices, every game has just those features.
"""

import gc
import json
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

from cardproof.check.loader import load
from cardproof.engine.session import program_for
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.results import Method
from cardproof.prove.verify import report_of
from cardproof.syntax.diagnostics import CardproofError, Code
from support.exhaustive import TooLarge, allowed_tables, survey
from support.objections import objections
from support.phrases import FEATURES
from support.random_games import WITNESS, random_draft
from support.reference_game import NotUnderWay

# With little effort, play misses the games that refute a claim, and the provers are set on a false one.
EFFORTS = (0.0005, 0.002, 0.02)
TIMEOUT = 2
# A witness that never ends is replayed no further. No game that can be surveyed is as long.
LONGEST_REPLAY = 5000
# Some lists cannot be sorted or picked from, and some claims never have a value.
FAIR_REFUSALS = (Code.MISPLACED, Code.RULE_FAILED)
# A variant can make a pile of the hands that several cards are taken from.
BLIND_FROM_A_PILE = "from a pile, cards are taken blind one by one"


class Wrong(AssertionError):
    pass


class NoTable(Exception):
    """The game's `require` lines refuse every table."""


def trial(seed, folder, features=(), **fields):
    """Counts "rulesets" and each verdict, or else why there are none. `fields` are set in each `Job`."""
    chance = random.Random(seed)
    try:
        ruleset = generated(chance, folder, features)
        return compared(ruleset, **{"effort": chance.choice(EFFORTS), "timeout": TIMEOUT, **fields})
    except TooLarge:
        return Counter(["too large"])
    except NoTable:
        return Counter(["refused"])
    except CardproofError as problem:
        first = problem.diagnostics[0]
        if first.code not in FAIR_REFUSALS and first.title != BLIND_FROM_A_PILE:
            raise
        return Counter(["refused"])


def generated(chance, folder, features=None):
    """A ruleset, written to `folder`, whose claims are near the edge at one of its tables."""
    draft = random_draft(chance, features)
    try:
        readings = _measured(draft, folder, chance)
    except TooLarge:
        if draft == draft.without_counts():
            raise
        draft = draft.without_counts()
        readings = _measured(draft, folder, chance)
    return written(draft.claiming(readings), draft.roots, folder)


def _measured(draft, folder, chance):
    ruleset = written(draft.measuring(), draft.roots, folder)
    if not (tables := allowed_tables(ruleset)):
        raise NoTable
    options = chance.choice(tables).options
    claims = [ruleset.claims[f"m{number}"] for number in range(len(draft.measures))]
    game = _surveyed(ruleset, options, claims).game
    # Any game will do as a witness: it is replayed, never trusted.
    cards = [ruleset.spelling.write(face) for face in game.faces]
    saved = {
        "format": "cardproof-game",
        "version": 1,
        "rules": [f"{root}.cards" for root in draft.roots],
        "options": options,
        "seed": 0,
        "shuffles": [" ".join(chance.sample(cards, len(cards)))],
        "moves": [],
    }
    (folder / WITNESS).write_text(json.dumps(saved), encoding="utf-8")
    return [game.readings[claim] for claim in claims]


def _surveyed(ruleset, options, claims):
    try:
        return survey(ruleset, options, claims)
    except NotUnderWay as step:
        program_for(ruleset, options=options)
        raise Wrong(f"`{step}` is left where it is not under way, and the rules were not refused") from step


def written(files, roots, folder):
    for old in folder.glob("*.cards"):
        old.unlink()
    for name, text in files.items():
        (folder / f"{name}.cards").write_text(text, encoding="utf-8")
    game, *variants = (folder / f"{root}.cards" for root in roots)
    return load(game, variants)


def compared(ruleset, **fields):
    """Verifies it as `verify` would, and raises `Wrong` at anything that the exhaustive search denies."""
    jobs = [replace(job, **fields) for job in plan_jobs(ruleset, None, {}, None, False)]
    surveys = [survey(ruleset, job.options, job.claims) for job in jobs]
    with patch("cardproof.prove.kernel.games.MAX_STEPS", LONGEST_REPLAY):
        report = report_of(map(decide, jobs))
    watched = [truth for job, truth in zip(jobs, surveys, strict=True) if job.watch_rules]
    if found := objections(ruleset, surveys, report, watched):
        raise Wrong("\n".join(found))
    counts = Counter(["rulesets", *(result.verdict for result in report.results)])
    return counts + Counter(warnings=len(report.idle_rules) + sum(len(r.warnings) for r in report.results))


def main(first_seed, rulesets, features=None, **fields):
    totals, unknown, started = Counter(), [], time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        for seed in count(first_seed):
            try:
                found = trial(seed, Path(folder), features, **fields)
            except Exception as problem:
                found = Counter(["rulesets", "wrong"])
                print(f"WRONG at seed {seed}: {type(problem).__name__}: {problem}")
            totals += found
            unknown += [seed] if found["unknown"] else []
            names = ("rulesets", "proved", "refuted", "unknown", "wrong", "warnings", "too large", "refused")
            figures = ", ".join(f"{totals[name]} {name}" for name in names)
            print(f"to seed {seed}, {time.monotonic() - started:.0f} s: {figures}", flush=True)
            if totals["rulesets"] >= rulesets:
                print("Seeds with an unknown verdict:", *unknown)
                return totals["wrong"]


if __name__ == "__main__":
    # As in the verifier's own workers.
    gc.set_threshold(500_000, 5, 10)
    wanted = [name for name in sys.argv[3:] if name in FEATURES]
    allowed = frozenset(Method[name] for name in sys.argv[3:] if name not in FEATURES)
    sys.exit(bool(main(*map(int, sys.argv[1:3]), features=wanted or None, methods=allowed or None)))
