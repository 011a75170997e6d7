"""Whatever `build` simplifies has the value, and keeps to the bounds, of the expression as written."""

import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from cardproof.ir import build as b
from cardproof.ir.expr import DECK, INFINITY, NONE, Op
from support.command import LONG

CARDS = 4
SLOT_BOUNDS = [(0, 1), (0, 1), (-1, 3), (2, 5), (-4, -1), (0, INFINITY), (-INFINITY, INFINITY)]
ARITHMETIC = {
    b.add: operator.add,
    b.subtract: operator.sub,
    b.multiply: operator.mul,
    b.divide: lambda x, y: x // y if y else 0,
    b.modulo: lambda x, y: x % y if y else 0,
    b.larger: max,
    b.smaller: min,
}
COMPARISONS = {b.equal: operator.eq, b.at_most: operator.le, b.less: operator.lt}
CONNECTIVES = {b.and_: min, b.or_: max, b.implies: operator.le}


class World:
    """A value for each slot, and one of two zones for each card."""

    def __init__(self, chance):
        self.slots = [chance.randint(max(low, -9), min(high, 9)) for low, high in SLOT_BOUNDS]
        self.zones = [chance.randrange(2) for _ in range(CARDS)]

    def cards(self, zone):
        return [card for card in range(CARDS) if zone in (DECK, self.zones[card])]

    def evaluate(self, e, items):
        value = self._evaluate(e, items)
        assert e.low <= value <= e.high, e
        return value

    def _evaluate(self, e, items):
        if e.op in (Op.SUM, Op.BEST):
            source, *bodies = e.args
            if source.op is Op.RANGE:
                each = range(self.evaluate(source.args[0], items), self.evaluate(source.args[1], items) + 1)
            else:
                each = self.cards(self.evaluate(source, items))
            rows = {x: [self.evaluate(body, {**items, e.data[0]: x}) for body in bodies] for x in each}
            if e.op is Op.SUM:
                return sum(row[0] for row in rows.values())
            return max((x for x in rows if rows[x][0]), key=rows.get, default=NONE)
        xs = [self.evaluate(arg, items) for arg in e.args]
        return {
            Op.CONST: lambda: e.data,
            Op.LOAD: lambda: self.slots[xs[0]],
            Op.BOUND: lambda: items[e],
            Op.LINEAR: lambda: e.data[0] + sum(map(operator.mul, e.data[1], xs)),
            Op.MUL: lambda: xs[0] * xs[1],
            Op.DIV: lambda: ARITHMETIC[b.divide](*xs),
            Op.MOD: lambda: ARITHMETIC[b.modulo](*xs),
            Op.EQ: lambda: xs[0] == xs[1],
            Op.LE: lambda: xs[0] <= xs[1],
            Op.NOT: lambda: not xs[0],
            Op.AND: lambda: all(xs),
            Op.OR: lambda: any(xs),
            Op.ITE: lambda: xs[1] if xs[0] else xs[2],
            Op.TABLE: lambda: e.data[xs[0] - e.args[0].low],
            Op.SIZE: lambda: len(self.cards(xs[0])),
        }[e.op]()


class Writer:
    """Makes random pairs: an expression, and a plain function of the world and the open items."""

    def __init__(self, chance):
        self.chance, self.binders = chance, 0

    def number(self, depth, items):
        forms = [self.leaf, self.table, self.arithmetic, self.choice, self.select, self.clamp, self.fold]
        return (
            self.chance.choice([*forms, self.truth])(depth - 1, items) if depth > 0 else self.leaf(0, items)
        )

    def truth(self, depth, items):
        match self.chance.randrange(5) if depth > 0 else 0:
            case 0:
                return self.table(depth, items, range(2))
            case 1:
                return self.joined(COMPARISONS, self.number, depth, items)
            case 2:
                return self.joined(CONNECTIVES, self.truth, depth, items)
            case 3:
                return self.choice(depth - 1, items, self.truth)
        e, f = self.truth(depth - 1, items)
        return b.not_(e), lambda *at: not f(*at)

    def leaf(self, _depth, items):
        n = self.chance.randrange(-4, len(SLOT_BOUNDS))
        if items and self.chance.random() < 0.5:
            item = self.chance.choice(items)
            return item, lambda _, values: values[item]
        if n < 0:
            value = self.chance.randint(-3, 3)
            return b.const(value), lambda *_: value
        return b.load(b.const(n), *SLOT_BOUNDS[n]), lambda world, _: world.slots[n]

    def table(self, depth, items, outcomes=range(-2, 4)):
        e, f = self.number(min(depth, 1), items)
        if e.high - e.low > 50:
            return b.less(b.ZERO, e), lambda *at: f(*at) > 0
        entries = {value: self.chance.choice(outcomes) for value in e.values}
        return b.mapped(entries.get, e), lambda *at: entries[f(*at)]

    def joined(self, operations, make, depth, items):
        build, naive = self.chance.choice(list(operations.items()))
        (x, f), (y, g) = make(depth - 1, items), make(depth - 1, items)
        return build(x, y), lambda *at: naive(f(*at), g(*at))

    def arithmetic(self, depth, items):
        return self.joined(ARITHMETIC, self.number, depth + 1, items)

    def choice(self, depth, items, make=None):
        (c, test), (x, f), (y, g) = (
            self.truth(depth, items),
            *((make or self.number)(depth, items) for _ in "xy"),
        )
        return b.ite(c, x, y), lambda *at: f(*at) if test(*at) else g(*at)

    def select(self, depth, items):
        (index, place), *options = (self.number(depth, items) for _ in range(4))
        return b.select(index, [e for e, _ in options]), lambda *at: options[min(max(place(*at), 0), 2)][1](
            *at
        )

    def clamp(self, depth, items):
        e, f = self.number(depth, items)
        return b.clamp(e, -1, 2), lambda *at: min(max(f(*at), -1), 2)

    def fold(self, depth, items):
        self.binders -= 1
        if is_range := self.chance.random() < 0.3:
            (low, first), (high, last) = self.leaf(0, items), self.clamp(0, items)
            source = b.number_range(low, high)
            item = b.bound(self.binders, source.low, source.high)
        else:
            source, zone = self.chance.choice(
                [self.table(0, items, range(2)), (b.WHOLE_DECK, lambda *_: DECK)]
            )
            item = b.bound(self.binders, 0, CARDS - 1)
        (c, test), (e, f) = self.truth(depth, [*items, item]), self.number(depth, [*items, item])

        def rows(world, values):
            at = world, values
            each = range(first(*at), last(*at) + 1) if is_range else world.cards(zone(*at))
            return {x: f(world, {**values, item: x}) for x in each if test(world, {**values, item: x})}

        match self.chance.randrange(2 if is_range else 3):
            case 0:
                return b.total(source, item, b.ite(c, e, b.ZERO), CARDS), lambda *at: sum(rows(*at).values())
            case 1:
                return b.exists(source, item, c, CARDS), lambda *at: bool(rows(*at))
        best = b.best(source, item, c, [e], CARDS)
        return best, lambda *at: max(found := rows(*at), key=found.get, default=NONE)


@settings(max_examples=30_000 if LONG else 600)
@given(st.randoms(use_true_random=True))
def test_simplifying_keeps_values_and_bounds(chance):
    built, naive = Writer(chance).number(4, [])
    for world in (World(chance) for _ in range(6)):
        assert world.evaluate(built, {}) == naive(world, {})
