"""Bounded model checking: asks the solver for a short game, which finds hands too rare for random play.

Paths from the deal are unrolled breadth first, a stretch at a time, with the place of every card. A model of
the path and the violation gives the shuffles and moves. The encoding over-approximates, so that is a game
only once it has been replayed; and since few paths are tried, finding none proves nothing.
"""

from dataclasses import dataclass

from cardproof.engine.machine import Move
from cardproof.engine.record import Record, record_of
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import START, Model, Stretch
from cardproof.prove.kernel.invariants_and_rankings import Limit, within
from cardproof.prove.search.context import Context
from cardproof.prove.search.incremental_solver import IncrementalSolver
from cardproof.prove.trace import log

# Paths multiply at each head, and annealing is better at long games.
_MOST_STRETCHES = 8
# A shuffle takes a test for each card and place.
_MOST_CARDS = 64
# In Z3's measure of work: a few seconds for each path.
_EFFORT = 10_000_000


@dataclass
class _Shuffle:
    happens: Expr
    is_in_pile: list[Expr]
    places: list[Expr]


def short_game(context: Context, limit: Limit) -> Record | None:
    """A game of a few stretches that, by the card model, takes the gauge beyond the limit."""
    program = context.program
    if program.cards > _MOST_CARDS:
        log.info("    gave up: the pack has over %d cards", _MOST_CARDS)
        return None
    model = Model(program)
    pending = [[model.stretch(START)]]
    for _ in range(_MOST_STRETCHES):
        if not pending:
            break
        context.check_time()
        way = pending.pop(0)
        last = way[-1]
        failures = [
            b.and_(visit.condition, b.not_(visit.state.value(within(limit, probe))))
            for at, visit in last.visits.items()
            if isinstance(probe := program.nodes[at], ir.Probe) and probe.gauge == limit.gauge
        ]
        if failures and (record := _solve(model, way, b.or_(*failures))):
            return record
        pending += [[*way, model.explore(head, visit)] for head, visit in reversed(last.arrivals.items())]
    return None


def _solve(model: Model, way: list[Stretch], goal: Expr) -> Record | None:
    shuffles = [shuffle for stretch in way for shuffle in _shuffles(model, stretch)]
    moves = [move for stretch in way for move in stretch.moves]
    solver = IncrementalSolver(model.room.facts, Detail.CARDS, [goal])
    for shuffle in shuffles:
        _make_it_an_order(solver, shuffle)
    asked = [[s.happens, *s.is_in_pile, *s.places] for s in shuffles]
    asked += [[visit.condition, *arguments] for _, _, visit, arguments in moves]
    terms = [term for group in asked for term in group]
    solver.introduce(terms)
    values = solver.values(terms) if solver.check([], _EFFORT) == "sat" else None
    if values is None:
        return None
    remaining = iter(values)
    answers = [[next(remaining) for _ in group] for group in asked]
    cards = model.program.cards
    orders = [
        tuple(sorted((card for card in range(cards) if found[1 + card]), key=found[1 + cards :].__getitem__))
        for found in answers[: len(shuffles)]
        if found[0]
    ]
    made: list[tuple[int, Move]] = [
        (at, (offer, tuple(found[1:])))
        for (at, offer, _, _), found in zip(moves, answers[len(shuffles) :], strict=True)
        if found[0]
    ]
    return record_of(model.program, orders, made)


def _shuffles(model: Model, stretch: Stretch) -> list[_Shuffle]:
    found, pack = [], model.room.facts.pack
    for at, visit in stretch.visits.items():
        if isinstance(node := model.program.nodes[at], ir.Shuffle):
            placement, zone = model.after(node, visit.state).placement, visit.state.value(node.zone)
            found.append(
                _Shuffle(
                    visit.condition, [placement.holds(zone, c) for c in pack], [*map(placement.place, pack)]
                )
            )
    return found


def _make_it_an_order(solver: IncrementalSolver, shuffle: _Shuffle) -> None:
    """As a grid of tests, since a solver takes long over many numbers that must all differ."""
    grid = [
        [b.and_(is_there, b.equal(place, b.const(number))) for number in range(len(shuffle.places))]
        for is_there, place in zip(shuffle.is_in_pile, shuffle.places, strict=True)
    ]
    solver.assume([b.implies(x, b.or_(*row)) for x, row in zip(shuffle.is_in_pile, grid, strict=True)])
    for column in zip(*grid, strict=True):
        solver.allow_only_one(column)
