"""Whether a chosen argument is said aloud."""

import pytest

from cardproof.check.loader import load
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from support.rulesets import tiny_program, write_rules

RULES = """\
var secret: number = 0, hidden
var told: number = 0
action say(p, n in 0 to 3):
    {body}
main:
    0 chooses say
claim modest:
    after say: told < 9
"""


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize(
    ("body", "is_spoken"),
    [
        ("told = n", True),
        ("secret = n", False),
        ("let m = n + 1; secret = m", False),
        ("if n > 1:;     secret = 1", False),
        ("if n > 1:;     told = 1; secret = 1", True),
        ("if n > 1:;     stop say; secret = 1", False),
        ("repeat n:;     secret += 1", False),
        ("told = 6 / n; secret = 1", True),
    ],
)
def test_an_argument_is_spoken_unless_a_secret_depends_on_it(tmp_path, body, is_spoken, is_watched):
    ruleset = load(write_rules(tmp_path, RULES.format(body=body.replace("; ", "\n    "))))
    program = lower(configure(ruleset), list(ruleset.claims.values()) if is_watched else [], is_watched)
    (choice,) = (node for node in program.nodes if isinstance(node, ir.Choose))
    assert [argument.is_spoken for argument in choice.offers[0].arguments] == [is_spoken]


@pytest.mark.parametrize(
    ("parameters", "spoken"),
    [
        ("c in hand[p], d in (x for x in deck where x.rank == c.rank)", [False, False]),
        ("cs in 2 of hand[p], d in (x for x in deck where x in cs)", [False, False, False]),
        ("c in hand[p], d in (x for x in deck where x.suit == hearts)", [False, True]),
        ("c in deck, d in (x for x in deck where x.rank == c.rank)", [True, True]),
    ],
)
def test_a_card_is_not_named_if_a_picked_card_narrows_it(tmp_path, parameters, spoken):
    program = tiny_program(tmp_path, f"action ask(p, {parameters}):\n    win p\nmain:\n    0 chooses ask\n")
    (choice,) = (node for node in program.nodes if isinstance(node, ir.Choose))
    assert [argument.is_spoken for argument in choice.offers[0].arguments] == spoken
