"""What each node shows, and what it does to the doubts. Each method changes the state that it is given."""

from collections.abc import Iterable

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.ir.flow.conditions import Conditions
from cardproof.ir.flow.diagrams import ALWAYS, NEVER, Diagram
from cardproof.ir.flow.foresight import Promise, chosen
from cardproof.ir.flow.reading import ALIGNED, EQUAL, SEEN, Reader, entry_of
from cardproof.ir.flow.state import Part, Relation, State
from cardproof.ir.flow.suspects import Channel, Suspect

_OF_ZONES = Part.MEMBERS, Part.ORDER, Part.FACES
_FEW_VALUES = 16


def is_picked(offer: ir.Offer, argument: ir.Argument) -> bool:
    """Whether it is cards that are taken from where they lie, rather than something named."""
    if argument.is_spoken or not _holds_cards(argument.type):
        return False
    parts = [argument.value, offer.condition, *(binder.source for binder in offer.binders)]
    is_from_a_zone = any(binder.source.is_zone for binder in offer.binders)
    return (
        is_from_a_zone
        or any(map(b.reads_cards, parts))
        or any(e.op is Op.STORED for e in subexpressions(parts))
    )


def _holds_cards(type_: types.Scalar) -> bool:
    return type_ == types.WORD or type_.name == "card"


