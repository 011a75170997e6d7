"""Follows every game from its start to the end of its first deal, to show that all deal alike.

One game is played, in which a shuffle keeps the order and each card stands for whichever lies in its place.
A value is *open* if it depends on which card that is, or on a choice. At a branch on an open value, and at a
choice, every way is followed. So each real game goes one of these ways, and moves the same places.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import assert_never

from cardproof.engine.events import Event, Moved
from cardproof.engine.machine import Machine
from cardproof.engine.narration.happenings import is_deal
from cardproof.engine.stacking import Stack, shares_in
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span

# Nodes passed, on all the ways together.
_PATIENCE = 20_000

# A node, and the places of the shuffled pile that it gives to each zone.
Leg = tuple[int, dict[int, list[int]]]


@dataclass(frozen=True)
class Opening:
    """In every game the first shuffle is of `pile`, at node `shuffle`."""

    shuffle: int
    pile: int
    # The one way from there to the end of the deal, if nothing on it can tell the order of the pile.
    blind_way: list[Leg] | None
    # Whether a variable may have taken note of a card before the shuffle.
    has_looked: bool


@dataclass
class _Way:
    machine: Machine
    open_slots: frozenset[int] = frozenset()
    has_looked: bool = False
    shuffle: int | None = None
    pile: int = 0
    order: tuple[int, ...] = ()
    legs: list[Leg] | None = field(default_factory=list)
    # The `deal` statement, once it has dealt.
    statement: Span | None = None

    @property
    def events(self) -> list[Event]:
        assert self.machine.events is not None
        return self.machine.events

    def fork(self, at: int, opened: Iterable[int] = ()) -> _Way:
        twin = replace(self, machine=self.machine.copy(), open_slots=self.open_slots.union(opened))
        twin.machine.next, twin.legs = at, [] if self.shuffle is None else None
        return twin


def opening(program: ir.Program, stack: Stack) -> Opening:
    """Raises an error unless every game that gets to its first deal has the shares of `stack`."""
    walk = _Walk(program, stack.at)
    first, *others = ways = list(walk.ways())
    for way in ways:
        assert way.shuffle is not None
        is_alike = (way.shuffle, way.pile, sorted(way.order)) == (
            first.shuffle,
            first.pile,
            sorted(stack.order),
        )
        if not is_alike or shares_in(program, way.events, stack.at)[1] != stack.shares:
            raise walk.refusal(way.shuffle)
    assert first.shuffle is not None
    # The legs leave out the branches, and with them the guards against faults.
    is_blind = first.statement and not walk.may_break_down and all(w.legs == first.legs for w in others)
    blind_way = first.legs if is_blind else None
    while blind_way and not blind_way[-1][1]:
        blind_way.pop()
    return Opening(first.shuffle, first.pile, blind_way, any(way.has_looked for way in ways))


class _Walk:
    def __init__(self, program: ir.Program, at: Span) -> None:
        self._program, self._nodes, self._at = program, program.nodes, at
        self._may_deal = cache(self._deal_is_ahead)
        # Whether some way has come to a fault between its shuffle and its deal.
        self.may_break_down = False

    def refusal(self, node: int) -> CardproofError:
        title = "this game's first deal is not always made in the same way, so it cannot be set for all games"
        cause = (self._nodes[node].span, "from here on it may depend on the cards or on a choice")
        return CardproofError(Diagnostic(Code.CARD, title, self._at, "`run --deal` sets one game", (cause,)))

    def ways(self) -> Iterator[_Way]:
        """Each up to where its deal is over. One that breaks down before its deal is left out."""
        pending, has_found = [_Way(Machine(self._program, record_events=True))], False
        for _ in range(_PATIENCE):
            way = pending.pop()
            if self._is_over(way):
                has_found = True
                yield way
            else:
                pending += self._onward(way)
            if not pending:
                break
        if pending or not has_found:
            raise self.refusal(way.machine.next)

    def _is_over(self, way: _Way) -> bool:
        if way.shuffle is None or (way.statement is None and self._is_fault(way.machine.next)):
            return False
        return not self._may_deal(way.machine.next, way.statement)

    def _deal_is_ahead(self, start: int, statement: Span | None) -> bool:
        """Once the `statement` has dealt, any other move of cards, or a choice, ends the first deal."""
        moves = ir.Choose | ir.MoveCard | ir.MoveAll | ir.Deal
        enders = ir.Shuffle if statement is None else ir.Shuffle | moves

        def following(at: int) -> list[int]:
            return [] if isinstance(self._nodes[at], enders) else graph.successors(self._nodes[at])

        ahead = (self._nodes[at] for at in graph.reachable([start], following))
        return any(is_deal(node) and statement in (None, node.span) for node in ahead)

    def _is_fault(self, at: int) -> bool:
        node = self._nodes[at]
        while isinstance(node, ir.Probe):
            node = self._nodes[node.next]
        return isinstance(node, ir.Fail)

    def _onward(self, way: _Way) -> list[_Way]:
        machine, at = way.machine, way.machine.next
        node, seen = self._nodes[at], len(way.events)
        match node:
            case ir.End() | ir.Fail():
                self.may_break_down |= way.shuffle is not None
                return []
            case ir.Choose():
                way.has_looked |= way.shuffle is None
                return [way.fork(o.next, (a.slot for a in o.arguments)) for o in node.offers]
            case ir.Branch():
                if self._is_open(way, [node.condition]):
                    return [way.fork(node.then), way.fork(node.otherwise)]
                machine.next = node.then if machine.evaluate(node.condition)[0] else node.otherwise
                return [way]
            case ir.Shuffle():
                if self._is_open(way, [node.zone]):
                    raise self.refusal(at)
                machine.at = at
                way.shuffle, way.pile = at, machine.zone_to_shuffle
                way.order = machine.cards_in(way.pile)
                machine.arrange(way.order)
                return [way]
            case ir.Assign():
                self._assign(way, node)
                machine.next = node.next
            case ir.MoveCard() | ir.MoveAll() | ir.Deal():
                if self._is_open(way, self._deciding(node)):
                    raise self.refusal(at)
                machine.step()
            case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
                machine.next = node.next
            case _:
                assert_never(node)
        if way.shuffle is not None:
            self._add_leg(way, at, [event for event in way.events[seen:] if isinstance(event, Moved)])
        return [way]

    def _add_leg(self, way: _Way, at: int, moves: list[Moved]) -> None:
        node, given = self._nodes[at], dict[int, list[int]]()
        for move in moves:
            places = [way.order.index(card) for card in move.cards if card in way.order]
            given.setdefault(move.target, []).extend(places)
            if places and is_deal(node):
                way.statement = node.span
        is_from_pile = all(source == way.pile for move in moves for source in move.sources)
        is_blind = (
            isinstance(node, ir.Assign | ir.Show | ir.Tell | ir.Mark | ir.Probe | ir.Deal) and is_from_pile
        )
        if way.legs is not None and is_blind and not _reads_order(graph.expressions(node)):
            way.legs.append((at, given))
        else:
            way.legs = None

    def _assign(self, way: _Way, node: ir.Assign) -> None:
        if way.shuffle is None:
            way.has_looked |= _reads_order(graph.expressions(node))
        known = [way.machine.evaluate(*c) for c in node.changes if not self._is_open(way, c)]
        opened = {number for c in node.changes if self._is_open(way, c) for number in c[0].values}
        for slot, value in known:
            way.machine.values[slot] = value
        way.open_slots = way.open_slots.difference(slot for slot, _ in known) | opened

    def _deciding(self, node: ir.MoveCard | ir.MoveAll | ir.Deal) -> list[Expr]:
        """What settles which places a move takes, and where to."""
        if isinstance(node, ir.MoveCard):
            # A card that is picked by its name is open, as its zone is.
            picked = node.card.args if node.card.op is Op.AT else (self._whereabouts(node.card),)
            return [*picked, node.target]
        if isinstance(node, ir.MoveAll):
            item, source = node.cards.binder.item, node.cards.binder.source
            parts = subexpressions([node.cards.condition], is_leaf=lambda e: e.op is Op.POSITION)
            is_pile = source is not b.WHOLE_DECK and all(
                self._program.zones[z].ordered for z in source.values
            )
            if item in parts or not is_pile:
                return [*graph.expressions(node), self._whereabouts(item)]
        return graph.expressions(node)

    def _whereabouts(self, card: Expr) -> Expr:
        return b.zone_of(card, len(self._program.zones))

    def _is_open(self, way: _Way, roots: Iterable[Expr]) -> bool:
        roots = list(roots)
        if not way.open_slots.isdisjoint(graph.slots_read(roots)):
            return True
        return way.shuffle is not None and any(map(_tells_cards_apart, subexpressions(roots)))


def _tells_cards_apart(e: Expr) -> bool:
    if e.op is Op.POSITION:
        # That of a move's own item goes by place.
        return e.args[0].op is not Op.BOUND
    return e.op in (Op.AT, Op.ZONE_OF, Op.BEST) or (e.op in FOLDS and e.args[0].op is not Op.RANGE)


def _reads_order(roots: Iterable[Expr]) -> bool:
    return any(e.op in (Op.AT, Op.POSITION) for e in subexpressions(roots))
