"""Recognises the nodes that turn cards, as `lower/sides.py` writes them."""

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.ir.flow.card_loops import zone_listed

CardMove = ir.MoveCard | ir.MoveAll | ir.Deal


def turn_after(program: ir.Program, move: CardMove) -> ir.Assign | None:
    """For a move that ends in `face up` or `face down`: the node that turns the cards just moved."""
    after = program.nodes[move.next]
    if isinstance(after, ir.Assign) and after.span == move.span and turns(program, after):
        return after
    return None


def turns(program: ir.Program, node: ir.Assign) -> bool:
    return any(slot.low in program.sides for slot, _ in node.changes)


def turns_up(program: ir.Program, turn: ir.Assign) -> bool:
    return all(_raised(program, *change) for change in turn.changes)


def turns_down(program: ir.Program, turn: ir.Assign) -> bool:
    return all(
        value is b.FALSE or (slot.is_const and program.read(slot.data) in b.conjuncts(value))
        for slot, value in turn.changes
    )


def zone_turned_up(program: ir.Program, node: ir.Assign) -> Expr | None:
    """The zone all of whose cards it turns face up, if any."""
    if not program.sides or [slot for slot, _ in node.changes] != [*map(b.const, program.sides)]:
        return None
    return zone_listed(program, tuple(_raised(program, *change) for change in node.changes))


def _raised(program: ir.Program, slot: Expr, value: Expr) -> Expr | None:
    """If the card can only be turned up: the condition on which it is."""
    if value is b.TRUE:
        return value
    if value.op is Op.OR and slot.is_const and (side := program.read(slot.data)) in value.args:
        return b.or_(*(part for part in value.args if part is not side))
    return None
