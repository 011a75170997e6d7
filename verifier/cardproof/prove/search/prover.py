"""Decides which search to try next for a question, cheapest first, and files what they find as evidence."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cardproof.engine.record import Record
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.effort import Exhausted
from cardproof.ir.expr import INFINITY, Bound
from cardproof.prove.kernel import games
from cardproof.prove.kernel.evidence import Evidence, Sighting
from cardproof.prove.kernel.facts import Detail
from cardproof.prove.kernel.judge import Question
from cardproof.prove.kernel.model import Model
from cardproof.prove.kernel.proof import Lemma, Limit, within
from cardproof.prove.questions import ABOUT_FAULTS
from cardproof.prove.results import BY_CONSTRUCTION, STORED_GAME
from cardproof.prove.search import tailoring
from cardproof.prove.search.learner import GaveUp, Learner
from cardproof.prove.search.ranking import find_ranking
from cardproof.prove.search.sampling import RANDOM_PLAY
from cardproof.prove.search.session import Session
from cardproof.prove.search.tactics import CARDS, FACES, HASTY, QUICK, SUMS, THOROUGH, Tactic
from cardproof.prove.search.unrolling import short_game
from cardproof.prove.search.walk import walk
from cardproof.prove.search.workshop import Workshop

_PAUSES_PER_CLAIM = 2_500
_MOST_PAUSES = 16_000
_CARD_MODEL_PACK = 12
_LOOSENINGS = 12

Move = tuple[str, Callable[[Question], None]]


class Prover:
    """`effort` scales the searches for games."""

    def __init__(self, model: Model, evidence: Evidence, claims: int, effort: float = 1.0) -> None:
        self.workshop = Workshop(model, evidence.lemmas)
        self._program, self._evidence, self._effort = model.program, evidence, effort
        self._pauses = int(min(_PAUSES_PER_CLAIM * (claims + 2), _MOST_PAUSES) * effort)
        # Questions on which guessing ran out of work, rather than met a step that it could not rule out.
        self._cut_short: set[Question] = set()

    def plan(self, question: Question, needs_game: bool, is_hard: bool, is_open: bool) -> list[Move]:
        """The easy searches or the hard ones. `needs_game` if a game is the likelier way to settle it."""
        guess, hunt = partial(partial, self._guess), partial(partial, self._hunt)
        if question.form in ("max", "min"):
            target = question.target
            needs_game = target is None or self.seen(question) < question.sign * target
        if not is_hard:
            easy: list[Move] = [("guessed invariants", guess(QUICK))]
            # A bound that is proved first tells the search for a game when to stop.
            if question.form == "ends":
                # Of all that falls in the games seen, what falls for an obvious reason is the easiest to prove.
                easy.insert(0, ("guessed invariants", guess(HASTY)))
            if needs_game:
                easy.insert(question.form in ("max", "min"), ("guided search", hunt(1)))
            return [("random play", self._play), *easy]
        sums: Move = ("guessed invariants", guess(SUMS))
        proofs: list[Move] = [
            ("guessed invariants", guess(THOROUGH)),
            ("a walk of the counting model", self._walk),
            sums,
            ("the card model", guess(FACES)),
            *([("the card model", guess(CARDS))] if self._program.cards <= _CARD_MODEL_PACK else []),
        ]
        hunts: list[Move] = [("guided search", hunt(4)), ("a solver search from the deal", self._unroll)]
        longest: Move = ("guided search", hunt(16))
        if is_open:
            # Others have tried harder than this.
            return [hunts[0], proofs[0]]
        if not needs_game:
            first, last = [("guided search", hunt(0.5))], [longest, hunts[1]]
        elif question.form in ("max", "min"):
            # A game already found may be the furthest there is.
            first, last = [("guided search", hunt(2))], [longest, hunts[1]]
        else:
            first, last = [*hunts, longest], []
        # What counts alone cannot rule out often depends on what is printed on the cards.
        opening = [] if needs_game or question in self._cut_short else [proofs.pop(proofs.index(sums))]
        return [*opening, ("random play", self._play_more), *first, *proofs, *last]

    def look_briefly(self, question: Question) -> None:
        """For a question that is asked only for the sake of a warning."""
        closely = partial(self._guess, replace(FACES, questions=60))
        for search in (self._play, partial(self._guess, QUICK), partial(self._hunt, 0.3), closely):
            if not self.is_settled(question):
                search(question)

    def finish(self, question: Question) -> None:
        """Shortens the game that will be told of a settled claim, or sees that its proof is about something."""
        if question.form in ("ends", *ABOUT_FAULTS) and self.seen(question) == -INFINITY:
            return
        if self.seen(question) == -INFINITY:
            self._show_unreached(question)
        elif (
            question.verdict(self.seen(question), self.reach(question)) == "refuted"
            and question.form != "possible"
        ):
            self._shorten(question)

    # ---- What is known so far, times the question's sign

    def seen(self, question: Question) -> Bound:
        sighting = self._evidence.games.get((question.gauge, question.purpose))
        return question.sign * sighting.value if sighting else -INFINITY

    def reach(self, question: Question) -> Bound:
        goals = (goal for lemma in self._evidence.lemmas for goal in lemma.goals)
        return min(map(question.reach_of, goals), default=INFINITY)

    def is_settled(self, question: Question) -> bool:
        reach = self.reach(question)
        return reach == -INFINITY or question.verdict(self.seen(question), reach) != "unknown"

    # ---- Games

    def offer_witnesses(self, question: Question, witnesses: Sequence[Record]) -> None:
        for record in witnesses:
            self._offer(question, tailoring.fitted(self._program, record), STORED_GAME)

    def _offer(
        self, question: Question, record: Record | None, method: str, value: int | None = None
    ) -> None:
        if record is None:
            return
        if value is None:
            self.workshop.samples.follow(record, method)
        if question.form == "ends":
            repeat = games.find_repeat(self._program, record, question.step)
            sighting = Sighting(repeat.record, 0, method) if repeat else None
        elif value is not None:
            sighting = Sighting(record, value, method)
        else:
            enough = None if question.form in ("max", "min") else question.target
            reading = games.extreme_reading(self._program, record, question.gauge, question.upward, enough)
            sighting = Sighting(reading.record, reading.value, method) if reading else None
        if sighting and question.sign * sighting.value > self.seen(question):
            self._evidence.games[question.gauge, question.purpose] = sighting

    def _play(self, question: Question) -> None:
        samples = self.workshop.samples
        samples.extend_to(self._pauses)
        if question.form != "ends" and (found := samples.extremes.get((question.gauge, question.upward))):
            self._offer(question, found.record(), found.method, found.value)

    def _play_more(self, question: Question) -> None:
        self._pauses = int(3 * _MOST_PAUSES * self._effort)
        self._play(question)

    def _shorten(self, question: Question) -> None:
        key = question.gauge, question.purpose
        sighting = self._evidence.games.get(key)
        if sighting is None or sighting.method == STORED_GAME or question.form == "ends":
            return
        record, samples = sighting.record, self.workshop.samples
        if sighting.method == RANDOM_PLAY:
            samples.look_for_shorter(
                question.gauge, question.upward, int(_PAUSES_PER_CLAIM * self._effort) // 2
            )
            shortest = samples.extremes.get((question.gauge, question.upward))
            if shortest and (shortest.value, shortest.method) == (sighting.value, RANDOM_PLAY):
                record = shortest.record()
        record = tailoring.shortened(self._program, record, question.gauge, question.upward, sighting.value)
        self._evidence.games[key] = replace(sighting, record=record)

    def _wanted(self, question: Question) -> int | None:
        """The next reading that would tell us something, if there is one."""
        target, seen, reach = question.target, self.seen(question), self.reach(question)
        if target is not None:
            return target if seen < question.sign * target else target + question.sign
        return None if reach == INFINITY else question.sign * int(reach)

    def _hunt(self, effort: float, question: Question) -> None:
        program, effort = self._program, effort * self._effort
        if (
            effort <= 1
            and question.expected is not None
            and self.seen(question) == question.sign * question.expected
        ):
            return
        from cardproof.prove import guided

        if question.form == "ends":
            step = None if question.step == "main" else question.step
            self._offer(question, guided.find_loop(program, step, effort), "guided search")
            return
        known = self._evidence.games.get((question.gauge, question.purpose))
        starts = [known.record] if known and question.form in ("max", "min") else []
        record = guided.climb(
            program, question.gauge, question.upward, self._wanted(question), effort, starts
        )
        self._offer(question, record, "guided search")

    def _unroll(self, question: Question) -> None:
        wanted = self._wanted(question)
        if question.form != "ends" and wanted is not None:
            with suppress(Exhausted):
                record = short_game(self.workshop, question.limit(wanted - question.sign))
                self._offer(question, record, "solver search")

    # ---- Proofs

    def _goal(self, question: Question) -> Limit | None:
        """The limit most worth proving, unless it is proved already."""
        sign, seen, target = question.sign, self.seen(question), question.target
        if question.form not in ("max", "min"):
            return question.limit(int(not question.upward))
        end = seen if target is None else sign * target - (self.reach(question) <= sign * target)
        return question.limit(sign * int(end)) if -INFINITY < end < self.reach(question) else None

    def _learner(self, question: Question, tactic: Tactic) -> Learner:
        heads = max(len(self.workshop.model.sources) / 4, 1)
        if tactic.detail is Detail.COUNTS and not self.workshop.features.is_about_sums(question.gauge):
            tactic = replace(tactic, detail=Detail.SIZES)
        return Learner(
            self.workshop,
            question.gauge,
            replace(tactic, questions=int(tactic.questions * heads * min(max(self._effort, 0.25), 1))),
        )

    def _guess(self, tactic: Tactic, question: Question) -> None:
        learner = self._learner(question, tactic)
        try:
            if question.form == "ends":
                self._file(find_ranking(self.workshop, learner, question.step, 3 if tactic is HASTY else 30))
            elif goal := self._goal(question):
                free = self._for_any_position(goal, learner.detail) if tactic is QUICK else None
                self._file(free or self._bound(question, learner, goal))
        except (GaveUp, Exhausted):
            self._cut_short.update([question] * (tactic is QUICK))

    def _bound(self, question: Question, learner: Learner, goal: Limit) -> Lemma | None:
        """For `max` and `min`, a looser limit is better than none: it is the next game to look for."""
        for tries in range(_LOOSENINGS):
            outcome = learner.prove(goal)
            if isinstance(outcome, Lemma):
                return outcome
            end = question.sign * outcome.after[0]
            end = end if tries < _LOOSENINGS // 2 else self.workshop.jump(end, tries + 1 - _LOOSENINGS // 2)
            if question.form not in ("max", "min") or end >= self.reach(question):
                break
            goal = question.limit(question.sign * end)
        return None

    def _for_any_position(self, goal: Limit, detail: Detail) -> Lemma | None:
        """A proof that needs no rule at all, such as that the zones hold the whole pack."""
        model, nodes = self.workshop.model, self._program.nodes
        tests = {within(goal, n): None for n in nodes if isinstance(n, ir.Probe) and n.gauge == goal.gauge}
        if len(tests) > 4:
            return None
        failure = b.not_(b.and_(*map(model.anywhere.value, tests)))
        if (
            failure is not b.FALSE
            and Session(model.room.facts, detail, [failure]).check([], QUICK.effort) != "unsat"
        ):
            return None
        return Lemma(detail, {}, (goal,), "arithmetic" if graph.slots_read(tests) else BY_CONSTRUCTION)

    def _walk(self, question: Question) -> None:
        invariant = (
            walk(self.workshop, question.gauge) if question.form != "ends" and self._goal(question) else None
        )
        if invariant is None:
            return
        self._evidence.lemmas.append(Lemma(Detail.SIZES, invariant, (), "walk"))
        before = self.reach(question)
        try:
            self._guess(replace(QUICK, effort=10 * QUICK.effort), question)
        finally:
            # Every later proof would have to carry the invariant, so it stays only if it was of use.
            if self.reach(question) < before:
                self._evidence.lemmas[-1] = replace(self._evidence.lemmas[-1], method="walk")
            else:
                self._evidence.lemmas.pop()

    def _show_unreached(self, question: Question) -> None:
        """For a claim whose place no game has got to: find one that does, or prove that none can."""
        with suppress(GaveUp, Exhausted):
            outcome = self._learner(question, QUICK).prove(Limit(question.gauge, 1, 0))
            self._file(outcome if isinstance(outcome, Lemma) else None)
        if self.reach(question) > -INFINITY:
            self._hunt(0.5, question)

    def _file(self, lemma: Lemma | None) -> None:
        if lemma:
            is_card_model = lemma.detail > Detail.SUMS
            self._evidence.lemmas.append(replace(lemma, method=lemma.method + ", card model" * is_card_model))
