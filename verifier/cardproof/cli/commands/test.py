"""`cardproof test`: runs the examples."""

from typing import TYPE_CHECKING

import click

from cardproof.cli import flags
from cardproof.cli.statuses import OTHERWISE
from cardproof.cli.terminal import Styled, say, say_json
from cardproof.ir.setup import OptionValue

if TYPE_CHECKING:
    from cardproof.check.ruleset import Ruleset
    from cardproof.engine.examples import Difference


@click.command("test")
@click.argument("games", nargs=-1, required=True, metavar="GAME...")
@flags.players
@flags.options
@flags.variants
@flags.as_json
def command(
    games: tuple[str, ...],
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run the examples, and say what differed.

    Each example sets its own table. --players and --set pick those that are played at such a table.
    """
    from cardproof.cli.loading import load
    from cardproof.engine.examples import check_example

    rulesets = [load(game, variants) for game in games]
    outcomes = [
        (
            ruleset,
            {
                name: check_example(ruleset, ruleset.examples[name])
                for name in _picked(ruleset, players, options)
            },
        )
        for ruleset in rulesets
    ]
    if as_json:
        results = [
            _as_json(ruleset.name, name, difference)
            for ruleset, differences in outcomes
            for name, difference in differences.items()
        ]
        say_json({"results": results})
    else:
        for ruleset, differences in outcomes:
            _tell(ruleset.title, differences)
            _offer_to_accept(ruleset, [name for name, difference in differences.items() if difference])
    if any(any(differences.values()) for _, differences in outcomes):
        raise SystemExit(OTHERWISE)


def _offer_to_accept(ruleset: "Ruleset", failed: list[str]) -> None:
    from cardproof.cli.reports.accepted import offer

    variant = ruleset.roots[-1]
    is_inherited = any(ruleset.examples[name].span.source != variant.source for name in failed)
    if is_inherited and variant.header.kind == "variant":
        offer(ruleset)


def _picked(ruleset: "Ruleset", players: int | None, options: dict[str, OptionValue]) -> list[str]:
    from cardproof.ir.configure import configure, example_settings

    asked = [*options, *(["players"] if players is not None else [])]
    if not asked:
        return list(ruleset.examples)
    wanted = configure(ruleset, players, options).options
    tables = {
        name: configure(ruleset, options=example_settings(ruleset, example)).options
        for name, example in ruleset.examples.items()
    }
    return [
        name for name, table in tables.items() if all(table[option] == wanted[option] for option in asked)
    ]


def _as_json(game: str, example: str, difference: "Difference | None") -> dict[str, object]:
    entry: dict[str, object] = {"game": game, "example": example, "passed": difference is None}
    if difference:
        entry.update(message=difference.message, file=difference.span.source.name, line=difference.span.line)
    return entry


def _tell(title: str, differences: "dict[str, Difference | None]") -> None:
    say(Styled(title, "bold"))
    for name, difference in differences.items():
        say(Styled("failed", "bold red") if difference else Styled("passed", "green"), f"  {name}", indent=2)
        if difference:
            say(difference.message, indent=10)
            say(Styled(str(difference.span), "dim"), indent=10)
    failed = sum(map(bool, differences.values()))
    say(f"{len(differences) - failed} passed, {failed} failed" if differences else "no examples", indent=2)
