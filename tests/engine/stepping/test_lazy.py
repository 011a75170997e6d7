"""Lazy shuffles give each course of play the probability that listing every order gives it."""

import random
from collections import Counter
from fractions import Fraction
from itertools import permutations
from math import comb

import pytest

from cardproof.check.loader import load
from cardproof.engine.record import Replay, record_of
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.state import Draw, GameState
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.random_games import random_game
from support.rulesets import bundled_program, write_rules

HEADER = """\
game "Small"
use packs
players 2
pack small: {pack}
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
var score[player]: number
var noted[card]: number
var shown: card?
action lay(p: player, c in hand[p]):
    move c to table
main:
"""
FIVE = "[jack, king] in [hearts, spades], ace in [hearts]"
COPIES = "2 of king in [spades], 2 of jack in [hearts], ace in [hearts]"
FULL = "two to ace in each suit"
KINGS = "count(c for c in hand[0] where c.rank == king)"
ALIKE = "all(c.rank == d.rank for c in g for d in g)"
DEAL = "shuffle stock; deal 2 from stock to hand[0]; deal 1 from stock to hand[1]"
GAMES = {
    "a hand is counted": f"{DEAL}; score[0] = {KINGS}",
    "a card is asked for": f"{DEAL}; score[0] = number(AH in hand[0]) + 2 * number(AH in hand[1])",
    "a card is called out": f"{DEAL}; move AH to table; score[0] = count(hand[0]) + 10 * {KINGS}",
    "the top is turned": f"{DEAL}; shown = top of stock; score[0] = number(shown.rank == king) + 2 * {KINGS}",
    "a card is played": f"{DEAL}; 0 chooses lay; 1 chooses lay; score[0] = {KINGS}",
    "some cards are moved": f"{DEAL}; move all of (c for c in hand[0] where c.rank == jack) to hand[1]; "
    "score[0] = count(hand[1])",
    "a set is put in order": f"{DEAL}; move all of hand[0] to table; score[0] = (top of table).order",
    "the rest is shuffled again": f"{DEAL}; shuffle stock; deal 1 from stock to hand[0]; score[0] = {KINGS}",
    "a seen card is mixed with the rest": "shuffle stock; deal 2 from stock to hand[0]; "
    "deal 2 from stock to hand[1]; move AH to stock; shuffle stock; "
    f"deal 1 from stock to hand[0]; score[0] = {KINGS}",
    "a hand is mixed back in": f"{DEAL}; score[1] = {KINGS}; move all of hand[0] to stock; shuffle stock; "
    f"deal 1 from stock to hand[0]; score[0] = {KINGS}",
    "two piles are shuffled": "deal 2 from stock to table; shuffle table; shuffle stock; "
    f"deal 1 from table to hand[0]; deal 1 from stock to hand[0]; score[0] = {KINGS}",
    "a variable names a card": f"shown = top of stock; {DEAL}; "
    "score[0] = count(c for c in hand[0] where c == shown)",
    "a variable marks a card": f"noted[top of stock] = 1; {DEAL}; score[0] = sum(noted[c] for c in hand[0])",
    "pairs are counted": f"{DEAL}; score[0] = count(g for g in 2 of hand[0] + hand[1] where {ALIKE})",
    "a group has a named card": f"{DEAL}; "
    "score[0] = count(g for g in 2 of hand[0] + top of stock where AH not in g)",
    "a group is moved": f"{DEAL}; move all of hand[1] + AH + top 1 of stock to hand[0]; score[0] = {KINGS}",
    "the first group is kept": f"{DEAL}; let cs = first g in 2 of hand[0] + hand[1]; "
    "score[0] = count(c for c in cs where c in hand[1])",
    "a hand is split": f"{DEAL}; score[0] = count(hand[0] - (split g in 2 of deck - stock where {ALIKE}))",
    "the pack is gathered": f"{DEAL}; move all of deck to stock; score[0] = (top of stock).order",
}


SEEDS = 1_000 if LONG else 20


class TooLarge(Exception):
    pass


def lowered(folder, text):
    ruleset = load(write_rules(folder, text))
    return lower(configure(ruleset), list(ruleset.claims.values()))


def small(folder, body, pack=FIVE):
    return lowered(folder, HEADER.format(pack=pack) + "".join(f"    {line}\n" for line in body.split("; ")))


def children(state, node):
    """Each with its probability. Players choose uniformly."""
    match node:
        case Draw():
            ways = [(type(state).draw, outcome, outcome.weight) for outcome in node.outcomes]
        case ir.Shuffle():
            ways = [(GameState.arrange, order, 1) for order in permutations(state.pile)]
        case ir.Choose():
            ways = [(GameState.choose, move, 1) for move in state.moves() or [None]]
        case ir.Head():
            return [(state, 1)]
    found, total = [], sum(weight for *_, weight in ways)
    for apply, way, weight in ways:
        found.append((state.copy(), Fraction(weight, total)))
        apply(found[-1][0], way)
    return found


def leaves(start, observe, depth=20, most=50_000):
    """Each game as far as `depth` pauses that are not chance: state, observations and probability."""
    pending = [(start, (), Fraction(1))]
    for _ in range(most):
        if not pending:
            return
        state, trace, probability = pending.pop()
        node = state.advance()
        if not isinstance(node, Draw | ir.Shuffle):
            trace += (observe(state, node),)
        if isinstance(node, ir.End | ir.Fail) or len(trace) == depth:
            yield state, trace, probability
        else:
            pending += [(child, trace, probability * share) for child, share in children(state, node)]
    raise TooLarge


