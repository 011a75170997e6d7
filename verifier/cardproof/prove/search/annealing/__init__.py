"""Hunts down rare games. It knows no game, and what it finds is played again by the interpreter."""

from cardproof.prove.search.annealing.restarts import climb, find_loop

__all__ = ["climb", "find_loop"]
