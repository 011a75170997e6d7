"""Past a limit comes a clear refusal; below the limits, work grows in step with the rules."""

import pytest

from cardproof.check.loader import load
from cardproof.ir import effort
from cardproof.ir.validate import validate
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG, ROOT
from support.outcomes import refusal, table
from support.outsized import ENDLESS, MAIN, PAST_A_LIMIT, lines, repeated, using
from support.rulesets import write_rules


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(tmp_path, name):
    rules, words = PAST_A_LIMIT[name]
    assert words in refusal(write_rules(tmp_path, rules)).title


@pytest.mark.parametrize("name", ENDLESS)
def test_no_ruleset_keeps_check_busy_for_ever(tmp_path, monkeypatch, name):
    if not LONG:
        monkeypatch.setattr(limits, "EFFORT", 30_000)
    assert refusal(write_rules(tmp_path, ENDLESS[name])).code is Code.LIMIT


def test_just_below_the_limit_of_nesting(tmp_path):
    terms = limits.NESTING - 10
    assert table(tmp_path, using(" + ".join(["count(stock)"] * terms)))["n"] == 8 * terms


def test_too_many_files(tmp_path):
    for number in range(limits.FILES + 1):
        write_rules(tmp_path, f'library "L"\nuse lib{number + 1}', f"lib{number}")
    assert refusal(tmp_path / "lib0.cards").title == "a ruleset is made of at most 100 files"


def test_too_much_text_in_all(tmp_path):
    half = "#" * (limits.FILE_BYTES // 2)
    write_rules(tmp_path, f'library "L"\n{half}', "big")
    assert "together" in refusal(write_rules(tmp_path, f"use big\n{MAIN}{half}")).title


@pytest.mark.parametrize("line", ["def d{i} = = 1", "def d{i} = nothing{i}", "drop def d{i}", "use lib{i}"])
def test_a_flood_of_errors_is_cut_short(tmp_path, line):
    with pytest.raises(CardproofError) as caught:
        load(write_rules(tmp_path, lines(300, line) + MAIN))
    assert len(caught.value.diagnostics) == limits.ERRORS_SHOWN


def test_work_grows_in_step_with_the_rules(tmp_path):
    def work(copies):
        ruleset = load(write_rules(tmp_path, repeated("linger-longer", copies)))
        with effort.limited(limits.EFFORT) as meter:
            validate(ruleset)
        return limits.EFFORT - meter.left

    assert 2 < work(3) / work(1) < 4


def test_the_manual_states_each_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    figures = {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()}
    assert {name: figure for name, figure in figures.items() if f" {figure} " not in page} == {}
