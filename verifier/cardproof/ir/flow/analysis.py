"""Runs the analysis to its fixed point."""

from collections import defaultdict
from collections.abc import Iterator
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.flow import branches
from cardproof.ir.flow.conditions import Conditions
from cardproof.ir.flow.diagrams import NEVER, Diagram, TooLarge
from cardproof.ir.flow.foresight import is_doomed, promises
from cardproof.ir.flow.picking import is_announcement, sealed_cards
from cardproof.ir.flow.reading import Reader
from cardproof.ir.flow.state import Part, State
from cardproof.ir.flow.suspects import Channel, Suspect
from cardproof.ir.flow.transfer import Transfer
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import CardproofError

# Operations on diagrams: some hundred megabytes' worth.
_WORK = 2_000_000
# A guard on more variables is not worth remembering.
_MOST_GUARDED = 2


def suspects_at(setup: Setup, work: int = _WORK) -> list[Suspect]:
    """In the order of play. With none, the rules keep their secrets from every seat."""
    plain = lower(setup)
    if not (found := _Analysis(plain, work).run()):
        return []
    # What a loop over a few numbers does for each of them is known only once it is written out.
    try:
        unrolled = lower(setup, unrolls=True)
    except CardproofError:
        return found
    return _Analysis(unrolled, work).run() if len(unrolled.nodes) != len(plain.nodes) else found


def _still_read(program: ir.Program) -> list[frozenset[int]]:
    """Before each node, the slots that may be read before they are assigned.

    Unlike `dataflow.live_slots`, it counts a read that has no effect on play, since a player may see it.
    """
    nodes = program.nodes
    live = [frozenset({*graph.slots_read(graph.expressions(n)), *sealed_cards(program, n)}) for n in nodes]
    is_growing = True
    while is_growing:
        is_growing = False
        for at, node in reversed(list(enumerate(nodes))):
            later = frozenset[int]().union(*(live[to] for to in graph.successors(node)))
            if isinstance(node, ir.Assign):
                later -= {slot.data for slot, _ in node.changes if slot.is_const}
            elif isinstance(node, ir.Choose):
                ways = (live[o.next] - {argument.slot for argument in o.arguments} for o in node.offers)
                later = frozenset[int]().union(*ways)
            if not later <= live[at]:
                live[at], is_growing = live[at] | later, True
    return live


