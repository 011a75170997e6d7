"""What an exhaustive search may forget about a position, given the gauges that it is asked about.

Two positions are taken as one if they agree on the live slots and on what is needed of each zone, perhaps
after swapping alike cards. That is a bisimulation: from both, play takes the same course and the probes read
the same.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import assert_never

from cardproof.engine.symmetry import likeness, picks_a_copy
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, FOLDS, Expr, Op, subexpressions


class Need(IntEnum):
    """How much about a zone can still matter."""

    NOTHING = 0
    SIZE = 1
    CARDS = 2
    ORDER = 3


Needs = tuple[Need, ...]
# For each stop, its live slots.
Live = dict[int, frozenset[int]]


class Reduction:
    """`program` has the same nodes as the original, less the work that no gauge and no choice depends on.

    Positions are stored before the nodes in `stops`, which cut every cycle. The `reckonings` among them are
    heads of loops that move no card. `classes` gives each card a number that its like share.
    """

    def __init__(self, program: ir.Program, gauges: Collection[int]) -> None:
        self.program = program = _sliced(program, gauges)
        loops = _unforked_loops(program)
        forks = {at for at, node in enumerate(program.nodes) if isinstance(node, ir.Choose | ir.Shuffle)}
        self.stops = sorted({0, *forks, *loops})
        self.reckonings = {
            head for head, body in loops.items() if not any(graph.zones_written(node) for node in body)
        }
        live = dataflow.live_slots(program, for_claims=True)
        self.live = {at: live[at] for at in self.stops}

    @cached_property
    def needs(self) -> list[Needs]:
        return _needs(self.program, self.live)

    @cached_property
    def classes(self) -> list[int]:
        return _classes(self.program, self.needs) or list(range(self.program.cards))

    @property
    def is_symmetric(self) -> bool:
        return len(set(self.classes)) < len(self.classes)


def _sliced(program: ir.Program, gauges: Collection[int]) -> ir.Program:
    def asked(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Show | ir.Tell) or (isinstance(node, ir.Probe) and node.gauge not in gauges):
            return ir.Assign(node.span, node.next, ())
        return replace(node, winners=()) if isinstance(node, ir.End) else node

    def needed(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Assign):
            return node
        kept = (change for change in node.changes if not live[node.next].isdisjoint(change[0].values))
        return replace(node, changes=tuple(kept))

    program = replace(program, nodes=tuple(map(asked, program.nodes)))
    live = dataflow.live_slots(program, for_claims=True)
    return replace(program, nodes=tuple(map(needed, program.nodes)))


def _unforked_loops(program: ir.Program) -> dict[int, list[ir.Node]]:
    """Each head that play can come back to without a choice or a shuffle, with the nodes of its loop."""
    nodes = program.nodes

    def unforked(at: int) -> list[int]:
        return [] if isinstance(nodes[at], ir.Choose | ir.Shuffle) else graph.successors(nodes[at])

    loops = {}
    for head in graph.heads(program):
        if ways_back := [at for at in graph.reachable([head], unforked) if head in unforked(at)]:
            loops[head] = list(nodes[head : max(ways_back) + 1])
    return loops


# ---- Zones


def _needs(program: ir.Program, live: Live) -> list[Needs]:
    """Before each node. A backward dataflow analysis, like that of live slots."""
    nodes, known = program.nodes, _located_slots(program, live)
    reads = [_reads(program, node) for node in nodes]
    nothing = (Need.NOTHING,) * len(program.zones)
    needs = [nothing] * len(nodes)
    is_growing = True
    while is_growing:
        is_growing = False
        for at in reversed(range(len(nodes))):
            after = _most([nothing, *(needs[to] for to in graph.successors(nodes[at]))])
            before = _most([reads[at], _needed_before(nodes[at], after, known[at])])
            if before != needs[at]:
                needs[at], is_growing = before, True
    return needs


def _most(options: Sequence[Sequence[Need]]) -> Needs:
    return tuple(map(max, zip(*options, strict=True)))


def _zones(zone: Expr, count: int) -> range:
    """Those that it may stand for."""
    return range(int(max(zone.low, 0)), int(min(zone.high, count - 1)) + 1)


def _is_a_zone(source: Expr) -> bool:
    """The cards of the deck, or of a group, may lie anywhere."""
    return source.is_zone and source.low > DECK


def _reads(program: ir.Program, node: ir.Node) -> Needs:
    """What the node's expressions look at."""
    count, roots = len(program.zones), graph.expressions(node)
    found, needs = subexpressions(roots), [Need.NOTHING] * count

    def need(zones: range, level: Need) -> None:
        for zone in zones:
            needs[zone] = max(needs[zone], level)

    sources = [e.args[0] for e in found if e.op in FOLDS]
    if isinstance(node, ir.Choose):
        sources += [binder.source for offer in node.offers for binder in offer.binders]
    if isinstance(node, ir.MoveAll) and node.cards.condition is not b.TRUE:
        sources.append(node.cards.binder.source)
    gone_through = [_zones(source, count) for source in sources if source.is_zone]
    items_lie_there = all(map(_is_a_zone, sources))
    for zones in gone_through:
        need(zones, Need.CARDS)
    if any(root.op is Op.ZONE_OF for root in roots):
        need(range(count), Need.CARDS)
    for e in found:
        if e.op in (Op.SIZE, Op.AT) and not e.args[0].is_group:
            need(_zones(e.args[0], count), Need.SIZE if e.op is Op.SIZE else Need.ORDER)
        if e.op is Op.POSITION:
            for zones in gone_through if items_lie_there and e.args[0].op is Op.BOUND else [range(count)]:
                need(zones, Need.ORDER)
        for place, argument in enumerate(e.args):
            if argument.op is Op.ZONE_OF:
                # To ask whether a card is in one zone tells nothing of the others.
                need(_zones(e.args[1 - place], count) if e.op is Op.EQ else range(count), Need.CARDS)
    return tuple(needs)


