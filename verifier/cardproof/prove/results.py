"""What the verifier says about a claim. Wording for people lives with whoever shows it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, NamedTuple

from cardproof.engine.causes.cause import Cause
from cardproof.engine.loops import Loop
from cardproof.engine.narration.narrator import Line
from cardproof.engine.record import Record
from cardproof.ir.setup import OptionValue
from cardproof.syntax.diagnostics import Span

if TYPE_CHECKING:
    from cardproof.engine.simulation.estimates import Estimate

Verdict = Literal["proved", "refuted", "unknown"]
NOT_CHECKED = "not checked"


class Method(StrEnum):
    """How a proof or a game was found, by its name in a report."""

    BY_CONSTRUCTION = "by construction"
    ARITHMETIC = "arithmetic"
    CEGIS = "invariant"
    REACHABILITY = "walk"
    RANKING = "ranking function"
    K_INDUCTION = "induction on the cards"
    UNROLLING = "unrolling"
    PILE_ORDER = "order of piles"
    STORED_GAME = "stored game"
    RANDOM_PLAY = "random play"
    ANNEALING = "guided search"
    BMC = "solver search"
    EXHAUSTIVE = "exhaustive search"
    FLOW = "information flow"
    SWAPPING = "swapping unseen cards"
    COUNTING = "counting the deals"
    WEIGHING = "weighing every game"
    LUCK = "a run of luck"
    STALLING = "stalling"


@dataclass(frozen=True)
class Gap:
    """Games may break off at a fault, and no proof says what would have followed."""

    form: str
    is_certain: bool

    def warning(self, subject: str = "This") -> str:
        fault = "somebody is stuck" if self.form == "never_stuck" else "a rule fails"
        extent = "there are such games" if self.is_certain else "those are not ruled out"
        return f"{subject} covers games in which {fault} only up to that point, and {extent}."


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
    # The narration of those events, if the job asked for it.
    lines: tuple[Line, ...] | None = field(default=None, repr=False, compare=False)
    # What one turn of the cycle comes to, in words.
    period: str = field(default="", repr=False, compare=False)
    # For a counterexample, the few events that it depends on, and the rules to blame.
    account: tuple[Cause, ...] = field(default=(), repr=False, compare=False)


class Row(NamedTuple):
    """One thing about two games, side by side."""

    label: str
    first: str
    second: str


@dataclass(frozen=True)
class Leak:
    """Two replayed games that `seat` tells apart by the rule `at`, though it has seen the same cards.

    It sees the lines of the `lead_up` in both. The `rows` have the cards that differ, then what it sees.
    """

    seat: int
    records: tuple[Record, Record]
    at: Span
    lead_up: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Obstacle:
    """Where a search for a proof failed, as the evidence keeps it. Each fact is a clause in words.

    Play from the head `loop`, in `position`, gets to node `at` with that `outcome`, for all the search knows.
    It would not, if the `missing` facts were known at the head. For "ends", both nodes are the loop's head.
    """

    at: int
    loop: int | None = None
    position: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    @property
    def merit(self) -> tuple[bool, bool]:
        return bool(self.missing), bool(self.position or self.outcome)


@dataclass(frozen=True)
class Lack:
    """Why a claim is unknown: the searches that were tried, and an `Obstacle` placed in today's text."""

    tried: tuple[str, ...]
    is_out_of_time: bool
    at: Span | None = None
    loop: Span | None = None
    position: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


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
    # If set, the verdict is only about the games with this first deal.
    deal: str | None = None
    # The exact probability of a `chance` claim.
    fraction: Fraction | None = None
    # Where that is unknown: what bots found. It is no verdict.
    estimate: "Estimate | None" = None
    # Of a game that goes on for ever only by luck: what is known of the chance that it ends.
    note: str = ""
    # What refutes `keeps_secrets`.
    leak: Leak | None = None
    # Not public: the records that `method`, `reason` and some of the `warnings` put into words.
    methods: tuple[Method, ...] = field(default=(), repr=False, compare=False)
    gaps: tuple[Gap, ...] = field(default=(), repr=False, compare=False)
    lack: Lack | None = field(default=None, repr=False, compare=False)
    sentences: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # Whether it only asks for odds that a variant's author never asked for, so that any answer will do.
    is_aside: bool = field(default=False, repr=False, compare=False)

    @property
    def as_expected(self) -> bool:
        if self.is_aside:
            return True
        return self.verdict == {"true": "proved", "false": "refuted", "open": "unknown"}[self.expected]


def because(result: Result, *sentences: str) -> Result:
    """The result with this `reason`, which a report tells a sentence at a time."""
    return replace(result, reason=" ".join(sentences), sentences=sentences)


@dataclass(frozen=True)
class IdleRule:
    """A rule that no game was seen to use, at any table checked."""

    description: str
    at: Span
    proved_unreachable: bool
    # A duty is used only when it removes a move.
    is_duty: bool = False


@dataclass(frozen=True)
class Override:
    """At the end of a replayed game, `seat` may make a `move` that `duty` forbids, since `by` came first."""

    duty: str
    at: Span
    by: str
    by_at: Span
    options: dict[str, OptionValue]
    record: Record = field(repr=False)
    seat: int
    move: str


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    idle_rules: tuple[IdleRule, ...] = ()
    overrides: tuple[Override, ...] = ()
