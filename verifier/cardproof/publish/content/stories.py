"""A recorded game as frames to step through."""

from collections.abc import Iterable, Sequence

from cardproof.engine import events
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import abridge, narrate
from cardproof.engine.record import Replay
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.prove.results import Exhibit
from cardproof.publish.content import packs, wording
from cardproof.publish.content.rulebook import Beat, Frame, Holding, Story

# A page stays light however long the game. The saved game beside it is always whole.
_MOST_LINES = 300
_MOST_EVENTS = 100_000


class Table:
    """Where the cards lie and what the variables hold, as events come in."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.zones: list[list[int]] = [[] for _ in program.zones]
        self.zones[program.start_zone] = list(range(program.cards))
        self.values = [slot.initial for slot in program.slots]
        self._faces = packs.faces(program.setup)

    def follow(self, happened: Iterable[events.Event]) -> None:
        for event in happened:
            if isinstance(event, events.Moved):
                for card, source in zip(event.cards, event.sources, strict=True):
                    self.zones[source].remove(card)
                node, target = self.program.nodes[event.node], self.zones[event.target]
                place = 0 if isinstance(node, ir.MoveCard | ir.MoveAll) and not node.under else len(target)
                target[place:place] = event.cards
            elif isinstance(event, events.Shuffled):
                self.zones[event.zone] = list(event.cards)
            elif isinstance(event, events.Changed):
                self.values[event.slot] = event.value

    def cards(self, zone: int) -> tuple[int, ...]:
        """A pile from the top; a set as a player would sort it."""
        if self.program.zones[zone].ordered:
            return tuple(self.zones[zone])
        faces = self.program.setup.pack.faces
        return tuple(sorted(self.zones[zone], key=lambda card: (faces[card].suit or 0, -card)))

    def holding(self, zone: int) -> Holding:
        about = self.program.zones[zone]
        label = wording.heading(phrases.place(about).removeprefix("the "))
        return Holding(
            label, tuple(self._faces[card] for card in self.cards(zone)), about.ordered, about.owner
        )

    def value(self, slot: int) -> str:
        (word,) = phrases.value(self.program.setup, self.values[slot], self.program.slots[slot].type)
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
    happened = _events(program, exhibit)
    is_whole = exhibit.events <= _MOST_EVENTS
    table, frames, told = Table(program), [], 0
    zones: dict[int, tuple[int, ...]] = {}
    values: dict[str, str] = {}

    def add(beat: Beat, up_to: int) -> None:
        nonlocal told
        table.follow(happened[told:up_to])
        told = max(told, up_to)
        moved = {z: cards for z in range(len(program.zones)) if (cards := table.cards(z)) != zones.get(z)}
        changed = {name: value for name, value in table.variables().items() if value != values.get(name)}
        zones.update(moved)
        values.update(changed)
        frames.append(Frame(beat, moved, changed))

    cycle_start = exhibit.cycle_start if exhibit.loop else None
    for line in abridge(narrate(program, happened), _MOST_LINES):
        if cycle_start is not None and line.event >= cycle_start:
            # Where the cycle starts among the lines left out, there is no line to mark.
            if not (frames and frames[-1].beat.kind == "gap"):
                add(Beat("check", ("The game will come back to this position.",)), cycle_start)
            cycle_start = None
        add(Beat(line.kind, packs.drawn(setup, line.pieces)), line.event + 1)
    if not is_whole:
        add(Beat("gap", ("… the rest is too long to show …",)), told)
    add(Beat("check", (exhibit.closing,)), len(happened))
    holdings = tuple(map(table.holding, range(len(program.zones))))
    return Story(when, packs.faces(setup), holdings, tuple(frames))


def _events(program: ir.Program, exhibit: Exhibit) -> Sequence[events.Event]:
    wanted = min(exhibit.events, _MOST_EVENTS)
    replay = Replay(program, exhibit.record, record_events=True)
    happened = replay.machine.events
    assert happened is not None
    for _ in replay:
        if len(happened) >= wanted:
            break
    return happened[:wanted]
