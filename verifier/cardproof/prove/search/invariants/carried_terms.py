"""Terms that carry what is known across a loop, though no rule or claim states them as they are needed."""

from collections import defaultdict
from collections.abc import Iterator

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import chosen_together
from cardproof.ir.expr import Expr, Op, subexpressions


def copies(program: ir.Program) -> dict[Expr, Expr]:
    """Each local that is only ever given one variable, such as a step's argument, with that variable.

    A claim about the argument is a claim about the variable at the heads before the step.
    """
    given: dict[int, set[Expr]] = defaultdict(set)
    for node in program.nodes:
        for slot, value in node.changes if isinstance(node, ir.Assign) else ():
            if slot.is_const and program.slots[slot.data].role == "local":
                given[slot.data].add(value)
    found = {}
    for number, (value, *others) in given.items():
        if not others and value.op is Op.LOAD and value.args[0].is_const:
            found[b.load(b.const(number), program.slots[number].low, program.slots[number].high)] = value
    return found


def slacks(program: ir.Program, claimed: list[Expr]) -> Iterator[Expr]:
    """For each comparison of two numbers in a claim, their difference. It makes three terms of a sum two."""
    for e in subexpressions(claimed):
        if e.op is Op.LE and all(arg.op in (Op.LOAD, Op.SIZE) for arg in e.args):
            numbers = (program.slots[int(arg.args[0].low)] for arg in e.args if arg.op is Op.LOAD)
            if all(slot.type.name == "number" for slot in numbers):
                yield b.subtract(*e.args)


def cards_and_sets(program: ir.Program) -> Iterator[Expr]:
    """Where a variable counts the sets chosen: the cards left, plus the fewest that those sets hold."""
    fewest: dict[tuple[Expr, Expr], int] = {}
    for offer in (o for node in program.nodes if isinstance(node, ir.Choose) for o in node.offers):
        for source, items in chosen_together(offer.binders, offer.condition):
            is_set = len(items) > 1 and source is not b.WHOLE_DECK
            for counter in _counted_up(program, offer.next) if is_set else ():
                fewest[counter, source] = min(len(items), fewest.get((counter, source), len(items)))
    for (counter, source), size in fewest.items():
        left = [b.size(b.const(zone), program.cards) for zone in source.values]
        yield b.add(b.linear([(size, counter)]), *left)


def _counted_up(program: ir.Program, start: int) -> Iterator[Expr]:
    """The variables that go up by one in the action that starts here."""

    def inside(at: int) -> list[int]:
        node = program.nodes[at]
        is_over = isinstance(node, ir.Head | ir.Choose) or (isinstance(node, ir.Mark) and not node.starts)
        return [] if is_over else graph.successors(node)

    for at in sorted(graph.reachable([start], inside)):
        node = program.nodes[at]
        for slot, value in node.changes if isinstance(node, ir.Assign) else ():
            old = b.subtract(value, b.ONE)
            is_variable = slot.is_const and program.slots[slot.data].role == "variable"
            if is_variable and old.op is Op.LOAD and old.args[0] is slot:
                yield old
