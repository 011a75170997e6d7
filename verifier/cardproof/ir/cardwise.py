"""Recognises a choice of several cards in which each card is judged by itself.

Its moves are the combinations of a pool of cards, so they can be counted, and one picked, without a list.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cardproof.ir import build as b
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import SOURCES_OF_GROUPS, Expr
from cardproof.ir.folds import exists_over
from cardproof.ir.pack import Pack
from cardproof.ir.program import Binder, Offer


@dataclass(frozen=True)
class Test:
    """A condition in two parts: one that reads no card of the choice, and one that each card must meet."""

    shared: Expr
    each: Expr


@dataclass(frozen=True)
class Cardwise:
    """`size` cards of one source, lowest first, among other binders. In a `Test`, `card` stands for each."""

    before: tuple[Binder, ...]
    card: Binder
    size: int
    after: tuple[Binder, ...]
    condition: Test
    demands: tuple[Test, ...]

    @property
    def others(self) -> tuple[Binder, ...]:
        return self.before + self.after


def cardwise_offer(offer: Offer, pack: Pack) -> Cardwise | None:
    """Its `demands` are the duties, then the advice. None also where two moves could read the same."""
    has_copies = len(set(pack.faces)) < len(pack)
    is_as_chosen = [argument.value for argument in offer.arguments] == [x.item for x in offer.binders]
    if has_copies or offer.is_chance or not is_as_chosen:
        return None
    demands = [demand.condition for demand in offer.duties + offer.advice]
    return _cardwise(offer.binders, offer.condition, demands)


def exists_by_count(binders: tuple[Binder, ...], condition: Expr, cards: int) -> Expr:
    """As `exists_over`, but it counts suitable cards wherever that spares going through combinations."""
    found = _cardwise(binders, condition, [])
    if found is None:
        return exists_over(binders, condition, cards)
    suitable = b.total(found.card.source, found.card.item, found.condition.each, cards)
    has_enough = b.less(b.const(found.size - 1), suitable)
    return exists_over(found.others, b.and_(found.condition.shared, has_enough), cards)


def _cardwise(binders: tuple[Binder, ...], condition: Expr, demands: Sequence[Expr]) -> Cardwise | None:
    required = requirements(condition)
    run = max(_ascending_runs(binders, set(required)), key=len, default=range(0))
    if len(run) < 2 or any(binder.source.op in SOURCES_OF_GROUPS for binder in binders):
        return None
    items, after = [binders[place].item for place in run], binders[run.stop :]
    if any(not binder.source.free.isdisjoint(items) for binder in after):
        return None
    ascending = {b.less(lower, higher) for lower, higher in pairwise(items)}
    tests = []
    for whole in (b.and_(*(part for part in required if part not in ascending)), *demands):
        if (test := _test(whole, items)) is None:
            return None
        tests.append(test)
    return Cardwise(binders[: run.start], binders[run.start], len(run), after, tests[0], tuple(tests[1:]))


def _ascending_runs(binders: Sequence[Binder], required: set[Expr]) -> Iterator[range]:
    """The places of neighbours that take ever higher cards of one source."""
    start = 0
    for place, (last, binder) in enumerate(pairwise(binders), 1):
        is_higher = last.source is binder.source and last.source.has_cards
        if is_higher and b.less(last.item, binder.item) in required:
            yield range(start, place + 1)
        else:
            start = place


def _test(condition: Expr, items: list[Expr]) -> Test | None:
    """None if it relates two of the cards, or asks more of one than of another."""
    shared: list[Expr] = []
    own: dict[Expr, list[Expr]] = {item: [] for item in items}
    for clause in _clauses(condition, frozenset(items)):
        match [item for item in items if item in clause.free]:
            case []:
                shared.append(clause)
            case [item]:
                own[item].append(b.substitute(clause, {item: items[0]}))
            case _:
                return None
    if len({frozenset(clauses) for clauses in own.values()}) > 1:
        return None
    return Test(b.and_(*shared), b.and_(*own[items[0]]))


def _clauses(condition: Expr, items: frozenset[Expr]) -> Iterator[Expr]:
    """Conditions that together are this one. It splits `x or (y and z)` where x reads none of the items."""
    for part in requirements(condition):
        options = [b.not_(denied) for denied in requirements(b.not_(part))]
        excuses = [option for option in options if option.free.isdisjoint(items)]
        if len(part.free & items) > 1 and excuses and len(excuses) == len(options) - 1:
            (rest,) = (option for option in options if option not in excuses)
            yield from (b.or_(*excuses, clause) for clause in _clauses(rest, items))
        else:
            yield part
