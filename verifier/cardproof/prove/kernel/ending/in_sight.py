"""What the players know of a position between them. In doubt, a thing is taken to be out of sight.

They can follow the rules, and so know the place in them and the locals, until the rules branch on a secret.
From there on they are taken to know only what lies in sight, who is asked, and which moves are on offer.
"""

from collections.abc import Hashable, Sequence

from cardproof.engine.machine import Machine, Move
from cardproof.engine.positions import positions
from cardproof.engine.sight import Place, can_see
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Op, subexpressions
from cardproof.prove.kernel.odds.race import leading_to


class InSight:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._zones = {number for number, zone in enumerate(program.zones) if self._is_seen(zone)}
        variables = {n: slot for n, slot in enumerate(program.slots) if slot.role == "variable"}
        self._variables = frozenset(number for number, slot in variables.items() if self._is_seen(slot))
        self._secrets = variables.keys() - self._variables
        writers = [node for node in program.nodes if graph.slots_written(node) - variables.keys()]
        while fresh := {
            slot
            for node in writers
            if self._hangs_on_a_secret(node)
            for slot in graph.slots_written(node) - variables.keys() - self._secrets
        }:
            self._secrets |= fresh
        self._unplaced = self._choices_after_a_secret_branch()

    def of(self, machine: Machine, moves: Sequence[Move]) -> Hashable:
        """At a choice, with every card decided. The same wherever the players cannot tell a difference."""
        live = positions(self._program).live
        if machine.at in self._unplaced:
            actions = {machine.choice.offers[offer].action for offer, _ in moves}
            # A position forgets the variables that are dead at its own node.
            alike = (live(at) for at, offered in self._unplaced.items() if actions <= offered)
            place, slots = None, self._variables.intersection(*alike)
        else:
            place, slots = machine.at, live(machine.at) - self._secrets
        zones = (machine.cards_in(zone) for zone in range(len(self._program.zones)))
        seen = tuple(cards if zone in self._zones else len(cards) for zone, cards in enumerate(zones))
        values = tuple(machine.values[slot] for slot in sorted(slots))
        return place, machine.mover(), frozenset(map(machine.write, moves)), values, seen

    def _choices_after_a_secret_branch(self) -> dict[int, set[str]]:
        """Each with its actions. A branch does not count if to be asked at all shows the way that it took."""
        nodes = self._program.nodes
        choices = {at: n for at, n in enumerate(nodes) if isinstance(n, ir.Choose) and not n.is_chance}
        going_on = leading_to(nodes, set(choices))
        branches = (
            at
            for at, node in enumerate(nodes)
            if isinstance(node, ir.Branch) and going_on.issuperset(graph.successors(node))
            if self._hangs_on_a_secret(node)
        )
        after = graph.reachable(branches, lambda at: graph.successors(nodes[at]))
        return {at: {offer.action for offer in choices[at].offers} for at in after.intersection(choices)}

    def _is_seen(self, place: Place) -> bool:
        return any(can_see(seat, place) for seat in range(self._program.players))

    def _hangs_on_a_secret(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Choose) and node.is_chance:
            return True
        roots = graph.expressions(node)
        found = subexpressions(roots)
        sources = [e.args[0] for e in found if e.op is Op.AT or e.op in FOLDS]
        if isinstance(node, ir.Choose):
            sources += [binder.source for offer in node.offers for binder in offer.binders]
        sources += [e.args[0] for e in found if e.op is Op.SUBSETS]
        return (
            any(e.op in (Op.ZONE_OF, Op.POSITION) for e in found)
            or any(source.is_zone and not self._zones.issuperset(source.values) for source in sources)
            or not self._secrets.isdisjoint(graph.slots_read(roots))
        )
