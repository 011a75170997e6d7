"""Which arguments of a move are cards, and where those are taken from."""

from typing import TypeGuard

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions


def is_picked(offer: ir.Offer, argument: ir.Argument) -> bool:
    """Whether it is cards that are taken from where they lie, rather than something named."""
    if argument.is_spoken or not holds_cards(argument.type):
        return False
    parts = [argument.value, offer.condition, *(binder.source for binder in offer.binders)]
    is_from_a_zone = any(binder.source.is_zone for binder in offer.binders)
    return (
        is_from_a_zone
        or any(map(b.reads_cards, parts))
        or any(e.op is Op.STORED for e in subexpressions(parts))
    )


def drawn_from(offer: ir.Offer) -> list[Expr]:
    """The zones, or else the deck, in which chance picks cards by this offer."""
    if not offer.is_chance or not any(holds_cards(argument.type) for argument in offer.arguments):
        return []
    sources = [binder.source for binder in offer.binders]
    sources += [e.args[0] for e in subexpressions(sources) if e.op in FOLDS]
    zones = [source for source in sources if source.is_zone]
    return zones if zones and b.WHOLE_DECK not in sources else [b.WHOLE_DECK]


def chosen_in(offer: ir.Offer, argument: ir.Argument) -> Expr | None:
    """The one zone that a chosen card lies in, or all the cards of a chosen group."""
    value = argument.value.args[0] if argument.value.op is Op.WORD else argument.value
    source = {binder.item: binder.source for binder in offer.binders}.get(value)
    if source and source.op is Op.SUBSETS and source.args[0].op is Op.SELECT:
        source = source.args[0].args[0]
    return source if source and source.is_zone and not source.free else None


def sealed_cards(program: ir.Program, node: ir.Node) -> list[int]:
    """If the node announces a sealed move: the slots of the cards that the move picked."""
    if not is_announcement(node):
        return []
    offers = (offer for each in program.nodes if isinstance(each, ir.Choose) for offer in each.offers)
    return [
        a.slot for offer in offers if offer.seal == node.seal for a in offer.arguments if is_picked(offer, a)
    ]


def is_announcement(node: ir.Node) -> TypeGuard[ir.Mark]:
    return isinstance(node, ir.Mark) and node.seal is not None


def holds_cards(type_: types.Scalar) -> bool:
    return type_ == types.WORD or type_.name == "card"
