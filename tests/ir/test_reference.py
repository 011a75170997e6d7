"""Lowering and the engine against a plain reading of the syntax tree: moves, positions and claims."""

import random
from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.syntax.diagnostics import CardproofError, Code
from support import trials
from support.command import LONG
from support.exhaustive import TooLarge, allowed_tables
from support.random_rules import random_rules
from support.rulesets import write_rules
from support.same_play import compare
from support.shipped import GAMES, VARIANTS, setups, shipped


@pytest.mark.parametrize("name", GAMES + VARIANTS * LONG)
def test_bundled_games(name):
    for setup in setups(name) if LONG else [configure(shipped(name))]:
        endings = compare(setup, range(3 if LONG else 1), 200 if LONG else 40)
        assert "failed" not in endings


def test_random_rulesets(tmp_path):
    endings = Counter()
    for seed in range(3000 if LONG else 40):
        rules = random_rules(random.Random(seed))
        try:
            endings.update(compare(configure(load(write_rules(tmp_path, rules))), range(4), 20))
        except CardproofError as problem:
            # Some lists cannot be sorted or picked from, and some claims never have a value.
            assert problem.diagnostics[0].code in (Code.MISPLACED, Code.RULE_FAILED), f"{problem}\n{rules}"
            endings["refused"] += 4
        except AssertionError as difference:
            raise AssertionError(f"seed {seed}\n{rules}") from difference
    assert min(endings["finished"], endings["failed"]) > endings.total() / 10, endings


def test_generated_games_with_their_variants(tmp_path):
    """Without a solver, many more of them can be afforded than in the comparison of verdicts."""
    endings = Counter()
    for seed in range(10_000 if LONG else 40):
        try:
            ruleset = trials.generated(random.Random(seed), tmp_path)
            for table in allowed_tables(ruleset):
                endings.update(compare(configure(ruleset, table.players), range(4), 20))
        except TooLarge:
            endings["too large"] += 4
        except CardproofError as problem:
            assert problem.diagnostics[0].code in trials.FAIR_REFUSALS, f"seed {seed}: {problem}"
            endings["refused"] += 4
        except AssertionError as difference:
            raise AssertionError(f"seed {seed}, written to {tmp_path}") from difference
    assert endings["too large"] + endings["refused"] < endings.total() / 10 < endings["finished"], endings
