"""Shows that a loop which shuffles the whole pack on each lap is almost surely left, as one of redeals is.

Such a shuffle is a regeneration point: after it, a position is only the order of the pack and the variables.
Suppose that for all values of those, some order lets no play come back to the shuffle without leaving the
loop. That order comes with probability at least 1/n! each time, so the shuffle is almost surely passed only
so often, and with it the loop's head. The interpreter tries every move and every `random` from each order.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from cardproof.engine.machine import Machine, Move
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.positions import positions
from cardproof.ir import build as b
from cardproof.ir import dataflow
from cardproof.ir import program as ir
from cardproof.ir.expr import Bound, Expr
from cardproof.prove.kernel.ending.loops import loop_of
from cardproof.prove.kernel.evidence import LuckyDeal
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Goal
from cardproof.prove.kernel.odds.race import GaveUp, leading_to
from cardproof.syntax.diagnostics import CardproofError

_MOST_STARTS, _MOST_STEPS = 2_000, 300_000
# The least and greatest value of some slots.
Ranges = Mapping[int, tuple[int, int]]


class Redeal:
    """The loop of `head`, as a game from the `shuffle` that comes to an `End` only by getting back there.

    Raises `GaveUp` unless each lap of the loop has that shuffle, and it is always of one pile.
    """

    def __init__(self, program: ir.Program, head: int, shuffle: int) -> None:
        node, loop = program.nodes[shuffle], loop_of(program, head)
        if not (isinstance(node, ir.Shuffle) and node.zone.is_const and shuffle in loop):
            raise GaveUp
        if loop_of(program, head, shuffle):
            raise GaveUp
        self._original, self._shuffle, self._pile, self._first = program, shuffle, node.zone.data, node.next
        returning = leading_to(program.nodes, {shuffle}, frozenset(range(len(program.nodes))) - loop)
        nodes = [
            n if at in returning else ir.Fail(n.span, "it is left") for at, n in enumerate(program.nodes)
        ]
        nodes[shuffle] = ir.End(node.span, ())
        cut_off = replace(program, nodes=tuple(nodes), scores=None, start_zone=self._pile)
        self._program = Reduction(cut_off, ()).program
        self.slots = sorted(positions(self._program).live(node.next))
        self._constants = dict(dataflow.constant_slots(program)[shuffle])
        self.steps_left = _MOST_STEPS

    def range_of(self, slot: int) -> tuple[Bound, Bound]:
        """As far as it is plain from the program."""
        if slot in self._constants:
            return self._constants[slot], self._constants[slot]
        return self._original.slots[slot].low, self._original.slots[slot].high

    def premises(self, ranges: Ranges) -> list[Expr]:
        """What must be proved of the position before the shuffle."""
        program, pile = self._original, self._pile
        found = [
            b.between(b.const(low), program.read(slot), b.const(high)) for slot, (low, high) in ranges.items()
        ]
        if {pile} != set(range(len(program.zones))) - dataflow.empty_zones(program)[self._shuffle]:
            found.append(b.equal(b.size(b.const(pile), program.cards), b.const(program.cards)))
        return [premise for premise in found if premise is not b.TRUE]

    def starts(self, ranges: Ranges) -> Iterator[tuple[int, ...]]:
        """Each way in which the `slots` may stand."""
        ends = [ranges.get(slot) or self.range_of(slot) for slot in self.slots]
        if not prod(high - low + 1 for low, high in ends) <= _MOST_STARTS:
            raise GaveUp
        return product(*(range(int(low), int(high) + 1) for low, high in ends))

    def is_lucky(self, start: Sequence[int], order: Sequence[int], on_pause: Callable[[], None]) -> bool:
        if sorted(order) != list(range(self._program.cards)):
            return False
        machine = Machine(self._program)
        machine.piles[self._pile], machine.next = list(order), self._first
        for slot, value in zip(self.slots, start, strict=True):
            machine.values[slot] = value
        try:
            return not self._may_return(machine, on_pause)
        except CardproofError:
            return False

    def _may_return(self, start: Machine, on_pause: Callable[[], None]) -> bool:
        pending, seen, exact = [start], set[Hashable](), positions(self._program).exact
        while pending:
            on_pause()
            self.steps_left -= 1
            if self.steps_left < 0:
                raise GaveUp
            machine = pending.pop()
            node = machine.run()
            # Another shuffle would take more luck.
            if isinstance(node, ir.End | ir.Shuffle):
                return True
            if isinstance(node, ir.Fail) or (position := exact(machine)) in seen:
                continue
            seen.add(position)
            if isinstance(node, ir.Head):
                pending.append(machine)
                continue
            moves: Sequence[Move | None] = machine.moves()
            for move in moves or [None]:
                pending.append(after := machine.copy())
                after.choose(move)
        return False


def support_of(program: ir.Program, deal: LuckyDeal, goals: Collection[Goal]) -> list[Goal] | None:
    """Those of the proved `goals` on which the deal leans. None if it shows nothing."""
    known = {g.condition: g for g in goals if isinstance(g, Assertion) and g.at == deal.shuffle}
    try:
        redeal = Redeal(program, deal.head, deal.shuffle)
        premises = redeal.premises(deal.ranges)
        is_valid = all(premise in known for premise in premises) and all(
            any(redeal.is_lucky(start, order, lambda: None) for order in deal.orders)
            for start in redeal.starts(deal.ranges)
        )
    except (GaveUp, b.NumberTooLarge):
        return None
    return [known[premise] for premise in premises] if is_valid else None
