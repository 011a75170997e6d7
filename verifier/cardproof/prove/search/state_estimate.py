"""Guesses how many positions an exhaustive search would store, from a few games in the interpreter.

Each pause of those games has a shape: its node and the sizes of its zones. The guess adds up, over the shapes
seen, the ways in which shuffled cards can fill them. It ignores variables, so it is more often low than high.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from cardproof.engine.machine import Machine, Move
from cardproof.engine.native.exhaustive.reduction import Need, Reduction
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir.program import Program
from cardproof.syntax.diagnostics import CardproofError

_GAMES = 3
_PAUSES_PER_GAME = 100
# Longer lists are slow to make, and a game is left at the first.
_MOST_MOVES = 200


def estimate(program: Program, gauges: Collection[int], enough: int) -> int:
    """Stops counting once it is past `enough`."""
    reduction = Reduction(program, gauges)
    by_shape: dict[tuple[int, ...], int] = {}
    for seed in range(_GAMES):
        # A game that meets a limit of the interpreter has told what it can.
        with suppress(CardproofError):
            for machine, ways in _pauses(program, reduction, random.Random(seed)):
                by_shape[machine.at, *map(int.bit_count, machine.masks)] = ways
                if ways > enough:
                    return ways
    return sum(by_shape.values())


def _pauses(program: Program, reduction: Reduction, chance: random.Random) -> Iterator[tuple[Machine, int]]:
    state = GameState(program)
    machine = state.machine
    shuffled_zones: list[int] = []

    def shuffle(pile: list[int]) -> list[int]:
        shuffled_zones.append(machine.zone_to_shuffle)
        return chance.sample(pile, len(pile))

    def pick(_state: GameState, moves: Sequence[Move]) -> Move | None:
        return chance.choice(moves) if len(moves) <= _MOST_MOVES else None

    shuffles = 0
    for _ in islice(play(state, shuffle, pick), _PAUSES_PER_GAME):
        needs = list(reduction.needs[machine.at])
        if len(shuffled_zones) > shuffles:
            # Every deal is played, even if it is forgotten at once.
            needs, shuffles = [max(need, Need.CARDS) for need in needs], len(shuffled_zones)
        for zone in shuffled_zones:
            needs[zone] = min(needs[zone], Need.CARDS)
        yield machine, _fillings(machine, needs, reduction.classes) if shuffled_zones else 1


def _fillings(machine: Machine, needs: list[Need], classes: list[int]) -> int:
    """Fills the zones in turn, and takes the choice left after this game's cards as typical."""
    left, ways = Counter(classes), 1
    for zone, need in enumerate(needs):
        cards = machine.cards_in(zone) if need >= Need.CARDS else ()
        has_order = need is Need.ORDER and machine.program.zones[zone].ordered
        for part in [(card,) for card in cards] if has_order else [cards]:
            ways *= _selections(tuple(sorted(left.values())), len(part))
            left -= Counter(classes[card] for card in part)
    return ways


@lru_cache(maxsize=1024)
def _selections(classes: tuple[int, ...], size: int) -> int:
    """The ways to take that many from classes of these sizes, where cards of one class are the same."""
    ways = [1] + [0] * size
    for copies in classes:
        ways = [sum(ways[max(taken - copies, 0) : taken + 1]) for taken in range(size + 1)]
    return ways[size]
