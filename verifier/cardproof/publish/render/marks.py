"""Attributes that tell the page's script at which tables a part of a rulebook applies."""

from collections.abc import Iterable

from cardproof.publish.content.tables import ALWAYS, Cases, When
from cardproof.publish.render.elements import data

Plain = list[dict[str, tuple[str, ...]]]


def plain(when: When) -> Plain:
    return [dict(term) for term in when]


def plain_cases(found: Cases) -> list[tuple[Plain, str]]:
    return [(plain(when), text) for when, text in found]


def only(when: When) -> dict[str, str]:
    """The part is hidden from a reader who has chosen another table."""
    return {} if when == ALWAYS else data(when=plain(when))


def cases(found: Cases) -> dict[str, str]:
    """The text becomes that of the reader's table."""
    return data(texts=plain_cases(found))


def verdicts(findings: Iterable[tuple[When, str, str]]) -> dict[str, str]:
    """For a claim: each table that was tried, its verdict, and a sentence with the figure found, if any."""
    return data(verdicts=[(plain(when), verdict, figure) for when, verdict, figure in findings])


def group(verdict: str) -> dict[str, str]:
    """For a line that introduces the claims with this verdict."""
    return data(group=verdict)


def option(name: str) -> dict[str, str]:
    return data(option=name)
