"""The settings with which an invariant is looked for."""

from dataclasses import dataclass

from cardproof.prove.kernel.abstraction.facts import Detail


@dataclass(frozen=True)
class Strategy:
    # The most that the solver is told, where less is not enough. More detail brings more features.
    detail: Detail
    # How many queries may be put to the solver, for every four loop heads.
    queries: int
    # How many cases one candidate may combine.
    reach: int = 1
    # The least score of a candidate that is always worth a try.
    strong: float = 0.04
    # How many rounds of weaker candidates may be spent on one counterexample.
    patience: int = 4
    # How often a bound follows the solver's counterexamples exactly, before it jumps ahead of them.
    exact_steps: int = 3
    # How many ranking functions may be tried.
    rankings: int = 30
    effort: int = 15_000_000
    # Whether sums that no lap raises are looked for, which takes linear programming.
    has_rates: bool = False


HASTY = Strategy(Detail.COUNTS, 40, strong=0.3, patience=0, exact_steps=0, rankings=3)
QUICK = Strategy(Detail.COUNTS, 200, patience=2, exact_steps=2)
THOROUGH = Strategy(Detail.COUNTS, 800, reach=2, patience=8, exact_steps=8)
RATES = Strategy(Detail.SUMS, 80, patience=2, exact_steps=2, has_rates=True)
SUMS = Strategy(Detail.SUMS, 400)
CLASSES = Strategy(Detail.CLASSES, 300, strong=0.1, patience=1)
FACES = Strategy(Detail.FACES, 200)
CARDS = Strategy(Detail.CARDS, 60)
