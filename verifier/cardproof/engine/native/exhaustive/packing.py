"""Writes a position as a short string of bits, its key, and reads one back.

A key has the stop, the live slots, and what is needed of each zone. No key is the start of another. Alike
cards are renamed in the order in which the key comes to them, so that symmetric positions have the same key.
"""

from itertools import accumulate

from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.exhaustive.reduction import Need, Reduction
from cardproof.engine.native.exhaustive.steps import Steps
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE

# Keys are stored in cells of this many bits.
CELL = 32
# A number without narrow bounds goes in groups of this many bits, each followed by whether more come.
_GROUP = 7
_WIDE = -1


class _Bits:
    """The cells from `start` on, as a stream that is only written or only read."""

    def __init__(self, f: Function, cells: Place, start: Operand) -> None:
        self._f, self._cells = f, cells
        self._cell, self._pending, self._count = f.variable(start), f.variable(0), f.variable(0)

    def write(self, value: Operand, width: Operand) -> None:
        """`value` must fit `width`, which is at most CELL."""
        f = self._f
        pending = f.get(self._pending) | f.resize(value) << f.get(self._count)
        count = f.get(self._count) + width
        f.set(self._cells, pending, f.get(self._cell))
        f.increase(self._cell, count >= CELL)
        f.set(self._pending, pending >> (count & CELL))
        f.set(self._count, count & CELL - 1)

    def close(self) -> Value:
        """Pads the last cell, and says where the stream ends."""
        self.write(0, CELL - 1)
        return self._f.get(self._cell)

    def read(self, width: Operand) -> Value:
        f = self._f
        first = f.get(self._cell) + (f.get(self._count) >> 5)
        both = f.get(self._cells, first) | f.get(self._cells, first + 1) << CELL
        value = both >> (f.get(self._count) & CELL - 1) & (f.resize(1) << width) - 1
        f.increase(self._count, width)
        return value


