"""Sphinx forks processes to work on pages side by side. None may outlive the build."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_children() -> Iterator[None]:
    """On leaving, those that were started inside have ended, so their folder can be removed."""
    others = set(multiprocessing.active_children())
    try:
        yield
    finally:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
            child.join()


def end_with_parent() -> None:
    """For a forked process. Its parent may be killed, with no chance to end it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
