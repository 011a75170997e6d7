"""Two games that give a secret away, side by side."""

from cardproof.prove.results import Leak, Row
from cardproof.publish.render import elements as e

# How many of the lines that both games share are told.
_LEAD_UP = 6


def two_games(leak: Leak, **html: str) -> e.Box:
    shared = ["…"] if len(leak.lead_up) > _LEAD_UP else []
    shared += (f"{line}." for line in leak.lead_up[-_LEAD_UP:])
    heading = _row(Row("", "First game", "Second game"), "th")
    table = e.box("", heading, *(_row(row, "td") for row in leak.rows), tag="table")
    lead_up = e.line("caption", f"In both games, seat {leak.seat} sees: {' '.join(shared)}")
    gist = f"Seat {leak.seat} can tell these two games apart, which differ only in cards it has not seen."
    return e.box("leak", e.line("note", gist), lead_up if shared else None, table, **html)


def _row(row: Row, tag: str) -> e.Box:
    cells = (e.line("", text, tag=tag) for text in (row.first, row.second))
    return e.box("", e.line("", row.label, tag="th"), *cells, tag="tr")
