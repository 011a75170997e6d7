"""Puts names, values and expressions into a card player's English, for the terminal and the page."""
