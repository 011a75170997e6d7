"""Boils a run of events, with no choice among them, down to what is worth telling."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import assert_never

from cardproof.check.types import PLAYER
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
)
from cardproof.engine.narration import hearsay, phrases
from cardproof.engine.narration.phrases import Phrase
from cardproof.engine.outline import outline
from cardproof.engine.per_program import per_program
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.wording import english


@dataclass
class _Told:
    """`event` is the index of its last event; `node` did the first."""

    event: int
    node: int


@dataclass
class Transfer(_Told):
    cards: list[int]
    sources: list[int]
    target: int
    is_shown: bool = False
    is_face_up: bool = False


@dataclass
class Shuffle(_Told):
    zone: int
    size: int
    gathered: list[int] = field(default_factory=list)


@dataclass
class Showing(_Told):
    cards: tuple[int, ...]
    viewer: int


@dataclass
class Changes(_Told):
    """The old and the new value of each slot."""

    values: dict[int, tuple[int, int]]


@dataclass
class Turning(_Told):
    cards: list[int]
    is_up: bool


@dataclass
class Remark(_Told):
    words: Phrase


Happening = Transfer | Shuffle | Showing | Changes | Turning | Remark


def is_deal(node: ir.Node) -> bool:
    """`move top N of` lowers to the same node."""
    return isinstance(node, ir.Deal) and node.span.text.startswith("deal")


def without_turn_taking(
    program: ir.Program, events: Iterable[tuple[int, Event]], actor: int | None
) -> list[tuple[int, Event]]:
    """Leaves out the changes of a variable that only name the seat that acts next: at the end, `actor`."""
    kept, zones = [], program.zones
    for index, event in reversed(list(events)):
        if isinstance(event, Chose | Sealed | Shuffled):
            actor = None if isinstance(event, Shuffled) else event.player
        elif isinstance(event, Moved):
            layer = zones[event.sources[0]].owner if len(event.cards) == 1 else None
            actor = layer if zones[event.target].owner is None else zones[event.target].owner
        elif isinstance(event, Changed) and event.value == actor:
            slot = program.slots[event.slot]
            if slot.type == PLAYER and slot.name == slot.family:
                continue
        kept.append((index, event))
    return kept[::-1]


class Happenings:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._values = [slot.initial for slot in program.slots]
        self._routine = _routine_changes(program)

    def take_as_given(self, event: Event) -> None:
        """What an example sets up is not told, but later changes start from it."""
        if isinstance(event, Changed):
            self._values[event.slot] = event.value

    def add(self, told: list[Happening], index: int, event: Event) -> None:
        """Appends to `told`, or merges with what it ends in."""
        match event:
            case Moved():
                self._move(told, index, event)
            case Shuffled():
                shuffle = Shuffle(index, event.node, event.zone, len(event.cards))
                if told and isinstance(told[-1], Turning) and self._is_one_statement(told[-1], event):
                    told.pop()
                while told and isinstance(last := told[-1], Transfer) and last.target == event.zone:
                    shuffle.gathered += [source for source in last.sources if source != event.zone]
                    told.pop()
                if shuffle.size > 1 or shuffle.gathered:
                    told.append(shuffle)
            case Shown() if event.cards:
                told.append(Showing(index, event.node, event.cards, event.viewer))
            case Told():
                told.append(Remark(index, event.node, hearsay.told(self._program, event)))
            case Opened():
                told.append(Remark(index, event.node, hearsay.opened(self._program, event)))
            case Changed() if event.slot in self._program.sides:
                self._turn(told, index, event)
            case Changed():
                self._change(told, index, event)
            case Shown() | Spotted() | Marked() | Chose() | Sealed():
                pass
            case _:
                assert_never(event)

    def _move(self, told: list[Happening], index: int, event: Moved) -> None:
        cards, span = list(event.cards), self._program.nodes[event.node].span
        last = told[-1] if told else None
        if isinstance(last, Showing) and last.viewer == NONE and sorted(last.cards) == sorted(cards):
            told[-1] = Transfer(index, event.node, cards, list(event.sources), event.target, True)
            return
        for earlier in reversed(told):
            if not isinstance(earlier, Transfer) or earlier.is_shown or earlier.is_face_up:
                break
            is_same_statement = self._program.nodes[earlier.node].span == span
            is_owned = self._program.zones[event.target].owner is not None
            is_same_way = earlier is told[-1] and earlier.sources[-1] == event.sources[0]
            is_deal_now = is_deal(self._program.nodes[event.node])
            if earlier.target == event.target and (is_same_way or (is_same_statement and is_owned)):
                earlier.cards += cards
                earlier.sources += event.sources
                # The hands of one deal are complete together.
                for later in told[next(i for i, h in enumerate(told) if h is earlier) :]:
                    later.event = index
                return
            if not (is_same_statement and is_deal_now):
                break
        told.append(Transfer(index, event.node, cards, list(event.sources), event.target))

    def _is_one_statement(self, happening: Happening, event: Event) -> bool:
        return self._program.nodes[happening.node].span == self._program.nodes[event.node].span

    def _turn(self, told: list[Happening], index: int, event: Changed) -> None:
        card, last = self._program.sides.index(event.slot), told[-1] if told else None
        is_laid = isinstance(last, Transfer) and card in last.cards and self._is_one_statement(last, event)
        if isinstance(last, Transfer) and is_laid and event.value:
            last.is_face_up = True
        elif isinstance(last, Turning) and last.is_up == event.value:
            last.cards.append(card)
        else:
            told.append(Turning(index, event.node, [card], bool(event.value)))
        told[-1].event = index

    def _change(self, told: list[Happening], index: int, event: Changed) -> None:
        old, self._values[event.slot] = self._values[event.slot], event.value
        if self._program.slots[event.slot].sight == "hidden" or event.node in self._routine:
            return
        if not told or not isinstance(last := told[-1], Changes):
            told.append(last := Changes(index, event.node, {}))
        last.event = index
        last.values[event.slot] = last.values.get(event.slot, (old,))[0], event.value

    def phrase(self, happening: Happening) -> Phrase:
        program = self._program
        match happening:
            case Transfer() if is_deal(program.nodes[happening.node]):
                return phrases.dealt(program, happening.cards, happening.target)
            case Transfer() if set(happening.sources) == {happening.target}:
                zone = phrases.name_of(program, program.zones[happening.target])
                return (
                    f"{zone} {'are' if english.is_plural(zone) else 'is'} rearranged: ",
                    *phrases.cards(program.setup, happening.cards),
                )
            case Transfer():
                moved = phrases.transfer(
                    program, happening.cards, happening.sources, happening.target, happening.is_face_up
                )
                is_news = happening.is_shown and program.zones[happening.target].sight != "public"
                return (*moved, ", for all to see") if is_news else moved
            case Shuffle():
                return phrases.shuffled(program, happening.zone, happening.size, happening.gathered)
            case Showing():
                return phrases.shown(program.setup, happening.cards, happening.viewer)
            case Turning():
                return hearsay.turned(program, happening.cards, happening.is_up)
            case Remark():
                return happening.words
            case Changes():
                return phrases.joined("; ", (self._changed(s, *pair) for s, pair in happening.values.items()))
            case _:
                assert_never(happening)

    def _changed(self, number: int, old: int, new: int) -> Phrase:
        slot = self._program.slots[number]
        gain = (f" ({new - old:+})",) if slot.family == "score" and slot.type.name == "number" else ()
        return (*phrases.state(self._program, slot, new), *gain)


@per_program
def _routine_changes(program: ir.Program) -> frozenset[int]:
    """The assignments that a player would not mention: clearing up, and notes kept for one short step."""
    steps = outline(program)
    writers: dict[str, list[int]] = defaultdict(list)
    kinds: dict[str, ir.Slot] = {}
    clearing: set[int] = set()
    routine: set[int] = set()
    for at, node in enumerate(program.nodes):
        if isinstance(node, ir.Assign):
            slot = program.slots[int(node.changes[0][0].low)]
            if slot.role != "variable" or slot.family == "score":
                continue
            writers[slot.family].append(at)
            kinds[slot.family] = slot
            if all(value is b.const(slot.initial) for _, value in node.changes):
                clearing.add(at)
                if len(node.changes) > 1 or slot.type.optional or slot.type.name == "bool":
                    routine.add(at)
    long_steps = {steps.name(step) for inner in steps.repeating for step in steps.within[inner][:-1]}
    for family, nodes in writers.items():
        around = set.intersection(*({steps.name(step) for step in steps.within[at]} for at in nodes)) - {
            "main"
        }
        slot, is_brief = kinds[family], bool(around - long_steps)
        is_flag = slot.type.name == "bool"
        if (is_brief and (is_flag or nodes[-1] in clearing)) or (
            around and is_flag and slot.owner is not None
        ):
            routine.update(nodes)
    return frozenset(routine)
