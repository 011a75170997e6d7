"""Collects nodes in order, with labels for successors, and ties them into a graph."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.graph import reachable, retarget, successors
from cardproof.ir.lower.values import Env
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

# As a successor: whatever is emitted next.
NEXT = -1


@dataclass(frozen=True, eq=False)
class Origin:
    """What a node was lowered from, within the statement `outer`. It only serves to explain games."""

    source: tree.Node
    env: Env
    outer: Origin | None


class Emitter:
    def __init__(self) -> None:
        # An int in the code is a jump to that label.
        self._code: list[ir.Node | int] = []
        self._places: list[int] = []
        self._origin: Origin | None = None
        self._origins: dict[int, Origin | None] = {}
        # For each node, once it is finished.
        self.origins: list[Origin | None] = []

    @contextmanager
    def lowering(self, source: tree.Node, env: Env) -> Iterator[None]:
        outer = self._origin
        self._origin = Origin(source, env, outer)
        yield
        self._origin = outer

    def label(self) -> int:
        self._places.append(-1)
        return len(self._places) - 1

    def place(self, label: int) -> None:
        self._places[label] = len(self._code)

    def here(self) -> int:
        label = self.label()
        self.place(label)
        return label

    def emit(self, node: ir.Node) -> None:
        self._origins[len(self._code)] = self._origin
        self._code.append(node)

    def jump(self, label: int) -> None:
        self._code.append(label)

    def branch(self, span: Span, condition: Expr, then: int, otherwise: int) -> None:
        if not condition.is_const:
            self.emit(ir.Branch(span, condition, then, otherwise))
        elif (taken := then if condition.data else otherwise) != NEXT:
            self.jump(taken)

    def reserve(self) -> int:
        """Leaves room for one node, to `fill` later or never."""
        label = self.label()
        self.jump(label)
        self.place(label)
        return len(self._code) - 1

    def fill(self, room: int, node: ir.Node) -> None:
        self._code[room] = node

    def finish(self) -> tuple[ir.Node, ...]:
        """Keeps what can be reached, and of the heads those that something returns to."""
        nodes: dict[int, ir.Node] = {}

        def following(at: int) -> list[int]:
            item = self._code[at]
            if isinstance(item, int):
                return [self._places[item]]
            nodes[at] = retarget(item, lambda label: at + 1 if label == NEXT else self._places[label])
            return successors(nodes[at])

        edges = {at: following(at) for at in reachable([0], following)}
        returned_to = {target for at, targets in edges.items() for target in targets if target <= at}
        kept = [at for at in sorted(nodes) if at in returned_to or not isinstance(nodes[at], ir.Head)]
        numbers = {at: number for number, at in enumerate(kept)}
        for at in sorted(edges.keys() - numbers.keys(), reverse=True):
            numbers[at] = numbers[edges[at][0]]
        self.origins = [self._origins.get(at) for at in kept]
        return tuple(retarget(nodes[at], numbers.__getitem__) for at in kept)
