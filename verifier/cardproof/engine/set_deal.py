"""Rewrites a program so that its games are just those whose first deal fits, each as likely as before.

The first shuffle gives way to a block of ordinary nodes, so whatever reads a program obeys the deal unawares.
The block has one of two forms:

- It *stacks* the pile: a shuffle, after which the named cards are put in their places. A seed then gives the
  game that it gives to `run --deal`.
- It *hands out* the named cards, and shuffles and deals only the rest. That is far easier to prove things of,
  and is the same so long as nothing looks at the order of the pile until the deal is over.

A word that leaves a choice of cards, as a bare rank does, gets its card from a shuffle of its own.
"""

from dataclasses import dataclass, replace
from itertools import groupby

from cardproof.check import types
from cardproof.engine.events import Moved
from cardproof.engine.machine import Machine
from cardproof.engine.openings import Leg, Opening, opening
from cardproof.engine.record import Record, Replay, redo
from cardproof.engine.stacking import Stack, read_deal
from cardproof.engine.symmetry import likeness, picks_a_copy, with_scores
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr

# In a new node, until it is known where the next one stands.
_ONWARD = -1


@dataclass(frozen=True)
class SetDeal:
    program: ir.Program
    # Whether each seed gives the game that `run --deal` plays from it.
    keeps_seeds: bool
    _block: range
    _pile: int
    # For each node that hands out cards, the places in the ordinary shuffle that they have.
    _places: dict[int, list[int]]

    def ordinary(self, record: Record) -> Record:
        """The same game as the rules themselves play it, with one first shuffle."""
        own = sum(isinstance(self.program.nodes[at], ir.Shuffle) for at in self._block)
        replay = Replay(self.program, record, record_events=True)
        for _ in replay:
            if replay.shuffles_used >= own:
                break
        if replay.shuffles_used < own:
            if replay.machine.at not in self._block:
                return record
            # It was cut off in the middle of the deal, and any way on will do.
            return self.ordinary(replace(record, shuffles=(*record.shuffles, tuple(replay.state.pile))))
        last = max(index for index, event in enumerate(replay.events) if event.node in self._block)
        machine, places = Machine(self.program), {at: iter(given) for at, given in self._places.items()}
        order: dict[int, int] = {}
        for event in replay.events[: last + 1]:
            redo(machine, event)
            if isinstance(event, Moved) and event.node in places:
                order.update((next(places[event.node]), card) for card in event.cards)
        left = list(machine.cards_in(self._pile))
        first = tuple(order[p] if p in order else left.pop(0) for p in range(len(order) + len(left)))
        return Record((first, *record.shuffles[own:]), record.moves)


def set_deal(program: ir.Program, text: str, for_proofs: bool = False) -> SetDeal:
    """`text` is as for `run --deal`. It is an error if it cannot fit all games in the same way."""
    stack = read_deal(program, text)
    start = opening(program, stack)
    block = _Block(program, start)
    named = block.pick(stack)
    if for_proofs and start.blind_way:
        block.hand_out(named, start.blind_way)
    else:
        block.stack(named, len(stack.order))
    return block.spliced()


