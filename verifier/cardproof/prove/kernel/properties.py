"""What a claim asks of a program, and which verdict follows from a game and a proof."""

from dataclasses import dataclass

from cardproof.ir.expr import INFINITY, Bound
from cardproof.prove.kernel.evidence import Purpose
from cardproof.prove.kernel.invariants_and_rankings import Goal, Limit, Ranking
from cardproof.prove.results import Verdict
from cardproof.syntax import tree


@dataclass(frozen=True)
class Property:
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
