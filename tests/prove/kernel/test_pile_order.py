"""Invariants on every two cards: what they prove, and that none which passes is broken in a real game."""

import random
from dataclasses import replace
from itertools import permutations

import pytest

from cardproof.engine.game import Game
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Limit, Ranking
from cardproof.prove.kernel.pairs.lemmas import two_cards
from cardproof.prove.kernel.paths import START
from cardproof.prove.results import Method
from cardproof.prove.search import pile_order
from cardproof.prove.search.context import Context
from support.command import LONG
from support.deciding import judge_of, program_with, tiny_results
from support.other_solver import answers_of_cvc5

BY_ORDER = frozenset({Method.RANDOM_PLAY, Method.PILE_ORDER})
BUILDING = """
zone row[1 to 2]: pile, public
action lay(p, card in hand[p], n in 1 to 2 where count(row[n]) == 0 or card.order < (top of row[n]).order):
    move card to row[n]
action shift(p, k in 1 to count(row[1]) where count(row[2]) == 0):
    move top k of row[1] to row[2]
main:
    move all of stock to hand[0]
    repeat 9:
        0 may lay or shift
    win 0
"""
IN_ORDER = "all(row[2][k - 1].order < row[2][k].order for k in 1 to count(row[2]) - 1)"
ONE_OF_EACH = "all(c == d or c.order != d.order for c in row[1] for d in row[1])"


@pytest.mark.parametrize("claim", [IN_ORDER, ONE_OF_EACH, "max count(row[2])"])
def test_what_follows_from_the_order_of_a_pile(tmp_path, claim):
    (result,) = tiny_results(tmp_path, BUILDING, claim, methods=BY_ORDER, certificates=True, effort=0.2)
    assert result.verdict == "proved"
    assert set(answers_of_cvc5(result.certificate)) == {"unsat"}


@pytest.fixture(scope="module")
def proof(tmp_path_factory):
    program = program_with(tmp_path_factory.mktemp("rules"), BUILDING, IN_ORDER)
    context = Context(Model(program), [])
    context.samples.extend_to(500)
    lemma = pile_order.prove_order(context, Limit(0, 1, None))
    assert judge_of(program, Evidence([lemma])).lemmas
    return program, lemma


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("card.order <", "card.order <="),
        ("move card to", "move card under"),
        ("where count(row[2]) == 0", ""),
        ("of row[1] to row[2]", "of row[1] to row[2]\n    shuffle row[2]"),
        ("move top k of row[1]", "move all of (c for c in deck where c in row[1] or c == JS)"),
        ("move all of stock to hand[0]", "deal 2 from stock to row[2]"),
    ],
)
def test_a_proof_does_not_pass_for_faulty_rules(tmp_path, proof, sound, faulty):
    _, lemma = proof
    mutant = program_with(tmp_path, BUILDING.replace(sound, faulty), IN_ORDER)
    (conditions,) = lemma.pairs.values()
    moved = replace(lemma, pairs=dict.fromkeys(graph.heads(mutant), conditions))
    assert not judge_of(mutant, Evidence([moved])).lemmas


def test_a_lemma_on_pairs_says_nothing_else(proof):
    program, lemma = proof
    (head,) = graph.heads(program)
    forgeries = [
        replace(lemma, invariant={head: (b.FALSE,)}),
        replace(lemma, goals=(Ranking("main", {}),)),
        replace(lemma, goals=(Limit(0, 1, None, anywhere=True),)),
        replace(lemma, pairs={head: (b.FALSE,)}),
        replace(lemma, pairs={}),
        replace(lemma, pairs={START: (b.FALSE,), head: (b.FALSE,)}),
    ]
    assert not any(judge_of(program, Evidence([forgery])).lemmas for forgery in forgeries)


def test_a_set_has_no_top_card(proof):
    program, lemma = proof
    (head,), names = graph.heads(program), [zone.name for zone in program.zones]

    def passes(name):
        zone = b.const(names.index(name))
        has_top = b.at_most(b.ZERO, b.card_at(zone, b.ZERO, program.cards))
        goal = Assertion(head, b.or_(b.at_most(b.size(zone, program.cards), b.ZERO), has_top))
        return bool(judge_of(program, Evidence([replace(lemma, pairs={}, goals=(goal,))])).lemmas)

    assert passes("row[1]") and not passes("hand[0]")


def some_action(chance, name):
    one, other = chance.sample(["row[1]", "row[2]"], 2)
    way, sign = chance.choice(["to", "to", "under"]), chance.choice(["<", "<", "<=", ">"])
    end = chance.choice([f"(top of {one})", f"(top of {one})", f"{one}[count({one}) - 1]"])
    fits = f"count({one}) == 0 or card.order {sign} {end}.order"
    side = chance.choice(["", " face up", " face down"])
    parameter, body = chance.choice(
        [
            (f"card in hand[p] where {fits}", f"move card {way} {one}{side}"),
            (f"card in hand[p] where {fits}", f"move card {way} {one}{side}"),
            (f"card in {other} where {fits}", f"move card {way} {one}"),
            (
                f"card in {other} where {fits}",
                f"move all of (c for c in {other} where c.order <= card.order) {way} {one}",
            ),
            (f"k in 0 to count({other}) where count({one}) == 0", f"move top k of {other} {way} {one}"),
            (f"k in 0 to count({other}) where count({one}) == 0", f"deal k from {other} to {one}"),
            (f"k in 0 to count({one})", f"move top k of {one} {way} {one}"),
            (f"k in 0 to count({one})", f"deal k from {one} to hand[p]"),
            (f"card in {one}", "move card to hand[p]"),
            (f"card in {one} where card == top of {one}", f"turn card face {chance.choice(['up', 'down'])}"),
            ("k in 1 to 1", f"shuffle {chance.choice([one, 'stock'])}"),
        ]
    )
    return f"action {name}(p, {parameter}):\n    {body}\n"


def test_what_passes_holds_in_real_games(tmp_path, monkeypatch):
    # With no samples to warn it, the search keeps whatever the kernel's model lets it keep.
    monkeypatch.setattr(pile_order, "_positions", lambda context, head: [])
    passed = 0
    for seed in range(400 if LONG else 3):
        chance = random.Random(seed)
        rules = "zone row[1 to 2]: pile, public\n" + "".join(some_action(chance, name) for name in "abc")
        rules += "main:\n    shuffle stock\n    deal 6 from stock to hand[0]\n"
        rules += "    repeat 20:\n        0 may a or b or c\n    win 0\n"
        program = program_with(tmp_path, rules, "count(row[1]) < 7")
        context = Context(Model(program), [])
        heads = graph.heads(program)
        pairs = {head: tuple(pile_order._candidates(context, Limit(0, 1, None), head)) for head in heads}
        pile_order._keep_inductive(context, pairs)
        # Nothing happens between the head of the loop and the choice.
        kept, (upper, lower) = b.and_(*pairs[heads[0]]), two_cards(program)
        cards = map(b.const, range(program.cards))
        instances = [b.substitute(kept, {upper: c, lower: d}) for c, d in permutations(cards, 2)]
        passed += len(pairs[heads[0]])
        for game in (Game(program, number, record_events=False) for number in range(10)):
            while game.status == "playing":
                assert all(game.machine.evaluate(*instances)), rules
                game.play_bot("uniform")
    assert passed
