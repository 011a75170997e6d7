"""Which files a ruleset reads."""

import os

import pytest

from cardproof.check.loader import load
from cardproof.syntax.diagnostics import Code
from support.outcomes import Table, refusal
from support.rulesets import write_rules

SECRET = "not for a stranger's eyes"


def library(folder, name, text=""):
    return write_rules(folder, f'library "{name}"\n{text}\n', name)


def test_files_that_use_each_other(tmp_path):
    library(tmp_path, "b", "use a")
    problem = refusal(library(tmp_path, "a", "use b"))
    assert (problem.title, problem.hint) == (
        "these files use each other",
        "a.cards uses b.cards uses a.cards",
    )
    assert refusal(library(tmp_path, "c", "use c")).hint == "c.cards uses c.cards"


def test_a_library_used_twice_counts_once(tmp_path):
    library(tmp_path, "counting", "var runs: number = 0\nbefore main:\n    runs += 1")
    library(tmp_path, "other", "use counting")
    assert Table(load(write_rules(tmp_path, "use counting, other\nmain:\n    win 0")))["runs"] == 1


def test_a_file_nearby_wins_over_a_bundled_one(tmp_path):
    library(tmp_path, "tricks", "def mine = 1")
    assert "mine" in load(library(tmp_path, "user", "use tricks")).values


def test_a_variant_may_have_the_name_of_its_bundled_game(tmp_path):
    path = write_rules(tmp_path, 'variant "Ours" of thousand', "thousand")
    assert load(path).title == "Thousand with Ours"


def test_a_variant_of_another_game_cannot_be_added(tmp_path):
    variant = write_rules(tmp_path, 'variant "Ours" of thousand', "ours")
    assert "cannot be added to Tiny" in refusal(write_rules(tmp_path, "main:\n    win 0"), variant).title


@pytest.mark.parametrize(
    "name", ["notes.txt", "link", "pipe", "folder", "nul\0", "x" * 5000], ids=lambda n: n[:6]
)
def test_nothing_but_rulesets_is_read(tmp_path, name):
    (tmp_path / "notes.txt").write_text(SECRET)
    (tmp_path / "link.cards").symlink_to(tmp_path / "notes.txt")
    os.mkfifo(tmp_path / "pipe.cards")
    (tmp_path / "folder.cards").mkdir()
    problem = refusal(library(tmp_path, "stranger", f'use "{name}"'))
    assert problem.code is Code.IMPORT
    assert SECRET not in str(problem)


@pytest.mark.parametrize("path", ["notes.txt", "/games/long.json", "../long.json"])
def test_a_witness_is_a_saved_game_nearby(tmp_path, path):
    rules = f'main:\n    win 0\nclaim c:\n    possible true\n    witness "{path}"'
    assert refusal(write_rules(tmp_path, rules)).title == "a witness is a saved game"
