"""A worker process: reads pickled jobs, and writes pickled progress and outcomes.

Z3's own limits are not hard, so searches run here, where they can be stopped.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback

from cardproof.prove.decide import decide
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limits.allow_deep_recursion()
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as channel:
        # Whatever a library prints must not land among the messages.
        os.dup2(2, 1)

        def send(message: object) -> None:
            channel.write(pickle.dumps(message))
            channel.flush()

        while sys.stdin.buffer.peek(1):
            try:
                send(decide(pickle.load(sys.stdin.buffer), send))
            except CardproofError as problem:
                send(problem)
            except Exception:
                send(RuntimeError(f"the verifier failed:\n{traceback.format_exc()}"))


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    serve()
    os._exit(0)
