"""Columns, shares and histograms for the terminal."""

import sys
from collections.abc import Sequence

from cardproof.cli.terminal import Styled, say

_BAR_WIDTH = 40


def say_histogram(bars: Sequence[tuple[int, int, int]]) -> None:
    """Each bar has its first and last value, and its count."""
    if len(bars) > 1:
        counts = [count for _, _, count in bars]
        block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
        labels = [f"{first:,}" if first == last else f"{first:,} to {last:,}" for first, last, _ in bars]
        for label, count in zip(labels, counts, strict=True):
            bar = Styled(block * round(_BAR_WIDTH * count / max(counts)), "cyan")
            say(f"{label:>{max(map(len, labels))}} {percent(count / sum(counts)):>7} ", bar, indent=2)


def say_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    rows = [header, *([f"  {name}", *rest] for name, *rest in rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            row[0].ljust(widths[0]),
            *(cell.rjust(n) for cell, n in zip(row[1:], widths[1:], strict=True)),
        ]
        say(Styled("  ".join(cells).rstrip(), "bold" if row is header else ""))


def percent(share: float) -> str:
    """Only none is 0% and only all is 100%."""
    if 0 < share < 0.00005 or 0.99995 <= share < 1:
        return "<0.01%" if share < 0.5 else ">99.99%"
    return f"{share:.2%}"
