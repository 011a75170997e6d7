"""Turns a program into Python functions, one for each stretch of nodes, which is what makes play fast.

A stretch returns the node to go on at, or the complement of a node where the machine must pause.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, assert_never

from cardproof.engine import events
from cardproof.engine.per_program import per_program
from cardproof.engine.python.expressions import ExpressionWriter
from cardproof.engine.python.functions import STATE, Function, define
from cardproof.engine.python.offers import CompiledOffer
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr
from cardproof.syntax import limits

PAUSES = ir.Head, ir.Choose, ir.Shuffle, ir.End, ir.Fail
_DEEPEST_BRANCH = 20


class Compiled:
    """Functions are written on first use: a game that ends early never pays for the rest."""

    def __init__(self, program: ir.Program) -> None:
        # The program itself is not kept, so that the cache below can let go of it.
        self._nodes, self._slots, self._cards = program.nodes, program.slots, program.cards
        self._setup = program.setup
        places: list[ir.Zone | ir.Slot] = [*program.zones, *program.slots]
        self._is_sight_changing = any(map(ir.is_sight_changing, places))
        self._entered = graph.predecessor_counts(program.nodes)
        self.stretches: dict[int, Function] = _OnDemand(self._stretch)
        self.single_nodes: dict[int, Function] = _OnDemand(self._single_node)
        # Each pause, with the node to go on from. Only at a head is there nothing to wait for.
        self.pauses = {
            at: (node, node.next if isinstance(node, ir.Head) else at)
            for at, node in enumerate(program.nodes)
            if isinstance(node, PAUSES)
        }
        self.offers: dict[int, list[CompiledOffer]] = _OnDemand(self._offers)
        self.write = lru_cache(maxsize=1 << 14)(self._write)
        self.evaluators: dict[tuple[Expr, ...], Function] = _OnDemand(self._evaluator)

    def _write(self, at: int, move: tuple[int, tuple[int, ...]]) -> str:
        offer = self.offers[at][move[0]].offer
        words, exact_names = [], self._setup.pack.exact_names
        for value, argument in offer.spelled(move[1], self._cards):
            is_exact = offer.is_chance and argument.type.name == "card" and value != NONE
            words.append(exact_names[value] if is_exact else self._setup.write(value, argument.type))
        return " ".join([offer.action, *words])

    def _writer(self, roots: Iterable[Expr], constants: dict[object, str]) -> ExpressionWriter:
        return ExpressionWriter(roots, self._cards, constants)

    def _evaluator(self, roots: tuple[Expr, ...]) -> Function:
        constants: dict[object, str] = {}
        writer = self._writer(roots, constants)
        result = "".join(f"{writer.text(root)}, " for root in roots)
        return define(STATE, [*writer.lines, f"return ({result})"], constants)

    def _stretch(self, start: int) -> Function:
        constants: dict[object, str] = {}
        return define(f"g, {STATE}", ["log = g.events", *self._from(start, 0, constants)], constants)

    def _single_node(self, at: int) -> Function:
        node = self._nodes[at]
        assert not isinstance(node, PAUSES)
        constants: dict[object, str] = {}
        writer = self._writer(graph.expressions(node), constants)
        if isinstance(node, ir.Branch):
            lines = [f"return {node.then} if {writer.text(node.condition)} else {node.otherwise}"]
        else:
            lines = [*self._effect(at, node, writer), f"return {node.next}"]
        return define(f"g, {STATE}", ["log = g.events", *writer.lines, *lines], constants)

    def _from(self, at: int, depth: int, constants: dict[object, str]) -> list[str]:
        lines: list[str] = []
        writer = None
        while True:
            node = self._nodes[at]
            if isinstance(node, PAUSES):
                return [*lines, f"return {~at}"]
            writer = writer or self._writer(self._read_until_a_change(at), constants)
            if isinstance(node, ir.Branch):
                test = f"if {writer.text(node.condition)}:"
                # A fault is rare, so the code on its way is not written until it is needed.
                is_inlined = (
                    self._entered[node.then] == 1 and depth < _DEEPEST_BRANCH and not self._fails(node.then)
                )
                then = self._from(node.then, depth + 1, constants) if is_inlined else [f"return {node.then}"]
                lines += [*writer.lines, test, *(" " + line for line in then)]
                writer.lines.clear()
                at = node.otherwise
            elif isinstance(node, ir.Effect):
                effect = self._effect(at, node, writer)
                lines += [*writer.lines, *effect]
                at, writer = node.next, None
            else:
                assert_never(node)
            if self._entered[at] > 1:
                return [*lines, f"return {at}"]

    def _read_until_a_change(self, at: int) -> list[Expr]:
        """A test changes nothing, so the nodes after it can use what it has worked out."""
        node = self._nodes[at]
        read = graph.expressions(node)
        while isinstance(node, ir.Branch) and self._entered[node.otherwise] == 1:
            node = self._nodes[node.otherwise]
            read += graph.expressions(node) if isinstance(node, ir.Branch | ir.Effect) else []
        return read

    def _fails(self, at: int) -> bool:
        node = self._nodes[at]
        return self._fails(node.next) if isinstance(node, ir.Probe) else isinstance(node, ir.Fail)

    def _effect(self, at: int, node: ir.AnyEffect, writer: ExpressionWriter) -> list[str]:
        lines = self._change(at, node, writer)
        if self._is_sight_changing and (isinstance(node, ir.Assign) or graph.zones_written(node)):
            lines.append(f"if log is not None: g.note_sight({at})")
        return lines

    def _change(self, at: int, node: ir.AnyEffect, writer: ExpressionWriter) -> list[str]:
        text = writer.text
        match node:
            case ir.Assign():
                return self._assign(at, node, writer)
            case ir.MoveCard():
                return [f"g.move_card({at}, {text(node.card)}, {text(node.target)}, {node.under})"]
            case ir.MoveAll():
                source, cards = text(node.cards.binder.source), _mask_of(node.cards, writer)
                return [f"g.move_all({at}, {source}, {cards}, {text(node.target)}, {node.under})"]
            case ir.Deal():
                targets = "".join(f"({text(condition)}, {text(zone)}), " for condition, zone in node.targets)
                return [f"g.deal({at}, {text(node.source)}, {text(node.count)}, ({targets}))"]
            case ir.Show():
                shown = f"Shown({at}, BITS[{_mask_of(node.cards, writer)}], {text(node.viewer)})"
                return [f"if log is not None: log.append({shown})"]
            case ir.Tell():
                return [f"if log is not None: g.tell({at})"]
            case ir.Mark():
                event = writer.constant(events.Marked(at, node.step, node.starts))
                unsealing = "" if node.seal is None else f"g.unseal({node.seal}); "
                return [f"if log is not None: {unsealing}log.append({event})"]
            case ir.Probe():
                value, gauge = writer.named(node.value), node.gauge
                is_new = f"not g.lows[{gauge}] <= {value} <= g.highs[{gauge}]"
                return [f"if {is_new} and {text(node.when)}: g.read({at}, {gauge}, {value})"]
            case ir.Head() | ir.Shuffle():
                raise AssertionError("the machine pauses there")
            case _:
                assert_never(node)

    def _assign(self, at: int, node: ir.Assign, writer: ExpressionWriter) -> list[str]:
        lines = []
        for slot, value in node.changes:
            if len(node.changes) == 1 and slot.is_const and self._is_count(slot, value):
                return [f"v[{slot.data}] += 1"]
            place, new, about = writer.named(slot), writer.named(value), self._slots[int(slot.low)]
            is_unbounded = max(-value.low, value.high) > limits.LARGEST_NUMBER
            if is_unbounded and value is not b.add(b.load(slot, about.low, about.high), b.ONE):
                lines.append(f"if abs({new}) > {limits.LARGEST_NUMBER}: g.overflow({at})")
            if about.role == "variable":
                lines.append(
                    f"if log is not None and v[{place}] != {new}: log.append(Changed({at}, {place}, +{new}))"
                )
            lines.append(f"v[{place}] = {new}")
        return lines

    def _is_count(self, slot: Expr, value: Expr) -> bool:
        about = self._slots[slot.data]
        return about.role != "variable" and value is b.add(b.load(slot, about.low, about.high), b.ONE)

    def _offers(self, at: int) -> list[CompiledOffer]:
        node = self._nodes[at]
        assert isinstance(node, ir.Choose)
        return [CompiledOffer(offer, index, self._setup.pack) for index, offer in enumerate(node.offers)]


class _OnDemand(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        self[key] = made = self._make(key)
        return made


def _mask_of(cards: ir.Cards, writer: ExpressionWriter) -> str:
    return writer.among(writer.zone(cards.binder.source), cards.binder.item, cards.condition)


compiled = per_program(Compiled)
