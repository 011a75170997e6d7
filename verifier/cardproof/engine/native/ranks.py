"""Remembers numbers that depend only on the ranks in a group, as fifteens, runs, pairs and kickers do.

Five cards of 52 have 2,598,960 groups but 6,175 ways to be ranked, so such a number is soon a look-up.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import comb

from cardproof.engine.native.assembly import WORD, Function, Value
from cardproof.engine.native.state import State
from cardproof.ir import build as b
from cardproof.ir.expr import FOLDS, NONE, Expr, Op, subexpressions
from cardproof.ir.pack import Pack
from cardproof.syntax import limits

_MOST_ENTRIES, _MOST_CARDS = 1 << 17, 13
_ON_NUMBERS = (Op.CONST, Op.BOUND, Op.MUL, Op.DIV, Op.MOD, Op.NOT, Op.AND, Op.OR, Op.ITE, Op.RANGE)
_ON_GROUPS = (Op.UNION, Op.SUBSETS, Op.SUM, Op.SELECT, Op.GATHER, Op.BEST_GROUP, Op.SPLIT)


def depends_only_on_ranks(e: Expr, group: Expr, pack: Pack) -> bool:
    """Whether the number is the same for any two values of the item `group` that have the same ranks.

    Cards are numbered by rank, so two such groups pair off in order. It is enough, then, that every card
    comes from the group, and is only looked up in tables that go by rank, or compared with another card.
    """
    if e.free != {group} or e.sizes or e.op is Op.BEST or e.high - e.low >= limits.LARGEST_NUMBER:
        return False
    found = subexpressions([e])
    folds = [inner for inner in found if inner.op in FOLDS]
    if any(fold.args[0].has_cards and not fold.args[0].is_group for fold in folds):
        return False
    cards = {fold.data[0] for fold in folds if fold.args[0].has_cards}
    if any(fold.data[0] in cards for fold in folds if not fold.args[0].has_cards):
        return False
    cards |= {fold for fold in folds if fold.op is Op.BEST}
    negated = {b.negate(card) for card in cards}
    return all(inner in negated or _is_blind(inner, cards, negated, pack) for inner in found)


def _is_blind(e: Expr, cards: set[Expr], negated: set[Expr], pack: Pack) -> bool:
    """Whether this one operation tells nothing of a card but its rank and its place among the others."""
    args = set(e.args)
    takes_a_card = not (args.isdisjoint(cards) and args.isdisjoint(negated))
    match e.op:
        case Op.TABLE if e.args[0] in cards:
            entries = zip(pack.orders, e.data[-len(pack) :], strict=True)
            return all(x == y for (rank, x), (next_rank, y) in pairwise(entries) if rank == next_rank)
        case Op.EQ | Op.LE if takes_a_card:
            return args <= {*cards, b.const(NONE)} or args <= negated
        case Op.GROUP:
            return args <= cards
        case Op.HAS:
            return e.args[1] in cards
        case Op.SIZE:
            return e.args[0].is_group
        case Op.BEST:
            return True
        case Op.TABLE | Op.EQ | Op.LE | Op.LINEAR:
            return not takes_a_card
    return e.op in (*_ON_NUMBERS, *_ON_GROUPS) and not takes_a_card


class Rankings:
    """Numbers from 1 the multisets of ranks, the smallest first, by the combinatorial number system."""

    def __init__(self, state: State) -> None:
        self._state, self._orders = state, state.program.setup.pack.orders
        ranks = max(self._orders)
        self._most = max(n for n in range(_MOST_CARDS + 1) if comb(ranks + n, n) < _MOST_ENTRIES)
        # For each size, the first number that it has.
        self._starts = list(accumulate((comb(ranks + n - 1, n) for n in range(self._most + 1)), initial=1))

    def number(self, f: Function, group: Value) -> Value:
        """0 for a group that is too large."""
        table, size = self._state.module.table, f.count_bits(group)
        terms = [comb(order - 1 + place, place + 1) for place in range(self._most) for order in self._orders]
        number, row = f.variable(0), f.variable(0)
        with f.when(size <= self._most):
            f.set(number, f.get(table(self._starts), size))
            with f.each_bit(group) as card:
                f.increase(number, f.get(table(terms), f.get(row) + card))
                f.increase(row, len(self._orders))
        return f.get(number)

    def recall(
        self, e: Expr, name: str, number: Value, most_cards: int, work_out: Callable[[], Value]
    ) -> Value:
        """`e` for a group with that number. Entries count from 1 at its least value: 0 is unknown."""
        f, before_least = number.function, int(e.low) - 1
        bits = next(n for n in (8, 16, 32, WORD) if e.high - before_least < 1 << n - 1)
        entries = self._state.module.shared(name, self._starts[min(most_cards, self._most) + 1], bits)
        entry = f.variable(f.get(entries, number))
        with f.when(f.get(entry).equals(0), is_rare=True):
            f.set(entry, work_out() - before_least)
            f.set(entries, f.select(number, f.get(entry), 0), number)
        return f.get(entry) + before_least
