"""What an expression of the language stands for while it is being lowered."""

from dataclasses import dataclass, field

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.ir.pack import Pack
from cardproof.ir.program import Binder
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass(frozen=True)
class Literal:
    """A card as written. It equals any of its copies, and can stand for a card only if it has just one."""

    node: tree.Card
    copies: tuple[int, ...]
    pack: Pack = field(compare=False)


@dataclass(frozen=True)
class Part:
    """Items of a list: `value` for each value of the `binders` that meets `condition`.

    With no binders that is one item or none. Among a binder's items, higher `keys` come first.
    """

    value: Expr | Literal
    condition: Expr = b.TRUE
    binders: tuple[Binder, ...] = ()
    keys: tuple[Expr, ...] = ()
    # Its items alternate with those of other parts, so the order of the parts is not that of the list.
    interleaved: bool = False


Parts = tuple[Part, ...]
# A zone is the Expr of its number.
Value = Expr | Literal | Parts
Env = dict[tree.Name, Value]


def plain(value: Value) -> Expr:
    if isinstance(value, Literal):
        if len(value.copies) > 1:
            text = value.node.text
            hint = f"compare with it, or pick a copy: `first c in deck where c == {text}`"
            raise error(Code.CARD, f"the pack has several `{text}`: which one?", value.node.span, hint)
        return b.const(any_copy(value))
    assert isinstance(value, Expr)
    return value


def any_copy(card: Literal) -> int:
    if not card.copies:
        hint = f"it runs from {card.pack.names[0]} to {card.pack.names[-1]}"
        raise error(Code.CARD, f"`{card.node.text}` is not in this pack", card.node.span, hint)
    return card.copies[0]


def same(left: Value, right: Value) -> Expr:
    if isinstance(left, Literal):
        left, right = right, left
    if isinstance(right, Literal):
        if isinstance(left, Literal):
            read = left.pack.spelling.read
            return b.const(read(left.node.text) == read(right.node.text))
        copies = right.copies
        return b.mapped(lambda card: card in copies, plain(left))
    return b.equal(plain(left), plain(right))


def is_plain_selection(part: Part) -> bool:
    """Whether the items are the source's own, rather than something worked out from them."""
    return len(part.binders) == 1 and part.value is part.binders[0].item
