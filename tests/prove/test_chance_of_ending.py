"""`chance ends` is held to a listing of every game, by the evaluator that reads the source."""

import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

from cardproof.check.loader import load
from cardproof.engine.stepping.lazy import LazyState
from cardproof.ir import graph
from cardproof.prove.kernel.ending import lucky_deals, markov, stalemates
from cardproof.prove.results import Method
from support import endless_games
from support.command import LONG, long_test
from support.deciding import results_for, tiny_results
from support.endless_games import by_forged_deals, by_luck, by_stalling, by_weighing
from support.rulesets import write_rules
from support.trials import Wrong

LARGE_GAMES = Path(__file__).parent / "games" / "luck"
THREE_CARDS = """game "Three cards"
use packs
players 2
pack small: jack to king in [hearts]
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
var n: number = 0
action guess(p, r in [jack, queen, king]):
    n = number(r)
action pass(p):
    n = 0
action redeal(p):
    restart round
step round:
    move all of deck to stock
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
    {}
main:
    round
    win 0
"""
FOR_EVER_IF = "if {}:\n        while n >= 0:\n            1 chooses pass"
RULES = {
    "guessing one's own card": "0 chooses guess\n    "
    + FOR_EVER_IF.format("any(number(c.rank) == n for c in hand[0])"),
    "guessing the stock": "0 chooses guess\n    " + FOR_EVER_IF.format("number((top of stock).rank) == n"),
    "a card that the rules note": "let r = (top of stock).rank\n    0 chooses guess\n    "
    + FOR_EVER_IF.format("number(r) == n"),
    "stalling with the king": FOR_EVER_IF.format("KH in hand[1]"),
    "a redeal for the jack": "if JH in hand[0]:\n        0 may redeal",
    "a redeal at will": "0 chooses pass or redeal",
    "a loaded die": "n = random k in [0, 0, 1]\n    " + FOR_EVER_IF.format("n == 1"),
    "a redeal of the match": "n = 0\nbefore main:\n    while n == 0:\n        round",
    "stuck": "while n >= 0:\n        0 chooses take\naction take(p, c in stock):\n    move c to hand[p]",
}


def war(cards):
    ranks = " | ".join(f'r{n} "{n}"' for n in range(1, cards + 1))
    return f"""game "One-suit War"
players 2
kind rank: {ranks}
pack ladder: r1 to r{cards}
pack ladder in stock
zone stock: pile, hidden
zone hand[player]: pile, hidden
main:
    shuffle stock
    deal {cards // 2} from stock to hand[p] for p in seats
    move all of stock under hand[0]
    while all(count(hand[p]) > 0 for p in seats):
        let winner = best p in seats by (top of hand[p]).order
        move top of hand[winner] under hand[winner]
        move top of hand[left(winner)] under hand[winner]
    win 0
"""


def weighed(folder, rules, *claims):
    return tiny_results(folder, rules, *claims, methods=frozenset([Method.WEIGHING]))


@pytest.mark.parametrize(
    ("cards", "endless", "deals"), [(4, 0, 24), (5, 30, 120), pytest.param(7, 2304, 5040, marks=long_test)]
)
def test_one_suit_war_has_the_published_counts(tmp_path, cards, endless, deals):
    """OEIS A400411."""
    (result,) = weighed(tmp_path, war(cards), "chance ends")
    assert (result.verdict, result.fraction) == ("proved", 1 - Fraction(endless, deals))


@pytest.mark.parametrize(
    ("name", "chance"),
    [
        ("guessing one's own card", 0),
        ("stalling with the king", Fraction(2, 3)),
        ("a redeal for the jack", 1),
        ("a redeal at will", 0),
        ("a loaded die", Fraction(2, 3)),
        ("stuck", 1),
    ],
)
def test_exact_figures(tmp_path, name, chance):
    claims = f"chance ends round is {chance}", "chance ends round is 1/7"
    results = weighed(tmp_path, THREE_CARDS.format(RULES[name]), *claims)
    assert [(r.verdict, r.fraction) for r in results] == [("proved", chance), ("refuted", chance)]


