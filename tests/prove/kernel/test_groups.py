"""Both models allow every real step of rules with groups of cards, and decide plain claims about them."""

import json

import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir.configure import configure
from cardproof.ir.expr import Op, subexpressions
from cardproof.ir.lower import lower
from cardproof.ir.program import Probe
from cardproof.prove.kernel import abstract_lemmas, exact_lemmas
from cardproof.prove.kernel.abstraction import groups, subsets
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence, from_json, to_json
from cardproof.prove.kernel.exact import groups as exact_groups
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import ExactModel, Window
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma, Limit
from support import exact_steps
from support.command import LONG
from support.deciding import program_with, tiny_verdicts
from support.real_steps import StepFormula, real_steps
from support.rulesets import write_rules

COMMON = """
zone aside: set, public
var n: number = 0
var mover: player = 0
def value(cs: cards) = sum(c.order for c in cs)
def alike(cs: cards) = all(x.rank == y.rank for x in cs for y in cs) or all(c.suit == hearts for c in cs)
def melds(cs: cards) = split g in 2 to 3 of cs where alike(g) by value(g) - 3
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    move top of stock to table
    repeat 3:
        turn(mover)
        mover = left(mover)
    win 0
"""

TURNS = {
    "subsets": """
step turn(p: player):
    n = count(g for g in 1 to 3 of hand[p] + table where value(g) == 5)
    n -= sum(value(g) - 4 for g in count(table) of hand[p])
    if count(hand[p]) > 1:
        n += max(value(g) for g in 2 of hand[p] + top 1 of table)
        move all of (best g in 1 to 2 of hand[p] where alike(g) by lowest value(g)) to table
    move all of (best g in 2 of hand[left(p)] + table by count(c for c in g where c.suit == spades)) to aside
    move all of aside - (c for c in aside where c.rank == ace) to hand[p]
    if count(table) == 0:
        move (best c in deck by c.order) to table
""",
    "splits": """
step turn(p: player):
    n = value(hand[p] - melds(hand[p])) + count(melds(hand[p] + table))
    n += count(g for g in melds(hand[p]) where value(g) > 4) + sum(value(g) + 1 for g in melds(hand[p]))
    n += count(g for g in 2 to 3 of hand[p] where alike(g) and value(hand[p] - g - melds(hand[p] - g)) < 2)
    move all of (c for g in melds(hand[p] + table) for c in g) to aside
    move all of (best g in melds(aside) by value(g)) to hand[left(p)]
""",
    "choices": """
action take(p, card in hand[p], cs in 1 to count(hand[p]) of table + aside where value(cs) <= card.order + 1):
    move card to aside
    move all of cs to hand[left(p)]
    n = value(cs) + count(c for c in cs where c in hand[left(p)])
action give(p, cs in 1 to count(table) + 1 of hand[p] where all(c.rank != ace for c in cs), card in cs):
    move card to table
    if card.suit == hearts:
        move all of cs to aside
    n = count(cs - table)
step turn(p: player):
    if p can take:
        p chooses take or give
    else:
        p may give
""",
    "unions": """
action take(p, card in hand[p], cs in 1 to 2 of hand[p] + table):
    move all of cs + card to aside
    n = count(aside)
step turn(p: player):
    p may take
    move all of aside + hand[left(p)] + (c for c in table where c.rank == ace) to hand[p]
    if count(stock) > 0:
        move all of hand[p] + top of stock + hand[0] to hand[left(p)]
""",
    "kept": """
step turn(p: player):
    let held = hand[p] + top 1 of table
    let pair = best g in 2 of held by value(g)
    for c in pair:
        move c to aside
    if count(stock) > 0:
        deal 1 from stock to hand[p]
    n = value(held - aside) + count(g for g in 2 of held where alike(g))
    move all of (held if n > 4 else pair) to table
    move all of held - pair to hand[left(p)]
""",
}


def program_of(folder, name):
    return lower(configure(load(write_rules(folder, COMMON + TURNS[name]))))


def abstract_answers(program, detail, games):
    formula = StepFormula(program, detail, with_sums=False)
    return {formula.allows(step) for seed in range(games) for step in real_steps(program, seed, 3)}


@pytest.mark.parametrize("detail", Detail if LONG else [Detail.SUMS], ids=lambda d: d.name)
@pytest.mark.parametrize("name", TURNS)
def test_the_abstraction_allows_real_steps(tmp_path, name, detail):
    assert abstract_answers(program_of(tmp_path, name), detail, 10 if LONG else 1) - {"unknown"} == {"sat"}


