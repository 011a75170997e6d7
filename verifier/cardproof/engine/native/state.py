"""Where native code keeps a position, and how it moves cards.

Every zone is a bit mask. A pile is also a ring of cards, which runs from its `top` up to its `end`.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Literal

from cardproof.engine.native.assembly import WORD, Function, Module, Operand, Place, Value
from cardproof.engine.native.jit import Memory
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, NONE


class Exit(IntEnum):
    """Why native code returns. What it cannot be sure to do as the interpreter would, it hands back."""

    GO_ON = 0
    FINISHED = 1
    LOOPS = 2
    STOPPED = 3
    FAILED = 4
    HANDED_BACK = 5


# What time is charged to: a node, an action's moves or all its advice, or one duty or piece of advice.
Site = int | tuple[Literal["moves", "advice", "rule"], str]


class State:
    def __init__(self, program: ir.Program) -> None:
        self.program, self.module = program, Module()
        self.cards, self.zones = program.cards, len(program.zones)
        self.ring = 1 << (self.cards - 1).bit_length()
        self.mask_bits = max(WORD, self.ring)
        self.everything = (1 << self.cards) - 1
        self.piles = [number for number, zone in enumerate(program.zones) if zone.ordered]
        self._first_pile = min(self.piles, default=0)
        rings = max(self.piles, default=0) - self._first_pile + 1
        field = self.module.field
        self.slots = field(len(program.slots))
        # The extra zone is always empty.
        self.masks = field(self.zones + 1, self.mask_bits)
        self._tops, self._ends = field(rings), field(rings)
        self._rings = field(rings * self.ring, 16)
        self.position_size = self.module.size
        # The set that each card is probably in. Looking there first spares most moves any bookkeeping.
        self._hints = field(self.cards, 32)
        self._moving = field(self.cards, 16)
        # Both limits may be lowered from another thread, to call a halt.
        self.steps, self.step_limit, self.work, self.work_limit = field(), field(), field(), field()
        # With `sites`, which count from 1, the code keeps in `site` the number of the one that it is at.
        self.sites: dict[Site, int] | None = None
        self.site = field()
        self._prefix = ""

    @cached_property
    def spare(self) -> State:
        """Room for a second position, which expressions can be worked out in."""
        spare, distance = copy.copy(self), self.module.field(self.position_size // 8).offset
        spare.slots, spare.masks, spare._tops, spare._ends, spare._rings = (
            place.shifted(distance) for place in (self.slots, self.masks, self._tops, self._ends, self._rings)
        )
        spare._prefix = "spare_"
        return spare

    def helper(self, name: str, parameters: Sequence[int], write: Callable[..., Operand | None]) -> Function:
        """The function of that name. On first use, `write` is given it and its parameters."""
        name = self._prefix + name
        if name not in self.module.functions:
            f = Function(self.module, name, parameters)
            if (result := write(f, *f.parameters)) is not None:
                f.finish(result)
        return self.module.functions[name]

    def clear(self, f: Function) -> None:
        """Sets the slots as they are at the start, and empties every zone."""
        program, table = self.program, self.module.table
        f.copy(self.slots, table([slot.initial for slot in program.slots], WORD), 8 * len(program.slots))
        self._empty_zones(f)

    def _empty_zones(self, f: Function) -> None:
        table = self.module.table
        f.copy(self.masks, table([0] * self.zones, self.mask_bits), self.zones * self.mask_bits // 8)
        f.copy(self._tops, table([0] * 2 * self._tops.count, WORD), 16 * self._tops.count)

    def _fill(self, f: Function, zone: Value) -> None:
        """Puts the whole pack in a zone, when all are empty."""
        f.set(self.masks, self.everything, zone)
        with f.when(self.is_pile(f, zone)):
            pack = self.module.table(range(self.cards), 16)
            f.copy(self._rings, pack, 2 * self.cards, self._cell(f, zone, f.resize(0)))
            f.set(self._ends, self.cards, self._number(zone))

    def reset(self, f: Function) -> None:
        self.clear(f)
        self._fill(f, f.resize(self.program.start_zone))
        f.set(self.steps, 0)
        f.set(self.work, 0)

    def prepare(self, f: Function) -> None:
        """Call before the first game in a block of memory."""
        with f.each_below(self.cards) as card:
            f.set(self._hints, self.zones, card)

    def read(self, memory: Memory) -> tuple[list[int], list[tuple[int, ...]]]:
        """The slots and zones where the last game left them, as the interpreter lists them."""
        zones = []
        for zone in range(self.zones):
            place = Place("", self.masks.offset + zone * self.mask_bits // 8, WORD, self.mask_bits // WORD)
            mask = int.from_bytes(memory[place].tobytes(), "little")
            zones.append(tuple(card for card in range(self.cards) if mask >> card & 1))
        rings = memory[self._rings].reshape(-1, self.ring).tolist()
        for zone in self.piles:
            pile = zone - self._first_pile
            span = range(memory[self._tops][pile], memory[self._ends][pile])
            cards = tuple(rings[pile][index % self.ring] for index in span)
            assert tuple(sorted(cards)) == zones[zone]
            zones[zone] = cards
        return memory[self.slots].tolist(), zones

    def spend(self, f: Function, work: Operand) -> None:
        f.give_if(f.increase(self.work, work) > f.get(self.work_limit, is_shared=True), Exit.STOPPED)

    def charge_to(self, f: Function, site: Site) -> None:
        if self.sites is not None:
            f.set(self.site, self.sites.setdefault(site, len(self.sites) + 1), is_shared=True)

    # ---- Reading. `earlier` is the distance in memory to a kept copy of a position.

    def bit(self, f: Function, card: Operand) -> Value:
        return f.resize(1, self.mask_bits) << card

    def is_pile(self, f: Function, zone: Value) -> Value:
        return f.get(self.module.table([zone.ordered for zone in self.program.zones]), zone).truth

    def _number(self, pile: Operand) -> Operand:
        return pile - self._first_pile

    def _cell(self, f: Function, pile: Operand, index: Value) -> Value:
        return (index & self.ring - 1) + self._number(pile) * self.ring

    def top(self, f: Function, pile: Operand, earlier: int = 0) -> Value:
        return f.get(self._tops.shifted(earlier), self._number(pile))

    def height(self, f: Function, pile: Operand) -> Value:
        return f.get(self._ends, self._number(pile)) - self.top(f, pile)

    def card(self, f: Function, pile: Operand, index: Value, earlier: int = 0) -> Value:
        """`index` counts from the same origin as `top`."""
        return f.get(self._rings.shifted(earlier), self._cell(f, pile, index))

    def put(self, f: Function, pile: Operand, index: Value, card: Value) -> None:
        f.set(self._rings, card, self._cell(f, pile, index))

    def card_at(self, f: Function, pile: Operand, index: Operand) -> Value:
        is_there = f.resize(index).below(self.height(f, pile))
        return f.select(is_there, self.card(f, pile, self.top(f, pile) + index), NONE)

    def zone_of(self, f: Function, card: Operand) -> Value:
        def write(f: Function, card: Value) -> int:
            f.give_if(card < 0, NONE)
            bit = self.bit(f, card)
            with f.each_below(self.zones) as zone:
                f.give_if((f.get(self.masks, zone) & bit).truth, zone, False)
            return NONE

        return f.call(self.helper("zone_of", [WORD], write), card)

    def position(self, f: Function, card: Operand) -> Value:
        def write(f: Function, card: Value) -> int:
            f.give_if(card < 0, 0)
            zone = self.zone_of(f, card)
            f.give_if(~self.is_pile(f, zone), 0)
            top = self.top(f, zone)
            with f.each_below(self.height(f, zone)) as index:
                f.give_if(self.card(f, zone, top + index).equals(card), index, False)
            return 0

        return f.call(self.helper("position", [WORD], write), card)

    # ---- Moving

    def expect(self, f: Function, card: Operand, zone: Operand) -> None:
        """Notes that the card is in this set."""
        f.set(self._hints, zone, card)

    def add(self, f: Function, zone: Operand, mask: Value) -> None:
        f.set(self.masks, f.get(self.masks, zone) | mask, zone)

    def remove(self, f: Function, zone: Operand, mask: Value) -> None:
        f.set(self.masks, f.get(self.masks, zone) & ~mask, zone)

    def pop(self, f: Function, pile: Operand) -> Value:
        """Takes the top card off the ring, and leaves the mask to the caller. So does `push`."""
        return self.card(f, pile, f.increase(self._tops, 1, self._number(pile)) - 1)

    def push(self, f: Function, pile: Operand, card: Value, under: bool) -> None:
        if under:
            self.put(f, pile, f.increase(self._ends, 1, self._number(pile)) - 1, card)
        else:
            self.put(f, pile, f.increase(self._tops, -1, self._number(pile)), card)

    def take(self, f: Function, card: Value, likely_pile: Operand | None) -> None:
        """Takes a card out of whatever zone it is in."""

        def write(f: Function, card: Value) -> None:
            zone = self.zone_of(f, card)
            self.remove(f, zone, self.bit(f, card))
            with f.when(self.is_pile(f, zone)):
                self._sift(f, zone, self.bit(f, card))

        bit = self.bit(f, card)
        zone = f.get(self._hints, card) if likely_pile is None else likely_pile
        if likely_pile is None:
            is_elsewhere = (f.get(self.masks, zone) & bit).equals(0)
        else:
            is_elsewhere = self.card_at(f, zone, 0).differs(card)
        near, far, done = f.label(), f.label(), f.label()
        f.branch(is_elsewhere, far, near, is_rare=True)
        f.place(far)
        f.call(self.helper("take", [WORD], write), card)
        f.jump(done)
        f.place(near)
        self.remove(f, zone, bit)
        if likely_pile is not None:
            self.pop(f, zone)
        f.jump(done)
        f.place(done)

    def _sift(self, f: Function, pile: Value, mask: Value) -> Value:
        """Moves the mask's cards from a ring to `_moving`, in order, and says how many there were."""

        def write(f: Function, pile: Value, mask: Value) -> Value:
            top, moved = self.top(f, pile), f.variable(0)
            with f.each_below(self.height(f, pile)) as index:
                card, so_far = self.card(f, pile, top + index), f.get(moved)
                f.set(self._moving, card, so_far)
                self.put(f, pile, top + index - so_far, card)
                f.increase(moved, (mask & self.bit(f, card)).truth)
            f.increase(self._ends, f.get(moved) * -1, self._number(pile))
            return f.get(moved)

        return f.call(self.helper("sift", [WORD, self.mask_bits], write), pile, mask)

    def move_all(self, f: Function, source: Operand, mask: Value, target: Operand, under: bool) -> None:
        def write(f: Function, source: Value, mask: Value, target: Value) -> None:
            f.give_if(mask.equals(0), 0, False)
            is_deck, listed = source.equals(DECK), f.variable(0)
            with f.when(is_deck & mask.equals(f.resize(self.everything, self.mask_bits))):
                self._empty_zones(f)
                self._fill(f, target)
                f.finish(0)
            with f.when(is_deck), f.each_below(self.zones) as zone:
                with f.when(self.is_pile(f, zone) & (f.get(self.masks, zone) & mask).truth):
                    self._sift(f, zone, mask)
                self.remove(f, zone, mask)
            with f.when(~is_deck):
                self.remove(f, source, mask)
                with f.when(self.is_pile(f, source)):
                    f.set(listed, self._sift(f, source, mask))
            self.add(f, target, mask)
            f.give_if(~self.is_pile(f, target), 0, False)
            with f.when(f.get(listed).equals(0)), f.each_bit(mask) as card:
                f.set(self._moving, card, f.increase(listed) - 1)
            count, number = f.get(listed), self._number(target)
            first = f.increase(self._ends, count, number) - count if under else None
            first = f.increase(self._tops, count * -1, number) if first is None else first
            with f.each_below(count) as index:
                self.put(f, target, first + index, f.get(self._moving, index))

        helper = self.helper(f"move_all_{under}", [WORD, self.mask_bits, WORD], write)
        f.call(helper, source, mask, target)
