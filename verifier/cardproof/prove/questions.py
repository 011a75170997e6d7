"""From a claim to the kernel's question, and from the kernel's finding to a result."""

from dataclasses import replace

from cardproof.ir.configure import constants, render
from cardproof.ir.expr import INFINITY
from cardproof.ir.program import Program
from cardproof.ir.setup import Setup
from cardproof.prove.exhibits import exhibit
from cardproof.prove.kernel.judge import Finding, Question
from cardproof.prove.results import NOT_CHECKED, Result
from cardproof.syntax import tree

# Claims about the game's own faults, which are looked at only where one happens.
ABOUT_FAULTS = ("never_stuck", "no_errors")


def question_for(gauge: int, claim: tree.Claim, setup: Setup) -> Question:
    assertion = claim.assertion
    assert assertion is not None
    expected = constants(setup).constant(assertion.expected) if assertion.expected else None
    return Question(gauge, assertion.form, expected, assertion.step.text if assertion.step else "main")


def undecided(claim: tree.Claim, setup: Setup, method: str, reason: str) -> Result:
    assert claim.assertion is not None
    words = render(claim.doc.prose, setup) if claim.doc.prose else claim.assertion.span.text
    return Result(
        claim.name.text, setup.options, "unknown", method, words, claim.span, claim.expectation, reason=reason
    )


def result_for(
    program: Program, claim: tree.Claim, question: Question, finding: Finding, tried: str | None
) -> Result:
    assert claim.assertion is not None
    verdict = question.verdict(finding.seen, finding.reach)
    shows_game = finding.game is not None and (question.is_extreme or finding.seen >= int(question.upward))
    methods = [lemma.method for lemma in finding.lemmas[-1:]] + [finding.game_method] * shows_game
    method = " + ".join(methods) or (NOT_CHECKED if tried is None else "none")
    result = replace(undecided(claim, program.setup, method, ""), verdict=verdict)
    if finding.game and shows_game:
        result = replace(result, exhibit=exhibit(program, claim.assertion, finding.game))
    if question.is_extreme:
        seen, reach = (
            question.sign * int(x) if abs(x) < INFINITY else None for x in (finding.seen, finding.reach)
        )
        low, high = (seen, reach) if question.upward else (reach, seen)
        result = replace(result, low=low, high=high, value=seen if seen == reach else None)
    return replace(
        result, reason=_reason(question, finding, result, tried), warnings=_vacuity(question, finding, result)
    )


def _reason(question: Question, finding: Finding, result: Result, tried: str | None) -> str:
    if question.form != "ends" and finding.reach == -INFINITY and result.verdict != "proved":
        return "No game gets to a moment where this is looked at."
    if result.verdict == "unknown":
        return (
            "It has not been looked into."
            if tried is None
            else tried or "The evidence found did not pass its check."
        )
    if result.verdict == "refuted" and question.form == "possible":
        return "It is proved that this never happens."
    if (
        result.verdict == "refuted"
        and question.expected is not None
        and finding.reach < question.sign * question.expected
    ):
        side = "above" if question.upward else "below"
        return f"It is proved never to go {side} {question.sign * int(finding.reach)}."
    return ""


def _vacuity(question: Question, finding: Finding, result: Result) -> tuple[str, ...]:
    rests_on_proof = result.verdict == {
        "holds": "proved",
        "has_outcome": "proved",
        "possible": "refuted",
    }.get(question.form)
    if not rests_on_proof or finding.game:
        return ()
    if finding.reach == -INFINITY:
        return ("This says nothing: it is proved that no game gets to where it is looked at.",)
    return ("This may say nothing: no game was seen to get to where it is looked at.",)
