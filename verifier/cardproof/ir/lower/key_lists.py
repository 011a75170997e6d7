"""Turns lists that are compared item by item into rows of numbers, which compare as keys do.

A list whose length varies is written as digits, its first item highest and 0 past its end. So a poker
hand's kickers are one number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, Expr
from cardproof.ir.folds import order_of, outranks
from cardproof.ir.lower.lists import Lists, need_order
from cardproof.ir.lower.values import Part, Parts, plain
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error

# The bounds of a sum are those of its term times the size of the pack, and must stay within the limit.
_LARGEST_PACKED = limits.LARGEST_NUMBER // limits.PACK_CARDS


@dataclass
class KeyLists:
    lists: Lists

    def rows(self, at: tree.Node, compared: Sequence[Parts]) -> list[list[Expr]]:
        """A row for each list, all of one length."""
        compared = [tuple(part for part in parts if part.condition is not b.FALSE) for parts in compared]
        fixed = min((len(list(takewhile(_is_certain, parts))) for parts in compared), default=0)
        heads = [[plain(part.value) for part in parts[:fixed]] for parts in compared]
        tails = self._tails(at, [parts[fixed:] for parts in compared])
        return [head + tail for head, tail in zip(heads, tails, strict=True)]

    def _tails(self, at: tree.Node, compared: Sequence[Parts]) -> list[list[Expr]]:
        values = [plain(part.value) for parts in compared for part in parts]
        if not values:
            return [[] for _ in compared]
        need_order(at, (part for parts in compared for part in parts))
        longest = max(self.lists.count(parts).high for parts in compared)
        if longest > limits.UNROLLED_ITEMS:
            hint = "compare a short list, or a list with an item for each card"
            raise error(Code.LIMIT, "this list may be too long to compare", at.span, hint)
        placed = [self._places(parts) for parts in compared]
        places = range(int(longest))
        low, high = min(value.low for value in values), max(value.high for value in values)
        base = high - low + 2
        if base == INFINITY or base**2 > _LARGEST_PACKED:
            self.lists.symbols.budget.spend(at, len(places) * len(values))
            return [[key for place in places for key in self._item_at(own, place)] for own in placed]
        digits = max(n for n in range(1, _LARGEST_PACKED.bit_length()) if base**n <= _LARGEST_PACKED)
        runs = [places[first : first + digits] for first in places[::digits]]
        return [[self._packed(own, run, int(low), int(base)) for run in runs] for own in placed]

    def _places(self, parts: Parts) -> list[tuple[Part, Expr]]:
        """Each part, with how many items of the list stand before its current one."""
        found, earlier = [], b.ZERO
        for part in parts:
            other = self.lists.with_new_binders(part)
            is_before = outranks(self._order(other), self._order(part))
            found.append((part, b.add(earlier, self.lists.sum_of(other, is_before))))
            earlier = b.add(earlier, self.lists.count((part,)))
        return found

    def _order(self, part: Part) -> list[Expr]:
        ties = (key for binder in part.binders for key in order_of(binder, self.lists.symbols.cards))
        return [*part.keys, *ties]

    def _item_at(self, placed: list[tuple[Part, Expr]], wanted: int) -> tuple[Expr, Expr]:
        """Whether there is an item at that place, and the item or 0."""
        items = [
            self.lists.sum_of(part, b.ite(b.equal(place, b.const(wanted)), plain(part.value), b.ZERO))
            for part, place in placed
        ]
        return b.less(b.const(wanted), self.lists.count(tuple(part for part, _ in placed))), b.add(*items)

    def _packed(self, placed: list[tuple[Part, Expr]], run: range, low: int, base: int) -> Expr:
        """The digits at the places of `run`."""
        terms = []
        for part, place in placed:
            weight = b.mapped(lambda at: base ** (run[-1] - at) if at in run else 0, place)
            digit = b.add(plain(part.value), b.const(1 - low))
            terms.append(self.lists.sum_of(part, b.multiply(digit, weight)))
        return b.add(*terms)


def _is_certain(part: Part) -> bool:
    return not part.binders and part.condition is b.TRUE
