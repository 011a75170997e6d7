"""A table is a number of players and a value for each listed option. Says what applies at which tables."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TypeVar

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import configure, constants, example_settings, render
from cardproof.ir.lower.constants import pack_in_play
from cardproof.ir.setup import OptionValue, Setup, written
from cardproof.publish.content.tables.reach import Reach, Source
from cardproof.publish.content.tables.tabulate import Tabulator
from cardproof.publish.content.tables.when import ALWAYS, NEVER, When, either, exactly
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

__all__ = ["ALWAYS", "Cases", "Setting", "Settings", "Tables", "When", "either", "exactly"]

T = TypeVar("T", bound=Hashable)
Cases = tuple[tuple[When, str], ...]


@dataclass(frozen=True)
class Setting:
    """`players`, or a listed option. Its default may depend on the settings before it."""

    name: str
    values: tuple[str, ...]
    defaults: Cases


@dataclass(frozen=True)
class Settings:
    """What a reader may choose, and the tables that the rules refuse, each with their reason."""

    offered: tuple[Setting, ...]
    refusals: Cases


class Tables:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset, self._tabulator = ruleset, Tabulator(ruleset)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self._ruleset, self._tabulator)

    @cached_property
    def settings(self) -> Settings:
        offered = (Setting(n, values, self._defaults(n)) for n, values in self._tabulator.domains.items())
        refusals = (case for needed in self._ruleset.requirements for case in self._refusals(needed))
        return Settings(tuple(offered), (*refusals, *self._without_a_pack()))

    def of_rule(self, rule: Source) -> When:
        """What applies at no table that a reader can choose is left on the page."""
        if isinstance(rule, tree.Claim | tree.PackInPlay):
            when = self._reach.may_be(True, rule.when) if rule.when else ALWAYS
        elif isinstance(rule, tree.Example):
            return self.of_example(rule)
        else:
            when = self._reach.of(rule)
        return when or ALWAYS

    def of_expression(self, expression: tree.Expression) -> Cases:
        """As prose writes it. Empty if it is the same at every table."""
        cases = self._tabulator.cases(
            [expression], partial(render, tree.Prose(expression.span, (expression,)))
        )
        is_fixed = list(cases.values()) == [ALWAYS]
        return () if is_fixed else tuple((when, text) for text, when in cases.items())

    def of_value(self, definition: tree.Def, value: Callable[[Setup], T]) -> dict[T, When]:
        """Each `value` that something has which is worked out from the def."""
        return self._tabulator.cases(self._ruleset.lineage(definition), value)

    def options_for(self, rule: Source) -> dict[str, OptionValue] | None:
        """A choice of options that the rules accept, and with which play may come to the rule."""
        for term in self._reach.of(rule):
            names = [name for name, _ in term]
            for values in product(*(values for _, values in term)):
                try:
                    setup = configure(self._ruleset, options=dict(zip(names, values, strict=True)))
                except CardproofError:
                    continue
                return {name: setup.options[name] for name in self._ruleset.options if name in names}
        return None

    def with_pack(self, line: tree.PackInPlay) -> Setup | None:
        """Some table at which that pack is in play."""
        tables = ({name: values[0] for name, values in term} for term in self.of_rule(line))
        setups = filter(None, map(self._tabulator.setup, tables))
        return next((setup for setup in setups if pack_in_play(constants(setup)) is line), None)

    def of_example(self, example: tree.Example) -> When:
        """Its own table, but for the options that none of the rules that it plays has any use for."""
        ruleset = self._ruleset
        try:
            named = example_settings(ruleset, example)
            setup = configure(ruleset, options=named)
        except CardproofError:
            return ALWAYS
        steps = [call.name.text for call in example.start] or ["main"]
        played = self._reach.below(
            [example, *(ruleset.steps[name] for name in steps if name in ruleset.steps)]
        )
        parts = [p for r in played for p in (ruleset.lineage(r) if isinstance(r, tree.Definition) else [r])]
        read = {"players", *named, *self._tabulator.of_the_pack, *self._tabulator.options_read(parts)}
        return exactly({name: value for name, value in self._table(setup).items() if name in read})

    def at(self, setup: Setup) -> When:
        """Exactly that table. If it changes an option that is not listed, no reader's table is that one."""
        table = self._table(setup)
        usual = self._tabulator.setup(table)
        others = {n: written(v) for n, v in setup.options.items() if not usual or usual.options[n] != v}
        return exactly(table | others)

    def choice(self, option: str, value: str) -> When:
        return exactly({option: value}) if option in self._tabulator.domains else ALWAYS

    def _table(self, setup: Setup) -> dict[str, str]:
        return {name: written(setup.options[name]) for name in self._tabulator.domains}

    def _defaults(self, name: str) -> Cases:
        if name == "players":
            return ((ALWAYS, str(configure(self._ruleset).players)),)
        tabulator = self._tabulator
        names = list(tabulator.domains)
        earlier = names[: names.index(name)]

        def default(setup: Setup) -> str | None:
            usual = tabulator.setup({other: written(setup.options[other]) for other in earlier})
            return written(usual.options[name]) if usual else None

        cases = tabulator.cases([tabulator.default(name)], default)
        return tuple((_regardless(when, earlier), value) for value, when in cases.items() if value)

    def _refusals(self, requirement: tree.Require) -> Cases:
        def reason(setup: Setup) -> str | None:
            is_met = constants(setup).constant(requirement.condition)
            return None if is_met else render(requirement.message, setup)

        cases = self._tabulator.cases([requirement], reason)
        return tuple((when, text) for text, when in cases.items() if text is not None)

    def _without_a_pack(self) -> Cases:
        when = self._tabulator.packless()
        return () if when == NEVER else ((when, "The rules have no pack for such a table."),)


def _regardless(when: When, kept: list[str]) -> When:
    """With no heed to any setting but those `kept`."""
    return either([tuple(tuple(part for part in term if part[0] in kept) for term in when)])
