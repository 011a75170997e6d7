import pytest

from support.command import cardproof
from support.duel import DUEL
from support.rulesets import write_rules

QUICK = "--games", 20, "--timeout", 0


def changes(result):
    return [(rule["change"], rule["rule"]) for rule in result["rules"]]


def test_a_variant_that_offers_other_moves(duel, tmp_path):
    write_rules(tmp_path, 'variant "Free" of duel\ndrop duty hearts_first\n', "free")
    outcome = cardproof("diff", duel, "--with", "free", *QUICK, "--json")
    found = outcome.json["difference"]
    assert (outcome.status, changes(outcome.json)) == (1, [("removed", "duty hearts_first")])
    assert (found["kind"], found["moves"]) == ("moves", [])
    assert set(found["A"]["legal"]) < set(found["B"]["legal"])
    assert "Seat 0 can also: lay " in cardproof("diff", duel, "free", *QUICK).stdout


def test_an_option_that_changes_scores_and_a_verdict(duel):
    outcome = cardproof("diff", duel, "--set", "prize=2", "--timeout", 120, "--jobs", 1)
    assert outcome.status == 1
    assert "prize: 1 in A, 2 in B" in outcome.stdout
    assert "the scores differ after 2 moves" in outcome.stdout
    assert "small_prize  proved in A, refuted in B" in outcome.stdout


def test_the_story_of_different_scores_ends_where_they_differ():
    told = cardproof("diff", "thousand", "--with", "barrel", "--games", 1, "--timeout", 0).stdout
    change, scores = told.splitlines()[-2:]
    assert "'s score: " in change and "Scores: " in scores
    assert "barrel.cards:" in told and "variants/" not in told


def test_another_winner(duel, tmp_path):
    write_rules(tmp_path, DUEL.replace("win winner", "win left(winner)"), "other")
    found = cardproof("diff", duel, "other", *QUICK, "--json").json["difference"]
    assert (found["kind"], sorted(found["A"]["winners"] + found["B"]["winners"])) == ("result", [0, 1])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("    dealing\n", "    dealing   # first of all\n\n", []),
        ("Lay a heart", "Put down a heart", [("reworded", "duty hearts_first")]),
        ("    shuffle stock\n", "    shuffle stock\n    shuffle stock\n", [("changed", "step dealing")]),
        ("    dealing\n", "    move top of stock under stock\n    dealing\n", [("changed", "main")]),
    ],
)
def test_rules_that_play_alike_are_not_told_apart_by_luck(duel, tmp_path, old, new, expected):
    write_rules(tmp_path, DUEL.replace(old, new), "other")
    outcome = cardproof("diff", duel, "other", *QUICK, "--json")
    assert (outcome.status, outcome.json["difference"], changes(outcome.json)) == (0, None, expected)


def test_telling_something_else_is_no_mere_rewording(tmp_path):
    for name, told in (("one", "count(stock)"), ("other", "count(hand[0])")):
        write_rules(
            tmp_path, DUEL.replace("    dealing\n", f'    dealing\n    tell "{{{told}}} left"\n'), name
        )
    outcome = cardproof("diff", tmp_path / "one", tmp_path / "other", *QUICK, "--json")
    assert changes(outcome.json) == [("changed", "main")]


def test_it_says_how_sameness_was_proved_and_calls_nothing_else_a_proof(duel, tmp_path):
    told = cardproof("diff", duel, duel, *QUICK).stdout
    assert told.endswith("Proved the same with 2 players: the two come to the same program.\n")
    write_rules(tmp_path, DUEL.replace("deal 3", "deal 1"), "duel")
    write_rules(tmp_path, 'variant "Idle" of duel\nvar begun: bool\nafter lay:\n    begun = true\n', "idle")
    outcome = cardproof("diff", duel, "idle", *QUICK)
    assert (outcome.status, "may still differ" in outcome.stdout) == (0, False)
    assert "Proved the same with 2 players, by a complete search of " in outcome.stdout
    told = cardproof("diff", duel, "idle", *QUICK, "--positions", 60).stdout
    assert "Proved" not in told
    assert "No difference was found in 20 games (40 decisions; players: 2)" in told
    assert "may still differ" in told


def test_a_difference_that_the_games_miss_is_found_by_the_search(duel, tmp_path):
    rare = "duty rare on lay(p, card) when p == 0 and hand[p] == [JH, QH, KH]:\n    must: card == JH\n"
    write_rules(tmp_path, f'variant "Rare" of duel\n{rare}', "rare")
    outcome = cardproof("diff", duel, "rare", "--games", 1, "--timeout", 0, "--json")
    assert (outcome.status, outcome.json["sameness"][0]["finding"]) == (1, "differs")
    found = outcome.json["difference"]
    assert (found["A"]["legal"], found["B"]["legal"]) == (["lay JH", "lay QH", "lay KH"], ["lay JH"])


def test_a_table_that_only_one_side_seats(duel, tmp_path):
    write_rules(tmp_path, 'variant "Alone too" of duel\nreplace players 1 to 2, usually 2\n', "alone")
    outcome = cardproof("diff", duel, "alone", *QUICK)
    assert (outcome.status, "Only B can be played by 1." in outcome.stdout) == (1, True)


def test_claims_that_ran_out_of_time_say_what_to_do(duel):
    outcome = cardproof("diff", duel, "--set", "prize=2", "--games", 2, "--timeout", 1e-9, "--no-cache")
    assert "try a larger --timeout" in outcome.stdout
