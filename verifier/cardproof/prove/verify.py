"""Decides a ruleset's claims."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from cardproof.check.ruleset import Ruleset
from cardproof.ir.setup import OptionValue
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.messages import Outcome
from cardproof.prove.pool import Pool
from cardproof.prove.results import IdleRule, Report
from cardproof.syntax.cache import trim_cache
from cardproof.syntax.diagnostics import Span

TIMEOUT = 60.0


def verify(
    ruleset: Ruleset,
    *,
    players: int | None = None,
    options: Mapping[str, OptionValue] | None = None,
    claims: Sequence[str] | None = None,
    all_options: bool = False,
    deal: str | None = None,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
    cache: bool = True,
    recheck: bool = False,
    search: bool = True,
    certificates: bool = False,
) -> Report:
    """At every table size unless `players` is given. Without `search`, only stored evidence is checked."""
    planned = plan_jobs(ruleset, players, options or {}, claims, all_options, deal)
    ready = [
        replace(job, timeout=timeout, cache=cache, recheck=recheck, search=search, certificates=certificates)
        for job in planned
    ]
    with Pool(jobs) as pool:
        report = report_of(pool.run(ready))
    trim_cache()
    return report


def report_of(outcomes: Iterable[Outcome]) -> Report:
    """For the jobs of one ruleset. A rule is idle only if it is so at every table where it exists."""
    outcomes = list(outcomes)
    uses: dict[Span, list[IdleRule | None]] = {}
    for outcome in outcomes if all(outcome.rules is not None for outcome in outcomes) else ():
        for span, idle in (outcome.rules or {}).items():
            uses.setdefault(span, []).append(idle)
    never_used = ([rule for rule in found if rule] for found in uses.values() if all(found))
    idle_rules = (min(found, key=lambda rule: rule.proved_unreachable) for found in never_used)
    overrides = tuple(found for outcome in outcomes for found in outcome.overrides)
    results = tuple(result for outcome in outcomes for result in outcome.results)
    return Report(results, tuple(idle_rules), overrides)
