"""How cards are written: `10H`, and the other ways that people type it."""

from collections.abc import Iterable
from dataclasses import dataclass

_SIGNS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0f")


@dataclass(frozen=True)
class Face:
    """What is printed on a card: positions in the kinds `rank` and `suit`. A joker has no suit."""

    rank: int
    suit: int | None


class Spelling:
    def __init__(self, rank_symbols: Iterable[str], suit_symbols: Iterable[str]) -> None:
        self._ranks, self._suits = tuple(rank_symbols), tuple(suit_symbols)
        faces = [Face(r, s) for r in range(len(self._ranks)) for s in [*range(len(self._suits)), None]]
        self._faces: dict[str, Face] = {}
        # Looser spellings go in first, so that they never displace an exact one.
        for face in faces:
            rank = self._ranks[face.rank]
            suit = "" if face.suit is None else self._suits[face.suit]
            for symbol in (rank, "T") if rank == "10" else (rank,):
                self._faces[plain(suit + symbol)] = self._faces[plain(symbol + suit)] = face
        self._faces.update((plain(self.write(face)), face) for face in faces)

    def write(self, face: Face) -> str:
        return self._ranks[face.rank] + ("" if face.suit is None else self._suits[face.suit])

    def read(self, text: str) -> Face | None:
        return self._faces.get(plain(text))


def plain(text: str) -> str:
    """What the spellings of one symbol have in common."""
    return text.translate(_SIGNS).upper()
