"""Operations on lists that are already lowered: making, searching, summing and comparing them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Bound, Expr, Op, sizes_of
from cardproof.ir.folds import exists_over, outranks, sum_over
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Literal, Part, Parts, Value, is_plain_selection, plain, same
from cardproof.ir.program import Binder
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class Lists:
    symbols: Symbols
    _binders: Iterator[int] = field(default_factory=lambda: count(-1, -1))

    def new_binder(self, source: Expr, low: Bound, high: Bound) -> Binder:
        return Binder(b.bound(next(self._binders), low, high), source)

    def card_binder(self, zone: Expr) -> Binder:
        return self.new_binder(zone, 0, self.symbols.cards - 1)

    def zone_parts(self, zone: Expr) -> Parts:
        binder = self.card_binder(zone)
        is_pile = zone is not b.WHOLE_DECK and any(self.symbols.layout.zones[z].ordered for z in zone.values)
        keys = (b.negate(b.position(binder.item, self.symbols.cards)),) if is_pile else ()
        return (Part(binder.item, b.TRUE, (binder,), keys),)

    def group_binder(self, source: Expr) -> Binder:
        return Binder(b.bound_group(next(self._binders), sizes_of(source, self.symbols.cards)), source)

    def subset_binder(self, group: Expr, least: Expr, most: Expr) -> Binder:
        return self.group_binder(b.subsets(group, least, most, self.symbols.cards))

    def group_parts(self, group: Expr) -> Parts:
        binder = self.card_binder(group)
        return (Part(binder.item, b.TRUE, (binder,)),)

    def unpacked(self, item: Expr | Literal) -> Value:
        """An item of a list as a value of its own: a group is a list of cards again."""
        return self.group_parts(item) if isinstance(item, Expr) and item.is_group else item

    def as_group(self, parts: Parts) -> Expr:
        """The cards of a list, in whatever order and however often it has them."""
        cards, groups = self.symbols.cards, []
        for part in parts:
            if part.binders and part.value is part.binders[-1].item:
                *outer, last = part.binders
                groups.append(
                    Part(b.selected(last.source, last.item, part.condition, cards), b.TRUE, (*outer,))
                )
            else:
                card = b.ite(part.condition, plain(part.value), b.NOTHING)
                groups.append(Part(b.group([card], cards), b.TRUE, part.binders))
        return self.union_of(tuple(groups))

    def union_of(self, groups: Parts) -> Expr:
        cards, found = self.symbols.cards, []
        for part in groups:
            group = b.ite(part.condition, plain(part.value), b.group((), cards))
            for binder in reversed(part.binders):
                group = b.gathered(binder.source, binder.item, group, cards)
            found.append(group)
        return b.union(found, cards)

    def number_parts(self, low: Expr, high: Expr) -> Parts:
        if low.is_const and high.is_const and high.data - low.data < limits.UNROLLED_ITEMS:
            return tuple(Part(b.const(number)) for number in range(low.data, high.data + 1))
        source = b.number_range(low, high)
        binder = self.new_binder(source, source.low, source.high)
        return (Part(binder.item, b.TRUE, (binder,)),)

    def with_new_binders(self, part: Part) -> Part:
        """The same items, safe to go through inside a loop over the original."""
        renamed: dict[Expr, Expr] = {}
        binders = []
        for old in part.binders:
            binders.append(
                Binder(b.renamed(old.item, next(self._binders)), b.substitute(old.source, renamed))
            )
            renamed[old.item] = binders[-1].item
        value = b.substitute(part.value, renamed) if isinstance(part.value, Expr) else part.value
        condition, *keys = (b.substitute(expr, renamed) for expr in (part.condition, *part.keys))
        return Part(value, condition, tuple(binders), tuple(keys), part.interleaved)

    def winner(self, node: tree.Node, found: list[tuple[Part, list[Expr]]]) -> tuple[Expr, Expr]:
        """The first item with the highest keys, and whether there is any."""
        value, exists = b.ZERO, b.FALSE
        highest: list[Expr] = []
        for part, keys in found:
            if any(binder.source.op is Op.RANGE for binder in part.binders):
                hint = "pick among the cards of a zone, or from a short fixed list"
                raise error(Code.MISPLACED, "cannot pick one item of this list", node.span, hint)
            candidate, is_there, keys = self._first_of(part, keys)
            if exists is b.FALSE:
                value, exists, highest = candidate, is_there, keys
                continue
            takes_over = b.and_(is_there, b.or_(b.not_(exists), outranks(keys, highest)))
            value, exists = b.ite(takes_over, candidate, value), b.or_(exists, is_there)
            highest = [b.ite(takes_over, new, old) for new, old in zip(keys, highest, strict=True)]
        return value, exists

    def _first_of(self, part: Part, keys: list[Expr]) -> tuple[Expr, Expr, list[Expr]]:
        """Its best item, whether there is one, and its keys. The innermost binder is settled first."""
        cards, is_there = self.symbols.cards, part.condition
        value, *order = plain(part.value), *keys, *part.keys
        for binder in reversed(part.binders):
            source, item = binder.source, binder.item
            if item.is_group:
                group = b.best_group(source, item, is_there, order, cards)
                if is_there is b.TRUE or sizes_of(item, cards)[0] == 0:
                    is_there = b.exists(source, item, is_there, cards)
                else:
                    is_there = b.less(b.ZERO, b.size(group, cards))
                value, *order = (b.substitute(e, {item: group}) for e in (value, *order))
            else:
                card = self._best_card(binder, is_there, order)
                is_there = b.not_(b.equal(card, b.NOTHING))
                needed = order[: len(keys)] if binder is part.binders[0] else order
                value, *order = (self.put_card(e, item, card) for e in (value, *needed))
        return value, is_there, order[: len(keys)]

    def _best_card(self, binder: Binder, condition: Expr, keys: list[Expr]) -> Expr:
        """A constant where only the pack matters, so that prose can quote it."""
        item, columns = binder.item, [condition, *keys]
        is_table = (e.is_const or (e.op is Op.TABLE and e.args[0] is item) for e in columns)
        if binder.source is not b.WHOLE_DECK or not all(is_table):
            return b.best(binder.source, item, condition, keys, self.symbols.cards)
        rows = [
            [b.substitute(e, {item: b.const(card)}) for e in columns] for card in range(self.symbols.cards)
        ]
        meeting = [card for card, row in enumerate(rows) if row[0].data]
        return b.const(max(meeting, key=lambda card: [cell.data for cell in rows[card]], default=NONE))

    def put_card(self, expr: Expr, item: Expr, card: Expr) -> Expr:
        """`expr` for a card that may be none, in which case the result means nothing."""
        return card if expr is item else b.substitute(expr, {item: b.clamp(card, 0, self.symbols.cards - 1)})

    def count(self, parts: Parts) -> Expr:
        return b.add(*(self.sum_of(part, b.ONE) for part in parts))

    def sum_of(self, part: Part, value: Expr) -> Expr:
        return sum_over(part.binders, b.ite(part.condition, value, b.ZERO), self._cards_for(part))

    def any_of(self, part: Part, condition: Expr) -> Expr:
        return exists_over(part.binders, b.and_(part.condition, condition), self._cards_for(part))

    def _cards_for(self, part: Part) -> int:
        """A written list needs no pack, and so can be used before one is chosen."""
        return self.symbols.cards if part.binders else 0

    def contains(self, parts: Parts, item: Value) -> Expr:
        return b.or_(*(self._in_part(part, item) for part in parts))

    def _in_part(self, part: Part, item: Value) -> Expr:
        if isinstance(item, Expr) and item.is_group:
            return self.any_of(part, self._same_cards(plain(part.value), item))
        if isinstance(item, Expr) and _takes_cards_from_groups(part):
            # The groups are then gone through once, and not for each card that is asked about.
            return b.has(self.as_group((part,)), item)
        if not (is_plain_selection(part) and isinstance(item, Expr)):
            return self.any_of(part, same(part.value, item))
        (binder,) = part.binders
        if binder.source.op is Op.RANGE:
            if binder.item in part.condition.free:
                return self.any_of(part, same(part.value, item))
            return b.and_(b.between(binder.source.args[0], item, binder.source.args[1]), part.condition)
        if binder.source is b.WHOLE_DECK:
            is_there = b.at_most(b.ZERO, item)
        elif binder.source.is_group:
            is_there = b.has(binder.source, item)
        else:
            is_there = b.equal(b.zone_of(item, len(self.symbols.layout.zones)), binder.source)
        return b.and_(is_there, self.put_card(part.condition, binder.item, item))

    def _same_cards(self, one: Expr, other: Expr) -> Expr:
        cards = self.symbols.cards
        both = b.size(b.union([one, other], cards), cards)
        return b.and_(b.equal(b.size(one, cards), both), b.equal(b.size(other, cards), both))

    def lists_exactly(self, parts: Parts, listed: Parts) -> Expr:
        """Whether a list has these cards, each once, in any order."""
        has_as_many = b.equal(self.count(parts), b.const(len(listed)))
        return b.and_(has_as_many, self.holds_exactly(self.as_group(parts), listed, ordered=False))

    def holds_exactly(self, zone: Expr, listed: Parts, ordered: bool) -> Expr:
        """Whether the zone's cards can be paired off with those listed, each equal to its partner."""
        tests = [b.equal(b.size(zone, self.symbols.cards), b.const(len(listed)))]
        (held,) = self.group_parts(zone) if zone.is_group else self.zone_parts(zone)
        cards = [part.value for part in listed]
        for index, card in enumerate(cards):
            if ordered:
                tests.append(same(b.card_at(zone, b.const(index), self.symbols.cards), card))
            elif isinstance(card, Literal):
                copies = b.add(*(same(other, card) for other in cards))
                tests.append(b.equal(self.sum_of(held, same(held.value, card)), copies))
            else:
                # This is one copy in particular, so a written card can pair off with any other.
                earlier = (other for other in cards[:index] if isinstance(other, Expr))
                tests += [self.contains((held,), card), *(b.not_(b.equal(other, card)) for other in earlier)]
        return b.and_(*tests)


def _takes_cards_from_groups(part: Part) -> bool:
    if not any(binder.item.is_group for binder in part.binders):
        return False
    return part.value is part.binders[-1].item and part.binders[-1].source.has_cards


def need_order(at: tree.Node, parts: Iterable[Part]) -> None:
    if any(part.interleaved for part in parts):
        hint = "put the `for` over a zone last"
        raise error(Code.MISPLACED, "cannot go through this list in order", at.span, hint)


def either_list(condition: Expr, then: Parts, otherwise: Parts) -> Parts:
    if len(then) == len(otherwise) and not any(part.binders for part in (*then, *otherwise)):
        return tuple(
            Part(
                b.ite(condition, plain(x.value), plain(y.value)),
                b.ite(condition, x.condition, y.condition),
            )
            for x, y in zip(then, otherwise, strict=True)
        )
    cases = [(condition, then), (b.not_(condition), otherwise)]
    return tuple(replace(part, condition=b.and_(c, part.condition)) for c, parts in cases for part in parts)
