"""The same prizes and bids in our Goofspiel and in OpenSpiel's."""

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG
from support.rulesets import bundled_program

GAMES = 3_000 if LONG else 25
RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]


def action(card_or_bid):
    return RANKS.index(card_or_bid.removeprefix("bid ")[:-1])


@pytest.mark.parametrize(("players", "prizes"), [(2, 13), (3, 13), (2, 4), (3, 3)])
def test_every_set_of_bids_and_every_score_agrees(players, prizes):
    program = bundled_program("goofspiel", players, prize_count=prizes)
    settings = {"players": players, "num_cards": prizes, "returns_type": "total_points"}
    theirs = pyspiel.load_game("goofspiel", settings)
    for seed in range(GAMES):
        game, state = Game(program, seed, record_events=False), theirs.new_initial_state()
        # OpenSpiel plays the last round, which leaves no choice, by itself.
        for prize in game.record.shuffles[0][:-1]:
            state.apply_action(action(program.setup.pack.names[prize]))
            bids = []
            for seat in range(players):
                assert game.player == seat
                assert list(map(action, game.legal_moves)) == state.legal_actions(seat)
                bids.append(action(game.play_bot(("uniform", "advised")[seed % 2])))
            state.apply_actions(bids)
        game.play_out()
        assert (game.status, game.decisions, state.is_terminal()) == ("finished", players * prizes, True)
        assert game.scores == state.returns()
        assert game.winners == [seat for seat, score in enumerate(game.scores) if score == max(game.scores)]
