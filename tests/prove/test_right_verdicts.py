"""Verdicts, notes and warnings that only lowering can get wrong, so that no replay or solver would notice."""

from dataclasses import replace

import pytest

from cardproof.check.loader import load
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.invariants_and_rankings import Lemma
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.verify import report_of
from support.deciding import DRAWING, TINY_EFFORT, UNEXHAUSTIVE, tiny_results, tiny_verdicts
from support.rulesets import TINY_TABLE, write_rules

# The hand gets both kings of spades: `c` is one, and `d` the other.
COPIES = """
game "Copies"
use packs
players 2
pack tiny: [king, ace] in [spades]
pack 2 of tiny in stock
zone stock: pile, hidden
zone hand: set, public
var c: card?
var d: card?
var nothing: card?
main:
    c = top of stock
    d = stock[1]
    deal 2 from stock to hand
    win 0
"""


@pytest.mark.parametrize(
    ("listed", "is_equal"),
    [
        *((listed, True) for listed in ("KS, KS", "c, KS", "KS, d", "c, d", "d, c")),
        *(
            (listed, False)
            for listed in ("c, c", "c, AS", "KS", "c, KS, KS", "KS, nothing", "KS, top of stock")
        ),
    ],
)
def test_a_set_equals_a_list_if_their_cards_pair_off(tmp_path, listed, is_equal):
    verdicts = tiny_verdicts(tmp_path, COPIES, f"at end: hand == [{listed}]", f"at end: hand != [{listed}]")
    assert verdicts == (["proved", "refuted"] if is_equal else ["refuted", "proved"])


def idle_rules(folder, rules, **settings):
    jobs = plan_jobs(load(write_rules(folder, rules)), None, {}, None, False)
    report = report_of(
        decide(replace(job, effort=TINY_EFFORT, methods=UNEXHAUSTIVE, **settings)) for job in jobs
    )
    return {rule.description: rule.proved_unreachable for rule in report.idle_rules}


IDLE = (
    TINY_TABLE.replace("players 2", "players 2 to 3")
    + """\
var n: number = 0
main:
    repeat 3:
        n += 1
    for p in seats:
        if {}:
            n -= 1
    win 0
"""
)


@pytest.mark.parametrize("condition", ["players == 2 or n > 5", "p == 0 or n > 5"])
def test_a_case_that_always_applies_somewhere_is_not_idle(tmp_path, condition):
    assert idle_rules(tmp_path, IDLE.format(condition)) == {}


def test_a_case_that_never_applies_is_idle(tmp_path):
    assert idle_rules(tmp_path, IDLE.format("p == 0 and n > 5")) == {"the case `p == 0 and n > 5`": True}


def test_no_rule_is_idle_for_want_of_time_or_of_claims(tmp_path):
    assert idle_rules(tmp_path, IDLE.format("n > 1"), timeout=-1) == {}
    for_two_only = (
        "drop claim never_stuck, no_errors, has_outcome, game_ends\nclaim c when players == 2:\n    true\n"
    )
    assert idle_rules(tmp_path, IDLE.format("n > 8 - 2 * players") + for_two_only) == {}


TICKING = """
var n: number = 0
step tick:
    {}
step round:
    tick
main:
    round
    round
    win 0
"""


@pytest.mark.parametrize(
    ("body", "claim", "verdict"),
    [
        ("n += 1", "times(tick) == n", "proved"),
        ("n += 1", "times(round) == n and times(tick in round) <= n", "proved"),
        ("if n < 5:\n        n += 1", "times(tick) == n", "proved"),
        ("show stock\n    n += 1", "times(tick) == n", "refuted"),
        ("let m = n\n    n = m + 1", "times(tick) == n", "refuted"),
        ("if n > 5:\n        n -= 1\n    n += 1", "times(tick) == n", "refuted"),
        ("while n > 5:\n        n -= 1\n    n += 1", "times(tick) == n", "refuted"),
        ('"""Nothing."""', "times(tick) == 0", "refuted"),
        ("win 0", "times(tick) == 0", "refuted"),
        ("restart tick", "times(tick) < 3", "refuted"),
    ],
)
def test_always_looks_after_each_statement_and_never_inside_one(tmp_path, body, claim, verdict):
    assert tiny_verdicts(tmp_path, TICKING.format(body), f"always: {claim}") == [verdict]


@pytest.mark.parametrize(
    "card", ["top of stock", "stock[1]", "best x in stock by x.order", "only(x for x in stock where x == KS)"]
)
def test_a_variable_that_is_never_none_takes_any_card(tmp_path, card):
    rules = f"""
        var c: card = AS
        var kept[player]: card = AS
        main:
            shuffle stock
            c = {card}
            kept[1] = c
            move c to hand[0]
            win 0
        """
    assert tiny_verdicts(tmp_path, rules, "at end: c in hand[0] and kept[1] == c") == ["proved"]


def test_a_truth_of_arithmetic_about_what_cards_are_worth(tmp_path):
    rules = """
        var score[player]: number = 0
        main:
            shuffle stock
            score[0] = (top of stock).order
            score[1] = stock[1].order
            win (p for p in seats where score[p] >= score[left(p)])
        """
    assert tiny_verdicts(tmp_path, rules, "has_outcome") == ["proved"]


def test_when_a_proof_fails_its_check_another_is_looked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(
        ProofSearches, "_for_any_position", lambda _, goal, detail: Lemma(Detail.SIZES, {}, (goal,))
    )
    assert tiny_verdicts(tmp_path, DRAWING, "at end: n == 8") == ["proved"]


@pytest.mark.parametrize(
    ("statement", "verdict", "advice"),
    [("JH in hand[0]", "proved", "`claim`"), ("n == 7", "refuted", "`false claim`")],
)
def test_an_open_claim_gets_every_search(tmp_path, statement, verdict, advice):
    (result,) = tiny_results(tmp_path, f"{DRAWING}open claim it:\n    at end: {statement}\n", "it")
    assert (result.verdict, result.as_expected) == (verdict, False)
    assert result.warnings == (f"This is no longer open: write {advice} in place of `open claim`.",)


def test_by_construction_is_said_only_of_what_no_rule_could_change(tmp_path):
    rules = """
        option size: number = 1
        def one = 1
        action wait(p):
            show stock
        step give(n: number):
            deal n from stock to hand[0]
        step unused:
            show stock
        main:
            give(size)
            win 0
        """
    whole_pack = "count(stock) + count(table) + sum(count(hand[p]) for p in seats) == count(deck)"
    of_the_pack = [whole_pack, "after give: count(c for c in hand[0] where c.rank == ace) <= 2"]
    of_the_rules = ["before give(n): n == 1", "size == 1", "one == 1", "0 can wait", "at end: 0 in winners"]
    of_the_rules += ["after unused: count(stock) == 3", "never_stuck", "has_outcome"]
    results = tiny_results(tmp_path, rules, *of_the_pack, *of_the_rules)
    assert {result.verdict for result in results} == {"proved"}
    assert [result.claim for result in results if result.method == "by construction"] == of_the_pack
