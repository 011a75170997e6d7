"""Notices a game that is getting out of hand, as when nobody takes from a table whose subsets are moves."""

from cardproof.engine.python.runtime import DEEP_LOOPS

# Deep loops from one pause to the next: about a tenth of a second.
_MOST_LOOPS = 50_000


class CostWatch:
    def __init__(self) -> None:
        self._loops = DEEP_LOOPS.count
        self.has_tripped = False

    def is_too_costly(self) -> bool:
        """Ask at each pause."""
        self.has_tripped |= DEEP_LOOPS.count - self._loops > _MOST_LOOPS
        self._loops = DEEP_LOOPS.count
        return self.has_tripped
