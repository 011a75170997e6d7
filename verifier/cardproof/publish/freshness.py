"""Tells whether a page still says what its rules and their evidence say."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cardproof.check.imports import bundled, locate
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.prove.jobs import witness_path
from cardproof.prove.store import evidence_folder
from cardproof.syntax.diagnostics import CardproofError

# A game or variant as a page names it, and where the page would have a file of that name.
Reference = tuple[str, str]


def load_named(references: Sequence[Reference]) -> Ruleset:
    """A file near the page wins over a bundled ruleset. The working folder plays no part."""
    return load_paths([_find(name, Path(path)) for name, path in references])


def _find(name: str, path: Path) -> Path:
    try:
        return locate(path)
    except CardproofError:
        if name in bundled():
            return bundled()[name]
        raise


def fingerprint(references: Sequence[Reference], with_evidence: bool) -> str | None:
    """None if the rules cannot be loaded."""
    try:
        return fingerprint_of(load_named(references), with_evidence)
    except CardproofError:
        return None


def fingerprint_of(ruleset: Ruleset, with_evidence: bool) -> str:
    parts: list[object] = [
        _package_state(),
        *((file.source.name, file.source.text) for file in ruleset.files),
    ]
    if with_evidence:
        parts += map(_state, _witnesses(ruleset))
        parts += map(_state, sorted(evidence_folder(ruleset.name).glob("*.json")))
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _witnesses(ruleset: Ruleset) -> list[Path]:
    named = (witness for claim in ruleset.claims.values() for witness in claim.witnesses)
    return [witness_path(ruleset, witness) for witness in named]


@cache
def _package_state() -> list[object]:
    """A verdict that an older cardproof reached is not kept."""
    return [_state(path) for path in sorted(Path(__file__).parent.parent.rglob("*.py"))]


def _state(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return str(path), status.st_size, status.st_mtime_ns