def test_a_figure_that_hangs_on_seeing_the_stock_is_only_bounded(tmp_path):
    rules = THREE_CARDS.replace("jack to king", "jack to ace").replace("queen, king]", "queen, king, ace]")
    for name in ("guessing the stock", "a card that the rules note"):
        asked, within, beyond = weighed(
            tmp_path, rules.format(RULES[name]), "chance ends", "chance ends is 0", "chance ends is 1"
        )
        assert [(r.verdict, r.fraction) for r in (asked, within, beyond)] == [
            ("unknown", None),
            ("unknown", None),
            ("refuted", None),
        ]
        assert "from 0 to 1/2" in asked.reason


GUESS = "0 chooses guess\n        if n == number({}):\n            stall"
UNSEEN = {
    "a die": "let die = random r in [jack, king]\n    if true:\n        " + GUESS.format("die"),
    "the way that a branch took": "if JH in stock:\n        "
    + GUESS.format("jack")
    + "\n    else:\n        "
    + GUESS.format("king"),
    "the lap of a loop": "for k in 0 to 20:\n      if k == number((top of stock).rank):\n        "
    + GUESS.replace("number({})", "k"),
}


@pytest.mark.parametrize(
    ("name", "chance"),
    [
        ("a die", Fraction(1, 2)),
        ("the way that a branch took", Fraction(1, 3)),
        ("the lap of a loop", Fraction(2, 3)),
    ],
)
def test_players_do_not_know_what_only_the_rules_have_seen(tmp_path, name, chance):
    """Players who knew it would always guess right, and the chance would be 0."""
    stall = "step stall:\n    while n >= 0:\n        1 chooses pass\n"
    rules = THREE_CARDS.replace("private", "hidden").format(UNSEEN[name]) + stall
    (result,) = weighed(tmp_path, rules, "chance ends")
    assert result.verdict == "unknown"
    assert f"from 0 to {chance}" in result.reason


def test_after_a_branch_on_a_secret_players_still_go_by_what_they_see(tmp_path):
    rules = "if JH in stock:\n        restart round\n    " + RULES["guessing one's own card"]
    (result,) = weighed(tmp_path, THREE_CARDS.format(rules), "chance ends")
    assert (result.verdict, result.fraction) == ("proved", 0)


def test_a_loop_without_chance_refutes_certainty(tmp_path):
    rules = THREE_CARDS.format("while n >= 0:\n        1 chooses pass")
    methods = frozenset([Method.RANDOM_PLAY])
    certain, asked = tiny_results(tmp_path, rules, "chance ends is 1", "chance ends", methods=methods)
    assert (certain.verdict, certain.method, certain.fraction) == ("refuted", "random play", None)
    assert certain.exhibit.loop.period["pass"] == 1
    assert (asked.verdict, asked.exhibit) == ("unknown", None)
    assert "below 1" in asked.reason


def test_a_loop_with_chance_refutes_nothing(tmp_path):
    rules = THREE_CARDS.format(RULES["a redeal for the jack"])
    methods = frozenset([Method.EXHAUSTIVE])
    surely, certain = tiny_results(tmp_path, rules, "ends", "chance ends is 1", methods=methods, effort=1)
    assert (surely.verdict, certain.verdict) == ("refuted", "unknown")
    assert surely.note.endswith("`chance ends` asks whether it ends in practice.")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a redeal for the jack", "In practice it ends, whatever the players do"),
        ("a redeal at will", "whatever the luck, it can be kept going"),
        ("stalling with the king", ""),
    ],
)
def test_a_refutation_by_luck_says_what_happens_in_practice(tmp_path, name, words):
    (result,) = tiny_results(tmp_path, THREE_CARDS.format(RULES[name]), "ends round", methods=None, effort=1)
    assert result.verdict == "refuted"
    assert words in result.note and bool(result.note) == bool(words)


