"""Native code that counts the moves of a cardwise offer, and finds one by its place in the order."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import comb, prod

from cardproof.engine.native import jit
from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.offers import Moves
from cardproof.engine.native.selections import among
from cardproof.engine.native.state import State
from cardproof.ir import program as ir
from cardproof.ir import pruning
from cardproof.ir.cardwise import Cardwise
from cardproof.ir.expr import Op
from cardproof.syntax import limits


class CountedMoves(Moves):
    """As the interpreter's `Combinations`: a row for each way to choose all but the cards.

    A row has a mask of the cards that may go with it, and one more for each demand. A block is the rows that
    agree in what comes before the cards. `kept` has a bit for each demand in force, and a move is its place.
    """

    # More rows, or more items tried for them, are left to the interpreter.
    ROOM, MOST_TRIED = 20_000, limits.MOVES_LISTED

    def __init__(
        self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None, shape: Cardwise
    ) -> None:
        super().__init__(writer, offer, advice_reads)
        if len(self.demands) >= WORD:
            raise jit.Unavailable("an action has too many duties to compile")
        self._shape, field, bits = shape, self.state.module.field, self.state.mask_bits
        self._room = int(min(prod(x.item.high - x.item.low + 1 for x in shape.others), self.ROOM))
        self._found, self._block_starts = field(), field(self._room)
        self._items = [field(self._room) for _ in shape.others]
        self._pools, self._left, *self._passing = (
            field(self._room, bits) for _ in range(2 + len(self.demands))
        )
        self._cards = field(shape.size)
        writer.apart(f"pools_{self._found.offset}", self._write_rows)
        self.kept = self._counted_for = self.f.resize(0)
        self._counted = self._count(self.kept)
        writer.hand_back_if(self._counted > limits.MOVES_COUNTED)

    def _write_rows(self, writer: ExpressionWriter) -> None:
        f, shape = writer.f, self._shape
        first, *tests = pruning.stages(shape.others, shape.condition.shared)
        found, tried, block_start = (f.variable(0) for _ in range(3))
        with ExitStack() as nest:
            nest.enter_context(writer.only_if(first))
            for binder, test in zip(shape.others, tests, strict=True):
                self._hoist_demands(writer)
                source = binder.source if binder.source.op is Op.RANGE else writer.cards_of(binder.source)
                nest.enter_context(writer.each(binder.item, source, [test]))
                writer.hand_back_if(f.increase(tried) > self.MOST_TRIED)
                nest.enter_context(writer.only_if(test))
                if binder in shape.before:
                    f.set(block_start, f.get(found))
            writer.hand_back_if(f.get(found) >= self._room)
            self._add_row(writer, f.increase(found) - 1, f.get(block_start))
        f.set(self._found, f.get(found))
        self.state.spend(f, f.get(tried))

    def _add_row(self, writer: ExpressionWriter, row: Value, block_start: Value) -> None:
        f, shape, card = writer.f, self._shape, self._shape.card
        pool = among(writer, writer.cards_of(card.source), card.item, shape.condition.each)
        f.set(self._pools, pool, row)
        f.set(self._block_starts, block_start, row)
        for column, binder in zip(self._items, shape.others, strict=True):
            f.set(column, writer.word(binder.item), row)
        for index, (column, test) in enumerate(zip(self._passing, shape.demands, strict=False)):
            judge = self._judge(writer, index)
            passing = among(judge, pool, card.item, test.each)
            f.set(column, f.select(judge.truth(test.shared), passing, 0), row)
        self.state.charge_to(f, ("moves", self.offer.action))

    def meeting(self, demand: int) -> Value:
        self.state.charge_to(self.f, ("rule", self.demands[demand].rule))
        return self.kept | 1 << demand

    def has_any(self, kept: Value) -> Value:
        return self._count(kept).truth

    def has_narrowed(self, before: Value) -> Value:
        return self._count(self.kept).differs(self._count(before))

    def count(self) -> Value:
        self._counted, self._counted_for = self._count(self.kept), self.kept
        return self._counted

    def nth(self, index: Value) -> Value:
        return index

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.f.each_below(self._counted) as index:
            yield index

    def arguments(self, move: Value) -> list[Operand]:
        f, shape = self.f, self._shape
        unrank = self.state.helper(f"unrank_{self._found.offset}", [WORD, WORD], self._write_unranking)
        row = f.call(unrank, self._counted_for, move)
        others: list[Operand] = [f.get(column, row) for column in self._items]
        cards = [f.get(self._cards, place) for place in range(shape.size)]
        return [*others[: len(shape.before)], *cards, *others[len(shape.before) :]]

    def _count(self, kept: Value) -> Value:
        def write(f: Function, kept: Value) -> Value:
            total = f.variable(0)
            with f.each_below(f.get(self._found)) as row:
                f.increase(total, self._ways(f, self._pool(f, kept, row), self._shape.size))
            return f.get(total)

        return self.f.call(self.state.helper(f"count_{self._found.offset}", [WORD], write), kept)

    def _pool(self, f: Function, kept: Value, row: Value) -> Value:
        pool = f.get(self._pools, row)
        for demand, column in enumerate(self._passing):
            pool = f.select((kept & 1 << demand).truth, f.get(column, row) & pool, pool)
        return pool

    def _ways(self, f: Function, pool: Value, size: int) -> Value:
        binomials = self.state.module.table(
            [comb(count, size) for count in range(self.state.cards + 1)], WORD
        )
        return f.get(binomials, f.count_bits(pool))

    def _write_unranking(self, f: Function, kept: Value, place: Value) -> Value:
        """Stores the cards, and gives the row. In `_left`, a row that is out of the running has no cards."""
        index, rows = f.variable(place), f.get(self._found)
        self._keep_block(f, kept, index)
        candidates = f.variable(self.state.everything, self.state.mask_bits)
        for taken in range(self._shape.size):
            card = self._next_card(f, f.get(candidates), self._shape.size - taken - 1, index)
            f.set(self._cards, f.lowest_bit(card), taken)
            f.set(candidates, f.bits_above(card))
            with f.each_below(rows) as row:
                pool = f.get(self._left, row)
                f.set(self._left, f.select((pool & card).truth, pool, 0), row)
        chosen = f.variable(0)
        with f.each_below(rows) as row, f.when(f.get(self._left, row).truth):
            f.set(chosen, f.select(f.get(index).equals(0), row, f.get(chosen)))
            f.increase(index, -1)
        return f.get(chosen)

    def _keep_block(self, f: Function, kept: Value, index: Place) -> None:
        """Leaves only the block that has the move, and makes `index` count from its start."""
        place, rows, passed, start = f.get(index), f.get(self._found), f.variable(0), f.variable(0)
        with f.each_below(rows) as row:
            with f.when(f.get(self._block_starts, row).equals(row) & (f.get(passed) <= place)):
                f.set(start, row)
                f.set(index, place - f.get(passed))
            f.increase(passed, self._ways(f, self._pool(f, kept, row), self._shape.size))
        with f.each_below(rows) as row:
            is_in_block = f.get(self._block_starts, row).equals(f.get(start))
            f.set(self._left, f.select(is_in_block, self._pool(f, kept, row), 0), row)

    def _next_card(self, f: Function, candidates: Value, still_to_come: int, index: Place) -> Value:
        """As a mask. It lowers `index` by the moves that go on with a lower card."""
        rows, held = f.get(self._found), f.variable(0, candidates.bits)
        with f.each_below(rows) as row:
            f.set(held, f.get(held) | f.get(self._left, row) & candidates)
        card, count = f.variable(0, candidates.bits), f.variable(0)
        with f.loop(lambda: f.get(count) <= f.get(index)):
            f.set(index, f.get(index) - f.get(count))
            higher = f.get(held) & f.get(held) - 1
            f.set(card, f.get(held) ^ higher)
            f.set(held, higher)
            f.set(count, 0)
            with f.each_below(rows) as row:
                pool = f.get(self._left, row)
                ways = self._ways(f, pool & higher, still_to_come)
                f.increase(count, f.select((pool & f.get(card)).truth, ways, 0))
        return f.get(card)