@pytest.mark.parametrize("theory", Theory if LONG else [Theory.BOOLEAN], ids=lambda theory: theory.name)
@pytest.mark.parametrize("name", TURNS)
def test_the_exact_encoding_allows_real_steps(tmp_path, name, theory):
    assert exact_steps.answers(program_of(tmp_path, name), theory, 0, 60 if LONG else 2, with_sums=LONG) == {
        "sat"
    }


# ---- Claims, true and false, put straight to the kernel

ONE_DEAL = (
    COMMON[: COMMON.index("main:")]
    + """
def left_over(cs: cards) = cs - melds(cs)
def worth(cs: cards) = sum(value(g) - 3 for g in melds(cs))
def most(cs: cards) = max(value(g) for g in 2 of cs)
action give(p, cs in 1 to count(hand[p]) of hand[p] where value(cs) <= 5):
    move all of cs to aside
action shed(p, card in hand[p] where value(left_over(hand[p] - card)) <= 6):
    move card to table
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    0 chooses give
    1 may shed
    win 0
"""
)
ABSTRACT, EXACT = "abstract", "exact"
# Each with the models that prove it. One that neither does is false.
CLAIMS = {
    "after give: value(aside) <= 5": {ABSTRACT, EXACT},
    "after give: value(aside) <= 4": set(),
    "after give(p, cs): count(cs) + count(hand[0]) == 3": {ABSTRACT, EXACT},
    "after give(p, cs): all(c in aside for c in cs)": {ABSTRACT, EXACT},
    "after give: count(hand[0]) == 2": set(),
    "before give: count(hand[0] + hand[1] + hand[0]) == 6": {ABSTRACT, EXACT},
    "before give: count(g for g in 2 to 3 of hand[0]) == 4": {EXACT},
    "before give: count(g for g in 2 to 3 of hand[0]) == 3": set(),
    "before give: any(value(g) > 0 for g in count(stock) + 2 of hand[0])": set(),
    "before give: count(g for g in 2 of hand[0] + hand[1] where value(g) == 5) in 4 to 5": {EXACT},
    "before give: count(g for g in 2 of hand[0] + hand[1] where value(g) == 5) == 4": set(),
    "before give: any(count(g) == count(hand[1]) - 1 for g in 1 to 3 of hand[0])": {ABSTRACT, EXACT},
    "before give: all(value(g) <= most(hand[0]) for g in 2 of hand[0])": {ABSTRACT, EXACT},
    "before give: all(value(g) <= most(hand[0]) for g in 2 to 3 of hand[0])": set(),
    "before give: value(left_over(hand[0])) <= value(hand[0])": {ABSTRACT, EXACT},
    "before give: all(alike(g) for g in melds(hand[0]))": {ABSTRACT},
    "before give: count(melds(hand[0])) <= 1": {ABSTRACT},
    "before give: count(melds(hand[0] + hand[1])) <= 2": set(),
    "before give: worth(hand[0]) <= worth(hand[0] + hand[1])": {ABSTRACT},
    "before give: worth(hand[0]) <= worth(hand[1])": set(),
    "before give: all(value(g) < 3 for g in 2 to 3 of left_over(hand[0]) where alike(g))": {ABSTRACT},
    "before give: not any(alike(g) for g in 2 to 3 of left_over(hand[0]))": set(),
    "before give: all(worth(hand[0] - JH) >= value(g) - 3 + worth(hand[0] - JH - g)"
    " for g in 2 to 3 of hand[0] - JH where alike(g))": {ABSTRACT},
    "before give: all(worth(hand[0]) == value(g) - 3 for g in 2 to 3 of hand[0] where alike(g))": set(),
    "after shed: value(left_over(hand[1])) <= 6": {ABSTRACT},
    "after shed: value(left_over(hand[1])) <= 5": set(),
}


@pytest.fixture(scope="module")
def one_deal(tmp_path_factory):
    """The program, and for each claim whether a game in the interpreter breaks it."""
    program = program_with(tmp_path_factory.mktemp("groups"), ONE_DEAL, *CLAIMS)
    games = [Game(program, seed, record_events=False) for seed in range(200)]
    for game in games:
        game.play_out("uniform")
    return program, [any(game.machine.lows[gauge] < 1 for game in games) for gauge in range(len(CLAIMS))]


