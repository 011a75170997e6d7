"""Native code that lists the subsets of a group, in the interpreter's order, and that splits a group."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, combinations

from cardproof.engine.native import jit
from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.state import Exit, State
from cardproof.engine.python.catalogue import RUN, Catalogue
from cardproof.syntax import limits

# A longer list of groups is left to the interpreter.
_ROOM_IN_BITS = 1 << 24
# The subsets of a few cards are read from a table. With very few, that is quicker even than pruning.
_FEW_CARDS, _VERY_FEW_CARDS = 7, 5
# Totals that a split remembers. A small one keeps to the first few, which stay in the processor's cache.
_MEMO, _SMALL_MEMO, _FEW_GROUPS = 1 << 15, 1 << 6, 16
_FIBONACCI_HASH = 0x9E3779B97F4A7C15

Test = Callable[[Value], Value]


class Groups(Value):
    """How many groups a list has, along with where they are."""

    __slots__ = ("place",)

    def __init__(self, count: Value, place: Place) -> None:
        super().__init__(count.function, count.bits, count.text)
        self.place = place

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.function.each_below(self) as index:
            yield self.function.get(self.place, index)


class GroupList:
    """Room for `most` groups, or for as many as native code takes on."""

    def __init__(self, state: State, f: Function, most: int) -> None:
        self.state, self.f = state, f
        self.room = min(most, _ROOM_IN_BITS // state.mask_bits)
        self.groups = state.module.field(self.room + 1, state.mask_bits)
        self.count = f.variable(0)

    def add(self, group: Operand, is_wanted: Operand = 1) -> None:
        """Writing it even if it is not wanted spares a branch that is hard to predict."""
        f = self.f
        f.set(self.groups, group, f.get(self.count))
        f.give_if(f.increase(self.count, is_wanted) > self.room, Exit.HANDED_BACK)

    def so_far(self) -> Groups:
        return Groups(self.f.get(self.count), self.groups)

    def add_catalogued(self, cards: Value, catalogue: Catalogue) -> None:
        """Of any size that the catalogue has."""
        f, module, groups = self.f, self.state.module, catalogue.groups
        if not groups:
            return
        runs = [f.resize(cards >> run * RUN) & (1 << RUN) - 1 for run in range(len(catalogue.tables))]
        words = -(-len(groups) // WORD)
        entries = [
            entry >> word * WORD & (1 << WORD) - 1
            for word in range(words)
            for table in catalogue.tables
            for entry in table
        ]
        table, listed = module.table(entries, WORD), module.table(groups, self.state.mask_bits)
        with f.each_below(words) as word:
            within = f.resize(-1)
            for number, held in enumerate(runs):
                within &= f.get(table, word * (len(runs) << RUN) + held + (number << RUN))
            with f.each_bit(within) as bit:
                self.add(f.get(listed, word * WORD + bit))

    def add_subsets(self, cards: Value, least: Value, most: Value, may_grow: Test | None) -> None:
        """May add smaller groups too, and need not heed `may_grow`."""
        f = self.f
        if cards.bits > WORD or "+bmi2" not in jit.processor_features():
            return self._grow(cards, least, most, may_grow)
        is_few = f.count_bits(cards) <= (_VERY_FEW_CARDS if may_grow else _FEW_CARDS)
        with f.when(is_few):
            self._add_all(cards, least, most)
        with f.when(~is_few):
            self._grow(cards, least, most, may_grow)

    def _add_all(self, cards: Value, least: Value, most: Value) -> None:
        f, table, sizes = self.f, self.state.module.table, range(_FEW_CARDS + 1)
        patterns = [
            [sum(1 << place for place in places) for places in combinations(range(count), size)]
            for count in sizes
            for size in sizes
        ]
        starts, row = table([0, *accumulate(map(len, patterns))]), f.count_bits(cards) * len(sizes)
        first, end = (f.get(starts, row + f.clamp(size, 0, len(sizes))) for size in (least, most + 1))
        places = table([pattern for run in patterns for pattern in run])
        f.set(self.count, f.extreme("max", end - first, 0))
        f.give_if(f.get(self.count) > self.room, Exit.HANDED_BACK)
        with f.each_below(end - first) as index:
            group = f.intrinsic("x86.bmi.pdep.64", WORD, f.get(places, first + index), cards)
            f.set(self.groups, group, index)

    def _grow(self, cards: Value, least: Value, most: Value, may_grow: Test | None) -> None:
        """Breadth first, as in the interpreter. The list is its own queue."""
        f, state = self.f, self.state
        done, tried = f.variable(0), f.variable(0)
        self.add(0)
        with f.loop(lambda: f.get(done) < f.get(self.count)):
            group = f.get(self.groups, f.increase(done) - 1)
            size, higher = f.count_bits(group), cards & f.bits_above(group)
            with f.when(size < most):
                left = f.variable(f.count_bits(higher))
                f.give_if(f.increase(tried, f.get(left)) > limits.GROUPS_TRIED, Exit.HANDED_BACK)
                state.spend(f, f.get(left))
                with f.each_bit(higher) as card:
                    larger, has_enough_left = group | state.bit(f, card), size + f.get(left) >= least
                    f.increase(left, -1)
                    self.add(larger, has_enough_left & may_grow(larger) if may_grow else has_enough_left)


class Split:
    """Weighted set packing, as the interpreter's `split`, but what it remembers may be overwritten."""

    def __init__(self, state: State, f: Function, most: int) -> None:
        self._state, self._f = state, f
        self._candidates, field = GroupList(state, f, most), state.module.field
        self._worths, self._next = (field(self._candidates.room + 1) for _ in range(2))
        # The candidates that start with a card are chained from its entry here. -1 ends a chain.
        self._first = field(state.cards)
        self._settled = state.module.shared("settled", _MEMO, state.mask_bits)
        self._totals, self._stamps = (state.module.shared(name, _MEMO) for name in ("totals", "stamps"))
        self._stamp, self._tried, self._reach = (state.module.shared(n) for n in ("stamp", "tried", "reach"))

    def offer(self, group: Value, worth: Value) -> None:
        self._f.set(self._worths, worth, self._f.get(self._candidates.count))
        self._candidates.add(group, group.truth & (worth >= 0))

    def solve(self) -> Groups:
        f, state = self._f, self._state
        chosen, left = GroupList(state, f, state.cards), f.variable(self._chain(), state.mask_bits)
        f.increase(self._stamp)
        f.set(self._tried, 0)
        f.set(self._reach, f.select(f.get(self._candidates.count) <= _FEW_GROUPS, _SMALL_MEMO, _MEMO) - 1)
        with f.loop(lambda: f.get(left)):
            cards = f.get(left)
            total, settled = self._best(f, cards), f.label()
            with self._each_option(f, cards) as (group, worth):
                f.set(left, cards ^ group)
                with f.when((self._best(f, cards ^ group) + worth).equals(total)):
                    chosen.add(group)
                    f.jump(settled)
                    f.place(f.label())
            f.set(left, cards & cards - 1)
            f.jump(settled)
            f.place(settled)
        f.give_if(f.get(self._tried) > limits.GROUPS_TRIED, Exit.HANDED_BACK)
        state.spend(f, f.get(self._tried))
        return chosen.so_far()

    def _chain(self) -> Value:
        """Gives the cards that are in any candidate."""
        f, candidates = self._f, self._candidates
        usable, count = f.variable(0, self._state.mask_bits), f.get(candidates.count)
        with candidates.so_far().each() as group:
            f.set(usable, f.get(usable) | group)
        with f.each_bit(f.get(usable)) as card:
            f.set(self._first, -1, card)
        with f.each_below(count) as done:
            index = count - done - 1
            lowest = f.lowest_bit(f.get(candidates.groups, index))
            f.set(self._next, f.get(self._first, lowest), index)
            f.set(self._first, index, lowest)
        return f.get(usable)

    @contextmanager
    def _each_option(self, f: Function, cards: Value) -> Iterator[tuple[Value, Value]]:
        """The candidates among the cards that take the lowest of them, with their worths."""
        at = f.variable(f.get(self._first, f.lowest_bit(cards)))
        with f.loop(lambda: f.get(at) >= 0):
            index = f.get(at)
            f.set(at, f.get(self._next, index))
            f.increase(self._tried)
            group = f.get(self._candidates.groups, index)
            with f.when((group & cards).equals(group)):
                yield group, f.get(self._worths, index)

    def _best(self, f: Function, cards: Value) -> Value:
        """The greatest total. It means nothing once too much has been tried."""

        def write(f: Function, cards: Value) -> Value:
            f.give_if(cards.equals(0), 0, is_rare=False)
            slot = hashed(f, cards) & f.get(self._reach)
            is_current = f.get(self._stamps, slot).equals(f.get(self._stamp))
            is_known = is_current & f.get(self._settled, slot).equals(cards)
            f.give_if(is_known, f.get(self._totals, slot), is_rare=False)
            f.give_if(f.increase(self._tried) > limits.GROUPS_TRIED, 0)
            highest = f.variable(self._best(f, cards & cards - 1))
            with self._each_option(f, cards) as (group, worth):
                f.set(highest, f.extreme("max", self._best(f, cards ^ group) + worth, f.get(highest)))
            f.set(self._stamps, f.get(self._stamp), slot)
            f.set(self._settled, cards, slot)
            f.set(self._totals, f.get(highest), slot)
            return f.get(highest)

        return f.call(self._state.helper(f"split_{self._first.offset}", [cards.bits], write), cards)


def hashed(f: Function, mask: Value) -> Value:
    """A number of 16 bits."""
    mixed = f.resize(mask) * _FIBONACCI_HASH
    for first in range(WORD, mask.bits, WORD):
        mixed = (mixed ^ f.resize(mask >> first)) * _FIBONACCI_HASH
    return mixed >> WORD - 16
