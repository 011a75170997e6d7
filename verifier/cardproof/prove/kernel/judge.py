"""Checks evidence, and alone turns what passes into verdicts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel import games
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence, Purpose, from_json
from cardproof.prove.kernel.invariants_and_rankings import (
    Goal,
    Lemma,
    Limit,
    Ranking,
    as_smtlib,
    is_valid,
    needs_a_solver,
)
from cardproof.prove.results import Verdict
from cardproof.syntax import tree


@dataclass(frozen=True)
class Question:
    """A claim as the kernel sees it: how high or low its gauge goes, or whether `step` ends."""

    gauge: int
    form: tree.Form
    expected: int | None = None
    step: str = "main"

    @property
    def upward(self) -> bool:
        """Whether it is high readings that matter. A claim that must hold is about its lowest."""
        return self.form in ("possible", "max")

    @property
    def is_extreme(self) -> bool:
        return self.form in ("max", "min")

    @property
    def sign(self) -> int:
        return 1 if self.upward else -1

    @property
    def purpose(self) -> Purpose:
        return "loop" if self.form == "ends" else "high" if self.upward else "low"

    @property
    def target(self) -> int | None:
        """The reading that a game would have to reach."""
        return self.expected if self.is_extreme else int(self.upward)

    def limit(self, end: int) -> Limit:
        return Limit(self.gauge, None, end) if self.upward else Limit(self.gauge, end, None)

    def reach_of(self, goal: Goal) -> Bound:
        """How far a proof of `goal` lets the gauge go, times `sign`. For "ends", below zero settles it."""
        if isinstance(goal, Ranking):
            return -INFINITY if self.form == "ends" and goal.step == self.step else INFINITY
        if goal.gauge != self.gauge or self.form == "ends":
            return INFINITY
        if goal.low is not None and goal.high is not None and goal.low > goal.high:
            return -INFINITY
        end = goal.high if self.upward else goal.low
        return INFINITY if end is None else self.sign * end

    def verdict(self, seen: Bound, reach: Bound) -> Verdict:
        """`seen` by a game and `reach` allowed by a proof, both times `sign`. A repeat counts as seeing 0."""
        if seen > reach:
            raise AssertionError("a replayed game contradicts a checked proof")
        if self.is_extreme:
            if self.expected is not None and not seen <= self.sign * self.expected <= reach:
                return "refuted"
            return "proved" if seen == reach != -INFINITY else "unknown"
        target = int(self.upward)
        if seen >= target:
            return "proved" if self.form == "possible" else "refuted"
        if reach < target:
            return "refuted" if self.form == "possible" else "proved"
        return "unknown"

    def rests_on_proof(self, seen: Bound, reach: Bound) -> bool:
        """Whether the verdict takes more than a game."""
        return self.verdict(seen, reach) != "unknown" and self.verdict(seen, INFINITY) == "unknown"


@dataclass
class Finding:
    """What checked evidence shows about one question. `lemmas` ends with the one that gives `reach`."""

    seen: Bound = -INFINITY
    reach: Bound = INFINITY
    game: games.Reading | games.Repeat | None = None
    game_method: str = ""
    lemmas: list[Lemma] = field(default_factory=list)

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

    def examine(self, question: Question) -> Finding:
        finding = Finding()
        for index, lemma in enumerate(self.lemmas):
            for goal in lemma.goals:
                if question.reach_of(goal) < finding.reach:
                    finding.reach = question.reach_of(goal)
                    is_alone = isinstance(goal, Limit) and goal.anywhere
                    earlier = [] if is_alone else [replace(x, goals=()) for x in self.lemmas[:index]]
                    finding.lemmas = [*earlier, replace(lemma, goals=(goal,))]
        sighting = self._games.get((question.gauge, question.purpose))
        if sighting is None:
            return finding
        finding.game_method = sighting.method
        if question.form == "ends":
            finding.game = games.find_repeat(self._program, sighting.record, question.step, with_events=True)
            finding.seen = 0 if finding.game else -INFINITY
        else:
            reading = games.extreme_reading(
                self._program, sighting.record, question.gauge, question.upward, sighting.value, True
            )
            finding.game, finding.seen = reading, question.sign * reading.value if reading else -INFINITY
        return finding

    def certificate(self, finding: Finding) -> str | None:
        """The proof in SMT-LIB, if there is one and it leaves a solver anything to check."""
        if not (finding.goal and needs_a_solver(self._model, finding.goal)):
            return None
        return as_smtlib(self._model, [_as_one(run) for run in _runs(finding.lemmas)])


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