def odds(start, observe, **limits):
    found = Counter()
    for _, trace, probability in leaves(start, observe, **limits):
        found[trace] += probability
    return found


def unnamed(state, node):
    """What does not change when alike cards are exchanged."""
    machine = state.machine
    slots = zip(machine.program.slots, machine.values, strict=True)
    values = sorted(
        (slot.family, v) for slot, v in slots if slot.role == "variable" and slot.type.name != "card"
    )
    moves = len(state.moves()) if isinstance(node, ir.Choose) else None
    result = (machine.evaluate(*node.winners), *(machine.scores or ())) if isinstance(node, ir.End) else None
    sizes = tuple(mask.bit_count() for mask in machine.masks)
    return machine.at, tuple(values), moves, result, sizes, tuple(machine.lows), tuple(machine.highs)


def named(state, node):
    moves = tuple(state.moves()) if isinstance(node, ir.Choose) else None
    return unnamed(state, node), tuple(state.machine.values), moves, tuple(state.made)


def assert_same_odds(program, **limits):
    """With every card its own outcome, and then with alike cards merged."""
    listed = odds(GameState(program), lambda *pause: (named(*pause), unnamed(*pause)), **limits)
    for column, observe, alike in ((0, named, range(program.cards)), (1, unnamed, None)):
        wanted = Counter()
        for trace, probability in listed.items():
            wanted[tuple(pause[column] for pause in trace)] += probability
        assert odds(LazyState(program, alike), observe, **limits) == wanted


def assert_games_replay(program, **limits):
    for state, trace, _ in leaves(LazyState(program), named, **limits):
        replay = Replay(program, record_of(program, state.shuffles, state.made))
        assert tuple(named(replay.state, node) for node, _ in zip(replay, trace, strict=False)) == trace


@pytest.mark.parametrize("pack", [FIVE, COPIES], ids=["five", "copies"])
@pytest.mark.parametrize("name", GAMES)
def test_the_weights_are_those_of_every_order(tmp_path, name, pack):
    program = small(tmp_path, GAMES[name], pack)
    assert_same_odds(program)
    assert_games_replay(program)


def test_so_they_are_in_generated_games(tmp_path):
    with_draws = 0
    for seed in range(SEEDS):
        try:
            program = lowered(tmp_path, random_game(random.Random(seed)))
            assert_same_odds(program, depth=5, most=1_500)
        except (CardproofError, TooLarge):
            continue
        assert_games_replay(program, depth=5)
        with_draws += any(isinstance(node, ir.Shuffle) for node in program.nodes)
    assert with_draws >= SEEDS // 3


@pytest.mark.parametrize("name", ["thousand", "leduc-poker", "crazy-eights", "durak", "war"])
def test_a_lazy_game_of_a_full_pack_replays(name):
    program, chance = bundled_program(name), random.Random(0)
    state, trace = LazyState(program), []
    while len(trace) < 150:
        node = state.advance()
        if not isinstance(node, Draw):
            trace.append(named(state, node))
        if isinstance(node, ir.End | ir.Fail):
            break
        state, _ = chance.choice(children(state, node))
    replay = Replay(program, record_of(program, state.shuffles, state.made))
    assert [named(replay.state, node) for _, node in zip(trace, replay, strict=False)] == trace


def test_cards_that_nobody_looks_at_are_never_drawn(tmp_path):
    state = LazyState(small(tmp_path, f"{DEAL}; move top of stock to table; score[0] = count(hand[0])"))
    assert isinstance(state.advance(), ir.End)


def test_alike_cards_are_one_outcome(tmp_path):
    state = LazyState(small(tmp_path, GAMES["a hand is counted"], FULL))
    assert sorted(outcome.weight for outcome in state.advance().outcomes) == [4, 48]


def test_so_they_are_where_groups_are_counted(tmp_path):
    state = LazyState(small(tmp_path, GAMES["pairs are counted"], FULL))
    assert [outcome.weight for outcome in state.advance().outcomes] == [4] * 13


def test_moving_a_group_draws_only_its_cards(tmp_path):
    body = f"{DEAL}; move all of hand[1] + top of stock to hand[0]; score[0] = {KINGS}"
    state, draws = LazyState(small(tmp_path, body, FULL)), 0
    while isinstance(node := state.advance(), Draw):
        state, draws = children(state, node)[0][0], draws + 1
    assert draws == 4


def test_a_full_deal_is_weighed_by_merging_equal_positions(tmp_path):
    body = "shuffle stock; deal 13 from stock to hand[1]; deal 13 from stock to hand[0]"
    layer = {None: (LazyState(small(tmp_path, f"{body}; score[0] = {KINGS}", FULL)), Fraction(1))}
    kings, visited = Counter(), 0
    while layer:
        states, layer = layer.values(), {}
        for state, probability in states:
            node, visited = state.advance(), visited + 1
            if not isinstance(node, Draw):
                kings[state.machine.scores[0]] += probability
                continue
            for child, share in children(state, node):
                _, so_far = layer.get(child.position(), (None, 0))
                layer[child.position()] = child, so_far + probability * share
    assert kings == {n: Fraction(comb(4, n) * comb(48, 13 - n), comb(52, 13)) for n in range(5)}
    assert visited < 14 * 5
