"""Invariants about every two cards, such as that a pile is in order."""
