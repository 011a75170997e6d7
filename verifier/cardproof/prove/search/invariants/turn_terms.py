"""Terms about whoever is on turn, for ranking functions: what the mover holds, and how long a seat must wait.

A loop that passes the turn round often does nothing else, until it comes to a seat that can act. What falls
then is the distance to that seat.
"""

from collections.abc import Iterable, Iterator, Sequence

from cardproof.ir import build as b
from cardproof.ir.expr import Expr


def turn_terms(movers: Iterable[Expr], families: Sequence[Sequence[Expr]]) -> Iterator[Expr]:
    """Each family says the same of every seat, in order."""
    for mover in movers:
        for family in families:
            yield b.select(mover, family)
            if len(family) > 2 and all(member.is_truth for member in family):
                for tests in (family, [*map(b.not_, family)]):
                    yield b.select(mover, [_distance(seat, tests) for seat in range(len(tests))])


def _distance(seat: int, tests: Sequence[Expr]) -> Expr:
    """How many seats there are from this one to the first whose test holds."""
    distance = b.const(len(tests))
    for step in reversed(range(len(tests))):
        distance = b.ite(tests[(seat + step) % len(tests)], b.const(step), distance)
    return distance
