"""The ways in which a verifier comes to lie, each tried on this one.

The model is held to real games in test_model.py, lemmas lean on each other in test_evidence.py,
and the cache is damaged in test_cache.py.
"""

import pytest

from cardproof.check.loader import load
from cardproof.engine.record import Record
from cardproof.prove.kernel import games
from cardproof.prove.kernel.abstract_lemmas import is_valid
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit, Ranking
from support.deciding import DRAWING, TINY_EFFORT, program_with, results_for, tiny_results, tiny_verdicts
from support.rulesets import write_rules


def holds_unaided(folder, rules, claim, detail):
    """Whether the kernel accepts the claim with no invariant. No game has a say in that."""
    return is_valid(Model(program_with(folder, rules, claim)), [], Lemma(detail, {}, (Limit(0, 1, None),)))


every_detail = pytest.mark.parametrize("detail", Detail, ids=lambda detail: detail.name)

# ---- An empty choice or an error is taken as an assumption

BREAKS_OFF = """
var n: number = 0
action lay(p, card in hand[p] where card.rank != ace):
    move card to table
main:
    shuffle stock
    deal 1 from stock to hand[0]
    n = count(c for c in hand[0] where c.rank == ace)
    {statement}
    win 0
"""
FAULTS = {
    "0 chooses lay": "never_stuck",
    "move (first c in hand[0] where c.rank != ace) to table": "no_errors",
    "n = 0 / (1 - n)": "no_errors",
    "deal 7 + n from stock to table": "no_errors",
}


@pytest.mark.parametrize(("statement", "claim"), FAULTS.items())
def test_a_game_that_breaks_off_is_found_and_qualifies_the_other_verdicts(tmp_path, statement, claim):
    rules = BREAKS_OFF.format(statement=statement)
    assert not any(holds_unaided(tmp_path, rules, claim, detail) for detail in Detail)
    assert not any(holds_unaided(tmp_path, rules, "n == 0", detail) for detail in Detail)
    assert tiny_verdicts(tmp_path, rules, claim, "n == 0") == ["refuted", "refuted"]
    # Only that claim is asked for, and it is true of every game that does end.
    (result,) = tiny_results(tmp_path, rules, "at end: n < 2")
    assert result.verdict == "proved"
    assert ["there are such games" in warning for warning in result.warnings] == [True]


def test_a_claim_that_has_no_value_does_not_hold(tmp_path):
    claim = "(top of stock).order > 0"
    assert not any(holds_unaided(tmp_path, DRAWING, claim, detail) for detail in Detail)
    assert tiny_verdicts(tmp_path, DRAWING, claim) == ["refuted"]


# ---- A violation in the counting model is unreal

TWO_CARDS = """
def worth(c: card) = 7 if c == AS else 0
main:
    shuffle stock
    deal 2 from stock to hand[0]
    win 0
"""


def test_what_only_the_counting_model_allows_is_no_counterexample(tmp_path):
    never_three = "at end: sum(worth(c) for c in hand[0]) != 3"
    assert not holds_unaided(tmp_path, TWO_CARDS, never_three, Detail.COUNTS)
    results = tiny_results(tmp_path, TWO_CARDS, never_three, "at end: possible " + never_three[8:-4] + "== 3")
    assert [result.verdict for result in results] == ["proved", "refuted"]
    assert not any(result.exhibit for result in results)


def test_a_bound_that_no_real_cards_reach_is_no_maximum(tmp_path):
    pair = "at end: max sum(c.order for c in hand[0] where c.suit == hearts) * count(hand[0])"
    free, too_high = tiny_results(tmp_path, TWO_CARDS, pair, f"{pair} == 16")
    assert (free.low, free.value or 14) == (14, 14)
    assert too_high.verdict != "proved"


# ---- The claim's place is never reached

OUT_OF_REACH = """
var n: number = 0
step rare:
    n += 1
main:
    shuffle stock
    if {condition}:
        rare
    win 0
"""


def test_a_proof_about_a_place_that_no_game_reaches_comes_with_a_warning(tmp_path):
    rules = OUT_OF_REACH.format(condition="count(stock) < 8")
    asked = "after rare: n == 5", "at end where n > 0: n == 5", "after rare: max n == 5", "at end: n == 0"
    never, nowhere, extreme, reached = tiny_results(tmp_path, rules, *asked)
    assert all("say" in result.warnings[0] for result in (never, nowhere))
    assert (extreme.verdict, extreme.value) == ("refuted", None)
    assert (reached.verdict, reached.warnings) == ("proved", ())


def test_a_place_that_few_games_reach_is_not_taken_for_unreachable(tmp_path):
    rules = OUT_OF_REACH.format(condition="stock == [AS, AH, KS, KH, QS, QH, JS, JH]")
    assert tiny_verdicts(tmp_path, rules, "after rare: n == 5") == ["refuted"]


# ---- Lemmas are circular, or come from other options or the base game


def test_false_claims_that_imply_each_other_are_not_proved(tmp_path):
    """No game is long enough to refute them, so only the provers have a say."""
    rules = (
        "var n: number = 0\nvar m: number = 0\nmain:\n    while n < 2000000:\n        n += 1\n        m += 1"
    )
    claims = "n < 1000000", "m < 1000000", "at end: n == m"
    assert tiny_verdicts(tmp_path, rules, *claims, timeout=1)[:2] == ["unknown", "unknown"]


