"""A running conversation with the solver about one stretch of play."""

from collections.abc import Iterable, Sequence

from cardproof.ir import effort
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.abstraction.facts import Detail, Facts
from cardproof.prove.kernel.abstraction.smtlib import Script
from cardproof.prove.kernel.solver import Answer, Solver

# A few seconds of building terms. The facts about each card of a long stretch can take minutes.
MOST_WRITING = 2_500_000


class IncrementalSolver:
    """Raises `effort.Exhausted` at a query too large to write out."""

    def __init__(self, facts: Facts, detail: Detail, known: Sequence[Expr]) -> None:
        self._script, self._solver = Script(facts, detail), Solver(with_cores=True)
        self._switches: dict[Expr, str] = {}
        self._asked: list[str] = []
        self.assume(known)

    def assume(self, known: Sequence[Expr]) -> None:
        self.introduce(known)
        for term in known:
            self._script.command(f"(assert {self._script.truth(term)})")

    def introduce(self, terms: Iterable[Expr]) -> bool:
        """Names terms that the answer is about, not just on the way. Returns whether any was new."""
        with effort.limited(MOST_WRITING):
            return self._script.introduce(terms, is_goal=True)

    def check(self, assumed: Sequence[Expr], allowance: int, insists: bool = True) -> Answer:
        with effort.limited(MOST_WRITING):
            self._script.introduce(assumed, is_goal=False)
        for term in assumed:
            if term not in self._switches:
                switch = self._switches[term] = f"assumed{len(self._switches)}"
                self._script.command(
                    f"(declare-const {switch} Bool) (assert (=> {switch} {self._script.truth(term)}))"
                )
        self._solver.tell(self._script.take())
        self._asked, self._allowance = [self._switches[term] for term in assumed], allowance
        return self._solver.check(self._asked, allowance, insists)

    def check_in_cases(self, assumed: Sequence[Expr], cases: Sequence[Expr], allowance: int) -> Answer:
        """`assumed` implies one of the cases. Each that is ruled out stays so, which makes the whole easy."""
        for case in cases:
            if (answer := self.check([case, *assumed], allowance)) != "unsat":
                return answer
            together = " ".join(sorted(self._solver.core()))
            self._script.command(f"(assert (not (and true {together})))")
        return self.check(assumed, allowance)

    def core(self) -> set[Expr]:
        """After "unsat": assumptions that suffice for it."""
        needed = set(self._solver.core())
        return {term for term, switch in self._switches.items() if switch in needed}

    def values(self, terms: Sequence[Expr]) -> list[int] | None:
        """After "sat". A term not introduced before means solving again, which may find another model."""
        self.introduce(terms)
        commands = self._script.take()
        if commands.strip():
            self._solver.tell(commands)
            if self._solver.check(self._asked, self._allowance) != "sat":
                return None
        return self._solver.values([self._script.number(term) for term in terms])
