"""Keeps what has been worked out about a program for as long as the program lives."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from cardproof.ir.program import Program

T = TypeVar("T")


def per_program(work_out: Callable[[Program], T]) -> Callable[[Program], T]:
    """The result must not refer to the program, or neither is ever let go."""
    known: WeakKeyDictionary[Program, T] = WeakKeyDictionary()

    def remembered(program: Program) -> T:
        if program not in known:
            known[program] = work_out(program)
        return known[program]

    return remembered
