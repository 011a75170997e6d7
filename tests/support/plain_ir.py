"""The IR's own definition, read in the plainest way. A group is a tuple of its cards, lowest first."""

from itertools import combinations

from cardproof.ir.expr import DECK, NONE, WORD_BITS, Op
from support.reference_lists import every_split


class Plain:
    """For one position of the machine."""

    def __init__(self, machine):
        self.machine, self.known = machine, {}

    def items(self, source, bound):
        if source.op is Op.RANGE:
            return range(self.value(source.args[0], bound), self.value(source.args[1], bound) + 1)
        if source.op is Op.SUBSETS:
            cards, least, most = (self.value(arg, bound) for arg in source.args)
            sizes = range(max(least, 0), min(most, len(cards)) + 1)
            return [group for size in sizes for group in combinations(cards, size)]
        found = self.value(source, bound)
        if source.sizes:
            return found
        return [c for c in range(self.machine.program.cards) if found in (DECK, self.machine.zone_of[c])]

    def value(self, e, bound):
        key = e, *map(bound.get, e.free)
        if key not in self.known:
            found = _MEANINGS[e.op](_Operation(self, e, bound))
            self.known[key] = found if e.sizes else int(found)
        return self.known[key]

    def candidates(self, offer):
        found = [{}]
        for binder in offer.binders:
            found = [bound | {binder.item: x} for bound in found for x in self.items(binder.source, bound)]
        return [bound for bound in found if self.value(offer.condition, bound)]

    def moves(self, advised):
        offers = self.machine.choice.offers
        kept = [self.candidates(offer) for offer in offers]
        lines = [(index, duty, False) for index, offer in enumerate(offers) for duty in offer.duties]
        lines += [(index, tip, True) for index, offer in enumerate(offers) for tip in offer.advice if advised]
        for index, line, is_advice in lines:
            left = [bound for bound in kept[index] if self.value(line.condition, bound)]
            if left or (not line.if_able and (not is_advice or any(kept[:index] + kept[index + 1 :]))):
                kept[index] = left
        moves = (
            (index, tuple(self.value(argument.value, bound) for argument in offer.arguments))
            for index, offer in enumerate(offers)
            for bound in kept[index]
        )
        return list(dict.fromkeys(map(self.machine.write, moves)))


class _Operation:
    """An expression, whose arguments are worked out as they are asked for."""

    def __init__(self, plain, e, bound):
        self.plain, self.machine, self.e, self.data, self.bound = plain, plain.machine, e, e.data, bound

    def __getitem__(self, index):
        return self.plain.value(self.e.args[index], self.bound)

    def items(self):
        return self.plain.items(self.e.args[0], self.bound)

    def inside(self, body, item):
        return self.plain.value(body, self.bound | {self.data[0]: item})

    def terms(self):
        return [self.inside(self.e.args[1], item) for item in self.items()]

    def keys(self):
        """Of each item that meets the condition."""
        _, condition, *keys = self.e.args
        fitting = (item for item in self.items() if self.inside(condition, item))
        return {item: [self.inside(key, item) for key in keys] for item in fitting}


def _group(cards):
    return tuple(sorted(set(cards) - {NONE}))


def _best(o, default):
    keys = o.keys()
    return max(keys, key=keys.get, default=default)


def _split(o):
    worths = {group: worth for group, (worth,) in o.keys().items() if group}
    ways = every_split(_group(card for group in worths for card in group), worths)
    return max(ways, key=lambda way: sum(map(worths.get, way)))


def _stored(o):
    return tuple(card for card in range(o.data[0]) if o[card // WORD_BITS] >> card % WORD_BITS & 1)


_MEANINGS = {
    Op.CONST: lambda o: o.data,
    Op.BOUND: lambda o: o.bound[o.e],
    Op.LOAD: lambda o: o.machine.values[o[0]],
    Op.LINEAR: lambda o: o.data[0] + sum(k * o[i] for i, k in enumerate(o.data[1])),
    Op.MUL: lambda o: o[0] * o[1],
    Op.DIV: lambda o: o[1] and o[0] // o[1],
    Op.MOD: lambda o: o[1] and o[0] % o[1],
    Op.EQ: lambda o: o[0] == o[1],
    Op.LE: lambda o: o[0] <= o[1],
    Op.NOT: lambda o: not o[0],
    Op.AND: all,
    Op.OR: any,
    Op.ITE: lambda o: o[1] if o[0] else o[2],
    Op.TABLE: lambda o: o.data[o[0] - int(o.e.args[0].low)],
    Op.SIZE: lambda o: len(o.items()),
    Op.ZONE_OF: lambda o: o.machine.zone_of[o[0]],
    Op.POSITION: lambda o: (o.machine.piles[o.machine.zone_of[o[0]]] or [o[0]]).index(o[0]),
    Op.AT: lambda o: dict(enumerate(o.machine.piles[o[0]])).get(o[1], NONE),
    Op.GROUP: _group,
    Op.UNION: lambda o: _group(card for group in o for card in group),
    Op.HAS: lambda o: o[1] in o[0],
    Op.WORD: lambda o: sum(1 << card % WORD_BITS for card in o[0] if card // WORD_BITS == o.data[0]),
    Op.STORED: _stored,
    Op.SUM: lambda o: sum(o.terms()),
    Op.BEST: lambda o: _best(o, NONE),
    Op.SELECT: lambda o: _group(o.keys()),
    Op.GATHER: lambda o: _group(card for group in o.terms() for card in group),
    Op.BEST_GROUP: lambda o: _best(o, ()),
    Op.SPLIT: _split,
}
