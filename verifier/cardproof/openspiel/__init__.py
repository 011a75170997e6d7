"""Turns a ruleset into a game of OpenSpiel. Only `game.py` needs that package."""
