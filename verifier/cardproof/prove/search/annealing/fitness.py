"""Says how promising a game is for one claim, even a game that never reaches the claim's place."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.folds import sum_over
from cardproof.prove.search.annealing.branch_distance import Distances
from cardproof.syntax import limits

# A fitness from here down says only how near a game came to the claim's place.
UNREACHED = -(limits.LARGEST_NUMBER // 2)
# The approach level outweighs any branch distance. Forks further off than these say little.
_PER_FORK = 1 << 32
_MOST_FORKS = 4


@dataclass(frozen=True)
class Measure:
    """If `when` holds, the aim reads `fitness`. Higher is better."""

    aim: int
    fitness: Expr
    when: Expr


class Measures:
    """`measures` are taken before the nodes of those numbers, for one of so many `aims`."""

    aims: int

    def __init__(self, program: ir.Program, gauge: int) -> None:
        self._program, self._nodes, self._cards = program, program.nodes, program.cards
        self._gauge, self._distances = program.gauges[gauge], Distances()
        self.measures: dict[int, list[Measure]] = defaultdict(list)
        self._sources: dict[int, set[int]] = defaultdict(set)
        self._probes: dict[int, ir.Probe] = {}
        for at, node in enumerate(self._nodes):
            if isinstance(node, ir.Probe) and node.gauge == gauge:
                self._probes[at] = node
            for successor in graph.successors(node):
                self._sources[successor].add(at)

    def as_program(self) -> ir.Program:
        """For the interpreter: the same games, with aims as gauges and measures as the only probes."""
        before = [self.measures.get(at, []) for at in range(len(self._nodes))]
        starts = list(accumulate((len(measures) + 1 for measures in before), initial=0))
        woven: list[ir.Node] = []
        for node, measures in zip(self._nodes, before, strict=True):
            for measure in measures:
                woven.append(ir.Probe(node.span, len(woven) + 1, measure.aim, measure.fitness, measure.when))
            kept = ir.Mark(node.span, node.next, "", False) if isinstance(node, ir.Probe) else node
            woven.append(graph.retarget(kept, starts.__getitem__))
        return replace(self._program, nodes=tuple(woven), gauges=(self._gauge,) * self.aims)


class Guide(Measures):
    """The fitness of a number is that number, negated on the way down.

    So is that of a truth that has come out as wanted; otherwise it is less, by its distance.
    """

    def __init__(self, program: ir.Program, gauge: int, upward: bool) -> None:
        super().__init__(program, gauge)
        probes = self._probes
        groups = _groups(probes, upward) if probes else []
        self.aims = len(groups)
        for aim, group in enumerate(groups):
            self._aim(aim, group, upward, all(probe.value.is_truth for probe in probes.values()))

    def _aim(self, aim: int, probes: dict[int, ir.Probe], upward: bool, is_truth: bool) -> None:
        for at, probe in probes.items():
            if is_truth:
                fitness = b.subtract(b.const(upward), self._distances.to(probe.value, upward))
            else:
                fitness = probe.value if upward else b.negate(probe.value)
            self.measures[at].append(Measure(aim, fitness, probe.when))
            if probe.when is not b.TRUE:
                near_miss = b.subtract(b.const(UNREACHED), self._distances.to(probe.when, True))
                self.measures[at].append(Measure(aim, near_miss, b.not_(probe.when)))
        forks = self._forks_to(set(probes))
        for at, count in forks.items():
            if count and (distance := self._distance_at(self._nodes[at], forks)):
                fitness = b.subtract(b.const(UNREACHED - count * _PER_FORK), distance)
                self.measures[at].append(Measure(aim, fitness, b.TRUE))

    def _forks_to(self, targets: set[int]) -> dict[int, int]:
        """For the nodes near the targets, how many forks lie on the shortest way there."""
        forks: dict[int, int] = {}
        for count in range(_MOST_FORKS + 1):
            level = graph.reachable(
                targets, lambda at: (s for s in self._sources[at] if not self._is_fork(s))
            )
            forks |= dict.fromkeys(sorted(level - forks.keys()), count)
            targets = {source for at in level for source in self._sources[at]} - forks.keys()
        return forks

    def _is_fork(self, at: int) -> bool:
        return isinstance(self._nodes[at], ir.Branch | ir.Choose)

    def _distance_at(self, node: ir.Node, forks: dict[int, int]) -> Expr | None:
        if not isinstance(node, ir.Branch | ir.Choose):
            return None
        nearest = min(graph.successors(node), key=lambda at: forks.get(at, _MOST_FORKS))
        if isinstance(node, ir.Branch):
            return self._distances.to(node.condition, nearest == node.then)
        offers = [offer for offer in node.offers if nearest in (offer.next, node.stuck)]
        moves = b.add(*map(self._count_moves, offers))
        return moves if nearest == node.stuck else b.equal(moves, b.ZERO)

    def _count_moves(self, offer: ir.Offer) -> Expr:
        musts = (duty.condition for duty in offer.duties if not duty.if_able)
        return sum_over(offer.binders, b.and_(offer.condition, *musts), self._cards)


def _groups(probes: dict[int, ir.Probe], upward: bool) -> list[dict[int, ir.Probe]]:
    """Where just getting there settles a claim, each place is an aim: one near miss would hide the rest."""
    if not all(probe.value.is_truth for probe in probes.values()):
        return [probes]
    useful = {at: probe for at, probe in probes.items() if probe.value is not b.const(not upward)}
    if not useful or not all(probe.value.is_const for probe in useful.values()):
        return [useful or probes]
    places: dict[object, dict[int, ir.Probe]] = defaultdict(dict)
    for at, probe in useful.items():
        places[probe.span][at] = probe
    return list(places.values())
