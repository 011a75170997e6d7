"""The interpreter's core: a position, and the way from one pause to the next."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable

from cardproof.engine import events
from cardproof.engine.python_program import compiled
from cardproof.engine.runtime import TooMany, bits
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, INFINITY, Bound, Expr
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError, Code, error

# The index of an offer, and the values of its arguments.
Move = tuple[int, tuple[int, ...]]
# Given a pile, top first, returns its cards in a new order.
Shuffler = Callable[[list[int]], list[int]]


class Machine:
    """`run` goes on to the next `Head`, `Choose`, `End` or `Fail`, and pauses there with `at` set."""

    def __init__(self, program: ir.Program, shuffler: Shuffler, record_events: bool = False) -> None:
        self.program, self.shuffler = program, shuffler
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
        self.at = self._resume_at = 0
        self._code = compiled(program)

    def copy(self) -> Machine:
        twin = copy.copy(self)
        twin.values, twin.masks, twin.zone_of = self.values[:], self.masks[:], self.zone_of[:]
        twin.lows, twin.highs = self.lows[:], self.highs[:]
        twin.piles = [None if pile is None else pile[:] for pile in self.piles]
        twin.events = None if self.events is None else self.events[:]
        return twin

    def run(self) -> ir.Node:
        stretches, at = self._code.stretches, self._resume_at
        values, masks, piles, zone_of = self.values, self.masks, self.piles, self.zone_of
        try:
            while at >= 0:
                at = stretches[at](self, values, masks, piles, zone_of)
        except TooMany:
            raise self._too_many(at) from None
        self.at = at = ~at
        node = self.program.nodes[at]
        self._resume_at = node.next if isinstance(node, ir.Head) else at
        return node

    def evaluate(self, *expressions: Expr) -> tuple[int, ...]:
        try:
            found = self._code.evaluators[expressions](self.values, self.masks, self.piles, self.zone_of)
        except TooMany:
            raise self._too_many(self.at) from None
        return tuple(map(int, found))

    def cards_in(self, zone: int) -> tuple[int, ...]:
        """A pile from the top; a set from its lowest card."""
        pile = self.piles[zone]
        return bits(self.masks[zone]) if pile is None else tuple(pile)

    @property
    def scores(self) -> list[int] | None:
        return list(self.evaluate(*self.program.scores)) if self.program.scores else None

    @property
    def times(self) -> dict[str, int]:
        """How often each step and action has started."""
        return {step: self.values[slot] for step, slot in self.program.counters.items()}

    # ---- At a Choose

    @property
    def choice(self) -> ir.Choose:
        node = self.program.nodes[self.at]
        assert isinstance(node, ir.Choose)
        return node

    def moves(self, advised: bool = False) -> list[Move]:
        """The legal moves in a fixed order; or, `advised`, those of them that the advice leaves."""
        offers = self._code.offers[self.at]
        found = self._find(advised)
        kept = []
        for offer, (_, mask, tests) in zip(offers, found, strict=True):
            for duty, test in zip(offer.offer.duties, tests, strict=False):
                if mask & test or not duty.if_able:
                    mask &= test
            kept.append(mask)
        if advised:
            for index, (offer, (_, _, tests)) in enumerate(zip(offers, found, strict=True)):
                for line, test in zip(offer.offer.advice, tests[len(offer.offer.duties) :], strict=True):
                    if kept[index] & test or (not line.if_able and any(kept[:index] + kept[index + 1 :])):
                        kept[index] &= test
        moves: list[Move] = []
        for index, mask in enumerate(kept):
            arguments = found[index][0]
            own = [(index, arguments[bit]) for bit in bits(mask)]
            moves += self._distinct(own) if offers[index].may_repeat else own
        return moves

    def forbidden(self) -> dict[Move, str]:
        """The moves that only a duty stands in the way of, each with the first such duty's name."""
        reasons: dict[Move, str] = {}
        for index, (offer, (arguments, mask, tests)) in enumerate(
            zip(self.choice.offers, self._find(False), strict=True)
        ):
            for duty, test in zip(offer.duties, tests, strict=True):
                if mask & test or not duty.if_able:
                    reasons.update(((index, arguments[bit]), duty.rule) for bit in bits(mask & ~test))
                    mask &= test
        return reasons

    def _find(self, advised: bool) -> list[tuple[list[tuple[int, ...]], int, tuple[int, ...]]]:
        state = self.values, self.masks, self.piles, self.zone_of
        try:
            return [offer.find(*state, advised) for offer in self._code.offers[self.at]]
        except TooMany:
            raise self._too_many(self.at) from None

    def _distinct(self, moves: list[Move]) -> Iterable[Move]:
        first: dict[str, Move] = {}
        for move in moves:
            first.setdefault(self.write(move), move)
        return first.values()

    def write(self, move: Move) -> str:
        return write_move(self.program, self.choice.offers[move[0]], move[1])

    def mover(self) -> int:
        return self.evaluate(self.choice.player)[0]

    def choose(self, move: Move | None) -> None:
        """Makes one of `moves()`, or with None gives up because there is none. `run` goes on from there."""
        node = self.choice
        if move is None:
            self._resume_at = node.stuck
            return
        if self.events is not None:
            self.events.append(events.Chose(self.at, self.mover(), *move))
        offer = node.offers[move[0]]
        for argument, value in zip(offer.arguments, move[1], strict=True):
            self.values[argument.slot] = value
        self._resume_at = offer.next

    # ---- Called by the generated code

    def move_card(self, node: int, card: int, target: int, under: bool) -> None:
        source = self.zone_of[card]
        self.zone_of[card] = target
        self.masks[source] ^= 1 << card
        self.masks[target] |= 1 << card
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
        cards = bits(mask) if pile is None else [card for card in pile if mask >> card & 1]
        if self.events is not None:
            self.events.append(
                events.Moved(node, tuple(cards), tuple(zone_of[card] for card in cards), target)
            )
        for zone in range(len(masks)) if source == DECK else (source,):
            if masks[zone] & mask:
                masks[zone] &= ~mask
                if pile := piles[zone]:
                    pile[:] = [card for card in pile if not mask >> card & 1]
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
        for zone in zones * count:
            self.move_card(node, pile[0], zone, True)

    def shuffle(self, node: int, zone: int) -> None:
        pile = self.piles[zone]
        assert pile is not None
        pile[:] = self.shuffler(pile[:])
        if self.events is not None:
            self.events.append(events.Shuffled(node, zone, tuple(pile)))

    def read(self, node: int, gauge: int, value: int) -> None:
        value = int(value)
        self.lows[gauge], self.highs[gauge] = min(self.lows[gauge], value), max(self.highs[gauge], value)
        if self.on_reading:
            self.on_reading(node, gauge, value)

    def overflow(self, node: int) -> None:
        hint = f"the limit is {limits.LARGEST_NUMBER:,}"
        raise error(Code.LIMIT, "this number has grown too large", self.program.nodes[node].span, hint)

    def _too_many(self, node: int) -> CardproofError:
        hint = f"the limit is {limits.MOVES_ON_OFFER:,}"
        return error(
            Code.LIMIT, "too many moves or numbers to go through", self.program.nodes[node].span, hint
        )


def write_move(program: ir.Program, offer: ir.Offer, values: tuple[int, ...]) -> str:
    words = (
        program.setup.write(value, argument.type)
        for argument, value in zip(offer.arguments, values, strict=True)
    )
    return " ".join([offer.action, *words])


def read_move(program: ir.Program, text: str, on_offer: Iterable[str]) -> str | None:
    """The entry of `on_offer` that `text` means: cards may be in any spelling, and failing that any order."""
    spelling = program.setup.pack.spelling

    def words(move: str) -> list[str]:
        action, *rest = move.replace(",", " ").split() or [""]
        faces = map(spelling.read, rest)
        return [
            action.lower(),
            *(spelling.write(f) if f else w.lower() for w, f in zip(rest, faces, strict=True)),
        ]

    candidates = list(on_offer)
    if text in candidates:
        return text
    wanted = words(text)
    exact = [move for move in candidates if words(move) == wanted]
    reordered = [move for move in candidates if sorted(words(move)) == sorted(wanted)]
    return exact[0] if exact else reordered[0] if len(reordered) == 1 else None
