"""The same deals and requests in our Go Fish and in OpenSpiel's, which knows only ranks."""

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG
from support.rulesets import bundled_program

GAMES = 2_000 if LONG else 6
RANKS = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "jack",
    "queen",
    "king",
    "ace",
]


def action(move):
    _, other, rank = move.split()
    return len(RANKS) * int(other) + RANKS.index(rank)


def play_both(game, state, draws):
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(draws.pop(0))
        else:
            assert game.player == state.current_player()
            assert sorted(map(action, game.legal_moves)) == state.legal_actions(), state
            state.apply_action(action(game.play_bot("uniform")))


@pytest.mark.parametrize(("players", "size"), [(2, 7), (3, 5), (3, 7), (4, 5), (6, 5)])
def test_every_mover_set_of_requests_and_score_agrees(players, size):
    program = bundled_program("go-fish", players, hand_size=size)
    theirs = pyspiel.load_game("go_fish", {"players": players, "initial_cards": size})
    compared = 0
    for seed in range(GAMES):
        game, state = Game(program, seed, record_events=False), theirs.new_initial_state()
        # OpenSpiel makes up a hand that is dealt a book, which the usual rules do not.
        if any(game.scores):
            continue
        ranks = [program.setup.pack.faces[card].rank for card in game.record.shuffles[0]]
        dealt = [rank for seat in range(players) for rank in ranks[seat : players * size : players]]
        play_both(game, state, dealt + ranks[players * size :])
        books = [int(line.partition(":")[2]) for line in str(state).splitlines()[2 : 2 + players]]
        assert (game.status, game.scores) == ("finished", books)
        assert game.winners == [seat for seat, result in enumerate(state.returns()) if result >= 0]
        compared += 1
    assert compared > GAMES // 2
