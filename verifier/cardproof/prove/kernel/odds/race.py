"""Turns the question into a game of its own, which ends at the gauge's first reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir


@dataclass
class GaveUp(Exception):
    """There is no exact figure by this method. It may hang on what is picked at the node `choice`."""

    choice: int | None = None


class Mass(NamedTuple):
    """The probability that a reading is taken, and that one is taken and is true."""

    reached: Fraction
    held: Fraction

    def is_in_proportion_to(self, other: "Mass") -> bool:
        return self.held * other.reached == other.held * self.reached


class Race:
    """Its `program` comes to `hit` if the first reading is true, and to `miss` if it is false.

    The nodes of the original keep their numbers. Those not in `undecided` lead to neither end.
    """

    def __init__(self, program: ir.Program, gauge: int) -> None:
        nodes, span = list(program.nodes), program.gauges[gauge].span
        probes = {at: n for at, n in enumerate(nodes) if isinstance(n, ir.Probe) and n.gauge == gauge}
        self.conditions = [probe.when for probe in probes.values()]
        # Where play goes on after a condition has failed.
        self.resumes = {probe.next for probe in probes.values()}
        self.hit = len(nodes) + len(probes)
        self.miss = self.hit + 1
        for at, probe in probes.items():
            nodes[at] = ir.Branch(
                span, probe.when, len(nodes), self.miss if probe.when is b.TRUE else probe.next
            )
            nodes.append(ir.Branch(span, probe.value, self.hit, self.miss))
        nodes += [ir.End(span, ()), ir.End(span, ())]
        self.undecided = leading_to(nodes, {self.hit, self.miss})
        kept = (n if at in self.undecided else ir.Fail(n.span, "no reading") for at, n in enumerate(nodes))
        self.program = Reduction(replace(program, nodes=tuple(kept), scores=None), ()).program


def leading_to(nodes: Sequence[ir.Node], goals: set[int], barred: frozenset[int] = frozenset()) -> set[int]:
    """The nodes from which a path gets to one of the `goals`, by way of none that is `barred`."""
    before: list[list[int]] = [[] for _ in nodes]
    for at, node in enumerate(nodes):
        for target in graph.successors(node) if at not in barred else ():
            before[target].append(at)
    return graph.reachable(goals, before.__getitem__)
