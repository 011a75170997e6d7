"""How far a condition is from coming out as wanted: 0 if it does, and more the more is missing."""

from functools import reduce

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op

FAR = 1 << 20


class Distances:
    def __init__(self) -> None:
        self._known: dict[tuple[Expr, bool], Expr] = {}

    def to(self, condition: Expr, wanted: bool) -> Expr:
        key = condition, wanted
        if key not in self._known:
            try:
                self._known[key] = self._measure(condition, wanted)
            except b.NumberTooLarge:
                self._known[key] = _missed(condition, wanted)
        return self._known[key]

    def _measure(self, e: Expr, wanted: bool) -> Expr:
        match e.op:
            case Op.CONST:
                return b.const(0 if bool(e.data) == wanted else FAR)
            case Op.NOT:
                return self.to(e.args[0], not wanted)
            case Op.AND | Op.OR:
                parts = [self.to(part, wanted) for part in e.args]
                return b.add(*parts) if (e.op is Op.AND) == wanted else reduce(b.smaller, parts)
            case Op.ITE:
                return b.ite(e.args[0], self.to(e.args[1], wanted), self.to(e.args[2], wanted))
            case Op.EQ if wanted:
                return b.add(_excess(*e.args), _excess(*reversed(e.args)))
            case Op.LE:
                return _excess(*e.args) if wanted else _excess(b.add(e.args[1], b.ONE), e.args[0])
        return _missed(e, wanted)


def _excess(x: Expr, y: Expr) -> Expr:
    return b.larger(b.ZERO, b.smaller(b.subtract(x, y), b.const(FAR)))


def _missed(condition: Expr, wanted: bool) -> Expr:
    return b.not_(condition) if wanted else condition
