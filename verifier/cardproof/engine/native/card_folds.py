"""Writes native code for sums, unions and the best card, over cards or numbers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

from cardproof.engine.native.assembly import Place, Value
from cardproof.engine.native.selections import selected
from cardproof.ir import masks, pruning
from cardproof.ir.expr import INFINITY, NONE, Expr, Op

if TYPE_CHECKING:
    from cardproof.engine.native.expressions import ExpressionWriter

# A sum of a table is worked out by counting bits, if it takes no more counts than this.
_MOST_COUNTS = 8


def total(writer: ExpressionWriter, e: Expr) -> Value:
    f, item, (source, body) = writer.f, e.data[0], e.args
    if source.has_cards and body.is_truth:
        return f.count_bits(selected(writer, source, item, body))
    condition, term = pruning.guarded(body)
    is_table = term.op is Op.TABLE and term.args[0] is item and max(-e.low, e.high) < INFINITY
    if source.has_cards and is_table and len(weights := _weights(term.data)) <= _MOST_COUNTS:
        cards = selected(writer, source, item, condition)
        terms: list[Value] = [f.count_bits(cards & writer.mask(mask)) * x for x, mask in weights]
        return reduce(Value.__add__, terms)
    items = writer.cards_of(source) if source.has_cards else source
    so_far = f.variable(0)
    with writer.each(item, items, [body], writer.most_cards(source)):
        f.set(so_far, writer.add(e, f.get(so_far), writer.word(body)))
    return f.get(so_far)


def gathered(writer: ExpressionWriter, item: Expr, source: Expr, body: Expr) -> Value:
    f, found = writer.f, writer.f.variable(0, writer.state.mask_bits)
    with writer.each(item, writer.cards_of(source) if source.has_cards else source, [body]):
        f.set(found, f.get(found) | writer.value(body))
    return f.get(found)


def best(
    writer: ExpressionWriter, item: Expr, source: Expr, condition: Expr, keys: tuple[Expr, ...]
) -> Value:
    f, cards = writer.f, selected(writer, source, item, condition)
    entries = keys[0].data if len(keys) == 1 and keys[0].op is Op.TABLE and keys[0].args[0] is item else ()
    if entries and list(entries) == sorted(entries):
        # Cards are numbered by rank, so the highest bit has the highest key. Its equals lie just below.
        equals = [writer.state.everything >> entries.index(x) << entries.index(x) for x in entries]
        cards &= f.get(writer.state.module.table([0, *equals], cards.bits), f.highest_bit(cards) + 1)
    if not keys or (entries and list(entries) in (sorted(entries), sorted(entries, reverse=True))):
        return f.select(cards, f.lowest_bit(cards), NONE)
    result, highest = f.variable(NONE), [f.variable(0) for _ in keys]
    with writer.each(item, cards, keys, writer.most_cards(source)) as card:
        keep_if_higher(writer, keys, highest, f.get(result) < 0, result, card)
    return f.get(result)


def keep_if_higher(
    writer: ExpressionWriter,
    keys: Sequence[Expr],
    highest: Sequence[Place],
    is_first: Value,
    result: Place,
    item: Value,
) -> None:
    f = writer.f
    pairs = [(writer.word(key), f.get(kept)) for key, kept in zip(keys, highest, strict=True)]
    is_higher = f.resize(0, 1)
    for new, old in reversed(pairs):
        is_higher = (new > old) | (new.equals(old) & is_higher)
    is_higher |= is_first
    for place, (new, old) in zip([result, *highest], [(item, f.get(result)), *pairs], strict=True):
        f.set(place, f.select(is_higher, new, old))


def _weights(entries: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of a weight and a mask, such that each card's entry is the sum of the weights that it is under.

    There is a pair for each different entry, or for each binary digit if that makes fewer.
    """
    least = min(0, *entries)
    digits = [1 << digit for digit in range((max(entries) - least).bit_length())]
    by_entry = [(amount, masks.bits([x == amount for x in entries])) for amount in sorted(set(entries) - {0})]
    by_digit = [(digit, masks.bits([bool(x - least & digit) for x in entries])) for digit in digits]
    by_digit += [(least, -1)] if least else []
    return min(by_entry, [pair for pair in by_digit if pair[1]], key=len)
