"""What a claim asks of a program, and which verdict follows from a game and a proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Probe, Program
from cardproof.prove.kernel.evidence import Purpose
from cardproof.prove.kernel.invariants_and_rankings import Goal, Limit, Ranking
from cardproof.prove.results import Verdict
from cardproof.syntax import tree


@dataclass(frozen=True)
class Property:
    """A claim as the kernel sees it: how high or low its gauge goes, whether `step` ends, or how likely."""

    gauge: int
    form: tree.Form
    expected: int | None = None
    step: str = "main"
    # The probability that a `chance` claim states.
    figure: Fraction | None = None

    @property
    def is_chance(self) -> bool:
        return self.form in ("chance", "chance_ends")

    @property
    def surely(self) -> "Property":
        """For the chance that a step ends, the claim that it always does. Any other is itself."""
        return replace(self, form="ends", figure=None) if self.form == "chance_ends" else self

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
        return "loop" if self.surely.form == "ends" else "high" if self.upward else "low"

    @property
    def target(self) -> int | None:
        """The reading that a game would have to reach."""
        return self.expected if self.is_extreme else int(self.upward)

    def limit(self, end: int) -> Limit:
        return Limit(self.gauge, None, end) if self.upward else Limit(self.gauge, end, None)

    def reach_of(self, goal: Goal) -> Bound:
        """How far `goal` lets the gauge go at its probes, times `sign`. For "ends", below zero settles it."""
        if isinstance(goal, Ranking):
            return -INFINITY if self.form == "ends" and goal.step == self.step else INFINITY
        if not isinstance(goal, Limit) or goal.gauge != self.gauge or self.form == "ends":
            return INFINITY
        if goal.low is not None and goal.high is not None and goal.low > goal.high:
            return -INFINITY
        end = goal.high if self.upward else goal.low
        return INFINITY if end is None else self.sign * end

    def support(self, program: Program, goals: Sequence[Goal]) -> tuple[Bound, list[Goal]]:
        """How far these proved goals let the gauge go, and those of them that it takes."""
        partial = [goal for goal in goals if isinstance(goal, Limit) and goal.probes is not None]
        whole = [goal for goal in goals if not isinstance(goal, Limit) or goal.probes is None]
        options = [[goal] for goal in whole]
        tightest = list(dict.fromkeys(self.by_probe(program, partial).values())) if partial else []
        if tightest and None not in tightest:
            options.append([goal for goal in tightest if goal])
        reaches = ((max(map(self.reach_of, option)), option) for option in options)
        return min([(INFINITY, []), *reaches], key=lambda pair: pair[0])

    def by_probe(self, program: Program, goals: Sequence[Goal]) -> dict[int, Limit | None]:
        """For each of the gauge's probes, the goal that limits it most."""
        limits = sorted(
            (g for g in goals if isinstance(g, Limit) and g.gauge == self.gauge), key=self.reach_of
        )
        probes = (
            (at, n) for at, n in enumerate(program.nodes) if isinstance(n, Probe) and n.gauge == self.gauge
        )
        return {
            at: next((limit for limit in limits if limit.covers(at, probe)), None) for at, probe in probes
        }

    def verdict(self, seen: Bound, reach: Bound) -> Verdict:
        """`seen` by a game and `reach` allowed by a proof, both times `sign`. A repeat counts as seeing 0."""
        if seen > reach:
            raise AssertionError("a replayed game contradicts a checked proof")
        if self.is_chance:
            # What is never looked at has no odds.
            return "refuted" if reach == -INFINITY else "unknown"
        if self.is_extreme:
            if self.expected is not None and not seen <= self.sign * self.expected <= reach:
                return "refuted"
            if reach == -INFINITY:
                # What is never looked at has no greatest value.
                return "refuted"
            return "proved" if seen == reach else "unknown"
        target = int(self.upward)
        if seen >= target:
            return "proved" if self.form == "possible" else "refuted"
        if reach < target:
            return "refuted" if self.form == "possible" else "proved"
        return "unknown"

    def verdict_on(self, fraction: Fraction) -> Verdict:
        """Of a `chance` claim whose exact probability is known."""
        return "proved" if self.figure in (None, fraction) else "refuted"

    def verdict_within(self, low: Fraction, high: Fraction, is_below_one: bool) -> Verdict:
        """Of a `chance` claim whose probability has these bounds."""
        if is_below_one and low == 1:
            raise AssertionError("a replayed game contradicts a checked proof")
        if low == high:
            return self.verdict_on(low)
        is_wrong = self.figure is not None and not low <= self.figure <= high
        return "refuted" if is_wrong or (is_below_one and self.figure == 1) else "unknown"

    def rests_on_proof(self, seen: Bound, reach: Bound) -> bool:
        """Whether the verdict takes more than a game."""
        return self.verdict(seen, reach) != "unknown" and self.verdict(seen, INFINITY) == "unknown"
