"""Groups, chance, simultaneous choice and sight, in generated rules: the models, and then the verdicts."""

import random
from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.results import Method
from cardproof.syntax.diagnostics import CardproofError
from support import exact_steps, trials
from support.command import LONG
from support.phrases import FEATURES
from support.random_games import random_game
from support.real_steps import StepFormula, varied_steps
from support.rulesets import write_rules


@pytest.mark.parametrize("seed", range(300 if LONG else 2))
def test_both_models_allow_real_steps(tmp_path, seed):
    chance = random.Random(seed)
    rules = random_game(chance, ["groups", chance.choice(["steps", "choices", "sight"])])
    try:
        program = lower(configure(load(write_rules(tmp_path, rules))))
    except CardproofError as problem:
        assert problem.diagnostics[0].code in trials.FAIR_REFUSALS
        pytest.skip("the rules are refused")
    formula = StepFormula(program, chance.choice([*Detail]))
    assert {formula.allows(step) for step in varied_steps(program, range(4), 10, 2)} == {"sat"}, rules
    assert "unsat" not in exact_steps.answers(program, chance.choice([*Theory]), seed, 3), rules


def test_verdicts_of_exhaustive_search(tmp_path):
    alone = frozenset([Method.EXHAUSTIVE])
    totals = sum((trials.trial(seed, tmp_path, [*FEATURES], methods=alone) for seed in range(2)), Counter())
    assert min(totals["proved"], totals["refuted"]) > 0
