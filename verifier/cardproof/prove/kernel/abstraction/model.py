"""The model of a program: for each loop head, what one stretch of play from there can do.

It keeps every path. What it forgets about the cards becomes a free choice, so each real game is one
of its games. A stuck player or a failed rule is a path to a `Fail` node, never an assumption.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import chosen_together, requirements
from cardproof.ir.expr import SOURCES_OF_GROUPS, Expr, Op
from cardproof.ir.folds import allowed, legal, ways_to_move
from cardproof.prove.kernel import paths
from cardproof.prove.kernel.abstraction import moves, placements
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.groups import Group
from cardproof.prove.kernel.abstraction.room import Room, Weights
from cardproof.prove.kernel.abstraction.state import State
from cardproof.prove.kernel.abstraction.subsets import GroupFold
from cardproof.prove.kernel.abstraction.terms import first_case, only_if
from cardproof.prove.kernel.paths import START, Case, join, just

# Facts about pairs of cards are stated for the sets of a choice only if they have so few cards in all.
_MOST_FOLLOWED = 6

Visit = paths.Visit[State]


@dataclass
class Stretch:
    """Play from one head up to the next. `visits` has the probes and shuffles on the way.

    `moves` has, for each offer, when it is taken and with what."""

    before: State
    visits: dict[int, Visit] = field(default_factory=dict)
    arrivals: dict[int, Visit] = field(default_factory=dict)
    moves: list[tuple[int, int, Visit, list[Expr]]] = field(default_factory=list)
    # For any node on the way, the visit in each case.
    ways: dict[int, list[Visit]] = field(default_factory=dict)

    def visit(self, at: int) -> Visit | None:
        return join(self.ways[at]) if self.ways.get(at) else self.arrivals.get(at)


class Model:
    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.room = room = Room(program)
        self.sources = [START, *graph.heads(program)]
        self.constant_slots = dataflow.constant_slots(program)
        self.empty_zones = dataflow.empty_zones(program)
        self._dead_ends = paths.dead_ends(program)
        self.stretch, self.after, self.ahead = cache(self._stretch), cache(self._after), cache(self._ahead)
        self.start = cache(self._start)
        unknowns = [
            b.unknown(f"slot{number}", slot.low, slot.high) for number, slot in enumerate(program.slots)
        ]
        room.facts.is_card.update(
            u for u, slot in zip(unknowns, program.slots, strict=True) if slot.type.name == "card"
        )
        self.anywhere = State([just(unknown) for unknown in unknowns], placements.AnyPlacement(room))
        initial = [just(b.const(slot.initial)) for slot in program.slots]
        self._opening = State(initial, placements.Unopened(room, program.start_zone))

    def _stretch(self, source: int) -> Stretch:
        return self.explore(source, self.start(source))

    def _start(self, source: int) -> Visit:
        if source == START:
            return Visit((), self._opening)
        fixed = {slot: just(b.const(value)) for slot, value in sorted(self.constant_slots[source])}
        placement, empty = self.anywhere.placement, self.empty_zones[source]
        are_empty = b.and_(*(b.at_most(placement.size(b.const(zone)), b.ZERO) for zone in sorted(empty)))
        state = self.anywhere.with_slots(fixed).with_placement(placements.WithEmptyZones(placement, empty))
        known = b.and_(are_empty, state.value(self._loop_test(source)))
        return Visit((), state).then(known, False)

    def _loop_test(self, head: int) -> Expr:
        """What has just been found true, however play comes to the head."""
        ways_in = (node for node in self.program.nodes if head in graph.successors(node))
        tests = [
            node.condition if isinstance(node, ir.Branch) and node.otherwise != head else b.TRUE
            for node in ways_in
        ]
        return b.or_(*tests) if head != 0 else b.TRUE

    def explore(
        self, source: int, start: Visit, given: Mapping[int, tuple[Expr, Expr]] | None = None
    ) -> Stretch:
        """At each node `given`, play is taken to meet the second test after it if it met the first before."""
        nodes, stretch = self.program.nodes, Stretch(start.state)
        first = 0 if source == START else graph.successors(nodes[source])[0]
        rounds = paths.rounds_of_turns(self.program, self.ahead(source))
        # The ways into each node, kept apart by the case of the round under way.
        incoming: dict[int, dict[Case, list[Visit]]] = defaultdict(lambda: defaultdict(list))
        arriving: dict[int, list[Visit]] = defaultdict(list)

        def reach(at: int, case: Case, visit: Visit) -> None:
            if not visit.is_cut_off:
                (arriving[at] if isinstance(nodes[at], ir.Head) else incoming[at][case]).append(visit)

        reach(first, None, start)
        while incoming:
            # Successors other than heads come later in the list, so every way here is known by now.
            at = min(incoming)
            cases = paths.in_cases(
                incoming.pop(at), next((slot for slot, span in rounds if at in span), None)
            )
            stretch.ways[at] = [*cases.values()]
            if isinstance(nodes[at], ir.Probe | ir.Shuffle):
                stretch.visits[at] = join([*cases.values()])
            for case, visit in cases.items():
                for target, onward in self._follow(at, visit, stretch):
                    if given and at in given:
                        tests = visit.state.value(given[at][0]), onward.state.value(given[at][1])
                        reach(target, case, onward.then(b.implies(*tests), False))
                    else:
                        reach(target, case, onward)
        stretch.arrivals = {head: join(visits) for head, visits in sorted(arriving.items())}
        return stretch

    def _ahead(self, source: int) -> set[int]:
        """The nodes of a stretch, with the heads that it may end at."""
        nodes = self.program.nodes
        first = 0 if source == START else graph.successors(nodes[source])[0]
        return graph.reachable(
            [first], lambda at: () if isinstance(nodes[at], ir.Head) else graph.successors(nodes[at])
        )

    def _follow(self, at: int, visit: Visit, stretch: Stretch) -> list[tuple[int, Visit]]:
        node = self.program.nodes[at]
        match node:
            case ir.Effect():
                return [(node.next, Visit(visit.path, self.after(node, visit.state)))]
            case ir.Branch():
                condition, is_fork = visit.state.value(node.condition), node.then not in self._dead_ends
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

    def _after(self, node: ir.AnyEffect, state: State) -> State:
        changed = self._changed(node, state)
        return state if changed is state else changed.coming_from(state, node)

    def _changed(self, node: ir.AnyEffect, state: State) -> State:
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
                    moves.CardMoved(placement, value(node.card), state.index(node.target), node.under)
                )
            case ir.MoveAll():
                return state.with_placement(self._moved_together(node, state))
            case ir.Deal():
                targets = [(value(condition), state.index(zone)) for condition, zone in node.targets]
                return state.with_placement(
                    moves.Dealt(placement, state.index(node.source), value(node.count), targets)
                )
            case ir.Shuffle():
                return state.with_placement(placements.Shuffled(placement, state.index(node.zone)))
            case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
                return state
            case _:
                assert_never(node)

    def _check_fit(self, slot: int, value: Expr) -> None:
        """The model takes each slot's bounds for granted."""
        about = self.program.slots[slot]
        if value.low < about.low or value.high > about.high:
            raise AssertionError(f"{about.name} may be given a value outside its bounds")

    def _moved_together(self, node: ir.MoveAll, state: State) -> placements.Placement:
        """To a set, `a + b` goes a part at a time, since the zone that each leaves is then known."""
        placement, target, parts = state.placement, state.index(node.target), _united(node.cards)
        if not parts or self.room.is_pile(target) is not b.FALSE:
            return moves.CardsMoved(placement, self._selection(node.cards, state), target, node.under)
        for card in (card for part in parts if part.op is Op.GROUP for card in part.args):
            placement = moves.CardMoved(placement, state.value(card), target, False)
        for group in (state.group(part) for part in parts if part.op is not Op.GROUP):
            placement = moves.CardsMoved(placement, moves.selection_of(group, placement), target, False)
        return placement

    def _selection(self, cards: ir.Cards, state: State) -> moves.Selection:
        item, condition = cards.binder.item, cards.condition

        def group() -> Group:
            return state.group(b.selected(cards.binder.source, item, condition, self.room.cards))

        if any(part.op is Op.HAS and part.args[1] is item for part in requirements(condition)):
            return moves.selection_of(group(), state.placement)

        def amount(weights: Weights, zone: int) -> Expr:
            if condition is b.TRUE:
                return state.placement.amount(weights, zone)
            body = only_if(condition, b.table(weights, item))
            # Asked of the source as the rules write it, this is one term with their own count of those cards.
            whose = b.const(zone) if source is b.WHOLE_DECK else cards.binder.source
            return state.value(b.total(whose, item, body, self.room.cards))

        def includes(card: Expr) -> Expr:
            """None stands for the first card: the facts about a sum take each item's bounds for granted."""
            return state.value(condition, {item: b.larger(card, b.ZERO)})

        source = state.index(cards.binder.source)
        return moves.Selection(source, condition is b.TRUE, amount, includes, group)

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
            chosen = chosen.then(is_legal, False)
            stretch.moves.append((at, index, chosen, arguments))
            stored = {
                argument.slot: just(term) for argument, term in zip(offer.arguments, arguments, strict=True)
            }
            onward.append((offer.next, Visit(chosen.path, state.with_slots(stored))))
        return onward

    def _can_move(self, node: ir.Choose, state: State) -> Expr:
        """An offer that is always open, as in `may`, spares the work of asking about the others."""
        if any(not offer.binders and allowed(offer) is b.TRUE for offer in node.offers):
            return b.TRUE
        return b.or_(*map(state.value, ways_to_move(node.offers, self.room.cards)))

    def _some_move(self, offer: ir.Offer, state: State, are_followed: bool) -> tuple[Expr, dict[Expr, Expr]]:
        """Unknowns for the binders, and the condition that they make a legal move."""
        facts = self.room.facts
        items: dict[Expr, Expr] = {}
        tests = []
        for source, together in chosen_together(offer.binders, allowed(offer)):
            if source.op is Op.RANGE:
                (item,) = together
                items[item] = facts.fresh("number", item.low, item.high)
                tests.append(state.value(b.between(source.args[0], item, source.args[1]), items))
            elif source.op in SOURCES_OF_GROUPS:
                (item,) = together
                subsets = GroupFold(state, source, item, dict(items))
                part = subsets.some_part()
                items[item] = part.token
                tests.append(subsets.fits(part))
            else:
                among = state.cards_of(source, dict(items))
                exists, cards = among.pick_several(state.placement, len(together), are_followed)
                items.update(zip(together, cards, strict=True))
                tests.append(exists)
        at_once, later = (allowed(offer), b.TRUE) if are_followed else _patterns_apart(allowed(offer))
        tests.append(state.value(at_once, items))
        if later is not b.TRUE:
            tests.append(self._put_off("fits", lambda: state.value(later, items)))
        if any(duty.if_able for duty in offer.duties):
            tests.append(self._put_off("dutiful", lambda: state.value(legal(offer, self.room.cards), items)))
        return b.and_(*tests), items

    def _put_off(self, name: str, test: Callable[[], Expr]) -> Expr:
        """A test that may come out either way, until a query asks about the faces of cards."""
        flag = self.room.facts.fresh(name, 0, 1)
        self.room.facts.note(flag, lambda: b.equal(flag, test()), Detail.FACES)
        return flag