class Packing:
    def __init__(self, reduction: Reduction, steps: Steps) -> None:
        self._state, self._stop, self._is_symmetric = steps.state, steps.stop, reduction.is_symmetric
        program, module, stops = reduction.program, steps.module, reduction.stops
        self._stop_bits, self._size_bits = (len(stops) - 1).bit_length(), program.cards.bit_length()
        self._card_bits = (program.cards - 1).bit_length()

        live = [sorted(reduction.live[at]) for at in stops]
        self._live = module.table([slot for slots in live for slot in slots])
        self._live_starts = module.table([0, *accumulate(map(len, live))])
        lows, spans, widths = zip(*map(_range, program.slots), strict=True)
        self._lows, self._spans, self._widths = map(module.table, (lows, spans, widths))
        self._holds_card = module.table([slot.type.name == "card" for slot in program.slots])

        # The best known zones come first: the others are filled with whatever cards are left.
        plans = [sorted(_zone_needs(program, reduction.needs[at]), reverse=True) for at in stops]
        self._needs = module.table([need for plan in plans for need, _ in plan])
        self._zones = module.table([zone for plan in plans for _, zone in plan])

        most_bits = CELL + 2 * WORD * max(map(len, live)) + 2 * CELL * (program.cards + len(program.zones))
        self.most_cells = most_bits // CELL + 2
        self._names, self._unnamed = module.field(program.cards, 16), module.field(1, self._state.mask_bits)

    def _live_slots(self, f: Function) -> tuple[Value, Value]:
        """Where the stop's slots start in `_live`, and how many there are."""
        start = f.get(self._live_starts, f.get(self._stop))
        return start, f.get(self._live_starts, f.get(self._stop) + 1) - start

    def _plan(self, f: Function, turn: Value) -> tuple[Value, Value]:
        row = f.get(self._stop) * self._state.zones + turn
        return f.get(self._zones, row), f.get(self._needs, row)

    # ---- Packing

    def pack(self, f: Function, cells: Place, start: Value) -> Value:
        """Writes the key at `start`, and gives its length in cells.

        If a slot is outside its bounds, the function returns 0 instead.
        """
        state, bits = self._state, _Bits(f, cells, start)
        if self._is_symmetric:
            f.copy(self._names, state.module.table([NONE] * state.cards, 16), 2 * state.cards)
            f.set(self._unnamed, state.everything)
        bits.write(f.get(self._stop), self._stop_bits)
        first, count = self._live_slots(f)
        with f.each_below(count) as index:
            self._write_slot(f, bits, f.get(self._live, first + index))
        with f.each_below(state.zones) as turn:
            zone, need = self._plan(f, turn)
            cards = f.get(state.masks, zone)
            with f.when(need.equals(Need.SIZE) | need.equals(Need.ORDER)):
                bits.write(f.count_bits(cards), self._size_bits)
            with f.when(need >= Need.CARDS):
                unordered = f.select(need.equals(Need.ORDER), cards & f.get(state.loose), cards)
                self._write_set(f, bits, unordered)
                with f.when(need.equals(Need.ORDER)), f.each_below(state.height(f, zone)) as index:
                    card = state.card(f, zone, state.top(f, zone) + index)
                    is_loose = (unordered & state.bit(f, card)).truth
                    bits.write(is_loose, unordered.truth)
                    with f.when(~is_loose):
                        bits.write(self._name(f, card), self._card_bits)
        return bits.close() - start

    def _name(self, f: Function, card: Value) -> Value:
        if not self._is_symmetric:
            return card
        with f.when(f.get(self._names, card) < 0):
            name = f.lowest_bit(f.get(self._unnamed) & self._state.alike(f, card))
            f.set(self._unnamed, f.get(self._unnamed) & ~self._state.bit(f, name))
            f.set(self._names, name, card)
        return f.get(self._names, card)

    def _write_slot(self, f: Function, bits: _Bits, slot: Value) -> None:
        left, width = f.variable(f.get(self._state.slots, slot)), f.get(self._widths, slot)
        if self._is_symmetric:
            with f.when(f.get(self._holds_card, slot).truth & (f.get(left) >= 0)):
                f.set(left, self._name(f, f.get(left)))
        value = f.get(left)
        with f.when(width.differs(_WIDE)):
            offset = value - f.get(self._lows, slot)
            f.give_if(f.get(self._spans, slot).below(offset), 0)
            bits.write(offset, width)
        with f.when(width.equals(_WIDE)):
            # The sign goes to the lowest bit, so that small negative numbers are short too.
            f.set(left, f.select(value < 0, ~(value << 1), value << 1))
            more = f.variable(1)
            with f.loop(lambda: f.get(more)):
                group = f.get(left) & (1 << _GROUP) - 1
                f.set(left, f.get(left) >> _GROUP)
                f.set(more, f.get(left).truth)
                bits.write(group | f.get(more) << _GROUP, _GROUP + 1)

    def _is_listed(self, size: Value) -> Value:
        """A few cards are shorter as a list than as a mask."""
        return size * self._card_bits < self._state.cards

    def _write_set(self, f: Function, bits: _Bits, cards: Value) -> None:
        state, size = self._state, f.count_bits(cards)
        if self._is_symmetric:
            renamed = f.variable(0, state.mask_bits)
            with f.each_bit(cards) as card:
                f.set(renamed, f.get(renamed) | state.bit(f, self._name(f, card)))
            cards = f.get(renamed)
        bits.write(size, self._size_bits)
        with f.when(self._is_listed(size)), f.each_bit(cards) as card:
            bits.write(card, self._card_bits)
        with f.when(~self._is_listed(size)):
            for first in range(0, state.cards, CELL):
                bits.write(f.resize(cards >> first, CELL), min(CELL, state.cards - first))

    # ---- Unpacking

    def unpack(self, f: Function, cells: Place, start: Value) -> None:
        """Sets up a position that has the key at `start`. The same key always gives the same position."""
        state, bits = self._state, _Bits(f, cells, start)
        state.clear(f)
        f.set(state.loose, 0)
        f.set(self._stop, bits.read(self._stop_bits))
        first, count = self._live_slots(f)
        with f.each_below(count) as index:
            self._read_slot(f, bits, f.get(self._live, first + index))
        left = f.variable(state.everything, state.mask_bits)
        with f.each_below(state.zones) as turn:
            zone, need = self._plan(f, turn)
            size = f.variable(f.count_bits(f.get(left)))
            with f.when(need.equals(Need.SIZE) | need.equals(Need.ORDER)):
                f.set(size, bits.read(self._size_bits))
            pool = f.variable(f.get(left), state.mask_bits)
            with f.when(need >= Need.CARDS):
                f.set(pool, self._read_set(f, bits))
                with f.when(need.equals(Need.CARDS)):
                    f.set(size, f.count_bits(f.get(pool)))
            self._fill(f, bits, zone, need.equals(Need.ORDER), f.get(size), pool)
            f.set(left, f.get(left) & ~f.get(state.masks, zone))

    def _fill(
        self, f: Function, bits: _Bits, zone: Value, has_order: Value, size: Value, pool: Place
    ) -> None:
        """Each card is the lowest of `pool`, except where the key names one."""
        state, has_loose = self._state, has_order & f.get(pool).truth
        with f.when(has_order):
            f.set(state.loose, f.get(state.loose) | f.get(pool))
        with f.each_below(size):
            is_named, card = has_order & ~bits.read(has_loose).truth, f.variable(0)
            with f.when(is_named):
                f.set(card, bits.read(self._card_bits))
            with f.when(~is_named):
                f.set(card, f.lowest_bit(f.get(pool)))
                f.set(pool, f.get(pool) & f.get(pool) - 1)
            state.add(f, zone, state.bit(f, f.get(card)))
            with f.when(state.is_pile(f, zone)):
                state.push(f, zone, f.get(card), under=True)

    def _read_slot(self, f: Function, bits: _Bits, slot: Value) -> None:
        width = f.get(self._widths, slot)
        with f.when(width.differs(_WIDE)):
            f.set(self._state.slots, bits.read(width) + f.get(self._lows, slot), slot)
        with f.when(width.equals(_WIDE)):
            number, shift, more = f.variable(0), f.variable(0), f.variable(1)
            with f.loop(lambda: f.get(more)):
                f.set(number, f.get(number) | bits.read(_GROUP) << f.increase(shift, _GROUP) - _GROUP)
                f.set(more, bits.read(1))
            half = f.get(number) >> 1
            f.set(self._state.slots, f.select(f.get(number) & 1, ~half, half), slot)

    def _read_set(self, f: Function, bits: _Bits) -> Value:
        state, size = self._state, bits.read(self._size_bits)
        cards = f.variable(0, state.mask_bits)
        with f.when(self._is_listed(size)), f.each_below(size):
            f.set(cards, f.get(cards) | state.bit(f, bits.read(self._card_bits)))
        with f.when(~self._is_listed(size)):
            for first in range(0, state.cards, CELL):
                part = f.resize(bits.read(min(CELL, state.cards - first)), state.mask_bits)
                f.set(cards, f.get(cards) | part << first)
        return f.get(cards)


def _range(slot: ir.Slot) -> tuple[int, int, int]:
    """Its least value, how far above that it can go, and the bits that this takes."""
    low, high = min(slot.low, slot.initial), max(slot.high, slot.initial)
    if high - low >= 1 << 2 * _GROUP:
        return 0, 0, _WIDE
    return int(low), int(high - low), int(high - low).bit_length()


def _zone_needs(program: ir.Program, needs: tuple[Need, ...]) -> list[tuple[Need, int]]:
    return [
        (need if zone.ordered else min(need, Need.CARDS), number)
        for number, (zone, need) in enumerate(zip(program.zones, needs, strict=True))
    ]
