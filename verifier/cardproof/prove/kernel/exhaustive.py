"""Settles properties by visiting every position. The evidence says only what to look at, and the budget."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType

from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.space import Incomplete, Space
from cardproof.engine.native.jit import Unavailable
from cardproof.engine.per_program import per_program
from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel.evidence import Exhaustion
from cardproof.prove.kernel.properties import Property


@dataclass(frozen=True)
class Census:
    """What a finished search shows: how far each gauge goes, up and down, and which steps end."""

    peaks: Mapping[tuple[int, bool], Bound]
    ending: frozenset[str]

    def reach(self, prop: Property) -> Bound:
        """As `Property.reach_of`."""
        if prop.form == "ends":
            return -INFINITY if prop.step in self.ending else INFINITY
        return self.peaks.get((prop.gauge, prop.upward), INFINITY)


# A search that has just been finished in this process is not run again for the judge.
_finished: Callable[[Program], dict[Exhaustion, Census]] = per_program(lambda _: {})


class Survey:
    """One search. Its `space` and `cycles` are for making games, whether or not it has finished.

    Raises `Unavailable` if the program cannot be compiled.
    """

    def __init__(self, program: Program, asked: Exhaustion, on_pause: Callable[[], None]) -> None:
        self.space = space = Space(Reduction(program, asked.gauges), asked.positions, on_pause)
        self.cycles: dict[str, list[int]] = {}
        self.census: Census | None = None
        self.needs_more = False
        try:
            space.explore()
        except Incomplete as problem:
            self.needs_more = problem.needs_more
            return
        peaks = {(g, upward): space.peak(g, upward) for g in asked.gauges for upward in (False, True)}
        with suppress(Incomplete):
            has_cycles = bool(asked.steps and space.cycle_inside(None))
            for step in sorted(asked.steps):
                self.cycles[step] = space.cycle_inside(step) if has_cycles else []
        ending = frozenset(step for step, cycle in self.cycles.items() if not cycle)
        self.census = _finished(program)[asked] = Census(MappingProxyType(peaks), ending)


def census(program: Program, asked: Exhaustion) -> Census | None:
    """None unless the search can be finished."""
    with suppress(Unavailable):
        return _finished(program).get(asked) or Survey(program, asked, lambda: None).census
    return None
