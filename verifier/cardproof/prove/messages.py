"""What a worker tells the process that started it."""

from dataclasses import dataclass
from typing import Any

from cardproof.prove.results import IdleRule, Result
from cardproof.syntax.diagnostics import Span


@dataclass(frozen=True)
class Progress:
    """Sent before each piece of work. If it takes over `allowed` seconds, a new worker goes on from here."""

    gauge: int | None
    allowed: float
    evidence: Any
    seconds: dict[int, float]
    settled: int


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    # Each rule that was watched, and None if a game used it. None as a whole if the job was given up.
    rules: dict[Span, IdleRule | None] | None


@dataclass(frozen=True)
class Breakdown:
    """The work was broken off by an exception. `reason` is for the user."""

    reason: str
