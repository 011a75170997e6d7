"""What happens in a game, in full. `node` is the index of the node that did it."""

from dataclasses import dataclass, field

from cardproof.ir import program as ir
from cardproof.ir.expr import NONE


@dataclass(frozen=True, slots=True)
class _Located:
    node: int


@dataclass(frozen=True, slots=True)
class Moved(_Located):
    """Each card came from its entry in `sources`. A deal gives one event per card."""

    cards: tuple[int, ...]
    sources: tuple[int, ...]
    target: int
    # The rest is only in a move as one seat sees it, which has one source. Where in that pile each card lay:
    places: tuple[int, ...] = ()
    # Whether they come to lie in the order of `cards`; and whether among those of the move before.
    is_in_order: bool = True
    joins: bool = False


def goes_under(program: ir.Program, event: Moved) -> bool:
    node = program.nodes[event.node]
    return node.under if isinstance(node, ir.MoveCard | ir.MoveAll) else True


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
class Told(_Located):
    """With a `zone`, there is a value for each of its cards: a pile's from the top, and a set's sorted.

    The `key` then has the value that each card of the pack would give. `listener` is NONE for everyone.
    """

    listener: int
    values: tuple[int, ...]
    zone: int = NONE
    key: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Opened(_Located):
    """From now on, just these `seats` can see the zone or the slot with this number."""

    is_zone: bool
    number: int
    seats: tuple[int, ...]

    def place(self, program: ir.Program) -> ir.Zone | ir.Slot:
        return program.zones[self.number] if self.is_zone else program.slots[self.number]


@dataclass(frozen=True, slots=True)
class Spotted(_Located):
    """Only in a game as one seat sees it: these cards are seen in the zone, in a pile at these places."""

    zone: int
    cards: tuple[int, ...]
    places: tuple[int, ...]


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
    about: tuple[ir.Argument, ...] = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Sealed(_Located):
    """A move made in secret, and None to the others. It comes as an event itself when its action starts."""

    player: int
    move: Chose | None


Event = Moved | Shuffled | Shown | Told | Opened | Spotted | Changed | Marked | Chose | Sealed
