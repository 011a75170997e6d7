"""Verdicts and warnings are compared with a search of every game by the evaluator that reads the source."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from cardproof.check.loader import load
from cardproof.ir.lower import expressions
from cardproof.prove.kernel import judge
from cardproof.prove.results import IdleRule, Method, Report
from cardproof.prove.verify import verify
from support import trials
from support.command import long_test
from support.deciding import UNEXHAUSTIVE
from support.exhaustive import survey
from support.objections import objections
from support.rulesets import write_rules

SEEDS = range(12)


def test_a_few_generated_games(tmp_path):
    totals = sum((trials.trial(seed, tmp_path, methods=UNEXHAUSTIVE) for seed in SEEDS), Counter())
    assert min(totals["proved"], totals["refuted"]) > totals["rulesets"] > len(SEEDS) / 2


def test_a_lying_kernel_is_found_out(tmp_path, monkeypatch):
    monkeypatch.setattr(judge.Property, "verdict", lambda *_: "proved")
    with pytest.raises(trials.Wrong, match=r"is proved .*, but it is false"):
        for seed in SEEDS:
            trials.trial(seed, tmp_path, methods=UNEXHAUSTIVE)


def test_a_fault_in_lowering_is_found_out(tmp_path, monkeypatch):
    """Replay and the kernel's check both start from the lowered program, and so pass this."""
    monkeypatch.setitem(expressions._OPERATORS, ">=", expressions._OPERATORS[">"])
    with pytest.raises(trials.Wrong, match=r"is (proved|refuted) .*, but "):
        for seed in range(100):
            trials.trial(seed, tmp_path, methods=UNEXHAUSTIVE)


def test_the_search_shares_nothing_with_lowering_or_the_engine():
    code = "import sys, support.exhaustive; print(*sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=True,
    )
    folders = {name.split(".")[1] for name in ran.stdout.split() if name.startswith("cardproof.")}
    assert folders == {"syntax", "check"}


ENDLESS = """
    step inner:
        shuffle table
    step again:
        inner
        restart again
    step unused:
        while true:
            inner
    main:
        again
    claim inner_ends:
        ends inner
    claim again_ends:
        ends again
    claim unused_ends:
        ends unused
"""


def test_a_step_that_is_run_for_ever_still_ends(tmp_path):
    ruleset = load(write_rules(tmp_path, ENDLESS))
    truth = survey(ruleset, {"players": 2}, [*ruleset.claims.values()])
    false = [name for name, claim in ruleset.claims.items() if not truth.is_true(claim)]
    assert false == ["game_ends", "again_ends"]


WARNED = """
    var n: number = 0
    action pass(p, k in 0 to 1):
        n = k
    step never:
        n = 5
    main:
        0 chooses pass
        if n == 2:
            never
        n = 1 / n
        win 0
    claim empty:
        after never: n == 0
    claim full:
        at end: n == 1
"""


@pytest.fixture(scope="module")
def warned(tmp_path_factory):
    ruleset = load(write_rules(tmp_path_factory.mktemp("warned"), WARNED))
    surveys = [survey(ruleset, {"players": 2}, [*ruleset.claims.values()])]
    report = verify(ruleset, jobs=1, cache=False)
    assert objections(ruleset, surveys, report) == []
    return ruleset, surveys, report


@pytest.mark.parametrize(
    ("claim", "change", "objection"),
    [
        ("empty", {"warnings": ()}, "no warning tells that it says nothing"),
        ("full", {"warnings": ()}, "no warning tells of the games in which a rule fails"),
        ("full", {"warnings": ("This says nothing",)}, "games do get to its place"),
        ("full", {"warnings": ("somebody is stuck, there are such games",)}, "there is no game in which"),
        ("full", {"method": Method.BY_CONSTRUCTION}, "other rules could make it read 0"),
    ],
)
def test_a_wrong_or_missing_warning_is_found_out(warned, claim, change, objection):
    ruleset, surveys, report = warned
    results = [replace(result, **change) if result.claim == claim else result for result in report.results]
    assert objection in "\n".join(objections(ruleset, surveys, Report(tuple(results))))


def test_a_rule_that_is_wrongly_called_idle_is_found_out(warned):
    ruleset, surveys, report = warned
    idle = IdleRule("the rule `pass`", ruleset.steps["pass"].name.span, proved_unreachable=True)
    (objection,) = objections(ruleset, surveys, replace(report, idle_rules=(idle,)))
    assert "is proved never to apply, but does" in objection


@long_test
def test_ten_thousand_rulesets():
    assert trials.main(0, 10_000, methods=UNEXHAUSTIVE) == 0
