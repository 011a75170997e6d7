"""Keeps what took long to play out, for as long as the rules and cardproof stay the same. Never a verdict."""

import hashlib
import pickle
from collections.abc import Callable
from typing import TypeVar

from cardproof.check.ruleset import Ruleset
from cardproof.publish.freshness import fingerprint_of
from cardproof.syntax.cache import read_cached, write_cached
from cardproof.syntax.files import cache_folder

T = TypeVar("T")


def remembered(ruleset: Ruleset, work_out: Callable[[], T]) -> T:
    """One file for each list of rulesets, so that the cache does not grow as they are edited."""
    name = hashlib.sha256(repr([root.source.name for root in ruleset.roots]).encode()).hexdigest()
    path, state = cache_folder() / "rulebooks" / name, fingerprint_of(ruleset, with_evidence=False)
    if stored := read_cached(path, state):
        known: T = pickle.loads(stored)
        return known
    found = work_out()
    write_cached(path, pickle.dumps(found), state)
    return found
