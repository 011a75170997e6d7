"""Lines that keep to a margin. Only a screen has a width: a pipe gets each line whole, to be searched."""

import shutil
import sys
import textwrap
from pathlib import Path

from cardproof.cli.terminal import Styled, say
from cardproof.syntax.diagnostics import Span

# Of what is told about a claim, below its line.
MARGIN = 12
_NARROWEST = 16
_GAP = "   "


def room(margin: int) -> int:
    """For text that starts in that column."""
    return shutil.get_terminal_size().columns - margin if sys.stdout.isatty() else sys.maxsize


def say_wrapped(text: str, style: str = "", note: str = "", margin: int = MARGIN) -> None:
    say_after([Styled(" " * margin, "")], text, style, Styled(note, "dim"), margin)


def say_after(lead: list[Styled], text: str, style: str, note: Styled, margin: int = MARGIN) -> None:
    """The text starts after the `lead`, and what does not fit there goes on at the margin."""
    text, taken = " ".join(text.split()), sum(len(piece.text) for piece in lead)
    width = max(room(margin), _NARROWEST)
    # The first line is wrapped with a blank in the place of the lead.
    blank = " " * min(max(taken - margin, 0), width)
    lines = textwrap.wrap(text, width, initial_indent=blank, break_on_hyphens=False, break_long_words=False)
    if lines and len(lines[0]) > width and blank:
        lines = [blank, *textwrap.wrap(text, width, break_on_hyphens=False)]
    lines = lines or [blank]
    ending = _GAP + note.text if note.text else ""
    if note.text and len(lines[-1]) + len(ending) > width:
        ending = "\n" + "\n".join(textwrap.wrap(note.text, width, break_on_hyphens=False))
    body, ending = (part.replace("\n", "\n" + " " * margin) for part in ("\n".join(lines), ending))
    say(*lead, Styled(body.removeprefix(blank), style), Styled(ending, note.style))


def say_in_one_line(lead: list[Styled], text: str, note: Styled) -> None:
    """On a narrow screen the text is cut short, or left out, to make room for the note."""
    ending = _GAP + note.text if note.text else ""
    width = room(sum(len(piece.text) for piece in lead)) - len(ending)
    if width < 0:
        say_after(lead, "", "", note)
    else:
        shown = textwrap.shorten(text, width, placeholder=" ...") if width >= len(" ...") else ""
        say(*lead, shown, Styled(ending, note.style))


def place(span: Span) -> str:
    return f"{Path(span.source.name).name}:{span.line}"
