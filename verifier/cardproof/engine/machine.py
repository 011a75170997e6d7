"""The interpreter's core: a position, and the way from one pause to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from cardproof.engine import events
from cardproof.engine.peeking import Peek, is_named_card, peeks
from cardproof.engine.python.combinations import Combinations, Joined, Unlisted
from cardproof.engine.python.combinations import Move as Move
from cardproof.engine.python.offers import CompiledOffer
from cardproof.engine.python.program import compiled
from cardproof.engine.python.runtime import BITS, TooMany, TooManyGroups, TooManyMoves
from cardproof.engine.sight import Place, can_see, opening_sight
from cardproof.engine.visibility import offer_of
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, INFINITY, NONE, Bound, Expr
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError, Code, error

# Each offer that has a move, with a list of moves and the mask of those in it that count.
# `Combinations` all count, and have the mask _ALL.
Offered = list[tuple[CompiledOffer, Sequence[Move], int]]
_ALL = -1
# So few moves are written out even if they could be counted: whoever goes through them is then quicker.
_FEW_MOVES = 300


class Machine:
    """`run` goes on from `next` to a pause, and sets `at` there. Drive it through `stepping`."""

    def __init__(self, program: ir.Program, *, record_events: bool = False) -> None:
        self.program = program
        self.values = [slot.initial for slot in program.slots]
        self.masks = [0] * len(program.zones)
        self.piles: list[list[int] | None] = [[] if zone.ordered else None for zone in program.zones]
        # The extra entry answers for NONE, which as an index is the last.
        self.zone_of = [*[program.start_zone] * program.cards, -1]
        self.masks[program.start_zone] = (1 << program.cards) - 1
        if program.zones[program.start_zone].ordered:
            self.piles[program.start_zone] = list(range(program.cards))
        self.events: list[events.Event] | None = [] if record_events else None
        # The least and greatest reading of each gauge so far, and who to tell when one widens.
        self.lows: list[Bound] = [INFINITY] * len(program.gauges)
        self.highs: list[Bound] = [-INFINITY] * len(program.gauges)
        self.on_reading: Callable[[int, int, int], None] | None = None
        self.at = self.next = 0
        # As the events so far have it. It is replaced, not changed, so copies may share it.
        self._sight = opening_sight(program)
        self._code, self._peeks = compiled(program), peeks(program)

    def copy(self) -> Machine:
        # Several times as fast as `copy.copy`, and the verifier keeps a copy at every step.
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.values, twin.masks, twin.zone_of = self.values[:], self.masks[:], self.zone_of[:]
        twin.lows, twin.highs = self.lows[:], self.highs[:]
        twin.piles = [None if pile is None else pile[:] for pile in self.piles]
        twin.events = None if self.events is None else self.events[:]
        return twin

    def run(self) -> ir.Head | ir.Choose | ir.Shuffle | ir.End | ir.Fail:
        stretches, at = self._code.stretches, self.next
        values, masks, piles, zone_of = self.values, self.masks, self.piles, self.zone_of
        try:
            while at >= 0:
                at = stretches[at](self, values, masks, piles, zone_of)
        except TooMany as what:
            raise self._too_many(at, what) from None
        self.at = at = ~at
        node, self.next = self._code.pauses[at]
        return node

    def step(self) -> None:
        """Runs only the `next` node, which is no pause."""
        try:
            self.next = self._code.single_nodes[self.next](self, *self._state)
        except TooMany as what:
            raise self._too_many(self.next, what) from None

    def evaluate(self, *expressions: Expr) -> tuple[int, ...]:
        try:
            found = self._code.evaluators[expressions](self.values, self.masks, self.piles, self.zone_of)
        except TooMany as what:
            raise self._too_many(self.at, what) from None
        return tuple(map(int, found))

    def cards_in(self, zone: int) -> tuple[int, ...]:
        """A pile from the top; a set from its lowest card."""
        pile = self.piles[zone]
        return BITS[self.masks[zone]] if pile is None else tuple(pile)

    @property
    def scores(self) -> list[int] | None:
        return list(self.evaluate(*self.program.scores)) if self.program.scores else None

    @property
    def times(self) -> dict[str, int]:
        """How often each step and action has started."""
        return {step: self.values[slot] for step, slot in self.program.counters.items()}

    def sees(self, seat: int, place: Place) -> bool:
        return bool(self.evaluate(place.seers[seat])[0]) if place.seers else can_see(seat, place)

    def is_face_up(self, card: int) -> bool:
        return bool(self.program.sides and self.values[self.program.sides[card]])

    def swap(self, one: int, other: int) -> None:
        """Two cards change places."""
        zones = self.zone_of[one], self.zone_of[other]
        self.zone_of[other], self.zone_of[one] = zones
        for zone in zones:
            self.masks[zone] ^= (1 << one) ^ (1 << other)
        for pile in filter(None, (self.piles[zone] for zone in set(zones))):
            pile[:] = [one if card == other else other if card == one else card for card in pile]

    # ---- At a Shuffle

    @property
    def zone_to_shuffle(self) -> int:
        node = self.program.nodes[self.at]
        assert isinstance(node, ir.Shuffle)
        return int(node.zone.data) if node.zone.is_const else self.evaluate(node.zone)[0]

    def arrange(self, order: Sequence[int]) -> None:
        """Gives the shuffle its result, top first. `run` goes on from there."""
        zone = self.zone_to_shuffle
        self.piles[zone] = list(order)
        if self.events is not None:
            self.events.append(events.Shuffled(self.at, zone, tuple(order)))
        (self.next,) = graph.successors(self.program.nodes[self.at])

    # ---- At a Choose

    @property
    def choice(self) -> ir.Choose:
        node = self.program.nodes[self.at]
        assert isinstance(node, ir.Choose)
        return node

    def moves(self) -> Sequence[Move]:
        """The legal moves in a fixed order."""
        return self.listed(self.offered())

    def offered(self) -> Offered:
        """The legal moves, in the form that `advised` narrows and `listed` writes out."""
        found: Offered = []
        try:
            for offer in self._code.offers[self.at]:
                if offer.counted:
                    moves = offer.counted.legal(self._state)
                    mask = _ALL if moves else 0
                else:
                    moves, mask = offer.legal(self.values, self.masks, self.piles, self.zone_of)
                if mask:
                    found.append((offer, moves, mask))
        except TooMany as what:
            raise self._too_many(self.at, what) from None
        return found

    def most_moves(self) -> int:
        """How many legal moves there are, if those with different copies of a card count apart."""
        return sum(len(moves) if mask == _ALL else mask.bit_count() for _, moves, mask in self.offered())

    def advised(self, offered: Offered) -> Offered:
        """What the advice leaves. It reads nothing that the mover cannot see."""
        kept: Offered = []
        peek = self._peeks[self.at]
        guess = self.guess(peek) if peek else None
        for place, (offer, moves, mask) in enumerate(offered, 1):
            if offer.advice:
                has_others = bool(kept) or place < len(offered)
                try:
                    if offer.counted and isinstance(moves, Combinations):
                        moves = offer.counted.advised((guess or self)._state, moves, has_others)
                        mask, tests = _ALL if moves else 0, []
                    elif guess:
                        tests = offer.test_advice_in(guess._state, self._state, mask)
                    else:
                        tests = offer.test_advice(self.values, self.masks, self.piles, self.zone_of, mask)[2]
                except TooMany as what:
                    raise self._too_many(self.at, what) from None
                for number, test in enumerate(tests):
                    if mask & test or (has_others and not offer.advice[number].if_able):
                        mask &= test
            if mask:
                kept.append((offer, moves, mask))
        return kept

    def guess(self, peek: Peek) -> Machine:
        """The position as the mover imagines it, which follows from what they see.

        The unseen cards fill the unseen zones in the order of the pack. Unseen values are as at the start.
        """
        program, guess, seat = self.program, self.copy(), self.mover()
        unseen = [number for number, zone in enumerate(program.zones) if not self.sees(seat, zone)]
        hidden = {card for zone in unseen for card in self.cards_in(zone) if not self.is_face_up(card)}
        pool = iter(sorted(hidden))
        for zone in unseen:
            cards = [next(pool) if card in hidden else card for card in self.cards_in(zone)]
            guess.masks[zone] = sum(1 << card for card in cards)
            guess.piles[zone] = cards if program.zones[zone].ordered else None
            for card in cards:
                guess.zone_of[card] = zone
        for number in peek.veiled:
            slot, value = program.slots[number], self.values[number]
            is_in_sight = is_named_card(slot) and value != NONE and value not in hidden
            if not (is_in_sight or self.sees(seat, slot)):
                guess.values[number] = slot.initial
        return guess

    @property
    def _state(self) -> tuple[object, ...]:
        """As the generated code takes it."""
        return self.values, self.masks, self.piles, self.zone_of

    def listed(self, offered: Offered) -> Sequence[Move]:
        found: list[Move] = []
        parts: list[Sequence[Move]] = []
        for offer, moves, mask in offered:
            if mask == _ALL and len(moves) > _FEW_MOVES:
                parts += found, moves
                found = []
            elif mask == _ALL:
                found += moves
            elif offer.may_repeat and not offer.offer.is_chance:
                found += self._distinct(offer, map(moves.__getitem__, BITS[mask]))
            else:
                for bit in BITS[mask]:
                    found.append(moves[bit])
        return Joined([*parts, found]) if parts else found

    def find(self, text: str, moves: Sequence[Move]) -> Move | None:
        """The first of the `moves` that `text` means."""
        if isinstance(moves, Unlisted):
            moves = moves.within(self.cards_named(text))
        written: dict[str, Move] = {}
        for move in moves:
            written.setdefault(self.write(move), move)
        meant = read_move(self.program, text, written)
        return None if meant is None else written[meant]

    def cards_named(self, text: str) -> int:
        """The mask of every card that a word of the text may stand for."""
        pack, words = self.program.setup.pack, text.replace(",", " ").split()
        spelled = {word.lower() for word in words}
        named = {card for card, name in enumerate(pack.names) if name.lower() in spelled}
        return sum(1 << card for card in named.union(*map(pack.copies_of, words)))

    def forbidden(self, cards: int = _ALL) -> dict[Move, str]:
        """The moves that only a duty stands in the way of, each with the first such duty's name.

        It may leave out those that take a card outside the mask `cards`.
        """
        return {move: duty for duty, moves in self._ruled_out(cards) for move in moves}

    def duties_that_bind(self) -> list[str]:
        """The names of those that rule out a move here."""
        return list(dict.fromkeys(duty for duty, moves in self._ruled_out(_ALL) if any(moves)))

    def _ruled_out(self, cards: int) -> Iterator[tuple[str, Iterable[Move]]]:
        try:
            for offer in (offer for offer in self._code.offers[self.at] if offer.duties):
                if offer.counted:
                    for name, before, after in offer.counted.by_duty(self._state):
                        yield name, before.within(cards).without(after.within(cards))
                    continue
                moves, mask, tests = offer.test_duties(*self._state, -1)
                for duty, test in zip(offer.duties, tests, strict=True):
                    if mask & test or not duty.if_able:
                        yield duty.rule, map(moves.__getitem__, BITS[mask & ~test])
                        mask &= test
        except TooMany as what:
            raise self._too_many(self.at, what) from None

    def _distinct(self, offer: CompiledOffer, moves: Iterable[Move]) -> Iterable[Move]:
        first: dict[object, Move] = {}
        for move in moves:
            first.setdefault((self.write(move), *offer.group_sizes(move[1])), move)
        return first.values()

    def write(self, move: Move) -> str:
        return self._code.write(self.at, move)

    def mover(self) -> int:
        return self.evaluate(self.choice.player)[0]

    def choose(self, move: Move | None) -> None:
        """Makes one of `moves()`, or with None gives up because there is none. `run` goes on from there."""
        if move is None:
            self.next = self.choice.stuck
            return
        if self.events is not None and not self.choice.is_chance:
            self.events.append(self._event_of(move))
        offer, arguments = self._code.offers[self.at][move[0]], move[1]
        for number, slot in offer.slots:
            self.values[slot] = arguments[number]
        self.next = offer.next

    def _event_of(self, move: Move) -> events.Chose | events.Sealed:
        offer = self.choice.offers[move[0]]
        spelled = list(offer.spelled(move[1], self.program.cards))
        values, about = tuple(value for value, _ in spelled), tuple(argument for _, argument in spelled)
        chose = events.Chose(self.at, self.mover(), move[0], values, about)
        return chose if offer.seal is None else events.Sealed(self.at, chose.player, chose)

    # ---- Called by the generated code

    def move_card(self, node: int, card: int, target: int, under: bool) -> None:
        source, masks, bit = self.zone_of[card], self.masks, 1 << card
        self.zone_of[card] = target
        masks[source] ^= bit
        masks[target] |= bit
        if (pile := self.piles[source]) is not None:
            pile.remove(card)
        if (pile := self.piles[target]) is not None:
            pile.insert(len(pile) if under else 0, card)
        if self.events is not None:
            self.events.append(events.Moved(node, (card,), (source,), target))

    def move_all(self, node: int, source: int, mask: int, target: int, under: bool) -> None:
        if not mask:
            return
        masks, piles, zone_of = self.masks, self.piles, self.zone_of
        pile = None if source == DECK else piles[source]
        cards = (
            BITS[mask]
            if pile is None
            else pile[:]
            if mask == masks[source]
            else [card for card in pile if mask >> card & 1]
        )
        if self.events is not None:
            self.events.append(
                events.Moved(node, tuple(cards), tuple(zone_of[card] for card in cards), target)
            )
        for zone in range(len(masks)) if source == DECK else (source,):
            if masks[zone] & mask:
                masks[zone] &= ~mask
                if pile := piles[zone]:
                    pile[:] = [card for card in pile if not mask >> card & 1] if masks[zone] else ()
        masks[target] |= mask
        for card in cards:
            zone_of[card] = target
        if (pile := piles[target]) is not None:
            place = len(pile) if under else 0
            pile[place:place] = cards

    def deal(self, node: int, source: int, count: int, targets: tuple[tuple[int, int], ...]) -> None:
        pile = self.piles[source]
        assert pile is not None
        zones = [zone for condition, zone in targets if condition]
        masks, piles, zone_of, dealt = self.masks, self.piles, self.zone_of, 0
        for card, zone in zip(pile, zones * count, strict=False):
            zone_of[card] = zone
            masks[zone] |= 1 << card
            dealt |= 1 << card
            if (hand := piles[zone]) is not None:
                hand.append(card)
            if self.events is not None:
                self.events.append(events.Moved(node, (card,), (source,), zone))
        masks[source] ^= dealt
        del pile[: len(zones) * count]

    def unseal(self, seal: int) -> None:
        """An action that restarts comes here again, and its move is open by then."""
        assert self.events is not None
        for event in reversed(self.events):
            move = event.move if isinstance(event, events.Sealed) else event
            if isinstance(move, events.Chose) and offer_of(self.program, move).seal == seal:
                if move is not event:
                    self.events.append(move)
                return

    def tell(self, at: int) -> None:
        node = self.program.nodes[at]
        assert isinstance(node, ir.Tell)
        assert self.events is not None
        (listener,), values = self.evaluate(node.listener), self.evaluate(*(said.value for said in node.said))
        if node.zone is None:
            self.events.append(events.Told(at, listener, values))
            return
        (zone,) = self.evaluate(node.zone)
        answers = [values[card] for card in self.cards_in(zone)]
        if not self.program.zones[zone].ordered:
            answers.sort()
        self.events.append(events.Told(at, listener, tuple(answers), zone, values))

    def note_sight(self, node: int) -> None:
        assert self.events is not None
        for (is_zone, number), before in self._sight.items():
            place = self.program.zones[number] if is_zone else self.program.slots[number]
            seats = tuple(seat for seat, sees in enumerate(self.evaluate(*place.seers)) if sees)
            if seats != before:
                self._sight = {**self._sight, (is_zone, number): seats}
                self.events.append(events.Opened(node, is_zone, number, seats))

    def read(self, node: int, gauge: int, value: int) -> None:
        value = int(value)
        self.lows[gauge], self.highs[gauge] = min(self.lows[gauge], value), max(self.highs[gauge], value)
        if self.on_reading:
            self.on_reading(node, gauge, value)

    def overflow(self, node: int) -> None:
        hint = f"the limit is {limits.LARGEST_NUMBER:,}"
        raise error(Code.LIMIT, "this number has grown too large", self.program.nodes[node].span, hint)

    def _too_many(self, node: int, what: TooMany) -> CardproofError:
        if isinstance(what, TooManyGroups):
            hint = f"the limit is {limits.GROUPS_TRIED:,}; ask for fewer cards, or choose among fewer"
            return error(Code.LIMIT, "too many groups of cards to try", self.program.nodes[node].span, hint)
        hint = f"the limit is {what.limit if isinstance(what, TooManyMoves) else limits.RANGE_NUMBERS:,}"
        return error(
            Code.LIMIT, "too many moves or numbers to go through", self.program.nodes[node].span, hint
        )


def read_move(program: ir.Program, text: str, on_offer: Iterable[str]) -> str | None:
    """The entry of `on_offer` that `text` means: cards may be in any spelling, and failing that any order."""
    spelling, candidates = program.setup.pack.spelling, list(on_offer)
    if text in candidates:
        return text

    def words(move: str) -> list[str]:
        action, *rest = move.replace(",", " ").split() or [""]
        faces = map(spelling.read, rest)
        return [
            action.lower(),
            *(spelling.write(f) if f else w.lower() for w, f in zip(rest, faces, strict=True)),
        ]

    wanted = words(text)
    exact = [move for move in candidates if words(move) == wanted]
    reordered = [move for move in candidates if sorted(words(move)) == sorted(wanted)]
    return exact[0] if exact else reordered[0] if len(reordered) == 1 else None
