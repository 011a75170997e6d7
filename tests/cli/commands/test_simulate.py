import pexpect
import pytest

from support.command import COMMAND, cardproof
from support.rulesets import write_rules


def test_json_keeps_the_contract_and_its_seeds_work_with_run():
    flags = "linger-longer", "--players", 3, "--json"
    outcome = cardproof("simulate", *flags, "--games", 5_000, "--seed", 1)
    found = outcome.json
    assert (outcome.status, outcome.stderr, found["engine"]) == (0, "", "native")
    assert [found[key] for key in ("games", "finished", "loops", "stopped")] == [5_000, 5_000, 0, 0]
    assert sum(found["wins"]) == 5_000 and len(found["wins"]) == 3 and found["seconds"] > 0
    tricks = found["times"]["trick"]
    assert tricks["min"] == 3 < tricks["mean"] < tricks["max"] == 5
    assert cardproof("run", *flags, "--seed", tricks["max_seed"]).json["times"]["trick"] == 5


def test_the_report():
    text = cardproof("simulate", "linger-longer", "--games", 2_000, "--seed", 1).stdout
    assert text.startswith("Linger Longer, 4 players (2,000 games by advised bots, seed 1)")
    for expected in ("95% interval", "Length, counting `round`", "longest 7 (seed", "█" * 40, "follow_suit"):
        assert expected in text


def test_both_engines_report_the_same():
    native, interpreted = (
        cardproof("simulate", "rote-neun", "--games", 8, "--seed", 3, "--json", "--engine", engine).json
        for engine in ("native", "interpreter")
    )
    assert interpreted["engine"] == "interpreter"
    assert native | {"engine": 0, "seconds": 0} == interpreted | {"engine": 0, "seconds": 0}


def test_no_game_finishes():
    flags = "simulate", "war", "--games", 10, "--max-steps", 1
    outcome = cardproof(*flags, "--json")
    assert (outcome.status, outcome.json["stopped"], outcome.json["times"]["battle"]["mean"]) == (0, 10, None)
    assert "stopped at 1 step" in cardproof(*flags).stdout


def test_rules_that_break_down_say_where_and_exit_1(tmp_path):
    rules = """
    main:
        shuffle stock
        if (top of stock).rank == ace:
            move top of table to stock
        win nobody
    """
    outcome = cardproof("simulate", write_rules(tmp_path, rules), "--games", 100, "--seed", 0)
    assert outcome.status == 1
    assert "broke down" in outcome.stdout and "nobody" in outcome.stdout
    assert "first with seed" in outcome.stderr and "move top of table to stock" in outcome.stderr


@pytest.mark.parametrize("flags", [("--games", 0), ("--jobs", 0), ("--engine", "steam"), ("--players", 9)])
def test_bad_usage(flags):
    outcome = cardproof("simulate", "war", *flags)
    assert (outcome.status, outcome.stdout) == (2, "") and outcome.stderr


def test_a_terminal_shows_progress_and_ctrl_c_ends_it():
    arguments = "simulate", "war", "--games", str(10**12), "--verbose"
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], timeout=120) as child:
        child.expect("Playing")
        child.sendintr()
        rest = child.read()
    assert b"Traceback" not in rest and b"to compile the rules" in rest
    assert child.exitstatus == 130


LOPSIDED = """
var n: number = 1
action pick(p, k in 1 to 2):
    n = k
duty costly on pick(p, k):
    must: {duty} >= 0
step reckon:
    n = {step} mod 2
main:
    seat(0) chooses pick
    reckon
    win nobody
"""
LONG_SUM = "sum(i * i mod (n + 7) for i in 1 to 50000)"


@pytest.mark.parametrize(
    ("engine", "games", "part", "what", "line"),
    [
        ("native", 1_000, "duty", "weighing moves by the duty `costly`", 12),
        ("native", 1_000, "step", f"`n = {LONG_SUM} mod 2`, in `reckon`", 15),
        ("interpreter", 20, "duty", "finding the legal moves of `pick`", 10),
        ("interpreter", 20, "step", f"`n = {LONG_SUM} mod 2`, in `reckon`", 15),
    ],
)
def test_verbose_names_the_rule_that_does_nearly_all_the_work(tmp_path, engine, games, part, what, line):
    path = write_rules(tmp_path, LOPSIDED.format_map({"duty": "n", "step": "n", part: LONG_SUM}))
    found = cardproof("simulate", path, "--games", games, "--engine", engine, "--verbose", "--json").json
    dearest = found["time"]["rules"][0]
    assert (dearest["what"], dearest["file"], dearest["line"]) == (what, str(path), line)
    assert found["finished"] == games


def test_verbose_changes_no_game():
    flags = "simulate", "rote-neun", "--games", 8, "--seed", 3
    plain, verbose = cardproof(*flags).stdout, cardproof(*flags, "--verbose").stdout
    assert verbose.partition("\nTime: ")[0] == plain[: plain.rindex("\n\n") + 1]


def test_measures_are_told_in_words_and_each_has_its_own_key():
    text = cardproof(
        *("simulate", "leduc-poker", "--games", 100, "--seed", 1, "--engine", "interpreter"),
        *("--measure", "pot", "--measure", "score[0] > 0", "--by", "only(hand[0]).rank"),
        *("--measure", "before showdown: only(board).rank", "--measure", "only(winners)"),
        *("--measure", "before flop where pot > 99: pot"),
    ).stdout
    for expected in (
        "\npot\n  Looked at once a game, in 100 games.",
        "\nscore[0] > 0, by only(hand[0]).rank\n",
        " of 100 games.",
        "for want of a value",
        "No game got there.",
    ):
        assert expected in text


@pytest.mark.parametrize("flags", [["--by", "pot"], ["--measure", "pot", "--by", "1", "--by", "2"]])
def test_a_key_needs_a_measure_of_its_own(flags):
    outcome = cardproof("simulate", "leduc-poker", *flags)
    assert outcome.status == 2 and "needs a `--measure` of its own" in outcome.stderr
