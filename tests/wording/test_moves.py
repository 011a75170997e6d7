"""An author words an action's moves, for logs and for a rulebook's examples."""

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from cardproof.engine.examples import play_example
from cardproof.publish.content import examples
from cardproof.publish.content.compose import Composer
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import write_rules

GIFTS = """\
game "Gifts"
use packs
players 2 to 3
pack few: queen to ace in [hearts, spades]
pack few in stock
zone stock: pile, hidden
zone hand[player]: set, private

action give(p, cs in 1 to 2 of hand[p], other in seats where other != p):
    move all of cs to hand[other]
action steal(p, other: player, blind card in hand[other]):
    move card to hand[p]
action sort(p, low in 1 of hand[p], high in 1 of hand[p]):
    move all of low + high to stock
action rest(p):
    shuffle stock
action burn(p, cs in players - 1 of hand[p]):
    move all of cs to stock
step turn:
    seat(0) chooses give or steal(seat(1)) or sort or rest or burn
main:
    deal 2 from stock to hand[p] for p in seats
    turn
    turn
    win 0

example "A gift":
    given hand[0] = QH KH, hand[1] = AS
    from turn, turn
    expect illegal: give AS 1, give QH KH 0, give QH
    0 give QH KH 1
    0 steal
"""
WORDED = 'wording action give(gift, friend) "send {friend} the {gift}"\n'


def gifts(folder, wordings):
    return load(write_rules(folder, GIFTS + wordings, "gifts"))


def told(ruleset):
    (rule,), source = Composer(ruleset).rules.examples, ruleset.examples["A gift"]
    beats = examples.example(rule, source, play_example(ruleset, source)).beats
    said = (beat.parts for beat in beats if beat.kind in ("check", "move"))
    return ["".join(part if isinstance(part, str) else "#" for part in parts) for parts in said]


def test_a_move_is_told_in_the_authors_words_and_order(tmp_path):
    refused, given, stolen = told(gifts(tmp_path, WORDED + 'wording action steal(c) "steal card {c}"\n'))
    assert refused.startswith("Seat 0 may not send seat 1 the #, send seat 0 the # # or ")
    assert given == "Seat 0: send seat 1 the # #"
    assert stolen.startswith("Seat 0: steal ("), "a blind pick from a set has no argument to quote"


def test_it_stands_beside_the_actions_noun_and_changes_no_play(tmp_path):
    plain = rules_digest(gifts(tmp_path, ""))
    assert rules_digest(gifts(tmp_path, WORDED + 'wording action give "gift"\n')) == plain


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ('wording action give(cs) "x"', "this must name the arguments of `give` that the player chooses"),
        ('wording action rest(p) "x"', "this must name the arguments of `rest` that the player chooses"),
        ('wording action sort(a, b) "x"', "`sort` has more than one group of cards"),
        ('wording action give(a, b) "{p}"', "a wording can quote only its own arguments"),
        ('wording action give(a, b) "x" else "y"', "`give` is neither true nor false"),
        ('wording step turn(p) "x"', "the wording of `turn` names no arguments"),
        (WORDED + WORDED, "`give` has a wording already"),
    ],
)
def test_one_that_does_not_fit(tmp_path, line, title):
    with pytest.raises(CardproofError) as refused:
        gifts(tmp_path, f"{line}\n")
    assert [diagnostic.title for diagnostic in refused.value.diagnostics] == [title]


def test_a_number_of_cards_that_goes_by_the_table_is_named(tmp_path):
    burn = next(rule for rule in Composer(gifts(tmp_path, "")).rules.every_rule if rule.name == "burn")
    assert burn.manners == ("1 or 2 cards, by the number of players",)
