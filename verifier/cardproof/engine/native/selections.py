"""Writes native code for the mask of those cards that meet a condition."""

from __future__ import annotations

from functools import partial, reduce
from operator import and_, or_
from typing import TYPE_CHECKING, assert_never

from cardproof.engine.native.assembly import Value
from cardproof.ir import build as b
from cardproof.ir import masks
from cardproof.ir.expr import Expr, Op

if TYPE_CHECKING:
    from cardproof.engine.native.expressions import ExpressionWriter


def selected(writer: ExpressionWriter, source: Expr, item: Expr, condition: Expr) -> Value:
    """The mask of those cards of the source that meet the condition."""
    parts = b.conjuncts(condition)
    for part in parts if writer.shapes(source) == {True} else ():
        if count := count_from_top(item, part):
            others = b.and_(*(other for other in parts if other is not part))
            return among(writer, _top_cards(writer, source, count), item, others)
    return among(writer, writer.cards_of(source), item, condition)


def _top_cards(writer: ExpressionWriter, source: Expr, count: Expr) -> Value:
    f, state, pile = writer.f, writer.state, writer.pile(source)
    cards = f.variable(0, state.mask_bits)
    with f.each_below(f.extreme("min", writer.word(count), state.height(f, pile))) as index:
        f.set(cards, f.get(cards) | state.bit(f, state.card_at(f, pile, index)))
    return f.get(cards)


def among(writer: ExpressionWriter, cards: Value, item: Expr, condition: Expr) -> Value:
    """The mask of those `cards` that meet the condition."""
    if condition is b.TRUE:
        return cards
    return _narrow(writer, cards, masks.plan_mask(item, condition, writer.state.cards))


def _narrow(writer: ExpressionWriter, cards: Value, plan: masks.Mask) -> Value:
    """Each part looks only at the cards still in doubt, which keeps card-by-card tests few."""
    f = writer.f
    match plan:
        case masks.Fixed() | masks.InZone() | masks.Lookup():
            return cards & _direct(writer, plan)
        case masks.Either() | masks.Combined() if is_direct(plan):
            return cards & _direct(writer, plan)
        case masks.Either():
            chosen = _all_if(writer, plan.condition)
            return _narrow(writer, cards & chosen, plan.then) | _narrow(
                writer, cards & ~chosen, plan.otherwise
            )
        case masks.Combined("not", (part,)):
            return cards ^ _narrow(writer, cards, part)
        case masks.Combined():
            parts = sorted(plan.parts, key=is_direct, reverse=True)
            if plan.operator == "and":
                return reduce(partial(_narrow, writer), parts, cards)
            return cards ^ reduce(lambda left, part: left ^ _narrow(writer, left, part), parts, cards)
        case masks.EachCard() if rivals := _rivals(writer, plan):
            (zone, body), other = plan.condition.args[0].args, plan.condition.args[0].data[0]
            left = f.variable(cards, cards.bits)
            with writer.each(other, writer.cards_of(zone), [body], writer.most_cards(zone)):
                f.set(left, f.get(left) & ~_direct(writer, rivals))
            return f.get(left)
        case masks.EachCard():
            found = f.variable(0, cards.bits)
            with writer.each(plan.item, cards, [plan.condition]) as card:
                f.set(found, f.get(found) | f.resize(writer.truth(plan.condition), cards.bits) << card)
            return f.get(found)
        case _:
            assert_never(plan)


def _rivals(writer: ExpressionWriter, plan: masks.EachCard) -> masks.Mask | None:
    """For "no card of that zone is related to this one": the cards that one card there rules out.

    Going through that zone instead needs one loop where there would be two.
    """
    test = plan.condition
    if test.op is not Op.LE or test.args[1] is not b.ZERO or test.args[0].op is not Op.SUM:
        return None
    zone, body = test.args[0].args
    if not zone.has_cards or plan.item in zone.free or not body.is_truth:
        return None
    rivals = masks.plan_mask(plan.item, body, writer.state.cards)
    return rivals if is_direct(rivals) else None


def _direct(writer: ExpressionWriter, plan: masks.Mask) -> Value:
    """Bits beyond the pack mean nothing."""
    f = writer.f
    match plan:
        case masks.Fixed():
            return writer.mask(-1 if plan.mask == writer.state.everything else plan.mask)
        case masks.InZone():
            return writer.cards_of(plan.zone)
        case masks.Lookup():
            index, last = writer.word(plan.index), plan.first + len(plan.masks) - 1
            if plan.index.low < plan.first or plan.index.high > last:
                index = f.clamp(index, plan.first, last)
            return f.get(writer.state.module.table(plan.masks, writer.state.mask_bits), index - plan.first)
        case masks.Either():
            return f.select(
                writer.truth(plan.condition), _direct(writer, plan.then), _direct(writer, plan.otherwise)
            )
        case masks.Combined("not", (part,)):
            return ~_direct(writer, part)
        case masks.Combined():
            return reduce(and_ if plan.operator == "and" else or_, map(partial(_direct, writer), plan.parts))
        case masks.EachCard():
            raise AssertionError("this mask takes a loop")
        case _:
            assert_never(plan)


def _all_if(writer: ExpressionWriter, condition: Expr) -> Value:
    return writer.f.resize(writer.truth(condition), writer.state.mask_bits, is_signed=True)


def count_from_top(item: Expr, test: Expr) -> Expr | None:
    """N, if the test is that the item's position is below N."""
    if test.op is not Op.NOT or test.args[0].op is not Op.LE:
        return None
    count, place = test.args[0].args
    return count if place.op is Op.POSITION and place.args[0] is item and item not in count.free else None


def is_direct(plan: masks.Mask) -> bool:
    """Whether it needs no loop over cards."""
    if isinstance(plan, masks.Either):
        return is_direct(plan.then) and is_direct(plan.otherwise)
    if isinstance(plan, masks.Combined):
        return all(map(is_direct, plan.parts))
    return not isinstance(plan, masks.EachCard)
