"""What a proof is: lemmas, and what their goals oblige each stretch of play to show."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model, Stretch, Visit
from cardproof.prove.kernel.ending.wishes import Wishes, luck_at
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.results import Method

# A rank must not fall below this.
FLOOR = -(10**9)
# Nor may one that falls only by luck be above this.
CEILING = -FLOOR

Invariant = Mapping[int, tuple[Expr, ...]]


@dataclass(frozen=True)
class Limit:
    """Every reading of the gauge lies from `low` to `high`; None sets no limit on that side.

    With `anywhere`, its probes would read so in any position at all, whether or not play gets there.
    With `probes`, it speaks only of the readings at those nodes.
    """

    gauge: int
    low: int | None
    high: int | None
    anywhere: bool = False
    probes: frozenset[int] | None = None

    def covers(self, at: int, node: ir.Node) -> bool:
        is_own = isinstance(node, ir.Probe) and node.gauge == self.gauge
        return is_own and (self.probes is None or at in self.probes)


@dataclass(frozen=True)
class Assertion:
    """The condition holds whenever play comes to that node."""

    at: int
    condition: Expr


@dataclass(frozen=True, eq=False)
class Ranking:
    """From each head inside `step` to the next, the tuple of ranks falls in lexicographic order.

    So the step ends. A lemma with a window needs no ranks for that: it unrolls every loop of the step.
    """

    step: str
    ranks: Mapping[int, tuple[Expr, ...]]


@dataclass(frozen=True, eq=False)
class LoopRanking:
    """Play that keeps to these `heads` almost surely passes, in the end, only those that are `spared`.

    From a spared head to the next, the ranks never rise. From any other they fall, if chance grants the
    `wishes`. Bad luck may raise them, but between the floor and the ceiling there are only so many tuples, so
    a run of good luck of one fixed length would be impossible; and such a run almost surely comes.
    """

    heads: frozenset[int]
    ranks: Mapping[int, tuple[Expr, ...]]
    spared: frozenset[int] = frozenset()
    wishes: Wishes = field(default_factory=dict)


Goal = Limit | Assertion | Ranking | LoopRanking


@dataclass(frozen=True)
class Lemma:
    """The `invariant` holds at each head, and so do the `goals`. It may lean on the lemmas before it."""

    detail: Detail
    invariant: Invariant = field(default_factory=dict)
    goals: tuple[Goal, ...] = ()
    method: Method = Method.CEGIS
    # The sources from which COUNTS is detail enough.
    coarse: frozenset[int] = frozenset()
    # With one, the goals are checked in the exact encoding, and there is no invariant besides them.
    window: Window | None = None
    # With these, the goals follow from conditions on every two cards, and there is no other invariant.
    pairs: Invariant | None = None

    @property
    def is_abstract(self) -> bool:
        """Whether it is checked in the abstract model, which alone checks `invariant`."""
        return self.window is None and self.pairs is None


def known_at(program: ir.Program, lemmas: Iterable[Lemma], at: int) -> list[Expr]:
    """What these lemmas say of a node. Only at a head has an invariant been checked."""
    found: list[Expr] = []
    for lemma in lemmas:
        if lemma.is_abstract and isinstance(program.nodes[at], ir.Head):
            found += lemma.invariant.get(at, ())
        found += (goal.condition for goal in lemma.goals if isinstance(goal, Assertion) and goal.at == at)
    return found


def assertions_of(program: ir.Program, goal: Limit | Assertion) -> dict[int, Expr]:
    """What a goal demands, by node."""
    if isinstance(goal, Assertion):
        return {goal.at: goal.condition}
    probes = ((at, node) for at, node in enumerate(program.nodes) if isinstance(node, ir.Probe))
    return {at: within(goal, probe) for at, probe in probes if goal.covers(at, probe)}


@dataclass(frozen=True)
class Obligation:
    """If play gets as far as `visit`, at node `at`, then `holds` must."""

    at: int
    visit: Visit
    holds: Expr


def heads_inside(program: ir.Program, step: str) -> list[int]:
    return [at for at, node in enumerate(program.nodes) if isinstance(node, ir.Head) and step in node.steps]


def goal_obligations(model: Model, source: int, goal: Goal) -> Iterator[Obligation]:
    """The stretch is built only if the goal has anything to do with it."""
    ahead = model.ahead(source)
    if isinstance(goal, Ranking):
        inside = heads_inside(model.program, goal.step)
        for head in sorted(ahead.intersection(inside)) if source in inside else ():
            if visit := model.stretch(source).arrivals.get(head):
                yield Obligation(head, visit, _falls(goal, source, model.stretch(source), head))
    elif isinstance(goal, LoopRanking):
        if source in goal.heads:
            stretch = _with_luck(model, source, {} if source in goal.spared else goal.wishes)
            for head in sorted(goal.heads.intersection(stretch.arrivals)):
                yield Obligation(head, stretch.arrivals[head], _falls(goal, source, stretch, head))
    elif isinstance(goal, Assertion):
        if goal.at in ahead and (visit := model.stretch(source).visit(goal.at)):
            yield Obligation(goal.at, visit, visit.state.value(goal.condition))
    elif not goal.anywhere:
        for at in sorted(ahead):
            probe = model.program.nodes[at]
            is_covered = isinstance(probe, ir.Probe) and goal.covers(at, probe)
            if is_covered and (visit := model.stretch(source).visits.get(at)):
                assert isinstance(probe, ir.Probe)
                yield Obligation(at, visit, visit.state.value(within(goal, probe)))


def probe_tests(program: ir.Program, limit: Limit) -> list[Expr]:
    """Each different way in which the limit's probes put it."""
    return list(dict.fromkeys(assertions_of(program, limit).values()))


def within(limit: Limit, probe: ir.Probe) -> Expr:
    above = b.TRUE if limit.low is None else b.at_most(b.const(limit.low), probe.value)
    below = b.TRUE if limit.high is None else b.at_most(probe.value, b.const(limit.high))
    return b.implies(probe.when, b.and_(above, below))


def _with_luck(model: Model, source: int, wishes: Wishes) -> Stretch:
    on_the_way = sorted(model.ahead(source).intersection(wishes))
    given = {at: luck for at in on_the_way if (luck := luck_at(model.program, at, wishes[at]))}
    return model.explore(source, model.start(source), given) if given else model.stretch(source)


def _falls(ranking: Ranking | LoopRanking, source: int, stretch: Stretch, head: int) -> Expr:
    """An endless game would have a first rank that falls again and again, and never rises: past FLOOR."""
    before = [*map(stretch.before.value, ranking.ranks.get(source, ()))]
    after = [*map(stretch.arrivals[head].state.value, ranking.ranks.get(head, ()))]
    may_stay = isinstance(ranking, LoopRanking) and source in ranking.spared and len(before) == len(after)
    needs_luck = isinstance(ranking, LoopRanking) and bool(ranking.wishes)
    result = b.TRUE if may_stay else b.FALSE
    for old, new in reversed(list(zip(before, after, strict=False))):
        falls_here = b.and_(b.less(new, old), b.at_most(b.const(FLOOR), old))
        if needs_luck:
            falls_here = b.and_(falls_here, b.at_most(old, b.const(CEILING)))
        result = b.or_(falls_here, b.and_(b.at_most(new, old), result))
    return result
