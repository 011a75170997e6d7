"""A position as uninterpreted functions: each card's zone and place, and each slot's value.

What holds of all cards, or of all pairs, is kept as a function, and is stated only for the few cards that one
path names. Leaving out the other instances can cost a proof but cannot fake one. The queries have no
quantifiers, and their size does not depend on that of the pack.

Every zone is taken to have an order, a set's being one that no rule can see. Each fact is true of any real
game that takes the path, for some values of the unknowns.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count, permutations

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Bound, Expr, Op

Items = Mapping[Expr, Expr]
OfCard = Callable[[Expr], Expr]
# Operations that read no position, and that a solver takes as they are.
_ARITHMETIC = {Op.LINEAR, Op.MUL, Op.DIV, Op.MOD, Op.EQ, Op.LE, Op.NOT, Op.AND, Op.OR, Op.ITE, Op.TABLE}


class Theory:
    """What is known along one path."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.facts: list[Expr] = []
        self.cards: list[Expr] = []
        self.of_each: list[OfCard] = []
        self.of_each_two: list[Callable[[Expr, Expr], Expr]] = []
        # Each number of cards that has been read, with the test for the cards that it counts.
        self.counts: list[tuple[Expr, OfCard]] = []
        self.stand_ins: dict[Expr, Expr] = {}
        self._tables: dict[tuple[int, ...], Callable[..., Expr]] = {}
        self._numbers = count()

    def function(self, stem: str, low: Bound, high: Bound) -> Callable[..., Expr]:
        return partial(b.unknown, f"{stem}!{next(self._numbers)}", low, high)

    def fresh(self, like: Expr) -> Expr:
        return self.function("any", like.low, like.high)()

    def card(self) -> Expr:
        self.cards.append(self.function("card", 0, self.program.cards - 1)())
        return self.cards[-1]

    def as_card(self, term: Expr) -> Expr:
        """Some card of the pack stands in for none."""
        if term.low >= 0:
            self.cards.append(term)
            return term
        if term not in self.stand_ins:
            card = self.stand_ins[term] = self.card()
            self.facts.append(b.implies(b.at_most(b.ZERO, term), b.equal(card, term)))
        return self.stand_ins[term]

    def printed(self, entries: Sequence[int], card: Expr) -> Expr:
        """A card's entry in a table, of which only its range is kept, and how it differs from one like it."""
        shape = tuple(entry - entries[0] for entry in entries)
        if card.is_const or not any(shape):
            return b.table(entries, card)
        if shape == tuple(range(len(entries))):
            return b.add(card, b.const(entries[0]))
        if shape not in self._tables:
            self._tables[shape] = self.function("printed", min(shape), max(shape))
        return b.add(self._tables[shape](card), b.const(entries[0]))

    def is_pile(self, zone: Expr) -> Expr:
        return b.table([each.ordered for each in self.program.zones], zone)

    def pigeonhole(self, counts: Sequence[tuple[Expr, OfCard]]) -> None:
        """If some of these count more cards than there are orders, one of them counts two of one order."""
        orders = self.program.setup.pack.orders
        most = b.const(len(set(orders)))
        if large := [(b.less(most, total), test) for total, test in counts if total.high > most.data]:
            one, other = self.card(), self.card()
            is_alike = b.equal(self.printed(orders, one), self.printed(orders, other))
            cases = (b.and_(is_large, test(one), test(other)) for is_large, test in large)
            are_found = b.and_(b.less(one, other), is_alike, b.or_(*cases))
            self.facts.append(b.implies(b.or_(*(is_large for is_large, _ in large)), are_found))

    def instances(self) -> Iterator[Expr]:
        """Constants get none, nor do cards that are named in the course of this."""
        cards = [card for card in dict.fromkeys(self.cards) if not card.is_const]
        for fact in self.of_each[:]:
            yield from map(fact, cards)
        for relation in self.of_each_two[:]:
            yield from (relation(one, other) for one, other in permutations(cards, 2))
        yield from self.facts


def _within(term: Expr, low: Bound, high: Bound) -> Expr:
    """The same value, if it lies in these bounds, with bounds that say so."""
    if low <= term.low and term.high <= high:
        return term
    return b.clamp(term, int(low), int(high))


