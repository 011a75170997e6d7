"""Writes terms as SMT-LIB. Names are made by the model, so no user's text ever reaches a solver."""

from collections.abc import Iterable
from itertools import groupby

from cardproof.ir.expr import INFINITY, Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction.facts import SHORT_SUM, Detail, Facts, Gatherer
from cardproof.prove.kernel.smtlib import division, numeral, product

_OPERATORS = {Op.LE: "<=", Op.NOT: "not", Op.AND: "and", Op.OR: "or"}
_TESTS, _CHOICES = {Op.EQ, Op.LE, Op.NOT, Op.AND, Op.OR}, {Op.ITE, Op.TABLE}


def _is_boolean(e: Expr) -> bool:
    return e.op in _TESTS or (e.op in _CHOICES and e.is_truth)


class Script:
    """Collects commands. Each term is defined once, and the facts that bear on it are asserted with it."""

    def __init__(self, facts: Facts, detail: Detail) -> None:
        self._gatherer = Gatherer(facts, detail)
        self._commands: list[str] = []
        self._seen: set[Expr] = set()
        self._names: dict[Expr, str] = {}
        self._declared: set[str] = set()
        # Those that may come out either way, but for this: of two numbers, one is at most the other.
        self._comparisons: dict[tuple[Expr, ...], str] = {}
        # Whether nothing so far is multiplied or divided by an unknown.
        self.is_linear = True

    def command(self, text: str) -> None:
        self._commands.append(text)

    def take(self) -> str:
        """The commands since the last call."""
        text, self._commands = "\n".join(self._commands) + "\n", []
        return text

    def introduce(self, terms: Iterable[Expr], is_goal: bool) -> bool:
        """Returns whether that added any command."""
        terms, before = list(terms), len(self._commands)
        facts = self._gatherer.gather(terms, is_goal)
        for e in subexpressions([*terms, *facts], self._seen, self._gatherer.is_opaque):
            if not e.is_const:
                self._define(e)
        self._commands += [f"(assert {self.truth(fact)})" for fact in facts]
        return len(self._commands) > before

    def truth(self, e: Expr) -> str:
        if e.is_const:
            return "true" if e.data else "false"
        return self._names[e] if _is_boolean(e) else f"(= {self._names[e]} 1)"

    def number(self, e: Expr) -> str:
        if e.is_const:
            return numeral(e.data)
        return f"(ite {self._names[e]} 1 0)" if _is_boolean(e) else self._names[e]

    def _define(self, e: Expr) -> None:
        if e.op is Op.UNKNOWN:
            self._declare(e)
        elif self._gatherer.is_opaque and self._gatherer.is_opaque(e):
            name = self._names[e] = f"t{len(self._names)}"
            self.command(f"(declare-const {name} Bool)")
            if e.op is Op.LE:
                self._comparisons[e.args] = name
                if mirrored := self._comparisons.get(e.args[::-1]):
                    self.command(f"(assert (or {name} {mirrored}))")
        else:
            name = self._names[e] = f"t{len(self._names)}"
            self.command(f"(define-fun {name} () {'Bool' if _is_boolean(e) else 'Int'} {self._spell(e)})")

    def _declare(self, e: Expr) -> None:
        name, low, high = e.data
        if name not in self._declared:
            self._declared.add(name)
            self.command(f"(declare-fun {name} ({' '.join(['Int'] * len(e.args))}) Int)")
        term = self._names[e] = f"({name} {' '.join(map(self.number, e.args))})" if e.args else name
        if low > -INFINITY:
            self.command(f"(assert (<= {numeral(int(low))} {term}))")
        if high < INFINITY:
            self.command(f"(assert (<= {term} {numeral(int(high))}))")

    def _spell(self, e: Expr) -> str:
        args = e.args
        if e.op in (Op.MUL, Op.DIV, Op.MOD) and not args[1].is_const:
            self.is_linear = False
        if e.op in _OPERATORS:
            write = self.number if e.op is Op.LE else self.truth
            return f"({_OPERATORS[e.op]} {' '.join(map(write, args))})"
        match e.op:
            case Op.EQ:
                write = self.truth if all(map(_is_boolean, args)) else self.number
                return f"(= {write(args[0])} {write(args[1])})"
            case Op.ITE:
                write = self.truth if _is_boolean(e) else self.number
                return f"(ite {self.truth(args[0])} {write(args[1])} {write(args[2])})"
            case Op.LINEAR:
                write = self._bounded if len(args) > SHORT_SUM else self.number
                pairs = zip(e.data[1], map(write, args), strict=True)
                terms = (term if factor == 1 else f"(* {numeral(factor)} {term})" for factor, term in pairs)
                return f"(+ {' '.join(terms)} {numeral(e.data[0])})"
            case Op.MUL:
                return product(e, *map(self.number, args))
            case Op.DIV | Op.MOD:
                return division(e, *map(self.number, args))
            case Op.TABLE:
                return self._lookup(e)
        raise NotImplementedError(e.op)

    def _bounded(self, e: Expr) -> str:
        """A choice as a variable with bounds. Without them, a solver bounds a sum by trying every case."""
        if not (_is_boolean(e) or e.op in _CHOICES) or e.low == -INFINITY or e.high == INFINITY:
            return self.number(e)
        name = f"{self._names[e]}n"
        if name not in self._declared:
            self._declared.add(name)
            is_same = f"(= {self.truth(e)} (<= 1 {name}))" if e.is_truth else f"(= {self.number(e)} {name})"
            self.command(f"(declare-const {name} Int) (assert {is_same})")
            self.command(f"(assert (<= {numeral(int(e.low))} {name} {numeral(int(e.high))}))")
        return name

    def _lookup(self, e: Expr) -> str:
        index = self.number(e.args[0])
        runs, last = [], int(e.args[0].low) - 1
        for entry, run in groupby(e.data):
            last += len(list(run))
            runs.append((last, ("true" if entry else "false") if e.is_truth else numeral(entry)))

        def halve(part: list[tuple[int, str]]) -> str:
            if len(part) == 1:
                return part[0][1]
            middle = len(part) // 2
            is_early = f"(<= {index} {numeral(part[middle - 1][0])})"
            return f"(ite {is_early} {halve(part[:middle])} {halve(part[middle:])})"

        return halve(runs)
