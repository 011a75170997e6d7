"""A check that passed is not made again, and nothing else passes for one."""

import os
import shutil
from dataclasses import replace

import pytest

import cardproof as api
from cardproof.check.loader import load
from cardproof.prove import decide, pool, remembered
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.kernel import solver
from cardproof.prove.kernel.evidence import Evidence, to_json
from cardproof.prove.results import Method
from cardproof.syntax import cache
from support.command import cardproof
from support.deciding import DRAWING, TINY_EFFORT, tiny_results
from support.rulesets import write_rules

CLAIMS = ["at end: n == 8", "n < 8"]
PASSED, UNCHECKED = ["proved", "refuted"], ["unknown", "refuted"]
BY_SOLVER = frozenset([Method.RANDOM_PLAY, Method.CEGIS])


def results(folder, rules=DRAWING, **settings):
    return tiny_results(folder, rules, *CLAIMS, cache=True, methods=BY_SOLVER, **settings)


def verdicts(folder, rules=DRAWING, **settings):
    return [result.verdict for result in results(folder, rules, search=False, **settings)]


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CARDPROOF_KEY_FOLDER", str(tmp_path / "key"))
    return tmp_path


@pytest.fixture
def checked(folders, monkeypatch):
    """After a run. From here on the solver confirms nothing, so a proof can only be a remembered one."""
    first = results(folders, certificates=True)
    assert [result.verdict for result in first] == PASSED
    monkeypatch.setattr(solver.Solver, "check", lambda *_, **__: "unknown")
    return first


def test_certificates_are_the_same_after_a_check_is_remembered(tmp_path, checked):
    first, again = ([x.certificate for x in own] for own in (checked, results(tmp_path, certificates=True)))
    assert first[0] and again == first


def test_a_remembered_check_gives_the_same_verdicts_and_games(tmp_path, checked):
    again = results(tmp_path)
    assert checked[1].exhibit
    for old, new in zip(checked, again, strict=True):
        assert (new.verdict, new.method, new.exhibit) == (old.verdict, old.method, old.exhibit)
    assert verdicts(tmp_path, DRAWING.replace("main:", "# A remark\nmain:")) == PASSED


def test_recheck_checks_again_and_its_finding_stands(tmp_path, checked):
    assert verdicts(tmp_path, recheck=True) == UNCHECKED
    assert verdicts(tmp_path) == UNCHECKED


def test_a_game_is_told_once(tmp_path, folders, monkeypatch):
    first = results(tmp_path, stories=True)[1].exhibit.lines
    monkeypatch.delattr(decide, "told")
    assert results(tmp_path, stories=True, recheck=True)[1].exhibit.lines == first != ()


def test_an_early_check_leaves_the_finished_one_in_the_cache(tmp_path, checked):
    assert verdicts(tmp_path, evidence=to_json(Evidence())) == ["unknown", "unknown"]
    assert verdicts(tmp_path) == PASSED


def test_a_game_is_worded_again_only_if_the_text_has_changed(tmp_path, checked, monkeypatch):
    worded, word = [], decide.exhibit
    monkeypatch.setattr(decide, "exhibit", lambda *about: worded.append(about) or word(*about))
    again = results(tmp_path, search=False, recheck=True)[1].exhibit
    assert not worded and again.account == checked[1].exhibit.account != ()
    moved = results(tmp_path, "# A remark\n" + DRAWING.lstrip(), search=False)[1].exhibit
    assert len(worded) == 1 and moved.account[-1].at.line > again.account[-1].at.line


def append(path, text):
    path.write_bytes(path.read_bytes() + text)


