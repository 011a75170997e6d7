"""A whole rulebook: the rules, and what playing and proving them has shown."""

from cardproof.check.ruleset import Ruleset
from cardproof.engine.examples import play_example
from cardproof.prove.verify import verify
from cardproof.publish.content import examples, flows, how_it_plays
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.guarantees import guarantee, withdrawn
from cardproof.publish.content.remembered import remembered
from cardproof.publish.content.rulebook import Example, Flow, Omission, Rule, Rulebook, Statistics
from cardproof.syntax.diagnostics import CardproofError


def assemble(ruleset: Ruleset, jobs: int, search: bool) -> Rulebook:
    """Without `search`, a claim that has none is "not checked"."""
    composer = Composer(ruleset)
    rules = composer.rules
    results = verify(ruleset, search=search, certificates=True, jobs=jobs).results
    movements, drawn, statistics = remembered(ruleset, lambda: _play(composer))
    return Rulebook(
        rules=rules,
        flows=movements,
        examples=tuple(found for found in drawn if isinstance(found, Example)),
        guarantees=tuple(guarantee(rule, results, ruleset, composer.base) for rule in rules.claims),
        withdrawn=withdrawn(rules, composer.base),
        statistics=statistics,
        omissions=(*rules.omissions, *(found for found in drawn if isinstance(found, Omission))),
    )


def _play(composer: Composer) -> tuple[tuple[Flow, ...], list[Example | Omission], Statistics | None]:
    drawn = [_example(rule, composer.ruleset) for rule in composer.rules.examples]
    return flows.flows(composer.outline), drawn, how_it_plays.statistics(composer.setups[0])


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
