"""Exact probabilities of what a gauge reads first. `weighing.py` is the way in."""
