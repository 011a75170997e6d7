from cardproof.engine.game import Game
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from support.rulesets import bundled_program


def last(_state, moves):
    return moves[-1]


def test_a_game_waits_at_a_shuffle_until_it_is_given_an_order():
    state = GameState(bundled_program("linger-longer"), record_events=True)
    while not isinstance(node := state.advance(), ir.Shuffle):
        assert isinstance(node, ir.Head)
    assert state.advance() is node
    twin, order = state.copy(), state.pile[::-1]
    state.arrange(order)
    assert (state.shuffles, state.machine.events[-1].cards) == ([tuple(order)], tuple(order))
    assert (twin.shuffles, twin.pile) == ([], order[::-1])


def test_any_bot_plays_the_same_game_here_as_in_a_seeded_game():
    game = Game(bundled_program("linger-longer"), seed=1)
    game.play_out(last)
    state, orders = GameState(game.program), iter(game.record.shuffles)
    *_, end = play(state, lambda _: next(orders), last)
    assert isinstance(end, ir.End)
    assert (state.made, state.steps) == (game.state.made, game.steps)


def test_a_dealer_or_a_bot_may_leave_the_game():
    program = bundled_program("linger-longer")
    undealt, dealt = GameState(program), GameState(program)
    assert not any(isinstance(node, ir.Choose) for node in play(undealt, lambda _: None, last))
    *_, node = play(dealt, list, lambda *_: None)
    assert isinstance(node, ir.Choose)
    assert (undealt.shuffles, len(dealt.shuffles), dealt.made) == ([], 1, [])
