"""When two moments of a game are the same position: all that can still affect play is equal."""

from collections import Counter
from collections.abc import Hashable

from cardproof.engine.machine import Machine
from cardproof.engine.per_program import per_program
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr, Op, subexpressions


class Positions:
    def __init__(self, program: ir.Program) -> None:
        self._nodes, self._slots, self._zones = program.nodes, program.slots, program.zones
        self._cards, self._named = program.cards, program.named_cards
        self._live = graph.live_slots(program, for_claims=False)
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
        likeness = self.likeness(machine.at)
        if likeness is None:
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
            tuple(tuple(likeness[card] for card in cards) for cards in zones),
        )

    def _alike_from(self, head: int) -> list[int] | None:
        is_unforced = [isinstance(node, ir.Choose | ir.Shuffle) for node in self._nodes]
        ahead = graph.reachable(
            [head], lambda at: [] if is_unforced[at] else graph.successors(self._nodes[at])
        )
        nodes = [self._nodes[at] for at in sorted(ahead) if not is_unforced[at]]
        played = [node for node in nodes if not isinstance(node, ir.Probe | ir.Show)]
        roots = [e for node in played for e in graph.expressions(node)]
        found = subexpressions(roots)
        if any(map(self._orders_a_set, played)) or any(map(self._picks_from_a_set, found)):
            return None
        # A table that only finds a card's own variable tells no card from another.
        addresses = [e.args[0] for e in found if e.op is Op.LOAD]
        addresses += [slot for node in played if isinstance(node, ir.Assign) for slot, _ in node.changes]
        uses = Counter([*roots, *(arg for e in found for arg in e.args)])
        uses.subtract(slot for slot in addresses if self._slots[int(slot.low)].card is not None)
        columns = [[card if card in self._named else NONE for card in range(self._cards)]]
        for e in found:
            if e.op is Op.TABLE and uses[e] and e.args[0].high == self._cards - 1 and e.args[0].low <= 0:
                columns.append(list(e.data[-self._cards :]))
        rows = list(zip(*columns, strict=True))
        return [rows.index(row) for row in rows]

    def _is_pile(self, zone: Expr) -> bool:
        return zone is not b.WHOLE_DECK and all(self._zones[number].ordered for number in zone.values)

    def _orders_a_set(self, node: ir.Node) -> bool:
        if not isinstance(node, ir.MoveAll) or self._is_pile(node.cards.binder.source):
            return False
        return any(self._zones[number].ordered for number in node.target.values)

    def _picks_from_a_set(self, e: Expr) -> bool:
        return e.op is Op.BEST and not self._is_pile(e.args[0])


positions = per_program(Positions)
