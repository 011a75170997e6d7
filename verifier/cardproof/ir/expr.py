"""Expressions of the IR: pure, total, and all over integers.

True is 1, false is 0 and `none` is -1. Cards, players, zones and members of kinds count from 0.
No expression can fail: lowering guards each partial operation with a branch to a `Fail` node.
So a back end may evaluate any subexpression early, or not at all.

A group is a set of cards: a bit mask over the pack, which only the operations on groups take apart.
A source is what a fold or a `Binder` goes through: a zone, DECK or a group, whose items are cards, lowest
first; a RANGE, whose items are numbers; SUBSETS or a SPLIT, whose items are groups.

Equal expressions are one object, and each knows the least and greatest value it can take.
Build them with `cardproof.ir.build`, which simplifies.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any
from weakref import WeakValueDictionary

from cardproof.ir import effort

NONE = -1
DECK = -1  # as a zone: all cards, wherever they are
INFINITY = math.inf
WORD_BITS = 62  # cards in each slot of a stored group
Bound = int | float
# The fewest and the most cards in a group.
Sizes = tuple[int, int]


class Op(Enum):
    CONST = auto()  # data: the value
    LOAD = auto()  # (slot); data: (low, high)
    BOUND = auto()  # data: (binder, low, high), then its sizes if a group; the item of a fold or a node
    LINEAR = auto()  # (terms...); data: (constant, coefficients)
    MUL = auto()
    DIV = auto()  # rounds down; x / 0 is 0
    MOD = auto()  # has the sign of the divisor; x mod 0 is 0
    EQ = auto()
    LE = auto()
    NOT = auto()
    AND = auto()  # any number of arguments
    OR = auto()
    ITE = auto()  # (condition, then, otherwise)
    TABLE = auto()  # (index); data: the entries for index.low up to index.high
    SIZE = auto()  # (zone or group)
    ZONE_OF = auto()  # (card); data: the number of zones. NONE for NONE
    POSITION = auto()  # (card); data: the number of cards. From the top of its pile; 0 in a set or for NONE
    AT = auto()  # (pile, position); data: the number of cards. NONE if there is no such card
    RANGE = auto()  # (low, high), both included; only as the source of a SUM, a GATHER or a `Binder`
    GROUP = auto()  # (cards...); data: the number of cards. The group of these; NONE adds nothing
    UNION = auto()  # (groups...); data: the number of cards
    HAS = auto()  # (group, card); false for NONE
    WORD = auto()  # (group); data: (n, number of cards). A number, to store: the nth run of WORD_BITS cards
    STORED = auto()  # (words...); data: (number of cards, sizes). The group whose WORDs these are
    # (group, least, most); data: the number of cards. Only as a source: by size, then lowest cards first.
    SUBSETS = auto()
    # The folds. Each has the data (bound, number of cards), and its item is bound in all but its source.
    SUM = auto()  # (source, body)
    BEST = auto()  # (source of cards, condition, keys...). Highest keys, then lowest card; or NONE
    SELECT = auto()  # (source of cards, condition). The group of those that meet it
    GATHER = auto()  # (source, group). The union of that group over all items
    BEST_GROUP = auto()  # (source of groups, condition, keys...). Highest keys, then first; or no cards
    # (SUBSETS, condition, key); only as a source. Disjoint, non-empty subsets that meet the condition, with
    # the greatest total of keys, by their lowest cards. Of equal totals: the lowest card not yet settled is
    # in the earliest subset that still allows that total, and is left over only if there is none.
    SPLIT = auto()
    UNKNOWN = auto()  # (arguments...); data: (name, low, high). Only in the verifier's models

    # Enum hashes the member's name in Python code, which shows in every profile.
    __hash__ = object.__hash__


FOLDS = frozenset({Op.SUM, Op.BEST, Op.SELECT, Op.GATHER, Op.BEST_GROUP, Op.SPLIT})
SOURCES_OF_GROUPS = frozenset({Op.SUBSETS, Op.SPLIT})


class Expr:
    """`free` holds the BOUND expressions not bound inside it; `height` is how deeply its folds nest.

    Only a group, or a source of groups, has `sizes`. Its `low` and `high` are 0 and INFINITY.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "height", "high", "low", "op", "sizes")
    op: Op
    args: tuple[Expr, ...]
    data: Any
    low: Bound
    high: Bound
    free: frozenset[Expr]
    height: int
    sizes: Sizes | None

    @property
    def is_group(self) -> bool:
        return self.sizes is not None and self.op not in SOURCES_OF_GROUPS

    @property
    def is_zone(self) -> bool:
        """Of a source: whether going through it looks at where cards lie."""
        return self.sizes is None and self.op is not Op.RANGE and not (self.is_const and self.data == DECK)

    @property
    def has_cards(self) -> bool:
        """Of a source: whether its items are cards."""
        return self.op is not Op.RANGE and self.op not in SOURCES_OF_GROUPS

    @property
    def is_const(self) -> bool:
        return self.op is Op.CONST

    @property
    def is_truth(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def values(self) -> range:
        """Every value it can take. Only for expressions with finite bounds."""
        return range(int(self.low), int(self.high) + 1)

    def __repr__(self) -> str:
        parts = map(repr, self.args if self.data is None else (self.data, *self.args))
        return str(self.data) if self.is_const else f"{self.op.name}({', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return intern, (self.op, self.args, self.data, self.low, self.high)


_interned: WeakValueDictionary[tuple[Op, tuple[Expr, ...], Any, Bound, Bound], Expr] = WeakValueDictionary()
_CLOSED: frozenset[Expr] = frozenset()


def intern(op: Op, args: tuple[Expr, ...], data: Any, low: Bound, high: Bound) -> Expr:
    effort.spend(4 + len(args) + (len(data) // 4 if op is Op.TABLE else 0))
    # With the bounds in the key, one made with wrong bounds is never handed to anyone else.
    key = op, args, data, low, high
    expr = _interned.get(key)
    if expr is None:
        expr = Expr()
        expr.op, expr.args, expr.data, expr.low, expr.high = op, args, data, low, high
        free, height = _CLOSED, 0
        for arg in args:
            if arg.free:
                free = free | arg.free
            if arg.height > height:
                height = arg.height
        if op is Op.BOUND:
            free = frozenset([expr])
        elif op in FOLDS:
            free, height = (free - {data[0]}) | args[0].free, height + 1
        expr.free, expr.height = free, height
        expr.sizes = _sizes(op, args, data) if high == INFINITY else None
        _interned[key] = expr
    return expr


def sizes_of(source: Expr, cards: int) -> Sizes:
    """Of a zone or of DECK as well as of a group."""
    return source.sizes or (0, cards)


def _sizes(op: Op, args: tuple[Expr, ...], data: Any) -> Sizes | None:
    match op:
        case Op.BOUND:
            return data[3:] or None
        case Op.ITE if args[1].sizes and args[2].sizes:
            return min(args[1].sizes[0], args[2].sizes[0]), max(args[1].sizes[1], args[2].sizes[1])
        case Op.GROUP:
            return int(any(card.low > NONE for card in args)), min(len(args), data)
        case Op.UNION:
            fewest, most = zip(*(sizes_of(group, data) for group in args), strict=True)
            return max(fewest), min(sum(most), data)
        case Op.STORED:
            return data[1][0], data[1][1]
        case Op.SUBSETS:
            # Where there can be no subset, any sizes are true of them all.
            least = int(min(max(args[1].low, 0), data))
            return least, int(max(least, min(args[2].high, sizes_of(args[0], data)[1])))
        case Op.SPLIT:
            least, largest = sizes_of(args[0], data[1])
            return max(least, 1), max(largest, 1)
        case Op.SELECT | Op.BEST_GROUP:
            return 0, sizes_of(args[0], data[1])[1]
        case Op.GATHER:
            # What is gathered from subsets themselves lies within the group that they are subsets of.
            source = args[0].args[0] if args[0].op is Op.SPLIT else args[0]
            is_within = source.op is Op.SUBSETS and args[1] is data[0]
            return 0, sizes_of(source.args[0], data[1])[1] if is_within else data[1]
    return None


def subexpressions(
    roots: Iterable[Expr], seen: set[Expr] | None = None, is_leaf: Callable[[Expr], bool] | None = None
) -> list[Expr]:
    """Each expression under `roots` once, after its arguments. Skips and extends `seen`."""
    seen = set() if seen is None else seen
    order: list[Expr] = []
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        expr, is_expanded = pending.pop()
        if is_expanded:
            order.append(expr)
        elif expr not in seen:
            seen.add(expr)
            pending.append((expr, True))
            if is_leaf is None or not is_leaf(expr):
                pending += [(arg, False) for arg in reversed(expr.args) if arg not in seen]
    effort.spend(len(order))
    return order
