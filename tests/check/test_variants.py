"""How variants change a game, and stack."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.syntax.diagnostics import Code
from support.outcomes import Table, refusal
from support.rulesets import write_rules

BASE = """
option size: 1 to 3 = 1
var log: number = 0
def worth = 1
def twice(n: number) = 2 * n
step note(digit: number):
    log = 10 * log + digit
action play(p, card in stock where card.rank == ace):
    move card to table
duty red_only on play(p, card):
    must: card.suit == hearts
before play:
    note(9)
main:
    note(worth)
    0 may play
claim small:
    log < 100
"""


@pytest.fixture
def files(tmp_path):
    """The base game and a variant for each text, as `a`, `b` and so on. A text may name its own base."""

    def write(*texts):
        paths = [write_rules(tmp_path, BASE, "base")]
        for name, text in zip("abc", texts, strict=False):
            base, text = text if isinstance(text, tuple) else ("base", text)
            paths.append(write_rules(tmp_path, f'variant "{name}" of {base}\n{text}\n', name))
        return paths

    return write


def played(paths):
    return Table(load(paths[0], paths[1:]))


DOUBLE, PLUS_THREE = "replace def worth = 2 * inherited", "replace def worth = inherited + 3"
RED_ONLY = "replace duty red_only on play(p, card):\n    must: "
NOTE = "replace step note(d: number):\n    "


@pytest.mark.parametrize(
    ("texts", "log"),
    [
        (["replace def worth = 7"], 7),
        ([DOUBLE, PLUS_THREE], 5),
        ([PLUS_THREE, DOUBLE], 8),
        (["replace def worth = 4", DOUBLE], 8),
        ([DOUBLE, ("a", "replace def worth = 7")], 7),
        ([NOTE + "inherited\n    inherited(d + 1)"], 12),
        ([NOTE + "inherited\n    inherited", NOTE + "inherited(d + 4)"], 55),
        (["after note:\n    log += 1", "after note:\n    log = log * 3"], 6),
        (["replace def twice(m: number) = inherited + inherited(1)\nreplace def worth = twice(3)"], 8),
        (["drop step note"], 0),
        (["replace def size = 3\nreplace def worth = size"], 3),
    ],
)
def test_variants_stack_in_the_order_given(files, texts, log):
    assert played(files(*texts))["log"] == log


def test_hooks_run_once_around_a_step_that_inherits(files):
    replacement = "replace action play(p, c in stock):\n    inherited\n    note(2)"
    table = played(files(replacement)).play("play JH")
    assert (table["log"], table["table"]) == (192, "JH")


@pytest.mark.parametrize(
    ("texts", "legal"),
    [
        (["drop duty red_only"], ["decline", "play AH", "play AS"]),
        (["drop duty red_only", "drop duty red_only"], ["decline", "play AH", "play AS"]),
        (["drop action play"], ["decline"]),
        ([RED_ONLY + "inherited or card == AS"], ["decline", "play AH", "play AS"]),
        ([RED_ONLY + "not inherited"], ["decline", "play AS"]),
        (
            [RED_ONLY + "not inherited", "replace duty red_only on play:\n    if able: not inherited"],
            ["decline", "play AH"],
        ),
        (
            [
                "replace duty red_only on play(p, c) when c == AH:\n    must: true\n    must: false",
                RED_ONLY + "inherited",
            ],
            ["decline", "play AS"],
        ),
        (["action knock(p) alongside play:\n    note(5)"], ["decline", "knock", "play AH"]),
        (
            [
                "action knock(p) alongside play:\n    note(5)",
                ("a", "action tap(p) alongside knock:\n    note(6)"),
            ],
            ["decline", "knock", "play AH", "tap"],
        ),
    ],
)
def test_the_moves_on_offer(files, texts, legal):
    assert played(files(*texts)).legal == legal


def test_defaults_and_claims_are_inherited_until_changed(files):
    paths = files('default size = 2\nreplace false claim small:\n    """No longer."""', "default size = 2")
    ruleset = load(paths[0], paths[1:])
    assert configure(ruleset).options["size"] == 2
    assert configure(ruleset, options={"size": "3"}).options["size"] == 3
    claim = ruleset.claims["small"]
    assert (claim.expectation, claim.assertion.span.text) == ("false", "log < 100")
    assert list(load(files("drop claim small, game_ends")[1]).claims) == [
        "never_stuck",
        "no_errors",
        "has_outcome",
    ]


@pytest.mark.parametrize(
    ("texts", "title", "named"),
    [
        (["replace def worth = 2", "replace def worth = 3"], "two variants replace `worth`", "ba"),
        ([DOUBLE, "replace def worth = 3"], "two variants replace `worth`", "ba"),
        ([DOUBLE, PLUS_THREE, ("b", "replace def worth = 3")], "two variants replace `worth`", "ca"),
        ([NOTE + "log = 1", "drop step note"], "one variant drops `note` and another replaces it", "ba"),
        (["drop step note", NOTE + "log = 1"], "`note` has been dropped", "ba"),
        (["default size = 2", "default size = 3"], "two variants give `size` different defaults", "ba"),
        (["def bonus = 1", "var bonus: number = 0"], "`bonus` is defined twice", "ba"),
        (["replace pack french52 in stock"] * 2, "two variants replace the pack", "ba"),
    ],
)
def test_a_collision_names_both_variants(files, texts, title, named):
    problem = refusal(*files(*texts))
    assert (problem.code, problem.title) == (Code.COLLISION, title)
    places = problem.span, problem.related[0][0]
    assert [span.source.name[-len("a.cards")] for span in places] == list(named)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("drop def worth", "nothing is called `worth`"),
        ("replace var worth: number = 1", "`worth` is no var"),
        ("replace step note(p: player):\n    log = 1", "a replacement keeps the types of the arguments"),
        (
            "replace action play(p, c in [AS, none]):\n    inherited",
            "a replacement keeps the types of the arguments",
        ),
        ("action pay(p, n: number) alongside play:\n    log = n", "nothing supplies this action's arguments"),
        ("replace def twice(p: player) = 1", "a replacement keeps the types of the arguments"),
        ("default players = 3", "Tiny with a is not for 3 players"),
        ("def other = inherited", "nothing is called `inherited`"),
        (
            "action knock(p):\n    note(1)\nreplace duty red_only on knock:\n    must: inherited",
            "the inherited rule is about another action",
        ),
        (
            f"{RED_ONLY}true\n    if able: card == AS\n{RED_ONLY}inherited",
            "the lines of `red_only` apply one after another, and make no single condition",
        ),
    ],
)
def test_a_change_that_does_not_fit(files, text, title):
    assert refusal(*files(text)).title == title


def test_a_line_that_a_replacement_breaks_leads_to_the_replacement(files):
    problem = refusal(*files("replace def worth = hearts"))
    ((cause, label),) = problem.related
    assert (problem.span.source.name[-10:], cause.source.name[-7:]) == ("base.cards", "a.cards")
    assert (cause.text, label) == ("worth", "replaced here")
