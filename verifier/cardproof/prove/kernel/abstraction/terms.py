"""Choices among terms, in the forms that cost a solver least."""

from collections.abc import Callable, Sequence

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op
from cardproof.prove.kernel.abstraction.facts import SHORT_SUM


def by_number(index: Expr, numbers: range, entry: Callable[[int], Expr]) -> Expr:
    """`entry(index)`, for an index known to lie among `numbers`."""
    possible = [n for n in numbers if index.low <= n <= index.high] or [numbers[0]]
    result = entry(possible[-1])
    for number in reversed(possible[:-1]):
        result = b.ite(b.equal(index, b.const(number)), entry(number), result)
    return result


def only_if(condition: Expr, amount: Expr) -> Expr:
    if condition.op is Op.EQ and condition.args[0].op is Op.UNKNOWN and condition.args[1].is_const:
        # Cards that are moved only if there are four of them are four cards.
        amount = _with_value(amount, *condition.args)
    if amount.op is Op.LINEAR and len(amount.args) <= SHORT_SUM and all(arg.is_truth for arg in amount.args):
        # A sum of noughts and ones leaves a solver nothing to split on but the tests themselves.
        tests = (b.and_(condition, arg) for arg in amount.args)
        return b.linear([(amount.data[0], condition), *zip(amount.data[1], tests, strict=True)])
    return b.ite(condition, amount, b.ZERO)


def _with_value(amount: Expr, term: Expr, value: Expr) -> Expr:
    """Puts `value` in wherever `term` is added to the amount, always or on some condition."""
    if amount.op is Op.LINEAR:
        return b.rebuild(amount, [_with_value(arg, term, value) for arg in amount.args])
    if amount.op is Op.ITE and {*amount.args[1:]} == {term, b.ZERO}:
        return b.multiply(value, amount.args[0] if amount.args[1] is term else b.not_(amount.args[0]))
    return value if amount is term else amount


def first_case(cases: Sequence[tuple[Expr, Expr]]) -> Expr:
    result = cases[-1][1]
    for condition, value in reversed(cases[:-1]):
        # `x + (1 if c else 0)` costs a solver less than `x + 1 if c else x`.
        difference = b.subtract(value, result) if Op.LINEAR in (value.op, result.op) else None
        if difference is not None and _terms(difference) < max(_terms(value), _terms(result)):
            if _terms(result) <= _terms(value):
                result = b.add(result, only_if(condition, difference))
            else:
                result = b.add(value, only_if(b.not_(condition), b.negate(difference)))
        elif value is b.ZERO and result.op is Op.UNKNOWN:
            result = only_if(b.not_(condition), result)
        elif result is b.ZERO and value.op is Op.UNKNOWN:
            result = only_if(condition, value)
        else:
            result = b.ite(condition, value, result)
    return result


def _terms(e: Expr) -> int:
    return len(e.args) + (1 if e.data[0] else 0) if e.op is Op.LINEAR else 1
