"""Where a claim holds that the rules make only for the tables at which it fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import applies, changed_options, configure, table_sizes
from cardproof.prove.results import Result
from cardproof.prove.verify import verify
from cardproof.publish.content.certified import Certified, with_certificate_packed
from cardproof.syntax.diagnostics import CardproofError

# Nobody has asked for these proofs, so they get little time.
_SECONDS = 20.0


def proofs_elsewhere(ruleset: Ruleset, results: Sequence[Result], jobs: int, search: bool) -> list[Certified]:
    """For each refuted claim: with the same options, at the numbers of players that its `when` leaves out."""
    wide = copy(ruleset)
    wide.claims = {name: replace(claim, when=None, witnesses=()) for name, claim in ruleset.claims.items()}
    wanted: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for result in results:
        assertion = ruleset.claims[result.claim].assertion
        # Whether a game ends is too hard a question to ask in passing.
        if result.verdict == "refuted" and assertion and assertion.form in ("holds", "possible"):
            for table in _left_out(ruleset, result):
                wanted.setdefault(table, []).append(result.claim)
    found: list[Result] = []
    for table, claims in wanted.items():
        # The `when` may be there because the statement has no meaning at this table.
        with suppress(CardproofError):
            found += verify(
                wide,
                options=dict(table),
                claims=claims,
                timeout=_SECONDS,
                jobs=jobs,
                search=search,
                certificates=True,
            ).results
    return [with_certificate_packed(result) for result in found if result.verdict == "proved"]


def _left_out(ruleset: Ruleset, result: Result) -> Iterator[tuple[tuple[str, str], ...]]:
    changed = (
        option.partition("=") for option in changed_options(configure(ruleset, options=result.options))
    )
    options = {name: value for name, _, value in changed}
    for players in table_sizes(ruleset):
        with suppress(CardproofError):
            if not applies(ruleset.claims[result.claim], configure(ruleset, players, options)):
                yield ("players", str(players)), *options.items()
