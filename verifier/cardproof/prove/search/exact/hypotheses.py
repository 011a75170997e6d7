"""Guesses from sampled games at what a window may assume where it starts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from cardproof.check import types
from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, FOLDS, Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.paths import START
from cardproof.prove.search.context import Context, read
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.exact.card_clauses import card_clauses
from cardproof.prove.search.exact.windows import NAMED
from cardproof.prove.search.random_play import Samples, Step
from cardproof.prove.search.vectorized import leaves

# How long to play for the positions at a node that is no head, and how many positions to look at.
_PAUSES, _POSITIONS = 2_000, 300
# Each relation that is assumed has to be proved, so only plausible ones are, and only the best few.
_LEAST_SCORE, _CLOSE, _MOST_RELATIONS = 0.1, 0.7, 8
# The relevance of what the query reads, but the broken claim does not.
_ON_PATH = 0.4


class Hypotheses:
    def __init__(self, context: Context) -> None:
        self._context, self._program = context, context.program
        self._live = cache(lambda: dataflow.live_slots(self._program, for_claims=True))
        self.at, self.steps = cache(self._at), cache(self._steps_to)
        self.about_single_cards = cache(self._about_single_cards)

    def positions(self, at: int) -> list[Machine]:
        return [step.after for step in self.steps(at)]

    def hold(self, at: int, conditions: list[Expr]) -> list[Expr]:
        """Those that no sampled position at the node contradicts."""
        rows = [position.evaluate(*conditions) for position in self.positions(at)] if conditions else []
        return [e for column, e in enumerate(conditions) if rows and all(row[column] for row in rows)]

    def _at(self, at: int) -> list[Expr]:
        program, positions = self._program, self.positions(at)
        if not positions:
            return []
        sizes = [b.size(b.const(zone), program.cards) for zone in range(len(program.zones))]
        live = ((number, program.slots[number]) for number in sorted(self._live()[at]))
        slots = [program.read(n) for n, slot in live if slot.card is None and slot.type != types.WORD]
        terms, found = [*sizes, *slots], list[Expr]()
        for term, seen in zip(terms, zip(*(p.evaluate(*terms) for p in positions), strict=True), strict=True):
            low, high = b.const(min(seen)), b.const(max(seen))
            found += [b.equal(term, low)] if low is high else [b.at_most(low, term), b.at_most(term, high)]
        plain = {b.TRUE, *self._context.exact.plain_facts(at)}
        return [e for e in found if e not in plain]

    def relations(self, model: Assignment, gauge: int, is_open: Callable[[Expr], bool]) -> list[Expr]:
        """The likeliest candidate invariants that the model's first position breaks, for all seats."""
        at, state = model.step.source, model.step.before.state
        features = self._context.features.at(at, gauge, Detail.SIZES)
        terms = {
            leaf: state.value(leaf) for leaf in leaves([f.expr for f in features]) if leaf.op is not Op.SUM
        }
        stray = {leaf: np.array([model[term]]) for leaf, term in terms.items() if model.bears_on(term)}
        features = tuple(f for f in features if stray.keys() >= {*leaves([f.expr])})
        if not (features and (steps := self.steps(at))):
            return []
        generator = self._context.blank_generator(features)
        columns = dict(zip(generator.leaves, read(self.positions(at), generator.leaves).T, strict=True))
        generator.add(generator.rows_for(columns, len(steps)), [step.game for step in steps])
        row = generator.rows_for(stray, 1)[0]
        claimed = set(leaves([failure.assertion for failure in model.failures if failure.assertion]))
        relevance = generator.relevance({x: 1.0 if x in claimed else _ON_PATH for x in generator.leaves})
        found = generator.against(row, relevance, 1, _LEAST_SCORE, set(), _MOST_RELATIONS)
        found = [(score, candidate) for score, candidate in found if is_open(generator.expr(candidate))]
        best = [candidate for score, candidate in found if score >= _CLOSE * found[0][0]]
        return [generator.expr(twin) for c in best for twin in (c, *generator.for_other_seats(c))]

    def _about_single_cards(self, head: int) -> list[Expr]:
        positions = [step.after for step in self._context.samples.steps_to(head)]
        return card_clauses(self._program, positions, sorted(self._live()[head])) if positions else []

    def sizes(self, at: int) -> list[Expr]:
        """The sizes that never vary."""
        return [e for e in self.at(at) if e.op is not Op.LE and b.reads_cards(e)]

    def aids(self, at: int, nodes: Iterable[int]) -> list[Expr]:
        """Of the small zones that these nodes read: their sizes, so that their cards can be named; and that
        piles are sorted, which spares the solver all their other orders."""
        program, positions, found = self._program, self.positions(at), list[Expr]()
        for zone in sorted(_zones_looked_into(program, nodes)):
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

    def _steps_to(self, at: int) -> list[Step]:
        if at == START:
            return []
        samples = self._context.samples
        if not isinstance(self._program.nodes[at], ir.Head):
            samples = Samples(_with_head(self._program, at))
            samples.extend_to(_PAUSES)
        steps = samples.steps_to(at)
        return steps[:: len(steps) // _POSITIONS + 1]


def zones_read(tests: Iterable[Expr]) -> set[int]:
    """Those that they count, look into, or look for a card in."""
    terms = subexpressions(tests)
    zones = [e.args[0] for e in terms if e.op in (Op.SIZE, Op.AT, *FOLDS) and e.args[0].is_zone]
    zones += (e.args[1] for e in terms if e.op is Op.EQ and e.args[0].op is Op.ZONE_OF)
    return {number for zone in zones for number in zone.values}


def _zones_looked_into(program: ir.Program, nodes: Iterable[int]) -> set[int]:
    own = [program.nodes[at] for at in nodes]
    terms = subexpressions(e for node in own for e in graph.expressions(node))
    zones = [e.args[0] for e in terms if e.op in (Op.AT, *FOLDS) and e.args[0].is_zone]
    zones += (node.cards.binder.source for node in own if isinstance(node, ir.MoveAll))
    return {number for zone in zones for number in zone.values if number != DECK}


def _with_head(program: ir.Program, at: int) -> ir.Program:
    """The same games, which pause before that node."""
    nodes = [graph.retarget(node, lambda target: target + (target > at)) for node in program.nodes]
    nodes.insert(at, ir.Head(nodes[at].span, at + 1, ()))
    return replace(program, nodes=tuple(nodes))
