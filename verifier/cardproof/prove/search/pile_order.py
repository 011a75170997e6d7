"""Invariants about the order of piles, by Houdini (Flanagan and Leino, "Houdini, an annotation assistant").

The candidates compare any card with any card under it, in the piles that a claim reads. Those that a sampled
position breaks go first. Then each that some path fails to keep is dropped, until all that are left keep each
other. No invariant made of the candidates is stronger.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit, probe_tests
from cardproof.prove.kernel.pairs.lemmas import Query, demands, paths_to, two_cards
from cardproof.prove.kernel.solver import Solver
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.trace import log

# So many positions at each head rule out nearly all that are false.
_SAMPLES = 60

Pairs = dict[int, tuple[Expr, ...]]


def piles_read(program: ir.Program, goal: Limit) -> list[range]:
    """Each family of piles that the goal asks about."""
    parts = subexpressions(probe_tests(program, goal))
    sources = [e.args[0] for e in parts if e.op in (Op.SIZE, Op.AT, Op.SUM, Op.BEST) and e.args[0].is_zone]
    zones = (program.zones[number] for source in sources for number in source.values)
    families = dict.fromkeys(zone.family for zone in zones if zone.ordered)
    members = ([n for n, zone in enumerate(program.zones) if zone.family == family] for family in families)
    return [range(numbers[0], numbers[-1] + 1) for numbers in members]


def looks_inside_piles(program: ir.Program, goal: Limit) -> bool:
    """Whether it goes through a pile's cards or places, and does not just ask for its size or its top."""
    parts = subexpressions(probe_tests(program, goal))
    sources = (e.args[0] for e in parts if e.op is Op.SUM or (e.op is Op.AT and not e.args[1].is_const))
    return any(source.is_zone and program.zones[int(source.low)].ordered for source in sources)


def looks_ordered(context: Context, goal: Limit) -> bool:
    """Whether some pile of the goal is in order in every sample, and has had two cards to show it."""
    program = context.program
    positions = [position for head in graph.heads(program) for position in _positions(context, head)]
    for piles in piles_read(program, goal):
        for guard in _guards(program):
            is_tried = not _always(program, positions, piles, b.not_(guard))
            if is_tried and any(
                _always(program, positions, piles, b.implies(guard, r)) for r in _orders(program)
            ):
                return True
    return False


def prove_order(context: Context, goal: Limit) -> Lemma | None:
    program = context.program
    pairs = {head: tuple(_candidates(context, goal, head)) for head in graph.heads(program)}
    try:
        _keep_inductive(context, pairs)
        for path, test in demands(program, [goal]):
            if _broken(context, Query(program, pairs, path, [test])):
                log.info(
                    "    the order of the piles does not give it at line %d",
                    program.nodes[path.end].span.line,
                )
                return None
    except ValueError as cause:
        log.info("    gave up: %s", cause)
        return None
    return Lemma(Detail.FACES, {}, (goal,), Method.PILE_ORDER, pairs=pairs)


def _keep_inductive(context: Context, pairs: Pairs) -> None:
    paths = paths_to(context.program, set(pairs))
    pending = dict.fromkeys(paths)
    while pending:
        path = next(iter(pending))
        wanted = pairs[path.end]
        if wanted and (broken := _broken(context, Query(context.program, pairs, path, wanted))):
            pairs[path.end] = tuple(kept for index, kept in enumerate(wanted) if index not in broken)
            pending.update(dict.fromkeys(other for other in paths if other.source == path.end))
        else:
            del pending[path]


def _broken(context: Context, query: Query) -> set[int]:
    """Some of those wanted that can be false, by their indices; none if all must hold."""
    context.check_time()
    solver = Solver(seconds=context.seconds_left)
    solver.tell(query.text)
    answer = solver.check()
    if answer == "unknown":
        context.check_time()
        raise ValueError("a query was too hard")
    values = solver.values(query.outcomes) if answer == "sat" else []
    return {index for index, holds in enumerate(values) if not holds}


def _candidates(context: Context, goal: Limit, head: int) -> Iterator[Expr]:
    program, positions = context.program, _positions(context, head)
    upper, lower = two_cards(program)
    zone, other_zone = (b.zone_of(card, len(program.zones)) for card in (upper, lower))
    marks = [(mark(upper), mark(lower)) for mark in _marks(program)]
    for is_marked, _ in marks:
        anywhere = b.exists(b.WHOLE_DECK, upper, is_marked, program.cards)
        if not any(position.evaluate(anywhere)[0] for position in positions):
            yield b.not_(is_marked)
    suits = [-1 if face.suit is None else face.suit for face in program.setup.pack.faces]
    comparisons = [*_orders(program), b.equal(b.table(suits, upper), b.table(suits, lower))]
    relations = [b.implies(guard, comparison) for guard in _guards(program) for comparison in comparisons]
    relations += [b.implies(*both) for pair in marks for both in (pair, pair[::-1])]
    for piles in piles_read(program, goal):
        is_in_one = b.and_(b.equal(zone, other_zone), b.between(b.const(piles[0]), zone, b.const(piles[-1])))
        for relation in relations:
            if _always(program, positions, piles, relation):
                yield b.implies(b.and_(is_in_one, _is_above(program)), relation)


def _positions(context: Context, head: int) -> list[Machine]:
    steps = context.samples.steps_to(head)
    return [step.after for step in islice(steps, 0, None, len(steps) // _SAMPLES + 1)]


def _marks(program: ir.Program) -> Iterator[Callable[[Expr], Expr]]:
    """Each variable that is true or false for each card, as a function of the card."""
    for first, slot in enumerate(program.slots):
        if slot.card == 0 and slot.role == "variable" and slot.type.name == "bool":
            yield partial(_mark_of, first)


def _mark_of(first: int, card: Expr) -> Expr:
    return b.load(b.add(card, b.const(first)), 0, 1)


def _guards(program: ir.Program) -> list[Expr]:
    upper, lower = two_cards(program)
    return [b.TRUE, *(b.and_(mark(upper), mark(lower)) for mark in _marks(program))]


def _orders(program: ir.Program) -> list[Expr]:
    upper, lower = (b.table(program.setup.pack.orders, card) for card in two_cards(program))
    return [compare(*pair) for compare in (b.less, b.at_most) for pair in ((upper, lower), (lower, upper))]


def _is_above(program: ir.Program) -> Expr:
    return b.less(*(b.position(card, program.cards) for card in two_cards(program)))


def _always(program: ir.Program, positions: list[Machine], piles: range, relation: Expr) -> bool:
    (upper, lower), cards = two_cards(program), program.cards
    is_broken = b.and_(_is_above(program), b.not_(relation))
    somewhere = b.or_(
        *(b.exists(z, upper, b.exists(z, lower, is_broken, cards), cards) for z in map(b.const, piles))
    )
    return not any(position.evaluate(somewhere)[0] for position in positions)
