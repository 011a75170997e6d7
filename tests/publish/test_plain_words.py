"""A reader meets no program text outside the formal panels, and nothing that misleads."""

import re
from functools import cache

import pytest
from docutils import nodes

from cardproof.check.loader import load
from cardproof.engine.examples import play_example
from cardproof.publish.content import examples, library, packs
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.guarantees import guarantee, withdrawn
from cardproof.publish.content.rulebook import Rulebook
from cardproof.publish.content.wording import for_a_reader
from cardproof.publish.render.book import rulebook_section
from support.command import LONG, cardproof, long_test
from support.rulebooks import composed, soup, text_of
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS, shipped

PROGRAM_TEXT = re.compile(
    r"""\w_\w | \w\[ | \w\(\w | [=!<>+-]= | \s=\s | \bfor\ \w\ in\b | ` | \b(?:yes|no)\ ·
    | \b(?:10|[2-9AKQJ])[CDHS]\b | \.(?:rank|suit|order)\b""",
    re.VERBOSE,
)

MUTE = """\
game "Mute"
use packs
players 2 to 3
pack few: queen to ace in [hearts, spades]
pack few in stock
option draw_rule: one_each | no_draw = one_each
option open_hands: bool = false
zone stock: pile, hidden
zone hand[player]: set, private
zone side_pile: pile, public
var has_passed[player]: bool = false
var claimed_by[suit]: player?

def is_high(c: card) = c.rank == ace
action put_down(p, card in hand[p]):
    claimed_by[card.suit] = p
    move card to side_pile
action sit_out(p):
    has_passed[p] = true
duty low_first on put_down(p, card) when count(side_pile) == 0:
    if able: not is_high(card)
advice play_on on sit_out(p):
    must: false
step show_all:
    for p in seats:
        show hand[p]
step first_turn:
    for p in seats where count(hand[p]) > 0:
        p chooses put_down or sit_out
after first_turn:
    if open_hands:
        show_all
main:
    shuffle stock
    deal 6 / players from stock to hand[p] for p in seats
    first_turn
    win 0

false claim two_each when players == 2:
    before first_turn: all(count(hand[p]) == 2 for p in seats)
false claim nobody_passes when draw_rule == no_draw and players == 3:
    at end: all(not has_passed[p] for p in seats)

example "A queen goes down" with draw_rule = no_draw:
    given hand[0] = QH AS, hand[1] = KH, has_passed[1] = true
    from first_turn
    expect legal: put_down QH, sit_out
    0 put_down QH
    expect claimed_by[hearts] == 0 and all(count(hand[p]) == 1 for p in seats)
"""


def program_text(text):
    return [text[max(0, found.start() - 30) : found.end() + 30] for found in PROGRAM_TEXT.finditer(text)]


def prose_of(book):
    page = rulebook_section(book, "game", lambda _name, _content, words: nodes.Text(words))
    for node in list(page.findall(nodes.Element)):
        if {"cp-formal", "cp-card"} & {*node["classes"]} or isinstance(node, nodes.raw):
            node.parent.remove(node)
    assert not list(page.findall(nodes.literal))
    return page.astext()


@cache
def unproved(name):
    """Examples are slow to play, so the short mode has only the last of each game."""
    composer, ruleset = composed(name), shipped(name)
    rules = composer.rules
    chosen = rules.examples if LONG else () if rules.base else rules.examples[-1:]
    own = [(rule, ruleset.examples[rule.name]) for rule in chosen]
    drawn = tuple(examples.example(rule, source, play_example(ruleset, source)) for rule, source in own)
    claims = tuple(guarantee(rule, [], composer) for rule in rules.claims)
    return Rulebook(rules, (), drawn, claims, withdrawn(rules, composer.base), (), ())


@pytest.mark.parametrize(
    "text",
    [
        "all(count(hand[p]) == 8 for p in seats)",
        "declared by[clubs]",
        "bid_cap = flat_400",
        "bidding: yes · no",
    ],
)
def test_program_text_is_recognised(text):
    assert program_text(text)


@pytest.mark.parametrize("name", GAMES + VARIANTS)
def test_a_bundled_rulebook_has_words_for_every_rule_and_no_program_text(name):
    rules = composed(name).rules
    assert [omission.message for omission in rules.omissions] == []
    assert rules.aim and rules.chapters
    anchors = [rule.anchor for rule in (*rules.every_rule, *rules.claims, *rules.examples)]
    assert len(anchors) == len(set(anchors))
    assert program_text(prose_of(unproved(name))) == []


