"""Writes IR expressions as native code: eagerly, and without branches except for loops over cards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import and_, or_
from typing import assert_never

from cardproof.engine.native.assembly import Function, Operand, Value
from cardproof.engine.native.state import Exit, State
from cardproof.ir import build as b
from cardproof.ir import masks
from cardproof.ir.expr import INFINITY, NONE, Bound, Expr, Op
from cardproof.syntax import limits

# Nested loops that may run longer than this count their work, so that they can be halted.
_UNWATCHED_ROUNDS = 4_096
# A sum of a table with up to this many different entries is a few counts of bits.
_MOST_COUNTS = 8
_SMALL = 1 << 32


class ExpressionWriter:
    """For one node: it remembers each value, so it must not outlive a change to the state."""

    def __init__(self, state: State, f: Function) -> None:
        self.state, self.f = state, f
        self._known: dict[Expr, Value] = {}
        self._items: frozenset[Expr] = frozenset()
        self._rounds: Bound = 1

    def copy(self) -> "ExpressionWriter":
        """For a node that is reached only from here, with the state unchanged."""
        twin = ExpressionWriter(self.state, self.f)
        twin._known = dict(self._known)
        return twin

    def in_state(self, state: State) -> "ExpressionWriter":
        """For another position, inside the same loops."""
        other = ExpressionWriter(state, self.f)
        other._known = {item: self._known[item] for item in self._items}
        other._items, other._rounds = self._items, self._rounds
        return other

    def apart(self, name: str, write: Callable[["ExpressionWriter"], None]) -> None:
        """Writes a large piece of work as a function of its own: LLVM is slow on long ones."""
        helper = self.state.helper(name, [], lambda f: write(ExpressionWriter(self.state, f)))
        stop = self.f.call(helper)
        self.f.give_if(stop, stop)

    def value(self, e: Expr) -> Value:
        if e.is_const:
            return self.f.resize(e.data, 1 if e.is_truth else 64)
        if e not in self._known:
            self._known[e] = self._write(e)
        return self._known[e]

    def word(self, e: Expr) -> Value:
        return self.f.resize(e.data if e.is_const else self.value(e))

    def truth(self, e: Expr) -> Value:
        return self.value(e).truth

    @contextmanager
    def only_if(self, condition: Expr) -> Iterator[None]:
        with self.only_when(self.truth(condition)):
            yield

    @contextmanager
    def only_when(self, condition: Value) -> Iterator[None]:
        """What is worked out inside is not at hand afterwards."""
        outer, self._known = self._known, dict(self._known)
        with self.f.when(condition):
            yield
        self._known = outer

    def within(self, e: Expr, low: Bound, high: Bound) -> Operand:
        """Every index and stored value comes through here, so no ruleset can reach outside its memory."""
        low, high = int(max(low, -limits.LARGEST_NUMBER)), int(min(high, limits.LARGEST_NUMBER))
        if e.is_const and low <= e.data <= high:
            return int(e.data)
        value = self.word(e)
        if e.low < low or e.high > high:
            self.hand_back_if((value < low) | (value > high))
        return value

    def hand_back_if(self, condition: Value) -> None:
        self.f.give_if(condition, Exit.HANDED_BACK)

    def zone(self, e: Expr) -> Operand:
        return self.within(e, 0, self.state.zones - 1)

    def shapes(self, zone: Expr) -> set[bool]:
        """For the zones that this may be, whether they are piles."""
        zones = self.state.program.zones
        numbers = zone.data if zone.op is Op.TABLE else zone.values
        return {zones[number].ordered for number in numbers if 0 <= number < len(zones)}

    def pile(self, e: Expr) -> Operand:
        zone = self.zone(e)
        if self.shapes(e) != {True}:
            self.hand_back_if(~self.state.is_pile(self.f, self.f.resize(zone)))
        return zone

    def cards_of(self, source: Expr) -> Value:
        if source is b.WHOLE_DECK:
            return self._mask(self.state.everything)
        return self.f.get(self.state.masks, self.zone(source))

    def _mask(self, bits: int) -> Value:
        return self.f.resize(bits, self.state.mask_bits)

    def _write(self, e: Expr) -> Value:
        f, state, args = self.f, self.state, e.args
        match e.op:
            case Op.LOAD:
                return f.get(state.slots, self.within(args[0], 0, state.slots.count - 1))
            case Op.LINEAR:
                return self._linear(e)
            case Op.MUL:
                return self._arithmetic("mul", self.word(args[0]), self.word(args[1]), _is_unbounded(e))
            case Op.DIV | Op.MOD:
                return self._divide(e)
            case Op.EQ:
                return self._equal(*args)
            case Op.LE:
                return self.word(args[0]) <= self.word(args[1])
            case Op.NOT:
                return ~self.truth(args[0])
            case Op.AND | Op.OR:
                return reduce(and_ if e.op is Op.AND else or_, map(self.truth, args))
            case Op.ITE:
                return f.select(*map(self.value, args))
            case Op.TABLE:
                return self._entry(e.data, args[0])
            case Op.SIZE:
                return f.count_bits(self.cards_of(args[0]))
            case Op.ZONE_OF:
                return state.zone_of(f, self.within(args[0], NONE, state.cards - 1))
            case Op.POSITION:
                return state.position(f, self.within(args[0], NONE, state.cards - 1))
            case Op.AT:
                return state.card_at(f, self.pile(args[0]), self.word(args[1]))
            case Op.SUM:
                return self._sum(e)
            case Op.BEST:
                return self._best(e.data[0], args[0], args[1], args[2:])
            case Op.GROUP | Op.UNION | Op.HAS | Op.WORD | Op.STORED | Op.SUBSETS:
                raise NotImplementedError(e.op)
            case Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
                raise NotImplementedError(e.op)
            case Op.CONST | Op.BOUND | Op.RANGE | Op.UNKNOWN:
                raise AssertionError(f"{e.op} is never worked out by itself")
            case _:
                assert_never(e.op)

    # ---- Numbers

    def _arithmetic(self, name: str, x: Operand, y: Operand, may_overflow: bool) -> Value:
        """Without `may_overflow` the end result is known to fit, so wrapping on the way does no harm."""
        if not may_overflow:
            return self.f.binary(name, self.f.resize(x), y)
        result, has_overflowed = self.f.checked(name, x, y)
        self.hand_back_if(has_overflowed)
        return result

    def _linear(self, e: Expr) -> Value:
        constant, factors = e.data
        # A slot holds half of what a word can, which leaves room for a little more.
        is_safe = factors in ((1,), (-1,)) and e.args[0].op is Op.LOAD and abs(constant) < _SMALL
        may_overflow = _is_unbounded(e) and not is_safe
        terms = [
            self.word(term) if factor == 1 else self._arithmetic("mul", self.word(term), factor, may_overflow)
            for factor, term in zip(factors, e.args, strict=True)
        ]
        if constant:
            terms.append(self.f.resize(constant))
        return reduce(lambda x, y: self._arithmetic("add", x, y, may_overflow), terms)

    def _divide(self, e: Expr) -> Value:
        f, (top, bottom) = self.f, e.args
        x, y = self.word(top), self.word(bottom)
        if top.low >= 0 and bottom.low > 0:
            return f.binary("udiv" if e.op is Op.DIV else "urem", x, y)
        if bottom.low <= 0:
            # The processor traps on the least number over -1, as it does on anything over 0.
            self.hand_back_if(x.equals(-(1 << 63)))
            x, y = f.select(y.equals(0), 0, x), f.select(y.equals(0), 1, y)
        rest = f.binary("srem", x, y)
        rounded_up = rest.truth & ((rest ^ y) < 0)
        return f.binary("sdiv", x, y) - rounded_up if e.op is Op.DIV else rest + f.select(rounded_up, y, 0)

    def _equal(self, x: Expr, y: Expr) -> Value:
        for own, other in ((x, y), (y, x)):
            if own.op is Op.ZONE_OF and own.args[0].low >= 0 <= other.low and other.high < self.state.zones:
                card = self.within(own.args[0], 0, self.state.cards - 1)
                return (self.cards_of(other) & self.state.bit(self.f, card)).truth
        return self.value(x).equals(self.value(y))

    def _entry(self, entries: tuple[int, ...], index: Expr) -> Value:
        first = int(index.low)
        if (
            entries == tuple(range(entries[0], entries[0] + len(entries)))
            and abs(entries[0] - first) < _SMALL
        ):
            return self.word(index) + (entries[0] - first)
        return self.f.get(self.state.module.table(entries), self.word(index) - first)

    # ---- Loops

    @contextmanager
    def each(self, item: Expr, source: Expr | Value, used: Iterable[Expr]) -> Iterator[Value]:
        """Goes through a range or a mask. What `used` needs that does not depend on the item comes first."""
        f = self.f
        self.hoist(used, item)
        if isinstance(source, Value):
            most: Bound = self.state.cards
            count, first, loop = f.count_bits(source), None, f.each_bit(source)
        else:
            most = min(source.high - source.low + 1, limits.MOVES_ON_OFFER)
            first = self.word(source.args[0])
            span = self._arithmetic("sub", self.word(source.args[1]), first, True)
            self.hand_back_if(span >= limits.MOVES_ON_OFFER)
            count = f.extreme("max", span + 1, 0)
            loop = f.each_below(count)
        outer = self._known, self._items, self._rounds
        self._rounds *= most
        if self._rounds > _UNWATCHED_ROUNDS:
            self.state.spend(f, count)
        with loop as index:
            value = index if first is None else first + index
            self._known = {e: known for e, known in self._known.items() if item not in e.free} | {item: value}
            self._items |= {item}
            yield value
        self._known, self._items, self._rounds = outer

    def hoist(self, used: Iterable[Expr], item: Expr | None = None) -> None:
        """Works out the parts that need no more than the loops under way, and not the `item`."""
        pending, seen, items = list(used), set(), self._items - {item}
        while pending:
            e = pending.pop()
            if e not in seen:
                seen.add(e)
                if e.free <= items and e.op is not Op.RANGE:
                    self.value(e)
                else:
                    pending += e.args

    def _sum(self, e: Expr) -> Value:
        f, item, (source, body) = self.f, e.data[0], e.args
        items = source if source.op is Op.RANGE else self.cards_of(source)
        if isinstance(items, Value):
            if body.is_truth:
                return f.count_bits(self.among(items, item, body))
            amounts: set[int] = (
                set(body.data) - {0} if body.op is Op.TABLE and body.args[0] is item else set()
            )
            if 0 < len(amounts) <= _MOST_COUNTS and not _is_unbounded(e):
                groups = {x: sum(1 << c for c, y in enumerate(body.data) if x == y) for x in sorted(amounts)}
                terms: list[Value] = [f.count_bits(items & mask) * x for x, mask in groups.items()]
                return reduce(Value.__add__, terms)
        total = f.variable(0)
        with self.each(item, items, [body]):
            f.set(total, self._arithmetic("add", f.get(total), self.word(body), _is_unbounded(e)))
        return f.get(total)

    def _best(self, item: Expr, zone: Expr, condition: Expr, keys: tuple[Expr, ...]) -> Value:
        f, cards = self.f, self.among(self.cards_of(zone), item, condition)
        if not keys:
            return f.select(cards, f.lowest_bit(cards), NONE)
        result, highest = f.variable(NONE), [f.variable(0) for _ in keys]
        with self.each(item, cards, keys) as card:
            pairs = [(self.word(key), f.get(kept)) for key, kept in zip(keys, highest, strict=True)]
            is_higher = f.resize(0, 1)
            for new, old in reversed(pairs):
                is_higher = (new > old) | (new.equals(old) & is_higher)
            is_higher |= f.get(result) < 0
            for place, (new, old) in zip([result, *highest], [(card, f.get(result)), *pairs], strict=True):
                f.set(place, f.select(is_higher, new, old))
        return f.get(result)

    # ---- Sets of cards

    def among(self, cards: Value, item: Expr, condition: Expr) -> Value:
        """The mask of those `cards` that meet the condition."""
        if condition is b.TRUE:
            return cards
        return self._narrow(cards, masks.plan_mask(item, condition, self.state.cards))

    def _narrow(self, cards: Value, plan: masks.Mask) -> Value:
        """Each part looks only at the cards still in doubt, which keeps card-by-card tests few."""
        f = self.f
        match plan:
            case masks.Fixed() | masks.InZone() | masks.Lookup():
                return cards & self._direct(plan)
            case masks.Either() | masks.Combined() if _is_direct(plan):
                return cards & self._direct(plan)
            case masks.Either():
                chosen = self._all_if(plan.condition)
                return self._narrow(cards & chosen, plan.then) | self._narrow(cards & ~chosen, plan.otherwise)
            case masks.Combined("not", (part,)):
                return cards ^ self._narrow(cards, part)
            case masks.Combined():
                parts = sorted(plan.parts, key=_is_direct, reverse=True)
                if plan.operator == "and":
                    return reduce(self._narrow, parts, cards)
                return cards ^ reduce(lambda left, part: left ^ self._narrow(left, part), parts, cards)
            case masks.EachCard() if rivals := self._rivals(plan):
                (zone, body), other = plan.condition.args[0].args, plan.condition.args[0].data[0]
                left = f.variable(cards, cards.bits)
                with self.each(other, self.cards_of(zone), [body]):
                    f.set(left, f.get(left) & ~self._direct(rivals))
                return f.get(left)
            case masks.EachCard():
                found = f.variable(0, cards.bits)
                with self.each(plan.item, cards, [plan.condition]) as card:
                    f.set(found, f.get(found) | f.resize(self.truth(plan.condition), cards.bits) << card)
                return f.get(found)
            case _:
                assert_never(plan)

    def _rivals(self, plan: masks.EachCard) -> masks.Mask | None:
        """For "no card of that zone is related to this one": the cards that one card there rules out.

        Going through that zone instead needs one loop where there would be two.
        """
        test = plan.condition
        if test.op is not Op.LE or test.args[1] is not b.ZERO or test.args[0].op is not Op.SUM:
            return None
        zone, body = test.args[0].args
        if zone.op is Op.RANGE or plan.item in zone.free or not body.is_truth:
            return None
        rivals = masks.plan_mask(plan.item, body, self.state.cards)
        return rivals if _is_direct(rivals) else None

    def _direct(self, plan: masks.Mask) -> Value:
        """Bits beyond the pack mean nothing."""
        f = self.f
        match plan:
            case masks.Fixed():
                return self._mask(-1 if plan.mask == self.state.everything else plan.mask)
            case masks.InZone():
                return self.cards_of(plan.zone)
            case masks.Lookup():
                index, last = self.word(plan.index), plan.first + len(plan.masks) - 1
                if plan.index.low < plan.first or plan.index.high > last:
                    index = f.extreme("min", f.extreme("max", index, plan.first), last)
                return f.get(self.state.module.table(plan.masks, self.state.mask_bits), index - plan.first)
            case masks.Either():
                return f.select(
                    self.truth(plan.condition), self._direct(plan.then), self._direct(plan.otherwise)
                )
            case masks.Combined("not", (part,)):
                return ~self._direct(part)
            case masks.Combined():
                return reduce(and_ if plan.operator == "and" else or_, map(self._direct, plan.parts))
            case masks.EachCard():
                raise AssertionError("this mask takes a loop")
            case _:
                assert_never(plan)

    def _all_if(self, condition: Expr) -> Value:
        return self.f.resize(self.truth(condition), self.state.mask_bits, is_signed=True)


def _is_direct(plan: masks.Mask) -> bool:
    """Whether it needs no loop over cards."""
    if isinstance(plan, masks.Either):
        return _is_direct(plan.then) and _is_direct(plan.otherwise)
    if isinstance(plan, masks.Combined):
        return all(map(_is_direct, plan.parts))
    return not isinstance(plan, masks.EachCard)


def _is_unbounded(e: Expr) -> bool:
    return e.low == -INFINITY or e.high == INFINITY
