"""Evidence in the cache. None of it is believed unchecked, so a stale or damaged file can only cost time."""

import hashlib
import json
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

from cardproof.ir.expr import Expr, subexpressions
from cardproof.ir.program import Program
from cardproof.prove.kernel.evidence import Evidence, from_json, to_json
from cardproof.prove.kernel.solver import solver_version
from cardproof.syntax.cache import note_use
from cardproof.syntax.diagnostics import Span
from cardproof.syntax.files import cache_folder, write_atomically


def evidence_folder(ruleset_name: str) -> Path:
    return (
        cache_folder() / "evidence" / hashlib.sha256(ruleset_name.encode(errors="replace")).hexdigest()[:16]
    )


def evidence_path(program: Program, *rest: object) -> Path:
    """Prose and layout are no part of the key, so editing them keeps the evidence. Z3's version is.

    A remembered check is trusted for any program with this key, so it must cover all that the kernel reads.
    """
    numbers: dict[Expr, int] = {}
    seen: set[Expr] = set()
    digest = hashlib.sha256(_verifier_version() + solver_version().encode())

    def plain(thing: object) -> object:
        if isinstance(thing, Expr):
            for e in subexpressions([thing], seen):
                numbers[e] = len(numbers)
                digest.update(
                    repr((e.op.name, e.data, e.low, e.high, [numbers[arg] for arg in e.args])).encode()
                )
            return numbers[thing]
        if isinstance(thing, tuple | list):
            return [plain(item) for item in thing]
        if is_dataclass(thing) and not isinstance(thing, Span):
            return type(thing).__name__, [plain(getattr(thing, field.name)) for field in fields(thing)]
        return None if isinstance(thing, Span) else thing

    setup, pack = program.setup, program.setup.pack
    parts = [
        getattr(program, field.name) for field in fields(program) if field.name not in ("setup", "gauges")
    ]
    described = plain([parts, len(program.gauges), setup.players, pack.names, pack.faces, pack.orders, *rest])
    digest.update(repr(described).encode(errors="backslashreplace"))
    return evidence_folder(program.setup.ruleset.name) / f"{digest.hexdigest()[:32]}.json"


@cache
def _verifier_version() -> bytes:
    """What one version of the searches tried in vain, another may find."""
    return hashlib.sha256(
        b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.rglob("*.py")))
    ).digest()


def read_evidence(path: Path) -> str:
    """Empty if there is none."""
    try:
        stored = path.read_bytes()
    except OSError:
        return ""
    note_use(path)
    return stored.decode(errors="replace")


def parsed(stored: str, program: Program) -> Evidence:
    try:
        return from_json(json.loads(stored), program)
    except Exception:  # whatever is wrong with the file, starting afresh is right
        return Evidence()


def written(evidence: Evidence) -> str:
    return json.dumps(to_json(evidence), separators=(",", ":"))


def save_evidence(path: Path, stored: str) -> None:
    if read_evidence(path) != stored:
        with suppress(OSError):
            write_atomically(path, stored)
