"""Shows loop by loop that a step ends with probability 1.

A run without end passes some heads for ever, and one of those is the earliest in the program. From some time
on, play then keeps to that head's *loop*: the cycles through it that have no earlier head. So it is enough to
show, for each head inside the step, that play which keeps to its loop almost surely stops passing it. A
`LoopRanking` shows that, and so does a lucky deal.
"""

from collections.abc import Sequence

from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.invariants_and_rankings import Goal, LoopRanking, Ranking, heads_inside
from cardproof.prove.kernel.odds.race import leading_to


def loop_of(program: ir.Program, head: int, *without: int) -> frozenset[int]:
    """Its nodes, with the head if there is a cycle at all. No cycle counts that has a node of `without`."""
    nodes = program.nodes
    earlier = (at for at in graph.heads(program) if at < head)
    returning = leading_to(nodes, {head}, frozenset([*earlier, *without]))

    def following(at: int) -> list[int]:
        return [target for target in graph.successors(nodes[at]) if target in returning]

    return frozenset(graph.reachable(following(head), following))


def heads_of_loop(program: ir.Program, head: int) -> frozenset[int]:
    return loop_of(program, head).intersection(graph.heads(program))


def loops_inside(program: ir.Program, step: str) -> list[int]:
    return [head for head in heads_inside(program, step) if loop_of(program, head)]


def ranking_for(program: ir.Program, head: int, goals: Sequence[Goal]) -> Goal | None:
    """One of these proved goals by which play almost surely leaves the head's loop, or stops passing it."""
    heads = heads_of_loop(program, head)
    for goal in goals:
        if isinstance(goal, Ranking) and heads.issubset(heads_inside(program, goal.step)):
            return goal
        if isinstance(goal, LoopRanking) and heads <= goal.heads and head not in goal.spared:
            return goal
    return None
