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
                    yield distance(mover, 1, tests)


def way(seat: int, stride: int, players: int) -> list[int]:
    """The seats that the turn comes to, from this one on."""
    return [*dict.fromkeys((seat + laps * stride) % players for laps in range(players))]


def distance(mover: Expr, stride: int, tests: Sequence[Expr]) -> Expr:
    """How many strides there are from the mover to the first seat whose test holds."""

    def from_seat(seat: int) -> Expr:
        found = b.const(len(tests))
        for laps, passed in reversed([*enumerate(way(seat, stride, len(tests)))]):
            found = b.ite(tests[passed], b.const(laps), found)
        return found

    return b.select(mover, [from_seat(seat) for seat in range(len(tests))])
