"""Explicit-state model checking: visits every position of a small game. Verdicts rest on it."""
