"""A recorded game as frames to step through."""

from collections.abc import Iterable

from cardproof.engine import events
from cardproof.engine.machine import Machine
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import abridge
from cardproof.engine.narration.story import tell_until
from cardproof.engine.record import redo
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.prove.results import Exhibit
from cardproof.publish.content import packs, wording
from cardproof.publish.content.rulebook import Beat, Frame, Holding, Story

# A page stays light however long the game. The saved game beside it is always whole.
_MOST_LINES = 300
_MOST_EVENTS = 100_000


class Board:
    """Where the cards lie and what the variables hold, as events come in."""

    def __init__(self, program: ir.Program) -> None:
        self.program, self._machine = program, Machine(program)
        self._faces = packs.faces(program.setup)

    def follow(self, happened: Iterable[events.Event]) -> None:
        for event in happened:
            redo(self._machine, event)

    def cards(self, zone: int) -> tuple[int, ...]:
        """A pile from the top; a set as a player would sort it."""
        cards, faces = self._machine.cards_in(zone), self.program.setup.pack.faces
        if self.program.zones[zone].ordered:
            return cards
        return tuple(sorted(cards, key=lambda card: (faces[card].suit or 0, -card)))

    def holding(self, zone: int) -> Holding:
        about = self.program.zones[zone]
        label = wording.heading(phrases.place(about).removeprefix("the "))
        return Holding(
            label, tuple(self._faces[card] for card in self.cards(zone)), about.ordered, about.owner
        )

    def value(self, slot: int) -> str:
        (word,) = phrases.value(self.program.setup, self._machine.values[slot], self.program.slots[slot].type)
        return word if isinstance(word, str) else word.symbol

    def variables(self) -> dict[str, str]:
        """One entry for each variable, with a value per index. Those with one for every card are left out."""
        found: dict[str, list[str]] = {}
        for number, slot in enumerate(self.program.slots):
            if slot.role == "variable" and slot.card is None:
                found.setdefault(phrases.spaced(slot.family), []).append(self.value(number))
        return {name: " · ".join(values) for name, values in found.items()}


def story(setup: Setup, exhibit: Exhibit, when: str) -> Story:
    program = lower(setup)
    cycle_start = exhibit.cycle_start if exhibit.loop else None
    telling = tell_until(program, exhibit.record, exhibit.events, cycle_start, _MOST_EVENTS)
    board, frames, told = Board(program), [], 0
    zones: dict[int, tuple[int, ...]] = {}
    values: dict[str, str] = {}

    def add(beat: Beat, up_to: int) -> None:
        nonlocal told
        board.follow(telling.events[told:up_to])
        told = max(told, up_to)
        moved = {z: cards for z in range(len(program.zones)) if (cards := board.cards(z)) != zones.get(z)}
        changed = {name: value for name, value in board.variables().items() if value != values.get(name)}
        zones.update(moved)
        values.update(changed)
        frames.append(Frame(beat, moved, changed))

    for line in abridge(telling.lines, _MOST_LINES):
        if cycle_start is not None and line.event >= cycle_start:
            # Where the cycle starts among the lines left out, there is no line to mark.
            if not (frames and frames[-1].beat.kind == "gap"):
                add(Beat("check", ("The game will come back to this position.",)), cycle_start)
            cycle_start = None
        add(Beat(line.kind, packs.drawn(setup, line.pieces)), line.event + 1)
    if not telling.is_whole:
        add(Beat("gap", ("… the rest is too long to show …",)), told)
    add(Beat("check", (exhibit.closing,)), len(telling.events))
    holdings = tuple(map(board.holding, range(len(program.zones))))
    return Story(when, packs.faces(setup), holdings, tuple(frames))