class Transfer:
    def __init__(self, sets: Conditions) -> None:
        self._sets, self._program = sets, sets.program
        # Each with the index of its node.
        self.suspects: dict[Suspect, int] = {}
        self.at = 0
        places: list[ir.Zone | ir.Slot] = [*self._program.zones, *self._program.slots]
        self._steering = graph.slots_read(seer for place in places for seer in place.seers)
        self._sight = {place: sets.holds(sets.sees(place)) for place in places if place.sight != "hidden"}

    def sight(self, place: ir.Zone | ir.Slot) -> Diagram:
        return self._sight.get(place, NEVER)

    def need(self, state: State, doubt: Diagram, channel: Channel, name: str = "") -> None:
        """The analysis goes on as if it had been met, so that one leak is one suspect."""
        if self._sets.both(state.reach, doubt):
            self.suspect(channel, name)

    def suspect(self, channel: Channel, name: str = "") -> None:
        self.suspects.setdefault(Suspect(self._program.nodes[self.at].span, channel, name), self.at)

    def expect(self, state: State, promises: Iterable[Promise]) -> None:
        sets = self._sets
        for relation, subject, audience in promises:
            heard = sets.holds(audience)
            state.learn(relation, subject, sets.negate(heard))
            if subject.op is Op.LOAD and subject.args[0].is_const:
                # A shuffle will take its other relations away.
                state.put(Part.VALUE, subject.args[0].data, Reader(state).differs(subject))
            elif relation is SEEN and subject.op is Op.SELECT and subject.args[1] is b.TRUE:
                self._in_each(state, subject.args[0], [Part.FACES], heard)

    def _in_each(self, state: State, source: Expr, parts: Iterable[Part], where: Diagram) -> None:
        """Clears doubts of the zone that `source` surely is, or of all zones."""
        if source is b.WHOLE_DECK:
            cases = dict.fromkeys(range(len(self._program.zones)), ALWAYS)
        else:
            cases = self._sets.cases(source) or {}
        for part in parts:
            for number, case in cases.items():
                state.clear(part, number, self._sets.both(case, where))

    def _spread(self, state: State, zone: Expr, part: Part, doubt: Diagram) -> None:
        for number in zone.values if doubt else ():
            if number >= 0 and (part is not Part.ORDER or self._program.zones[number].ordered):
                state.add(part, number, self._sets.both(self._sets.may_be(zone, number), doubt))

    def _finish(self, state: State, node: ir.Node, known: Iterable[Expr] = ()) -> None:
        """Events go by the sight before the node, and then sight may change. `known` holds afterwards."""
        self.look(state)
        written, moves_cards = graph.slots_written(node), bool(graph.zones_written(node))
        state.forget(written, moves_cards)
        for condition in known:
            state.assume(self._sets.holds(condition))
        if moves_cards or not self._steering.isdisjoint(written):
            self.look(state)

    def look(self, state: State) -> None:
        """What is in sight must be the same, and its cards are seen."""
        for (part, number), doubt in list(state.places.items()):
            if part is not Part.VALUE and part not in _OF_ZONES:
                continue
            place = self._program.slots[number] if part is Part.VALUE else self._program.zones[number]
            if shown := self._sets.both(doubt, self.sight(place), state.reach):
                if part is not Part.FACES:
                    self.need(
                        state, shown, Channel.VARIABLE if part is Part.VALUE else Channel.FACES, place.family
                    )
                state.clear(part, number, self.sight(place))

    # ---- Slots

    def assign(self, state: State, node: ir.Assign, apart: Diagram) -> None:
        """Where the games may be `apart`, the twin need not be here."""
        sets, program, read = self._sets, self._program, Reader(state.copy())
        written, known, learned = graph.slots_written(node), [], []
        for slot, value in node.changes:
            first = program.slots[int(slot.low)]
            if first.role == "ghost":
                continue
            if slot.low in program.sides:
                self._turn(state, read, node, slot, value)
                continue
            doubt = sets.either(apart, read.differs(value))
            if slot.is_const:
                state.put(Part.VALUE, slot.data, doubt)
            else:
                # The twin may assign another entry.
                astray = read.differs(slot)
                for number in slot.values:
                    state.add(
                        Part.VALUE, number, sets.either(astray, sets.both(sets.may_be(slot, number), doubt))
                    )
            if not slot.is_const or len(node.changes) > len(written):
                continue
            kept = program.read(slot.data)
            if _holds_cards(first.type):
                learned += [(r, kept, d) for r, d in self._relations(read, value, first.type, apart)]
            if first.type.name == "card" and sets.survives(value, written, False):
                known.append(b.equal(sets.zone_of(kept), sets.zone_of(value)))
            # Such locals say whose zone is meant, or which option was taken in secret.
            is_small = first.high < _FEW_VALUES and first.type.name != "card" and value.is_const
            is_telling = first.role == "local" and (first.type.name == "player" or is_small)
            if (is_telling or slot.data in self._steering) and sets.survives(value, written, False):
                known.append(b.equal(kept, value))
        self._mark(state, read, node, apart)
        self._finish(state, node, known)
        for relation, kept, doubt in learned:
            state.learn(relation, kept, sets.exists(doubt, sets.reading(written)))

    def _relations(
        self, read: Reader, value: Expr, type_: types.Scalar, apart: Diagram
    ) -> list[tuple[Relation, Diagram]]:
        either = self._sets.either
        found = [(ALIGNED, either(apart, read.misaligned(value))), (SEEN, read.unseen(value))]
        if type_ != types.WORD:
            found.append((Relation.SAME_ZONE, either(apart, read.elsewhere(value))))
        return found

    def _mark(self, state: State, read: Reader, node: ir.Assign, apart: Diagram) -> None:
        """For the variables with an entry for each card."""
        sets, program = self._sets, self._program
        rows: dict[int, list[tuple[Expr, Expr]]] = {}
        for slot, value in node.changes:
            if (card := program.slots[int(slot.low)].card) is not None and slot.low not in program.sides:
                rows.setdefault(int(slot.low) - card, []).append((slot, value))
        for first, changes in rows.items():
            slot, value = changes[0]
            doubt = sets.either(apart, read.differs(value))
            if changes == [(b.const(first + card), value) for card in range(program.cards)]:
                state.put(Part.MARKS, first, doubt)
                state.put(Part.BLANK, first, doubt)
                continue
            entry = entry_of(program, slot) if len(changes) == 1 else None
            state.add(Part.MARKS, first, sets.either(doubt, read.misaligned(entry[1])) if entry else ALWAYS)
            state.put(Part.BLANK, first, ALWAYS)

    def _turn(self, state: State, read: Reader, node: ir.Assign, slot: Expr, value: Expr) -> None:
        sets, program = self._sets, self._program
        if slot.is_const:
            # It matters only if the card ends face up in one of the games, and then it is seen.
            card, if_seen = b.const(slot.data - program.sides.start), read.state.copy()
            if_seen.learn(SEEN, card, NEVER)
            doubt = Reader(if_seen).differs(value)
        elif entry := entry_of(program, slot):
            card = entry[1]
            doubt = sets.either(read.misaligned(card), read.differs(value))
        else:
            card, doubt = b.NOTHING, ALWAYS
        # Its place is seen too, but that says nothing if the pile is shuffled at once.
        is_for_a_shuffle = (
            isinstance(after := program.nodes[node.next], ir.Shuffle) and after.span == node.span
        )
        parts = [Part.MEMBERS] if is_for_a_shuffle else [Part.MEMBERS, Part.ORDER]
        self.need(state, sets.either(doubt, read.of_zone(sets.zone_of(card), *parts)), Channel.FACES)

    # ---- Cards

    def move_card(self, state: State, node: ir.MoveCard) -> None:
        sets, read = self._sets, Reader(state.copy())
        source, stray = sets.zone_of(node.card), read.misaligned(node.card)
        self.need(state, sets.either(read.differs(node.target), read.elsewhere(node.card)), Channel.CARDS)
        self._need_unwatched(state, stray)
        self._spread(state, source, Part.MEMBERS, stray)
        self._spread(state, node.target, Part.MEMBERS, stray)
        self._spread(state, node.target, Part.FACES, read.unseen(node.card))
        self._put_down(state, ALWAYS)
        self._finish(state, node)

    def _put_down(self, state: State, where: Diagram) -> None:
        for part in (Part.HELD_UP, Part.HELD_IN_ORDER):
            state.clear(part, 0, where)

    def _need_unwatched(self, state: State, stray: Diagram, is_whole: bool = False) -> None:
        """Other cards may move in the twin only if it is sure that no face goes with them."""
        watched = (
            ALWAYS
            if self._program.sides
            else state.doubt(Part.HELD_IN_ORDER if is_whole else Part.HELD_UP, 0)
        )
        self.need(state, self._sets.both(stray, watched), Channel.FACES)

    def move_all(self, state: State, node: ir.MoveAll) -> None:
        sets, read, pack = self._sets, Reader(state.copy()), self._program.cards
        source, item, test = node.cards.binder.source, node.cards.binder.item, node.cards.condition
        group = chosen(node.cards, pack)
        stray, unseen = read.misaligned(group), read.unseen(group)
        if source.is_zone:
            amounts = sets.either(
                read.differs(source), sets.both(stray, read.differs(b.total(source, item, test, pack)))
            )
            is_pile = sets.either(
                *(sets.may_be(source, n) for n in source.values if self._program.zones[n].ordered)
            )
            is_set = sets.either(
                *(sets.may_be(source, n) for n in source.values if not self._program.zones[n].ordered)
            )
            disorder = sets.either(
                sets.both(is_pile, read.of_zone(source, Part.ORDER)), sets.both(is_set, unseen)
            )
            self.need(
                state,
                sets.both(read.of_zone(source, Part.ORDER), sets.holds(sets.sees_zone(node.target))),
                Channel.FACES,
            )
            self._need_unwatched(state, sets.either(stray, read.of_zone(source, Part.ORDER)), test is b.TRUE)
        else:
            # Everyone sees how many come from each zone. They go in the pack's order.
            amounts = (
                NEVER
                if test is b.TRUE
                else sets.either(stray, self._in_its_zones(read, node.cards, Part.MEMBERS))
            )
            disorder = unseen
        self.need(state, sets.either(read.differs(node.target), amounts), Channel.CARDS)
        if test is b.TRUE:
            self._in_each(state, source, _OF_ZONES, ALWAYS)
        elif source.is_zone:
            self._spread(state, source, Part.MEMBERS, stray)
        for part, doubt in zip(_OF_ZONES, (stray, disorder, unseen), strict=True):
            self._spread(state, node.target, part, doubt)
        self._finish(state, node)

    def _in_its_zones(self, read: Reader, cards: ir.Cards, *parts: Part) -> Diagram:
        sets = self._sets
        doubt = read.of_zone(sets.zone_of(cards.binder.item), *parts)
        return doubt and read.for_some(
            cards.binder, EQUAL, lambda _: sets.both(doubt, sets.holds(cards.condition))
        )

    def deal(self, state: State, node: ir.Deal) -> None:
        sets, read = self._sets, Reader(state.copy())
        stray, unseen = (
            read.of_zone(node.source, Part.MEMBERS, Part.ORDER),
            read.of_zone(node.source, Part.FACES),
        )
        self.need(state, read.differs(node.source, node.count), Channel.CARDS)
        self._need_unwatched(state, stray)
        self._spread(state, node.source, Part.MEMBERS, stray)
        for condition, zone in node.targets:
            gets = sets.holds(condition)
            self.need(
                state,
                sets.either(read.differs(condition), sets.both(gets, read.differs(zone))),
                Channel.CARDS,
            )
            self._spread(state, zone, Part.MEMBERS, sets.both(gets, stray))
            self._spread(state, zone, Part.FACES, sets.both(gets, unseen))
        self._finish(state, node)

    def shuffle(self, state: State, node: ir.Shuffle) -> None:
        """It gives s new values on the pile, which keeps it one to one only if the pile was aligned."""
        self.need(state, Reader(state).of_source(ALIGNED, node.zone), Channel.CARDS)
        self._in_each(state, node.zone, [Part.ORDER], ALWAYS)
        self._spread(state, node.zone, Part.FACES, ALWAYS)
        for (part, first), doubt in list(state.places.items()):
            if part is Part.BLANK:
                state.add(Part.MARKS, first, doubt)
        state.facts = {fact: doubt for fact, doubt in state.facts.items() if fact[0] is EQUAL}
        self._put_down(state, ALWAYS)
        self._finish(state, node)

    def show(self, state: State, node: ir.Show) -> None:
        sets, read = self._sets, Reader(state)
        cards, heard = chosen(node.cards, self._program.cards), sets.holds(sets.hears(node.viewer))
        self.need(state, read.differs(node.viewer), Channel.LISTENER)
        # Where they lie is shown with them.
        if cards.is_group:
            places = self._in_its_zones(read, node.cards, Part.MEMBERS, Part.ORDER)
        else:
            places = read.differs(b.position(cards, self._program.cards), sets.zone_of(cards))
        self.need(state, sets.both(heard, sets.either(read.differs(cards), places)), Channel.FACES)
        state.learn(ALIGNED, cards, read.misaligned(cards))
        state.add(Part.HELD_UP, 0, heard)
        strays = (doubt for (part, _), doubt in state.places.items() if part in (Part.MEMBERS, Part.ORDER))
        state.add(Part.HELD_IN_ORDER, 0, sets.both(heard, sets.either(*strays)))

    def tell(self, state: State, node: ir.Tell) -> None:
        self.need(state, Reader(state).differs(node.listener), Channel.LISTENER)
        self._put_down(state, self._sets.holds(self._sets.hears(node.listener)))

    # ---- Choices

    def offer(self, state: State, node: ir.Choose, offer: ir.Offer) -> None:
        sets, before = self._sets, state.copy()
        read, is_move, listed = self._moves(before, offer, EQUAL)
        if node.is_chance:
            # The same draw is assumed. That is fair only if the twin draws from the same items.
            is_mover, paired = NEVER, self._moves(before, offer, ALIGNED)[2] if listed else NEVER
            self.need(state, sets.both(listed, paired), Channel.DRAW)
        else:
            is_mover = sets.holds(sets.hears(node.player))
            self.need(state, read.differs(node.player), Channel.MOVER)
            self.need(state, sets.both(is_mover, listed), Channel.MOVES, offer.action)
            self._put_down(state, ALWAYS)
        written = {argument.slot for argument in offer.arguments}
        state.forget(written)
        sources = {binder.item: binder.source for binder in offer.binders if binder.source.is_zone}

        def afterwards(doubt: Diagram) -> Diagram:
            return sets.exists(sets.both(is_move, doubt), sets.of_items | sets.reading(written))

        for argument in offer.arguments:
            kept, is_named = (
                self._program.read(argument.slot),
                is_mover if is_picked(offer, argument) else ALWAYS,
            )
            unseen = read.unseen(argument.value) if _holds_cards(argument.type) else NEVER
            state.put(Part.VALUE, argument.slot, afterwards(sets.both(sets.negate(is_named), unseen)))
            if _holds_cards(argument.type):
                state.learn(ALIGNED, kept, afterwards(sets.both(is_named, unseen)))
                state.learn(SEEN, kept, afterwards(unseen))
            if (
                (zone := sources.get(argument.value))
                and not zone.free
                and sets.survives(zone, written, False)
            ):
                state.learn(Relation.SAME_ZONE, kept, afterwards(read.differs(zone)))
                state.assume(sets.holds(b.equal(sets.zone_of(kept), zone)))

    def _moves(self, state: State, offer: ir.Offer, relation: Relation) -> tuple[Reader, Diagram, Diagram]:
        """A reader for its items, what is true of them, and the doubt that the moves are so related."""
        sets, read, is_move, doubts = self._sets, Reader(state), ALWAYS, []
        for binder in offer.binders:
            own = EQUAL if binder.source.op is Op.RANGE else relation
            doubts.append(sets.both(is_move, read.of_source(own, binder.source)))
            read, is_item = read.inside(binder, own)
            is_move = sets.both(is_move, is_item)
        doubts.append(sets.both(is_move, read.differs(offer.condition)))
        is_move = sets.both(is_move, sets.holds(offer.condition))
        doubts += (sets.both(is_move, read.differs(duty.condition)) for duty in offer.duties)
        for argument in offer.arguments:
            is_paired = relation is ALIGNED and is_picked(offer, argument)
            doubts.append(
                sets.both(is_move, (read.misaligned if is_paired else read.differs)(argument.value))
            )
        return read, is_move, sets.exists(sets.either(*doubts), sets.of_items)
