"""The functions that generated Python calls."""

from dataclasses import dataclass

from cardproof.ir.expr import NONE
from cardproof.syntax import limits


class TooMany(Exception):
    """More numbers or moves than any player could go through."""


@dataclass
class TooManyMoves(TooMany):
    limit: int = limits.MOVES_LISTED


class TooManyGroups(TooMany):
    """More groups of cards than can be tried in good time."""


def mask_of(flags: bytearray) -> int:
    """From a digit for each bit, lowest first. Setting bits one by one would take quadratic time."""
    return int(flags[::-1] or b"0", 2)


class _Bits(dict[int, tuple[int, ...]]):
    """The numbers of the bits that are set in each mask, lowest first. A subscript is quicker than a call."""

    def __missing__(self, mask: int) -> tuple[int, ...]:
        found = tuple([bit for bit, digit in enumerate(bin(mask)[:1:-1]) if digit == "1"])
        if len(self) >= _MOST_MASKS:
            self.clear()
        if mask.bit_length() <= limits.PACK_CARDS:
            self[mask] = found
        return found


_MOST_MASKS = 1 << 16
BITS = _Bits()


@dataclass
class _Tally:
    count: int = 0


# The loops begun inside two others, which is where costly rules spend their time. Searches budget by it.
DEEP_LOOPS = _Tally()


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def numbers(low: int, high: int, step: int = 1) -> range:
    """The multiples of `step`."""
    if high - low >= limits.RANGE_NUMBERS:
        raise TooMany
    return range(low + -low % step, high + 1, step)


def position(piles: list[list[int] | None], zone_of: list[int], card: int) -> int:
    pile = piles[zone_of[card]] if card != NONE else None
    return pile.index(card) if pile else 0


def card_at(pile: list[int] | None, index: int) -> int:
    return pile[index] if pile and 0 <= index < len(pile) else NONE