def is_proved(program, gauge, model, detail=Detail.SUMS):
    goals = (Limit(gauge, 1, None),)
    if model == ABSTRACT:
        return abstract_lemmas.is_valid(Model(program), [], Lemma(detail, {}, goals))
    return exact_lemmas.is_valid(
        ExactModel(program), [], Lemma(detail, {}, goals, window=Window(frozenset(), named=7))
    )


@pytest.mark.parametrize("gauge", range(len(CLAIMS)), ids=CLAIMS)
def test_true_claims_are_proved_and_false_ones_are_not(one_deal, gauge):
    (program, are_broken), models = one_deal, [*CLAIMS.values()][gauge]
    assert are_broken[gauge] == (not models)
    for model in models or (ABSTRACT, EXACT):
        assert is_proved(program, gauge, model) == bool(models), model
    for detail in Detail if LONG and not models else ():
        assert not is_proved(program, gauge, ABSTRACT, detail)


def _lose_a_subset(sound):
    return lambda *arguments: sound(*arguments)[:-1]


@pytest.mark.parametrize(
    ("owner", "name", "fault", "model", "claim"),
    [
        (groups.Group, "is_same_as", lambda _: lambda *_: b.TRUE, ABSTRACT, "<= worth(hand[1])"),
        (subsets.GroupFold, "fits", lambda _: lambda *_: b.TRUE, ABSTRACT, "count(stock) + 2"),
        (exact_groups, "subsets", _lose_a_subset, EXACT, "of hand[0]) == 3"),
    ],
    ids=["groups taken for the same", "a subset of any size", "a subset left out"],
)
def test_a_planted_fault_proves_a_false_claim(one_deal, monkeypatch, owner, name, fault, model, claim):
    program, are_broken = one_deal
    (gauge,) = [gauge for gauge, text in enumerate(CLAIMS) if claim in text]
    monkeypatch.setattr(owner, name, fault(getattr(owner, name)))
    assert are_broken[gauge] and is_proved(program, gauge, model)


# ---- Groups in evidence


def as_read(program, condition):
    stored = json.dumps(to_json(Evidence([Lemma(Detail.SUMS, {}, (Assertion(0, condition),))])))
    return from_json(json.loads(stored), program).lemmas[0].goals[0].condition


def test_evidence_can_speak_of_subsets_and_splits(one_deal):
    program, _ = one_deal
    read = subexpressions(e for node in program.nodes for e in graph.expressions(node))
    tests = [e for e in read if e.is_truth and not e.free and e.height]
    plain = [test for test in tests if all(e.op is not Op.STORED for e in subexpressions([test]))]
    assert len(plain) > 10
    assert [as_read(program, test) for test in plain] == plain


def test_evidence_makes_no_promise_of_a_stored_groups_size(one_deal):
    program, _ = one_deal
    read = subexpressions(e for node in program.nodes for e in graph.expressions(node))
    words = next(e.args for e in read if e.op is Op.STORED)
    promised, plain = (b.has(b.stored(words, program.cards, sizes), b.ZERO) for sizes in [(1, 1), (0, 8)])
    assert as_read(program, promised) is plain


KEPT_OVER_A_LOOP = """
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    let held = hand[0]
    while count(stock) > 0:
        move top of stock to hand[0]
    move all of held to table
    win 0
"""


def test_a_stored_group_is_followed_round_a_loop(tmp_path):
    claims = [
        f"at end: count({zone}) == {size}" for zone, size in [("table", 2), ("hand[0]", 4), ("table", 6)]
    ]
    assert tiny_verdicts(tmp_path, KEPT_OVER_A_LOOP, *claims) == ["proved", "proved", "refuted"]


TAKEN_WITH_A_CARD = """
zone won: set, public
action take(p, card in hand[p], cs in 1 to count(table) of table):
    move all of cs + card to won
action trail(p, card in hand[p]):
    move card to table
main:
    shuffle stock
    while count(stock) > 0:
        deal 2 from stock to hand[0]
        0 chooses take or trail
        0 chooses take or trail
    win 0
"""


