"""The one way to step a game: a tree whose nodes are choices, chance, loop heads and ends."""
