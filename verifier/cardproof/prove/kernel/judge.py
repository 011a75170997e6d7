"""Checks evidence, and alone turns what passes into verdicts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING

from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel import games
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence, Exhaustion, from_json
from cardproof.prove.kernel.invariants_and_rankings import (
    Goal,
    Lemma,
    Limit,
    as_smtlib,
    is_valid,
    needs_a_solver,
)
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method

if TYPE_CHECKING:
    from cardproof.prove.kernel.exhaustive import Census


@dataclass
class Finding:
    """What checked evidence shows about one property. `lemmas` ends with the one that gives `reach`."""

    seen: Bound = -INFINITY
    reach: Bound = INFINITY
    game: games.Reading | games.Repeat | None = None
    game_method: Method | None = None
    lemmas: list[Lemma] = field(default_factory=list)
    # Whether `reach` comes from an exhaustive search, and from no lemma.
    is_exhaustive: bool = False

    @property
    def goal(self) -> Goal | None:
        return self.lemmas[-1].goals[0] if self.lemmas else None


class Judge:
    """The kernel's only door. It takes evidence as JSON text and derives a model of its own.

    So nothing that a search has made, neither an expression's bounds nor a fact in its model, is believed.
    """

    def __init__(self, program: Program, stored: str) -> None:
        self._program, self._model = program, Model(program)
        try:
            evidence = from_json(json.loads(stored), program)
        except Exception:  # whatever is wrong with it, it shows nothing
            evidence = Evidence()
        self._games = evidence.games
        self.lemmas = _valid_lemmas(self._model, evidence.lemmas)
        self._censuses = [found for x in evidence.exhaustions if (found := _census(program, x))]

    def examine(self, prop: Property) -> Finding:
        finding = Finding()
        for index, lemma in enumerate(self.lemmas):
            for goal in lemma.goals:
                if prop.reach_of(goal) < finding.reach:
                    finding.reach = prop.reach_of(goal)
                    is_alone = isinstance(goal, Limit) and goal.anywhere
                    earlier = [] if is_alone else [replace(x, goals=()) for x in self.lemmas[:index]]
                    finding.lemmas = [*earlier, replace(lemma, goals=(goal,))]
        for census in self._censuses:
            if census.reach(prop) < finding.reach:
                finding = Finding(reach=census.reach(prop), is_exhaustive=True)
        sighting = self._games.get((prop.gauge, prop.purpose))
        if sighting is None:
            return finding
        finding.game_method = sighting.method
        if prop.form == "ends":
            finding.game = games.find_repeat(self._program, sighting.record, prop.step, with_events=True)
            finding.seen = 0 if finding.game else -INFINITY
        else:
            reading = games.extreme_reading(
                self._program, sighting.record, prop.gauge, prop.upward, sighting.value, True
            )
            finding.game, finding.seen = reading, prop.sign * reading.value if reading else -INFINITY
        return finding

    def certificate(self, finding: Finding) -> str | None:
        """The proof in SMT-LIB, if there is one and it leaves a solver anything to check."""
        if not (finding.goal and needs_a_solver(self._model, finding.goal)):
            return None
        return as_smtlib(self._model, [_as_one(run) for run in _runs(finding.lemmas)])


def _census(program: Program, asked: Exhaustion) -> "Census | None":
    # Most evidence needs neither NumPy nor LLVM, which are slow to load.
    from cardproof.prove.kernel.exhaustive import census

    return census(program, asked)


def _runs(lemmas: Sequence[Lemma]) -> list[list[Lemma]]:
    return [list(run) for _, run in groupby(lemmas, key=lambda lemma: lemma.detail)]


def _valid_lemmas(model: Model, lemmas: Sequence[Lemma]) -> list[Lemma]:
    valid: list[Lemma] = []
    for alike in _runs(lemmas):
        # Checking several as one shares the work; one by one is for when that fails.
        if is_valid(model, valid, _as_one(alike)):
            valid += alike
        elif len(alike) > 1:
            for lemma in alike:
                if is_valid(model, valid, lemma):
                    valid.append(lemma)
    return valid


def _as_one(lemmas: Sequence[Lemma]) -> Lemma:
    heads = dict.fromkeys(head for lemma in lemmas for head in lemma.invariant)
    invariant = {head: tuple(e for lemma in lemmas for e in lemma.invariant.get(head, ())) for head in heads}
    goals = tuple(goal for lemma in lemmas for goal in lemma.goals)
    coarse = frozenset.intersection(*(lemma.coarse for lemma in lemmas))
    return replace(lemmas[-1], invariant=invariant, goals=goals, coarse=coarse)
