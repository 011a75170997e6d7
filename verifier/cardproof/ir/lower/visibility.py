"""Which chosen arguments are said aloud: a taint analysis from each argument to its action's secrets."""

from collections.abc import Sequence
from dataclasses import replace

from cardproof.ir import graph
from cardproof.ir import program as ir


def keep_secrets(nodes: tuple[ir.Node, ...], slots: Sequence[ir.Slot]) -> tuple[ir.Node, ...]:
    """An argument is not spoken if a variable that is not public is made to depend on it."""
    secrets = {at for at, slot in enumerate(slots) if slot.role == "variable" and slot.sight != "public"}
    if not secrets:
        return nodes
    within = graph.steps_under_way(nodes)
    openings = {node.seal: at for at, node in enumerate(nodes) if isinstance(node, ir.Mark)}

    def settled(offer: ir.Offer) -> ir.Offer:
        if not any(argument.is_spoken for argument in offer.arguments):
            return offer
        entry = offer.next if offer.seal is None else openings.get(offer.seal)
        if entry is None:
            return offer  # The action is never reached, so the move stays sealed.
        body = _body(nodes, within, entry)
        arguments = (
            replace(a, is_spoken=a.is_spoken and secrets.isdisjoint(_tainted(nodes, slots, body, a.slot)))
            for a in offer.arguments
        )
        return replace(offer, arguments=tuple(arguments))

    return tuple(
        replace(node, offers=tuple(map(settled, node.offers))) if isinstance(node, ir.Choose) else node
        for node in nodes
    )


def _body(nodes: Sequence[ir.Node], within: list[tuple[int, ...]], entry: int) -> dict[int, int]:
    """Each node of an action, with those that it leads forward to: a bit for each, the last lowest."""
    start = next(at for at in range(entry, len(nodes)) if isinstance(nodes[at], ir.Mark))

    def onward(at: int) -> list[int]:
        return [to for to in graph.successors(nodes[at]) if to > at and start in within[to]]

    leads_to: dict[int, int] = {}
    for at in sorted({*range(entry, start), *graph.reachable([start], onward)}, reverse=True):
        leads_to[at] = 1 << len(leads_to)
        for to in onward(at):
            leads_to[at] |= leads_to.get(to, 0)
    return leads_to


def _tainted(nodes: Sequence[ir.Node], slots: Sequence[ir.Slot], body: dict[int, int], slot: int) -> set[int]:
    """The slots whose values depend on `slot`. Only locals pass that on."""
    tainted, derived = set[int](), {slot}
    # The nodes that run only for some of its values.
    dependent = 0
    for bit, at in reversed(list(enumerate(body))):
        node = nodes[at]
        if isinstance(node, ir.Branch) and derived & graph.slots_read([node.condition]):
            then = nodes[node.then]
            while isinstance(then, ir.Probe):
                then = nodes[then.next]
            # A guard tells nothing in a game that goes on.
            if not isinstance(then, ir.Fail):
                dependent |= body.get(node.then, 0) ^ body.get(node.otherwise, 0)
        for target, value in node.changes if isinstance(node, ir.Assign) else ():
            if dependent & (1 << bit) or derived & graph.slots_read([target, value]):
                tainted.update(target.values)
                derived.update(number for number in target.values if slots[number].role == "local")
    return tainted
