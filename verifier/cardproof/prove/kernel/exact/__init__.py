"""The exact encoding: a bounded part of a game as a formula, with a Boolean for each card and zone."""
