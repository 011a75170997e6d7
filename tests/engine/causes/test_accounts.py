"""A counterexample is short, tells what the claim depends on, and ends in a sentence."""

from pathlib import Path

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.exhibits import exhibit
from cardproof.prove.kernel.games import extreme_reading
from cardproof.prove.search.random_play import Samples
from cardproof.prove.search.shortcuts import with_fewer_deals
from support.deciding import tiny_results
from support.rulesets import write_rules

BOLTS = Path(__file__).parents[2] / "rules/unlisted/bolts.cards"
FINES = """
var fines[player]: number = 0
var purse[player]: number = 10
var noise: number = 0
def is_poor(p: player) = purse[p] < 5
def worth(p: player) = purse[p] + fines[p]
step fining(p: player):
    fines[p] += 1
    if fines[p] == 2:
        purse[p] -= 7
step turn:
    noise += 1
    fining(1)
main:
    repeat 3:
        turn
    win 0
"""
PLAYING = """
action play(p, card in hand[p]):
    move card under stock
duty no_aces on play(p, card):
    must: card.rank != ace
main:
    move AS to hand[0]
"""


def story(shown):
    return [f"{cause.when}: {cause.text}".removeprefix(": ") for cause in shown.account] + [shown.closing]


def story_of(folder, rules, claim):
    (result,) = tiny_results(folder, rules, claim)
    assert result.verdict == "refuted"
    return story(result.exhibit)


def test_a_fall_in_the_score_takes_three_deals_and_blames_the_variant():
    setup = configure(load(BOLTS), options={"players": 3})
    claim = claim_from_text(setup.ruleset, "after round: all(score[p] >= old(score[p]) for p in defenders)")
    program, prop = lower(setup, [claim]), property_for(0, claim, setup)
    samples = Samples(program)
    samples.extend_to(1500)
    long_game = samples.extremes[0, False].record()
    record = with_fewer_deals(program, claim.assertion, prop, long_game, 0, lambda: None)
    assert len(long_game.shuffles) > len(record.shuffles) == 3
    shown = exhibit(program, claim.assertion, extreme_reading(program, record, 0, False, 0, True))
    *bolts, fine = shown.account
    assert all("has taken no cards" in cause.text for cause in bolts) and len(bolts) == 3
    assert "lowers seat" in fine.text and "-= 120" in fine.at.text and fine.at.source.name == str(BOLTS)
    assert "has fallen from 0 to -120" in shown.closing


def test_only_what_the_claim_depends_on_is_told(tmp_path):
    assert story_of(tmp_path, FINES, "after turn: not any(is_poor(p) for p in seats)") == [
        "Turn 1: The rule `fining` raises seat 1's fines from 0 to 1.",
        "Turn 2: The rule `fining` raises seat 1's fines from 1 to 2.",
        "Turn 2: Seat 1 has 2 fines, so the rule `fining` lowers seat 1's purse from 10 to 3.",
        "After turn 2, seat 1 is poor: seat 1's purse is 3, less than 5.",
    ]


@pytest.mark.parametrize(
    ("claim", "closing"),
    [
        ("at end: 1 in winners", "The game is over, and seat 1 does not win: seat 0 wins."),
        ("at end: count(winners) == 2", "The game is over, and there is 1 winner, not 2: that is seat 0."),
        (
            "before main: is_poor(0)",
            "From the very start, seat 0 is not poor: seat 0's purse is 10, no less than 5.",
        ),
        ("after turn: purse[1] >= old(purse[1])", "After turn 2, seat 1's purse has fallen from 10 to 3."),
        ("max max(fines[p] for p in seats) == 2", "Now seat 1 has 3 fines, more than 2."),
        (
            "after turn: all(worth(p) > 5 for p in seats)",
            "After turn 2, seat 1's worth is 5: seat 1's purse is 3 and seat 1 has 2 fines.",
        ),
        ("only(hand[0]) != AS", None),
    ],
)
def test_the_last_sentence(tmp_path, claim, closing):
    last = story_of(tmp_path, FINES, claim)[-1]
    assert last == closing if closing else "the claim has no value, and so counts as false" in last


def test_a_stuck_player_is_told_which_duty_forbids_what(tmp_path):
    assert story_of(tmp_path, f"{PLAYING}    0 chooses play\n", "never_stuck") == [
        "The rule `main` moves AS from the stock to seat 0's hand.",
        "The rule `main` asks seat 0 to play.",
        "The rule `no_aces` forbids “play AS”: AS is an ace.",
        "So seat 0 has no legal move.",
    ]


def test_a_player_with_no_cards(tmp_path):
    assert "Seat 1's hand has no cards." in story_of(
        tmp_path, f"{PLAYING}    1 chooses play\n", "never_stuck"
    )


def test_a_fault_is_traced_to_where_the_cards_went(tmp_path):
    rules = "main:\n    move all of stock to hand[0]\n    move top of stock to hand[1]\n"
    first, *rest = story_of(tmp_path, rules, "no_errors")
    assert first.endswith("from the stock to seat 0's hand.")
    assert rest == ["The rule `main` comes to `top of stock`.", "It cannot go on: the stock has no cards."]


