"""When two moments of a game are the same position: all that can still affect play is equal."""

from collections.abc import Hashable

from cardproof.engine.machine import Machine
from cardproof.engine.per_program import per_program
from cardproof.engine.symmetry import likeness
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE


class Positions:
    def __init__(self, program: ir.Program) -> None:
        self._nodes, self._slots, self._zones = program.nodes, program.slots, program.zones
        self._cards = program.cards
        self._live = dataflow.live_slots(program, for_claims=False)
        self._likeness: dict[int, list[int] | None] = {}

    def live(self, at: int) -> frozenset[int]:
        return self._live[at]

    def likeness(self, head: int) -> list[int] | None:
        """For each card a number that its like share; None if these rules may depend on the cards' order."""
        if head not in self._likeness:
            self._likeness[head] = self._alike_from(head)
        return self._likeness[head]

    def exact(self, machine: Machine) -> Hashable:
        values = tuple(machine.values[slot] for slot in self._live[machine.at])
        return machine.at, values, tuple(machine.masks), tuple(tuple(pile) for pile in machine.piles if pile)

    def up_to_alike_cards(self, machine: Machine) -> Hashable:
        """Equal for positions that differ only by swapping cards that the rules cannot tell apart.

        Only for play without choices or shuffles in between. From two such positions it takes
        the same course, so if one leads to the other it goes on for ever.
        """
        alike = self.likeness(machine.at)
        if alike is None:
            return self.exact(machine)
        zones = [machine.cards_in(zone) for zone in range(len(self._zones))]
        label = {card: index for index, card in enumerate(card for cards in zones for card in cards)}
        values = set()
        for slot in self._live[machine.at]:
            about, value = self._slots[slot], machine.values[slot]
            place = slot if about.card is None else (about.family, label[about.card])
            values.add((place, label[value] if about.type.name == "card" and value != NONE else value))
        return (
            machine.at,
            frozenset(values),
            tuple(tuple(alike[card] for card in cards) for cards in zones),
        )

    def _alike_from(self, head: int) -> list[int] | None:
        is_unforced = [isinstance(node, ir.Choose | ir.Shuffle) for node in self._nodes]
        ahead = graph.reachable(
            [head], lambda at: [] if is_unforced[at] else graph.successors(self._nodes[at])
        )
        nodes = [self._nodes[at] for at in sorted(ahead) if not is_unforced[at]]
        played = [node for node in nodes if not isinstance(node, ir.Probe | ir.Show)]
        return likeness(played, self._slots, self._zones, self._cards)


positions = per_program(Positions)
