"""The order and the words in which a rulebook teaches."""

import pytest

from cardproof.check.loader import load
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.wording import as_text
from support.rulebooks import DUEL, composed
from support.rulesets import write_rules

TAUGHT = '''
summary:
    """Deal {hand_size}."""
section "Play":
    """It is quick."""
    lay, laying
section "Before that":
    dealing
section "The end":
    main
term "card":
    """Each card has a face."""
term "face":
    """The face is the printed side."""
reference:
    "Deal": """{hand_size} each."""
    "Play": """One card."""
'''

# Written with no thought of a rulebook: a second half behind a flag, and an exception before its rule.
MARKET = '''\
game "Market"
use packs
players 3
pack piquet32 in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone kitty: set, public
    """Cards that nobody owns."""
var dealer: player = 1
var late: bool = false

action toss(p, card in hand[p]):
    """Put it in the kitty."""
    move card to kitty
action raid(p):
    """Take all that has been thrown."""
    move all of kitty to hand[p]
step windfall:
    """Everyone looks at the stock."""
    show stock
step tidying:
    """Gather what was thrown."""
    move all of kitty to stock
step round:
    """Two cards are dealt to each."""
    move all of deck to stock
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    if top of stock == AS:
        windfall
    for p in seats:
        p chooses toss
    if late:
        dealer may raid
    tidying
step morning:
    """Play five rounds."""
    repeat 5:
        round
step evening:
    """Play one more."""
    late = true
    round
main:
    """The dealer wins."""
    morning
    evening
    win dealer
'''


def rules_of(folder, text, name="duel"):
    return Composer(load(write_rules(folder, text, name))).rules


def variant(folder, text):
    write_rules(folder, DUEL + TAUGHT, "duel")
    return rules_of(folder, f'variant "House" of duel\n{text}', "house")


def page(rules):
    """Each heading with its paragraphs: the names of their rules, or their own words."""
    return {
        chapter.title: [" ".join(r.name for r in p.rules) or as_text(p.words) for p in chapter.passages]
        for chapter in rules.chapters
    }


def order(rules):
    return [rule.name for chapter in rules.chapters for rule in chapter.rules]


def test_sections_set_headings_order_and_paragraphs_and_terms_come_first(tmp_path):
    rules = rules_of(tmp_path, DUEL + TAUGHT)
    assert page(rules) == {
        "Play": ["It is quick.", "The face is the printed side.", "Each card has a face.", "lay laying"],
        "Before that": ["dealing"],
        "Peeking": ["peeking"],
        "The end": ["main"],
    }
    assert list(page(rules)) == ["Play", "Before that", "Peeking", "The end"]
    assert [as_text(line) for line in rules.summary.lines] == ["Deal 3 (2 for three players)."]
    assert not any(rule.cue for rule in rules.every_rule)


def test_a_variant_adds_moves_and_replaces_within_its_games_sections(tmp_path):
    rules = variant(
        tmp_path,
        '''
after dealing:
    """Cut."""
    shuffle stock
duty low on lay(p, card):
    """Low first."""
    if able: card.rank == jack
replace step dealing:
    """Deal two."""
    deal 2 from stock to hand[p] for p in seats
section "Spying" after "Play":
    peeking
reference:
    "Deal": """Two each."""
''',
    )
    assert order(rules) == ["lay", "laying", "low", "peeking", "dealing", "after dealing", "main"]
    assert list(page(rules)) == ["Play", "Spying", "Before that", "The end"]
    assert rules.summary.written_for == "Duel"
    assert [as_text(row.cells[0][0]) for row in rules.reference] == ["Two each.", "One card."]


def test_a_rule_keeps_its_place_when_a_variant_takes_its_name(tmp_path):
    rules = rules_of(tmp_path, 'variant "Own" of war\nstep collecting:\n    """Mine."""\n    shuffle stock\n')
    assert "war_collecting" in page(rules)["A battle"]


def test_a_term_used_before_its_rule_is_reported(tmp_path):
    late = 'section "A":\n    dealing\nsection "B":\n    lay\nterm "card" in lay\n'
    (omission,) = rules_of(tmp_path, DUEL + late).omissions
    assert omission.message == "“card” is used here before `lay` explains it"
    assert omission.at.text.startswith("step dealing")


@pytest.mark.parametrize(
    ("term", "text", "uses"),
    [
        ("trick", "Tricks, a trick's end, tricky, hat-trick", ["Tricks", "trick's"]),
        ("King", "The King holds a king", ["King"]),
        ("взятка", "Взятка, не взятками", ["Взятка"]),
        ("切り札", "これは切り札です", ["切り札"]),
        ("a+b (c)", "aab c or a+b (c)", ["a+b (c)"]),
    ],
)
def test_a_term_matches_whole_words_in_any_script(tmp_path, term, text, uses):
    more = f'summary:\n    """{text}"""\nterm "{term}":\n    """Explained."""\n'
    (found,) = rules_of(tmp_path, DUEL + more).terms
    assert found.pattern.findall(text) == uses


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return rules_of(tmp_path_factory.mktemp("market"), MARKET)


def test_without_sections_a_rule_waits_until_it_can_apply_and_exceptions_come_last(market):
    assert order(market)[-5:] == ["toss", "tidying", "windfall", "evening", "raid"]


def test_without_sections_a_move_says_who_makes_it_and_when(market):
    cues = {rule.name: rule.cue for rule in market.every_rule if rule.cue}
    assert cues["toss"] == "Each player in turn must toss:"
    assert cues["raid"].startswith("If ") and cues["raid"].endswith(", the dealer may raid:")
    assert cues["windfall"].startswith("If the top card of the stock is ")


def test_without_terms_a_zone_is_explained_before_its_first_use(market):
    paragraphs = [text for texts in page(market).values() for text in texts]
    assert "toss" in paragraphs[paragraphs.index("Cards that nobody owns.") + 1]


def test_without_a_summary_the_rules_give_five_lines(market):
    lines = [as_text(line) for line in market.summary.lines]
    assert (len(lines), lines[-1]) == (5, "The dealer wins.")
    assert "Everyone looks at the stock." not in lines


def test_seat_0_is_placed_by_the_first_dealer(market):
    assert market.seating.startswith("Seat 0 is the player on the first dealer's right")


def test_kings_and_war_tell_nothing_before_it_can_apply():
    kings, war = order(composed("kings").rules), order(composed("war").rules)
    assert (
        kings.index("awarding") < kings.index("reign") < min(map(kings.index, ["senior", "junior", "swap"]))
    )
    assert war.index("collecting") < war.index("disputing") < war.index("running_short")


def test_stacked_variants_each_keep_their_own_hook():
    told = page(composed("barrel+reset-555").rules)
    assert told["The barrel"] == ["minding_the_barrel", "falling_off after round"]
    assert told["A score of 555"] == ["after round looking_for_555 resetting"]


def test_a_score_that_no_rule_names_is_still_a_rule_of_play(tmp_path):
    rules = rules_of(tmp_path, DUEL + 'def score(p: player):\n    """One a card."""\n    count(hand[p])\n')
    assert "score" in [rule.name for rule in rules.outline.rules] and not rules.further
