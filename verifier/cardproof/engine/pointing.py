"""What a seat can make of a rule as it runs: where in a pile a card comes from, and what was asked."""

from cardproof.engine.peeking import is_known_to, predecessors
from cardproof.engine.per_program import per_program
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions


@per_program
def moves_by_place(program: ir.Program) -> frozenset[int]:
    """The nodes that pick cards by where they lie in a pile, as everyone can tell."""

    def is_by_place(at: int, node: ir.Node) -> bool:
        if isinstance(node, ir.MoveCard):
            return _is_pointed_at(program, node.card, at)
        return isinstance(node, ir.Deal) or (isinstance(node, ir.MoveAll) and _takes_the_top(node.cards))

    return frozenset(at for at, node in enumerate(program.nodes) if is_by_place(at, node))


@per_program
def open_questions(program: ir.Program) -> frozenset[int]:
    """The nodes that tell of each card of a zone, where the listeners know what each answer means."""

    def is_open(at: int, node: ir.Tell) -> bool:
        listener = None if node.listener is b.NOTHING else node.listener
        return is_known_to(program, [said.value for said in node.said], at, listener)

    tells = ((at, node) for at, node in enumerate(program.nodes) if isinstance(node, ir.Tell) and node.zone)
    return frozenset(at for at, node in tells if is_open(at, node))


def _takes_the_top(cards: ir.Cards) -> bool:
    """Only `top N of` asks for the position of a card and nothing else of it."""
    parts = subexpressions([cards.condition], is_leaf=lambda e: e.op is Op.POSITION)
    is_one_test = cards.condition.op not in (Op.AND, Op.OR, Op.ITE)
    return cards.binder.source.is_zone and cards.binder.item not in parts and is_one_test


def _is_pointed_at(program: ir.Program, card: Expr, at: int) -> bool:
    """Whether it is the card at a known place, or was given its name as that since cards last moved."""
    pending, visited = [(card, at)], {(card, at)}
    while pending:
        card, at = pending.pop()
        if card.op is Op.AT:
            if not is_known_to(program, [card.args[1]], at, None):
                return False
            continue
        if card.op is not Op.LOAD or not card.args[0].is_const or at == 0:
            return False
        for before in predecessors(program)[at]:
            node, earlier = program.nodes[before], card
            if isinstance(node, ir.Assign) and card.args[0] in dict(node.changes):
                earlier = dict(node.changes)[card.args[0]]
            elif graph.zones_written(node) or card.args[0].data in graph.slots_written(node):
                return False
            if (earlier, before) not in visited:
                visited.add((earlier, before))
                pending.append((earlier, before))
    return True
