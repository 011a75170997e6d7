"""Guesses from sampled games at what a window may assume where it starts: sizes, ranges, and sorted piles."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, Expr, Op, subexpressions
from cardproof.prove.kernel.paths import START
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.windows import NAMED
from cardproof.prove.search.random_play import Samples

# How long to play for the positions at a node that is no head, and how many positions to look at.
_PAUSES, _POSITIONS = 2_000, 300


class Hypotheses:
    def __init__(self, context: Context) -> None:
        self._context, self._program = context, context.program
        self._live = cache(lambda: dataflow.live_slots(self._program, for_claims=True))
        self.at, self.positions = cache(self._at), cache(self._positions)

    def hold(self, at: int, conditions: list[Expr]) -> list[Expr]:
        """Those that no sampled position at the node contradicts."""
        rows = [position.evaluate(*conditions) for position in self.positions(at)] if conditions else []
        return [e for column, e in enumerate(conditions) if rows and all(row[column] for row in rows)]

    def _at(self, at: int) -> list[Expr]:
        program, positions = self._program, self.positions(at)
        if not positions:
            return []
        sizes = [b.size(b.const(zone), program.cards) for zone in range(len(program.zones))]
        slots = [program.read(slot) for slot in sorted(self._live()[at]) if program.slots[slot].card is None]
        terms, found = [*sizes, *slots], list[Expr]()
        for term, seen in zip(terms, zip(*(p.evaluate(*terms) for p in positions), strict=True), strict=True):
            low, high = b.const(min(seen)), b.const(max(seen))
            found += [b.equal(term, low)] if low is high else [b.at_most(low, term), b.at_most(term, high)]
        plain = {b.TRUE, *self._context.exact.plain_facts(at)}
        return [e for e in found if e not in plain]

    def sizes(self, at: int) -> list[Expr]:
        """The sizes that never vary."""
        return [e for e in self.at(at) if e.op is not Op.LE and b.reads_cards(e)]

    def aids(self, at: int, nodes: Iterable[int]) -> list[Expr]:
        """Of the small zones that these nodes read: their sizes, so that their cards can be named; and that
        piles are sorted, which spares the solver all their other orders."""
        program, positions, found = self._program, self.positions(at), list[Expr]()
        for zone in sorted(_zones_read(program, nodes)):
            sizes = {len(position.cards_in(zone)) for position in positions}
            if sizes and max(sizes) <= NAMED:
                size, most = b.size(b.const(zone), program.cards), b.const(max(sizes))
                found.append(b.equal(size, most) if len(sizes) == 1 else b.at_most(size, most))
                if program.zones[zone].ordered and max(sizes) > 1:
                    cards = [b.card_at(b.const(zone), b.const(n), program.cards) for n in range(max(sizes))]
                    found.append(
                        b.and_(*(b.or_(b.equal(y, b.NOTHING), b.less(x, y)) for x, y in pairwise(cards)))
                    )
        plain = self._context.exact.plain_facts(at)
        return self.hold(at, [fact for fact in found if fact not in plain])

    def _positions(self, at: int) -> list[Machine]:
        if at == START:
            return []
        samples = self._context.samples
        if not isinstance(self._program.nodes[at], ir.Head):
            samples = Samples(_with_head(self._program, at))
            samples.extend_to(_PAUSES)
        steps = samples.steps_to(at)
        return [step.after for step in steps[:: len(steps) // _POSITIONS + 1]]


def _zones_read(program: ir.Program, nodes: Iterable[int]) -> set[int]:
    own = [program.nodes[at] for at in nodes]
    terms = subexpressions(e for node in own for e in graph.expressions(node))
    zones = [e.args[0] for e in terms if e.op in (Op.SUM, Op.BEST, Op.AT) and e.args[0].op is not Op.RANGE]
    zones += (node.cards.binder.source for node in own if isinstance(node, ir.MoveAll))
    return {number for zone in zones for number in zone.values if number != DECK}


def _with_head(program: ir.Program, at: int) -> ir.Program:
    """The same games, which pause before that node."""
    nodes = [graph.retarget(node, lambda target: target + (target > at)) for node in program.nodes]
    nodes.insert(at, ir.Head(nodes[at].span, at + 1, ()))
    return replace(program, nodes=tuple(nodes))
