"""Path conditions for symbolic execution with state merging, shared by the abstract and the exact model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions

# In place of a node: the start of the game.
START = -1
# A local and the value that it is taken to have, or None outside any case.
Case = tuple[Expr, Expr] | None


class SymbolicState(Protocol):
    def with_slots(self, changes: Mapping[int, Callable[[], Expr]]) -> Self: ...

    def test(self, condition: Expr) -> Expr: ...

    @classmethod
    def merge(cls, cases: Sequence[tuple[Expr, Self]]) -> Self: ...


S = TypeVar("S", bound=SymbolicState)


@dataclass(frozen=True)
class Turn:
    """One condition on a path. `fork` is the part of it that tells this path from others that rejoin it."""

    condition: Expr
    fork: Expr

    def denies(self, opposite: Expr) -> bool:
        """Whether it plainly says the `opposite` of some condition."""
        own = self.condition
        return own is opposite or (own.op is Op.AND and opposite in own.args)


@dataclass(frozen=True)
class Visit(Generic[S]):
    """Play reaches a node, in `state`, exactly if `condition` holds."""

    path: tuple[Turn, ...]
    state: S

    @property
    def condition(self) -> Expr:
        return b.and_(*(turn.condition for turn in self.path))

    @property
    def is_cut_off(self) -> bool:
        return bool(self.path) and self.path[-1].condition is b.FALSE

    def then(self, condition: Expr, is_fork: bool) -> Visit[S]:
        if self.is_cut_off:
            return self
        # Rules often test again what they have just tested. The way that play cannot take is left out.
        opposite = b.not_(condition)
        if any(turn.denies(opposite) for turn in self.path):
            condition = b.FALSE
        return Visit((*self.path, Turn(condition, condition if is_fork else b.TRUE)), self.state)


def just(term: Expr) -> Callable[[], Expr]:
    return lambda: term


def join(visits: list[Visit[S]]) -> Visit[S]:
    if len(visits) == 1:
        return visits[0]
    shared = 0
    while all(len(v.path) > shared and v.path[shared] is visits[0].path[shared] for v in visits):
        shared += 1
    rests = [visit.path[shared:] for visit in visits]
    forks = [b.and_(*(turn.fork for turn in rest)) for rest in rests]
    either = Turn(b.or_(*(b.and_(*(turn.condition for turn in rest)) for rest in rests)), b.or_(*forks))
    state = visits[0].state.merge([(fork, visit.state) for fork, visit in zip(forks, visits, strict=True)])
    return Visit((*visits[0].path[:shared], either), state)


def in_cases(ways: Mapping[Case, list[Visit[S]]], starter: Expr | None) -> dict[Case, Visit[S]]:
    """Joins the ways into a node: all into one, or into one for each value of `starter`."""
    cases: dict[Case, list[Visit[S]]] = defaultdict(list)
    for case, visits in ways.items():
        cases[case if case and case[0] is starter else None] += visits
    if starter is not None and None in cases:
        whole = join(cases.pop(None))
        for value in map(b.const, starter.values):
            state = whole.state.with_slots({starter.args[0].data: just(value)})
            if (condition := whole.state.test(b.equal(starter, value))) is not b.FALSE:
                cases[starter, value].append(Visit(whole.then(condition, True).path, state))
    return {case: join(visits) for case, visits in cases.items()}


def rounds_of_turns(program: ir.Program, among: Iterable[int]) -> list[tuple[Expr, range]]:
    """Each local that says who starts a round of turns, with the nodes of that round.

    Taking each starter as a case of its own changes nothing that a model allows, but it names every hand
    outright, which is far easier on a solver.
    """
    nodes, slots = program.nodes, program.slots
    uses: dict[Expr, list[int]] = defaultdict(list)
    turns: dict[Expr, set[Expr]] = defaultdict(set)
    for at in sorted(among):
        for e in subexpressions(graph.expressions(nodes[at])):
            if e.op is Op.LOAD and e.args[0].is_const and slots[e.args[0].data].role == "local":
                uses[e].append(at)
        if isinstance(node := nodes[at], ir.Choose):
            turns[node.player.args[0] if node.player.op is Op.TABLE else node.player].add(node.player)
    return [
        (starter, range(uses[starter][0], uses[starter][-1] + 1))
        for starter, players in turns.items()
        if len(players) > 1 and starter in uses and starter.high - starter.low < program.players
    ]


def dead_ends(program: ir.Program) -> set[int]:
    """The nodes that lead straight to a fault and have one way in, so that no other path rejoins them."""
    ways_in, found = graph.predecessor_counts(program.nodes), set[int]()
    for at, node in reversed(list(enumerate(program.nodes))):
        is_end = isinstance(node, ir.Fail) or (isinstance(node, ir.Probe) and node.next in found)
        if is_end and ways_in[at] <= 1:
            found.add(at)
    return found
