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

# Shares of fresh plans in which the likings decide between actions, and in which seats play alike.
_BY_LIKING, _ALIKE = 0.4, 0.7
# A draw from 0 to 1 picks the first kind of change that it is below; the rest change a script.
# The deal matters most, so half of all changes go to it.
_CARDS_ONLY, _CARDS_AND_LIKINGS, _LIKING_THROUGHOUT, _LIKING, _HABIT = 0.2, 0.5, 0.58, 0.75, 0.85
# The share of changes to a script that hand the choice back to the likings.
_UNSCRIPTED = 0.4
# Likewise for the deal: a swap, three cards, or else a run, which shifts who is dealt what.
_SWAP, _THREE_CARDS = 0.6, 0.75
# A smaller pack has no room for runs, and a longer run is as good as a fresh shuffle.
_PACK_FOR_RUNS, _LONGEST_RUN = 8, 40
# Genes are drawn from this far beyond each end, then clipped: "always" and "never" are common strategies.
_OVERSHOOT = 0.125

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
        shared[random.random(size) < _BY_LIKING, 0] //= 2 * BIAS_WEIGHT
        is_alike = (random.random((size, 1, 1, 1)) < _ALIKE) & (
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

        if not self.actions or kind < _CARDS_AND_LIKINGS:
            places, shift = self._cycle(random, size)
            rows, turn = np.arange(size)[:, None], np.arange(shift, shift + places.shape[1]) % places.shape[1]
            columns = chapter + self.order + places
            cards = plans[rows, columns]
            if not self.actions or kind < _CARDS_ONLY:
                return Change(columns, cards[:, turn])
            # Each card takes over the liking of the one it replaces, and so is played at the same moment.
            likings = chapter + self.liking + cards
            return Change(
                np.hstack([columns, likings[:, turn]]), np.hstack([cards[:, turn], plans[rows, likings]])
            )
        values = self._extremes(random, (size, 1))
        if kind < _LIKING_THROUGHOUT and chapters > 1:
            return Change(anywhere(self.liking, self.cards) + np.arange(chapters) * self.chapter, values)
        if kind < _LIKING or (kind >= _HABIT and not choices):
            return Change(anywhere(chapter + self.liking, self.cards), values)
        if kind < _HABIT:
            return Change(anywhere(self.bias, self.order), values)
        values[random.random(size) < _UNSCRIPTED] = 0
        return Change(anywhere(chapter + self.script, min(choices, SCRIPT)), values)

    def _cycle(self, random: np.random.Generator, size: int) -> tuple[Columns, int]:
        """Different places in the deck, and how far to rotate their cards: mostly a swap of two."""
        cards, kind = self.cards, random.random()
        first = (random.random((size, 1)) * cards).astype(np.int64)
        if kind < _THREE_CARDS or cards < _PACK_FOR_RUNS:
            length, shift = min(cards, 2 if kind < _SWAP else 3), 1
            strides = 1 + (random.random((size, 1)) * ((cards - 1) // max(1, length - 1))).astype(np.int64)
            return (first + strides * np.arange(length)) % cards, shift
        length = int(random.integers(3, min(cards, _LONGEST_RUN)))
        return (first + np.arange(length)) % cards, int(random.integers(1, length))

    def _extremes(self, random: np.random.Generator, shape: tuple[int, ...]) -> Plans:
        """Random genes, of which a tenth are the least there is and a tenth the greatest."""
        spread = (random.random(shape) * (1 + 2 * _OVERSHOOT) - _OVERSHOOT) * GENE_VALUES
        return np.minimum(np.maximum(spread, 1), GENE_VALUES - 1).astype(np.uint16)
