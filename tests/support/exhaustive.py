"""Plays every game of a tiny ruleset in the interpreter, which settles each claim without any model."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import permutations

from cardproof.engine.machine import Machine
from cardproof.ir import dataflow
from cardproof.ir import program as ir
from cardproof.ir.configure import constants


class TooLarge(Exception):
    pass


class _Shuffle(Exception):
    pass


@dataclass
class Survey:
    program: ir.Program
    # For each gauge, every value that it reads in some game.
    readings: list[set[int]]
    # For each position (which starts with its node), those that can come next.
    successors: dict[tuple, set[tuple]]

    def can_stay_in(self, step):
        def is_inside(position):
            node = self.program.nodes[position[0]]
            return not isinstance(node, ir.Head) or step in node.steps

        try:
            TopologicalSorter({p: after for p, after in self.successors.items() if is_inside(p)}).prepare()
        except CycleError:
            return True
        return False

    def extreme(self, gauge, form):
        return {"max": max, "min": min}[form](self.readings[gauge], default=None)

    def is_true(self, gauge, claim):
        assertion = claim.assertion
        if assertion.form == "ends":
            return not self.can_stay_in(assertion.step.text if assertion.step else "main")
        if assertion.form == "possible":
            return 1 in self.readings[gauge]
        if assertion.form not in ("max", "min"):
            return 0 not in self.readings[gauge]
        found = self.extreme(gauge, assertion.form)
        if assertion.expected is None:
            return found is not None
        return found == constants(self.program.setup).constant(assertion.expected)


def survey(program, most_runs=4000):
    found = Survey(program, [set() for _ in program.gauges], {})
    # Counts of steps that no claim reads would make every endless game infinite.
    read = frozenset().union(*dataflow.live_slots(program, for_claims=True))
    kept = [number for number, slot in enumerate(program.slots) if slot.role != "ghost" or number in read]

    class Reader(Machine):
        def read(self, node, gauge, value):
            found.readings[gauge].add(int(value))

    pending = [(None, Reader(program, None), ())]
    for _ in range(most_runs):
        if not pending:
            return found
        previous, start, orders = pending.pop()
        machine = start.copy()
        machine.shuffler = _following(orders)
        try:
            node = machine.run()
        except _Shuffle as wanted:
            pending += [(previous, start, (*orders, order)) for order in permutations(wanted.args[0])]
            continue
        zones = map(machine.cards_in, range(len(program.zones)))
        position = machine.at, *(machine.values[slot] for slot in kept), *zones
        if previous:
            found.successors[previous].add(position)
        if position in found.successors:
            continue
        found.successors[position] = set()
        if isinstance(node, ir.Head):
            pending.append((position, machine, ()))
        elif isinstance(node, ir.Choose):
            for move in machine.moves() or [None]:
                pending.append((position, machine.copy(), ()))
                pending[-1][1].choose(move)
    raise TooLarge


def _following(orders):
    left = list(orders)

    def shuffle(pile):
        if not left:
            raise _Shuffle(pile)
        return list(left.pop(0))

    return shuffle
