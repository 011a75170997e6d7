"""Checks evidence, and alone turns what passes into verdicts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from cardproof.ir.build import NumberTooLarge
from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel import abstract_lemmas, exact_lemmas, games
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.ending.in_practice import InPractice, in_practice
from cardproof.prove.kernel.evidence import Evidence, Exhaustion, Weighing, from_json
from cardproof.prove.kernel.exact.k_induction import ExactModel
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Goal, Lemma, Limit
from cardproof.prove.kernel.odds.apart import without_odds
from cardproof.prove.kernel.pairs import lemmas as pair_lemmas
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.twins import Twins, give_a_secret_away, suspects_of
from cardproof.prove.results import Method

if TYPE_CHECKING:
    from cardproof.prove.kernel.exhaustive import Census


@dataclass
class Finding:
    """What checked evidence shows about one property. `lemmas` ends with the one that gives `reach`."""

    seen: Bound = -INFINITY
    reach: Bound = INFINITY
    game: games.Reading | games.Repeat | Twins | None = None
    game_method: Method | None = None
    lemmas: list[Lemma] = field(default_factory=list)
    # Whether `reach` comes from an exhaustive search, and from no lemma.
    is_exhaustive: bool = False
    # Of a `chance` claim: its exact probability, and how that was found.
    fraction: Fraction | None = None
    fraction_method: Method | None = None
    # Of the chance of ending; and of a step that can go on for ever by luck.
    in_practice: InPractice | None = None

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
        self._with_odds, program = program, without_odds(program)
        self._program, self._model, self._exact = program, Model(program), ExactModel(program)
        try:
            evidence = from_json(json.loads(stored), program)
        except Exception:  # whatever is wrong with it, it shows nothing
            evidence = Evidence()
        self._evidence, self._games, self._weighings = evidence, evidence.games, evidence.weighings
        self._endings: dict[str, tuple[InPractice, list[Goal]]] = {}
        # The valid lemmas, in the company in which they were checked.
        self.runs: list[list[Lemma]] = []
        for run in _runs(evidence.lemmas):
            # Checking several together shares the work; one by one is for when that fails.
            if not self._admit(run) and len(run) > 1:
                for lemma in run:
                    self._admit([lemma])
        self._censuses = [found for x in evidence.exhaustions if (found := _census(program, x))]

    @property
    def lemmas(self) -> list[Lemma]:
        return [lemma for run in self.runs for lemma in run]

    def examine(self, prop: Property) -> Finding:
        if prop.is_chance:
            return self._odds(prop)
        if prop.form == "keeps_secrets":
            return self._secrets()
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
            if finding.game and finding.game.needs_chance:
                finding.in_practice = self._in_practice(prop.step)[0]
        else:
            reading = games.extreme_reading(
                self._program, sighting.record, prop.gauge, prop.upward, sighting.value, True
            )
            finding.game, finding.seen = reading, prop.sign * reading.value if reading else -INFINITY
        return finding

    def _secrets(self) -> Finding:
        """As for a claim that must hold: a proof keeps it from false, and two games reach that."""
        finding, twins = Finding(), self._evidence.twins
        if self._evidence.keeps_secrets and not suspects_of(self._with_odds):
            finding.reach = -1
        if twins and give_a_secret_away(self._program, twins):
            finding.game, finding.seen = twins, 0
        return finding

    def _odds(self, prop: Property) -> Finding:
        if prop.form == "chance" and prop.gauge in self._weighings:
            return _weighed(self._with_odds, prop.gauge, self._weighings[prop.gauge])
        return self._chance_of_ending(prop) if prop.form == "chance_ends" else Finding()

    def _chance_of_ending(self, prop: Property) -> Finding:
        surely = self.examine(prop.surely)
        if prop.surely.verdict(surely.seen, surely.reach) == "proved":
            method = Method.EXHAUSTIVE if surely.is_exhaustive else surely.lemmas[-1].method
            return Finding(lemmas=surely.lemmas, in_practice=InPractice(Fraction(1), Fraction(1), method))
        found, needed = self._in_practice(prop.step)
        lemmas = _leading_to(self.lemmas, needed)
        return Finding(game=surely.game, game_method=surely.game_method, lemmas=lemmas, in_practice=found)

    def _in_practice(self, step: str) -> tuple[InPractice, list[Goal]]:
        if step not in self._endings:
            goals = [goal for lemma in self.lemmas for goal in lemma.goals]
            self._endings[step] = in_practice(self._program, step, self._evidence, goals)
        return self._endings[step]

    def _admit(self, run: list[Lemma]) -> bool:
        try:
            if run[0].pairs is not None:
                is_valid = pair_lemmas.is_valid(self._program, *run)
            elif run[0].window:
                is_valid = exact_lemmas.is_valid(self._exact, self.lemmas, *run)
            else:
                is_valid = abstract_lemmas.is_valid(self._model, self.lemmas, *run)
        except NumberTooLarge:
            return False
        if is_valid:
            self.runs.append(run)
        return is_valid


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


def _weighed(program: Program, gauge: int, how: Weighing) -> Finding:
    from cardproof.prove.kernel.odds.race import GaveUp
    from cardproof.prove.kernel.odds.weighing import probability

    try:
        fraction = probability(program, gauge, how)
    except GaveUp:
        return Finding()
    if fraction is None:
        return Finding(reach=-INFINITY, is_exhaustive=True)
    return Finding(
        fraction=fraction, fraction_method=Method.COUNTING if how.steps is None else Method.WEIGHING
    )


def _runs(lemmas: Sequence[Lemma]) -> list[list[Lemma]]:
    """Neighbours that can be checked together."""
    runs = groupby(
        enumerate(lemmas), key=lambda entry: (-1 if entry[1].is_abstract else entry[0], entry[1].detail)
    )
    return [[lemma for _, lemma in run] for _, run in runs]
