"""`verify --accept`: appends to a variant what brings its inherited claims and examples up to date."""

from dataclasses import replace
from functools import partial

from cardproof.check.imports import locate
from cardproof.check.merge import standard_claim
from cardproof.check.ruleset import Ruleset
from cardproof.cli import terminal
from cardproof.cli.reports import accepted
from cardproof.cli.statuses import OTHERWISE, UNKNOWN
from cardproof.cli.verify_run import Request, Run, status_of
from cardproof.compare.restating.claims import is_broken
from cardproof.compare.restating.draft import Draft, failing_examples
from cardproof.ir.setup import Setup
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.jobs import Job
from cardproof.prove.pool import Pool
from cardproof.syntax.diagnostics import CardproofError


def accept(request: Request, pool: Pool) -> int:
    """The status, and the JSON, are those of the variants as they stand afterwards."""
    games = dict.fromkeys(request.games)
    every_paths = [[locate(name) for name in (game, *request.variants)] for game in games]
    # A file that cannot be brought up to date is refused before any other is changed.
    for paths in every_paths:
        Draft(paths)
    statuses, content = [], dict[str, list[object]]()
    for paths in every_paths:
        draft = Draft(paths)
        ruleset, last = _brought_up_to_date(draft, request, pool)
        failing = failing_examples(ruleset)
        statuses.append(OTHERWISE if failing else status_of([entry.result for entry in last.entries]))
        for field, items in (last.content | {"accepted": accepted.changes_json(draft)}).items():
            content.setdefault(field, []).extend(items)
        if not request.as_json:
            accepted.show(draft, ruleset, last.entries, failing)
    if request.as_json:
        terminal.say_json(content)
    return next((status for status in (OTHERWISE, UNKNOWN) if status in statuses), statuses[0])


def _brought_up_to_date(draft: Draft, request: Request, pool: Pool) -> tuple[Ruleset, Run]:
    """The first run is reported as any is. The later ones make sure of the lines, and fill the cache."""
    is_reported = not request.as_json
    while True:
        run = Run(request, pool, is_reported)
        try:
            ruleset = draft.load()
            failing_examples(ruleset)
            for warning in ruleset.warnings if is_reported else ():
                terminal.say(str(warning), stderr=True)
            run.decide([ruleset])
        except CardproofError as problem:
            if draft.drop_culprits(problem):
                continue
            raise
        run.finish()
        if any(map(is_broken, run.entries)):
            # The other verdicts are about games that break off, and may change when that is mended.
            draft.changes.clear()
            return ruleset, run
        if not draft.revise(ruleset, run.entries, partial(_is_sound, run, request, pool)):
            break
        if is_reported:
            terminal.say("\nVerifying the variant with the lines to be added.")
        is_reported = False
    if draft.changes:
        draft.write()
    return ruleset, run


def _is_sound(run: Run, request: Request, pool: Pool, table: Setup) -> bool:
    results = [
        entry.result
        for entry in run.entries
        if entry.setup.options == table.options
        and entry.claim.assertion
        and entry.claim.assertion.form in ABOUT_FAULTS
    ]
    if len(results) < len(ABOUT_FAULTS):
        job = Job(table.ruleset, table.options, tuple(map(standard_claim, ABOUT_FAULTS)))
        results = next(pool.run([replace(job, timeout=request.timeout, cache=not request.no_cache)])).results
    return all(result.verdict == "proved" for result in results)
