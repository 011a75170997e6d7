"""Runs jobs on worker processes, and stops any that passes its time limit."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from types import TracebackType

from cardproof.ir.configure import configure
from cardproof.prove.jobs import Job
from cardproof.prove.messages import Outcome, Progress
from cardproof.prove.questions import undecided

# A worker notices its own limit between two questions to the solver. It gets this long to do so.
_GRACE = 1.0


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Each thread of the executor looks after one worker at a time. Leaving the `with` stops them all."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or core_count()
        self._threads = ThreadPoolExecutor(self._size)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock, self._is_closed = threading.Lock(), False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, kind: object, problem: object, trace: TracebackType | None) -> None:
        with self._lock:
            self._is_closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError):
                process.__exit__(None, None, None)

    def warm_up(self) -> None:
        """Starts a few workers now, so that they load while the rules are being read."""
        for _ in range(min(self._size, 4) - len(self._started)):
            self._idle.put(self._start())

    def run(self, jobs: Sequence[Job], notify: Callable[[int, int], None] | None = None) -> Iterator[Outcome]:
        """Outcomes in the order of `jobs`. `notify` hears, for a job's index, how many of its claims are settled."""
        largest_first = sorted(
            range(len(jobs)), key=lambda i: -len(jobs[i].claims) * int(jobs[i].options["players"])
        )
        futures = {
            index: self._threads.submit(self._supervise, jobs[index], index, notify)
            for index in largest_first
        }
        return (futures[index].result() for index in range(len(jobs)))

    def _start(self) -> "subprocess.Popen[bytes]":
        # One thread each for the numeric libraries: there is a worker for every core already.
        single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        package_root = str(Path(__file__).resolve().parents[2])
        search_path = os.pathsep.join([*filter(None, sys.path), package_root])
        environment = {**os.environ, **single, "PYTHONHASHSEED": "0", "PYTHONPATH": search_path}
        with self._lock:
            if self._is_closed:
                raise InterruptedError
            # -P keeps the working folder, which may be a stranger's, off the module path.
            command = [sys.executable, "-P", "-m", "cardproof.prove.worker"]
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True
            )
            self._started.append(process)
        return process

    def _supervise(self, job: Job, index: int, notify: Callable[[int, int], None] | None) -> Outcome:
        while True:
            with self._lock:
                process = None if self._idle.empty() else self._idle.get()
            process = process or self._start()
            last = _converse(process, job, lambda settled: notify(index, settled) if notify else None)
            if isinstance(last, Outcome):
                self._idle.put(process)
                if notify:
                    notify(index, len(job.claims))
                return last
            if last is None:
                raise RuntimeError("a worker of the verifier could not start")
            if last.gauge is None:
                setup, reason = (
                    configure(job.ruleset, options=job.options),
                    "Checking the evidence took too long.",
                )
                return Outcome([undecided(claim, setup, "none", reason) for claim in job.claims], {})
            job = replace(job, evidence=last.evidence, seconds={**last.seconds, last.gauge: job.timeout})


def _converse(
    process: "subprocess.Popen[bytes]", job: Job, notify: Callable[[int], None]
) -> Outcome | Progress | None:
    """The outcome; or, if the worker died or was stopped, its last progress."""
    assert process.stdin and process.stdout
    last: Progress | None = None
    alarm = threading.Timer(0, process.kill)
    try:
        process.stdin.write(pickle.dumps(job))
        process.stdin.flush()
        while True:
            message = pickle.load(process.stdout)
            alarm.cancel()
            if isinstance(message, Exception):
                raise message
            if isinstance(message, Outcome):
                return message
            last = message
            notify(message.settled)
            alarm = threading.Timer(
                min(max(message.allowed, 0) + _GRACE, threading.TIMEOUT_MAX), process.kill
            )
            alarm.daemon = True
            alarm.start()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        return last
    finally:
        alarm.cancel()
