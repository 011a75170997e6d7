"""The check of a lemma that has a window: its goals become assertions, proved in the exact encoding."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import ExactModel, Step
from cardproof.prove.kernel.exact.smtlib import Script
from cardproof.prove.kernel.invariants_and_rankings import (
    Lemma,
    Limit,
    LoopRanking,
    Ranking,
    assertions_of,
    heads_inside,
    known_at,
)
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.solver import MOST_EFFORT, Answer, Solver

# Digests of the queries that the solver has found unsatisfiable in this process. A hard one takes minutes,
# and the kernel, which writes each query afresh, need not ask the very same text again.
_refuted: set[bytes] = set()


def steps(model: ExactModel, earlier: Sequence[Lemma], lemma: Lemma) -> Iterator[Step]:
    assert lemma.window is not None
    assertions: dict[int, list[Expr]] = defaultdict(list)
    loops: set[int] = set()
    for goal in lemma.goals:
        if isinstance(goal, Ranking):
            loops.update(heads_inside(model.program, goal.step))
            continue
        if isinstance(goal, LoopRanking):
            raise ValueError("only the abstract model checks ranks")
        for at, condition in assertions_of(model.program, goal).items():
            if condition is not b.TRUE:
                assertions[at].append(condition)
    found = model.steps(lemma.window, dict(assertions), loops, partial(known_at, model.program, earlier))
    return (step for step in found if step.failures)


class Query:
    """Whether a step can go wrong."""

    def __init__(self, step: Step) -> None:
        self.step, self.script = step, Script(step.circuit)
        self.script.assume(step.goes_wrong)
        self.text = self.script.take()
        self.solver: Solver | None = None

    def check(self, effort: int = MOST_EFFORT, seconds: float = math.inf) -> Answer:
        """After "sat", `solver` has the model."""
        digest = hashlib.sha256(self.text.encode()).digest()
        if digest in _refuted:
            return "unsat"
        self.solver = Solver(is_propositional=self.step.circuit.theory is Theory.BOOLEAN, seconds=seconds)
        self.solver.tell(self.text)
        answer = self.solver.check(effort=effort)
        if answer == "unsat":
            _refuted.add(digest)
        return answer


def _says_more(lemma: Lemma) -> bool:
    """Whether it states something that only the abstract model can check."""
    return (
        any(lemma.invariant.values())
        or any(isinstance(goal, Limit) and goal.anywhere for goal in lemma.goals)
        or any(isinstance(goal, Ranking) and any(goal.ranks.values()) for goal in lemma.goals)
    )


def is_valid(model: ExactModel, earlier: Sequence[Lemma], lemma: Lemma) -> bool:
    """`earlier` must have passed their checks already."""
    if _says_more(lemma):
        return False
    try:
        return all(Query(step).check() == "unsat" for step in steps(model, earlier, lemma))
    except ValueError:
        return False


def as_smtlib(model: ExactModel, earlier: Sequence[Lemma], lemma: Lemma) -> Iterator[tuple[str, str]]:
    """The queries that `is_valid` asks, each with where it starts from, for any solver to confirm."""
    for step in steps(model, earlier, lemma):
        line = model.program.nodes[step.source].span.line
        origin = "the start" if step.source == START else f"line {line}"
        yield origin, f"{Query(step).text}(check-sat)\n"
