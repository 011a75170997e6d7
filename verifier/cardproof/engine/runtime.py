"""The functions that generated Python calls."""

from functools import lru_cache

from cardproof.ir.expr import NONE
from cardproof.syntax import limits


class TooMany(Exception):
    """More numbers or moves than any player could go through."""


@lru_cache(maxsize=1 << 14)
def bits(mask: int) -> tuple[int, ...]:
    cards = []
    while mask:
        low = mask & -mask
        cards.append(low.bit_length() - 1)
        mask ^= low
    return tuple(cards)


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def numbers(low: int, high: int) -> range:
    if high - low >= limits.MOVES_ON_OFFER:
        raise TooMany
    return range(low, high + 1)


def position(piles: list[list[int] | None], zone_of: list[int], card: int) -> int:
    pile = piles[zone_of[card]] if card != NONE else None
    return pile.index(card) if pile else 0


def card_at(pile: list[int] | None, index: int) -> int:
    return pile[index] if pile and 0 <= index < len(pile) else NONE
