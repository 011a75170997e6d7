"""Attributes that tell the page's script at which tables a part of a rulebook applies."""

import json
from collections.abc import Iterable

from cardproof.publish.content.tables import ALWAYS, Cases, When
from cardproof.syntax.diagnostics import printable

Plain = list[dict[str, tuple[str, ...]]]


def data(**values: object) -> dict[str, str]:
    """Attributes for the script to read, as JSON. Empty values are left out."""
    return {
        f"data-{name}": json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        for name, value in values.items()
        if value
    }


def plain(when: When) -> Plain:
    return [dict(term) for term in when]


def plain_cases(found: Cases) -> list[tuple[Plain, str]]:
    return [(plain(when), printable(text)) for when, text in found]


def only(when: When) -> dict[str, str]:
    """The part is hidden from a reader who has chosen another table."""
    return {} if when == ALWAYS else data(when=plain(when))


def cases(found: Cases) -> dict[str, str]:
    """The text becomes that of the reader's table."""
    return data(texts=plain_cases(found))


def verdicts(findings: Iterable[tuple[When, str]]) -> dict[str, str]:
    """For a claim: each table that was tried, and its verdict."""
    return data(verdicts=plain_cases(tuple(findings)))


def group(verdict: str) -> dict[str, str]:
    """For a line that introduces the claims with this verdict."""
    return data(group=verdict)


def option(name: str) -> dict[str, str]:
    return data(option=name)
