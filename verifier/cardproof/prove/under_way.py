"""Jobs under way, and the verdicts that they have reached so far.

A worker has the kernel judge its evidence once, when all its searches are over. To know a verdict sooner,
another worker judges the evidence as it stands. So an early verdict is checked like any other, and the
searches take the same course whether or not anybody looks.
"""

import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace

from cardproof.prove.jobs import Job
from cardproof.prove.messages import Outcome, Progress
from cardproof.prove.pool import Pool
from cardproof.prove.results import Result
from cardproof.syntax.diagnostics import CardproofError

# Seconds before the first early check. A quicker run needs none.
_FIRST_LOOK = 3.0
# After an early check comes a rest this many times as long, so that checks take a tenth of one core.
_REST = 9
# Seconds after which a slow check is repeated all the same, once the rest has been this many times as long.
_LONG_WAIT, _SHORT_REST = 30.0, 3


class UnderWay:
    def __init__(self, pool: Pool, jobs: Sequence[Job]) -> None:
        self.jobs, self._pool = jobs, pool
        self._heard: dict[int, Progress] = {}
        self._early: list[list[Result]] = [[] for _ in jobs]
        # For each job, how many claims were settled in the evidence that was last checked early.
        self._checked = [0] * len(jobs)
        self._next_look = time.monotonic() + _FIRST_LOOK
        self._looking: threading.Thread | None = None
        self._futures = pool.submit(jobs, self._heard.__setitem__)

    def outcomes(self, indices: Iterable[int], seconds: float) -> list[Outcome] | None:
        """None if one of those jobs is still at work after so many seconds."""
        futures = [self._futures[index] for index in indices]
        return None if wait(futures, seconds).not_done else [future.result() for future in futures]

    def reached(self, index: int) -> list[Result]:
        if outcome := self._outcome(index):
            return outcome.results
        heard = self._heard.get(index)
        return _decided(heard.results) if heard and heard.results else self._early[index]

    def settled(self) -> int:
        """How many claims the searches are done with."""
        counts = {index: heard.settled for index, heard in self._heard.copy().items()}
        counts |= {index: len(job.claims) for index, job in enumerate(self.jobs) if self._outcome(index)}
        return sum(counts.values())

    def look_ahead(self) -> None:
        """Starts an early check, if one is due."""
        if time.monotonic() < self._next_look or (self._looking and self._looking.is_alive()):
            return
        # A job that has turned from searching to judging will answer as soon as a check of it could.
        searching = [index for index in self._unchecked() if self._heard[index].gauge is not None]
        if searching:
            index = max(searching, key=lambda index: self._heard[index].settled - self._checked[index])
            self._looking = threading.Thread(target=self._check, args=(index, self._pool), daemon=True)
            self._looking.start()

    def break_off(self, seconds: float) -> None:
        """Stops the searches, and spends at most so many seconds on checking what they have found."""
        self._pool.stop()
        if not (seconds and (unchecked := self._unchecked())):
            return
        with Pool() as pool:
            checks = [threading.Thread(target=self._check, args=(i, pool), daemon=True) for i in unchecked]
            for check in checks:
                check.start()
            deadline = time.monotonic() + seconds
            for check in checks:
                check.join(max(deadline - time.monotonic(), 0))

    def _outcome(self, index: int) -> Outcome | None:
        future = self._futures[index]
        return future.result() if future.done() and not (future.cancelled() or future.exception()) else None

    def _unchecked(self) -> list[int]:
        return [
            index
            for index, heard in self._heard.copy().items()
            if heard.settled > self._checked[index] and not (heard.results or self._outcome(index))
        ]

    def _check(self, index: int, pool: Pool) -> None:
        heard, started = self._heard[index], time.monotonic()
        job = replace(self.jobs[index], evidence=heard.evidence, spent=heard.spent, search=False)
        # Whatever goes wrong here, the job itself will meet and report.
        with suppress(InterruptedError, CardproofError):
            if outcome := pool.run_aside(job):
                self._early[index] = _decided(outcome.results)
                self._checked[index] = heard.settled
        seconds = time.monotonic() - started
        self._next_look = time.monotonic() + min(_REST * seconds, max(_LONG_WAIT, _SHORT_REST * seconds))


def _decided(results: list[Result]) -> list[Result]:
    """Why a claim is unknown is settled only when its job is over."""
    return [result for result in results if result.verdict != "unknown"]
