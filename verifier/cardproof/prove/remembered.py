"""Remembers what the kernel found, so that unchanged evidence need not be checked again.

A *check* is the judge's findings for one program and one text of evidence. An *answer* is a job's whole
outcome, for one text of the rules, and spares even the lowering. A *story* is the wording of a replayed game,
on which no verdict rests. Each is signed with the user's key, together with all that it depends on. Without a
key nothing is remembered.
"""

import hashlib
import json
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from cardproof.check.ruleset import Ruleset
from cardproof.ir.program import Program
from cardproof.prove.jobs import Job
from cardproof.prove.kernel.evidence import Evidence, to_json
from cardproof.prove.kernel.invariants_and_rankings import Lemma
from cardproof.prove.kernel.judge import Finding, Judge
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.solver import solver_version
from cardproof.prove.messages import Outcome
from cardproof.prove.results import Exhibit
from cardproof.prove.store import read_evidence
from cardproof.prove.trace import log
from cardproof.syntax.cache import read_cached, signing_key, write_cached
from cardproof.syntax.files import cache_folder
from cardproof.syntax.grammar import grammar_text

# The fields of a job that say how to work, and have no bearing on an outcome that is complete.
_WAYS_OF_WORKING = ("timeout", "cache", "recheck", "search", "evidence", "spent")


@dataclass(frozen=True)
class Check:
    """A finding for each gauge, and the judge's runs of lemmas that passed."""

    findings: dict[int, Finding]
    runs: list[list[Lemma]]

    @property
    def lemmas(self) -> list[Lemma]:
        return [lemma for run in self.runs for lemma in run]


def check(program: Program, properties: Sequence[Property], stored: str, name: str | None) -> Check:
    """By the kernel. It is remembered under the `name`, which must be a digest of program and properties."""
    judge = Judge(program, stored)
    findings = {prop.gauge: judge.examine(prop) for prop in properties}
    if name:
        proofs = {gauge: replace(finding, game=None) for gauge, finding in findings.items()}
        remember("checks", name, stored, (proofs, judge.runs))
    return Check(findings, judge.runs)


def recall_check(
    program: Program, properties: Sequence[Property], stored: str, name: str, evidence: Evidence
) -> Check | None:
    """The games of the `evidence` are replayed all the same, since they have to be told."""
    if (known := recall("checks", name, stored)) is None:
        return None
    log.info("this evidence has been checked before")
    proofs, runs = known
    judge, findings = (
        Judge(program, json.dumps(to_json(Evidence(twins=evidence.twins, games=evidence.games)))),
        {},
    )
    for prop in properties:
        replayed = judge.examine(prop)
        findings[prop.gauge] = replace(proofs[prop.gauge], seen=replayed.seen, game=replayed.game)
    return Check(findings, runs)


def remember_answer(job: Job, outcome: Outcome, evidence: Path, stored: str) -> None:
    """Certificates are too large to keep."""
    if not job.certificates:
        results = [replace(result, seconds=0.0) for result in outcome.results]
        rests_on = evidence.relative_to(cache_folder()), _digest(stored)
        remember("answers", _job_digest(job), "", (*rests_on, replace(outcome, results=results)))


def recall_answer(job: Job) -> Outcome | None:
    """It stands only for as long as its evidence does, so that `--recheck` has that to check."""
    if not job.cache or job.recheck or (known := recall("answers", _job_digest(job), "")) is None:
        return None
    evidence, digest, outcome = known
    if _digest(read_evidence(cache_folder() / evidence)) != digest:
        return None
    log.info("%s, at the table %s, has been decided before", job.ruleset.name, job.options)
    assert isinstance(outcome, Outcome)
    return outcome


def story(job: Job, about: object, tell: Callable[[], Exhibit]) -> Exhibit:
    """`about` says which game it is, and for which claim. Even `--recheck` need not word it again."""
    if not job.cache:
        return tell()
    name = _digest(repr([_texts(job.ruleset), job.options, job.deal, about]))
    if (known := recall("stories", name, "")) is None:
        remember("stories", name, "", known := tell())
    assert isinstance(known, Exhibit)
    return known


def _texts(ruleset: Ruleset) -> list[list[tuple[str, str]]]:
    return [[(f.source.name, f.source.text) for f in own] for own in (ruleset.files, ruleset.roots)]


def _job_digest(job: Job) -> str:
    about: dict[str, object] = {
        field.name: getattr(job, field.name) for field in fields(job) if field.name not in _WAYS_OF_WORKING
    }
    about["ruleset"] = _texts(job.ruleset)
    about["claims"] = [(claim.name.text, str(claim.span), claim.span.text) for claim in job.claims]
    about["methods"] = None if job.methods is None else sorted(job.methods)
    return _digest(repr(about))


def remember(kind: str, name: str, stored: str, found: object) -> None:
    """In the folder `kind`. It is recalled only for the same `stored` text, cardproof, solver and Python."""
    if key := signing_key():
        write_cached(cache_folder() / kind / name, pickle.dumps(found), _version(kind, name, stored), key)


def recall(kind: str, name: str, stored: str) -> Any:
    key = signing_key()
    data = key and read_cached(cache_folder() / kind / name, _version(kind, name, stored), key)
    return pickle.loads(data) if data else None


def _version(kind: str, name: str, stored: str) -> str:
    return _digest(repr([kind, name, _digest(stored), source_digest(), solver_version(), sys.version]))


@cache
def source_digest() -> str:
    """Of all of cardproof, which is simpler to be sure of than a list of its trusted parts."""
    digest = hashlib.sha256(grammar_text().encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
