"""Runs one job: searches for evidence, then has the kernel judge it."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING

from cardproof.check.imports import is_bundled
from cardproof.check.merge import standard_claim
from cardproof.engine.set_deal import set_deal
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.program import Probe
from cardproof.prove import certificates, remembered, store
from cardproof.prove.claims import ABOUT_FAULTS, lacks_only_a_game, property_for, result_for
from cardproof.prove.duties import DutyFindings, examine_duties
from cardproof.prove.exhibits import exhibit, told
from cardproof.prove.jobs import Job, Spent
from cardproof.prove.kernel import games
from cardproof.prove.kernel.evidence import Ending, Evidence, Searched, from_json, to_json
from cardproof.prove.kernel.odds.apart import without_odds
from cardproof.prove.kernel.properties import Property
from cardproof.prove.messages import Outcome, Progress
from cardproof.prove.proof_text import ProofText
from cardproof.prove.results import Exhibit, Gap, IdleRule, Method, Result
from cardproof.prove.secrets import with_its_weight
from cardproof.prove.trace import log
from cardproof.syntax import tree

if TYPE_CHECKING:
    from cardproof.prove.search.portfolio import Search


# Seconds that the kernel has for each claim, however short the time for searching.
_LEAST_CHECKING_TIME = 10
# One search may use this share of the time that its claim has left.
_SHARE = 0.5
# One that does not stop when asked may take this much of the others' time, since a new worker is costly.
_OVERRUN = 0.25
# Seconds for shortening a game or for the sake of a warning, however quickly the claims were decided.
_LEAST_TIME_ASIDE = 5.0
# Seconds until an estimate is broken off. It plays for only a few, but has the game to compile.
_TIME_FOR_AN_ESTIMATE = 120.0
# In place of a gauge, for the work on the duties, which have a program of their own.
_DUTIES = -1


def decide(job: Job, report: Callable[[Progress], None] | None = None) -> Outcome:
    return _Decider(job, report).run()


class _Decider:
    def __init__(self, job: Job, report: Callable[[Progress], None] | None) -> None:
        self._job, self._report = job, report
        setup = configure(job.ruleset, options=job.options)
        # Other verdicts mean less if games can break off, so that is looked into even when not asked.
        asked = {claim.assertion.form for claim in job.claims if claim.assertion}
        self._claims = [*job.claims, *(standard_claim(form) for form in ABOUT_FAULTS if form not in asked)]
        self._lowered = lower(setup, self._claims, job.watch_rules)
        self._deal = None if job.deal is None else set_deal(self._lowered, job.deal, for_proofs=True)
        self._program = program = self._deal.program if self._deal else self._lowered
        self._properties = [property_for(gauge, claim, setup) for gauge, claim in enumerate(self._claims)]
        # A rule that the options cut off altogether has no probe, and is no part of this game.
        probed = {node.gauge for node in program.nodes if isinstance(node, Probe)}
        self._rules = [Property(gauge, "possible") for gauge in sorted(probed) if gauge >= len(self._claims)]
        # Evidence that is handed over just to be judged is unfinished, and has no place in the cache.
        is_kept = job.cache and (job.search or job.evidence is None)
        self._path = store.evidence_path(program, self._properties, *_wishes(job)) if is_kept else None
        self._results: list[Result] = []
        self._spent = defaultdict(Spent, deepcopy(job.spent))
        # The evidence as text, until a search changes it.
        self._stored = store.read_evidence(self._path) if self._path and job.evidence is None else ""
        if job.evidence is not None:
            self._evidence = from_json(job.evidence, program)
        else:
            self._evidence = store.parsed(self._stored, program)
            if job.certificates and job.search and self._evidence.took_shortcut:
                # An exhaustive search has no certificate, so the provers get their turn after all.
                self._evidence = Evidence(self._evidence.lemmas, self._evidence.games)

    def run(self) -> Outcome:
        job = self._job
        log.info("%s, at the table %s", job.ruleset.name, job.options)
        self._search(is_careful=False)
        check, results = self._judge()
        has_failed = any(
            result.verdict == "unknown" and self._ending(gauge) is Ending.SETTLED
            for gauge, result in enumerate(results)
        )
        if has_failed and job.search:
            # The cache was stale, or a search saw more than the kernel does. Another search may do better.
            self._evidence = Evidence(check.lemmas)
            self._spent.update((gauge, Spent(spent.seconds)) for gauge, spent in self._spent.items())
            self._search(is_careful=True)
            check, results = self._judge()
        rules = {self._program.gauges[rule.gauge].span: self._idle(rule, check) for rule in self._rules}
        rules |= {rule.at: rule for rule in self._hooks_cut_off()}
        self._results = results = [*map(self._told, self._estimated(results[: len(job.claims)]))]
        if self._path and job.search:
            store.save_evidence(self._path, self._stored)
        duties = self._examine_duties()
        outcome = Outcome(results, rules | {rule.at: rule for rule in duties.idle}, duties.overrides)
        if self._path and job.search and duties.is_complete and not self._waiting():
            remembered.remember_answer(job, outcome, self._path, self._stored)
        return outcome

    def _hooks_cut_off(self) -> Iterator[IdleRule]:
        """The author's hooks that no path leads to at this table, unless `check` has said so already."""
        ruleset, probed = self._job.ruleset, {rule.gauge for rule in self._rules}
        own = {hook.moment.span for hook in ruleset.hooks if not is_bundled(hook.span.source)}
        own -= {warning.span for warning in ruleset.warnings}
        for number, gauge in enumerate(self._program.gauges):
            if gauge.span in own and number not in probed:
                yield IdleRule(gauge.name, gauge.span, proved_unreachable=True)

    def _examine_duties(self) -> DutyFindings:
        job = self._job

        def next_turn() -> float:
            self._announce(_DUTIES, (job.timeout + _LEAST_CHECKING_TIME) * (1 + _OVERRUN))
            return time.monotonic() + job.timeout

        # Time that was spent before is that of a worker which had to be stopped at this.
        if self._spent[_DUTIES].seconds or not job.search:
            return DutyFindings(is_complete=False)
        return examine_duties(job, next_turn)

    def _waiting(self) -> list[Property]:
        unfinished = (None, Ending.OUT_OF_TIME)
        return [p for p in (*self._properties, *self._rules) if self._ending(p.gauge) in unfinished]

    def _ending(self, gauge: int) -> Ending | None:
        searched = self._evidence.searched.get(gauge)
        return searched.ending if searched else None

    def _announce(self, gauge: int | None, allowed: float) -> None:
        if self._report:
            settled = sum(gauge in self._evidence.searched for gauge in range(len(self._job.claims)))
            evidence, spent = to_json(self._evidence), dict(self._spent)
            self._report(Progress(gauge, allowed, evidence, spent, settled, self._results))

    # ---- Searching

    def _search(self, is_careful: bool) -> None:
        job, waiting = self._job, self._waiting()
        if not waiting or not job.search:
            return
        from cardproof.prove.search.portfolio import Portfolio

        self._stored = ""
        self._portfolio = Portfolio(self._program, self._evidence, job, waiting, is_careful)
        for prop in waiting:
            self._portfolio.games.try_witnesses(prop, job.witnesses.get(prop.gauge, []))
        self._portfolio.context.obstacles |= {g: s.obstacle for g, s in self._spent.items() if s.obstacle}
        # Easy searches come first for every claim, so that their lemmas are there for the hard ones.
        for is_hard in (False, True):
            for prop in sorted(waiting, key=self._lacks_only_its_value) if is_hard else waiting:
                if self._ending(prop.gauge) is not Ending.SETTLED:
                    log.info("turning to %s", self._program.gauges[prop.gauge].name)
                    self._attempt(prop, is_hard)
        # The kernel builds a model of its own, and two need not be held at once.
        del self._portfolio

    def _attempt(self, prop: Property, is_hard: bool) -> None:
        job, portfolio, gauge = self._job, self._portfolio, prop.gauge
        searched, spent, asked = self._evidence.searched, self._spent[gauge], len(job.claims)
        if gauge < asked:
            plan = portfolio.hard_searches if is_hard else portfolio.easy_searches
            # A claim that is asked for gets every search, even if the file has given up on it.
            written = self._claims[gauge].expectation
            expectation = "true" if written == "open" and job.is_picked else written
            if self._settles(prop, lambda p: plan(p, expectation), is_hard, job.timeout):
                is_exact = expectation != "true" or self._finds_value(prop, is_hard)
                if not (is_exact or is_hard):
                    return
                searched[gauge] = Searched(_ending(is_exact or not spent.is_cut, spent.is_cut))
                with self._turn(prop, _aside(spent.seconds)):
                    portfolio.finish(prop)
            elif is_hard:
                tried = tuple(dict.fromkeys(spent.tried))
                searched[gauge] = Searched(_ending(False, spent.is_cut), tried, spent.obstacle)
        elif is_hard and gauge < len(self._claims):
            seconds = [self._spent[other].seconds for other in range(gauge)]
            limit = min(_aside(sum(seconds[:asked])) - sum(seconds[asked:]), job.timeout)
            # Games that break off cast doubt only on proofs.
            found = self._evidence
            has_proofs = found.lemmas or found.graphs or found.lucky_deals or found.keeps_secrets
            is_settled = has_proofs and self._settles(prop, portfolio.brief_searches, True, limit)
            searched[gauge] = Searched(_ending(bool(is_settled), spent.is_cut and limit == job.timeout))
        elif is_hard:
            is_late = not self._settles(prop, portfolio.brief_searches, True, job.timeout) and spent.is_cut
            searched[gauge] = Searched(_ending(portfolio.ledger.seen(prop) > 0, is_late))
            self._evidence.games.pop((gauge, "high"), None)

    def _lacks_only_its_value(self, prop: Property) -> bool:
        """Such a claim has its verdict, so it can wait for the others and their lemmas."""
        ledger = self._portfolio.ledger
        return prop.expected is not None and prop.verdict(ledger.seen(prop), ledger.reach(prop)) == "refuted"

    def _finds_value(self, prop: Property, is_hard: bool) -> bool:
        """Whoever has stated a wrong `max` or `min` wants to know the right one."""
        if prop.expected is None:
            return True
        portfolio, question, limit = self._portfolio, replace(prop, expected=None), self._job.timeout
        if portfolio.ledger.is_settled(question):
            return True
        key = prop.gauge, prop.purpose
        first_game = self._evidence.games.get(key)
        if self._settles(question, lambda p: portfolio.easy_searches(p, "true"), False, limit):
            return True
        if is_hard and self._settles(question, lambda p: portfolio.hard_searches(p, "open"), True, limit):
            return True
        if first_game:
            # A value may have no bound, and then a longer game shows no more than the first did.
            self._evidence.games[key] = first_game
        return False

    def _settles(
        self, prop: Property, plan: "Callable[[Property], list[Search]]", is_hard: bool, limit: float
    ) -> bool:
        """Each search has a share of what is left of the `limit`, and the last of all has the rest."""
        ledger, spent = self._portfolio.ledger, self._spent[prop.gauge]
        # After a worker was stopped, the turns taken are not taken again. Only the sample games are needed.
        taken = set(spent.turns) if spent.is_cut else set()
        searches: list[Search] = []
        with self._turn(prop, limit - spent.seconds):
            self._portfolio.context.check_time()
            searches = [search for search in plan(prop) if self._portfolio.may_use(search[0])]
        for index, (method, name, search) in enumerate(searches):
            if ledger.is_settled(prop) or (left := limit - spent.seconds) <= 0:
                break
            if (is_hard, index) in taken and method is not Method.RANDOM_PLAY:
                continue
            # Nothing does better than a count of the deals that has got under way.
            is_last = is_hard and (index == len(searches) - 1 or method is Method.COUNTING)
            share = left if is_last or prop.gauge >= len(self._job.claims) else left * _SHARE
            log.info("  trying %s", name)
            spent.turns.append((is_hard, index))
            spent.tried.append(name)
            before = spent.seconds
            with self._turn(prop, share, (left - share) * _OVERRUN):
                search(prop)
            outcome = "settled" if ledger.is_settled(prop) else "still open"
            log.info("  %s after %.2f s of %s", outcome, spent.seconds - before, name)
        return ledger.is_settled(prop)

    @contextmanager
    def _turn(self, prop: Property, share: float, overrun: float = 0.0) -> Iterator[None]:
        """The work is asked to stop after its `share` of seconds, and is made to after the `overrun`."""
        from cardproof.prove.search.context import OutOfTime

        context, spent, started = self._portfolio.context, self._spent[prop.gauge], time.monotonic()
        context.deadline = started + share
        self._announce(prop.gauge, share + overrun)
        with suppress(OutOfTime):
            yield
        seconds = time.monotonic() - started
        spent.seconds, spent.obstacle = spent.seconds + seconds, context.obstacles.get(prop.gauge)
        if seconds > share:
            log.info("    its time was up")
            spent.is_cut = True

    # ---- Judging

    def _check(self) -> remembered.Check:
        self._stored = self._stored or store.written(self._evidence)
        about = self._program, [*self._properties, *self._rules], self._stored
        name = self._path.stem if self._path else None
        may_recall = not self._job.recheck
        known = remembered.recall_check(*about, name, self._evidence) if name and may_recall else None
        return known or remembered.check(*about, name)

    def _judge(self) -> tuple[remembered.Check, list[Result]]:
        job, program = self._job, self._program
        self._announce(None, max(job.timeout, _LEAST_CHECKING_TIME) * len(self._claims))
        started = time.monotonic()
        check = self._check()
        findings = [check.findings[prop.gauge] for prop in self._properties]
        log.info("the kernel accepts %d of %d lemmas", len(check.lemmas), len(self._evidence.lemmas))
        share = (time.monotonic() - started) / len(job.claims)
        results = [
            result_for(
                program, claim, prop, finding, self._evidence.searched.get(prop.gauge), self._show, job.deal
            )
            for claim, prop, finding in zip(self._claims, self._properties, findings, strict=True)
        ]
        at_table = [
            Gap(prop.form, result.verdict == "refuted")
            for prop, result in zip(self._properties, results, strict=True)
            if prop.form in ABOUT_FAULTS and result.verdict != "proved"
        ]
        text = ProofText(without_odds(program), check.runs)
        for gauge, (result, finding) in enumerate(zip(results, findings, strict=True)):
            prop = self._properties[gauge]
            is_sure_to_end = prop.form == "chance_ends" and result.fraction == 1
            is_proof = is_sure_to_end or prop.rests_on_proof(finding.seen, finding.reach)
            cites_a_proof = is_proof or lacks_only_a_game(prop, finding)
            gaps = tuple(at_table) if cites_a_proof and prop.form not in ABOUT_FAULTS else ()
            checks = text.of(finding.lemmas, is_sure_to_end) if is_proof and job.certificates else None
            if job.certificates and prop.is_chance and finding.in_practice and finding.in_practice.stalemate:
                checks = text.of_stalemate(finding.in_practice.stalemate)
            if checks:
                checks = certificates.heading(program.setup, self._claims[gauge], result) + checks
            results[gauge] = replace(
                result,
                seconds=round(self._spent[gauge].seconds + share, 3),
                warnings=result.warnings + tuple(gap.warning() for gap in gaps),
                gaps=gaps,
                certificate=checks,
            )
            if prop.form == "keeps_secrets":
                results[gauge] = with_its_weight(results[gauge], job.is_picked)
        return check, results

    def _show(self, assertion: tree.Assertion, prop: Property, game: games.Reading | games.Repeat) -> Exhibit:
        if isinstance(game, games.Repeat):
            moment = game.start, game.end
        else:
            moment = game.value, len(game.machine.events or ())
        about = str(assertion.span), assertion.span.text, prop.form, game.record, moment
        return remembered.story(self._job, about, lambda: self._exhibit(assertion, prop, game))

    def _exhibit(
        self, assertion: tree.Assertion, prop: Property, game: games.Reading | games.Repeat
    ) -> Exhibit:
        """A game with a set deal is played again by the rules themselves, as anybody will who opens it."""
        if self._deal is None:
            return exhibit(self._program, assertion, game)
        program, record = self._lowered, self._deal.ordinary(game.record)
        if isinstance(game, games.Repeat):
            repeat = games.find_repeat(program, record, prop.step, with_events=True)
            assert repeat, "a game with a set deal is no game of the rules"
            return exhibit(program, assertion, repeat)
        reading = games.extreme_reading(program, record, prop.gauge, prop.upward, game.value, True)
        assert reading and reading.value == game.value, "a game with a set deal is no game of the rules"
        return exhibit(program, assertion, reading)

    def _estimated(self, results: list[Result]) -> Iterator[Result]:
        for prop, result in zip(self._properties, results, strict=False):
            if prop.form == "chance" and result.verdict == "unknown" and self._job.search:
                from cardproof.engine.simulation.estimates import estimate_chance

                self._announce(None, _TIME_FOR_AN_ESTIMATE)
                yield replace(result, estimate=estimate_chance(self._program, prop.gauge))
            else:
                yield result

    def _told(self, result: Result) -> Result:
        if not (self._job.stories and (shown := result.exhibit) and result.verdict == "refuted"):
            return result
        about = [claim.span.text for claim in self._claims], shown.record, shown.events, shown.cycle_start
        lines = remembered.story(self._job, about, lambda: told(self._lowered, shown)).lines
        return replace(result, exhibit=replace(shown, lines=lines))

    def _idle(self, rule: Property, check: remembered.Check) -> IdleRule | None:
        """Nothing is said of a rule that the searches had no time for."""
        if self._ending(rule.gauge) is not Ending.IN_VAIN:
            return None
        gauge = self._program.gauges[rule.gauge]
        return IdleRule(gauge.name, gauge.span, check.findings[rule.gauge].reach < 1)


def _wishes(job: Job) -> list[object]:
    """Beside the program, all that bears on which searches are tried."""
    methods = None if job.methods is None else sorted(job.methods)
    expectations = [claim.expectation for claim in job.claims]
    return [expectations, job.is_picked, [*job.witnesses.items()], methods, job.effort]


def _aside(seconds: float) -> float:
    """The time for what nobody asked for, after so many seconds for what was asked."""
    return max(seconds, _LEAST_TIME_ASIDE)


def _ending(is_settled: bool, is_late: bool) -> Ending:
    return Ending.SETTLED if is_settled else Ending.OUT_OF_TIME if is_late else Ending.IN_VAIN
