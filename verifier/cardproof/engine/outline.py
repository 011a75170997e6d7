"""The shape of a program's steps: what lies inside which, and which come round again."""

from itertools import zip_longest

from cardproof.engine.per_program import per_program
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.syntax import tree


class Outline:
    """A step is known here by the index of the `Mark` that starts it."""

    def __init__(self, program: ir.Program) -> None:
        self._nodes = program.nodes
        # For each node, the steps under way after it, outermost first.
        self.within = graph.steps_under_way(program.nodes)
        # The steps, actions apart, that a loop of the enclosing step runs.
        steps = program.setup.ruleset.steps
        self.repeating = {at for at in self._looped() if not isinstance(steps[self.name(at)], tree.Action)}
        # The steps that hold all the choices of a repeating step, and so are no stage of it but its gist.
        self.gists = self._gists()

    def name(self, step: int) -> str:
        mark = self._nodes[step]
        assert isinstance(mark, ir.Mark)
        return mark.step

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

    def _gists(self) -> set[int]:
        children: dict[int, set[int | None]] = {}
        for node, steps in zip(self._nodes, self.within, strict=True):
            for parent, child in zip_longest(steps, steps[1:]) if ir.asks_a_player(node) else ():
                children.setdefault(parent, set()).add(child)
        sole = {
            next(iter(found))
            for step, found in children.items()
            if step in self.repeating and len(found) == 1
        }
        long_steps = {step for inner in self.repeating for step in self.within[inner]}
        return {step for step in sole if step is not None and step not in long_steps}


outline = per_program(Outline)
