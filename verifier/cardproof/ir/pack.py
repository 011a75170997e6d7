"""The cards in play. A card is its position here: by rank from low to high, then by suit, then by copy."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from cardproof.check.faces import Face, Spelling
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error


@dataclass(frozen=True)
class Pack:
    faces: tuple[Face, ...]
    # The place of each card's rank in the pack's listing, from 1.
    orders: tuple[int, ...]
    spelling: Spelling

    def __len__(self) -> int:
        return len(self.faces)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """How each card is written. Copies have the same name."""
        return tuple(map(self.spelling.write, self.faces))

    @cached_property
    def exact_names(self) -> tuple[str, ...]:
        """The same with copies told apart by number: `9H#2`."""
        copies = Counter(self.names)
        return tuple(
            f"{name}#{card - self.names.index(name) + 1}" if copies[name] > 1 else name
            for card, name in enumerate(self.names)
        )

    def copies_of(self, text: str) -> list[int]:
        """The cards that `text` names, in any accepted spelling. Empty if it names none."""
        wanted = self.spelling.read(text)
        return [card for card, face in enumerate(self.faces) if face == wanted]


def build_pack(ruleset: Ruleset, used: tree.PackInPlay) -> Pack:
    ranks, suits = ruleset.kinds["rank"].members, ruleset.kinds["suit"].members
    copies: Counter[Face] = Counter()
    orders: dict[int, int] = {}
    for part in ruleset.packs[used.pack.text].parts:
        listed = [ranks.index(name.text) for name in part.ranks]
        part_suits: list[int | None] = [suits.index(name.text) for name in part.suits or ()] or [None]
        for rank in range(listed[0], listed[1] + 1) if part.is_range else listed:
            orders.setdefault(rank, len(orders) + 1)
            for suit in range(len(suits)) if part.suits is None else part_suits:
                copies[Face(rank, suit)] += part.copies * used.copies
        if not 1 <= copies.total() <= limits.PACK_CARDS:
            title = f"this pack has {'too many' if copies.total() else 'no'} cards"
            raise error(Code.LIMIT, title, used.pack.span, f"a pack has 1 to {limits.PACK_CARDS}")
    faces = sorted(copies.elements(), key=lambda f: (orders[f.rank], -1 if f.suit is None else f.suit))
    for face in copies:
        name = ruleset.spelling.write(face)
        if ruleset.spelling.read(name) != face:
            hint = "choose symbols that cannot be mistaken for each other"
            raise error(Code.CARD, f"`{name}` could be two different cards", used.pack.span, hint)
    return Pack(tuple(faces), tuple(orders[face.rank] for face in faces), ruleset.spelling)
