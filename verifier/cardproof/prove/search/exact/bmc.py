"""Bounded model checking from the deal, which finds hands and lines of play too rare for random games.

The game is unrolled in the exact encoding, ever deeper. A model gives the moves, and as much of each shuffle
as the rules look at; the rest of the order is filled in. The game is only a hint until it has been replayed.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from cardproof.engine.machine import Move
from cardproof.engine.record import Record, record_of
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.effort import Exhausted, limited
from cardproof.prove.kernel import exact_lemmas
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.exact.k_induction import Failure, Window
from cardproof.prove.kernel.exact.orders import Order
from cardproof.prove.kernel.exact_lemmas import Query
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma, Limit, assertions_of
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.exact.budgets import Budget
from cardproof.prove.search.exact.hypotheses import Hypotheses
from cardproof.prove.search.exact.windows import Windows
from cardproof.prove.trace import log

# Every loop is cut to so many laps in turn, before it gets those that it usually has.
_SHALLOW = (1, 3)


def games_beyond(context: Context, limit: Limit, budget: Budget) -> Iterator[Record]:
    """Games that, by the encoding, take the gauge beyond the limit."""
    return _games_against(context, (limit,), budget, is_shallow=False)


def games_through(context: Context, limit: Limit, model: Assignment, budget: Budget) -> Iterator[Record]:
    """The same, by way of the cards with which a window's model starts, which leaves little to find."""
    program, state = context.program, model.step.before.state
    places = (b.zone_of(b.const(card), len(program.zones)) for card in range(program.cards))
    lie_so = [b.equal(e, b.const(model[state.value(e)])) for e in places if model.bears_on(state.value(e))]
    waypoint = Assertion(model.step.source, b.not_(b.and_(*lie_so)))
    return _games_against(context, (limit,), budget, False, waypoint) if lie_so else iter(())


def openings(context: Context, gauge: int, budget: Budget) -> Iterator[Record]:
    """Starts of games that meet the parts of the claim's `where` that no sampled game has met.

    A question about a rare hand is often easy once the hand is dealt, while its whole play is beyond a
    solver.
    """
    probes = (node for node in context.program.nodes if isinstance(node, ir.Probe) and node.gauge == gauge)
    parts = [
        *dict.fromkeys(part for probe in probes for part in b.conjuncts(probe.when) if not part.is_const)
    ]
    heads, hold = context.exact.shape.loop_ends, Hypotheses(context).hold
    sampled = [head for head in heads if context.samples.steps_to(head)]
    rare = [part for part in parts if all(hold(head, [b.not_(part)]) for head in sampled)]
    goals = tuple(Assertion(head, b.not_(b.and_(*rare))) for head in heads)
    return _games_against(context, goals, budget, is_shallow=True) if rare and sampled else iter(())


def _games_against(
    context: Context,
    goals: tuple[Limit | Assertion, ...],
    budget: Budget,
    is_shallow: bool,
    waypoint: Assertion | None = None,
) -> Iterator[Record]:
    """They break one of the goals, and the `waypoint` too."""
    windows = Windows(context)
    probes = [at for goal in goals for at in assertions_of(context.program, goal)]
    depths = _deepening(context, windows.from_cuts(frozenset(), probes))
    for window in islice(depths, len(_SHALLOW) if is_shallow else None):
        context.check_time()
        if windows.events(window, probes) > budget.events:
            return
        try:
            with limited(budget.writing):
                lemma = Lemma(Detail.SIZES, {}, (*goals, waypoint) if waypoint else goals, window=window)
                step = next(exact_lemmas.steps(context.exact, [], lemma), None)
                failures = [failure for failure in step.failures if failure.assertion] if step else []
                failures = _by_way_of(waypoint, failures) if waypoint else failures
                if not (step and failures):
                    continue
                query = Query(replace(step, failures=failures))
        except Exhausted:
            return
        answer = query.check(budget.solving, context.seconds_left)
        log.info("    with laps of %s: %s", sorted(window.laps.values()), answer)
        if answer == "unknown":
            return
        if answer == "sat":
            yield _record(context.program, Assignment(query))


def _by_way_of(waypoint: Assertion, failures: list[Failure]) -> list[Failure]:
    passes = b.or_(*(f.condition for f in failures if f.assertion is waypoint.condition))
    others = (f for f in failures if f.assertion is not waypoint.condition)
    return [] if passes is b.FALSE else [replace(f, condition=b.and_(passes, f.condition)) for f in others]


def _deepening(context: Context, usual: Window) -> Iterator[Window]:
    """A loop that shuffles is a match of many deals, and one deal is as much as a solver can take."""
    nodes, ends = context.program.nodes, context.exact.shape.loop_ends
    matches = {
        head for head in usual.laps if any(isinstance(n, ir.Shuffle) for n in nodes[head : ends[head]])
    }
    one_deal = {head: 1 if head in matches else laps for head, laps in usual.laps.items()}
    shallow = ({head: min(laps, most) for head, laps in one_deal.items()} for most in _SHALLOW)
    longer = {head: laps if head in matches else 2 * laps for head, laps in one_deal.items()}
    for laps in dict.fromkeys(tuple(laps.items()) for laps in (*shallow, one_deal, longer, usual.laps)):
        yield replace(usual, laps=dict(laps))


def _record(program: ir.Program, model: Assignment) -> Record:
    (run,) = model.step.runs
    orders = [_completed(order(), model) for happens, order in run.shuffles if model[happens]]
    made: list[tuple[int, Move]] = [
        (at, (offer, tuple(model[argument] for argument in arguments)))
        for at, offer, is_taken, arguments in run.moves
        if model[is_taken]
    ]
    return record_of(program, orders, made)


def _completed(order: Order, model: Assignment) -> tuple[int, ...]:
    """An order of the whole pile that agrees with what the model says of it."""
    left = [card for card, is_here in enumerate(order.column) if model[is_here]]
    places, placed = range(len(left)), dict[int, int]()

    def put(place: int, card: int) -> None:
        if card in left and place in places and place not in placed:
            placed[place] = card
            left.remove(card)

    for seen in order.observations:
        if model.bears_on(seen.card) and model.bears_on(seen.place) and model[seen.is_valid]:
            put(model[seen.place], model[seen.card])
    for share in (share for share in order.shares if model[share.reached]):
        cards = [card for card in left if model[share.cards[card]]]
        free = [place for place in places if place not in placed and model[share.covers(b.const(place))]]
        for place, card in zip(free, cards, strict=False):
            put(place, card)
    return tuple(placed[place] if place in placed else left.pop() for place in places)