class _Analysis:
    def __init__(self, program: ir.Program, work: int) -> None:
        self._program, self._sets = program, Conditions(program, work)
        self._transfer, self._promises = Transfer(self._sets), promises(self._sets)
        self._live = _still_read(program)
        # For each node, the state on each edge into it; and at the heads of loops, all states so far.
        self._arriving: dict[int, dict[tuple[int, int], State]] = defaultdict(dict)
        self._heads: dict[int, State] = {}
        # For each node, where the twin may be on another way.
        self._apart: dict[int, Diagram] = defaultdict(lambda: NEVER)
        self._pending = {0}

    def run(self) -> list[Suspect]:
        self._arriving[0][-1, 0] = self._transfer.start()
        try:
            while self._pending:
                self._visit(min(self._pending))
        except (TooLarge, RecursionError, b.NumberTooLarge):
            self._transfer.suspect(Channel.TOO_LARGE)
        found = self._transfer.suspects
        return sorted(found, key=found.__getitem__)

    def _visit(self, at: int) -> None:
        self._pending.remove(at)
        self._transfer.at = at
        for edge, (target, state) in enumerate(self._leaving(at, self._entering(at))):
            is_taken = state.reach and not is_doomed(self._program.nodes, target)
            if is_taken and self._arriving[target].get((at, edge)) != state:
                self._arriving[target][at, edge] = state
                self._pending.add(target)

    def _entering(self, at: int) -> State:
        state = State.joined([*self._arriving[at].values()])
        if len(self._arriving[at]) > 1:
            self._drop_dead(at, state)
        if isinstance(self._program.nodes[at], ir.Head):
            self._heads[at] = state.widened(self._heads.get(at))
            state = self._heads[at].copy()
        self._transfer.expect(state, self._promises[at])
        return state

    def _drop_dead(self, at: int, state: State) -> None:
        """No rule reads these locals again, and nobody sees them."""
        slots, live = self._program.slots, self._live[at]
        known = {number for part, number in state.places if part is Part.VALUE}
        known.update(*(self._sets.reads(e).slots for _, e in state.facts))
        dead = {number for number in known - live if slots[number].role != "variable"}
        state.forget(dead)
        for number in dead:
            state.put(Part.VALUE, number, NEVER)

    def _leaving(self, at: int, state: State) -> Iterator[tuple[int, State]]:
        node, transfer = self._program.nodes[at], self._transfer
        match node:
            case ir.Branch():
                # The claim is about games with no fault, so both of them pass a guard.
                is_guard = any(is_doomed(self._program.nodes, way) for way in graph.successors(node))
                if not is_guard:
                    self._branch(node, state)
                for value, target in ((1, node.then), (0, node.otherwise)):
                    way = state.copy()
                    taken = self._sets.may_be(node.condition, value)
                    if not is_guard or self._sets.support(taken).bit_count() <= _MOST_GUARDED:
                        way.assume(taken)
                    yield target, way
            case ir.Choose():
                for offer in node.offers:
                    transfer.offer(way := state.copy(), node, offer)
                    yield offer.next, way
            case ir.Assign():
                if (done := transfer.move_one_by_one(state)) is not None:
                    yield done, state
                    return
                transfer.assign(state, node, self._apart[at])
            case ir.MoveCard():
                transfer.move_card(state, node)
            case ir.MoveAll():
                transfer.move_all(state, node)
            case ir.Deal():
                transfer.deal(state, node)
            case ir.Shuffle():
                transfer.shuffle(state, node)
            case ir.Show():
                transfer.show(state, node)
            case ir.Tell():
                transfer.tell(state, node)
            case ir.Mark():
                transfer.unseal(state, node)
            case ir.Head() | ir.Probe() | ir.End() | ir.Fail():
                pass
            case _:
                assert_never(node)
        if isinstance(node, ir.Effect):
            yield node.next, state

    def _branch(self, node: ir.Branch, state: State) -> None:
        sets, nodes = self._sets, self._program.nodes
        read = Reader(state)
        doubt = sets.both(state.reach, read.differs(node.condition))
        for seat in branches.listeners(self._program, node) if doubt else ():
            is_viewer = sets.both(sets.holds(sets.hears(seat)), sets.negate(read.differs(seat)))
            if sets.both(doubt, is_viewer) and branches.is_told(sets, node, seat):
                doubt = sets.both(doubt, sets.negate(is_viewer))
        if doubt:
            self._part_ways(state, branches.region(nodes, node), doubt)

    def _part_ways(self, state: State, region: set[int], doubt: Diagram) -> None:
        sets, program = self._sets, self._program
        nodes = [program.nodes[at] for at in sorted(region)]
        written = {slot for node in nodes for slot in graph.slots_written(node)}
        unsteady = written | {number for part, number in state.places if part is Part.VALUE}

        def anywhere(diagram: Diagram) -> Diagram:
            """Leaves only what is the same in both games, all through the region."""
            return sets.exists(diagram, sets.of_cards | sets.reading(unsteady))

        doubt, spoiled, shown = anywhere(doubt), [], NEVER
        for node in nodes:
            if isinstance(node, ir.Assign):
                for slot, _ in node.changes:
                    cases = [(number, sets.may_be(slot, number)) for number in slot.values]
                    spoiled += [(number, sets.both(doubt, anywhere(case))) for number, case in cases]
            elif isinstance(node, ir.Show | ir.Tell):
                audience = sets.hears(node.viewer if isinstance(node, ir.Show) else node.listener)
                shown = sets.either(shown, sets.both(doubt, sets.holds(audience)))
            elif isinstance(node, ir.Choose) or is_announcement(node) or graph.zones_written(node):
                shown = doubt
        shown = sets.either(
            shown, *(sets.both(d, self._transfer.sight(program.slots[n])) for n, d in spoiled)
        )
        if shown:
            self._transfer.suspect(Channel.BRANCH)
            return
        state.forget(written)
        for number, own in spoiled:
            state.add(Part.VALUE, number, own)
            if (card := program.slots[number].card) is not None:
                state.add(Part.MARKS, number - card, own)
                state.add(Part.BLANK, number - card, own)
        for at in region:
            if (wider := sets.either(self._apart[at], doubt)) != self._apart[at]:
                self._apart[at] = wider
                self._pending.update({at} & self._arriving.keys())