def _united(cards: ir.Cards) -> tuple[Expr, ...]:
    """The groups whose union the cards are, if that is how they are picked."""
    test = cards.condition
    if cards.binder.source is b.WHOLE_DECK and test.op is Op.HAS and test.args[1] is cards.binder.item:
        union = test.args[0]
        return union.args if union.op is Op.UNION and not union.free else ()
    return ()


def _patterns_apart(condition: Expr) -> tuple[Expr, Expr]:
    """Splits off what only says how the chosen cards compare with each other, as that they make a run."""
    plain, patterns = list[Expr](), list[Expr]()
    for part in requirements(condition):
        test = part.args[0] if part.op is Op.NOT else part
        is_about_a_total = any(arg.op is Op.LINEAR for arg in test.args)
        is_pattern = len(part.free) > 1 and not is_about_a_total and not b.reads_state(part)
        (patterns if is_pattern else plain).append(part)
    return b.and_(*plain), b.and_(*patterns)


def _assigned(state: State, slot: Expr, number: int, new: Expr, old: Callable[[], Expr]) -> Expr:
    is_target = b.equal(state.index(slot), b.const(number))
    return (
        state.value(new)
        if is_target is b.TRUE
        else first_case([(is_target, state.value(new)), (b.TRUE, old())])
    )
