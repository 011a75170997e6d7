"""What one seat knows: the cards as they see them, and everything they have seen so far."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import Any, assert_never

from cardproof.check.types import CARD, Scalar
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
from cardproof.engine.machine import Machine
from cardproof.engine.memory import Memory
from cardproof.engine.narration import hearsay
from cardproof.engine.visibility import UNSEEN, as_seen, offer_of
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE

Value = int | bool | str | None


@dataclass(frozen=True)
class View:
    """Two views are equal when the seat cannot tell the games apart, so each is one information set."""

    seat: int
    # Every zone: a pile from the top, a set from its lowest card, and None for each card out of sight.
    zones: Mapping[str, tuple[str | None, ...]] = field(hash=False)
    # Only those in sight.
    variables: Mapping[str, Value] = field(hash=False)
    # One entry for each thing seen to happen, with `?` for what stayed hidden.
    log: tuple[str, ...]
    # The cards that everyone sees wherever they lie, in pack order.
    face_up: tuple[str, ...] = ()
    # For a zone with cards out of sight: those that the seat is sure are in it, in pack order.
    remembered: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    # For such a zone: what each of its cards may be, with None for anything. A pile goes from the top.
    possible: Mapping[str, tuple[tuple[str, ...] | None, ...]] = field(default_factory=dict, hash=False)

    def __reduce__(self) -> tuple[object, ...]:
        # A read-only mapping cannot be pickled, nor copied.
        return _read_only, tuple(plain_fields(self).values())


def plain_fields(view: View) -> dict[str, object]:
    parts = {each.name: getattr(view, each.name) for each in fields(view)}
    return {name: dict(part) if isinstance(part, Mapping) else part for name, part in parts.items()}


def _read_only(*parts: Any) -> View:
    frozen: list[Any] = [MappingProxyType(part) if isinstance(part, dict) else part for part in parts]
    return View(*frozen)


def view_of(machine: Machine, seat: int) -> View:
    """The machine must have recorded its events."""
    program, names = machine.program, machine.program.setup.pack.names

    def named(cards: Iterable[int]) -> tuple[str, ...]:
        return tuple(names[card] for card in cards)

    seen = seen_so_far(machine, seat)
    memory = memory_of(machine, seen)
    zones: dict[str, tuple[str | None, ...]] = {}
    remembered, possible = {}, {}
    for number, zone in enumerate(program.zones):
        name = _unused(zone.name, zones)
        zones[name] = tuple(
            None if card == UNSEEN else names[card] for card in in_sight(machine, seat, number)
        )
        if None in zones[name]:
            if sure := memory.sure(number):
                remembered[name] = named(sure)
            if any(doubts := memory.possible(number)):
                possible[name] = tuple(None if cards is None else named(cards) for cards in doubts)
    variables: dict[str, Value] = {}
    for slot, value in variables_in_sight(machine, seat):
        variables[_unused(slot.name, variables)] = plain_value(program, value, slot.type)
    log = tuple(filter(None, (log_entry(program, event) for event in seen)))
    face_up = named(filter(machine.is_face_up, range(program.cards)))
    return _read_only(seat, zones, variables, log, face_up, remembered, possible)


def seen_so_far(machine: Machine, seat: int) -> list[Event]:
    assert machine.events is not None
    return [event for _, event in as_seen(machine.program, machine.events, seat)]


def memory_of(machine: Machine, seen: Iterable[Event]) -> Memory:
    """With the cards that are face up now, whose places are plain to see however they came there."""
    memory = Memory(machine.program)
    for event in seen:
        memory.take_in(event)
    for zone in range(len(machine.program.zones)) if machine.program.sides else ():
        shown = {place: card for place, card in enumerate(machine.cards_in(zone)) if machine.is_face_up(card)}
        memory.spot(zone, list(shown.values()), list(shown))
    return memory


def in_sight(machine: Machine, seat: int, number: int) -> Sequence[int]:
    """A zone's cards, with UNSEEN for each that the seat cannot see. In a set those come last."""
    zone, cards = machine.program.zones[number], machine.cards_in(number)
    if machine.sees(seat, zone):
        return cards
    faces = [card if machine.is_face_up(card) else UNSEEN for card in cards]
    return faces if zone.ordered else sorted(faces, key=lambda card: card == UNSEEN)


def variables_in_sight(machine: Machine, seat: int) -> Iterator[tuple[ir.Slot, int]]:
    for number, slot in enumerate(machine.program.slots):
        if slot.role == "variable" and number not in machine.program.sides and machine.sees(seat, slot):
            yield slot, machine.values[number]


def _unused(name: str, taken: Mapping[str, object]) -> str:
    """Copies of a card have one name, and each a zone or a variable of its own."""
    numbered, copy = name, 1
    while numbered in taken:
        copy += 1
        numbered = f"{name}#{copy}"
    return numbered


def plain_value(program: ir.Program, value: int, type_: Scalar) -> Value:
    if type_.name in ("number", "bool"):
        return bool(value) if type_.name == "bool" else int(value)
    return (
        None if value == NONE else int(value) if type_.name == "player" else program.setup.write(value, type_)
    )


def log_entry(program: ir.Program, event: Event) -> str:
    def write(value: int, type_: Scalar = CARD) -> str:
        return "?" if value == UNSEEN else program.setup.write(value, type_)

    zones = program.zones
    match event:
        case Moved():
            cards = " ".join(map(write, event.cards))
            return f"move {cards} from {zones[event.sources[0]].name} to {zones[event.target].name}"
        case Shuffled():
            order = "" if UNSEEN in event.cards else f" to {' '.join(map(write, event.cards))}"
            return f"shuffle {zones[event.zone].name}{order}"
        case Shown():
            viewer = "" if event.viewer == NONE else f" to {event.viewer}"
            return f"show {' '.join(map(write, event.cards)) or 'nothing'}{viewer}"
        case Told():
            return f"tell {''.join(map(str, hearsay.told(program, event)))}"
        case Opened():
            return f"{event.place(program).name} is seen by {' '.join(map(str, event.seats)) or 'nobody'}"
        case Changed() if event.slot in program.sides:
            return f"turn {write(program.sides.index(event.slot))} face {'up' if event.value else 'down'}"
        case Changed():
            slot = program.slots[event.slot]
            return f"{slot.name} = {write(event.value, slot.type)}"
        case Chose():
            offer = offer_of(program, event)
            words = map(write, event.arguments, (argument.type for argument in event.about))
            return " ".join([str(event.player), offer.action, *words])
        case Sealed():
            move = log_entry(program, event.move) if event.move else f"{event.player} ?"
            return f"{move} (in secret)"
        case Marked() | Spotted():
            return ""
        case _:
            assert_never(event)
