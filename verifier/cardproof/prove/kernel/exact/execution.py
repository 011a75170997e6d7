"""Symbolic execution of part of a program in the exact encoding, with its loops unrolled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations, pairwise
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import SOURCES_OF_GROUPS, Bound, Expr, Op
from cardproof.ir.folds import has_move, legal
from cardproof.prove.kernel import paths
from cardproof.prove.kernel.exact import layouts
from cardproof.prove.kernel.exact.circuit import Circuit, Theory
from cardproof.prove.kernel.exact.layouts import Layout, Listing
from cardproof.prove.kernel.exact.moves import CardMoved, CardsMoved, Dealt
from cardproof.prove.kernel.exact.orders import Order
from cardproof.prove.kernel.exact.positions import Position
from cardproof.prove.kernel.exact.start import Start
from cardproof.prove.kernel.paths import Case, just

Visit = paths.Visit[Position]

# Up to so many cards that go onto a pile together are moved one by one, which keeps their order.
_ONE_BY_ONE = 16


@dataclass
class Run:
    """What one call of `run` came across, in the order of play."""

    # The ways into each of the nodes that were watched, and into each that execution stopped at.
    visits: list[tuple[int, Visit]] = field(default_factory=list)
    stops: dict[int, list[Visit]] = field(default_factory=lambda: defaultdict(list))
    # The ways back into a loop that has had all its laps.
    overruns: list[tuple[int, Visit]] = field(default_factory=list)
    # When each offer is taken, and with what; when each shuffle happens, and the order that it leaves.
    moves: list[tuple[int, int, Expr, list[Expr]]] = field(default_factory=list)
    shuffles: list[tuple[Expr, Callable[[], Order]]] = field(default_factory=list)


class Shape:
    """What execution needs to know of a program's graph. It is the same for every encoding."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        edges = ((at, to) for at, node in enumerate(program.nodes) for to in graph.successors(node))
        # For each head, the last node of its loop.
        self.loop_ends = {to: at for at, to in edges if to <= at}
        self.dead_ends = paths.dead_ends(program)
        rounds = paths.rounds_of_turns(program, range(len(program.nodes)))
        self.starters = {
            at: starter
            for starter, span in reversed(rounds)
            if not any(head in span for head in self.loop_ends)
            for at in span
        }
        self.has_move = cache(lambda at, index: has_move(self._offer(at, index), program.cards))
        self.legal = cache(lambda at, index: legal(self._offer(at, index), program.cards))

    def _offer(self, at: int, index: int) -> ir.Offer:
        node = self.program.nodes[at]
        assert isinstance(node, ir.Choose)
        return node.offers[index]