@pytest.mark.parametrize(
    ("name", "chance"),
    [
        ("no-eight", 1),
        pytest.param("all-pass", 0, marks=long_test),
        *(
            pytest.param(name, 1, marks=long_test)
            for name in ("ace-hunt", "blind-cut", "cut-again", "misdeals", "ruin")
        ),
    ],
)
def test_a_full_pack(name, chance):
    (result,) = results_for(load(LARGE_GAMES / f"{name}.cards"), "chance ends", certificates=True)
    assert (result.verdict, result.fraction) == ("proved", chance)
    assert ("(check-sat)" in (result.certificate or "")) == (result.method == Method.LUCK)


@pytest.mark.parametrize(
    ("name", "claim", "players", "chance"),
    [
        pytest.param("four-nines", "chance ends round", 3, 1, marks=long_test),
        pytest.param("old-maid", "chance ends", 2, 1, marks=long_test),
        pytest.param("gin-rummy", "chance ends", 2, 0, marks=long_test),
    ],
)
def test_bundled_games(name, claim, players, chance):
    (result,) = results_for(load(name), claim, players=players, certificates=True, timeout=300)
    assert (result.verdict, result.fraction) == ("proved", chance)
    assert "(check-sat)" in result.certificate


def test_a_stalemate_is_proved_only_if_luck_cannot_break_it(tmp_path):
    methods = frozenset([Method.RANDOM_PLAY, Method.STALLING])
    always, seldom = (
        tiny_results(tmp_path, THREE_CARDS.format(rules), "chance ends", methods=methods)[0]
        for rules in (FOR_EVER_IF.format("n == 0"), RULES["stalling with the king"])
    )
    assert (always.verdict, always.fraction, always.method) == ("proved", 0, "stalling")
    assert seldom.verdict == "unknown"


def first_move_only(self, start, on_pause, sound=lucky_deals.Redeal._may_return):
    start.moves = lambda: type(start).moves(start)[:1]
    return sound(self, start, on_pause)


@pytest.mark.parametrize(
    ("name", "method", "where", "attribute", "fault"),
    [
        ("guessing one's own card", by_weighing, LazyState, "next_undecided", lambda _: None),
        ("stalling with the king", by_weighing, markov, "_traps", lambda *_: set()),
        ("a redeal at will", by_forged_deals, lucky_deals.Redeal, "_may_return", first_move_only),
        ("a redeal of the match", by_stalling, stalemates, "heads_inside", lambda game, _: graph.heads(game)),
        ("a redeal at will", by_luck, lucky_deals.Redeal, "_may_return", first_move_only),
    ],
)
def test_a_planted_fault_is_found(tmp_path, monkeypatch, name, method, where, attribute, fault):
    ruleset = load(write_rules(tmp_path, THREE_CARDS.format(RULES[name])))
    endless_games.judged(ruleset, "round", [method], random.Random(1))
    monkeypatch.setattr(where, attribute, fault)
    with pytest.raises(Wrong):
        endless_games.judged(ruleset, "round", [method], random.Random(1))


def trials(folder, seeds, games, *methods):
    return sum((endless_games.trial(seed, folder, games, methods) for seed in range(seeds)), Counter())


def test_generated_games_are_weighed_rightly(tmp_path):
    counts = trials(tmp_path, 1500 if LONG else 15, endless_games.of_luck, by_weighing, by_forged_deals)
    assert all(counts["by_weighing", figure] for figure in ("0", "exact", "1")), counts
    assert counts["by_forged_deals", "accepted"], counts


def test_stalling_proves_only_generated_games_that_never_end(tmp_path):
    counts = trials(tmp_path, 600 if LONG else 4, endless_games.of_luck, by_stalling)
    assert counts["by_stalling", "0"], counts


def test_luck_proves_only_generated_games_that_end(tmp_path):
    counts = trials(tmp_path, 400 if LONG else 2, endless_games.of_luck, by_luck)
    assert counts["by_luck", "proved and True"] > counts["by_luck", "unknown and True"], counts


@long_test
def test_generated_games_that_use_all_of_the_language(tmp_path):
    counts = trials(tmp_path, 600, endless_games.of_any_rules, by_weighing, by_forged_deals, by_luck)
    assert counts["by_weighing", "1"] and counts["by_weighing", "0"], counts
