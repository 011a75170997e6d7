"""Writes loops over groups of cards, and the folds that are made of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import comb
from typing import TYPE_CHECKING

from cardproof.engine.native.assembly import WORD, Value
from cardproof.engine.native.card_folds import keep_if_higher
from cardproof.engine.native.subsets import GroupList, Groups, Split
from cardproof.engine.python.expressions import catalogue_of
from cardproof.ir import build as b
from cardproof.ir import pruning
from cardproof.ir.expr import Expr, Op, sizes_of
from cardproof.syntax import limits

if TYPE_CHECKING:
    from cardproof.engine.native.expressions import ExpressionWriter

# No total of a split whose groups are worth less than this can overflow.
_GREATEST_WORTH = limits.LARGEST_NUMBER // limits.PACK_CARDS


def fold_groups(writer: ExpressionWriter, fold: Expr) -> Value:
    f, item, (source, body, *keys) = writer.f, fold.data[0], fold.args
    result = f.variable(0, writer.state.mask_bits if fold.is_group else WORD)
    if fold.op is Op.BEST_GROUP:
        highest, is_first = [f.variable(0) for _ in keys], f.variable(1)
        with each_group(writer, item, source, body, keys) as group:
            # Most groups lose on the first key, and the others can be costly.
            may_win = f.get(is_first).truth | (writer.word(keys[0]) >= f.get(highest[0]) if keys else 0)
            with writer.only_when(may_win):
                keep_if_higher(writer, keys, highest, f.get(is_first).truth, result, group)
                f.set(is_first, 0)
        return f.get(result)
    condition, term = pruning.guarded(body)
    with _each_candidate(writer, item, source, condition, [term]) as test:
        if term.is_const:
            f.set(result, writer.add(fold, f.get(result), f.select(writer.truth(test), writer.word(term), 0)))
        else:
            with writer.only_if(test):
                so_far = f.get(result)
                if fold.is_group:
                    f.set(result, so_far | writer.value(term))
                else:
                    f.set(result, writer.add(fold, so_far, writer.word(term)))
    return f.get(result)


@contextmanager
def each_group(
    writer: ExpressionWriter, item: Expr, source: Expr, condition: Expr, used: list[Expr]
) -> Iterator[Value]:
    """A loop over the groups that meet the condition."""
    with _each_candidate(writer, item, source, condition, used) as test, writer.only_if(test):
        yield writer.value(item)


@contextmanager
def _each_candidate(
    writer: ExpressionWriter, item: Expr, source: Expr, condition: Expr, used: list[Expr]
) -> Iterator[Expr]:
    """Gives what is still to be tested of each."""
    f = writer.f
    if source.op is Op.SPLIT:
        groups = writer.value(source)
        assert isinstance(groups, Groups)
        with writer.each_of(item, groups, [condition, *used]):
            yield condition
        return
    listed, test = _list_subsets(writer, item, source, condition)
    least, most = map(writer.word, source.args[1:])
    with writer.each_of(item, listed.so_far(), [test, *used]) as group:
        size = f.count_bits(group)
        with writer.only_when((size >= least) & (size <= most)):
            yield test


def _list_subsets(
    writer: ExpressionWriter, item: Expr, source: Expr, condition: Expr
) -> tuple[GroupList, Expr]:
    f, state = writer.f, writer.state
    cards, listed = writer.value(source.args[0]), GroupList(state, f, _most_groups(source, state.cards))
    lasting, passing = pruning.by_position(item, condition)
    catalogue = catalogue_of(item, lasting, state.cards)
    if catalogue and catalogue.groups is not None:
        listed.add_catalogued(cards, catalogue)
        return listed, passing
    partial, test = pruning.growth(item, condition, source.args[1], source.args[2], state.cards)
    writer.hoist([test], partial)

    def may_grow(group: Value) -> Value:
        with writer.binding(partial, group):
            return writer.truth(test)

    least, most = (f.clamp(writer.word(count), -1, state.cards + 1) for count in source.args[1:])
    with writer.only_when(least <= most):
        listed.add_subsets(cards, least, most, None if test is b.TRUE else may_grow)
    return listed, condition


def _most_groups(subsets: Expr, cards: int) -> int:
    """Smaller groups included."""
    among, largest = sizes_of(subsets.args[0], cards)[1], sizes_of(subsets, cards)[1]
    return sum(comb(among, size) for size in range(largest + 1))


def split(writer: ExpressionWriter, source: Expr) -> Groups:
    (subsets, condition, key), state = source.args, writer.state
    packing = Split(state, writer.f, _most_groups(subsets, state.cards))
    with each_group(writer, source.data[0], subsets, condition, [key]) as group:
        packing.offer(group, writer.f.resize(writer.within(key, -_GREATEST_WORTH, _GREATEST_WORTH)))
    return packing.solve()
