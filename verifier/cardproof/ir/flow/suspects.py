"""What the analysis could not rule out."""

from dataclasses import dataclass
from enum import Enum, auto

from cardproof.syntax.diagnostics import Span


class Channel(Enum):
    """What may differ between the two games."""

    VARIABLE = auto()
    BRANCH = auto()
    MOVER = auto()
    MOVES = auto()
    DRAW = auto()
    # Which cards move, how many, or from where to where.
    CARDS = auto()
    # Which cards come into sight, or in which order.
    FACES = auto()
    LISTENER = auto()
    # The analysis gave up.
    TOO_LARGE = auto()


@dataclass(frozen=True)
class Suspect:
    """`name` is that of the variable, the action or the zone."""

    span: Span
    channel: Channel
    name: str = ""
