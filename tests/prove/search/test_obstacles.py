"""An unknown names the seat, the card and the loop that matter, and misses only what is news and credible."""

import pytest

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir.program import Probe
from cardproof.prove.results import Obstacle
from cardproof.prove.search.exact.budgets import SMALL
from cardproof.prove.search.invariants.strategies import QUICK
from cardproof.prove.search.obstacles import note, worth_telling
from support.benches import SearchBench

SIX_SEATS = """\
game "Six"
use packs
players 6
pack french52 in stock
zone stock: pile, hidden
var side: number = 0
var area[player]: number = 0
action grow(p):
    area[p] += 2 * side + 1
    side += 1
action quit(p):
    win p
main:
    while true:
        5 chooses grow or quit
"""
CLIMBING = """
var led: suit = hearts
def follows(c: card) = any(d.suit == c.suit and d.order == c.order - 1 for d in table)
action lay(p, card in hand[p] where card.rank == jack or follows(card)):
    move card to table
main:
    move all of stock to hand[0]
    while count(hand[0]) > 0:
        0 chooses lay
    win 0
"""
NESTED = """
var n: number = 1
var laps: number = 0
action raise(p):
    n += 7
main:
    while laps < 1000:
        0 chooses raise
        n += laps
        while n > 1:
            n = n / 2 if n mod 2 == 0 else 3 * n + 1
        laps += 1
    win 0
"""
# The area is a square, so there is never a slip; but that fits no template.
INNER_SQUARES = """
var side: number = 0
var area: number = 0
var slips: number = 0
var laps: number = 0
action grow(p):
    area += 2 * side + 1
    side += 1
    if area == 1000001:
        slips += 1
action rest(p):
    stop growing
action quit(p):
    win p
action again(p):
    laps += 1
step growing:
    while true:
        0 chooses grow or rest
main:
    while true:
        0 chooses again or quit
        growing
"""


def obstacle_of(folder, rules, claim):
    bench = SearchBench(folder, rules, claim)
    bench.proofs.infer(QUICK, bench.prop)
    return bench, bench.context.obstacles[0]


def test_only_the_seat_that_breaks_the_claim_is_named(tmp_path):
    _, obstacle = obstacle_of(tmp_path, SIX_SEATS, "after grow: all(area[p] != 1000001 for p in seats)")
    assert obstacle.outcome == ("seat 5's area is 1000001",)
    assert not any(f"seat {seat}" in fact for seat in range(5) for fact in obstacle.position)


def test_a_card_is_told_by_what_the_claim_asks_of_it(tmp_path):
    claim = "after lay(p, card) where card.rank == ace: count(table) >= 4"
    _, obstacle = obstacle_of(tmp_path, CLIMBING, claim)
    assert [fact for fact in obstacle.outcome if "the card" in fact] == ["the card is an ace"]


def test_a_position_names_the_cards_of_the_claim(tmp_path):
    _, obstacle = obstacle_of(tmp_path, CLIMBING, "always: AH not in table or JH in table")
    assert set(obstacle.position) == {"AH is not on the table", "JH is not on the table"}
    assert obstacle.outcome[0] == "AH is on the table"


def test_the_cards_are_listed_where_the_claim_has_no_words(tmp_path):
    jack_of = "any(d.rank == jack and d.suit == c.suit for d in table)"
    bench, _ = obstacle_of(tmp_path, CLIMBING, f"always: all({jack_of} for c in table where c.rank == ace)")
    bench.exact.keeps_itself_true(SMALL, bench.prop)
    bench.proofs.infer(QUICK, bench.prop)
    obstacle = bench.context.obstacles[0]
    (before,), (after,) = obstacle.position, obstacle.outcome
    assert any(f"K{suit}" in before and f"A{suit}" in after and f"J{suit}" not in after for suit in "HS")


def test_the_inner_loop_is_blamed_for_an_unknown_end(tmp_path):
    bench, obstacle = obstacle_of(tmp_path, NESTED, "ends")
    assert obstacle.loop == max(graph.heads(bench.program))


