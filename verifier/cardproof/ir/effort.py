"""Meters the work of lowering, so that no ruleset can make it run on and on.

Work is counted rather than timed: a ruleset is then accepted or refused alike on every machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Exhausted(Exception):
    pass


@dataclass(slots=True)
class Meter:
    left: int


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def spend(amount: int) -> None:
    if meter := _meter.get():
        meter.left -= amount
        if meter.left < 0:
            raise Exhausted


@contextmanager
def limited(allowance: int) -> Iterator[Meter]:
    """Inside another such block, the outer meter goes on running."""
    meter = _meter.get() or Meter(allowance)
    token = _meter.set(meter)
    try:
        yield meter
    finally:
        _meter.reset(token)
