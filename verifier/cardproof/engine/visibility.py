"""Which events a seat sees, and how much of each.

A moved card is seen by whoever can see either zone, or if it is face up, or by `show`. That a move was made,
and with which action, is seen unless it is still sealed. The size of every zone is always seen.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import assert_never

from cardproof.engine.events import (
    Changed,
    Chose,
    Event,
    Marked,
    Moved,
    Opened,
    Sealed,
    Shown,
    Shuffled,
    Spotted,
    Told,
    goes_under,
)
from cardproof.engine.outline import outline
from cardproof.engine.pointing import moves_by_place, open_questions
from cardproof.engine.sight import can_see, opening_sight
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE

# In place of a card, an argument or a place in a pile. No number of a game is this low.
UNSEEN = -(2**63)


def offer_of(program: ir.Program, event: Chose) -> ir.Offer:
    node = program.nodes[event.node]
    assert isinstance(node, ir.Choose)
    return node.offers[event.offer]


def as_seen(program: ir.Program, events: Sequence[Event], viewer: int) -> Iterator[tuple[int, Event]]:
    """Each event that `viewer` sees anything of, with its index. Marks pass, and are no part of a view."""
    onlooker = _Onlooker(program, viewer)
    seen = [onlooker.watch(event) for event in events]
    for index, event in enumerate(events):
        for part in seen[index]:
            if isinstance(event, Chose) and isinstance(part, Chose) and UNSEEN in part.arguments:
                cards, slots = _revealed(program, events, seen, index)
                later = _heard(program, event, cards.__contains__, slots)
                # UNSEEN is lower than any argument.
                known = replace(part, arguments=tuple(map(max, part.arguments, later.arguments)))
                yield index, _unseen_last(program, known)
            else:
                yield index, part


class _Onlooker:
    """Follows the whole game, and gives of each event the part that one seat sees."""

    def __init__(self, program: ir.Program, viewer: int) -> None:
        self._program, self._viewer = program, viewer
        self._changing = dict(opening_sight(program))
        self._is_open = [self._sees(True, zone) for zone in range(len(program.zones))]
        self._zone_of = [program.start_zone] * program.cards
        self._piles: list[list[int]] = [[] for _ in program.zones]
        self._piles[program.start_zone] = list(range(program.cards))
        self._values = [slot.initial for slot in program.slots]
        self._face_up: set[int] = set()
        # Cards that are shown and then moved at once are watched all the way.
        self._held_up: set[int] = set()

    def _sees(self, is_zone: bool, number: int) -> bool:
        if (is_zone, number) in self._changing:
            return self._viewer in self._changing[is_zone, number]
        return can_see(self._viewer, self._program.zones[number] if is_zone else self._program.slots[number])

    def watch(self, event: Event) -> list[Event]:
        seen = self._part_of(event)
        if isinstance(event, Shown) and seen:
            self._held_up = set(event.cards)
        elif isinstance(event, Moved | Shuffled | Chose | Sealed) or (isinstance(event, Told) and seen):
            self._held_up = set()
        return seen

    def _part_of(self, event: Event) -> list[Event]:
        match event:
            case Moved():
                return self._moved(event)
            case Shuffled():
                self._piles[event.zone] = list(event.cards)
                return [event if self._is_open[event.zone] else replace(event, cards=_unseen(event.cards))]
            case Shown():
                return [event, *self._spotted(event, event.cards)] if self._is_for_me(event.viewer) else []
            case Told():
                is_understood = event.node in open_questions(self._program)
                heard = event if is_understood else replace(event, key=())
                return [heard] if self._is_for_me(event.listener) else []
            case Changed():
                return self._changed(event)
            case Opened():
                return self._opened(event)
            case Chose():
                is_own = event.player == self._viewer
                return [event if is_own else _heard(self._program, event, self._is_in_sight)]
            case Sealed():
                return [event if event.player == self._viewer else replace(event, move=None)]
            case Marked() | Spotted():
                return [event]
            case _:
                assert_never(event)

    def _is_for_me(self, audience: int) -> bool:
        return audience in (NONE, self._viewer)

    def _is_in_sight(self, card: int) -> bool:
        return self._is_open[self._zone_of[card]] or card in self._face_up

    def _place_of(self, card: int) -> int:
        zone = self._zone_of[card]
        return self._piles[zone].index(card) if self._program.zones[zone].ordered else UNSEEN

    def _spotted(self, event: Event, cards: Sequence[int]) -> Iterator[Spotted]:
        for zone in sorted({self._zone_of[card] for card in cards}):
            here = tuple(card for card in cards if self._zone_of[card] == zone)
            yield Spotted(event.node, zone, here, tuple(map(self._place_of, here)))

    def _moved(self, event: Moved) -> list[Event]:
        # Zone by zone, since the order of the sources would give away the cards.
        sources = sorted(set(event.sources))
        parts: list[Event] = [self._from_zone(event, source, sources) for source in sources]
        for card, source in zip(event.cards, event.sources, strict=True):
            self._piles[source].remove(card)
            self._zone_of[card] = event.target
        place = len(self._piles[event.target]) if goes_under(self._program, event) else 0
        self._piles[event.target][place:place] = event.cards
        return parts

    def _from_zone(self, event: Moved, source: int, sources: Sequence[int]) -> Moved:
        node = self._program.nodes[event.node]
        is_watched = self._is_open[event.target] or self._held_up == set(event.cards)
        cards = [card for card, zone in zip(event.cards, event.sources, strict=True) if zone == source]
        faces = [card if is_watched or self._is_in_sight(card) else UNSEEN for card in cards]
        is_gathered = isinstance(node, ir.MoveAll) and not node.cards.binder.source.is_zone
        # The order of the pack would say something of the cards that are unseen.
        is_sorted = UNSEEN in faces and (is_gathered or not self._program.zones[source].ordered)
        if is_sorted:
            faces.sort(key=lambda face: face == UNSEEN)
        places, is_in_order = _unseen(cards), len(sources) == 1 and not is_sorted
        if is_in_order:
            is_pointed_at = event.node in moves_by_place(self._program)
            places = tuple(
                self._place_of(c) if is_pointed_at or self._is_in_sight(c) else UNSEEN for c in cards
            )
        origins, joins = (source,) * len(cards), source != sources[0]
        return Moved(event.node, tuple(faces), origins, event.target, places, is_in_order, joins)

    def _changed(self, event: Changed) -> list[Event]:
        self._values[event.slot] = event.value
        if event.slot not in self._program.sides:
            return [event] if self._sees(False, event.slot) else []
        card = self._program.sides.index(event.slot)
        if event.value:
            self._face_up.add(card)
        else:
            self._face_up.remove(card)
        return [event, *self._spotted(event, [card])]

    def _opened(self, event: Opened) -> list[Event]:
        saw, sees = self._sees(event.is_zone, event.number), self._viewer in event.seats
        self._changing[event.is_zone, event.number] = event.seats
        if sees == saw:
            return [event]
        if not event.is_zone:
            return [event, Changed(event.node, event.number, self._values[event.number])] if sees else [event]
        self._is_open[event.number] = sees
        pile = self._piles[event.number]
        cards = tuple(pile if self._program.zones[event.number].ordered else sorted(pile))
        shown = [Shown(event.node, cards, self._viewer)] if sees and cards else []
        return [event, *shown, *self._spotted(event, cards)]


def _unseen(cards: Sequence[int]) -> tuple[int, ...]:
    return (UNSEEN,) * len(cards)


def _heard(
    program: ir.Program, event: Chose, is_seen: Callable[[int], bool], stored: Collection[int] = ()
) -> Chose:
    """Another player's move: what is spoken, the cards that are seen, and the arguments in `stored` slots."""
    arguments = []
    for argument, value in zip(event.about, event.arguments, strict=True):
        is_card = argument.type.name == "card" and value != NONE
        is_known = argument.is_spoken or (is_card and (is_seen(value) or argument.slot in stored))
        arguments.append(value if is_known else UNSEEN)
    return replace(event, arguments=tuple(arguments))


