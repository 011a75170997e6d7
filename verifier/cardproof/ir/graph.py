"""Questions about the control-flow graph: successors, and what each node reads and writes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, assert_never

from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions

Vertex = TypeVar("Vertex")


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
        case _:
            assert_never(node)


def retarget(node: ir.Node, moved: Callable[[int], int]) -> ir.Node:
    match node:
        case ir.Effect():
            return replace(node, next=moved(node.next))
        case ir.Branch():
            return replace(node, then=moved(node.then), otherwise=moved(node.otherwise))
        case ir.Choose():
            offers = tuple(replace(offer, next=moved(offer.next)) for offer in node.offers)
            return replace(node, offers=offers, stuck=moved(node.stuck))
        case ir.End() | ir.Fail():
            return node
        case _:
            assert_never(node)


def reachable(starts: Iterable[Vertex], following: Callable[[Vertex], Iterable[Vertex]]) -> set[Vertex]:
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(following(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


def predecessor_counts(nodes: Sequence[ir.Node]) -> Counter[int]:
    return Counter(target for node in nodes for target in successors(node))


def heads(program: ir.Program) -> list[int]:
    return [at for at, node in enumerate(program.nodes) if isinstance(node, ir.Head)]


def steps_under_way(nodes: Sequence[ir.Node]) -> list[tuple[int, ...]]:
    """After each node, outermost first. A step is known by the index of the `Mark` that starts it."""
    names = {at: node.step for at, node in enumerate(nodes) if isinstance(node, ir.Mark)}
    arriving: dict[int, tuple[int, ...]] = {}
    within = []
    for at, node in enumerate(nodes):
        steps = arriving.get(at, ())
        if isinstance(node, ir.Mark):
            outer = steps[: [names[step] for step in (*steps, at)].index(node.step)]
            steps = (*outer, at) if node.starts else outer
        within.append(steps)
        for successor in successors(node):
            # A `stop` arrives from deeper steps than the ordinary way does.
            arriving[successor] = min(arriving.get(successor, steps), steps, key=len)
    return within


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
        case ir.Tell():
            return [*(said.value for said in node.said), *([node.zone] if node.zone else []), node.listener]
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
        case _:
            assert_never(node)


def advice(node: ir.Node) -> list[Expr]:
    offers = node.offers if isinstance(node, ir.Choose) else ()
    return [line.condition for offer in offers for line in offer.advice]


def _offer_expressions(offer: ir.Offer) -> list[Expr]:
    return [
        *(binder.source for binder in offer.binders),
        offer.condition,
        *(duty.condition for duty in offer.duties),
        *(argument.value for argument in offer.arguments),
    ]


def slots_read(roots: Iterable[Expr]) -> set[int]:
    return {slot for e in subexpressions(roots) if e.op is Op.LOAD for slot in e.args[0].values}


def slots_written(node: ir.Node) -> set[int]:
    """Those that it may change."""
    match node:
        case ir.Assign():
            return {number for slot, _ in node.changes for number in slot.values}
        case ir.Choose():
            return {argument.slot for offer in node.offers for argument in offer.arguments}
        case ir.MoveCard() | ir.MoveAll() | ir.Deal() | ir.Shuffle():
            return set()
        case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe() | ir.Branch() | ir.End() | ir.Fail():
            return set()
        case _:
            assert_never(node)


def zones_written(node: ir.Node) -> set[int]:
    """Those that may gain cards, or be put in another order. Empty only if no card changes its place."""
    match node:
        case ir.MoveCard() | ir.MoveAll():
            return set(node.target.values)
        case ir.Deal():
            return {number for _, zone in node.targets for number in zone.values}
        case ir.Shuffle():
            return set(node.zone.values)
        case ir.Assign() | ir.Choose():
            return set()
        case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe() | ir.Branch() | ir.End() | ir.Fail():
            return set()
        case _:
            assert_never(node)
