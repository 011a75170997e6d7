"""Plays at random in the engine, and again by the evaluator that reads the source."""

import random

from cardproof.engine.game import Game
from cardproof.ir.configure import applies
from cardproof.ir.lower import lower
from support.reference import lowest_if_none
from support.reference_game import Choosing, Ended, ReferenceGame, Shuffling


def compare(setup, seeds, most_moves):
    """Returns how each game ended."""
    claims = [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)]
    program = lower(setup, claims)
    return [_compare_one(program, claims, seed, most_moves) for seed in seeds]


def _compare_one(program, claims, seed, most_moves):
    game, chance, offered = Game(program, seed, max_steps=3_000), random.Random(seed), []
    while game.status == "playing":
        offered.append((game.player, sorted(game.legal_moves)))
        if len(offered) > most_moves:
            break
        game.play(chance.choice(game.legal_moves))
    if game.status in ("loops", "stopped"):
        return game.status
    expected, machine = ReferenceGame(program.setup.ruleset, program.setup.options, claims), game.machine
    assert (game.status, offered, game.winners) == (*_follow(expected, game.record), expected.winners)
    zones = [tuple(machine.cards_in(zone)) for zone in range(len(program.zones))]
    assert zones == [*expected.state.zones.values()]
    variables = [*map(lowest_if_none, expected.state.variables.values())]
    assert machine.values[: len(variables)] == variables
    for claim, low, high in zip(claims, machine.lows, machine.highs, strict=True):
        readings = expected.readings[claim]
        extremes = (min(readings), max(readings)) if readings else None
        assert extremes == ((low, high) if low <= high else None), claim.name.text
    return game.status


def _follow(game, record):
    """How the game stands at the end of the record, and who was offered which moves on the way."""
    shuffles, script, offered = iter(record.shuffles), iter(record.moves), []
    while True:
        match game.advance():
            case Ended(status):
                return status, offered
            case Shuffling(pile):
                game.arrange(pile, next(shuffles))
            case Choosing(player, moves):
                offered.append((player, sorted(dict(moves))))
                if (move := next(script, None)) is None:
                    return "playing", offered
                game.todo += dict(moves)[move]
