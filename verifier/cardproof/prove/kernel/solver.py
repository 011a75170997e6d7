"""The only door to Z3."""

import math
import re
from collections.abc import Sequence
from itertools import cycle
from typing import Literal

Answer = Literal["sat", "unsat", "unknown"]
PRELUDE = "(set-logic ALL)\n"
# Z3's own measure of work. Unlike seconds, it gives the same answer on every run.
EFFORT = 30_000_000
MOST_EFFORT = 2**32 - 1
# Z3's older engine for arithmetic is the quicker here, but can lose its way among unbounded numbers.
_ARITHMETIC = (2, 6)
_SIMPLIFY_AND_CHECK = "(check-sat-using (then simplify propagate-values solve-eqs simplify smt))"
# Z3's usual simplifications flatten a circuit, and its SAT solver then takes up to twenty times as long.
_SAT_SOLVER = "(check-sat-using sat)"
_NO_TIMEOUT = 2**32 - 1
# Options belong to the process, not the context, so each query takes its limits off again.
_NO_LIMITS = f"(set-option :rlimit 0) (set-option :timeout {_NO_TIMEOUT})"
# Most queries take a glance. Before an engine gets the whole effort, each has had a first try.
_GLANCE, _FIRST_TRY = 1_000_000, 15_000_000
# The first version of Z3 with that option.
_HAS_CTRL_C = (4, 15)


def solver_version() -> str:
    import z3

    return str(z3.get_full_version())


class Solver:
    """A fresh Z3 context, spoken to in SMT-LIB. It is asked to give up a query after so many `seconds`."""

    def __init__(
        self, with_cores: bool = False, is_propositional: bool = False, seconds: float = math.inf
    ) -> None:
        import z3

        self._z3, self._told = z3, [PRELUDE]
        self._is_propositional = is_propositional
        # Ctrl-C belongs to whoever started this process; Z3 would turn it into "unknown".
        self._options = "(set-option :ctrl_c false)\n" if z3.get_version() >= _HAS_CTRL_C else ""
        if with_cores:
            self._options += "(set-option :produce-unsat-cores true)\n"
        self._milliseconds = math.ceil(min(max(1000 * seconds, 1), _NO_TIMEOUT))
        self._engines = cycle(_ARITHMETIC)
        self._restart()

    def _restart(self) -> None:
        self._context = self._z3.Context()
        self._ask(
            f"{self._options}(set-option :smt.arith.solver {next(self._engines)})\n{''.join(self._told)}"
        )

    def _ask(self, commands: str) -> str:
        return str(self._z3.Z3_eval_smtlib2_string(self._context.ref(), commands))

    def tell(self, commands: str) -> None:
        self._told.append(commands)
        self._ask(commands)

    def check(self, assumptions: Sequence[str] = (), effort: int = EFFORT, insists: bool = True) -> Answer:
        """If it `insists`, each engine has a try before the answer is unknown."""
        if self._is_propositional:
            return self._answer(_SAT_SOLVER, effort)
        if not assumptions and (answer := self._answer("(check-sat)", min(effort, _GLANCE))) != "unknown":
            return answer
        query = f"(check-sat-assuming ({' '.join(assumptions)}))" if assumptions else _SIMPLIFY_AND_CHECK
        if not insists:
            return self._answer(query, effort)
        rounds = [_FIRST_TRY, effort] if effort > _FIRST_TRY else [effort]
        first, *later = [allowance for allowance in rounds for _ in _ARITHMETIC]
        answer = self._answer(query, first)
        while answer == "unknown" and later:
            self._restart()  # with the other engine
            answer = self._answer(query, later.pop(0))
        return answer

    def _answer(self, query: str, effort: int) -> Answer:
        try:
            limits = f"(set-option :rlimit {effort}) (set-option :timeout {self._milliseconds})"
            answer = self._ask(f"{limits} {query} {_NO_LIMITS}").strip()
        except self._z3.Z3Exception as problem:
            if "resource limit" not in str(problem) and "canceled" not in str(problem):
                raise
            return "unknown"
        return "unsat" if answer == "unsat" else "sat" if answer == "sat" else "unknown"

    def core(self) -> list[str]:
        return self._ask("(get-unsat-core)").strip("()\n ").split()

    def values(self, terms: Sequence[str]) -> list[int]:
        if not terms:
            return []
        text = self._ask("".join(f"(eval {term} :completion true)" for term in terms))
        return [int(sign + digits) for sign, digits in re.findall(r"(-?) ?(\d+)", text)]
