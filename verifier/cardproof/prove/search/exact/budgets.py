"""How much work a search in the exact encoding may do."""

from dataclasses import dataclass, replace

from cardproof.prove.search.invariants.strategies import CLASSES, QUICK, SUMS, Strategy


@dataclass(frozen=True)
class Budget:
    # The most choices and moves of cards in a region, and the most work to write one query and to solve it.
    events: int
    writing: int
    solving: int
    # How deep k-induction goes.
    depth: int
    # How the facts that a window assumes are looked for. With no strategy, it assumes only what is proved.
    strategies: tuple[Strategy, ...]


# About a second a query; about ten; and as long as the claim has.
SMALL = Budget(events=120, writing=800_000, solving=4_000_000, depth=2, strategies=(QUICK,))
LARGE = Budget(events=300, writing=6_000_000, solving=60_000_000, depth=3, strategies=(QUICK, CLASSES, SUMS))
LARGEST = replace(LARGE, events=500, writing=20_000_000, solving=2_000_000_000)
# For one lap of a loop with a whole pack followed card by card: a few seconds.
ONE_LAP = replace(SMALL, writing=2_000_000, solving=12_000_000)
LOCAL = replace(SMALL, strategies=())
