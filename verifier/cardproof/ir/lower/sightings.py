"""Lowers `seen(p, card)`: the card is in sight now, or a ghost notes that it has been since its last shuffle.

A card is noted just before it may go out of sight. Where none ever does, no ghost is needed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cardproof.check import types
from cardproof.check.secrets import asks_what_is_seen
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.symbols import Symbols
from cardproof.syntax import tree


@dataclass
class Sightings:
    symbols: Symbols
    effects: Effects
    # For each seat, the first of its ghosts, one for each card.
    _rows: list[int] = field(default_factory=list)
    _has_noted: bool = False

    def __post_init__(self) -> None:
        self._layout, self._cards = self.symbols.layout, self.symbols.cards
        self._pack = [*map(b.const, range(self._cards))]

    def add_ghosts(self, readers: Iterable[tree.Node]) -> None:
        if not any(asks_what_is_seen(self.symbols.ruleset, reader) for reader in readers):
            return
        slots = self._layout.slots
        for seat in range(self.symbols.players):
            self._rows.append(len(slots))
            ghost = ir.Slot("", f"seen by {seat}", "ghost", types.BOOL, 0, 1, 0)
            for card, name in enumerate(self.symbols.pack.names):
                slots.append(replace(ghost, name=f"seen({seat}, {name})", card=card))
        self.effects.before_each = self._note

    @property
    def are_idle(self) -> bool:
        """Whether there are ghosts, and all of them stay false."""
        return bool(self._rows) and not self._has_noted

    def seen(self, player: Expr, card: Expr) -> Expr:
        seats = range(self.symbols.players)
        return b.select(player, [b.or_(self._in_sight(s, card), self._noted(s, card)) for s in seats])

    def _ghost(self, seat: int, card: Expr) -> Expr:
        return b.add(b.clamp(card, 0, self._cards - 1), b.const(self._rows[seat]))

    def _noted(self, seat: int, card: Expr) -> Expr:
        return self._layout.read(self._ghost(seat, card)) if self._rows else b.FALSE

    def _in_sight(self, seat: int, card: Expr) -> Expr:
        return b.or_(self._sees(seat, self._zone_of(card)), self._layout.is_face_up(card))

    def _zone_of(self, card: Expr) -> Expr:
        return b.zone_of(card, len(self._layout.zones))

    def _sees(self, seat: int, zone: Expr) -> Expr:
        seers = {number: ir.seer(self._layout.zones[number], seat) for number in zone.values if number >= 0}
        if all(seer is b.TRUE for seer in seers.values()):
            return b.TRUE
        return b.or_(*(b.and_(b.equal(zone, b.const(number)), seer) for number, seer in seers.items()))

    def _note(self, node: ir.AnyEffect) -> None:
        changes = []
        for seat in range(len(self._rows)):
            if isinstance(node, ir.Shuffle):
                stays = ((card, b.not_(b.equal(self._zone_of(card), node.zone))) for card in self._pack)
                changes += [(self._ghost(seat, c), b.and_(self._noted(seat, c), test)) for c, test in stays]
                continue
            for card, is_seen in self._glimpses(seat, node):
                if is_seen is not b.FALSE:
                    self._has_noted = True
                    changes.append((self._ghost(seat, card), b.or_(self._noted(seat, card), is_seen)))
        self.effects.assign(node.span, changes)

    def _glimpses(self, seat: int, node: ir.AnyEffect) -> Iterator[tuple[Expr, Expr]]:
        """Cards that may be out of sight after the node, each with whether the seat sees it first."""
        if isinstance(node, ir.Show):
            is_viewer = b.or_(b.equal(node.viewer, b.NOTHING), b.equal(node.viewer, b.const(seat)))
            yield from ((card, b.and_(is_viewer, self._is_among(card, node.cards))) for card in self._pack)
        elif self._may_hide(seat, node):
            for card in self._pack:
                yield card, b.or_(self._in_sight(seat, card), self._arrives_in_sight(seat, node, card))
        elif isinstance(node, ir.MoveCard) and self._sees(seat, node.target) is not b.TRUE:
            source = node.card.args[0] if node.card.op is Op.AT else self._zone_of(node.card)
            yield node.card, self._sees(seat, source)
        elif isinstance(node, ir.MoveAll) and self._sees(seat, node.target) is not b.TRUE:
            yield from self._all_of(seat, node.cards.binder.source)
        elif isinstance(node, ir.Deal) and any(self._sees(seat, z) is not b.TRUE for _, z in node.targets):
            yield from self._all_of(seat, node.source)

    def _all_of(self, seat: int, source: Expr) -> Iterator[tuple[Expr, Expr]]:
        if not source.is_zone or self._sees(seat, source) is not b.FALSE:
            yield from ((card, self._in_sight(seat, card)) for card in self._pack)

    def _may_hide(self, seat: int, node: ir.AnyEffect) -> bool:
        """Whether it may turn a card face down, or change which zones the seat sees."""
        seers = [ir.seer(zone, seat) for zone in self._layout.zones]
        if graph.zones_written(node):
            return any(map(b.reads_cards, seers))
        return not graph.slots_written(node).isdisjoint({*self._layout.sides, *graph.slots_read(seers)})

    def _is_among(self, card: Expr, cards: ir.Cards) -> Expr:
        source = cards.binder.source
        is_there = b.equal(self._zone_of(card), source) if source.is_zone else b.TRUE
        return b.and_(is_there, b.substitute(cards.condition, {cards.binder.item: card}))

    def _arrives_in_sight(self, seat: int, node: ir.AnyEffect, card: Expr) -> Expr:
        if isinstance(node, ir.MoveCard):
            return b.and_(b.equal(card, node.card), self._sees(seat, node.target))
        if isinstance(node, ir.MoveAll):
            return b.and_(self._is_among(card, node.cards), self._sees(seat, node.target))
        if not isinstance(node, ir.Deal):
            return b.FALSE
        place, hands = b.position(card, self._cards), b.add(*(gets for gets, _ in node.targets))
        ways, earlier = [], b.ZERO
        for gets, zone in node.targets:
            ways.append(b.and_(gets, b.equal(b.modulo(place, hands), earlier), self._sees(seat, zone)))
            earlier = b.add(earlier, gets)
        is_dealt = b.less(place, b.multiply(node.count, hands))
        return b.and_(b.equal(self._zone_of(card), node.source), is_dealt, b.or_(*ways))
