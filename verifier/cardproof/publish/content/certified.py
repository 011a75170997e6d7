"""The verifier's results, each with its certificate compressed.

Writing a certificate takes far longer than finding a verdict in the cache, so certificates are kept for as
long as the formal text stays the same. The verdicts always come from the verifier.
"""

import lzma
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cardproof.check.ruleset import Ruleset
from cardproof.prove.messages import Failure
from cardproof.prove.remembered import recall, remember
from cardproof.prove.results import NOT_CHECKED, Result
from cardproof.prove.verify import verify
from cardproof.publish.content.remembered import FOLDER, file_name
from cardproof.publish.freshness import formal_digest

if TYPE_CHECKING:
    from cardproof.engine.simulation.estimates import Estimate

# The default preset takes nine times as long, to save a quarter.
_PRESET = 1


@dataclass(frozen=True)
class Certified(Result):
    """`packed` stands in for `certificate`, in the xz format."""

    packed: bytes | None = None


@dataclass(frozen=True)
class _Kept:
    """What only a full run gives, by the finding that it goes with."""

    has_searched: bool
    extras: "dict[object, tuple[bytes | None, Estimate | None]]"


def results(ruleset: Ruleset, jobs: int, search: bool) -> list[Certified]:
    """Searches that ran out of time are not taken up again: that is for `cardproof verify`."""
    place = FOLDER, file_name(ruleset, "certificates"), formal_digest(ruleset)
    kept: _Kept = recall(*place) or _Kept(False, {})
    if kept.extras and (kept.has_searched or not search):
        found = verify(ruleset, search=False, jobs=jobs).results
        if all(_finding(result) in kept.extras for result in found):
            return [_certified(result, kept) for result in found]
    found = verify(ruleset, search=search, certificates=True, jobs=jobs).results
    kept = _Kept(search, {_finding(result): (_packed(result), result.estimate) for result in found})
    if not any(map(is_cut_short, found)):
        remember(*place, kept)
    return [_certified(result, kept) for result in found]


def is_cut_short(result: Result) -> bool:
    """By a mishap that need not happen again."""
    return result.reason in (Failure.DIED.value, Failure.LATE.value)


def with_certificate_packed(result: Result) -> Certified:
    return Certified(**vars(replace(result, certificate=None)), packed=_packed(result))


def _finding(result: Result) -> object:
    figures = result.value, result.low, result.high
    return result.claim, tuple(result.options.items()), result.verdict, result.method == NOT_CHECKED, figures


def _packed(result: Result) -> bytes | None:
    if result.certificate is None:
        return None
    return lzma.compress(result.certificate.encode(errors="backslashreplace"), preset=_PRESET)


def _certified(result: Result, kept: _Kept) -> Certified:
    packed, estimate = kept.extras[_finding(result)]
    return Certified(**vars(replace(result, certificate=None, estimate=estimate)), packed=packed)
