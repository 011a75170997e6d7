"""Runs jobs on worker processes, and stops any that passes its time limit."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cardproof.engine.cores import core_count
from cardproof.ir.configure import configure
from cardproof.prove import trace
from cardproof.prove.claims import undecided
from cardproof.prove.jobs import Job, Spent
from cardproof.prove.messages import Breakdown, Failure, Outcome, Progress
from cardproof.prove.results import because

# A worker notices its own limit between two queries to the solver. It gets this long to do so.
_GRACE = 1.0
# Seconds for a worker to start and to write the game out, before it turns to any claim.
_LOADING = 60.0
# The work on one claim is broken off this often before it is given up. Once more, and so is its whole job.
_MOST_STOPS = 3
# Z3 and LLVM keep some memory after a job's searches, so a worker is replaced after this many such jobs.
_MOST_JOBS = 10


@dataclass(frozen=True)
class _Stop:
    """A worker did not finish its job."""

    last: Progress | None
    cause: Breakdown
    # Since that last message.
    seconds: float


class _Worker:
    def __init__(self) -> None:
        # One thread each for the numeric libraries: there is a worker for every core already.
        single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        package_root = str(Path(__file__).resolve().parents[2])
        search_path = os.pathsep.join([*filter(None, sys.path), package_root])
        self.process = subprocess.Popen(
            # -P keeps the working folder, which may be a stranger's, off the module path.
            [sys.executable, "-P", "-m", "cardproof.prove.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **single, "PYTHONHASHSEED": "0", "PYTHONPATH": search_path},
            start_new_session=True,
        )
        self.jobs_done, self._is_late = 0, False

    def run(self, job: Job, notify: Callable[[Progress], None]) -> Outcome | _Stop:
        assert self.process.stdin and self.process.stdout
        last: Progress | None = None
        has_searched = False
        alarm, heard = self._alarm(_LOADING + job.timeout), time.monotonic()
        try:
            # Wrapped as bytes, so that the thread that waits for jobs need not unpack them.
            pickle.dump(pickle.dumps(job), self.process.stdin)
            self.process.stdin.flush()
            while True:
                message = pickle.load(self.process.stdout)
                alarm.cancel()
                if isinstance(message, Exception):
                    raise message
                if isinstance(message, Outcome):
                    if has_searched:
                        self.jobs_done += 1
                    return message
                if isinstance(message, Breakdown):
                    return _Stop(last, message, time.monotonic() - heard)
                last, alarm = message, self._alarm(max(message.allowed, 0) + _GRACE)
                heard, has_searched = time.monotonic(), has_searched or message.gauge is not None
                notify(message)
        # A ValueError comes of a pipe that the pool has closed, on its way out.
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            cause = Breakdown(Failure.LATE if self._is_late else Failure.DIED)
            return _Stop(last, cause, time.monotonic() - heard)
        finally:
            alarm.cancel()

    def _alarm(self, seconds: float) -> threading.Timer:
        def stop() -> None:
            self._is_late = True
            self.process.kill()

        alarm = threading.Timer(min(seconds, threading.TIMEOUT_MAX), stop)
        alarm.daemon = True
        alarm.start()
        return alarm

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)
        self.process.wait()


class Pool:
    """Each thread of the executor looks after one worker at a time. Leaving the `with` stops them all."""

    def __init__(self, size: int | None = None) -> None:
        trace.start()
        self._size = size or core_count()
        self._threads = ThreadPoolExecutor(self._size)
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._lock, self.is_stopped = threading.Lock(), False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_problem: object) -> None:
        self.stop()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.copy():
            worker.close()

    def stop(self) -> None:
        """For good, and from any thread. Whoever waits for an unfinished job gets `InterruptedError`."""
        with self._lock:
            self.is_stopped = True
            for worker in self._workers:
                worker.process.kill()

    def warm_up(self) -> None:
        """Starts a worker now, so that it loads while the rules are being read."""
        self._idle.append(self._take())

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        """Outcomes in the order of `jobs`."""
        futures = self.submit(jobs, lambda _index, _progress: None)
        return (future.result() for future in futures)

    def submit(self, jobs: Sequence[Job], notify: Callable[[int, Progress], None]) -> list[Future[Outcome]]:
        """`notify` hears a job's index and its worker's messages, in another thread."""
        largest_first = sorted(
            enumerate(jobs), key=lambda x: -len(x[1].claims) * int(x[1].options["players"])
        )
        futures = {
            index: self._threads.submit(self._supervise, job, partial(notify, index))
            for index, job in largest_first
        }
        return [futures[index] for index in range(len(jobs))]

    def run_aside(self, job: Job) -> Outcome | None:
        """At once, on a worker beyond the pool's size. None if that had to be stopped."""
        answer = self._attempt(job, lambda _progress: None)
        return answer if isinstance(answer, Outcome) else None

    def _take(self) -> _Worker:
        with self._lock:
            if self.is_stopped:
                raise InterruptedError
            worker = self._idle.pop() if self._idle else _Worker()
            self._workers.add(worker)
        return worker

    def _attempt(self, job: Job, notify: Callable[[Progress], None]) -> Outcome | _Stop:
        worker, answer = self._take(), None
        try:
            answer = worker.run(job, notify)
            return answer
        finally:
            if isinstance(answer, Outcome) and worker.jobs_done < _MOST_JOBS:
                self._idle.append(worker)
            else:
                with self._lock:
                    self._workers.remove(worker)
                worker.close()

    def _supervise(self, job: Job, notify: Callable[[Progress], None]) -> Outcome:
        """When a worker is stopped, a new one goes on with the next search."""
        # It loads much, and the first worker is to be started before that.
        from cardproof.prove.remembered import recall_answer

        if known := recall_answer(job):
            return known
        stops: Counter[int | None] = Counter()
        reasons: dict[int, str] = {}
        while isinstance(answer := self._attempt(job, notify), _Stop):
            if self.is_stopped:
                raise InterruptedError
            last, failure = answer.last, answer.cause.failure
            trace.log.info("a worker was stopped (%s) at the table %s", failure.name.lower(), job.options)
            gauge = last.gauge if last else None
            stops[gauge] += 1
            if last and gauge is not None and stops[gauge] <= _MOST_STOPS:
                if failure is not Failure.LATE:
                    reasons.setdefault(gauge, answer.cause.reason)
                spent = last.spent.setdefault(gauge, Spent())
                spent.seconds, spent.is_cut = spent.seconds + answer.seconds, True
                if stops[gauge] == _MOST_STOPS:
                    spent.seconds = max(spent.seconds, job.timeout)
                job = replace(job, evidence=last.evidence, spent=last.spent)
            elif gauge is None and failure is not Failure.LATE and stops[None] == 1:
                # The fault may lie with this one worker, or with what the cache gave it.
                job = replace(job, cache=job.cache and failure is Failure.DIED, evidence=None)
            else:
                answer = _given_up(job, answer.cause.reason)
                break
        results = [
            because(result, reasons[gauge]) if reasons.get(gauge) and result.verdict == "unknown" else result
            for gauge, result in enumerate(answer.results)
        ]
        return replace(answer, results=results)


def _given_up(job: Job, reason: str) -> Outcome:
    setup = configure(job.ruleset, options=job.options)
    results = [because(undecided(claim, setup, "none", job.deal), reason) for claim in job.claims]
    return Outcome(results, None)
