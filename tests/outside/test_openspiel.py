"""The same deals and moves in our games and in OpenSpiel's: every mover, set of moves and result agrees."""

from collections import Counter
from itertools import count

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG
from support.rulesets import bundled_program

# OpenSpiel's games are single deals, so these count deals.
DEALS = 10_000 if LONG else 300
RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]


def card_numbers(suits):
    return {rank + suit: 4 * r + s for r, rank in enumerate(RANKS) for s, suit in enumerate(suits)}


def moves_with_cards(action, cards):
    return {f"{action} {name}": number for name, number in cards.items()}


def games_of(program):
    """Careless play reaches odd corners, and advised play the positions of a real game."""
    for seed in count():
        yield Game(program, seed, record_events=False), ("uniform", "advised")[seed % 2]


def last_shuffle(game):
    return [game.program.setup.pack.names[card] for card in game.record.shuffles[-1]]


def start(theirs, chances):
    state = theirs.new_initial_state()
    for outcome in chances:
        assert state.is_chance_node()
        state.apply_action(outcome)
    return state


def move_in_both(game, bot, state, actions):
    assert game.player == state.current_player()
    assert sorted(actions[move] for move in game.legal_moves) == sorted(state.legal_actions()), state
    state.apply_action(actions[game.play_bot(bot)])


def gains_of_one_deal(game, bot, state, actions):
    before = game.scores
    while not state.is_terminal():
        move_in_both(game, bot, state, actions)
    return [now - then for now, then in zip(game.scores, before, strict=True)]


def seats_with(scores, best):
    return [seat for seat, score in enumerate(scores) if score == best(scores)]


@pytest.mark.parametrize("passing", [True, False])
def test_hearts(passing):
    cards = card_numbers("CDHS")
    actions = moves_with_cards("play", cards) | moves_with_cards("pass", cards)
    left_right_across_none = [1, 3, 2, 0] if passing else [0]
    theirs = pyspiel.load_game("hearts", {"pass_cards": passing})
    totals = Counter()
    for game, bot in games_of(bundled_program("hearts", passing=passing)):
        for deal in count():
            direction = left_right_across_none[deal % len(left_right_across_none)]
            state = start(theirs, [direction, *(cards[name] for name in last_shuffle(game))])
            gains = gains_of_one_deal(game, bot, state, actions)
            assert gains == [26 - result for result in state.returns()]
            totals[sum(gains)] += 1
            if max(game.scores) >= 100:
                break
        assert (game.status, game.winners) == ("finished", seats_with(game.scores, min))
        if totals.total() >= DEALS:
            break
    assert set(totals) == {26, 78}


def oh_hell_deal(game, bot, size, dealer):
    players, cards = game.program.players, card_numbers("CDSH")
    actions = moves_with_cards("play", cards) | {f"bid {n}": 52 + n for n in range(size + 1)}
    order = [cards[name] for name in last_shuffle(game)]
    # We deal from the dealer's left, and OpenSpiel from seat 0.
    dealt = [order[lap * players + (p - dealer - 1) % players] for lap in range(size) for p in range(players)]
    theirs = pyspiel.load_game("oh_hell", {"players": players})
    state = start(theirs, [size, dealer, *dealt, order[size * players]])
    assert gains_of_one_deal(game, bot, state, actions) == state.returns()


@pytest.mark.parametrize(("players", "largest"), [(3, 10), (4, 10), (5, 10), (6, 8), (7, 7)])
def test_oh_hell_series(players, largest):
    sizes = [*range(largest, 1, -1), *range(1, largest + 1)]
    games = games_of(bundled_program("oh-hell", players))
    for _ in range(0, DEALS // 5, len(sizes)):
        game, bot = next(games)
        for deal, size in enumerate(sizes):
            oh_hell_deal(game, bot, size, dealer=(deal - 1) % players)
        assert (game.status, game.winners) == ("finished", seats_with(game.scores, max))


@pytest.mark.parametrize("size", [1, 13, 17])
def test_oh_hell_single_deal(size):
    games = games_of(bundled_program("oh-hell", 3, single_deal=size))
    for _ in range(DEALS // 30):
        game, bot = next(games)
        oh_hell_deal(game, bot, size, dealer=2)
        assert game.status == "finished"


def overcharge(hand, cards):
    """OpenSpiel documents face value for a plain card left in hand, but charges its number plus 2."""
    plain = [name for name in hand if name[:-1].isdigit() and name[:-1] != "8"]
    return sum(cards[name] + 2 - int(name[:-1]) for name in plain)


def final_hands(game):
    names, zones = game.program.setup.pack.names, enumerate(game.program.zones)
    return [[names[card] for card in game.machine.cards_in(n)] for n, zone in zones if zone.family == "hand"]


def crazy_eights_deal(game, bot, theirs):
    players, cards = game.program.players, card_numbers("CDHS")
    actions = moves_with_cards("play", cards) | {"draw": 52, "pass": 53}
    actions |= {f"name {suit}": 54 + n for n, suit in enumerate(["clubs", "diamonds", "hearts", "spades"])}
    order, dealt = last_shuffle(game), players * (7 if players == 2 else 5)
    starter = next(place for place in range(dealt, len(order)) if order[place][0] != "8")
    state = start(theirs, [52 + players - 1, *(cards[name] for name in order[: starter + 1])])
    stock = iter(order[starter + 1 :] + order[dealt:starter])
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(cards[next(stock)])
        else:
            move_in_both(game, bot, state, actions)
    hands = final_hands(game)
    mended = [-result - overcharge(hand, cards) for result, hand in zip(state.returns(), hands, strict=True)]
    assert (game.status, game.scores) == ("finished", mended)
    assert game.winners == seats_with(mended, min)
    return "blocked" if all(hands) else "went out"


@pytest.mark.parametrize(("players", "draw_limit"), [(2, 5), (3, 1), (4, 3), (5, 5), (6, 5), (7, 10)])
def test_crazy_eights(players, draw_limit):
    program = bundled_program("crazy-eights", players, draw_limit=draw_limit)
    theirs = pyspiel.load_game("crazy_eights", {"players": players, "max_draw_cards": draw_limit})
    games = games_of(program)
    endings = {crazy_eights_deal(*next(games), theirs) for _ in range(0, DEALS, 6)}
    assert "went out" in endings
