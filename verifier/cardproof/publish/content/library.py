"""Keeps each whole rulebook, so that a page whose rules and evidence are unchanged need only be drawn."""

from cardproof.check.ruleset import Ruleset
from cardproof.prove.remembered import recall, remember
from cardproof.publish.content import certified
from cardproof.publish.content.assemble import assemble
from cardproof.publish.content.other_tables import proofs_elsewhere
from cardproof.publish.content.remembered import FOLDER, file_name
from cardproof.publish.content.rulebook import Rulebook
from cardproof.publish.freshness import fingerprint_of
from cardproof.syntax.cache import trim_cache


def rulebook(ruleset: Ruleset, jobs: int, search: bool) -> Rulebook:
    """Without `search`, a claim that has no evidence is "not checked"."""
    name, state = file_name(ruleset, "rulebook"), fingerprint_of(ruleset, with_evidence=True)
    if known := recall(FOLDER, name, state):
        has_searched, book = known
        if has_searched or not search:
            assert isinstance(book, Rulebook)
            return book
    results = certified.results(ruleset, jobs, search)
    results += proofs_elsewhere(ruleset, results, jobs, search)
    # A search leaves evidence of its own. Without one, evidence that came meanwhile outdates the book.
    state = fingerprint_of(ruleset, with_evidence=True) if search else state
    book = assemble(ruleset, results)
    if not any(map(certified.is_cut_short, results)):
        remember(FOLDER, name, state, (search, book))
    trim_cache()
    return book
