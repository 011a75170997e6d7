"""Finds out whether formulas stay the same when whole suits change places. In doubt, they do not.

Each formula gets a normal form, once as it is and once with two suits swapped. Equal forms mean equal values.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions
from cardproof.ir.pack import Pack

# The number of their permutations must fit a word.
_MOST_SUITS = 16


class _Unsure(Exception):
    pass


def interchangeable_suits(
    formulas: Sequence[Expr], places: Collection[Expr], pool: Collection[int], pack: Pack
) -> list[list[int]]:
    """The cards of the pool by suit, each list a constant distance from the first. Empty if suits differ."""
    by_suit = defaultdict(list)
    for card in sorted(pool):
        by_suit[pack.faces[card].suit].append(card)
    suits = [cards for suit, cards in by_suit.items() if suit is not None]
    if len(suits) > _MOST_SUITS or len({tuple(card - cards[0] for card in cards) for cards in suits}) != 1:
        return []
    try:
        forms = _Forms(formulas, places, len(pack))
        plain = forms.of({})
        # Swaps of neighbours make up every other permutation.
        for one, other in pairwise(suits):
            if forms.of(dict(zip([*one, *other], [*other, *one], strict=True))) != plain:
                return []
    except _Unsure:
        return []
    return suits


class _Forms:
    def __init__(self, formulas: Sequence[Expr], places: Collection[Expr], cards: int) -> None:
        self._formulas, self._pack = formulas, range(cards)
        folds = [e for e in subexpressions(formulas) if e.op in FOLDS]
        self._cards = {*places, *(fold.data[0] for fold in folds if fold.args[0].has_cards)}
        if any(fold.data[0] in self._cards for fold in folds if not fold.args[0].has_cards):
            raise _Unsure
        # Ties for the best group fall in pack order, but its first key is the same whichever wins.
        self._first_keys = {
            b.substitute(fold.args[2], {fold.data[0]: fold}): fold
            for fold in folds
            if fold.op is Op.BEST_GROUP and len(fold.args) > 2
        }
        self._numbers: dict[Hashable, int] = {}

    def of(self, swap: Mapping[int, int]) -> list[int]:
        self._swap = swap
        self._number = cache(lambda e: self._numbers.setdefault(self._form(e), len(self._numbers)))
        return [*map(self._number, self._formulas)]

    def _card(self, e: Expr) -> Hashable:
        if not (e.is_const or e in self._cards):
            raise _Unsure
        return self._swap.get(e.data, e.data) if e.is_const else e

    def _column(self, e: Expr) -> tuple[int, ...] | None:
        """For a table about a card, the entry of each card."""
        if e.op is not Op.TABLE or e.args[0] not in self._cards or e.args[0].values != self._pack:
            return None
        return tuple(e.data[self._swap.get(card, card)] for card in self._pack)

    def _form(self, e: Expr) -> Hashable:
        if e in self._cards:
            raise _Unsure
        if best := self._first_keys.get(e):
            return Op.BEST_GROUP, best.data, *map(self._number, best.args[:3])
        match e.op:
            case Op.TABLE if column := self._column(e):
                return e.op, column, e.args[0]
            case Op.EQ if not self._cards.isdisjoint(e.args):
                return e.op, frozenset(map(self._card, e.args))
            case Op.EQ if (column := self._column(e.args[0])) and column == self._column(e.args[1]):
                # Only which cards share an entry matters, as for two cards of one suit.
                return e.op, tuple(map(column.index, column)), frozenset(arg.args[0] for arg in e.args)
            case Op.GROUP:
                return e.op, frozenset(map(self._card, e.args))
            case Op.HAS:
                return e.op, self._number(e.args[0]), self._card(e.args[1])
            case Op.AND | Op.OR | Op.UNION:
                return e.op, frozenset(map(self._number, e.args))
            case Op.LINEAR:
                terms = Counter(zip(e.data[1], map(self._number, e.args), strict=True))
                return e.op, e.data[0], frozenset(terms.items())
            case Op.CONST | Op.LOAD | Op.BOUND:
                return e
            case Op.MUL | Op.DIV | Op.MOD | Op.EQ | Op.LE | Op.NOT | Op.ITE | Op.TABLE | Op.RANGE:
                return e.op, e.data, e.args[0].low, *map(self._number, e.args)
            case Op.SIZE | Op.SUBSETS | Op.SUM | Op.SELECT | Op.GATHER:
                return e.op, e.data, *map(self._number, e.args)
            case Op.BEST | Op.BEST_GROUP | Op.SPLIT | Op.WORD | Op.STORED:
                raise _Unsure
            case Op.ZONE_OF | Op.POSITION | Op.AT | Op.UNKNOWN:
                raise _Unsure
            case _:
                assert_never(e.op)
