"""One run of `cardproof verify`: plans the jobs, shows progress and results, and writes files."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from cardproof.check.ruleset import Ruleset
from cardproof.cli import loading, terminal
from cardproof.cli.reports import verdicts
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE, UNKNOWN
from cardproof.cli.verify_files import Folders
from cardproof.ir.configure import applies, configure
from cardproof.ir.setup import OptionValue
from cardproof.prove import last_verdicts, trace
from cardproof.prove.jobs import Job, left_out, plan_jobs
from cardproof.prove.pool import Pool
from cardproof.prove.results import Result
from cardproof.prove.verify import report_of
from cardproof.syntax.cache import trim_cache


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
    started = time.monotonic()
    plans = [_plan(request, game) for game in dict.fromkeys(request.games)]
    folders = Folders(request.certificates, request.save)
    jobs = [job for _, own in plans for job in own]
    results: list[Result] = []
    content: dict[str, list[object]] = {"results": [], "idle_rules": [], "unchecked_claims": []}
    with _progress(jobs) as display:
        outcomes = pool.run(jobs, display.update)
        for ruleset, own in plans:
            done = []
            for job, outcome in zip(own, islice(outcomes, len(own)), strict=True):
                setup = configure(ruleset, options=job.options)
                # A table that only one claim's `when` names has other claims too, which were not looked at.
                made = {claim for claim in ruleset.claims.values() if applies(claim, setup)}
                files = folders.write(setup, outcome.results, not request.claims and made <= {*job.claims})
                done.append(outcome)
                results += outcome.results
                content["results"] += map(partial(verdicts.result_json, ruleset), outcome.results, files)
                if not request.as_json:
                    with display.paused():
                        verdicts.show_table(setup, outcome.results, files, request.verbose)
            last_verdicts.note(ruleset, [result for outcome in done for result in outcome.results])
            idle = report_of(done).idle_rules
            unchecked = [] if request.claims else left_out(ruleset.claims.values(), own)
            content["idle_rules"] += [verdicts.idle_json(ruleset, rule) for rule in idle]
            content["unchecked_claims"] += [verdicts.unchecked_json(ruleset, claim) for claim in unchecked]
            if not request.as_json:
                # Whoever asks for certain tables knows that claims about others are left out.
                is_narrowed = request.players is not None or bool(request.options) or request.deal is not None
                with display.paused():
                    verdicts.show_warnings(idle, _scope(request, ruleset), [] if is_narrowed else unchecked)
    if request.as_json:
        terminal.say_json(content)
    else:
        verdicts.show_summary(results, time.monotonic() - started)
    trim_cache()
    surprises = {result.verdict for result in results if not result.as_expected}
    return AS_EXPECTED if not surprises else UNKNOWN if surprises == {"unknown"} else OTHERWISE


def _plan(request: Request, game: str) -> tuple[Ruleset, list[Job]]:
    ruleset = loading.load(game, request.variants)
    planned = plan_jobs(
        ruleset, request.players, request.options, request.claims, request.all_options, request.deal
    )
    wants_proofs = request.certificates is not None
    return ruleset, [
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


@dataclass(frozen=True)
class _Display:
    """`update` takes a job's index and how many of its claims are settled."""

    update: Callable[[int, int], None] = lambda _job, _settled: None
    stop: Callable[[], None] = lambda: None
    start: Callable[[], None] = lambda: None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.stop()
        yield
        self.start()


@contextmanager
def _progress(jobs: Sequence[Job]) -> Iterator[_Display]:
    if not sys.stderr.isatty() or trace.log.isEnabledFor(logging.INFO):
        yield _Display()
        return
    from rich import progress

    columns = progress.TextColumn("Deciding claims"), progress.BarColumn(), progress.MofNCompleteColumn()
    bar = progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=terminal.console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task, counts = bar.add_task("", total=sum(len(job.claims) for job in jobs)), [0] * len(jobs)

    def update(job: int, settled: int) -> None:
        counts[job] = settled
        bar.update(task, completed=sum(counts))

    with bar:
        yield _Display(update, bar.stop, bar.start)
