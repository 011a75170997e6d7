"""Follows the counters that a `where` reads, such as the number of the deal, through every course of play.

A counter is a slot that is only ever set from counters. Whatever else a branch reads, it may go either way.
"""

from collections import defaultdict
from collections.abc import Collection

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.prove.kernel.odds.race import Race

_MOST_STATES = 50_000
# A node, and the counters' values there.
State = tuple[int, tuple[int, ...]]


class Deals:
    """The deals in which a reading may be taken. A deal lasts from one of the `fresh` nodes to the next."""

    def __init__(self, race: Race, fresh: Collection[int]) -> None:
        self._race, self._machine = race, Machine(race.program)
        self._slots = _counters(race)
        if (after := self._explored()) is None:
            self._slots = []
            after = {
                (at, ()): [(to, ()) for to in graph.successors(n)] for at, n in enumerate(race.program.nodes)
            }
        before = defaultdict(list)
        for state, targets in after.items():
            for target in targets:
                before[target].append(state)
        ends = (state for state in after if state[0] in (race.hit, race.miss))
        useful = graph.reachable(ends, lambda state: [] if state[0] in fresh else before[state])
        opening = graph.reachable([self._start], lambda state: [] if state[0] in fresh else after[state])
        # Whether the reading may come before the first deal is over.
        self.may_be_first = not useful.isdisjoint(opening)
        self.starts = [
            (at, dict(zip(self._slots, values, strict=True))) for at, values in sorted(useful) if at in fresh
        ]

    @property
    def _start(self) -> State:
        return 0, tuple(self._race.program.slots[slot].initial for slot in self._slots)

    def _explored(self) -> dict[State, list[State]] | None:
        after: dict[State, list[State]] = {}
        waiting = [self._start]
        while waiting and len(after) < _MOST_STATES:
            if (state := waiting.pop()) not in after:
                after[state] = self._following(*state)
                waiting += after[state]
        return None if waiting else after

    def _following(self, at: int, values: tuple[int, ...]) -> list[State]:
        node, known = self._race.program.nodes[at], dict(zip(self._slots, values, strict=True))
        for slot, value in known.items():
            self._machine.values[slot] = value
        if isinstance(node, ir.Branch) and (holds := self._truth(node.condition)) is not None:
            return [(node.then if holds else node.otherwise, values)]
        for address, new in node.changes if isinstance(node, ir.Assign) else ():
            if address.is_const and address.data in known:
                (known[address.data],) = self._machine.evaluate(new)
        return [(target, tuple(known.values())) for target in graph.successors(node)]

    def _truth(self, e: Expr) -> bool | None:
        """None unless the counters settle it."""
        if e.op in (Op.AND, Op.OR):
            parts, decisive = set(map(self._truth, e.args)), e.op is Op.OR
            return decisive if decisive in parts else None if None in parts else not decisive
        if e.op is Op.NOT:
            return None if (inner := self._truth(e.args[0])) is None else not inner
        if b.reads_cards(e) or not graph.slots_read([e]).issubset(self._slots):
            return None
        return bool(self._machine.evaluate(e)[0])


def _counters(race: Race) -> list[int]:
    nodes, others = race.program.nodes, set[int]()
    sources: dict[int, set[int]] = defaultdict(set)
    for node in nodes:
        if not isinstance(node, ir.Assign):
            others |= graph.slots_written(node)
            continue
        for address, value in node.changes:
            if address.is_const and not b.reads_cards(value):
                sources[address.data] |= graph.slots_read([value])
            else:
                others.update(address.values)
    asked = graph.slots_read(race.conditions)
    needs = (graph.reachable([slot], sources.__getitem__) for slot in asked)
    return sorted({slot for needed in needs if needed.isdisjoint(others) for slot in needed})
