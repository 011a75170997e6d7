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


def knowledge(game, seat):
    """Everyone can see whose turn it is."""
    return game.view(seat), game.player


def side_by_side(program, orders, moves):
    """Two games that make the same moves, for as long as they can."""
    games = [Game(program, stacked=[order]) for order in orders]
    for move in moves:
        if games[0].player != games[1].player or move not in games[1].legal_moves:
            break
        for game in games:
            game.play(move)
    return games


def swaps(program, seed):
    """For each of some swaps, whether one player knows the same with it as without."""
    game, seat, names = Game(program, seed), seed % program.players, program.setup.pack.names
    while game.status == "playing" and len(game.record.moves) < MOVES:
        game.play_bot("uniform")
    order, seen = game.record.shuffles[0], cards_seen(game.view(seat))
    pairs = list(combinations([card for card in order if names[card] not in seen], 2))
    for one, other in random.Random(seed).sample(pairs, min(6, len(pairs))):
        swapped = tuple({one: other, other: one}.get(card, card) for card in order)
        plain, twin = side_by_side(program, [order, swapped], game.record.moves)
        # A rule may have one of the two shown in its new place, such as Durak's lowest trump.
        if not {names[one], names[other]} & cards_seen(twin.view(seat)):
            yield knowledge(plain, seat) == knowledge(twin, seat)


def keeps_secrets(program):
    agreements = [agrees for seed in range(12) for agrees in swaps(program, seed)]
    assert len(agreements) >= 20
    return all(agreements)


@pytest.mark.parametrize("name", ["hearts", "oh-hell", "crazy-eights", "leduc-poker", "durak"])
def test_views_do_not_depend_on_unseen_cards(name):
    assert keeps_secrets(bundled_program(name))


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
    assert not keeps_secrets(lower(configure(load(write_rules(tmp_path, LEAKS[leak])))))
