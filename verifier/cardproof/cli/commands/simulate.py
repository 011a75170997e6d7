"""`cardproof simulate`"""

import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import click

from cardproof.cli import flags
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import console, say, say_json
from cardproof.ir.setup import OptionValue


@click.command("simulate")
@click.argument("game")
@click.option("--games", type=click.IntRange(1), default=10_000, metavar="N", help="10,000 by default.")
@flags.players
@flags.options
@flags.variants
@flags.seed
@flags.deal
@flags.bot
@flags.max_steps
@flags.jobs
@click.option(
    "--engine",
    type=click.Choice(["native", "interpreter"]),
    default="native",
    help="Both play the same games; native code is far faster.",
)
@click.option("--verbose", is_flag=True, help="Say which rules take the time.")
@flags.as_json
def command(
    game: str,
    games: int,
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    seed: int | None,
    deal: str | None,
    bot: Literal["advised", "uniform"],
    max_steps: int | None,
    jobs: int | None,
    engine: Literal["native", "interpreter"],
    verbose: bool,
    as_json: bool,
) -> None:
    """Let bots play many games, and sum them up."""
    from cardproof.cli.loading import load
    from cardproof.cli.reports import simulation
    from cardproof.cli.reports.bots import note_guesses
    from cardproof.cli.reports.profile import told_if_interrupted
    from cardproof.engine import session
    from cardproof.engine.game import MAX_STEPS
    from cardproof.engine.set_deal import set_deal
    from cardproof.engine.simulation.batches import simulate
    from cardproof.engine.simulation.profile import Profile

    program = session.program_for(load(game, variants), players, options)
    dealt = None if deal is None else set_deal(program, deal)
    note_guesses(program, bot)
    program = dealt.program if dealt else program
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    max_steps, start = max_steps or MAX_STEPS, time.perf_counter()
    profile = Profile() if verbose else None
    with told_if_interrupted(program, None if as_json else profile), _progress_bar(games) as progress:
        statistics = simulate(
            program,
            games,
            seed=seed,
            bot=bot,
            max_steps=max_steps,
            jobs=jobs,
            engine=engine,
            progress=progress,
            profile=profile,
        )
    seconds, keeps_seeds = time.perf_counter() - start, dealt is None or dealt.keeps_seeds
    run = simulation.Run(program, statistics, seed, bot, max_steps, seconds, deal, keeps_seeds, profile)
    if statistics.notice:
        say(f"note: {statistics.notice}", stderr=True)
    if as_json:
        say_json(simulation.summary(run))
    else:
        simulation.tell(run)
    if statistics.failed:
        simulation.tell_failure(run)
    raise SystemExit(OTHERWISE if statistics.failed else AS_EXPECTED)


@contextmanager
def _progress_bar(games: int) -> Iterator[Callable[[int], None] | None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Playing", total=games)
        yield lambda played: bar.update(task, completed=played)
