"""Warnings of a duty that never removes a move, and of one that overrides another."""

import random
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from cardproof.ir.lower.duty_probes import questions_about
from cardproof.prove.duties import examine_duties
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.results import Method
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG, cardproof, long_test
from support.exhaustive import TooLarge, survey
from support.random_games import random_game
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS, shipped

GAME = """
option strict: bool = false
var n: number
action lay(p, card in hand[p]):
    move card to table
action knock(p):
    n = 1
action pair(p, cs in 1 to 2 of hand[p]):
    move all of cs to table
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    0 chooses lay or pair
    {more}
    win 0
"""
HEARTS = "duty hearts_first on lay(p, card):\n    if able: card.suit == hearts\n"
ACES = (
    'duty aces_first on lay(p, card):\n    """Lay an ace if you have one."""\n    if able: card.rank == ace\n'
)
NO_ACE = "duty keep on lay(p, card):\n    must: card != AH\n"
WITH_AN_ACE = "duty ready on knock(p):\n    must: AS in hand[p]\n"


def examined(ruleset, **fields):
    (job,) = (replace(job, **fields) for job in plan_jobs(ruleset, None, {}, None, False) if job.duty_tables)
    found = examine_duties(job, lambda: time.monotonic() + 600)
    idle = {rule.at.text: rule.proved_unreachable for rule in found.idle}
    return idle, {(override.by, override.duty) for override in found.overrides}


def rules(tmp_path, duties, more="n = 0"):
    return load(write_rules(tmp_path, GAME.format(more=more) + duties))


@pytest.mark.parametrize(
    ("duties", "more", "dead"),
    [
        ("duty d on lay(p, card) when count(hand[p]) > 2:\n    must: false", "n = 0", True),
        ("duty d on lay(p, card):\n    if able: card == 2C", "n = 0", True),
        ("duty d on lay(p, card) when n > 0:\n    just in case\n    must: false", "n = 0", False),
        ("duty d on lay(p, card) when strict:\n    must: false", "n = 0", False),
        ("duty d on knock:\n    must: false", "knock(0)", True),
        # The choice is reached only where the duty is met, and that is its doing.
        (WITH_AN_ACE, "if 0 can knock:\n        0 chooses knock", False),
        (WITH_AN_ACE, "for p in (q for q in seats where q can knock):\n        p chooses knock", False),
        (WITH_AN_ACE + "def able(p: player) = p can knock", "if able(0):\n        0 chooses knock", False),
    ],
)
def test_a_duty_that_never_removes_a_move(tmp_path, duties, more, dead):
    assert examined(rules(tmp_path, duties, more)) == ({"d": True} if dead else {}, set())


def test_without_a_proof_it_is_only_never_seen(tmp_path):
    ruleset = rules(tmp_path, "duty d on lay(p, card) when count(hand[p]) > 2:\n    must: false")
    assert examined(ruleset, methods=frozenset([Method.RANDOM_PLAY]))[0] == {"d": False}


@pytest.mark.parametrize(
    ("duties", "overrides"),
    [
        (HEARTS + ACES, {("hearts_first", "aces_first")}),
        (ACES + NO_ACE, {("keep", "aces_first")}),
        (
            (HEARTS + ACES)
            .replace("lay(p, card)", "pair(p, cs)")
            .replace("card.suit == hearts", "count(cs) == 1")
            .replace("card.rank == ace", "count(cs) == 2 and AS in cs"),
            {("hearts_first", "aces_first")},
        ),
        (HEARTS + "    if able: card.rank == ace", set()),
        # Read alone, the second would divide by zero at the card that the first removes.
        (NO_ACE + "duty odd on lay(p, card):\n    if able: 1 / number(card != AH) == 0", set()),
        (HEARTS + ACES + "    yields to hearts_first", set()),
        (ACES + NO_ACE + "    overrides aces_first", set()),
    ],
)
def test_a_duty_that_overrides_another(tmp_path, duties, overrides):
    assert examined(rules(tmp_path, duties))[1] == overrides


