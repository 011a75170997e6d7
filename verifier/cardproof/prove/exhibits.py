"""Says what a replayed game shows; and for a counterexample, how that came about."""

from contextlib import suppress
from dataclasses import replace

from cardproof.check import types
from cardproof.engine.causes.moments import Moments
from cardproof.engine.narration.story import period_in_words, tell_until
from cardproof.ir import program as ir
from cardproof.ir.lower.constants import constants
from cardproof.ir.setup import Setup
from cardproof.prove.kernel.games import Reading, Repeat, extreme_reading
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Exhibit
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording import english, nouns
from cardproof.wording.comparisons import related
from cardproof.wording.expressions import Wording
from cardproof.wording.nouns import Noun

# A longer game takes seconds to go through node by node.
_MOST_EVENTS_EXPLAINED = 100_000


def exhibit(program: ir.Program, assertion: tree.Assertion, game: Reading | Repeat) -> Exhibit:
    setup = program.setup
    if isinstance(game, Repeat):
        at, period = program.nodes[game.head].span, period_in_words(program, game.loop)
        shown = Exhibit(game.record, game.end, _endless(game), at, game.loop, game.start, period=period)
    else:
        events, at = len(game.machine.events or ()), program.nodes[game.node].span
        shown = Exhibit(game.record, events, _plainly(setup, assertion, game.value), at)
    if shown.events <= _MOST_EVENTS_EXPLAINED:
        # Rules that only just fit the limits may be too much to explain, and then keep the plain words.
        with suppress(CardproofError):
            return _explained(setup, assertion, game, shown)
    return shown


def _explained(setup: Setup, assertion: tree.Assertion, game: Reading | Repeat, shown: Exhibit) -> Exhibit:
    if isinstance(game, Repeat):
        account = Moments(setup, assertion).repeat(game.record, shown.at, game.start, game.end)
        return replace(shown, account=account)
    if not _is_a_counterexample(setup, assertion, game.value):
        return shown
    found = Moments(setup, assertion).reading(game.record, game.value)
    return replace(shown, account=found.account, closing=found.closing) if found else shown


def to_tell(program: ir.Program, prop: Property, is_exact: bool, game: Reading | Repeat) -> Reading | Repeat:
    """If the true value is unknown, a game that runs far past the stated one is told until it passes it."""
    if isinstance(game, Repeat) or is_exact or not prop.is_extreme or prop.expected is None:
        return game
    beyond = prop.expected + prop.sign
    if prop.sign * game.value <= prop.sign * beyond:
        return game
    return extreme_reading(program, game.record, prop.gauge, prop.upward, beyond, with_events=True) or game


def told(program: ir.Program, shown: Exhibit) -> Exhibit:
    story = tell_until(program, shown.record, shown.events, shown.cycle_start, most_events=shown.events)
    return replace(shown, lines=tuple(story.lines))


def _is_a_counterexample(setup: Setup, assertion: tree.Assertion, value: int) -> bool:
    if assertion.form not in ("max", "min"):
        return assertion.form != "possible"
    stated = constants(setup).constant(assertion.expected) if assertion.expected else value
    return value > stated if assertion.form == "max" else value < stated


def _endless(game: Repeat) -> str:
    needs = ["the shuffles fall the same way"] if game.needs_luck else []
    if game.needs_draws:
        needs.append("the same is taken at random")
    if game.needs_players:
        needs.append("the players repeat their moves")
    cause = f"if {' and '.join(needs)}" if needs else "with no luck or choice in it"
    return f"The position is the same as before, so this goes on for ever, {cause}."


def _settled_by_the_table(setup: Setup, assertion: tree.Assertion) -> dict[tree.Expression, Noun]:
    """At one table, `400 if players == 2 else 377` is just a number."""
    ruleset = setup.ruleset
    known: dict[tree.Expression, Noun] = {}
    for node in tree.descendants(assertion):
        if not isinstance(node, tree.Choice) or ruleset.types[node] != types.NUMBER:
            continue
        # A local name, or a call such as `old`, means nothing without the claim around it.
        parts = list(tree.descendants(node))
        meanings = (ruleset.meanings.get(part) for part in parts if isinstance(part, tree.Name))
        has_locals = any(isinstance(meaning, tree.Name) for meaning in meanings)
        if not has_locals and not any(isinstance(part, tree.Call) for part in parts):
            with suppress(CardproofError):
                known[node] = Noun(str(constants(setup).constant(node)))
    return known


def _plainly(setup: Setup, assertion: tree.Assertion, value: int) -> str:
    wording = Wording(setup.ruleset)
    scope = replace(wording.scope_of(assertion), known=_settled_by_the_table(setup, assertion))
    if assertion.value is None:
        return f"Here it is not so that {wording.assertion(assertion)}."
    if assertion.form in ("max", "min"):
        return f"Now {nouns.plain(related(wording.noun_in(assertion.value, scope), '==', Noun(str(value))))}."
    return english.sentence(f"now {wording.clause(assertion.value, scope, bool(value))}")
