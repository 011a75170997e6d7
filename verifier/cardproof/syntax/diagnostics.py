"""The one record of a problem, shared by the terminal, the language server and Sphinx."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

_LONGEST_WORD = 60
_LONGEST_MESSAGE = 2_000
# How much of a long line is shown on either side of the place.
_CONTEXT = 120
# Control characters, halves of surrogate pairs, and the marks that reverse the direction of text.
_DISARMED = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Code(StrEnum):
    """Stable codes of errors, and of warnings, which stop nothing."""

    FILE = "E001"
    ENCODING = "E002"
    SYNTAX = "E003"
    LAYOUT = "E004"
    IMPORT = "E010"
    COLLISION = "E011"
    UNKNOWN_NAME = "E012"
    TYPE = "E013"
    MISPLACED = "E014"
    RECURSION = "E015"
    MISSING = "E016"
    OPTION = "E020"
    REFUSED = "E021"
    CARD = "E022"
    LIMIT = "E030"
    SAVED_GAME = "E040"
    ILLEGAL_MOVE = "E041"
    RULE_FAILED = "E042"
    NAME_IN_USE = "W001"
    UNSEEN_MOVES = "W002"
    LISTED_TWICE = "W003"
    DEAD_HOOK = "W004"
    IDLE_REMARK = "W005"
    LIKELY_LEAK = "W006"


@dataclass(frozen=True)
class Source:
    """A file's text, or text typed on the command line."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


@dataclass(frozen=True)
class Span:
    """The characters from `start` up to `end`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    title: str
    span: Span | None = None
    hint: str = ""
    related: tuple[tuple[Span, str], ...] = ()

    @property
    def is_warning(self) -> bool:
        return self.code.startswith("W")

    def __str__(self) -> str:
        lines = [f"{'warning' if self.is_warning else 'error'}[{self.code}]: {_clip(self.title)}"]
        if self.span:
            lines += _snippet(self.span, self.hint)
        elif self.hint:
            lines.append(f"  hint: {_clip(self.hint)}")
        for span, label in self.related:
            lines += _snippet(span, label)
        return "\n".join(map(printable, lines))


class CardproofError(Exception):
    """Bad input. `diagnostics` holds every problem found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def error(code: Code, title: str, span: Span | None = None, hint: str = "") -> CardproofError:
    return CardproofError(Diagnostic(code, title, span, hint))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in known if len(name) <= _LONGEST_WORD}
    close = difflib.get_close_matches(word[:_LONGEST_WORD].lower(), by_lower, n=1, cutoff=0.7)
    return f"did you mean `{by_lower[close[0]]}`?" if close else ""


def printable(text: str) -> str:
    """Users' text with control characters disarmed, so that it cannot drive a terminal."""
    return _DISARMED.sub("\ufffd", text)


def _clip(text: str) -> str:
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]}…{text[-half:]}"


def _width(text: str) -> int:
    """In the cells of a terminal."""
    visible = (c for c in text.expandtabs(4) if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _snippet(span: Span, label: str) -> list[str]:
    line, column = span.source.lines[span.line - 1], span.column - 1
    first, last = max(0, column - _CONTEXT), column + _CONTEXT
    before = "…" + line[first:column] if first > 0 else line[:column]
    after = line[column:last] + "…" if last < len(line) else line[column:]
    carets = "^" * max(1, _width(line[column : min(last, column + span.end - span.start)]))
    margin = " " * len(str(span.line))
    return [
        f"{margin}--> {span}",
        f"{margin} |",
        f"{span.line} | {(before + after).expandtabs(4)}".rstrip(),
        f"{margin} | {' ' * _width(before)}{carets} {_clip(label)}".rstrip(),
    ]
