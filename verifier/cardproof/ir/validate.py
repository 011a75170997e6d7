"""Finds the errors that show only once the number of players and the options are known."""

from collections.abc import Iterator
from itertools import zip_longest

from cardproof.check.blame import blaming
from cardproof.check.ruleset import Ruleset
from cardproof.ir import effort
from cardproof.ir.configure import applies, configure, option_choices, render, table_sizes
from cardproof.ir.leak_warnings import leak_warnings
from cardproof.ir.lower import lower
from cardproof.ir.program import Program
from cardproof.ir.setup import OptionValue, Setup
from cardproof.ir.unseen_moves import unseen_moves
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span

Options = dict[str, OptionValue]


def validate(ruleset: Ruleset) -> None:
    """Raises what is wrong at any table size, or with any one option changed. A library has neither.

    What is only doubtful is added to the ruleset's warnings.
    """
    if ruleset.is_library:
        return
    with blaming(ruleset, is_sure=True):
        _Validation(ruleset).run()


class _Validation:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.tried: set[tuple[OptionValue, ...]] = set()
        self.problems: dict[tuple[Code, Span | None], Diagnostic] = {}
        self.refusals: list[CardproofError] = []
        self.spent = 0
        # The first table that is allowed.
        self.usual: Setup | None = None

    def run(self) -> None:
        sizes = (None, *table_sizes(self.ruleset))
        for players in sizes:
            if self._may_go_on():
                self.attempt(players, {})
        for options in _changes(self.ruleset):
            # An option's value may be allowed at some table sizes only.
            for players in sizes:
                if not self._may_go_on() or self.attempt(players, options):
                    break
        if self.problems:
            raise CardproofError(*self.problems.values())
        if self.usual is None:
            raise self.refusals[0]
        self.ruleset.warnings += leak_warnings(self.usual)

    def _may_go_on(self) -> bool:
        """Whatever is left untried here is still checked when it is played."""
        has_room = len(self.tried) < limits.SETUPS_CHECKED and len(self.problems) < limits.ERRORS_SHOWN
        is_too_large = any(code is Code.LIMIT for code, _ in self.problems)
        return has_room and not is_too_large and self.spent < limits.EFFORT

    def attempt(self, players: int | None, options: Options) -> bool:
        """False if a `require` refuses this combination."""
        try:
            with effort.limited(limits.EFFORT) as meter:
                self._exercise(configure(self.ruleset, players, options))
        except CardproofError as problem:
            if problem.diagnostics[0].code is Code.REFUSED:
                self.refusals.append(problem)
                return False
            for found in problem.diagnostics:
                self.problems.setdefault((found.code, found.span), found)
        finally:
            self.spent += limits.EFFORT - meter.left
        return True

    def _exercise(self, setup: Setup) -> None:
        settings = tuple(setup.options.values())
        if settings not in self.tried:
            self.tried.add(settings)
            self.usual = self.usual or setup
            claims = [claim for claim in self.ruleset.claims.values() if applies(claim, setup)]
            self._warn(lower(setup, claims))
            for prose in _prose(self.ruleset, claims):
                render(prose, setup)

    def _warn(self, program: Program) -> None:
        warnings = self.ruleset.warnings
        for found in unseen_moves(program):
            if all((known.code, known.span) != (found.code, found.span) for known in warnings):
                warnings.append(found)


def _changes(ruleset: Ruleset) -> Iterator[Options]:
    """The options take turns, so that one with many values does not crowd out the rest."""
    choices = [[{name: value} for value in option_choices(ruleset, name)] for name in ruleset.options]
    return (options for turn in zip_longest(*choices) for options in turn if options)


def _prose(ruleset: Ruleset, claims: list[tree.Claim]) -> Iterator[tree.Prose]:
    """All that has an {expression} in it."""
    described: list[tree.Definition | tree.Hook | tree.File] = [*ruleset.files, *ruleset.hooks, *claims]
    for table in (ruleset.values, ruleset.steps, ruleset.duties, ruleset.packs):
        described += table.values()
    written = (prose for item in described for prose in (item.doc.prose, *item.doc.readings) if prose)
    taught = (n for part in ruleset.teaching for n in tree.descendants(part) if isinstance(n, tree.Prose))
    return (prose for prose in (*written, *taught) if tree.children(prose))
