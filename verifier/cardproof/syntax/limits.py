"""How large a ruleset may be. Each limit is far above any real game."""

import sys

FILE_BYTES = 1_000_000
FILES = 100
ERRORS_SHOWN = 50
NESTING = 1_000
PACK_CARDS = 512
PLAYERS = 16
FAMILY_SIZE = 4_096
UNROLLED_ITEMS = 1_000
INLINED_SIZE = 200_000
# In the units of ir/effort.py.
EFFORT = 3_000_000
STATE_SIZE = 50_000
SETUPS_CHECKED = 64
RANGE_NUMBERS = 100_000
# For one action at one choice. Moves are only counted where ir/cardwise.py allows it.
MOVES_LISTED = 1_000_000
MOVES_COUNTED = 10_000_000
# For one going through of subsets, and for one split.
GROUPS_TRIED = 5_000_000
LARGEST_NUMBER = 2**62


def allow_deep_recursion() -> None:
    """Trees within NESTING are walked recursively, at several frames a level."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * NESTING))
