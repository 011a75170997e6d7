"""Plays at random in the engine, and again by the evaluator that reads the source."""

import random
from collections import Counter
from typing import NamedTuple

from cardproof.check.secrets import asks_what_is_seen
from cardproof.engine.game import Game
from cardproof.ir.configure import applies
from cardproof.ir.lower import lower
from support.reference_game import Choosing, Drawing, Ended, ReferenceGame, Shuffling
from support.reference_secrets import WatchedGame
from support.reference_sight import advised, variables_seen, zones_seen
from support.reference_values import lowest_if_none


class Turn(NamedTuple):
    player: int
    legal: list
    seen: tuple
    advised: list


class _WatchedGame(Game):
    def __init__(self, program, seed):
        # At each draw, all that could have been taken.
        self.chances = []
        super().__init__(program, seed, max_steps=3_000)

    def _draw(self, moves):
        self.chances.append(sorted(self.machine.write(move).partition(" ")[2] for move in moves))
        return super()._draw(moves)


def compare(setup, seeds, most_moves):
    """Returns how each game ended."""
    claims = [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)]
    program = lower(setup, claims)
    return [_compare_one(program, claims, seed, most_moves) for seed in seeds]


def _compare_one(program, claims, seed, most_moves):
    game, chance, turns = _WatchedGame(program, seed), random.Random(seed), []
    while game.status == "playing":
        advice = game.state.advised(game.machine.moves())
        view, advised_moves = game.view(game.player), sorted(map(game.machine.write, advice))
        _check_memory(view, game.machine)
        seen = [*view.zones.values()], len(view.variables)
        turns.append(Turn(game.player, sorted(game.legal_moves), seen, advised_moves))
        if len(turns) > most_moves:
            break
        game.play(chance.choice(game.legal_moves))
    if game.status in ("loops", "stopped"):
        return game.status
    expected, machine = _reference(program.setup, claims), game.machine
    assert (game.status, game.winners) == (_follow(expected, game, turns), expected.winners)
    zones = [tuple(machine.cards_in(zone)) for zone in range(len(program.zones))]
    assert zones == [*expected.state.zones.values()]
    variables = [*map(lowest_if_none, expected.state.variables.values())]
    assert machine.values[: len(variables)] == variables
    assert set(filter(machine.is_face_up, range(program.cards))) == expected.state.face_up
    for seat in range(program.players):
        _check_memory(game.view(seat), machine)
    for claim, low, high in zip(claims, machine.lows, machine.highs, strict=True):
        readings = expected.readings[claim]
        extremes = (min(readings), max(readings)) if readings else None
        assert extremes == ((low, high) if low <= high else None), claim.name.text
    return game.status


def _reference(setup, claims):
    if any(asks_what_is_seen(setup.ruleset, claim) for claim in claims):
        return WatchedGame(setup, claims)
    return ReferenceGame(setup.ruleset, setup.options, claims)


def _check_memory(view, machine):
    """Whatever the player is sure of is so."""
    names = machine.program.setup.pack.names
    for number, zone in enumerate(view.zones):
        held = [names[card] for card in machine.cards_in(number)]
        assert Counter(view.remembered.get(zone, ())) <= Counter(held), f"{zone} is {held} in {view}"
        if doubts := view.possible.get(zone):
            is_pile = machine.program.zones[number].ordered
            assert _can_be(held, doubts, is_pile), f"{zone} is {held} in {view}"


def _can_be(cards, doubts, is_in_order):
    if is_in_order:
        return all(doubt is None or card in doubt for card, doubt in zip(cards, doubts, strict=True))
    first, *rest = [doubt for doubt in doubts if doubt is not None] or [None]
    if first is None:
        return True
    places = (place for place, card in enumerate(cards) if card in first)
    return any(_can_be(cards[:at] + cards[at + 1 :], rest, False) for at in places)


def _follow(game, played, turns):
    """How the game stands after the same play. On the way it must come to each of the `turns`."""
    shuffles, script, turns = iter(played.record.shuffles), iter(played.record.decisions), iter(turns)
    draws = zip(played.record.draws, played.chances, strict=True)
    while True:
        match game.advance():
            case Ended(status):
                assert next(turns, None) is None and next(draws, None) is None
                return status
            case Shuffling(pile):
                game.arrange(pile, next(shuffles))
            case Drawing(items):
                taken, chances = next(draws, (None, []))
                assert chances == sorted(text for text, _ in items), f"the engine draws from {chances}"
                game.todo += dict(items)[taken]
            case Choosing(player, moves):
                turn = next(turns, None)
                assert turn, f"the engine does not offer {[*dict(moves)]}"
                advice = advised(game, player) or turn.advised
                seen = zones_seen(game, player), variables_seen(game, player)
                expected = Turn(player, sorted(dict(moves)), seen, advice)
                assert turn == expected, f"the engine has {turn}, and the source {expected}"
                if (move := next(script, None)) is None:
                    return "playing"
                game.todo += dict(moves)[move]
