"""Keeps what took long to play out, for as long as the rules and cardproof stay the same. Never a verdict."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from typing import TypeVar

from cardproof.check.ruleset import Ruleset
from cardproof.publish.freshness import fingerprint_of
from cardproof.syntax.files import cache_folder, write_atomically

T = TypeVar("T")

_DIGEST_BYTES = hashlib.sha256().digest_size


def remembered(ruleset: Ruleset, work_out: Callable[[], T]) -> T:
    """One file for each list of rulesets, so that the cache does not grow as they are edited."""
    name = hashlib.sha256(repr([root.source.name for root in ruleset.roots]).encode()).hexdigest()
    path, state = cache_folder() / "rulebooks" / name, fingerprint_of(ruleset, with_evidence=False).encode()
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(state + stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            known: T = pickle.loads(stored[_DIGEST_BYTES:])
            return known
    found = work_out()
    data = pickle.dumps(found)
    with contextlib.suppress(OSError):
        write_atomically(path, hashlib.sha256(state + data).digest() + data)
    return found
