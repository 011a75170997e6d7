"""Finds the errors that show only once the number of players and the options are known."""

from collections.abc import Iterator
from itertools import zip_longest

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import applies, configure, option_choices, render, table_sizes
from cardproof.ir.lower import lower
from cardproof.ir.setup import OptionValue, Setup
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span

Options = dict[str, OptionValue]


def validate(ruleset: Ruleset) -> None:
    """Raises what is wrong at any table size, or with any one option changed. A library has neither."""
    if ruleset.is_library:
        return
    _Validation(ruleset).run()


class _Validation:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.tried: set[tuple[OptionValue, ...]] = set()
        self.problems: dict[tuple[Code, Span | None], Diagnostic] = {}
        self.refusals: list[CardproofError] = []

    def run(self) -> None:
        sizes = table_sizes(self.ruleset)
        for players in (None, *sizes):
            self.attempt(players, {})
        for options in _changes(self.ruleset):
            # An option's value may be allowed at some table sizes only.
            any(self.attempt(players, options) for players in (None, *sizes))
        if self.problems:
            raise CardproofError(*self.problems.values())
        if not self.tried:
            raise self.refusals[0]

    def attempt(self, players: int | None, options: Options) -> bool:
        """False if a `require` refuses this combination."""
        if len(self.tried) >= limits.SETUPS_CHECKED or any(code is Code.LIMIT for code, _ in self.problems):
            return True
        try:
            setup = configure(self.ruleset, players, options)
            if tuple(setup.options.values()) not in self.tried:
                self.tried.add(tuple(setup.options.values()))
                _exercise(setup)
        except CardproofError as problem:
            if problem.diagnostics[0].code is Code.REFUSED:
                self.refusals.append(problem)
                return False
            for found in problem.diagnostics:
                self.problems.setdefault((found.code, found.span), found)
        return True


def _changes(ruleset: Ruleset) -> Iterator[Options]:
    """The options take turns, so that one with many values does not crowd out the rest."""
    choices = [[{name: value} for value in option_choices(ruleset, name)] for name in ruleset.options]
    return (options for turn in zip_longest(*choices) for options in turn if options)


def _exercise(setup: Setup) -> None:
    ruleset = setup.ruleset
    claims = [claim for claim in ruleset.claims.values() if applies(claim, setup)]
    lower(setup, claims)
    described: list[tree.Definition | tree.Hook | tree.File] = [*ruleset.files, *ruleset.hooks, *claims]
    for table in (ruleset.values, ruleset.steps, ruleset.duties, ruleset.packs):
        described += table.values()
    for doc in (item.doc for item in described):
        for prose in filter(None, (doc.prose, *doc.readings)):
            render(prose, setup)
