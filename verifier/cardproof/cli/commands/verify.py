"""`cardproof verify`."""

import gc
from pathlib import Path
from typing import Any

import click

from cardproof.cli import flags
from cardproof.cli.statuses import AS_EXPECTED, INTERRUPTED
from cardproof.cli.terminal import say

_LONGEST_TIMEOUT = 1e6
_OBJECTS_PER_COLLECTION = 100_000
_NARROWING = {"claims": "--claim", "players": "--players", "options": "--set", "deal": "--deal"}


def _seconds(_context: click.Context, _flag: click.Parameter, seconds: float) -> float:
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise click.BadParameter(f"it must be above 0, and at most {_LONGEST_TIMEOUT:,.0f}")
    return seconds


@click.command("verify")
@click.argument("games", metavar="GAME...", nargs=-1, required=True)
@click.option(
    "--claim", "claims", multiple=True, metavar="TEXT", help="Decide only this claim, by name or text."
)
@flags.players
@flags.options
@flags.variants
@flags.deal
@click.option("--all-options", is_flag=True, help="Try every combination of options.")
@click.option(
    "--timeout", default=60.0, callback=_seconds, metavar="S", help="Seconds per claim; 60 by default."
)
@click.option(
    "--certificates", type=click.Path(path_type=Path), metavar="DIR", help="Write each proof as SMT-LIB."
)
@click.option("--save", type=click.Path(path_type=Path), metavar="DIR", help="Where to save the games found.")
@click.option("--recheck", is_flag=True, help="Check all stored evidence again.")
@click.option("--accept", is_flag=True, help="Bring a variant's inherited claims and examples up to date.")
@click.option("--watch", is_flag=True, help="Run again whenever a file is saved.")
@click.option("--verbose", is_flag=True, help="Show methods, times and every game found.")
@click.option(
    "--seed", type=int, expose_value=False, metavar="N", help="Accepted, but verdicts never depend on it."
)
@flags.as_json
@flags.jobs
@flags.no_cache
def command(accept: bool, watch: bool, jobs: int | None, **given: Any) -> None:
    """Decide a game's claims, for every number of players."""
    from cardproof.prove.pool import Pool

    if accept and watch:
        raise click.UsageError("--accept cannot be used with --watch, which would accept every slip")
    for name, flag in _NARROWING.items() if accept else ():
        if given[name] not in (None, (), {}):
            raise click.UsageError(
                f"--accept needs every claim's verdict at every table, so leave out {flag}"
            )
    # Rules and results live to the end, so frequent collections would find little.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        if watch:
            from cardproof.cli.verify_run import Request
            from cardproof.cli.watching import run_on_every_save

            run_on_every_save(Request(**given), jobs)
        with Pool(jobs) as pool:
            pool.warm_up()
            from cardproof.cli.verify_run import Request, run

            if accept:
                from cardproof.cli import accepting

                status = accepting.accept(Request(**given), pool)
            else:
                status = run(Request(**given), pool)
    except KeyboardInterrupt:
        say("Stopped.", stderr=True)
        status = AS_EXPECTED if watch else INTERRUPTED
    raise SystemExit(status)
