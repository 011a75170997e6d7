"""A position whose shuffles are not fully decided, and the tape that goes through the ways to decide them.

A shuffle only marks the pile's cards as `loose`. The position then stands for every position in which the
loose cards of each pile have changed places among themselves. Whatever could tell those apart first decides
the place or the card that it asks about. The loose cards of one pile always come from one shuffle.

Chance and the players both call `choose`, which reads its answer from a tape. Running a step again from the
same position after each `next_tape` gives every outcome in turn, as an odometer gives every number.
"""

from cardproof.engine.native.assembly import WORD, Function, Operand, Value
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.state import State
from cardproof.ir.expr import DECK


class LooseState(State):
    def __init__(self, reduction: Reduction) -> None:
        super().__init__(reduction.program)
        field, self._reduction = self.module.field, reduction
        self.loose = field(1, self.mask_bits)
        # A step has at most one move or one shuffle, and each other choice leaves one card fewer loose.
        self._tape, self._options = field(self.cards + 1), field(self.cards + 1)
        self._played, self.tape_length = field(), field()
        # What the last step did: the pile as it was shuffled, and the pairs of cards that changed places.
        self.shuffled, self.shuffled_count = field(self.cards), field()
        self.swaps, self.swaps_count = field(2 * self.cards), field()

    def alike(self, f: Function, card: Value) -> Value:
        """The mask of the card's class."""
        classes = self._reduction.classes
        masks = [sum(1 << c for c, other in enumerate(classes) if other == own) for own in classes]
        return f.get(self.module.table(masks, self.mask_bits), card)

    # ---- The tape

    def rewind(self, f: Function) -> None:
        for counter in (self._played, self.shuffled_count, self.swaps_count):
            f.set(counter, 0)

    def choose(self, f: Function, options: Value) -> Value:
        """A number below `options`, which is at least 1."""
        at = f.increase(self._played) - 1
        with f.when(at.equals(f.get(self.tape_length))):
            f.set(self._tape, 0, at)
            f.set(self._options, options, at)
            f.increase(self.tape_length)
        return f.get(self._tape, at)

    def next_tape(self, f: Function) -> Value:
        """False after the last, which leaves the tape empty."""

        def write(f: Function) -> None:
            with f.loop(lambda: f.get(self.tape_length)):
                last = f.get(self.tape_length) - 1
                f.give_if(f.increase(self._tape, 1, last) < f.get(self._options, last), 1, False)
                f.set(self.tape_length, last)

        return f.call(self.helper("next_tape", [], write)).truth

    # ---- Deciding

    def shuffle(self, f: Function, pile: Value) -> None:
        f.set(self.loose, f.get(self.loose) | f.get(self.masks, pile))
        f.set(self.shuffled_count, self.height(f, pile))
        with f.each_below(self.height(f, pile)) as index:
            f.set(self.shuffled, self._lying_at(f, pile, index), index)

    def _lying_at(self, f: Function, pile: Operand, index: Operand) -> Value:
        return self.card(f, pile, self.top(f, pile) + index)

    def _is_loose(self, f: Function, card: Value) -> Value:
        return (f.get(self.loose) & self.bit(f, card)).truth

    def _settle(self, f: Function, pile: Value, card: Value, other: Value) -> None:
        """Puts a loose card for good where the loose card `other` lies."""

        def write(f: Function, pile: Value, card: Value, other: Value) -> None:
            f.set(self.loose, f.get(self.loose) & ~self.bit(f, card))
            f.increase(self.work, self.height(f, pile))
            for swapped in (card, other):
                f.set(self.swaps, swapped, f.increase(self.swaps_count) - 1)
            with f.each_below(self.height(f, pile)) as index:
                old = self._lying_at(f, pile, index)
                new = f.select(old.equals(card), other, f.select(old.equals(other), card, old))
                self.put(f, pile, self.top(f, pile) + index, new)

        f.call(self.helper("settle", [WORD] * 3, write), pile, card, other)

    def _decide_place(
        self, f: Function, pile: Operand, index: Operand, least: Operand, later: Operand
    ) -> Value:
        """Gives a loose place a card, from `least` up, that leaves `later` higher ones loose."""

        def write(f: Function, pile: Value, index: Value, least: Value, later: Value) -> Value:
            pool = f.get(self.loose) & f.get(self.masks, pile) & ~(self.bit(f, least) - 1)
            options = f.variable(self._one_of_each_class(f, pool), self.mask_bits)
            # The `later` highest cards of the pool are no options.
            highest = f.variable(pool, self.mask_bits)
            with f.when(later), f.each_below(f.count_bits(pool) - later):
                f.set(highest, f.get(highest) & f.get(highest) - 1)
            f.set(options, f.get(options) & f.select(later, ~f.get(highest), pool))
            with f.each_below(self.choose(f, f.count_bits(f.get(options)))):
                f.set(options, f.get(options) & f.get(options) - 1)
            card = f.lowest_bit(f.get(options))
            self._settle(f, pile, card, self._lying_at(f, pile, index))
            return card

        return f.call(self.helper("decide_place", [WORD] * 4, write), pile, index, least, later)

    def _one_of_each_class(self, f: Function, pool: Value) -> Value:
        """Alike cards are one outcome, except for those that a slot holds."""
        if not self._reduction.is_symmetric:
            return pool
        unnamed, kept = f.variable(pool, self.mask_bits), f.variable(pool, self.mask_bits)
        holders = [number for number, slot in enumerate(self.program.slots) if slot.type.name == "card"]
        with f.each_below(len(holders)) as index:
            held = f.get(self.slots, f.get(self.module.table(holders), index))
            with f.when(held >= 0):
                f.set(unnamed, f.get(unnamed) & ~self.bit(f, held))
        with f.each_bit(f.get(unnamed)) as card:
            lower = f.get(unnamed) & self.bit(f, card) - 1
            with f.when(lower & self.alike(f, card)):
                f.set(kept, f.get(kept) & ~self.bit(f, card))
        return f.get(kept)

    def _decide_card(self, f: Function, card: Value) -> None:
        """Gives a loose card its place."""

        def write(f: Function, card: Value) -> None:
            pile = self.zone_of(f, card)
            to_pass = f.variable(self.choose(f, f.count_bits(f.get(self.loose) & f.get(self.masks, pile))))
            with f.each_below(self.height(f, pile)) as index:
                other = self._lying_at(f, pile, index)
                with f.when(self._is_loose(f, other)), f.when(f.increase(to_pass, -1) < 0):
                    self._settle(f, pile, card, other)
                    f.finish(0)

        f.call(self.helper("decide_card", [WORD], write), card)

    def decide_dealt(
        self, f: Function, pile: Operand, first: Value, stride: Value, count: Value, to: Operand
    ) -> None:
        """Decides the `count` places that go to one zone. A set gets its loose cards in rising order only."""

        def write(f: Function, pile: Value, first: Value, stride: Value, count: Value, to: Value) -> None:
            later, least, is_pile = f.variable(0), f.variable(0), self.is_pile(f, to)
            with f.each_below(count) as lap:
                f.increase(later, self._is_loose(f, self._lying_at(f, pile, first + lap * stride)))
            with f.each_below(count) as lap:
                index = first + lap * stride
                with f.when(self._is_loose(f, self._lying_at(f, pile, index))):
                    left = f.select(is_pile, 0, f.increase(later, -1))
                    card = self._decide_place(f, pile, index, f.get(least), left)
                    f.set(least, f.select(is_pile, 0, card + 1))

        f.call(self.helper("decide_dealt", [WORD] * 5, write), pile, first, stride, count, to)

    def _release(self, f: Function, mask: Value) -> None:
        """For cards about to leave their piles. Their places matter only between loose cards and others."""

        def write(f: Function, mask: Value) -> None:
            with f.each_bit(f.get(self.loose) & mask) as card:
                staying, loose = f.get(self.masks, self.zone_of(f, card)) & ~mask, f.get(self.loose)
                with f.when((staying & loose).truth & (staying & ~loose).truth):
                    self._decide_card(f, card)
            f.set(self.loose, f.get(self.loose) & ~mask)

        with f.when(f.get(self.loose) & mask):
            f.call(self.helper("release", [self.mask_bits], write), mask)

    # ---- All that could tell the orders of loose cards apart

    def card_at(self, f: Function, pile: Operand, index: Operand) -> Value:
        card = f.variable(super().card_at(f, pile, index))
        with f.when(f.get(card) >= 0), f.when(self._is_loose(f, f.get(card))):
            f.set(card, self._decide_place(f, pile, index, 0, 0))
        return f.get(card)

    def position(self, f: Function, card: Operand) -> Value:
        card = f.resize(card)
        with f.when(card >= 0), f.when(self._is_loose(f, card)):
            self._decide_card(f, card)
        return super().position(f, card)

    def take(self, f: Function, card: Value, likely_pile: Operand | None) -> None:
        self._release(f, self.bit(f, card))
        super().take(f, card, likely_pile)

    def move_all(self, f: Function, source: Operand, mask: Value, target: Operand, under: bool) -> None:
        def write(f: Function, source: Value, mask: Value, target: Value) -> None:
            with f.when(source.equals(DECK) | ~self.is_pile(f, target)):
                self._release(f, mask)
                f.finish(0)
            # From pile to pile they stay loose, unless that would part them from loose cards or mix them in.
            loose = f.get(self.loose)
            others = loose & ~mask & (f.get(self.masks, source) | f.get(self.masks, target))
            with f.when(others), f.each_bit(loose & mask) as card:
                self._decide_card(f, card)

        f.call(self.helper("before_moving", [WORD, self.mask_bits, WORD], write), source, mask, target)
        super().move_all(f, source, mask, target, under)
