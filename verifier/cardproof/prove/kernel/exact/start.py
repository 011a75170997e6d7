"""Reads bounds on single slots and sizes off the facts known at a cut point, so that constants fold."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Bound, Expr, Op


@dataclass(frozen=True)
class Start:
    """The bounds of the positions that execution starts from, by slot and by zone."""

    slots: Sequence[tuple[Bound, Bound]]
    sizes: Sequence[range]


def narrowed(program: ir.Program, facts: Sequence[Expr]) -> Start | None:
    """The bounds that these facts put on single slots and sizes. None if they leave no position."""
    slots = [(slot.low, slot.high) for slot in program.slots]
    sizes: list[tuple[Bound, Bound]] = [(0, program.cards)] * len(program.zones)
    for conjunct in (conjunct for fact in facts for conjunct in b.conjuncts(fact)):
        leaf, low, high = _bounds_from(conjunct)
        if leaf.op in (Op.LOAD, Op.SIZE) and leaf.args[0].is_const:
            bounds, number = slots if leaf.op is Op.LOAD else sizes, leaf.args[0].data
            bounds[number] = max(bounds[number][0], low), min(bounds[number][1], high)
    if any(low > high for low, high in (*slots, *sizes)):
        return None
    return Start(slots, [range(int(low), int(high) + 1) for low, high in sizes])


def _bounds_from(fact: Expr) -> tuple[Expr, Bound, Bound]:
    """An expression, and bounds that the fact puts on it."""
    is_denied = fact.op is Op.NOT
    test = fact.args[0] if is_denied else fact
    if test.op not in (Op.EQ, Op.LE):
        return test, int(not is_denied), int(not is_denied)
    difference = b.subtract(*test.args)
    constant, factors = difference.data if difference.op is Op.LINEAR else (0, (1,))
    if factors not in ((1,), (-1,)) or (is_denied and test.op is Op.EQ):
        return fact, 1, 1
    low, high = (0, 0) if test.op is Op.EQ else (1, INFINITY) if is_denied else (-INFINITY, 0)
    leaf = difference.args[0] if difference.op is Op.LINEAR else difference
    return (
        (leaf, low - constant, high - constant)
        if factors == (1,)
        else (leaf, constant - high, constant - low)
    )
