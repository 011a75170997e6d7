"""Reads off the rules what each card adds to a tally, as 2 for a two in `if card.rank == two: penalty += 2`.

What the cards of a zone are worth by that measure often bounds the tally, though no rule adds it up.
"""

from collections import defaultdict
from collections.abc import Iterator

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.search.invariants.laps import put_in

# Each adds a feature for every zone.
_MOST_WORTHS = 3


def card_worths(program: ir.Program, first: set[int]) -> list[tuple[int, ...]]:
    """Each has a number for every card. Those of the slots `first` come before the others."""
    sources: dict[int, list[int]] = defaultdict(list)
    for at, node in enumerate(program.nodes):
        for successor in graph.successors(node):
            sources[successor].append(at)
    found: list[tuple[int, tuple[int, ...]]] = []
    for at, node in enumerate(program.nodes):
        for place, value in node.changes if isinstance(node, ir.Assign) else ():
            slot = program.slots[int(place.low)]
            if slot.type.name == "number" and slot.role != "local":
                gain = b.subtract(value, b.load(place, slot.low, slot.high))
                worths = _by_card(program, gain, [*_guards(program, sources, at)])
                found += [(int(place.low), worth) for worth in worths if len(set(worth)) > 1]
    found.sort(key=lambda pair: pair[0] not in first)
    return [*dict.fromkeys(worth for _, worth in found)][:_MOST_WORTHS]


def _guards(program: ir.Program, sources: dict[int, list[int]], at: int) -> Iterator[Expr]:
    """The tests on the way to a node, back to where paths meet."""
    while len(sources[at]) == 1 and (earlier := sources[at][0]) < at:
        if isinstance(node := program.nodes[earlier], ir.Branch):
            yield node.condition if node.then == at else b.not_(node.condition)
        at = earlier


def _by_card(program: ir.Program, gain: Expr, guards: list[Expr]) -> Iterator[tuple[int, ...]]:
    """For each stored card that settles the gain. A guard that it leaves open may hold."""
    for slot in sorted(graph.slots_read([gain, *guards])):
        if program.slots[slot].type.name == "card":
            own = b.and_(*(guard for guard in guards if graph.slots_read([guard]) == {slot}))
            card, term = program.read(slot), b.ite(own, gain, b.ZERO)
            gains = [put_in(term, {card: b.const(number)}) for number in range(program.cards)]
            if all(e.is_const for e in gains):
                yield tuple(abs(e.data) for e in gains)
