"""Loads a ruleset for a command."""

from collections.abc import Sequence

from cardproof.check import loader
from cardproof.check.ruleset import Ruleset
from cardproof.cli.terminal import say


def load(game: str, variants: Sequence[str] = ()) -> Ruleset:
    """Every command warns, since a forgotten `replace` would otherwise change nothing and say nothing."""
    ruleset = loader.load(game, variants)
    for warning in ruleset.warnings:
        say(str(warning), stderr=True)
    return ruleset
