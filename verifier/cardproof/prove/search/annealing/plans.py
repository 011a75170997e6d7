"""A plan settles every shuffle and every move of a game, in a way that small changes disturb little.

It is a row of 16-bit genes. Each seat has a `bias` for each action, and a `pick` among moves without cards.
Each shuffle starts a new chapter, with an `order` of the deck, a `liking` for each card, and a `script`
whose entries, unless 0, overrule the liking at one choice each. After the last chapter comes the first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cardproof.ir import program as ir

GENE_BITS = 16
GENE_VALUES = 1 << GENE_BITS
CHAPTERS = 8
SCRIPT = 128
# A move's appeal is BIAS_WEIGHT times its bias, plus the mean liking of its arguments or else INDIFFERENT.
BIAS_WEIGHT = 4
INDIFFERENT = GENE_VALUES // 2

Plans = NDArray[np.uint16]
Columns = NDArray[np.int64]


@dataclass(frozen=True)
class Change:
    """For each plan, some of its genes and their new values."""

    columns: Columns
    values: Plans


class Genes:
    """Where each gene lies. `order`, `liking` and `script` are those of the first chapter."""

    def __init__(self, program: ir.Program) -> None:
        offers = (offer for node in program.nodes if isinstance(node, ir.Choose) for offer in node.offers)
        self.actions = list(dict.fromkeys(offer.action for offer in offers))
        self.cards, self.players = program.cards, program.players
        self.bias, self.pick = 0, self.players * len(self.actions)
        self.order = 2 * self.pick
        self.liking, self.script = self.order + self.cards, self.order + 2 * self.cards
        self.chapter = 2 * self.cards + SCRIPT
        self.count = self.order + CHAPTERS * self.chapter

    def randomize(self, plans: Plans, random: np.random.Generator, is_memoryless: bool) -> None:
        """A plan without a memory has one chapter and no script, so it does again what it did before."""
        size = len(plans)
        habits, shared = (self._extremes(random, (size, 2, n, len(self.actions))) for n in (self.players, 1))
        # At some tables the likings decide between actions. At most, all seats or all but one play alike.
        shared[random.random(size) < 0.4, 0] //= 2 * BIAS_WEIGHT
        is_alike = (random.random((size, 1, 1, 1)) < 0.7) & (
            np.arange(self.players)[:, None] != random.integers(2 * self.players, size=(size, 1, 1, 1))
        )
        habits = np.where(is_alike, shared, habits)
        plans[:, : self.order] = habits.reshape(size, -1)
        for chapter in range(1 if is_memoryless else CHAPTERS):
            genes = plans[:, chapter * self.chapter :]
            genes[:, self.order : self.liking] = random.random((size, self.cards)).argsort()
            genes[:, self.liking : self.script] = random.integers(GENE_VALUES, size=(size, self.cards))
            genes[::2, self.liking : self.script] = plans[::2, self.liking : self.script]
            genes[:, self.script : self.script + SCRIPT] = 0
            if not is_memoryless:
                genes[3::4, self.script : self.script + SCRIPT] = random.integers(
                    GENE_VALUES, size=(len(genes[3::4]), SCRIPT)
                )

    def change(self, plans: Plans, random: np.random.Generator, chapters: int, choices: int) -> Change:
        """One small change to each plan, all of a kind, within so many chapters and entries of a script."""
        size, kind = len(plans), random.random()
        chapter = (random.random((size, 1)) * chapters).astype(np.int64) * self.chapter

        def anywhere(first: int | Columns, count: int) -> Columns:
            return first + (random.random((size, 1)) * count).astype(np.int64)

        if not self.actions or kind < 0.5:
            places, shift = self._cycle(random, size)
            rows, turn = np.arange(size)[:, None], np.arange(shift, shift + places.shape[1]) % places.shape[1]
            columns = chapter + self.order + places
            cards = plans[rows, columns]
            if not self.actions or kind < 0.2:
                return Change(columns, cards[:, turn])
            # Each card takes over the liking of the one it replaces, and so is played at the same moment.
            likings = chapter + self.liking + cards
            return Change(
                np.hstack([columns, likings[:, turn]]), np.hstack([cards[:, turn], plans[rows, likings]])
            )
        values = self._extremes(random, (size, 1))
        if kind < 0.58 and chapters > 1:
            return Change(anywhere(self.liking, self.cards) + np.arange(chapters) * self.chapter, values)
        if kind < 0.75 or (kind >= 0.85 and not choices):
            return Change(anywhere(chapter + self.liking, self.cards), values)
        if kind < 0.85:
            return Change(anywhere(self.bias, self.order), values)
        values[random.random(size) < 0.4] = 0
        return Change(anywhere(chapter + self.script, min(choices, SCRIPT)), values)

    def _cycle(self, random: np.random.Generator, size: int) -> tuple[Columns, int]:
        """Different places in the deck, and how far to rotate their cards: mostly a swap of two."""
        cards, kind = self.cards, random.random()
        first = (random.random((size, 1)) * cards).astype(np.int64)
        if kind < 0.75 or cards < 8:
            length, shift = min(cards, 2 if kind < 0.6 else 3), 1
            strides = 1 + (random.random((size, 1)) * ((cards - 1) // max(1, length - 1))).astype(np.int64)
            return (first + strides * np.arange(length)) % cards, shift
        length = int(random.integers(3, min(cards, 40)))
        return (first + np.arange(length)) % cards, int(random.integers(1, length))

    def _extremes(self, random: np.random.Generator, shape: tuple[int, ...]) -> Plans:
        """Random genes, of which a tenth are the least there is and a tenth the greatest."""
        spread = (random.random(shape) * 1.25 - 0.125) * GENE_VALUES
        return np.minimum(np.maximum(spread, 1), GENE_VALUES - 1).astype(np.uint16)
