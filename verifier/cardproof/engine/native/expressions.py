"""Writes IR expressions as native code: eagerly and without branches, but for loops and costly work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from operator import and_, or_
from typing import assert_never

from cardproof.engine.native import calls, card_folds, group_folds
from cardproof.engine.native.assembly import WORD, Function, Operand, Value
from cardproof.engine.native.selections import selected
from cardproof.engine.native.state import Exit, State
from cardproof.engine.native.subsets import Groups
from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, NONE, WORD_BITS, Bound, Expr, Op, sizes_of, subexpressions
from cardproof.syntax import limits

# Nested loops that may run longer than this count their work, so that they can be halted.
_UNWATCHED_ROUNDS = 4_096
# Fewer operations than this are quicker done than skipped by a branch that is hard to predict.
_WORTH_A_BRANCH = 30
_SMALL = 1 << 32


class ExpressionWriter:
    """For one node: it remembers each value, so it must not outlive a change to the state."""

    def __init__(self, state: State, f: Function) -> None:
        self.state, self.f = state, f
        self._known: dict[Expr, Value] = {}
        self._items: frozenset[Expr] = frozenset()
        self._rounds: Bound = 1
        self._put_off: set[Expr] = set()
        self._is_guarded = False

    def copy(self) -> "ExpressionWriter":
        """For a node that is reached only from here, with the state unchanged."""
        twin = ExpressionWriter(self.state, self.f)
        twin._known = dict(self._known)
        return twin

    def in_state(self, state: State, outer: "ExpressionWriter | None" = None) -> "ExpressionWriter":
        """For another position, inside the same loops. `outer` was made for it further out in them."""
        other = ExpressionWriter(state, self.f)
        other._known = (outer._known if outer else {}) | {item: self._known[item] for item in self._items}
        other._items, other._rounds = self._items, self._rounds
        return other

    def apart(self, name: str, write: Callable[["ExpressionWriter"], None]) -> None:
        """Writes a large piece of work as a function of its own: LLVM is slow on long ones."""
        helper = self.state.helper(name, [], lambda f: write(ExpressionWriter(self.state, f)))
        stop = self.f.call(helper)
        self.f.give_if(stop, stop)

    def called(self, f: Function, given: dict[Expr, Value]) -> "ExpressionWriter":
        """For another function, whose parameters are `given`."""
        other = ExpressionWriter(self.state, f)
        other._known, other._items = dict(given), frozenset(e for e in given if e.op is Op.BOUND)
        return other

    def value(self, e: Expr) -> Value:
        if e.is_const:
            return self.f.resize(e.data, 1 if e.is_truth else 64)
        return self.once(e, partial(self._write, e))

    def once(self, e: Expr, write: Callable[[], Value]) -> Value:
        """What `write` gives is at hand for as long as the value of `e` would be."""
        if e not in self._known:
            self._known[e] = write()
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
        if zone.is_group:
            return set()
        zones = self.state.program.zones
        numbers = zone.data if zone.op is Op.TABLE else zone.values
        return {zones[number].ordered for number in numbers if 0 <= number < len(zones)}

    def pile(self, e: Expr) -> Operand:
        zone = self.zone(e)
        if self.shapes(e) != {True}:
            self.hand_back_if(~self.state.is_pile(self.f, self.f.resize(zone)))
        return zone

    def cards_of(self, source: Expr) -> Value:
        """Of a zone, of the deck or of a group."""
        if source.is_group:
            return self.value(source)
        if source is b.WHOLE_DECK:
            return self.mask(self.state.everything)
        return self.f.get(self.state.masks, self.zone(source))

    def mask(self, bits: int) -> Value:
        return self.f.resize(bits, self.state.mask_bits)

    def _write(self, e: Expr) -> Value:
        f, state, args = self.f, self.state, e.args
        match e.op:
            case Op.SUM | Op.GATHER | Op.BEST_GROUP | Op.SPLIT if calls.is_called(e):
                return calls.call(self, e)
            case Op.SUM if calls.is_looked_up(self, e):
                return calls.call(self, e)
            case Op.SUM | Op.GATHER | Op.BEST_GROUP if args[0].op is Op.SPLIT:
                return group_folds.fold_groups(self, e)
            case Op.AND | Op.OR if any(map(self._is_costly, args)):
                return self._connect_lazily(e)
            case Op.AND if guard := self._size_guard(e):
                return self._guarded(guard, b.and_(*(part for part in args if part is not guard)))
            case Op.ITE if any(map(self._is_costly, args[1:])):
                return self._choose_lazily(e)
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
                return card_folds.total(self, e)
            case Op.BEST:
                return card_folds.best(self, e.data[0], args[0], args[1], args[2:])
            case Op.GROUP:
                return reduce(or_, map(self._bit, args), self.mask(0))
            case Op.UNION:
                return reduce(or_, map(self.value, args))
            case Op.HAS:
                return (self.value(args[0]) & self._bit(args[1])).truth
            case Op.WORD:
                return f.resize(self.value(args[0]) >> e.data[0] * WORD_BITS) & (1 << WORD_BITS) - 1
            case Op.STORED:
                return self._stored(e)
            case Op.SELECT:
                return selected(self, args[0], e.data[0], args[1])
            case Op.GATHER:
                return card_folds.gathered(self, e.data[0], *args)
            case Op.CONST | Op.BOUND | Op.RANGE | Op.SUBSETS | Op.SPLIT | Op.BEST_GROUP | Op.UNKNOWN:
                raise AssertionError(f"{e.op} is never worked out by itself")
            case _:
                assert_never(e.op)

    # ---- Work that is done only if it is needed

    def _is_costly(self, e: Expr) -> bool:
        """Whether groups are still to be gone through for it."""
        if not e.height:
            return False
        unknown = subexpressions([e], is_leaf=lambda inner: inner in self._known or not inner.height)
        return any(calls.is_called(inner) and inner not in self._known for inner in unknown)

    def _size_guard(self, e: Expr) -> Expr | None:
        """A test that a zone has enough cards, where the rest of the condition is much work."""
        first, *rest = e.args
        test = first.args[0] if first.op is Op.NOT else first
        if self._is_guarded or test.op is not Op.LE or not any(arg.op is Op.SIZE for arg in test.args):
            return None
        unknown = {e for e in subexpressions(rest, is_leaf=self._known.__contains__) if e not in self._known}
        # What was written under another guard must be written again, and the code may at most double.
        fresh = unknown - self._put_off
        if len(fresh) < max(_WORTH_A_BRANCH, len(unknown) // 2):
            return None
        self._put_off |= fresh
        return first

    def _guarded(self, guard: Expr, condition: Expr) -> Value:
        result = self.f.variable(0)
        with self.only_if(guard):
            self._is_guarded = True
            self.f.set(result, self.truth(condition))
            self._is_guarded = False
        return self.f.get(result).truth

    def _connect_lazily(self, e: Expr) -> Value:
        f, is_and = self.f, e.op is Op.AND
        costly = [part for part in e.args if self._is_costly(part)]
        first, *others = [part for part in e.args if part not in costly] + costly
        result = f.variable(self.truth(first))
        for part in others:
            so_far = f.get(result).truth
            if part in costly:
                with self.only_when(so_far if is_and else ~so_far):
                    f.set(result, self.truth(part))
            else:
                f.set(result, so_far & self.truth(part) if is_and else so_far | self.truth(part))
        return f.get(result).truth

    def _choose_lazily(self, e: Expr) -> Value:
        f, holds = self.f, self.truth(e.args[0])
        result = f.variable(0, self.state.mask_bits if e.is_group else WORD)
        for condition, case in zip((holds, ~holds), e.args[1:], strict=True):
            with self.only_when(condition):
                f.set(result, self.value(case))
        return f.get(result)

    # ---- Numbers

    def add(self, total: Expr, x: Value, y: Value) -> Value:
        """A step on the way to that sum."""
        return self._arithmetic("add", x, y, _is_unbounded(total))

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

    def numbers(self, source: Expr) -> tuple[Value, Value]:
        """The first number of a range, and how many it has."""
        first = self.word(source.args[0])
        span = self._arithmetic("sub", self.word(source.args[1]), first, True)
        self.hand_back_if(span >= limits.RANGE_NUMBERS)
        return first, self.f.extreme("max", span + 1, 0)

    @contextmanager
    def each(
        self, item: Expr, source: Expr | Value, used: Iterable[Expr], most: Bound = INFINITY
    ) -> Iterator[Value]:
        """Goes through a range, or a mask of at `most` cards.

        What `used` needs that does not depend on the item comes first.
        """
        f = self.f
        self.hoist(used, item)
        if isinstance(source, Value):
            most = min(most, self.state.cards)
            count, first, loop = f.count_bits(source), None, f.each_bit(source)
        else:
            most = min(source.high - source.low + 1, limits.RANGE_NUMBERS)
            first, count = self.numbers(source)
            loop = f.each_below(count)
        rounds = self._rounds * most
        if rounds > _UNWATCHED_ROUNDS:
            self.state.spend(f, count)
        with loop as index, self.binding(item, index if first is None else first + index, rounds):
            yield self._known[item]

    @contextmanager
    def each_of(self, item: Expr, groups: Groups, used: Iterable[Expr]) -> Iterator[Value]:
        self.hoist(used, item)
        self.state.spend(self.f, groups)
        with groups.each() as group, self.binding(item, group):
            yield group

    @contextmanager
    def binding(self, item: Expr, value: Value, rounds: Bound = 1) -> Iterator[None]:
        """`rounds` is how often this may be reached without the work being counted."""
        outer = self._known, self._items, self._rounds
        self._known = {e: known for e, known in self._known.items() if item not in e.free} | {item: value}
        self._items, self._rounds = self._items | {item}, rounds
        yield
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
                elif e not in self._known:
                    pending += [calls.subject(e)] if calls.is_called(e) else e.args

    def most_cards(self, source: Expr) -> int:
        return sizes_of(source, self.state.cards)[1]

    def _stored(self, e: Expr) -> Value:
        words = (self.f.resize(self.word(word), self.state.mask_bits) for word in e.args)
        group: Value = reduce(or_, (word << number * WORD_BITS for number, word in enumerate(words)))
        # A bot's guess has no cards in a group that it cannot see, whatever the bounds say.
        if fewest := sizes_of(e, self.state.cards)[0]:
            self.hand_back_if(self.f.count_bits(group) < fewest)
        return group

    def _bit(self, card: Expr) -> Value:
        f, number = self.f, self.f.resize(self.within(card, NONE, self.state.cards - 1))
        if card.low >= 0:
            return self.state.bit(f, number)
        return f.resize(number >= 0, self.state.mask_bits) << f.extreme("max", number, 0)


def _is_unbounded(e: Expr) -> bool:
    return e.low == -INFINITY or e.high == INFINITY
