"""Puts other expressions in for some parts of an expression, and simplifies what is built on them."""

from collections.abc import Callable

from cardproof.ir import build as b
from cardproof.ir.expr import FOLDS, Expr, subexpressions


def rewritten(root: Expr, done: dict[Expr, Expr], is_opaque: Callable[[Expr], bool]) -> Expr:
    """`done` says what to put in for some parts, and gains each part that is worked out.

    Nothing changes inside an opaque part. For the items of folds, use `build.substitute`.
    """
    for e in subexpressions([root], is_leaf=lambda e: e in done or is_opaque(e)):
        if e in done:
            continue
        args = e.args if is_opaque(e) else tuple(done[arg] for arg in e.args)
        if args == e.args:
            done[e] = e
        elif e.op in FOLDS:
            done[e] = b.fold(e.op, args[0], e.data[0], args[1:], e.data[1])
        else:
            done[e] = b.rebuild(e, args)
    return done[root]
