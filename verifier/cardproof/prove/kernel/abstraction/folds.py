"""Sums and choices over the cards of a zone or a group, or over a range of numbers, as terms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from cardproof.ir import build as b
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import FOLDS, INFINITY, NONE, Expr, Op, subexpressions
from cardproof.ir.folds import outranks
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.groups import Either, Group, InZone, Listed, Selected, Union
from cardproof.prove.kernel.abstraction.marks import Marked, mark_in
from cardproof.prove.kernel.abstraction.room import Weights
from cardproof.prove.kernel.abstraction.terms import first_case, only_if

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.state import Items, State

_MOST_CASES = 64
_MOST_WEIGHINGS = 17
_MOST_TESTS = 4


def spine(item: Expr, bodies: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
    """The parts of `bodies` that depend on `item`, and the largest parts that do not. Skips inner folds."""
    inside: dict[Expr, None] = {}
    outside: dict[Expr, None] = {}
    pending = list(bodies)
    while pending:
        e = pending.pop()
        if item not in e.free:
            outside[e] = None
        elif e not in inside:
            inside[e] = None
            pending += () if e.op in FOLDS else e.args
    return list(inside), [e for e in outside if not e.is_const]


def replace(e: Expr, item: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """`e` with `values` put in for some of the parts that `spine` lists."""
    done = dict(values)

    def visit(part: Expr) -> Expr:
        if part not in done:
            is_opaque = item not in part.free or part.op in FOLDS
            done[part] = part if is_opaque else b.rebuild(part, [visit(arg) for arg in part.args])
        return done[part]

    return visit(e)


def weights_of(body: Expr, item: Expr, cards: int) -> Weights | None:
    """The body for each card, if it depends on nothing else."""
    if body.is_const:
        return (body.data,) * cards
    return body.data if body.op is Op.TABLE and body.args[0] is item and len(body.data) == cards else None


def _cases_of(body: Expr, item: Expr) -> list[dict[Expr, Expr]]:
    """The ways to fix all that does not depend on the card, if they are few."""
    inside, outside = spine(item, [body])
    if prod(e.high - e.low + 1 for e in outside) > _MOST_WEIGHINGS or any(e.is_group for e in inside):
        return []
    cases = product(*(e.values for e in outside))
    return [dict(zip(outside, map(b.const, case), strict=True)) for case in cases]


def _weighable_cases(body: Expr, item: Expr) -> list[dict[Expr, Expr]]:
    """The ways to fix all but the card, if they are few and each leaves a list of weights."""
    reads_more = any(e.op in (*b.STATE_READS, *FOLDS) for e in spine(item, [body])[0])
    return [] if reads_more else _cases_of(body, item)


def _compares_with_a_total(body: Expr, item: Expr) -> bool:
    return any(e.op is Op.LINEAR or e.op is Op.LE for e in spine(item, [body])[0])


def _is_promised_cards(e: Expr) -> bool:
    """Whether it is a group that is said to have some. Off the path of play it need not."""
    if e.op in (Op.STORED, Op.BOUND):
        return e.sizes is not None and e.sizes[0] > 0
    return e.is_group and e.op in (Op.UNION, Op.ITE) and any(map(_is_promised_cards, e.args))


def _may_bring_in_a_promise(parts: Iterable[Expr], item: Expr) -> bool:
    """Whether settling a test on the item may turn one of these parts into such a group, or its size."""
    readers = (e for e in parts if item in e.free and e.op is not Op.HAS)
    return any(_is_promised_cards(arg) for e in readers for arg in e.args)


def _group_holding(test: Expr, item: Expr) -> Expr | None:
    """The group, if the test is that one and the same group has the item."""
    is_one = test.op is Op.HAS and test.args[1] is item and item not in test.args[0].free
    return test.args[0] if is_one else None


@lru_cache(maxsize=256)
def in_two_steps(selection: Expr) -> Expr:
    """With its last group taken away in a step of its own, so that `a - b - c` lies within `a - b`."""
    (item, cards), (source, condition) = selection.data, selection.args
    *others, last = requirements(condition)
    if not others or last.op is not Op.NOT or not _group_holding(last.args[0], item):
        return selection
    return b.selected(b.selected(source, item, b.and_(*others), cards), item, last, cards)


@lru_cache(maxsize=256)
def follows_moves(total: Expr) -> bool:
    """Whether the model knows how this sum changes as cards move."""
    (item, cards), (source, body) = total.data, total.args
    return source.has_cards and bool(_weighable_cases(body, item) or marked_parts(body, item, cards))


@lru_cache(maxsize=256)
def marked_parts(body: Expr, item: Expr, cards: int) -> list[tuple[dict[Expr, Expr], list[Marked]]]:
    """For each case, the counts that add up to a sum that reads one entry for each card. Else empty."""
    if not any(e.op is Op.LOAD for e in spine(item, [body])[0]):
        return []
    found = []
    for case in _cases_of(body, item):
        fixed = replace(body, item, case)
        if fixed is b.ZERO:
            found.append((case, list[Marked]()))
            continue
        if (marking := mark_in(fixed, item, cards)) is None:
            return []
        (part, mark), parts = marking, []
        for value in mark.value.values:
            rest = replace(fixed, item, {part: b.const(value)})
            if rest.free - {item} or b.reads_state(rest) or rest.height:
                return []
            weights = tuple(b.substitute(rest, {item: b.const(card)}).data for card in range(cards))
            parts += [Marked(mark, value, weights)] if any(weights) else []
        found.append((case, parts))
    return found


@lru_cache(maxsize=256)
def _extremes(body: Expr, item: Expr, cards: int) -> list[tuple[list[tuple[Expr, Expr]], Weights, Weights]]:
    """For each way that a few tests in the body can come out: the least and most that each card counts."""
    if _may_bring_in_a_promise(subexpressions([body]), item):
        return []
    tests = [e for e in spine(item, [body])[1] if e.is_truth][:_MOST_TESTS]
    found = []
    for case in product((b.FALSE, b.TRUE), repeat=len(tests)):
        fixed = replace(body, item, dict(zip(tests, case, strict=True)))
        each = [b.substitute(fixed, {item: b.const(card)}) for card in range(cards)]
        if all(e.low > -INFINITY and e.high < INFINITY for e in each):
            lows, highs = tuple(int(e.low) for e in each), tuple(int(e.high) for e in each)
            found.append((list(zip(tests, case, strict=True)), lows, highs))
    return found


def _times(value: Expr, count: Expr, most: int) -> Expr:
    """The product, for a `count` from 0 to `most`, in linear terms."""
    if value.is_const or value.is_truth or count.is_const:
        return b.multiply(value, count)
    return b.add(*(only_if(b.less(b.const(n), count), value) for n in range(most)))


class Fold:
    """Its `source` is as the rules write it, or is a group that has been worked out."""

    def __init__(self, state: State, source: Expr | Group, item: Expr, items: Items) -> None:
        if isinstance(source, Expr) and source.is_group:
            source = state.group(source, items)
        self._state, self._source, self._item, self._items = state, source, item, items
        self._placement, self._room, self._facts = (
            state.placement,
            state.placement.room,
            state.placement.room.facts,
        )

    @cached_property
    def _cards(self) -> Group:
        source = self._source
        return source if isinstance(source, Group) else self._state.cards_of(source, self._items)

    @cached_property
    def _zone(self) -> Expr | None:
        """The zone or deck whose cards these are, all of them."""
        cards = self._cards
        is_zone = isinstance(cards, InZone) and (cards is not self._source or cards.is_as_in(self._placement))
        return cards.zone if isinstance(cards, InZone) and is_zone else None

    def _over(self, source: Expr | Group) -> Fold:
        return Fold(self._state, source, self._item, self._items)

    def _at(self, body: Expr, value: Expr) -> Expr:
        """For a value that the item cannot take, such as none, this is the body for one that it can."""
        low, high = self._item.low, self._item.high
        if value.low < low:
            value = b.larger(value, b.const(int(low)))
        if value.high > high:
            value = b.smaller(value, b.const(int(high)))
        return self._state.value(body, {**self._items, self._item: value})

    def _outside(self, e: Expr) -> Expr:
        return self._state.value(e, self._items)

    def _key(self, kind: str, bodies: Sequence[Expr]) -> tuple[object, ...]:
        """Equal for two folds on one placement that must have the same value."""
        inside, outside = spine(self._item, bodies)
        reads_more = any(e.op in (Op.LOAD, *FOLDS) for e in inside)
        context = (self._state, frozenset(self._items.items())) if reads_more else None
        source = self._source.key if isinstance(self._source, Group) else self._outside(self._source)
        return kind, source, *bodies, *map(self._outside, outside), context

    def total(self, body: Expr) -> Expr:
        if isinstance(self._source, Expr) and self._source.op is Op.RANGE:
            return self._range_total(self._source, body)
        # A plain weighing is one term, whatever its item is called: the count tested is the count moved.
        weights = weights_of(body, self._item, self._room.cards)
        key = (*self._key("weighing", []), weights) if weights else self._key("sum", [body])
        if key not in self._placement.known:
            self._placement.known[key] = self._card_total(body)
        return self._placement.known[key]

    def _card_total(self, body: Expr) -> Expr:
        item, cards = self._item, self._cards
        if item not in body.free:
            return b.multiply(self._outside(body), cards.size)
        if (in_pieces := self._piece_by_piece(body)) is not None:
            return in_pieces
        parts = spine(item, [body])[0]
        is_unsafe = _may_bring_in_a_promise((part for part in parts if part.op is Op.ITE), item)
        for part in () if is_unsafe else parts:
            if group := _group_holding(part, item):
                # Count as if the group had no card, and correct for those that it has.
                usual, special = (replace(body, item, {part: value}) for value in (b.FALSE, b.TRUE))
                shared = self._over(cards.common(self._state.group(group, self._items)))
                return b.add(self.total(usual), b.subtract(shared.total(special), shared.total(usual)))
            if part.op is Op.ZONE_OF and part.args[0] is item:
                return self._zone_by_zone(body, part)
            if part.op is Op.EQ and item in part.args and not all(item in arg.free for arg in part.args):
                # One card is singled out: count as if it were like the rest, and correct for it.
                other = part.args[part.args[0] is item]
                if other.low < NONE or other.high >= self._room.cards:
                    continue
                card = self._outside(other)
                usual = replace(body, item, {part: b.FALSE})
                correction = b.subtract(self._at(body, card), self._at(usual, card))
                return b.add(self.total(usual), only_if(cards.holds(card), correction))
        return self._top_cards(body) or self._unknown_total(body)

    def _piece_by_piece(self, body: Expr) -> Expr | None:
        match self._cards:
            case Group(most=0):
                return b.ZERO
            case Listed(entries=entries):
                return b.add(*(only_if(counts, self._at(body, card)) for counts, card in entries))
            case Either(condition=condition, then=then, otherwise=otherwise):
                totals = [self._over(group).total(body) for group in (then, otherwise)]
                return first_case([(condition, totals[0]), (b.TRUE, totals[1])])
            case Union(parts=(first, second)):
                totals = [self._over(group).total(body) for group in (first, second, first.common(second))]
                return b.linear(zip((1, 1, -1), totals, strict=True))
        return None

    def _zone_by_zone(self, body: Expr, zone_of_item: Expr) -> Expr:
        zones, source = map(b.const, self._room.zones), self._source
        if isinstance(source, Group):
            shares = ((zone, source.common(InZone(self._placement, zone))) for zone in zones)
            return b.add(
                *(self._over(x).total(replace(body, self._item, {zone_of_item: zone})) for zone, x in shares)
            )
        if source is b.WHOLE_DECK:
            return b.add(*(self._over(zone).total(body) for zone in zones))
        return self.total(replace(body, self._item, {zone_of_item: source}))

    def _top_cards(self, body: Expr) -> Expr | None:
        """How many cards lie above a given place."""
        zone = self._zone
        if body.op is not Op.NOT or body.args[0].op is not Op.LE or zone is None or zone is b.WHOLE_DECK:
            return None
        count, place = body.args[0].args
        if place is not b.position(self._item, self._room.cards) or self._item in count.free:
            return None
        if self._room.is_pile(zone) is not b.TRUE:
            return None
        return b.smaller(b.larger(self._outside(count), b.ZERO), self._placement.size(zone))

    def _unknown_total(self, body: Expr) -> Expr:
        facts, cards, zone = self._facts, self._cards, self._zone
        weights = weights_of(body, self._item, self._room.cards) or ()
        low, high = min(body.low, 0) * cards.most, max(body.high, 0) * cards.most
        if weights:
            low, high = (
                max(low, sum(w for w in weights if w < 0)),
                min(high, sum(w for w in weights if w > 0)),
            )
        result, size = facts.fresh("sum", low, high), cards.size

        def could_be(amount: Expr, count: Expr) -> Expr:
            if weights:
                return self._room.could_weigh(weights, amount, count)
            least = b.TRUE if body.low == -INFINITY else b.at_most(b.linear([(int(body.low), count)]), amount)
            most = b.TRUE if body.high == INFINITY else b.at_most(amount, b.linear([(int(body.high), count)]))
            return b.and_(least, most, b.implies(b.equal(count, b.ZERO), b.equal(amount, b.ZERO)))

        def allows_for(card: Expr) -> Expr:
            rest = b.subtract(result, self._at(body, card)), b.subtract(size, b.ONE)
            return b.implies(cards.holds(card), could_be(*rest))

        def allows_for_wholes() -> Expr:
            rests = ((self._over(whole).total(body), whole.size) for whole in cards.wholes)
            return b.and_(*(could_be(b.subtract(total, result), b.subtract(n, size)) for total, n in rests))

        def has_examples() -> Expr:
            some, not_all = b.less(b.ZERO, result), b.less(result, size)
            return b.and_(
                b.implies(some, self._at(body, cards.pick(self._placement, some))),
                b.implies(not_all, b.not_(self._at(body, cards.pick(self._placement, not_all)))),
            )

        def card_by_card() -> Expr:
            terms = (only_if(cards.holds(card), self._at(body, card)) for card in facts.pack)
            return b.equal(result, b.add(*terms))

        if weights and not result.is_const:
            self._room.weighings[result] = lambda: cards.amount(weights)
        facts.note(result, lambda: could_be(result, size))
        facts.for_each_card(result, allows_for)
        facts.note(result, card_by_card, Detail.CARDS)
        facts.note(result, lambda: self._is_by_class(result, body), Detail.CLASSES)
        facts.note(result, lambda: self._counts_pairs(result, body), Detail.CLASSES)
        if cases := _weighable_cases(body, self._item):
            facts.define(result, lambda: self._is_weighed(result, body, cases), weights or None)
        elif zone is not None and marked_parts(body, self._item, self._room.cards):
            facts.define(result, lambda: self._is_marked(result, zone, body))
        else:
            facts.note(result, lambda: self._is_between_extremes(result, body, by_card=False))
            facts.define(result, lambda: self._is_between_extremes(result, body, by_card=True))
            facts.define(result, allows_for_wholes)
            if body.is_truth:
                facts.note(result, lambda: self._is_all_or_none(result, body))
                facts.note(result, has_examples, Detail.FACES)
        return result

    def _is_between_extremes(self, result: Expr, body: Expr, by_card: bool) -> Expr:
        """Some cards count, or do not, whatever the position: a wild card always fits."""
        tests = []
        for case, lows, highs in _extremes(body, self._item, self._room.cards):
            applies = b.and_(*(b.equal(self._outside(e), value) for e, value in case))
            for sign, weights in ((1, lows), (-1, highs)) if applies is not b.FALSE else ():
                if by_card != (len(set(weights)) > 1):
                    continue
                if by_card:
                    extreme = self._cards.amount(weights)
                    tests.append(self._cards.is_whole(weights))
                else:
                    extreme = b.linear([(weights[0], self._cards.size)])
                tests.append(
                    b.implies(applies, b.at_most(b.ZERO, b.linear([(sign, result), (-sign, extreme)])))
                )
        return b.and_(*tests)

    def _is_all_or_none(self, result: Expr, body: Expr) -> Expr:
        """A test may pass every card of the pack, or none: any card fits on a count of nought."""
        if not _compares_with_a_total(body, self._item):
            return b.TRUE
        partition = classes.told_apart(body, self._item, self._room.cards)
        if partition is None or len(set(partition)) > classes.MOST_CLASSES:
            return b.TRUE
        passes = [self._at(body, b.const(card)) for card in classes.members(partition)]
        return b.and_(
            b.implies(b.and_(*passes), b.at_most(self._cards.size, result)),
            b.or_(*passes, b.at_most(result, b.ZERO)),
        )

    def _applies(self, case: dict[Expr, Expr]) -> Expr:
        return b.and_(*(b.equal(self._outside(e), value) for e, value in case.items()))

    def _is_by_class(self, result: Expr, body: Expr) -> Expr:
        own = classes.told_apart(body, self._item, self._room.cards)
        if own is None:
            return b.TRUE
        partition = next((p for p in self._room.partitions() if classes.refines(p, own)), own)
        if len(set(partition)) > classes.MOST_CLASSES:
            return b.TRUE
        cards, amounts = self._cards, []
        ties = [] if partition in self._room.partitions() else [cards.is_split(partition)]
        for card, mask in classes.members(partition).items():
            if (each := self._at(body, b.const(card))) is not b.ZERO:
                amounts.append(_times(each, cards.amount(mask), sum(mask)))
                ties.append(cards.is_whole(mask))
        return b.and_(b.equal(result, b.add(*amounts)), *ties)

    def _counts_pairs(self, result: Expr, body: Expr) -> Expr:
        """Where two cards of a class make a pair, a zone that has two has a pair."""
        source, room = self._source, self._room
        found = classes.pair_test(source, self._item, body, room.cards) if isinstance(source, Expr) else None
        partition = found and next((p for p in room.partitions() if classes.refines(p, found[0])), None)
        if not found or not partition or _may_bring_in_a_promise(subexpressions([body]), self._item):
            return b.TRUE
        pairs = (
            b.and_(b.less(b.ONE, self._cards.amount(mask)), self._at(found[1], b.const(card)))
            for card, mask in classes.members(partition).items()
        )
        return b.implies(b.or_(*pairs), b.less(b.ZERO, result))

    def _is_marked(self, result: Expr, zone: Expr, body: Expr) -> Expr:
        zones = [z for z in self._room.zones if zone is b.WHOLE_DECK or zone.low <= z <= zone.high]
        amounts, wholes = [], []
        for case, parts in marked_parts(body, self._item, self._room.cards):
            if (applies := self._applies(case)) is not b.FALSE:
                amounts.append((applies, b.add(*(part.within(self._state, zone) for part in parts))))
                wholes += [part.is_whole(self._state, z) for part in parts for z in zones]
        return b.and_(b.equal(result, first_case(amounts)), *wholes) if amounts else b.TRUE

    def _is_weighed(self, result: Expr, body: Expr, cases: list[dict[Expr, Expr]]) -> Expr:
        item, cards = self._item, self._room.cards
        amounts, wholes = [], []
        for case in cases:
            if (applies := self._applies(case)) is not b.FALSE:
                fixed = replace(body, item, case)
                weights = weights_of(fixed, item, cards)
                weights = weights or tuple(
                    b.substitute(fixed, {item: card}).data for card in self._facts.pack
                )
                amounts.append((applies, self._cards.amount(weights)))
                wholes.append(self._cards.is_whole(weights))
        return b.and_(b.equal(result, first_case(amounts)), *wholes) if amounts else b.TRUE

    def _range_total(self, source: Expr, body: Expr) -> Expr:
        first, last = map(self._outside, source.args)
        if self._item not in body.free:
            return b.multiply(self._outside(body), b.larger(b.add(b.subtract(last, first), b.ONE), b.ZERO))
        possible = max(first.low, self._item.low), min(last.high, self._item.high)
        if possible[1] - possible[0] < _MOST_CASES:
            numbers = map(b.const, range(int(possible[0]), int(possible[1]) + 1))
            return b.add(*(only_if(b.between(first, n, last), self._at(body, n)) for n in numbers))
        result = self._facts.fresh(
            "sum", 0 if body.low >= 0 else -INFINITY, 0 if body.high <= 0 else INFINITY
        )
        self._facts.note(result, lambda: b.implies(b.less(last, first), b.equal(result, b.ZERO)))
        if body.is_truth:
            some, example = (
                b.less(b.ZERO, result),
                self._facts.fresh("number", self._item.low, self._item.high),
            )

            def counts(number: Expr) -> Expr:
                return b.and_(b.between(first, number, last), self._at(body, number))

            likely = (first, b.add(first, b.ONE), last)
            self._facts.note(result, lambda: b.implies(b.or_(*map(counts, likely)), some))
            self._facts.note(result, lambda: b.implies(some, counts(example)))
        return result

    def best(self, condition: Expr, keys: Sequence[Expr]) -> Expr:
        key = self._key("best", [condition, *keys])
        if key not in self._placement.known:
            self._placement.known[key] = self._best(condition, keys)
        return self._placement.known[key]

    def _best(self, condition: Expr, keys: Sequence[Expr]) -> Expr:
        exists = b.less(b.ZERO, self.total(condition))
        card = self._cards.pick(self._placement, exists, or_none=True)

        def beats(other: Expr) -> Expr:
            is_rival = b.and_(self._cards.holds(other), self._at(condition, other))
            own, others = ([*(self._at(key, c) for key in keys), b.negate(c)] for c in (card, other))
            return b.implies(is_rival, b.and_(exists, b.not_(outranks(others, own))))

        self._facts.note(card, lambda: b.implies(exists, self._at(condition, card)))
        self._facts.for_each_card(card, beats)
        return card

    def selection(self, condition: Expr) -> Group:
        item, source = self._item, self._source
        if condition is b.TRUE:
            return self._cards
        required = requirements(condition)
        for part in required:
            if group := _group_holding(part, item):
                shared = self._cards.common(self._state.group(group, self._items))
                return self._over(shared).selection(b.and_(*(x for x in required if x is not part)))

        def weigh(among: Group, weights: Weights) -> Expr:
            body = only_if(condition, b.table(weights, item))
            if among is self._cards and isinstance(source, Expr):
                # Asked of the zone as the rules write it, this is one term with their own count of the cards.
                return self._outside(b.total(source, item, body, self._room.cards))
            return self._over(among).total(body)

        return Selected(self._cards, lambda card: self._at(condition, card), weigh)
