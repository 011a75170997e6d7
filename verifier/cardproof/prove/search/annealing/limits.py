"""A fitness for games that must get somewhere within a limit: a win with no redeal, an end in one trick.

Judged at the end, all such games are either too long or lost, and a small change makes neither better. So
the wanted outcome is split. What holds as play begins is the *limit*. A game is as fit as it got while that
held: by the cards it moved on, and by how near it came to the rest of the outcome.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from cardproof.engine.machine import Machine
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.prove.search.annealing.fitness import Measure, Measures
from cardproof.syntax.diagnostics import CardproofError

# The fitness of a game that has the wanted reading. Any other has less.
ARRIVED = 0
# In cards moved on. Getting nearer says more than they do, but may say nothing, as of who has won.
_PER_DISTANCE = 8
# What holds at the start of so many games is no accident of the deal.
_OPENINGS = 8
# Loops may deal the cards, but not for longer than this.
_LONGEST_DEAL = 200


class LimitGuide(Measures):
    """For a reading as good as `goal`. Without a limit in the outcome, all of a game counts."""

    aims = 1

    def __init__(self, program: ir.Program, gauge: int, upward: bool, goal: int) -> None:
        super().__init__(program, gauge)
        openings, self.has_limit = _openings(program), False
        outcomes = {at: _outcome(probe, upward, goal) for at, probe in self._probes.items()}
        outcomes = {at: outcome for at, outcome in outcomes.items() if outcome is not b.FALSE}
        places = [at for at in range(len(self._nodes)) if at in outcomes or self._is_a_turn(at)]
        for outcome in dict.fromkeys(outcomes.values()) if openings else ():
            parts = list(_parts(outcome))
            limit = [part for part in parts if all(opening.evaluate(part)[0] for opening in openings)]
            self.has_limit |= bool(limit)
            distances = [(-_PER_DISTANCE, self._distances.to(p, True)) for p in parts if p not in limit]
            fitness = b.linear([(-1, self._unmoved(openings[0])), *distances], ARRIVED - 1)
            for at in places:
                self.measures[at].append(Measure(0, fitness, b.and_(*limit)))
        for at, outcome in outcomes.items():
            self.measures[at].append(Measure(0, b.const(ARRIVED), outcome))

    def _unmoved(self, opening: Machine) -> Expr:
        """The pack, less what the zones have gained since the opening. Gathering the cards gains nothing."""
        gains = (
            b.larger(b.ZERO, b.subtract(b.size(b.const(zone), self._cards), b.const(mask.bit_count())))
            for zone, mask in enumerate(opening.masks)
            if zone != self._program.start_zone
        )
        return b.subtract(b.const(self._cards), b.add(*gains))

    def _is_a_turn(self, at: int) -> bool:
        """Whether it is a choice, or the test of a loop."""
        node = self._nodes[at]
        loops = any(isinstance(self._nodes[way], ir.Head) for way in graph.successors(node))
        return isinstance(node, ir.Choose) or (isinstance(node, ir.Branch) and loops)


def _outcome(probe: ir.Probe, upward: bool, goal: int) -> Expr:
    if probe.value.is_truth and goal == upward:
        return b.and_(probe.when, probe.value if upward else b.not_(probe.value))
    low, high = (b.const(goal), probe.value) if upward else (probe.value, b.const(goal))
    return b.and_(probe.when, b.at_most(low, high))


def _parts(*conditions: Expr) -> Iterator[Expr]:
    """Conditions that must all hold. An equation of numbers has two: one of them is usually a limit."""
    for e in conditions:
        if e.op is Op.AND:
            yield from _parts(*e.args)
        elif e.op is Op.NOT and e.args[0].op is Op.OR:
            yield from _parts(*map(b.not_, e.args[0].args))
        elif e.op is Op.EQ:
            yield from _parts(b.at_most(*e.args), b.at_most(*reversed(e.args)))
        elif not e.is_const:
            yield e


@lru_cache(maxsize=8)
def _openings(program: ir.Program) -> list[Machine]:
    return [machine for seed in range(_OPENINGS) if (machine := _opening(program, seed))]


def _opening(program: ir.Program, seed: int) -> Machine | None:
    """A game at its first choice. If players have none, at the first loop after the shuffle."""
    chance, state = random.Random(seed), GameState(program)
    start = ir.Choose if any(map(ir.asks_a_player, program.nodes)) else ir.Head

    def shuffled(pile: Sequence[int]) -> list[int]:
        return chance.sample(pile, len(pile))

    with suppress(CardproofError):
        for node in islice(play(state, shuffled, lambda *_: None), _LONGEST_DEAL):
            if isinstance(node, start) and state.shuffles:
                return state.machine
    return None
