"""Tells when files have changed on disk."""

from collections.abc import Iterable
from pathlib import Path


class Stamps:
    """Some files, each with the time and size that it had when it was added. They need not exist."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._stamps = {path: _stamp(path) for path in paths}

    def add(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths} | self._stamps

    def renew(self) -> None:
        self._stamps = {path: _stamp(path) for path in self._stamps}

    def have_changed(self) -> bool:
        return bool(self.changed())

    def changed(self) -> list[Path]:
        return [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
