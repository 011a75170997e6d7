"""Warnings of a rank or suit listed twice, and of a hook that no game reaches."""

import random
from contextlib import suppress

import pytest

from cardproof.check.loader import load
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.verify import report_of
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG
from support.exhaustive import TooLarge, allowed_tables, survey
from support.random_games import random_game
from support.rulesets import write_rules

COUNT = ":\n    n += 1\n"
STEPS = """
var n: number
action go(p):
    win p
action wait(p):
    n = 0
step ending:
    if n > 0:
        win 0
    else:
        win 1
step leaving:
    stop round
step idle:
    n = 0
"""


def warned(tmp_path, text, code):
    return [found for found in load(write_rules(tmp_path, text)).warnings if found.code is code]


@pytest.mark.parametrize(
    ("pack", "twice"),
    [
        ("[ace, two, king, ace] in each suit", ["rank `ace`"]),
        ("2 of [ace, ace] in each suit", ["rank `ace`"]),
        ("ace in [hearts, spades, hearts]", ["suit `hearts`"]),
        ("ace in each suit, two to ace in each suit", ["rank `ace`"]),
        ("two to ten in each suit, nine to ace in each suit", ["rank `nine`"]),
        ("two to ace in [hearts], two to ace in [spades]", []),
        ("two to ace in each suit, ace in [spades]", []),
        ("two to ace in each suit, 2 of ace in each suit", []),
        ("two to ace in each suit, joker", []),
    ],
)
def test_a_rank_or_suit_listed_twice(tmp_path, pack, twice):
    found = warned(tmp_path, f"replace pack tiny: {pack}\nmain:\n    win 0", Code.LISTED_TWICE)
    assert [warning.title.split(" is ")[0].removeprefix("the ") for warning in found] == twice


@pytest.mark.parametrize(
    ("body", "hooks", "dead"),
    [
        ("win 0", "after main" + COUNT + "before main" + COUNT, {"after main": "`win`"}),
        (
            "ending",
            "after ending" + COUNT + "after round" + COUNT,
            {"after ending": "`win`", "after round": "`win`"},
        ),
        (
            "0 chooses go",
            "after go" + COUNT + "after main" + COUNT,
            {"after go": "`win`", "after main": "`win`"},
        ),
        ("0 chooses go or wait", "after main" + COUNT, {}),
        ("0 may go", "after main" + COUNT, {}),
        ("while true:\n        0 may go", "after main" + COUNT, {"after main": "`win`"}),
        ("while n == 0:\n        win 0", "after main" + COUNT, {}),
        (
            "while true:\n        leaving",
            "after leaving" + COUNT + "after round" + COUNT,
            {"after leaving": "`stop`"},
        ),
        (
            "n = 1",
            "before idle" + COUNT + "after wait" + COUNT,
            {"before idle": "runs", "after wait": "offers"},
        ),
        ("n = 1", "after main:\n    win 0\nafter main" + COUNT, {"after main": "an earlier hook"}),
        ("win 0", "before round:\n    stop round\nafter round" + COUNT, {}),
        ("win 0", "tally t: number\n    after round:\n        t += 1", {"after round": "`win`"}),
        ("0 chooses go", "action also_go(p) alongside go" + COUNT + "after also_go" + COUNT, {}),
    ],
)
def test_a_hook_that_no_game_reaches(tmp_path, body, hooks, dead):
    found = warned(tmp_path, f"{STEPS}step round:\n    {body}\nmain:\n    round\n{hooks}", Code.DEAD_HOOK)
    assert [warning.span.text for warning in found] == list(dead)
    assert all(dead[warning.span.text] in warning.hint for warning in found)


def test_no_game_of_generated_rules_reaches_a_hook_that_is_warned_of(tmp_path):
    hooks = "".join(
        f"{when} {step}:\n    tell 0\n"
        for when in ("before", "after")
        for step in ("main", "round", "turn", "tidy", "play", "give", "other")
    )
    dead = 0
    for seed in range(300 if LONG else 5):
        with suppress(CardproofError, TooLarge):
            ruleset = load(write_rules(tmp_path, random_game(random.Random(seed)) + hooks))
            used = survey(ruleset, allowed_tables(ruleset)[0].options, []).game.used
            places = {found.span for found in ruleset.warnings if found.code is Code.DEAD_HOOK}
            assert used.isdisjoint(places), seed
            assert any(hook.moment.span in used for hook in ruleset.hooks)
            dead += len(places)
    assert dead


@pytest.mark.parametrize(
    ("main", "is_proved"),
    [
        ("for p in seats:\n        win p", [True]),
        ("while count(stock) > 0:\n        win 0", [True]),
        ("win 0", []),
    ],
)
def test_verify_warns_of_the_hooks_that_check_cannot_rule_out(tmp_path, main, is_proved):
    ruleset = load(write_rules(tmp_path, f"var n: number\nmain:\n    {main}\nafter main{COUNT}"))
    idle = report_of(map(decide, plan_jobs(ruleset, None, {}, None, False))).idle_rules
    assert [rule.proved_unreachable for rule in idle if rule.at.text == "after main"] == is_proved
    assert len(ruleset.warnings) + len(is_proved) == 1
