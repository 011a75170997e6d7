"""What the verifier says about a claim. Wording for people lives with whoever shows it."""

from dataclasses import dataclass
from typing import Literal

from cardproof.engine.loops import Loop
from cardproof.engine.record import Record
from cardproof.ir.setup import OptionValue
from cardproof.syntax.diagnostics import Span

Verdict = Literal["proved", "refuted", "unknown"]
NOT_CHECKED = "not checked"
BY_CONSTRUCTION = "by construction"
STORED_GAME = "stored game"


@dataclass(frozen=True)
class Exhibit:
    """A replayed game that refutes a claim or meets its bound.

    Its first `events` events lead up to the moment that matters, and `closing` says what holds then.
    For a game without end, the cycle is the events from `cycle_start` on.
    """

    record: Record
    events: int
    closing: str
    at: Span
    loop: Loop | None = None
    cycle_start: int = 0


@dataclass(frozen=True)
class Result:
    """One claim at one table. `value` is an exact `max` or `min`; `low` and `high` bound it."""

    claim: str
    options: dict[str, OptionValue]
    verdict: Verdict
    method: str
    # The claim's prose, or else its text.
    words: str
    at: Span
    expected: Literal["true", "false", "open"] = "true"
    seconds: float = 0.0
    value: int | None = None
    low: int | None = None
    high: int | None = None
    # Why the verdict is unknown, or why a refuted claim has no game to show.
    reason: str = ""
    warnings: tuple[str, ...] = ()
    exhibit: Exhibit | None = None
    # Self-contained SMT-LIB, when asked for and when the verdict rests on a proof.
    certificate: str | None = None

    @property
    def as_expected(self) -> bool:
        return self.verdict == {"true": "proved", "false": "refuted", "open": "unknown"}[self.expected]


@dataclass(frozen=True)
class IdleRule:
    """A rule that no game was seen to use, at any table checked."""

    description: str
    at: Span
    proved_unreachable: bool


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    idle_rules: tuple[IdleRule, ...] = ()
