"""What a rulebook says of sight, chance and choices of several cards."""

import pytest

from cardproof.check.loader import load
from cardproof.engine.examples import play_example
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.examples import example
from cardproof.publish.content.flows import flows
from cardproof.publish.render.rules import RuleSections
from support.bazaar import BAZAAR
from support.rulesets import write_rules


@pytest.fixture(scope="module")
def bazaar(tmp_path_factory):
    return Composer(load(write_rules(tmp_path_factory.mktemp("bazaar"), BAZAAR)))


def changed(folder, old, new):
    assert old in BAZAAR
    return Composer(load(write_rules(folder, BAZAAR.replace(old, new)))).rules


def test_the_page_says_who_sees_each_zone(bazaar):
    text = RuleSections(bazaar.rules, "bazaar").sight(()).astext()
    for sentence in (
        "Seen by everyone but its owner.",
        "The kitty of odd is seen by seats 1 and 3. The kitty of even is seen by seats 0 and 2.",
        "Who sees it changes in the course of the game. It is laid open once everyone has bid.",
        "turned face up is seen by everyone",
        "until all have chosen",
    ):
        assert sentence in text
    assert bazaar.rules.omissions == ()


@pytest.mark.parametrize(
    ("players", "rule", "sight", "words"),
    [
        ("4", "[owner, left(owner, 2)]", "rule", "Seen by its owner and the player opposite."),
        ("4", "right(owner)", "rule", "Seen by the player on the right."),
        ("5", "left(owner, 2)", "rule", "Seen by the player two seats to the left."),
        ("4", "seat(0)", "rule", "Seen by seat 0."),
        ("4", "owner", "private", ""),
        ("4", "seats", "public", ""),
        (
            "2 to 3",
            "[owner, left(owner)]",
            "rule",
            "With 2 players: Seen by everyone. With 3 players: Seen by its owner and the player on the left.",
        ),
    ],
)
def test_a_rule_of_sight_is_told_from_the_owners_seat(tmp_path, players, rule, sight, words):
    text = BAZAAR.replace("players 4", f"players {players}")
    text = text.replace("(q for q in seats where q != owner)", rule)
    places = Composer(load(write_rules(tmp_path, text))).rules.places
    assert [(p.sight, p.seen_by) for p in places if p.rule.name == "hand"] == [(sight, words)]


def test_sight_that_changes_needs_prose(tmp_path):
    rules = changed(tmp_path, '    """It is laid open once everyone has bid."""\n', "")
    assert [omission.name for omission in rules.omissions] == ["dummy"]


def test_each_rule_says_how_it_is_played(bazaar):
    assert {rule.name: rule.manners for rule in bazaar.rules.every_rule if rule.manners} == {
        "bid": ("Chosen in secret, all at once",),
        "steal": ("A card, taken unseen",),
        "pay": ("As many cards as the rule calls for",),
        "sell": ("1 or 2 cards",),
        "restock": ("Luck decides",),
    }
    assert "A card, taken unseen" in RuleSections(bazaar.rules, "bazaar").play().astext()


@pytest.mark.parametrize(
    ("count", "words"),
    [("3", "3 cards"), ("2 to owed", "2 or more cards"), ("owed to players", "Up to 4 cards")],
)
def test_what_is_known_of_a_number_of_cards_is_said(tmp_path, count, words):
    rules = changed(tmp_path, "cs in owed of", f"cs in {count} of")
    assert [rule.manners for rule in rules.every_rule if rule.name == "pay"] == [(words,)]


def test_cards_that_move_as_a_group_are_in_the_picture(bazaar):
    assert {(flow.source, flow.target) for flow in flows(bazaar.outline)} >= {
        ("hand", "kitty"),
        ("hand", "stall"),
    }


def test_an_example_tells_what_chance_took(bazaar):
    source = bazaar.ruleset.examples["A steal"]
    beats = example(bazaar.rules.examples[0], source, play_example(bazaar.ruleset, source)).beats
    lines = ["".join(p if isinstance(p, str) else p.rank for p in beat.parts) for beat in beats]
    assert lines[:2] == ["Seat 0: steal (takes K from seat 1's hand)", "K is in seat 0's hand."]
