"""What the verifier has found, claim by claim."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from cardproof.check.ruleset import Ruleset
from cardproof.engine.saved import saved_text
from cardproof.ir.configure import changed_options, configure
from cardproof.prove.odds_wording import odds_for_a_page
from cardproof.prove.results import NOT_CHECKED, Result
from cardproof.publish.content import stories, wording
from cardproof.publish.content.certified import Certified
from cardproof.publish.content.rulebook import Finding, Guarantee, Rule, Rules, Story
from cardproof.syntax import tree

# From worst to best: a claim has the worst verdict of any of its tables.
VERDICTS = ("refuted", "unknown", NOT_CHECKED, "proved")


def guarantee(rule: Rule, results: Sequence[Certified], ruleset: Ruleset, base: Ruleset | None) -> Guarantee:
    claim = ruleset.claims[rule.name]
    own = [result for result in results if result.claim == rule.name]
    findings = tuple(_finding(result, ruleset) for result in own)
    verdict = min((finding.verdict for finding in findings), key=VERDICTS.index, default=NOT_CHECKED)
    return Guarantee(
        rule=rule,
        expected=claim.expectation,
        verdict=verdict,
        findings=findings,
        notes=tuple(dict.fromkeys(warning for result in own for warning in result.warnings)),
        story=_story([result for result in own if result.verdict == verdict], ruleset),
        standing=_standing(claim, base.claims.get(rule.name) if base else None, verdict, bool(rule.formerly)),
        is_chance=claim.assertion is not None and claim.assertion.form == "chance",
    )


def withdrawn(rules: Rules, base: Ruleset | None) -> tuple[Rule, ...]:
    dropped = (rule for rule in rules.changes if rule.kind == "claim")
    return tuple(rule for rule in dropped if base and _is_a_promise(base.claims[rule.name]))


def _is_a_promise(claim: tree.Claim) -> bool:
    """Odds with no stated figure are only a question, which a variant may well answer otherwise."""
    return claim.expectation == "true" and not claim.only_asks


def _finding(result: Certified, ruleset: Ruleset) -> Finding:
    setup, saved = configure(ruleset, options=result.options), None
    if result.exhibit:
        # With its rules named from their own folder, the file gives away no path of this machine.
        folder = Path(ruleset.roots[-1].source.name).parent
        saved = saved_text(setup, result.exhibit.record, folder, claim=result.claim)
    is_checked = result.method != NOT_CHECKED
    return Finding(
        players=setup.players,
        setting=", ".join(changed_options(setup, " = ")),
        verdict=result.verdict if is_checked else NOT_CHECKED,
        value=_value(result) if is_checked else "",
        reason=result.reason if is_checked else "",
        certificate=result.packed,
        saved_game=saved,
        odds="" if result.fraction is None else odds_for_a_page(result.fraction),
    )


def _value(result: Result) -> str:
    if result.value is not None:
        return str(result.value)
    bounds = {"at least": result.low, "at most": result.high}
    return " and ".join(f"{words} {bound}" for words, bound in bounds.items() if bound is not None)


def _story(results: Sequence[Result], ruleset: Ruleset) -> Story | None:
    """The shortest of the games that show the verdict."""
    shown = [(result.exhibit, result) for result in results if result.exhibit]
    if not shown:
        return None
    exhibit, result = min(shown, key=lambda pair: pair[0].events)
    setup = configure(ruleset, options=result.options)
    when = ", ".join([wording.players([setup.players]), *changed_options(setup, " = ")])
    return stories.story(setup, exhibit, when)


def _standing(
    claim: tree.Claim, original: tree.Claim | None, verdict: str, reads_otherwise: bool
) -> Literal["", "holds", "broken", "restated", "undecided"]:
    if original is None or not _is_a_promise(original):
        return ""
    if _text(claim.assertion) != _text(original.assertion):
        return "restated"
    has_same_scope = _text(claim.when) == _text(original.when)
    if verdict == "refuted" and (has_same_scope or original.when is None):
        return "broken"
    # The same formula says something else once a number that it quotes has changed.
    if reads_otherwise or not has_same_scope:
        return "restated"
    return "holds" if verdict == "proved" else "undecided"


def _text(node: tree.Node | None) -> str:
    """The standard claim that every game ends has no text of its own."""
    if isinstance(node, tree.Assertion) and node.form == "ends" and node.step is None:
        return "ends"
    return " ".join(node.span.text.split()) if node else ""
