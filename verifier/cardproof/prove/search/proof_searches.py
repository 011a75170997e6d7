"""The searches for a proof. Each that succeeds files a lemma, on which all later ones may lean."""

from contextlib import suppress
from dataclasses import replace

from cardproof.ir import build as b
from cardproof.ir.effort import Exhausted
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit, is_valid, probe_tests
from cardproof.prove.kernel.judge import Question
from cardproof.prove.search.context import Workshop
from cardproof.prove.search.incremental_solver import Session
from cardproof.prove.search.invariants.abstract_reachability import walk
from cardproof.prove.search.invariants.cegis import GaveUp, Learner
from cardproof.prove.search.invariants.strategies import QUICK, Tactic
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.ranking import find_ranking

# A limit that a step breaks follows the solver this often, and then jumps ahead of it as often again.
_LOOSENINGS = 6
_MOST_WORDINGS = 4


class ProofSearches:
    """If it `is_careful`, each lemma is put to the kernel's check at once, and one that fails is dropped."""

    def __init__(self, workshop: Workshop, ledger: Ledger, effort: float, is_careful: bool) -> None:
        self._is_careful = is_careful
        self._workshop, self._ledger, self._lemmas = workshop, ledger, ledger.evidence.lemmas
        self._scale = max(len(workshop.model.sources) / 4, 1) * min(max(effort, 0.25), 1)
        # Questions on which quick guessing ran out of work, rather than met a step it could not rule out.
        self.cut_short: set[Question] = set()

    def guess(self, tactic: Tactic, question: Question) -> None:
        learner = self._learner(question, tactic)
        try:
            if question.form == "ends":
                self._file(find_ranking(self._workshop, learner, question.step, tactic.rankings))
            elif goal := self._goal(question):
                free = self._for_any_position(goal, learner.detail) if tactic is QUICK else None
                if not self._file(free):
                    self._file(self._bound(question, learner, goal))
        except (GaveUp, Exhausted):
            is_cut_short = True
        else:
            is_cut_short = learner.has_struggled
        if is_cut_short and tactic is QUICK:
            self.cut_short.add(question)

    def walk(self, question: Question) -> None:
        is_needed = question.form != "ends" and self._goal(question)
        invariant = walk(self._workshop, question.gauge) if is_needed else None
        if invariant is None or not self._file(Lemma(Detail.SIZES, invariant, (), "walk")):
            return
        before = self._ledger.reach(question)
        try:
            self.guess(replace(QUICK, effort=10 * QUICK.effort), question)
        finally:
            # Every later proof would have to carry the invariant, so it stays only if it was of use.
            if self._ledger.reach(question) < before:
                self._lemmas[-1] = replace(self._lemmas[-1], method="walk")
            else:
                self._lemmas.pop()

    def show_unreached(self, question: Question) -> None:
        with suppress(GaveUp, Exhausted):
            outcome = self._learner(question, QUICK).prove(Limit(question.gauge, 1, 0))
            self._file(outcome if isinstance(outcome, Lemma) else None)

    def _goal(self, question: Question) -> Limit | None:
        """The limit most worth proving, unless it is proved already."""
        if not question.is_extreme:
            return question.limit(int(not question.upward))
        sign, target, reach = question.sign, question.target, self._ledger.reach(question)
        end = self._ledger.seen(question) if target is None else sign * target - (reach <= sign * target)
        return question.limit(sign * int(end)) if -INFINITY < end < reach else None

    def _learner(self, question: Question, tactic: Tactic) -> Learner:
        if tactic.detail is Detail.COUNTS and not self._workshop.features.is_about_sums(question.gauge):
            tactic = replace(tactic, detail=Detail.SIZES)
        questions = int(tactic.questions * self._scale)
        return Learner(self._workshop, question.gauge, replace(tactic, questions=questions))

    def _bound(self, question: Question, learner: Learner, goal: Limit) -> Lemma | None:
        """For `max` and `min`, a looser limit is better than none: it is the next game to look for."""
        for tries in range(2 * _LOOSENINGS):
            outcome = learner.prove(goal)
            if isinstance(outcome, Lemma):
                return outcome
            end = question.sign * outcome.after[0]
            end = end if tries < _LOOSENINGS else self._workshop.jump(end, tries + 1 - _LOOSENINGS)
            if not question.is_extreme or end >= self._ledger.reach(question):
                break
            goal = question.limit(question.sign * end)
        return None

    def _for_any_position(self, goal: Limit, detail: Detail) -> Lemma | None:
        """A proof that needs no rule at all, such as that the zones hold the whole pack."""
        model = self._workshop.model
        tests = probe_tests(model.program, goal)
        if len(tests) > _MOST_WORDINGS:
            return None
        failure = b.not_(b.and_(*map(model.anywhere.value, tests)))
        if (
            failure is b.FALSE
            or Session(model.room.facts, detail, [failure]).check([], QUICK.effort) == "unsat"
        ):
            return Lemma(detail, {}, (replace(goal, anywhere=True),), "arithmetic")
        return None

    def _file(self, lemma: Lemma | None) -> bool:
        if lemma is None or (self._is_careful and not is_valid(self._workshop.model, self._lemmas, lemma)):
            return False
        if lemma.detail > Detail.SUMS:
            lemma = replace(lemma, method=f"{lemma.method}, card model")
        self._lemmas.append(lemma)
        return True
