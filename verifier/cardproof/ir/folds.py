"""Sums and tests over several binders at once, and the order of keys."""

from collections import defaultdict
from collections.abc import Sequence

from cardproof.ir import build as b
from cardproof.ir.card_sets import has_enough, requirements
from cardproof.ir.expr import WORD_BITS, Expr, Op
from cardproof.ir.program import Binder, Offer
from cardproof.ir.tautologies import is_tautology


def sum_over(binders: tuple[Binder, ...], body: Expr, cards: int) -> Expr:
    for binder in reversed(binders):
        body = b.total(binder.source, binder.item, body, cards)
    return body


def exists_over(binders: tuple[Binder, ...], condition: Expr, cards: int) -> Expr:
    if not binders:
        return condition
    if merged := _without_size(binders, condition, cards):
        return exists_over(merged, condition, cards)
    for first in range(len(binders)):
        if enough := has_enough(binders[first:], condition, cards):
            return exists_over(binders[:first], enough, cards)
    last = binders[-1]
    if enough := _has_size(last, condition, cards):
        return exists_over(binders[:-1], enough, cards)
    return exists_over(binders[:-1], b.exists(last.source, last.item, condition, cards), cards)


def _has_size(binder: Binder, condition: Expr, cards: int) -> Expr | None:
    """Whether some subset meets the condition, if all that it asks of the subset is one size."""
    if binder.source.op is not Op.SUBSETS:
        return None
    required, size = requirements(condition), b.size(binder.item, cards)
    about = [part for part in required if binder.item in part.free]
    if len(about) != 1 or about[0].op is not Op.EQ or size not in about[0].args:
        return None
    (wanted,) = (side for side in about[0].args if side is not size)
    if binder.item in wanted.free:
        return None
    among, least, most = binder.source.args
    fits = b.between(least, wanted, most), b.between(b.ZERO, wanted, b.size(among, cards))
    return b.and_(*fits, *(part for part in required if part not in about))


def _without_size(binders: tuple[Binder, ...], condition: Expr, cards: int) -> tuple[Binder, ...] | None:
    """Where the first binder only sets the size of a later one's groups, that one may take all the sizes."""
    size, *rest = binders
    if size.source.op is not Op.RANGE or size.item in condition.free:
        return None
    users = [binder for binder in rest if size.item in binder.source.free]
    if len(users) != 1 or users[0].source.op is not Op.SUBSETS:
        return None
    among, least, most = users[0].source.args
    if least is not size.item or most is not size.item or size.item in among.free:
        return None
    merged = Binder(users[0].item, b.subsets(among, size.source.args[0], size.source.args[1], cards))
    return tuple(merged if binder is users[0] else binder for binder in rest)


def allowed(offer: Offer) -> Expr:
    """Whether the binders' items make a move that no `must` forbids."""
    return b.and_(offer.condition, *(duty.condition for duty in offer.duties if not duty.if_able))


def has_move(offer: Offer, cards: int) -> Expr:
    """If-able duties never take away the last move, so they play no part."""
    return exists_over(offer.binders, allowed(offer), cards)


def ways_to_move(offers: Sequence[Offer], cards: int) -> list[Expr]:
    """Conditions of which one holds exactly if there is a move.

    Where one action takes each card of a zone that the others cannot, it is enough to have a card.
    """
    # For each zone: the offers that start with one of its cards, and whether a card starts a move.
    by_zone: dict[Expr, dict[int, Expr]] = defaultdict(dict)
    items: dict[Expr, Expr] = {}
    for index, offer in enumerate(offers):
        condition = allowed(offer)
        binders = offer.binders and (_without_size(offer.binders, condition, cards) or offer.binders)
        if len(offers) > 1 and binders and binders[0].source.is_zone:
            first = binders[0]
            renamed = {first.item: items.setdefault(first.source, first.item)}
            by_zone[first.source][index] = b.substitute(exists_over(binders[1:], condition, cards), renamed)
    tests = dict(enumerate(has_move(offer, cards) for offer in offers))
    for zone, starts in by_zone.items():
        if len(starts) > 1 and _one_holds(list(starts.values())):
            tests.update(dict.fromkeys(starts, b.less(b.ZERO, b.size(zone, cards))))
    return list(tests.values())


def _one_holds(conditions: list[Expr]) -> bool:
    """Whether one of them asks only that others are false, or they plainly cover every case between them."""
    known_if_none_holds = {part for condition in conditions for part in requirements(b.not_(condition))}
    is_otherwise = any(known_if_none_holds.issuperset(requirements(condition)) for condition in conditions)
    return is_otherwise or is_tautology(b.or_(*conditions))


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
