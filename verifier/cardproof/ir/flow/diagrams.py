"""Reduced ordered multi-valued decision diagrams (Srinivasan et al., 1990). Each is an int, and canonical."""

from functools import reduce

Diagram = int
NEVER, ALWAYS = 0, 1
# A set of variables, with a bit for each.
Variables = int


class TooLarge(Exception):
    pass


class Diagrams:
    """Variables count from 0, and the lowest is asked first. Past so much `work`, it raises TooLarge."""

    def __init__(self, work: int) -> None:
        self._work = work
        self._nodes: list[tuple[int, tuple[Diagram, ...]]] = [(-1, ()), (-1, ())]
        self._numbers: dict[tuple[int, tuple[Diagram, ...]], Diagram] = {}
        self._supports: list[Variables] = [0, 0]
        self._joined: dict[tuple[Diagram, Diagram, Diagram], Diagram] = {}
        self._negated = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._quantified: dict[tuple[Diagram, Variables], Diagram] = {}
        self._restricted: dict[tuple[Diagram, Diagram], Diagram] = {}
        self._sizes: dict[Diagram, int] = {}

    def node(self, variable: int, children: tuple[Diagram, ...]) -> Diagram:
        if len(set(children)) == 1:
            return children[0]
        if (variable, children) not in self._numbers:
            self._numbers[variable, children] = len(self._nodes)
            self._nodes.append((variable, children))
            self._supports.append(reduce(int.__or__, map(self.support, children), 1 << variable))
        return self._numbers[variable, children]

    def support(self, diagram: Diagram) -> Variables:
        return self._supports[diagram]

    def size(self, diagram: Diagram) -> int:
        if diagram not in self._sizes:
            found, pending = {diagram}, [diagram]
            while pending:
                fresh = set(self._nodes[pending.pop()][1]) - found
                found |= fresh
                pending += fresh
            self._sizes[diagram] = len(found)
        return self._sizes[diagram]

    def both(self, *parts: Diagram) -> Diagram:
        return reduce(lambda x, y: self._join(NEVER, x, y), parts, ALWAYS)

    def either(self, *parts: Diagram) -> Diagram:
        return reduce(lambda x, y: self._join(ALWAYS, x, y), parts, NEVER)

    def negate(self, diagram: Diagram) -> Diagram:
        if diagram not in self._negated:
            variable, children = self._nodes[diagram]
            self._negated[diagram] = self.node(variable, tuple(map(self.negate, children)))
        return self._negated[diagram]

    def exists(self, diagram: Diagram, variables: Variables) -> Diagram:
        variables &= self._supports[diagram]
        if not variables:
            return diagram
        if (diagram, variables) not in self._quantified:
            variable, children = self._nodes[diagram]
            parts = tuple(self.exists(child, variables) for child in children)
            is_gone = variables >> variable & 1
            self._quantified[diagram, variables] = (
                self.either(*parts) if is_gone else self.node(variable, parts)
            )
        return self._quantified[diagram, variables]

    def restrict(self, diagram: Diagram, care: Diagram) -> Diagram:
        """Often a smaller diagram, which is the same wherever `care` holds (Coudert and Madre, 1990)."""
        if diagram <= ALWAYS or care <= ALWAYS:
            return diagram
        if (diagram, care) not in self._restricted:
            variable, children = self._nodes[diagram]
            cared = self.exists(care, (1 << variable) - 1)
            pairs = zip(children, self._cofactors(cared, variable, len(children)), strict=True)
            parts = [self.restrict(child, own) if own else None for child, own in pairs]
            filler = next(part for part in parts if part is not None)
            filled = tuple(filler if part is None else part for part in parts)
            self._restricted[diagram, care] = self.node(variable, filled)
        return self._restricted[diagram, care]

    def _cofactors(self, diagram: Diagram, variable: int, values: int) -> tuple[Diagram, ...]:
        own, children = self._nodes[diagram]
        return children if own == variable else (diagram,) * values

    def _join(self, decisive: Diagram, x: Diagram, y: Diagram) -> Diagram:
        if x > y:
            x, y = y, x
        if x <= ALWAYS:
            return decisive if x == decisive else y
        if x == y:
            return x
        if (decisive, x, y) not in self._joined:
            if len(self._joined) > self._work:
                raise TooLarge
            variable, children = min(self._nodes[x], self._nodes[y])
            pairs = zip(*(self._cofactors(side, variable, len(children)) for side in (x, y)), strict=True)
            parts = tuple(self._join(decisive, *pair) for pair in pairs)
            self._joined[decisive, x, y] = self.node(variable, parts)
        return self._joined[decisive, x, y]
