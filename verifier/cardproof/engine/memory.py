"""What a seat remembers of the cards that it cannot see. It is fed only what the seat saw, so it cannot leak.

Each card is kept as a *doubt*: the set of faces that it may have, as a bit mask. A zone is a list of *heaps*
from the top, and a heap is some doubts in no known order. So a set is one heap, and so is a shuffled pile.
Whatever the truth, the cards of a heap can be paired off with its doubts. Every operation keeps that so.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from cardproof.engine.events import Event, Moved, Shuffled, Spotted, Told, goes_under
from cardproof.engine.visibility import UNSEEN
from cardproof.ir import program as ir

Heap = list[int]


def _any_of(doubts: Iterable[int]) -> int:
    return reduce(or_, doubts, 0)


def _is_sure(doubt: int) -> bool:
    return doubt.bit_count() == 1


class Memory:
    """A face is known by the first of its copies, since no player can tell those apart."""

    def __init__(self, program: ir.Program) -> None:
        self._program, self._names = program, program.setup.pack.names
        first = {name: card for card, name in reversed(list(enumerate(self._names)))}
        self._face = [1 << first[name] for name in self._names]
        self._copies = Counter(self._face)
        self._zones: list[list[Heap]] = [[] for _ in program.zones]
        self._put(program.start_zone, [[face] for face in self._face], under=True)

    def sure(self, zone: int) -> list[int]:
        """The cards that must be in the zone, in pack order."""
        found: list[int] = []
        for doubt, count in Counter(doubt for heap in self._zones[zone] for doubt in heap).items():
            faces = self._cards(doubt)
            every_copy = [card for card in faces for _ in range(self._copies[1 << card])]
            found += faces * count if _is_sure(doubt) else every_copy if len(every_copy) == count else []
        return sorted(found)

    def possible(self, zone: int) -> list[list[int] | None]:
        """What each card may be, or None for anything. A pile from the top; a set's best known first."""
        heaps = self._zones[zone]
        if self._program.zones[zone].ordered:
            doubts = [doubt for heap in heaps for doubt in [_any_of(heap)] * len(heap)]
        else:
            doubts = sorted((doubt for heap in heaps for doubt in heap), key=lambda d: (d.bit_count(), d))
        return [None if doubt.bit_count() == len(self._copies) else self._cards(doubt) for doubt in doubts]

    def take_in(self, event: Event) -> None:
        """One of those that `as_seen` gives."""
        if isinstance(event, Moved):
            self._move(event)
        elif isinstance(event, Shuffled):
            self._shuffle(event)
        elif isinstance(event, Spotted):
            self.spot(event.zone, event.cards, event.places)
        elif isinstance(event, Told) and event.key:
            self._hear(event)

    def _cards(self, doubt: int) -> list[int]:
        return [card for card in range(doubt.bit_length()) if doubt >> card & 1]

    def _doubt(self, card: int) -> int:
        return _any_of(self._copies) if card == UNSEEN else self._face[card]

    def _shuffle(self, event: Shuffled) -> None:
        heaps = self._zones[event.zone]
        if UNSEEN not in event.cards:
            heaps[:] = [[self._face[card]] for card in event.cards]
        elif len(event.cards) == self._program.cards:
            heaps[:] = [[self._doubt(UNSEEN)] * len(event.cards)]
        else:
            heaps[:] = [[doubt for heap in heaps for doubt in heap]]

    def _move(self, event: Moved) -> None:
        source = event.sources[0]
        is_whole = len(event.cards) == sum(map(len, self._zones[source]))
        if is_whole and set(event.cards) == {UNSEEN}:
            taken, self._zones[source] = self._zones[source], []
        else:
            taken = self._take_each(source, event)
        if not event.is_in_order:
            taken = [[doubt for heap in taken for doubt in heap]]
        self._put(event.target, taken, goes_under(self._program, event), event.joins)

    def _take_each(self, source: int, event: Moved) -> list[Heap]:
        # The known places go first, from the bottom, so that the rest of them stay as they are.
        # Then the cards that were seen, which say more of what is left.
        def turn(index: int) -> tuple[int, bool]:
            return -event.places[index], event.cards[index] == UNSEEN

        taken = {
            index: self._take(source, event.places[index], self._doubt(event.cards[index]))
            for index in sorted(range(len(event.cards)), key=turn)
        }
        return [[taken[index]] for index in sorted(taken)]

    def _take(self, zone: int, place: int, seen: int) -> int:
        """Takes out a card with one of the faces `seen`, and returns what is known of it."""
        heaps = self._zones[zone]
        if place == UNSEEN:
            at = self._merge_around(heaps, seen)
            doubt = self._draw(heaps[at], seen)
            heaps[:] = filter(None, heaps)
            return doubt
        return heaps.pop(self._single_out(heaps, place, seen))[0]

    def _merge_around(self, heaps: list[Heap], seen: int) -> int:
        """Makes one heap of all those from which the card may come, and those between."""
        is_accounted_for = self._is_accounted_for(seen)
        holds = [seen in heap if is_accounted_for else bool(_any_of(heap) & seen) for heap in heaps]
        first, last = holds.index(True), len(holds) - holds[::-1].index(True)
        heaps[first:last] = [[doubt for heap in heaps[first:last] for doubt in heap]]
        return first

    def _is_accounted_for(self, doubt: int) -> bool:
        """Whether it is one face, and the seat knows where each copy is."""
        known = (heap.count(doubt) for heaps in self._zones for heap in heaps)
        return _is_sure(doubt) and sum(known) == self._copies[doubt]

    def _draw(self, heap: Heap, seen: int) -> int:
        """One of the doubts that fit has gone. Any other that fits may now stand for the card that it was."""
        if _is_sure(seen) and seen in heap:
            heap.remove(seen)
            return seen
        fitting = [doubt for doubt in heap if doubt & seen]
        narrowest = min(fitting, key=int.bit_count)
        heap.remove(narrowest)
        if _is_sure(seen):
            heap[:] = [doubt | narrowest if doubt & seen else doubt for doubt in heap]
            return seen
        # Of several alike, all but one are still there.
        either, alike = _any_of(fitting), Counter(fitting)
        kept = [doubt for doubt, count in alike.items() for _ in range(count - 1)]
        heap[:] = [*kept, *[either] * (len(alike) - 1)]
        return either

    def _single_out(self, heaps: list[Heap], place: int, seen: int) -> int:
        """Gives the card at that place a heap of its own, and returns its index."""
        at = 0
        while place >= len(heaps[at]):
            place -= len(heaps[at])
            at += 1
        heap = heaps[at]
        doubt = self._draw(heap, seen)
        if 0 < place < len(heap):
            above, below = ([_any_of(heap)] * count for count in (place, len(heap) - place))
        else:
            above, below = (heap, []) if place else ([], heap)
        heaps[at : at + 1] = filter(None, [above, [doubt], below])
        return at + 1 if above else at

    def _put(self, zone: int, taken: list[Heap], under: bool, joins: bool = False) -> None:
        """With `joins`, the cards lie mixed with those that were put there last."""
        heaps = self._zones[zone]
        if not self._program.zones[zone].ordered:
            heaps[:] = [[doubt for heap in (*heaps, *taken) for doubt in heap]]
        elif joins:
            heaps[-1 if under else 0] += (doubt for heap in taken for doubt in heap)
        else:
            heaps[:] = [*heaps, *taken] if under else [*taken, *heaps]

    def spot(self, zone: int, cards: Sequence[int], places: Sequence[int]) -> None:
        """The cards are seen to be there. In a set their places mean nothing."""
        heaps, faces = self._zones[zone], [self._face[card] for card in cards]
        if self._program.zones[zone].ordered:
            # From both ends inwards, a heap gives up its cards one by one and is never cut in two.
            size = sum(map(len, heaps))
            for place, face in sorted(
                zip(places, faces, strict=True), key=lambda p: min(p[0], size - 1 - p[0])
            ):
                self._single_out(heaps, place, face)
        elif faces:
            (heap,) = heaps
            found = [self._draw(heap, face) for face in faces]
            heap += found

    def _hear(self, event: Told) -> None:
        fitting: dict[int, int] = {}
        for face, answer in zip(self._face, event.key, strict=True):
            fitting[answer] = fitting.get(answer, 0) | face
        told = [fitting[answer] for answer in event.values]
        heaps: list[Heap] = []
        for heap in self._zones[event.zone]:
            own, told = told[: len(heap)], told[len(heap) :]
            heaps += self._narrowed(heap, own, self._program.zones[event.zone].ordered)
        self._zones[event.zone] = heaps

    def _narrowed(self, heap: Heap, told: Sequence[int], is_pile: bool) -> list[Heap]:
        if is_pile and not any(map(_is_sure, heap)):
            return [[_any_of(heap) & faces] for faces in told]
        # A doubt that allows just one of the answers has that one. The others share what is left.
        left, settled, unsettled = list(told), [], []
        for doubt in heap:
            allowed = {faces for faces in told if faces & doubt}
            if len(allowed) == 1:
                left.remove(faces := allowed.pop())
                settled.append(doubt & faces)
            else:
                unsettled.append(doubt)
        return [[*settled, *(_any_of(unsettled) & faces for faces in left)]]
