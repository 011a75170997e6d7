"""Writes the Python functions that find the moves of one offer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from math import ceil

from cardproof.check.types import WORD
from cardproof.engine.python.counted_offers import CountedOffer
from cardproof.engine.python.expressions import ExpressionWriter
from cardproof.engine.python.functions import STATE, Function, define
from cardproof.engine.python.runtime import BITS
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir import pruning
from cardproof.ir.card_sets import requirements
from cardproof.ir.cardwise import cardwise_offer
from cardproof.ir.expr import WORD_BITS, Expr, Op
from cardproof.ir.pack import Pack
from cardproof.syntax import limits

# Counting down through rejected candidates must end too, so they get a limit of their own.
_MOST_CANDIDATES = 2 * limits.MOVES_LISTED


class CompiledOffer:
    """Each function is written on first use, and returns a list of moves with masks over that list."""

    def __init__(self, offer: ir.Offer, index: int, pack: Pack) -> None:
        self.offer, self.index, self.duties, self.advice = offer, index, offer.duties, offer.advice
        self.next = offer.next
        # The slot for each argument, by its number.
        self.slots = tuple(enumerate(argument.slot for argument in offer.arguments))
        self._cards = len(pack)
        self._words = [place for place, argument in enumerate(offer.arguments) if argument.type == WORD]
        self._values = [argument.value for argument in offer.arguments]
        items = [binder.item for binder in offer.binders]
        self._is_one_card = self._values == items and len(items) == 1 and offer.binders[0].source.has_cards
        has_copies = len(set(pack.faces)) < len(pack)
        self.may_repeat = has_copies or any(value.op in (Op.ITE, Op.TABLE) for value in self._values)
        shape = cardwise_offer(offer, pack)
        self.counted = CountedOffer(offer, index, shape, self._cards) if shape else None

    def group_sizes(self, values: Sequence[int]) -> Iterator[int]:
        """How many cards a move has in each of its groups."""
        words = [values[place] for place in self._words]
        each = ceil(self._cards / WORD_BITS)
        for first in range(0, len(words), each):
            yield sum(word.bit_count() for word in words[first : first + each])

    @cached_property
    def legal(self) -> Function:
        """Returns the moves, and the mask of those that the duties leave."""
        constants: dict[object, str] = {}
        writer = self._writer(self.duties, constants)
        if self._is_one_card:
            moves, mask, tests = *self._one_card(writer, "-1"), None
        else:
            moves, mask, tests = self._any_moves(writer, self.duties, self._values)
        for number, duty in enumerate(self.duties):
            # An if-able cannot narrow a single move, so it is not even looked at.
            with writer.only(f"if {mask} & {mask} - 1:" if duty.if_able else f"if {mask}:"):
                left = f"{mask} & {tests[number]}" if tests else self._passing(writer, mask, duty)
                writer.lines.append(f"{mask} = {left} or {mask}" if duty.if_able else f"{mask} = {left}")
        return define(STATE, [*writer.lines, f"return {moves}, {mask}"], constants)

    @cached_property
    def test_duties(self) -> Function:
        return self._tester(self.duties)

    @cached_property
    def test_advice(self) -> Function:
        return self._tester(self.advice)

    def test_advice_in(self, guess: Sequence[object], state: Sequence[object], within: int) -> list[int]:
        """A mask for each line of advice, as it judges the moves of one state in another."""
        listed = None if self._is_one_card else self._items(*state)
        rows = [(move, listed[move][1] if listed else (move,)) for move in BITS[within]]
        return list(self._meets(*guess, rows, within.bit_length()))

    @cached_property
    def _items(self) -> Function:
        """Returns the moves, with the items of their binders in place of their arguments."""
        constants: dict[object, str] = {}
        writer = self._writer((), constants)
        moves, _, _ = self._any_moves(writer, (), [binder.item for binder in self.offer.binders])
        return define(STATE, [*writer.lines, f"return {moves}"], constants)

    @cached_property
    def _meets(self) -> Function:
        """Returns a mask for each line of advice. Each of the `rows` is a bit, and the items of its move."""
        constants: dict[object, str] = {}
        writer = self._writer(self.advice, constants)
        passes = [writer.store("bytearray(b'0') * bits") for _ in self.advice]
        with writer.each_row([binder.item for binder in self.offer.binders], "rows", "[1]") as row:
            for digits, line in zip(passes, self.advice, strict=True):
                is_met = writer.text(line.condition)
                writer.lines.append(f"if {is_met}: {digits}[{row}[0]] = ord('1')")
        result = f"return map(mask_of, [{', '.join(passes)}])"
        return define(f"{STATE}, rows, bits", [*writer.lines, result], constants)

    def _tester(self, demands: Sequence[ir.Demand]) -> Function:
        """Returns the moves, their mask and a mask for each demand, exact only `within` the mask given."""
        constants: dict[object, str] = {}
        writer = self._writer(demands, constants)
        if self._is_one_card:
            moves, mask = self._one_card(writer, "within")
            tests = [self._passing(writer, mask, demand) for demand in demands]
        else:
            moves, mask, tests = self._any_moves(writer, demands, self._values)
        result = f"return {moves}, {mask}, ({''.join(f'{test}, ' for test in tests)})"
        return define(f"{STATE}, within", [*writer.lines, result], constants)

    @cached_property
    def _stages(self) -> list[Expr]:
        return pruning.stages(self.offer.binders, self.offer.condition)

    def _writer(self, demands: Sequence[ir.Demand], constants: dict[object, str]) -> ExpressionWriter:
        sources = (binder.source for binder in self.offer.binders)
        roots = [*sources, *self._stages, *(demand.condition for demand in demands), *self._values]
        return ExpressionWriter(roots, self._cards, constants)

    def _one_card(self, writer: ExpressionWriter, within: str) -> tuple[str, str]:
        (binder,) = self.offer.binders
        cards = writer.store(f"{writer.zone(binder.source)} & {within}")
        moves = writer.constant(tuple((self.index, (card,)) for card in range(self._cards)))
        return moves, writer.store(writer.among(cards, binder.item, self.offer.condition))

    def _passing(self, writer: ExpressionWriter, cards: str, demand: ir.Demand) -> str:
        return writer.among(cards, self.offer.binders[0].item, demand.condition)

    @contextmanager
    def _each(self, writer: ExpressionWriter, binder: ir.Binder, test: Expr, tried: str) -> Iterator[None]:
        """Goes through the items that pass the test."""

        def count(candidates: str) -> None:
            # A single range is held to the limit before it starts.
            if len(self.offer.binders) > 1:
                writer.lines.append(f"{tried} += {candidates}")
                writer.lines.append(f"if {tried} > {_MOST_CANDIDATES}: raise TooManyMoves")

        if binder.source.op is Op.RANGE:
            with writer.each(binder.item, writer.values(binder.source, _step(binder, requirements(test)))):
                count("1")
                is_met = writer.text(test)
                writer.lines.append(f"if not {is_met}: continue")
                yield
        elif binder.item.is_group:
            with writer.each_group(binder.item, binder.source, test):
                count("1")
                yield
        else:
            cards = writer.store(self._candidates(writer, binder, requirements(test)))
            count(f"{cards}.bit_count()")
            with writer.each(binder.item, f"BITS[{writer.among(cards, binder.item, test)}]"):
                yield

    def _candidates(self, writer: ExpressionWriter, binder: ir.Binder, conditions: Sequence[Expr]) -> str:
        """The cards of a set are chosen in ascending order, so each is looked for only above the last."""
        for last, following in pairwise(self.offer.binders):
            if following is binder and last.source.has_cards and b.less(last.item, binder.item) in conditions:
                return f"{writer.zone(binder.source)} & -2 << {writer.text(last.item)}"
        return writer.zone(binder.source)

    def _any_moves(
        self, writer: ExpressionWriter, demands: Sequence[ir.Demand], values: Sequence[Expr]
    ) -> tuple[str, str, list[str]]:
        offer = self.offer
        found, tried = writer.store("[]"), writer.store("0")
        passes = [writer.store("bytearray()") for _ in demands]
        first, *tests = self._stages

        def nest(depth: int) -> None:
            if depth < len(offer.binders):
                with self._each(writer, offer.binders[depth], tests[depth], tried):
                    nest(depth + 1)
                return
            results = [writer.text(demand.condition) for demand in demands]
            arguments = "".join(f"+{writer.text(value)}, " for value in values)
            for digits, result in zip(passes, results, strict=True):
                writer.lines.append(f"{digits} += b'1' if {result} else b'0'")
            writer.lines.append(f"{found}.append(({self.index}, ({arguments})))")
            writer.lines.append(f"if len({found}) > {limits.MOVES_LISTED}: raise TooManyMoves")

        with writer.only(f"if {writer.text(first)}:"):
            nest(0)
        masks = [writer.store(f"mask_of({digits})") for digits in passes]
        return found, writer.store(f"(1 << len({found})) - 1"), masks


def _step(binder: ir.Binder, conditions: Sequence[Expr]) -> int:
    """N where the item must be a multiple of N, as bids often must; otherwise 1."""
    for condition in conditions:
        for side in condition.args if condition.op is Op.EQ and b.ZERO in condition.args else ():
            if side.op is Op.MOD and side.args[0] is binder.item and side.args[1].is_const:
                return max(1, int(side.args[1].data))
    return 1