class _Block:
    def __init__(self, program: ir.Program, start: Opening) -> None:
        self._program, self._start, self._pile = program, start, b.const(start.pile)
        self._span = program.nodes[start.shuffle].span
        self._slots = list(program.slots)
        self._nodes: list[ir.AnyEffect] = []
        self._places: dict[int, list[int]] = {}
        # The node of the program after which play goes on as usual.
        self._last = start.shuffle

    def pick(self, stack: Stack) -> dict[int, Expr]:
        """The card for each named place."""
        if self._is_any_pick_as_good(stack):
            return {place: b.const(stack.order[place]) for place in stack.wanted}
        cards, faces = self._program.cards, self._program.setup.pack.faces
        named = {place: b.const(fit[0]) for place, fit in stack.wanted.items() if len(fit) == 1}
        item = b.bound(-1, 0, cards - 1)
        # A shuffle for the copies, and another for the ranks: the first has told where some of those lie.
        for is_rank in (False, True):
            left = {p: fit for p, fit in stack.wanted.items() if (faces[fit[0]] != faces[fit[-1]]) == is_rank}
            if left.keys() - named.keys():
                self._shuffle()
            for place in sorted(left.keys() - named.keys()):
                rivals = (card for other, card in named.items() if {*stack.wanted[other]} & {*left[place]})
                fits = b.table([card in left[place] for card in range(cards)], item)
                is_free = b.and_(fits, *(b.not_(b.equal(item, rival)) for rival in rivals))
                topmost = b.best(self._pile, item, is_free, [b.negate(b.position(item, cards))], cards)
                slot = self._slot("card dealt", types.CARD, NONE, cards - 1)
                self._nodes.append(ir.Assign(self._span, _ONWARD, ((slot.args[0], topmost),)))
                named[place] = slot
        return named

    def _is_any_pick_as_good(self, stack: Stack) -> bool:
        """Whether nothing can tell apart the cards among which a word leaves a choice."""
        program = with_scores(self._program)
        nodes = program.nodes
        if self._start.has_looked or any(map(graph.advice, nodes)) or picks_a_copy(program, nodes):
            return False
        # A variable may name a card from the start, with no node to show it.
        read = (program.slots[slot] for slot in dataflow.live_slots(program, for_claims=True)[0])
        held = {slot.initial for slot in read if slot.type.name == "card"}
        if any(len(fit) > 1 and not held.isdisjoint(fit) for fit in stack.wanted.values()):
            return False
        alike = likeness(nodes, program.slots, program.zones, program.cards)
        return alike is not None and all(len({alike[c] for c in fit}) == 1 for fit in stack.wanted.values())

    def stack(self, named: dict[int, Expr], height: int) -> None:
        self._shuffle()
        if sorted(named) == list(range(len(named))):
            self._put_on_top(named)
            return
        for card in named.values():
            self._move(card, self._start.pile, under=True)
        # The pile is turned over once, card by card, and the named cards go in as their places come.
        top = b.card_at(self._pile, b.ZERO, self._program.cards)
        for place in range(height):
            self._move(named.get(place, top), self._start.pile, under=True)

    def hand_out(self, named: dict[int, Expr], way: list[Leg]) -> None:
        waiting = dict(named)
        for at, given in way:
            node, self._last = self._program.nodes[at], at
            if not isinstance(node, ir.Deal):
                assert isinstance(node, ir.Assign | ir.Show | ir.Tell | ir.Mark | ir.Probe)
                self._nodes.append(node)
            elif given:
                self._deal(waiting, given)

    def _deal(self, waiting: dict[int, Expr], given: dict[int, list[int]]) -> None:
        """The named cards of each zone come first. Those for later wait in a hand meanwhile."""
        for zone, places in given.items():
            for place in filter(waiting.__contains__, places):
                self._move(waiting[place], zone, under=True)
                self._places[len(self._nodes) - 1] = [place]
        free = {zone: [p for p in places if waiting.pop(p, None) is None] for zone, places in given.items()}
        for card in waiting.values():
            self._move(card, next(iter(given)), under=False)
        self._shuffle()
        for count, group in groupby(free, key=lambda zone: len(free[zone])):
            zones = list(group)
            if count:
                targets = tuple((b.TRUE, b.const(zone)) for zone in zones)
                self._places[len(self._nodes)] = [free[zone][n] for n in range(count) for zone in zones]
                self._nodes.append(ir.Deal(self._span, _ONWARD, self._pile, b.const(count), targets))
        self._put_on_top(waiting)

    def _put_on_top(self, named: dict[int, Expr]) -> None:
        for place in sorted(named, reverse=True):
            self._move(named[place], self._start.pile, under=False)

    def _shuffle(self) -> None:
        self._nodes.append(ir.Shuffle(self._span, _ONWARD, self._pile))

    def _move(self, card: Expr, zone: int, under: bool) -> None:
        self._nodes.append(ir.MoveCard(self._span, _ONWARD, card, b.const(zone), under))

    def _slot(self, name: str, type_: types.Scalar, low: int, high: int) -> Expr:
        self._slots.append(ir.Slot(name, name, "local", type_, low, high, 0))
        return b.load(b.const(len(self._slots) - 1), low, high)

    def spliced(self) -> SetDeal:
        """The block stands before the shuffle, which is kept only if play can come back to it."""
        nodes, at = self._program.nodes, self._start.shuffle
        may_return = at in graph.reachable(graph.successors(nodes[at]), lambda n: graph.successors(nodes[n]))
        block: list[ir.Node] = []
        if may_return:
            has_dealt = self._slot("has dealt", types.BOOL, 0, 1)
            block.append(ir.Branch(self._span, has_dealt, at + len(self._nodes) + 2, at + 1))
            block.append(ir.Assign(self._span, at + 2, ((has_dealt.args[0], b.TRUE),)))
        first, length = at + len(block), len(block) + len(self._nodes)

        def shifted(target: int) -> int:
            return target + length if target > at else target

        block += [replace(node, next=first + index + 1) for index, node in enumerate(self._nodes)]
        block[-1] = graph.retarget(block[-1], lambda _: shifted(graph.successors(nodes[self._last])[0]))
        old = [graph.retarget(node, shifted) for node in nodes]
        joined = [*old[:at], *block, *old[at:]]
        kept = sorted(graph.reachable([0], lambda n: graph.successors(joined[n])))
        number = {n: index for index, n in enumerate(kept)}
        pruned = tuple(graph.retarget(joined[n], number.__getitem__) for n in kept)
        return SetDeal(
            replace(self._program, nodes=pruned, slots=tuple(self._slots)),
            sum(isinstance(node, ir.Shuffle) for node in self._nodes) == 1 and not self._places,
            range(number[first], number[first] + len(self._nodes)),
            self._start.pile,
            {number[first + index]: places for index, places in self._places.items()},
        )
