"""Claims about books, pairs, suits, owners and exchanges, each decided by the invariant search alone."""

import pytest

from cardproof.check.loader import load
from cardproof.ir import build as b
from cardproof.prove.kernel.abstraction.marks import Marked
from cardproof.prove.results import Method
from cardproof.prove.search.invariants.strategies import CLASSES, FACES, QUICK, SUMS
from cardproof.prove.search.portfolio import Portfolio
from support.command import long_test
from support.inference import is_proved
from support.rulesets import write_rules
from support.trials import Wrong, compared

FIVE_CARDS = "before count_hand: count(five_cards) == 4 and count(starter) == 1"


@pytest.mark.parametrize(
    ("game", "text", "strategy"),
    [
        ("trade", "game_ends", QUICK),
        ("market", "game_ends", QUICK),
        ("bottom-card", "bottom_card_stays", FACES),
        ("pairs", "a_queen_is_left", CLASSES),
        ("pairs", "no_lone_ace", CLASSES),
        ("suits", "thirteen_a_suit", CLASSES),
        ("suits", "suits_add_up", CLASSES),
        ("stakes", "all_come_back", SUMS),
        ("stakes", "game_ends", CLASSES),
        pytest.param("plain-cribbage", "game_ends", CLASSES, marks=long_test),
        pytest.param("plain-cribbage", "no_errors", SUMS, marks=long_test),
        ("plain-cribbage", FIVE_CARDS, SUMS),
    ],
)
def test_a_true_claim_is_proved(game, text, strategy):
    assert is_proved(game, text, strategy)


@pytest.mark.parametrize(
    ("text", "strategy"),
    [
        ("thirteen_books", QUICK),
        pytest.param("never_four_in_hand", CLASSES, marks=long_test),
        pytest.param("game_ends", CLASSES, marks=long_test),
    ],
)
def test_go_fish_for_two(text, strategy):
    assert is_proved("plain-go-fish", text, strategy, players=2)


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("pairs", "at end: sum(held(p, queen) for p in seats) >= 2"),
        ("suits", "always: laid[hearts] <= 12"),
        ("stakes", "at end: count(back[1]) == 4"),
    ],
)
def test_a_claim_that_is_just_false_is_not(game, text):
    assert not is_proved(game, text, CLASSES)


# ---- Against a search of every game

CLAIMED = """
game "Claimed"
use packs
players 2
pack four: [king, ace] in [hearts, spades]
pack four in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: set, public
zone books: set, public
var owner[card]: player?
var mover: player = 0
action lay(p, card in hand[p]):
    move card to table
    owner[card] = p
    for r in [king, ace] where count(c for c in table where c.rank == r and owner[c] == p) == 2:
        move all of (c for c in table where c.rank == r) to books
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    while count(hand[mover]) > 0:
        mover chooses lay
        mover = left(mover)
    win 0
"""
QUANTITIES = [
    "count(books)",
    "count(c for c in books where c.rank == ace)",
    "count(c for c in table where owner[c] == 0)",
    "sum(c.order for c in books where owner[c] == 1)",
]


def against_every_game(folder, monkeypatch):
    """Play only gives samples, so every false claim is left to the prover."""

    def by_class(portfolio, _prop, _expectation):
        portfolio.context.samples.extend_to(300)
        return [portfolio._infer(CLASSES)]

    monkeypatch.setattr(Portfolio, "easy_searches", by_class)
    for name in ("hard_searches", "brief_searches"):
        monkeypatch.setattr(Portfolio, name, lambda *_: [])
    tests = (f"{quantity} {test}" for quantity in QUANTITIES for test in ("<= 1", "<= 4", "!= 1"))
    claims = "".join(f"claim c{number}:\n    at end: {test}\n" for number, test in enumerate(tests))
    return compared(load(write_rules(folder, CLAIMED + claims)), methods=frozenset([Method.CEGIS]))


def test_counts_by_class_agree_with_every_game(tmp_path, monkeypatch):
    assert against_every_game(tmp_path, monkeypatch)["proved"] >= 8


def test_a_fault_in_counting_marks_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(Marked, "amount", lambda marked, state, zone: b.ZERO)
    with pytest.raises(Wrong):
        against_every_game(tmp_path, monkeypatch)
