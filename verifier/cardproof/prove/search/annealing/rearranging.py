"""Changes to a deal that keep what a long game has built, such as a chain of cards that follow on.

A swap of two cards breaks a chain where it is made, and all play after that is lost. So the places in the
deal are taken in the order in which play uses them, the unused last, like the stops of a tour. A stretch of
their cards is reversed or rotated, as in 2-opt and Or-opt, and each card is liked by how soon it is due.
"""

import numpy as np

from cardproof.prove.search.annealing.plans import GENE_VALUES, Change, Columns, Genes, Plans
from cardproof.prove.search.annealing.trials import Steered

# A draw from 0 to 1 picks the first kind of change that it is below; the rest swap two cards.
_INSERTION, _REVERSAL, _ROTATION = 0.4, 0.65, 0.8
# The share of changes that reach to where the game has got, and so may let it go on.
_AT_THE_END = 0.5


class Tour:
    """The order in which a game moves the cards of its last deal."""

    def __init__(self, genes: Genes, plan: Plans, game: Steered, chapters: int) -> None:
        shuffles, dealt, used = 0, game.machine.zone_of[:], dict[int, None]()
        for _ in game:
            zones = game.machine.zone_of
            if len(game.shuffles) > shuffles:
                shuffles, dealt, used = len(game.shuffles), zones[:], {}
            used.update((card, None) for card in range(genes.cards) if zones[card] != dealt[card])
        chapter = max(0, shuffles - 1) % chapters * genes.chapter
        self._order, self._liking = chapter + genes.order, chapter + genes.liking
        places = plan[self._order : self._liking].argsort()
        self._used, self._unused = places[list(used)], np.delete(places, list(used))

    def change(self, plans: Plans, random: np.random.Generator) -> Change:
        """One for each of the plans, which are copies of the one that was played."""
        columns = self._order + np.concatenate([self._used, random.permutation(self._unused)])
        cards = np.take_along_axis(plans[:, columns], self._stretches(random, len(plans), len(columns)), 1)
        likings = np.linspace(GENE_VALUES - 1, 1, len(columns)).astype(np.uint16)
        return Change(
            np.hstack([np.broadcast_to(columns, cards.shape), self._liking + cards.astype(np.int64)]),
            np.hstack([cards, np.broadcast_to(likings, cards.shape)]),
        )

    def _stretches(self, random: np.random.Generator, size: int, length: int) -> Columns:
        """Rows that count up, but for one stretch. All are of a kind."""
        index, kind = np.arange(length), random.random()
        is_among_used = _INSERTION <= kind < _ROTATION
        end = min(max(0, len(self._used) - is_among_used), length - 1)
        one = random.integers(end + 1, size=(size, 1))
        other = random.integers(end + 1 if is_among_used else length, size=(size, 1))
        if kind >= _INSERTION:
            one[random.random(size) < _AT_THE_END] = end
        first, last = np.minimum(one, other), np.maximum(one, other)
        mirrored = first + last - index
        if kind >= _ROTATION:
            return np.where((index == first) | (index == last), mirrored, index)
        shift = random.integers(length, size=(size, 1)) if is_among_used else -1
        rotated = first + (index - first + shift) % (last - first + 1)
        moved = mirrored if is_among_used and kind < _REVERSAL else rotated
        return np.where((first <= index) & (index <= last), moved, index)
