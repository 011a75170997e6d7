"""Sees when a `where` can never hold again, since a count in it, such as `times(trick)`, only rises."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Expr, Op
from cardproof.prove.kernel.odds.race import Race, leading_to


class LastChance:
    def __init__(self, race: Race) -> None:
        self._conditions, program = race.conditions, race.program
        rising, raised_at = graph.slots_read(race.conditions), defaultdict(set)
        for at, node in enumerate(program.nodes):
            for slot in rising & graph.slots_written(node):
                step = b.const(slot), b.add(program.read(slot), b.ONE)
                if isinstance(node, ir.Assign) and [x for x in node.changes if slot in x[0].values] == [step]:
                    raised_at[slot].add(at)
                else:
                    rising.remove(slot)
        # For each count, the nodes from which a reading may be taken before it rises again.
        self._in_time = {
            slot: leading_to(program.nodes, {race.hit, race.miss}, frozenset(raised_at[slot]))
            for slot in rising
        }

    def has_passed(self, at: int, slots: Sequence[Expr]) -> bool:
        least = {
            b.const(slot): slots[slot].data + (0 if at in nodes else 1)
            for slot, nodes in self._in_time.items()
            if slots[slot].is_const
        }
        return bool(least) and all(_given(condition, least) is b.FALSE for condition in self._conditions)


def _given(e: Expr, least: Mapping[Expr, int]) -> Expr:
    """Simplified, for slots that hold at least so much."""
    if e.op is Op.LOAD and e.args[0] in least:
        return b.load(e.args[0], least[e.args[0]], INFINITY)
    if e.op in (Op.AND, Op.OR, Op.NOT, Op.EQ, Op.LE, Op.LINEAR):
        return b.rebuild(e, [_given(arg, least) for arg in e.args])
    return e
