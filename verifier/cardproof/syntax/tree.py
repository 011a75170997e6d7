"""The syntax tree. Nodes compare by identity, so that tables of types can be keyed on them.

Expression, Statement, Definition and Declaration are closed unions. A new node joins one, and every `match`
that ends in `assert_never` then fails to type-check until it handles the node.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, dataclass_transform

from cardproof.syntax.diagnostics import Source, Span


@dataclass_transform(eq_default=False, frozen_default=True)
class _Record:
    """Makes every subclass a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)


class Node(_Record):
    span: Span


def children(parent: Node) -> list[Node]:
    held: list[object] = []
    for value in vars(parent).values():
        held += value if type(value) is tuple else (value,)
    return [item for item in held if isinstance(item, Node)]


def descendants(root: Node) -> Iterator[Node]:
    """`root` and everything under it, in source order."""
    pending = [root]
    while pending:
        item = pending.pop()
        yield item
        pending += reversed(children(item))


def uses_inherited(root: Node) -> bool:
    return any(isinstance(node, Name) and node.text == "inherited" for node in descendants(root))


# ---- Expressions


class Name(Node):
    text: str


class Number(Node):
    value: int


class Truth(Node):
    value: bool


class Nothing(Node):
    pass


class Card(Node):
    text: str


class Call(Node):
    """A def or function with its arguments; also a step or action where one is named."""

    name: Name
    arguments: tuple[Expression, ...]


class Index(Node):
    base: Expression
    index: Expression


class Attribute(Node):
    card: Expression
    name: Name


class Unary(Node):
    operator: Literal["not", "-", "top"]
    operand: Expression


class Binary(Node):
    operator: str
    left: Expression
    right: Expression


def range_ends(expression: Expression | None) -> tuple[Expression, Expression] | None:
    """The two ends, if this is `LOW to HIGH`."""
    if isinstance(expression, Binary) and expression.operator == "to":
        return expression.left, expression.right
    return None


