"""Reading and writing files, and finding the bundled ones."""

import json
import os
import unicodedata
from pathlib import Path

import platformdirs

from cardproof.syntax import limits
from cardproof.syntax.diagnostics import Code, Source, Span, error

# Byte-order marks, zero-width spaces, soft hyphens and the end-of-file mark of DOS.
_UNSEEN = dict.fromkeys([0xFEFF, 0x200B, 0x2060, 0xAD, 0x1A])
_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")


def data_folder(name: str) -> Path:
    """`grammar` or `rules`: inside the package when installed, else in the checkout."""
    package = Path(__file__).resolve().parent.parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent.parent / name


def cache_folder() -> Path:
    return Path(os.environ.get("CARDPROOF_CACHE") or platformdirs.user_cache_dir("cardproof"))


def read_source(path: Path, wanted_at: Span | None = None, most_bytes: int = limits.FILE_BYTES) -> Source:
    try:
        if path.exists() and not path.is_file():
            raise error(Code.FILE, f"{path} is not a file", wanted_at)
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as problem:
        raise error(Code.FILE, f"cannot read {path}: {problem.strerror}", wanted_at) from None
    if len(data) > most_bytes:
        raise error(Code.LIMIT, f"{path} is larger than {most_bytes:,} bytes", wanted_at)
    return source_of(str(path), _decode(data, path))


def source_of(name: str, text: str) -> Source:
    text = text.translate(_UNSEEN).replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, unicodedata.normalize("NFC", text))


def write_atomically(path: Path, data: str | bytes, mode: int | None = None) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from `tempfile`, whose files and folders only their owner may read, even after a move.
    draft = path.parent / f".cardproof-{os.urandom(8).hex()}"
    try:
        # A file's name that is not UTF-8 may stand in the text.
        draft.write_bytes(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _decode(data: bytes, path: Path) -> str:
    if data.startswith(_DOCUMENTS):
        raise error(Code.ENCODING, f"{path} is a formatted document", hint="save it as plain text, in UTF-8")
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as problem:
        source = Source(str(path), data.decode(encoding, "replace"))
        at = len(problem.object[: problem.start].decode(encoding, "replace"))
        hint = "it seems to use a legacy encoding; save it as UTF-8"
        raise error(Code.ENCODING, "this file is not UTF-8 text", Span(source, at, at + 1), hint) from None
