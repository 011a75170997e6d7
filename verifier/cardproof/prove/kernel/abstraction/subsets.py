"""Sums and choices over the subsets of a group, or over the groups of a split, as terms.

No subset is written out. What holds of some subset is said of a witness, an unknown part of the group; what
holds of every subset is said of a few likely ones, and of the witnesses that a query has.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from cardproof.ir import build as b
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import FOLDS, INFINITY, Expr, Op
from cardproof.ir.folds import outranks
from cardproof.prove.kernel.abstraction.folds import Fold, replace, spine
from cardproof.prove.kernel.abstraction.groups import Group, Listed, Part
from cardproof.prove.kernel.abstraction.placements import Placement
from cardproof.prove.kernel.abstraction.room import Weights
from cardproof.prove.kernel.abstraction.terms import first_case

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.state import Items, State

# What the facts about any subset are stated for: the tokens of the witnesses and choices in a query.
_SUBSETS = "subsets"


@dataclass(frozen=True)
class Identity:
    """What a fold's value follows from: where the cards lie, the groups that it reads, and all the rest."""

    placement: Placement
    groups: list[Group]
    shape: tuple[object, ...]

    @property
    def key(self) -> tuple[object, ...]:
        return *self.shape, *(group.key for group in self.groups)

    def note_congruence(self, term: Expr, aspect: object) -> None:
        """The term is one `aspect` of the fold. It is the same for other groups that have the same cards."""
        room, kind = self.placement.room, (self.placement, self.shape, aspect)

        def agrees(other: Expr) -> Expr:
            pairs = zip(self.groups, room.arguments[other], strict=True) if other is not term else ()
            return b.implies(b.and_(*(own.is_same_as(theirs) for own, theirs in pairs)), b.equal(term, other))

        room.arguments[term] = self.groups
        room.facts.for_each(term, kind, agrees)
        room.facts.brings(term, kind, term)


