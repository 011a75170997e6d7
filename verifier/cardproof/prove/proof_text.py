"""Writes a proof as SMT-LIB: of the queries that the kernel asked, those that the proof rests on."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from cardproof.ir.program import Program
from cardproof.prove.kernel import exact_lemmas
from cardproof.prove.kernel.abstract_lemmas import Check, Conversation, Stage, conversations
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.ending.stalemates import proof_of
from cardproof.prove.kernel.evidence import Stalemate
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import ExactModel
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma
from cardproof.prove.kernel.pairs import lemmas as pair_lemmas
from cardproof.prove.kernel.solver import PRELUDE

# A solver picks its methods by the logic, and is many times quicker with the narrowest that fits.
_LINEAR, _PROPOSITIONAL = "(set-logic QF_UFLIA)\n", "(set-logic QF_UF)\n"


class ProofText:
    """`runs` are the judge's."""

    def __init__(self, program: Program, runs: Sequence[list[Lemma]]) -> None:
        self._program, self._runs = program, runs
        self._lemmas = [lemma for run in runs for lemma in run]
        self._numbers = {id(lemma): number for number, lemma in enumerate(self._lemmas)}
        self._exact_queries: dict[int, list[tuple[str, str]]] = {}

    @cached_property
    def _conversations(self) -> list[Conversation]:
        """All of them, in the kernel's order, since a model learns facts as it is asked."""
        model, found = Model(self._program), list[Conversation]()
        for run in self._runs:
            if run[0].is_abstract:
                found += conversations(model, self._lemmas[: self._numbers[id(run[0])]], run)
        return found

    @cached_property
    def _exact(self) -> ExactModel:
        return ExactModel(self._program)

    def of(self, needed: Sequence[Lemma], has_premises: bool = False) -> str | None:
        """For the lemmas of a finding. None if its own goals leave a solver nothing to check.

        If it `has_premises`, as a lucky deal does, assertions count among its own.
        """
        goals = {id(goal) for lemma in needed for goal in lemma.goals}
        invariants = {id(lemma.invariant) for lemma in needed}

        def checks(stage: Stage) -> list[Check]:
            has_invariant = id(stage.lemma.invariant) in invariants
            return [c for c in stage.checks if (id(c.goal) in goals if c.goal else has_invariant)]

        exact = [x for x in self._lemmas if not x.is_abstract and any(id(goal) in goals for goal in x.goals)]
        checked = [goal for lemma in exact for goal in lemma.goals if id(goal) in goals]
        parts, is_linear = [], True
        for conversation in self._conversations:
            kept = [stage._replace(checks=checks(stage)) for stage in conversation.stages]
            while kept and not kept[-1].checks:
                kept.pop()
            checked += [check.goal for stage in kept for check in stage.checks if check.goal]
            if kept:
                stages = "".join(map(self._stage, kept))
                parts.append(f"; From {conversation.origin}\n(push 1)\n{stages}(pop 1)\n")
                is_linear = is_linear and kept[-1].is_linear
        for lemma in exact:
            logic = _PROPOSITIONAL if lemma.window and lemma.window.theory is Theory.BOOLEAN else PRELUDE
            parts += [f"{heading}(reset)\n{logic}{text}" for heading, text in self._queries_of(lemma)]
        if not parts or (not has_premises and all(isinstance(goal, Assertion) for goal in checked)):
            return None
        return (_LINEAR if is_linear else PRELUDE) + "".join(parts)

    def of_stalemate(self, said: Stalemate) -> str | None:
        """Its lemmas are about a game of their own."""
        proof = proof_of(self._program, said)
        return ProofText(proof[0], [[lemma] for lemma in proof[1]]).of(proof[1]) if proof else None

    def _stage(self, stage: Stage) -> str:
        checks = (f"(push 1)\n(assert {check.failure()})\n(check-sat)\n(pop 1)\n" for check in stage.checks)
        return f"; Lemma {self._numbers[id(stage.lemma)] + 1}\n{stage.scene}{''.join(checks)}"

    def _queries_of(self, lemma: Lemma) -> Iterator[tuple[str, str]]:
        number = self._numbers[id(lemma)]
        if number not in self._exact_queries:
            if lemma.pairs is None:
                queries = exact_lemmas.as_smtlib(self._exact, self._lemmas[:number], lemma)
            else:
                queries = pair_lemmas.as_smtlib(self._program, lemma)
            self._exact_queries[number] = [*queries]
        for origin, text in self._exact_queries[number]:
            yield f"; Lemma {number + 1}, from {origin}\n", text
