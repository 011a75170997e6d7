"""Tells the game that a verdict rests on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cardproof.cli.reports.margins import MARGIN, place, say_wrapped
from cardproof.cli.terminal import tell
from cardproof.engine.causes.cause import Cause

if TYPE_CHECKING:
    from cardproof.prove.results import Exhibit


def show_exhibit(exhibit: "Exhibit", most: int) -> None:
    """In about `most` lines. Where an account says what led to the moment, it stands for the game."""
    lines = exhibit.lines or ()
    if exhibit.loop is None:
        if not any(cause.is_event for cause in exhibit.account):
            tell(lines, MARGIN, most)
    else:
        is_told_whole = len(lines) <= most or not any(cause.is_event for cause in exhibit.account)
        if is_told_whole:
            tell([line for line in lines if line.event < exhibit.cycle_start], MARGIN, most // 2)
        start = "From here on" if is_told_whole else "In the end"
        say_wrapped(f"{start} it repeats{': ' if exhibit.period else ''}{exhibit.period}.", "bold")
        if is_told_whole:
            tell([line for line in lines if line.event >= exhibit.cycle_start], MARGIN, most // 2)
    show_account(exhibit.account)
    is_placed = any(cause.at and place(cause.at) == place(exhibit.at) for cause in exhibit.account)
    say_wrapped(exhibit.closing, note="" if is_placed else place(exhibit.at))


def show_account(account: Sequence[Cause], margin: int = MARGIN) -> None:
    """A line of the rules is given where it is first, or next again, to blame."""
    last = ""
    for cause in account:
        at = place(cause.at) if cause.at else ""
        text = f"{cause.when}: {cause.text}" if cause.when else cause.text
        say_wrapped(text, note=at if at != last else "", margin=margin)
        last = at
