"""Shows that the chance of ending is 0: players with one habit keep a step going, whatever the luck.

That is a safety property of the game in which they take only their habit's actions, wherever one is offered.
If that game never ends, and never goes round a loop outside the step, then it stays inside for ever. The
players need know nothing, since the proof covers every move that is left to them.
"""

import json
from collections.abc import Collection
from dataclasses import replace

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel import abstract_lemmas
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Stalemate, from_json
from cardproof.prove.kernel.invariants_and_rankings import Lemma, heads_inside
from cardproof.prove.kernel.properties import Property

# Of the stalled game, whose one gauge reads false where the step may come to an end.
GOES_ON = Property(0, "holds")


def by_habit(node: ir.Node, habit: Collection[str]) -> ir.Node:
    if not isinstance(node, ir.Choose) or node.is_chance:
        return node
    return replace(node, offers=tuple(offer for offer in node.offers if offer.action in habit) or node.offers)


def stalled(program: ir.Program, step: str, habit: Collection[str]) -> ir.Program:
    span, failure = program.nodes[0].span, len(program.nodes)
    outside = set(graph.heads(program)).difference(heads_inside(program, step))

    def changed(at: int, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.End | ir.Fail):
            return ir.Assign(node.span, failure, ())
        node = ir.Assign(node.span, node.next, ()) if isinstance(node, ir.Probe) else by_habit(node, habit)
        return graph.retarget(node, lambda target: failure if target <= at and target in outside else target)

    nodes = [changed(at, node) for at, node in enumerate(program.nodes)]
    nodes += [ir.Probe(span, failure + 1, GOES_ON.gauge, b.FALSE, b.TRUE), ir.Fail(span, "it ends")]
    kept = sorted(graph.reachable([0], lambda at: graph.successors(nodes[at])))
    numbers = {at: number for number, at in enumerate(kept)}
    renumbered = tuple(graph.retarget(nodes[at], numbers.__getitem__) for at in kept)
    return replace(program, nodes=renumbered, gauges=(ir.Gauge("the step goes on", span),))


def proof_of(program: ir.Program, said: Stalemate) -> tuple[ir.Program, list[Lemma]] | None:
    """The stalled game and the lemmas about it, if they pass and show that it goes on."""
    game = stalled(program, said.step, said.habit)
    try:
        lemmas = from_json(json.loads(said.proof), game).lemmas
    except Exception:  # whatever is wrong with it, it shows nothing
        return None
    model = Model(game)
    try:
        is_valid = all(
            lemma.is_abstract and abstract_lemmas.is_valid(model, lemmas[:index], lemma)
            for index, lemma in enumerate(lemmas)
        )
    except b.NumberTooLarge:
        return None
    reach, _ = GOES_ON.support(game, [goal for lemma in lemmas for goal in lemma.goals])
    return (game, lemmas) if is_valid and reach < 0 else None
