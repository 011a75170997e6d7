"""Explains a moment of a game: what holds then, and which earlier events brought it about.

Nothing here bears on a verdict. `history.py` replays the game node by node, `readings.py` works out the
source's expressions at any point of it, `reasons.py` says why one has its value, `slicing.py` finds the
events that the value depends on, and `account.py` tells those.
"""
