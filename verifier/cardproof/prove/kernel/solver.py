"""The only door to Z3."""

import re
from collections.abc import Sequence
from typing import Literal

Answer = Literal["sat", "unsat", "unknown"]
PRELUDE = "(set-logic ALL)\n"
# Z3's own measure of work. Unlike seconds, it gives the same answer on every run.
EFFORT = 30_000_000


class Solver:
    """A fresh Z3 context, spoken to in SMT-LIB."""

    def __init__(self, with_cores: bool = False) -> None:
        import z3

        self._z3, self._context = z3, z3.Context()
        # Ctrl-C belongs to whoever started this process; Z3 would turn it into "unknown".
        options = "(set-option :ctrl_c false)\n" + "(set-option :produce-unsat-cores true)\n" * with_cores
        self.tell(options + "(set-option :smt.arith.solver 2)\n" + PRELUDE)

    def tell(self, commands: str) -> str:
        return str(self._z3.Z3_eval_smtlib2_string(self._context.ref(), commands))

    def check(self, assumptions: Sequence[str] = (), effort: int = EFFORT) -> Answer:
        question = f"(check-sat-assuming ({' '.join(assumptions)}))" if assumptions else "(check-sat)"
        try:
            answer = self.tell(f"(set-option :rlimit {effort}) {question} (set-option :rlimit 0)").strip()
        except self._z3.Z3Exception as problem:
            if "resource limit" not in str(problem) and "canceled" not in str(problem):
                raise
            return "unknown"
        return "unsat" if answer == "unsat" else "sat" if answer == "sat" else "unknown"

    def core(self) -> list[str]:
        return self.tell("(get-unsat-core)").strip("()\n ").split()

    def values(self, terms: Sequence[str]) -> list[int]:
        if not terms:
            return []
        text = self.tell("".join(f"(eval {term} :completion true)" for term in terms))
        return [int(sign + digits) for sign, digits in re.findall(r"(-?) ?(\d+)", text)]
