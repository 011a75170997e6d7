"""Keeps what took long to work out, in files that are signed as the verifier's own notes are."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

from cardproof.check.ruleset import Ruleset
from cardproof.ir.program import Program
from cardproof.prove.remembered import recall, remember, source_digest
from cardproof.prove.store import evidence_path

T = TypeVar("T")

FOLDER = "rulebooks"


def file_name(ruleset: Ruleset, *about: object) -> str:
    """It stays the same as the rules are edited, so that the cache does not grow."""
    return hashlib.sha256(repr([[str(path) for path in ruleset.root_paths], *about]).encode()).hexdigest()


def remembered(program: Program, name: str, work_out: Callable[[], T]) -> T:
    """For what playing the program shows. It outlasts an edit of the prose, so it must quote none."""
    setup = program.setup
    state = evidence_path(program).stem + source_digest()
    place = FOLDER, file_name(setup.ruleset, name, setup.options), state
    found: T | None = recall(*place)
    if found is None:
        found = work_out()
        remember(*place, found)
    return found
