"""What the search finds is checked by replaying it, which knows nothing of plans."""

from functools import cache

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.game import Game
from cardproof.engine.native import jit
from cardproof.engine.positions import positions
from cardproof.engine.record import Record, Replay
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.search.annealing import climb, factory, find_loop
from support.command import long_test
from support.rulesets import bundled_program, write_rules

EFFORT = 20


@cache
def watching(game, players, *claims):
    ruleset = load(game)
    return lower(configure(ruleset, players), [claim_from_text(ruleset, claim) for claim in claims])


def reading(program, record, gauge, upward):
    replay = Replay(program, record)
    list(replay)
    assert replay.used == record
    return (replay.machine.highs if upward else replay.machine.lows)[gauge]


def cycle(program, record):
    """The heads from a position up to its return."""
    replay, seen, heads = Replay(program, record), {}, []
    for node in replay:
        if isinstance(node, ir.Head):
            first = seen.setdefault(positions(program).exact(replay.machine), len(heads))
            heads.append(node)
            if first < len(heads) - 1:
                assert replay.used == record
                return heads[first:]
    raise AssertionError("no position returns")


def slow(*case):
    return pytest.param(*case, marks=long_test)


@pytest.mark.parametrize(
    ("game", "players", "claim", "goal"),
    [
        ("thousand", 3, "after playing_out: max result(0)", 360),
        slow("thousand", 2, "after playing_out: max result(0)", 400),
        ("thousand", 3, "after auction: max contract", 260),
        ("rote-neun", 2, "max count(hand[0])", 29),
        slow("rote-neun", 4, "max count(hand[0])", 25),
        slow("rote-neun", 4, "at end: min times(turn)", 1),
        ("war", 2, "at end: min times(battle)", 2),
        slow("war", 2, "after battle: max times(disputing in battle)", 8),
        slow("kings", 4, "after first_half: min times(trick)", 27),
        slow("kings", 4, "after first_half: max times(trick)", 37),
        slow("linger-longer", 6, "max times(trick)", 11),
        slow("linger-longer", 6, "at end: min times(trick)", 6),
    ],
)
def test_rare_games(game, players, claim, goal):
    program, upward = watching(game, players, claim), "max" in claim
    record = climb(program, 0, upward, goal, EFFORT)
    found = reading(program, record, 0, upward)
    assert found >= goal if upward else found <= goal
    assert game != "thousand" or len(record.shuffles) == 1


@pytest.mark.parametrize(
    ("game", "players", "options", "step"),
    [
        ("thousand", 3, {}, None),
        *(slow("thousand", players, {}, None) for players in (2, 4)),
        ("rote-neun", 2, {}, "round"),
        *(slow("rote-neun", players, {}, "round") for players in range(3, 9)),
        ("war", 2, {"pickup": "as_laid"}, None),
        slow("war", 3, {"pack": 52}, None),
        ("four-nines", 3, {}, "round"),
        slow("side-pile", 2, {}, None),
    ],
)
def test_games_that_repeat(game, players, options, step):
    program = bundled_program(game, players, **options)
    heads = cycle(program, find_loop(program, step, EFFORT))
    assert all(step in (None, *head.steps) for head in heads)


@pytest.mark.parametrize("players", [2, slow(3), slow(4)])
@pytest.mark.parametrize(
    "claim",
    [
        "at end: count(p for p in seats where score[p] >= target) == 1",
        "at end: all(score[w] >= score[p] for w in winners for p in seats)",
    ],
)
def test_a_way_out_that_is_impossible_does_not_hide_the_others(players, claim):
    program = watching("thousand", players, claim)
    assert reading(program, climb(program, 0, False, 0, 4), 0, False) == 0


def test_no_loop_where_there_is_none():
    program = bundled_program("thousand", 3)
    assert find_loop(program, "round", 0.1) is None
    assert find_loop(program, "scoring", EFFORT) is None


# Only the queens and tens keep the total down, and a player must be able to play all through the stock.
ADDING = """
game "Adding"
use packs
players 3
pack french52 in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone discards: pile, public
var total: number = 0
var mover: player = 0
def total_after(c: card):
    99 if c.rank == nine
    total - 22 if c.rank == queen
    total - 10 if c.rank == ten
    total if c.rank == four or c.rank >= king
    otherwise total + c.order + 1
action play(p, card in hand[p] where total_after(card) <= 99):
    total = total_after(card)
    move card to discards
    if count(stock) == 0:
        move all of discards to stock
        shuffle stock
    move top of stock to hand[p]
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    while mover can play:
        mover chooses play
        mover = left(mover)
    win right(mover)
"""


