"""What each node shows, and what it does to the doubts. Each method changes the state that it is given."""

from collections.abc import Callable, Iterable
from functools import partial

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.ir.flow.card_loops import CardLoop, body_of, card_loops, written_in
from cardproof.ir.flow.conditions import ALL_BUT_THE_VIEWER, Conditions
from cardproof.ir.flow.diagrams import ALWAYS, NEVER, Diagram
from cardproof.ir.flow.foresight import Promise, all_of, chosen, is_shuffled_next
from cardproof.ir.flow.picking import chosen_in, drawn_from, holds_cards, is_picked, sealed_cards
from cardproof.ir.flow.reading import ALIGNED, EQUAL, SEEN, Reader, entry_of
from cardproof.ir.flow.state import Part, Relation, State
from cardproof.ir.flow.suspects import Channel, Suspect
from cardproof.ir.flow.turning import CardMove, turn_after, turns, turns_down

_OF_ZONES = Part.MEMBERS, Part.ORDER, Part.FACES
# What is true of a zone only if it is true of each zone that its cards came from.
_CARRIED = Part.FACE_DOWN, Part.MIXED
_FEW_VALUES = 16


class Transfer:
    def __init__(self, sets: Conditions) -> None:
        self._sets, self._program = sets, sets.program
        # Each with the index of its node.
        self.suspects: dict[Suspect, int] = {}
        self.at = 0
        places: list[ir.Zone | ir.Slot] = [*self._program.zones, *self._program.slots]
        self._steering = graph.slots_read(seer for place in places for seer in place.seers)
        self._sight = {place: sets.holds(sets.sees(place)) for place in places if place.sight != "hidden"}
        self._loops = {at: loop for loop in card_loops(self._program) for at in (loop.start, loop.tick)}
        self._is_sight_by_size = any(b.reads_cards(seer) for place in places for seer in place.seers)

    def start(self) -> State:
        state, choices = State(self._sets), (n for n in self._program.nodes if isinstance(n, ir.Choose))
        if any(drawn_from(offer) for node in choices for offer in node.offers):
            state.put(Part.MIXED, self._program.start_zone, ALWAYS)
        return state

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
        for relation, subject, audience, listeners in promises:
            heard = sets.both(sets.holds(audience), sets.negate(Reader(state).differs(*listeners)))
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

    def _carry(self, state: State, target: Expr, of_source: Callable[[Part], Diagram]) -> None:
        for part in _CARRIED:
            self._spread(state, target, part, self._sets.exists(of_source(part), ALL_BUT_THE_VIEWER))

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
            if part not in (Part.VALUE, Part.MIXED, *_OF_ZONES):
                continue
            place = self._program.slots[number] if part is Part.VALUE else self._program.zones[number]
            if shown := self._sets.both(doubt, self.sight(place), state.reach):
                if part not in (Part.FACES, Part.MIXED):
                    self.need(
                        state, shown, Channel.VARIABLE if part is Part.VALUE else Channel.FACES, place.family
                    )
                state.clear(part, number, self.sight(place))

    # ---- Slots

    def assign(self, state: State, node: ir.Assign, apart: Diagram) -> None:
        """Where the games may be `apart`, the twin need not be here."""
        sets, program, read = self._sets, self._program, Reader(state.copy())
        written, known, learned = graph.slots_written(node), [], []
        if turns(program, node):
            self._turn(state, read, node)
        for slot, value in node.changes:
            first = program.slots[int(slot.low)]
            if first.role == "ghost" or slot.low in program.sides:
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
            if holds_cards(first.type):
                learned += [(r, kept, d) for r, d in self._relations(read, value, first.type, apart)]
            if first.type.name == "card" and sets.survives(value, written, False):
                known.append(b.equal(sets.zone_of(kept), sets.zone_of(value)))
            # Such locals say whose zone is meant, or which option was taken in secret.
            is_small = first.high < _FEW_VALUES and first.type.name != "card" and value.is_const
            is_telling = first.role == "local" and (first.type.name == "player" or is_small)
            if (is_telling or slot.data in self._steering) and sets.survives(value, written, False):
                known.append(b.equal(kept, value))
        if loop := self._loops.get(self.at):
            learned.append((SEEN, loop.waiting, self._wait(state, read, loop, apart)))
        self._mark(state, read, node, apart)
        self._finish(state, node, known)
        for relation, kept, doubt in learned:
            state.learn(relation, kept, sets.exists(doubt, sets.reading(written)))

    def _wait(self, state: State, read: Reader, loop: CardLoop, apart: Diagram) -> Diagram:
        """At the start of a loop or of its round: the doubt that all the cards left waiting are seen."""
        sets, cards = self._sets, self._program.cards
        if self.at == loop.tick:
            return read.unseen(loop.waiting)
        notes = self._program.nodes[loop.start]
        assert isinstance(notes, ir.Assign)
        waits = [*map(sets.holds, loop.flags)]
        for index, (slot, key) in enumerate(notes.changes[cards:-1]):
            doubt = sets.both(waits[index % cards], read.differs(key))
            state.put(Part.VALUE, slot.data, sets.either(apart, doubt))
        unseen = (sets.both(waits[card], read.unseen(b.const(card))) for card in range(cards))
        return sets.any_of(sets.exists(sets.both(state.reach, doubt), sets.of_cards) for doubt in unseen)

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

    def _turn(self, state: State, read: Reader, node: ir.Assign) -> None:
        sets, program = self._sets, self._program
        move, after = program.nodes[self.at - 1], program.nodes[node.next]
        if isinstance(move, CardMove) and turn_after(program, move) is node:
            # They are aligned, or the move was a suspect. And s fixes those that are face up in either game.
            zone = move.targets[0][1] if isinstance(move, ir.Deal) else move.target
            turned = [
                (zone if sets.survives(zone, (), True) else b.unknown("zone", zone.low, zone.high), ALWAYS)
            ]
        else:
            turned = [self._turn_one(state, read, slot, value) for slot, value in node.changes]
        if isinstance(after, ir.Shuffle) and after.span == node.span:
            turned = [(after.zone, ALWAYS)]
        is_down = turns_down(program, node)
        for zone, may_turn in turned:
            # Everyone sees where it lies.
            is_turned = sets.both(may_turn, read.of_zone(zone, Part.FACE_DOWN)) if is_down else may_turn
            self.need(state, sets.both(is_turned, read.of_zone(zone, Part.MEMBERS)), Channel.FACES)
            self._need_places(state, node, zone, sets.both(is_turned, read.of_zone(zone, Part.ORDER)))
            for number in () if is_down else zone.values:
                if number >= 0 and sets.both(state.reach, is_turned, sets.may_be(zone, number)):
                    state.put(Part.FACE_DOWN, number, ALWAYS)

    def _turn_one(self, state: State, read: Reader, slot: Expr, value: Expr) -> tuple[Expr, Diagram]:
        """The zone of the card, and where it may change sides."""
        sets, program, is_turned = self._sets, self._program, ALWAYS
        if slot.is_const:
            # It matters only if the card ends face up in one of the games, and then it is seen.
            card, if_seen = b.const(slot.data - program.sides.start), read.state.copy()
            if_seen.learn(SEEN, card, NEVER)
            doubt = Reader(if_seen).differs(value)
            is_turned = sets.may_be(b.equal(value, program.read(slot.data)), 0)
        elif entry := entry_of(program, slot):
            card = entry[1]
            doubt = sets.either(read.misaligned(card), read.differs(value))
        else:
            card, doubt = b.NOTHING, ALWAYS
        self.need(state, doubt, Channel.FACES)
        return sets.zone_of(card), is_turned

    def _need_places(self, state: State, node: ir.Effect, zone: Expr, doubt: Diagram) -> None:
        """The place of a card that is face up in a pile is seen, but says nothing once that is shuffled."""
        sets, zones = self._sets, self._program.zones
        for number in zone.values if doubt else ():
            where = sets.both(state.reach, doubt, sets.may_be(zone, number))
            if number < 0 or not zones[number].ordered or not where:
                continue
            if not any(is_shuffled_next(sets, node, pile) for pile in {zone, b.const(number)}):
                self.suspect(Channel.FACES)

    # ---- Cards

    def move_card(self, state: State, node: ir.MoveCard) -> None:
        sets, read = self._sets, Reader(state.copy())
        source, stray = sets.zone_of(node.card), read.misaligned(node.card)
        self.need(state, sets.either(read.differs(node.target), read.elsewhere(node.card)), Channel.CARDS)
        self._need_unwatched(state, stray)
        self._spread(state, source, Part.MEMBERS, stray)
        self._spread(state, node.target, Part.MEMBERS, stray)
        self._spread(state, node.target, Part.FACES, read.unseen(node.card))
        self._carry(state, node.target, partial(read.of_zone, source))
        self._put_down(state, ALWAYS)
        # An aligned card is the one that moves in both games or in neither.
        together = [
            (e, sets.either(doubt, stray, read.misaligned(e)))
            for (relation, e), doubt in state.facts.items()
            if relation is Relation.SAME_ZONE and sets.survives(e, (), True)
        ]
        self._finish(state, node)
        for e, doubt in together:
            state.learn(Relation.SAME_ZONE, e, sets.exists(doubt, sets.of_cards))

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
            # Everyone sees how many come from each zone, and whoever sees the target which.
            parted = sets.both(self._in_its_zones(read, node.cards, Part.MEMBERS), read.elsewhere(group))
            is_watched = sets.holds(sets.sees_zone(node.target))
            amounts = sets.both(parted, is_watched) if test is b.TRUE else sets.either(stray, parted)
            # They go in the pack's order.
            disorder = unseen
        of_source = (
            partial(read.of_zone, source) if source.is_zone else partial(self._in_its_zones, read, node.cards)
        )
        self._need_places(state, node, node.target, sets.both(disorder, of_source(Part.FACE_DOWN)))
        self.need(state, sets.either(read.differs(node.target), amounts), Channel.CARDS)
        if test is b.TRUE:
            self._in_each(state, source, [*_OF_ZONES, *_CARRIED], ALWAYS)
        elif source.is_zone:
            self._spread(state, source, Part.MEMBERS, stray)
        for part, doubt in zip(_OF_ZONES, (stray, disorder, unseen), strict=True):
            self._spread(state, node.target, part, doubt)
        self._carry(state, node.target, of_source)
        self._finish(state, node)

    def move_one_by_one(self, state: State) -> int | None:
        """If a loop starts here that only moves each card of a zone: runs it whole, and says where it ends.

        The games may take unseen cards in different orders, but that shows no more than `move all` does.
        """
        sets, program, loop = self._sets, self._program, self._loops.get(self.at)
        if not loop or loop.start != self.at or loop.zone is None or self._is_sight_by_size:
            return None
        match body_of(program, loop), program.nodes[loop.end]:
            case [ir.MoveCard() as move], ir.Branch(otherwise=done) if move.card is loop.card:
                is_steady = sets.survives(move.target, written_in(program, loop), True)
            case _:
                return None
        read = Reader(state)
        # A card that is face up, or held up, would show where it comes in the order.
        watched = sets.either(read.of_zone(loop.zone, Part.FACE_DOWN), state.doubt(Part.HELD_UP, 0))
        if not is_steady or sets.both(state.reach, watched, read.of_zone(loop.zone, Part.FACES, Part.ORDER)):
            return None
        self.move_all(state, ir.MoveAll(move.span, done, all_of(program, loop.zone), move.target, move.under))
        return done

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
            self._carry(state, zone, partial(read.of_zone, node.source))
        self._finish(state, node)

    def shuffle(self, state: State, node: ir.Shuffle) -> None:
        """It gives s new values on the pile, which keeps it one to one only if the pile was aligned."""
        self.need(state, Reader(state).of_source(ALIGNED, node.zone), Channel.CARDS)
        self._in_each(state, node.zone, [Part.ORDER, *_CARRIED], ALWAYS)
        self._spread(state, node.zone, Part.FACES, ALWAYS)
        self._pair_anew(state, ALWAYS)
        self._put_down(state, ALWAYS)
        self._finish(state, node)

    def _pair_anew(self, state: State, where: Diagram) -> None:
        """Where s changes, what was said in terms of it is in doubt."""
        sets = self._sets
        for (part, first), doubt in list(state.places.items()):
            if part is Part.BLANK:
                state.add(Part.MARKS, first, sets.both(doubt, where))
        facts, state.facts = state.facts, {}
        for (relation, e), doubt in facts.items():
            state.learn(relation, e, doubt if relation is EQUAL else sets.either(doubt, where))

    def _mix(self, state: State, offer: ir.Offer) -> None:
        """To draw from a zone gives s new values on its cards that nothing has mixed yet. None moves."""
        sets, zones, sources = self._sets, self._program.zones, drawn_from(offer)
        for number, zone in enumerate(zones):
            is_source = any(source is b.WHOLE_DECK or number in source.values for source in sources)
            unmixed = sets.both(state.doubt(Part.MIXED, number), sets.negate(self.sight(zone)))
            if is_source and unmixed:
                for part in (Part.FACES, Part.ORDER):
                    self._spread(state, b.const(number), part, unmixed)
                state.put(Part.MIXED, number, NEVER)
                self._pair_anew(state, unmixed)
            if is_source and zone.ordered:
                # Everyone would see whether the card came from above one that is face up.
                doubts = (state.doubt(part, number) for part in (Part.ORDER, Part.FACE_DOWN))
                self.need(state, sets.both(*doubts), Channel.FACES)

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
            is_mover, unpaired = NEVER, self._moves(before, offer, ALIGNED)[2]
            self.need(state, sets.both(listed, unpaired), Channel.DRAW)
            self._mix(state, offer)
            read = self._moves(state.copy(), offer, EQUAL)[0]
        else:
            is_mover, unpaired = sets.holds(sets.hears(node.player)), NEVER
            self.need(state, read.differs(node.player), Channel.MOVER)
            self.need(state, sets.both(is_mover, listed), Channel.MOVES, offer.action)
            self._put_down(state, ALWAYS)
        written = {argument.slot for argument in offer.arguments}
        state.forget(written)

        def afterwards(doubt: Diagram) -> Diagram:
            return sets.exists(sets.both(is_move, doubt), sets.of_items | sets.reading(written))

        for argument in offer.arguments:
            kept, is_named = (
                self._program.read(argument.slot),
                is_mover if is_picked(offer, argument) else ALWAYS,
            )
            unseen = read.unseen(argument.value) if holds_cards(argument.type) else NEVER
            state.put(Part.VALUE, argument.slot, afterwards(sets.both(sets.negate(is_named), unseen)))
            if holds_cards(argument.type):
                # If chance could not take the counterpart, the draw says something of the card that it takes.
                state.learn(ALIGNED, kept, afterwards(sets.both(sets.either(is_named, unpaired), unseen)))
                state.learn(SEEN, kept, afterwards(unseen))
            if (zone := chosen_in(offer, argument)) and sets.survives(zone, written, False):
                state.learn(Relation.SAME_ZONE, kept, afterwards(read.differs(zone)))
                if argument.type != types.WORD:
                    state.assume(sets.holds(b.equal(sets.zone_of(kept), zone)))

    def unseal(self, state: State, node: ir.Mark) -> None:
        """A picked card is named if it is in sight by now, and it may have been shuffled since."""
        read = Reader(state)
        for card in map(self._program.read, sealed_cards(self._program, node)):
            self.need(state, self._sets.both(read.differs(card), read.misaligned(card)), Channel.FACES)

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
