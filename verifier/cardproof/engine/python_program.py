"""Turns a program into Python functions, one for each stretch of nodes, which is what makes play fast.

A stretch returns the node to go on at, or the complement of a node where the machine must pause.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cardproof.engine import events, runtime
from cardproof.engine.per_program import per_program
from cardproof.engine.python_expressions import ExpressionWriter
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.syntax import limits

_STATE = "v, m, q, w"
_DEEPEST_BRANCH = 20
# Counting down through rejected candidates must end too, so they get a limit of their own.
_MOST_CANDIDATES = 20 * limits.MOVES_ON_OFFER

Function = Callable[..., Any]


@dataclass(frozen=True)
class CompiledOffer:
    """`find` returns (arguments, candidates, tests): masks with a bit for each entry of `arguments`.

    There is a test for each duty, and when asked for, for each line of advice after those.
    """

    offer: ir.Offer
    find: Function
    may_repeat: bool


class Compiled:
    """Functions are written on first use: a game that ends early never pays for the rest."""

    def __init__(self, program: ir.Program) -> None:
        # The program itself is not kept, so that the cache below can let go of it.
        self._nodes, self._slots, self._cards = program.nodes, program.slots, program.cards
        self._has_copies = len(set(program.setup.pack.faces)) < program.cards
        self._entered = Counter(target for node in program.nodes for target in graph.successors(node))
        self.stretches: dict[int, Function] = _OnDemand(self._stretch)
        self.offers: dict[int, list[CompiledOffer]] = _OnDemand(self._offers)
        self.evaluators: dict[tuple[Expr, ...], Function] = _OnDemand(self._evaluator)

    def _writer(self, roots: Iterable[Expr], constants: dict[object, str]) -> ExpressionWriter:
        return ExpressionWriter(roots, self._cards, constants)

    def _evaluator(self, roots: tuple[Expr, ...]) -> Function:
        constants: dict[object, str] = {}
        writer = self._writer(roots, constants)
        result = "".join(f"{writer.text(root)}, " for root in roots)
        return _define(_STATE, [*writer.lines, f"return ({result})"], constants)

    def _stretch(self, start: int) -> Function:
        constants: dict[object, str] = {}
        return _define(f"g, {_STATE}", ["log = g.events", *self._from(start, 0, constants)], constants)

    def _from(self, at: int, depth: int, constants: dict[object, str]) -> list[str]:
        lines: list[str] = []
        while True:
            node = self._nodes[at]
            if isinstance(node, ir.Head | ir.Choose | ir.End | ir.Fail):
                return [*lines, f"return {~at}"]
            writer = self._writer(graph.expressions(node), constants)
            if isinstance(node, ir.Branch):
                test = f"if {writer.text(node.condition)}:"
                # A fault is rare, so the code on its way is not written until it is needed.
                is_inlined = (
                    self._entered[node.then] == 1 and depth < _DEEPEST_BRANCH and not self._fails(node.then)
                )
                then = self._from(node.then, depth + 1, constants) if is_inlined else [f"return {node.then}"]
                lines += [*writer.lines, test, *(" " + line for line in then)]
                at = node.otherwise
            elif isinstance(node, ir.Effect):
                effect = self._effect(at, node, writer)
                lines += [*writer.lines, *effect]
                at = node.next
            else:
                raise NotImplementedError(node)
            if self._entered[at] > 1:
                return [*lines, f"return {at}"]

    def _fails(self, at: int) -> bool:
        node = self._nodes[at]
        return self._fails(node.next) if isinstance(node, ir.Probe) else isinstance(node, ir.Fail)

    def _effect(self, at: int, node: ir.Effect, writer: ExpressionWriter) -> list[str]:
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
            case ir.Shuffle():
                return [f"g.shuffle({at}, {text(node.zone)})"]
            case ir.Show():
                shown = f"Shown({at}, bits({_mask_of(node.cards, writer)}), {text(node.viewer)})"
                return [f"if log is not None: log.append({shown})"]
            case ir.Mark():
                event = writer.constant(events.Marked(at, node.step, node.starts))
                return [f"if log is not None: log.append({event})"]
            case ir.Probe():
                value, gauge = writer.named(node.value), node.gauge
                is_new = f"not g.lows[{gauge}] <= {value} <= g.highs[{gauge}]"
                return [f"if {is_new} and {text(node.when)}: g.read({at}, {gauge}, {value})"]
        raise NotImplementedError(node)

    def _assign(self, at: int, node: ir.Assign, writer: ExpressionWriter) -> list[str]:
        lines = []
        for slot, value in node.changes:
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

    def _offers(self, at: int) -> list[CompiledOffer]:
        node = self._nodes[at]
        assert isinstance(node, ir.Choose)
        return [self._offer(offer) for offer in node.offers]

    def _offer(self, offer: ir.Offer) -> CompiledOffer:
        constants: dict[object, str] = {}
        values = [argument.value for argument in offer.arguments]
        items = [binder.item for binder in offer.binders]
        is_one_card = values == items and len(items) == 1 and offer.binders[0].source.op is not Op.RANGE
        lines = []
        for header, demands in (("if advised:", offer.duties + offer.advice), ("else:", offer.duties)):
            tests = [demand.condition for demand in demands]
            writer = self._writer(
                [*(x.source for x in offer.binders), offer.condition, *tests, *values], constants
            )
            result = (
                self._one_card(offer, tests, writer) if is_one_card else self._any_moves(offer, tests, writer)
            )
            lines += [header, *(" " + line for line in writer.lines), f" return {result}"]
        may_repeat = self._has_copies or any(value.op is Op.ITE or value.op is Op.TABLE for value in values)
        return CompiledOffer(offer, _define(f"{_STATE}, advised", lines, constants), may_repeat)

    def _one_card(self, offer: ir.Offer, tests: Sequence[Expr], writer: ExpressionWriter) -> str:
        (binder,) = offer.binders
        candidates = writer.store(writer.among(writer.zone(binder.source), binder.item, offer.condition))
        masks = "".join(f"{writer.among(candidates, binder.item, test)}, " for test in tests)
        return f"{writer.constant(tuple((card,) for card in range(self._cards)))}, {candidates}, ({masks})"

    def _any_moves(self, offer: ir.Offer, tests: Sequence[Expr], writer: ExpressionWriter) -> str:
        found, tried = writer.store("[]"), writer.store("0")
        passes = [writer.store("0") for _ in tests]
        conditions = offer.condition.args if offer.condition.op is Op.AND else (offer.condition,)

        def nest(binders: tuple[ir.Binder, ...]) -> None:
            if binders:
                with writer.each(binders[0].item, writer.values(binders[0].source)):
                    writer.lines.append(f"{tried} += 1")
                    writer.lines.append(f"if {tried} > {_MOST_CANDIDATES}: raise TooMany")
                    # Rejecting early keeps a choice of several cards from trying every order.
                    later = {binder.item for binder in binders[1:]}
                    early = writer.text(b.and_(*(part for part in conditions if later.isdisjoint(part.free))))
                    writer.lines.append(f"if not {early}: continue")
                    nest(binders[1:])
                return
            allowed = "1" if offer.binders else writer.text(offer.condition)
            results = [writer.text(test) for test in tests]
            arguments = "".join(f"+{writer.text(argument.value)}, " for argument in offer.arguments)
            writer.lines.append(f"if {allowed}:")
            for mask, result in zip(passes, results, strict=True):
                writer.lines.append(f" if {result}: {mask} |= 1 << len({found})")
            writer.lines.append(f" {found}.append(({arguments}))")
            writer.lines.append(f" if len({found}) > {limits.MOVES_ON_OFFER}: raise TooMany")

        nest(offer.binders)
        return f"{found}, (1 << len({found})) - 1, ({''.join(f'{mask}, ' for mask in passes)})"


class _OnDemand(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        self[key] = made = self._make(key)
        return made


def _mask_of(cards: ir.Cards, writer: ExpressionWriter) -> str:
    return writer.among(writer.zone(cards.binder.source), cards.binder.item, cards.condition)


def _define(parameters: str, lines: list[str], constants: dict[object, str]) -> Function:
    namespace: dict[str, Any] = {**vars(runtime), "Shown": events.Shown, "Changed": events.Changed}
    namespace.update((name, value) for value, name in constants.items())
    exec("\n ".join([f"def function({parameters}):", *lines]), namespace)
    function: Function = namespace["function"]
    return function


compiled = per_program(Compiled)
