"""One run of `cardproof verify`: plans the jobs, shows progress and results, and writes the files asked for."""

import hashlib
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from cardproof.check.imports import locate
from cardproof.check.loader import load
from cardproof.cli import terminal, verdicts
from cardproof.engine.saved import write_saved
from cardproof.ir.configure import configure
from cardproof.ir.setup import OptionValue, Setup
from cardproof.prove.jobs import Job, plan_jobs
from cardproof.prove.pool import Pool
from cardproof.prove.results import Result
from cardproof.prove.verify import report_of
from cardproof.syntax.diagnostics import CardproofError, Code, error
from cardproof.syntax.files import cache_folder, write_atomically

CONTRADICTED, UNDECIDED = 1, 3
_LOOK_EVERY = 0.2


@dataclass(frozen=True)
class Request:
    games: tuple[str, ...]
    claims: tuple[str, ...]
    players: int | None
    options: dict[str, OptionValue]
    variants: tuple[str, ...]
    all_options: bool
    timeout: float
    certificates: Path | None
    save: Path | None
    verbose: bool
    as_json: bool
    no_cache: bool


def run(request: Request, pool: Pool) -> int:
    started = time.monotonic()
    plans = [_jobs(request, game) for game in request.games]
    jobs = [job for plan in plans for job in plan]
    results: list[Result] = []
    content: dict[str, list[object]] = {"results": [], "idle_rules": []}
    with _progress(jobs) as notify:
        outcomes = pool.run(jobs, notify)
        for plan in filter(None, plans):
            ruleset, done = plan[0].ruleset, []
            for job, outcome in zip(plan, islice(outcomes, len(plan)), strict=True):
                setup = configure(ruleset, options=job.options)
                saved = _write_files(request, setup, outcome.results)
                done.append(outcome)
                results += outcome.results
                content["results"] += [
                    verdicts.result_json(ruleset, r, saved.get(r.claim)) for r in outcome.results
                ]
                if not request.as_json:
                    with notify.paused():
                        verdicts.show_table(setup, outcome.results, saved, request.verbose)
            idle = report_of(done).idle_rules
            content["idle_rules"] += [verdicts.idle_json(ruleset, rule) for rule in idle]
            if not request.as_json:
                with notify.paused():
                    verdicts.show_idle(idle)
    if request.as_json:
        terminal.say_json(content)
    else:
        verdicts.show_summary(results, time.monotonic() - started)
    return exit_status(results)


def exit_status(results: Sequence[Result]) -> int:
    surprises = {result.verdict for result in results if not result.as_expected}
    return 0 if not surprises else UNDECIDED if surprises == {"unknown"} else CONTRADICTED


def _jobs(request: Request, game: str) -> list[Job]:
    ruleset = load(game, request.variants)
    planned = plan_jobs(ruleset, request.players, request.options, request.claims, request.all_options)
    wants_proofs = request.certificates is not None
    return [
        replace(job, timeout=request.timeout, cache=not request.no_cache, certificates=wants_proofs)
        for job in planned
    ]


def _write_files(request: Request, setup: Setup, results: Sequence[Result]) -> dict[str, Path]:
    """Returns where each claim's game was saved."""
    saved = {}
    table = [setup.ruleset.name, str(setup.players), *verdicts.changed_options(setup.ruleset, setup.options)]
    for result in results:
        name = _file_name([*table, result.claim])
        if request.certificates and result.certificate:
            path = request.certificates / f"{name}.smt2"
            try:
                write_atomically(path, result.certificate)
            except OSError as problem:
                raise error(Code.FILE, f"cannot write {path}: {problem.strerror}") from None
        if result.exhibit:
            path = (request.save or cache_folder() / "games") / f"{name}.json"
            # A folder that the user did not ask for need not be writable.
            with suppress(*[CardproofError] * (request.save is None)):
                write_saved(path, setup, result.exhibit.record, claim=result.claim)
                saved[result.claim] = path
    return saved


def _file_name(parts: list[str]) -> str:
    whole = "-".join(parts)
    plain = re.sub(r"[^\w+=-]+", "_", whole)[:100]
    return (
        plain
        if plain == whole
        else f"{plain}-{hashlib.sha256(whole.encode(errors='replace')).hexdigest()[:6]}"
    )


@dataclass(frozen=True)
class _Display:
    """Call it with a job's index and how many of its claims are settled."""

    update: Callable[[int, int], None] = lambda _job, _settled: None
    stop: Callable[[], None] = lambda: None
    start: Callable[[], None] = lambda: None

    def __call__(self, job: int, settled: int) -> None:
        self.update(job, settled)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.stop()
        yield
        self.start()


@contextmanager
def _progress(jobs: Sequence[Job]) -> Iterator[_Display]:
    if not sys.stderr.isatty():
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


def run_on_every_save(request: Request, pool: Pool) -> int:
    watched = {locate(name) for name in (*request.games, *request.variants)}
    while True:
        with suppress(CardproofError):
            watched |= {
                Path(file.source.name)
                for game in request.games
                for file in load(game, request.variants).files
            }
        before = _contents(watched)
        try:
            run(request, pool)
        except CardproofError as problem:
            terminal.say(str(problem), stderr=True)
            # A file that does not load is not among the ruleset's, but is the one about to be mended.
            watched |= {Path(d.span.source.name) for d in problem.diagnostics if d.span}
            before = _contents(watched) | before
        terminal.say("Watching for changes; Ctrl-C stops.", stderr=True)
        while _contents(watched) == before:
            time.sleep(_LOOK_EVERY)


def _contents(paths: set[Path]) -> dict[Path, tuple[int, int] | None]:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            return path.stat().st_mtime_ns, path.stat().st_size
        except OSError:
            return None

    return {path: stamp(path) for path in paths}
