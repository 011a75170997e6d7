"""Constructors of IR expressions. They fold constants and tables, and work out bounds."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import assert_never

from cardproof.ir.expr import (
    DECK,
    FOLDS,
    INFINITY,
    NONE,
    SOURCES_OF_GROUPS,
    WORD_BITS,
    Bound,
    Expr,
    Op,
    Sizes,
    intern,
    sizes_of,
    subexpressions,
)
from cardproof.syntax import limits

_LARGEST_TABLE = limits.PACK_CARDS + 1
_reopened = count(-limits.LARGEST_NUMBER)


class NumberTooLarge(ArithmeticError):
    pass


def const(value: int) -> Expr:
    if abs(value) > limits.LARGEST_NUMBER:
        raise NumberTooLarge
    return intern(Op.CONST, (), int(value), int(value), int(value))


FALSE = ZERO = const(0)
TRUE = ONE = const(1)
NOTHING = const(NONE)
WHOLE_DECK = const(DECK)


def _make(op: Op, args: tuple[Expr, ...], data: object, low: Bound, high: Bound) -> Expr:
    if low == high:
        return const(int(low))
    # Bounds past the largest number say nothing useful, and would grow without end.
    low = low if abs(low) <= limits.LARGEST_NUMBER else -INFINITY
    return intern(op, args, data, low, high if abs(high) <= limits.LARGEST_NUMBER else INFINITY)


def load(slot: Expr, low: Bound, high: Bound) -> Expr:
    return _make(Op.LOAD, (slot,), (low, high), low, high)


def bound(binder: int, low: Bound, high: Bound) -> Expr:
    return intern(Op.BOUND, (), (binder, low, high), low, high)


def bound_group(binder: int, sizes: Sizes) -> Expr:
    return intern(Op.BOUND, (), (binder, 0, INFINITY, *sizes), 0, INFINITY)


def renamed(item: Expr, binder: int) -> Expr:
    """Another item, which takes the same values."""
    return intern(Op.BOUND, (), (binder, *item.data[1:]), item.low, item.high)


def unknown(name: str, low: Bound, high: Bound, *args: Expr) -> Expr:
    return _make(Op.UNKNOWN, args, (name, low, high), low, high)


# ---- Tables


def table(entries: Sequence[int], index: Expr, first: int = 0) -> Expr:
    """`entries[index - first]`. The entries must cover every value of the index."""
    if index.low < first or index.high >= first + len(entries):
        raise ValueError(f"{len(entries)} entries from {first} do not cover {index.low} to {index.high}")
    if index.op is Op.TABLE:
        return table([entries[value - first] for value in index.data], index.args[0], int(index.args[0].low))
    used = tuple(int(entries[value - first]) for value in index.values)
    if max(map(abs, used)) > limits.LARGEST_NUMBER:
        raise NumberTooLarge
    return _make(Op.TABLE, (index,), used, min(used), max(used))


def _tabulate(function: Callable[..., int], *args: Expr) -> Expr | None:
    """One table, if the arguments are all constants or tables over the same index."""
    index = next((arg.args[0] for arg in args if arg.op is Op.TABLE), None)
    if index is None:
        return const(function(*(arg.data for arg in args))) if all(arg.is_const for arg in args) else None
    columns: list[Sequence[int]] = []
    for arg in args:
        if arg.is_const:
            columns.append([arg.data] * len(index.values))
        elif arg is index:
            columns.append(index.values)
        elif arg.op is Op.TABLE and arg.args[0] is index:
            columns.append(arg.data)
        else:
            return None
    return table(list(map(function, *columns)), index, int(index.low))


def mapped(function: Callable[[int], int], index: Expr) -> Expr:
    return table([function(value) for value in index.values], index, int(index.low))


# ---- Arithmetic


def linear(terms: Iterable[tuple[int, Expr]], constant: int = 0) -> Expr:
    merged: dict[Expr, int] = {}
    for factor, term in terms:
        if term.op is Op.CONST:
            constant += factor * term.data
        elif term.op is Op.LINEAR:
            constant += factor * term.data[0]
            for inner, coefficient in zip(term.args, term.data[1], strict=True):
                merged[inner] = merged.get(inner, 0) + factor * coefficient
        else:
            merged[term] = merged.get(term, 0) + factor
    args = tuple(term for term, factor in merged.items() if factor)
    factors = tuple(merged[term] for term in args)
    if factors == (1,) and constant == 0:
        return args[0]
    if max(map(abs, (constant, *factors))) > limits.LARGEST_NUMBER:
        raise NumberTooLarge
    folded = _tabulate(lambda *values: constant + sum(map(operator.mul, factors, values)), *args)
    if folded:
        return folded
    low: Bound = constant
    high: Bound = constant
    for factor, term in zip(factors, args, strict=True):
        low += factor * (term.low if factor > 0 else term.high)
        high += factor * (term.high if factor > 0 else term.low)
    return _make(Op.LINEAR, args, (constant, factors), low, high)


def add(*terms: Expr) -> Expr:
    return linear((1, term) for term in terms)


def subtract(a: Expr, b: Expr) -> Expr:
    return linear([(1, a), (-1, b)])


def negate(a: Expr) -> Expr:
    return linear([(-1, a)])


def multiply(a: Expr, b: Expr) -> Expr:
    for x, y in ((a, b), (b, a)):
        if x.is_const:
            return linear([(x.data, y)])
        if x.is_truth:
            return ite(x, y, ZERO)
    corners = [x * y if x and y else 0 for x in (a.low, a.high) for y in (b.low, b.high)]
    return _tabulate(operator.mul, a, b) or _make(Op.MUL, (a, b), None, min(corners), max(corners))


def divide(a: Expr, b: Expr) -> Expr:
    if b is ONE or b is ZERO:
        return multiply(a, b)
    if b.is_const and b.data > 0:
        low, high = (x if abs(x) == INFINITY else x // b.data for x in (a.low, a.high))
    else:
        high = max(abs(a.low), abs(a.high))
        low = 0 if a.low >= 0 and b.low >= 0 else -high
    return _tabulate(lambda x, y: x // y if y else 0, a, b) or _make(Op.DIV, (a, b), None, low, high)


def modulo(a: Expr, b: Expr) -> Expr:
    if a.low >= 0 and a.high < b.low:
        return a
    folded = _tabulate(lambda x, y: x % y if y else 0, a, b)
    return folded or _make(Op.MOD, (a, b), None, min(0, b.low + 1), max(0, b.high - 1))


def larger(a: Expr, b: Expr) -> Expr:
    return ite(at_most(b, a), a, b)


def smaller(a: Expr, b: Expr) -> Expr:
    return ite(at_most(a, b), a, b)


def clamp(value: Expr, low: int, high: int) -> Expr:
    """The nearest value from `low` to `high`, with bounds that say so."""
    if low <= value.low and value.high <= high:
        return value
    if value.high - value.low < _LARGEST_TABLE:
        return mapped(lambda v: min(max(v, low), high), value)
    return select(subtract(value, const(low)), [const(v) for v in range(low, high + 1)])


# ---- Truth


def equal(a: Expr, b: Expr) -> Expr:
    if a is b:
        return TRUE
    if a.high < b.low or b.high < a.low:
        return FALSE
    if a.is_const:
        a, b = b, a
    if b.is_const and a.is_truth:
        return a if b.data else not_(a)
    return _tabulate(operator.eq, a, b) or _make(Op.EQ, (a, b), None, 0, 1)


def at_most(a: Expr, b: Expr) -> Expr:
    if a is b or a.high <= b.low:
        return TRUE
    if a.low > b.high:
        return FALSE
    return _tabulate(operator.le, a, b) or _make(Op.LE, (a, b), None, 0, 1)


def less(a: Expr, b: Expr) -> Expr:
    return not_(at_most(b, a))


def not_(a: Expr) -> Expr:
    if a.op is Op.NOT:
        return a.args[0]
    return _tabulate(operator.not_, a) or _make(Op.NOT, (a,), None, 0, 1)


def _connect(op: Op, conditions: Iterable[Expr]) -> Expr:
    neutral, decisive = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
    kept: dict[Expr, Expr] = {}
    for condition in conditions:
        # Long chains stay nested: flattening them would make paths through a model quadratic.
        for part in condition.args if condition.op is op and len(condition.args) < 6 else (condition,):
            # Tables over one index share a key, and so merge into one.
            key = part.args[0] if part.op is Op.TABLE else part
            if key in kept and kept[key] is not part:
                merged = _tabulate(min if op is Op.AND else max, kept[key], part)
                assert merged is not None
                part = merged
            if part is decisive:
                return decisive
            if part is not neutral:
                kept[key] = part
    args = tuple(dict.fromkeys(kept.values()))
    present = set(args)
    if any(part.op is Op.NOT and part.args[0] in present for part in args):
        return decisive
    return neutral if not args else args[0] if len(args) == 1 else _make(op, args, None, 0, 1)


def and_(*conditions: Expr) -> Expr:
    return _connect(Op.AND, conditions)


def or_(*conditions: Expr) -> Expr:
    return _connect(Op.OR, conditions)


def conjuncts(condition: Expr) -> list[Expr]:
    """The conditions that `and` joins in it, however they are nested."""
    parts = subexpressions([condition], is_leaf=lambda e: e.op is not Op.AND)
    return [part for part in parts if part.op is not Op.AND]


def implies(a: Expr, b: Expr) -> Expr:
    return or_(not_(a), b)


def between(low: Expr, value: Expr, high: Expr) -> Expr:
    return and_(at_most(low, value), at_most(value, high))


def ite(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if condition.is_const or then is otherwise:
        return then if condition.data else otherwise
    if condition.op is Op.NOT:
        return ite(condition.args[0], otherwise, then)
    folded = _tabulate(lambda c, x, y: x if c else y, condition, then, otherwise)
    if folded:
        return folded
    if then.is_truth and otherwise.is_truth:
        if then.is_const:
            return or_(condition, otherwise) if then.data else and_(not_(condition), otherwise)
        if otherwise.is_const:
            return implies(condition, then) if otherwise.data else and_(condition, then)
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    return _make(Op.ITE, (condition, then, otherwise), None, low, high)


def select(index: Expr, options: Sequence[Expr]) -> Expr:
    """`options[index]`; the nearest one for an index outside them."""
    result = options[-1]
    for position in reversed(range(len(options) - 1)):
        test = equal(index, const(position)) if position else at_most(index, ZERO)
        result = ite(test, options[position], result)
    return result


# ---- Cards


def size(zone: Expr, cards: int) -> Expr:
    """Of a zone or of a group."""
    if zone.op is Op.SELECT and zone.args[1] is TRUE:
        return size(zone.args[0], cards)
    return const(cards) if zone is WHOLE_DECK else _make(Op.SIZE, (zone,), cards, *sizes_of(zone, cards))


def zone_of(card: Expr, zones: int) -> Expr:
    return _make(
        Op.ZONE_OF, (card,), zones, NONE if card.low < 0 else 0, NONE if card.high < 0 else zones - 1
    )


def position(card: Expr, cards: int) -> Expr:
    return _make(Op.POSITION, (card,), cards, 0, cards - 1)


def card_at(pile: Expr, index: Expr, cards: int) -> Expr:
    return _make(Op.AT, (pile, index), cards, NONE, cards - 1)


def number_range(low: Expr, high: Expr) -> Expr:
    return intern(Op.RANGE, (low, high), None, low.low, max(low.low, high.high))


def source_size(source: Expr, cards: int) -> Expr:
    if source.op is Op.RANGE:
        return larger(ZERO, add(subtract(source.args[1], source.args[0]), ONE))
    if source.op in SOURCES_OF_GROUPS:
        item = bound_group(1, sizes_of(source, cards))
        return _fold(Op.SUM, source, item, [ONE], cards, 0, _most_items(source, cards))
    return size(source, cards)


def _most_items(source: Expr, cards: int) -> Bound:
    if source.op is Op.RANGE:
        return source.high - source.low + 1
    least, most = sizes_of(source, cards)
    if source.op is Op.SUBSETS:
        return sum(math.comb(sizes_of(source.args[0], cards)[1], n) for n in range(least, most + 1))
    if source.op is Op.SPLIT:
        return sizes_of(source.args[0].args[0], cards)[1] // least
    return most


def _fold(
    op: Op,
    source: Expr,
    item: Expr,
    bodies: Sequence[Expr],
    cards: int,
    low: Bound = 0,
    high: Bound = INFINITY,
) -> Expr:
    """Renames the item after the fold's height, so that equal folds are one object.

    Inner folds have lower numbers, and so that nothing is captured the number also avoids
    every item that is still open.
    """
    taken = {other.data[0] for body in bodies for other in body.free if other is not item}
    taken |= {other.data[0] for other in source.free}
    number = next(n for n in count(1 + max(body.height for body in bodies)) if n not in taken)
    closed = renamed(item, number)
    bodies = [body if closed is item else substitute(body, {item: closed}) for body in bodies]
    return _make(op, (source, *bodies), (closed, cards), low, high)


def total(source: Expr, item: Expr, body: Expr, cards: int) -> Expr:
    """The sum of `body` for each `item` of `source`, in a pack of `cards`."""
    if item not in body.free:
        return multiply(body, source_size(source, cards))
    is_table = body.op is Op.TABLE and body.args[0] is item and source.op is not Op.RANGE
    if source is WHOLE_DECK and is_table:
        return const(sum(body.data))
    if source is WHOLE_DECK and len(body.free) == 1 and not reads_state(body):
        return add(*(substitute(body, {item: const(card)}) for card in range(cards)))
    most = _most_items(source, cards)
    low, high = (x * most if x and most else 0 for x in (min(body.low, 0), max(body.high, 0)))
    if is_table:
        low = max(low, sum(x for x in body.data if x < 0))
        high = min(high, sum(x for x in body.data if x > 0))
    return _fold(Op.SUM, source, item, [body], cards, low, high)


def exists(source: Expr, item: Expr, condition: Expr, cards: int) -> Expr:
    parts = condition.args if condition.op is Op.AND else (condition,)
    inside = and_(*(part for part in parts if item in part.free))
    outside = [part for part in parts if item not in part.free]
    if source.op is Op.SUBSETS and inside is TRUE:
        among, least, most = source.args
        return and_(*outside, at_most(larger(least, ZERO), most), at_most(least, size(among, cards)))
    return and_(*outside, less(ZERO, total(source, item, inside, cards)))


def best(zone: Expr, item: Expr, condition: Expr, keys: Sequence[Expr], cards: int) -> Expr:
    """Of a zone, of the deck or of a group."""
    is_certain = condition is TRUE and sizes_of(zone, cards)[0] > 0
    bodies = [condition, *(key for key in keys if item in key.free)]
    return _fold(Op.BEST, zone, item, bodies, cards, 0 if is_certain else NONE, cards - 1)


# ---- Groups


def group(listed: Iterable[Expr], cards: int) -> Expr:
    return _make(Op.GROUP, tuple(dict.fromkeys(c for c in listed if c.high > NONE)), cards, 0, INFINITY)


def _is_empty(cards: Expr) -> bool:
    return cards.op is Op.GROUP and not cards.args


def union(groups: Iterable[Expr], cards: int) -> Expr:
    parts = [part for each in groups for part in (each.args if each.op is Op.UNION else (each,))]
    listed = group((card for part in parts if part.op is Op.GROUP for card in part.args), cards)
    others = dict.fromkeys(part for part in parts if part.op is not Op.GROUP)
    args = (*others,) if others and _is_empty(listed) else (*others, listed)
    return args[0] if len(args) == 1 else _make(Op.UNION, args, cards, 0, INFINITY)


def has(cards: Expr, card: Expr) -> Expr:
    """Whether the group `cards` holds the card."""
    return FALSE if _is_empty(cards) or card is NOTHING else _make(Op.HAS, (cards, card), None, 0, 1)


def selected(source: Expr, item: Expr, condition: Expr, cards: int) -> Expr:
    """The group of those cards of a zone, of the deck or of a group that meet the condition."""
    if condition is FALSE or _is_empty(source):
        return group((), cards)
    if condition is TRUE and source.is_group:
        return source
    return _fold(Op.SELECT, source, item, [condition], cards)


def gathered(source: Expr, item: Expr, body: Expr, cards: int) -> Expr:
    """The union of the group `body` for each `item` of `source`."""
    return body if _is_empty(body) else _fold(Op.GATHER, source, item, [body], cards)


def subsets(among: Expr, least: Expr, most: Expr, cards: int) -> Expr:
    return _make(Op.SUBSETS, (among, least, most), cards, 0, INFINITY)


def best_group(source: Expr, item: Expr, condition: Expr, keys: Sequence[Expr], cards: int) -> Expr:
    return _fold(Op.BEST_GROUP, source, item, [condition, *(key for key in keys if item in key.free)], cards)


def split(candidates: Expr, item: Expr, condition: Expr, key: Expr, cards: int) -> Expr:
    return _fold(Op.SPLIT, candidates, item, [condition, key], cards)


def word(kept: Expr, index: int, cards: int) -> Expr:
    if _is_empty(kept):
        return ZERO
    if kept.op is Op.STORED:
        return kept.args[index]
    bits = min(WORD_BITS, cards - index * WORD_BITS)
    return _make(Op.WORD, (kept,), (index, cards), 0, (1 << bits) - 1)


def words(kept: Expr, cards: int) -> list[Expr]:
    """What to put in slots, to keep a group."""
    return [word(kept, index, cards) for index in range(math.ceil(cards / WORD_BITS))]


def stored(read: Sequence[Expr], cards: int, sizes: Sizes) -> Expr:
    """The group whose `words` were kept. Its `sizes` are a promise about what was stored."""
    if all(each is ZERO for each in read):
        return group((), cards)
    first = read[0]
    if first.op is Op.WORD and list(read) == words(first.args[0], cards):
        return first.args[0]
    return _make(Op.STORED, tuple(read), (cards, sizes), 0, INFINITY)


# ---- Rebuilding

STATE_READS = (Op.LOAD, Op.SIZE, Op.ZONE_OF, Op.POSITION, Op.AT, Op.UNKNOWN)

BY_ARGUMENTS: dict[Op, Callable[..., Expr]] = {
    Op.MUL: multiply,
    Op.DIV: divide,
    Op.MOD: modulo,
    Op.EQ: equal,
    Op.LE: at_most,
    Op.NOT: not_,
    Op.AND: and_,
    Op.OR: or_,
    Op.ITE: ite,
    Op.RANGE: number_range,
}
WITH_DATA: dict[Op, Callable[..., Expr]] = {
    Op.SIZE: size,
    Op.ZONE_OF: zone_of,
    Op.POSITION: position,
    Op.AT: card_at,
}


def reads_state(expr: Expr) -> bool:
    return any(
        e.op in STATE_READS or (e.op in FOLDS and e.args[0] is not WHOLE_DECK) for e in subexpressions([expr])
    )


def reads_cards(expr: Expr) -> bool:
    """Whether it depends on where cards lie."""
    return any(_reads_cards(e) for e in subexpressions([expr]))


def _reads_cards(e: Expr) -> bool:
    match e.op:
        case Op.ZONE_OF | Op.POSITION | Op.AT:
            return True
        case Op.SIZE | Op.SUM | Op.BEST | Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
            return e.args[0].is_zone
        case Op.GROUP | Op.UNION | Op.HAS | Op.WORD | Op.STORED | Op.SUBSETS:
            return False
        case Op.CONST | Op.LOAD | Op.BOUND | Op.UNKNOWN | Op.RANGE | Op.TABLE | Op.ITE:
            return False
        case Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.EQ | Op.LE | Op.NOT | Op.AND | Op.OR:
            return False
        case _:
            assert_never(e.op)


def rebuild(expr: Expr, args: Sequence[Expr]) -> Expr:
    """The same operation on other arguments, with values within the old bounds. Not for folds."""
    op = expr.op
    match op:
        case Op.NOT | Op.AND | Op.OR | Op.ITE | Op.EQ | Op.LE | Op.MUL | Op.DIV | Op.MOD | Op.RANGE:
            return BY_ARGUMENTS[op](*args)
        case Op.SIZE | Op.ZONE_OF | Op.POSITION | Op.AT:
            return WITH_DATA[op](*args, expr.data)
        case Op.CONST | Op.BOUND:
            return expr
        case Op.LINEAR:
            return linear(zip(expr.data[1], args, strict=True), expr.data[0])
        case Op.TABLE:
            first, last = int(expr.args[0].low), int(expr.args[0].high)
            return table(expr.data, clamp(args[0], first, last), first)
        case Op.LOAD:
            return load(args[0], *expr.data)
        case Op.UNKNOWN:
            return unknown(*expr.data, *args)
        case Op.GROUP:
            return group(args, expr.data)
        case Op.UNION:
            return union(args, expr.data)
        case Op.HAS:
            return has(*args)
        case Op.WORD:
            return word(args[0], *expr.data)
        case Op.STORED:
            return stored(args, *expr.data)
        case Op.SUBSETS:
            return subsets(args[0], args[1], args[2], expr.data)
        case Op.SUM | Op.BEST | Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
            raise ValueError("a fold is rebuilt with `fold`")
        case _:
            assert_never(op)


def fold(op: Op, source: Expr, item: Expr, bodies: Sequence[Expr], cards: int) -> Expr:
    """Any of the FOLDS, from its arguments."""
    first, *keys = bodies
    if op is Op.SPLIT:
        return split(source, item, first, keys[0], cards)
    if op in (Op.BEST, Op.BEST_GROUP):
        return (best if op is Op.BEST else best_group)(source, item, first, keys, cards)
    return {Op.SUM: total, Op.SELECT: selected, Op.GATHER: gathered}[op](source, item, first, cards)


def substitute(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Puts values in for free BOUND expressions.

    A group may have fewer cards than its item allows. The result then means nothing, but keeps its bounds.
    """
    done = dict(values)

    def visit(e: Expr) -> Expr:
        if e.free.isdisjoint(values):
            return e
        if e not in done:
            if e.op in FOLDS:
                item, inside = e.data[0], {old: new for old, new in values.items() if old is not e.data[0]}
                if any(item in value.free for value in inside.values()):
                    # Reopened under a new name, so that no value put in is captured.
                    item = inside[e.data[0]] = renamed(item, next(_reopened))
                source = visit(e.args[0])
                done[e] = fold(e.op, source, item, [substitute(arg, inside) for arg in e.args[1:]], e.data[1])
            else:
                done[e] = rebuild(e, [visit(arg) for arg in e.args])
            if e.op in (Op.SIZE, Op.BEST) and done[e].low < e.low:
                done[e] = clamp(done[e], int(e.low), int(e.high))
        return done[e]

    return visit(expr)
