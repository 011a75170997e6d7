"""`cardproof diff`"""

import click

from cardproof.cli import flags
from cardproof.ir.setup import OptionValue


@click.command("diff")
@click.argument("first", metavar="GAME")
@click.argument("second", required=False, metavar="[GAME]")
@flags.players
@flags.options
@flags.variants
@flags.seed
@click.option("--games", type=click.IntRange(1), default=200, metavar="N", help="How many games to try.")
@click.option(
    "--positions",
    type=click.IntRange(0),
    default=50_000,
    metavar="N",
    help="How many positions a complete search may visit at each table.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=10,
    metavar="S",
    help="Seconds for each claim; 0 leaves the claims out.",
)
@flags.jobs
@flags.no_cache
@flags.as_json
def command(
    first: str,
    second: str | None,
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    seed: int | None,
    games: int,
    positions: int,
    timeout: float,
    jobs: int | None,
    no_cache: bool,
    as_json: bool,
) -> None:
    """Show where two rulesets first behave differently, or prove that they never do.

    --with and --set change the second game, which is the first again if only one is named.
    """
    from cardproof.cli.loading import load
    from cardproof.cli.reports.diff import described, say_claims, say_play, say_rules
    from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
    from cardproof.cli.terminal import say_json
    from cardproof.compare.lockstep import search
    from cardproof.compare.pairs import Comparison
    from cardproof.compare.sameness import prove_sameness

    if second is None and not (options or variants):
        raise click.UsageError("name a second GAME, or change this one with --with or --set")
    comparison = Comparison(load(first), load(second or first, variants), players, options)
    if not as_json:
        say_rules(comparison)
    found = search(comparison.tables, games, seed or 0)
    sameness = [] if found.parting else prove_sameness(comparison.tables, positions)
    if sameness:
        found.parting = sameness[-1].parting
    if not as_json:
        say_play(found, sameness)
    table = found.parting.games[0].program.players if found.parting else comparison.tables[0][0].players
    verdicts = comparison.verdicts(table, timeout, jobs, not no_cache) if timeout else None
    if as_json:
        say_json(described(comparison, found, sameness, verdicts))
    elif verdicts is not None:
        say_claims(table, verdicts)
    differs = (
        found.parting or comparison.lone_tables or any(pair.is_settled_change for pair in verdicts or ())
    )
    raise SystemExit(OTHERWISE if differs else AS_EXPECTED)
