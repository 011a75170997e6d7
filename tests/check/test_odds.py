"""How `chance` claims are read, and that the word takes no name away."""

from fractions import Fraction

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.prove.claims import property_for
from cardproof.prove.odds_wording import odds_in_words
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import write_rules

MAIN = "var n: number = 0\nstep turn(p: player):\n    n += 1\nmain:\n    turn(0)\n    win 0\n"


def readings(folder, text, declared=""):
    """As a claim of the file, and as one asked for."""
    ruleset = load(write_rules(folder, f"{declared}\n{MAIN}claim odds:\n    {text}\n"))
    claims = ruleset.claims["odds"], claim_from_text(ruleset, text)
    found = {property_for(0, claim, configure(ruleset, 2)) for claim in claims}
    return [(prop.form, prop.step, prop.figure) for prop in found]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("at end: chance n == 1", ("chance", "main", None)),
        ("chance n == 4 / 2 is 2/8", ("chance", "main", Fraction(1, 4))),
        ("after turn(p) where p == 0: chance not n > 1 is 1/players", ("chance", "main", Fraction(1, 2))),
        ("at end: chance (n == 1 or n == 2) and n > 0", ("chance", "main", None)),
        ("at end: chance(n == 1) is 0", ("chance", "main", 0)),
        ("at end: chance -n < 0", ("chance", "main", None)),
        ("at end: chance [n, 1] > [0, 0]", ("chance", "main", None)),
        ("chance ends", ("chance_ends", "main", None)),
        ("chance ends is 3/4", ("chance_ends", "main", Fraction(3, 4))),
        ("chance ends turn is 1", ("chance_ends", "turn", 1)),
    ],
)
def test_the_forms(tmp_path, text, reading):
    assert readings(tmp_path, text) == [reading]


@pytest.mark.parametrize(
    ("declared", "text"),
    [
        ("var chance: bool", "chance"),
        ("var chance: number", "chance - 1 < 0"),
        ("var chance: number", "at end: chance mod 2 == 0"),
        ("var chance: number", "chance not in [1, 2]"),
        ("var chance[player]: bool", "chance [0]"),
        ("def chance(k: number) = k > 0", "at end: chance (n)"),
        ("def chance(k: number) = k > 0", "chance(n)"),
        ("", "after turn(chance): chance == 0"),
        ("var is: number", "is > 0"),
    ],
)
def test_a_name_of_the_rules_keeps_its_meaning(tmp_path, declared, text):
    assert readings(tmp_path, text, declared) == [("holds", "main", None)]


@pytest.mark.parametrize("figure", ["5/4", "0/0", "-1/2", "25"])
def test_a_figure_is_a_probability(tmp_path, figure):
    with pytest.raises(CardproofError, match="between 0 and 1"):
        readings(tmp_path, f"at end: chance n == 1 is {figure}")


@pytest.mark.parametrize(
    ("chance", "words"),
    [
        ("1369/4807", "1369/4807 = 28.5%, or 1 in 3.51"),
        ("1/4", "1/4 = 25%, or 1 in 4"),
        ("1/3248700", "1/3248700 = 0.0000308%, or 1 in 3,248,700"),
        ("99999/100000", "99999/100000 = 99.999%, or 1 in 1.00001"),
        ("1", "1, a certainty"),
    ],
)
def test_odds_in_words(chance, words):
    assert odds_in_words(Fraction(chance)) == words
