"""`cardproof replay`"""

from pathlib import Path

import click

from cardproof.cli import flags


@click.command("replay")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--as", "seat", type=int, metavar="SEAT", help="Tell only what this seat saw.")
@flags.as_json
def command(file: Path, seat: int | None, as_json: bool) -> None:
    """Play a saved game again, checking every move, and tell it."""
    from cardproof.cli.reports.game import report, report_exhibit, say_warning
    from cardproof.cli.reports.view import report_view
    from cardproof.engine import session
    from cardproof.engine.saved import read_saved
    from cardproof.syntax.diagnostics import CardproofError

    saved = read_saved(file)
    game = session.resume(saved, record_events=seat is not None, warn=say_warning)
    if seat is not None:
        raise SystemExit(report_view(game, session.checked_seat(game.program, seat), as_json))
    record = session.whole_record(saved, game.program.setup)
    if saved.claim is None:
        raise SystemExit(report(game, record, as_json))
    from cardproof.prove.replay_claim import exhibit_for

    try:
        exhibit = exhibit_for(game.program.setup, saved.claim, record)
    except CardproofError as problem:
        raise session.placed(problem, saved.place("claim")) from None
    raise SystemExit(report_exhibit(game, record, saved.claim, exhibit, as_json))
