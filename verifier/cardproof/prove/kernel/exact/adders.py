"""Compares a large weighted sum of Booleans with a number, in binary."""

from collections import defaultdict, deque

from cardproof.ir import build as b
from cardproof.ir.expr import Expr


def sum_at_most(terms: list[tuple[int, Expr]], most: int) -> Expr:
    """That a weighted sum of Booleans is at most that, by adders with as many bits as it takes."""
    columns: dict[int, deque[Expr]] = defaultdict(deque)
    for factor, part in terms:
        most += max(-factor, 0)
        for place in range(abs(factor).bit_length()):
            if abs(factor) >> place & 1:
                columns[place].append(part if factor > 0 else b.not_(part))
    is_within, place = b.const(most >= 0), 0
    while most >= 0 and place <= max(columns):
        column = columns[place]
        while len(column) > 1:
            x, y, z = column.popleft(), column.popleft(), column.popleft() if column else b.FALSE
            differ = b.not_(b.equal(x, y))
            column.append(b.not_(b.equal(differ, z)))
            columns[place + 1].append(b.or_(b.and_(x, y), b.and_(differ, z)))
        is_clear = b.not_(column[0]) if column else b.TRUE
        is_within = b.or_(is_clear, is_within) if most >> place & 1 else b.and_(is_clear, is_within)
        place += 1
    return b.TRUE if most >> place > 0 else is_within
