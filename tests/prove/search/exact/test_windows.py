"""The exact searches decide the claims that hang on the cards, each kind of window by itself."""

from collections import Counter

import pytest

from cardproof.check.loader import load
from cardproof.prove.kernel.exact import moves
from cardproof.prove.results import Method
from cardproof.prove.search.game_searches import GameSearches
from support import trials
from support.command import LONG, ROOT, long_test
from support.deciding import DRAWING, results_for, tiny_results
from support.other_solver import answers_of_cvc5
from support.rulesets import write_rules

EXACT = frozenset({Method.K_INDUCTION, Method.UNROLLING, Method.BMC})
WITH_SAMPLES = EXACT | {Method.RANDOM_PLAY}


def decided(name, claim, players=None, **settings):
    (path,) = (ROOT / "tests" / "prove").rglob(f"{name}.cards")
    (result,) = results_for(load(path), claim, players=players, effort=0.1, timeout=600, **settings)
    return result


@pytest.mark.parametrize(
    ("name", "claim", "method"),
    [
        ("guarded-sum", "always: total <= 31", Method.K_INDUCTION),
        ("guarded-sum", "after peg: total - 5 < 27", Method.K_INDUCTION),
        ("climb", "never_stuck", Method.K_INDUCTION),
        pytest.param("climb", "always: count(row) <= 13", Method.UNROLLING, marks=long_test),
        ("five-cards", "c", Method.K_INDUCTION),
        ("short-go-fish", "never_stuck", Method.K_INDUCTION),
        ("side-pots", "beaten_by_the_bigger_stack", Method.K_INDUCTION),
    ],
)
def test_a_proof_that_another_solver_confirms(name, claim, method):
    result = decided(name, claim, 3 if name == "side-pots" else None, methods=WITH_SAMPLES, certificates=True)
    assert (result.verdict, result.methods) == ("proved", (method,))
    # A guard that the claim repeats word for word leaves nothing to check.
    assert result.certificate or (method is Method.K_INDUCTION and name in ("guarded-sum", "climb"))
    assert not result.certificate or set(answers_of_cvc5(result.certificate)) == {"unsat"}


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        pytest.param("guarded-sum", "always: total <= 30", marks=long_test),
        (
            "five-cards",
            "at end: count(1 for a in hand for b in hand where a != b and a.rank == b.rank) != 12",
        ),
        ("five-cards", "at end: not all(c.suit == hearts and c.order > 8 for c in hand)"),
    ],
)
def test_a_false_twin_is_refuted_with_no_random_play(name, claim):
    result = decided(name, claim, methods=EXACT)
    assert (result.verdict, result.methods) == ("refuted", (Method.BMC,))


def test_a_duty_says_what_a_hand_cannot_hold():
    assert decided("poor-redeal", "poor_hand_has_one_ace_at_most", 3).verdict == "proved"


def test_a_rare_hand_is_dealt_by_the_solver_and_played_at_random():
    result = decided("sure-moon", "sure_moon")
    assert (result.verdict, result.methods) == ("refuted", (Method.BMC,))


def test_a_short_loop_ends_by_unrolling(tmp_path):
    (result,) = tiny_results(tmp_path, DRAWING, "ends", methods=WITH_SAMPLES)
    assert (result.verdict, result.methods) == ("proved", (Method.UNROLLING,))
    endless = DRAWING.replace("chooses draw", "chooses draw or wait")
    assert [r.verdict for r in tiny_results(tmp_path, endless, "ends", methods=EXACT, timeout=2)] == [
        "unknown"
    ]


SMALL_DEAL = """
game "Small deal"
use packs, tricks
players 2
pack eight: jack to ace in [hearts, spades]
pack eight in stock
zone stock: pile, hidden
step playing_out:
    repeat 4:
        trick
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    playing_out
    win 0
"""


def test_a_bound_gives_way_to_the_models_until_it_is_exact(tmp_path):
    """With both aces, seat 1 cannot help taking them: 4 + 4 and a jack each, at the least."""
    claim = "after playing_out where AH in taken[1] and AS in taken[1]: min sum(c.order for c in taken[1])"
    (result,) = tiny_results(tmp_path, SMALL_DEAL, claim, methods=WITH_SAMPLES | {Method.CEGIS}, effort=0.02)
    assert (result.verdict, result.value) == ("proved", 10)


def test_a_model_of_one_step_leads_to_a_game_from_the_deal(tmp_path, monkeypatch):
    monkeypatch.setattr(GameSearches, "bmc", lambda *_: None)
    monkeypatch.setattr(GameSearches, "play", lambda self, _: self._samples.extend_to(500))
    claim = "after playing_out: count(taken[1]) < 8 or AH not in taken[1] or JS not in taken[1]"
    (result,) = tiny_results(tmp_path, SMALL_DEAL, claim, methods=WITH_SAMPLES)
    assert (result.verdict, result.methods) == ("refuted", (Method.BMC,))


FIRST_LEAD = """
action lay(p, card in hand[p]):
    move card to table
duty hearts_first on lay(p, card) when count(table) == 0:
    if able: card.suit == hearts
main:
    shuffle stock
    deal 4 from stock to hand[0]
    while count(hand[0]) > 0:
        0 chooses lay
    win 0
"""


def test_a_local_argument_may_rest_on_a_relation_between_counts(tmp_path):
    obeys = "card.suit == hearts or all(c.suit != hearts for c in hand[p])"
    (result,) = tiny_results(tmp_path, FIRST_LEAD, f"before lay(p, card) where times(lay) == 1: {obeys}")
    assert result.verdict == "proved"
    assert Method.K_INDUCTION in result.methods and Method.UNROLLING not in result.methods


@long_test
@pytest.mark.parametrize(
    ("name", "players", "claim"),
    [
        ("trump-lead", 3, "opens_with_trump"),
        *(("plain-cribbage", 2, c) for c in ("no_nineteen", "best_hand")),
    ],
)
def test_larger_claims(name, players, claim):
    assert decided(name, claim, players).verdict == "proved"


@long_test
def test_the_highest_result_in_thousand():
    (result,) = results_for(
        load("thousand"), "after playing_out: max result(declarer)", players=3, timeout=900
    )
    assert (result.verdict, result.value) == ("proved", 377)


@pytest.mark.parametrize("method", [Method.K_INDUCTION, Method.UNROLLING], ids=lambda method: method.name)
def test_alone_against_every_game(tmp_path, method):
    """No game is looked for, so the method meets every false claim."""
    seeds = range(300 if LONG else 2)
    totals = sum((trials.trial(seed, tmp_path, methods=frozenset([method])) for seed in seeds), Counter())
    assert totals["proved"] > 0 < totals["unknown"]


SMALL_DRAW = """\
game "Small draw"
use packs
players 1
pack two: [king, ace] in [spades]
pack two in stock
zone stock: pile, hidden
zone hand: set, public
step draw:
    move top of stock to hand
main:
    shuffle stock
    draw
"""


def test_a_planted_fault_is_found(tmp_path, monkeypatch):
    standard = "drop claim never_stuck, no_errors, has_outcome, game_ends\n"
    ruleset = load(
        write_rules(tmp_path, f"{SMALL_DRAW}{standard}claim empty:\n    after draw: count(hand) == 0\n")
    )
    assert trials.compared(ruleset, methods=frozenset([Method.K_INDUCTION]))["unknown"] == 1
    monkeypatch.setattr(moves.CardMoved, "_enters", lambda self, zone: moves.b.FALSE)
    with pytest.raises(trials.Wrong, match=r"is proved .*, but it is false"):
        trials.compared(ruleset, methods=frozenset([Method.K_INDUCTION]))
