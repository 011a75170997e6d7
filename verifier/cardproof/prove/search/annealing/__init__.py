"""Falsification by simulated annealing, for games too rare for random play and too long for a solver.

A plan (`plans`) fixes every shuffle and move. Its game is played (`trials`) and scored (`fitness`) by the
gauge's reading, or else by approach level and branch distance, as in search-based testing. A population of
plans is annealed (`annealer`), with restarts of growing length (`restarts`). Every plan gives a legal game,
so no change needs repair, and the best is played again by the interpreter (`witnesses`).

A game that must keep to a limit throughout has a fitness (`limits`), changes (`rearranging`) and a search
(`deepening`) of its own.
"""

from cardproof.prove.search.annealing.deepening import deepen
from cardproof.prove.search.annealing.restarts import climb, find_loop

__all__ = ["climb", "deepen", "find_loop"]
