"""Runs one job: searches for evidence, then has the kernel judge it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from cardproof.check.merge import standard_claim
from cardproof.ir.configure import configure
from cardproof.ir.expr import INFINITY
from cardproof.ir.lower import lower
from cardproof.ir.program import Probe
from cardproof.prove import store
from cardproof.prove.jobs import Job
from cardproof.prove.kernel import judge
from cardproof.prove.kernel.evidence import Evidence, from_json, to_json
from cardproof.prove.kernel.judge import Question
from cardproof.prove.kernel.model import Model
from cardproof.prove.kernel.proof import Lemma, as_smtlib
from cardproof.prove.messages import Outcome, Progress
from cardproof.prove.questions import ABOUT_FAULTS, question_for, result_for
from cardproof.prove.results import IdleRule, Result

if TYPE_CHECKING:
    from cardproof.prove.search.prover import Search

OUT_OF_TIME = "The time limit was reached."
_NEVER_SEEN = "never seen"
_CUT_SHORT = {
    "never_stuck": "games in which somebody is stuck",
    "no_errors": "games in which a rule fails",
}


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
        self._model = Model(program)
        self._questions = [question_for(gauge, claim, setup) for gauge, claim in enumerate(self._claims)]
        # A rule that the options cut off altogether has no probe, and is no part of this game.
        probed = {node.gauge for node in program.nodes if isinstance(node, Probe)}
        self._rules = [Question(gauge, "possible") for gauge in sorted(probed) if gauge >= len(self._claims)]
        self._path = (
            store.evidence_path(program, self._questions, [*job.witnesses.items()]) if job.cache else None
        )
        self._seconds = dict(job.seconds)
        if job.evidence is not None:
            self._evidence = from_json(job.evidence, program)
        else:
            self._evidence = store.load_evidence(self._path, program) if self._path else Evidence()

    def run(self) -> Outcome:
        evidence = self._evidence
        was_stored = bool(evidence.tried) and self._job.evidence is None
        self._search()
        outcome, is_sound = self._judge()
        if was_stored and not is_sound and self._job.search:
            self._evidence = Evidence()
            self._search()
            outcome, _ = self._judge()
        if self._path and self._job.search:
            store.save_evidence(self._path, self._evidence)
        return outcome

    def _announce(self, gauge: int | None, allowed: float) -> None:
        if self._report:
            settled = sum(gauge in self._evidence.tried for gauge in range(len(self._job.claims)))
            self._report(Progress(gauge, allowed, to_json(self._evidence), self._seconds, settled))

    # ---- Searching

    def _search(self) -> None:
        job, tried = self._job, self._evidence.tried
        waiting = [
            q for q in (*self._questions, *self._rules) if tried.get(q.gauge, OUT_OF_TIME) == OUT_OF_TIME
        ]
        if not waiting or not job.search:
            return
        from cardproof.prove.search.prover import Prover

        self._prover = Prover(self._model, self._evidence, len(job.claims), job.effort)
        for question in waiting:
            self._prover.games.try_witnesses(question, job.witnesses.get(question.gauge, []))
        attempts: dict[int, list[str]] = {question.gauge: [] for question in waiting}
        # Easy searches come first for every claim, so that their lemmas are there for the hard ones.
        for is_hard in (False, True):
            for question in waiting:
                if tried.get(question.gauge) != "":
                    with self._working_on(question):
                        self._attempt(question, is_hard, attempts[question.gauge])

    @contextmanager
    def _working_on(self, question: Question) -> Iterator[None]:
        from cardproof.prove.search.workshop import OutOfTime

        gauge, started = question.gauge, time.monotonic()
        allowed = self._job.timeout - self._seconds.get(gauge, 0.0)
        self._prover.workshop.deadline = started + allowed
        self._announce(gauge, allowed)
        try:
            yield
        except OutOfTime:
            self._evidence.tried[gauge] = OUT_OF_TIME
        self._seconds[gauge] = self._seconds.get(gauge, 0.0) + time.monotonic() - started

    def _attempt(self, question: Question, is_hard: bool, attempts: list[str]) -> None:
        prover, gauge, tried = self._prover, question.gauge, self._evidence.tried
        prover.workshop.check_time()
        if gauge < len(self._job.claims):
            plan = prover.hard_searches if is_hard else prover.easy_searches
            if self._settles(question, plan(question, self._claims[gauge].expectation), attempts):
                tried[gauge] = ""
                prover.finish(question)
            elif is_hard:
                searches = ", ".join(dict.fromkeys(attempts))
                tried[gauge] = f"Neither a proof nor a game was found. Tried: {searches}."
        elif is_hard and gauge < len(self._claims):
            # Games that break off cast doubt only on proofs.
            is_settled = self._evidence.lemmas and self._settles(question, prover.brief_searches(), attempts)
            tried[gauge] = "" if is_settled else _NEVER_SEEN
        elif is_hard:
            self._settles(question, prover.brief_searches(), attempts)
            tried[gauge] = "" if prover.ledger.seen(question) > 0 else _NEVER_SEEN
            self._evidence.games.pop((gauge, "high"), None)

    def _settles(self, question: Question, searches: "list[Search]", attempts: list[str]) -> bool:
        for name, search in searches:
            if not self._prover.ledger.is_settled(question):
                self._prover.workshop.check_time()
                search(question)
                attempts.append(name)
        return self._prover.ledger.is_settled(question)

    # ---- Judging

    def _judge(self) -> tuple[Outcome, bool]:
        """The outcome, and whether all the evidence passed."""
        job, program, evidence = self._job, self._program, self._evidence
        self._announce(None, max(job.timeout, 10) * len(self._claims))
        started = time.monotonic()
        valid = judge.valid_lemmas(self._model, evidence.lemmas)
        findings = [judge.examine(program, question, valid, evidence) for question in self._questions]
        share = (time.monotonic() - started) / len(job.claims)
        results = [
            result_for(program, claim, question, finding, evidence.tried.get(question.gauge))
            for claim, question, finding in zip(self._claims, self._questions, findings, strict=True)
        ]
        doubts = _doubts(self._questions, results)
        is_sound = all(
            r.verdict != "unknown" or evidence.tried.get(gauge) != "" for gauge, r in enumerate(results)
        )
        for gauge, (result, finding) in enumerate(zip(results, findings, strict=True)):
            is_proof = bool(finding.lemmas) and result.verdict != "unknown"
            caveats = doubts if is_proof and self._questions[gauge].form not in ABOUT_FAULTS else ()
            results[gauge] = replace(
                result,
                seconds=round(self._seconds.get(gauge, 0.0) + share, 3),
                warnings=result.warnings + caveats,
                certificate=self._certificate(finding.lemmas)
                if finding.lemmas and job.certificates
                else None,
            )
        rules = {
            program.gauges[q.gauge].span: self._idle(q, valid)
            for q in self._rules
            if q.gauge in evidence.tried
        }
        return Outcome(results[: len(job.claims)], rules), is_sound

    def _certificate(self, lemmas: list[Lemma]) -> str:
        runs = groupby(lemmas, key=lambda lemma: lemma.detail)
        return as_smtlib(self._model, [judge.as_one(list(run)) for _, run in runs])

    def _idle(self, question: Question, valid: list[Lemma]) -> IdleRule | None:
        gauge = self._program.gauges[question.gauge]
        is_proved = min((question.reach_of(g) for lemma in valid for g in lemma.goals), default=INFINITY) < 1
        return IdleRule(gauge.name, gauge.span, is_proved) if self._evidence.tried[question.gauge] else None


def _doubts(questions: list[Question], results: list[Result]) -> tuple[str, ...]:
    return tuple(
        f"This covers {_CUT_SHORT[question.form]} only up to that point, and "
        + ("there are such games." if result.verdict == "refuted" else "those are not ruled out.")
        for question, result in zip(questions, results, strict=True)
        if question.form in ABOUT_FAULTS and result.verdict != "proved"
    )
