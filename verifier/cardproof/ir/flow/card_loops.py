"""Recognises a loop over cards, as `lower/loops.py` writes it.

One node notes for every card whether it is waiting, and its keys. Each round then takes the best waiting
card and ticks it off. The other notes of a card are read only while it is waiting.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op


@dataclass(frozen=True)
class CardLoop:
    """`start` and `tick` are the indices of those nodes, and `end` that of the branch back to its head."""

    start: int
    tick: int
    end: int
    # The card of this round, and the group of those that are waiting.
    card: Expr
    waiting: Expr
    # At the start, for each card: whether it is to wait.
    flags: tuple[Expr, ...]
    # The zone, if the loop goes through all of one, in that zone's order.
    zone: Expr | None


def card_loops(program: ir.Program) -> Iterator[CardLoop]:
    for end, node in enumerate(program.nodes):
        if isinstance(node, ir.Branch) and node.then < end and (loop := _loop_at(program, node.then, end)):
            yield loop


def _loop_at(program: ir.Program, head: int, end: int) -> CardLoop | None:
    match program.nodes[max(head - 2, 0) : head + 3]:
        case ir.Assign() as notes, ir.Branch(), ir.Head(), ir.Assign() as taking, ir.Assign() as ticking:
            (slot, best), (cell, value) = taking.changes[0], ticking.changes[0]
        case _:
            return None
    if best.op is not Op.BEST or best.args[0] is not b.WHOLE_DECK or value is not b.FALSE:
        return None
    item, first, cards = best.data[0], int(cell.low), program.cards
    cells = [cell for cell, _ in notes.changes[:-1]]
    is_noted = cells and len(cells) % cards == 0 and cells == [b.const(first + n) for n in range(len(cells))]
    is_one_rule = notes.span == taking.span == ticking.span == program.nodes[end].span
    if not (is_noted and is_one_rule and best.args[1] is b.load(b.add(item, b.const(first)), 0, 1)):
        return None
    flags = tuple(flag for _, flag in notes.changes[:cards])
    zone = zone_listed(program, flags)
    if zone and not _is_in_its_order(program, zone, best, [key for _, key in notes.changes[cards:-1]]):
        zone = None
    waiting = b.selected(b.WHOLE_DECK, item, best.args[1], cards)
    return CardLoop(head - 2, head + 2, end, program.read(slot.data), waiting, flags, zone)


def zone_listed(program: ir.Program, flags: tuple[Expr | None, ...]) -> Expr | None:
    """If they say for each card whether it lies in one zone: that zone."""
    places = [b.zone_of(b.const(card), len(program.zones)) for card in range(program.cards)]
    for zone in flags[0].args if flags[0] and flags[0].op is Op.EQ else ():
        if flags == tuple(b.equal(place, zone) for place in places):
            return zone
    return None


def _is_in_its_order(program: ir.Program, zone: Expr, best: Expr, keys: list[Expr]) -> bool:
    are_piles = [program.zones[number].ordered for number in zone.values]
    if not best.args[2:]:
        return not any(are_piles)
    from_the_top = [b.negate(b.position(b.const(card), program.cards)) for card in range(program.cards)]
    return all(are_piles) and keys == from_the_top and len(best.args[2:]) == 1


def body_of(program: ir.Program, loop: CardLoop) -> list[ir.Node] | None:
    """None unless it gives every card its round, with no choice or shuffle on the way."""

    def onward(at: int) -> list[int]:
        return graph.successors(program.nodes[at]) if loop.tick <= at < loop.end else []

    passed = sorted(graph.reachable([loop.tick], onward))
    nodes = [program.nodes[at] for at in passed]
    is_inside = loop.tick <= passed[0] and passed[-1] == loop.end
    if not is_inside or any(isinstance(node, ir.Choose | ir.End | ir.Shuffle) for node in nodes):
        return None
    return nodes[1:-1]


def written_in(program: ir.Program, loop: CardLoop) -> set[int]:
    return {slot for node in program.nodes[loop.start : loop.end] for slot in graph.slots_written(node)}
