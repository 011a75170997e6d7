"""Evidence of a chance of 1, written by hand: what is sound must pass, and what is nearly so must not."""

import pytest

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.ending import wishes
from cardproof.prove.kernel.evidence import Evidence, LuckyDeal
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma, LoopRanking
from cardproof.prove.kernel.properties import Property
from support.deciding import judge_of, program_with

WALK = """
var n: number = 3
var die: number = 0
action pick(p, k in 1 to 3):
    die = k
main:
    while n > 0:
        {throw}
        n = n - 1 if die == 1 else {rise}
    win 0
"""
DIE, CAPPED = "die = random k in 1 to 3", "min(n + 1, 9)"
NO_ONES = "die = random k in 1 to 3 where k > number(n > 0)"


def is_certain(program, evidence):
    return judge_of(program, evidence).examine(Property(0, "chance_ends")).in_practice.low == 1


def variable(program, name):
    return program.read([slot.name for slot in program.slots].index(name))


def first(program, kind):
    return next(at for at, node in enumerate(program.nodes) if isinstance(node, kind))


def walk(folder, throw=DIE, rise=CAPPED, wish=lambda item, _: b.equal(item, b.ONE), **fields):
    program = program_with(folder, WALK.format(throw=throw, rise=rise), "chance ends")
    head, at, n = first(program, ir.Head), first(program, ir.Choose), variable(program, "n")
    item = wishes.wished_item(program, at) or variable(program, "die")
    taken = program.read(program.nodes[at].offers[0].arguments[0].slot)
    goal = LoopRanking(frozenset([head]), {head: (n,)}, wishes={at: wish(item, taken)})
    invariant = {head: (b.at_most(n, b.const(9)),)} if rise == CAPPED and not fields else {}
    return program, Evidence([Lemma(Detail.SUMS, invariant, (goal,), **fields)])


def test_a_rank_that_falls_with_luck_proves_the_chance_but_not_every_game(tmp_path):
    program, evidence = walk(tmp_path)
    assert is_certain(program, evidence)
    assert judge_of(program, evidence).examine(Property(0, "ends")).reach > 0


@pytest.mark.parametrize(
    "flaw",
    [
        pytest.param({"rise": "n + 1"}, id="it can drift away"),
        pytest.param({"throw": "0 chooses pick"}, id="a player throws"),
        pytest.param({"throw": NO_ONES}, id="it cannot come"),
        pytest.param({"throw": "die = random k in 1 to n * n"}, id="the die has no bound"),
        pytest.param({"wish": lambda item, _: b.equal(item, b.const(2))}, id="another wish"),
        pytest.param({"wish": lambda item, taken: b.not_(b.equal(item, taken))}, id="a paradox"),
        pytest.param({"window": Window(frozenset())}, id="nothing checks the ranks"),
    ],
)
def test_a_flawed_ranking_is_refused(tmp_path, flaw):
    assert not is_certain(*walk(tmp_path, **flaw))


def test_a_wish_that_is_granted_against_all_odds_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(wishes, "_could_give", lambda *_: b.TRUE)
    assert is_certain(*walk(tmp_path, throw=NO_ONES))


NESTED = """
var n: number = 3
var m: number = 0
main:
    while n > 0:
        n -= 1
        m = 2
        while m > 0:
            m -= 1
            n += {}
    win 0
"""


@pytest.mark.parametrize(
    ("refund", "is_ranked", "has_inner", "is_valid"),
    [(0, True, True, True), (0, True, False, False), (1, True, True, False), (1, False, True, False)],
)
def test_a_spared_loop_must_end_and_raise_no_rank(tmp_path, refund, is_ranked, has_inner, is_valid):
    program = program_with(tmp_path, NESTED.format(refund), "chance ends")
    (outer, inner), n, m = graph.heads(program), variable(program, "n"), variable(program, "m")
    ranks = {outer: (n,), inner: (n,) if is_ranked else ()}
    goals = [LoopRanking(frozenset([outer, inner]), ranks, spared=frozenset([inner]))]
    goals += [LoopRanking(frozenset([inner]), {inner: (m,)})] if has_inner else []
    assert is_certain(program, Evidence([Lemma(Detail.SIZES, {}, tuple(goals))])) == is_valid


REDEALS = """
var n: number = 0
main:
    while n >= 0:
        {gather}
        {shuffle}
        if (top of stock).rank == ace and {also}:
            win 0
        move top of stock to table
"""
ACE_ON_TOP = tuple(reversed(range(8)))


def redeals(folder, gather="move all of deck to stock", shuffle="shuffle stock", also="true"):
    program = program_with(folder, REDEALS.format(gather=gather, shuffle=shuffle, also=also), "chance ends")
    return program, first(program, ir.Head), first(program, ir.Shuffle)


@pytest.mark.parametrize(
    ("rules", "order", "is_valid"),
    [
        ({}, ACE_ON_TOP, True),
        ({}, tuple(range(8)), False),
        ({}, (7,) * 8, False),
        ({"shuffle": "if count(stock) < 8:\n            shuffle stock"}, ACE_ON_TOP, False),
        ({"gather": "move all of hand[0] to stock"}, ACE_ON_TOP, False),
    ],
)
def test_a_lucky_deal_is_an_order_of_the_whole_pack_on_every_lap(tmp_path, rules, order, is_valid):
    program, head, shuffle = redeals(tmp_path, **rules)
    assert is_certain(program, Evidence(lucky_deals=[LuckyDeal(head, shuffle, (order,), {})])) == is_valid


@pytest.mark.parametrize(
    ("step", "is_proved", "is_valid"), [(0, True, True), (0, False, False), (1, True, False)]
)
def test_the_range_of_a_variable_has_to_be_proved(tmp_path, step, is_proved, is_valid):
    gather = f"move all of deck to stock\n        n = n * n + {step}"
    program, head, shuffle = redeals(tmp_path, gather, also="n == 0")
    n = variable(program, "n")
    premise = b.between(b.ZERO, n, b.ZERO)
    lemmas = [Lemma(Detail.SIZES, {head: (premise,)}, (Assertion(shuffle, premise),))] if is_proved else []
    deal = LuckyDeal(head, shuffle, (ACE_ON_TOP,), {n.args[0].data: (0, 0)})
    assert is_certain(program, Evidence(lemmas, lucky_deals=[deal])) == is_valid
