"""What the evidence found so far says of each property. The kernel has not checked it yet."""

from dataclasses import dataclass, field
from fractions import Fraction

from cardproof.ir.expr import INFINITY, Bound
from cardproof.ir.program import Program
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.exhaustive import Census
from cardproof.prove.kernel.invariants_and_rankings import Goal, Limit
from cardproof.prove.kernel.properties import Property


@dataclass(frozen=True)
class Ledger:
    """Readings are times the property's sign, so that further is always higher."""

    program: Program
    evidence: Evidence
    censuses: list[Census] = field(default_factory=list)
    # For the gauge of each `chance` claim that is settled, its probability. None if it is never looked at.
    fractions: dict[int, Fraction | None] = field(default_factory=dict)

    def seen(self, prop: Property) -> Bound:
        sighting = self.evidence.games.get((prop.gauge, prop.purpose))
        return prop.sign * sighting.value if sighting else -INFINITY

    def reach(self, prop: Property) -> Bound:
        proved, _ = prop.support(self.program, self._goals())
        return min([proved, *(census.reach(prop) for census in self.censuses)])

    def open_probes(self, prop: Property, limit: Limit) -> list[int]:
        """The probes at which it has yet to be proved."""
        tightest, wanted = prop.by_probe(self.program, self._goals()), prop.reach_of(limit)
        return [at for at, known in tightest.items() if known is None or prop.reach_of(known) > wanted]

    def _goals(self) -> list[Goal]:
        return [goal for lemma in self.evidence.lemmas for goal in lemma.goals]

    def is_settled(self, prop: Property) -> bool:
        if prop.form == "keeps_secrets":
            return self.evidence.keeps_secrets or self.evidence.twins is not None
        if prop.is_chance:
            return prop.gauge in self.fractions
        reach = self.reach(prop)
        return reach == -INFINITY or prop.verdict(self.seen(prop), reach) != "unknown"