SPOILERS = {
    "another user's key": lambda folder: (folder / "key/cache-key").unlink(),
    "a key that others can read": lambda folder: (folder / "key/cache-key").chmod(0o640),
    "a key cut short": lambda folder: (folder / "key/cache-key").write_bytes(b""),
    "a damaged note": lambda folder: append(next(folder.glob("cache/checks/*")), b" "),
    "changed evidence": lambda folder: append(next(folder.glob("cache/evidence/*/*")), b" "),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_evidence_is_checked_again_with(tmp_path, checked, spoiler):
    SPOILERS[spoiler](tmp_path)
    assert verdicts(tmp_path) == UNCHECKED


def test_evidence_is_checked_again_by_another_version(tmp_path, checked, monkeypatch):
    monkeypatch.setattr(remembered, "source_digest", lambda: "another")
    assert verdicts(tmp_path) == UNCHECKED


def test_a_key_in_the_cache_is_no_key(tmp_path, checked, monkeypatch):
    shutil.copytree(tmp_path / "key", tmp_path / "cache" / "key")
    monkeypatch.setenv("CARDPROOF_KEY_FOLDER", str(tmp_path / "cache" / "key"))
    assert verdicts(tmp_path) == UNCHECKED


def test_the_key_is_its_owners_alone(tmp_path, checked):
    assert (tmp_path / "key" / "cache-key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "edit", [("n += 1", "n += 2"), ("pack tiny in stock", "pack tiny in table")], ids=["rule", "start"]
)
def test_a_note_about_other_rules_proves_nothing(tmp_path, checked, edit):
    (evidence,), (note,) = tmp_path.glob("cache/evidence/*/*"), tmp_path.glob("cache/checks/*")
    changed = (tmp_path / "tiny.cards").read_text().replace(*edit)
    assert verdicts(tmp_path, changed)[0] == "unknown"
    (own,) = set(note.parent.iterdir()) - {note}
    shutil.copy(note, own)
    shutil.copy(evidence, evidence.with_stem(own.name))
    assert verdicts(tmp_path, changed)[0] != "proved"


def test_unchanged_rules_need_no_worker(folders, monkeypatch):
    path = write_rules(folders, DRAWING + "false claim few:\n    n < 8\n")
    first = cardproof("verify", path, "--jobs", 1).stdout
    monkeypatch.setattr(pool._Worker, "run", lambda *_: pytest.fail("a worker was needed"))
    assert "refuted   few" in first
    assert cardproof("verify", path).stdout.splitlines()[:-1] == first.splitlines()[:-1]
    for flags in (["--recheck"], ["--no-cache"], ["--deal", "AS"], ["--claim", "few"]):
        with pytest.raises(pytest.fail.Exception):
            cardproof("verify", path, *flags)
    with pytest.raises(pytest.fail.Exception):
        api.verify(path, recheck=True)


def test_an_answer_stands_only_for_the_same_text_and_evidence(folders):
    def recalled(rules=DRAWING, claims=CLAIMS):
        (job,) = plan_jobs(load(write_rules(folders, rules)), None, {}, claims, False)
        return remembered.recall_answer(replace(job, cache=True, methods=BY_SOLVER, effort=TINY_EFFORT))

    results(folders, timeout=1e-9)
    assert recalled() is None
    results(folders)
    assert [result.verdict for result in recalled().results] == PASSED
    assert recalled(DRAWING.replace("n += 1", "n += 2")) is None
    assert recalled(claims=[CLAIMS[0], "n < 9"]) is None
    SPOILERS["changed evidence"](folders)
    assert recalled() is None


def test_the_cache_is_cut_down_to_what_was_used_last(folders, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 2_500)
    names = ["rulebooks/oldest", "evidence/x/a.json", "games/b.json", "checks/c", "notes.txt"]
    for age, name in enumerate(names):
        cache.write_cached(path := folders / "cache" / name, b"x" * 1_000)
        os.utime(path, (1_000 + age, 1_000 + age))
    assert cache.read_cached(folders / "cache" / names[0])
    cache.trim_cache()
    assert [name for name in names if (folders / "cache" / name).exists()] == [names[0], *names[3:]]


def test_witnesses_are_found_after_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.Game(write_rules(tmp_path, DRAWING), seed=1).save("game.json")
    write_rules(tmp_path, DRAWING + 'claim dealt:\n    possible n == 0\n    witness "game.json"\n')
    ruleset = load("tiny.cards")
    monkeypatch.chdir(tmp_path.parent)
    (job,) = plan_jobs(ruleset, None, {}, ["dealt"], False)
    assert len(job.witnesses[0]) == 1
