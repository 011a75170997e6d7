"""What the players know of a position between them. In doubt, a thing is taken to be out of sight."""

from collections.abc import Hashable

from cardproof.engine.machine import Machine
from cardproof.engine.positions import positions
from cardproof.engine.sight import Place, can_see
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Op, subexpressions


class InSight:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._zones = {number for number, zone in enumerate(program.zones) if self._is_seen(zone)}
        variables = {n: slot for n, slot in enumerate(program.slots) if slot.role == "variable"}
        self._secrets = {number for number, slot in variables.items() if not self._is_seen(slot)}
        writers = [node for node in program.nodes if graph.slots_written(node) - variables.keys()]
        while fresh := {
            slot
            for node in writers
            if self._reads_a_secret(node)
            for slot in graph.slots_written(node) - variables.keys() - self._secrets
        }:
            self._secrets |= fresh

    def of(self, machine: Machine) -> Hashable:
        """At a choice, with every card decided."""
        slots = sorted(positions(self._program).live(machine.at) - self._secrets)
        zones = (machine.cards_in(zone) for zone in range(len(self._program.zones)))
        seen = tuple(cards if zone in self._zones else len(cards) for zone, cards in enumerate(zones))
        return machine.at, tuple(machine.values[slot] for slot in slots), seen

    def _is_seen(self, place: Place) -> bool:
        return any(can_see(seat, place) for seat in range(self._program.players))

    def _reads_a_secret(self, node: ir.Node) -> bool:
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
