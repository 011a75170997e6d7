"""A worker process: reads pickled jobs, and writes pickled progress and outcomes.

Z3's own limits are not hard, so searches run here, where they can be stopped.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue

from cardproof.ir.build import NumberTooLarge
from cardproof.prove import trace
from cardproof.prove.decide import decide
from cardproof.prove.messages import Breakdown, Failure
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError

# About 300 MB. Below that, what a job leaves behind is not worth the time to clear it away.
_MOST_OBJECTS = 3_000_000


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limits.allow_deep_recursion()
    trace.start()
    # Terms are many and live as long as their job: frequent collections take long and find little.
    gc.set_threshold(500_000, 5, 10)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    with open(os.dup(1), "wb") as channel:
        # Whatever a library prints must not land among the messages.
        os.dup2(2, 1)

        def send(message: object) -> None:
            try:
                channel.write(pickle.dumps(message))
                channel.flush()
            except OSError:
                os._exit(0)  # nobody is listening any more

        while True:
            try:
                send(decide(pickle.loads(jobs.get()), send))
            except CardproofError as problem:
                send(problem)
            except (NumberTooLarge, OverflowError):
                send(Breakdown(Failure.LARGE_NUMBERS))
            except (MemoryError, RecursionError):
                send(Breakdown(Failure.LARGE_RULES))
            except Exception as problem:
                traceback.print_exc()
                send(Breakdown(Failure.BUG, repr(problem)))
            if sys.getallocatedblocks() > _MOST_OBJECTS:
                gc.collect()


def _receive(jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the pool's process ends, however it ends and on every system. So does the work."""
    try:
        with open(0, "rb") as pipe:
            while True:
                jobs.put(pickle.load(pipe))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
