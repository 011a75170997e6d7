"""Warns of likely leaks: the places at which the flow analysis cannot show that secrets are kept."""

from collections.abc import Iterator

from cardproof.ir.configure import applies
from cardproof.ir.flow.analysis import suspects_at
from cardproof.ir.flow.suspects import Channel, Suspect
from cardproof.ir.flow.wording import how_to_mark, what_may_leak
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import Code, Diagnostic

# A later suspect is often only the wake of an earlier one.
_MOST_WARNINGS = 5
# About a second's worth, since an editor waits for it.
_WORK = 150_000


def leak_warnings(setup: Setup) -> Iterator[Diagnostic]:
    """None where the rules own up to a leak with a `false claim`."""
    for claim in setup.ruleset.claims.values():
        is_about_secrets = claim.assertion and claim.assertion.form == "keeps_secrets"
        if is_about_secrets and claim.expectation != "true" and applies(claim, setup):
            return
    # A warning that the moves name unseen cards has said it better.
    has_named = any(warning.code is Code.UNSEEN_MOVES for warning in setup.ruleset.warnings)
    ignored = {Channel.TOO_LARGE, Channel.MOVES} if has_named else {Channel.TOO_LARGE}
    first: dict[tuple[str, int], Suspect] = {}
    for suspect in suspects_at(setup, _WORK):
        if suspect.channel not in ignored:
            first.setdefault((suspect.span.source.name, suspect.span.line), suspect)
    for suspect in [*first.values()][:_MOST_WARNINGS]:
        yield Diagnostic(Code.LIKELY_LEAK, what_may_leak(suspect), suspect.span, how_to_mark(suspect))