def test_a_loop_says_why_it_goes_on(tmp_path):
    rules = "var level: number = 0\nmain:\n    while level < 2:\n        level = 1 - level\n    win 0\n"
    *changes, again, _ = story_of(tmp_path, rules, "game_ends")
    assert len(changes) == 2 and all("the level" in change for change in changes)
    assert again.endswith("less than 2, so the rule `main` goes round again.")


def test_a_def_that_the_author_replaced_is_blamed_before_the_rule_that_uses_it(tmp_path):
    path = write_rules(
        tmp_path, 'variant "Ours" of thousand\nreplace def defender_gain(p: player) = -10', "ours"
    )
    setup = configure(load(path))
    claim = setup.ruleset.claims["defenders_never_lose"]
    program = lower(setup, [claim])
    samples = Samples(program)
    samples.extend_to(1)
    game = extreme_reading(program, samples.extremes[0, False].record(), 0, False, 0, True)
    cause = exhibit(program, claim.assertion, game).account[-1]
    assert "`scoring`, with your `defender_gain`, lowers" in cause.text
    assert (cause.at.source.name, cause.at.line) == (str(path), 2)


ROLES = """
var chief: player = 0
var barred[player]: bool = false
var purse[player]: number = 0
step paying:
    purse[1] += 1
step turn:
    barred[1] = purse[1] == 1
    paying
    chief = 1
main:
    repeat 2:
        turn
    win 0
"""


@pytest.mark.parametrize(
    "claim",
    ["at end: all(p in winners for p in seats where barred[p])", "at end where barred[1]: 1 in winners"],
)
def test_what_makes_a_seat_or_a_moment_count_is_told(tmp_path, claim):
    assert "Turn 2: The rule `turn` notes that seat 1 is barred." in story_of(tmp_path, ROLES, claim)


def test_the_last_sentence_has_the_role_of_its_seat_and_the_step_around(tmp_path):
    closing = story_of(tmp_path, ROLES, "after paying: not barred[chief]")[-1]
    assert closing == "In turn 2, after the paying, seat 1 is the chief and is barred."


def test_a_game_that_meets_a_claim_has_the_figure_of_its_table(tmp_path):
    claim = "at end: possible purse[1] == (2 if players == 2 else 7) + (1 if barred[0] else 0)"
    (result,) = tiny_results(tmp_path, ROLES, claim)
    assert "7" not in result.exhibit.closing and "seat 0 is barred" in result.exhibit.closing


def test_a_restart_names_the_step_that_starts_again(tmp_path):
    rules = (
        "step checking:\n    restart dealing\nstep dealing:\n    checking\nmain:\n    dealing\n    win 0\n"
    )
    (result,) = tiny_results(tmp_path, rules, "ends")
    assert "starts the dealing again" in result.exhibit.account[-1].text
    assert result.exhibit.period in ("the dealing", "the checking")


def test_equal_counts_are_each_given(tmp_path):
    closing = story_of(tmp_path, FINES, "before main: fines[0] != fines[1]")[-1]
    assert closing == "From the very start, seat 0 has no fines, and seat 1 has no fines."


def test_a_card_that_is_read_in_two_ways_is_named_once(tmp_path):
    rules = "main:\n    move all of (c for c in stock where c.rank == ace) to hand[0]\n    win 0\n"
    claim = "at end: count(hand[0]) + count(c for c in hand[0] where c.suit == spades) < 3"
    assert (
        story_of(tmp_path, rules, claim)[0] == "The rule `main` moves AH AS from the stock to seat 0's hand."
    )


def test_a_card_that_comes_and_goes_is_named_once_each_way(tmp_path):
    rules = """
    step turn:
        move all of (c for c in table where c.rank == ace) to stock
        move AS to table
    main:
        move KH to table
        repeat 4:
            turn
        win 0
    """
    assert story_of(tmp_path, rules, "at end: count(table) < 2")[1] == (
        "Turns 1 to 4: The rule `turn` moves AS (more than once) to the table "
        "and AS (more than once) from there."
    )


def test_a_number_of_cards_is_all_that_the_rule_moved_in_that_time(tmp_path):
    rules = """
    game "Sweeping"
    use packs
    players 2
    pack french52 in stock
    zone stock: pile, hidden
    zone taken: set, public
    step turn:
        move top 4 of stock to taken
    main:
        repeat 12:
            turn
        win 0
    """
    assert story_of(tmp_path, rules, "at end: count(c for c in taken where c.suit >= hearts) < 24")[0] == (
        "Turns 1 to 12: The rule `turn` moves 48 cards from the stock to the taken cards."
    )


@pytest.mark.parametrize(
    ("bonus", "told"),
    [
        (0, "raises the purse from 0 to 9, in 9 steps."),
        (10, "changes the purse 9 times, the last time from 88 to 89."),
    ],
)
def test_a_rule_is_not_credited_with_what_another_did_in_between(tmp_path, bonus, told):
    rules = f"""
    var purse: number = 0
    step paying:
        purse += 1
    step turn:
        paying
        purse += {bonus}
    main:
        repeat 9:
            turn
        win 0
    """
    assert story_of(tmp_path, rules, "at end: purse < 9")[0] == f"Turns 1 to 9: The rule `paying` {told}"
