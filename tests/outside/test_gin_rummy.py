"""Gin Rummy against OpenSpiel: the least deadwood of a hand, and every move and result of a deal."""

from collections import Counter

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG
from support.rulesets import bundled_program, tiny_program

HANDS = 100_000 if LONG else 1_000
DEALS = 2_000 if LONG else 16
RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
CARDS = {rank + suit: 13 * s + r for s, suit in enumerate("SCDH") for r, rank in enumerate(RANKS)}
TAKE, DRAW, PASS, KNOCK, FIRST_MELD = 52, 53, 54, 55, 56
UTILS = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
UNDERCUT_BONUS = 25

FROM_SOME_RANKS = """
game "Hands"
use melds
players 2
pack rummy52 in stock
option low: number = 1
option high: number = 13
zone stock: pile, hidden
zone aside: set, hidden
zone hand[player]: set, private
def score(p: player) = deadwood(hand[p])
main:
    move all of (c for c in stock where c.order not in low to high) to aside
    shuffle stock
    deal 10 from stock to hand[p] for p in seats
    win nobody
"""
# From few ranks, most hands have melds that compete for a card.
SPANS = [(1, 13), (1, 5), (4, 9), (7, 13)]


def cards_of(game, zone):
    number = [each.name for each in game.program.zones].index(zone)
    return [CARDS[game.program.setup.pack.names[card]] for card in game.machine.cards_in(number)]


@pytest.mark.parametrize(("low", "high"), SPANS)
def test_deadwood_is_the_least_possible(tmp_path, low, high):
    program = tiny_program(tmp_path, FROM_SOME_RANKS, low=low, high=high)
    for seed in range(HANDS // len(SPANS) // 2):
        game = Game(program, seed, record_events=False)
        assert game.scores == [UTILS.min_deadwood(cards_of(game, f"hand[{p}]")) for p in range(2)], seed


def our_moves(game, has_taken):
    """As OpenSpiel numbers them: it asks for a knock before the card to go with it."""
    simple = {"take": TAKE, "draw": DRAW, "decline": PASS}
    found = {
        KNOCK if m.startswith("knock") else simple.get(m) or CARDS[m.split()[1]] for m in game.legal_moves
    }
    return found | has_taken


def results(state, knocker, unmelded):
    """The knocker's gain against the best reply, for each way to meld the cards that our knocker did."""
    if state.is_terminal():
        return {state.returns()[knocker]}
    if state.current_player() != knocker:
        return {min(min(results(state.child(a), knocker, unmelded)) for a in state.legal_actions())}
    if set(state.hands()[knocker]) == unmelded:
        return results(state.child(PASS), knocker, unmelded)
    melds = [a for a in state.legal_actions() if a >= FIRST_MELD]
    fitting = [a for a in melds if unmelded.isdisjoint(UTILS.int_to_meld[a - FIRST_MELD])]
    return {result for action in fitting for result in results(state.child(action), knocker, unmelded)}


def one_deal(game, bot):
    order = [CARDS[game.program.setup.pack.names[card]] for card in game.record.shuffles[-1]]
    state, stock = pyspiel.load_game("gin_rummy").new_initial_state(), iter(order[20:])
    for card in [*order[0:20:2], *order[1:20:2]]:
        state.apply_action(card)
    has_taken = set()
    while game.status == "playing":
        while state.is_chance_node() or state.legal_actions() == [DRAW]:
            state.apply_action(next(stock) if state.is_chance_node() else DRAW)
        if state.is_terminal():
            return "cut off by OpenSpiel"
        player = game.player
        assert player == state.current_player()
        # OpenSpiel lets the card just taken go straight back, also with a knock.
        differences = our_moves(game, has_taken) ^ set(state.legal_actions())
        assert not differences or (has_taken and differences == {KNOCK}), state
        action, *card = game.play_bot(bot).split()
        has_taken = {state.upcard()} if action == "take" else set()
        for step in {"take": [TAKE], "draw": [DRAW], "decline": [PASS], "knock": [KNOCK]}.get(action, []):
            state.apply_action(step)
        for name in card:
            state.apply_action(CARDS[name])
    if action != "knock":
        assert (game.scores, cards_of(game, "stock")) == ([0, 0], order[-2:])
        return "no knock"
    gain = game.scores[player] - game.scores[1 - player]
    # OpenSpiel gives no bonus for an undercut with equal deadwood.
    gain = 0 if gain == -UNDERCUT_BONUS else gain
    assert gain in results(state, player, set(cards_of(game, f"hand[{player}]")))
    return "knock"


def test_whole_deals():
    program, endings = bundled_program("gin-rummy", deals=1), Counter()
    for seed in range(DEALS):
        endings[one_deal(Game(program, seed, record_events=False), "advised" if seed % 8 else "uniform")] += 1
    assert endings["knock"] > DEALS / 2
    assert endings["no knock"]