@pytest.mark.parametrize(("claim", "holds"), [("count(hand[0]) == 0", True), ("count(table) == 0", False)])
def test_the_parts_of_a_union_leave_their_own_zones(tmp_path, claim, holds):
    program = program_with(tmp_path, TAKEN_WITH_A_CARD, f"at end: {claim}")
    hand = b.const([zone.name for zone in program.zones].index("hand[0]"))
    invariant = dict.fromkeys(graph.heads(program), (b.equal(b.size(hand, program.cards), b.ZERO),))
    lemma = Lemma(Detail.SIZES, invariant, (Limit(0, 1, None),))
    assert abstract_lemmas.is_valid(Model(program), [], lemma) == holds


# ---- Off the path of play, a group may have fewer cards than it promises

NEVER_LAID = """
var n: number = 0
var dealt: number = 0
action lay(p, cs in 2 to count(stock) of hand[p]):
    n = sum(count(y for y in cs where y.order <= x.order) for x in table)
main:
    move AS to table
    dealt = random k in 1 to 2
    deal dealt from stock to hand[0]
    0 may lay
    win 0
"""


def test_a_move_that_cannot_be_made_rules_out_no_game(tmp_path):
    program = program_with(tmp_path, NEVER_LAID, "at end: dealt == 2 or n > 20")
    assert not is_proved(program, 0, ABSTRACT, Detail.CARDS)


@pytest.mark.parametrize("is_promised", [False, True])
def test_two_of_a_class_make_no_pair_by_a_promise(tmp_path, is_promised):
    rules = "var n: number = 0\nmain:\n    n = count(c for c in stock where c.rank == ace)\n    win 0"
    program = program_with(tmp_path, rules, "at end: n >= 0")
    cards, stock = program.cards, b.const(program.start_zone)
    one, other = b.bound(-1, 0, cards - 1), b.bound(-2, 0, cards - 1)
    is_ace = [face.rank == program.setup.pack.faces[-1].rank for face in program.setup.pack.faces]
    go_together = b.equal(b.table(is_ace, one), b.table(is_ace, other))
    if is_promised:
        # The slot holds nought, so the group has no cards.
        kept = b.stored([b.load(b.ZERO, 0, (1 << cards) - 1)], cards, (2, 2))
        go_together = b.less(b.ONE, b.size(b.ite(go_together, kept, b.group((), cards)), cards))
    has_mate = b.exists(stock, other, b.and_(b.not_(b.equal(one, other)), go_together), cards)
    goal = Assertion(0, b.exists(stock, one, has_mate, cards))
    assert abstract_lemmas.is_valid(Model(program), [], Lemma(Detail.CLASSES, {}, (goal,))) != is_promised


def test_a_subset_that_is_not_there_rules_out_no_game(tmp_path):
    program = program_with(tmp_path, NEVER_LAID, "at end: count(hand[0]) == 2")
    cards, names = program.cards, [zone.name for zone in program.zones]
    hand, table = (b.const(names.index(name)) for name in ("hand[0]", "table"))
    pair, card = b.bound_group(-2, (2, 2)), b.bound(-1, 0, cards - 1)
    own = b.ite(b.has(b.group([b.const(cards - 1)], cards), card), pair, b.group((), cards))
    best = b.best(table, card, b.less(b.ONE, b.size(own, cards)), (), cards)
    pairs = b.subsets(b.selected(hand, card, b.TRUE, cards), b.const(2), b.const(2), cards)
    # True of any position, and there only to bring its facts into the query.
    is_few = b.at_most(b.total(pairs, pair, b.equal(best, b.ZERO), cards), b.size(hand, cards))
    (at,) = (at for at, node in enumerate(program.nodes) if isinstance(node, Probe))
    goal = Assertion(at, b.and_(is_few, program.nodes[at].value))
    assert not abstract_lemmas.is_valid(Model(program), [], Lemma(Detail.FACES, {}, (goal,)))


PAIRS_IN_TURN = """
main:
    shuffle stock
    deal 3 from stock to hand[0]
    for g in 2 of hand[0]:
        move all of g to table
    win 0
"""


@pytest.mark.parametrize(
    ("claim", "holds"), [("count(table) + count(stock) <= 8", True), ("count(table) <= 1", False)]
)
def test_a_fact_whose_numbers_are_too_large_is_left_out(tmp_path, claim, holds):
    """The order of groups weighs each card at a power of two."""
    program = program_with(tmp_path, PAIRS_IN_TURN, f"at end: {claim}")
    assert is_proved(program, 0, ABSTRACT) == holds
