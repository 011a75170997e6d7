"""The report on a game's claims: a line for each, with what needs attention first."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cardproof.cli.reports.claim_details import Details
from cardproof.cli.reports.claim_rows import Mark, Row, mark_of, urgency
from cardproof.cli.reports.game import say_deal
from cardproof.cli.reports.margins import room, say_after, say_in_one_line, say_wrapped
from cardproof.cli.terminal import Styled, say
from cardproof.cli.verify_files import Files
from cardproof.compare.bases import Entry
from cardproof.compare.restating.claims import is_broken
from cardproof.ir.configure import changed_options, configure
from cardproof.prove.jobs import Job
from cardproof.prove.results import Verdict
from cardproof.wording.english import counted

_SIGNS: dict[Mark, str] = {"proved": "✓", "refuted": "✗", "differs": "≠", "unknown": "?"}
_PLAIN_SIGNS: dict[Mark, str] = {"proved": "+", "refuted": "x", "differs": "#", "unknown": "?"}
_NOT_CLAIMED, _NOT_REACHED = ".", "-"
# A longer name pushes its own line's words aside, and no others.
_WIDEST_NAME = 28
# On a screen, names are padded to no more than one part in so many.
_PARTS_OF_SCREEN = 4
# With more choices of options than this, a claim's line gives only their number.
_MOST_CHOICES = 2


@dataclass(frozen=True)
class GameReport:
    """`entries` lacks some of the jobs' claims if the run was broken off."""

    jobs: Sequence[Job]
    entries: Sequence[Entry]
    files: Mapping[Entry, Files]
    base: str
    is_verbose: bool

    def show(self) -> None:
        rows = self._rows()
        surprising = sorted((r for r in rows if r.surprises), key=_urgency, reverse=True)
        as_before = [row for row in rows if row.is_as_before and not row.is_in_full and self._is_whole(row)]
        others = [row for row in rows if not (row.surprises or row in as_before)]
        details = Details(self.files, self.is_verbose, self.jobs[0].is_picked, surprising)
        self._show_heading()
        self._show_rows(surprising, details)
        if surprising and (others or as_before):
            say()
        self._show_rows(others, details)
        self._show_names(as_before, "proved", f"Still true, as in {self.base}")
        self._show_names(as_before, "refuted", "Still false")
        for gap in details.shared_gaps(self.entries):
            say_after([Styled("  warning   ", "yellow")], gap, "yellow", Styled("", ""))
        say()

    @cached_property
    def _columns(self) -> list[int]:
        return sorted({int(job.options["players"]) for job in self.jobs})

    @cached_property
    def _choices(self) -> list[str]:
        """For each job, the options that are not the default."""
        return [", ".join(changed_options(configure(j.ruleset, options=j.options))) for j in self.jobs]

    @cached_property
    def _jobs_of(self) -> dict[str, list[int]]:
        """For each claim, in the order of the file or of the command line, the jobs that decide it."""
        first = self.jobs[0]
        found: dict[str, list[int]] = {} if first.is_picked else {name: [] for name in first.ruleset.claims}
        for index, job in enumerate(self.jobs):
            for claim in job.claims:
                found.setdefault(claim.name.text, []).append(index)
        return {name: indices for name, indices in found.items() if indices}

    @cached_property
    def _usual_choices(self) -> tuple[str, ...]:
        """The choices of options that the heading names. A claim that was decided with others says so."""
        counts = Counter(map(self._choices_of, self._jobs_of))
        usual = counts.most_common(1)[0][0]
        return ("",) if ("",) in counts else usual

    def _choices_of(self, claim: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._choices[index] for index in self._jobs_of[claim]))

    def _rows(self) -> list[Row]:
        by_claim: dict[str, list[Entry]] = {name: [] for name in self._jobs_of}
        for entry in self.entries:
            by_claim[entry.result.claim].append(entry)
        is_in_full = self.is_verbose or self.jobs[0].is_picked
        return [Row(entries, self.base, is_in_full) for entries in by_claim.values() if entries]

    def _show_heading(self) -> None:
        choices, heading = self._usual_choices, [self.jobs[0].ruleset.title]
        if len(self._columns) == 1:
            heading.append(counted(self._columns[0], "player"))
        heading.append(choices[0] if len(choices) == 1 else f"{len(choices)} choices of options")
        say(Styled(", ".join(filter(None, heading)), "bold"))
        say_deal(self.jobs[0].deal)
        if len(self._columns) > 1:
            say(Styled(f"{' '.join(map(str, self._columns))}  players", "dim"), indent=2)

    def _show_rows(self, rows: Sequence[Row], details: Details) -> None:
        named = [row.name for row in rows if row.name != row.words()]
        widest = min(_WIDEST_NAME, room(0) // _PARTS_OF_SCREEN)
        width = max((len(name) for name in named if len(name) <= widest), default=0)
        has_told = False
        for row in rows:
            if row is not rows[0] and row.surprises and (has_told or details.tells_of(row)):
                say()
            has_told = details.tells_of(row)
            lead, words = [Styled("  ", ""), *self._marks(row), Styled(" ", "")], row.words()
            if row.name != words:
                lead.append(Styled(f"{row.name:<{width}}  ", "bold" if row.surprises else "cyan"))
            lack = "" if self._is_whole(row) else "not reached at every table"
            notes = "; ".join(filter(None, [self._options_of(row), lack, *row.notes()]))
            note = Styled(f"({notes})" if notes else "", "" if row.surprises else "dim")
            if details.has_room(row):
                say_after(lead, words, "", note)
            else:
                say_in_one_line(lead, words, note)
            details.show(row)

    def _is_whole(self, row: Row) -> bool:
        return len(row.entries) == len(self._jobs_of[row.claim])

    def _marks(self, row: Row) -> list[Styled]:
        """A lone column has room for the word."""
        marks = []
        for players in self._columns:
            entry, planned = row.cell(players), self._jobs_of[row.claim]
            width = len(str(players))
            if entry and len(self._columns) == 1:
                marks.append(Styled(f"{mark_of(entry):<9}", _colour(entry)))
            elif entry:
                marks.append(Styled(f"{_signs()[mark_of(entry)]:>{width}} ", _colour(entry)))
            else:
                is_claimed = any(self.jobs[index].options["players"] == players for index in planned)
                marks.append(Styled(f"{_NOT_REACHED if is_claimed else _NOT_CLAIMED:>{width}} ", "dim"))
        return marks

    def _options_of(self, row: Row) -> str:
        choices = self._choices_of(row.claim)
        if choices == self._usual_choices:
            return ""
        others = [choice for choice in choices if choice]
        if len(others) > _MOST_CHOICES:
            return f"with {len(choices)} choices of options"
        return f"{'also ' if '' in choices else ''}with {' or '.join(others)}"

    def _show_names(self, rows: Sequence[Row], verdict: Verdict, heading: str) -> None:
        if names := [row.name for row in rows if row.entries[0].result.verdict == verdict]:
            lead = [Styled(f"  {heading}: ", "green")]
            say_after(lead, ", ".join(names) + ".", "", Styled("", ""), margin=4)


def _urgency(row: Row) -> tuple[bool, bool, bool]:
    """A game that breaks off explains much of what else has gone wrong. New figures are quickest to read."""
    worst = max(row.entries, key=urgency)
    return worst.result.verdict != "unknown", is_broken(worst), mark_of(worst) == "differs"


def _colour(entry: Entry) -> str:
    result = entry.result
    return "green" if result.as_expected else "yellow" if result.verdict == "unknown" else "bold red"


def _signs() -> dict[Mark, str]:
    return _SIGNS if (sys.stdout.encoding or "").lower().startswith("utf") else _PLAIN_SIGNS


def show_summary(entries: Sequence[Entry], seconds: float, planned: int) -> None:
    """It counts each claim at each table, and is the key to the signs."""
    counts = Counter(map(mark_of, entries))
    tables = {(entry.setup.ruleset, entry.setup.players) for entry in entries}
    has_signs = len(tables) > len({ruleset for ruleset, _ in tables})
    tally = []
    for mark in (mark for mark in _SIGNS if counts[mark]):
        word = "with another figure" if mark == "differs" else mark
        tally.append(f"{counts[mark]} {word}" + (f" ({_signs()[mark]})" if has_signs else ""))
    surprises = [entry.result.verdict for entry in entries if not entry.result.as_expected]
    if contradicted := len(surprises) - surprises.count("unknown"):
        ending = f"{contradicted} not as claimed"
    elif surprises or len(entries) < planned:
        ending = "nothing contradicted, but not all settled"
    else:
        ending = "all as claimed"
    if len(entries) < planned:
        tally.append(f"{planned - len(entries)} not reached" + (f" ({_NOT_REACHED})" if has_signs else ""))
    say_wrapped(
        f"{', '.join(tally)}; {ending}." if tally else "No claim applies here.", "bold", f"{seconds:.1f} s", 0
    )
