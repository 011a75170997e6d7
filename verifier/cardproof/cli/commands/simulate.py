"""`cardproof simulate`"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import click

from cardproof.cli import flags
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import console, say, say_json
from cardproof.ir.setup import OptionValue


class _Simulate(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Pairs each `--by` with the measure before it, or with the first if there is none before."""
        _, _, order = self.make_parser(ctx).parse_args(args[:])
        rest = super().parse_args(ctx, args)
        texts, given = ctx.params["measures"] or (), iter(ctx.params.pop("by") or ())
        keys: dict[int, str] = {}
        passed = 0
        for flag in () if ctx.resilient_parsing else order:
            if flag.name == "measures":
                passed += 1
            elif flag.name == "by":
                owner = max(0, passed - 1)
                if owner in keys or not texts:
                    ctx.fail("each `--by` needs a `--measure` of its own")
                keys[owner] = next(given)
        ctx.params["measures"] = [(text, keys.get(index)) for index, text in enumerate(texts)]
        return rest


@click.command("simulate", cls=_Simulate)
@click.argument("game")
@click.option("--games", type=click.IntRange(1), default=10_000, metavar="N", help="10,000 by default.")
@flags.players
@flags.options
@flags.variants
@flags.seed
@flags.deal
@click.option(
    "--measure",
    "measures",
    multiple=True,
    metavar="'PLACE: E'",
    help="Sum up a value, as in 'at end: score[0]'.",
)
@click.option("--by", multiple=True, metavar="E", help="Split the measure before it by another value.")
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
    measures: list[tuple[str, str | None]],
    bot: Literal["advised", "uniform"],
    max_steps: int | None,
    jobs: int | None,
    engine: Literal["native", "interpreter"],
    verbose: bool,
    as_json: bool,
) -> None:
    """Let bots play many games, and sum them up."""
    from cardproof.cli.loading import load
    from cardproof.cli.reports import profile as timing
    from cardproof.cli.reports import simulation
    from cardproof.cli.reports.bots import note_guesses
    from cardproof.engine.game import MAX_STEPS
    from cardproof.engine.simulation.profile import Profile
    from cardproof.engine.simulation.requests import Request
    from cardproof.engine.simulation.summary import summary

    request = Request(load(game, variants), players, options, deal, measures)
    program, profile = request.program, Profile() if verbose else None
    note_guesses(program, bot)
    with timing.told_if_interrupted(program, None if as_json else profile), _progress_bar(games) as progress:
        run = request.play(games, seed, bot, max_steps or MAX_STEPS, jobs, engine, progress, profile)
    statistics = run.statistics
    if statistics.notice:
        say(f"note: {statistics.notice}", stderr=True)
    if as_json:
        say_json(summary(run) | ({"time": timing.summary(program, profile)} if profile else {}))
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
