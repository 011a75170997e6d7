"""`verify --accept`: what it writes, and what it never does."""

from pathlib import Path

import pytest

from cardproof.cli.verify_run import Run
from support.command import cardproof
from support.laps import GREEDY, LAPS
from support.rulesets import write_rules

ADDED = '''
# What these rules change in Laps, as found by `cardproof verify --accept`.

# It comes out otherwise with 2 players.
replace claim equal_hands when players == 3:
    """Hands are equal after a lap."""

# It was 4.
replace claim longest:
    """The longest game has {3 if players == 2 else 2} laps."""
    max times(lap) == 3 if players == 2 else 2

# It was 10.
replace claim best:
    """Nobody scores more than 3 points."""
    at end: max score[0] == 3

# It was 1/8.
replace claim first_ace:
    """You hold the ace of hearts after one lap."""
    after lap: chance AH in hand[0] is 1/(4 if players == 2 else 8)

# It fails with these rules: expected `count(hand[0]) == 1`, but count(hand[0]) is 2.
drop example "Each draws one"
example "Lap, with Greedy" with players = 2:
    from lap
    0 draw
    1 draw
    expect count(hand[0]) == 2 and count(stock) == 5
'''
# One table and few claims, to be quick.
SMALL = LAPS.replace("players 2 to 3", "players 2") + "drop claim an_ace, first_ace, longest\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, no_workers):
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, SMALL, "laps")


def accept(variant, *flags):
    """The outcome, and what was added to the file."""
    path = write_rules(Path(), variant, "mine")
    before = path.read_text()
    done = cardproof("verify", "mine", "--accept", "--jobs", 1, *flags)
    assert path.read_text().startswith(before)
    return done, path.read_text().removeprefix(before)


def house_rule(*lines):
    return "\n".join(['variant "Mine" of laps', *lines, ""])


def test_a_variant_is_brought_up_to_date_once_and_for_all(tmp_path):
    write_rules(tmp_path, LAPS, "laps")
    done, added = accept(GREEDY)
    assert (done.status, added) == (0, ADDED)
    assert " ".join(ADDED.split()) in " ".join(done.stdout.split())
    assert (
        "this prose still speaks of 10; is it true?   laps.cards:2\n  The prize is 10 points." in done.stdout
    )
    assert [cardproof(command, "mine", "--jobs", 1).status for command in ("verify", "test")] == [0, 0]
    again, more = accept(Path("mine.cards").read_text())
    assert (again.status, more, "Nothing to add" in again.stdout) == (0, "", True)


def test_claims_turn_round_and_what_has_lost_its_meaning_goes():
    done, added = accept(
        house_rule(
            "drop option prize",
            "drop step paying",
            "drop var score",
            "replace main:",
            "    lap",
            "    win 0",
            "replace step lap:",
            "    0 chooses draw",
        ),
        "--json",
    )
    assert 'replace false claim equal_hands:\n    """Hands are equal after a lap."""\n' in added
    assert 'replace claim stock_lasts when players == 2:\n    """The stock lasts."""\n' in added
    assert "\ndrop claim best\n" in added
    assert added.endswith('\ndrop example "Each draws one"\n')
    assert [change.get("claim") for change in done.json["accepted"]] == [
        "best",
        "equal_hands",
        "stock_lasts",
        None,
    ]
    assert (done.status, all(result["as_expected"] for result in done.json["results"])) == (0, True)


@pytest.mark.parametrize(
    ("lines", "claim"),
    [
        (["duty never on draw(p):", "    must: count(hand[p]) < 1"], "never_stuck"),
        (["after paying:", "    move top of stock to hand[0]"], "no_errors"),
        (["replace main:", "    lap"], "has_outcome"),
    ],
)
def test_a_broken_game_is_never_accepted(lines, claim):
    done, added = accept(house_rule(*lines))
    assert (done.status, added) == (1, "")
    assert f"mend {claim} first" in done.stdout


def test_an_unknown_is_never_accepted():
    done, added = accept(house_rule("default prize = 3"), "--timeout", 1e-9, "--no-cache")
    assert (done.status, added) == (3, "")
    assert "best: it is unknown, and only a verdict is accepted; try a larger --timeout" in done.stdout


def test_what_is_the_authors_own_or_the_bases_is_left(tmp_path):
    write_rules(tmp_path, SMALL + "claim wrong_already:\n    count(hand[0]) == 0\n", "laps")
    done, added = accept(
        house_rule("default prize = 3", "replace claim best:", "    at end: max score[0] == 4")
    )
    assert (done.status, added) == (1, "")
    assert "best: it is your own, at mine.cards:3" in done.stdout
    assert "wrong_already: it comes out that way without this variant too" in done.stdout


@pytest.mark.parametrize("edited", ["mine.cards", "laps.cards"])
def test_an_edit_made_meanwhile_is_not_lost(monkeypatch, edited):
    def finish(_run):
        with open(edited, "a") as file:
            file.write("# meanwhile\n")

    monkeypatch.setattr(Run, "finish", finish)
    done, added = accept(house_rule("default prize = 3"))
    assert (done.status, added.replace("# meanwhile\n", "")) == (2, "")
    assert f"{edited} was edited meanwhile" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["laps"], "this is a game"),
        (["barrel"], "does not change a bundled file"),
        (["laps", "--with", "other", "--with", "mine"], "Mine does not build on Other"),
        (["mine", "--players", 2], "leave out --players"),
        (["mine", "--claim", "best"], "leave out --claim"),
        (["mine", "--watch"], "--watch"),
        (["slip"], "nothing is called `hnad`"),
    ],
)
def test_what_cannot_be_accepted_is_refused(tmp_path, arguments, message):
    write_rules(tmp_path, house_rule("default prize = 3"), "mine")
    write_rules(tmp_path, 'variant "Other" of laps\n', "other")
    write_rules(tmp_path, house_rule("claim mine:", "    count(hnad[0]) == 0"), "slip")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = cardproof("verify", *arguments, "--accept")
    assert (done.status, message in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failed_example_is_offered_for_acceptance_only_if_it_is_inherited():
    write_rules(Path(), GREEDY, "mine")
    assert "cardproof verify mine.cards --accept" in cardproof("test", "mine.cards").stdout
    write_rules(Path(), 'variant "Own" of laps\nexample "Wrong":\n    from lap\n    expect false\n', "own")
    done = cardproof("test", "own.cards")
    assert done.status == 1 and "--accept" not in done.stdout