def test_what_is_proved_for_one_table_is_not_used_at_another(tmp_path):
    rules = (
        "option gain: 1 to 2 = 1\n" + DRAWING.replace("n += 1", "n += gain") + "claim eight:\n    n <= 8\n"
    )
    game = write_rules(tmp_path, rules)
    variant = write_rules(tmp_path, 'variant "More" of tiny\nafter draw:\n    n += 1\n', "more")

    def verdict(path, **options):
        return results_for(load(path), "eight", options=options, cache=True, effort=TINY_EFFORT)[0].verdict

    assert [verdict(game), verdict(game, gain=2), verdict(variant)] == ["proved", "refuted", "refuted"]


# ---- Source and target are the same zone; a `let` card has moved since

ALIASED = """
var from_seat: player = 0
var to_seat: player = 0
action pick(p, giver in seats, taker in seats):
    from_seat = giver
    to_seat = taker
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    0 chooses pick
    {statements}
    win 0
"""
TOP_TWICE = "let c = top of stock\n    move c to table\n    move c to hand[0]"


@every_detail
@pytest.mark.parametrize(
    ("statements", "true", "false"),
    [
        (
            "move (first c in hand[from_seat]) to hand[to_seat]",
            "count(hand[to_seat]) == 3 - number(from_seat == to_seat)",
            "count(hand[to_seat]) == 3",
        ),
        (
            "move all of hand[from_seat] to hand[to_seat]",
            "count(hand[from_seat]) == 2 * number(from_seat == to_seat)",
            "count(hand[from_seat]) == 0",
        ),
        (TOP_TWICE, "count(stock) == 3 and count(table) == 0", "count(stock) == 2 or count(table) == 1"),
        (
            "let c = top of stock\n    move c under stock\n    move top of stock to table",
            "count(stock) == 3",
            "count(stock) != 3",
        ),
    ],
    ids=["one card", "all cards", "a card moved twice", "a card moved within its pile"],
)
def test_a_card_is_taken_from_where_it_is(tmp_path, statements, true, false, detail):
    rules = ALIASED.format(statements=statements)
    assert holds_unaided(tmp_path, rules, f"at end: {true}", detail)
    assert not holds_unaided(tmp_path, rules, f"at end: {false}", detail)


EMPTY_AT_FIRST = """
var kept: card?
var n: number = 0
step counting:
    n += 1
main:
    shuffle stock
    kept = top of stock
    while n < 2:
        move kept under stock
        n += 1
    move kept to table
    while n < 4:
        counting
    win 0
"""


@every_detail
def test_what_is_known_at_one_loop_is_not_assumed_at_another(tmp_path, detail):
    assert not holds_unaided(
        tmp_path, EMPTY_AT_FIRST, "before counting: kept == none or kept not in table", detail
    )


# ---- A "loop" ignores a local, the program point or a pile's order

FINITE = {
    "a local": "repeat 70:\n        show top of stock",
    "a step's argument": "for k in 1 to 70:\n        idle(k)",
    "the program point": "while count(table) == 0:\n        move AS to table\n"
    "    move AS under stock\n    while count(table) == 0:\n        move AS to table",
    "a pile's order": "while top of stock != AS:\n        move top of stock under stock",
}


@pytest.mark.parametrize("loops", FINITE.values(), ids=FINITE)
def test_a_game_that_ends_is_not_taken_for_a_loop(tmp_path, loops):
    rules = f"step idle(k: number):\n    show top of stock\nmain:\n    {loops}\n    win 0"
    assert games.find_repeat(program_with(tmp_path, rules, "ends"), Record(), "main") is None


@pytest.mark.parametrize(
    ("body", "needs"),
    [
        ("move top of stock under stock", "with no luck or choice in it"),
        (
            "shuffle stock\n        move top of stock to table\n        move all of table under stock",
            "if the shuffles fall the same way",
        ),
        ("0 chooses wait or draw", "if the players repeat their moves"),
        ("0 chooses wait", "with no luck or choice in it"),
    ],
    ids=["neither", "luck", "stubborn players", "a forced move"],
)
def test_a_loop_says_what_it_needs(tmp_path, body, needs):
    (result,) = tiny_results(tmp_path, DRAWING.replace("0 chooses draw", body), "ends")
    assert result.verdict == "refuted"
    assert result.exhibit.closing.endswith(f"for ever, {needs}.")


def test_a_step_that_ends_each_time_is_not_blamed_for_the_loop_around_it(tmp_path):
    rules = """
    step cutting:
        while top of stock != AS:
            move top of stock under stock
        move top of stock under stock
    action wait(p):
        show top of stock
    step dithering:
        restart dithering
    main:
        while true:
            0 chooses wait
            cutting
    """
    program, record = program_with(tmp_path, rules, "ends"), Record((), ("wait",) * 4)
    assert games.find_repeat(program, record, "main").loop.period["cutting"] == 1
    assert games.find_repeat(program, record, "cutting") is None
    restarting = program_with(tmp_path, rules.replace("    cutting\n", "    dithering\n"), "ends")
    assert games.find_repeat(restarting, record, "dithering")
    assert not is_valid(Model(restarting), [], Lemma(Detail.COUNTS, {}, (Ranking("dithering", {}),)))
