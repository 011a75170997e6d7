"""Hanabi beside OpenSpiel's: the same moves, tokens and score, and the same knowledge of one's own hand."""

import random
import re

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG
from support.rulesets import bundled_program

GAMES = 500 if LONG else 2
COLOURS = {"R": "red", "Y": "yellow", "G": "green", "W": "white", "B": "blue"}
EVERY_CARD = {f"{number}{colour}" for colour in COLOURS for number in range(1, 6)}


def action_numbers(seat, players, size):
    numbers = {f"discard {place + 1}": place for place in range(size)}
    numbers |= {f"play {place + 1}": size + place for place in range(size)}
    for offset in range(players - 1):
        other, colours = (seat + offset + 1) % players, 2 * size + 5 * offset
        for index, colour in enumerate(COLOURS.values()):
            numbers[f"hint_colour {other} {colour}"] = colours + index
            numbers[f"hint_number {other} {index + 1}"] = colours + 5 * (players - 1) + index
    return numbers


def deal(state, cards):
    for card in cards:
        state.apply_action(5 * list(COLOURS).index(card[1]) + int(card[0]) - 1)


def what_hints_allow(state, seat):
    """Each card of the seat's own hand is written like `XX || X3|RYG3`."""
    lines = re.findall(r"^XX \|\| ..\|([A-Z]+)(\d+)$", state.observation_string(seat), re.MULTILINE)
    return [{number + colour for colour in colours for number in numbers} for colours, numbers in lines]


def a_move_from_the_view(view, legal, chance):
    """Plays a card only if the hints show that it fits."""
    own = view.possible.get(f"hand[{view.seat}]", ())
    for place, cards in enumerate(own, 1):
        if cards and all(int(c[0]) == len(view.zones[f"firework[{COLOURS[c[1]]}]"]) + 1 for c in cards):
            return f"play {place}"
    return chance.choice([move for move in legal if not move.startswith("play")])


@pytest.mark.parametrize("players", [2, 3, 4, 5] if LONG else [2, 4])
def test_hanabi(players):
    program, size = bundled_program("hanabi", players), 5 if players <= 3 else 4
    parameters = {"colors": 5, "ranks": 5, "max_information_tokens": 8, "max_life_tokens": 3}
    theirs = pyspiel.load_game("hanabi", {"players": players, "hand_size": size, **parameters})
    for seed in range(GAMES):
        game, state, chance = Game(program, seed), theirs.new_initial_state(), random.Random(seed)
        stock = [program.setup.pack.names[card] for card in game.record.shuffles[0]]
        for seat in range(players):
            deal(state, stock[seat : players * size : players])
        del stock[: players * size]
        is_careless = seed % 2 == 1
        while not state.is_terminal():
            seat, view = game.player, game.view(game.player)
            actions = action_numbers(seat, players, size)
            assert seat == state.current_player()
            assert sorted(actions[move] for move in game.legal_moves) == state.legal_actions()
            own = view.possible.get(f"hand[{seat}]", [None] * size)
            assert [set(cards or EVERY_CARD) for cards in own] == what_hints_allow(state, seat)
            assert view.zones[f"hand[{seat}]"] == (None,) * size
            assert f"Life tokens: {view.variables['fuses']}\nInfo tokens: {view.variables['hints']}\n" in str(
                state
            )
            legal = game.legal_moves
            move = chance.choice(legal) if is_careless else a_move_from_the_view(view, legal, chance)
            game.play(move)
            state.apply_action(actions[move])
            if state.is_chance_node():
                deal(state, [stock.pop(0)])
        assert (game.status, game.scores) == ("finished", state.returns())
        assert is_careless or (game.scores[0] > 0 and game.view(0).variables["fuses"] == 3)
