"""Lowers an `example`: its given position, the steps it runs, and what it expects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.driver import Lowering
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import Faults
from cardproof.ir.lower.values import plain
from cardproof.ir.pack import Pack
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error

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
class WrittenCard:
    at: Span
    name: str


@dataclass(frozen=True)
class Share:
    """What a `dealt` line gives one zone, in the order that the cards come to it."""

    at: Span
    zone: int
    cards: tuple[WrittenCard, ...]


@dataclass(frozen=True)
class ExampleProgram:
    program: ir.Program
    conditions: dict[tree.Expect, list[Condition]]
    deals: dict[tree.ScriptedDeal, list[Share]]


def lower_example(setup: Setup, example: tree.Example) -> ExampleProgram:
    lowering = Lowering(setup, (), watch_rules=False, example=example)
    with lowering.expressions.budget.reporting_limits():
        _lay_out(lowering, example.givens)
        for call in example.start:
            lowering.inliner.run(call, {})
        if not example.start:
            main = setup.ruleset.steps["main"]
            lowering.inliner.inline(main.name, main, ())
        expects = (line for line in example.script if isinstance(line, tree.Expect))
        conditions = {line: [*_conditions(lowering.expressions, line.condition)] for line in expects}
        lowering.code.place(lowering.over)
        lowering.code.emit(ir.End(example.span, (b.FALSE,) * setup.players))
        lines = (line for line in example.script if isinstance(line, tree.ScriptedDeal))
        deals = {line: _shares(lowering, line) for line in lines}
        return ExampleProgram(lowering.finish(), conditions, deals)


def _shares(lowering: Lowering, line: tree.ScriptedDeal) -> list[Share]:
    pack = lowering.setup.pack
    shares: list[Share] = []
    placed: set[int] = set()
    for given in line.shares:
        zone = lowering.expressions.constant(given.target)
        if any(share.zone == zone for share in shares):
            raise error(Code.COLLISION, f"`{given.target.span.text}` is given twice", given.target.span)
        names = ((item.span, pack.names[_next_copy(pack, item, placed)]) for item in given.written_items)
        shares.append(Share(given.target.span, zone, tuple(WrittenCard(*card) for card in names)))
    return shares


def _lay_out(lowering: Lowering, givens: Sequence[tree.Given]) -> None:
    known = lowering.setup.ruleset.types
    zones: dict[Expr, tree.Given] = {}
    for given in (given for given in givens if isinstance(known[given.target], types.ZoneType)):
        zone = b.const(lowering.expressions.constant(given.target))
        if zones.setdefault(zone, given) is not given:
            raise error(Code.COLLISION, f"`{given.target.span.text}` is given twice", given.target.span)
    start = b.const(lowering.start_zone())
    if start in zones:
        lowering.layout.zones.append(ir.Zone(OUT_OF_PLAY, OUT_OF_PLAY, False, "hidden", None))
        everything = ir.Cards(lowering.expressions.lists.card_binder(start), b.TRUE)
        outside = b.const(len(lowering.layout.zones) - 1)
        lowering.effects.emit(ir.MoveAll(zones[start].span, NEXT, everything, outside, True))
    placed: set[int] = set()
    for zone, given in zones.items():
        listed = given.written_items
        if all(isinstance(item, tree.Card | tree.Number) for item in listed):
            for item in listed:
                card = _next_copy(lowering.setup.pack, item, placed)
                lowering.effects.emit(ir.MoveCard(item.span, NEXT, b.const(card), zone, True))
        else:
            move = tree.Move(given.span, given.value, given.target, under=True, several=True)
            lowering.moves.move(move, {})
    for given in givens:
        if not isinstance(known[given.target], types.ZoneType):
            lowering.statements.set_variable(given, given.target, "=", given.value, {})


def _next_copy(pack: Pack, item: tree.Expression, placed: set[int]) -> int:
    copies = pack.copies_of(item.span.text)
    card = next((card for card in copies if card not in placed), None)
    if card is None:
        problem = "is given more often than it is in the pack" if copies else "is not in this pack"
        raise error(Code.CARD, f"`{item.span.text}` {problem}", item.span)
    placed.add(card)
    return card


def _conditions(expressions: Expressions, node: tree.Expression) -> Iterator[Condition]:
    if isinstance(node, tree.Binary) and node.operator == "and":
        yield from _conditions(expressions, node.left)
        yield from _conditions(expressions, node.right)
        return
    with expressions.faults.apart() as faults:
        holds = expressions.scalar(node, {})
    with expressions.faults.apart():
        operands = tuple(_operands(expressions, node))
    yield Condition(node, holds, faults, operands)


def _operands(expressions: Expressions, node: tree.Expression) -> Iterator[Operand]:
    if isinstance(node, tree.Unary) and node.operator == "not":
        yield from _operands(expressions, node.operand)
    if not (isinstance(node, tree.Binary) and node.operator in _COMPARISONS):
        return
    for side in (node.left, node.right):
        if _is_literal(expressions.ruleset, side):
            continue
        value = expressions.value(side, {})
        operand = Operand(side.span.text, expressions.ruleset.types[side], ())
        if not isinstance(value, tuple):
            yield replace(operand, items=((b.TRUE, plain(value)),))
        elif not any(part.binders for part in value):
            yield replace(operand, items=tuple((part.condition, plain(part.value)) for part in value))


def _is_literal(ruleset: Ruleset, node: tree.Expression) -> bool:
    if isinstance(node, tree.Unary) and node.operator == "-":
        return _is_literal(ruleset, node.operand)
    is_member = isinstance(node, tree.Name) and isinstance(ruleset.meanings.get(node), tree.Member)
    is_written_out = isinstance(node, tree.Number | tree.Card | tree.Truth | tree.Nothing | tree.Listing)
    return is_member or is_written_out or node in ruleset.option_words