def _is_a_count(e: Expr) -> bool:
    """Whether it is a sum over cards or numbers, of terms that are never negative."""
    return e.op is Op.SUM and e.args[1].low >= 0 and not e.data[0].is_group


class Layout:
    """Where the cards lie. Of their order nothing is known, unless a move relates it to the one before."""

    def __init__(self, theory: Theory, zone: OfCard | None = None) -> None:
        cards, zones = theory.program.cards, len(theory.program.zones)
        self._theory = theory
        self.zone: OfCard = cache(zone) if zone else theory.function("zone", 0, zones - 1)
        self.place, self.size = theory.function("place", 0, cards - 1), theory.function("size", 0, cards)
        self.at = cache(self._at)
        theory.of_each.append(lambda card: b.less(self.place(card), self.size(self.zone(card))))
        theory.of_each_two.append(self._are_apart)

    def _are_apart(self, one: Expr, other: Expr) -> Expr:
        is_same_place = b.and_(self.together(one, other), b.equal(self.place(one), self.place(other)))
        return b.implies(is_same_place, b.equal(one, other))

    def together(self, one: Expr, other: Expr) -> Expr:
        return b.equal(self.zone(one), self.zone(other))

    def is_above(self, one: Expr, other: Expr) -> Expr:
        return b.less(self.place(one), self.place(other))

    def _at(self, pile: Expr, index: Expr) -> Expr:
        card = self._theory.card()
        is_there = b.and_(
            self._theory.is_pile(pile), b.at_most(b.ZERO, index), b.less(index, self.size(pile))
        )
        lies_there = b.and_(b.equal(self.zone(card), pile), b.equal(self.place(card), index))
        self._theory.facts.append(b.implies(is_there, lies_there))
        self._theory.stand_ins[term := b.ite(is_there, card, b.NOTHING)] = card
        return term

    def after(self, moves: OfCard, target: OfCard, keeps_order: Expr, under: bool) -> Layout:
        """Each card that `moves` goes on its `target`. With `keeps_order` they all come from one pile."""
        new = Layout(self._theory, lambda card: b.ite(moves(card), target(card), self.zone(card)))

        def order(one: Expr, other: Expr) -> Expr:
            neither, both = b.not_(b.or_(moves(one), moves(other))), b.and_(moves(one), moves(other))
            stays_above = b.and_(self.is_above(one, other), b.or_(neither, b.and_(both, keeps_order)))
            comer, stayer = (other, one) if under else (one, other)
            comes_above = b.and_(moves(comer), b.not_(moves(stayer)))
            is_above = b.and_(new.together(one, other), b.or_(stays_above, comes_above))
            return b.implies(is_above, new.is_above(one, other))

        self._theory.of_each_two.append(order)
        return new


