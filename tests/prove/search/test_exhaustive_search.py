"""The exhaustive search, alone, against a search of every game by the evaluator that reads the source."""

import json
import random
from collections import Counter
from dataclasses import replace
from textwrap import dedent

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.native.exhaustive import loose_state, reduction, searches, space
from cardproof.engine.native.exhaustive.reduction import Need, Reduction
from cardproof.engine.native.exhaustive.space import Space
from cardproof.engine.native.jit import Unavailable
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel import exhaustive
from cardproof.prove.kernel.evidence import Evidence, Exhaustion, to_json
from cardproof.prove.kernel.judge import Judge
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search import portfolio
from cardproof.prove.search.state_estimate import estimate
from support import trials
from support.command import long_test
from support.deciding import judge_of, program_with, results_for, tiny_results
from support.exhaustive import TooLarge, survey
from support.pile_games import NOTES, pile_game
from support.rulesets import TINY_TABLE, bundled_program, write_rules

ALONE = frozenset([Method.EXHAUSTIVE])


def verdicts(folder, rules, *claims, **settings):
    return [result.verdict for result in tiny_results(folder, rules, *claims, methods=ALONE, **settings)]


def positions(program):
    found = Space(Reduction(program, range(len(program.gauges))), 100_000, lambda: None)
    found.explore()
    return found.positions


# ---- Generated games


def pile_trial(seed, folder, most_runs=3000, excused=(), with_groups=False):
    """Every claim must be decided, and rightly. False if the game is too large for the evaluator."""
    rules = pile_game(random.Random(seed), with_groups)
    ruleset = load(write_rules(folder, rules))
    texts = ["at end: max n", "ends"]
    note, ends = claims = [claim_from_text(ruleset, text) for text in texts]
    try:
        truth = survey(ruleset, {"players": 2}, claims, most_runs)
    except TooLarge:
        return False
    expected = {f"at end: possible n == {k}": k in truth.game.readings[note] for k in range(NOTES)}
    expected["ends"] = truth.is_true(ends)
    for result, (text, is_true) in zip(
        results_for(ruleset, *expected, methods=ALONE), expected.items(), strict=True
    ):
        if result.verdict not in ("proved" if is_true else "refuted", *excused):
            raise trials.Wrong(f"seed {seed}: `{text}` is {result.verdict}\n{rules}")
    return True


def test_a_few_games_with_piles(tmp_path):
    assert sum(pile_trial(seed, tmp_path) for seed in range(8)) > 5


def test_a_few_games_with_groups(tmp_path):
    assert sum(pile_trial(seed, tmp_path, with_groups=True) for seed in range(2)) > 0


@long_test
def test_many_games_with_groups(tmp_path):
    assert sum(pile_trial(seed, tmp_path, 20_000, with_groups=True) for seed in range(1000)) > 700


def test_a_few_generated_games(tmp_path):
    totals = sum((trials.trial(seed, tmp_path, methods=ALONE) for seed in range(8, 12)), Counter())
    assert min(totals["proved"], totals["refuted"]) > totals["rulesets"] > totals["unknown"]


@long_test
def test_many_games_with_piles(tmp_path):
    assert sum(pile_trial(seed, tmp_path, 20_000) for seed in range(3000)) > 2500


@long_test
def test_many_generated_games():
    assert trials.main(0, 3000, methods=ALONE) == 0


def _all_alike(program, needs):
    return [0] * program.cards


def _without_order(needs):
    return lambda *arguments: [tuple(min(need, Need.CARDS) for need in row) for row in needs(*arguments)]


def _never_decided(self, f, card):
    f.set(self.loose, f.get(self.loose) & ~self.bit(f, card))


