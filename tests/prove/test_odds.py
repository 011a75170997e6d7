"""`chance` claims are held to a listing of every deal, by the evaluator that reads the source."""

from collections import Counter
from fractions import Fraction
from math import comb

import pytest

from cardproof.check.loader import load
from cardproof.engine.stepping.lazy import LazyState
from cardproof.ir.build import FALSE
from cardproof.prove.kernel.evidence import Evidence, Weighing
from cardproof.prove.kernel.odds import (
    blocks,
    counting,
    last_chance,
    race,
    suits,
    tree,
    unknowns,
    walk,
    weighing,
)
from cardproof.prove.kernel.properties import Property
from support import listing
from support.command import LONG, long_test
from support.deciding import judge_of, program_with, results_for, tiny_results
from support.rulesets import write_rules
from support.trials import Wrong

FIVE_CARDS = """\
game "Five"
use packs
players 2
pack five: jack to king in [hearts], jack to queen in [spades]
pack five in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
var lead: player = 0
var n: number = 0
def hearts_of(p: player) = count(c for c in hand[p] where c.suit == hearts)
action play(p, card in hand[p]):
    move card to table
action stay(p):
    n = 1
action leave(p):
    win p
action wait(p):
    n = 0
step dealing:
    move all of deck to stock
    shuffle stock
    deal 2 from stock to hand[p] for p in seats from lead
step showdown:
    n += 0
"""
ONCE = "main:\n    dealing\n    {}\n    showdown\n    win 0\n"
AGAIN = "main:\n    while n == 0:\n        dealing\n        {}\n    showdown\n    win 0\n"
TWO_HEARTS = "after showdown: chance hearts_of(0) == 2"
BOTH = {"counting", "tree"}
# The rest of the rules, the claim, its figure, and the methods that find it.
CASES = {
    "classes": (ONCE.format("n = 0"), TWO_HEARTS, "3/10", BOTH),
    "a hand and a card": (
        ONCE.format("deal 1 from stock to table"),
        "at end: chance any(c.rank == (top of table).rank for c in hand[0])",
        "2/5",
        BOTH,
    ),
    "a tie in pack order": (
        ONCE.format("n = 0"),
        "at end: chance (best c in hand[0] by c.order).suit == hearts",
        "4/5",
        BOTH,
    ),
    "a condition": (
        ONCE.format("n = 0"),
        "at end where JH in hand[1]: chance hearts_of(0) == 2",
        "1/6",
        BOTH,
    ),
    "a die": (ONCE.format("n = random k in [1, 1, 2]"), "at end: chance hearts_of(0) == n", "1/2", BOTH),
    "a random card": (
        ONCE.format("move (random c in hand[0]) to table"),
        "at end where hearts_of(0) == 1: chance (top of table).suit == hearts",
        "1/2",
        BOTH,
    ),
    "two shuffles": (
        "var kept: card?\n"
        + ONCE.format("kept = top of stock\n    move all of deck to stock\n    shuffle stock"),
        "at end: chance kept == top of stock",
        "1/5",
        BOTH,
    ),
    "an idle choice": (ONCE.format("1 chooses play"), TWO_HEARTS, "3/10", BOTH),
    "a telling choice": (ONCE.format("0 chooses play"), "at end: chance hearts_of(0) == 1", None, set()),
    "leaving with a poor hand": (ONCE.format("0 chooses stay or leave"), TWO_HEARTS, None, set()),
    "waiting with a poor hand": (
        ONCE.format("while n == 0:\n        0 chooses stay or wait"),
        TWO_HEARTS,
        None,
        set(),
    ),
    "leaving before the deal": (
        "main:\n    0 chooses leave or stay\n    dealing\n    showdown\n    win 0\n",
        TWO_HEARTS,
        "3/10",
        {"tree"},
    ),
    "a redeal": (AGAIN.format("n = hearts_of(0)"), TWO_HEARTS, "1/3", BOTH),
    "later deals are alike": (
        AGAIN.format("0 chooses stay or wait"),
        "after dealing where hearts_of(0) > 0: chance hearts_of(0) == 2",
        "1/3",
        BOTH,
    ),
    "only the second deal": (
        AGAIN.format("lead = 1\n        1 chooses stay or wait"),
        "after dealing where lead == 1: chance hearts_of(0) == 2",
        "3/10",
        BOTH,
    ),
    "a second deal that never comes": (
        AGAIN.format("lead = 1\n        n = hearts_of(0) + hearts_of(1)"),
        "after dealing where lead == 1: chance hearts_of(0) == 2",
        None,
        {"tree"},
    ),
    "only the first time": (
        ONCE.format("showdown\n    0 chooses play"),
        "after showdown where times(showdown) == 1 and JH in hand[1]: chance hearts_of(0) == 2",
        "1/6",
        BOTH,
    ),
    "one of the first two times": (
        ONCE.format("showdown\n    move top of stock to hand[0]"),
        "after showdown where times(showdown) <= 2 and JH in hand[0]: chance count(hand[0]) == 2",
        "2/3",
        BOTH,
    ),
    "later deals differ": (
        AGAIN.format("lead = 1"),
        "after dealing where JH in hand[0]: chance lead == 0",
        "2/5",
        {"tree"},
    ),
}


