"""A variant against its base: which claims it inherits, and how each came out before the house rule."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from cardproof.check.imports import is_bundled
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import applies, configure
from cardproof.ir.setup import OptionValue, Setup
from cardproof.prove.claims import property_for
from cardproof.prove.jobs import Job, plan_jobs
from cardproof.prove.messages import Outcome
from cardproof.prove.results import Result, Verdict
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

Figure = int | Fraction
Decide = Callable[[Sequence[Job]], Iterable[Outcome]]
# A table, as its settings.
_Key = tuple[tuple[str, OptionValue], ...]
_AS_WRITTEN: dict[str, Verdict] = {"true": "proved", "false": "refuted", "open": "unknown"}


@dataclass(frozen=True)
class Before:
    """How a claim came out in the base."""

    verdict: Verdict
    figure: Figure | None
    as_expected: bool


@dataclass(frozen=True, eq=False)
class Entry:
    """One claim at one table. `before` is None if it is not inherited, or the base has no such table."""

    claim: tree.Claim
    setup: Setup
    result: Result
    is_inherited: bool = False
    before: Before | None = None

    @property
    def figure(self) -> Figure | None:
        return figure_of(self.result)

    @property
    def stated(self) -> Figure | None:
        return _stated(self.claim, self.setup)


def is_unreached(entry: Entry) -> bool:
    """Whether it is proved that a figure has no value, since no game gets to where it is looked at."""
    result, assertion = entry.result, entry.claim.assertion
    is_figure = assertion is not None and assertion.form in ("max", "min", "chance")
    return (
        is_figure
        and result.verdict == "refuted"
        and (result.low, result.high, result.fraction) == (None,) * 3
    )


def figure_of(result: Result) -> Figure | None:
    return result.fraction if result.value is None else result.value


def base_of(ruleset: Ruleset) -> Ruleset | None:
    """The rules without the last variant. None for a game, or if the rest cannot stand by themselves."""
    variant = ruleset.roots[-1]
    if variant.header.kind != "variant":
        return None
    rest = [file for file in ruleset.files if file is not variant and file.header.kind != "library"]
    try:
        return load_paths([ruleset.paths[file.source.name] for file in rest])
    except CardproofError:
        return None


def entries_of(
    jobs: Sequence[Job], results: Sequence[Sequence[Result]], base: Ruleset | None, decide: Decide | None
) -> list[Entry]:
    """`results` are those of each job, and may lack some. Without `decide`, nothing more is verified."""
    entries = []
    for job, own in zip(jobs, results, strict=True):
        setup, claims = configure(job.ruleset, options=job.options), {c.name.text: c for c in job.claims}
        entries += [Entry(claims[r.claim], setup, r, _is_from(base, claims[r.claim])) for r in own]
    if base is None or not any(entry.is_inherited for entry in entries):
        return entries
    known, asked = _vouched_for(base), {}
    for index, entry in enumerate(entries):
        if not entry.is_inherited or (table := _table_in(base, entry)) is None:
            continue
        claim, key = base.claims[entry.result.claim], tuple(table.options.items())
        stated = _stated(claim, table) if claim.expectation == "true" else None
        is_question = stated is None and entry.figure is not None and claim.expectation == "true"
        if (claim, key) in known and not is_question and jobs[0].deal is None:
            entries[index] = replace(entry, before=Before(_AS_WRITTEN[claim.expectation], stated, True))
        elif is_question or not entry.result.as_expected:
            asked[index] = key
    if asked and decide:
        found = _decided(base, jobs[0], [(entries[i].result.claim, key) for i, key in asked.items()], decide)
        for index, key in asked.items():
            result = found[entries[index].result.claim, key]
            before = Before(result.verdict, figure_of(result), result.as_expected)
            entries[index] = replace(entries[index], before=before)
    return entries


def _stated(claim: tree.Claim, setup: Setup) -> Figure | None:
    prop = property_for(0, claim, setup)
    return prop.figure if prop.expected is None else prop.expected


def _is_from(base: Ruleset | None, claim: tree.Claim) -> bool:
    theirs = base.claims.get(claim.name.text) if base else None
    return theirs is not None and theirs.span.source.text == claim.span.source.text


def _vouched_for(base: Ruleset) -> set[tuple[tree.Claim, _Key]]:
    """The tests hold a bundled game, alone or with one bundled variant, to what its file says."""
    variants = [file for file in base.files if file.header.kind == "variant"]
    if len(variants) > 1 or not all(is_bundled(file.source) for file in base.files):
        return set()
    jobs = plan_jobs(base, None, {}, None, False)
    return {(claim, tuple(job.options.items())) for job in jobs for claim in job.claims}


def _table_in(base: Ruleset, entry: Entry) -> Setup | None:
    """Where the variant goes by its defaults, so does the base, unless it does not make the claim there."""
    setup = entry.setup
    shared = {name: value for name, value in setup.options.items() if name in base.options}
    try:
        usual = configure(setup.ruleset, setup.players).options
    except CardproofError:
        usual = {}
    for options in ({name: value for name, value in shared.items() if usual.get(name) != value}, shared):
        try:
            table = configure(base, setup.players, options)
        except CardproofError:
            continue
        if applies(base.claims[entry.result.claim], table):
            return table
    return None


def _decided(
    base: Ruleset, like: Job, wanted: Sequence[tuple[str, _Key]], decide: Decide
) -> dict[tuple[str, _Key], Result]:
    names: dict[_Key, list[str]] = {}
    for name, table in wanted:
        names.setdefault(table, []).append(name)
    jobs = [
        replace(job, timeout=like.timeout, cache=like.cache, recheck=like.recheck)
        for table, claims in names.items()
        for job in plan_jobs(base, None, dict(table), claims, False, like.deal)
    ]
    results = (result for outcome in decide(jobs) for result in outcome.results)
    return {(result.claim, tuple(result.options.items())): result for result in results}
