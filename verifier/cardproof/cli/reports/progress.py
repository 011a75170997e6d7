"""Shows verdicts as they are decided, while the report has yet to wait for others.

The report puts surprises first, so it cannot start before a game's last verdict is in.
"""

import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cardproof.cli import terminal
from cardproof.cli.reports.claim_rows import Mark, mark_of
from cardproof.cli.terminal import say
from cardproof.compare.bases import Entry, entries_of
from cardproof.prove import trace
from cardproof.prove.under_way import UnderWay
from cardproof.syntax.diagnostics import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

# Seconds before a pipe gets its first line, and between two. A quick run prints only its report.
_PATIENCE = 2.0
# Later the lines wait for this share of the time so far, which keeps them few however long the run.
_SLOWING = 0.25
_MOST_NAMED = 4
_LINES_ON_SCREEN = 8


@dataclass(frozen=True)
class _News:
    """One claim's verdict at one table."""

    game: str
    claim: str
    players: int
    mark: Mark
    as_expected: bool
    # Inherited by a variant, and unchanged.
    is_as_before: bool


class Progress:
    """This one shows nothing."""

    def __init__(self, work: UnderWay) -> None:
        self._work, self._started = work, time.monotonic()
        self._total = sum(len(job.claims) for job in work.jobs)
        self._known: list[set[str]] = [set() for _ in work.jobs]

    def update(self, waiting: range) -> None:
        """`waiting` are the jobs that have not been reported."""

    @contextmanager
    def paused(self) -> Iterator[None]:
        yield

    def _news(self, waiting: range) -> list[_News]:
        self._work.look_ahead()
        news = []
        for index in waiting:
            if new := [r for r in self._work.reached(index) if r.claim not in self._known[index]]:
                self._known[index].update(result.claim for result in new)
                job = self._work.jobs[index]
                news += [_news_of(entry, job.is_picked) for entry in entries_of([job], [new], None, None)]
        return news


class _InPipe(Progress):
    def __init__(self, work: UnderWay) -> None:
        super().__init__(work)
        self._held: list[_News] = []
        self._due, self._waiting = _PATIENCE, range(0)

    def update(self, waiting: range) -> None:
        if waiting != self._waiting:
            reported = {self._work.jobs[index].ruleset.title for index in range(waiting.start)}
            self._held, self._waiting = [news for news in self._held if news.game not in reported], waiting
        self._held += self._news(waiting)
        seconds, has_surprise = time.monotonic() - self._started, not all(n.as_expected for n in self._held)
        if self._held and seconds >= (_PATIENCE if has_surprise else self._due):
            say(f"after {seconds:.0f} s: {_in_words(self._held)}")
            self._held, self._due = [], seconds + max(_PATIENCE, _SLOWING * seconds)


class _OnScreen(Progress):
    """A bar, under the surprises and the latest verdicts. All of it is wiped when the report is ready."""

    def __init__(self, work: UnderWay) -> None:
        from rich import progress
        from rich.live import Live

        super().__init__(work)
        console = terminal.console(stderr=True)
        columns = progress.TextColumn("Deciding claims"), progress.BarColumn(), progress.MofNCompleteColumn()
        self._bar = progress.Progress(*columns, progress.TimeElapsedColumn(), console=console)
        self._task = self._bar.add_task("", total=self._total)
        # The latest first.
        self._lines: list[_News] = []
        self.live = Live(self._bar, console=console, transient=True, redirect_stdout=False)

    def update(self, waiting: range) -> None:
        games = {self._work.jobs[index].ruleset.title for index in waiting}
        self._lines = [news for news in (*self._news(waiting), *self._lines) if news.game in games]
        self._bar.update(self._task, completed=self._work.settled())
        self.live.update(self._picture())

    @contextmanager
    def paused(self) -> Iterator[None]:
        # On starting again it wipes as many lines as it last drew, and those would be the report's.
        self.live.update(self._bar, refresh=True)
        self.live.stop()
        yield
        self.live.start()

    def _picture(self) -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        latest = sorted(self._lines, key=lambda news: news.as_expected)[:_LINES_ON_SCREEN]
        lines = []
        for news in latest:
            words = printable(f"{news.mark:<8} {news.claim} ({news.game} for {news.players})")
            lines.append(Text(words, "dim" if news.as_expected else "bold", no_wrap=True, overflow="crop"))
        return Group(*lines, self._bar)


@contextmanager
def shown(work: UnderWay, as_json: bool) -> Iterator[Progress]:
    """A pipe gets lines, since its reader may be watching. A file gets only the report, if a screen can."""
    is_pipe = not (as_json or sys.stdout.isatty() or sys.stdout.seekable())
    if trace.log.isEnabledFor(logging.INFO):
        yield Progress(work)
    elif sys.stderr.isatty() and not is_pipe:
        screen = _OnScreen(work)
        with screen.live:
            yield screen
    else:
        yield Progress(work) if as_json else _InPipe(work)


def _news_of(entry: Entry, is_asked: bool) -> _News:
    result, ruleset = entry.result, entry.setup.ruleset
    last = ruleset.roots[-1]
    is_inherited = last.header.kind == "variant" and entry.claim.span.source.name != last.source.name
    mark = mark_of(replace(entry, is_inherited=is_inherited))
    is_as_before = is_inherited and result.as_expected and not is_asked
    name = " ".join(result.claim.split())
    return _News(ruleset.title, name, entry.setup.players, mark, result.as_expected, is_as_before)


def _in_words(news: Sequence[_News]) -> str:
    """Such as "Some Game for 3: refuted a; proved b, c and 9 more." Every surprise is named."""
    tables: dict[str, list[_News]] = {}
    for one in sorted(news, key=lambda one: one.as_expected):
        tables.setdefault(f"{one.game} for {one.players}", []).append(one)
    return " ".join(f"{table}: {'; '.join(_verdicts(own))}." for table, own in tables.items())


def _verdicts(news: Sequence[_News]) -> Iterator[str]:
    groups: dict[tuple[Mark, bool], dict[str, None]] = {}
    for one in (one for one in news if not one.is_as_before):
        groups.setdefault((one.mark, one.as_expected), {})[one.claim] = None
    for (mark, as_expected), names in groups.items():
        named = [*names][:_MOST_NAMED] if as_expected else [*names]
        more = f" and {len(names) - len(named)} more" if len(named) < len(names) else ""
        yield f"{mark}{' as expected' if as_expected and mark != 'proved' else ''} {', '.join(named)}{more}"
    inherited = Counter(one.mark for one in news if one.is_as_before)
    if inherited:
        yield f"inherited and as expected: {', '.join(f'{n} {mark}' for mark, n in inherited.items())}"
