"""What it is for chance to be kind: at each of some nodes, it grants a *wish* if it can.

A wish is a test of one item: what `random` takes, or the card that a shuffle leaves on top. It is granted if
that item passes, or if none would. So some outcome always grants it, and since a node has a bounded number of
outcomes, all equally likely, the probability of that is above one fixed bound in every position.
"""

from collections.abc import Mapping
from typing import NamedTuple

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Expr, Op, subexpressions
from cardproof.ir.folds import allowed, exists_over
from cardproof.syntax import limits

# By node.
Wishes = Mapping[int, Expr]


class Luck(NamedTuple):
    """If the first holds before a node, the second does after it."""

    could_be: Expr
    has_been: Expr


def wished_item(program: ir.Program, at: int) -> Expr | None:
    """What a wish has free. None where there can be no wish."""
    outcome = outcome_of(program, at)
    # No fold is nested so deeply that its item has this number.
    return None if outcome is None else b.bound(-limits.NESTING, outcome.low, outcome.high)


def outcome_of(program: ir.Program, at: int) -> Expr | None:
    """The item, as it is read after the node."""
    node, cards = program.nodes[at], program.cards
    if isinstance(node, ir.Shuffle):
        return b.clamp(b.card_at(node.zone, b.ZERO, cards), 0, cards - 1)
    if not (isinstance(node, ir.Choose) and node.is_chance):
        return None
    slots = {tuple(argument.slot for argument in offer.arguments) for offer in node.offers}
    sources = [binder.source for offer in node.offers for binder in offer.binders]
    is_bounded = all(source.high - source.low < INFINITY for source in sources if source.op is Op.RANGE)
    slot, *others = (slot for row in slots for slot in row)
    return program.read(slot) if is_bounded and not others else None


def luck_at(program: ir.Program, at: int, wish: Expr) -> Luck | None:
    """None unless the wish is a test of the item, and of nothing else that the node changes."""
    node, item, outcome = program.nodes[at], wished_item(program, at), outcome_of(program, at)
    if item is None or outcome is None or not wish.is_truth or not wish.free <= {item}:
        return None
    if isinstance(node, ir.Shuffle):
        if any(e.op in (Op.AT, Op.POSITION) for e in subexpressions([wish, node.zone])):
            return None
        could_be = b.exists(node.zone, item, wish, program.cards)
    else:
        assert isinstance(node, ir.Choose)
        if graph.slots_read([wish]) & graph.slots_written(node):
            return None
        could_be = b.or_(*(_could_give(offer, item, wish, program.cards) for offer in node.offers))
    return Luck(could_be, b.substitute(wish, {item: outcome}))


def _could_give(offer: ir.Offer, item: Expr, wish: Expr, cards: int) -> Expr:
    passes = b.substitute(wish, {item: offer.arguments[0].value})
    return exists_over(offer.binders, b.and_(allowed(offer), passes), cards)
