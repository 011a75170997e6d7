"""Lowering keeps the IR's promises on every ruleset, and the check finds each one that is broken."""

import random
from dataclasses import replace

import pytest

from cardproof.check.loader import load
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.configure import applies, configure, example_settings, table_sizes
from cardproof.ir.expr import INFINITY, Op, intern
from cardproof.ir.lower import lower
from cardproof.ir.lower.examples import lower_example
from cardproof.ir.printer import show_program
from cardproof.ir.wellformed import violations
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG
from support.random_rules import random_rules
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS, setups, shipped


def watched(setup):
    return lower(setup, [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)], True)


@pytest.mark.parametrize("name", GAMES + VARIANTS)
def test_bundled_games_and_their_examples(name):
    ruleset, tables = shipped(name), setups(name)
    assert {setup.players for setup in tables} == set(table_sizes(ruleset))
    for setup in tables if LONG else [tables[0], tables[-1]]:
        assert violations(watched(setup)) == []
    assert violations(lower(tables[0])) == []
    for example in [*ruleset.examples.values()][: None if LONG else 3]:
        setup = configure(ruleset, options=example_settings(ruleset, example))
        assert violations(lower_example(setup, example).program) == []


def test_generated_rulesets_are_well_formed_and_can_be_printed(tmp_path):
    seeds, checked = range(1000 if LONG else 15), 0
    for seed in seeds:
        try:
            program = watched(configure(load(write_rules(tmp_path, random_rules(random.Random(seed))))))
        except CardproofError as problem:
            assert problem.diagnostics[0].code in (Code.MISPLACED, Code.RULE_FAILED)
        else:
            assert violations(program) == [], seed
            assert len(list(show_program(program))) > len(program.nodes)
            checked += 1
    assert checked > len(seeds) / 2


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    rules = "var n: number = 0\nvar lead: player = 0\nstep rest:\n    n = 1\nmain:\n    rest\n"
    return lower(configure(load(write_rules(tmp_path_factory.mktemp("tiny"), rules))))


STOCK, HAND, TABLE, NOWHERE = map(b.const, (0, 1, 3, 4))
N_SLOT, LEAD_SLOT, GHOST_SLOT = map(b.const, (0, 1, 2))
N = b.load(N_SLOT, -INFINITY, INFINITY)
LEAD, GHOST = b.load(LEAD_SLOT, 0, 1), b.load(GHOST_SLOT, 0, INFINITY)
CARD = b.bound(-1, 0, 7)
IN_HAND, RANGE = ir.Binder(CARD, HAND), b.number_range(b.ZERO, b.ONE)
END = ir.End(None, (b.FALSE, b.FALSE))
MUST, IF_ABLE = ir.Demand("rule", b.TRUE, False), ir.Demand("rule", b.TRUE, True)


def assign(slot, value):
    return ir.Assign(None, 1, ((slot, value),))


def reading(value):
    return [assign(N_SLOT, value), END]


def offering(**fields):
    offer = replace(ir.Offer("rest", (IN_HAND,), b.TRUE, (), (), (), 1), **fields)
    return [ir.Choose(None, b.ZERO, (offer,), 1), END]


