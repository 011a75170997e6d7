"""Reads the solver's model of an exact query."""

from functools import cached_property

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.exact.k_induction import Failure
from cardproof.prove.kernel.exact_lemmas import Query


class Assignment:
    """An unknown that the query does not have is free, and is given its least value."""

    def __init__(self, query: Query) -> None:
        assert query.solver is not None
        self.step, self._circuit = query.step, query.step.circuit
        self.is_exact = not self._circuit.is_loose
        unknowns = query.script.unknowns
        numbers = query.solver.values([query.script.number(e) for e in unknowns])
        self._given = dict(zip(unknowns, map(b.const, numbers), strict=True))
        self._values = dict(self._given)

    def __getitem__(self, term: Expr) -> int:
        for e in subexpressions([term], is_leaf=self._values.__contains__):
            if e in self._values:
                continue
            if e.op is not Op.UNKNOWN:
                self._values[e] = b.rebuild(e, [self._values[arg] for arg in e.args])
            elif (definition := self._definition(e)) is not None and self.bears_on(e):
                self._values[e] = b.const(self[definition])
            else:
                self._values[e] = b.const(int(min(max(0, e.low), e.high)))
        return int(self._values[term].data)

    def _definition(self, unknown: Expr) -> Expr | None:
        definition = self._circuit.definition(unknown)
        return None if definition is unknown else definition

    def bears_on(self, term: Expr) -> bool:
        """Whether the query had anything to say about the term."""
        unknowns = [e for e in subexpressions([term]) if e.op is Op.UNKNOWN]
        definitions = [d for e in unknowns if e not in self._given and (d := self._definition(e))]
        return (
            term.is_const or any(e in self._given for e in unknowns) or any(map(self.bears_on, definitions))
        )

    @cached_property
    def failures(self) -> list[Failure]:
        """What goes wrong in this model."""
        return [failure for failure in self.step.failures if self[failure.condition]]