class Execution:
    def __init__(self, shape: Shape, theory: Theory, named: int) -> None:
        self._shape, self._program = shape, shape.program
        self.circuit = Circuit(theory)
        is_pile = tuple(zone.ordered for zone in self._program.zones)
        self._pack = layouts.Pack(self.circuit, self._program.cards, is_pile, named)
        self._picks: dict[object, Expr] = {}

    def opening(self) -> Visit:
        slots = [just(b.const(slot.initial)) for slot in self._program.slots]
        return paths.Visit((), Position(slots, layouts.Unopened(self._pack, self._program.start_zone)))

    def anywhere(self, start: Start) -> Visit:
        def unknown(slot: ir.Slot, low: Bound, high: Bound) -> Expr:
            if slot.type.name == "card":
                return self.circuit.choice("slot", range(int(low), int(high) + 1))
            return self.circuit.number("slot", low, high)

        pairs = zip(self._program.slots, start.slots, strict=True)
        slots = [cache(partial(unknown, slot, *bounds)) for slot, bounds in pairs]
        return paths.Visit((), Position(slots, layouts.Anywhere(self._pack, start.sizes)))

    def run(
        self,
        entries: Mapping[int, Visit],
        inside: Container[int],
        stops: Container[int],
        watched: Container[int],
        laps: Mapping[int, int],
    ) -> Run:
        """Executes the `entries` and goes on among the nodes `inside`, up to the first of the `stops`.

        A loop is finished before anything after it is executed, so that its exits merge. It is gone round
        as often as `laps` says.
        """
        shape, found = self._shape, Run()
        # By the turn to be executed: the way back into a loop comes after the loop's last node.
        waiting: dict[tuple[int, int, int], dict[Case, list[Visit]]] = defaultdict(lambda: defaultdict(list))
        laps_done: Counter[int] = Counter()

        def arrive(source: int, at: int, case: Case, visit: Visit) -> None:
            if visit.is_cut_off or at not in inside:
                return
            if at in shape.dead_ends and source not in shape.dead_ends:
                # Ways here from different laps do meet, and passing a fault by is no fork.
                visit = paths.Visit((), visit.state).then(visit.condition, True)
            if at in stops:
                found.stops[at].append(visit)
            else:
                waiting[(shape.loop_ends[at], 1, -at) if at <= source else (at, 0, -at)][case].append(visit)

        for at, visit in entries.items():
            waiting[at, 0, -at][None].append(visit)
        while waiting:
            turn = min(waiting)
            at, is_lap = -turn[2], bool(turn[1])
            cases = paths.in_cases(waiting.pop(turn), shape.starters.get(at))
            laps_done[at] = laps_done[at] + 1 if is_lap else 0
            if is_lap and laps_done[at] >= laps.get(at, 2):
                found.overruns += [(at, visit) for visit in cases.values()]
                continue
            for case, visit in cases.items():
                if at in watched:
                    found.visits.append((at, visit))
                for target, onward in self._follow(at, visit, inside, found):
                    arrive(at, target, case, onward)
        return found

    def _follow(self, at: int, visit: Visit, inside: Container[int], run: Run) -> list[tuple[int, Visit]]:
        node = self._program.nodes[at]
        if not any(target in inside for target in graph.successors(node)):
            return []
        match node:
            case ir.Effect():
                return [(node.next, paths.Visit(visit.path, self._after(node, visit, run)))]
            case ir.Branch():
                condition, is_fork = visit.state.test(node.condition), node.then not in self._shape.dead_ends
                return [
                    (node.then, visit.then(condition, True)),
                    (node.otherwise, visit.then(b.not_(condition), is_fork)),
                ]
            case ir.Choose():
                return self._choose(at, node, visit, inside, run)
            case ir.End() | ir.Fail():
                return []
            case _:
                assert_never(node)

    def _after(self, node: ir.AnyEffect, visit: Visit, run: Run) -> Position:
        position = visit.state
        match node:
            case ir.Assign():
                return self._assign(node, position)
            case ir.MoveCard():
                card, target = position.value(node.card), position.value(node.target)
                return position.with_layout(CardMoved(position.layout, card, target, node.under))
            case ir.MoveAll():
                return position.with_layout(self._move_all(node, visit))
            case ir.Deal():
                return position.with_layout(self._deal(node, visit))
            case ir.Shuffle():
                zone = position.value(node.zone)
                shuffled = layouts.Shuffled(position.layout, zone, visit.condition)
                for pile, is_it in self.circuit.split(zone, node.zone.values).items():
                    run.shuffles.append((b.and_(visit.condition, is_it), partial(shuffled.fresh_order, pile)))
                return position.with_layout(shuffled)
            case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
                return position
            case _:
                assert_never(node)

    def _assign(self, node: ir.Assign, position: Position) -> Position:
        def assigned(address: Expr, slot: int, new: Expr, old: Callable[[], Expr]) -> Expr:
            is_it = self.circuit.split(position.value(address), address.values).get(slot, b.FALSE)
            return self.circuit.ite(is_it, lambda: position.value(new), old)

        changes: dict[int, Callable[[], Expr]] = {}
        for address, new in node.changes:
            for slot in address.values:
                changes[slot] = partial(assigned, address, slot, new, changes.get(slot, position.slots[slot]))
        return position.with_slots(changes)

    # ---- Moving several cards

    def _is_pile(self, zone: Expr) -> bool:
        """Whether it may be one."""
        return any(self._pack.is_pile[number] for number in zone.values if number >= 0)

    def _move_all(self, node: ir.MoveAll, visit: Visit) -> Layout:
        position, layout, cards = visit.state, visit.state.layout, node.cards
        source, target = position.value(cards.binder.source), position.value(node.target)

        def is_selected(card: Expr) -> Expr:
            return position.test(cards.condition, {cards.binder.item: card})

        in_order = self._in_order(node, position, source)
        if in_order is None:
            selected = None if cards.condition is b.TRUE else lambda card: is_selected(b.const(card))
            among = set(self._pack.zones)
            for test in requirements(cards.condition):
                if test.op is Op.HAS and test.args[1] is cards.binder.item and not test.args[0].free:
                    among &= position.group(test.args[0]).zones_in(layout)
            return CardsMoved(layout, source, selected, target, node.under, visit.condition, among)
        for when, card in in_order if node.under else reversed(in_order):
            layout = CardMoved(layout, card, target, node.under, when)
        return layout

    def _in_order(self, node: ir.MoveAll, position: Position, source: Expr) -> Listing | None:
        """The cards that move, first to last, if order matters and they are few."""
        layout, item, condition = position.layout, node.cards.binder.item, node.cards.condition
        if not source.is_const or source is b.WHOLE_DECK:
            return None
        is_pile = self._pack.is_pile[source.data]
        if not self._is_pile(node.target) and (condition is b.TRUE or not is_pile):
            return None
        most = self.circuit.highest(layout.size(source.data))
        if is_pile and (count := _top_count(node.cards, self._program.cards)):
            wanted = position.value(count)
            most = min(most, self.circuit.highest(wanted))
            top = layout.top_cards(source.data, int(most)) if most <= _ONE_BY_ONE else None
            is_wanted = (self.circuit.less(b.const(place), wanted) for place in range(_ONE_BY_ONE))
            return top and tuple((b.and_(x, y), card) for (x, card), y in zip(top, is_wanted, strict=False))
        if most > max(self._pack.named, 1):
            return None
        found = (layout.top_cards if is_pile else layout.ascending)(source.data, int(most))
        return tuple(
            (b.and_(is_there, position.test(condition, {item: card})), card) for is_there, card in found
        )

    def _deal(self, node: ir.Deal, visit: Visit) -> Layout:
        position, layout, circuit = visit.state, visit.state.layout, self.circuit
        count = position.value(node.count)
        targets = [(position.test(condition), position.value(zone)) for condition, zone in node.targets]
        targets = [target for target in targets if target[0] is not b.FALSE]
        rounds = circuit.highest(count)
        onto_piles = any(self._is_pile(zone) for _, zone in node.targets)
        for source, is_it in circuit.split(position.value(node.source), node.source.values).items():
            own = [(b.and_(is_it, condition), zone) for condition, zone in targets]
            if not self._pack.is_pile[source] or not own:
                continue
            is_named = rounds == 1 or onto_piles or layout.order(source) is None
            if not (is_named and rounds * len(own) <= _ONE_BY_ONE):
                layout = Dealt(layout, source, count, own, visit.condition)
                continue
            for lap in range(int(rounds)):
                for condition, zone in own:
                    when = b.and_(condition, circuit.less(b.const(lap), count))
                    layout = CardMoved(layout, layout.at(source, b.ZERO), zone, True, when)
        return layout

    # ---- Choices

    def _choose(
        self, at: int, node: ir.Choose, visit: Visit, inside: Container[int], run: Run
    ) -> list[tuple[int, Visit]]:
        position, onward = visit.state, []
        if node.stuck in inside:
            tests = (self._shape.has_move(at, index) for index in range(len(node.offers)))
            onward.append((node.stuck, visit.then(b.not_(position.test(b.or_(*tests))), True)))
        wanted = [index for index, offer in enumerate(node.offers) if offer.next in inside]
        taken = self.circuit.choice("offer", wanted) if wanted else b.NOTHING
        for index in wanted:
            offer = node.offers[index]
            is_there, items, picked = self._some_move(offer, position)
            is_legal = b.and_(is_there, picked.test(self._shape.legal(at, index), items))
            chosen = visit.then(self.circuit.equal(taken, b.const(index)), True).then(is_legal, False)
            if not chosen.is_cut_off:
                arguments = [picked.value(argument.value, items) for argument in offer.arguments]
                run.moves.append((at, index, chosen.condition, arguments))
                stored = {a.slot: just(term) for a, term in zip(offer.arguments, arguments, strict=True)}
                onward.append((offer.next, paths.Visit(chosen.path, picked.with_slots(stored))))
        return onward

    def _some_move(self, offer: ir.Offer, position: Position) -> tuple[Expr, dict[Expr, Expr], Position]:
        """That the items are in their sources; an unknown for each item; the position that knows of them."""
        circuit, tests, items, homes = self.circuit, [], dict[Expr, Expr](), {}
        picks = position.picks
        for binder in offer.binders:
            item, source = binder.item, binder.source
            if source.op is Op.RANGE:
                first, last = (position.value(end, items) for end in source.args)
                low, high = max(item.low, first.low), min(item.high, circuit.highest(last))
                items[item] = circuit.number("number", low, high) if low <= high else b.const(int(low))
                tests.append(circuit.between(first, items[item], last))
                continue
            if source.op in SOURCES_OF_GROUPS:
                is_one, items[item] = position.some_subset(source, dict(items))
                tests.append(is_one)
                continue
            column = position.column(source, dict(items))
            candidates = [card for card, is_here in enumerate(column) if is_here is not b.FALSE] or [0]
            # A path never uses one unknown twice, and paths that exclude each other may share it.
            key = column, picks.get(column, 0)
            picks = {**picks, column: key[1] + 1}
            if key not in self._picks:
                self._picks[key] = circuit.choice("card", candidates)
            card = items[item] = self._picks[key]
            tests += map(b.implies, self._pack.is_card(card), column)
            if source.is_zone and not card.is_const:
                homes[card] = position.value(source, items)
        conjuncts = set(b.conjuncts(offer.condition))
        apart = set()
        for first_place, last_place in combinations(range(len(offer.binders)), 2):
            row = [binder.item for binder in offer.binders[first_place : last_place + 1]]
            if all(not x.is_group and not y.is_group and b.less(x, y) in conjuncts for x, y in pairwise(row)):
                apart.add((items[row[0]], items[row[-1]]))
        layout = layouts.Picked(position.layout, homes, apart) if homes else position.layout
        return b.and_(*tests), items, Position(position.slots, layout, picks)


def _top_count(cards: ir.Cards, pack: int) -> Expr | None:
    """N, if these are the top N cards of a pile."""
    condition, place = cards.condition, b.position(cards.binder.item, pack)
    if condition.op is Op.NOT and condition.args[0].op is Op.LE and condition.args[0].args[1] is place:
        count = condition.args[0].args[0]
        return None if count.free else count
    return None
