"""The one record of a problem, shared by the terminal, the language server and Sphinx."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property


class Code(StrEnum):
    """Stable error codes."""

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

    def __str__(self) -> str:
        lines = [f"error[{self.code}]: {self.title}"]
        if self.span:
            lines += _snippet(self.span, self.hint)
        elif self.hint:
            lines.append(f"  hint: {self.hint}")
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
    close = difflib.get_close_matches(word, list(known), n=1)
    return f"did you mean `{close[0]}`?" if close else ""


def printable(text: str) -> str:
    """Users' text with control characters disarmed, so that it cannot drive a terminal."""
    return "".join("\ufffd" if c != "\n" and unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def _snippet(span: Span, label: str) -> list[str]:
    line = span.source.lines[span.line - 1]
    before = len(line[: span.column - 1].expandtabs(4))
    width = max(1, len(span.text.split("\n")[0]))
    margin = " " * len(str(span.line))
    return [
        f"{margin}--> {span}",
        f"{margin} |",
        f"{span.line} | {line.expandtabs(4)}".rstrip(),
        f"{margin} | {' ' * before}{'^' * width} {label}".rstrip(),
    ]
