"""Puts a game into a card player's words, for the terminal and the page alike."""
