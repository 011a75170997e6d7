"""Reads off the rules how a loop passes the turn round: who is next, and what sends play round again.

Both are weakest preconditions of one lap, worked back from its end. They follow only the variable that is on
turn and the locals, take the last offer of each choice, and skip inner loops. So they are only guesses.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.ir.rewriting import rewritten
from cardproof.prove.kernel.ending.loops import loop_of


@dataclass(frozen=True)
class Lap:
    """Each is a term over the position at the loop's head."""

    # The variable that says whose turn it is: a player, or a number that the rules take modulo the players.
    mover: Expr
    next_mover: Expr
    # Whether play comes back to the head; and whether it does so with no move made and no card moved.
    returns: Expr
    idles: Expr


def laps_of(program: ir.Program, head: int) -> Iterator[Lap]:
    """One for each variable that the loop moves on from seat to seat."""
    loop = loop_of(program, head)
    for slot in _seat_variables(program, [program.nodes[at] for at in loop]):
        mover, back = program.read(slot), _Backwards(program, head, loop, slot)
        next_mover = back.value_of(mover)
        if next_mover is not mover and slot in graph.slots_read([next_mover]):
            idles = back.comes_back(_does_something)
            yield Lap(mover, next_mover, back.comes_back(lambda _: False), idles)


def put_in(root: Expr, values: dict[Expr, Expr]) -> Expr:
    return rewritten(root, values, lambda _: False)


def _seat_variables(program: ir.Program, nodes: list[ir.Node]) -> list[int]:
    assigned = {
        slot.data for n in nodes if isinstance(n, ir.Assign) for slot, _ in n.changes if slot.is_const
    }
    read = subexpressions(e for node in nodes for e in graph.expressions(node))
    as_seats = graph.slots_read(e for e in read if e.op is Op.MOD and e.args[1] is b.const(program.players))
    return [
        number
        for number, slot in sorted((number, program.slots[number]) for number in assigned)
        if slot.role == "variable" and (slot.type.name == "player" or number in as_seats)
    ]


def _does_something(node: ir.Node) -> bool:
    return isinstance(node, ir.Choose | ir.MoveCard | ir.MoveAll | ir.Deal)


class _Backwards:
    def __init__(self, program: ir.Program, head: int, loop: frozenset[int], mover: int) -> None:
        self._program, self._head, self._loop, self._mover = program, head, loop, mover

    def value_of(self, term: Expr) -> Expr:
        """At the end of a lap."""
        return self._before(term, None, lambda _: False) or term

    def comes_back(self, avoided: Callable[[ir.Node], bool]) -> Expr:
        return self._before(b.TRUE, b.FALSE, avoided) or b.FALSE

    def _before(self, at_end: Expr, if_left: Expr | None, avoided: Callable[[ir.Node], bool]) -> Expr | None:
        """None stands for a way that does not count, so that its branch is taken to go the other way."""
        nodes, terms = self._program.nodes, dict[int, Expr | None]()

        def onward(at: int, target: int) -> Expr | None:
            if target == self._head:
                return at_end
            if target in self._loop:
                return terms[target] if target > at else None
            return None if self._is_a_fault(target) else if_left

        for at in sorted(self._loop, reverse=True):
            node = nodes[at]
            ahead = [onward(at, target) for target in graph.successors(node)]
            terms[at] = if_left if avoided(node) else self._through(node, ahead)
        return terms[self._head]

    def _through(self, node: ir.Node, ahead: list[Expr | None]) -> Expr | None:
        counting = [term for term in ahead if term is not None]
        if not counting:
            return None
        if isinstance(node, ir.Branch) and len(counting) == 2 and not self._is_inner_head(node.then):
            return b.ite(node.condition, *counting)
        if isinstance(node, ir.Assign):
            values = {self._program.read(s.data): value for s, value in node.changes if self._is_followed(s)}
            return put_in(counting[0], values) if values else counting[0]
        return counting[-1]

    def _is_inner_head(self, at: int) -> bool:
        return at > self._head and isinstance(self._program.nodes[at], ir.Head)

    def _is_followed(self, slot: Expr) -> bool:
        return slot.is_const and (slot.data == self._mover or self._program.slots[slot.data].role == "local")

    def _is_a_fault(self, at: int) -> bool:
        node = self._program.nodes[at]
        while isinstance(node, ir.Probe):
            node = self._program.nodes[node.next]
        return isinstance(node, ir.Fail)
