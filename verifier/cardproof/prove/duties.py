"""Looks for duties that never remove a move, and for one that overrides another.

The questions have a program of their own, so they change neither the course nor the cost of any proof.
As a rule the first few random games answer them. What is left gets the brief searches, and as for a claim,
a game counts only once it has been replayed, and a proof once the kernel has checked it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from cardproof.check.imports import is_bundled
from cardproof.check.uses import called
from cardproof.engine.record import Record, Replay
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower.duty_probes import Question, lower_questions, questions_about
from cardproof.prove import remembered, store
from cardproof.prove.jobs import Job, Options
from cardproof.prove.kernel import games
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import IdleRule, Method, Override
from cardproof.prove.search.random_play import Samples
from cardproof.prove.trace import log
from cardproof.syntax.diagnostics import CardproofError

# Random play at one table, in pauses: between two looks at the gauges, in all, and for a shorter game.
_STRIDE, _MOST_PAUSES, _FOR_A_SHORTER = 50, 1_000, 1_500
# Nothing is said of two duties that never clash, so no proof of that is looked for.
_FOR_A_GAME = (Method.EXHAUSTIVE, Method.RANDOM_PLAY, Method.ANNEALING)


@dataclass(frozen=True)
class DutyFindings:
    """Unless it `is_complete`, more time might have found more."""

    idle: tuple[IdleRule, ...] = ()
    overrides: tuple[Override, ...] = ()
    is_complete: bool = True


def examine_duties(job: Job, next_turn: Callable[[], float]) -> DutyFindings:
    """At all the job's `duty_tables`. `next_turn` announces work at one, and gives its deadline."""
    try:
        return _Examination(job, next_turn).run()
    except CardproofError:
        # With the questions, the rules are past a limit.
        return DutyFindings()


@dataclass(frozen=True)
class _Table:
    program: ir.Program
    # Those that arise here.
    gauges: dict[Question, int]


class _Examination:
    """One game at any table answers a question with yes. Only a proof at every table answers it with no."""

    def __init__(self, job: Job, next_turn: Callable[[], float]) -> None:
        self._job, self._next_turn = job, next_turn
        self._open = questions_about(job.ruleset) if job.duty_tables else []
        self._overrides: list[Override] = []
        self._is_complete = True

    def run(self) -> DutyFindings:
        tables = [self._play(options) for options in self._job.duty_tables if self._open]
        unproved: set[Question] = set()
        for table in tables:
            if left := [q for q in self._open if q in table.gauges and _is_worth_more(q)]:
                unproved |= set(left) - self._search_further(table, left)
        idle = (
            IdleRule(called(question.duty), question.duty.name.span, question not in unproved, is_duty=True)
            for question in self._open
            if not question.overriding and any(question in table.gauges for table in tables)
        )
        return DutyFindings(tuple(idle), tuple(self._overrides), self._is_complete)

    def _play(self, options: Options) -> _Table:
        log.info("turning to the duties, at the table %s", options)
        self._next_turn()
        program = lower_questions(configure(self._job.ruleset, options=options), self._open)
        probed = {node.gauge for node in program.nodes if isinstance(node, ir.Probe)}
        table = _Table(program, {self._open[gauge]: gauge for gauge in sorted(probed)})
        samples, most = Samples(program), _MOST_PAUSES * min(self._job.effort, 1)
        while samples.pauses < most and not all(_is_met(samples, gauge) for gauge in probed):
            samples.extend_to(samples.pauses + _STRIDE)
        for question, gauge in table.gauges.items():
            if _is_met(samples, gauge):
                if question.overriding:
                    samples.look_for_shorter(gauge, True, _FOR_A_SHORTER)
                self._answer(table, question, samples.extremes[gauge, True].record())
        return table

    def _search_further(self, table: _Table, questions: list[Question]) -> set[Question]:
        """Returns those for which no game at this table says yes, as the kernel has checked."""
        from cardproof.prove.search.context import OutOfTime
        from cardproof.prove.search.portfolio import Portfolio

        properties = {question: Property(table.gauges[question], "possible") for question in questions}
        evidence, deadline = Evidence(), self._next_turn()
        portfolio = Portfolio(table.program, evidence, self._job, [*properties.values()], is_careful=False)
        portfolio.context.deadline = deadline
        with suppress(OutOfTime):
            for question, prop in properties.items():
                for method, name, search in portfolio.brief_searches(prop):
                    is_of_use = method in _FOR_A_GAME or not question.overriding
                    if is_of_use and portfolio.may_use(method) and not portfolio.ledger.is_settled(prop):
                        portfolio.context.check_time()
                        log.info("  trying %s for `%s`", name, question.duty.name.text)
                        search(prop)
        self._is_complete &= time.monotonic() <= deadline
        findings = remembered.check(
            table.program, [*properties.values()], store.written(evidence), None
        ).findings
        for question, prop in properties.items():
            found = findings[prop.gauge]
            if isinstance(found.game, games.Reading) and found.seen > 0:
                self._answer(table, question, found.game.record)
        return {question for question, prop in properties.items() if findings[prop.gauge].reach < 1}

    def _answer(self, table: _Table, question: Question, record: Record) -> None:
        self._open.remove(question)
        if question.overriding:
            self._overrides += _override(table.program, table.gauges[question], question, record)


def _is_met(samples: Samples, gauge: int) -> bool:
    highest = samples.extremes.get((gauge, True))
    return highest is not None and highest.value > 0


def _is_worth_more(question: Question) -> bool:
    """A rare clash of two bundled duties is nothing that an author could mend."""
    other = question.overriding
    return other is None or not (is_bundled(other.span.source) and is_bundled(question.duty.span.source))


def _override(program: ir.Program, gauge: int, question: Question, record: Record) -> Iterator[Override]:
    """Replays the game as far as the choice."""
    assert question.overriding
    if (reading := games.extreme_reading(program, record, gauge, True, 1)) and reading.value:
        replay = Replay(program, reading.record)
        *_, last = replay
        if ir.asks_a_player(last):
            weak, strong, machine = question.duty.name, question.overriding.name, replay.machine
            actions = [offer.action for offer in machine.choice.offers]
            move = next(move for move in machine.moves() if actions[move[0]] == question.duty.action.text)
            game = program.setup.options, reading.record, machine.mover(), machine.write(move)
            yield Override(weak.text, weak.span, strong.text, strong.span, *game)
