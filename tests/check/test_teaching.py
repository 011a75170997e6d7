"""Summaries, sections, terms and rows of reference, as the checker sees them."""

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from cardproof.syntax.diagnostics import CardproofError
from support.rulebooks import DUEL
from support.rulesets import write_rules

TAUGHT = '''
summary:
    """Deal {hand_size} each."""
    """Lay one."""
section "The deal":
    """First things first."""
    main, step dealing
section "The play" after "The deal":
    laying, lay, worth
term "hand", "held":
    """The cards that you hold."""
term "worth" in worth
reference:
    "Deal": """{hand_size} each."""
    "Play": """One card."""
'''


def test_they_change_no_rule(tmp_path):
    plain, taught = (load(write_rules(tmp_path, DUEL + more)) for more in ("", TAUGHT))
    assert len(taught.teaching) == 7
    assert rules_digest(plain) == rules_digest(taught)


def test_their_words_remain_names(tmp_path):
    more = "var term: number\ndef reference = term\nstep summary:\n    let section = reference\n"
    assert "summary" in load(write_rules(tmp_path, DUEL + more + 'section "A":\n    summary\n')).steps


def test_a_variant_may_drop_a_rule_that_its_game_has_placed(tmp_path):
    write_rules(tmp_path, DUEL + TAUGHT, "duel")
    variant = write_rules(tmp_path, 'variant "Idle" of duel\ndrop step laying\n', "idle")
    assert "laying" not in load(variant).steps


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('section "A":\n    daeling', "did you mean `dealing`?"),
        ('section "A":\n    dealing laying', "put a comma between two rules"),
        ('section "A":\n    stock', "the zone `stock` cannot stand here"),
        ('section "A":\n    def dealing', "write `step dealing`"),
        ('section "A":\n    after dealing', "there is no hook `after dealing`"),
        ('section "A":\n    dealing\n    dealing', "`dealing` is placed twice"),
        ('section "A" after "B":\n    dealing', "no earlier section is called “B”"),
        ('section " ":\n    dealing', "there is nothing in these quotes"),
        ('term "pot" in pott', "no rule is called `pott`"),
        ('summary:\n    """{nothing}"""', "`nothing`"),
        ('summary:\n    """A"""\nsummary:\n    """B"""', "a file has one summary"),
        ('summary:\n    "A"', "three quotes"),
    ],
)
def test_a_mistake_is_explained(tmp_path, text, message):
    with pytest.raises(CardproofError) as problem:
        load(write_rules(tmp_path, f"{DUEL}\n{text}\n"))
    assert message in str(problem.value)
