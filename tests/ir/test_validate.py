"""`check` also finds what goes wrong only at some table size, or with some option."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.validate import validate
from cardproof.syntax.diagnostics import CardproofError
from support.outcomes import refusal
from support.rulesets import write_rules

TABLE = "replace players 2 to 4\noption mode: plain | odd = plain\n"
MISSING_CARD = "`2C` is not in this pack"


@pytest.mark.parametrize(
    ("rules", "title"),
    [
        ("main:\n    if players == 4:\n        show 2C", MISSING_CARD),
        ("main:\n    if mode == odd:\n        show 2C", MISSING_CARD),
        (
            'require mode == plain or players == 3 else "No."\nmain:\n    if mode == odd:\n        show 2C',
            MISSING_CARD,
        ),
        ("main:\n    win 0\nclaim c when players == 3:\n    2C.order > 0", MISSING_CARD),
        ('main:\n    """{6 / (players - 3)}"""', "this divides by zero: `players - 3`"),
        ('require false else "Never for {players}."\nmain:\n    win 0', "Never for 2."),
    ],
)
def test_what_only_lowering_finds(tmp_path, rules, title):
    assert refusal(write_rules(tmp_path, TABLE + rules)).title == title


def test_a_combination_that_is_refused_is_no_error(tmp_path):
    rules = 'require players != 3 else "Not three."\nmain:\n    """{6 / (players - 3)}"""'
    ruleset = load(write_rules(tmp_path, TABLE + rules))
    validate(ruleset)
    with pytest.raises(CardproofError, match="Not three"):
        configure(ruleset, 3)
