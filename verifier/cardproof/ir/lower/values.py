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
