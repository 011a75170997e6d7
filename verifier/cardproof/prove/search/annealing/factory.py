"""Makes trials and annealers, with native code if it can be had."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from cardproof.engine.native.jit import Unavailable
from cardproof.ir import program as ir
from cardproof.prove.search.annealing.annealer import Annealer
from cardproof.prove.search.annealing.fitness import Measures
from cardproof.prove.search.annealing.native_trials import Meters, NativeTrials, SteeredGames
from cardproof.prove.search.annealing.plans import Genes
from cardproof.prove.search.annealing.trials import InterpretedTrials, Task, Trials

# The interpreter can afford only a few plans.
_SLOW_POPULATION = 8


@lru_cache(maxsize=8)
def _compiled(program: ir.Program) -> SteeredGames | None:
    try:
        return SteeredGames(program, Genes(program))
    except Unavailable:
        return None


class Factory:
    """For one gauge, or with no guide for repeats."""

    def __init__(self, program: ir.Program, guide: Measures | None) -> None:
        self.genes, self.aims = Genes(program), guide.aims if guide else 0
        games = _compiled(program)
        self.trials: Callable[[], Trials]
        if games:
            with suppress(Unavailable):
                self.trials = partial(NativeTrials, games, Meters(games, guide) if guide else None)
                return
        measured = guide.as_program() if guide else program
        self.trials = partial(InterpretedTrials, measured, self.genes, _SLOW_POPULATION)

    def annealer(self, task: Task, seed: int) -> Annealer:
        return Annealer(self.trials(), self.genes, task, seed)