# What to replace with what, and a seed from which it is soon found.
FAULTS = {
    "unlike cards are taken as alike": (reduction, "_classes", _all_alike, 10),
    "the order of piles is forgotten": (reduction, "_needs", _without_order(reduction._needs), 15),
    "a loose card is left where it lies": (loose_state.LooseState, "_decide_card", _never_decided, 4),
    "no cycle is looked for": (searches.Searches, "_find_cycle", lambda self, f: searches.Exit.FINISHED, 7),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_out(tmp_path, monkeypatch, fault):
    *patch, first_seed = FAULTS[fault]
    monkeypatch.setattr(*patch)
    with pytest.raises(trials.Wrong):
        for seed in range(first_seed, first_seed + 100):
            pile_trial(seed, tmp_path, excused=["unknown"])


# ---- What is stored


WAR = """
    game "War"
    use packs
    players 2
    pack few: {pack}
    pack few in stock
    zone stock: pile, hidden
    zone hand[player]: pile, hidden
    step battle:
        let winner = best p in seats by (top of hand[p]).order
        move top of hand[winner] under hand[winner]
        move top of hand[left(winner)] under hand[winner]
    main:
        shuffle stock
        deal {each} from stock to hand[p] for p in seats
        move all of stock under hand[0]
        while all(count(hand[p]) > 0 for p in seats):
            battle
        win first p in seats where count(hand[p]) > 0
"""
SIX_RANKS = WAR.format(pack="nine to ace in [spades]", each=3)
FIVE_RANKS = WAR.format(pack="ten to ace in [spades]", each=2)
THREE_PAIRS = WAR.format(pack="queen to ace in [hearts, spades]", each=3)
DEALT = """
    action play(p, card in hand[p]):
        move card to {zone}
    main:
        shuffle stock
        deal 2 from stock to hand[p] for p in seats
        {statement}
        win 0
"""


def test_war_ends_with_six_cards_but_not_with_five(tmp_path):
    (ending,) = tiny_results(tmp_path, SIX_RANKS, "ends", methods=None)
    assert (ending.verdict, ending.method, ending.certificate) == ("proved", "exhaustive search", None)
    (endless,) = tiny_results(tmp_path, FIVE_RANKS, "ends", methods=ALONE)
    assert endless.verdict == "refuted"
    assert "with no luck or choice" in endless.exhibit.closing


def test_alike_cards_shrink_the_search_and_change_no_verdict(tmp_path, monkeypatch):
    claims = "ends", "max times(battle)", "after battle: max count(hand[1])", "at end: 0 in winners"

    def outcome():
        results = tiny_results(tmp_path, THREE_PAIRS, *claims, methods=ALONE)
        return [(r.verdict, r.value) for r in results], positions(program_with(tmp_path, THREE_PAIRS, "ends"))

    reduced, few = outcome()
    monkeypatch.setattr(reduction, "_classes", lambda *_: None)
    unreduced, many = outcome()
    assert reduced == unreduced
    # The start and the shuffle are one position each. In all others, each of three pairs lies two ways.
    assert many - 2 == 8 * (few - 2)


@pytest.mark.parametrize(
    ("statement", "claim", "classes"),
    [
        ("0 chooses play", "at end: max sum(c.order for c in table)", 4),
        ("0 chooses play", "at end: max count(table)", 1),
        ("0 chooses play", "at end: possible any(c.suit == hearts for c in table)", 2),
        ("0 chooses play", "at end: possible QS in table", 2),
        ("move (best c in hand[0] by c.order) to table", "at end: max count(table)", 8),
        ("move (first c in hand[0] where c.order > 0) to table", "at end: max (top of table).order", 8),
        ("move all of hand[0] to table", "at end: max (top of table).order", 8),
        ("move all of hand[0] to table", "at end: max sum(c.order for c in table)", 4),
    ],
)
def test_cards_are_alike_only_if_nothing_tells_them_apart(tmp_path, statement, claim, classes):
    program = program_with(tmp_path, DEALT.format(zone="table", statement=statement), claim)
    assert len(set(Reduction(program, [0]).classes)) == classes


def test_copies_are_unlike_where_a_player_gets_the_first(tmp_path):
    rules = TINY_TABLE.replace("pack tiny in", "pack 2 of tiny in") + dedent(DEALT)
    program = program_with(tmp_path, rules.format(zone="table", statement="0 chooses play"), "ends")
    assert not Reduction(program, [0]).is_symmetric


def test_a_deal_to_sets_is_one_position_in_whatever_order(tmp_path):
    rules = DEALT.format(zone="table", statement="0 chooses play")
    claim = "at end: max sum(c.order + 10 * number(c.suit) for c in {})"
    # Beside the start and the shuffle: two cards of eight, and if they matter two more of the other six.
    assert positions(program_with(tmp_path, rules, claim.format("table"))) == 2 + 28
    assert positions(program_with(tmp_path, rules, claim.format("hand[1]"))) == 2 + 28 * 15


def test_to_move_the_top_cards_decides_no_others(tmp_path):
    rules = DEALT.format(zone="table", statement="0 chooses play")
    rules = rules.replace("deal 2 from stock to hand[p] for p in seats", "move top 2 of stock to hand[0]")
    claim = "at end: max sum(c.order + 10 * number(c.suit) for c in table) + (top of stock).order"
    assert positions(program_with(tmp_path, rules, claim)) == 2 + 28


def test_a_pack_wider_than_a_word(tmp_path):
    rules = TINY_TABLE.replace("pack tiny in", "pack 2 of french52 in") + dedent(DEALT)
    rules = rules.format(zone="table", statement="0 chooses play").replace("deal 2", "deal 1")
    claims = "at end: max (top of table).order + only(hand[1]).order", "at end: possible AS in hand[0]"
    results = tiny_results(tmp_path, rules, *claims, methods=ALONE)
    assert [(result.verdict, result.value) for result in results] == [("proved", 26), ("refuted", None)]


# ---- Unfinished searches

COUNTING = """
    var n: number = 0
    action add(p, k in 0 to {most}):
        n = {update}
    main:
        while n >= 0:
            0 chooses add
        win 0
"""
BOUNDED = COUNTING.format(most=1, update="n + k if n < 499 else 0")


def test_a_count_that_grows_for_ever_holds_up_no_other_claim(tmp_path):
    claims = "always: times(add) >= n", "always: times(add) < 9", "max n", "ends", "never_stuck"
    assert verdicts(tmp_path, BOUNDED, *claims) == ["unknown", "refuted", "proved", "refuted", "proved"]


def test_nor_does_a_variable_that_only_one_claim_reads(tmp_path):
    rules = dedent(BOUNDED) + "var total: number = 0\nafter add:\n    total -= 1\n"
    assert verdicts(tmp_path, rules, "always: total <= 0", "max n") == ["unknown", "proved"]


@pytest.mark.parametrize(
    "rules",
    [
        COUNTING.format(most=1, update="n + k"),
        COUNTING.format(most=1, update="1000 * n + 1"),
        COUNTING.format(most="30000 where k != 7", update="k mod 2"),
    ],
    ids=["too many positions", "too large a number", "too many moves"],
)
def test_an_unfinished_search_proves_nothing(tmp_path, rules):
    assert verdicts(tmp_path, rules, "always: n >= 0", "ends") == ["unknown", "unknown"]


def test_the_time_limit_ends_a_search(tmp_path):
    rules = COUNTING.format(most=1, update="n + k")
    (result,) = tiny_results(tmp_path, rules, "always: n >= 0", methods=ALONE, effort=1, timeout=0.3)
    assert (result.verdict, result.reason) == ("unknown", "The time limit was reached.")


def test_a_search_that_is_often_paused_finds_the_same(tmp_path, monkeypatch):
    whole = positions(program_with(tmp_path, SIX_RANKS, "ends"))
    monkeypatch.setattr(space, "_SLICE", 7 * searches.STEP_WORK)
    assert positions(program_with(tmp_path, SIX_RANKS, "ends")) == whole
    assert all(pile_trial(seed, tmp_path) for seed in range(3))
    assert verdicts(tmp_path, FIVE_RANKS, "ends") + verdicts(tmp_path, SIX_RANKS, "ends") == [
        "refuted",
        "proved",
    ]


def test_without_native_code_the_other_methods_go_on(tmp_path, monkeypatch):
    def refuse(*_arguments, **_options):
        raise Unavailable("LLVM cannot run here")

    monkeypatch.setattr(space, "Code", refuse)
    (result,) = tiny_results(tmp_path, BOUNDED, "always: n < 500", methods=None)
    assert (result.verdict, Method.EXHAUSTIVE in result.methods) == ("proved", False)


@pytest.mark.parametrize("game", ["war", "kings", "linger-longer", "rote-neun", "thousand"])
def test_a_large_game_is_seen_to_be_hopeless(game):
    assert estimate(bundled_program(game), (), space.MOST_POSITIONS) > space.MOST_POSITIONS


# ---- The kernel


def reach(program, prop, *asked):
    return judge_of(program, Evidence(exhaustions=list(asked))).examine(prop).reach


def test_the_judge_believes_only_a_search_of_its_own(tmp_path):
    program = program_with(tmp_path, BOUNDED, "max n", "min n", "ends add")
    highest, none = Property(0, "max"), frozenset()
    assert reach(program, highest, Exhaustion(frozenset([0]), none, 1000)) == 499
    assert reach(program, highest, Exhaustion(frozenset([0]), none, 400)) == INFINITY
    assert reach(program, highest, Exhaustion(frozenset([0]), none, -1)) == INFINITY
    assert reach(program, highest, Exhaustion(frozenset([1]), none, 1000)) == INFINITY
    both = Exhaustion(none, frozenset(["main", "add"]), 1000)
    assert reach(program, Property(2, "ends", step="add"), both) == -INFINITY
    assert reach(program, Property(2, "ends", step="main"), both) == INFINITY
    assert reach(program, Property(2, "ends", step="add"), replace(both, steps=none)) == INFINITY


@pytest.mark.parametrize("damaged", [[[0, 99], [], 1000], [[0, -1], [], 1000], [[0], [], "many"], [[0]]])
def test_damaged_evidence_shows_nothing(tmp_path, damaged):
    stored = json.dumps({**to_json(Evidence()), "exhaustions": [damaged]})
    assert (
        Judge(program_with(tmp_path, BOUNDED, "max n"), stored).examine(Property(0, "max")).reach == INFINITY
    )


def test_a_run_searches_once_and_again_only_to_recheck(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(exhaustive, "Space", lambda *arguments: made.append(1) or Space(*arguments))
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    assert verdicts(tmp_path, SIX_RANKS, "ends", "has_outcome", cache=True) == ["proved", "proved"]
    assert len(made) == 1
    for recheck in (False, True):
        found = verdicts(
            tmp_path, SIX_RANKS, "ends", "has_outcome", cache=True, search=False, recheck=recheck
        )
        assert found == ["proved", "proved"]
    assert len(made) == 2


def test_a_certificate_is_still_given_where_a_prover_can(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    settings = {"methods": None, "cache": True}
    (first,) = tiny_results(tmp_path, BOUNDED, "always: n < 500", **settings)
    (second,) = tiny_results(tmp_path, BOUNDED, "always: n < 500", certificates=True, **settings)
    assert (first.method, second.verdict) == ("exhaustive search", "proved")
    assert "(check-sat" in second.certificate


def test_the_provers_get_only_one_turn_to_give_a_certificate(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    assert verdicts(tmp_path, SIX_RANKS, "ends", cache=True, certificates=True) == ["proved"]
    monkeypatch.delattr(portfolio, "Portfolio")
    assert verdicts(tmp_path, SIX_RANKS, "ends", cache=True, certificates=True) == ["proved"]


def test_a_claim_that_needs_no_rule_is_still_said_to(tmp_path):
    (result,) = tiny_results(tmp_path, BOUNDED, "always: count(stock) + count(table) <= 8", methods=None)
    assert result.method == "by construction"
