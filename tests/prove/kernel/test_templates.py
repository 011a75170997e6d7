"""Folds that only look alike are not taken for one. Each claim here is false in the very first game."""

import pytest

from cardproof.engine.game import Game
from cardproof.prove.kernel import abstract_lemmas
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit
from support.deciding import program_with

RULES = """
var one: number = 0
var other: number = 0
def under(xs: cards, ys: cards) = sum(count(y for y in ys where y.order < x.order) for x in xs)
def singly(cs: cards) = split g in 1 to 2 of cs where count(g) == 1
def paired(cs: cards) = split g in 1 to 2 of cs where count(g) == 2
main:
    deal 2 from stock to hand[0]
    deal 2 from stock to hand[1]
    let kept = hand[1]
    move top of stock to hand[1]
    one = under(hand[0], kept)
    other = under(kept, hand[0])
    win 0
"""
SAME_CARDS = " and ".join(f"count([JS, QS] - {rule}([JS, QS])) == 0" for rule in ("singly", "paired"))
AS_MANY = "count(singly([JS, QS])) == count(paired([JS, QS]))"


@pytest.mark.parametrize(
    ("claim", "detail"),
    [("at end: one == other", Detail.SUMS), (f"at end where {SAME_CARDS}: {AS_MANY}", Detail.CARDS)],
    ids=["a zone and a group change places", "two splits take the same cards"],
)
def test_the_claim_is_not_proved(tmp_path, claim, detail):
    program = program_with(tmp_path, RULES, claim)
    game = Game(program, 0, record_events=False)
    game.play_out("uniform")
    assert game.machine.lows[0] == 0
    assert not abstract_lemmas.is_valid(Model(program), [], Lemma(detail, {}, (Limit(0, 1, None),)))
