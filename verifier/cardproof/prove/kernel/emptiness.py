"""Which zones are empty at a node however play gets there, such as the middle of the table between turns."""

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir


def empty_zones(program: ir.Program) -> list[frozenset[int]]:
    """Before each node."""
    zones = frozenset(range(len(program.zones)))
    known = {0: zones - {program.start_zone}}
    pending = {0}
    while pending:
        pending.remove(at := min(pending))
        after = _after(program.nodes[at], known[at], zones)
        for target in graph.successors(program.nodes[at]):
            if target not in known or not known[target] <= after:
                known[target] = known.get(target, zones) & after
                pending.add(target)
    return [known[at] for at in range(len(program.nodes))]


def _after(node: ir.Node, empty: frozenset[int], zones: frozenset[int]) -> frozenset[int]:
    match node:
        case ir.MoveAll() if node.cards.condition is b.TRUE and node.cards.binder.source.is_const:
            source = node.cards.binder.source
            return (zones if source is b.WHOLE_DECK else empty | {source.data}).difference(node.target.values)
        case ir.MoveAll() | ir.MoveCard():
            return empty.difference(node.target.values)
        case ir.Deal():
            return empty.difference(*(zone.values for _, zone in node.targets))
    return empty
