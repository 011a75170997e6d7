"""Tells the game that a verdict rests on."""

from cardproof.cli.reports.margins import MARGIN, place, say_wrapped
from cardproof.cli.terminal import say, tell
from cardproof.engine.narration.phrases import counted, spaced
from cardproof.prove.results import Exhibit


def show_exhibit(exhibit: Exhibit, most: int) -> None:
    """In about `most` lines."""
    lines = exhibit.lines or ()
    if not lines and exhibit.loop is None:
        say("Nothing has happened yet.", indent=MARGIN)
    elif exhibit.loop is None:
        tell(lines, MARGIN, most)
    else:
        tell([line for line in lines if line.event < exhibit.cycle_start], MARGIN, most // 2)
        # Of steps that run equally often, the one written last is usually the one around the others.
        steps = {n: step for step, n in exhibit.loop.period.items() if n}
        counts = [counted(n, spaced(step)) for n, step in steps.items()]
        cycle = f": {', '.join(counts[:3])}" if counts else ""
        say_wrapped(f"From here on it repeats{cycle}.", "bold")
        tell([line for line in lines if line.event >= exhibit.cycle_start], MARGIN, most // 2)
    say_wrapped(exhibit.closing, note=place(exhibit.at))
