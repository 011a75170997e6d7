"""Counts in native code the deals for which two formulas hold: a multivariate hypergeometric sum.

A block takes so many cards from each class, always the lowest that are left. That one deal stands for as many
as there are ways to pick them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate, pairwise
from math import comb
from operator import and_, or_

from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.jit import Code, Memory
from cardproof.engine.native.state import Exit, State
from cardproof.ir import program as ir
from cardproof.ir.expr import WORD_BITS
from cardproof.prove.kernel.odds.blocks import Block, Plan
from cardproof.prove.kernel.odds.race import GaveUp, Mass

# More would take minutes, even for the simplest question.
_MOST_CASES = 50_000_000_000
# Up to here, optimising the code takes longer than it saves.
_FEW_CASES = 100_000
_SECONDS_BETWEEN_PAUSES = 0.05


def count(plan: Plan, program: ir.Program, on_pause: Callable[[], None]) -> Mass:
    if plan.most_cases > _MOST_CASES:
        raise GaveUp
    counter = _Counter(plan, program)
    memory = Memory(Code(counter.state.module, optimise=plan.most_cases > _FEW_CASES))
    limit = memory[counter.state.work_limit]
    limit[0] = (1 << 63) - 1
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(memory.run, 0)
        try:
            while not wait([run], _SECONDS_BETWEEN_PAUSES).done:
                on_pause()
        finally:
            limit[0] = -1
    if run.result() != Exit.GO_ON:
        raise GaveUp

    def share(total: Place) -> Fraction:
        words = memory[Place("", total.offset, WORD, total.bits // WORD)]
        return Fraction(int.from_bytes(words.tobytes(), "little"), plan.ways)

    return Mass(share(counter.reached), share(counter.held))


class _Counter:
    def __init__(self, plan: Plan, program: ir.Program) -> None:
        self._plan = plan
        self.state = state = State(replace(program, slots=tuple(plan.slots)))
        # No weight, and no sum of them, is more than the number of ways.
        self._bits = WORD * (plan.ways.bit_length() // WORD + 1)
        self.reached, self.held = state.module.field(1, self._bits), state.module.field(1, self._bits)
        self._left = {pool: state.module.field(1, state.mask_bits) for pool in plan.pools}
        f = Function(state.module, "run", [WORD], is_entry=True)
        for pool, left in self._left.items():
            f.set(left, sum(1 << card for card in pool.cards))
        self._go_on(f, 0, 1)

    def _go_on(self, f: Function, filled: int, weight: Operand) -> None:
        """So many blocks are filled."""

        def write(f: Function, weight: Value) -> None:
            plan, writer = self._plan, ExpressionWriter(self.state, f)
            self.state.spend(f, 1)
            for test in plan.tests[filled]:
                f.give_if(~writer.truth(test), Exit.GO_ON, is_rare=False)
            if filled == len(plan.blocks):
                f.increase(self.reached, weight)
                with f.when(writer.truth(plan.holds)):
                    f.increase(self.held, weight)
            elif (block := plan.blocks[filled]).pool is None:
                with f.each_below(len(block.unknowns[0].values)) as side:
                    f.set(self.state.slots, side, block.slot)
                    self._go_on(f, filled + 1, weight)
            else:
                _call(f, self._filler(filled), weight, 0, len(block.unknowns), 0)

        _call(f, self.state.helper(f"filled_{filled}", [self._bits], write), weight)

    def _filler(self, index: int) -> Function:
        """Adds the `wanted` cards to those `taken`, from the classes from `first` on."""
        block, state = self._plan.blocks[index], self.state
        assert block.pool
        classes, left = self._plan.classes(block.pool), self._left[block.pool]
        masks = [sum(1 << card for card in cards) for cards in classes]
        own = state.module.table(masks, state.mask_bits)
        onward = state.module.table([*accumulate([0, *masks[::-1]], or_)][::-1], state.mask_bits)
        row = len(block.unknowns) + 1
        picks = [comb(n, k) for n in range(max(map(len, classes)) + 1) for k in range(row)]

        def write(f: Function, weight: Value, taken: Value, wanted: Value, first: Value) -> None:
            pool, at = f.get(left), f.variable(first)
            with f.loop(lambda: f.count_bits(pool & f.get(onward, f.get(at))) >= wanted):
                among = pool & f.get(own, f.get(at))
                after, rest = f.increase(at), f.variable(among, state.mask_bits)
                with f.each_below(f.extreme("min", f.count_bits(among), wanted)) as before:
                    f.set(rest, f.get(rest) & f.get(rest) - 1)
                    cards, number = among ^ f.get(rest), before + 1
                    ways = f.get(state.module.table(picks, self._bits), f.count_bits(among) * row + number)
                    f.set(left, pool ^ cards)
                    with f.when(number < wanted):
                        _call(f, f, weight * ways, taken | cards, wanted - number, after)
                    with f.when(number.equals(wanted)):
                        self._store(f, block, taken | cards)
                        orbit = self._orbit(f, taken | cards) if index == 0 else f.resize(1)
                        with f.when(orbit.truth):
                            self._go_on(f, index + 1, weight * ways * orbit)
            f.set(left, pool)

        return state.helper(f"fill_{index}", [self._bits, state.mask_bits, WORD, WORD], write)

    def _orbit(self, f: Function, cards: Value) -> Value:
        """How many sets these cards give as the suits change places; or 0, unless the suits are in order."""
        suits, orbit, alike = self._plan.suits, f.resize(1), f.resize(1)
        if len(suits) < 2:
            return orbit
        holdings = [(cards & f.resize(sum(1 << card for card in own), cards.bits)) >> own[0] for own in suits]
        is_sorted = reduce(and_, (~one.below(other) for one, other in pairwise(holdings)))
        found = f.variable(0)
        with f.when(is_sorted):
            # The multinomial coefficient, a factor at a time.
            for number, (one, other) in enumerate(pairwise(holdings), 2):
                alike = f.select(one.equals(other), alike + 1, 1)
                orbit = f.binary("udiv", orbit * number, alike)
            f.set(found, orbit)
        return f.get(found)

    def _store(self, f: Function, block: Block, cards: Value) -> None:
        if len(block.unknowns) == 1:
            f.set(self.state.slots, f.lowest_bit(cards), block.slot)
            return
        for word, shift in enumerate(range(0, self.state.cards, WORD_BITS)):
            f.set(self.state.slots, f.resize(cards >> shift) & (1 << WORD_BITS) - 1, block.slot + word)


def _call(f: Function, callee: Function, *arguments: Operand) -> None:
    stop = f.call(callee, *arguments)
    f.give_if(stop.truth, stop)