def _unseen_last(program: ir.Program, event: Chose) -> Chose:
    """Cards chosen together come in the pack's order, which would say something of those that are unseen."""
    pairs = zip(event.about, event.arguments, strict=True)
    arguments: list[int] = []
    for _, together in groupby(pairs, key=lambda pair: program.slots[pair[0].slot].name):
        arguments += sorted((value for _, value in together), key=lambda value: value == UNSEEN)
    return replace(event, arguments=tuple(arguments))


def _revealed(
    program: ir.Program, events: Sequence[Event], seen: Sequence[list[Event]], index: int
) -> tuple[set[int], set[int]]:
    """The cards that the viewer sees in the course of the move at `index`, unless they were shuffled first.

    And the slots of the arguments that it sees stored. A variable that only happens to name a card is none.
    """
    cards: set[int] = set()
    slots: set[int] = set()
    shuffled: set[int] = set()
    chose, start, within = events[index], index + 1, outline(program).within
    assert isinstance(chose, Chose)
    if start == len(events) or not is_start_of(offer_of(program, chose).action, events[start]):
        return cards, slots
    for at in range(start, len(events)):
        event, node = events[at], program.nodes[events[at].node]
        if isinstance(event, Chose | Sealed) or events[start].node not in within[event.node]:
            break
        if isinstance(event, Shuffled):
            shuffled.update(event.cards)
        for part in seen[at]:
            if isinstance(part, Moved | Spotted):
                cards.update(set(part.cards) - shuffled)
            elif isinstance(event, Changed) and isinstance(node, ir.Assign):
                values = {value for _, value in node.changes}
                slots.update(
                    argument.slot for argument in chose.about if program.read(argument.slot) in values
                )
    return cards, slots


def is_start_of(step: str, event: Event) -> bool:
    return isinstance(event, Marked) and event.starts and event.step == step
