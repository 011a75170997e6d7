"""The searches for a game that refutes a claim, meets its bound, or repeats."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cardproof.engine.record import Record
from cardproof.ir.effort import Exhausted, limited
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel import games
from cardproof.prove.kernel.evidence import Sighting
from cardproof.prove.kernel.judge import Question
from cardproof.prove.results import STORED_GAME
from cardproof.prove.search import shrink
from cardproof.prove.search.bmc import short_game
from cardproof.prove.search.context import Workshop
from cardproof.prove.search.incremental_solver import MOST_WRITING
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.random_play import RANDOM_PLAY

_PAUSES_PER_CLAIM = 2_500
_MOST_PAUSES = 16_000


class GameSearches:
    def __init__(self, workshop: Workshop, ledger: Ledger, claims: int, effort: float) -> None:
        self._workshop, self._program, self._samples = workshop, workshop.program, workshop.samples
        self._ledger, self._games, self._effort = ledger, ledger.evidence.games, effort
        self._scale = effort * max(len(workshop.model.sources) / 6, 1)
        self._pauses = int(min(_PAUSES_PER_CLAIM * (claims + 2), _MOST_PAUSES) * self._scale)

    def try_witnesses(self, question: Question, witnesses: Sequence[Record]) -> None:
        for record in witnesses:
            self._try(question, shrink.fitted(self._program, record), STORED_GAME)

    def play(self, question: Question) -> None:
        self._samples.extend_to(self._pauses)
        found = self._samples.extremes.get((question.gauge, question.upward))
        if found and question.form != "ends":
            self._keep(question, Sighting(found.record(), found.value, found.method))

    def play_more(self, question: Question) -> None:
        self._pauses = int(3 * _MOST_PAUSES * self._scale)
        self.play(question)

    def hunt(self, effort: float, question: Question) -> None:
        """An effort of 1 takes about a second."""
        expected = question.expected
        if effort <= 1 and expected is not None and self._ledger.seen(question) == question.sign * expected:
            return
        from cardproof.prove.search import annealing

        effort *= self._effort
        if question.form == "ends":
            record = annealing.find_loop(
                self._program, None if question.step == "main" else question.step, effort
            )
        else:
            known = self._games.get((question.gauge, question.purpose))
            starts = [known.record] if known and question.is_extreme else []
            wanted = self._wanted(question)
            record = annealing.climb(self._program, question.gauge, question.upward, wanted, effort, starts)
        self._try(question, record, "guided search")

    def unroll(self, question: Question) -> None:
        wanted = self._wanted(question)
        if question.form != "ends" and wanted is not None:
            with suppress(Exhausted), limited(MOST_WRITING):
                record = short_game(self._workshop, question.limit(wanted - question.sign))
                self._try(question, record, "solver search")

    def shorten(self, question: Question) -> None:
        key, direction = (question.gauge, question.purpose), (question.gauge, question.upward)
        sighting = self._games[key]
        if sighting.method == STORED_GAME or question.form == "ends":
            return
        record = sighting.record
        if sighting.method == RANDOM_PLAY:
            self._samples.look_for_shorter(*direction, int(_PAUSES_PER_CLAIM * self._effort) // 2)
            shortest = self._samples.extremes.get(direction)
            if shortest and (shortest.value, shortest.method) == (sighting.value, RANDOM_PLAY):
                record = shortest.record()
        record = shrink.shortened(self._program, record, *direction, sighting.value)
        self._games[key] = replace(sighting, record=record)

    def _wanted(self, question: Question) -> int | None:
        """The next reading that would tell us something, if there is one."""
        target, seen, reach = question.target, self._ledger.seen(question), self._ledger.reach(question)
        if target is not None:
            return target if seen < question.sign * target else target + question.sign
        return None if reach == INFINITY else question.sign * int(reach)

    def _try(self, question: Question, record: Record | None, method: str) -> None:
        if record is None:
            return
        self._samples.follow(record, method)
        if question.form == "ends":
            if repeat := games.find_repeat(self._program, record, question.step):
                self._keep(question, Sighting(repeat.record, 0, method))
            return
        enough = None if question.is_extreme else question.target
        if reading := games.extreme_reading(self._program, record, question.gauge, question.upward, enough):
            self._keep(question, Sighting(reading.record, reading.value, method))

    def _keep(self, question: Question, sighting: Sighting) -> None:
        if question.sign * sighting.value > self._ledger.seen(question):
            self._games[question.gauge, question.purpose] = sighting