def test_saying_that_it_is_meant_changes_no_rule_and_takes_no_name(tmp_path):
    plain = rules_digest(rules(tmp_path, HEARTS + ACES))
    assert (
        rules_digest(rules(tmp_path, HEARTS + ACES + "    yields to hearts_first\n    just in case")) == plain
    )
    for word in ("yields", "overrides", "just", "case", "dealt"):
        assert not rules(
            tmp_path, f"var {word}: number\n{HEARTS}    must: {word} == 0", f"{word} = 1"
        ).warnings


def test_a_remark_that_cannot_be_so_is_not_passed_over(tmp_path):
    (warning,) = rules(tmp_path, HEARTS + ACES + "    overrides hearts_first").warnings
    assert (warning.code, "changes no order" in warning.title) == (Code.IDLE_REMARK, True)
    with pytest.raises(CardproofError, match="did you mean `hearts_first`"):
        rules(tmp_path, HEARTS + ACES + "    yields to heart_first")
    with pytest.raises(CardproofError, match="another duty on the same action"):
        rules(tmp_path, WITH_AN_ACE + ACES + "    yields to ready")
    with pytest.raises(CardproofError, match="demands nothing"):
        rules(tmp_path, "duty d on lay:\n    just in case")


def test_the_report_gives_the_place_the_cure_and_a_game(tmp_path):
    idle = "duty idle on lay(p, card) when n > 0:\n    must: false\n"
    path = write_rules(tmp_path, GAME.format(more="n = 0") + HEARTS + ACES + idle)
    line = path.read_text().split("\n").index(ACES.split("\n")[0]) + 1
    done = cardproof("verify", path, "--jobs", 1)
    told = " ".join(done.stdout.split())
    assert done.status == 0
    assert (
        f"the duty `hearts_first` overrides `aces_first` (shown by a replayed game) tiny.cards:{line}" in told
    )
    assert "“Lay an ace if you have one.”" in told and "`yields to hearts_first`" in told
    assert (
        f"the duty `idle` never removes a move with the default options (proved) tiny.cards:{line + 3}"
        in told
    )
    (found,) = cardproof("verify", path, "--jobs", 1, "--json").json["overrides"]
    assert (found["by"], found["duty"], found["move"][-1]) == ("hearts_first", "aces_first", "H")
    assert "AS" in cardproof("replay", found["saved"]).stdout


@pytest.mark.parametrize("name", [*GAMES, *VARIANTS] if LONG else ["thousand"])
def test_bundled_rules_give_no_warning(name):
    assert examined(shipped(name)) == ({}, set())


@long_test
def test_the_warnings_on_generated_rules_are_those_of_the_evaluator_that_reads_the_source(tmp_path):
    dead = clashes = 0
    for seed in range(300):
        text = random_game(random.Random(seed), ("choices",) if seed % 2 else ())
        with suppress(CardproofError, TooLarge):
            ruleset = load(
                write_rules(
                    tmp_path,
                    text
                    + HEARTS.replace("lay", "play")
                    + ACES.replace("lay(", "play(").replace("ace\n", "king\n"),
                )
            )
            tables = [job.options for job in plan_jobs(ruleset, None, {}, None, False)]
            games = [survey(ruleset, options, []).game for options in tables]
            idle, overrides = examined(ruleset, methods=frozenset([Method.RANDOM_PLAY, Method.EXHAUSTIVE]))
            assert (
                not {span.text for game in games for span in game.used if span in duty_places(ruleset)}
                & idle.keys()
            ), seed
            asked = {
                (q.overriding.name.text, q.duty.name.text) for q in questions_about(ruleset) if q.overriding
            }
            assert overrides == asked & {pair for game in games for pair in game.overrides}, seed
            dead, clashes = dead + sum(idle.values()), clashes + len(overrides)
    print(f"{dead} duties proved dead, {clashes} overrides")
    assert dead and clashes


def duty_places(ruleset):
    return {duty.name.span for duty in ruleset.duties.values()}
