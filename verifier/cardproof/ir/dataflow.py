"""Dataflow analyses of the control-flow graph: live slots, constant slots and empty zones."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.ir.rewriting import rewritten

Fact = TypeVar("Fact")
_ARITHMETIC = {Op.LINEAR, Op.MUL, Op.DIV, Op.MOD, Op.EQ, Op.LE, Op.NOT, Op.AND, Op.OR, Op.ITE, Op.TABLE}


def must_hold(
    program: ir.Program,
    at_start: frozenset[Fact],
    transfer: Callable[[ir.Node, frozenset[Fact]], frozenset[Fact]],
) -> list[frozenset[Fact]]:
    """Before each node, the facts that hold however play gets there: a forward must-analysis."""
    known = {0: at_start}
    pending = {0}
    while pending:
        pending.remove(at := min(pending))
        after = transfer(program.nodes[at], known[at])
        for target in graph.successors(program.nodes[at]):
            if target not in known:
                known[target] = after
            elif known[target] is not after and not known[target] <= after:
                known[target] &= after
            else:
                continue
            pending.add(target)
    return [known[at] for at in range(len(program.nodes))]


def constant_slots(program: ir.Program) -> list[frozenset[tuple[int, int]]]:
    """Before each node, the slots that hold the same number however play gets there, with that number."""

    def transfer(node: ir.Node, known: frozenset[tuple[int, int]]) -> frozenset[tuple[int, int]]:
        written = graph.slots_written(node)
        if not written:
            return known
        before = dict(known)
        after = {slot: value for slot, value in known if slot not in written}
        for slot, value in node.changes if isinstance(node, ir.Assign) else ():
            # Of two changes to one slot, the later stands.
            for number in slot.values:
                after.pop(number, None)
            if slot.is_const and (folded := _folded(value, before)).is_const:
                after[slot.data] = folded.data
        return frozenset(after.items())

    return must_hold(program, frozenset(enumerate(slot.initial for slot in program.slots)), transfer)


def _folded(value: Expr, constants: Mapping[int, int]) -> Expr:
    """With these numbers in their slots. What is about cards stays as it is."""
    parts = subexpressions([value], is_leaf=_is_beyond_arithmetic)
    loads = {e: e.args[0].data for e in parts if e.op is Op.LOAD and e.args[0].is_const}
    numbers = {e: b.const(constants[slot]) for e, slot in loads.items() if slot in constants}
    try:
        return rewritten(value, numbers, _is_beyond_arithmetic)
    except b.NumberTooLarge:
        return value


def _is_beyond_arithmetic(e: Expr) -> bool:
    return e.op not in _ARITHMETIC


def empty_zones(program: ir.Program) -> list[frozenset[int]]:
    """Before each node, the zones that are empty however play gets there, such as the table between turns."""
    zones = frozenset(range(len(program.zones)))

    def transfer(node: ir.Node, empty: frozenset[int]) -> frozenset[int]:
        filled = graph.zones_written(node)
        if isinstance(node, ir.MoveAll) and node.cards.condition is b.TRUE:
            source = node.cards.binder.source
            if source.is_const:
                empty = zones if source is b.WHOLE_DECK else empty | {source.data}
        return empty if isinstance(node, ir.Shuffle) else empty - filled

    return must_hold(program, zones - {program.start_zone}, transfer)


def live_slots(program: ir.Program, for_claims: bool) -> list[frozenset[int]]:
    """Before each node, the slots whose values can still affect play (and, `for_claims`, a probe)."""
    nodes = program.nodes
    read = [frozenset(graph.slots_read(graph.expressions(node))) for node in nodes]
    changes = {
        at: [(slot, graph.slots_read([slot, value])) for slot, value in node.changes]
        for at, node in enumerate(nodes)
        if isinstance(node, ir.Assign)
    }
    ghosts = frozenset(at for at, slot in enumerate(program.slots) if slot.role == "ghost" and not for_claims)
    live: list[frozenset[int]] = [frozenset()] * len(nodes)
    is_growing = True
    while is_growing:
        is_growing = False
        for at in reversed(range(len(nodes))):
            node = nodes[at]
            if isinstance(node, ir.Assign):
                after = live[node.next]
                needed = after - {slot.data for slot, _ in changes[at] if slot.is_const}
                needed = needed.union(
                    *(reads for slot, reads in changes[at] if not after.isdisjoint(slot.values))
                )
            elif isinstance(node, ir.Choose):
                needed = read[at].union(*(live[o.next] - {a.slot for a in o.arguments} for o in node.offers))
            elif isinstance(node, ir.Probe) and not for_claims:
                needed = live[node.next]
            else:
                needed = read[at].union(*(live[successor] for successor in graph.successors(node)))
            needed -= ghosts
            if needed != live[at]:
                live[at], is_growing = needed, True
    return live
