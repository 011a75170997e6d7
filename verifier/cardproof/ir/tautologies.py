"""Recognizes conditions that always hold, by Shannon expansion.

Each test in a condition has a subject: the index of a table, the number that is compared with a constant,
or else the test itself. Subjects are taken to be unrelated, which can only add cases.
"""

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.ir.rewriting import rewritten

# Conditions that an author has written to cover every case need a few dozen.
_MOST_CASES = 200


def is_tautology(condition: Expr) -> bool:
    """False may also mean that it cannot be told."""
    pending, seen = [condition], {b.TRUE}
    while pending:
        if (case := pending.pop()) not in seen:
            if case is b.FALSE or len(seen) > _MOST_CASES:
                return False
            seen.add(case)
            pending += _cases(case)
    return True


def _cases(condition: Expr) -> list[Expr]:
    """What is left of it for each way in which the tests of one subject can come out."""
    tests = [e for e in subexpressions([condition], is_leaf=_is_test) if _is_test(e) and not e.is_const]
    subject = _subject(tests[0])
    own = [test for test in tests if _subject(test) is subject]
    values = {int(min(max(n, subject.low), subject.high)) for test in own for n in _telling_values(test)}
    outcomes = dict.fromkeys(
        tuple(rewritten(test, {subject: b.const(n)}, _never) for test in own) for n in sorted(values)
    )
    return [rewritten(condition, dict(zip(own, outcome, strict=True)), _is_test) for outcome in outcomes]


def _is_test(e: Expr) -> bool:
    return e.op not in (Op.NOT, Op.AND, Op.OR, Op.ITE)


def _never(_: Expr) -> bool:
    return False


def _subject(test: Expr) -> Expr:
    varying = [arg for arg in test.args if not arg.is_const]
    return varying[0] if test.op in (Op.TABLE, Op.EQ, Op.LE) and len(varying) == 1 else test


def _telling_values(test: Expr) -> range:
    """Values of its subject. Between these and those of other tests, no test changes."""
    subject = _subject(test)
    if subject is test or test.op is Op.TABLE:
        return subject.values
    limit = next(arg.data for arg in test.args if arg.is_const)
    return range(limit - 1, limit + 2)
