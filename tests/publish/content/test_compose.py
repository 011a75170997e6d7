"""A rulebook as data."""

import pytest

from cardproof.check.loader import load
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.flows import flows
from cardproof.publish.content.wording import as_text
from support.rulebooks import DUEL, composed, write_duel
from support.rulesets import write_rules


def rules_of(folder, text, name="tiny"):
    return Composer(load(write_rules(folder, text, name))).rules


def variant_of_duel(folder, text):
    write_duel(folder)
    return rules_of(folder, f'variant "House" of duel\n{text}', "house")


def rule_named(rules, name):
    return next(rule for rule in rules.every_rule if rule.name == name)


def names(rules):
    return [rule.name for rule in rules]


def test_rules_come_in_the_order_of_play_with_those_of_libraries():
    rules = composed("thousand").rules
    order = names(rule for chapter in rules.chapters for rule in chapter.rules)
    expected = [
        "dealing",
        "auction",
        "bid",
        "within_hand",
        "pass",
        "exchange",
        "trick",
        "play",
        "follow_suit",
    ]
    assert [name for name in order if name in expected] == expected
    assert rule_named(rules, "put_down").only_for == (2,)


def test_the_pack_and_the_values_are_worked_out_from_the_rules():
    rules = composed("thousand").rules
    (pack,) = rules.packs
    assert [face.rank for face, _ in pack.rows[0]] == ["A", "10", "K", "Q", "J", "9"]
    tables = [
        {faces[0].name: value for faces, value in rule.legends[0].columns} for rule in rules.values.rules
    ]
    assert {"ace": 11, "ten": 10, "king": 4, "queen": 3, "jack": 2, "nine": 0} in tables
    assert {"hearts": 100, "diamonds": 80, "clubs": 60, "spades": 40} in tables


def test_each_pack_is_shown_where_it_depends_on_the_table():
    packs = composed("rote-neun").rules.packs
    assert [(sorted(pack.rule.only_for), pack.size) for pack in packs] == [
        ([2, 3, 4], 32),
        ([5, 6, 7, 8], 64),
    ]


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Deal {2 + 1} cards.", "Deal 3 cards."),
        ("Deal {9 if players == 2 else 7} cards each. Go.", "Deal 7 cards each (9 for two players). Go."),
        ("Deal {players} each", "Deal 3 each (2 for two players, 4 for four)"),
        (
            "{players / 4} or {players / 3} go, then {1}.",
            "0 (1 for four players) or 1 (0 for two players) go, then 1.",
        ),
        ("One.\n\n    Two {players / 4}\n\n    Three.", "One.\n\nTwo 0 (1 for four players)\n\nThree."),
    ],
)
def test_numbers_are_given_for_every_table(tmp_path, prose, expected):
    text = DUEL.replace("2 to 3, usually 2", "2 to 4, usually 3").replace(
        "The most valuable hand wins.", prose
    )
    assert as_text(rules_of(tmp_path, text).outline.rules[0].words) == expected


def test_a_rule_without_prose_appears_and_is_reported(tmp_path):
    rules = rules_of(tmp_path, DUEL.replace('    """Everyone lays one card."""\n', ""))
    assert "p chooses lay" in rule_named(rules, "laying").formal
    assert [(omission.name, omission.at.text) for omission in rules.omissions] == [("laying", "laying")]


def test_formal_text_has_the_helpers_and_not_the_prose(tmp_path):
    formal = rule_named(rules_of(tmp_path, DUEL), "dealing").formal
    assert formal.startswith("step dealing:\n    shuffle stock\n")
    assert formal.endswith("def hand_size = 3 if players == 2 else 2")