@dataclass(eq=False)
class Position:
    """`load` gives the value of a slot, from its number and the bounds of that value."""

    theory: Theory
    layout: Layout
    load: Callable[[Expr, Bound, Bound], Expr]
    _known: dict[tuple[Expr, frozenset[tuple[Expr, Expr]]], Expr] = field(default_factory=dict)

    def value(self, e: Expr, items: Items | None = None) -> Expr:
        """`items` gives a term to each free item of `e`."""
        items = items or {}
        key = e, frozenset((item, items[item]) for item in e.free if item in items)
        if key not in self._known:
            self._known[key] = self._value(e, items)
        return self._known[key]

    def _value(self, e: Expr, items: Items) -> Expr:
        if e.is_const or e.op is Op.BOUND:
            return e if e.is_const else items[e]
        if _is_a_count(e):
            return self._sum(e, items, has_witness=True)
        if e.op is Op.LE and _is_a_count(e.args[0]) and e.args[1].is_const and e.args[1].data > 0:
            # One of its items would not show that it is too large, and each card named makes a query longer.
            return b.at_most(self._sum(e.args[0], items, has_witness=False), e.args[1])
        if e.op in FOLDS or any(arg.sizes is not None or arg.op is Op.RANGE for arg in e.args):
            return self.theory.fresh(e)
        if (
            e.op is Op.TABLE
            and e.args[0].low in (NONE, 0)
            and e.args[0].high == self.theory.program.cards - 1
        ):
            index = self.value(e.args[0], items)
            entry = self.theory.printed(e.data[-self.theory.program.cards :], self.theory.as_card(index))
            return b.ite(b.at_most(b.ZERO, index), entry, b.const(e.data[0]))
        if e.op in _ARITHMETIC:
            return b.rebuild(e, [self.value(arg, items) for arg in e.args])
        if e.op in (Op.LOAD, Op.SIZE, Op.ZONE_OF, Op.POSITION, Op.AT):
            return self._read(e, *(self.value(arg, items) for arg in e.args))
        return self.theory.fresh(e)

    def _read(self, e: Expr, first: Expr, *rest: Expr) -> Expr:
        theory, layout = self.theory, self.layout
        if e.op is Op.LOAD:
            return self.load(first, e.low, e.high)
        if e.op is Op.AT:
            return _within(layout.at(first, *rest), e.low, e.high)
        if e.op is Op.SIZE:
            size = _within(layout.size(first), e.low, e.high)
            theory.counts.append((size, lambda card: b.equal(layout.zone(card), first)))
            return size
        card, is_card = theory.as_card(first), b.at_most(b.ZERO, first)
        if e.op is Op.ZONE_OF:
            return _within(b.ite(is_card, layout.zone(card), b.NOTHING), e.low, e.high)
        is_in_a_pile = b.and_(is_card, theory.is_pile(layout.zone(card)))
        return _within(b.ite(is_in_a_pile, layout.place(card), b.ZERO), e.low, e.high)

    def some_item(self, item: Expr, source: Expr) -> Expr:
        return self.theory.fresh(item) if source.op is Op.RANGE else self.theory.card()

    def contains(self, source: Expr, term: Expr, items: Items) -> Expr:
        """Whether a range, a zone, the deck or a group has that item."""
        if source.op is Op.RANGE:
            low, high = (self.value(end, items) for end in source.args)
            return b.between(low, term, high)
        if source is b.WHOLE_DECK:
            return b.TRUE
        if source.is_zone:
            return b.equal(self.layout.zone(term), self.value(source, items))
        if source.op is Op.UNION:
            return b.or_(*(self.contains(part, term, items) for part in source.args))
        if source.op is Op.GROUP:
            return b.or_(*(b.equal(term, self.value(card, items)) for card in source.args))
        if source.op is Op.SELECT:
            meets = self.value(source.args[1], {**items, source.data[0]: term})
            return b.and_(self.contains(source.args[0], term, items), meets)
        return self.theory.function("has", 0, 1)()

    def _sum(self, e: Expr, items: Items, has_witness: bool) -> Expr:
        """It is at least each of its terms, and above zero only if one is."""
        (source, body), item, total = e.args, e.data[0], self.theory.fresh(e)

        def term(value: Expr) -> Expr:
            return b.ite(
                self.contains(source, value, items), self.value(body, {**items, item: value}), b.ZERO
            )

        if has_witness:
            witness = self.some_item(item, source)
            self.theory.facts.append(b.implies(b.less(b.ZERO, total), b.less(b.ZERO, term(witness))))
        if source.op is not Op.RANGE:
            self.theory.of_each.append(lambda card: b.at_most(term(card), total))
            if body.is_truth:
                self.theory.counts.append((total, term))
        return total

    def with_slots(self, changes: list[tuple[Expr, Callable[[], Expr]]]) -> Position:
        """Of two changes to one slot, the later stands."""

        @cache
        def load(slot: Expr, low: Bound, high: Bound) -> Expr:
            value = self.load(slot, low, high)
            for target, new in changes:
                if (is_target := b.equal(slot, target)) is not b.FALSE:
                    value = b.ite(is_target, new(), value)
            if low <= value.low and value.high <= high:
                return value
            raise ValueError("a slot may be given a value outside its bounds")

        return Position(self.theory, self.layout, load)

    def with_layout(self, layout: Layout) -> Position:
        return Position(self.theory, layout, self.load)


def anywhere(theory: Theory) -> Position:
    return Position(theory, Layout(theory), lambda slot, low, high: b.unknown("slot", low, high, slot))


def opening(theory: Theory) -> Position:
    program = theory.program
    layout = Layout(theory, lambda _: b.const(program.start_zone))
    if program.zones[program.start_zone].ordered:
        theory.of_each.append(lambda card: b.equal(layout.place(card), card))
    initial = [slot.initial for slot in program.slots]
    return Position(theory, layout, lambda slot, _low, _high: b.table(initial, slot))
