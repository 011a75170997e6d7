"""Plays the IR."""
