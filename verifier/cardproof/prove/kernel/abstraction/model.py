"""The model of a program: for each loop head, what one stretch of play from there can do.

It keeps every path. What it forgets about the cards becomes a free choice, so each real game is one
of its games. A stuck player or a failed rule is a path to a `Fail` node, never an assumption.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import chosen_together
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.ir.folds import exists_over
from cardproof.prove.kernel.abstraction import placements
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.folds import Fold
from cardproof.prove.kernel.abstraction.state import State

# In place of a head: the start of the game.
START = -1
# Facts about pairs of cards are stated for the sets of a choice only if they have so few cards in all.
_MOST_FOLLOWED = 6
# A local and the value that it is taken to have, or None outside any case.
Case = tuple[Expr, Expr] | None


@dataclass(frozen=True)
class Turn:
    """One condition on a path. `fork` is the part of it that tells this path from others that rejoin it."""

    condition: Expr
    fork: Expr


@dataclass(frozen=True)
class Visit:
    """Play reaches a node, in `state`, exactly if `condition` holds."""

    path: tuple[Turn, ...]
    state: State

    @property
    def condition(self) -> Expr:
        return b.and_(*(turn.condition for turn in self.path))

    def then(self, condition: Expr, is_fork: bool) -> Visit:
        return Visit((*self.path, Turn(condition, condition if is_fork else b.TRUE)), self.state)


@dataclass
class Stretch:
    """Play from one head up to the next. `visits` has the probes and shuffles on the way.

    `moves` has, for each offer, when it is taken and with what."""

    before: State
    visits: dict[int, Visit] = field(default_factory=dict)
    arrivals: dict[int, Visit] = field(default_factory=dict)
    moves: list[tuple[int, int, Visit, list[Expr]]] = field(default_factory=list)


class Model:
    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.room = room = placements.Room(program)
        self.sources = [START, *graph.heads(program)]
        constants = dataflow.constant_slots(program)
        self.constant_slots = {head: dict(sorted(constants[head])) for head in graph.heads(program)}
        self.empty_zones = dataflow.empty_zones(program)
        self._ways_in = graph.predecessor_counts(program.nodes)
        self.stretch, self.after = cache(self._stretch), cache(self._after)
        unknowns = [
            b.unknown(f"slot{number}", slot.low, slot.high) for number, slot in enumerate(program.slots)
        ]
        room.facts.is_card.update(
            u for u, slot in zip(unknowns, program.slots, strict=True) if slot.type.name == "card"
        )
        self.anywhere = State([_just(unknown) for unknown in unknowns], placements.AnyPlacement(room))
        initial = [_just(b.const(slot.initial)) for slot in program.slots]
        self._opening = State(initial, placements.Unopened(room, program.start_zone))

    def _stretch(self, source: int) -> Stretch:
        if source == START:
            return self.explore(source, Visit((), self._opening))
        fixed = {slot: _just(b.const(value)) for slot, value in self.constant_slots[source].items()}
        placement, empty = self.anywhere.placement, self.empty_zones[source]
        are_empty = b.and_(*(b.at_most(placement.size(b.const(zone)), b.ZERO) for zone in sorted(empty)))
        state = self.anywhere.with_slots(fixed).with_placement(placements.WithEmptyZones(placement, empty))
        known = b.and_(are_empty, state.value(self._loop_test(source)))
        return self.explore(source, Visit((), state).then(known, False))

    def _loop_test(self, head: int) -> Expr:
        """What has just been found true, however play comes to the head."""
        ways_in = (node for node in self.program.nodes if head in graph.successors(node))
        tests = [
            node.condition if isinstance(node, ir.Branch) and node.otherwise != head else b.TRUE
            for node in ways_in
        ]
        return b.or_(*tests) if head != 0 else b.TRUE

    def explore(self, source: int, start: Visit) -> Stretch:
        nodes, stretch = self.program.nodes, Stretch(start.state)
        first = 0 if source == START else graph.successors(nodes[source])[0]
        rounds = self._rounds_of_turns(first)
        # The ways into each node, kept apart by the case of the round under way.
        incoming: dict[int, dict[Case, list[Visit]]] = defaultdict(lambda: defaultdict(list))
        arriving: dict[int, list[Visit]] = defaultdict(list)

        def reach(at: int, case: Case, visit: Visit) -> None:
            if not visit.path or visit.path[-1].condition is not b.FALSE:
                (arriving[at] if isinstance(nodes[at], ir.Head) else incoming[at][case]).append(visit)

        reach(first, None, start)
        while incoming:
            # Successors other than heads come later in the list, so every way here is known by now.
            at = min(incoming)
            cases = _in_cases(incoming.pop(at), next((slot for slot, span in rounds if at in span), None))
            if isinstance(nodes[at], ir.Probe | ir.Shuffle):
                stretch.visits[at] = join([*cases.values()])
            for case, visit in cases.items():
                for target, onward in self._follow(at, visit, stretch):
                    reach(target, case, onward)
        stretch.arrivals = {head: join(visits) for head, visits in sorted(arriving.items())}
        return stretch

    def _rounds_of_turns(self, first: int) -> list[tuple[Expr, range]]:
        """Each local that says who starts a round of turns, with the nodes of that round.

        Taking each starter as a case of its own changes nothing that the model allows, but it names
        every hand outright, which is far easier on a solver.
        """
        nodes, slots = self.program.nodes, self.program.slots
        ahead = graph.reachable(
            [first], lambda at: () if isinstance(nodes[at], ir.Head) else graph.successors(nodes[at])
        )
        uses: dict[Expr, list[int]] = defaultdict(list)
        turns: dict[Expr, set[Expr]] = defaultdict(set)
        for at in sorted(ahead):
            for e in subexpressions(graph.expressions(nodes[at])):
                if e.op is Op.LOAD and e.args[0].is_const and slots[e.args[0].data].role == "local":
                    uses[e].append(at)
            if isinstance(node := nodes[at], ir.Choose):
                turns[node.player.args[0] if node.player.op is Op.TABLE else node.player].add(node.player)
        return [
            (starter, range(uses[starter][0], uses[starter][-1] + 1))
            for starter, players in turns.items()
            if len(players) > 1 and starter in uses and starter.high - starter.low < self.program.players
        ]

    def _follow(self, at: int, visit: Visit, stretch: Stretch) -> list[tuple[int, Visit]]:
        node = self.program.nodes[at]
        match node:
            case ir.Effect():
                return [(node.next, Visit(visit.path, self.after(node, visit.state)))]
            case ir.Branch():
                condition, is_fork = visit.state.value(node.condition), not self._fails(node.then)
                return [
                    (node.then, visit.then(condition, True)),
                    (node.otherwise, visit.then(b.not_(condition), is_fork)),
                ]
            case ir.Choose():
                return self._choose(at, node, visit, stretch)
            case ir.End() | ir.Fail():
                return []
            case _:
                assert_never(node)

    def _fails(self, at: int) -> bool:
        node = self.program.nodes[at]
        if self._ways_in[at] > 1:
            return False
        return self._fails(node.next) if isinstance(node, ir.Probe) else isinstance(node, ir.Fail)

    def _after(self, node: ir.AnyEffect, state: State) -> State:
        value, placement = state.value, state.placement
        match node:
            case ir.Assign():
                changes: dict[int, Callable[[], Expr]] = {}
                for slot, new in node.changes:
                    for number in slot.values:
                        self._check_fit(number, new)
                        old = changes.get(number, state.slots[number])
                        changes[number] = partial(_assigned, state, slot, number, new, old)
                return state.with_slots(changes)
            case ir.MoveCard():
                return state.with_placement(
                    placements.CardMoved(placement, value(node.card), value(node.target), node.under)
                )
            case ir.MoveAll():
                cards = self._selection(node.cards, state)
                return state.with_placement(
                    placements.CardsMoved(placement, cards, value(node.target), node.under)
                )
            case ir.Deal():
                targets = [(value(condition), value(zone)) for condition, zone in node.targets]
                return state.with_placement(
                    placements.Dealt(placement, value(node.source), value(node.count), targets)
                )
            case ir.Shuffle():
                return state.with_placement(placements.Shuffled(placement, value(node.zone)))
            case ir.Show() | ir.Mark() | ir.Head() | ir.Probe():
                return state
            case _:
                assert_never(node)

    def _check_fit(self, slot: int, value: Expr) -> None:
        """The model takes each slot's bounds for granted."""
        about = self.program.slots[slot]
        if value.low < about.low or value.high > about.high:
            raise AssertionError(f"{about.name} may be given a value outside its bounds")

    def _selection(self, cards: ir.Cards, state: State) -> placements.Selection:
        item, condition = cards.binder.item, cards.condition

        def amount(weights: placements.Weights, zone: int) -> Expr:
            if condition is b.TRUE:
                return state.placement.amount(weights, zone)
            body = placements.only_if(condition, b.table(weights, item))
            return Fold(state, b.const(zone), item, {}).total(body)

        source = state.value(cards.binder.source)
        return placements.Selection(
            source, condition is b.TRUE, amount, lambda card: state.value(condition, {item: card})
        )

    def _choose(self, at: int, node: ir.Choose, visit: Visit, stretch: Stretch) -> list[tuple[int, Visit]]:
        state = visit.state
        onward = [(node.stuck, visit.then(b.not_(self._can_move(node, state)), True))]
        taken = self.room.facts.fresh("offer", 0, max(len(node.offers) - 1, 0))
        in_sets = sum(len(offer.binders) for offer in node.offers if len(offer.binders) > 1)
        for index, offer in enumerate(node.offers):
            for argument in offer.arguments:
                self._check_fit(argument.slot, argument.value)
            is_legal, items = self._some_move(offer, state, in_sets <= _MOST_FOLLOWED)
            arguments = [state.value(argument.value, items) for argument in offer.arguments]
            chosen = visit.then(b.equal(taken, b.const(index)), True)
            chosen = chosen.then(is_legal, False) if chosen.path[-1].condition is not b.FALSE else chosen
            stretch.moves.append((at, index, chosen, arguments))
            stored = {
                argument.slot: _just(term) for argument, term in zip(offer.arguments, arguments, strict=True)
            }
            onward.append((offer.next, Visit(chosen.path, state.with_slots(stored))))
        return onward

    def _can_move(self, node: ir.Choose, state: State) -> Expr:
        """An offer that is always open, as in `may`, spares the work of asking about the others."""
        if any(not offer.binders and _allowed(offer) is b.TRUE for offer in node.offers):
            return b.TRUE
        return b.or_(*(state.value(self._has_move(offer)) for offer in node.offers))

    def _has_move(self, offer: ir.Offer) -> Expr:
        """If-able duties never take away the last move, so they play no part."""
        return exists_over(offer.binders, _allowed(offer), self.room.cards)

    def _some_move(self, offer: ir.Offer, state: State, are_followed: bool) -> tuple[Expr, dict[Expr, Expr]]:
        """Unknowns for the binders, and the condition that they make a legal move."""
        facts = self.room.facts
        items: dict[Expr, Expr] = {}
        tests = []
        for source, together in chosen_together(offer.binders, _allowed(offer)):
            if source.op is Op.RANGE:
                (item,) = together
                items[item] = facts.fresh("number", item.low, item.high)
                tests.append(state.value(b.between(source.args[0], item, source.args[1]), items))
            else:
                exists, cards = state.placement.pick_several(
                    state.value(source, items), len(together), are_followed
                )
                items.update(zip(together, cards, strict=True))
                tests.append(exists)
        tests.append(state.value(_allowed(offer), items))
        if any(duty.if_able for duty in offer.duties):
            is_dutiful = facts.fresh("dutiful", 0, 1)
            facts.note(
                is_dutiful,
                lambda: b.equal(is_dutiful, state.value(self._dutiful(offer), items)),
                Detail.FACES,
            )
            tests.append(is_dutiful)
        return b.and_(*tests), items

    def _dutiful(self, offer: ir.Offer) -> Expr:
        allowed = _allowed(offer)
        for duty in offer.duties:
            if duty.if_able:
                is_able = exists_over(offer.binders, b.and_(allowed, duty.condition), self.room.cards)
                allowed = b.and_(allowed, b.implies(is_able, duty.condition))
        return allowed


