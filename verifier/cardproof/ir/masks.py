"""Plans how to work out a set of cards as a bit mask, with as few card-by-card tests as possible."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, SOURCES_OF_GROUPS, Expr, Op

_LARGEST_LOOKUP = 2_048


@dataclass(frozen=True)
class Fixed:
    mask: int


@dataclass(frozen=True)
class Lookup:
    """`masks[index - first]`, or the nearest entry for an index outside them."""

    masks: tuple[int, ...]
    index: Expr
    first: int


@dataclass(frozen=True)
class InZone:
    """The cards of a zone, or of a group."""

    zone: Expr


@dataclass(frozen=True)
class Either:
    condition: Expr
    then: Mask
    otherwise: Mask


@dataclass(frozen=True)
class Combined:
    """For "not", the one part's complement within the pack."""

    operator: Literal["and", "or", "not"]
    parts: tuple[Mask, ...]


@dataclass(frozen=True)
class EachCard:
    """No shortcut: test `condition` with `item` set to each card in question."""

    item: Expr
    condition: Expr


Mask = Fixed | Lookup | InZone | Either | Combined | EachCard


def plan_mask(item: Expr, condition: Expr, cards: int) -> Mask:
    """The cards for which `condition` holds. Only an `EachCard` mentions `item`."""
    return _Planner(item, cards).plan(condition)


class _Planner:
    def __init__(self, item: Expr, cards: int) -> None:
        self.item, self.cards = item, cards
        # A plan is a tree, so shared conditions are planned again and again; past this it gives up.
        self.patience = 400

    def plan(self, e: Expr) -> Mask:
        self.patience -= 1
        if self.item not in e.free:
            everything, nothing = Fixed((1 << self.cards) - 1), Fixed(0)
            return (everything if e.data else nothing) if e.is_const else Either(e, everything, nothing)
        if entries := self.entries(e):
            return Fixed(bits([bool(entry) for entry in entries]))
        if self.patience > 0:
            match e.op:
                case Op.NOT:
                    return Combined("not", (self.plan(e.args[0]),))
                case Op.AND | Op.OR:
                    return self.connected(e)
                case Op.ITE:
                    return self.either(*e.args)
                case Op.LE if _is_over_groups(e.args[0]) and (group := self.as_group(b.not_(e))):
                    return Combined("not", (InZone(group),))
                case Op.EQ | Op.LE:
                    return self.comparison(e)
                case Op.HAS if e.args[1] is self.item and self.item not in e.args[0].free:
                    return InZone(e.args[0])
        return EachCard(self.item, e)

    def entries(self, e: Expr) -> tuple[int, ...] | None:
        if e is self.item:
            return tuple(range(self.cards))
        return e.data if e.op is Op.TABLE and e.args[0] is self.item else None

    def as_group(self, e: Expr) -> Expr | None:
        """The cards for which it holds, if it asks whether the item is in some group or other.

        Those groups are then gone through once, and not for each card.
        """
        about = [part for part in b.conjuncts(e) if self.item in part.free]
        if len(about) != 1:
            return None
        if about[0] is not e:
            group, others = self.as_group(about[0]), (part for part in b.conjuncts(e) if part is not about[0])
            return group and b.ite(b.and_(*others), group, b.group((), self.cards))
        if e.op is Op.HAS and e.args[1] is self.item and self.item not in e.args[0].free:
            return e.args[0]
        if e.op is Op.EQ and self.item in e.args:
            (other,) = set(e.args) - {self.item}
            is_card = self.item not in other.free and other.low >= NONE and other.high < self.cards
            return b.group([other], self.cards) if is_card else None
        test = b.not_(e)
        if test.op is Op.LE and test.args[0].op is Op.SUM and test.args[1] is b.ZERO:
            (source, body), each = test.args[0].args, test.args[0].data[0]
            if body.is_truth and self.item not in source.free and (group := self.as_group(body)):
                return b.gathered(source, each, group, self.cards)
        return None

    def connected(self, e: Expr) -> Mask:
        """The parts that are alike for every card are one test, and `a == b` with `b == a` one mask."""
        connect = b.and_ if e.op is Op.AND else b.or_
        alike = [part for part in e.args if self.item not in part.free]
        parts = [part for part in e.args if self.item in part.free] + ([connect(*alike)] if alike else [])
        return Combined("and" if e.op is Op.AND else "or", tuple(dict.fromkeys(map(self.plan, parts))))

    def either(self, condition: Expr, then: Expr, otherwise: Expr) -> Mask:
        if self.item not in condition.free:
            return Either(condition, self.plan(then), self.plan(otherwise))
        return self.plan(b.or_(b.and_(condition, then), b.and_(b.not_(condition), otherwise)))

    def comparison(self, e: Expr) -> Mask:
        compare = b.equal if e.op is Op.EQ else b.at_most
        for side, (own, other) in enumerate((e.args, e.args[::-1])):
            if own.op is Op.ITE and self.item in own.free:
                cases = [compare(other, case) if side else compare(case, other) for case in own.args[1:]]
                return self.either(own.args[0], *cases)
            if self.item in other.free:
                continue
            if e.op is Op.EQ and own.op is Op.ZONE_OF and own.args[0] is self.item and other.low >= 0:
                return InZone(other)
            entries = self.entries(own)
            if entries and max(entries) - min(entries) < _LARGEST_LOOKUP:
                values = range(
                    int(max(min(entries) - 1, other.low)), int(min(max(entries) + 1, other.high)) + 1
                )
                test = int.__eq__ if e.op is Op.EQ else int.__ge__ if side else int.__le__
                return Lookup(_masks(entries, test, values), other, values[0])
        return EachCard(self.item, e)


def _is_over_groups(e: Expr) -> bool:
    return e.op is Op.SUM and e.args[0].op in SOURCES_OF_GROUPS


@lru_cache(maxsize=256)
def _masks(entries: tuple[int, ...], test: Callable[[int, int], bool], values: range) -> tuple[int, ...]:
    return tuple(bits([test(entry, value) for entry in entries]) for value in values)


def bits(flags: list[bool]) -> int:
    return sum(1 << card for card, flag in enumerate(flags) if flag)
