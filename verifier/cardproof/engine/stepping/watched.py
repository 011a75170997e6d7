"""Lazy shuffling for a game that players watch: a card is also drawn as soon as anyone sees it."""

from collections.abc import Sequence

from cardproof.engine.events import Shown
from cardproof.engine.machine import Machine
from cardproof.engine.python.runtime import BITS
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.looks import Look, Looks, _Search, gathers_the_pack
from cardproof.engine.stepping.state import Outcome
from cardproof.ir import graph
from cardproof.ir import program as ir


class WatchedState(LazyState):
    """At each pause but a `Draw`, no seat has seen a card that is still undecided.

    No two cards are one outcome: whichever stood for the others would tell a player what had been drawn.
    """

    def __init__(self, program: ir.Program) -> None:
        super().__init__(program, alike=range(program.cards))
        self._looks = _Glances(self._program)

    def _outcomes(self, look: Look) -> tuple[Outcome, ...]:
        if look.is_named:
            return super()._outcomes(look)
        # Even where the whole pool has gone into one hand, its owner saw in which order.
        return tuple(Outcome(card, look.card, 1) for card in BITS[self._pool_of(look.card).cards])


class _Glances(Looks):
    def __init__(self, program: ir.Program) -> None:
        super().__init__(program)
        places: list[ir.Zone | ir.Slot] = [*program.zones, *program.slots]
        is_sight_fixed = not program.sides and not any(map(ir.is_sight_changing, places))
        # Most nodes read no card and change nobody's sight, so a draw can wait until they have passed.
        self._idle = {
            at
            for at, node in enumerate(program.nodes)
            if isinstance(node, ir.Mark | ir.Branch) or (is_sight_fixed and isinstance(node, ir.Assign))
            if self._curious.isdisjoint(graph.expressions(node))
        }

    def first(self, machine: Machine, pools: Sequence[int]) -> Look | None:
        if machine.next in self._idle:
            return None
        search = _SightSearch(machine, pools, self._curious)
        node = self._nodes[machine.next]
        return search.in_sight() or search.node(node) or search.revealed_by(node)


class _SightSearch(_Search):
    def in_sight(self) -> Look | None:
        """A card that the last node has brought into someone's sight."""
        machine = self._machine
        held = (zone for zone, mask in enumerate(machine.masks) if mask & self._undecided)
        in_open_zones = sum(machine.masks[zone] for zone in held if self._is_open(zone))
        face_up = sum(1 << card for card in BITS[self._undecided] if machine.is_face_up(card))
        return self._which(in_open_zones) or self._named(face_up)

    def revealed_by(self, node: ir.Node) -> Look | None:
        """A card that the node gives away, of which the position afterwards shows nothing."""
        if isinstance(node, ir.Show):
            cards = node.cards
            return self._loop([cards.binder], [cards.condition, node.viewer]) or self._named(self._shown())
        if isinstance(node, ir.Tell):
            look = self._all(graph.expressions(node))
            return look or self._which(self._cards_in(node.zone) if node.zone else 0)
        if isinstance(node, ir.MoveAll) and gathers_the_pack(node):
            return self._which(self._undecided if self._is_open(self._value(node.target)) else 0)
        return None

    def _is_open(self, zone: int) -> bool:
        program = self._machine.program
        return any(self._machine.sees(seat, program.zones[zone]) for seat in range(program.players))

    def _shown(self) -> int:
        trial = self._machine.copy()
        trial.events = []
        trial.step()
        return sum(1 << card for event in trial.events if isinstance(event, Shown) for card in event.cards)
