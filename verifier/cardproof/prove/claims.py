"""From a claim to the kernel's property, and from the kernel's finding to a result."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from cardproof.check.imports import is_bundled
from cardproof.ir.configure import constants, render
from cardproof.ir.expr import INFINITY
from cardproof.ir.program import Program
from cardproof.ir.setup import Setup
from cardproof.prove.ending_results import about_ending, only_by_luck
from cardproof.prove.exhibits import to_tell
from cardproof.prove.explanations import lack_of, why_unfinished, why_unknown
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.evidence import Searched
from cardproof.prove.kernel.games import Reading, Repeat
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit, probe_tests
from cardproof.prove.kernel.judge import Finding
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.twins import Twins
from cardproof.prove.results import NOT_CHECKED, Exhibit, Method, Result, because
from cardproof.prove.secrets import about_secrets
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

# Claims about the game's own faults, which are looked at only where one happens.
ABOUT_FAULTS = ("never_stuck", "no_errors")
# Makes an exhibit of a game that the kernel has replayed.
Show = Callable[[tree.Assertion, Property, Reading | Repeat], Exhibit]


def property_for(gauge: int, claim: tree.Claim, setup: Setup) -> Property:
    assertion = claim.assertion
    assert assertion is not None
    expected = constants(setup).constant(assertion.expected) if assertion.expected else None
    step = assertion.step.text if assertion.step else "main"
    figure = _stated(assertion.figure, setup) if assertion.figure else None
    return Property(gauge, assertion.form, expected, step, figure)


def _stated(figure: tree.Figure, setup: Setup) -> Fraction:
    constant = constants(setup).constant
    ways, total = constant(figure.numerator), constant(figure.denominator) if figure.denominator else 1
    if total == 0 or not 0 <= ways <= total:
        raise error(
            Code.TYPE, "a chance lies between 0 and 1", figure.span, "write a fraction, like `is 1/4`"
        )
    return Fraction(ways, total)


def undecided(claim: tree.Claim, setup: Setup, method: str, deal: str | None) -> Result:
    assert claim.assertion is not None
    words = render(claim.doc.prose, setup) if claim.doc.prose else claim.assertion.span.text
    return Result(
        claim.name.text,
        setup.options,
        "unknown",
        method,
        words,
        claim.span,
        claim.expectation,
        deal=deal,
        is_aside=_is_aside(claim, setup),
    )


def _is_aside(claim: tree.Claim, setup: Setup) -> bool:
    is_varied = any(file.header.kind == "variant" for file in setup.ruleset.files)
    # Bundled games gain such claims, and that must not fail a variant that passed before.
    is_gained = claim.only_asks or (claim.assertion is not None and claim.assertion.form == "keeps_secrets")
    return is_gained and is_varied and is_bundled(claim.span.source)


def result_for(
    program: Program,
    claim: tree.Claim,
    prop: Property,
    finding: Finding,
    searched: Searched | None,
    show: Show,
    deal: str | None,
) -> Result:
    assert claim.assertion is not None
    if prop.form == "keeps_secrets":
        result = about_secrets(program, undecided(claim, program.setup, "", deal), finding, searched)
        assert result.verdict == prop.verdict(finding.seen, finding.reach)
        return replace(result, warnings=result.warnings + _no_longer_open(result))
    assert not isinstance(finding.game, Twins)
    if prop.form == "chance_ends":
        blank = undecided(claim, program.setup, "", deal)
        result = about_ending(program, blank, prop, finding, searched, partial(show, claim.assertion, prop))
        return replace(result, warnings=_no_longer_open(result))
    if finding.fraction is not None and (counted_by := finding.fraction_method):
        result = undecided(claim, program.setup, counted_by.value, deal)
        verdict = prop.verdict_on(finding.fraction)
        result = replace(result, verdict=verdict, fraction=finding.fraction, methods=(counted_by,))
        if verdict == "refuted":
            result = because(result, f"The claim says {prop.figure}.")
        return replace(result, warnings=_no_longer_open(result))
    verdict = prop.verdict(finding.seen, finding.reach)
    shows_game = finding.game is not None and (prop.is_extreme or finding.seen >= int(prop.upward))
    named = {lemma.method: _name_of(lemma) for lemma in finding.lemmas[-1:]}
    if _is_by_construction(program, claim.assertion, finding):
        named = {Method.BY_CONSTRUCTION: Method.BY_CONSTRUCTION.value}
    if finding.is_exhaustive and (prop.is_extreme or not shows_game):
        named = {Method.EXHAUSTIVE: Method.EXHAUSTIVE.value}
    if shows_game and finding.game_method:
        named[finding.game_method] = finding.game_method.value
    method = " + ".join(named.values()) or (NOT_CHECKED if searched is None else "none")
    result = replace(undecided(claim, program.setup, method, deal), verdict=verdict, methods=tuple(named))
    if finding.game and shows_game:
        result = replace(
            result,
            exhibit=show(
                claim.assertion, prop, to_tell(program, prop, finding.seen == finding.reach, finding.game)
            ),
        )
    if prop.is_extreme:
        seen, reach = (
            prop.sign * int(x) if abs(x) < INFINITY else None for x in (finding.seen, finding.reach)
        )
        low, high = (seen, reach) if prop.upward else (reach, seen)
        result = replace(result, low=low, high=high, value=seen if seen == reach else None)
    warnings = _vacuity(prop, finding, result) + _no_longer_open(result)
    if searched and lacks_only_a_game(prop, finding):
        # What failed was the proof of a tighter bound, which nobody has claimed.
        searched = replace(searched, obstacle=None)
    lack = lack_of(program, searched) if searched and verdict == "unknown" else None
    reason = _reason(program, prop, finding, result, searched)
    note = only_by_luck(prop.step, finding.in_practice) if finding.in_practice else ""
    return because(replace(result, warnings=warnings, lack=lack, note=note), *reason)


def _name_of(lemma: Lemma) -> str:
    return f"{lemma.method}, card model" if lemma.detail >= Detail.FACES else lemma.method.value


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
            return node.text in ("times", "old", "winners", "seen")
        return not (meaning in bound_here or isinstance(meaning, tree.Zone | tree.Kind | tree.Member))

    return not any(map(reads_the_rules, nodes))


def _no_longer_open(result: Result) -> tuple[str, ...]:
    if result.expected != "open" or result.verdict == "unknown" or result.deal is not None:
        return ()
    wanted = "claim" if result.verdict == "proved" else "false claim"
    return (f"This is no longer open: write `{wanted}` in place of `open claim`.",)


def lacks_only_a_game(prop: Property, finding: Finding) -> bool:
    return prop.expected is not None and finding.seen < finding.reach == prop.sign * prop.expected


def _reason(
    program: Program, prop: Property, finding: Finding, result: Result, searched: Searched | None
) -> list[str]:
    side = "above" if prop.upward else "below"
    if prop.form != "ends" and finding.reach == -INFINITY and result.verdict != "proved":
        return ["No game gets to a moment where this is looked at."]
    if result.verdict == "unknown" and searched and lacks_only_a_game(prop, finding):
        return [
            *why_unfinished(searched),
            f"It is proved never to go {side} {prop.expected}, but no game was found that gets there.",
            "If you know one, save it and name it as the claim's `witness`.",
        ]
    if result.verdict == "unknown":
        return why_unknown(program, prop, searched) if searched else ["It has not been looked into."]
    if result.verdict == "refuted" and prop.form == "possible":
        return ["It is proved that this never happens."]
    if (
        result.verdict == "refuted"
        and prop.expected is not None
        and finding.reach < prop.sign * prop.expected
    ):
        if result.value is not None:
            return [f"It is {result.value}, not {prop.expected}."]
        return [f"It is proved never to go {side} {prop.sign * int(finding.reach)}."]
    return []


def _vacuity(prop: Property, finding: Finding, result: Result) -> tuple[str, ...]:
    by_proof = {"holds": "proved", "has_outcome": "proved", "possible": "refuted"}
    if result.verdict != by_proof.get(prop.form) or finding.game:
        return ()
    if finding.reach == -INFINITY:
        return ("This says nothing: it is proved that no game gets to where it is looked at.",)
    return ("This may say nothing: no game was seen to get to where it is looked at.",)
