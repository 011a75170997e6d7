"""The searches for the chance that a step ends."""
