"""Swapping two cards that a player has not seen changes nothing in that player's view or log."""

import random
from itertools import combinations

import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from support.rulesets import bundled_program, write_rules

MOVES = 20


def cards_seen(view):
    in_sight = {name for cards in view.zones.values() for name in cards}
    return in_sight | {word for entry in view.log for word in entry.split()}


def replayed(game, order, moves):
    """None if the other cards would not allow these moves."""
    twin = Game(game.program, game.seed, [order])
    for move in moves:
        if move not in twin.legal_moves:
            return None
        twin.play(move)
    return twin


def swaps(program, seed):
    """A player's view of a game, paired with their view after each of some swaps."""
    game, chance, names = Game(program, seed), random.Random(seed), program.setup.pack.names
    for _ in range(MOVES):
        if game.status == "playing":
            game.play_bot("uniform")
    view, record = game.view(seed % program.players), game.record
    seen = cards_seen(view)
    pairs = list(combinations([card for card in record.shuffles[0] if names[card] not in seen], 2))
    for one, other in chance.sample(pairs, min(6, len(pairs))):
        order = tuple({one: other, other: one}.get(card, card) for card in record.shuffles[0])
        if twin := replayed(game, order, record.moves):
            twin_view = twin.view(view.seat)
            # A rule may have one of the two shown in its new place, such as Durak's lowest trump.
            if not {names[one], names[other]} & cards_seen(twin_view):
                yield view, twin_view


def compare(program):
    agreements = [view == other for seed in range(12) for view, other in swaps(program, seed)]
    assert len(agreements) >= 20
    return all(agreements)


@pytest.mark.parametrize("name", ["hearts", "oh-hell", "crazy-eights", "leduc-poker", "durak"])
def test_views_do_not_depend_on_unseen_cards(name):
    assert compare(bundled_program(name))


LEAKS = {
    "a public variable": """
variant "Leak" of durak
var trumps_held[player]: number = 0
after dealing:
    for p in seats:
        trumps_held[p] = count(c for c in hand[p] where is_trump(c))
""",
    "who is asked": """
variant "Leak" of durak
replace step throwing_in:
    for p in seats from attacker where p != defender and p can throw_in:
        p may throw_in
""",
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_noticed(tmp_path, leak):
    assert not compare(lower(configure(load(write_rules(tmp_path, LEAKS[leak])))))
