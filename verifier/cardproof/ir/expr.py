"""Expressions of the IR: pure, total, and all over integers.

True is 1, false is 0 and `none` is -1. Cards, players, zones and members of kinds count from 0.
No expression can fail: lowering guards each partial operation with a branch to a `Fail` node.
So a back end may evaluate any subexpression early, or not at all.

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
Bound = int | float


class Op(Enum):
    CONST = auto()  # data: the value
    LOAD = auto()  # (slot); data: (low, high)
    BOUND = auto()  # data: (binder, low, high); the current item of a SUM, a BEST or a node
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
    SIZE = auto()  # (zone)
    ZONE_OF = auto()  # (card); data: the number of zones. NONE for NONE
    POSITION = auto()  # (card); data: the number of cards. From the top of its pile; 0 in a set or for NONE
    AT = auto()  # (pile, position); data: the number of cards. NONE if there is no such card
    RANGE = auto()  # (low, high), both included; only as the source of a SUM or of a `Binder`
    SUM = auto()  # (source, body); data: (bound, number of cards). The source is a zone, DECK or a RANGE
    BEST = (
        auto()
    )  # (zone, condition, keys...); data: (bound, number of cards). Highest keys, then lowest card
    UNKNOWN = auto()  # (arguments...); data: (name, low, high). Only in the verifier's models

    # Enum hashes the member's name in Python code, which shows in every profile.
    __hash__ = object.__hash__


class Expr:
    """`free` holds the BOUND expressions not bound inside it; `height` is how deeply its folds nest."""

    __slots__ = ("__weakref__", "args", "data", "free", "height", "high", "low", "op")
    op: Op
    args: tuple[Expr, ...]
    data: Any
    low: Bound
    high: Bound
    free: frozenset[Expr]
    height: int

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
        elif op is Op.SUM or op is Op.BEST:
            free, height = free - {data[0]}, height + 1
        expr.free, expr.height = free, height
        _interned[key] = expr
    return expr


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
