"""Copies a site into a folder that may hold other things, and harms none of them."""

import contextlib
import hashlib
import json
from pathlib import Path

from cardproof.syntax.diagnostics import Code, error
from cardproof.syntax.files import write_atomically

# Lists what was written, with a hash of each: only a file that is still just that may be replaced or removed.
MANIFEST = ".cardproof-site.json"


def deliver(built: Path, folder: Path) -> None:
    files = {path.relative_to(built).as_posix(): path for path in sorted(built.rglob("*")) if path.is_file()}
    hashes = {name: _hash(path) for name, path in files.items()}
    try:
        present = {name: _hash(folder / name) for name in files}
        ours = _still_ours(folder)
        if taken := [
            name for name in files if present[name] not in (None, hashes[name]) and name not in ours
        ]:
            more = f" and {len(taken) - 1} more" if len(taken) > 1 else ""
            title = f"the site would overwrite {folder / taken[0]}{more}, which cardproof did not write"
            raise error(Code.FILE, title, hint="move what is in the way, or choose another folder")
        # Written first, so that a run that is cut short leaves no file unaccounted for.
        _write_manifest(folder, [*ours.items(), *hashes.items()])
        for name, path in files.items():
            if present[name] != hashes[name]:
                write_atomically(folder / name, path.read_bytes())
        for name in ours.keys() - files.keys():
            _remove(folder, name)
        _write_manifest(folder, list(hashes.items()))
    except OSError as problem:
        raise error(Code.FILE, f"cannot write the site to {folder}: {problem.strerror}") from None


def _hash(path: Path) -> str | None:
    """None where there is nothing."""
    if path.is_symlink() or path.is_dir() or any(parent.is_file() for parent in path.parents):
        return "not a file"
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _still_ours(folder: Path) -> dict[str, str | None]:
    try:
        listed = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        inside = [(n, h) for n, h in listed if (folder / n).resolve().is_relative_to(folder.resolve())]
        return {
            name: old for name, old in inside if (folder / name).is_file() and _hash(folder / name) == old
        }
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write_manifest(folder: Path, entries: list[tuple[str, str | None]]) -> None:
    write_atomically(folder / MANIFEST, json.dumps(entries))


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with contextlib.suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
