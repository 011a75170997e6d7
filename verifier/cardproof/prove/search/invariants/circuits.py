"""Terms about a loop that passes the turn round, until it comes to a seat that stops it.

That may be a seat that can act, or one that a variable names. What falls is the number of laps to it, if
there is one on the way. What stays true is that no seat which has been passed would have stopped it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.search.invariants.laps import Lap, laps_of, put_in
from cardproof.prove.search.invariants.turn_terms import distance, way

# A countdown has a copy of its test for each seat, and a large term slows every query.
_LARGEST_TEST = 200


@dataclass(frozen=True)
class Circuit:
    """The turn goes from `seat` by `stride` seats to the left on each lap, until a seat `stops` it."""

    seat: Expr
    stride: Expr
    stops: tuple[Expr, ...]

    @property
    def countdown(self) -> Expr:
        return self._by_stride(lambda stride: distance(self.seat, stride, self.stops))

    @property
    def is_stopped(self) -> Expr:
        """Whether one of the seats on its way stops it."""
        return self._by_way(self.seat, self._any_stops)

    @property
    def goes_either_way(self) -> Expr:
        """A number that gives the direction may change its sign, and so has no bounds that say enough."""
        return b.or_(*(b.equal(self.stride, b.const(step)) for step in (1, len(self.stops) - 1)))

    def has_come_from(self, start: Expr, skips_it: bool) -> Expr:
        """Whether no seat stops it from `start` up to the present one."""

        def is_clear(seats: list[int]) -> Expr:
            seats = [*seats[1:], seats[0]] if skips_it else seats
            cases = (
                b.and_(b.equal(self.seat, b.const(seat)), b.not_(self._any_stops(seats[:laps])))
                for laps, seat in enumerate(seats)
            )
            return b.or_(*cases)

        return self._by_way(start, is_clear)

    def _any_stops(self, seats: list[int]) -> Expr:
        return b.or_(*(self.stops[seat] for seat in sorted(seats)))

    def _by_way(self, start: Expr, term: Callable[[list[int]], Expr]) -> Expr:
        players = len(self.stops)
        return self._by_stride(
            lambda stride: b.select(start, [term(way(seat, stride, players)) for seat in range(players)])
        )

    def _by_stride(self, term: Callable[[int], Expr]) -> Expr:
        def chosen(stride: Expr) -> Expr:
            if stride.op is Op.ITE:
                return b.ite(stride.args[0], *map(chosen, stride.args[1:]))
            return b.select(stride, [*map(term, range(len(self.stops)))])

        return chosen(self.stride)


class Circuits:
    """Those of each loop. `live` has the live slots at each node."""

    def __init__(self, program: ir.Program, live: Sequence[Iterable[int]]) -> None:
        self._program, self._live = program, live
        self._of = cache(lambda head: [*dict.fromkeys(self._find(head))])

    def countdowns(self, head: int) -> list[Expr]:
        return [circuit.countdown for circuit in self._of(head)]

    def premises(self, slots: set[int]) -> list[Expr]:
        """What may make any countdown run out, if it reads only these slots. It is often settled early."""
        found: list[Expr] = []
        for circuit in (circuit for head in graph.heads(self._program) for circuit in self._of(head)):
            found += [circuit.is_stopped, *[circuit.goes_either_way] * (circuit.stride.op is Op.MOD)]
        return [e for e in dict.fromkeys(found) if not e.is_const and graph.slots_read([e]) <= slots]

    def trails(self, head: int, slots: Iterable[int]) -> list[Expr]:
        """That the turn has come from a seat that one of these slots names."""
        program = self._program
        starts = [program.read(slot) for slot in slots if program.slots[slot].type.name == "player"]
        found = (
            circuit.has_come_from(start, skips_it)
            for circuit in self._of(head)
            for start in starts
            if start is not circuit.seat
            for skips_it in (False, True)
        )
        return [e for e in dict.fromkeys(found) if not e.is_const]

    def _find(self, head: int) -> Iterator[Circuit]:
        players, live = self._program.players, set(self._live[head])
        for lap in laps_of(self._program, head):
            seat = lap.mover if lap.mover.high < players else b.modulo(lap.mover, b.const(players))
            for test in dict.fromkeys([lap.idles, *b.conjuncts(lap.returns)]):
                parts = subexpressions([test])
                if lap.mover in parts and len(parts) <= _LARGEST_TEST and graph.slots_read([test]) <= live:
                    stops = tuple(b.not_(put_in(test, {lap.mover: b.const(s)})) for s in range(players))
                    yield from (Circuit(seat, stride, stops) for stride in _strides(lap, players))


def _strides(lap: Lap, players: int) -> list[Expr]:
    """If the rules jump to a seat that they look for, it is still in the one direction or the other."""
    after_first = put_in(lap.next_mover, {lap.mover: b.ZERO})
    if any(e.op in (Op.SIZE, Op.SUM, Op.BEST) for e in subexpressions([after_first])):
        return [b.ONE, b.const(players - 1)]
    return [b.modulo(after_first, b.const(players))]
