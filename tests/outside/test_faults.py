"""Faults that card-game engines have shipped, each planted as a small change to sound rules."""

import pytest

from cardproof.check.loader import load
from cardproof.prove.verify import verify
from support.rulesets import write_rules


@pytest.fixture
def changed(tmp_path):
    def load_changed(game, change):
        return load(game, [write_rules(tmp_path, f'variant "Changed" of {game}\n{change}', "changed")])

    return load_changed


def decide(ruleset, claim, players=None, **options):
    (result,) = verify(ruleset, players=players, options=options, claims=[claim], jobs=1).results
    return result


def assert_proved(ruleset, claim, players=None, **options):
    result = decide(ruleset, claim, players, **options)
    assert result.verdict == "proved", result.reason


def game_against(ruleset, claim, players=None, **options):
    result = decide(ruleset, claim, players, **options)
    assert result.verdict == "refuted", result.reason
    assert result.exhibit is not None
    return result.exhibit


PASSED_PLAYER_STILL_HAS_A_TURN = """
replace step auction:
    declarer = left(dealer)
    contract = 100
    bidding = true
    while count(p for p in seats where bidding[p]) > 1:
        for p in seats from left(dealer, 2) where p != declarer:
            p chooses bid or pass

duty pass_once on pass(p):
    must: bidding[p]
"""


def test_a_player_who_has_passed_must_bid_and_cannot(changed):
    game = game_against(changed("thousand", PASSED_PLAYER_STILL_HAS_A_TURN), "never_stuck", 3)
    assert "pass" in game.record.moves
    assert_proved(load("thousand"), "never_stuck", 3)


BID_MAY_EQUAL = """
replace action bid(p, n in [contract, contract + 10]):
    inherited(p, n)
"""


def test_a_bid_may_equal_the_standing_bid(changed):
    assert game_against(changed("thousand", BID_MAY_EQUAL), "ends auction", 2).loop.period["bid"] > 0
    assert_proved(load("thousand"), "ends auction", 2)


WRONG_SEAT_LEADS = """
replace step playing_out:
    leader = 0
    repeat 13:
        trick

replace duty opening_lead on play(p, card) when 2C in hand[p]:
    must: card == 2C

replace duty follow_suit on play(p, card) when any(c.suit == led for c in hand[p]):
    must: card.suit == led
"""


def test_the_two_of_clubs_is_due_from_a_player_who_must_follow_suit(changed):
    one_deal = {"passing": False, "deals": 1}
    game = game_against(changed("hearts", WRONG_SEAT_LEADS), "never_stuck", **one_deal)
    assert 1 <= len(game.record.moves) <= 3
    assert_proved(load("hearts"), "never_stuck", **one_deal)


NO_CAP_FOR_TWO = """
replace duty two_raises on raise(p) when players > 2:
    must: raises < 2
"""


def test_two_players_may_raise_without_end(changed):
    # The stakes keep growing, so no position repeats and there is no loop to show.
    (result,) = verify(
        changed("leduc-poker", NO_CAP_FOR_TWO), claims=["game_ends"], jobs=1, timeout=4
    ).results
    assert result.verdict != "proved"
    assert_proved(load("leduc-poker"), "game_ends")


TRUMPS_AFTER_THE_DEAL = """
replace step dealing:
    shuffle stock
    deal 6 from stock to hand[p] for p in seats
    naming_trumps
"""


def test_the_trump_card_is_read_from_an_empty_stock(changed):
    faulty = changed("durak", TRUMPS_AFTER_THE_DEAL)
    assert game_against(faulty, "no_errors", 6).record.moves == ()
    assert_proved(faulty, "no_errors", 5)
    assert_proved(load("durak"), "no_errors", 6)


NO_RESULT_NAMED = """
replace step ending:
    if count(still_in) == 1:
        win (p for p in seats where not holds_cards(p))
"""
THE_FOOL_IS_ASSUMED = """
replace step ending:
    win (p for p in seats where p != only(still_in))
"""


@pytest.mark.parametrize(
    ("fault", "claim"),
    [(NO_RESULT_NAMED, "has_outcome"), (THE_FOOL_IS_ASSUMED, "no_errors")],
    ids=["no result", "no fool"],
)
def test_the_last_players_run_out_together(changed, fault, claim):
    assert game_against(changed("durak", fault), claim, 2).record.moves[-1].startswith("beat ")
    assert_proved(load("durak"), claim, 2)


def test_three_players_keep_picking_up_the_same_cards():
    """This fault is in the traditional rules, so it is the mending that is a change."""
    period = game_against(load("durak"), "ends", 3).loop.period
    assert period["take"] == period["bout"] > 0
    assert_proved(load("durak"), "ends", 3, stalemate=10)


LOWEST_CARD_TAKEN = """
after scoring:
    for p in seats{guard}:
        score[p] += points(best c in taken[p] by lowest c.order)
"""


def test_scoring_reads_the_lowest_card_of_a_player_who_took_none(changed):
    one_deal = {"passing": False, "deals": 1}
    game = game_against(changed("hearts", LOWEST_CARD_TAKEN.format(guard="")), "no_errors", **one_deal)
    assert len(game.record.moves) == 52
    mended = LOWEST_CARD_TAKEN.format(guard=" where count(taken[p]) > 0")
    assert_proved(changed("hearts", mended), "no_errors", **one_deal)


TEAMS = """
game "Queens"
use packs, tricks
players 4
pack eight: jack to ace in [clubs, spades]
pack eight in stock
zone stock: pile, hidden
var has_queen[player]: bool = false, private
var score[player]: number = 0

def opponents(p: player) = count(other for other in seats where has_queen[other] != has_queen[p])

main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    for p in seats:
        has_queen[p] = any(c.rank == queen for c in hand[p])
    repeat 2:
        trick
    for p in seats:
        score[p] = {stake} if has_queen[p] == has_queen[leader] else -{stake}
    win (p for p in seats where score[p] > 0)
"""


def test_scoring_assumes_two_against_two(tmp_path):
    zero_sum = "at end: sum(score[p] for p in seats) == 0"
    game_against(load(write_rules(tmp_path, TEAMS.format(stake="2"), "faulty")), zero_sum)
    assert_proved(load(write_rules(tmp_path, TEAMS.format(stake="opponents(p)"), "mended")), zero_sum)
