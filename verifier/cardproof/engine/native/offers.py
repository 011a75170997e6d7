"""Native code that finds the moves of an offer, in the interpreter's order."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from math import prod

from cardproof.engine.native import jit
from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.group_folds import each_group
from cardproof.engine.native.selections import among
from cardproof.engine.native.state import State
from cardproof.ir import program as ir
from cardproof.ir import pruning
from cardproof.ir.expr import NONE, SOURCES_OF_GROUPS, WORD_BITS, Expr, Op
from cardproof.syntax import limits


class Moves(ABC):
    """`kept` stands for the moves still in the running. A move is a number that only its `Moves` can read."""

    kept: Value

    def __init__(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> None:
        self.writer, self.offer, self._advice_reads = writer, offer, advice_reads
        self.demands = _demands(offer, advice_reads)
        self.f, self.state = writer.f, writer.state
        # What has been worked out in the guess, outside the loops that are being written.
        self._guessed: ExpressionWriter | None = None
        pack = self.state.program.setup.pack
        # To chance, each copy of a card is a move of its own.
        self.has_copies = len(set(pack.faces)) < len(pack) and not offer.is_chance
        self.is_card = [argument.type.name == "card" for argument in offer.arguments]

    @abstractmethod
    def meeting(self, demand: int) -> Value:
        """What `kept` would be under that entry of `demands`."""

    @abstractmethod
    def count(self) -> Value:
        """How many different moves are kept. `nth` and `each` go through those counted last."""

    @abstractmethod
    def nth(self, index: Value) -> Value: ...

    @abstractmethod
    @contextmanager
    def each(self) -> Iterator[Value]: ...

    @abstractmethod
    def arguments(self, move: Value) -> list[Operand]: ...

    def has_any(self, kept: Value) -> Value:
        return kept.truth

    def has_narrowed(self, before: Value) -> Value:
        return self.kept.differs(before)

    def make(self, move: Value) -> None:
        for argument, value in zip(self.offer.arguments, self.arguments(move), strict=True):
            self.f.set(self.state.slots, value, argument.slot)

    def _judge(self, writer: ExpressionWriter, demand: int) -> ExpressionWriter:
        """The writer for that entry of `demands`. Advice may have to go by a guess."""
        self.state.charge_to(writer.f, ("rule", self.demands[demand].rule))
        is_advice, state = demand >= len(self.offer.duties), self._advice_reads
        if is_advice and state and state is not self.state:
            return writer.in_state(state, self._guessed)
        return writer

    def _hoist_demands(self, writer: ExpressionWriter) -> None:
        """Before each loop. An if-able may ask about all the moves, which must not be done anew for each."""
        for index, demand in enumerate(self.demands):
            judge = self._judge(writer, index)
            judge.hoist([demand.condition])
            if judge is not writer:
                self._guessed = judge
        self.state.charge_to(writer.f, ("moves", self.offer.action))

    def _values(self, writer: ExpressionWriter) -> list[Operand]:
        slots = self.state.program.slots
        return [writer.within(a.value, slots[a.slot].low, slots[a.slot].high) for a in self.offer.arguments]


class OneMove(Moves):
    """Nothing is chosen but the action."""

    def __init__(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> None:
        super().__init__(writer, offer, advice_reads)
        self.kept, self._given = writer.truth(offer.condition), self._values(writer)

    def meeting(self, demand: int) -> Value:
        return self.kept & self._judge(self.writer, demand).truth(self.demands[demand].condition)

    def count(self) -> Value:
        return self.f.resize(self.kept)

    def nth(self, index: Value) -> Value:
        return index

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.f.when(self.kept):
            yield self.f.resize(0)

    def arguments(self, move: Value) -> list[Operand]:
        return self._given


class NumberMoves(Moves):
    """A number is chosen, and either the whole range is allowed or none of it. A move is the number."""

    def __init__(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> None:
        super().__init__(writer, offer, advice_reads)
        self._first, self._numbers = writer.numbers(offer.binders[0].source)
        self.kept = writer.truth(offer.condition) & self._numbers.truth
        self._counted = self._numbers

    def meeting(self, demand: int) -> Value:
        return self.kept & self._judge(self.writer, demand).truth(self.demands[demand].condition)

    def count(self) -> Value:
        self._counted = self.f.select(self.kept, self._numbers, 0)
        return self._counted

    def nth(self, index: Value) -> Value:
        return self._first + index

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.f.each_below(self._counted) as index:
            yield self.nth(index)

    def arguments(self, move: Value) -> list[Operand]:
        return [move]

    def make(self, move: Value) -> None:
        slot = self.state.program.slots[self.offer.arguments[0].slot]
        low, high = int(max(slot.low, -limits.LARGEST_NUMBER)), int(min(slot.high, limits.LARGEST_NUMBER))
        self.writer.hand_back_if((move < low) | (move > high))
        super().make(move)


class CardMoves(Moves):
    """One card is chosen: `kept` is a mask, and a move is a card."""

    def __init__(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> None:
        super().__init__(writer, offer, advice_reads)
        (self._binder,) = offer.binders
        cards = writer.cards_of(self._binder.source)
        self.kept = self._counted = among(writer, cards, self._binder.item, offer.condition)
        is_set = writer.shapes(self._binder.source) == {False}
        self._set = writer.zone(self._binder.source) if is_set else None

    def meeting(self, demand: int) -> Value:
        return among(
            self._judge(self.writer, demand), self.kept, self._binder.item, self.demands[demand].condition
        )

    def count(self) -> Value:
        self._counted = self.kept
        if self.has_copies:
            # Copies are neighbours, so each card is smeared over the copies after it, and hides them.
            seen, distance = self.kept, 1
            while copies := self._copies(distance):
                seen |= seen << distance & copies
                distance *= 2
            self._counted &= ~(seen << 1 & self._copies(1))
        return self.f.count_bits(self._counted)

    def _copies(self, distance: int) -> int:
        faces = self.state.program.setup.pack.faces
        return sum(1 << c for c in range(distance, len(faces)) if faces[c] == faces[c - distance])

    def nth(self, index: Value) -> Value:
        f = self.f
        if self._counted.bits == WORD and "+bmi2" in jit.processor_features():
            return f.lowest_bit(f.intrinsic("x86.bmi.pdep.64", WORD, f.resize(1) << index, self._counted))
        left = f.variable(self._counted, self._counted.bits)
        with f.each_below(index):
            f.set(left, f.get(left) & f.get(left) - 1)
        return f.lowest_bit(f.get(left))

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.f.each_bit(self._counted) as card:
            yield card

    def arguments(self, move: Value) -> list[Operand]:
        return [move]

    def make(self, move: Value) -> None:
        super().make(move)
        if self._set is not None:
            self.state.expect(self.f, move, self._set)


class ListedMoves(Moves):
    """Any other offer, written out in rows: the demands that a move meets, and then its arguments.

    If two moves may read the same, the arguments follow again, with each card as its first copy.
    `kept` has a bit for each demand in force, and a move is the start of its row.
    """

    # Longer lists are left to the interpreter.
    ROOM = 20_000

    def __init__(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> None:
        super().__init__(writer, offer, advice_reads)
        if len(self.demands) >= WORD:
            raise jit.Unavailable("an action has too many duties to compile")
        has_words = any(argument.value.op is Op.WORD for argument in offer.arguments)
        has_alike_cards = self.has_copies and (has_words or any(self.is_card))
        self._may_repeat = not offer.is_chance and (has_alike_cards or not _names_every_item(offer))
        f, self._width = self.f, 1 + len(offer.arguments) * (2 if self._may_repeat else 1)
        most = prod(min(x.item.high - x.item.low + 1, limits.RANGE_NUMBERS) for x in offer.binders)
        self._room = int(min(most, self.ROOM))
        self._rows = self.state.module.field((self._room + 1) * self._width)
        self._listed = self.state.module.field(self._room + 1)
        self._found = self.state.module.field()
        if len(offer.binders) > 1:
            writer.apart(f"moves_{self._rows.offset}", self._write_rows)
        else:
            self._write_rows(writer)
        self.kept = self._counted = f.resize(0)
        self._total = f.get(self._found)

    def _write_rows(self, writer: ExpressionWriter) -> None:
        f, binders = writer.f, self.offer.binders
        first, *tests = pruning.stages(binders, self.offer.condition)
        found, tried = f.variable(0), f.variable(0)

        def count(candidates: Operand) -> None:
            # Well short of where the interpreter gives up.
            writer.hand_back_if(f.increase(tried, candidates) > limits.MOVES_LISTED)

        with ExitStack() as nest:
            nest.enter_context(writer.only_if(first))
            for binder, test in zip(binders, tests, strict=True):
                item, source = binder.item, binder.source
                self._hoist_demands(writer)
                if source.op is Op.RANGE:
                    nest.enter_context(writer.each(item, source, [test]))
                    count(1)
                    nest.enter_context(writer.only_if(test))
                elif source.op in SOURCES_OF_GROUPS:
                    nest.enter_context(each_group(writer, item, source, test, []))
                    count(1)
                else:
                    cards = writer.cards_of(source)
                    count(f.count_bits(cards))
                    nest.enter_context(writer.each(item, among(writer, cards, item, test), []))
            self._add_row(writer, f.increase(found))
        f.set(self._found, f.get(found))
        self.state.spend(f, f.get(tried))

    def _add_row(self, writer: ExpressionWriter, number: Value) -> None:
        f, met = writer.f, writer.f.resize(0)
        for index, demand in enumerate(self.demands):
            met |= f.resize(self._judge(writer, index).truth(demand.condition)) << index
        self.state.charge_to(f, ("moves", self.offer.action))
        writer.hand_back_if(number > self._room)
        values = self._values(writer)
        readings = self._readings(writer, values) if self._may_repeat else []
        for column, value in enumerate([met, *values, *readings]):
            f.set(self._rows, value, (number - 1) * self._width + column)

    def _readings(self, writer: ExpressionWriter, values: list[Operand]) -> list[Operand]:
        f, faces = writer.f, self.state.program.setup.pack.faces
        if not self.has_copies:
            return values
        first_copy: Place = self.state.module.table([NONE, *map(faces.index, faces)])

        @cache
        def first_copies(group: Expr) -> Value:
            found = f.variable(0, self.state.mask_bits)
            with f.each_bit(writer.value(group)) as card:
                # Adding carries past the copies that are there already.
                f.set(found, f.get(found) | f.get(found) + self.state.bit(f, f.get(first_copy, card + 1)))
            return f.get(found)

        readings: list[Operand] = []
        for argument, is_card, value in zip(self.offer.arguments, self.is_card, values, strict=True):
            if argument.value.op is Op.WORD:
                shifted = first_copies(argument.value.args[0]) >> argument.value.data[0] * WORD_BITS
                readings.append(f.resize(shifted) & (1 << WORD_BITS) - 1)
            else:
                readings.append(f.get(first_copy, f.resize(value) + 1) if is_card else f.resize(value))
        return readings

    def meeting(self, demand: int) -> Value:
        self.state.charge_to(self.f, ("rule", self.demands[demand].rule))
        return self.kept | 1 << demand

    def has_any(self, kept: Value) -> Value:
        return self._list(kept, False).truth

    def has_narrowed(self, before: Value) -> Value:
        return self._list(self.kept, False).differs(self._list(before, False))

    def count(self) -> Value:
        self._counted = self._list(self.kept, self._may_repeat)
        return self._counted

    def _list(self, kept: Value, may_repeat: bool) -> Value:
        def write(f: Function, total: Value, kept: Value) -> Value:
            listed = f.variable(0)
            with f.each_below(total) as index:
                row = index * self._width
                is_kept = f.variable((f.get(self._rows, row) & kept).equals(kept))
                if may_repeat:
                    with f.when(f.get(is_kept)), f.each_below(f.get(listed)) as other:
                        f.set(is_kept, f.get(is_kept) & self._differ(f, row, f.get(self._listed, other)))
                f.set(self._listed, row, f.get(listed))
                f.increase(listed, f.get(is_kept))
            return f.get(listed)

        if may_repeat:
            self.state.spend(self.f, self._total * self._total >> 2)
        helper = self.state.helper(f"list_{self._rows.offset}_{may_repeat}", [WORD, WORD], write)
        return self.f.call(helper, self._total, kept)

    def _differ(self, f: Function, row: Value, other: Value) -> Value:
        differ = f.resize(0, 1)
        for column in range(1 + len(self.offer.arguments), self._width):
            differ |= f.get(self._rows, row + column).differs(f.get(self._rows, other + column))
        return differ

    def nth(self, index: Value) -> Value:
        return self.f.get(self._listed, index)

    @contextmanager
    def each(self) -> Iterator[Value]:
        with self.f.each_below(self._counted) as index:
            yield self.nth(index)

    def arguments(self, move: Value) -> list[Operand]:
        return [self.f.get(self._rows, move + column) for column in range(1, 1 + len(self.offer.arguments))]


def _demands(offer: ir.Offer, advice_reads: State | None) -> tuple[ir.Demand, ...]:
    return offer.duties + offer.advice if advice_reads else offer.duties


def _names_every_item(offer: ir.Offer) -> bool:
    """Whether the arguments tell the binders' items, so that different items make different arguments."""
    named = {a.value.args[0] if a.value.op is Op.WORD else a.value for a in offer.arguments}
    subsets = [x.source for x in offer.binders if x.source.op is Op.SUBSETS and x.item in named]
    named |= {source.args[1] for source in subsets if source.args[1] is source.args[2]}
    return all(binder.item in named for binder in offer.binders)


def find_moves(writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> Moves:
    """`advice_reads` is the position that advice goes by, or None to leave advice out."""
    writer.state.charge_to(writer.f, ("moves", offer.action))
    if not offer.binders:
        return OneMove(writer, offer, advice_reads)
    item, source = offer.binders[0].item, offer.binders[0].source
    if len(offer.binders) == 1 and [a.value for a in offer.arguments] == [item]:
        if source.has_cards:
            return CardMoves(writer, offer, advice_reads)
        tests = [offer.condition, *(demand.condition for demand in _demands(offer, advice_reads))]
        if source.op is Op.RANGE and not any(test.free for test in tests):
            return NumberMoves(writer, offer, advice_reads)
    return ListedMoves(writer, offer, advice_reads)
