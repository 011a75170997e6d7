"""Looks for games and proofs. Nothing here is trusted: the kernel checks all that it finds."""
