"""The check of lemmas in the abstract model: initiation, consecution and the goals.

Several lemmas share one conversation with the solver for each stretch, in which each is checked before the
next is mentioned. So a lemma leans only on those before it, and the conversation up to it is its proof.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.abstraction.smtlib import Script
from cardproof.prove.kernel.invariants_and_rankings import (
    Goal,
    Lemma,
    Limit,
    goal_obligations,
    known_at,
    probe_tests,
)
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.solver import EFFORT, Solver

_switches = count()


class Check(NamedTuple):
    """In SMT-LIB: when each path is taken, and all that must hold after any, for a goal or the invariant."""

    goal: Goal | None
    paths: list[str]
    holds: list[str]

    def failure(self) -> str:
        return f"(and (or false {' '.join(self.paths)}) (not (and true {' '.join(self.holds)})))"


class Stage(NamedTuple):
    """The commands of the `scene` add to those of the stages before it."""

    lemma: Lemma
    scene: str
    checks: list[Check]
    # Whether the conversation has been so far.
    is_linear: bool


class Conversation(NamedTuple):
    origin: str
    stages: list[Stage]


# For a goal or else the invariant: the condition of a path, and what must hold at its end.
_Wanted = list[tuple[Goal | None, Expr, Expr]]


def conversations(model: Model, earlier: Sequence[Lemma], lemmas: Sequence[Lemma]) -> Iterator[Conversation]:
    """One for each source from which there is anything to show. The `lemmas` are of one detail."""
    (detail,) = {lemma.detail for lemma in lemmas}
    script = Script(model.room.facts, detail)
    stages = [_stage(script, lemma, [], wanted) for lemma in lemmas if (wanted := _anywhere(model, lemma))]
    if stages:
        yield Conversation("any position", stages)
    for source in model.sources:
        is_coarse = all(source in lemma.coarse for lemma in lemmas)
        script = Script(model.room.facts, Detail.COUNTS if is_coarse else detail)
        stages, untold = [], [*earlier]
        for lemma in lemmas:
            untold.append(lemma)
            if wanted := _from_source(model, lemma, source):
                known = [] if source == START else known_at(model.program, untold, source)
                stages.append(_stage(script, lemma, map(model.stretch(source).before.value, known), wanted))
                untold = []
        if stages:
            line = model.program.nodes[source].span.line
            origin = "the start" if source == START else f"the loop at line {line}"
            yield Conversation(origin, stages)


def _anywhere(model: Model, lemma: Lemma) -> _Wanted:
    limits = (goal for goal in lemma.goals if isinstance(goal, Limit) and goal.anywhere)
    return _not_trivial(
        (limit, b.TRUE, model.anywhere.value(test))
        for limit in limits
        for test in probe_tests(model.program, limit)
    )


def _from_source(model: Model, lemma: Lemma, source: int) -> _Wanted:
    wanted: _Wanted = [
        (goal, o.visit.condition, o.holds)
        for goal in lemma.goals
        for o in goal_obligations(model, source, goal)
    ]
    if not model.ahead(source).isdisjoint(lemma.invariant):
        for head, visit in model.stretch(source).arrivals.items():
            wanted += [(None, visit.condition, visit.state.value(e)) for e in lemma.invariant.get(head, ())]
    return _not_trivial(wanted)


def _not_trivial(wanted: Iterable[tuple[Goal | None, Expr, Expr]]) -> _Wanted:
    return [
        (goal, path, holds) for goal, path, holds in wanted if holds is not b.TRUE and path is not b.FALSE
    ]


def _stage(script: Script, lemma: Lemma, known: Iterable[Expr], wanted: _Wanted) -> Stage:
    paths_to: dict[tuple[Goal | None, Expr], dict[Expr, None]] = defaultdict(dict)
    for goal, path, holds in wanted:
        paths_to[goal, holds][path] = None
    # Paths that differ only in whose turn they skip end with the same things to show. Those are shown once.
    by_paths: dict[tuple[Goal | None, tuple[Expr, ...]], list[Expr]] = defaultdict(list)
    for (goal, holds), paths in paths_to.items():
        by_paths[goal, tuple(paths)].append(holds)
    assumed = list(known)
    script.introduce([*assumed, *(holds for _, _, holds in wanted)], is_goal=True)
    script.introduce((path for _, path, _ in wanted), is_goal=False)
    for term in assumed:
        script.command(f"(assert {script.truth(term)})")
    checks = [
        Check(goal, [*map(script.truth, paths)], [*map(script.truth, holds)])
        for (goal, paths), holds in by_paths.items()
    ]
    return Stage(lemma, script.take(), checks, script.is_linear)


def is_valid(model: Model, earlier: Sequence[Lemma], *lemmas: Lemma) -> bool:
    """`earlier` must have passed their checks already."""
    keeps_learning = {id(lemma) for lemma in lemmas if _is_about_a_remainder(model, lemma)}
    for conversation in conversations(model, earlier, lemmas):
        solver = Solver()
        for stage in conversation.stages:
            solver.tell(stage.scene)
            passes = _passes_and_stays if id(stage.lemma) in keeps_learning else _passes
            if not all(passes(solver, check) for check in stage.checks):
                return False
    return True


def _is_about_a_remainder(model: Model, lemma: Lemma) -> bool:
    """That of a sum over cards."""
    limits = (goal for goal in lemma.goals if isinstance(goal, Limit))
    terms = subexpressions(test for limit in limits for test in probe_tests(model.program, limit))
    return any(e.op is Op.MOD and e.height for e in terms)


def _passes(solver: Solver, check: Check) -> bool:
    # All at once is usually quicker, but now and then far slower.
    if len(check.holds) > 1:
        parts = [check._replace(holds=[one]) for one in check.holds]
    elif len(check.paths) > 1:
        parts = [check._replace(paths=[one]) for one in check.paths]
    else:
        return _is_impossible(solver, check.failure(), insists=True)
    return _is_impossible(solver, check.failure(), insists=False) or all(_passes(solver, x) for x in parts)


def _passes_and_stays(solver: Solver, check: Check) -> bool:
    """Remainders are slow to reason about, so the solver keeps what it learns for the next check."""
    switch = f"failure{next(_switches)}"
    solver.tell(f"(declare-const {switch} Bool) (assert (= {switch} {check.failure()}))")
    if solver.check([switch]) != "unsat" and not _passes(solver, check):
        return False
    solver.tell(f"(assert (not {switch}))")
    return True


def _is_impossible(solver: Solver, failure: str, insists: bool) -> bool:
    solver.tell(f"(push 1) (assert {failure})")
    answer = solver.check(effort=10 * EFFORT if insists else EFFORT // 3, insists=insists)
    solver.tell("(pop 1)")
    return answer == "unsat"
