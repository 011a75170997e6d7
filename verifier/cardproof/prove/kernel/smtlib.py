"""Pieces of SMT-LIB that both models write."""

from cardproof.ir.expr import Expr, Op


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def division(e: Expr, x: str, y: str) -> str:
    """SMT-LIB agrees with rounding down only for a positive divisor, and leaves division by zero open."""
    positive = f"({'div' if e.op is Op.DIV else 'mod'} {x} {y})"
    if e.args[1].low > 0:
        return positive
    negative = f"(div (- {x}) (- {y}))" if e.op is Op.DIV else f"(- (mod (- {x}) (- {y})))"
    return f"(ite (> {y} 0) {positive} (ite (< {y} 0) {negative} 0))"
