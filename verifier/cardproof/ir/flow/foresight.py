"""A backward must-analysis: what the viewer is sure to see, or to be told, by the next pause.

So the rules may read a card just before they show it, and `tell` a value just after they use it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.ir.flow.card_loops import CardLoop, body_of, card_loops, written_in
from cardproof.ir.flow.conditions import Conditions
from cardproof.ir.flow.reading import entry_of
from cardproof.ir.flow.state import Relation
from cardproof.ir.flow.turning import turn_after, turns_up, zone_turned_up


class Promise(NamedTuple):
    """The relation holds of `subject`, for the viewers who meet the condition `audience`.

    What is told is equal only if the `listeners` on the way to it are. Else the twin might hear the same
    words from another `tell`.
    """

    relation: Relation
    subject: Expr
    audience: Expr
    listeners: tuple[Expr, ...] = ()


def chosen(cards: ir.Cards, pack: int) -> Expr:
    """The one card that is meant, or else the group."""
    item, test = cards.binder.item, cards.condition
    if cards.binder.source is b.WHOLE_DECK and test.op is Op.EQ and item in test.args:
        (other,) = (side for side in test.args if side is not item)
        if not other.free:
            return other
    if (
        cards.binder.source is b.WHOLE_DECK
        and test.op is Op.HAS
        and test.args[1] is item
        and not test.args[0].free
    ):
        return test.args[0]
    return b.selected(cards.binder.source, item, test, pack)


def all_of(program: ir.Program, zone: Expr) -> ir.Cards:
    return ir.Cards(ir.Binder(b.bound(0, 0, program.cards - 1), zone), b.TRUE)


def is_pause(node: ir.Node) -> bool:
    return isinstance(node, ir.End) or ir.asks_a_player(node)


def promises(sets: Conditions) -> list[tuple[Promise, ...]]:
    """Before each node. A way that never gets to a pause breaks no promise."""
    nodes = sets.program.nodes
    entered = graph.predecessor_counts(nodes)
    own = [tuple(_made_by(sets, node)) for node in nodes]
    for loop in card_loops(sets.program):
        own[loop.start] += tuple(_made_by_a_loop(sets, loop))
    found: dict[int, tuple[Promise, ...]] = {at: () for at, node in enumerate(nodes) if is_pause(node)}
    is_shrinking = True
    while is_shrinking:
        is_shrinking = False
        for at in reversed(range(len(nodes))):
            ways = [to for to in graph.successors(nodes[at]) if not is_doomed(nodes, to)]
            onward = [found[to] for to in ways if to in found]
            if is_pause(nodes[at]) or not onward:
                continue
            later = [promise for promise in onward[0] if all(promise in other for other in onward[1:])]
            if len(ways) > 1 or entered[ways[0]] > 1:
                # Only what G sees stays true where the twin may be on another way.
                later = [promise for promise in later if promise.relation is Relation.SEEN]
            kept = dict.fromkeys([*own[at], *filter(None, (_before(sets, nodes[at], p) for p in later))])
            narrowed = tuple(promise for promise in found.get(at, kept) if promise in kept)
            is_shrinking |= narrowed != found.get(at)
            found[at] = narrowed
    return [found.get(at, own[at]) for at in range(len(nodes))]


def is_doomed(nodes: tuple[ir.Node, ...], at: int) -> bool:
    while isinstance(node := nodes[at], ir.Probe):
        at = node.next
    return isinstance(node, ir.Fail)


def is_shuffled_next(sets: Conditions, node: ir.Effect, pile: Expr) -> bool:
    """Whether the pile is sure to be shuffled after this node and before the next pause."""
    nodes = sets.program.nodes

    def onward(at: int) -> list[int]:
        later = nodes[at]
        is_last = is_pause(later) or (isinstance(later, ir.Shuffle) and later.zone is pile)
        return [] if is_last else graph.successors(later)

    passed = [nodes[at] for at in graph.reachable([node.next], onward)]
    written = {slot for each in passed for slot in graph.slots_written(each)}
    return not any(map(is_pause, passed)) and sets.survives(pile, written, True)


def _made_by(sets: Conditions, node: ir.Node) -> Iterator[Promise]:
    program = sets.program
    if isinstance(node, ir.Tell) and node.zone is None:
        for said in node.said:
            yield Promise(Relation.EQUAL, said.value, sets.hears(node.listener), (node.listener,))
    elif isinstance(node, ir.MoveAll):
        turn = turn_after(program, node)
        audience = b.TRUE if turn and turns_up(program, turn) else sets.sees_zone(node.target)
        yield Promise(Relation.SEEN, chosen(node.cards, program.cards), audience)
    elif isinstance(node, ir.Show):
        yield from _seen_in_both(chosen(node.cards, program.cards), sets.hears(node.viewer))
    elif isinstance(node, ir.MoveCard):
        yield from _seen_in_both(node.card, sets.sees_zone(node.target))
    elif isinstance(node, ir.Deal) and node.count.low > 0 and node.targets and node.targets[0][0] is b.TRUE:
        top = b.card_at(node.source, b.ZERO, program.cards)
        yield Promise(Relation.SEEN, top, sets.sees_zone(node.targets[0][1]))
    elif isinstance(node, ir.Assign):
        for slot, value in node.changes:
            if slot.low in program.sides and value is b.TRUE and (entry := entry_of(program, slot)):
                yield from _seen_in_both(entry[1], b.TRUE)
        if zone := zone_turned_up(program, node):
            yield Promise(Relation.SEEN, chosen(all_of(program, zone), program.cards), b.TRUE)


def _made_by_a_loop(sets: Conditions, loop: CardLoop) -> Iterator[Promise]:
    """What each round lets the viewer see of its own card, the loop lets them see of its zone."""
    program = sets.program
    if loop.zone is None or body_of(program, loop) is None:
        return
    at, written = loop.tick, written_in(program, loop)
    while at < loop.end:
        for relation, subject, audience, _ in _made_by(sets, program.nodes[at]):
            if relation is Relation.SEEN and subject is loop.card and sets.survives(audience, written, True):
                yield Promise(relation, chosen(all_of(program, loop.zone), program.cards), audience)
        ways = [to for to in graph.successors(program.nodes[at]) if not is_doomed(program.nodes, to)]
        at = ways[0] if len(ways) == 1 and ways[0] > at else loop.end


def _seen_in_both(subject: Expr, audience: Expr) -> list[Promise]:
    return [Promise(relation, subject, audience) for relation in (Relation.SEEN, Relation.SEEN_IN_BOTH)]


def _before(sets: Conditions, node: ir.Node, promise: Promise) -> Promise | None:
    """The same promise, in terms of the position before the node."""
    written, moves_cards = graph.slots_written(node), bool(graph.zones_written(node))
    is_steady = all(sets.survives(e, written, moves_cards) for e in (promise.audience, *promise.listeners))
    if isinstance(node, ir.Shuffle) or not is_steady:
        return None
    if isinstance(node, ir.Tell) and promise.relation is Relation.EQUAL:
        promise = promise._replace(listeners=(*promise.listeners, node.listener))
    subject = promise.subject
    if sets.survives(subject, written, moves_cards):
        return promise
    if (
        isinstance(node, ir.Assign)
        and subject.op is Op.LOAD
        and sets.survives(subject.args[0], written, False)
    ):
        slot = subject.args[0]
        overlapping = [
            (to, value) for to, value in node.changes if to.low <= slot.high and slot.low <= to.high
        ]
        if len(overlapping) == 1 and overlapping[0][0] is slot:
            return promise._replace(subject=overlapping[0][1])
    return None
