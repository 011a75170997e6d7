"""Two rulesets set side by side: the tables that they share, and their claims in pairs."""

from collections.abc import Mapping
from dataclasses import dataclass

from cardproof.check.ruleset import Ruleset
from cardproof.compare.rule_changes import rule_changes
from cardproof.engine.session import program_for
from cardproof.ir.configure import applies, configure, table_sizes
from cardproof.ir.program import Program
from cardproof.ir.setup import OptionValue
from cardproof.prove.results import Result
from cardproof.syntax.diagnostics import CardproofError, Code, error


@dataclass(frozen=True)
class VerdictPair:
    """A claim that only one side makes has None for the other."""

    claim: str
    first: Result | None
    second: Result | None

    @property
    def has_changed(self) -> bool:
        first, second = (r and (r.verdict, r.value, r.fraction) for r in (self.first, self.second))
        return first != second

    @property
    def is_settled_change(self) -> bool:
        return self.has_changed and all(r and r.verdict != "unknown" for r in (self.first, self.second))


class Comparison:
    """`options` are for the second ruleset. `tables` starts with the first's usual number of players."""

    def __init__(
        self, first: Ruleset, second: Ruleset, players: int | None, options: Mapping[str, OptionValue]
    ) -> None:
        self.rulesets = first, second
        self.rules = rule_changes(first, second)
        self.tables: list[tuple[Program, Program]] = []
        # The numbers of players that only one side seats, each with that side: 0 or 1.
        self.lone_tables: dict[int, int] = {}
        if "players" in options:
            raise error(Code.OPTION, "both games have the same number of players", hint="use --players")
        if players is not None:
            self.tables.append((program_for(first, players), program_for(second, players, options)))
            return
        usual = configure(first).players
        refusals = []
        for size in sorted({*table_sizes(first), *table_sizes(second)}, key=lambda n: (n != usual, n)):
            programs = {}
            for side, (ruleset, chosen) in enumerate(((first, {}), (second, options))):
                try:
                    programs[side] = program_for(ruleset, size, chosen)
                except CardproofError as problem:
                    if problem.diagnostics[0].code is not Code.REFUSED:
                        raise
                    refusals.append(problem)
            if len(programs) == 2:
                self.tables.append((programs[0], programs[1]))
            else:
                self.lone_tables.update((size, side) for side in programs)
        if not self.tables:
            raise refusals[0]

    @property
    def option_changes(self) -> dict[str, tuple[OptionValue, OptionValue]]:
        first, second = (program.setup.options for program in self.tables[0])
        return {
            name: (first[name], second[name])
            for name in first
            if first[name] != second.get(name, first[name])
        }

    def verdicts(self, players: int, timeout: float, jobs: int | None, cache: bool) -> list[VerdictPair]:
        """Each claim as it stands under each side's own options."""
        from cardproof.prove.verify import verify

        sides = []
        for program in next(table for table in self.tables if table[0].players == players):
            setup = program.setup
            claims = [name for name, claim in setup.ruleset.claims.items() if applies(claim, setup)]
            options = {name: value for name, value in setup.options.items() if name != "players"}
            report = verify(
                setup.ruleset,
                players=players,
                options=options,
                claims=claims,
                timeout=timeout,
                jobs=jobs,
                cache=cache,
            )
            sides.append(
                {result.claim: result for result in report.results if result.options == setup.options}
            )
        return [VerdictPair(name, sides[0].get(name), sides[1].get(name)) for name in sides[0] | sides[1]]
