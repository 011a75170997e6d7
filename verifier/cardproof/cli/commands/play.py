"""`cardproof play`"""

from pathlib import Path
from typing import Literal

import click

from cardproof.cli import flags
from cardproof.ir.setup import OptionValue


@click.command("play")
@click.argument("game", required=False)
@click.option("--seat", type=int, metavar="N", help="Where you sit; seat 0 by default.")
@click.option("--resume", type=click.Path(path_type=Path), metavar="FILE", help="Go on with a saved game.")
@flags.players
@flags.options
@flags.variants
@flags.seed
@flags.deal
@flags.bot
@flags.save
def command(
    game: str | None,
    seat: int | None,
    resume: Path | None,
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    seed: int | None,
    deal: str | None,
    bot: Literal["advised", "uniform"],
    save: Path | None,
) -> None:
    """Play a game against bots."""
    from cardproof.cli.loading import load
    from cardproof.cli.reports.game import say_warning
    from cardproof.cli.sitting import Sitting
    from cardproof.engine import session
    from cardproof.engine.saved import read_saved

    if resume:
        if game or options or variants or (players, seed, deal) != (None, None, None):
            raise click.UsageError("a saved game names its own rules, players, options and deal")
        saved = read_saved(resume)
        started = session.resume(saved, warn=say_warning)
        if seat is None:
            seat = started.player if saved.seat is None else saved.seat
    elif game is None:
        raise click.UsageError("name a GAME, or a saved one with --resume FILE")
    else:
        started = session.start(session.program_for(load(game, variants), players, options), seed, deal)
    seat = session.checked_seat(started.program, seat or 0)
    raise SystemExit(Sitting(started, seat, bot, keep_in=save, came_from=resume).play())
