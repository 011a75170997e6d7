"""What a proof is, and the check of it. A proof that passes is right wherever it came from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.facts import Detail
from cardproof.prove.kernel.model import START, Model, Stretch, Visit
from cardproof.prove.kernel.smtlib import Script
from cardproof.prove.kernel.solver import EFFORT, PRELUDE, Solver

# A rank must not fall below this.
FLOOR = -(10**9)

Invariant = Mapping[int, tuple[Expr, ...]]
# In SMT-LIB: when play takes a path, and what must hold at its end.
_Path = tuple[str, list[str]]


@dataclass(frozen=True)
class Limit:
    """Every reading of the gauge lies from `low` to `high`; None sets no limit on that side."""

    gauge: int
    low: int | None
    high: int | None


@dataclass(frozen=True, eq=False)
class Ranking:
    """From each head inside `step` to the next, the tuple of ranks falls in lexicographic order."""

    step: str
    ranks: Mapping[int, tuple[Expr, ...]]


Goal = Limit | Ranking


@dataclass(frozen=True)
class Lemma:
    """The `invariant` holds at each head, and so do the `goals`. It may lean on the lemmas before it."""

    detail: Detail
    invariant: Invariant = field(default_factory=dict)
    goals: tuple[Goal, ...] = ()
    method: str = ""
    # The sources from which COUNTS is detail enough.
    coarse: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Obligation:
    """If play gets as far as `visit`, at node `at`, then `holds` must."""

    at: int
    visit: Visit
    holds: Expr


def heads_inside(program: ir.Program, step: str) -> list[int]:
    return [at for at, node in enumerate(program.nodes) if isinstance(node, ir.Head) and step in node.steps]


def goal_obligations(model: Model, source: int, goal: Goal) -> Iterator[Obligation]:
    stretch = model.stretch(source)
    if isinstance(goal, Ranking):
        inside = heads_inside(model.program, goal.step)
        for head, visit in stretch.arrivals.items():
            if source in inside and head in inside:
                yield Obligation(head, visit, _falls(goal, source, stretch, head))
        return
    for at, visit in stretch.visits.items():
        probe = model.program.nodes[at]
        if isinstance(probe, ir.Probe) and probe.gauge == goal.gauge:
            yield Obligation(at, visit, visit.state.value(within(goal, probe)))


def within(limit: Limit, probe: ir.Probe) -> Expr:
    above = b.TRUE if limit.low is None else b.at_most(b.const(limit.low), probe.value)
    below = b.TRUE if limit.high is None else b.at_most(probe.value, b.const(limit.high))
    return b.implies(probe.when, b.and_(above, below))


def _falls(ranking: Ranking, source: int, stretch: Stretch, head: int) -> Expr:
    """An endless game would have a first rank that falls again and again, and never rises: past FLOOR."""
    before = map(stretch.before.value, ranking.ranks.get(source, ()))
    after = map(stretch.arrivals[head].state.value, ranking.ranks.get(head, ()))
    result = b.FALSE
    for old, new in reversed(list(zip(before, after, strict=False))):
        falls_here = b.and_(b.less(new, old), b.at_most(b.const(FLOOR), old))
        result = b.or_(falls_here, b.and_(b.at_most(new, old), result))
    return result


def _questions(
    model: Model, earlier: Sequence[Lemma], lemma: Lemma
) -> Iterator[tuple[int, str, list[_Path]]]:
    """For each source: the commands that set the scene, and the paths from there that the lemma speaks of."""
    for source in model.sources:
        stretch = model.stretch(source)
        obligations = [o for goal in lemma.goals for o in goal_obligations(model, source, goal)]
        for head, visit in stretch.arrivals.items():
            obligations += [
                Obligation(head, visit, visit.state.value(e)) for e in lemma.invariant.get(head, ())
            ]
        obligations = [o for o in obligations if o.holds is not b.TRUE]
        if not obligations:
            continue
        known = [] if source == START else [e for x in (*earlier, lemma) for e in x.invariant.get(source, ())]
        assumed = [stretch.before.value(e) for e in known]
        by_path: dict[Expr, list[Expr]] = {}
        for obligation in obligations:
            by_path.setdefault(obligation.visit.condition, []).append(obligation.holds)
        script = Script(model.room.facts, Detail.COUNTS if source in lemma.coarse else lemma.detail)
        script.introduce([*assumed, *(o.holds for o in obligations)], is_goal=True)
        script.introduce(by_path, is_goal=False)
        for term in assumed:
            script.command(f"(assert {script.truth(term)})")
        paths = [
            (script.truth(path), [*map(script.truth, dict.fromkeys(holds))])
            for path, holds in by_path.items()
        ]
        yield source, script.take(), paths


def _failure(path: str, holds: Sequence[str]) -> str:
    return f"(and {path} (not (and true {' '.join(holds)})))"


def _is_impossible(solver: Solver, failure: str, insists: bool) -> bool:
    solver.tell(f"(push 1) (assert {failure})")
    answer = solver.check(effort=10 * EFFORT if insists else EFFORT // 3, insists=insists)
    solver.tell("(pop 1)")
    return answer == "unsat"


def is_valid(model: Model, earlier: Sequence[Lemma], lemma: Lemma) -> bool:
    """`earlier` must have passed this check already."""
    for _, scene, paths in _questions(model, earlier, lemma):
        solver = Solver()
        solver.tell(scene)
        for path, holds in paths:
            # All at once is usually quicker, but now and then far slower.
            at_once = len(holds) > 1 and _is_impossible(solver, _failure(path, holds), False)
            if not at_once and not all(_is_impossible(solver, _failure(path, [one]), True) for one in holds):
                return False
    return True


def as_smtlib(model: Model, lemmas: Sequence[Lemma]) -> str:
    """The questions that `is_valid` asks, for any solver to confirm."""
    parts = ["; A cardproof certificate. The proof stands if every check below answers unsat.\n", PRELUDE]
    for index, lemma in enumerate(lemmas):
        for source, scene, paths in _questions(model, lemmas[:index], lemma):
            origin = (
                "the start"
                if source == START
                else f"the loop at line {model.program.nodes[source].span.line}"
            )
            parts.append(f"; Lemma {index + 1}, from {origin}\n(push 1)\n{scene}")
            parts += [f"(push 1)\n(assert {_failure(*path)})\n(check-sat)\n(pop 1)\n" for path in paths]
            parts.append("(pop 1)\n")
    if len(parts) == 2:
        parts.append("; There is none: the claim simplifies to true wherever it is looked at.\n")
    return "".join(parts)