def test_a_loop_that_only_the_longest_games_reach(tmp_path):
    program = lower(configure(load(write_rules(tmp_path, ADDING))))
    assert len(cycle(program, find_loop(program, None, EFFORT))) > 40


# One hand in 635 thousand million has all the spades, so chance alone finds none of these.
ONE_HAND = """
game "One hand"
use packs
players 2
pack french52 in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone nothing: pile, hidden
def held(s: suit) = count(c for c in hand[0] where c.suit == s)
action play(p, card in hand[p] where card.suit != hearts):
    move card to stock
step dealing:
    shuffle stock
    deal 13 from stock to hand[p] for p in seats
step boasting:
    show hand[0]
main:
    dealing
    if held(diamonds) == 13:
        boasting
    if held(clubs) >= 13:
        move top of nothing to stock
    seat(0) chooses play
    if held(spades) < 12:
        win seat(0)
"""
CLAIMS = (
    "after dealing: held(spades) < 13 or count(hand[1]) != 13",
    "after dealing: possible held(spades) == 7 and all(c.rank >= jack or c.suit == spades for c in hand[0])",
    "after boasting: max count(hand[1])",
    "no_errors",
    "never_stuck",
    "has_outcome",
    "after dealing: max held(hearts)",
    "after dealing: count(hand[0]) == 13",
    "after dealing where held(hearts) == 13: max count(hand[1])",
)


@pytest.fixture(scope="module")
def one_hand(tmp_path_factory):
    return watching(write_rules(tmp_path_factory.mktemp("rules"), ONE_HAND), 2, *CLAIMS)


@pytest.mark.parametrize(
    ("gauge", "upward", "goal"),
    [(0, False, 0), (1, True, 1), (2, True, 13), (3, False, 0), (4, False, 0), (5, False, 0), (8, True, 13)],
)
def test_truths_and_places_that_chance_never_reaches(one_hand, gauge, upward, goal):
    assert reading(one_hand, climb(one_hand, gauge, upward, goal, EFFORT), gauge, upward) == goal


def test_a_true_claim_gives_a_game_in_which_it_holds(one_hand):
    assert reading(one_hand, climb(one_hand, 7, False, 0, 0.05), 7, False) == 1


def test_no_reading_gives_no_game(one_hand):
    assert climb(one_hand, 2, True, None, 0) is None


def test_the_same_search_ends_alike(one_hand):
    assert climb(one_hand, 6, True, None, 0.05) == climb(one_hand, 6, True, None, 0.05)


def test_a_start_is_kept_or_bettered(one_hand):
    best = climb(one_hand, 6, True, 13, EFFORT)
    others = [Game(one_hand, 1).record, Record(((1, 2),), ("play ZZ",))]
    assert reading(one_hand, climb(one_hand, 6, True, None, 0), 6, True) < 13
    assert climb(one_hand, 6, True, None, 0, [*others, best]) == best


def test_without_llvm_the_interpreter_searches(tmp_path, monkeypatch):
    def refuse(*_):
        raise jit.Unavailable

    monkeypatch.setattr(factory, "SteeredGames", refuse)
    program = watching(write_rules(tmp_path, ONE_HAND), 2, "after dealing: max held(hearts)")
    assert reading(program, climb(program, 0, True, 10, EFFORT), 0, True) >= 10
    program = lower(configure(load("rote-neun"), 2))
    assert cycle(program, find_loop(program, "round", EFFORT))


ALWAYS_STUCK = """
    action play(p, card in hand[p]):
        move card to table
    duty impossible on play(p, card):
        must: card == (first c in stock)
    main:
        shuffle stock
        deal 1 from stock to hand[0]
        # Too many choices lie ahead for the first to be measured.
        for p in [0, 1, 0, 1, 0, 1]:
            seat(p) chooses play
        win 0
"""


def test_nothing_is_found_where_every_game_stops_before_it_is_measured(tmp_path):
    program = watching(write_rules(tmp_path, ALWAYS_STUCK), 2, "at end: max count(table)")
    assert climb(program, 0, True, None, 0.01) is None
