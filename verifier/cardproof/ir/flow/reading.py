"""The doubts of an expression: where it may not be equal, or aligned, or seen."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, assert_never

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.ir.flow.diagrams import ALWAYS, NEVER, Diagram
from cardproof.ir.flow.state import Part, Relation, State

EQUAL, ALIGNED, SEEN = Relation.EQUAL, Relation.ALIGNED, Relation.SEEN
# How many conditions get a reader of their own, in one position.
_MOST_NARROWED = 8


class Pairing(NamedTuple):
    """How an item of G goes with one of the twin, and the doubt that it is seen."""

    relation: Relation
    unseen: Diagram


Items = dict[Expr, Pairing]


def entry_of(program: ir.Program, slot: Expr) -> tuple[int, Expr] | None:
    """If it is a card's entry in a variable with one for each card: the first slot, and that card."""
    first = int(slot.low)
    if slot.op not in (Op.TABLE, Op.LINEAR, Op.ITE) and slot.high - first == program.cards - 1:
        card = slot
    elif len(slot.args) == 1:
        (card,) = slot.args
    else:
        return None
    if program.slots[first].card != 0 or not NONE <= card.low <= card.high < program.cards:
        return None
    return (first, card) if slot is b.add(b.clamp(card, 0, program.cards - 1), b.const(first)) else None


