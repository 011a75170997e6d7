"""Claims that hang on which cards lie where, on games that were not made for the verifier."""

import pytest

from cardproof.ir import graph
from cardproof.prove.results import Method
from cardproof.prove.search.exact.budgets import ONE_LAP
from cardproof.prove.search.exact.hypotheses import Hypotheses
from support.benches import SearchBench
from support.command import long_test
from support.deciding import tiny_verdicts

TABLE = """\
game "Nines"
use packs
players 3
pack short: nine to ace in [hearts, spades]
pack short in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone layout: set, public
var mover: player = 0
var passes: number = 0
action pass(p):
    passes += 1
duty must_play on pass(p):
    must: not p can lay
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    while all(count(hand[p]) > 0 for p in seats):
        mover chooses lay or pass
        mover = left(mover)
    win 0
"""
BY_NEIGHBOURS = f"""{TABLE}
def follows(c: card) = any(d.suit == c.suit and d.order == c.order - 1 for d in layout)
action lay(p, card in hand[p] where card.rank == nine or follows(card)):
    move card to layout
"""
BY_HEIGHTS = f"""{TABLE}
var height[suit]: number = 0
action lay(p, card in hand[p] where card.order == height[card.suit] + 1):
    move card to layout
    height[card.suit] = card.order
"""
BY_ROWS = (
    TABLE.partition("zone layout")[0]
    + """
zone row[suit]: set, public
def follows(c: card) = any(d.order == c.order - 1 for d in row[c.suit])
action lay(p, card in hand[p] where card.rank == nine or follows(card)):
    move card to row[card.suit]
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    while count(hand[0]) > 0:
        for p in seats:
            if p can lay:
                p chooses lay
    win 0
"""
)
ANYTHING_GOES = f"""{TABLE}
action lay(p, card in hand[p]):
    move card to layout
"""
REDEALING = """
var deals: number = 0
main:
    while deals < 3:
        deals += 1
        move all of deck to stock
        shuffle stock
        deal 3 from stock to hand[p] for p in seats
    win 0
"""
THROWING = """
action throw(p, cs in 1 to 2 of hand[p] where all(a.rank == b.rank for a in cs for b in cs)):
    move all of table to stock
    move all of cs to table
action wait(p):
    shuffle stock
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    while count(hand[0]) > 0:
        0 chooses throw or wait
    win 0
"""
FISHING = """
def matches(c: card) = any(d.rank == c.rank for d in table)
action capture(p, card in hand[p] where card.rank != jack and matches(card)):
    move card to stock
action sweep(p, card in hand[p] where card.rank == jack and count(table) > 0):
    move all of table to stock
    move card to stock
action trail(p, card in hand[p] where {trails}):
    move card to table
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    while count(hand[0]) > 0:
        0 chooses capture or sweep or trail
    win 0
"""


def guesses_for(folder, rules):
    bench = SearchBench(folder, rules, "ends")
    (head,) = graph.heads(bench.program)
    return [*map(bench.context.names.term, Hypotheses(bench.context).about_single_cards(head))]


@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        pytest.param(
            BY_NEIGHBOURS, "after lay(p, card) where card.rank == king: count(layout) >= 5", marks=long_test
        ),
        (BY_NEIGHBOURS, "ends"),
        (BY_HEIGHTS, "always: KH not in layout or 9H in layout"),
        (BY_ROWS, "after lay(p, card) where card.rank == king: count(row[card.suit]) >= 5"),
    ],
    ids=["a count", "forced passes", "a variable", "rows, and a turn for each seat"],
)
def test_single_cards_carry_a_claim(tmp_path, rules, claim):
    bench = SearchBench(tmp_path, rules, claim)
    bench.exact.by_single_cards(ONE_LAP, bench.prop)
    assert bench.is_proved()


def test_clauses_that_are_of_no_use_are_not_kept(tmp_path):
    bench = SearchBench(
        tmp_path, BY_NEIGHBOURS, "after lay(p, card) where card.rank == king: count(layout) >= 6"
    )
    bench.exact.by_single_cards(ONE_LAP, bench.prop)
    assert bench.evidence.lemmas == []


def test_a_guess_is_made_for_all_suits_at_once(tmp_path):
    guesses = guesses_for(tmp_path, BY_NEIGHBOURS)
    assert any(all(f"zone_of({card})" in x for card in ("QH", "KH", "QS", "KS")) for x in guesses)
    assert not any("hand" in guess for guess in guesses)


@pytest.mark.parametrize("rules", [ANYTHING_GOES, REDEALING], ids=["in play", "before the first deal"])
def test_nothing_is_guessed_where_any_card_may_lie_anywhere(tmp_path, rules):
    assert guesses_for(tmp_path, rules) == []


def test_a_pattern_that_keeps_itself_true(tmp_path):
    bench = SearchBench(
        tmp_path, THROWING, "before wait: all(a.rank == b.rank for a in table for b in table)"
    )
    bench.exact.keeps_itself_true(ONE_LAP, bench.prop)
    assert bench.is_proved()


@pytest.mark.parametrize(
    ("trails", "verdict"),
    [
        ("(count(table) == 0 if card.rank == jack else not matches(card))", "proved"),
        ("card.rank != jack and not matches(card)", "refuted"),
    ],
)
def test_actions_that_cover_every_card_between_them(tmp_path, trails, verdict):
    methods = frozenset([Method.RANDOM_PLAY, Method.CEGIS])
    assert tiny_verdicts(tmp_path, FISHING.format(trails=trails), "never_stuck", methods=methods) == [verdict]
