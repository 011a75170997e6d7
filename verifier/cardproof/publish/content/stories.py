"""A recorded game as frames to step through."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from cardproof.engine import events
from cardproof.engine.causes.cause import Cause
from cardproof.engine.machine import Machine
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import abridge
from cardproof.engine.narration.story import tell_until
from cardproof.engine.record import redo
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.prove.results import Exhibit
from cardproof.publish.content import packs, wording
from cardproof.publish.content.rulebook import Beat, Frame, Holding, Story
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon

# A page stays light however long the game. The saved game beside it is always whole.
_MOST_LINES = 300
_MOST_EVENTS = 100_000
_YOURS = re.compile(r"\b([Yy])our (?:rule |tally )?(?=(?:before |after )?`)")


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
        label = english.capitalised(phrases.name_of(self.program, about).removeprefix("the "))
        return Holding(
            label, tuple(self._faces[card] for card in self.cards(zone)), about.ordered, about.owner
        )

    def variables(self) -> dict[str, str]:
        """One entry for each variable, which names each index. Those with one for every card are left out."""
        setup, found = self.program.setup, defaultdict[str, list[str]](list)
        lexicon = Lexicon(setup.ruleset)
        for slot, number in zip(self.program.slots, self._machine.values, strict=True):
            declared = lexicon.indexed(slot.name) if slot.role == "variable" and slot.card is None else None
            if declared is None:
                continue
            said, value = found[lexicon.label(slot.family)], printed(phrases.value(setup, number, slot.type))
            (_, index), is_flag = declared, slot.type.name == "bool"
            if not index:
                said.append(value)
            elif is_flag and number:
                said.append(index[0].text)
            elif not is_flag and (number != NONE or slot.type.name == "number"):
                said.append(f"{value} for {index[0]}")
        return {name: english.listed(said) if said else "none" for name, said in found.items()}


def printed(phrase: phrases.Phrase) -> str:
    return "".join(piece if isinstance(piece, str) else piece.symbol for piece in phrase)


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
    closing = Beat("check", packs.with_faces(setup, _for_a_reader(exhibit.closing) or "It cannot go on."))
    add(closing, len(telling.events))
    holdings = tuple(map(board.holding, range(len(program.zones))))
    return Story(when, packs.faces(setup), holdings, tuple(frames), _account(setup, exhibit.account, closing))


def _account(setup: Setup, causes: Sequence[Cause], closing: Beat) -> tuple[Beat, ...]:
    beats = []
    for cause in causes:
        if text := _for_a_reader(cause.unquoted or cause.text):
            beats.append(
                Beat("effect", packs.with_faces(setup, f"{cause.when}: {text}" if cause.when else text))
            )
    return (*beats, closing) if beats else ()


def _for_a_reader(sentence: str) -> str:
    """The terminal speaks to the author, of "your rule `fining`". The reader has written none."""
    sentence = _YOURS.sub(lambda found: "The house rule " if found[1] == "Y" else "the house rule ", sentence)
    return wording.for_a_reader(sentence)