class Choice(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


class Listing(Node):
    items: tuple[Expression, ...]


class Key(Node):
    value: Expression
    lowest: bool


class Binding(Node):
    name: Name
    source: Expression
    where: Expression | None
    keys: tuple[Key, ...]


class Selection(Node):
    element: Expression
    bindings: tuple[Binding, ...]


class Pick(Node):
    """`best` or `first`: the two differ only in whether keys are expected."""

    binding: Binding


class Random(Node):
    binding: Binding


class Top(Node):
    """`top N of PILE`."""

    count: Expression
    pile: Expression


class Groups(Node):
    """`N of CARDS` or `M to N of CARDS`, as the source of a binding."""

    count: Expression
    cards: Expression


class Split(Node):
    binding: Binding


class Can(Node):
    player: Expression
    offer: Call


class WithLets(Node):
    """The value of a def that starts with `let` lines."""

    lets: tuple[Let, ...]
    value: Expression


Atom = Name | Number | Truth | Nothing | Card
Selected = Selection | Pick | Random
OfLists = Top | Groups | Split
Expression = (
    Atom | OfLists | Call | Index | Attribute | Unary | Binary | Choice | Listing | Selected | Can | WithLets
)


# ---- Statements


class Let(Node):
    name: Name
    value: Expression


class Assign(Node):
    target: Expression
    operator: str
    value: Expression


class Run(Node):
    call: Call


class Chooses(Node):
    player: Expression
    offers: tuple[Call, ...]
    optional: bool


class Together(Node):
    """The `choice` is made for each item of the `binding`, and only then are the actions run."""

    binding: Binding
    choice: Chooses


Side = Literal["up", "down"]


class Move(Node):
    """One card; or all of a selection; or, with `count`, the top cards of a pile."""

    cards: Expression
    target: Expression
    under: bool
    several: bool = False
    count: Expression | None = None
    side: Side | None = None


class Deal(Node):
    count: Expression
    source: Expression
    target: Expression
    binding: Binding | None


class Shuffle(Node):
    zone: Expression


class Show(Node):
    cards: Expression
    viewer: Expression | None


class Turn(Node):
    cards: Expression
    side: Side


class Tell(Node):
    """A value; or words with values in them; or, as a selection, a value for each card of a zone."""

    told: Expression | Prose
    listener: Expression | None


class Win(Node):
    winners: Expression | None = None


class Leave(Node):
    step: Name
    restart: bool


class If(Node):
    condition: Expression
    then: Block
    otherwise: Block


class While(Node):
    condition: Expression
    body: Block


class Repeat(Node):
    count: Expression
    body: Block


class For(Node):
    binding: Binding
    body: Block


Loop = While | Repeat | For
Statement = (
    Let
    | Assign
    | Run
    | Chooses
    | Together
    | Move
    | Deal
    | Shuffle
    | Show
    | Turn
    | Tell
    | Win
    | Leave
    | If
    | Loop
)
Block = tuple[Statement, ...]


# ---- Declarations


class Prose(Node):
    parts: tuple[str | Expression, ...]


class Doc(Node):
    prose: Prose | None = None
    readings: tuple[Prose, ...] = ()


class Named(Node):
    """A declaration with a name, which another file can replace or drop."""

    name: Name
    doc: Doc


class Header(Node):
    kind: Literal["game", "library", "variant"]
    title: str
    native_title: str | None
    base: Name | None


class FileProse(Node):
    prose: Prose
    is_reading: bool


class Use(Node):
    names: tuple[Name, ...]


class Require(Node):
    condition: Expression
    message: Prose


class Default(Node):
    name: Name
    value: Expression


class Moment(Node):
    when: Literal["before", "after"]
    step: Name
    parameters: tuple[Name, ...]


class Hook(Node):
    moment: Moment
    doc: Doc
    body: Block


class Drop(Node):
    keyword: Name
    name: Name


class Replace(Node):
    definition: Definition


class Wording(Node):
    """The words for a name, or for a `part` of it: a value of an option, or an argument of a step."""

    part: Name | None
    # `step` or `action`, before the name of one.
    sort: Name | None
    name: Name
    parameters: tuple[Name, ...]
    words: Prose
    denial: Prose | None


class Players(Named):
    least: int
    most: int
    usual: int


class PackPart(Node):
    """`ranks` holds the two ends when `is_range`; `suits` is None for every suit."""

    copies: int
    ranks: tuple[Name, ...]
    is_range: bool
    suits: tuple[Name, ...] | None


class Pack(Named):
    parts: tuple[PackPart, ...]


class PackInPlay(Named):
    copies: int
    pack: Name
    zone: Name
    when: Expression | None


class Member(Node):
    name: Name
    symbol: str | None


class Kind(Named):
    members: tuple[Member, ...]


class Option(Named):
    """`values` is one type name, or the allowed words, or the allowed numbers."""

    values: tuple[str, ...] | tuple[int, ...]
    default: Expression


class TypeName(Node):
    name: Name
    optional: bool


class SeenBy(Node):
    """`index` is the name that the declaration gives to its index."""

    viewers: Expression
    index: Name | None = None


class Zone(Named):
    dimension: Expression | None
    shape: Name
    sight: Name | SeenBy


class Var(Named):
    dimension: Expression | None
    type: TypeName
    initial: Expression | None
    sight: Name | SeenBy | None


class Tally(Var):
    """A variable that only claims read, kept up by its own hooks."""

    hooks: tuple[Hook, ...]


class Parameter(Node):
    """With a `source` the player chooses it, and with a `count` chooses that many cards."""

    name: Name
    type: TypeName | None = None
    source: Expression | None = None
    count: Expression | None = None
    where: Expression | None = None
    is_blind: bool = False


class Def(Named):
    parameters: tuple[Parameter, ...]
    value: Expression


class Step(Named):
    parameters: tuple[Parameter, ...]
    body: Block


class Action(Step):
    alongside: Name | None


class Demand(Node):
    condition: Expression
    if_able: bool


class Remark(Node):
    """`yields to` or `overrides` some duties, or `just in case`, by its first word."""

    word: str
    duties: tuple[Name, ...]


class Duty(Named):
    is_advice: bool
    action: Name
    parameters: tuple[Name, ...]
    when: Expression | None
    demands: tuple[Demand, ...]
    remarks: tuple[Remark, ...] = ()


Form = Literal[
    "holds",
    "possible",
    "max",
    "min",
    "ends",
    "chance",
    "chance_ends",
    "never_stuck",
    "no_errors",
    "has_outcome",
    "keeps_secrets",
]


class Figure(Node):
    """A stated probability."""

    numerator: Expression
    denominator: Expression | None


class Assertion(Node):
    form: Form
    place: Moment | Literal["always", "end"] = "always"
    value: Expression | None = None
    expected: Expression | None = None
    step: Name | None = None
    # Narrows the place: elsewhere the claim is not looked at.
    where: Expression | None = None
    figure: Figure | None = None


class Witness(Node):
    path: str


class Claim(Named):
    """`assertion` is None only in a replacement, which then keeps the one it replaces."""

    expectation: Literal["true", "false", "open"]
    when: Expression | None
    assertion: Assertion | None
    witnesses: tuple[Witness, ...] = ()

    @property
    def only_asks(self) -> bool:
        """For odds, without stating the figure."""
        said = self.assertion
        return said is not None and said.form in ("chance", "chance_ends") and not said.figure


class Given(Node):
    target: Expression
    value: Expression

    @property
    def written_items(self) -> tuple[Expression, ...]:
        return self.value.items if isinstance(self.value, Listing) else (self.value,)


class MoveText(Node):
    text: str


class ScriptedMove(Node):
    seat: int
    move: MoveText


class ScriptedDraw(Node):
    outcome: MoveText


class ScriptedDeal(Node):
    shares: tuple[Given, ...]


class ExpectMoves(Node):
    moves: tuple[MoveText, ...]
    legal: bool


class Expect(Node):
    condition: Expression


class Example(Named):
    settings: tuple[Default, ...]
    givens: tuple[Given, ...]
    start: tuple[Call, ...]
    script: tuple[ScriptedMove | ScriptedDraw | ScriptedDeal | ExpectMoves | Expect, ...]


# ---- How the rulebook teaches


class RuleName(Node):
    """`keyword` tells rules of one name apart, or is the `before` or `after` of hooks."""

    keyword: str | None
    name: Name


class RuleNames(Node):
    """The rules whose prose makes one paragraph."""

    rules: tuple[RuleName, ...]


class Summary(Node):
    lines: tuple[Prose, ...]


class Section(Node):
    title: str
    after: str | None
    paragraphs: tuple[Prose | RuleNames, ...]


class Term(Node):
    spellings: tuple[str, ...]
    explanation: Prose | RuleName


class ReferenceRow(Node):
    label: str
    prose: Prose


Teaching = Summary | Section | Term | ReferenceRow
Definition = Players | Pack | PackInPlay | Kind | Option | Zone | Var | Def | Step | Duty | Claim | Example
Declaration = (
    Definition | Header | FileProse | Use | Require | Default | Hook | Drop | Replace | Wording | Teaching
)


class File(_Record):
    source: Source
    header: Header
    doc: Doc
    declarations: tuple[Declaration, ...]
