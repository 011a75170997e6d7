"""What the verifier has found, claim by claim."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cardproof.check.ruleset import Ruleset
from cardproof.engine.saved import saved_text
from cardproof.ir.configure import applies, changed_options, configure
from cardproof.ir.setup import Setup
from cardproof.prove.odds_wording import odds_for_a_page
from cardproof.prove.results import NOT_CHECKED, Result
from cardproof.publish.content import stories, wording
from cardproof.publish.content.certified import Certified
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.rulebook import Finding, Guarantee, Rule, Rules
from cardproof.publish.content.tables import ALWAYS, Tables, either
from cardproof.syntax import tree
from cardproof.wording.lexicon import Lexicon

# From worst to best: a claim has the worst verdict of any of its tables.
VERDICTS = ("refuted", "unknown", NOT_CHECKED, "proved")


def guarantee(rule: Rule, results: Sequence[Certified], composer: Composer) -> Guarantee:
    ruleset, base, tables = composer.ruleset, composer.base, composer.tables
    claim = ruleset.claims[rule.name]
    own = [result for result in results if result.claim == rule.name]
    findings = tuple(_finding(result, ruleset, tables) for result in own)
    verdict = min((finding.verdict for finding in findings), key=VERDICTS.index, default=NOT_CHECKED)
    notes = [note for result in own for note in (*result.warnings, result.note) if note]
    if beyond := [r for r in own if not applies(claim, configure(ruleset, options=r.options))]:
        sizes = wording.players(int(result.options["players"]) for result in beyond)
        notes.append(f"The rules make no claim for {sizes}. The same formal statement was checked there.")
        rule = replace(rule, when=either([rule.when, *(finding.when for finding in findings)]))
    # The shortest of the games that show the verdict.
    shown = [(result.exhibit, result) for result in own if result.exhibit and result.verdict == verdict]
    story, told_at = None, ALWAYS
    if shown:
        exhibit, result = min(shown, key=lambda pair: pair[0].events)
        setup = configure(ruleset, options=result.options)
        when = ", where ".join(filter(None, [wording.players([setup.players]), _setting(setup)]))
        story, told_at = stories.story(setup, exhibit, when), tables.at(setup)
    if leaky := next((result for result in own if result.leak), None):
        told_at = tables.at(configure(ruleset, options=leaky.options))
    return Guarantee(
        rule=rule,
        expected=claim.expectation,
        verdict=verdict,
        findings=findings,
        notes=tuple(filter(None, dict.fromkeys(map(wording.for_a_reader, notes)))),
        story=story,
        told_at=told_at,
        leak=leaky.leak if leaky else None,
        standing=_standing(claim, base.claims.get(rule.name) if base else None, verdict, bool(rule.formerly)),
        is_chance=claim.assertion is not None and claim.assertion.form in ("chance", "chance_ends"),
    )


def withdrawn(rules: Rules, base: Ruleset | None) -> tuple[Rule, ...]:
    dropped = (rule for rule in rules.changes if rule.kind == "claim" and rule.change == "dropped")
    return tuple(rule for rule in dropped if base and _is_a_promise(base.claims[rule.name]))


def _is_a_promise(claim: tree.Claim) -> bool:
    """Odds with no stated figure are only a question, which a variant may well answer otherwise."""
    return claim.expectation == "true" and not claim.only_asks


def _finding(result: Certified, ruleset: Ruleset, tables: Tables) -> Finding:
    setup, saved = configure(ruleset, options=result.options), None
    if result.exhibit:
        # With its rules named from their own folder, the file gives away no path of this machine.
        folder = Path(ruleset.roots[-1].source.name).parent
        saved = saved_text(setup, result.exhibit.record, folder, claim=result.claim)
    is_checked = result.method != NOT_CHECKED
    return Finding(
        players=setup.players,
        setting=_setting(setup),
        when=tables.at(setup),
        verdict=result.verdict if is_checked else NOT_CHECKED,
        value=_value(result) if is_checked else "",
        reason=wording.for_a_reader(result.reason) if is_checked else "",
        certificate=result.packed,
        saved_game=saved,
        odds="" if result.fraction is None else odds_for_a_page(result.fraction),
    )


def _value(result: Result) -> str:
    if result.value is not None:
        return str(result.value)
    bounds = {"at least": result.low, "at most": result.high}
    return " and ".join(f"{words} {bound}" for words, bound in bounds.items() if bound is not None)


def _setting(setup: Setup) -> str:
    names = (option.partition("=")[0] for option in changed_options(setup))
    return " and ".join(Lexicon(setup.ruleset).setting(name, setup.options[name]) for name in names)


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
