"""Another player's move names a card only if that very card is seen."""

import pytest

from cardproof.engine.game import Game
from support.rulesets import tiny_program

RULES = """
zone aside: pile, hidden
var named: card?
action put(p, card in hand[p], said in deck):
    {effect}
action lay(p, cs in {amount} of hand[p]):
    move (best c in cs by c.order) to table
main:
    deal 3 from stock to hand[0]
    0 chooses put or lay
    win 0
"""


def heard(folder, move, effect="move card to aside", amount="3"):
    game = Game(tiny_program(folder, RULES.format(effect=effect, amount=amount)))
    game.play(move)
    return next(entry for entry in game.view(1).log if entry.startswith("0 "))


@pytest.mark.parametrize(
    ("effect", "card"),
    [
        ("named = card", "JH"),
        ("named = said", "?"),
        ("named = JH", "?"),
        ("move card to aside\n    move top of aside to table", "JH"),
        ("move card to aside\n    shuffle aside\n    move top of aside to table", "?"),
    ],
)
def test_a_chosen_card_is_named_only_if_it_is_followed_into_sight(tmp_path, effect, card):
    assert heard(tmp_path, "put JH JH", effect) == f"0 put {card} JH"


@pytest.mark.parametrize("amount", ["3", "0 to 6"])
def test_the_order_of_cards_chosen_together_is_not_heard(tmp_path, amount):
    assert heard(tmp_path, "lay JH JS QH", amount=amount) == "0 lay QH ? ?"
