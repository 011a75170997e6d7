"""Turns a model that stood in the way of an exact proof into a record for the ruleset's author.

Unlike the abstract model's examples, it can say which cards lie where.
"""

from collections.abc import Callable, Sequence

from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions
from cardproof.prove.kernel.exact.positions import Position
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Obstacle
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.assignments import Assignment
from cardproof.prove.search.obstacles import note, worth_telling
from cardproof.prove.search.random_play import Step

# A reader can take in a hand of cards, but not half the pack; and a few zones.
_MOST_CARDS, _MOST_ZONES = 13, 4


def note_model(
    context: Context,
    prop: Property,
    model: Assignment,
    lacking: list[Expr],
    steps: Callable[[int], list[Step]],
) -> None:
    """`lacking` would have ruled the model out, and `steps` has the samples at a node."""
    source, broken = model.step.source, [f for f in model.failures if f.assertion]
    if source == START or not broken:
        return
    failure, loop = broken[0], source if isinstance(context.program.nodes[source], ir.Head) else None
    assert failure.assertion is not None
    missing = worth_telling(context, failure.at, lacking, steps(source)) if lacking else []
    obstacle = Obstacle(failure.at, loop)
    folds = (e for e in subexpressions([failure.assertion]) if e.op in FOLDS and not e.free)
    # Where the claim's terms have words, those say more than a list of cards.
    needs_cards = not prop.is_extreme and not all(map(context.wording.has_words, folds))
    if needs_cards and loop is not None and len(model.step.runs) == 1:
        ends = model.step.before.state, failure.position
        before, after = (_cards(context, model, end, failure.assertion) for end in ends)
        outcome = tuple(fact for fact in after if fact not in before)
        obstacle = Obstacle(failure.at, loop, before, outcome) if outcome else obstacle
    if missing or obstacle.outcome:
        note(context, prop, obstacle, missing)


def _cards(context: Context, model: Assignment, position: Position, claim: Expr) -> tuple[str, ...]:
    """What lies in the zones that the claim looks into; of many cards, those that it singles out."""
    parts, pack = subexpressions([claim]), range(context.program.cards)
    sources = (e.args[0] for e in parts if e.op in FOLDS and e.args[0].is_zone)
    zones = sorted({zone for source in sources for zone in source.values})
    named, facts = _singled_out(parts, len(pack)), []
    for zone in zones if len(zones) <= _MOST_ZONES else ():
        column = position.layout.column(zone)
        cards = [card for card in pack if model[column[card]]]
        if len(cards) <= _MOST_CARDS and all(map(model.bears_on, column)):
            facts.append(context.wording.holding(zone, cards))
        elif 0 < len(named) <= _MOST_CARDS and all(model.bears_on(column[card]) for card in named):
            facts.append(context.wording.holding(zone, cards, named))
    return tuple(filter(None, facts))


def _singled_out(parts: Sequence[Expr], cards: int) -> list[int]:
    tests = (e.data for e in parts if e.op is Op.TABLE and e.is_truth and len(e.data) == cards)
    rare = ([card for card in range(cards) if test[card] == (2 * sum(test) <= cards)] for test in tests)
    return sorted({card for found in rare for card in found})
