"""Searches in the exact encoding: for a window in which k-induction works, and for a rare game."""
