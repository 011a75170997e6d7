"""Writes the Python functions that find the pools of a cardwise offer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property

from cardproof.engine.python.combinations import Combinations
from cardproof.engine.python.expressions import ExpressionWriter
from cardproof.engine.python.functions import STATE, Function, define
from cardproof.engine.python.runtime import TooManyMoves
from cardproof.ir import program as ir
from cardproof.ir import pruning
from cardproof.ir.cardwise import Cardwise, Test
from cardproof.syntax import limits

State = Sequence[object]


class CountedOffer:
    def __init__(self, offer: ir.Offer, index: int, shape: Cardwise, cards: int) -> None:
        self._offer, self._index, self._shape, self._cards = offer, index, shape, cards

    def legal(self, state: State) -> Combinations:
        moves = self._unbound(state)
        for _, _, left in self._through_duties(state, moves):
            moves = left
        return moves

    def by_duty(self, state: State) -> Iterator[tuple[str, Combinations, Combinations]]:
        """Each duty that is in force, with the moves before it and after it."""
        return self._through_duties(state, self._unbound(state))

    def advised(self, state: State, moves: Combinations, has_others: bool) -> Combinations:
        for line, masks in zip(self._offer.advice, self._test_advice(*state, moves.rows), strict=True):
            left = moves.narrowed(masks)
            if left or (has_others and not line.if_able):
                moves = left
        return moves

    def _unbound(self, state: State) -> Combinations:
        moves = Combinations(self._index, self._shape.size, len(self._shape.before), self._rows(*state))
        if len(moves) > limits.MOVES_COUNTED:
            raise TooManyMoves(limits.MOVES_COUNTED)
        return moves

    def _through_duties(
        self, state: State, moves: Combinations
    ) -> Iterator[tuple[str, Combinations, Combinations]]:
        for duty, masks in zip(self._offer.duties, self._test_duties(*state, moves.rows), strict=True):
            left = moves.narrowed(masks)
            if left or not duty.if_able:
                yield duty.rule, moves, left
                moves = left

    @cached_property
    def _rows(self) -> Function:
        shape, constants = self._shape, dict[object, str]()
        first, *tests = pruning.stages(shape.others, shape.condition.shared)
        sources = (binder.source for binder in (shape.card, *shape.others))
        writer = ExpressionWriter([*sources, first, *tests, shape.condition.each], self._cards, constants)
        rows, tried = writer.store("[]"), writer.store("0")
        with writer.only(f"if {writer.text(first)}:"), ExitStack() as loops:
            items = []
            for binder, test in zip(shape.others, tests, strict=True):
                items.append(loops.enter_context(writer.each(binder.item, writer.values(binder.source))))
                writer.lines.append(f"{tried} += 1")
                writer.lines.append(f"if {tried} > {limits.MOVES_LISTED}: raise TooManyMoves")
                is_met = writer.text(test)
                writer.lines.append(f"if not {is_met}: continue")
            pool = writer.among(writer.zone(shape.card.source), shape.card.item, shape.condition.each)
            writer.lines.append(f"{rows}.append((({''.join(f'{item}, ' for item in items)}), {pool}))")
        return define(STATE, [*writer.lines, f"return {rows}"], constants)

    @cached_property
    def _test_duties(self) -> Function:
        return self._tester(self._shape.demands[: len(self._offer.duties)])

    @cached_property
    def _test_advice(self) -> Function:
        return self._tester(self._shape.demands[len(self._offer.duties) :])

    def _tester(self, tests: Sequence[Test]) -> Function:
        """Returns, for each test, the mask of the cards that pass it in each of the `rows`."""
        shape, constants = self._shape, dict[object, str]()
        roots = [part for test in tests for part in (test.shared, test.each)]
        writer = ExpressionWriter(roots, self._cards, constants)
        found = [writer.store("[]") for _ in tests]
        with writer.each_row([binder.item for binder in shape.others], "rows", "[0]") as row:
            for masks, test in zip(found, tests, strict=True):
                is_met, cards = writer.text(test.shared), writer.store(f"{row}[1]")
                passing = writer.among(cards, shape.card.item, test.each)
                writer.lines.append(f"{masks}.append({passing} if {is_met} else 0)")
            writer.lines.append("pass")
        return define(f"{STATE}, rows", [*writer.lines, f"return [{', '.join(found)}]"], constants)
