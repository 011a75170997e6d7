"""Writes a query of the exact encoding as SMT-LIB. No user's text is in any name."""

from collections.abc import Iterable

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, Expr, Op, subexpressions
from cardproof.prove.kernel.exact.circuit import Circuit, Theory, is_condition
from cardproof.prove.kernel.smtlib import division, numeral


class Script:
    """Declares and defines each term once, and asserts the facts that bear on it."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._commands: list[str] = []
        self._seen: set[Expr] = set()
        self._asserted: set[Expr] = {b.TRUE}
        self._names: dict[Expr, str] = {}

    def take(self) -> str:
        """The commands since the last call."""
        text, self._commands = "\n".join(self._commands) + "\n", []
        return text

    @property
    def unknowns(self) -> list[Expr]:
        return [e for e in self._names if e.op is Op.UNKNOWN]

    def introduce(self, terms: Iterable[Expr]) -> None:
        pending, facts = list(terms), []
        while pending:
            found = subexpressions(pending, self._seen)
            for e in found:
                if not e.is_const:
                    self._define(e)
            about = (fact for e in found if e.op is Op.UNKNOWN for fact in self._circuit.facts_about(e))
            pending = [fact for fact in dict.fromkeys(about) if fact not in self._asserted]
            self._asserted.update(pending)
            facts += pending
        self._commands += [f"(assert {self.truth(fact)})" for fact in facts]

    def assume(self, term: Expr) -> None:
        self.introduce([term])
        self._commands.append(f"(assert {self.truth(term)})")

    def truth(self, e: Expr) -> str:
        if e.is_const:
            return "true" if e.data else "false"
        return self._names[e] if is_condition(e) else f"(= {self._names[e]} 1)"

    def number(self, e: Expr) -> str:
        if e.is_const:
            return numeral(e.data)
        return f"(ite {self._names[e]} 1 0)" if is_condition(e) else self._names[e]

    def _define(self, e: Expr) -> None:
        sort = "Bool" if is_condition(e) else "Int"
        if sort == "Int" and self._circuit.theory is Theory.BOOLEAN:
            raise AssertionError("a number is left in a propositional query")
        if e.op is Op.NOT:
            self._names[e] = f"(not {self.truth(e.args[0])})"
        elif e.op is Op.UNKNOWN:
            name = self._names[e] = e.data[0]
            self._commands.append(f"(declare-const {name} {sort})")
            if sort == "Int" and e.low > -INFINITY:
                self._commands.append(f"(assert (<= {numeral(int(e.low))} {name}))")
            if sort == "Int" and e.high < INFINITY:
                self._commands.append(f"(assert (<= {name} {numeral(int(e.high))}))")
        else:
            name = self._names[e] = f"t{len(self._names)}"
            self._commands.append(f"(define-fun {name} () {sort} {self._spell(e)})")

    def _spell(self, e: Expr) -> str:
        args, write = e.args, self.truth if is_condition(e) else self.number
        match e.op:
            case Op.AND | Op.OR:
                return f"({e.op.name.lower()} {' '.join(map(self.truth, args))})"
            case Op.EQ:
                write = self.truth if all(map(is_condition, args)) else self.number
                return f"(= {write(args[0])} {write(args[1])})"
            case Op.ITE:
                return f"(ite {self.truth(args[0])} {write(args[1])} {write(args[2])})"
            case Op.LE | Op.MUL:
                return f"({'<=' if e.op is Op.LE else '*'} {' '.join(map(self.number, args))})"
            case Op.LINEAR:
                pairs = zip(e.data[1], map(self.number, args), strict=True)
                terms = (term if factor == 1 else f"(* {numeral(factor)} {term})" for factor, term in pairs)
                return f"(+ {' '.join(terms)} {numeral(e.data[0])})"
            case Op.DIV | Op.MOD:
                return division(e, *map(self.number, args))
        raise AssertionError(f"{e.op.name} is no part of a circuit")
