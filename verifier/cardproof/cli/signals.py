"""Makes a request to stop unwind the command as Ctrl-C does, so that no process or folder is left behind."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cardproof.cli.statuses import SIGNALLED

# Windows has no SIGHUP.
_REQUESTS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class Terminated(BaseException):
    """Like KeyboardInterrupt, it passes every `except Exception`."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.status = SIGNALLED + number


@contextmanager
def unwinding() -> Iterator[None]:
    """Inside, SIGTERM and SIGHUP raise `Terminated`. One that is ignored, as under nohup, stays so."""
    command = os.getpid()
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        if os.getpid() != command:
            # A forked process of Sphinx's. The command clears up for it.
            os._exit(SIGNALLED + number)
        received.append(number)
        # A signal often comes twice, and the second must not cut the clearing up short.
        if not isinstance(sys.exception(), Terminated):
            raise Terminated(number)

    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _REQUESTS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            # Whatever else went wrong on the way out, such as a write to a closed terminal, came of this.
            raise Terminated(received[0])
