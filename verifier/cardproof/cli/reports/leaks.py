"""Shows two games that give a secret away, side by side."""

import textwrap
from itertools import zip_longest
from typing import Any

from cardproof.cli.reports.margins import MARGIN, room
from cardproof.cli.terminal import Styled, quoted, say
from cardproof.cli.verify_files import Files
from cardproof.prove.results import Leak, Row

# How many of the lines that both games share are told.
_LEAD_UP = 6
_GAP, _NARROWEST, _WIDEST = "   ", 16, 48


def show_leak(leak: Leak, files: Files) -> None:
    if leak.lead_up:
        say(Styled(f"In both, seat {leak.seat} sees:", "dim"), indent=MARGIN)
    if len(leak.lead_up) > _LEAD_UP:
        say(Styled("…", "dim"), indent=MARGIN + 2)
    for line in leak.lead_up[-_LEAD_UP:]:
        say(line, indent=MARGIN + 2)
    rows = [Row("", "First game", "Second game"), *leak.rows]
    labels = max(len(row.label) for row in rows)
    width = max(_NARROWEST, min(_WIDEST, (room(MARGIN) - labels) // 2 - len(_GAP)))
    left = min(width, max(len(row.first) for row in rows))
    for row in rows:
        cells = [row.label], textwrap.wrap(row.first, width), textwrap.wrap(row.second, width)
        for label, first, second in zip_longest(*cells, fillvalue=""):
            sides = Styled(f"{first:{left}}{_GAP}{second}".rstrip(), "bold" if row is rows[0] else "")
            say(Styled(f"{label:{labels}}{_GAP}", "dim"), sides, indent=MARGIN)
    for words, path in (("To see the first", files.game), ("And the second", files.twin)):
        if path:
            say(Styled(f"{words}: cardproof replay {quoted(path)} --as {leak.seat}", "dim"), indent=MARGIN)


def leak_json(leak: Leak, files: Files) -> dict[str, Any]:
    return {
        "seat": leak.seat,
        "at": str(leak.at),
        "saved_games": [str(path) for path in (files.game, files.twin) if path],
        "differences": [row._asdict() for row in leak.rows],
    }
