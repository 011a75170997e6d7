"""The cache holds evidence, and signed notes of what passed: a bad file can cost time, never truth."""

import json
import random

import pytest

from cardproof.prove.kernel import solver
from cardproof.prove.store import evidence_path
from support.deciding import DRAWING, tiny_results, tiny_verdicts
from support.rulesets import tiny_program

CLAIMS = ["at end: n == 8", "n < 8", "max n == 8", "ends"]
VERDICTS = ["proved", "refuted", "proved", "proved"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The one file in a fresh cache, after a run."""
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    assert tiny_verdicts(tmp_path, DRAWING, *CLAIMS, cache=True) == VERDICTS
    (path,) = (tmp_path / "cache" / "evidence").rglob("*.json")
    return path


def from_cache(folder, rules=DRAWING, **settings):
    return tiny_verdicts(folder, rules, *CLAIMS, cache=True, search=False, **settings)


def test_stored_evidence_spares_the_search_and_can_be_checked_again(tmp_path, stored, monkeypatch):
    assert not any(verdict in stored.read_text() for verdict in VERDICTS)
    assert from_cache(tmp_path) == VERDICTS
    assert from_cache(tmp_path, DRAWING.replace("main:", '# A comment\nmain:\n    """Prose."""')) == VERDICTS
    monkeypatch.setattr(solver.Solver, "check", lambda *_, **__: "unknown")
    assert from_cache(tmp_path, recheck=True) == ["unknown", "refuted", "unknown", "unknown"]


def test_what_one_version_of_z3_failed_at_is_not_held_against_another(tmp_path, monkeypatch):
    program = tiny_program(tmp_path, DRAWING)
    before = evidence_path(program)
    monkeypatch.setattr("z3.get_full_version", lambda: "Z3 99.0")
    assert evidence_path(program) != before


def test_without_the_cache_nothing_is_read_or_written(tmp_path, stored):
    assert tiny_verdicts(tmp_path, DRAWING, *CLAIMS, search=False) == ["unknown"] * 4
    stored.unlink()
    tiny_results(tmp_path, DRAWING, *CLAIMS)
    assert not stored.exists()


def test_evidence_for_other_rules_proves_nothing(tmp_path, stored):
    changed, truth = DRAWING.replace("n += 1", "n -= 1"), ["refuted", "proved", "refuted", "proved"]
    assert tiny_verdicts(tmp_path, changed, *CLAIMS, cache=True) == truth
    (own,) = set(stored.parent.iterdir()) - {stored}
    own.write_bytes(stored.read_bytes())
    assert "proved" not in from_cache(tmp_path, changed)[:3]
    assert tiny_verdicts(tmp_path, changed, *CLAIMS, cache=True) == truth


@pytest.mark.parametrize("damage", ["", "[]", '{"lemmas": 1}', "\x00\xff", "half"])
def test_a_broken_file_is_replaced(tmp_path, stored, damage):
    stored.write_text(stored.read_text()[:200] if damage == "half" else damage, encoding="latin-1")
    assert tiny_verdicts(tmp_path, DRAWING, *CLAIMS, cache=True) == VERDICTS
    assert from_cache(tmp_path) == VERDICTS


def test_no_changed_number_changes_a_verdict(tmp_path, stored):
    def numbers(container):
        for key, item in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(item, list):
                yield from numbers(item)
            elif isinstance(item, int):
                yield container, key

    content, chance, lost = json.loads(stored.read_text()), random.Random(1), 0
    for container, key in chance.sample(list(numbers(content)), 40):
        step = chance.choice([-1, 1])
        container[key] += step
        stored.write_text(json.dumps(content))
        container[key] -= step
        verdicts = from_cache(tmp_path)
        assert all(verdict in (true, "unknown") for verdict, true in zip(verdicts, VERDICTS, strict=True))
        lost += "unknown" in verdicts
    assert lost > 10


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "file"))
    assert tiny_verdicts(tmp_path, DRAWING, *CLAIMS, cache=True) == VERDICTS
