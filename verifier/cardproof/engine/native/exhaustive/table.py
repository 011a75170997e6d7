"""Writes the set of stored positions.

The *arena* holds each position once, in the order found, and a position is known by its offset there. A hash
table with open addressing finds it by its key, and whole keys are compared. Half of a search's time would go
on waiting for that table, so several keys can wait in *rows* while their entries are fetched.
"""

from cardproof.engine import chance
from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.exhaustive.packing import CELL, Packing
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.steps import Steps

# The cells of a position: the one it was first reached from, its key's length with its mark, and the key.
PARENT, HEADER, KEY = range(3)
MARK_BITS = 2
# The first position. Offset 0 stands for none.
ROOT = 1
ROWS = 16


class PositionTable:
    def __init__(self, reduction: Reduction, steps: Steps) -> None:
        self._steps, self._helper, field = steps, steps.state.helper, steps.module.field
        self._packing = Packing(reduction, steps)
        self.key_cells = self._packing.most_cells
        self.arena_address, self.arena_size, self.used = field(), field(), field()
        self.entries_address, self.index_mask = field(), field()
        self.count, self.most = field(), field()
        self._keys = field(ROWS * self.key_cells, CELL, is_signed=False)
        self._lengths, self._hashes, self.origins = field(ROWS), field(ROWS), field(ROWS)

    def arena(self, f: Function) -> Place:
        return f.pointed_to(f.get(self.arena_address), CELL)

    def _entries(self, f: Function) -> Place:
        """Each has a position in its lower half, and in its upper a tag that spares most comparing."""
        return f.pointed_to(f.get(self.entries_address), WORD)

    def _key_length(self, f: Function, position: Value) -> Value:
        return f.get(self.arena(f), position + HEADER) >> MARK_BITS

    def after(self, f: Function, position: Value) -> Value:
        return position + KEY + self._key_length(f, position)

    def load(self, f: Function, position: Value) -> None:
        """Puts it in play."""

        def write(f: Function, position: Value) -> None:
            f.set(self._steps.origin, position)
            self._packing.unpack(f, self.arena(f), position + KEY)

        f.call(self._helper("load", [WORD], write), position)

    def pack(self, f: Function, row: Operand) -> Value:
        """Writes the key of the position in play into that row. False if it has none."""

        def write(f: Function, row: Value) -> int:
            start, mixed = row * self.key_cells, f.variable(0)
            length = self._packing.pack(f, self._keys, start)
            with f.each_below(length) as cell:
                product = (f.get(mixed) ^ f.get(self._keys, start + cell)) * chance.GAMMA
                f.set(mixed, product ^ product >> CELL)
            hashed = f.get(mixed) * chance.MIXERS[0]
            f.prefetch(self._entries(f), hashed >> CELL & f.get(self.index_mask))
            f.set(self._hashes, hashed, row)
            f.set(self._lengths, length, row)
            f.set(self.origins, f.get(self._steps.origin), row)
            return 1

        return f.call(self._helper("pack", [WORD], write), row).truth

    def has_key(self, f: Function, position: Value, row: Operand) -> Value:
        def write(f: Function, position: Value, row: Value) -> int:
            length = f.get(self._lengths, row)
            f.give_if(self._key_length(f, position).differs(length), 0, False)
            with f.each_below(length) as cell:
                stored = f.get(self.arena(f), position + KEY + cell)
                f.give_if(stored.differs(f.get(self._keys, row * self.key_cells + cell)), 0)
            return 1

        return f.call(self._helper("has_key", [WORD, WORD], write), position, row).truth

    def store(self, f: Function, row: Operand) -> Value:
        """The position with the row's key, stored now if it is new; or 0 if there is no room for it."""
        return f.call(self._helper("store", [WORD], self._store), row)

    def _store(self, f: Function, row: Value) -> Value:
        entries, mask, hashed = self._entries(f), f.get(self.index_mask), f.get(self._hashes, row)
        index, tag = f.variable(hashed >> CELL & mask), hashed << CELL
        with f.loop(lambda: f.get(entries, f.get(index))):
            found = f.get(entries, f.get(index)) ^ tag
            with f.when((found >> CELL).equals(0)):
                f.give_if(self.has_key(f, found, row), found, False)
            f.set(index, f.get(index) + 1 & mask)
        position, arena, length = f.get(self.used), self.arena(f), f.get(self._lengths, row)
        end = position + KEY + length
        f.give_if((f.get(self.count) >= f.get(self.most)) | (end >= f.get(self.arena_size)), 0)
        f.set(entries, tag | position, f.get(index))
        f.set(arena, f.get(self.origins, row), position + PARENT)
        f.set(arena, length << MARK_BITS, position + HEADER)
        with f.each_below(length) as cell:
            f.set(arena, f.get(self._keys, row * self.key_cells + cell), position + KEY + cell)
        f.set(self.used, end)
        f.increase(self.count)
        return position
