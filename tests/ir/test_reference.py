"""Lowering and the engine against a plain reading of the syntax tree: moves, positions and claims."""

import random
from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.diagnostics import CardproofError, Code
from support import engines, trials
from support.command import LONG
from support.exhaustive import allowed_tables
from support.phrases import FEATURES
from support.random_games import random_draft
from support.random_rules import READINGS, RULES, random_rules
from support.rulesets import write_rules
from support.same_play import compare
from support.shipped import GAMES, VARIANTS, moves_to_follow, setups, shipped

NATIVE_RULESETS = 3


@pytest.mark.parametrize("name", GAMES + VARIANTS * LONG)
def test_bundled_games(name):
    for setup in setups(name) if LONG else [configure(shipped(name))]:
        endings = compare(setup, range(3 if LONG else 1), moves_to_follow(name, 200 if LONG else 40))
        assert "failed" not in endings


@pytest.mark.parametrize(
    ("features", "outline", "count"),
    [((), RULES, 30), (FEATURES, RULES, 4), (FEATURES, READINGS, 12)],
    ids=["core", "features", "readings"],
)
def test_random_rulesets(tmp_path, features, outline, count):
    endings = Counter()
    for seed in range(3000 if LONG else count):
        rules = random_rules(random.Random(seed), 2, features, outline)
        try:
            setup = configure(load(write_rules(tmp_path, rules)))
            endings.update(compare(setup, range(4), 20))
            if outline is READINGS and (LONG or seed < NATIVE_RULESETS):
                engines.compare(lower(setup), 12)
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
    for seed in range(10_000 if LONG else 30):
        try:
            draft = random_draft(random.Random(seed))
            ruleset = trials.written(draft.claiming([{0, 1}] * len(draft.measures)), draft.roots, tmp_path)
            for table in allowed_tables(ruleset):
                endings.update(compare(configure(ruleset, table.players), range(4), 20))
        except CardproofError as problem:
            assert problem.diagnostics[0].code in trials.FAIR_REFUSALS, f"seed {seed}: {problem}"
            endings["refused"] += 4
        except AssertionError as difference:
            raise AssertionError(f"seed {seed}, written to {tmp_path}") from difference
    assert endings["refused"] < endings.total() / 10 < endings["finished"], endings