def _allowed(offer: ir.Offer) -> Expr:
    return b.and_(offer.condition, *(duty.condition for duty in offer.duties if not duty.if_able))


def _just(term: Expr) -> Callable[[], Expr]:
    return lambda: term


def _assigned(state: State, slot: Expr, number: int, new: Expr, old: Callable[[], Expr]) -> Expr:
    is_target = b.equal(state.value(slot), b.const(number))
    return (
        state.value(new)
        if is_target is b.TRUE
        else placements.first_case([(is_target, state.value(new)), (b.TRUE, old())])
    )


def _in_cases(ways: dict[Case, list[Visit]], starter: Expr | None) -> dict[Case, Visit]:
    """Joins the ways into a node: all into one, or into one for each value of `starter`."""
    cases: dict[Case, list[Visit]] = defaultdict(list)
    for case, visits in ways.items():
        cases[case if case and case[0] is starter else None] += visits
    if starter is not None and None in cases:
        whole = join(cases.pop(None))
        term = whole.state.value(starter)
        for value in map(b.const, starter.values):
            state = whole.state.with_slots({starter.args[0].data: _just(value)})
            if (condition := b.equal(term, value)) is not b.FALSE:
                cases[starter, value].append(Visit(whole.then(condition, True).path, state))
    return {case: join(visits) for case, visits in cases.items()}


def join(visits: list[Visit]) -> Visit:
    if len(visits) == 1:
        return visits[0]
    shared = 0
    while all(len(v.path) > shared and v.path[shared] is visits[0].path[shared] for v in visits):
        shared += 1
    rests = [visit.path[shared:] for visit in visits]
    forks = [b.and_(*(turn.fork for turn in rest)) for rest in rests]
    either = Turn(b.or_(*(b.and_(*(turn.condition for turn in rest)) for rest in rests)), b.or_(*forks))
    state = State.merge([(fork, visit.state) for fork, visit in zip(forks, visits, strict=True)])
    return Visit((*visits[0].path[:shared], either), state)
