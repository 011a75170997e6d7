"""A variable that holds none is asked about as a card is, and no fact may rule that out."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.abstract_lemmas import is_valid
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit
from support.rulesets import write_rules

RULES = """\
game "Small"
use packs
players 2
pack small: jack to ace in [hearts]
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: set, public
var turned: card?
action turn(p, card in hand[p]):
    turned = card
def is_covered(c: card) = any((c if d.order > 3 else d).order > 3 for d in hand[1])
step clear:
    move all of (c for c in hand[0] where is_covered(c)) to table
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    while true:
        0 may turn
        clear
false claim turned_by_now:
    after clear: turned != none or not (AH in hand[1]) or turned in table
claim none_is_nowhere:
    after clear: turned != none or not (turned in table)
"""


@pytest.mark.parametrize(("name", "is_true"), [("turned_by_now", False), ("none_is_nowhere", True)])
def test_asking_whether_none_has_moved_assumes_nothing(tmp_path, name, is_true):
    ruleset = load(write_rules(tmp_path, RULES))
    model = Model(lower(configure(ruleset), [ruleset.claims[name]]))
    assert is_valid(model, [], Lemma(Detail.CARDS, goals=(Limit(0, 1, None),))) == is_true
