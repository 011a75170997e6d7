"""The generated Python against the IR's own definition, read in the plainest way."""

from itertools import product

import pytest

from cardproof.engine.game import Game
from cardproof.syntax.diagnostics import CardproofError, Code
from support.plain_ir import Plain
from support.rulesets import bundled_program, tiny_program
from support.shipped import GAMES, moves_to_follow


def assert_plain_moves(game, bot, most):
    while game.status == "playing" and game.decisions < most:
        machine = game.machine
        legal, plain = game.state.moves(), Plain(machine)
        for advised, moves in ((False, legal), (True, game.state.advised(legal))):
            assert list(map(machine.write, moves)) == plain.moves(advised)
        assert not set(machine.forbidden()) & set(machine.moves())
        game.play_bot(bot)
        zones = [machine.cards_in(zone) for zone in range(len(machine.masks))]
        assert sorted(card for cards in zones for card in cards) == list(range(game.program.cards))
        assert machine.masks == [sum(1 << card for card in cards) for cards in zones]
        assert all(machine.zone_of[card] == zone for zone, cards in enumerate(zones) for card in cards)


@pytest.mark.parametrize(("name", "players"), [*product(GAMES, [None]), ("rote-neun", 6)])
def test_bundled_games_offer_the_moves_that_the_ir_defines(name, players):
    for seed, bot in enumerate(["advised", "uniform"]):
        game = Game(bundled_program(name, players), seed, max_steps=300, record_events=False)
        assert_plain_moves(game, bot, moves_to_follow(name, 35))
        assert game.status != "failed"


def test_awkward_conditions_offer_the_moves_that_the_ir_defines(tmp_path):
    rules = """
    var low: number = -25
    def paired(p: player, c: card) = count(d for d in hand[p] where d.rank == c.rank) == 2
    def tops(c: card) = all(c.order >= d.order for d in table where d.suit == c.suit)
    action lay(p, card in hand[p] where tops(card) or count(table) mod 2 == 0):
        move card to table
    action lay_two(p, cards in 1 to 2 of hand[p]):
        move all of cards to table
    action call(p, n in low to 12 where n mod 5 == 0):
        low += 7
    duty mixed on lay(p, card):
        if able: not (paired(p, card) and card.suit == hearts)
        if able: paired(p, card) if any(d.rank == ace for d in table) else not tops(card)
    duty even on call(p, n):
        if able: n mod 2 == 0
    advice shed on lay(p, card):
        must: tops(card) or paired(left(p), card)
    advice quiet on call(p, n):
        must: n > 5
    main:
        shuffle stock
        deal 4 from stock to hand[p] for p in seats
        repeat 4:
            for p in seats:
                p may lay or lay_two or call
        win nobody
    """
    program = tiny_program(tmp_path, rules)
    assert "call -20" in Game(program).legal_moves
    for seed in range(12):
        assert_plain_moves(Game(program, seed), "uniform", 8)


@pytest.mark.parametrize("parameter", ["n in 1 to 100000000", "cards in 22 of deck"])
def test_too_many_moves_are_refused_with_their_place(tmp_path, parameter):
    rules = f"""
    game "Vast"
    use packs
    players 2
    pack french52 in stock
    zone stock: pile, hidden
    action pick(p, {parameter}):
        win p
    main:
        seat(0) chooses pick
    """
    with pytest.raises(CardproofError) as raised:
        Game(tiny_program(tmp_path, rules))
    assert raised.value.diagnostics[0].code is Code.LIMIT
    assert raised.value.diagnostics[0].span


def test_a_number_that_grows_too_large_stops_the_game(tmp_path):
    program = tiny_program(tmp_path, "var n: number = 2\nmain:\n    while n > 0:\n        n = n * n\n")
    with pytest.raises(CardproofError, match="grown too large"):
        Game(program)
