"""Writes a costly fold as a function of its own, of the group that it goes through or chooses among.

Inlining copies a def to wherever it is used, and this way it is compiled once. A fold that reads nothing but
that group also remembers its answers.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING

from cardproof.engine.native import card_folds, group_folds
from cardproof.engine.native.assembly import WORD, Function, Place, Value
from cardproof.engine.native.ranks import Rankings, depends_only_on_ranks
from cardproof.engine.native.subsets import Groups, hashed
from cardproof.ir import build as b
from cardproof.ir import pruning
from cardproof.ir.expr import FOLDS, SOURCES_OF_GROUPS, Expr, Op, intern, sizes_of

if TYPE_CHECKING:
    from cardproof.engine.native.expressions import ExpressionWriter

_REMEMBERED = 256
# No other item has so high a number.
_FIRST_PARAMETER = 1 << 32


def is_called(e: Expr) -> bool:
    """Whether it is a fold over subsets, a split, or all the cards of a split."""
    is_whole_split = e.op is Op.GATHER and e.args[0].op is Op.SPLIT and e.args[1] is e.data[0]
    return is_whole_split or (e.op in FOLDS and e.args[0].op is Op.SUBSETS)


def is_looked_up(writer: ExpressionWriter, e: Expr) -> bool:
    """Whether it is a sum over subsets, or with loops inside, that the ranks in its subject settle."""
    if not (e.args[0].op is Op.SUBSETS or (e.args[0].is_group and e.args[1].height)):
        return False
    return depends_only_on_ranks(*_general(e, writer.state.cards), writer.state.program.setup.pack)


def subject(fold: Expr) -> Expr:
    group = fold.args[0]
    while group.op in SOURCES_OF_GROUPS:
        group = group.args[0]
    return group


def call(writer: ExpressionWriter, fold: Expr) -> Value:
    state, group = writer.state, subject(fold)
    general, parameter = _general(fold, state.cards)
    name, cards = f"fold_{state.module.number(general)}", writer.value(group)
    if not depends_only_on_ranks(general, parameter, state.program.setup.pack):
        is_pure = general.free == {parameter} and not pruning.reads_position(general)
        return _call(writer, name, general, parameter, cards, is_pure)
    rankings = Rankings(state)
    number = writer.once(b.unknown("ranking", 0, 1, group), lambda: rankings.number(writer.f, cards))
    work_out = partial(_call, writer, name, general, parameter, cards, remembers=False)
    return rankings.recall(general, f"{name}_by_ranks", number, writer.most_cards(group), work_out)


def _general(fold: Expr, cards: int) -> tuple[Expr, Expr]:
    """The fold with a parameter in place of its subject, and that parameter."""
    group = subject(fold)
    # A fold inside this one is less high, so its parameter is another.
    parameter = b.bound_group(_FIRST_PARAMETER + _inner_height(fold), sizes_of(group, cards))

    @cache
    def replaced(e: Expr) -> Expr:
        if e is group or e.height < group.height or not e.args:
            return parameter if e is group else e
        # Where an item of the subject's is bound anew, the same expression means something else.
        count = 1 if e.op in FOLDS and e.data[0] in group.free else len(e.args)
        return intern(e.op, (*map(replaced, e.args[:count]), *e.args[count:]), e.data, e.low, e.high)

    return replaced(fold), parameter


def _inner_height(e: Expr) -> int:
    """That of the highest part of a fold or of a source, its subject apart."""
    own = max(part.height for part in e.args[1:])
    return max(own, _inner_height(e.args[0])) if e.args[0].op in SOURCES_OF_GROUPS else own


def _call(
    writer: ExpressionWriter, name: str, fold: Expr, parameter: Expr, cards: Value, remembers: bool
) -> Value:
    f, state, is_split = writer.f, writer.state, fold.op is Op.SPLIT
    outer = sorted(fold.free - {parameter}, key=lambda item: item.data)
    answer = state.module.shared(name, 1, state.mask_bits if fold.is_group else WORD)
    groups = state.module.shared(f"{name}_groups", state.cards if is_split else 0, state.mask_bits)

    def write(f: Function, *values: Value) -> None:
        inner = writer.called(f, dict(zip([parameter, *outer], values, strict=True)))
        if is_split:
            f.set(answer, _copied(group_folds.split(inner, fold), groups))
        elif fold.args[0].is_group:
            f.set(answer, card_folds.total(inner, fold))
        else:
            with _remembering(inner, values[0], answer) if remembers else nullcontext():
                f.set(answer, group_folds.fold_groups(inner, fold))

    given = [cards, *map(writer.value, outer)]
    stop = f.call(state.helper(name, [value.bits for value in given], write), *given)
    f.give_if(stop, stop)
    if is_split:
        # The same function may be called again while these are in use.
        return _copied(Groups(f.get(answer), groups), state.module.field(state.cards, state.mask_bits))
    return f.get(answer)


def _copied(groups: Groups, place: Place) -> Groups:
    f = groups.function
    with f.each_below(groups) as index:
        f.set(place, f.get(groups.place, index), index)
    return Groups(groups, place)


@contextmanager
def _remembering(writer: ExpressionWriter, cards: Value, answer: Place) -> Iterator[None]:
    f, field = writer.f, writer.state.module.field
    asked, answers = field(_REMEMBERED, cards.bits), field(_REMEMBERED, answer.bits)
    slot = hashed(f, cards) & _REMEMBERED - 1
    # Memory starts as zeros, which must not pass for an answer about no cards.
    with f.when(f.get(asked, slot).equals(cards) & cards.truth):
        f.set(answer, f.get(answers, slot))
        f.finish(0)
    yield
    f.set(asked, cards, slot)
    f.set(answers, f.get(answer), slot)
