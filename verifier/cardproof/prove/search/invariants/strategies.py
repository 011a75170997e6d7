"""The settings with which an invariant is looked for."""

from dataclasses import dataclass

from cardproof.prove.kernel.abstraction.facts import Detail


@dataclass(frozen=True)
class Tactic:
    # The most that the solver is told, where less is not enough.
    detail: Detail
    # How many questions may be put to the solver, for every four loop heads.
    questions: int
    # How many cases one guess may combine.
    reach: int = 1
    # The least score of a guess that is always worth a try.
    strong: float = 0.04
    # How many rounds of weaker guesses may be spent on one counterexample.
    patience: int = 4
    # How often a bound follows the solver's counterexamples exactly, before it jumps ahead of them.
    exact_steps: int = 3
    # Whether guesses may speak of what the duties and the other claims look at.
    is_rich: bool = False
    # How many ranking functions may be tried.
    rankings: int = 30
    effort: int = 15_000_000


HASTY = Tactic(Detail.COUNTS, 40, strong=0.3, patience=0, exact_steps=0, rankings=3)
QUICK = Tactic(Detail.COUNTS, 200, patience=2, exact_steps=2)
THOROUGH = Tactic(Detail.COUNTS, 800, reach=2, patience=8, exact_steps=8)
SUMS = Tactic(Detail.SUMS, 400, is_rich=True)
FACES = Tactic(Detail.FACES, 200, is_rich=True)
CARDS = Tactic(Detail.CARDS, 60, is_rich=True)
