"""Leduc Poker's whole game tree, walked through the public API. The counts are those of OpenSpiel's tests."""

from itertools import permutations

import cardproof

CARDS = ["JH", "JS", "QH", "QS", "KH", "KS"]


def positions(game, moves=()):
    yield game, moves
    for move in game.legal_moves:
        successor = game.copy()
        successor.play(move)
        yield from positions(successor, (*moves, move))


def test_the_size_of_the_game_tree():
    rules = cardproof.load("leduc-poker")
    complete_games, information_sets = set(), {}
    for deal in permutations(CARDS, 3):
        for game, moves in positions(cardproof.Game(rules, deal=" / ".join(deal))):
            if game.status == "playing":
                legal = information_sets.setdefault(game.view(game.player), game.legal_moves)
                assert legal == game.legal_moves
            else:
                assert game.status == "finished"
                # After an early fold the third card is never turned, and is no part of the game.
                complete_games.add((deal[: 2 + game.times["flop"]], moves))
    assert (len(complete_games), len(information_sets)) == (5520, 936)
