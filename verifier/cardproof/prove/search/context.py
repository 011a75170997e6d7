"""What the searches for one program share: its model, sample games, and the lemmas found so far."""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from cardproof.engine.machine import Machine
from cardproof.ir.expr import Expr
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.exact.k_induction import ExactModel
from cardproof.prove.kernel.invariants_and_rankings import Lemma, known_at
from cardproof.prove.results import Obstacle
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.invariants.features import Feature, Features
from cardproof.prove.search.invariants.generator import Generator
from cardproof.prove.search.invariants.rates import Laps
from cardproof.prove.search.names import Names
from cardproof.prove.search.random_play import Samples
from cardproof.prove.search.vectorized import Array
from cardproof.wording.terms import Terms

# So many laps of a loop are enough to tell which sums it conserves.
_LAPS = 150
# Widening tries so many numbers of the rules, then bounds of its own. Each widen is `_GROWTH` times the last.
_THRESHOLDS, _GROWTH = 3, 4
# Keeps a bound near zero from creeping.
_LEAST_STRIDE = 8


class OutOfTime(Exception):
    pass


class Context:
    def __init__(self, model: Model, lemmas: list[Lemma]) -> None:
        self.model, self.program, self.lemmas = model, model.program, lemmas
        self.exact = ExactModel(model.program)
        self.samples = Samples(model.program)
        self.features, self.names = Features(model), Names(model.program)
        self._constants, self._moduli = self.features.constants(), self.features.moduli()
        self.deadline = float("inf")
        self.wording = Terms(model.program)
        self.obstacles: dict[int, Obstacle] = {}
        # The missing facts of each obstacle, which later games may yet show to be false.
        self.missing: dict[int, list[Expr]] = {}
        # For each gauge, the last model that stood in the way of an unrolling, and its reading.
        self.models: dict[int, tuple[int, Assignment]] = {}
        self._columns: dict[tuple[object, int], dict[Expr, Array]] = defaultdict(dict)

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def note(self, gauge: int, obstacle: Obstacle) -> None:
        """For the report, should the claim stay unknown. Of two that say as much, the later is kept."""
        if gauge not in self.obstacles or obstacle.merit >= self.obstacles[gauge].merit:
            self.obstacles[gauge] = obstacle

    def widen(self, value: int, number: int) -> int:
        """Widening with thresholds: a bound at or above `value`, further off for each `number` from 1."""
        further = self._constants[bisect_left(self._constants, value) :]
        if further and number <= _THRESHOLDS:
            return further[min(len(further) - 1, _GROWTH ** (number - 1) - 1)]
        return int(value + (abs(value) + _LEAST_STRIDE) * _GROWTH**number)

    def known_at(self, head: int) -> list[Expr]:
        return known_at(self.program, self.lemmas, head)

    def blank_generator(self, features: Sequence[Feature]) -> Generator:
        return Generator(features, self.program.players, self._constants, self._moduli)

    def generator(self, head: int, features: Sequence[Feature]) -> Generator:
        """A new one, that knows the sampled positions."""
        generator = self.blank_generator(features)
        if steps := self.samples.steps_to(head):
            rows = self._rows(generator, (head, "after"), [step.after for step in steps])
            generator.add(rows, [step.game for step in steps])
            laps = {n: step.before for n, step in enumerate(steps) if step.before and step.before.at == head}
            laps = dict(islice(laps.items(), _LAPS))
            generator.changes = rows[[*laps]] - self._rows(generator, (head, "before"), [*laps.values()])
        return generator

    def laps(self, head: int, generator: Generator) -> list[Laps]:
        """For each loop round the head that the samples go round, the outermost first."""
        steps = self.samples.steps_to(head)
        rows = self._rows(generator, (head, "after"), [step.after for step in steps])
        earlier = [step.lap[0] if step.lap else step.after for step in steps]
        changes = rows - self._rows(generator, (head, "lap"), earlier)
        # A loop's head comes before all the heads inside it.
        outermost = np.array([step.lap[1] if step.lap else -1 for step in steps])
        loops = (outermost >= loop for loop in np.unique(outermost[outermost >= 0]))
        return [Laps(np.unique(changes[x], axis=0), rows[~x]) for x in loops if not x.all()]

    def _rows(self, generator: Generator, key: object, positions: list[Machine]) -> Array:
        columns = self._columns[key, self.samples.games]
        missing = [leaf for leaf in generator.leaves if leaf not in columns]
        columns.update(zip(missing, read(positions, missing).T, strict=True))
        return generator.rows_for(columns, len(positions))


def read(positions: Sequence[Machine], expressions: Sequence[Expr]) -> Array:
    """A row for each position, and a column for each expression."""
    rows = [position.evaluate(*expressions) for position in positions] if expressions else []
    return np.array(rows, np.int64).reshape(len(positions), len(expressions))
