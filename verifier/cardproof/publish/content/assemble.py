"""A whole rulebook: the rules, and what playing and proving them has shown."""

from collections.abc import Sequence

from cardproof.check.ruleset import Ruleset
from cardproof.engine.examples import play_example
from cardproof.publish.content import examples, flows, how_it_plays
from cardproof.publish.content.certified import Certified
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.guarantees import guarantee, withdrawn
from cardproof.publish.content.rulebook import Example, Flow, Omission, Rule, Rulebook, Statistics
from cardproof.publish.content.story_budget import within_budget
from cardproof.syntax.diagnostics import CardproofError


def assemble(ruleset: Ruleset, results: Sequence[Certified]) -> Rulebook:
    composer = Composer(ruleset)
    rules = composer.rules
    movements, drawn, statistics = _play(composer)
    return Rulebook(
        rules=rules,
        flows=movements,
        examples=tuple(found for found in drawn if isinstance(found, Example)),
        guarantees=within_budget([guarantee(rule, results, composer) for rule in rules.claims]),
        withdrawn=withdrawn(rules, composer.base),
        statistics=statistics,
        omissions=(*rules.omissions, *(found for found in drawn if isinstance(found, Omission))),
    )


def _play(composer: Composer) -> tuple[tuple[Flow, ...], list[Example | Omission], tuple[Statistics, ...]]:
    drawn = [_example(rule, composer.ruleset) for rule in composer.rules.examples]
    usual, at = composer.setups[0], composer.tables.at
    statistics = tuple(how_it_plays.statistics(setup, at(setup), setup is usual) for setup in composer.setups)
    return flows.flows(composer.outline), drawn, statistics


def _example(rule: Rule, ruleset: Ruleset) -> Example | Omission:
    """One that the rules contradict is not printed."""
    written = ruleset.examples[rule.name]
    try:
        played = play_example(ruleset, written)
        if played.difference is None:
            return examples.example(rule, written, played)
        reason = played.difference.message
    except CardproofError as problem:
        reason = problem.diagnostics[0].title
    message = f'example "{rule.name}" is left out of the rulebook of {ruleset.title}: {reason}'
    return Omission("example", rule.name, message, written.name.span)
