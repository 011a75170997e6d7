"""Checks evidence, and alone turns what passes into verdicts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING

from cardproof.ir.build import NumberTooLarge
from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel import exact_lemmas, games
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence, Exhaustion, from_json
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import ExactModel
from cardproof.prove.kernel.invariants_and_rankings import (
    Assertion,
    Goal,
    Lemma,
    Limit,
    as_smtlib,
    is_valid,
    needs_a_solver,
)
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.solver import PRELUDE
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
        """The last that it rests on."""
        goals = (goal for lemma in self.lemmas for goal in lemma.goals if not isinstance(goal, Assertion))
        return [None, *goals][-1]


class Judge:
    """The kernel's only door. It takes evidence as JSON text and derives a model of its own.

    So nothing that a search has made, neither an expression's bounds nor a fact in its model, is believed.
    """

    def __init__(self, program: Program, stored: str) -> None:
        self._program, self._model, self._exact = program, Model(program), ExactModel(program)
        try:
            evidence = from_json(json.loads(stored), program)
        except Exception:  # whatever is wrong with it, it shows nothing
            evidence = Evidence()
        self._games = evidence.games
        # The valid lemmas, merged as they were for their check.
        self._as_checked: list[Lemma] = []
        self._is_valid_alone: dict[tuple[int, tuple[Goal, ...]], bool] = {}
        self.lemmas = self._valid(evidence.lemmas)
        self._censuses = [found for x in evidence.exhaustions if (found := _census(program, x))]

    def examine(self, prop: Property) -> Finding:
        reach, needed = prop.support(self._program, [goal for lemma in self.lemmas for goal in lemma.goals])
        finding = Finding(reach=reach, lemmas=_leading_to(self.lemmas, needed))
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
        own = [(x, goal) for x in finding.lemmas for goal in x.goals if not isinstance(goal, Assertion)]
        if not any(lemma.window or needs_a_solver(self._model, goal) for lemma, goal in own):
            return None
        lemmas = [_as_one(run) for run in _runs(finding.lemmas)]
        if not all(self._stands_alone(finding.lemmas, index) for index in range(len(finding.lemmas))):
            lemmas = self._as_checked
        arithmetic, propositional = [], []
        for index, lemma in enumerate(lemmas):
            if lemma.window:
                queries = exact_lemmas.as_smtlib(self._exact, lemmas[:index], lemma)
            else:
                queries = as_smtlib(self._model, lemmas[:index], lemma)
            for origin, text in queries:
                heading = f"; Lemma {index + 1}, from {origin}\n"
                if lemma.window and lemma.window.theory is Theory.BOOLEAN:
                    # Only when the logic says so does a solver go about it as a SAT solver would.
                    propositional.append(f"{heading}(reset)\n(set-logic QF_UF)\n{text}")
                else:
                    arithmetic.append(f"{heading}(push 1)\n{text}(pop 1)\n")
        return PRELUDE + "".join(arithmetic + propositional) if arithmetic or propositional else None

    def _valid(self, lemmas: Sequence[Lemma]) -> list[Lemma]:
        valid: list[Lemma] = []
        for alike in _runs(lemmas):
            # Checking several as one shares the work; one by one is for when that fails.
            if self._follows(valid, merged := _as_one(alike)):
                valid += alike
                self._as_checked.append(merged)
            elif len(alike) > 1:
                for lemma in alike:
                    if self._follows(valid, lemma):
                        valid.append(lemma)
                        self._as_checked.append(lemma)
        return valid

    def _stands_alone(self, lemmas: Sequence[Lemma], index: int) -> bool:
        """A lemma that passed in company may owe that to a later one, which its certificate leaves out."""
        lemma = lemmas[index]
        if (key := (index, lemma.goals)) not in self._is_valid_alone:
            self._is_valid_alone[key] = bool(lemma.window) or self._follows(lemmas[:index], lemma)
        return self._is_valid_alone[key]

    def _follows(self, valid: Sequence[Lemma], lemma: Lemma) -> bool:
        try:
            if lemma.window:
                return exact_lemmas.is_valid(self._exact, valid, lemma)
            return is_valid(self._model, valid, lemma)
        except NumberTooLarge:
            return False


def _leading_to(lemmas: Sequence[Lemma], needed: list[Goal]) -> list[Lemma]:
    """The lemmas up to the last with a needed goal, less the goals on which nothing can lean."""
    last = max(
        (index for index, x in enumerate(lemmas) if any(g is own for g in needed for own in x.goals)),
        default=-1,
    )
    if len(needed) == 1 and isinstance(needed[0], Limit) and needed[0].anywhere and not lemmas[last].window:
        return [replace(lemmas[last], invariant={}, goals=tuple(needed))]
    found = []
    for lemma in lemmas[: last + 1]:
        kept = tuple(g for g in lemma.goals if isinstance(g, Assertion) or any(g is own for own in needed))
        # The goals of an exact lemma are each other's induction hypothesis.
        found.append(lemma if lemma.window and kept else replace(lemma, goals=kept))
    return found


def _census(program: Program, asked: Exhaustion) -> "Census | None":
    # Most evidence needs neither NumPy nor LLVM, which are slow to load.
    from cardproof.prove.kernel.exhaustive import census

    return census(program, asked)


def _runs(lemmas: Sequence[Lemma]) -> list[list[Lemma]]:
    """Neighbours that can be checked as one."""
    runs = groupby(
        enumerate(lemmas), key=lambda entry: (entry[0] if entry[1].window else -1, entry[1].detail)
    )
    return [[lemma for _, lemma in run] for _, run in runs]


def _as_one(lemmas: Sequence[Lemma]) -> Lemma:
    heads = dict.fromkeys(head for lemma in lemmas for head in lemma.invariant)
    invariant = {head: tuple(e for lemma in lemmas for e in lemma.invariant.get(head, ())) for head in heads}
    goals = tuple(goal for lemma in lemmas for goal in lemma.goals)
    coarse = frozenset.intersection(*(lemma.coarse for lemma in lemmas))
    return replace(lemmas[-1], invariant=invariant, goals=goals, coarse=coarse)
