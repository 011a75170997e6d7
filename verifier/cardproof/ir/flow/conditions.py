"""Sets of positions, as decision diagrams whose variables are expressions with few values."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Expr, Op
from cardproof.ir.flow.diagrams import ALWAYS, NEVER, Diagram, Diagrams, Variables

# An expression with more values is no variable, and one that takes more nodes is not taken apart.
_MOST_VALUES, _MOST_NODES = 24, 40
# A seat or the like that hangs on more variables is one itself, so that all its uses still agree.
_MOST_ASKED = 2
_LARGEST_UNION = 120
ALL_BUT_THE_VIEWER = ~1
# Of a zone's size, only "none", "one" and "more" are told apart.
_MANY = 2
_COMPARISONS: dict[Op, Callable[[int, int], int]] = {Op.EQ: operator.eq, Op.LE: operator.le}

# For each value of an expression, the positions in which it has that value.
Cases = dict[int, Diagram]


@dataclass(frozen=True)
class Reads:
    slots: frozenset[int]
    # Whether it reads the sizes of zones; and whether anything else of where cards lie.
    sizes: bool
    cards: bool


class Conditions(Diagrams):
    """Variables are taken to be independent, so a diagram may allow impossible positions."""

    def __init__(self, program: ir.Program, work: int) -> None:
        super().__init__(work)
        self.program = program
        self.viewer = b.unknown("viewer", 0, program.players - 1)
        self._of_slot: dict[int, Variables] = defaultdict(int)
        self._of_item: dict[Expr, Variables] = defaultdict(int)
        self.of_cards: Variables = 0
        self.of_items: Variables = 0
        self._cases: dict[Expr, Cases | None] = {}
        self._plain: dict[Expr, Cases] = {}
        self._reads: dict[Expr, Reads] = {}
        self.cases(self.viewer)

    def reads(self, e: Expr) -> Reads:
        if e not in self._reads:
            parts = [*map(self.reads, e.args)]
            own = e.args[0].values if e.op is Op.LOAD else ()
            looks = e.op in (Op.ZONE_OF, Op.POSITION, Op.AT) or (e.op in FOLDS and e.args[0].is_zone)
            self._reads[e] = Reads(
                frozenset(own).union(*(part.slots for part in parts)),
                (e.op is Op.SIZE and e.args[0].is_zone) or any(part.sizes for part in parts),
                looks or any(part.cards for part in parts),
            )
        return self._reads[e]

    def survives(self, e: Expr, written: Iterable[int], moves_cards: bool) -> bool:
        reads = self.reads(e)
        return reads.slots.isdisjoint(written) and not (moves_cards and (reads.sizes or reads.cards))

    def reading(self, slots: Iterable[int]) -> Variables:
        found = 0
        for slot in slots:
            found |= self._of_slot[slot]
        return found

    def for_some(self, item: Expr, diagram: Diagram) -> Diagram:
        return self.exists(diagram, self._of_item[item])

    def any_of(self, doubts: Iterable[Diagram]) -> Diagram:
        """At least their union. If that grows large, it says only which viewers are in doubt."""
        union = NEVER
        for doubt in doubts:
            union = self.either(union, doubt)
            if self.size(union) > _LARGEST_UNION:
                union = self.exists(union, ALL_BUT_THE_VIEWER)
        return union

    def holds(self, condition: Expr) -> Diagram:
        return self.may_be(condition, 1)

    def may_be(self, e: Expr, value: int) -> Diagram:
        """Exact for a condition, and for whatever else has `cases`."""
        cases = self.cases(e)
        return ALWAYS if cases is None else cases.get(value, NEVER)

    def sees(self, place: ir.Zone | ir.Slot) -> Expr:
        seats = range(self.program.players)
        if all(ir.seer(place, seat) is b.TRUE for seat in seats):
            return b.TRUE
        return b.or_(*(b.and_(b.equal(self.viewer, b.const(s)), ir.seer(place, s)) for s in seats))

    def sees_zone(self, zone: Expr) -> Expr:
        seen = [self.sees(self.program.zones[number]) for number in zone.values]
        return b.select(b.subtract(zone, b.const(int(zone.low))), seen)

    def hears(self, listener: Expr) -> Expr:
        return b.TRUE if listener is b.NOTHING else b.equal(self.viewer, listener)

    def zone_of(self, card: Expr) -> Expr:
        return b.zone_of(card, len(self.program.zones))

    def cases(self, e: Expr) -> Cases | None:
        if e not in self._cases:
            found = None if e.sizes or e.op is Op.RANGE else self._taken_apart(e)
            if (
                found
                and not e.is_truth
                and self.support(max(found.values(), key=self.size)).bit_count() > _MOST_ASKED
            ):
                found = None
            # To go through the cards of even a small pack costs much, and says little.
            is_card = (
                e.high == self.program.cards - 1 and e.high > self.program.players and e.op is not Op.TABLE
            )
            is_narrow = (e.high - e.low < _MOST_VALUES and not is_card) or e.op is Op.ZONE_OF
            self._cases[e] = found or (self._variable(e) if is_narrow and e.op is not Op.RANGE else None)
        return self._cases[e]

    def _variable(self, e: Expr) -> Cases:
        if e not in self._plain:
            number, reads = len(self._plain), self.reads(e)
            for slot in reads.slots:
                self._of_slot[slot] |= 1 << number
            for item in e.free:
                self._of_item[item] |= 1 << number
                self.of_items |= 1 << number
            if reads.sizes or reads.cards:
                self.of_cards |= 1 << number
            rows = {value: tuple(int(other == value) for other in e.values) for value in e.values}
            self._plain[e] = {value: self.node(number, row) for value, row in rows.items()}
        return self._plain[e]

    def _taken_apart(self, e: Expr) -> Cases | None:
        first = e.args[0] if e.args else e
        match e.op:
            case Op.CONST:
                return {e.data: ALWAYS}
            case Op.TABLE:
                # An impossible position may have an index out of bounds.
                entries = dict(zip(first.values, e.data, strict=True))
                return self._combined(lambda index: entries.get(index, e.data[0]), self.cases(first))
            case Op.NOT:
                return self._combined(operator.not_, self.cases(first))
            case Op.AND | Op.OR:
                return self._folded(min if e.op is Op.AND else max, [*map(self.cases, e.args)])
            case Op.LINEAR:
                scaled = (partial(operator.mul, factor) for factor in e.data[1])
                terms = map(self._combined, scaled, map(self.cases, e.args))
                return self._folded(operator.add, [{e.data[0]: ALWAYS}, *terms])
            case Op.ITE:
                return self._combined(lambda c, x, y: x if c else y, *map(self.cases, e.args))
            case Op.EQ | Op.LE:
                return self._compared(e)
            case Op.ZONE_OF if first.op in (Op.AT, Op.BEST) and first.args[0].is_zone:
                return self.cases(b.ite(b.equal(first, b.NOTHING), b.NOTHING, first.args[0]))
        return None

    def _compared(self, e: Expr) -> Cases | None:
        for card, other in (e.args, e.args[::-1]) if e.op is Op.EQ else ():
            if card.op is Op.AT and other is b.NOTHING:
                pile, place = card.args
                size = b.size(pile, self.program.cards)
                return self.cases(b.or_(b.less(place, b.ZERO), b.at_most(size, place)))
            if card.op is Op.AT and other.low > NONE and other.high < self.program.cards:
                # To be the card at a place in a pile is to be in that pile.
                is_there = self.cases(b.equal(self.zone_of(other), card.args[0]))
                return self._combined(min, self._variable(e), is_there)
        is_few = any(side.is_const and side.data < _MANY for side in e.args)
        sides = (
            self._variable(b.clamp(side, 0, _MANY)) if is_few and side.op is Op.SIZE else self.cases(side)
            for side in e.args
        )
        return self._combined(_COMPARISONS[e.op], *sides)

    def _folded(self, function: Callable[[int, int], int], parts: list[Cases | None]) -> Cases | None:
        found = parts[0]
        for part in parts[1:]:
            found = self._combined(function, found, part)
        return found

    def _combined(self, function: Callable[..., int], *parts: Cases | None) -> Cases | None:
        rows: list[tuple[tuple[int, ...], Diagram]] = [((), ALWAYS)]
        for part in parts:
            if part is None or len(rows) * len(part) > _MOST_VALUES**2:
                return None
            longer = (((*row, v), self.both(own, where)) for row, own in rows for v, where in part.items())
            rows = [(row, where) for row, where in longer if where]
        found: Cases = {}
        for row, where in rows:
            value = int(function(*row))
            found[value] = self.either(found.get(value, NEVER), where)
        is_small = len(found) <= _MOST_VALUES and all(self.size(d) <= _MOST_NODES for d in found.values())
        return found if is_small else None
