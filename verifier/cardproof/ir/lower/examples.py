"""Lowers an `example`: its given position, the steps it runs, and what it expects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower import finish, start_zone
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.faults import Faults
from cardproof.ir.lower.statements import StatementLowering
from cardproof.ir.lower.values import Env
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

OUT_OF_PLAY = "out of play"
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")


@dataclass(frozen=True)
class Operand:
    """One side of a comparison: a zone, a value or a short list. Each item has a condition and a value."""

    text: str
    type: types.Type
    items: tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True)
class Condition:
    """One of the conditions that `and` joins in an `expect`, and what to show if it is false."""

    node: tree.Expression
    holds: Expr
    faults: Faults
    operands: tuple[Operand, ...]


@dataclass(frozen=True)
class ExampleProgram:
    program: ir.Program
    conditions: dict[tree.Expect, list[Condition]]


def lower_example(setup: Setup, example: tree.Example) -> ExampleProgram:
    lowering = _ExampleLowering(setup, example)
    with lowering.reporting_limits():
        lowering.prepare([example])
        lowering.lay_out()
        lowering.play()
        conditions = {
            line: [*lowering.conditions(line.condition)]
            for line in example.script
            if isinstance(line, tree.Expect)
        }
        return ExampleProgram(lowering.program(), conditions)


class _ExampleLowering(StatementLowering):
    def __init__(self, setup: Setup, example: tree.Example) -> None:
        super().__init__(setup, (), watch_rules=False)
        self._example = example
        self._over = self.code.label()
        self._placed: set[int] = set()

    def lay_out(self) -> None:
        zones: dict[Expr, tree.Given] = {}
        for given in filter(self._is_zone, self._example.givens):
            zone = b.const(self.constant(given.target))
            if zones.setdefault(zone, given) is not given:
                raise error(Code.COLLISION, f"`{given.target.span.text}` is given twice", given.target.span)
        start = b.const(start_zone(self))
        if start in zones:
            self.layout.zones.append(ir.Zone(OUT_OF_PLAY, OUT_OF_PLAY, False, "hidden", None))
            everything = ir.Cards(self.card_binder(start), b.TRUE)
            outside = b.const(len(self.layout.zones) - 1)
            self.effect(ir.MoveAll(zones[start].span, NEXT, everything, outside, True))
        for zone, given in zones.items():
            self._fill(zone, given)
        for given in self._example.givens:
            if not self._is_zone(given):
                self.set_variable(given, given.target, "=", given.value, {})

    def play(self) -> None:
        for call in self._example.start:
            self.run(call, {})
        if not self._example.start:
            main = self.ruleset.steps["main"]
            self.inline(main.name, main, ())

    def program(self) -> ir.Program:
        self.code.place(self._over)
        self.code.emit(ir.End(self._example.span, (b.FALSE,) * self.players))
        return finish(self)

    def shuffle(self, node: tree.Shuffle, env: Env) -> None:
        """An example leaves nothing to chance, so a shuffle keeps the order."""
        self.scalar(node.zone, env)
        self.guard()

    def leave(self, node: tree.Leave) -> None:
        if any(frame.step.name.text == node.step.text for frame in self.frames):
            super().leave(node)
        else:
            self.code.jump(self._over)

    def _is_zone(self, given: tree.Given) -> bool:
        return isinstance(self.ruleset.types[given.target], types.ZoneType)

    def _fill(self, zone: Expr, given: tree.Given) -> None:
        listed = given.value.items if isinstance(given.value, tree.Listing) else (given.value,)
        if all(isinstance(item, tree.Card | tree.Number) for item in listed):
            for item in listed:
                self.effect(ir.MoveCard(item.span, NEXT, b.const(self._next_copy(item)), zone, True))
        else:
            self.move(tree.Move(given.span, given.value, given.target, under=True, several=True), {})

    def _next_copy(self, item: tree.Expression) -> int:
        copies = self.pack.copies_of(item.span.text)
        card = next((card for card in copies if card not in self._placed), None)
        if card is None:
            problem = "is given more often than it is in the pack" if copies else "is not in this pack"
            raise error(Code.CARD, f"`{item.span.text}` {problem}", item.span)
        self._placed.add(card)
        return card

    def conditions(self, node: tree.Expression) -> Iterator[Condition]:
        if isinstance(node, tree.Binary) and node.operator == "and":
            yield from self.conditions(node.left)
            yield from self.conditions(node.right)
            return
        with self.apart() as faults:
            holds = self.scalar(node, {})
        with self.apart():
            operands = tuple(self._operands(node))
        yield Condition(node, holds, faults, operands)

    def _operands(self, node: tree.Expression) -> Iterator[Operand]:
        if isinstance(node, tree.Unary) and node.operator == "not":
            yield from self._operands(node.operand)
        if not (isinstance(node, tree.Binary) and node.operator in _COMPARISONS):
            return
        for side in (node.left, node.right):
            if self._is_literal(side):
                continue
            value = self.value(side, {})
            operand = Operand(side.span.text, self.ruleset.types[side], ())
            if not isinstance(value, tuple):
                yield replace(operand, items=((b.TRUE, self.plain(value)),))
            elif not any(part.binders for part in value):
                yield replace(
                    operand, items=tuple((part.condition, self.plain(part.value)) for part in value)
                )

    def _is_literal(self, node: tree.Expression) -> bool:
        if isinstance(node, tree.Unary) and node.operator == "-":
            return self._is_literal(node.operand)
        is_member = isinstance(node, tree.Name) and isinstance(self.ruleset.meanings.get(node), tree.Member)
        is_written_out = isinstance(node, tree.Number | tree.Card | tree.Truth | tree.Nothing | tree.Listing)
        return is_member or is_written_out or node in self.ruleset.option_words
