"""The verifier's results as JSON."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from cardproof.check.ruleset import Ruleset
from cardproof.cli.reports.leaks import leak_json
from cardproof.cli.verify_files import Files
from cardproof.compare.bases import Before, Entry
from cardproof.prove.results import IdleRule, Lack
from cardproof.syntax import tree

if TYPE_CHECKING:
    from cardproof.engine.simulation.estimates import Estimate


def result_json(entry: Entry, files: Files) -> dict[str, Any]:
    result = entry.result
    optional = {
        "deal": result.deal,
        "value": result.value,
        "fraction": None if result.fraction is None else str(result.fraction),
        "estimate": result.estimate and _estimate_json(result.estimate),
        "low": result.low if result.value is None else None,
        "high": result.high if result.value is None else None,
        "reason": result.reason or None,
        **(_lack_json(result.lack) if result.lack else {}),
        "note": result.note or None,
        "base": entry.before and _before_json(entry.before),
        "shows": result.exhibit.closing if result.exhibit else None,
        "leak": result.leak and leak_json(result.leak, files),
        "saved_game": str(files.game) if files.game else None,
        "certificate": str(files.certificate) if files.certificate else None,
    }
    return {
        "game": entry.setup.ruleset.name,
        "claim": result.claim,
        "options": result.options,
        "verdict": result.verdict,
        "as_expected": result.as_expected,
        "method": result.method,
        "seconds": result.seconds,
        "warnings": list(result.warnings),
        **{key: value for key, value in optional.items() if value is not None},
    }


def _before_json(before: Before) -> dict[str, Any]:
    if isinstance(before.figure, Fraction):
        return {"verdict": before.verdict, "fraction": str(before.figure)}
    return {"verdict": before.verdict} | ({} if before.figure is None else {"value": before.figure})


def _estimate_json(estimate: "Estimate") -> dict[str, Any]:
    return {
        "share": estimate.share,
        "interval": list(estimate.interval),
        "games": estimate.reached,
        "bot": estimate.bot,
    }


def _lack_json(lack: Lack) -> dict[str, Any]:
    return {
        "tried": list(lack.tried),
        "timed_out": lack.is_out_of_time,
        "fails_at": lack.at and str(lack.at),
        "loop": lack.loop and str(lack.loop),
        "missing": list(lack.missing) or None,
        "position": list(lack.position) or None,
        "outcome": list(lack.outcome) or None,
    }


def idle_json(ruleset: Ruleset, rule: IdleRule) -> dict[str, Any]:
    return {
        "game": ruleset.name,
        "rule": rule.description,
        "at": str(rule.at),
        "proved_unreachable": rule.proved_unreachable,
    }


def unchecked_json(ruleset: Ruleset, claim: tree.Claim) -> dict[str, Any]:
    return {"game": ruleset.name, "claim": claim.name.text, "at": str(claim.span)}
