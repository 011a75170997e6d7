"""What a worker tells the process that started it."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from cardproof.prove.jobs import Spent
from cardproof.prove.results import IdleRule, Override, Result
from cardproof.syntax.diagnostics import Span


@dataclass(frozen=True)
class Progress:
    """Sent before each piece of work. If it takes over `allowed` seconds, a new worker goes on from here."""

    gauge: int | None
    allowed: float
    evidence: Any
    spent: dict[int, Spent]
    settled: int
    # Once the kernel has judged, and only the duties are left to look into.
    results: list[Result]


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    # Each rule that was watched, and None if a game used it. None as a whole if the job was given up.
    rules: dict[Span, IdleRule | None] | None
    overrides: tuple[Override, ...] = ()


class Failure(Enum):
    """Why a worker did not finish its job, as the user is told."""

    LATE = "The time limit was reached before any evidence had been checked."
    DIED = "The verifier's process was ended from outside, perhaps for lack of memory."
    LARGE_NUMBERS = "The numbers grow too large for the verifier."
    LARGE_RULES = "The rules are too large for the verifier."
    BUG = "The verifier broke down, which is a bug in cardproof: "


@dataclass(frozen=True)
class Breakdown:
    failure: Failure
    detail: str = ""

    @property
    def reason(self) -> str:
        return self.failure.value + self.detail