def judged(folder, name):
    rules, claim, _, _ = CASES[name]
    return listing.judged(load(write_rules(folder, FIVE_CARDS + rules)), claim, most_runs=20_000)


@pytest.mark.parametrize("name", CASES)
def test_small_games(tmp_path, name):
    *_, figure, methods = CASES[name]
    assert judged(tmp_path, name) == {method: figure and Fraction(figure) for method in methods}


THREE_SUITS = FIVE_CARDS.replace(
    "jack to king in [hearts], jack to queen in [spades]", "jack to queen in [clubs, hearts, spades]"
)
STRONGEST = (
    "(best g in 2 of hand[0] + top of stock by number(is_pair(g)) then count(c for c in g where c.order > 1))"
)
# Each tells all the cards apart. With it is whether the suits can change places.
ABOUT_SUITS = {
    "any(a.suit == b.suit and a.order > b.order for a in hand[0] for b in hand[1])": True,
    "any(all(c.suit == s for c in hand[0]) for s in suit) or (top of stock).rank == jack": True,
    "any(all(c.suit == s for c in hand[0]) for s in [clubs, hearts]) or (top of stock).rank == jack": False,
    f"count({STRONGEST}) == 2 and any(c.suit == clubs for c in {STRONGEST})": False,
}


def judged_with_suits(folder, condition):
    rules = "def is_pair(cs: cards) = all(a.suit == b.suit for a in cs for b in cs)\n" + ONCE.format("n = 0")
    return listing.judged(load(write_rules(folder, THREE_SUITS + rules)), f"at end: chance {condition}")


@pytest.mark.parametrize("condition", ABOUT_SUITS)
def test_suits_are_swapped_only_where_they_are_alike(tmp_path, monkeypatch, condition):
    found = []

    def noting(*arguments, sound=blocks.interchangeable_suits):
        found.append(sound(*arguments))
        return found[-1]

    monkeypatch.setattr(blocks, "interchangeable_suits", noting)
    assert 0 < judged_with_suits(tmp_path, condition)["counting"] < 1
    assert [bool(lists) for lists in found] == [ABOUT_SUITS[condition]]


def test_swapping_unlike_suits_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(suits._Forms, "of", lambda *_: [])
    with pytest.raises(Wrong):
        judged_with_suits(tmp_path, [*ABOUT_SUITS][2])


def first_move_only(self, position, node, terms):
    return self._from(self._moves(position, node.offers[0], terms)[0][1])


def one_block(formulas, found, sound=blocks._interchangeable):
    return [tuple(unknown for block in sound(formulas, found) for unknown in block)]


