"""The check of a lemma with `pairs`: at each head, conditions that hold whichever two cards they are about.

Each path from a head to the next, or to a goal, is a query of its own. The conditions are assumed for the
cards that the path names, and are shown for two new ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.folds import allowed
from cardproof.prove.kernel.abstraction.facts import Detail, Facts
from cardproof.prove.kernel.abstraction.smtlib import Script
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Invariant, Lemma, Limit, assertions_of
from cardproof.prove.kernel.pairs.positions import Position, Theory, anywhere, opening
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.solver import MOST_EFFORT, Solver

# From one head. Each path costs a query.
_MOST_PATHS = 400

# Each node on the way, with which of its successors is taken.
Steps = tuple[tuple[int, int], ...]


def two_cards(program: ir.Program) -> tuple[Expr, Expr]:
    """The items that a condition on pairs may have free. They may be one and the same card."""
    return b.bound(-1, 0, program.cards - 1), b.bound(-2, 0, program.cards - 1)


@dataclass(frozen=True)
class Path:
    source: int
    steps: Steps
    end: int


def paths_to(program: ir.Program, ends: set[int]) -> list[Path]:
    """Every way from the start or a head to one of these nodes that passes no other head."""
    nodes, found = program.nodes, list[Path]()

    @cache
    def leads_on(at: int) -> bool:
        is_head = isinstance(nodes[at], ir.Head)
        return at in ends or (not is_head and any(map(leads_on, graph.successors(nodes[at]))))

    for at in reversed(range(len(nodes))):
        leads_on(at)
    for source in (START, *graph.heads(program)):
        earlier = len(found)
        pending: list[tuple[int, Steps]] = [
            (0 if source == START else graph.successors(nodes[source])[0], ())
        ]
        while pending:
            at, steps = pending.pop()
            if at in ends:
                found.append(Path(source, steps, at))
            if len(found) - earlier > _MOST_PATHS:
                raise ValueError("there are too many paths")
            if not isinstance(nodes[at], ir.Head):
                ways = enumerate(graph.successors(nodes[at]))
                pending += [(to, (*steps, (at, way))) for way, to in ways if leads_on(to)]
    return found


class Query:
    """Whether, from a position in which the `pairs` hold, the path can end with something `wanted` false."""

    def __init__(self, program: ir.Program, pairs: Invariant, path: Path, wanted: Sequence[Expr]) -> None:
        theory, items = Theory(program), two_cards(program)
        position = start = opening(theory) if path.source == START else anywhere(theory)
        # They are shown only at heads.
        given = () if path.source == START else pairs.get(path.source, ())

        def assumed(one: Expr, other: Expr) -> Expr:
            named = dict(zip(items, (one, other), strict=True))
            return b.and_(*(start.value(condition, named) for condition in given))

        theory.of_each.append(lambda card: assumed(card, card))
        theory.of_each_two.append(assumed)
        for at, way in path.steps:
            position = _follow(position, program.nodes[at], way)
        # Only the counts in the goal are worth two more cards.
        theory.counts.clear()
        any_two = {item: theory.card() for item in items if any(item in e.free for e in wanted)}
        terms = [position.value(condition, any_two) for condition in wanted]
        theory.pigeonhole(theory.counts[:])
        asserted = [*theory.instances(), b.not_(b.and_(*terms))]
        script = Script(Facts(program.cards), Detail.CARDS)
        script.introduce([*asserted, *terms], is_goal=True)
        for term in dict.fromkeys(asserted):
            script.command(f"(assert {script.truth(term)})")
        self.text = script.take()
        # For each of those wanted, a term that is 1 or 0.
        self.outcomes = [script.number(term) for term in terms]


def _follow(position: Position, node: ir.Node, way: int) -> Position:
    theory, layout, value = position.theory, position.layout, position.value
    match node:
        case ir.Assign():
            return position.with_slots([(value(slot), partial(value, new)) for slot, new in node.changes])
        case ir.MoveCard():
            card, target = theory.as_card(value(node.card)), value(node.target)
            return position.with_layout(
                layout.after(partial(b.equal, card), lambda _: target, b.FALSE, node.under)
            )
        case ir.MoveAll():
            return _move_all(position, node)
        case ir.Deal():
            return _deal(position, node)
        case ir.Shuffle():
            pile = value(node.zone)
            shuffled = layout.after(
                lambda card: b.equal(layout.zone(card), pile), layout.zone, b.FALSE, False
            )
            return position.with_layout(shuffled)
        case ir.Branch():
            # Its successors are `then` and `otherwise`.
            theory.facts.append(value(node.condition) if way == 0 else b.not_(value(node.condition)))
            return position
        case ir.Choose():
            # A player may seem to be stuck who is not.
            return _choose(position, node.offers[way]) if way < len(node.offers) else position
        case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe() | ir.End() | ir.Fail():
            return position
        case _:
            assert_never(node)


def _move_all(position: Position, node: ir.MoveAll) -> Position:
    binder, target = node.cards.binder, position.value(node.target)

    @cache
    def moves(card: Expr) -> Expr:
        meets = position.value(node.cards.condition, {binder.item: card})
        return b.and_(position.contains(binder.source, card, {}), meets)

    keeps_order = position.theory.is_pile(position.value(binder.source)) if binder.source.is_zone else b.FALSE
    return position.with_layout(position.layout.after(moves, lambda _: target, keeps_order, node.under))


def _deal(position: Position, node: ir.Deal) -> Position:
    """Which card goes to which target is left open."""
    theory, layout = position.theory, position.layout
    source, count = position.value(node.source), position.value(node.count)
    targets = [(position.value(condition), position.value(zone)) for condition, zone in node.targets]
    dealt = b.add(*(b.ite(condition, count, b.ZERO) for condition, _ in targets))
    goes_to = theory.function("dealt", 0, len(theory.program.zones) - 1)

    def moves(card: Expr) -> Expr:
        return b.and_(b.equal(layout.zone(card), source), b.less(layout.place(card), dealt))

    def goes_to_a_target(card: Expr) -> Expr:
        is_target = (b.and_(condition, b.equal(goes_to(card), zone)) for condition, zone in targets)
        return b.implies(moves(card), b.or_(*is_target))

    theory.of_each.append(goes_to_a_target)
    return position.with_layout(layout.after(moves, goes_to, b.TRUE, under=True))


def _choose(position: Position, offer: ir.Offer) -> Position:
    """A duty that binds only if able is left out, and so is all that is known of a group."""
    items: dict[Expr, Expr] = {}
    for binder in offer.binders:
        if not binder.item.is_group:
            items[binder.item] = position.some_item(binder.item, binder.source)
            position.theory.facts.append(position.contains(binder.source, items[binder.item], items))
    position.theory.facts.append(position.value(allowed(offer), items))
    return position.with_slots(
        [(b.const(a.slot), partial(position.value, a.value, items)) for a in offer.arguments]
    )


def demands(program: ir.Program, goals: Sequence[Limit | Assertion]) -> Iterator[tuple[Path, Expr]]:
    """What the goals demand at the end of each path."""
    for goal in goals:
        wanted = {at: test for at, test in assertions_of(program, goal).items() if test is not b.TRUE}
        for path in paths_to(program, set(wanted)):
            yield path, wanted[path.end]


def queries(program: ir.Program, lemma: Lemma) -> Iterator[tuple[int, Query]]:
    """Each with where it starts. The lemma holds if all are unsatisfiable. Raises ValueError if it cannot."""
    goals = [g for g in lemma.goals if isinstance(g, Assertion) or (isinstance(g, Limit) and not g.anywhere)]
    if lemma.pairs is None or lemma.window or any(lemma.invariant.values()) or len(goals) < len(lemma.goals):
        raise ValueError("it says more than pairs can show")
    heads = {head for head in graph.heads(program) if lemma.pairs.get(head)}
    for path in paths_to(program, heads):
        yield path.source, Query(program, lemma.pairs, path, lemma.pairs[path.end])
    for path, test in demands(program, goals):
        yield path.source, Query(program, lemma.pairs, path, [test])


def as_smtlib(program: ir.Program, lemma: Lemma) -> Iterator[tuple[str, str]]:
    """The queries that `is_valid` asks, each with where it starts from, for any solver to confirm."""
    for source, query in queries(program, lemma):
        origin = "the start" if source == START else f"line {program.nodes[source].span.line}"
        yield origin, f"{query.text}(check-sat)\n"


def is_valid(program: ir.Program, lemma: Lemma) -> bool:
    """It leans on no other lemma."""

    def is_impossible(query: Query) -> bool:
        solver = Solver()
        solver.tell(query.text)
        return solver.check(effort=MOST_EFFORT) == "unsat"

    try:
        return all(is_impossible(query) for _, query in queries(program, lemma))
    except ValueError:
        return False
