"""The shape of a program's steps: what lies inside which, and which come round again."""

from cardproof.engine.per_program import per_program
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.syntax import tree


class Outline:
    """A step is known here by the index of the `Mark` that starts it."""

    def __init__(self, program: ir.Program) -> None:
        self._nodes = program.nodes
        # For each node, the steps under way after it, outermost first.
        self.within = self._nest()
        # The steps, actions apart, that a loop of the enclosing step runs.
        steps = program.setup.ruleset.steps
        self.repeating = {at for at in self._looped() if not isinstance(steps[self.name(at)], tree.Action)}

    def name(self, step: int) -> str:
        mark = self._nodes[step]
        assert isinstance(mark, ir.Mark)
        return mark.step

    def _nest(self) -> list[tuple[int, ...]]:
        arriving: dict[int, tuple[int, ...]] = {}
        within = []
        for at, node in enumerate(self._nodes):
            steps = arriving.get(at, ())
            if isinstance(node, ir.Mark):
                names = [*map(self.name, steps), node.step]
                steps = steps[: names.index(node.step)] + (at,) * node.starts
            within.append(steps)
            for successor in graph.successors(node):
                # A `stop` arrives from deeper steps than the ordinary way does.
                arriving[successor] = min(arriving.get(successor, steps), steps, key=len)
        return within

    def _looped(self) -> set[int]:
        last = {to: at for at, node in enumerate(self._nodes) for to in graph.successors(node) if to <= at}
        looped: set[int] = set()
        for head, end in last.items():
            node = self._nodes[head]
            assert isinstance(node, ir.Head)
            # The head that `restart` returns to stands just outside the last step that it names.
            if len(node.steps) == len(self.within[head]):
                looped.update(
                    at for at in range(head, end + 1) if self.within[at] == (*self.within[head], at)
                )
        return looped


outline = per_program(Outline)