@long_test
@pytest.mark.parametrize("name", GAMES + VARIANTS)
def test_nor_have_its_verdicts_and_games(name):
    book = library.rulebook(shipped(name), jobs=2, search=True)
    frames = [frame for claim in book.guarantees if claim.story for frame in claim.story.frames]
    assert program_text(prose_of(book) + "\n".join(v for f in frames for v in f.values.values())) == []


@pytest.fixture(scope="module")
def mute(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mute")
    done = cardproof("docs", write_rules(folder, MUTE, "mute"), "-o", folder / "site", "--jobs", 1)
    assert done.status == 0, done.stderr
    page = soup(folder / "site" / "mute.html").article
    for panel in page.select(".cp-formal"):
        panel.decompose()
    return page


def test_a_ruleset_without_prose_has_no_program_text(mute):
    assert mute.select(".cp-story") and mute.select(".cp-example") and not mute.select("code")
    assert program_text(mute.get_text("\n")) == []
    assert "Each player in turn must put down or sit out" in text_of(mute)


def test_a_claim_refuted_at_one_table_says_where_it_holds(mute):
    claim = mute.select_one(".cp-claim:has(#mute-claim-two-each)")
    assert text_of(claim.select_one(".cp-conclusion")) == "Not true for 2 players; but true for 3 players."
    assert not mute.select(".cp-claim:has(#mute-claim-nobody-passes) .cp-conclusion"), "it is wrong for both"


def test_the_chart_has_its_conclusion(mute):
    assert text_of(mute.select_one(".cp-statistics .cp-conclusion")).startswith("Seat 0 is favoured")


def test_the_site_says_what_it_is_and_what_opens_a_download(site):
    assert re.search("These are rulebooks.*proved means", text_of(soup(site / "index.html")))
    assert re.search("xz or 7-Zip.*cardproof replay", text_of(soup(site / "duel.html")))


def test_a_variant_lists_rules_claims_and_tips_apart():
    text = prose_of(unproved("barrel"))
    changes = text[text.index("What changes") : text.index("Players and cards")]
    play, claims, tips = re.split("Claims about the game.*|The bot's tips.*", changes)
    assert "at least 120" in tips and "at least 120" not in play.partition("\nRules\n")[2]
    assert claims.count("Dropped") == 4 and "One on the barrel" in claims
    assert "“Withdrawn”: the variant has dropped the claim" in text


def test_a_term_stands_out_once_and_later_uses_link_to_it():
    page = rulebook_section(unproved("war"), "war", None)
    terms = [node.astext() for node in page.findall(nodes.inline) if "cp-term" in node["classes"]]
    assert terms.count("pot") == 1
    assert {link["refid"] for link in page.findall(nodes.reference) if link.astext() == "pot"} == {
        "war-term-pot"
    }


def test_a_message_of_the_verifier_is_put_in_a_readers_words():
    message = "The loop of `next_turn` at go-fish.cards:43 may go on. Try `count(stock) > 0`. It is hard."
    assert for_a_reader(message) == "The loop of “next turn” may go on. It is hard."


def test_the_cards_in_a_closing_sentence_are_drawn():
    first, card, rest = packs.with_faces(composed("war").setups[0], "A hand has 10H and 9 more.")
    assert (first, card.name, rest) == ("A hand has ", "ten of hearts", " and 9 more.")


def test_a_counterexample_opens_with_what_leads_to_it(mute):
    account = text_of(mute.select_one(".cp-claim:has(#mute-claim-nobody-passes) .cp-account"))
    assert re.search("the rule “sit out” notes that seat . has passed.*game is over", account)


def test_unusual_symbols_are_explained(tmp_path):
    kinds = 'kind suit: coins "O" | cups "C"\nkind rank: two "2" | knight "C" | ace "A"\n'
    pack = "players 2\npack few: two to ace in each suit\npack few in stock\nzone stock: pile, hidden\n"
    ruleset = load(write_rules(tmp_path, f'game "G"\n{kinds}{pack}main:\n    win 0\n'))
    (picture,) = Composer(ruleset).rules.packs
    assert picture.key == "The cards are marked A for ace and C for knight; and O for coins and C for cups. "
    assert {picture.key for picture in composed("war").rules.packs} == {""}
