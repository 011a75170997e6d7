"""`cardproof run`"""

from pathlib import Path
from typing import Literal

import click

from cardproof.cli import flags
from cardproof.ir.setup import OptionValue


@click.command("run")
@click.argument("game")
@flags.players
@flags.options
@flags.variants
@flags.seed
@flags.deal
@flags.bot
@flags.max_steps
@flags.save
@flags.as_json
def command(
    game: str,
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    seed: int | None,
    deal: str | None,
    bot: Literal["advised", "uniform"],
    max_steps: int | None,
    save: Path | None,
    as_json: bool,
) -> None:
    """Let bots play one game, and tell it."""
    from cardproof.cli.loading import load
    from cardproof.cli.reports.bots import note_guesses
    from cardproof.cli.reports.game import report
    from cardproof.engine import session
    from cardproof.engine.game import MAX_STEPS

    program = session.program_for(load(game, variants), players, options)
    played = session.start(program, seed, deal, max_steps or MAX_STEPS, record_events=False)
    note_guesses(program, bot)
    played.play_out(bot)
    if save:
        session.save(played, save)
    raise SystemExit(report(played, played.record, as_json))
