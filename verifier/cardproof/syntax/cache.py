"""Files in the cache folder: their signatures, and the limit on their size.

The key is kept outside the cache, so a file that was copied from someone else, or damaged, is ignored.
"""

import hmac
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from cardproof.syntax.files import cache_folder, write_atomically

MOST_BYTES = 200_000_000
# All that cardproof writes there. The folder is the user's choice, and may hold other things.
_OWN_FILES = (
    *("parser-*", "evidence/*/*.json", "checks/*", "answers/*", "stories/*"),
    *("games/*.json", "rulebooks/*", "verdicts/*"),
)
_KEY_BYTES = 32
_OWNER_ONLY, _OTHERS = 0o700, 0o077


def key_folder() -> Path:
    return Path(os.environ.get("CARDPROOF_KEY_FOLDER") or platformdirs.user_state_dir("cardproof"))


def signing_key() -> bytes | None:
    """It is made at the first call. None if it cannot be kept, or if others could read or change it."""
    path = key_folder() / "cache-key"
    try:
        if path.resolve().is_relative_to(cache_folder().resolve()):
            return None
        if not path.exists():
            _make_key(path)
        with path.open("rb") as file:
            status, key = os.fstat(file.fileno()), file.read(_KEY_BYTES)
    except OSError:
        return None
    # Windows has no such modes. There the user's own folder keeps others out.
    is_private = os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & _OTHERS)
    return key if is_private and len(key) == _KEY_BYTES else None


def _make_key(path: Path) -> None:
    path.parent.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    with (
        suppress(FileExistsError),
        open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file,
    ):
        file.write(secrets.token_bytes(_KEY_BYTES))


def read_cached(path: Path, version: str = "", key: bytes | None = None) -> bytes | None:
    """What `write_cached` left there under this version; None if it is missing, outdated or damaged.

    `key` is by default the user's. With none nothing is kept, since some of these files are pickles.
    """
    key = key or signing_key()
    with suppress(OSError):
        signature, _, data = path.read_bytes().partition(b"\n")
        if key and hmac.compare_digest(signature, _signature(data, version, key)):
            note_use(path)
            return data
    return None


def write_cached(path: Path, data: bytes, version: str = "", key: bytes | None = None) -> None:
    """A cache that cannot be written only costs time."""
    if key := key or signing_key():
        with suppress(OSError):
            write_atomically(path, _signature(data, version, key) + b"\n" + data)


def _signature(data: bytes, version: str, key: bytes) -> bytes:
    return hmac.new(key, version.encode() + b"\n" + data, "sha256").hexdigest().encode()


def note_use(path: Path) -> None:
    """In its time of access, which many file systems do not keep up by themselves."""
    with suppress(OSError):
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))


def trim_cache() -> None:
    """Removes the files that were used longest ago, until the rest take at most MOST_BYTES."""
    found: list[tuple[int, int, Path]] = []
    for pattern in _OWN_FILES:
        with suppress(OSError):
            for path in cache_folder().glob(pattern):
                status = path.stat()
                found.append((max(status.st_atime_ns, status.st_mtime_ns), status.st_size, path))
    total = 0
    for _, size, path in sorted(found, reverse=True):
        total += size
        if total > MOST_BYTES:
            with suppress(OSError):
                path.unlink()