BROKEN_NODES = [
    ("there are no nodes", []),
    ("a successor is no node", [ir.Mark(None, 2, "rest", True), END]),
    ("a node that is no head", [ir.Branch(None, LEAD, 0, 1), END]),
    ("nothing goes back", [ir.Head(None, 1, ()), END]),
    ("cannot be reached", [END, END]),
    ("outside its binder", reading(CARD)),
    ("outside its binder", [ir.MoveAll(None, 1, ir.Cards(IN_HAND, b.TRUE), b.clamp(CARD, 0, 1), False), END]),
    ("outside its binder", offering(binders=(ir.Binder(CARD, b.clamp(CARD, 0, 1)),))),
    ("outside its binder", offering(binders=(), advice=(ir.Demand("rule", b.equal(CARD, N), True),))),
    ("only in a model", reading(b.add(N, b.unknown("x", 0, 5)))),
    ("a range is used as a value", reading(RANGE)),
    ("a range is used as a value", reading(b.add(N, RANGE))),
    ("can take no value", reading(intern(Op.MUL, (N, N), None, 1, 0))),
    ("a condition can", [ir.Branch(None, N, 1, 1), END]),
    ("a condition can", reading(b.not_(N))),
    ("a condition can", reading(b.ite(N, N, b.ZERO))),
    ("a condition can", reading(b.best(HAND, CARD, CARD, [], 8))),
    ("a condition can", [ir.End(None, (N, b.FALSE))]),
    ("a condition can", [ir.Deal(None, 1, STOCK, b.ONE, ((N, HAND),)), END]),
    ("a condition can", offering(condition=N)),
    ("does not fit its index", reading(intern(Op.TABLE, (LEAD,), (1, 2, 3), 1, 3))),
    ("an entry outside", reading(intern(Op.TABLE, (LEAD,), (1, 9), 1, 3))),
    ("a slot can be from", [assign(b.const(99), N), END]),
    ("a slot can be from", reading(b.load(b.const(99), 0, 1))),
    ("several families", [assign(LEAD, b.ZERO), END]),
    ("narrower bounds", reading(b.load(N_SLOT, 0, 1))),
    ("an assigned value", [assign(LEAD_SLOT, b.const(2)), END]),
    ("an assigned value", offering(arguments=(ir.Argument(CARD, None, 1, True),))),
    ("not kept in a local", offering(arguments=(ir.Argument(CARD, None, 0, True),))),
    ("a zone can", [ir.MoveCard(None, 1, b.ZERO, NOWHERE, False), END]),
    ("a zone can", reading(b.size(NOWHERE, 8))),
    ("a zone can", reading(b.total(NOWHERE, CARD, CARD, 8))),
    ("a card can", [ir.MoveCard(None, 1, b.const(8), TABLE, False), END]),
    ("a card can", reading(b.position(N, 8))),
    ("every value of its source", offering(binders=(ir.Binder(b.bound(-1, 0, 3), HAND),))),
    ("from a range", [ir.Show(None, 1, ir.Cards(ir.Binder(CARD, RANGE), b.TRUE), b.NOTHING), END]),
    ("used as a pile", [ir.Shuffle(None, 1, HAND), END]),
    ("used as a pile", [ir.Deal(None, 1, HAND, b.ONE, ((b.TRUE, TABLE),)), END]),
    ("used as a pile", reading(b.card_at(HAND, b.ZERO, 8))),
    ("onto itself", [ir.Deal(None, 1, STOCK, b.ONE, ((b.TRUE, STOCK),)), END]),
    ("a viewer can", [ir.Show(None, 1, ir.Cards(IN_HAND, b.TRUE), b.const(2)), END]),
    ("a player can", [ir.Choose(None, b.NOTHING, (), 1), END]),
    ("of each seat", [ir.End(None, (b.TRUE,))]),
    ("no step nap", [ir.Mark(None, 1, "nap", True), END]),
    ("no gauge", [ir.Probe(None, 1, 0, b.TRUE, b.TRUE), END]),
    ("before a must", offering(duties=(IF_ABLE, MUST))),
    ("a ghost affects play", reading(GHOST)),
    ("a ghost affects play", [ir.Branch(None, b.less(GHOST, N), 1, 2), END, END]),
    ("a ghost affects play", offering(advice=(ir.Demand("rule", b.less(GHOST, N), True),))),
]


@pytest.mark.parametrize(("words", "nodes"), BROKEN_NODES)
def test_a_broken_node_is_found(tiny, words, nodes):
    assert words in "\n".join(violations(replace(tiny, nodes=tuple(nodes))))


def test_what_the_broken_nodes_are_made_from_is_sound(tiny):
    tally = [ir.Branch(None, b.less(GHOST, N), 1, 2), replace(assign(GHOST_SLOT, b.ONE), next=2), END]
    for nodes in (reading(LEAD), offering(duties=(MUST, IF_ABLE)), tally):
        assert violations(replace(tiny, nodes=tuple(nodes))) == []


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("starts in no zone", {"start_zone": 4}),
        ("no ghost", {"counters": {"rest": 0}}),
        ("one score for each", {"scores": (N,)}),
        ("outside its binder", {"scores": (N, CARD)}),
    ],
)
def test_a_broken_program_is_found(tiny, words, fields):
    (found,) = violations(replace(tiny, **fields))
    assert words in found


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("outside its bounds", {"low": 1}),
        ("is no seat", {"owner": 2}),
        ("private to nobody", {"sight": "private"}),
        ("is no card", {"card": 8}),
    ],
)
def test_a_broken_slot_is_found(tiny, words, fields):
    first, *rest = tiny.slots
    (found,) = violations(replace(tiny, slots=(replace(first, **fields), *rest)))
    assert words in found
