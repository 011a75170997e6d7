"""Choices of several cards are counted and not listed: the same moves, in the same order, in both engines."""

from math import comb

import pytest

from cardproof.engine import machine as machine_module
from cardproof.engine.game import Game
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.native.state import Exit
from cardproof.engine.python import offers
from cardproof.engine.python.runtime import DEEP_LOOPS
from cardproof.engine.record import Replay
from cardproof.ir import program as ir
from cardproof.ir.cardwise import cardwise_offer
from cardproof.ir.folds import exists_over
from cardproof.ir.lower import offers as lowering
from cardproof.syntax.diagnostics import CardproofError
from support.engines import compare
from support.rulesets import tiny_program

RULES = """
game "Shedding"
use packs
players 2
pack cards: {pack}
pack cards in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: set, public
var due: suit = hearts
action lay(p, {parameters}):
    move all of cs to table
action rest(p):
    due = spades if due == hearts else hearts
{rules}
main:
    shuffle stock
    deal {hand} from stock to hand[0]
    move all of stock to hand[1]
    repeat {turns}:
        for p in seats:
            p chooses {actions}
    win 0
"""
SMALL = {"pack": "two to five in each suit", "hand": 8, "turns": 3, "actions": "lay or rest"}
LARGE = {"pack": "two to ace in each suit", "hand": 51, "turns": 1, "actions": "lay or rest"}
HONEST = "advice honest on lay(p, cs, s):\n    if able: all(c.suit == s for c in cs)\n"
PEEKING = "advice a on lay(p, cs):\n    if able: all(c.order != (first d in hand[left(p)]).order for c in cs)"
COUNTED = {
    "a word after": ("cs in 1 to 2 of hand[p], s in suit where s >= due", HONEST),
    "words on both sides": (
        "q in seats, cs in 2 of hand[q] where all(c.order > number(q) for c in cs), s in suit",
        "duty match on lay(p, q, cs, s) when s != due:\n    must: all(c.suit == s for c in cs)",
    ),
    "several lines": (
        "cs in 2 to 3 of hand[p] + table",
        "duty follow on lay(p, cs):\n    if able: all(c.suit == due for c in cs)\n"
        "    if able: not any(c in table for c in cs)\n"
        "advice low on lay(p, cs):\n    must: all(c.order < 3 for c in cs)",
    ),
    "one size": (
        "card in hand[p], cs in 2 of hand[p] - card",
        "duty follow on lay(p, card, cs):\n    if able: all(c.suit == card.suit for c in cs)",
    ),
    "advice that guesses": ("cs in 2 of hand[p]", PEEKING),
}
LISTED = {
    "cards that are compared": ("cs in 2 of hand[p] where all(a.rank == b.rank for a in cs for b in cs)", ""),
    "one card of them": (
        "cs in 3 of hand[p]",
        "duty d on lay(p, cs):\n    if able: any(c.suit == due for c in cs)",
    ),
}


def program_of(folder, parameters, rules="", table=SMALL):
    return tiny_program(folder, RULES.format(parameters=parameters, rules=rules, **table))


def is_counted(program):
    choices = [node for node in program.nodes if isinstance(node, ir.Choose)]
    return any(cardwise_offer(offer, program.setup.pack) for node in choices for offer in node.offers)


def seen_in_play(program):
    seen = []
    for seed, bot in enumerate(["advised", "uniform"]):
        game = Game(program, seed)
        while game.status == "playing":
            legal = game.state.moves()
            advised = game.state.advised(legal)
            assert [advised[place] for place in range(len(advised))] == list(advised)
            machine = game.machine
            seen += list(legal), list(advised), machine.forbidden(), set(machine.duties_that_bind())
            game.play(game.copy().play_bot(bot))
    return seen


@pytest.mark.parametrize("name", COUNTED)
def test_counting_gives_the_moves_that_listing_does(tmp_path, monkeypatch, name):
    monkeypatch.setattr(machine_module, "_FEW_MOVES", 0)
    counting = program_of(tmp_path, *COUNTED[name])
    assert is_counted(counting)
    counted = seen_in_play(counting)
    assert compare(counting, 8) == {"FINISHED": 8}
    monkeypatch.setattr(offers, "cardwise_offer", lambda *_: None)
    monkeypatch.setattr(lowering, "exists_by_count", exists_over)
    (tmp_path / "listing").mkdir()
    assert counted == seen_in_play(program_of(tmp_path / "listing", *COUNTED[name]))


@pytest.mark.parametrize("name", LISTED)
def test_cards_that_are_judged_together_are_listed(tmp_path, name):
    assert not is_counted(program_of(tmp_path, *LISTED[name]))


def test_any_four_of_a_whole_pack_and_then_a_suit(tmp_path):
    program = program_of(tmp_path, "cs in 1 to 4 of hand[p], s in suit", HONEST, LARGE)
    game = Game(program, 1)
    assert len(game.moves) == 4 * sum(comb(51, size) for size in (1, 2, 3, 4)) + 1
    game.play("lay AS 3h 2C KD clubs")
    game.play_out()
    assert game.record.moves[0] == "lay 2C 3H KD AS clubs"
    assert isinstance(list(Replay(program, game.record))[-1], ir.End)
    assert compare(program, 3) == {"FINISHED": 3}


def test_even_counting_has_a_limit(tmp_path):
    program = program_of(tmp_path, "cs in 5 of hand[p], n in 1 to 5", table=LARGE)
    with pytest.raises(CardproofError) as caught:
        Game(program)
    assert caught.value.diagnostics[0].hint == "the limit is 10,000,000"


@pytest.mark.parametrize("unseen", ["", " and 2C in hand[left(p)]"])
def test_whether_advice_can_be_followed_is_asked_once_and_not_for_each_move(tmp_path, unseen):
    advice = f"advice a on lay(p, cs, s):\n    if able: sum(c.order for c in cs) == 99 + number(s){unseen}"
    program = program_of(tmp_path, "cs in 1 to 3 of hand[p], s in suit", advice, {**LARGE, "hand": 26})
    game, loops = Game(program), DEEP_LOOPS.count
    moves = len(game.moves)
    game.play_bot()
    assert DEEP_LOOPS.count - loops < 20 * moves
    code = RandomGames(program, "advised")
    player = NativePlayer(code, 100)
    player.memory[code.state.work_limit][0] = 100 * moves
    assert player.play(0, 1)[0, 0] == Exit.FINISHED
