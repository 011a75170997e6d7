"""The same deals and bets in our Texas Hold'em and in OpenSpiel's universal_poker, with unequal stacks."""

import random
from collections import Counter, defaultdict

import pyspiel
import pytest

from cardproof.engine.game import Game
from support.command import LONG, long_test
from support.rulesets import tiny_program

GAMES = 3_000 if LONG else 60
BIG_BLIND = 2
FOLD, CALL, LIMIT_RAISE = 0, 1, 2

VARIANT = """
variant "Refereed" of texas-holdem
default deals = 1
var pots: number = 0
var split_pots: number = 0
before awarding:
    pots += 1
    split_pots += number(count(p for p in seats where takes_pot(p)) > 1)
before main:
"""


def words(numbers):
    return " ".join(map(str, numbers))


def referee(stacks, limit):
    is_heads_up = len(stacks) == 2
    blinds = [BIG_BLIND, 1] if is_heads_up else [1, BIG_BLIND] + [0] * (len(stacks) - 2)
    if limit == "fixed_limit":
        betting = {"betting": "limit", "raiseSize": "2 2 4 4", "maxRaises": "3 4 4 4"}
    else:
        betting = {"betting": "nolimit", "stack": words(stacks), "bettingAbstraction": "fullgame"}
    table = {
        "numPlayers": len(stacks),
        "blind": words(blinds),
        "firstPlayer": "2 1 1 1" if is_heads_up else "3 1 1 1",
    }
    cards = {"numRounds": 4, "numSuits": 4, "numRanks": 13, "numHoleCards": 2, "numBoardCards": "0 3 1 1"}
    return pyspiel.load_game("universal_poker", betting | table | cards)


def cards_as_they_deal(order, players):
    """OpenSpiel fills one hand at a time, and puts no card aside."""
    holes = [card for seat in range(players) for card in order[seat : 2 * players : players]]
    return holes + [order[2 * players + place] for place in (1, 2, 3, 5, 7)]


def variables(game):
    return {slot.name: value for slot, value in zip(game.program.slots, game.machine.values, strict=True)}


def action(move, now, seat, limit):
    """OpenSpiel names a raise by the player's stake in the whole deal."""
    name, _, total = move.partition(" ")
    if name in ("fold", "check", "call"):
        return FOLD if name == "fold" else CALL
    if limit == "fixed_limit":
        return LIMIT_RAISE
    more = now[f"chips[{seat}]"] if name == "all_in" else int(total) - now[f"wager[{seat}]"]
    return now[f"stake[{seat}]"] + more


def lively_move(moves, chance):
    """Uniform play would nearly always raise, and seldom see the later rounds."""
    by_name = defaultdict(list)
    for move in moves:
        by_name[move.split()[0]].append(move)
    weights = [4 if name in ("check", "call") else 1 for name in by_name]
    return chance.choice(chance.choices(list(by_name.values()), weights)[0][:8])


def play_both(game, state, limit):
    cards = cards_as_they_deal(list(game.record.shuffles[0]), game.program.players)
    chance, is_after_short_all_in = random.Random(game.seed), False
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(cards.pop(0))
            is_after_short_all_in = False
            continue
        seat, now = state.current_player(), variables(game)
        assert game.player == seat, state
        ours = sorted(action(move, now, seat, limit) for move in game.legal_moves)
        if is_after_short_all_in:
            # OpenSpiel lets that reopen the betting, and asks less of the next raise than the usual rules do.
            assert {FOLD, CALL} <= set(ours) <= set(state.legal_actions()), state
        else:
            assert ours == state.legal_actions(), state
        move = lively_move(game.legal_moves, chance)
        all_in_raise = now[f"wager[{seat}]"] + now[f"chips[{seat}]"] - now["highest_bet"]
        is_after_short_all_in |= move == "all_in" and all_in_raise < now["least_raise"]
        state.apply_action(action(move, now, seat, limit))
        game.play(move)


@pytest.mark.parametrize(
    ("stacks", "limit"),
    [
        ([20, 7, 31, 14], "no_limit"),
        ([100, 100], "fixed_limit"),
        pytest.param([30, 45], "no_limit", marks=long_test),
        pytest.param([100, 40, 70], "no_limit", marks=long_test),
        pytest.param([9, 50, 23, 23, 5, 36], "no_limit", marks=long_test),
        pytest.param([100] * 5, "fixed_limit", marks=long_test),
    ],
)
def test_every_speaker_set_of_bets_and_payment_agrees(tmp_path, stacks, limit):
    seating = "".join(f"    chips[{seat}] = {chips}\n" for seat, chips in enumerate(stacks))
    program = tiny_program(tmp_path, VARIANT + seating, len(stacks), limit=limit)
    theirs, met = referee(stacks, limit), Counter()
    for seed in range(GAMES):
        game, state = Game(program, seed, record_events=False), theirs.new_initial_state()
        play_both(game, state, limit)
        assert game.status == "finished"
        end = variables(game)
        # OpenSpiel cuts an odd chip into fractions.
        for chips, stack, won in zip(game.scores, stacks, state.returns(), strict=True):
            assert chips - stack == won or abs(chips - stack - won) < end["split_pots"], state
        met.update({"side pots": end["pots"] > 2, "rivers": game.times["turning"] == 3})
    assert met["rivers"] > GAMES // 4
    assert met["side pots"] or limit == "fixed_limit" or len(stacks) == 2