def test_a_rule_of_one_option_is_told_with_that_option(tmp_path):
    more = '''
option strict: bool = false
    """Stricter."""
option harsh: bool = false
    """Harsher."""
require strict or not harsh else "Harsh needs strict."
duty no_jacks on lay(p, card) when strict and count(table) > 0:
    """No jacks."""
    if able: card.rank != jack
after dealing:
    """Show the stock."""
    if harsh:
        show stock
step never_run:
    """Unused."""
    shuffle stock
'''
    rules = rules_of(tmp_path, DUEL + more)
    assert names(rule for chapter in rules.chapters for rule in chapter.rules) == [
        "dealing",
        "peeking",
        "laying",
        "lay",
    ]
    found = [(names(other.rules), other.needs) for option in rules.options for other in option.alternatives]
    assert found == [(["no_jacks"], ""), (["after dealing"], "the option “strict” is on")]
    assert names(rules.further) == ["never_run"]


def test_cards_flow_in_the_order_of_play(tmp_path):
    found = flows(Composer(load(write_rules(tmp_path, DUEL))).outline)
    assert [(f.source, f.target, f.steps) for f in found] == [
        ("stock", "hand", ("Dealing",)),
        ("hand", "table", ("Lay",)),
    ]


def test_a_variant_marks_what_it_adds_replaces_and_drops(tmp_path):
    rules = Composer(load(write_duel(tmp_path)[1])).rules
    assert [(rule.name, rule.change) for rule in rules.changes] == [
        ("worth", "changed"),
        ("after laying", "new"),
        ("ten_at_most", "changed"),
        ("table_stays_bare", "dropped"),
    ]
    assert as_text(rule_named(rules, "worth").formerly) == "Aces count."


def test_a_rule_whose_numbers_a_variant_alters_is_marked(tmp_path):
    dealing = rule_named(variant_of_duel(tmp_path, "replace def hand_size = 1\n"), "dealing")
    assert (dealing.change, as_text(dealing.words)) == ("changed", "Deal 1 cards each.")
    assert as_text(dealing.formerly) == "Deal 3 cards each (2 for three players)."


def test_a_rule_that_builds_on_another_is_told_after_it(tmp_path):
    rules = variant_of_duel(
        tmp_path, 'replace step laying:\n    """Twice."""\n    inherited\n    inherited\n'
    )
    laying = rule_named(rules, "laying")
    assert (as_text(laying.words), laying.formerly) == ("Everyone lays one card.\n\nTwice.", ())
    assert names(rules.changes) == ["laying"]


def test_a_rule_that_a_variant_puts_out_of_use_is_dropped(tmp_path):
    rules = variant_of_duel(tmp_path, 'replace step laying:\n    """Nothing is laid."""\n    shuffle stock\n')
    assert [(rule.name, rule.change) for rule in rules.changes] == [("laying", "changed"), ("lay", "dropped")]
    assert "lay" not in names(rules.every_rule)


@pytest.mark.parametrize(
    ("phrase", "is_ranked"),
    [
        ("", False),
        ("\n    if any(c.rank == ace for c in table):\n        show stock", False),
        ("\n    if any(c.order > 2 for c in table):\n        show stock", True),
        ("\n    if any(c.rank >= king for c in table):\n        show stock", True),
        ("\n    show (best c in table by c.rank)", True),
        ("\n    if any(height(c) == 10 for c in table):\n        show stock", True),
    ],
)
def test_the_order_of_ranks_is_taught_only_if_a_rule_uses_it(tmp_path, phrase, is_ranked):
    advice = """
def height(c: card) = number(c.rank)
advice low_first on lay(p, card):
    if able: height(card) < 11
"""
    text = DUEL.replace("    move card to table", f"    move card to table{phrase}") + advice
    (pack,) = rules_of(tmp_path, text).packs
    assert pack.ranking == ("From high to low: ace, king, queen, jack. " if is_ranked else "")


def test_values_of_an_option_that_need_the_same_are_told_together(tmp_path):
    more = """
option size: 1 to 6 = 1
option manner: calm | brisk | wild = calm
require size * players <= 12 and (size < 3 or players == 2 or size == 4) else "Too many."
require manner == calm or players == 3 else "Too few."
"""
    size, manner = rules_of(tmp_path, DUEL + more).options
    assert size.limits == (("3, 5 or 6", "there are 2 players"),)
    assert manner.limits == (("“brisk” or “wild”", "there are 3 players"),)
    assert size.alternatives == manner.alternatives == ()
