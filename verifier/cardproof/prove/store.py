"""The cache. It holds evidence, never verdicts, so a stale or damaged file can only cost time."""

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
from cardproof.syntax.diagnostics import Span
from cardproof.syntax.files import cache_folder, write_atomically


def evidence_folder(ruleset_name: str) -> Path:
    return (
        cache_folder() / "evidence" / hashlib.sha256(ruleset_name.encode(errors="replace")).hexdigest()[:16]
    )


def evidence_path(program: Program, *rest: object) -> Path:
    """Prose and layout are no part of the key, so editing them keeps the evidence. Z3's version is."""
    numbers: dict[Expr, int] = {}
    seen: set[Expr] = set()
    digest = hashlib.sha256(_verifier_version() + solver_version().encode())

    def plain(thing: object) -> object:
        if isinstance(thing, Expr):
            for e in subexpressions([thing], seen):
                numbers[e] = len(numbers)
                digest.update(repr((e.op.name, e.data, [numbers[arg] for arg in e.args])).encode())
            return numbers[thing]
        if isinstance(thing, tuple | list):
            return [plain(item) for item in thing]
        if is_dataclass(thing) and not isinstance(thing, Span):
            return type(thing).__name__, [plain(getattr(thing, field.name)) for field in fields(thing)]
        return None if isinstance(thing, Span) else thing

    described = plain([program.nodes, program.slots, program.zones, program.setup.pack.names, *rest])
    digest.update(repr(described).encode(errors="replace"))
    return evidence_folder(program.setup.ruleset.name) / f"{digest.hexdigest()[:32]}.json"


@cache
def _verifier_version() -> bytes:
    """What one version of the searches tried in vain, another may find."""
    return hashlib.sha256(
        b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.rglob("*.py")))
    ).digest()


def load_evidence(path: Path, program: Program) -> Evidence:
    try:
        return from_json(json.loads(path.read_bytes()), program)
    except Exception:  # whatever is wrong with the file, starting afresh is right
        return Evidence()


def save_evidence(path: Path, evidence: Evidence) -> None:
    text = json.dumps(to_json(evidence), separators=(",", ":")).encode()
    with suppress(OSError):
        if not path.is_file() or path.read_bytes() != text:
            write_atomically(path, text)
