"""Lowering and the engine against a plain reading of the syntax tree: moves, positions and claims."""

import random
from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG
from support.random_rules import random_rules
from support.reference_game import compare
from support.rulesets import write_rules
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
