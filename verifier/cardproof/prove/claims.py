"""From a claim to the kernel's property, and from the kernel's finding to a result."""

from dataclasses import replace

from cardproof.ir.configure import constants, render
from cardproof.ir.expr import INFINITY
from cardproof.ir.program import Program
from cardproof.ir.setup import Setup
from cardproof.prove.exhibits import exhibit
from cardproof.prove.kernel.evidence import Ending, Searched
from cardproof.prove.kernel.invariants_and_rankings import Limit, probe_tests
from cardproof.prove.kernel.judge import Finding
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import BY_CONSTRUCTION, NOT_CHECKED, Result
from cardproof.syntax import tree

# Claims about the game's own faults, which are looked at only where one happens.
ABOUT_FAULTS = ("never_stuck", "no_errors")


def property_for(gauge: int, claim: tree.Claim, setup: Setup) -> Property:
    assertion = claim.assertion
    assert assertion is not None
    expected = constants(setup).constant(assertion.expected) if assertion.expected else None
    return Property(gauge, assertion.form, expected, assertion.step.text if assertion.step else "main")


def undecided(claim: tree.Claim, setup: Setup, method: str, reason: str) -> Result:
    assert claim.assertion is not None
    words = render(claim.doc.prose, setup) if claim.doc.prose else claim.assertion.span.text
    return Result(
        claim.name.text, setup.options, "unknown", method, words, claim.span, claim.expectation, reason=reason
    )


def result_for(
    program: Program, claim: tree.Claim, property: Property, finding: Finding, searched: Searched | None
) -> Result:
    assert claim.assertion is not None
    verdict = property.verdict(finding.seen, finding.reach)
    shows_game = finding.game is not None and (property.is_extreme or finding.seen >= int(property.upward))
    methods = [lemma.method for lemma in finding.lemmas[-1:]]
    if _is_by_construction(program, claim.assertion, finding):
        methods = [BY_CONSTRUCTION]
    if shows_game:
        methods.append(finding.game_method)
    method = " + ".join(methods) or (NOT_CHECKED if searched is None else "none")
    result = replace(undecided(claim, program.setup, method, ""), verdict=verdict)
    if finding.game and shows_game:
        result = replace(result, exhibit=exhibit(program, claim.assertion, finding.game))
    if property.is_extreme:
        seen, reach = (
            property.sign * int(x) if abs(x) < INFINITY else None for x in (finding.seen, finding.reach)
        )
        low, high = (seen, reach) if property.upward else (reach, seen)
        result = replace(result, low=low, high=high, value=seen if seen == reach else None)
    warnings = _vacuity(property, finding, result) + _no_longer_open(result)
    return replace(result, reason=_reason(property, finding, result, searched), warnings=warnings)


def _is_by_construction(program: Program, assertion: tree.Assertion, finding: Finding) -> bool:
    """Whether it holds however the pack lies, whatever the rules.

    Lowering folds arguments, options and defs into constants, so only the source shows what is read.
    """
    goal, meanings = finding.goal, program.setup.ruleset.meanings
    if not (assertion.value and isinstance(goal, Limit) and goal.anywhere and probe_tests(program, goal)):
        return False
    nodes = [node for part in (assertion.value, assertion.where) if part for node in tree.descendants(part)]
    bound_here = {node.name for node in nodes if isinstance(node, tree.Binding)}

    def reads_the_rules(node: tree.Node) -> bool:
        if not isinstance(node, tree.Name):
            return isinstance(node, tree.Can)
        meaning = meanings.get(node)
        if meaning is None:
            return node.text in ("times", "old", "winners")
        return not (meaning in bound_here or isinstance(meaning, tree.Zone | tree.Kind | tree.Member))

    return not any(map(reads_the_rules, nodes))


def _no_longer_open(result: Result) -> tuple[str, ...]:
    if result.expected != "open" or result.verdict == "unknown":
        return ()
    wanted = "claim" if result.verdict == "proved" else "false claim"
    return (f"This is no longer open: write `{wanted}` in place of `open claim`.",)


def _reason(property: Property, finding: Finding, result: Result, searched: Searched | None) -> str:
    if property.form != "ends" and finding.reach == -INFINITY and result.verdict != "proved":
        return "No game gets to a moment where this is looked at."
    if result.verdict == "unknown":
        return _why_unknown(searched) if searched else "It has not been looked into."
    if result.verdict == "refuted" and property.form == "possible":
        return "It is proved that this never happens."
    if (
        result.verdict == "refuted"
        and property.expected is not None
        and finding.reach < property.sign * property.expected
    ):
        side = "above" if property.upward else "below"
        return f"It is proved never to go {side} {property.sign * int(finding.reach)}."
    return ""


def _why_unknown(searched: Searched) -> str:
    match searched.ending:
        case Ending.SETTLED:
            return "The evidence found did not pass its check."
        case Ending.OUT_OF_TIME:
            return "The time limit was reached."
        case Ending.IN_VAIN:
            return f"Neither a proof nor a game was found. Tried: {', '.join(searched.tried)}."


def _vacuity(property: Property, finding: Finding, result: Result) -> tuple[str, ...]:
    rests_on_proof = result.verdict == {
        "holds": "proved",
        "has_outcome": "proved",
        "possible": "refuted",
    }.get(property.form)
    if not rests_on_proof or finding.game:
        return ()
    if finding.reach == -INFINITY:
        return ("This says nothing: it is proved that no game gets to where it is looked at.",)
    return ("This may say nothing: no game was seen to get to where it is looked at.",)
