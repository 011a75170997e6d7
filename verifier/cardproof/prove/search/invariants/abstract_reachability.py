"""Abstract reachability: lists every state of a small slice of the model. The list is the invariant.

The slice is the gauge's cone of influence, less the quantities whose next value cannot be told. From the
start, each transition is applied to the states found, with every value of its small unknowns and both
outcomes of each test that reads outside the slice, until a fixpoint. That set includes the start and is
closed under an over-approximation of the transitions, so it is inductive. It becomes a decision diagram.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import prod

import numpy as np

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.model import Visit
from cardproof.prove.kernel.paths import START
from cardproof.prove.search.context import Context
from cardproof.prove.search.vectorized import Array, evaluate, leaves
from cardproof.prove.trace import log

# A longer list is too much for the solver to check.
_MOST_POSITIONS = 30_000
# Each state is stepped with every combination of a transition's unknowns.
_MOST_CHOICES = 4_096
# An unknown with a wider range than a hand's size is not gone through.
_MOST_VALUES = 17
# In operations on array elements, about a second; and what a call to numpy costs in that measure.
_MOST_WORK, _CALL_WORK = 400_000_000, 2_000
# Rows worked out at once, which bounds the memory.
_BATCH = 20_000


@dataclass
class _Way:
    """From one head to another: `condition` and `after` in terms of the tracked quantities and `choices`."""

    target: int
    condition: Expr
    after: list[Expr]
    choices: list[Expr]
    size: int


def reachable_states(context: Context, gauge: int) -> dict[int, tuple[Expr, ...]] | None:
    """An invariant for each head, or None if the slice that the gauge depends on is too large."""
    explorer = _Explorer(context)
    if explorer.choose_slice(gauge) and explorer.explore():
        return explorer.invariant()
    log.info("    gave up: the claim depends on no slice that is small enough to list")
    return None


class _Explorer:
    def __init__(self, context: Context) -> None:
        self._context, self._model = context, context.model
        program = context.program
        reads = [b.load(b.const(number), slot.low, slot.high) for number, slot in enumerate(program.slots)]
        reads = [e for e, slot in zip(reads, program.slots, strict=True) if slot.type.name != "card"]
        reads += [b.size(b.const(zone), program.cards) for zone in range(len(program.zones))]
        # Each quantity that can be tracked, by its unknown in the model.
        self._quantity = {self._model.anywhere.value(e): e for e in reads if not e.is_const}
        self._tracked: dict[int, dict[Expr, None]] = defaultdict(dict)
        self._found: dict[int, set[tuple[int, ...]]] = defaultdict(set)
        self._is_vague: dict[Expr, bool] = {}

    def _vague(self, term: Expr) -> bool:
        """Whether it depends on an unknown with too many values to go through, other than by a comparison."""
        if term not in self._is_vague:
            if term.op is Op.UNKNOWN:
                is_about_a_card = bool(term.args) or term in self._model.room.facts.is_card
                is_vague = term not in self._quantity and term.high - term.low >= (
                    2 if is_about_a_card else _MOST_VALUES
                )
            else:
                is_vague = not term.is_truth and any(map(self._vague, term.args))
            self._is_vague[term] = is_vague
        return self._is_vague[term]

    def _is_choice(self, e: Expr) -> bool:
        """What the search tries every value of: small unknowns, and tests on vague ones."""
        if e.op is Op.UNKNOWN:
            return e not in self._quantity
        return e.is_truth and any(map(self._vague, e.args))

    def _inputs(self, terms: list[Expr]) -> list[Expr]:
        return leaves(terms, lambda e: e in self._quantity or self._is_choice(e))

    def choose_slice(self, gauge: int) -> bool:
        """Tracks what the gauge reads, what decides the way to it, and whatever those are worked out from."""
        model, nodes = self._model, self._context.program.nodes
        is_growing = True
        while is_growing:
            before = sum(map(len, self._tracked.values()))
            for source in model.sources[1:]:
                stretch, terms = model.stretch(source), []
                for at, visit in stretch.visits.items():
                    if isinstance(probe := nodes[at], ir.Probe) and probe.gauge == gauge:
                        terms += [visit.state.value(probe.value), _forks(visit)]
                for head, visit in stretch.arrivals.items():
                    terms += [
                        _forks(visit),
                        *(visit.state.value(self._quantity[u]) for u in self._tracked[head]),
                    ]
                inputs = self._inputs([term for term in terms if not self._vague(term)])
                self._tracked[source].update((u, None) for u in inputs if u in self._quantity)
            is_growing = sum(map(len, self._tracked.values())) > before
        self._drop_vague()
        return any(self._tracked.values())

    def _drop_vague(self) -> None:
        """A quantity whose next value cannot be told is not tracked, and is vague from then on."""
        while vague := [
            unknown
            for source in self._model.sources
            for head, visit in self._model.stretch(source).arrivals.items()
            for unknown in self._tracked[head]
            if self._vague(visit.state.value(self._quantity[unknown]))
        ]:
            for unknown in vague:
                self._quantity.pop(unknown, None)
                for tracked in self._tracked.values():
                    tracked.pop(unknown, None)
            self._is_vague.clear()

    def _way(self, source: int, head: int, visit: Visit) -> _Way:
        after = [visit.state.value(self._quantity[unknown]) for unknown in self._tracked[head]]
        inputs = self._inputs([_forks(visit), *after])
        known = {*inputs, *self._tracked[source]}
        condition = b.and_(_forks(visit), self._loosened(visit.condition, known, True, {}))
        choices = [e for e in inputs if e not in self._tracked[source]]
        return _Way(head, condition, after, choices, len(subexpressions([condition, *after])))

    def _loosened(
        self, test: Expr, known: set[Expr], hoped: bool, done: dict[tuple[Expr, bool], Expr]
    ) -> Expr:
        """The test, with each part that needs more than is `known` taken to come out as hoped."""
        if (test, hoped) not in done:
            if test.op in (Op.AND, Op.OR, Op.NOT):
                inner = hoped != (test.op is Op.NOT)
                done[test, hoped] = b.rebuild(
                    test, [self._loosened(arg, known, inner, done) for arg in test.args]
                )
            else:
                done[test, hoped] = test if known.issuperset(self._inputs([test])) else b.const(hoped)
        return done[test, hoped]

    def explore(self) -> bool:
        model = self._model
        ways = {s: [self._way(s, *item) for item in model.stretch(s).arrivals.items()] for s in model.sources}
        if any(
            prod(e.high - e.low + 1 for e in way.choices) > _MOST_CHOICES
            for found in ways.values()
            for way in found
        ):
            return False
        pending: dict[int, list[tuple[int, ...]]] = {START: [()]}
        work = 0
        while pending:
            source = min(pending)
            positions = np.array(pending.pop(source), np.int64)
            for way in ways[source]:
                self._context.check_time()
                options = np.array(list(np.ndindex(*(len(e.values) for e in way.choices))), np.int64)
                work += (len(positions) * len(options) + _CALL_WORK) * way.size
                if work > _MOST_WORK or sum(map(len, self._found.values())) > _MOST_POSITIONS:
                    return False
                for batch in np.array_split(positions, 1 + len(positions) * len(options) // _BATCH):
                    if fresh := self._follow(source, way, batch, options) - self._found[way.target]:
                        self._found[way.target] |= fresh
                        pending.setdefault(way.target, []).extend(fresh)
        return True

    def _follow(self, source: int, way: _Way, positions: Array, options: Array) -> set[tuple[int, ...]]:
        known = {u: np.repeat(positions[:, i], len(options)) for i, u in enumerate(self._tracked[source])}
        known |= {e: np.tile(options[:, i] + int(e.low), len(positions)) for i, e in enumerate(way.choices)}
        count = len(positions) * len(options)
        columns = [np.broadcast_to(evaluate(e, known), count) for e in (way.condition, *way.after)]
        rows = np.stack(columns, axis=1)
        return set(map(tuple, rows[rows[:, 0] != 0, 1:].tolist()))

    def invariant(self) -> dict[int, tuple[Expr, ...]]:
        return {
            head: (
                _diagram(
                    [self._quantity[unknown] for unknown in self._tracked[head]], sorted(self._found[head])
                ),
            )
            for head in self._model.sources[1:]
        }


def _forks(visit: Visit) -> Expr:
    return b.and_(*(turn.fork for turn in visit.path))


def _diagram(quantities: list[Expr], positions: list[tuple[int, ...]]) -> Expr:
    """A decision diagram: equal expressions are one object, so equal branches are shared by themselves."""
    if not quantities or not positions:
        return b.const(bool(positions))
    rests: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    for position in positions:
        rests[position[0]].append(position[1:])
    values: dict[Expr, list[Expr]] = defaultdict(list)
    for value, rest in rests.items():
        values[_diagram(quantities[1:], rest)].append(b.equal(quantities[0], b.const(value)))
    return b.or_(*(b.and_(b.or_(*tests), rest) for rest, tests in values.items()))
