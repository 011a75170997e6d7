"""The syntax tree. Nodes compare by identity, so that tables of types can be keyed on them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Literal, TypeVar, dataclass_transform

from cardproof.syntax.diagnostics import Source, Span

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@node
class Node:
    span: Span


def descendants(root: Node) -> Iterator[Node]:
    """`root` and everything under it, in source order."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(getattr(item, f.name) for f in reversed(fields(item)))
        elif isinstance(item, tuple):
            pending.extend(reversed(item))


# ---- Expressions


@node
class Expression(Node):
    pass


@node
class Name(Expression):
    text: str


@node
class Number(Expression):
    value: int


@node
class Truth(Expression):
    value: bool


@node
class Nothing(Expression):
    pass


@node
class Card(Expression):
    text: str


@node
class Call(Expression):
    """A def or function with its arguments; also a step or action where one is named."""

    name: Name
    arguments: tuple[Expression, ...]


@node
class Index(Expression):
    base: Expression
    indices: tuple[Expression, ...]


@node
class Attribute(Expression):
    card: Expression
    name: Name


@node
class Unary(Expression):
    operator: Literal["not", "-", "top"]
    operand: Expression


@node
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@node
class Choice(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@node
class Listing(Expression):
    items: tuple[Expression, ...]


@node
class Key(Node):
    value: Expression
    lowest: bool


@node
class Binding(Node):
    name: Name
    source: Expression
    where: Expression | None
    keys: tuple[Key, ...]


@node
class Selection(Expression):
    element: Expression
    bindings: tuple[Binding, ...]


@node
class Pick(Expression):
    """`best` or `first`: the two differ only in whether keys are expected."""

    binding: Binding


@node
class Can(Expression):
    player: Expression
    offer: Call


@node
class Where(Expression):
    """A def's `let`, and the rest of the def."""

    name: Name
    value: Expression
    body: Expression


# ---- Statements


@node
class Statement(Node):
    pass


Block = tuple[Statement, ...]


@node
class Let(Statement):
    name: Name
    value: Expression


@node
class Assign(Statement):
    target: Expression
    operator: str
    value: Expression


@node
class Run(Statement):
    call: Call


@node
class Chooses(Statement):
    player: Expression
    offers: tuple[Call, ...]
    optional: bool


@node
class Move(Statement):
    """One card; or all of a selection; or, with `count`, the top cards of a pile."""

    cards: Expression
    target: Expression
    under: bool
    several: bool = False
    count: Expression | None = None


@node
class Deal(Statement):
    count: Expression
    source: Expression
    target: Expression
    binding: Binding | None


@node
class Shuffle(Statement):
    zone: Expression


@node
class Show(Statement):
    cards: Expression
    viewer: Expression | None


@node
class Win(Statement):
    winners: Expression | None


@node
class Leave(Statement):
    step: Name
    restart: bool


@node
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block


@node
class While(Statement):
    condition: Expression
    body: Block


@node
class Repeat(Statement):
    count: Expression
    body: Block


@node
class For(Statement):
    binding: Binding
    body: Block


# ---- Declarations


@node
class Prose(Node):
    parts: tuple[str | Expression, ...]


@node
class Doc(Node):
    prose: Prose | None = None
    readings: tuple[Prose, ...] = ()


@node
class Declaration(Node):
    pass


@node
class Definition(Declaration):
    """A declaration with a name, which another file can replace or drop."""

    name: Name
    doc: Doc


@node
class Header(Declaration):
    kind: Literal["game", "library", "variant"]
    title: str
    native_title: str | None
    base: Name | None


@node
class FileProse(Declaration):
    prose: Prose
    is_reading: bool


@node
class Use(Declaration):
    names: tuple[Name, ...]


@node
class Require(Declaration):
    condition: Expression
    message: Prose


@node
class Default(Declaration):
    name: Name
    value: Expression


@node
class Moment(Node):
    when: Literal["before", "after"]
    step: Name
    parameters: tuple[Name, ...]


@node
class Hook(Declaration):
    moment: Moment
    doc: Doc
    body: Block


@node
class Drop(Declaration):
    keyword: Name
    name: Name


@node
class Replace(Declaration):
    definition: Definition


@node
class Players(Definition):
    least: int
    most: int
    usual: int


@node
class PackPart(Node):
    """`ranks` holds the two ends when `is_range`; `suits` is None for every suit."""

    copies: int
    ranks: tuple[Name, ...]
    is_range: bool
    suits: tuple[Name, ...] | None


@node
class Pack(Definition):
    parts: tuple[PackPart, ...]


@node
class PackInPlay(Definition):
    copies: int
    pack: Name
    zone: Name
    when: Expression | None


@node
class Member(Node):
    name: Name
    symbol: str | None


@node
class Kind(Definition):
    members: tuple[Member, ...]


@node
class Option(Definition):
    """`values` is one type name, or the allowed words, or the allowed numbers."""

    values: tuple[str, ...] | tuple[int, ...]
    default: Expression


@node
class TypeName(Node):
    name: Name
    optional: bool


@node
class Zone(Definition):
    dimensions: tuple[Expression, ...]
    shape: Name
    sight: Name


@node
class Var(Definition):
    dimensions: tuple[Expression, ...]
    type: TypeName
    initial: Expression | None
    sight: Name | None


@node
class Tally(Var):
    """A variable that only claims read, kept up by its own hooks."""

    hooks: tuple[Hook, ...]


@node
class Parameter(Node):
    """With a `source` the player chooses it, and with a `count` chooses that many cards."""

    name: Name
    type: TypeName | None = None
    source: Expression | None = None
    count: Expression | None = None
    where: Expression | None = None


@node
class Def(Definition):
    parameters: tuple[Parameter, ...]
    value: Expression


@node
class Step(Definition):
    parameters: tuple[Parameter, ...]
    body: Block


@node
class Action(Step):
    alongside: Name | None


@node
class Demand(Node):
    condition: Expression
    if_able: bool


@node
class Duty(Definition):
    is_advice: bool
    action: Name
    parameters: tuple[Name, ...]
    when: Expression | None
    demands: tuple[Demand, ...]


Form = Literal["holds", "possible", "max", "min", "ends", "never_stuck", "no_errors", "has_outcome"]


@node
class Assertion(Node):
    form: Form
    place: Moment | Literal["always", "end"] = "always"
    value: Expression | None = None
    expected: Expression | None = None
    step: Name | None = None


@node
class Witness(Node):
    path: str


@node
class Claim(Definition):
    """`assertion` is None only in a replacement, which then keeps the one it replaces."""

    expectation: Literal["true", "false", "open"]
    when: Expression | None
    assertion: Assertion | None
    witnesses: tuple[Witness, ...] = ()


@node
class Given(Node):
    target: Expression
    value: Expression


@node
class MoveText(Node):
    text: str


@node
class ScriptedMove(Node):
    seat: int
    move: MoveText


@node
class ExpectMoves(Node):
    moves: tuple[MoveText, ...]
    legal: bool


@node
class Expect(Node):
    condition: Expression


@node
class Example(Definition):
    settings: tuple[Default, ...]
    givens: tuple[Given, ...]
    start: tuple[Call, ...]
    script: tuple[ScriptedMove | ExpectMoves | Expect, ...]


@dataclass(frozen=True, eq=False)
class File:
    source: Source
    header: Header
    doc: Doc
    declarations: tuple[Declaration, ...]
