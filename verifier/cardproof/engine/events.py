"""What happens in a game, in full. `node` is the index of the node that did it."""

from dataclasses import dataclass, field

from cardproof.ir.program import Argument


@dataclass(frozen=True, slots=True)
class _Located:
    node: int


@dataclass(frozen=True, slots=True)
class Moved(_Located):
    """Each card came from its entry in `sources`. A deal gives one event per card."""

    cards: tuple[int, ...]
    sources: tuple[int, ...]
    target: int


@dataclass(frozen=True, slots=True)
class Shuffled(_Located):
    zone: int
    cards: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Shown(_Located):
    """`viewer` is NONE for everyone."""

    cards: tuple[int, ...]
    viewer: int


@dataclass(frozen=True, slots=True)
class Changed(_Located):
    """A variable of the rules took a new value."""

    slot: int
    value: int


@dataclass(frozen=True, slots=True)
class Marked(_Located):
    step: str
    starts: bool


@dataclass(frozen=True, slots=True)
class Chose(_Located):
    player: int
    offer: int
    arguments: tuple[int, ...]
    # What each of the `arguments` is. A group of cards comes card by card.
    about: tuple[Argument, ...] = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Sealed(_Located):
    """A move made in secret, and None to the others. It comes as an event itself when its action starts."""

    player: int
    move: Chose | None


Event = Moved | Shuffled | Shown | Changed | Marked | Chose | Sealed