def test_an_inner_loop_that_ends_is_not_blamed_for_the_outer_one(tmp_path):
    rules = """
    var n: number = 1
    var left_over: number = 0
    action draw(p):
        left_over = n
        while left_over > 0:
            left_over -= 1
        if count(stock) == 0 and n == 1000:
            move all of table to stock
        elif count(stock) == 0:
            win p
        move top of stock to table
    action raise(p, k in 1 to 2):
        n = 10 * n if k == 2 and count(table) == 7 else n
        draw(p)
    main:
        while true:
            0 chooses raise
    """
    bench, obstacle = obstacle_of(tmp_path, rules, "ends")
    assert obstacle.loop == min(graph.heads(bench.program))


def test_the_claim_is_not_what_is_missing_and_the_loop_that_breaks_it_is_named(tmp_path):
    bench, obstacle = obstacle_of(tmp_path, INNER_SQUARES, "at end: slips <= 0")
    assert obstacle.missing == ()
    assert obstacle.loop == max(graph.heads(bench.program))
    assert (obstacle.position, obstacle.outcome) == (("there are no slips",), ("there is 1 slip",))


@pytest.mark.parametrize(("bound", "is_told"), [(7, True), (6, False)])
def test_a_missing_bound_is_one_that_games_meet_and_keep(tmp_path, bound, is_told):
    bench = SearchBench(tmp_path, CLIMBING, "ends")
    (head,) = graph.heads(bench.program)
    table = b.const([zone.name for zone in bench.program.zones].index("table"))
    fact = b.at_most(b.size(table, bench.program.cards), b.const(bound))
    assert (
        worth_telling(bench.context, head, [fact], bench.context.samples.steps_to(head)) == [fact] * is_told
    )


def test_a_bound_that_no_game_comes_near_is_only_a_guess(tmp_path):
    _, obstacle = obstacle_of(tmp_path, INNER_SQUARES, "after again: laps <= 5000 or area == 2")
    assert obstacle.missing == () and obstacle.position


def test_a_missing_fact_is_dropped_once_a_game_refutes_it(tmp_path):
    bench = SearchBench(tmp_path, CLIMBING, "ends")
    (head,) = graph.heads(bench.program)
    is_bare = b.equal(b.size(b.const(len(bench.program.zones) - 1), bench.program.cards), b.ZERO)
    note(bench.context, bench.prop, Obstacle(head, head, ("a position",)), [is_bare])
    assert bench.context.obstacles[0].missing == ("there are no cards on the table",)
    note(bench.context, bench.prop, Obstacle(head, head), [])
    assert bench.context.obstacles[0] == Obstacle(head, head, ("a position",))


@pytest.mark.parametrize(
    ("total", "words"),
    [
        ("sum(area[p] for p in seats)", "the sum over the seats of a seat's area"),
        ("area[0] + area[1]", "seat 0's area plus seat 1's area"),
    ],
)
def test_a_sum_over_all_seats_names_none(tmp_path, total, words):
    bench = SearchBench(tmp_path, SIX_SEATS, f"at end: max {total}", pauses=0)
    value = next(node.value for node in bench.program.nodes if isinstance(node, Probe))
    assert bench.context.wording.quantity(value) == words


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("card.rank == king or card.rank == ace", "the card is a king or an ace"),
        ("card.rank != jack", "the card is not a jack"),
        ("card.suit == hearts", "the card is in hearts"),
        ("card.suit != led", "the suit of the card is not the suit led"),
        (
            "count(c for c in hand[0] where c.suit == card.suit) == 2",
            "seat 0's hand has 2 cards whose suit is the suit of the card",
        ),
    ],
)
def test_what_is_printed_on_a_card_in_words(tmp_path, claim, words):
    bench = SearchBench(tmp_path, CLIMBING, f"after lay(p, card): {claim}", pauses=0)
    test = next(node.value for node in bench.program.nodes if isinstance(node, Probe))
    assert bench.context.wording.fact(test) == words
