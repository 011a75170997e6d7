"""Writes IR expressions as Python. Only numbers and fixed names go into the text, never a user's words.

The text reads `v` (slots), `m` (each zone as a mask), `q` (each pile as a list) and `w` (each card's zone).
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import assert_never

from cardproof.engine.python.catalogue import Catalogue
from cardproof.engine.python.functions import Function, define
from cardproof.ir import build as b
from cardproof.ir import masks, pruning
from cardproof.ir.expr import SOURCES_OF_GROUPS, WORD_BITS, Expr, Op, sizes_of, subexpressions

# Longer text goes into a variable, which keeps it within Python's limits on nesting.
_LONGEST_INLINE = 240
# Deeper than this, work is no longer put off under an `if`, for the same reason.
_DEEPEST_GUARD = 24
# A mask with more parts, worked out again for each item of a loop, costs more than going through the cards.
_MOST_PARTS_IN_A_LOOP = 8
# The item of a loop that no expression reads.
_ROW = b.unknown("row", 0, 1)
_NEGATED = {Op.EQ: " != ", Op.LE: " > "}
_INFIX = {Op.MUL: "*", Op.EQ: "==", Op.LE: "<=", Op.AND: "and", Op.OR: "or"}


@dataclass
class _Scope:
    """The body of a loop over `item`; or, without one, of the function or of an `if`."""

    item: Expr | None
    lines: list[str] = field(default_factory=list)
    names: dict[Expr, str] = field(default_factory=dict)


class ExpressionWriter:
    """Each shared subexpression is worked out once, outside every loop whose item it does not use."""

    def __init__(
        self,
        roots: Iterable[Expr],
        cards: int,
        constants: dict[object, str],
        given: dict[Expr, str] | None = None,
    ) -> None:
        roots = list(roots)
        self._uses = Counter([*roots, *(arg for e in subexpressions(roots) for arg in e.args)])
        self._cards, self._constants = cards, constants
        # Those that go through subsets, which can take long, or pass a limit that the rules guard against.
        self._costly: set[Expr] = set()
        for e in subexpressions(roots):
            if e.op is Op.SUBSETS or not self._costly.isdisjoint(e.args):
                self._costly.add(e)
        self._everything = str((1 << cards) - 1)
        self._scopes = [_Scope(None, names=dict(given or {}))]
        self._temporaries = 0

    @property
    def lines(self) -> list[str]:
        return self._scopes[-1].lines

    def constant(self, value: object) -> str:
        return self._constants.setdefault(value, f"K{len(self._constants)}")

    def store(self, text: str) -> str:
        name = self._fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def _fresh(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    @contextmanager
    def each(self, item: Expr, values: str) -> Iterator[str]:
        name = self._fresh()
        if sum(scope.item is not None for scope in self._scopes) > 1:
            self.lines.append("DEEP_LOOPS.count += 1")
        with self._block(f"for {name} in {values}:", _Scope(item, names={item: name})):
            yield name

    @contextmanager
    def each_row(self, items: Sequence[Expr], rows: str, part: str = "") -> Iterator[str]:
        """A loop over rows that have, at the subscript `part`, a value for each of the items."""
        with self.each(_ROW, rows) as row, ExitStack() as loops:
            for place, item in enumerate(items):
                name = self._fresh()
                header = f"for {name} in [{row}{part}[{place}]]:"
                loops.enter_context(self._block(header, _Scope(item, names={item: name})))
            yield row

    def only(self, header: str) -> AbstractContextManager[None]:
        """A block under an `if` or `else`. What is first needed inside it is worked out only there."""
        return self._block(header, _Scope(None))

    @contextmanager
    def _block(self, header: str, scope: _Scope) -> Iterator[None]:
        self._scopes.append(scope)
        yield
        self._scopes.pop()
        self.lines.append(header)
        self.lines.extend(" " + line for line in scope.lines)

    def text(self, e: Expr) -> str:
        if e.op is Op.CONST:
            return str(e.data) if e.data >= 0 else f"({e.data})"
        depth = max(i for i, scope in enumerate(self._scopes) if scope.item is None or scope.item in e.free)
        for scope in reversed(self._scopes[: depth + 1]):
            if e in scope.names:
                return scope.names[e]
            # Further out, the same item may stand for another loop's.
            if scope.item in e.free:
                break
        inner, self._scopes = self._scopes[depth + 1 :], self._scopes[: depth + 1]
        text = self._spell(e)
        is_slot = e.op is Op.LOAD and e.args[0].is_const
        is_kept = inner or (self._uses[e] > 1 and not is_slot) or len(text) > _LONGEST_INLINE
        if is_kept and not text.isidentifier():
            text = self.store(text)
        if text.isidentifier():
            self._scopes[depth].names[e] = text
        self._scopes += inner
        return text

    def _shared(self, e: Expr) -> str:
        """For a part of a mask, whose plan may use it more often than the expression does."""
        self._uses[e] += 1
        return self.text(e)

    def named(self, e: Expr) -> str:
        """Text that is cheap to repeat and that later changes to the state leave alone."""
        text = self.text(e)
        return text if text.isidentifier() or e.is_const else self.store(text)

    def _spell(self, e: Expr) -> str:
        args = e.args
        match e.op:
            case Op.AND | Op.OR | Op.ITE if self._can_put_off(args[1:]):
                return self._put_off(e)
            case Op.LE if args[1] is b.ZERO and _counts_groups(args[0]) and self._uses[args[0]] <= 1:
                return self._has_no_group(args[0].data[0], *args[0].args)
            case Op.MUL | Op.EQ | Op.LE | Op.AND | Op.OR:
                return f"({f' {_INFIX[e.op]} '.join(map(self.text, args))})"
            case Op.LOAD:
                return f"v[{self.text(args[0])}]"
            case Op.LINEAR:
                terms = [
                    self.text(a) if k == 1 else f"{k} * {self.text(a)}"
                    for k, a in zip(e.data[1], args, strict=True)
                ]
                if e.data[0]:
                    terms.append(str(e.data[0]))
                return f"({' + '.join(terms)})" if len(terms) < 50 else f"sum([{', '.join(terms)}])"
            case Op.DIV | Op.MOD:
                divisor = self.named(args[1])
                result = f"{self.text(args[0])} {'//' if e.op is Op.DIV else '%'} {divisor}"
                return f"({result})" if args[1].low > 0 else f"({result} if {divisor} else 0)"
            case Op.NOT if args[0].op in _NEGATED and self._uses[args[0]] == 1 and e not in self._costly:
                return f"({_NEGATED[args[0].op].join(map(self.text, args[0].args))})"
            case Op.NOT:
                return f"(not {self.text(args[0])})"
            case Op.ITE:
                return f"({self.text(args[1])} if {self.text(args[0])} else {self.text(args[2])})"
            case Op.TABLE:
                return f"{self.constant(e.data)}[{_offset(self.text(args[0]), int(args[0].low))}]"
            case Op.SIZE:
                return f"{self.zone(args[0])}.bit_count()"
            case Op.ZONE_OF:
                return f"w[{self.text(args[0])}]"
            case Op.POSITION:
                return f"position(q, w, {self.text(args[0])})"
            case Op.AT:
                return f"card_at(q[{self.text(args[0])}], {self.text(args[1])})"
            case Op.SUM:
                return self._sum(e.data[0], *args)
            case Op.BEST:
                return self._best(e.data[0], args[0], args[1], args[2:])
            case Op.GROUP:
                return f"({' | '.join(map(self._bit, args)) or 0})"
            case Op.UNION:
                return f"({' | '.join(map(self.text, args))})"
            case Op.HAS:
                return f"({self.text(args[0])} & {self._bit(args[1])} != 0)"
            case Op.WORD:
                return f"({self.text(args[0])} >> {e.data[0] * WORD_BITS} & {(1 << WORD_BITS) - 1})"
            case Op.STORED:
                words = (f"{self.text(word)} << {n * WORD_BITS}" for n, word in enumerate(args))
                return f"({' | '.join(words)})"
            case Op.SELECT:
                return f"({self.among(self.zone(args[0]), e.data[0], args[1])})"
            case Op.GATHER:
                return self._accumulate("|=", e.data[0], *args)
            case Op.BEST_GROUP:
                return self._best_group(e.data[0], args[0], args[1], args[2:])
            case Op.SPLIT:
                return self._split(e.data[0], *args)
            case Op.CONST | Op.BOUND | Op.RANGE | Op.SUBSETS | Op.UNKNOWN:
                raise AssertionError(f"{e.op} is never worked out by itself")
            case _:
                assert_never(e.op)

    def _can_put_off(self, later: tuple[Expr, ...]) -> bool:
        return not self._costly.isdisjoint(later) and len(self._scopes) <= _DEEPEST_GUARD

    def _put_off(self, e: Expr) -> str:
        """Works out each later argument only if it is needed; but once for a whole loop, if that will do."""
        items = {scope.item for scope in self._scopes}
        if (item := self._scopes[-1].item) and item in e.free:
            for part in subexpressions(e.args, is_leaf=lambda inner: item not in inner.free):
                is_invariant = item not in part.free and part.free <= items
                if is_invariant and part in self._costly and part.op is not Op.SUBSETS:
                    self.text(part)
        first, *later = e.args
        result = self.store(self.text(first))
        test = f"if not {result}:" if e.op is Op.OR else f"if {result}:"
        for number, part in enumerate(later):
            with self.only("else:" if e.op is Op.ITE and number else test):
                self._emit(result, "=", self.text(part))
        return result

    def _has_no_group(self, item: Expr, source: Expr, condition: Expr) -> str:
        result = self.store("True")
        with self.each_group(item, source, condition):
            self.lines.append(f"{result} = False; break")
        return result

    def values(self, source: Expr, step: int = 1) -> str:
        if source.op is Op.RANGE:
            return f"numbers({self.text(source.args[0])}, {self.text(source.args[1])}, {step})"
        if source.op is Op.SUBSETS:
            return f"subsets({', '.join(map(self.text, source.args))})"
        return self.text(source) if source.op is Op.SPLIT else f"BITS[{self.zone(source)}]"

    def zone(self, source: Expr) -> str:
        """The mask of a zone, of the deck or of a group."""
        if source.is_group:
            return self.text(source)
        return self._everything if source is b.WHOLE_DECK else f"m[{self.text(source)}]"

    def _bit(self, card: Expr) -> str:
        return f"(1 << {self.text(card)})" if card.low >= 0 else f"(1 << {self.text(card)} + 1 >> 1)"

    def _sum(self, item: Expr, source: Expr, body: Expr) -> str:
        if source.has_cards and body.is_truth:
            return self.store(f"{self.among(self.zone(source), item, body)}.bit_count()")
        return self._accumulate("+=", item, source, body)

    def _accumulate(self, operator: str, item: Expr, source: Expr, body: Expr) -> str:
        result = self.store("0")
        if source.op in SOURCES_OF_GROUPS:
            # Most groups fail their condition, and the rest of the work on them is spared.
            condition, body = pruning.guarded(body)
            with self.each_group(item, source, condition):
                self._emit(result, operator, self.text(body))
        else:
            with self.each(item, self.values(source)):
                self._emit(result, operator, self.text(body))
        return result

    @contextmanager
    def each_group(self, item: Expr, source: Expr, condition: Expr) -> Iterator[str]:
        """A loop over the groups that meet the condition."""
        with self.each(item, self._candidates(item, source, condition)) as name:
            for part in b.conjuncts(condition) if condition is not b.TRUE else ():
                test = self.text(part)
                self.lines.append(f"if not {test}: continue")
            yield name

    def _candidates(self, item: Expr, source: Expr, condition: Expr) -> str:
        """No fewer groups than meet the condition."""
        if source.op is not Op.SUBSETS:
            return self.values(source)
        partial, test = pruning.growth(item, condition, source.args[1], source.args[2], self._cards)
        if test is b.TRUE:
            return self.values(source)
        arguments, may_grow, group = ", ".join(map(self.text, source.args)), self._fresh(), self._fresh()
        with self._block(f"def {may_grow}({group}):", _Scope(partial, names={partial: group})):
            passes = self.text(test)
            self.lines.append(f"return {passes}")
        catalogue = catalogue_of(item, pruning.by_position(item, condition)[0], self._cards)
        return f"{f'{self.constant(catalogue)}.' if catalogue else ''}subsets({arguments}, {may_grow})"

    def _best_group(self, item: Expr, source: Expr, condition: Expr, keys: tuple[Expr, ...]) -> str:
        result, highest = self.store("0"), self.store("()")
        with self.each_group(item, source, condition) as group:
            if keys:
                key = self.store(f"({', '.join(map(self.text, keys))},)")
                self.lines.append(f"if {key} > {highest}: {result}, {highest} = {group}, {key}")
            else:
                self.lines.append(f"{result} = {group}; break")
        return result

    def _split(self, item: Expr, source: Expr, condition: Expr, key: Expr) -> str:
        candidates = self.store("[]")
        with self.each_group(item, source, condition) as group:
            worth = self.text(key)
            self.lines.append(f"{candidates}.append(({group}, {worth}))")
        return self.store(f"split({candidates})")

    def _best(self, item: Expr, zone: Expr, condition: Expr, keys: tuple[Expr, ...]) -> str:
        candidates = self.among(self.zone(zone), item, condition)
        if not keys:
            return f"lowest({candidates})"
        result, highest = self.store("-1"), self.store("()")
        with self.each(item, f"BITS[{candidates}]") as card:
            key = self.store(f"({', '.join(map(self.text, keys))},)")
            self.lines.append(f"if {key} > {highest}: {result}, {highest} = {card}, {key}")
        return result

    def among(self, cards: str, item: Expr, condition: Expr) -> str:
        """The mask of those `cards` that meet the condition."""
        if condition is b.TRUE:
            return cards
        plan = masks.plan_mask(item, condition, self._cards)
        is_in_a_loop = any(scope.item in condition.free - {item} for scope in self._scopes)
        if is_in_a_loop and len(list(_parts(plan))) > _MOST_PARTS_IN_A_LOOP:
            plan = masks.EachCard(item, condition)
        return self._narrow(cards, plan)

    def _narrow(self, cards: str, mask: masks.Mask) -> str:
        """Tests card by card only those cards that the quick parts of the mask leave in doubt."""
        if isinstance(mask, masks.EachCard):
            return self._mask(mask, cards)
        if not _is_slow(mask) or len(self._scopes) > _DEEPEST_GUARD:
            return f"({cards} & {self._mask(mask, cards)})"
        cards = cards if cards.isidentifier() else self.store(cards)
        if isinstance(mask, masks.Either):
            result = self._fresh()
            for header, case in (
                (f"if {self._shared(mask.condition)}:", mask.then),
                ("else:", mask.otherwise),
            ):
                with self.only(header):
                    self._emit(result, "=", self._narrow(cards, case))
            return result
        assert isinstance(mask, masks.Combined)
        if mask.operator == "not":
            return f"({cards} ^ {self._narrow(cards, mask.parts[0])})"
        is_and = mask.operator == "and"
        quick = tuple(part for part in mask.parts if not _is_slow(part))
        first = (
            self._narrow(cards, masks.Combined(mask.operator, quick)) if quick else cards if is_and else "0"
        )
        result = self.store(first)
        for part in _slow_parts(mask):
            in_doubt = result if is_and else self.store(f"{cards} ^ {result}")
            with self.only(f"if {in_doubt}:"):
                self._emit(result, "=" if is_and else "|=", self._narrow(in_doubt, part))
        return result

    def _emit(self, name: str, operator: str, text: str) -> None:
        self.lines.append(f"{name} {operator} {text}")

    def _mask(self, mask: masks.Mask, cards: str) -> str:
        text = self._spell_mask(mask, cards)
        return self.store(text) if len(text) > _LONGEST_INLINE else text

    def _spell_mask(self, mask: masks.Mask, cards: str) -> str:
        match mask:
            case masks.Fixed():
                return str(mask.mask)
            case masks.InZone():
                return self.zone(mask.zone)
            case masks.Lookup():
                index, last = self._shared(mask.index), mask.first + len(mask.masks) - 1
                if mask.index.low < mask.first or mask.index.high > last:
                    first = mask.first
                    index = f"({first} if {index} < {first} else {last} if {index} > {last} else {index})"
                return f"{self.constant(mask.masks)}[{_offset(index, mask.first)}]"
            case masks.Either():
                then, otherwise = self._mask(mask.then, cards), self._mask(mask.otherwise, cards)
                return f"({then} if {self._shared(mask.condition)} else {otherwise})"
            case masks.Combined():
                parts = [self._mask(part, cards) for part in mask.parts]
                if mask.operator == "not":
                    return f"(~{parts[0]})"
                return f"({(' & ' if mask.operator == 'and' else ' | ').join(parts)})"
            case masks.EachCard():
                result = self.store("0")
                with self.each(mask.item, f"BITS[{cards}]") as card:
                    test = self.text(mask.condition)
                    self.lines.append(f"if {test}: {result} |= 1 << {card}")
                return result
            case _:
                assert_never(mask)


@lru_cache(maxsize=64)
def catalogue_of(item: Expr, condition: Expr, cards: int) -> Catalogue | None:
    """Of the groups that meet a condition on nothing but themselves. None if there is no way to prune."""
    least, most = sizes_of(item, cards)
    partial, test = pruning.growth(item, condition, b.const(least), b.const(most), cards)
    if test is b.TRUE:
        return None
    return Catalogue(
        cards, (least, most), lambda: (_test(partial, test, cards), _test(item, condition, cards))
    )


def _test(item: Expr, condition: Expr, cards: int) -> Function:
    constants: dict[object, str] = {}
    writer = ExpressionWriter([condition], cards, constants, {item: "group"})
    result = writer.text(condition)
    return define("group", [*writer.lines, f"return {result}"], constants)


def _counts_groups(e: Expr) -> bool:
    return e.op is Op.SUM and e.args[0].op is Op.SUBSETS and e.args[1].is_truth


def _parts(mask: masks.Mask) -> Iterator[masks.Mask]:
    yield mask
    if isinstance(mask, masks.Combined | masks.Either):
        for part in mask.parts if isinstance(mask, masks.Combined) else (mask.then, mask.otherwise):
            yield from _parts(part)


def _is_slow(mask: masks.Mask) -> bool:
    """Whether working it out takes a loop."""
    return any(
        isinstance(part, masks.EachCard) or (isinstance(part, masks.Either) and part.condition.height > 0)
        for part in _parts(mask)
    )


def _slow_parts(mask: masks.Combined) -> list[masks.Mask]:
    """The card-by-card tests become one, last, so that they share their work."""
    tests = [part for part in mask.parts if isinstance(part, masks.EachCard)]
    slow = [part for part in mask.parts if _is_slow(part) and not isinstance(part, masks.EachCard)]
    combine = b.and_ if mask.operator == "and" else b.or_
    merged = [masks.EachCard(tests[0].item, combine(*(test.condition for test in tests)))] if tests else []
    return [*slow, *merged]


def _offset(index: str, first: int) -> str:
    return f"{index} {-first:+}" if first else index
