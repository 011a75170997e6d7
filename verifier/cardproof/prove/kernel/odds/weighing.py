"""Works out the probability that a gauge's first reading is true, among the games that take one.

The evidence says only which method to use. Each gives the exact figure, or gives up.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache

from cardproof.engine.native.jit import Unavailable
from cardproof.engine.per_program import per_program
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.evidence import Weighing
from cardproof.prove.kernel.odds import tree
from cardproof.prove.kernel.odds.blocks import Plan
from cardproof.prove.kernel.odds.counting import count
from cardproof.prove.kernel.odds.race import GaveUp, Mass, Race, leading_to
from cardproof.prove.kernel.odds.walk import Formulas, NeedsSlot, Walk
from cardproof.syntax.diagnostics import CardproofError

# Of the ways in which the variables may stand at the start of a later deal.
_MOST_STARTS = 2_000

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


class _Counter:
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
        mass = _Counter(race, frozenset(), on_pause).from_the_start()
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
    nodes, empty = program.nodes, dataflow.empty_zones(program)
    zones = set(range(len(program.zones)))
    fresh = {
        at: node.zone.data
        for at, node in enumerate(nodes)
        if isinstance(node, ir.Shuffle) and node.zone.is_const and zones - empty[at] == {node.zone.data}
    }
    shuffles = (node.next for node in nodes if isinstance(node, ir.Shuffle))
    if _onward(race, shuffles).isdisjoint(fresh):
        return None
    horizon = race.undecided - leading_to(race.program.nodes, {race.hit, race.miss}, frozenset(fresh))
    counter = _Counter(race, frozenset(horizon), on_pause)
    first = counter.from_the_start()
    if not first.reached:
        return None
    later = _onward(race, counter.walk.stops)
    constants = dataflow.constant_slots(program)
    starts = [(at, dict(constants[at])) for at in fresh if at in later]
    for _ in range(_MOST_STARTS):
        if not starts:
            return first.held / first.reached
        at, given = starts.pop()
        slots = [
            b.const(given[n]) if n in given else b.unknown(str(n), slot.low, slot.high)
            for n, slot in enumerate(program.slots)
        ]
        try:
            if not counter.mass(counter.walk.formulas(at, slots, fresh[at])).is_in_proportion_to(first):
                return None
        except NeedsSlot as needed:
            unknown = slots[needed.slot]
            if unknown.high - unknown.low > _MOST_STARTS:
                return None
            starts += [(at, {**given, needed.slot: value}) for value in unknown.values]
    return None
