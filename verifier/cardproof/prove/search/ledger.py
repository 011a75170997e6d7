"""What the evidence found so far says of each question. The kernel has not checked it yet."""

from dataclasses import dataclass

from cardproof.ir.expr import INFINITY, Bound
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.judge import Question


@dataclass(frozen=True)
class Ledger:
    """Readings are times the question's sign, so that further is always higher."""

    evidence: Evidence

    def seen(self, question: Question) -> Bound:
        sighting = self.evidence.games.get((question.gauge, question.purpose))
        return question.sign * sighting.value if sighting else -INFINITY

    def reach(self, question: Question) -> Bound:
        goals = (goal for lemma in self.evidence.lemmas for goal in lemma.goals)
        return min(map(question.reach_of, goals), default=INFINITY)

    def is_settled(self, question: Question) -> bool:
        reach = self.reach(question)
        return reach == -INFINITY or question.verdict(self.seen(question), reach) != "unknown"
