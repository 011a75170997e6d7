"""The layout of `verify`'s report, and a variant against its base."""

import re

import pytest

from cardproof.cli.reports import margins
from cardproof.cli.terminal import Styled
from support.command import cardproof, cardproof_process
from support.deciding import DRAWING, tiny_results
from support.laps import GREEDY, LAPS
from support.rulesets import write_rules


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("laps")
    write_rules(folder, LAPS, "laps")
    write_rules(folder, GREEDY, "greedy")
    return folder


@pytest.fixture
def verify(folder, monkeypatch, no_workers):
    monkeypatch.chdir(folder)
    return lambda *arguments: cardproof("verify", "--jobs", 1, *arguments)


def line_for(name, done):
    (line,) = (line for line in done.stdout.splitlines() if re.search(rf"  {name}  ", line))
    return " ".join(line.split())


def test_a_variant_is_set_against_its_base(verify):
    done = verify("greedy")
    assert done.status == 1
    assert line_for("equal_hands", done).startswith("✗ ✓ equal_hands")
    assert line_for("equal_hands", done).endswith("(held in Laps)")
    assert line_for("best", done) == "≠ ≠ best Nobody scores more than 10 points. (was 10, is now 3)"
    assert line_for("longest", done).endswith("4|2 laps. (was 4, is now 3 with 2 players)")
    assert line_for("first_ace", done).endswith("(was 1/8 = 12.5%, is now 1/4 = 25% with 2 players)")
    assert line_for("an_ace", done).endswith("(was 50% | 25%, is now 62.5% | 25%)")
    assert "Still true, as in Laps: never_stuck, no_errors, has_outcome, game_ends.\n" in done.stdout
    assert "Still false: stock_lasts.\n" in done.stdout
    assert done.stdout.index("first_ace") < done.stdout.index("an_ace") < done.stdout.index("never_stuck")
    assert done.stdout.count("To see it all") == 1
    assert done.stdout.endswith("If the changes are meant: cardproof verify greedy.cards --accept\n")


def test_the_json_says_what_a_claim_was(verify):
    results = {
        r["claim"]: r for r in verify("greedy", "--json").json["results"] if r["options"]["players"] == 2
    }
    assert (results["best"]["verdict"], results["best"]["value"]) == ("refuted", 3)
    assert results["best"]["base"] == {"verdict": "proved", "value": 10}
    assert results["an_ace"]["base"] == {"verdict": "proved", "fraction": "1/2"}


def test_a_figure_that_no_game_gets_to_says_so(verify, folder):
    write_rules(folder, 'variant "Over" of laps\nreplace main:\n    win 0\n', "over")
    done = verify("over", "--players", 2, "--claim", "first_ace")
    assert line_for("first_ace", done).endswith("(was 1/8 = 12.5%, but no game gets there)")


def test_what_the_base_has_broken_is_not_laid_on_the_variant(verify, folder):
    write_rules(folder, 'variant "Idle" of greedy\n', "idle")
    done = verify("idle", "--players", 2, "--claim", "equal_hands")
    assert line_for("equal_hands", done).endswith("(refuted in Laps with Greedy too)")


def test_a_bundled_base_is_taken_at_its_word(verify, folder):
    write_rules(folder, 'variant "Same" of leduc-poker\n', "same")
    (result,) = verify("same", "--claim", "largest_pot", "--json", "--timeout", 1e-9).json["results"]
    assert (result["verdict"], result["base"]) == ("unknown", {"verdict": "proved", "value": 26})


def test_a_sentence_that_gives_only_the_bound_is_not_called_refuted(verify):
    low, high = (verify("laps", "--players", 2, "--set", f"prize={n}", "--claim", "best") for n in (3, 11))
    assert line_for("best", low) == "differs best Nobody scores more than 10 points. (says 10, but it is 3)"
    assert line_for("best", high).startswith("refuted best")
    assert (low.status, high.status, "refuted" in low.stdout) == (1, 1, False)


def test_a_terminal_without_utf8_gets_plain_signs(folder):
    done = cardproof_process("verify", "greedy", cwd=folder, env={"PYTHONIOENCODING": "ascii"})
    assert line_for("equal_hands", done).startswith("x + equal_hands")
    assert "refuted (x)" in done.stdout
    assert "?" not in done.stdout


@pytest.mark.parametrize("columns", [30, 45, 60, 80])
def test_lines_fit_a_narrow_screen_and_keep_their_notes(monkeypatch, capsys, columns):
    monkeypatch.setattr(margins, "room", lambda margin: columns - margin)
    lead, note = [Styled("  + + +  longest_game  ", "")], Styled("(it is 12)", "")
    words = "The longest game that can be played with the whole pack has very many tricks in it."
    margins.say_in_one_line(lead, words, note)
    short = capsys.readouterr().out
    margins.say_after(lead, words, "", note)
    whole = capsys.readouterr().out
    assert max(map(len, (short + whole).splitlines())) <= columns
    assert short.count("\n") == (2 if columns == 30 else 1)
    assert short.endswith("(it is 12)\n")
    assert " ".join(whole.split()) == f"+ + + longest_game {words} (it is 12)"


@pytest.mark.parametrize("stated", ["max n == 30", "max n == 3", "at end: min n == 1", "at end: min n == 9"])
def test_the_right_value_is_found_without_an_exhaustive_search(tmp_path, stated):
    (result,) = tiny_results(tmp_path, DRAWING, stated)
    assert (result.verdict, result.value) == ("refuted", 8)
