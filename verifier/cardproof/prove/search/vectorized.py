"""Works out an expression for many positions at once."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op

Array = NDArray[np.int64]
_OPAQUE = (Op.SUM, Op.BEST, Op.AT, Op.ZONE_OF, Op.POSITION, Op.HAS, Op.WORD, Op.UNKNOWN)


def is_leaf(e: Expr) -> bool:
    """Whether its value has to be read from a position, and cannot be worked out from its parts."""
    return e.op in _OPAQUE or (e.op in (Op.LOAD, Op.SIZE) and (e.args[0].is_const or e.args[0].is_group))


def parts_of(e: Expr) -> list[Expr]:
    """The arguments; for a zone or slot that is picked by an index, also each that it could be."""
    if e.op in (Op.LOAD, Op.SIZE) and not e.args[0].is_group:
        return [e.args[0], *(b.rebuild(e, [b.const(number)]) for number in e.args[0].values)]
    return list(e.args)


def leaves(roots: list[Expr], stops: Callable[[Expr], bool] = is_leaf) -> list[Expr]:
    found: dict[Expr, None] = {}
    seen: set[Expr] = set()
    pending = roots[::-1]
    while pending:
        e = pending.pop()
        if e not in seen:
            seen.add(e)
            if stops(e):
                found[e] = None
            else:
                pending += parts_of(e)[::-1]
    return list(found)


def evaluate(e: Expr, known: dict[Expr, Array]) -> Array:
    """`known` has an array for each leaf, and gains one for each part worked out."""
    if e.is_const:
        return np.array([e.data], dtype=np.int64)
    if e not in known:
        known[e] = np.asarray(_apply(e, [evaluate(part, known) for part in parts_of(e)]), dtype=np.int64)
    return known[e]


def _apply(e: Expr, args: list[Array]) -> object:
    match e.op:
        case Op.LINEAR:
            return sum((factor * arg for factor, arg in zip(e.data[1], args, strict=True)), e.data[0])
        case Op.MUL:
            return args[0] * args[1]
        case Op.DIV | Op.MOD:
            divide = np.floor_divide if e.op is Op.DIV else np.mod
            return np.where(args[1] == 0, 0, divide(args[0], np.where(args[1] == 0, 1, args[1])))
        case Op.EQ:
            return args[0] == args[1]
        case Op.LE:
            return args[0] <= args[1]
        case Op.NOT:
            return 1 - args[0]
        case Op.AND | Op.OR:
            return reduce(np.bitwise_and if e.op is Op.AND else np.bitwise_or, args)
        case Op.ITE:
            return np.where(args[0], args[1], args[2])
        case Op.TABLE:
            return np.take(np.array(e.data), args[0] - int(e.args[0].low), mode="clip")
        case Op.LOAD | Op.SIZE:
            return np.select([args[0] == number for number in e.args[0].values], args[1:])
    raise NotImplementedError(e.op)
