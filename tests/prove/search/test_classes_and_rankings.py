"""Claims about books, pairs, suits, owners and exchanges, each decided by the invariant search alone."""

from pathlib import Path

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.strategies import CLASSES, FACES, QUICK
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from support.command import long_test
from support.deciding import judge_of

GAMES = Path(__file__).parents[1] / "games"
FIVE_CARDS = "before count_hand: count(five_cards) == 4 and count(starter) == 1"


def is_proved(game, text, strategy, players=None):
    """No game is looked for, so a false claim is left to the prover."""
    ruleset = load(GAMES / f"{game}.cards")
    setup, claim = configure(ruleset, players), claim_from_text(ruleset, text)
    model, evidence, prop = Model(lower(setup, [claim])), Evidence(), property_for(0, claim, setup)
    context = Context(model, evidence.lemmas)
    context.samples.extend_to(3_000)
    ProofSearches(context, Ledger(model.program, evidence), 1, False).infer(strategy, prop)
    finding = judge_of(model.program, evidence).examine(prop)
    return prop.verdict(finding.seen, finding.reach) == "proved"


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
        ("stakes", "all_come_back", CLASSES),
        ("stakes", "game_ends", CLASSES),
        pytest.param("plain-cribbage", "game_ends", CLASSES, marks=long_test),
        pytest.param("plain-cribbage", "no_errors", CLASSES, marks=long_test),
        pytest.param("plain-cribbage", FIVE_CARDS, CLASSES, marks=long_test),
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
