"""What happens in a game, in full. `node` is the index of the node that did it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Event:
    node: int


@dataclass(frozen=True, slots=True)
class Moved(Event):
    """Each card came from its entry in `sources`. A deal gives one event per card."""

    cards: tuple[int, ...]
    sources: tuple[int, ...]
    target: int


@dataclass(frozen=True, slots=True)
class Shuffled(Event):
    zone: int
    cards: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Shown(Event):
    """`viewer` is NONE for everyone."""

    cards: tuple[int, ...]
    viewer: int


@dataclass(frozen=True, slots=True)
class Changed(Event):
    """A variable of the rules took a new value."""

    slot: int
    value: int


@dataclass(frozen=True, slots=True)
class Marked(Event):
    step: str
    starts: bool


@dataclass(frozen=True, slots=True)
class Chose(Event):
    player: int
    offer: int
    arguments: tuple[int, ...]
