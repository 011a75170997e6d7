"""Works out the probability that a gauge's first reading is true, among the games that take one.

The evidence says only which method to use. Each gives the exact figure, or gives up.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from itertools import islice
from random import Random

from cardproof.engine.native.jit import Unavailable
from cardproof.engine.per_program import per_program
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.evidence import Weighing
from cardproof.prove.kernel.odds import tree
from cardproof.prove.kernel.odds.blocks import Plan
from cardproof.prove.kernel.odds.counters import Deals
from cardproof.prove.kernel.odds.counting import count
from cardproof.prove.kernel.odds.race import GaveUp, Mass, Race, leading_to
from cardproof.prove.kernel.odds.walk import Formulas, NeedsSlot, Walk
from cardproof.syntax.diagnostics import CardproofError

# Of the ways in which the variables may stand at the start of a later deal.
_MOST_STARTS = 2_000
# For finding a game that takes a reading. Its length is in choices and laps.
_MOST_GAMES, _LONGEST_GAME = 1_000, 5_000

# What has just been worked out in this process is not worked out again for the judge.
_finished: Callable[[ir.Program], dict[tuple[int, Weighing], Fraction | None]] = per_program(lambda _: {})


def probability(
    program: ir.Program, gauge: int, how: Weighing, on_pause: Callable[[], None] = lambda: None
) -> Fraction | None:
    """None if no game takes a reading. Raises `GaveUp`. So may `on_pause` raise, to end the work."""
    known = _finished(program)
    if (gauge, how) not in known:
        try:
            race = Race(program, gauge)
            if how.steps is None:
                known[gauge, how] = _by_counting(program, race, on_pause)
            else:
                known[gauge, how] = tree.weigh(race, how.steps, on_pause)
        except (Unavailable, b.NumberTooLarge, CardproofError, RecursionError):
            raise GaveUp from None
    return known[gauge, how]


class _Scales:
    def __init__(self, race: Race, horizon: frozenset[int], on_pause: Callable[[], None]) -> None:
        self._program, self._on_pause = race.program, on_pause
        self.walk = Walk(race, horizon, on_pause)
        self.mass = cache(self._mass)

    def _mass(self, formulas: Formulas) -> Mass:
        if all(formula.is_const for formula in formulas):
            return Mass(Fraction(formulas.reached.data), Fraction(b.and_(*formulas).data))
        plan = Plan(formulas, self.walk.unknowns, self._program)
        return count(plan, self._program, self._on_pause)

    def from_the_start(self) -> Mass:
        slots = [b.const(slot.initial) for slot in self._program.slots]
        return self.mass(self.walk.formulas(0, slots, self._program.start_zone))


def _by_counting(program: ir.Program, race: Race, on_pause: Callable[[], None]) -> Fraction | None:
    try:
        mass = _Scales(race, frozenset(), on_pause).from_the_start()
    except GaveUp:
        if (odds := _deal_by_deal(program, race, on_pause)) is None:
            raise
        return odds
    return mass.held / mass.reached if mass.reached else None


def _onward(race: Race, starts: Iterable[int]) -> set[int]:
    return race.undecided & graph.reachable(starts, lambda at: graph.successors(race.program.nodes[at]))


def _deal_by_deal(program: ir.Program, race: Race, on_pause: Callable[[], None]) -> Fraction | None:
    """For a reading that may be put off to a later deal. None if this does not help.

    A shuffle of the whole pack is independent of all that went before. If the deal that it starts gives the
    same odds however the variables stand, then so does any mixture of deals, whatever happens between them.
    """
    fresh = _fresh_shuffles(program)
    if _onward(race, (n.next for n in program.nodes if isinstance(n, ir.Shuffle))).isdisjoint(fresh):
        return None
    horizon = race.undecided - leading_to(race.program.nodes, {race.hit, race.miss}, frozenset(fresh))
    scales, deals = _Scales(race, frozenset(horizon), on_pause), Deals(race, fresh)
    first, later = Mass(Fraction(0), Fraction(0)), race.undecided
    if deals.may_be_first:
        first = scales.from_the_start()
        later = _onward(race, scales.walk.stops)
    usual, constants = first, dataflow.constant_slots(program)
    starts = [(at, dict(constants[at]) | counters) for at, counters in deals.starts if at in later]
    for _ in range(_MOST_STARTS):
        if not starts:
            # Variables may stand in ways that no game brings about.
            is_reached = first.reached or (usual.reached and _takes_a_reading(race, on_pause))
            return usual.held / usual.reached if is_reached else None
        at, given = starts.pop()
        slots = [
            b.const(given[n]) if n in given else b.unknown(str(n), slot.low, slot.high)
            for n, slot in enumerate(program.slots)
        ]
        try:
            mass = scales.mass(scales.walk.formulas(at, slots, fresh[at]))
        except NeedsSlot as needed:
            unknown = slots[needed.slot]
            if unknown.high - unknown.low > _MOST_STARTS:
                return None
            starts += [(at, {**given, needed.slot: value}) for value in unknown.values]
            continue
        usual = usual if usual.reached else mass
        if not mass.is_in_proportion_to(usual):
            return None
    return None


def _fresh_shuffles(program: ir.Program) -> dict[int, int]:
    """Each node that always shuffles the whole pack, with its zone."""
    zones, empty = set(range(len(program.zones))), dataflow.empty_zones(program)
    ways_in = graph.predecessor_counts(program.nodes)
    filled = {
        n.next: n.target for n in program.nodes if isinstance(n, ir.MoveAll) and _takes_the_rest(n, program)
    }
    return {
        at: node.zone.data
        for at, node in enumerate(program.nodes)
        if isinstance(node, ir.Shuffle) and node.zone.is_const
        if zones - empty[at] == {node.zone.data} or (filled.get(at) is node.zone and ways_in[at] == 1)
    }


def _takes_the_rest(node: ir.MoveAll, program: ir.Program) -> bool:
    """Whether it moves every card that is not in the target already."""
    binder = node.cards.binder
    is_there = b.equal(b.zone_of(binder.item, len(program.zones)), node.target)
    return binder.source is b.WHOLE_DECK and node.cards.condition is b.not_(is_there)


def _takes_a_reading(race: Race, on_pause: Callable[[], None]) -> bool:
    """Whether some game played at random does."""
    chance = Random(0)
    for _ in range(_MOST_GAMES):
        on_pause()
        game = play(
            GameState(race.program),
            lambda pile: chance.sample(pile, len(pile)),
            lambda _, moves: chance.choice(moves),
        )
        if any(isinstance(node, ir.End) for node in islice(game, _LONGEST_GAME)):
            return True
    return False
