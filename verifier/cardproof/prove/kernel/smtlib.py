"""Pieces of SMT-LIB that both models write."""

from cardproof.ir.expr import Bound, Expr, Op

# Enough for any count of players.
_FEW_VALUES = 17


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def division(e: Expr, x: str, y: str) -> str:
    """SMT-LIB agrees with rounding down only for a positive divisor, and leaves division by zero open."""
    operator, divisor = "div" if e.op is Op.DIV else "mod", e.args[1]
    positive = _in_cases(operator, x, y, max(divisor.low, 1), divisor.high)
    if divisor.low > 0:
        return positive
    negative = "0"
    if divisor.low < 0:
        mirrored = _in_cases(operator, f"(- {x})", f"(- {y})", 1, -divisor.low)
        negative = mirrored if e.op is Op.DIV else f"(- {mirrored})"
    return f"(ite (> {y} 0) {positive} (ite (< {y} 0) {negative} 0))"


def product(e: Expr, x: str, y: str) -> str:
    wide, narrow = sorted(zip(e.args, (x, y), strict=True), key=lambda pair: pair[0].low - pair[0].high)
    return _in_cases("*", wide[1], narrow[1], narrow[0].low, narrow[0].high)


def _in_cases(operator: str, x: str, y: str, low: Bound, high: Bound) -> str:
    """Where `y` is from `low` to `high`. A case for each of a few values keeps the arithmetic linear."""
    if not 0 <= high - low < _FEW_VALUES:
        return f"({operator} {x} {y})"
    *others, last = map(numeral, range(int(low), int(high) + 1))
    text = f"({operator} {x} {last})"
    for value in others:
        text = f"(ite (= {y} {value}) ({operator} {x} {value}) {text})"
    return text
