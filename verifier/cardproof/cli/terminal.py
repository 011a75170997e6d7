"""The one way to print. Text is never read as markup, and output survives any pipe and any encoding."""

import codecs
import errno
import json
import os
import re
import shlex
import string
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TextIO

from cardproof.syntax.diagnostics import Code, error, printable

if TYPE_CHECKING:
    from rich.console import Console

    from cardproof.engine.narration.narrator import Line
    from cardproof.engine.narration.phrases import CardName

MOST_LINES = 2_000
_STAND_INS = dict(zip("♣♦♥♠–—‘’“”łŁ", "CDHS--''\"\"lL", strict=True))
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")
_PLAIN_BYTES = f"{string.ascii_letters}{string.digits}./_-".encode()
_is_output_lost = False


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
    global _is_output_lost
    _is_output_lost = False
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    codecs.register_error("cardproof", _stand_in)
    for stream, errors in ((sys.stdout, "cardproof"), (sys.stderr, "cardproof"), (sys.stdin, "replace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors=errors)


def flush() -> bool:
    """Whether all of the output has been written, or at least all that its reader wanted."""
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:  # the language server closes its own
            _write(stream, "")
    return not _is_output_lost


def quoted(argument: object) -> str:
    """As it must be typed in this system's shell."""
    text = str(argument)
    if sys.platform == "win32":
        # No file's name holds a double quote there.
        return text if _PLAIN_ON_WINDOWS.fullmatch(text) else f'"{text}"'
    if printable(text) != text:
        escaped = (chr(byte) if byte in _PLAIN_BYTES else f"\\{byte:03o}" for byte in os.fsencode(text))
        return f"$'{''.join(escaped)}'"
    return shlex.quote(text)


def console(stderr: bool = False) -> "Console":
    """For what `say` cannot do, such as a spinner."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*pieces: "str | Styled | CardName", indent: int = 0, stderr: bool = False, end: str = "\n") -> None:
    stream = sys.stderr if stderr else sys.stdout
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
    from cardproof.engine.narration.narrator import abridge

    for line in abridge(lines, most):
        style = {"step": "bold", "gap": "dim"}.get(line.kind)
        say(*([Styled(line.text, style)] if style else line.pieces), indent=indent + 2 * line.depth)


def _styled(piece: "str | Styled | CardName", is_screen: bool) -> Styled:
    if isinstance(piece, str | Styled):
        return Styled(piece, "") if isinstance(piece, str) else piece
    # A pipe gets cards as they are typed, so that they can be searched for and typed back.
    return Styled(piece.symbol if is_screen else piece.name, "bold red" if piece.is_red else "bold")


def _write(stream: TextIO, text: str) -> None:
    """If the stream fails, the work goes on, so that files are still saved and the exit status is true."""
    global _is_output_lost
    try:
        if text:  # an unbuffered stream may fail even to write nothing
            stream.write(text)
        stream.flush()
    except OSError as problem:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if stream is sys.stdout and not _is_closed_pipe(problem):
            _is_output_lost = True
            say(str(error(Code.FILE, f"cannot write the output: {problem.strerror}")), stderr=True)


def _is_closed_pipe(problem: OSError) -> bool:
    """The reader has seen enough, which is no fault."""
    return isinstance(problem, BrokenPipeError) or (sys.platform == "win32" and problem.errno == errno.EINVAL)