class Reader:
    """Good for as long as the state stays as it is."""

    def __init__(self, state: State, items: Items | None = None, parent: Reader | None = None) -> None:
        self.state, self._items = state, items or {}
        self._sets, self._program = state.sets, state.sets.program
        self._known: dict[object, Diagram] = parent._known if parent else {}
        self._narrower: dict[Diagram, Reader] = parent._narrower if parent else {}
        self._doubted: set[int] = (
            parent._doubted if parent else {n for part, n in state.places if part is Part.VALUE}
        )

    def differs(self, *values: Expr) -> Diagram:
        """Of numbers, cards and groups. For a zone's contents there is `of_source`."""
        return self._sets.any_of(self._doubt(EQUAL, e) for e in values)

    def misaligned(self, e: Expr) -> Diagram:
        return self._doubt(ALIGNED, e)

    def unseen(self, e: Expr) -> Diagram:
        return self._direct(SEEN, e)

    def of_zone(self, zone: Expr, *parts: Part) -> Diagram:
        """For the zone that it is in G."""
        sets = self._sets
        doubts = (
            (number, sets.either(*(self._of(part, number) for part in parts))) for number in zone.values
        )
        return sets.any_of(sets.both(sets.may_be(zone, number), d) for number, d in doubts if d)

    def of_source(self, relation: Relation, source: Expr) -> Diagram:
        """That its items stand in this relation."""
        if source is b.WHOLE_DECK:
            faces = (doubt for (part, _), doubt in self.state.places.items() if part is Part.FACES)
            return self._sets.either(*faces) if relation is SEEN else NEVER
        if source.op is Op.RANGE:
            return self.differs(*source.args) if relation is EQUAL else ALWAYS
        if not source.is_zone:
            return self.unseen(source) if relation is SEEN else self._doubt(relation, source)
        if relation is SEEN:
            return self.of_zone(source, Part.FACES)
        parts = [Part.MEMBERS, Part.FACES] if relation is EQUAL else [Part.MEMBERS]
        return self._sets.either(self.differs(source), self.of_zone(source, *parts))

    def inside(self, binder: ir.Binder, relation: Relation, is_seen: bool = False) -> tuple[Reader, Diagram]:
        """A reader for what stands under the binder, and what is true there of its item."""
        sets, source = self._sets, binder.source
        # An inner fold may use the name of an outer item again.
        unseen = NEVER if is_seen else sets.exists(self.of_source(SEEN, source), sets.of_items)
        reader = Reader(self.state, {**self._items, binder.item: Pairing(relation, unseen)}, self)
        return reader, sets.holds(b.equal(sets.zone_of(binder.item), source)) if source.is_zone else ALWAYS

    def for_some(
        self, binder: ir.Binder, relation: Relation, doubt: Callable[[Reader], Diagram], is_seen: bool = False
    ) -> Diagram:
        reader, is_item = self.inside(binder, relation, is_seen)
        return self._sets.for_some(binder.item, self._sets.both(is_item, doubt(reader)))

    def once_seen(self, binder: ir.Binder, bodies: Iterable[Expr]) -> Diagram:
        """That a choice among cards is equal, given that s fixes what is chosen in either game.

        Such a card is a candidate in both games, with the same keys, and so neither can prefer another.
        """
        own = self.for_some(binder, EQUAL, lambda reader: reader.differs(*bodies), is_seen=True)
        source = self._sets.both(*(self.of_source(relation, binder.source) for relation in (ALIGNED, EQUAL)))
        return self._sets.either(source, own)

    def elsewhere(self, card: Expr) -> Diagram:
        """That it lies in the same zone in both games, if it is a card in both. Or each card of a group."""
        if card.op is Op.GROUP:
            return self._sets.either(*map(self.elsewhere, card.args))
        if card.op is Op.STORED:
            return self._sets.either(*(self._fact(Relation.SAME_ZONE, word) for word in card.args))
        if card.is_group:
            return ALWAYS
        doubt = self._sets.both(self._fact(Relation.SAME_ZONE, card), self.differs(self._sets.zone_of(card)))
        if card.op is Op.AT:
            return self._sets.both(doubt, self.differs(*card.args))
        is_from_a_zone = card.op is Op.BEST and card.args[0].is_zone
        return self._sets.both(doubt, self.differs(card.args[0])) if is_from_a_zone else doubt

    # ---- A seen value that stands in one relation stands in the other

    def _doubt(self, relation: Relation, e: Expr) -> Diagram:
        doubt = self._direct(relation, e)
        if doubt and (other := self._direct(ALIGNED if relation is EQUAL else EQUAL, e)) != ALWAYS:
            return self._sets.both(doubt, self._sets.either(other, self.unseen(e)))
        return doubt

    def _where(self, taken: Diagram) -> Reader:
        reach = self._sets.both(self.state.reach, taken)
        if reach not in self._narrower:
            self._narrower[reach] = Reader(replace(self.state, reach=reach))
            self._narrower[reach]._narrower = self._narrower
        return self._narrower[reach]

    def _of(self, part: Part, number: int) -> Diagram:
        doubt = self.state.doubt(part, number)
        return doubt if self._sets.both(doubt, self.state.reach) else NEVER

    def _fact(self, relation: Relation, e: Expr) -> Diagram:
        return self.state.facts.get((relation, e), ALWAYS)

    def _direct(self, relation: Relation, e: Expr) -> Diagram:
        key = relation, e, *(self._items[item] for item in e.free)
        if key not in self._known:
            rule = self._equal if relation is EQUAL else self._aligned if relation is ALIGNED else self._seen
            doubt = self._fact(relation, e)
            self._known[key] = doubt and self._sets.both(doubt, rule(e))
        return self._known[key]

    def _by_cases(self, e: Expr, doubt: Callable[[Expr], Diagram]) -> Diagram:
        """Of the way that an ITE takes in G."""
        sets, ways = self._sets, ((1, doubt(e.args[1])), (0, doubt(e.args[2])))
        return sets.either(*(sets.both(sets.may_be(e.args[0], value), d) for value, d in ways if d))

    def _paired(self, e: Expr, relation: Relation, doubt: Callable[[Reader], Diagram]) -> Diagram:
        """Of a fold whose items are paired off by this relation."""
        source = self.of_source(relation, e.args[0])
        if source == ALWAYS:
            return ALWAYS
        return self._sets.either(source, self.for_some(ir.Binder(e.data[0], e.args[0]), relation, doubt))

    def _is_card(self, e: Expr) -> bool:
        return e.sizes is None and e.low >= NONE and e.high < self._program.cards

    # ---- Equal

    def _equal(self, e: Expr) -> Diagram:
        sets, reads, op = self._sets, self._sets.reads(e), e.op
        are_items_equal = all(self._items[item].relation is EQUAL for item in e.free)
        if are_items_equal and not reads.cards and reads.slots.isdisjoint(self._doubted):
            return NEVER
        match op:
            case Op.BOUND | Op.UNKNOWN | Op.AT:
                return ALWAYS
            case Op.LOAD:
                return self._equal_slot(e.args[0])
            case Op.AND | Op.OR:
                return self._equal_connective(e)
            case Op.ITE:
                return self._equal_ite(e)
            case Op.EQ | Op.HAS:
                return self._equal_test(e)
            case Op.SIZE:
                doubt = self.differs(e.args[0])
                return sets.both(doubt, self.misaligned(e.args[0])) if e.args[0].is_group else doubt
            case Op.ZONE_OF | Op.POSITION:
                parts = [Part.MEMBERS] if op is Op.ZONE_OF else [Part.MEMBERS, Part.ORDER]
                return sets.either(self.misaligned(e.args[0]), self.of_zone(sets.zone_of(e.args[0]), *parts))
            case Op.SUM | Op.GATHER:
                doubt = self._paired(e, EQUAL, lambda reader: reader.differs(e.args[1]))
                return doubt and sets.both(doubt, self._paired(e, ALIGNED, lambda r: r.differs(e.args[1])))
            case Op.SELECT | Op.BEST | Op.BEST_GROUP | Op.SPLIT:
                return self._equal_choice(e)
            case Op.CONST | Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.LE | Op.NOT | Op.TABLE | Op.RANGE:
                return self.differs(*e.args)
            case Op.GROUP | Op.UNION | Op.WORD | Op.STORED | Op.SUBSETS:
                return self.differs(*e.args)
            case _:
                assert_never(op)

    def _equal_connective(self, e: Expr) -> Diagram:
        """One part that is equal may decide it."""
        sets, doubts = self._sets, [*map(self.differs, e.args)]
        any_part, neutral = sets.any_of(doubts), int(e.op is Op.AND)
        surer = [(part, doubt) for part, doubt in zip(e.args, doubts, strict=True) if doubt != any_part]
        return sets.both(any_part, *(sets.either(doubt, sets.may_be(part, neutral)) for part, doubt in surer))

    def _equal_ite(self, e: Expr) -> Diagram:
        """A condition does not matter where both ways are equal and come to the same."""
        sets, (condition, then, otherwise) = self._sets, e.args
        doubt = self.differs(condition)
        if not (doubt or e.free) and sets.reads(e).cards and len(self._narrower) < _MOST_NARROWED:
            # A way is far cheaper to read where the condition has taken its doubts away.
            ways = ((sets.holds(condition), then), (sets.may_be(condition, 0), otherwise))
            return sets.either(*(sets.both(taken, self._where(taken).differs(way)) for taken, way in ways))
        of_ways = self.differs(then, otherwise)
        if doubt == of_ways:
            return doubt
        if doubt and e.is_truth:
            doubt = sets.both(doubt, sets.either(of_ways, sets.may_be(b.equal(then, otherwise), 0)))
        return sets.either(doubt, self._by_cases(e, self.differs))

    def _equal_slot(self, slot: Expr) -> Diagram:
        sets = self._sets
        doubt = sets.either(self.differs(slot), self.of_zone(slot, Part.VALUE))
        if doubt and (entry := entry_of(self._program, slot)):
            # The sides count as aligned marks: they are equal, and s fixes every card that is face up.
            first, card = entry
            is_none = NEVER if first in self._program.sides else sets.holds(b.equal(card, b.NOTHING))
            return sets.both(
                doubt, sets.either(self.state.doubt(Part.MARKS, first), self.misaligned(card), is_none)
            )
        return doubt

    def _equal_test(self, e: Expr) -> Diagram:
        """Since s is one to one, it keeps which cards are the same, and which are among others."""
        sets, doubt = self._sets, self.differs(*e.args)
        if doubt and (e.op is Op.HAS or all(map(self._is_card, e.args))):
            doubt = sets.both(doubt, sets.either(*map(self.misaligned, e.args)))
        for place, zone in (e.args, e.args[::-1]) if doubt and e.op is Op.EQ else ():
            if place.op is Op.ZONE_OF and zone.op is not Op.ZONE_OF and zone.low > NONE:
                for relation in (EQUAL, ALIGNED):
                    own = sets.either(self._doubt(relation, place.args[0]), self.of_source(relation, zone))
                    doubt = sets.both(doubt, own)
        return doubt

    def _equal_choice(self, e: Expr) -> Diagram:
        """Ties go by the pack's order, so the candidates themselves must be equal."""
        sets, (source, condition, *keys), item = self._sets, e.args, e.data[0]

        def candidate(reader: Reader) -> Diagram:
            own = reader.differs(item, *keys)
            return sets.either(reader.differs(condition), own and sets.both(sets.holds(condition), own))

        doubt = self._paired(e, EQUAL, candidate)
        doubt = doubt and sets.both(doubt, self._paired(e, ALIGNED, candidate))
        if doubt and (unshown := self._fact(Relation.SEEN_IN_BOTH, e)) != ALWAYS:
            return sets.both(doubt, sets.either(unshown, self.once_seen(ir.Binder(item, source), e.args[1:])))
        return doubt

    # ---- Aligned

    def _aligned(self, e: Expr) -> Diagram:
        sets, args = self._sets, e.args
        match e.op:
            case Op.BOUND if self._items[e].relation is ALIGNED:
                return NEVER
            case Op.AT:
                return sets.either(self.differs(*args), self.of_zone(args[0], Part.MEMBERS, Part.ORDER))
            case Op.ITE:
                ways = self._by_cases(
                    e, lambda way: self.misaligned(way) if way.sizes or self._is_card(way) else ALWAYS
                )
                return sets.either(self.differs(args[0]), ways)
            case Op.GROUP | Op.UNION | Op.WORD | Op.STORED:
                return sets.either(*map(self.misaligned, args))
            case Op.SUBSETS:
                return sets.either(self.misaligned(args[0]), self.differs(*args[1:]))
            case Op.SELECT:
                return self._paired(e, ALIGNED, lambda reader: reader.differs(args[1]))
            case Op.GATHER:
                return self._paired(e, ALIGNED, lambda reader: reader.misaligned(args[1]))
            case Op.BEST if args[1] is b.TRUE:
                has_rivals = sets.holds(b.less(b.ONE, b.size(args[0], self._program.cards)))
                return sets.either(self.of_source(ALIGNED, args[0]), has_rivals)
        return ALWAYS

    # ---- Seen

    def _seen(self, e: Expr) -> Diagram:
        sets, args = self._sets, e.args
        match e.op:
            case Op.ITE if e.is_group or self._is_card(e):
                return self._by_cases(e, self.unseen)
            case Op.GROUP | Op.UNION | Op.WORD | Op.STORED:
                return sets.either(*map(self.unseen, args))
            case Op.SUBSETS | Op.SPLIT | Op.BEST_GROUP:
                return self.unseen(args[0])
            case Op.SELECT | Op.BEST:
                binder, is_chosen = ir.Binder(e.data[0], args[0]), sets.holds(args[1])
                doubt = self.for_some(binder, EQUAL, lambda r: sets.both(is_chosen, r.unseen(binder.item)))
                candidates = b.selected(args[0], binder.item, args[1], self._program.cards)
                return sets.both(doubt, self._fact(SEEN, candidates))
            case Op.GATHER:
                return self.for_some(ir.Binder(e.data[0], args[0]), EQUAL, lambda r: r.unseen(args[1]))
        doubt = self._items[e].unseen if e.op is Op.BOUND else self.of_source(SEEN, b.WHOLE_DECK)
        return sets.both(doubt, self._unseen_card(e)) if doubt and self._is_card(e) else doubt

    def _unseen_card(self, card: Expr) -> Diagram:
        sets, program = self._sets, self._program
        doubt = self.of_zone(sets.zone_of(card), Part.FACES)
        if program.sides:
            side = b.add(b.clamp(card, 0, program.cards - 1), b.const(program.sides.start))
            doubt = sets.both(doubt, sets.may_be(b.load(side, 0, 1), 0))
        if card.op is not Op.AT:
            return doubt
        pile, place = card.args
        doubts = []
        for number in pile.values:
            own = b.card_at(b.const(number), place, program.cards)
            is_a_card = sets.may_be(b.equal(own, b.NOTHING), 0)
            doubts.append(sets.both(sets.may_be(pile, number), is_a_card, self._fact(SEEN, own)))
        return sets.both(doubt, sets.either(*doubts))
