import pytest

from cardproof.engine.chance import Chance
from cardproof.engine.game import Game
from cardproof.engine.record import Replay
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import bundled_program, tiny_program

LAYING = """
action lay(p, card in hand[p]):
    move card to table
duty hearts_first on lay(p, card):
    \"""Lay one of the {count(deck) / 2} hearts if you can.\"""
    if able: card.suit == hearts
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    repeat 4:
        for p in seats:
            p chooses lay
    win nobody
"""


def test_chance_is_splitmix64():
    # The generator's first outputs from state 0, as published with it.
    chance = Chance(0)
    assert [chance.below(2**32) for _ in range(3)] == [0xE220A839, 0x6E789E6A, 0x06C45D18]


def test_a_seed_gives_the_same_game_on_every_machine(tmp_path):
    game = Game(tiny_program(tmp_path, LAYING), seed=7)
    game.play_out()
    assert " ".join(move.split()[1] for move in game.record.moves) == "QH KH QS JH AS AH JS KS"


def test_other_moves_leave_later_shuffles_alone():
    games = [Game(bundled_program("thousand"), 3, max_steps=60) for _ in range(2)]
    games[0].play_out("advised")
    games[1].play_out("uniform")
    assert games[0].record.moves != games[1].record.moves
    assert games[0].record.shuffles[:2] == games[1].record.shuffles[:2]
    assert games[0].shuffles > 2


def test_a_copy_goes_its_own_way_and_meets_the_same_luck():
    game = Game(bundled_program("thousand"), 5, max_steps=80)
    for _ in range(9):
        game.play_bot()
    twin, view = game.copy(), game.view(0)
    assert twin == game
    twin.play_out()
    assert twin != game
    assert (game.view(0), game.decisions) == (view, 9)
    game.play_out()
    assert (game == twin, game.record, game.view(1)) == (True, twin.record, twin.view(1))


def test_games_are_equal_by_position_and_not_by_history(tmp_path):
    rules = """
    zone heap: set, public
    action drop_one(p, card in stock):
        move card to heap
    main:
        repeat 3:
            seat(0) chooses drop_one
        win nobody
    """
    program = tiny_program(tmp_path, rules)

    def after(*cards):
        game = Game(program)
        for card in cards:
            game.play(f"drop_one {card}")
        return game

    assert after("AH", "KS") == after("KS", "AH")
    assert after("AH", "KS") != after("AH", "QS")
    assert after() == Game(tiny_program(tmp_path, rules))


def test_a_record_replays_to_the_same_events():
    game = Game(bundled_program("rote-neun", 6), 4, max_steps=200)
    game.play_out("uniform")
    replay = Replay(game.program, game.record, record_events=True)
    for _ in replay:
        if replay.steps > 200:
            break
    assert replay.machine.events == game.machine.events


def test_an_illegal_move_names_its_rule_and_changes_nothing(tmp_path):
    game = Game(tiny_program(tmp_path, LAYING), stacked=[(7, 6, 5, 4, 3, 2, 0, 1)])
    before = game.copy()
    assert game.legal_moves == ["lay JH"]
    with pytest.raises(CardproofError, match="`hearts_first` says: Lay one of the 4 hearts if you can"):
        game.play("lay a♠")
    with pytest.raises(CardproofError, match=r"seat 0 does not hold AH\. Seat 0 can choose from: lay JH"):
        game.play("lay AH")
    assert game == before
