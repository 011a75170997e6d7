"""Definedness conditions: collects when an expression has no value, until a guard is emitted for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir.expr import Expr
from cardproof.ir.folds import exists_over
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.program import Binder
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Span, error

# For each place and reason, the condition under which an expression has no value.
Faults = dict[tuple[Span, str], Expr]


@dataclass
class FaultLog:
    symbols: Symbols
    pending: Faults = field(default_factory=dict)

    def add(self, condition: Expr, node: tree.Node, reason: str) -> None:
        self.merge({(node.span, reason): condition})

    def merge(self, faults: Faults) -> None:
        effort.spend(len(faults))
        for key, condition in faults.items():
            if condition is not b.FALSE:
                self.pending[key] = b.or_(self.pending.get(key, b.FALSE), condition)

    @contextmanager
    def apart(self) -> Iterator[Faults]:
        """Collects the faults of what is lowered inside, and keeps them from the enclosing statement."""
        outer, self.pending = self.pending, {}
        try:
            yield self.pending
        finally:
            self.pending = outer

    @contextmanager
    def under(self, condition: Expr, binders: tuple[Binder, ...] = ()) -> Iterator[None]:
        """What is lowered inside is evaluated only where `condition` holds, for each value of `binders`."""
        with self.apart() as inner:
            yield
        cards = self.symbols.cards if binders else 0
        self.merge({key: exists_over(binders, b.and_(condition, f), cards) for key, f in inner.items()})


def refuse_certain(faults: Faults) -> None:
    for (span, reason), condition in faults.items():
        if condition is b.TRUE:
            hint = "guard it with `if`, or rule the case out with `require`"
            raise error(Code.RULE_FAILED, reason, span, hint)
