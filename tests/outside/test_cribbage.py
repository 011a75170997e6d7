"""Our Cribbage against OpenSpiel's, and against the counts in Steven Lumetta's table of cribbage hands."""

import re
from collections import Counter
from itertools import combinations, count

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG, long_test
from support.rulesets import bundled_program, tiny_program

MATCHES = 2_000 if LONG else 4
RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
GO = 2756


def number(card):
    return 13 * "CDHS".index(card[-1]) + RANKS.index(card[:-1])


def action(move):
    first, *second = map(number, move.split()[1:])
    return 52 + 52 * first + second[0] if second else first


def their_scores(state):
    return [*map(int, re.search(r"Scores: (.*)", str(state))[1].split())]


def one_deal(game, bot, state, deal, overpaid):
    """Plays it in both. OpenSpiel's first dealer is seat 0, and ours the last seat."""
    players, names = game.program.players, game.program.setup.pack.names
    order = [names[card] for card in game.record.shuffles[-1]]
    dealt = players * (6 if players == 2 else 5)
    ours = [(seat - 1) % players for seat in range(players)]
    for seat in ours:
        for card in order[(seat - deal) % players : dealt : players]:
            state.apply_action(number(card))
    crib, starter = order[dealt : dealt + players - 2], order[dealt + players - 2]
    for card in crib:
        state.apply_action(number(card))
    discards = {}
    for _ in range(players):
        seat, legal = game.player, sorted(map(action, game.legal_moves))
        discards[seat] = legal, game.play_bot(bot)
    for legal, move in map(discards.get, ours):
        assert legal == sorted(state.legal_actions())
        state.apply_action(action(move))
        crib += move.split()[1:]
    state.apply_action(number(starter))
    for left in reversed(range(4 * players)):
        if game.status == "finished" or state.is_terminal():
            return
        assert game.player == ours[state.current_player()]
        assert sorted(map(action, game.legal_moves)) == sorted(state.legal_actions())
        state.apply_action(action(game.play_bot(bot)))
        while state.legal_actions() == [GO]:
            state.apply_action(GO)
        suits = {card[-1] for card in crib}
        if not left and len(suits) == 1 and starter[-1] not in suits:
            # OpenSpiel scores a flush of four in the crib.
            overpaid[deal % players] += 4
        if game.status != "finished":
            mended = [score - extra for score, extra in zip(their_scores(state), overpaid, strict=True)]
            assert [game.scores[seat] for seat in ours] == mended


@pytest.mark.parametrize("players", [2, 3])
def test_every_set_of_moves_and_every_score_agrees(players):
    """But for the last points of a match: OpenSpiel counts every hand before it looks for a winner."""
    program, theirs = (
        bundled_program("cribbage", players),
        pyspiel.load_game("cribbage", {"players": players}),
    )
    for seed in range(MATCHES):
        game, state = Game(program, seed, record_events=False), theirs.new_initial_state()
        overpaid = [0] * players
        for deal in count():
            one_deal(game, ("uniform", "advised")[seed % 2], state, deal, overpaid)
            if game.status == "finished" or state.is_terminal():
                break
        assert max(game.scores) + max(overpaid) >= 121


ONE_HAND = """
variant "One hand" of cribbage
replace main:
    shuffle stock
    deal 4 from stock to hand[0]
    move top of stock to starter
    score[0] = worth(hand[0], false)
    score[1] = worth(hand[0], true)
    win 0
"""
JACK = RANKS.index("J")


def kinds_of_hands():
    """A hand and starter of each kind, and their number. A card is four times its rank plus its suit."""
    examples, counts = {}, Counter()
    for hand in combinations(range(52), 4):
        ranks, suits = tuple(card // 4 for card in hand), {card % 4 for card in hand}
        for starter in set(range(52)).difference(hand):
            has_nob = 4 * JACK + starter % 4 in hand
            kind = ranks, starter // 4, len(suits) == 1, suits == {starter % 4}, has_nob
            examples[kind] = hand, starter
            counts[kind] += 1
    return [((*hand, starter), counts[kind]) for kind, (hand, starter) in examples.items()]


@long_test
def test_the_published_counts(tmp_path):
    program, hands, cribs = tiny_program(tmp_path, ONE_HAND), Counter(), Counter()
    for cards, ways in kinds_of_hands():
        order = (*cards, *(card for card in range(52) if card not in cards))
        in_hand, in_crib = Game(program, stacked=[order], record_events=False).scores
        hands[in_hand] += ways
        cribs[in_crib] += ways
    published = {0: 1009008, 2: 2813796, 12: 317340, 19: 0, 24: 3680, 25: 0, 26: 0, 27: 0, 29: 4}
    assert {score: hands[score] for score in published} == published
    assert (hands.total(), max(hands), cribs[0]) == (12_994_800, 29, 1022208)
