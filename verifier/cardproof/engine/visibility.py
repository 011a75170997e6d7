"""Which events a seat sees, and how much of each.

A moved card is seen by whoever can see either zone, or by `show`. That a move was made, and with which
action, is seen unless it is still sealed. The size of every zone is always seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from cardproof.engine.events import Changed, Chose, Event, Marked, Moved, Sealed, Shown, Shuffled
from cardproof.engine.outline import outline
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE

# In place of a card or an argument. No number of a game is this low.
UNSEEN = -(2**63)


def can_see(viewer: int, place: ir.Zone | ir.Slot) -> bool:
    return place.sight == "public" or (place.sight == "private" and place.owner == viewer)


def offer_of(program: ir.Program, event: Chose) -> ir.Offer:
    node = program.nodes[event.node]
    assert isinstance(node, ir.Choose)
    return node.offers[event.offer]


def as_seen(program: ir.Program, events: Sequence[Event], viewer: int) -> Iterator[tuple[int, Event]]:
    """Each event that `viewer` sees anything of, with its index. Marks pass, and are no part of a view."""
    sight = _Sight(program, events, viewer)
    for index, event in enumerate(events):
        for seen in [sight.of_move(index, event)] if isinstance(event, Chose) else sight.of_effect(event):
            yield index, seen
        sight.pass_by(event)


class _Sight:
    def __init__(self, program: ir.Program, events: Sequence[Event], viewer: int) -> None:
        self._program, self._events, self._viewer = program, events, viewer
        self._is_open = [can_see(viewer, zone) for zone in program.zones]
        self._zone_of = dict.fromkeys(range(program.cards), program.start_zone)
        # Cards that are shown and then moved at once are watched all the way.
        self._held_up: set[int] = set()

    def pass_by(self, event: Event) -> None:
        if isinstance(event, Moved):
            self._zone_of.update(dict.fromkeys(event.cards, event.target))
        if isinstance(event, Shown) and self.of_effect(event):
            self._held_up = set(event.cards)
        elif isinstance(event, Moved | Shuffled | Chose | Sealed):
            self._held_up = set()

    def of_effect(self, event: Event) -> list[Event]:
        match event:
            case Moved():
                # Zone by zone, since the order of the sources would give away the cards.
                return [self._from_zone(event, source) for source in sorted(set(event.sources))]
            case Shuffled() if not self._is_open[event.zone]:
                return [replace(event, cards=(UNSEEN,) * len(event.cards))]
            case Shown():
                return [event] if event.viewer in (NONE, self._viewer) else []
            case Changed():
                return [event] if can_see(self._viewer, self._program.slots[event.slot]) else []
            case Sealed():
                return [event if event.player == self._viewer else replace(event, move=None)]
            case Shuffled() | Marked() | Chose():
                return [event]
            case _:
                assert_never(event)

    def _from_zone(self, event: Moved, source: int) -> Moved:
        is_seen = self._is_open[source] or self._is_open[event.target] or self._held_up == set(event.cards)
        pairs = zip(event.cards, event.sources, strict=True)
        cards = tuple(card if is_seen else UNSEEN for card, zone in pairs if zone == source)
        return Moved(event.node, cards, (source,) * len(cards), event.target)

    def of_move(self, index: int, event: Chose) -> Chose:
        if event.player == self._viewer:
            return event
        offer = offer_of(self._program, event)
        revealed = self._revealed(index, offer.action)
        arguments = []
        for argument, value in zip(event.about, event.arguments, strict=True):
            is_card = argument.type.name == "card" and value != NONE
            is_seen = argument.is_spoken or (
                is_card and (value in revealed or self._is_open[self._zone_of[value]])
            )
            arguments.append(value if is_seen else UNSEEN)
        return replace(event, arguments=tuple(arguments))

    def _revealed(self, index: int, action: str) -> set[int]:
        """The cards that the viewer sees in the course of the move at `index`."""
        cards: set[int] = set()
        within = outline(self._program).within
        start = index + 1
        if start == len(self._events) or not is_start_of(action, self._events[start]):
            return cards
        for event in map(self._events.__getitem__, range(start, len(self._events))):
            if isinstance(event, Chose | Sealed) or self._events[start].node not in within[event.node]:
                break
            for seen in self.of_effect(event):
                if isinstance(seen, Moved | Shown):
                    cards.update(seen.cards)
                elif isinstance(seen, Changed) and self._program.slots[seen.slot].type.name == "card":
                    cards.add(seen.value)
        return cards


def is_start_of(step: str, event: Event) -> bool:
    return isinstance(event, Marked) and event.starts and event.step == step