def _needed_before(node: ir.Node, after: Needs, located: frozenset[int]) -> list[Need]:
    """What must be known for `after` to follow from the node's effect."""
    before, count = list(after), len(after)
    # A zone that may lose a card from anywhere has a known size only if its cards are known.
    for_any_card: list[Need] = [Need.CARDS if need is Need.SIZE else need for need in after]
    match node:
        case ir.MoveCard():
            return before if _is_located(node.card, located) else for_any_card
        case ir.MoveAll():
            source, is_whole = node.cards.binder.source, node.cards.condition is b.TRUE
            if source is b.WHOLE_DECK:
                return [Need.NOTHING] * count if is_whole else for_any_card
            carried = max(after[zone] for zone in _zones(node.target, count))
            for zone in _zones(source, count):
                before[zone] = carried if is_whole and source.is_const else max(after[zone], carried)
        case ir.Deal():
            for zone in _zones(node.source, count):
                before[zone] = Need.ORDER
        case ir.Shuffle():
            if node.zone.is_const:
                before[node.zone.data] = min(after[node.zone.data], Need.CARDS)
        case ir.Assign() | ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
            pass
        case ir.Branch() | ir.Choose() | ir.End() | ir.Fail():
            pass
        case _:
            assert_never(node)
    return before


def _is_located(card: Expr, located: frozenset[int]) -> bool:
    """Whether the card has been found in a zone since the last stop, so that its place was not forgotten."""
    if card.op is Op.ITE:
        return all(_is_located(option, located) for option in card.args[1:])
    if card.op is Op.LOAD:
        return card.args[0].is_const and card.args[0].data in located
    return card.op in (Op.AT, Op.BEST) and _is_a_zone(card.args[0])


def _located_slots(program: ir.Program, live_at_stops: Live) -> list[frozenset[int]]:
    """Before each node, the slots that hold a card which `_is_located`."""
    live = {program.nodes[at]: slots for at, slots in live_at_stops.items()}

    def transfer(node: ir.Node, located: frozenset[int]) -> frozenset[int]:
        if isinstance(node, ir.Choose):
            # A slot that is live here may be read after another offer, which has not set it.
            spoken_for = [(offer, argument) for offer in node.offers for argument in offer.arguments]
            named = {argument.slot for offer, argument in spoken_for if not _is_from_a_zone(offer, argument)}
            return frozenset(graph.slots_written(node) - named - live[node])
        if node in live:
            return frozenset()
        if isinstance(node, ir.Assign) and len(node.changes) == 1:
            ((slot, value),) = node.changes
            if slot.is_const and _is_located(value, located):
                return located | {slot.data}
        return located - graph.slots_written(node)

    return dataflow.must_hold(program, frozenset(), transfer)


def _is_from_a_zone(offer: ir.Offer, argument: ir.Argument) -> bool:
    sources = [binder.source for binder in offer.binders if binder.item is argument.value]
    return any(map(_is_a_zone, sources))


# ---- Symmetry


def _classes(program: ir.Program, needs: Sequence[Needs]) -> list[int] | None:
    def as_it_matters(node: ir.Node) -> ir.Node:
        """Cards may go onto a pile in the order of the pack, if that order is never looked at."""
        if isinstance(node, ir.MoveAll):
            targets = _zones(node.target, len(program.zones))
            if all(needs[node.next][zone] < Need.ORDER for zone in targets):
                return ir.Show(node.span, node.next, node.cards, node.target)
        return node

    read = graph.slots_read(e for node in program.nodes for e in graph.expressions(node))
    if any(program.slots[slot].card is not None for slot in read):
        return None
    if picks_a_copy(program, program.nodes):
        return None
    return likeness([*map(as_it_matters, program.nodes)], program.slots, program.zones, program.cards)
