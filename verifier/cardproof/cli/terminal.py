"""The one way to print. Text is never read as markup, and output survives any pipe and any encoding."""

import codecs
import json
import os
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TextIO

from cardproof.syntax.diagnostics import printable

if TYPE_CHECKING:
    from rich.console import Console

    from cardproof.engine.narration import Line
    from cardproof.engine.phrases import CardName

MOST_LINES = 2_000
_STAND_INS = dict(zip("♣♦♥♠–—‘’“”łŁ", "CDHS--''\"\"lL", strict=True))


@dataclass(frozen=True)
class Styled:
    """`style` is one of rich's, such as "bold green"."""

    text: str
    style: str


def _stand_in(problem: UnicodeError) -> tuple[str, int]:
    assert isinstance(problem, UnicodeEncodeError)
    letters = (_STAND_INS.get(c, c) for c in problem.object[problem.start : problem.end])
    bare = (unicodedata.normalize("NFKD", c).encode("ascii", "ignore").decode() or "?" for c in letters)
    return "".join(bare), problem.end


def prepare() -> None:
    """Makes the standard streams write a near letter for any that their encoding lacks, and read anything."""
    codecs.register_error("cardproof", _stand_in)
    for stream, errors in ((sys.stdout, "cardproof"), (sys.stderr, "cardproof"), (sys.stdin, "replace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors=errors)


def console(stderr: bool = False) -> "Console":
    """For what `say` cannot do, such as a spinner."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*pieces: "str | Styled | CardName", indent: int = 0, stderr: bool = False, end: str = "\n") -> None:
    stream = sys.stderr if stderr else sys.stdout
    if stream is None:
        return
    is_screen = stream.isatty()
    parts = [_styled(piece, is_screen) for piece in pieces]
    margin = " " * indent
    texts = [printable(part.text).replace("\n", "\n" + margin) for part in parts]
    if is_screen and any(part.style for part in parts) and not os.environ.get("NO_COLOR"):
        screen = console(stderr)
        with screen.capture() as captured:
            for text, part in zip(texts, parts, strict=True):
                screen.print(text, style=part.style, end="")
        texts = [captured.get()]
    _write(stream, margin + "".join(texts) + end)


def say_json(data: object) -> None:
    _write(sys.stdout, json.dumps(data, indent=2) + "\n")


def tell(lines: Sequence["Line"], indent: int = 0, most: int = MOST_LINES) -> None:
    """Prints a narration, without its middle if it is longer than `most` lines."""
    from cardproof.engine.narration import abridge

    for line in abridge(lines, most):
        style = {"step": "bold", "gap": "dim"}.get(line.kind)
        say(*([Styled(line.text, style)] if style else line.pieces), indent=indent + 2 * line.depth)


def _styled(piece: "str | Styled | CardName", is_screen: bool) -> Styled:
    if isinstance(piece, str | Styled):
        return Styled(piece, "") if isinstance(piece, str) else piece
    # A pipe gets cards as they are typed, so that they can be searched for and typed back.
    return Styled(piece.symbol if is_screen else piece.name, "bold red" if piece.is_red else "bold")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough. The work goes on, so that the exit status is still true.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
