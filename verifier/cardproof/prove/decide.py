"""Runs one job: searches for evidence, then has the kernel judge it."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from cardproof.check.merge import standard_claim
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.program import Probe
from cardproof.prove import certificates, store
from cardproof.prove.claims import ABOUT_FAULTS, property_for, result_for
from cardproof.prove.jobs import Job
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Ending, Evidence, Searched, from_json, to_json
from cardproof.prove.kernel.judge import Judge
from cardproof.prove.kernel.properties import Property
from cardproof.prove.messages import Outcome, Progress
from cardproof.prove.results import Gap, IdleRule, Result
from cardproof.prove.trace import log

if TYPE_CHECKING:
    from cardproof.prove.search.portfolio import Search


# Seconds that the kernel has for each claim, however short the time for searching.
_LEAST_CHECKING_TIME = 10


def decide(job: Job, report: Callable[[Progress], None] | None = None) -> Outcome:
    return _Decider(job, report).run()


class _Decider:
    def __init__(self, job: Job, report: Callable[[Progress], None] | None) -> None:
        self._job, self._report = job, report
        setup = configure(job.ruleset, options=job.options)
        # Other verdicts mean less if games can break off, so that is looked into even when not asked.
        asked = {claim.assertion.form for claim in job.claims if claim.assertion}
        self._claims = [*job.claims, *(standard_claim(form) for form in ABOUT_FAULTS if form not in asked)]
        self._program = program = lower(setup, self._claims, job.watch_rules)
        self._properties = [property_for(gauge, claim, setup) for gauge, claim in enumerate(self._claims)]
        # A rule that the options cut off altogether has no probe, and is no part of this game.
        probed = {node.gauge for node in program.nodes if isinstance(node, Probe)}
        self._rules = [Property(gauge, "possible") for gauge in sorted(probed) if gauge >= len(self._claims)]
        self._path = (
            store.evidence_path(program, self._properties, [*job.witnesses.items()]) if job.cache else None
        )
        self._seconds = dict(job.seconds)
        if job.evidence is not None:
            self._evidence = from_json(job.evidence, program)
        else:
            self._evidence = store.load_evidence(self._path, program) if self._path else Evidence()
            if job.certificates and job.search and self._evidence.took_shortcut:
                # An exhaustive search has no certificate, so the provers get their turn after all.
                self._evidence = Evidence(self._evidence.lemmas, self._evidence.games)

    def run(self) -> Outcome:
        log.info("%s, at the table %s", self._job.ruleset.name, self._job.options)
        self._search(is_careful=False)
        judge, results = self._judge()
        has_failed = any(
            result.verdict == "unknown" and self._ending(gauge) is Ending.SETTLED
            for gauge, result in enumerate(results)
        )
        if has_failed and self._job.search:
            # The cache was stale, or a search saw more than the kernel does. Another search may do better.
            self._evidence = Evidence(judge.lemmas)
            self._search(is_careful=True)
            judge, results = self._judge()
        if self._path and self._job.search:
            store.save_evidence(self._path, self._evidence)
        rules = {self._program.gauges[rule.gauge].span: self._idle(rule, judge) for rule in self._rules}
        return Outcome(results[: len(self._job.claims)], rules)

    def _ending(self, gauge: int) -> Ending | None:
        searched = self._evidence.searched.get(gauge)
        return searched.ending if searched else None

    def _announce(self, gauge: int | None, allowed: float) -> None:
        if self._report:
            settled = sum(gauge in self._evidence.searched for gauge in range(len(self._job.claims)))
            self._report(Progress(gauge, allowed, to_json(self._evidence), self._seconds, settled))

    # ---- Searching

    def _search(self, is_careful: bool) -> None:
        job = self._job
        unfinished = (None, Ending.OUT_OF_TIME)
        waiting = [p for p in (*self._properties, *self._rules) if self._ending(p.gauge) in unfinished]
        if not waiting or not job.search:
            return
        from cardproof.prove.search.portfolio import Portfolio

        self._portfolio = Portfolio(Model(self._program), self._evidence, job, waiting, is_careful)
        for prop in waiting:
            self._portfolio.games.try_witnesses(prop, job.witnesses.get(prop.gauge, []))
        attempts: dict[int, list[str]] = {prop.gauge: [] for prop in waiting}
        # Easy searches come first for every claim, so that their lemmas are there for the hard ones.
        for is_hard in (False, True):
            for prop in waiting:
                if self._ending(prop.gauge) is not Ending.SETTLED:
                    with self._working_on(prop):
                        self._attempt(prop, is_hard, attempts[prop.gauge])
        # The kernel builds a model of its own, and two need not be held at once.
        del self._portfolio

    @contextmanager
    def _working_on(self, prop: Property) -> Iterator[None]:
        from cardproof.prove.search.context import OutOfTime

        gauge, started = prop.gauge, time.monotonic()
        allowed = self._job.timeout - self._seconds.get(gauge, 0.0)
        self._portfolio.context.deadline = started + allowed
        self._announce(gauge, allowed)
        log.info("turning to %s", self._program.gauges[gauge].name)
        try:
            yield
        except OutOfTime:
            log.info("  gave up: the time limit was reached")
            self._evidence.searched[gauge] = Searched(Ending.OUT_OF_TIME)
        self._seconds[gauge] = self._seconds.get(gauge, 0.0) + time.monotonic() - started

    def _attempt(self, prop: Property, is_hard: bool, attempts: list[str]) -> None:
        portfolio, gauge, searched = self._portfolio, prop.gauge, self._evidence.searched
        portfolio.context.check_time()
        if gauge < len(self._job.claims):
            plan = portfolio.hard_searches if is_hard else portfolio.easy_searches
            if self._settles(prop, plan(prop, self._claims[gauge].expectation), attempts):
                searched[gauge] = Searched(Ending.SETTLED)
                portfolio.finish(prop)
            elif is_hard:
                searched[gauge] = Searched(Ending.IN_VAIN, tuple(dict.fromkeys(attempts)))
        elif is_hard and gauge < len(self._claims):
            # Games that break off cast doubt only on proofs.
            is_settled = self._evidence.lemmas and self._settles(
                prop, portfolio.brief_searches(prop), attempts
            )
            searched[gauge] = Searched(Ending.SETTLED if is_settled else Ending.IN_VAIN)
        elif is_hard:
            self._settles(prop, portfolio.brief_searches(prop), attempts)
            searched[gauge] = Searched(Ending.SETTLED if portfolio.ledger.seen(prop) > 0 else Ending.IN_VAIN)
            self._evidence.games.pop((gauge, "high"), None)

    def _settles(self, prop: Property, searches: "list[Search]", attempts: list[str]) -> bool:
        ledger = self._portfolio.ledger
        for method, name, search in searches:
            if self._portfolio.may_use(method) and not ledger.is_settled(prop):
                self._portfolio.context.check_time()
                log.info("  trying %s", name)
                started = time.monotonic()
                search(prop)
                outcome = "settled" if ledger.is_settled(prop) else "still open"
                log.info("  %s after %.2f s of %s", outcome, time.monotonic() - started, name)
                attempts.append(name)
        return ledger.is_settled(prop)

    # ---- Judging

    def _judge(self) -> tuple[Judge, list[Result]]:
        job, program = self._job, self._program
        self._announce(None, max(job.timeout, _LEAST_CHECKING_TIME) * len(self._claims))
        started = time.monotonic()
        judge = Judge(program, json.dumps(to_json(self._evidence)))
        findings = [judge.examine(prop) for prop in self._properties]
        log.info("the kernel accepts %d of %d lemmas", len(judge.lemmas), len(self._evidence.lemmas))
        share = (time.monotonic() - started) / len(job.claims)
        results = [
            result_for(program, claim, prop, finding, self._evidence.searched.get(prop.gauge))
            for claim, prop, finding in zip(self._claims, self._properties, findings, strict=True)
        ]
        at_table = [
            Gap(prop.form, result.verdict == "refuted")
            for prop, result in zip(self._properties, results, strict=True)
            if prop.form in ABOUT_FAULTS and result.verdict != "proved"
        ]
        for gauge, (result, finding) in enumerate(zip(results, findings, strict=True)):
            prop = self._properties[gauge]
            is_proof = prop.rests_on_proof(finding.seen, finding.reach)
            gaps = tuple(at_table) if is_proof and prop.form not in ABOUT_FAULTS else ()
            checks = judge.certificate(finding) if is_proof and job.certificates else None
            if checks:
                checks = certificates.heading(program.setup, self._claims[gauge], result) + checks
            results[gauge] = replace(
                result,
                seconds=round(self._seconds.get(gauge, 0.0) + share, 3),
                warnings=result.warnings + tuple(gap.warning() for gap in gaps),
                gaps=gaps,
                certificate=checks,
            )
        return judge, results

    def _idle(self, rule: Property, judge: Judge) -> IdleRule | None:
        """Nothing is said of a rule that the searches had no time for."""
        if self._ending(rule.gauge) is not Ending.IN_VAIN:
            return None
        gauge = self._program.gauges[rule.gauge]
        return IdleRule(gauge.name, gauge.span, judge.examine(rule).reach < 1)
