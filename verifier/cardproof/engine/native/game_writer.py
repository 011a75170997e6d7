"""Writes a program as one native function that plays a whole game. Subclasses supply chance and choice."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import assert_never

from cardproof.engine.native import jit
from cardproof.engine.native.assembly import Function, Operand, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.guess import write_guess
from cardproof.engine.native.offers import Moves, find_moves
from cardproof.engine.native.selections import selected
from cardproof.engine.native.state import Exit, State
from cardproof.engine.peeking import peeks
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, Op, subexpressions
from cardproof.syntax import limits


class GameWriter(ABC):
    def __init__(self, program: ir.Program, advised: bool, state: State | None = None) -> None:
        self.program, self._advised = program, advised
        self.state = state or State(program)
        self.module = self.state.module
        self.ways_in = graph.predecessor_counts(program.nodes)

    @abstractmethod
    def shuffle(self, f: Function, pile: Value) -> Operand | None:
        """The body of a function. It may return an `Exit`."""

    @abstractmethod
    def pick(
        self, writer: ExpressionWriter, node: ir.Choose, offers: list[Moves], counts: list[Value]
    ) -> None:
        """Goes on to `make` one of the moves. There is at least one."""

    @abstractmethod
    def pass_head(self, f: Function, at: int) -> None: ...

    @abstractmethod
    def arrive(self, f: Function, at: int) -> None:
        """Before each node. It must leave the position as it is."""

    @abstractmethod
    def conclude(self, writer: ExpressionWriter, at: int, node: ir.End | ir.Fail) -> None: ...

    @abstractmethod
    def note_duties(self, f: Function, narrowed: dict[str, Value]) -> None:
        """At each choice: whether each duty ruled out a move."""

    def read(self, writer: ExpressionWriter, probe: ir.Probe) -> None:  # noqa: B027
        """At each probe. It must leave the position as it is."""

    def find_moves(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> Moves:
        return find_moves(writer, offer, advice_reads)

    def begin(self, f: Function) -> None:
        """The first thing that the function does."""
        self.state.reset(f)

    def write_game(self) -> Function:
        """The function returns an `Exit`."""
        limits.allow_deep_recursion()
        f = Function(self.module, "play")
        self.begin(f)
        f.jump(_label(0))
        # A check for faults works out much of what the node behind it needs.
        inherited: dict[int, ExpressionWriter] = {}
        for at, node in enumerate(self.program.nodes):
            f.place(_label(at))
            writer = inherited.pop(at, None) or ExpressionWriter(self.state, f)
            self.arrive(f, at)
            self.state.charge_to(f, at)
            self._node(writer, at, node)
            if isinstance(node, ir.Branch | ir.Mark | ir.Show | ir.Tell | ir.Probe):
                inherited |= {
                    to: writer.copy() for to in graph.successors(node) if self.ways_in[to] == 1 and to > at
                }
            if at % 64 == 0:
                jit.check_size(self.module)
        f.place(f.label())
        return f

    def make(self, moves: Moves, move: Value) -> None:
        moves.make(move)
        moves.f.jump(_label(moves.offer.next))
        moves.f.place(moves.f.label())

    def make_nth(self, offers: Sequence[Moves], counts: Sequence[Value], index: Value) -> None:
        for moves, count in zip(offers[:-1], counts, strict=False):
            with moves.f.when(index < count):
                self.make(moves, moves.nth(index))
            index -= count
        self.make(offers[-1], offers[-1].nth(index))

    def _node(self, writer: ExpressionWriter, at: int, node: ir.Node) -> None:
        f = writer.f
        match node:
            case ir.Branch() if plain := self._plain_assignment(node):
                # Always storing something is quicker than guessing the branch wrong.
                (slot, value), slots = plain.changes[0], self.state.slots
                kept = f.get(slots, slot.data)
                f.set(slots, f.select(writer.truth(node.condition), writer.word(value), kept), slot.data)
                f.jump(_label(node.otherwise))
            case ir.Branch():
                is_fault = isinstance(self.program.nodes[node.then], ir.Fail)
                f.branch(writer.truth(node.condition), _label(node.then), _label(node.otherwise), is_fault)
            case ir.Choose():
                self._choose(writer, at, node)
                f.jump(_label(node.stuck))
            case ir.End() | ir.Fail():
                self.conclude(writer, at, node)
                f.give(Exit.FINISHED if isinstance(node, ir.End) else Exit.FAILED)
            case ir.Effect():
                self._effect(writer, at, node)
                f.jump(_label(node.next))
            case _:
                assert_never(node)

    def _plain_assignment(self, branch: ir.Branch) -> ir.Assign | None:
        """The one node that the branch may skip, if that only sets one slot to a constant."""
        node = self.program.nodes[branch.then]
        if not isinstance(node, ir.Assign) or node.next != branch.otherwise or len(node.changes) != 1:
            return None
        ((slot, value),) = node.changes
        return node if slot.is_const and value.is_const and self._holds(slot.data, value.data) else None

    def _holds(self, slot: int, value: int) -> bool:
        return self.program.slots[slot].low <= value <= self.program.slots[slot].high

    def _effect(self, writer: ExpressionWriter, at: int, node: ir.AnyEffect) -> None:
        f, state = writer.f, self.state
        match node:
            case ir.Assign():
                self._assign(writer, node)
            case ir.MoveCard():
                self._move_card(writer, node)
            case ir.MoveAll():
                self._move_all(writer, node)
            case ir.Deal():
                self._deal(writer, node)
            case ir.Shuffle():
                stop = f.call(state.helper("shuffle", [64], self.shuffle), writer.pile(node.zone))
                f.give_if(stop, stop)
            case ir.Head():
                self.pass_head(f, at)
            case ir.Probe():
                self.read(writer, node)
            case ir.Mark() | ir.Show() | ir.Tell():
                pass
            case _:
                assert_never(node)

    def _assign(self, writer: ExpressionWriter, node: ir.Assign) -> None:
        changes: list[tuple[Operand, Operand]] = []
        for slot, value in node.changes:
            about = self.program.slots[int(slot.low)]
            # Counting cannot reach the limit in any lifetime, so neither engine checks it.
            is_count = about.high > limits.LARGEST_NUMBER and value is b.add(
                b.load(slot, about.low, about.high), b.ONE
            )
            new = writer.word(value) if is_count else writer.within(value, about.low, about.high)
            changes.append((writer.within(slot, 0, len(self.program.slots) - 1), new))
        for place, new in changes:
            writer.f.set(self.state.slots, new, place)

    def _move_card(self, writer: ExpressionWriter, node: ir.MoveCard) -> None:
        f, state = writer.f, self.state
        card, target = f.resize(writer.within(node.card, 0, state.cards - 1)), writer.zone(node.target)
        tops = [e for e in subexpressions([node.card]) if e.op is Op.AT and not e.free]
        state.take(f, card, writer.pile(tops[0].args[0]) if tops else None)
        state.add(f, target, state.bit(f, card))
        self._push(f, writer.shapes(node.target), target, card, node.under)
        if writer.shapes(node.target) == {False}:
            state.expect(f, card, target)

    def _push(self, f: Function, shapes: set[bool], zone: Operand, card: Value, under: bool) -> None:
        if True in shapes:
            with f.when(shapes == {True} or self.state.is_pile(f, f.resize(zone))):
                self.state.push(f, zone, card, under)

    def _move_all(self, writer: ExpressionWriter, node: ir.MoveAll) -> None:
        f, state, binder = writer.f, self.state, node.cards.binder
        cards = selected(writer, binder.source, binder.item, node.cards.condition)
        source = DECK if binder.source is b.WHOLE_DECK else writer.zone(binder.source)
        target = writer.zone(node.target)
        if writer.shapes(binder.source) == writer.shapes(node.target) == {False}:
            state.remove(f, source, cards)
            state.add(f, target, cards)
        else:
            state.move_all(f, source, cards, target, node.under)

    def _deal(self, writer: ExpressionWriter, node: ir.Deal) -> None:
        f, state = writer.f, self.state
        source, count = writer.pile(node.source), f.extreme("min", writer.word(node.count), state.cards)
        targets = [
            (writer.truth(condition), writer.zone(zone), writer.shapes(zone), f.variable(0, state.mask_bits))
            for condition, zone in node.targets
        ]
        with f.each_below(count):
            for is_dealt, zone, shapes, dealt in targets:
                with f.when(is_dealt):
                    card = state.pop(f, source)
                    f.set(dealt, f.get(dealt) | state.bit(f, card))
                    self._push(f, shapes, zone, card, True)
        for _, zone, _, dealt in targets:
            state.remove(f, source, f.get(dealt))
            state.add(f, zone, f.get(dealt))

    def _choose(self, writer: ExpressionWriter, at: int, node: ir.Choose) -> None:
        f, advice_reads = writer.f, self.state if self._advised else None
        if self._advised and (peek := peeks(self.program)[at]):
            seat = f.resize(writer.within(node.player, 0, self.program.players - 1))
            advice_reads = write_guess(f, self.state, seat, peek)
        offers = [self.find_moves(writer, offer, advice_reads) for offer in node.offers]
        if not offers:
            return
        narrowed: dict[str, Value] = {}
        for moves in offers:
            for index, duty in enumerate(moves.offer.duties):
                before, after = moves.kept, moves.meeting(index)
                moves.kept = f.select(moves.has_any(after), after, before) if duty.if_able else after
                narrowed[duty.rule] = moves.has_narrowed(before) | narrowed.get(duty.rule, 0)
        if self._advised and any(offer.advice for offer in node.offers):
            self._advise(f, offers)
        self.state.charge_to(f, at)
        counts = [moves.count() for moves in offers]
        f.jump_if(reduce(or_, counts).equals(0), _label(node.stuck), is_rare=True)
        self.note_duties(f, narrowed)
        self.pick(writer, node, offers, counts)

    def _advise(self, f: Function, offers: list[Moves]) -> None:
        # A forced move is made as it stands, even where advice could tell its copies apart.
        is_free = reduce(Value.__add__, (moves.count() for moves in offers)) > 1
        for moves in offers:
            for index, line in enumerate(moves.offer.advice, len(moves.offer.duties)):
                after = moves.meeting(index)
                left = [
                    other.has_any(other.kept) for other in offers if other is not moves and not line.if_able
                ]
                leaves_some = reduce(or_, left, moves.has_any(after))
                moves.kept = f.select(is_free & leaves_some, after, moves.kept)


def _label(at: int) -> str:
    return f"node{at}"
