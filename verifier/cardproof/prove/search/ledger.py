"""What the evidence found so far says of each property. The kernel has not checked it yet."""

from dataclasses import dataclass, field

from cardproof.ir.expr import INFINITY, Bound
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.exhaustive import Census
from cardproof.prove.kernel.properties import Property


@dataclass(frozen=True)
class Ledger:
    """Readings are times the property's sign, so that further is always higher."""

    evidence: Evidence
    censuses: list[Census] = field(default_factory=list)

    def seen(self, prop: Property) -> Bound:
        sighting = self.evidence.games.get((prop.gauge, prop.purpose))
        return prop.sign * sighting.value if sighting else -INFINITY

    def reach(self, prop: Property) -> Bound:
        goals = (goal for lemma in self.evidence.lemmas for goal in lemma.goals)
        counted = (census.reach(prop) for census in self.censuses)
        return min([*map(prop.reach_of, goals), *counted], default=INFINITY)

    def is_settled(self, prop: Property) -> bool:
        reach = self.reach(prop)
        return reach == -INFINITY or prop.verdict(self.seen(prop), reach) != "unknown"
