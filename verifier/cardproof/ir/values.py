"""What an expression of the language stands for while it is being lowered."""

from dataclasses import dataclass

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.ir.program import Binder
from cardproof.syntax import tree


@dataclass(frozen=True)
class Literal:
    """A card as written. It equals any of its copies, and can stand for a card only if it has just one."""

    node: tree.Card
    copies: tuple[int, ...]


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


# A zone is the Expr of its number.
Value = Expr | Literal | tuple[Part, ...]
Env = dict[tree.Name, Value]


def sum_over(binders: tuple[Binder, ...], body: Expr, cards: int) -> Expr:
    for binder in reversed(binders):
        body = b.total(binder.source, binder.item, body, cards)
    return body


def exists_over(binders: tuple[Binder, ...], condition: Expr, cards: int) -> Expr:
    for binder in reversed(binders):
        condition = b.exists(binder.source, binder.item, condition, cards)
    return condition


def outranks(keys: list[Expr], others: list[Expr]) -> Expr:
    """Whether `keys` is strictly higher, the first key counting most."""
    result = b.FALSE
    for key, other in reversed(list(zip(keys, others, strict=True))):
        result = b.or_(b.less(other, key), b.and_(b.equal(key, other), result))
    return result
