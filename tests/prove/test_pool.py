"""A worker that hangs, fails or dies costs one claim its verdict, and nothing more."""

from dataclasses import replace

import pytest

from cardproof.check.loader import load
from cardproof.prove import pool
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.messages import Outcome
from cardproof.prove.results import IdleRule
from cardproof.prove.verify import report_of, verify
from support.deciding import DRAWING, TINY_EFFORT, plant_in_workers
from support.rulesets import write_rules

CLAIMS = ["count(stock) > 0", "at end: n == 8", "n <= 8"]


def results_with(fault, gauge, folder, monkeypatch, **settings):
    monkeypatch.syspath_prepend(plant_in_workers(folder, fault, gauge))
    ruleset = load(write_rules(folder, DRAWING))
    return verify(ruleset, claims=CLAIMS, jobs=1, cache=False, **settings).results


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("progress.__dict__.update(allowed=0), report(progress), time.sleep(3600)", "time limit"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "ended from outside"),
        ("{}['x']", "a bug in cardproof: KeyError"),
    ],
    ids=["hangs", "is killed", "raises"],
)
def test_a_failure_on_one_claim(tmp_path, monkeypatch, fault, reason):
    # Without certificates, an exhaustive search for the first claim would settle all three.
    results = results_with(fault, 1, tmp_path, monkeypatch, certificates=True)
    assert [result.verdict for result in results] == ["refuted", "unknown", "proved"]
    assert reason in results[1].reason


def test_nothing_is_decided_if_the_evidence_cannot_be_checked(tmp_path, monkeypatch):
    results = results_with("raise MemoryError", None, tmp_path, monkeypatch)
    assert {(r.verdict, r.reason) for r in results} == {
        ("unknown", "The rules are too large for the verifier.")
    }


def test_a_worker_is_replaced_after_some_jobs(tmp_path, monkeypatch):
    pids = tmp_path / "pids"
    note = f"print(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True)"
    monkeypatch.syspath_prepend(plant_in_workers(tmp_path, note, None))
    monkeypatch.setattr(pool, "_MOST_JOBS", 2)
    ruleset = load(write_rules(tmp_path, "option unused: 1 to 3 = 1\n" + DRAWING))
    results = verify(ruleset, claims=["n < 1"], all_options=True, jobs=1, cache=False).results
    assert [result.verdict for result in results] == ["refuted"] * 3
    first, second, third = pids.read_text().split()
    assert first == second != third


def test_numbers_too_large_for_the_model_are_no_crash(tmp_path, capfd):
    rules = "var n: number = 1\nmain:\n    while n > 0:\n" + "        n = n * 1000000\n" * 4 + "    win 0\n"
    (result,) = verify(load(write_rules(tmp_path, rules)), claims=["n > 0"], jobs=1).results
    assert result.verdict != "refuted"
    assert "bug" not in result.reason
    assert capfd.readouterr().err == ""


def test_a_rule_is_idle_only_if_it_is_so_at_every_table(tmp_path):
    at = load(write_rules(tmp_path, DRAWING)).steps["draw"].span
    proved, unseen = IdleRule("draw", at, True), IdleRule("draw", at, False)

    def idle(*tables):
        return report_of(Outcome([], rules) for rules in tables).idle_rules

    assert idle({at: proved}, {}, {at: proved}) == (proved,)
    assert idle({at: proved}, {at: unseen}) == (unseen,)
    assert idle({at: proved}, {at: None}) == ()
    assert idle({at: proved}, None) == ()


def test_after_a_search_that_hangs_the_others_have_their_turn(tmp_path, monkeypatch):
    hang = "progress.__dict__.update(allowed=0), report(progress), time.sleep(3600)"
    in_first_search = "len(progress.spent[1].turns) == 1 and not progress.spent[1].is_cut"
    results = results_with(f"{in_first_search} and ({hang})", 1, tmp_path, monkeypatch)
    assert [result.verdict for result in results] == ["refuted", "proved", "proved"]


def test_verdicts_are_sent_before_the_duties_are_looked_into(tmp_path):
    rules = DRAWING + "duty early on draw(p):\n    if able: n < 3\n"
    (job,) = plan_jobs(load(write_rules(tmp_path, rules)), None, {}, None, False)
    heard = []
    outcome = decide(replace(job, effort=TINY_EFFORT), heard.append)
    assert (heard[0].results, heard[-1].results) == ([], outcome.results)
