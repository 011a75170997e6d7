"""One run of `cardproof verify`: plans the jobs, shows progress and results, and writes files."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

from cardproof.check.ruleset import Ruleset
from cardproof.cli import loading, terminal
from cardproof.cli.reports import accepted, progress, verdict_json, verdicts
from cardproof.cli.reports.rule_warnings import override_json, show_warnings
from cardproof.cli.signals import Terminated
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE, UNKNOWN
from cardproof.cli.verify_files import Files, Folders
from cardproof.compare.bases import Decide, Entry, base_of, entries_of
from cardproof.ir.configure import applies, configure
from cardproof.ir.setup import OptionValue
from cardproof.prove import last_verdicts
from cardproof.prove.jobs import Job, left_out, plan_jobs
from cardproof.prove.messages import Outcome
from cardproof.prove.pool import Pool
from cardproof.prove.results import Result
from cardproof.prove.under_way import UnderWay
from cardproof.prove.verify import report_of
from cardproof.syntax.cache import trim_cache

_LOOK_EVERY = 0.2
# Seconds after Ctrl-C, for the kernel to check what the searches have found by then.
_LAST_CHECK = 5.0


@dataclass(frozen=True)
class Request:
    games: tuple[str, ...]
    claims: tuple[str, ...]
    players: int | None
    options: dict[str, OptionValue]
    variants: tuple[str, ...]
    all_options: bool
    deal: str | None
    timeout: float
    certificates: Path | None
    save: Path | None
    verbose: bool
    as_json: bool
    no_cache: bool
    recheck: bool


def run(request: Request, pool: Pool) -> int:
    whole = Run(request, pool)
    whole.decide([loading.load(game, request.variants) for game in dict.fromkeys(request.games)])
    status = whole.finish()
    if not request.as_json:
        accepted.show_offer(whole.entries)
    return status


class Run:
    """Reports each game as soon as it is decided, and the earlier ones are. After Ctrl-C, as far as it is."""

    def __init__(self, request: Request, pool: Pool, is_reported: bool = True) -> None:
        self._request, self._pool, self._started = request, pool, time.monotonic()
        self.entries: list[Entry] = []
        self._planned, self._is_reported = 0, is_reported
        self._is_in_words = is_reported and not request.as_json
        self.content: dict[str, list[object]] = {
            "results": [],
            "idle_rules": [],
            "overrides": [],
            "unchecked_claims": [],
        }

    def decide(self, rulesets: Sequence[Ruleset]) -> None:
        plans = [plan(self._request, ruleset) for ruleset in rulesets]
        self._folders = Folders(self._request.certificates, self._request.save)
        work = UnderWay(self._pool, [job for jobs in plans for job in jobs])
        self._planned = sum(len(job.claims) for job in work.jobs)
        bounds = pairwise(accumulate(map(len, plans), initial=0))
        waiting = [(ruleset, range(*ends)) for ruleset, ends in zip(rulesets, bounds, strict=True)]
        try:
            with progress.shown(work, self._request.as_json) as display:
                while waiting:
                    ruleset, own = waiting[0]
                    while (outcomes := work.outcomes(own, _LOOK_EVERY)) is None:
                        display.update(range(own.start, len(work.jobs)))
                    jobs = work.jobs[own.start : own.stop]
                    found = self._compared(ruleset, jobs, [o.results for o in outcomes], self._pool.run)
                    del waiting[0]
                    with display.paused():
                        self._report(jobs, *found)
                        self._warn(ruleset, jobs, outcomes)
        except (KeyboardInterrupt, Terminated) as stop:
            work.break_off(_LAST_CHECK if self._is_reported and isinstance(stop, KeyboardInterrupt) else 0)
            for ruleset, own in waiting:
                jobs = work.jobs[own.start : own.stop]
                self._report(jobs, *self._compared(ruleset, jobs, [*map(work.reached, own)], None))
            self.finish(interrupted=True)
            raise

    def finish(self, **more: object) -> int:
        """Returns the exit status. `more` are further fields of the JSON."""
        if self._is_in_words:
            verdicts.show_summary(self.entries, time.monotonic() - self._started, self._planned)
        elif self._is_reported:
            terminal.say_json(self.content | more)
        trim_cache()
        return status_of([entry.result for entry in self.entries])

    def _compared(
        self, ruleset: Ruleset, jobs: Sequence[Job], results: list[list[Result]], decide: Decide | None
    ) -> tuple[list[Entry], str]:
        base = base_of(ruleset)
        return entries_of(jobs, results, base, decide), base.title if base else ""

    def _report(self, jobs: Sequence[Job], entries: list[Entry], base: str) -> None:
        if not entries:
            return
        files = self._write_files(entries)
        self.entries += entries
        self.content["results"] += [verdict_json.result_json(entry, files[entry]) for entry in entries]
        last_verdicts.note(jobs[0].ruleset, [entry.result for entry in entries])
        if self._is_in_words:
            verdicts.GameReport(jobs, entries, files, base, self._request.verbose).show()

    def _write_files(self, entries: Sequence[Entry]) -> dict[Entry, Files]:
        tables: defaultdict[object, list[Entry]] = defaultdict(list)
        for entry in entries:
            tables[*entry.setup.options.values()].append(entry)
        files: dict[Entry, Files] = {}
        for own in tables.values():
            setup = own[0].setup
            # A table that only one claim's `when` names has other claims too, which were not looked at.
            made = {claim for claim in setup.ruleset.claims.values() if applies(claim, setup)}
            are_all = not self._request.claims and made <= {entry.claim for entry in own}
            files.update(zip(own, self._folders.write(setup, [e.result for e in own], are_all), strict=True))
        return files

    def _warn(self, ruleset: Ruleset, jobs: Sequence[Job], outcomes: Sequence[Outcome]) -> None:
        request, report = self._request, report_of(outcomes)
        idle = report.idle_rules
        overrides = [
            (found, self._folders.write_override(configure(ruleset, options=found.options), found))
            for found in report.overrides
        ]
        self.content["overrides"] += [override_json(ruleset, *entry) for entry in overrides]
        unchecked = [] if request.claims else left_out(ruleset.claims.values(), jobs)
        self.content["idle_rules"] += [verdict_json.idle_json(ruleset, rule) for rule in idle]
        self.content["unchecked_claims"] += [verdict_json.unchecked_json(ruleset, c) for c in unchecked]
        if self._is_in_words:
            # Whoever asks for certain tables knows that claims about others are left out.
            is_narrowed = request.players is not None or bool(request.options) or request.deal is not None
            show_warnings(
                ruleset, overrides, idle, _scope(request, ruleset), [] if is_narrowed else unchecked
            )


def status_of(results: Sequence[Result]) -> int:
    surprises = {result.verdict for result in results if not result.as_expected}
    return AS_EXPECTED if not surprises else UNKNOWN if surprises == {"unknown"} else OTHERWISE


def plan(request: Request, ruleset: Ruleset) -> list[Job]:
    planned = plan_jobs(
        ruleset, request.players, request.options, request.claims, request.all_options, request.deal
    )
    wants_proofs = request.certificates is not None
    return [
        replace(
            job,
            timeout=request.timeout,
            cache=not request.no_cache,
            recheck=request.recheck,
            certificates=wants_proofs,
            stories=True,
        )
        for job in planned
    ]


def _scope(request: Request, ruleset: Ruleset) -> list[str]:
    """What narrows the tables at which rules were watched."""
    scope = ["this many players"] if request.players is not None or "players" in request.options else []
    if ruleset.options:
        scope.append("these options" if request.options.keys() - {"players"} else "the default options")
    return scope
