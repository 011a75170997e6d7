"""Tells whether a page still says what its rules and their evidence say."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from cardproof.check.digest import described
from cardproof.check.imports import bundled, locate
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.prove.jobs import witness_path
from cardproof.prove.remembered import source_digest
from cardproof.prove.store import evidence_folder, read_evidence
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
        source_digest(),
        *((file.source.name, file.source.text) for file in ruleset.files),
    ]
    if with_evidence:
        evidence = sorted(evidence_folder(ruleset.name).glob("*.json"))
        parts += [_witnesses(ruleset), *((path.name, read_evidence(path)) for path in evidence)]
    return _digest(parts)


def formal_digest(ruleset: Ruleset) -> str:
    """Of all that a verdict can depend on. Prose, comments and layout do not count."""
    files = [[list(described(part)) for part in (file.header, *file.declarations)] for file in ruleset.files]
    return _digest([files, _witnesses(ruleset)])


def _witnesses(ruleset: Ruleset) -> list[str | None]:
    named = (witness for claim in ruleset.claims.values() for witness in claim.witnesses)
    return [_contents(witness_path(ruleset, witness)) for witness in named]


def _contents(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
    except (OSError, ValueError):
        return None


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
