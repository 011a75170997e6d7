"""What one seat knows: the cards as they see them, and everything they have seen so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import assert_never

from cardproof.check.types import CARD, Scalar
from cardproof.engine.events import Changed, Chose, Event, Marked, Moved, Sealed, Shown, Shuffled
from cardproof.engine.machine import Machine
from cardproof.engine.visibility import UNSEEN, as_seen, can_see, offer_of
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

    def __reduce__(self) -> tuple[object, ...]:
        # A read-only mapping cannot be pickled, nor copied.
        return _read_only, (self.seat, dict(self.zones), dict(self.variables), self.log)


def _read_only(
    seat: int, zones: dict[str, tuple[str | None, ...]], variables: dict[str, Value], log: tuple[str, ...]
) -> View:
    return View(seat, MappingProxyType(zones), MappingProxyType(variables), log)


def view_of(machine: Machine, seat: int) -> View:
    """The machine must have recorded its events."""
    program, names = machine.program, machine.program.setup.pack.names
    assert machine.events is not None
    zones: dict[str, tuple[str | None, ...]] = {}
    for number, zone in enumerate(program.zones):
        held = tuple(names[card] if can_see(seat, zone) else None for card in machine.cards_in(number))
        zones[_unused(zone.name, zones)] = held
    variables: dict[str, Value] = {}
    for slot, value in zip(program.slots, machine.values, strict=True):
        if slot.role == "variable" and can_see(seat, slot):
            variables[_unused(slot.name, variables)] = _plain(program, value, slot.type)
    entries = (_entry(program, event) for _, event in as_seen(program, machine.events, seat))
    return _read_only(seat, zones, variables, tuple(filter(None, entries)))


def _unused(name: str, taken: Mapping[str, object]) -> str:
    """Copies of a card have one name, and each a zone or a variable of its own."""
    numbered, copy = name, 1
    while numbered in taken:
        copy += 1
        numbered = f"{name}#{copy}"
    return numbered


def _plain(program: ir.Program, value: int, type_: Scalar) -> Value:
    if type_.name in ("number", "bool"):
        return bool(value) if type_.name == "bool" else int(value)
    return (
        None if value == NONE else int(value) if type_.name == "player" else program.setup.write(value, type_)
    )


def _entry(program: ir.Program, event: Event) -> str:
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
        case Changed():
            slot = program.slots[event.slot]
            return f"{slot.name} = {write(event.value, slot.type)}"
        case Chose():
            offer = offer_of(program, event)
            words = map(write, event.arguments, (argument.type for argument in event.about))
            return " ".join([str(event.player), offer.action, *words])
        case Sealed():
            move = _entry(program, event.move) if event.move else f"{event.player} ?"
            return f"{move} (in secret)"
        case Marked():
            return ""
        case _:
            assert_never(event)
