"""A ruleset and its options as a small control-flow graph over flat state."""
