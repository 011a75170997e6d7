"""Sums and tests over several binders at once, and the order of keys."""

from cardproof.ir import build as b
from cardproof.ir.card_sets import has_enough
from cardproof.ir.expr import WORD_BITS, Expr, Op
from cardproof.ir.program import Binder, Offer


def sum_over(binders: tuple[Binder, ...], body: Expr, cards: int) -> Expr:
    for binder in reversed(binders):
        body = b.total(binder.source, binder.item, body, cards)
    return body


def exists_over(binders: tuple[Binder, ...], condition: Expr, cards: int) -> Expr:
    if not binders:
        return condition
    for first in range(len(binders)):
        if enough := has_enough(binders[first:], condition, cards):
            return exists_over(binders[:first], enough, cards)
    last = binders[-1]
    return exists_over(binders[:-1], b.exists(last.source, last.item, condition, cards), cards)


def allowed(offer: Offer) -> Expr:
    """Whether the binders' items make a move that no `must` forbids."""
    return b.and_(offer.condition, *(duty.condition for duty in offer.duties if not duty.if_able))


def has_move(offer: Offer, cards: int) -> Expr:
    """If-able duties never take away the last move, so they play no part."""
    return exists_over(offer.binders, allowed(offer), cards)


def legal(offer: Offer, cards: int) -> Expr:
    """Whether the binders' items make a legal move."""
    condition = allowed(offer)
    for duty in offer.duties:
        if duty.if_able:
            is_able = exists_over(offer.binders, b.and_(condition, duty.condition), cards)
            condition = b.and_(condition, b.implies(is_able, duty.condition))
    return condition


def outranks(keys: list[Expr], others: list[Expr]) -> Expr:
    """Whether `keys` is strictly higher, the first key counting most."""
    result = b.FALSE
    for key, other in reversed(list(zip(keys, others, strict=True))):
        result = b.or_(b.less(other, key), b.and_(b.equal(key, other), result))
    return result


def order_of(binder: Binder, cards: int) -> list[Expr]:
    """Keys that are higher for each item of the source than for the next."""
    item = binder.item
    if not item.is_group:
        return [b.negate(item)]
    card = b.bound(1, 0, cards - 1)
    if binder.source.op is Op.SPLIT:
        return [b.negate(b.best(item, card, b.TRUE, [], cards))]
    keys = [b.negate(b.size(item, cards))]
    # Of two groups of one size, the earlier has the lowest card that only one of them has.
    for first in range(0, cards, WORD_BITS):
        weights = [
            1 << (first + WORD_BITS - 1 - n) if n - first in range(WORD_BITS) else 0 for n in range(cards)
        ]
        keys.append(b.total(item, card, b.table(weights, card), cards))
    return keys