@pytest.mark.parametrize(
    ("name", "where", "attribute", "fault"),
    [
        ("classes", counting, "comb", lambda n, k: min(comb(n, k), 1)),
        ("classes", blocks, "likeness", lambda *_: [0, 0, 1, 1, 2]),
        ("a condition", blocks, "_interchangeable", one_block),
        ("a tie in pack order", blocks, "_follows_from_first_key", lambda *_: True),
        ("two shuffles", unknowns.Unknowns, "differ", lambda _, one, other: one is not other),
        ("a telling choice", walk.Walk, "_choose", first_move_only),
        ("leaving with a poor hand", LazyState, "next_undecided", lambda _: None),
        ("waiting with a poor hand", tree._Graph, "traps", lambda _: set()),
        ("a second deal that never comes", weighing, "_takes_a_reading", lambda *_: True),
        (
            "one of the first two times",
            last_chance,
            "_given",
            lambda e, least: e if 1 in least.values() else FALSE,
        ),
        ("later deals differ", race.Mass, "is_in_proportion_to", lambda *_: True),
    ],
)
def test_a_planted_fault_is_found(tmp_path, monkeypatch, name, where, attribute, fault):
    monkeypatch.setattr(where, attribute, fault)
    with pytest.raises(Wrong):
        judged(tmp_path, name)


def test_generated_games_of_luck(tmp_path):
    seeds = range(500 if LONG else 6)
    counts = sum((listing.trial(seed, tmp_path, listing.about_luck) for seed in seeds), Counter())
    assert min(counts[method, "doubtful"] for method in BOTH) > len(seeds) / 3, counts


@long_test
def test_generated_games_that_use_all_of_the_language(tmp_path):
    seeds = range(1500)
    counts = sum((listing.trial(seed, tmp_path, listing.about_any_rules) for seed in seeds), Counter())
    assert min(counts[method, "plain"] for method in BOTH) > len(seeds), counts


def test_verdicts(tmp_path):
    claims = [TWO_HEARTS, f"{TWO_HEARTS} is 6/20", f"{TWO_HEARTS} is 1/3", "after leave: chance n == 0"]
    results = tiny_results(tmp_path, FIVE_CARDS + ONCE.format("n = 0"), *claims, "chance ends")
    odds = Fraction(3, 10)
    assert [(r.verdict, r.fraction, r.reason) for r in results] == [
        ("proved", odds, ""),
        ("proved", odds, ""),
        ("refuted", odds, "The claim says 1/3."),
        ("refuted", None, "No game gets to a moment where this is looked at."),
        ("proved", 1, ""),
    ]


def test_a_figure_that_hangs_on_choices_is_only_estimated(tmp_path):
    rules, claim, *_ = CASES["a telling choice"]
    (result,) = tiny_results(tmp_path, FIVE_CARDS + rules, claim)
    assert (result.verdict, result.fraction) == ("unknown", None)
    assert "hangs on the players' choices" in result.reason
    assert "0 chooses play" in result.reason
    # A bot without advice keeps either card.
    assert result.estimate.share == pytest.approx(3 / 5, abs=0.02)


@pytest.mark.parametrize("how", [Weighing(None), Weighing(3), Weighing(10**9)])
def test_the_kernel_works_the_figure_out_for_itself(tmp_path, how):
    rules, claim, *_ = CASES["a telling choice"]
    program = program_with(tmp_path, FIVE_CARDS + rules, claim)
    assert judge_of(program, Evidence(weighings={0: how})).examine(Property(0, "chance")).fraction is None


def test_a_set_deal_narrows_the_games(tmp_path):
    ruleset = load(write_rules(tmp_path, FIVE_CARDS + ONCE.format("n = 0")))
    (result,) = results_for(ruleset, TWO_HEARTS, deal="JH")
    assert result.fraction == Fraction(1, 2)


def test_a_variant_is_not_held_to_the_odds_of_a_bundled_game(tmp_path):
    variant = """
        variant "Swap" of linger-longer
        action swap(p, card in hand[p]):
            move card under stock
        after dealing:
            0 may swap
        claim mine:
            after dealing: chance AS in hand[0]
        """
    results = results_for(
        load(write_rules(tmp_path, variant)), "odds_of_an_ace", "mine", players=3, search=False
    )
    assert [(r.verdict, r.as_expected) for r in results] == [("unknown", True), ("unknown", False)]
