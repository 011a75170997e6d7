"""The random variables of a formula: the places of shuffled piles, and dice.

Each is read as a slot of its own. They can all be thought of as drawn before the game starts.
"""

from dataclasses import dataclass

from cardproof.check.types import CARD, NUMBER
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op


@dataclass(frozen=True)
class Pool:
    """The cards of one shuffle, after so many `earlier` shuffles and dice. Pools are independent."""

    earlier: int
    cards: frozenset[int]


class Unknowns:
    """A *token* is a card as a zone holds it: a constant, or the unknown for one place of a pool."""

    def __init__(self, cards: int) -> None:
        self.cards = cards
        self.slots: list[ir.Slot] = []
        self.pool_of: dict[Expr, Pool] = {}
        self._places: dict[Pool, tuple[Expr, ...]] = {}
        self._dice: dict[tuple[int, int], Expr] = {}

    def places(self, pool: Pool) -> tuple[Expr, ...]:
        if pool not in self._places:
            self._places[pool] = tuple(self._new(self.cards, is_card=True) for _ in pool.cards)
            self.pool_of |= dict.fromkeys(self._places[pool], pool)
        return self._places[pool]

    def die(self, earlier: int, sides: int) -> Expr:
        if (earlier, sides) not in self._dice:
            self._dice[earlier, sides] = self._new(sides, is_card=False)
        return self._dice[earlier, sides]

    def _new(self, values: int, is_card: bool) -> Expr:
        self.slots.append(ir.Slot("", "", "local", CARD if is_card else NUMBER, 0, values - 1, 0))
        return b.load(b.const(len(self.slots) - 1), 0, values - 1)

    def is_token(self, e: Expr) -> bool:
        return e.is_const or e in self.pool_of

    def differ(self, one: Expr, other: Expr) -> bool:
        """Whether these are sure to be two different cards."""
        if one is other or not (self.is_token(one) and self.is_token(other)):
            return False
        if one in self.pool_of and self.pool_of[one] is self.pool_of.get(other):
            return True
        return self._values(one).isdisjoint(self._values(other))

    def _values(self, token: Expr) -> frozenset[int]:
        return frozenset([token.data]) if token.is_const else self.pool_of[token].cards

    def members(self, group: Expr) -> tuple[Expr, ...] | None:
        """Its tokens, if it is a list of them with none twice."""
        if group.op is not Op.GROUP or not all(map(self.is_token, group.args)):
            return None
        # A group lists no expression twice, and one place of a pool can speak for the others.
        kinds = [*{self.pool_of.get(token, token): token for token in group.args}.values()]
        is_plain = all(self.differ(token, other) for at, token in enumerate(kinds) for other in kinds[:at])
        return group.args if is_plain else None