class GroupFold:
    """Its items are subsets of `whole`; for a split, that is the cards which the split takes."""

    def __init__(self, state: State, source: Expr, item: Expr, items: Items) -> None:
        self._state, self._source, self._item, self._items = state, source, item, items
        self._room, self._facts = state.placement.room, state.placement.room.facts
        self._is_split = source.op is Op.SPLIT
        self.whole = state.group(source if self._is_split else source.args[0], items)
        assert source.sizes is not None and item.sizes is not None
        self._fewest, self._most = source.sizes[0], min(source.sizes[1], item.sizes[1])

    def _at(self, body: Expr, group: Group) -> Expr:
        """Facts about the body take it for granted that the item is no larger than it says."""
        return self._state.value(body, {**self._items, self._item: group.limited_to(self._most).token})

    def _range(self) -> tuple[Expr, Expr]:
        subsets = self._source.args[0] if self._is_split else self._source
        least, most = (self._state.value(end, self._items) for end in subsets.args[1:])
        return least, most

    def fits(self, group: Group) -> Expr:
        """For a part of the whole: whether it is a subset of the right size. Of a split's, it has to be."""
        least, most = self._range()
        has_size = b.between(least, group.size, most)
        if not self._is_split:
            return has_size
        rule = GroupFold(self._state, self._source.args[0], self._source.data[0], self._items)
        return b.and_(has_size, b.less(b.ZERO, group.size), rule._at(self._source.args[1], group))

    def some_part(self, wholes: Sequence[Group] = ()) -> Part:
        """An unknown group, which may be any item."""

        def notice(amount: Expr, _weights: Weights) -> None:
            self._facts.brings(amount, _SUBSETS, part.token)

        part = Part(self._room, self._most, wholes or [self.whole], self._state.placement, notice)
        return part

    def _for_each_subset(self, term: Expr, fact: Callable[[Group], Expr]) -> None:
        def instance(token: Expr) -> Expr:
            group = self._room.groups[token]
            return b.implies(self.fits(group), fact(group)) if group.lies_within(self.whole) else b.TRUE

        if not self._is_split:
            self._facts.for_each(term, _SUBSETS, instance)

    def _note(self, term: Expr, bodies: Sequence[Expr], fact: Callable[[], Expr]) -> None:
        """A fact that asks only for sizes is cheap enough for any query."""
        is_cheap = not self._is_split and not any(body.height for body in bodies)
        (self._facts.note if is_cheap else self._facts.define)(term, fact)

    # ---- Sums

    def total(self, e: Expr, identity: Identity) -> Expr:
        body = e.args[1]
        if self._is_split and (added_up := self._card_by_card(body)) is not None:
            return added_up
        facts, result = self._facts, self._facts.fresh("sum", e.low, e.high)
        identity.note_congruence(result, None)

        def has_example() -> Expr:
            part = self.some_part()
            counts = b.and_(self.fits(part), b.not_(b.equal(self._at(body, part), b.ZERO)))
            return b.or_(b.equal(result, b.ZERO), counts)

        def allows_for(group: Group) -> Expr:
            own = self._at(body, group)
            return b.at_most(own, result) if body.low >= 0 else b.at_most(result, own)

        def allows_for_likely(groups: Sequence[Group]) -> Expr:
            return b.and_(*(b.implies(self.fits(group), allows_for(group)) for group in groups))

        def allows_for_smallest() -> Expr:
            part, has_size = self._smallest(body)
            return b.and_(has_size, allows_for_likely([part]))

        def allows_for_single(card: Expr) -> Expr:
            return allows_for_likely([Listed(self._room, [(self.whole.holds(card), card)])])

        if self._is_split:
            facts.note(result, lambda: self._is_by_count(result, body))
        self._note(result, [body], has_example)
        if not self._is_split and (body.low >= 0 or body.high <= 0):
            self._note(result, [body], allows_for_smallest)
            self._for_each_subset(result, allows_for)
            if self._fewest <= 1:
                facts.for_each_card(result, allows_for_single)
        return result

    def _smallest(self, body: Expr) -> tuple[Group, Expr]:
        """A subset that meets what the body asks of its size and of each card, or comes as near as can be."""
        item, among, of_size = self._item, self.whole, []
        size = b.size(item, self._room.cards)
        for test in requirements(body) if body.is_truth else ():
            if failures := _none_of(test, item):
                passing = b.selected(item, failures.data[0], b.not_(failures.args[1]), self._room.cards)
                among = self._state.group(passing, {**self._items, item: among.token})
            elif _reads_only(size, test, item):
                of_size.append(test)
        least = b.larger(self._range()[0], b.ZERO)
        options = []
        for count in map(b.const, range(self._fewest, self._most + 1)) if of_size else ():
            test = self._state.value(replace(b.and_(*of_size), item, {size: count}), self._items)
            options.append((b.and_(b.at_most(least, count), test), count))
        wanted = first_case([*options, (b.TRUE, b.smaller(least, b.const(self._most)))])
        part = Part(self._room, self._most, [among], self._state.placement)
        return part, b.equal(part.size, b.smaller(wanted, among.size))

    def _count(self) -> Expr:
        return self._state.value(b.source_size(self._source, self._room.cards), self._items)

    def _is_by_count(self, result: Expr, body: Expr) -> Expr:
        """How large the number of a split's groups lets a sum over them be."""
        if body is b.ONE:
            least, most = (b.linear([(size, result)]) for size in (self._fewest, self._most))
            return b.between(least, self.whole.size, most)
        count, tests = self._count(), []
        for sign, end in ((1, body.low), (-1, body.high)):
            if abs(end) < INFINITY:
                tests.append(b.at_most(b.ZERO, b.linear([(sign, result), (-sign * int(end), count)])))
        return b.and_(*tests)

    def _card_by_card(self, body: Expr) -> Expr | None:
        """The sum over a split's groups, if it only adds up something of each of their cards."""
        constant, factors = body.data if body.op is Op.LINEAR else (0, (1,))
        parts = body.args if body.op is Op.LINEAR else (body,)
        for part in parts:
            is_of_the_item = part.op in (Op.SIZE, Op.SUM) and part.args[0] is self._item
            if not is_of_the_item or any(self._item in inner.free for inner in part.args[1:]):
                return None
        totals = (
            self.whole.size
            if part.op is Op.SIZE
            else Fold(self._state, self.whole, part.data[0], self._items).total(part.args[1])
            for part in parts
        )
        for_each_group = b.linear([(constant, self._count())]) if constant else b.ZERO
        return b.add(for_each_group, b.linear(zip(factors, totals, strict=True)))

    # ---- Choices

    def best(self, condition: Expr, keys: Sequence[Expr]) -> Group:
        @cache
        def exists() -> Expr:
            if condition is b.TRUE and not self._is_split:
                least, most = self._range()
                return b.and_(b.at_most(b.larger(least, b.ZERO), most), b.at_most(least, self.whole.size))
            count = b.total(self._source, self._item, condition, self._room.cards)
            return b.less(b.ZERO, self._state.value(count, self._items))

        def is_one() -> Expr:
            is_item = b.and_(self.fits(best), self._at(condition, best))
            return b.ite(exists(), is_item, b.at_most(best.size, b.ZERO))

        def beats(other: Group) -> Expr:
            if other is best:
                return b.TRUE
            own, others = ([self._at(key, group) for key in keys] for group in (best, other))
            return b.implies(self._at(condition, other), b.and_(exists(), b.not_(outranks(others, own))))

        best = self.some_part()
        self._note(best.size, [condition], is_one)
        self._for_each_subset(best.size, beats)
        return best

    def gathered(self, body: Expr) -> Group:
        if body is self._item and self._is_split:
            return self.whole
        is_within = body is self._item or (
            body.op is Op.ITE and body.args[1] is self._item and body.args[2].sizes == (0, 0)
        )
        return Part(self._room, self._room.cards, [self.whole] if is_within else [], self._state.placement)

    def split(self, split: Expr, identity: Identity) -> Group:
        """The cards that `split` takes. Its candidates are this fold's items."""
        (condition, key), room = split.args[1:], self._room
        taken = Part(room, self.whole.most, [self.whole], self._state.placement, identity.note_congruence)
        # The splits that differ only in the cards that they are made of, which are the first group read.
        rule = (identity.placement, identity.shape, *(group.key for group in identity.groups[1:]))
        alike = room.splits.setdefault(rule, {})

        def worth() -> Expr:
            return self._state.value(b.total(split, self._item, key, room.cards), self._items)

        def has_example() -> Expr:
            part = self.some_part([taken])
            is_item = b.and_(b.less(b.ZERO, part.size), self.fits(part), self._at(condition, part))
            return b.and_(b.at_most(b.ZERO, worth()), b.or_(b.at_most(taken.size, b.ZERO), is_item))

        def is_no_worse_with(group: Group) -> Expr:
            """A candidate makes a split alone, and with any split that shares no card with it."""
            own = self._at(key, group)
            tests = [b.at_most(own, worth()), b.or_(_share_a_card(group, taken), b.less(own, b.ZERO))]
            for whole, its_worth in [*alike.values()]:
                if whole is not self.whole and whole.lies_within(self.whole):
                    is_no_better = b.at_most(b.add(own, its_worth()), worth())
                    tests.append(b.or_(_share_a_card(group, whole), is_no_better))
            return b.implies(b.and_(b.less(b.ZERO, group.size), self._at(condition, group)), b.and_(*tests))

        def is_no_worse_than(other: Expr) -> Expr:
            whole, its_worth = alike[other]
            return b.at_most(its_worth(), worth()) if whole.lies_within(self.whole) else b.TRUE

        alike[taken.token] = self.whole, worth
        is_enough = b.or_(b.at_most(taken.size, b.ZERO), b.at_most(self._range()[0], taken.size))
        self._facts.note(taken.size, lambda: is_enough)
        self._facts.brings(taken.size, rule, taken.token)
        self._facts.for_each(taken.size, rule, is_no_worse_than)
        self._facts.define(taken.size, has_example)
        self._for_each_subset(taken.size, is_no_worse_with)
        return taken


def _share_a_card(first: Group, second: Group) -> Expr:
    return b.less(b.ZERO, first.common(second).size)


def _reads_only(part: Expr, test: Expr, item: Expr) -> bool:
    """Whether the test depends on the item, and does so only through that part."""
    readers = [e for e in spine(item, [test])[0] if item in e.args or e.op in FOLDS]
    return readers == [part]


def _none_of(test: Expr, group: Expr) -> Expr | None:
    """If the test is that no card of the group fails some test of its own: the count of those that do."""
    if test.op not in (Op.LE, Op.EQ) or test.args[1] is not b.ZERO:
        return None
    count = test.args[0]
    is_count = count.op is Op.SUM and count.args[0] is group and count.args[1].is_truth
    return count if is_count and group not in count.args[1].free else None
