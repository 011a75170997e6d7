"""Questions about the control-flow graph: successors, what nodes read and write, what is live."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions


def successors(node: ir.Node) -> list[int]:
    match node:
        case ir.Effect():
            return [node.next]
        case ir.Branch():
            return [node.then, node.otherwise]
        case ir.Choose():
            return [*(offer.next for offer in node.offers), node.stuck]
        case ir.End() | ir.Fail():
            return []
    raise NotImplementedError(node)


def retarget(node: ir.Node, moved: Callable[[int], int]) -> ir.Node:
    match node:
        case ir.Effect():
            return replace(node, next=moved(node.next))
        case ir.Branch():
            return replace(node, then=moved(node.then), otherwise=moved(node.otherwise))
        case ir.Choose():
            offers = tuple(replace(offer, next=moved(offer.next)) for offer in node.offers)
            return replace(node, offers=offers, stuck=moved(node.stuck))
    return node


def reachable(starts: Iterable[int], following: Callable[[int], Iterable[int]]) -> set[int]:
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(following(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


def heads(program: ir.Program) -> list[int]:
    return [at for at, node in enumerate(program.nodes) if isinstance(node, ir.Head)]


def expressions(node: ir.Node) -> list[Expr]:
    """Everything a node evaluates, advice apart."""
    match node:
        case ir.Assign():
            return [part for change in node.changes for part in change]
        case ir.MoveCard():
            return [node.card, node.target]
        case ir.MoveAll():
            return [node.cards.binder.source, node.cards.condition, node.target]
        case ir.Deal():
            return [node.source, node.count, *(part for target in node.targets for part in target)]
        case ir.Shuffle():
            return [node.zone]
        case ir.Show():
            return [node.cards.binder.source, node.cards.condition, node.viewer]
        case ir.Probe():
            return [node.value, node.when]
        case ir.Branch():
            return [node.condition]
        case ir.Choose():
            return [node.player, *(part for offer in node.offers for part in _offer_expressions(offer))]
        case ir.End():
            return list(node.winners)
        case ir.Mark() | ir.Head() | ir.Fail():
            return []
    raise NotImplementedError(node)


def _offer_expressions(offer: ir.Offer) -> list[Expr]:
    return [
        *(binder.source for binder in offer.binders),
        offer.condition,
        *(duty.condition for duty in offer.duties),
        *(argument.value for argument in offer.arguments),
    ]


def slots_read(roots: Iterable[Expr]) -> set[int]:
    return {slot for e in subexpressions(roots) if e.op is Op.LOAD for slot in e.args[0].values}


def live_slots(program: ir.Program, for_claims: bool) -> list[frozenset[int]]:
    """Before each node, the slots whose values can still affect play (and, `for_claims`, a probe)."""
    nodes = program.nodes
    read = [frozenset(slots_read(expressions(node))) for node in nodes]
    changes = {
        at: [(slot, slots_read([slot, value])) for slot, value in node.changes]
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
                needed = read[at].union(*(live[successor] for successor in successors(node)))
            needed -= ghosts
            if needed != live[at]:
                live[at], is_growing = needed, True
    return live


def constant_slots(program: ir.Program) -> list[dict[int, int]]:
    """Before each node, the slots that hold the same number however play gets there."""
    known: dict[int, dict[int, int]] = {
        0: {number: slot.initial for number, slot in enumerate(program.slots)}
    }
    pending = {0}
    while pending:
        pending.remove(at := min(pending))
        node, after = program.nodes[at], known[at]
        if isinstance(node, ir.Assign):
            after = dict(after)
            for slot, value in node.changes:
                for number in slot.values:
                    after.pop(number, None)
                if slot.is_const and value.is_const:
                    after[slot.data] = value.data
        elif isinstance(node, ir.Choose):
            chosen = {argument.slot for offer in node.offers for argument in offer.arguments}
            after = {slot: value for slot, value in after.items() if slot not in chosen}
        for target in successors(node):
            common = dict(known[target].items() & after.items()) if target in known else after
            if target not in known or len(common) < len(known[target]):
                known[target] = common
                pending.add(target)
    return [known[at] for at in range(len(program.nodes))]
