"""The tables and the choices of options that a rulebook describes."""

from collections.abc import Iterator, Mapping
from itertools import chain

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import applies, configure, example_settings, option_choices, table_sizes
from cardproof.ir.setup import OptionValue, Setup
from cardproof.publish.content.order import Setups
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError


def every_table(ruleset: Ruleset, options: Mapping[str, OptionValue] | None = None) -> Setups:
    """A setup for each number of players that the options allow, the usual number first."""
    usual = configure(ruleset).players
    setups = []
    for players in sorted(table_sizes(ruleset), key=lambda size: size != usual):
        try:
            setups.append(configure(ruleset, players, options))
        except CardproofError:
            continue
    return tuple(setups)


def alternatives(usual: Setup, option: str) -> Iterator[tuple[dict[str, OptionValue], Setups]]:
    """Each other value of an option: alone, or else with the first other change that the rules accept."""
    for change in _changes(usual, option):
        others = (
            other for name in usual.ruleset.options if name != option for other in _changes(usual, name)
        )
        for options in (change, *(change | other for other in others)):
            if setups := every_table(usual.ruleset, options):
                yield options, setups
                break


def for_claim(claim: tree.Claim, defaults: Setups) -> Setups:
    """The setups that a claim speaks of: with the default options if it can."""
    usual = defaults[0]
    others = (setups for name in usual.ruleset.options for _, setups in alternatives(usual, name))
    for setups in chain([defaults], others):
        if found := tuple(setup for setup in setups if applies(claim, setup)):
            return found
    return (usual,)


def for_example(example: tree.Example, defaults: Setups) -> Setups:
    ruleset = defaults[0].ruleset
    try:
        return (configure(ruleset, options=example_settings(ruleset, example)),)
    except CardproofError:
        return defaults[:1]


def _changes(usual: Setup, option: str) -> list[dict[str, OptionValue]]:
    choices = option_choices(usual.ruleset, option)
    return [{option: value} for value in choices if value != usual.options[option]]
