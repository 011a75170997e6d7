"""Writes IR expressions as Python. Only numbers and fixed names go into the text, never a user's words.

The text reads `v` (slots), `m` (each zone as a mask), `q` (each pile as a list) and `w` (each card's zone).
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cardproof.ir import build as b
from cardproof.ir import masks
from cardproof.ir.expr import Expr, Op, subexpressions

# Longer text goes into a variable, which keeps it within Python's limits on nesting.
_LONGEST_INLINE = 240
_INFIX = {Op.MUL: "*", Op.EQ: "==", Op.LE: "<=", Op.AND: "and", Op.OR: "or"}


@dataclass
class _Scope:
    item: Expr | None
    lines: list[str] = field(default_factory=list)
    names: dict[Expr, str] = field(default_factory=dict)


class ExpressionWriter:
    """Each shared subexpression is worked out once, outside every loop whose item it does not use."""

    def __init__(self, roots: Iterable[Expr], cards: int, constants: dict[object, str]) -> None:
        roots = list(roots)
        self._uses = Counter([*roots, *(arg for e in subexpressions(roots) for arg in e.args)])
        self._cards, self._constants = cards, constants
        self._everything = str((1 << cards) - 1)
        self._scopes = [_Scope(None)]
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
        self._scopes.append(_Scope(item, names={item: name}))
        yield name
        body = self._scopes.pop().lines
        self.lines.append(f"for {name} in {values}:")
        self.lines.extend(" " + line for line in body)

    def text(self, e: Expr) -> str:
        if e.op is Op.CONST:
            return str(e.data) if e.data >= 0 else f"({e.data})"
        depth = max((i for i, scope in enumerate(self._scopes) if scope.item in e.free), default=0)
        names = self._scopes[depth].names
        if e not in names:
            inner, self._scopes = self._scopes[depth + 1 :], self._scopes[: depth + 1]
            text = self._spell(e)
            is_slot = e.op is Op.LOAD and e.args[0].is_const
            is_kept = inner or (self._uses[e] > 1 and not is_slot) or len(text) > _LONGEST_INLINE
            if is_kept and not text.isidentifier():
                text = self.store(text)
            self._scopes += inner
            if not text.isidentifier():
                return text
            names[e] = text
        return names[e]

    def named(self, e: Expr) -> str:
        """Text that is cheap to repeat and that later changes to the state leave alone."""
        text = self.text(e)
        return text if text.isidentifier() or e.is_const else self.store(text)

    def _spell(self, e: Expr) -> str:
        args = e.args
        if e.op in _INFIX:
            return f"({f' {_INFIX[e.op]} '.join(map(self.text, args))})"
        match e.op:
            case Op.LOAD:
                return f"v[{self.text(args[0])}]"
            case Op.LINEAR:
                terms = [
                    self.text(a) if k == 1 else f"{k} * {self.text(a)}"
                    for k, a in zip(e.data[1], args, strict=True)
                ]
                terms += [str(e.data[0])] * bool(e.data[0])
                return f"({' + '.join(terms)})" if len(terms) < 50 else f"sum([{', '.join(terms)}])"
            case Op.DIV | Op.MOD:
                divisor = self.named(args[1])
                result = f"{self.text(args[0])} {'//' if e.op is Op.DIV else '%'} {divisor}"
                return f"({result})" if args[1].low > 0 else f"({result} if {divisor} else 0)"
            case Op.NOT:
                return f"(not {self.text(args[0])})"
            case Op.ITE:
                return f"({self.text(args[1])} if {self.text(args[0])} else {self.text(args[2])})"
            case Op.TABLE:
                return f"{self.constant(e.data)}[{_offset(self.text(args[0]), int(args[0].low))}]"
            case Op.SIZE:
                return f"m[{self.text(args[0])}].bit_count()"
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
        raise NotImplementedError(e.op)

    def values(self, source: Expr) -> str:
        if source.op is Op.RANGE:
            return f"numbers({self.text(source.args[0])}, {self.text(source.args[1])})"
        return f"bits({self.zone(source)})"

    def zone(self, source: Expr) -> str:
        return self._everything if source is b.WHOLE_DECK else f"m[{self.text(source)}]"

    def _sum(self, item: Expr, source: Expr, body: Expr) -> str:
        if source.op is not Op.RANGE and body.is_truth:
            return self.store(f"{self.among(self.zone(source), item, body)}.bit_count()")
        result = self.store("0")
        with self.each(item, self.values(source)):
            term = self.text(body)
            self.lines.append(f"{result} += {term}")
        return result

    def _best(self, item: Expr, zone: Expr, condition: Expr, keys: tuple[Expr, ...]) -> str:
        candidates = self.among(self.zone(zone), item, condition)
        if not keys:
            return f"lowest({candidates})"
        result, highest = self.store("-1"), self.store("()")
        with self.each(item, f"bits({candidates})") as card:
            key = self.store(f"({', '.join(map(self.text, keys))},)")
            self.lines.append(f"if {key} > {highest}: {result}, {highest} = {card}, {key}")
        return result

    def among(self, cards: str, item: Expr, condition: Expr) -> str:
        """The mask of those `cards` that meet the condition."""
        if condition is b.TRUE:
            return cards
        return f"({cards} & {self._mask(masks.plan_mask(item, condition, self._cards), cards)})"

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
                index, last = self.text(mask.index), mask.first + len(mask.masks) - 1
                if mask.index.low < mask.first or mask.index.high > last:
                    index = f"min(max({index}, {mask.first}), {last})"
                return f"{self.constant(mask.masks)}[{_offset(index, mask.first)}]"
            case masks.Either():
                then, otherwise = self._mask(mask.then, cards), self._mask(mask.otherwise, cards)
                return f"({then} if {self.text(mask.condition)} else {otherwise})"
            case masks.Combined():
                parts = [self._mask(part, cards) for part in mask.parts]
                if mask.operator == "not":
                    return f"(~{parts[0]})"
                return f"({(' & ' if mask.operator == 'and' else ' | ').join(parts)})"
            case masks.EachCard():
                result = self.store("0")
                with self.each(mask.item, f"bits({cards})") as card:
                    self.lines.append(f"if {self.text(mask.condition)}: {result} |= 1 << {card}")
                return result


def _offset(index: str, first: int) -> str:
    return f"{index} - {first}" if first else index
