"""`cardproof verify`: what it says, what it writes, and how it exits."""

import json
import shlex
from pathlib import Path

import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from cardproof.engine.saved import read_saved
from support.command import ROOT, cardproof
from support.other_solver import answers_of_cvc5
from support.rulesets import write_rules

RACE = '''
game "Race"
use packs
players 2 to 3
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock
option prize: 1 to 3 = 1
zone stock: pile, hidden
zone hand[player]: set, private
var score[player]: number = 0
action draw(p):
    move top of stock to hand[p]
step lap:
    for p in seats:
        p chooses draw
step tie_break:
    score[0] += 1
main:
    shuffle stock
    while count(stock) >= players:
        lap
    if count(stock) > 2:
        tie_break
    score[0] += prize
    win 0
claim equal_hands:
    """Hands are [bold]equal[/bold] after a lap."""
    after lap: count(hand[0]) == count(hand[1])
false claim stock_lasts when players == 2:
    """The stock lasts."""
    count(stock) > 0
claim top_prize when prize == 3:
    at end: score[0] == 3
claim never_made when prize > 3:
    count(stock) == 0
'''


@pytest.fixture(autouse=True)
def race(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_rules(tmp_path, RACE, "race")


def verify(*arguments):
    return cardproof("verify", "race", "--jobs", 1, *arguments)


def claims(*texts):
    return [part for text in texts for part in ("--claim", text)]


def line_of(text):
    return next(number for number, line in enumerate(RACE.lstrip().splitlines(), 1) if text in line)


def test_a_whole_file_in_a_card_players_words():
    done = verify()
    assert (done.status, done.stderr) == (0, "")
    claims, warnings, summary = done.stdout.split("\n\n")
    assert claims.splitlines()[:2] == ["Race", "  2 3  players"]
    assert claims.splitlines()[5:] == [
        "  ✓ ✓  game_ends    Every game ends.",
        "  ✓ ✓  equal_hands  Hands are [bold]equal[/bold] after a lap.",
        "  ✗ .  stock_lasts  The stock lasts.   (expected)",
        "  ✓ ✓  top_prize    at end: score[0] == 3   (with prize=3)",
    ]
    never = "can never apply with the default options (proved)"
    assert f"warning: the rule `tie_break` {never}   race.cards:{line_of('step tie_break')}" in warnings
    assert "warning: `never_made` was not checked" in warnings
    assert summary.startswith("12 proved (✓), 1 refuted (✗); all as claimed.")
    assert not any(word in done.stdout for word in ("invariant", "model", "solver", "ranking", "replay"))
    in_full = verify("--verbose").stdout
    assert "With 3 players, proved: exhaustive search, " in in_full
    assert f"race.cards:{line_of('count(stock) > 0')}\n" in in_full


def test_the_json_of_a_whole_file():
    content = verify("--json").json
    assert [(r["claim"], r["verdict"]) for r in content["results"] if r["options"]["players"] == 3] == [
        *((name, "proved") for name in ("never_stuck", "no_errors", "has_outcome", "game_ends")),
        *(("equal_hands", "proved"), ("top_prize", "proved")),
    ]
    assert all(r["method"] and r["seconds"] >= 0 and r["as_expected"] for r in content["results"])
    assert content["results"][-1]["options"] == {"players": 3, "prize": 3}
    assert [rule["proved_unreachable"] for rule in content["idle_rules"]] == [True, True]
    assert [claim["claim"] for claim in content["unchecked_claims"]] == ["never_made"]


def test_typed_claims_of_every_form():
    wanted = {
        "max times(lap)": ("proved", 4),
        "at end: min count(hand[0]) == 3": ("refuted", 4),
        "possible AS in hand[1]": ("proved", None),
        "possible count(hand[1]) == 5": ("refuted", None),
        "ends lap": ("proved", None),
        "equal_hands": ("proved", None),
    }
    done = verify("--players", 2, "--json", *claims(*wanted))
    assert {r["claim"]: (r["verdict"], r.get("value")) for r in done.json["results"]} == wanted
    assert done.status == 1


def test_a_counterexample_is_told_and_can_be_replayed():
    done = verify("--players", 2, "--save", "my games", *claims("count(hand[1]) < 2"))
    *_, closing, hint = done.stdout.split("\n\n")[0].splitlines()
    assert done.status == 1
    assert done.stdout.count("Seat 1 chooses “draw”") == 2 and "Seat 0" not in done.stdout
    assert closing.strip() == "Now seat 1's hand has 2 cards.   --claim:1"
    _, *command = shlex.split(hint.partition(": ")[2])
    assert Path(command[-1]).parent == Path("my games")
    replayed = cardproof(*command)
    assert (replayed.status, "Now seat 1's hand has 2 cards." in replayed.stdout) == (0, True)


STUCK = """
variant "Stuck" of race
duty only_three on draw(p):
    must: count(hand[p]) < 3
"""


def test_proofs_are_qualified_where_games_break_off(tmp_path):
    write_rules(tmp_path, STUCK, "stuck")
    asked = claims("never_stuck", "equal_hands", "count(stock) > 0", "at end: score[0] == 9")
    done = verify("--with", "stuck.cards", "--players", 2, *asked)
    assert done.status == 1
    assert "Your rule `only_three` forbids “draw”: seat 0's hand has 3 cards.   stuck.cards:" in done.stdout
    assert "So seat 0 has no legal move." in done.stdout
    assert done.stdout.count("games in which somebody is stuck only up to that point") == 1
    assert done.stdout.count("This says nothing") == 1


ENDLESS = """
variant "Endless" of race
replace action draw(p):
    move top of stock under stock
"""


def test_a_loop_is_told_as_lead_in_and_cycle(tmp_path):
    write_rules(tmp_path, ENDLESS, "endless")
    done = verify("--with", "endless.cards", "--players", 2, *claims("game_ends"))
    assert done.status == 1
    assert "From here on it repeats: " in done.stdout
    assert "4 laps" in done.stdout
    assert "for ever, with no luck or choice in it." in done.stdout


def test_all_options_leaves_alone_what_is_set():
    def tables(*arguments):
        results = verify("--all-options", "--json", *claims("at end: max score[0]"), *arguments).json[
            "results"
        ]
        return sorted((*r["options"].values(), r["value"]) for r in results)

    assert tables("--players", 2) == [(2, 1, 1), (2, 2, 2), (2, 3, 3)]
    assert tables("--set", "prize=2") == [(2, 2, 2), (3, 2, 2)]


def test_each_proof_has_a_certificate_that_another_solver_confirms():
    asked = claims("equal_hands", "game_ends", "max times(lap)", "stock_lasts")
    results = verify("--players", 2, "--certificates", "a/b", "--json", *asked).json["results"]
    written = [Path(r["certificate"]) for r in results if "certificate" in r]
    assert sorted(written) == sorted(Path("a/b").iterdir())
    assert ["certificate" in r for r in results] == [True, True, True, False]
    for path in written:
        assert set(answers_of_cvc5(path.read_text())) == {"unsat"}
        commands = [line for line in path.read_text().splitlines() if not line.startswith(";")]
        assert not any(word in line for word in ("lap", "hand", "Race") for line in commands)
    assert written[0].read_text().splitlines()[1:6] == [
        "; Game: Race (race)",
        "; Table: players=2, prize=1",
        f"; Rules: {rules_digest(load('race'))}",
        "; Claim: equal_hands: after lap: count(hand[0]) == count(hand[1])",
        "; Verdict: proved",
    ]


def certified(*arguments):
    verify("--players", 2, "--set", "prize=1", "--certificates", "proofs", *arguments)
    return {path.stem.removeprefix("race-2-") for path in Path("proofs").iterdir()}


def test_a_certificate_is_there_only_while_its_claim_is_proved(race):
    # Nothing is left to check of `never_stuck` and `has_outcome`.
    assert certified() == {"no_errors", "game_ends", "equal_hands"}
    Path("proofs/notes.smt2").write_text("; mine")
    race.write_text(RACE.lstrip().replace("== count(hand[1])", "!= count(hand[1])"))
    assert certified(*claims("equal_hands")) == {"no_errors", "game_ends", "notes"}
    race.write_text(RACE.lstrip() + "drop claim game_ends\n")
    assert certified() == {"no_errors", "equal_hands", "notes"}


def test_a_table_visited_for_one_claim_keeps_its_other_certificates(race):
    race.write_text(RACE.lstrip() + "claim dear when prize == 2:\n    always: score[0] >= 0\n")
    verify("--players", 2, "--set", "prize=2", "--certificates", "proofs")
    before = set(Path("proofs").iterdir())
    verify("--players", 2, "--certificates", "proofs")
    assert len(before) > 1
    assert before < set(Path("proofs").iterdir())


def test_rulesets_of_one_name_keep_their_own_files(race):
    Path("other").mkdir()
    Path("other/race.cards").write_text(RACE.lstrip().replace("score[0] += prize", "score[1] += prize"))
    flags = "--players", 2, "--json", "--certificates", "proofs", *claims("stock_lasts", "equal_hands")
    for saving in ([], ["--save", "games"]):
        first, again = (verify("other/race.cards", *flags, *saving).json["results"] for _ in range(2))
        paths = [result.get("saved_game") or result["certificate"] for result in first]
        assert len(set(paths)) == 4
        assert [result.get("saved_game") or result["certificate"] for result in again] == paths
        assert read_saved(Path(paths[2])).load_rules().roots[0].source.name.endswith("other/race.cards")


def test_verdicts_and_games_depend_on_neither_seed_nor_workers():
    def results(*arguments):
        asked = claims("equal_hands", "max times(lap)", "AS not in hand[1]")
        found = cardproof("verify", "race", "--json", "--no-cache", *asked, *arguments).json["results"]
        games = [Path(r["saved_game"]).read_text() for r in found if "saved_game" in r]
        return [r | {"seconds": 0} for r in found], games

    assert results("--seed", 1, "--jobs", 1) == results("--seed", 2, "--jobs", 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (claims("count(hnad[0]) > 0"), "did you mean `hand`?"),
        (claims("max"), "--claim:1:"),
        (claims("equal_hand"), "equal_hand"),
        (claims("never_made"), "`never_made` is not claimed at any table asked for"),
        (["--players", 3, *claims("stock_lasts")], f"race.cards:{line_of('stock_lasts')}:"),
        (["--players", 4], "2 to 3"),
        (["--set", "price=2"], "prize"),
        (["--timeout", "nan"], "above 0"),
        (["--timeout", 0], "above 0"),
        (["--certificates", "race.cards"], "cannot write to race.cards"),
        (["--save", "race.cards/games"], "cannot write to race.cards"),
        (["missing.cards"], "missing.cards"),
    ],
)
def test_bad_input(arguments, message):
    done = verify(*arguments)
    assert (done.status, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_stored_game_is_replayed_and_named_as_such(race):
    found = verify("--players", 2, "--save", ".", "--json", *claims("stock_lasts")).json["results"][0]
    with_witness = f'count(stock) > 0\n    witness "{found["saved_game"]}"\n'
    race.write_text(RACE.lstrip().replace("count(stock) > 0\n", with_witness))
    assert "(expected; stored game)" in verify(*claims("stock_lasts")).stdout

    game = json.loads(Path(found["saved_game"]).read_text())
    Path(found["saved_game"]).write_text(json.dumps(game | {"moves": game["moves"][:3]}))
    assert "(expected)" in verify(*claims("stock_lasts")).stdout

    Path(found["saved_game"]).unlink()
    done = verify(*claims("stock_lasts"))
    assert (done.status, "cannot read" in done.stderr, "race.cards:" in done.stderr) == (2, True, True)


def test_thousand_with_a_declarer_who_gives_away_one_card(tmp_path):
    rules = (ROOT / "rules" / "thousand.cards").read_text(encoding="utf-8")
    sound = "for p in defenders:\n            declarer chooses give(p)"
    assert sound in rules
    write_rules(tmp_path, rules.replace(sound, "declarer chooses give(left(declarer))"), "edited")
    claim = "after exchange: all(count(hand[p]) == 8 for p in seats)"
    done = cardproof("verify", "edited", "--players", 3, "--save", ".", *claims(claim))
    assert done.status == 1
    assert ", not 8." in done.stdout
    assert "left out" not in done.stdout
    (saved,) = tmp_path.glob("*.json")
    assert [move.split()[0] for move in json.loads(saved.read_text())["moves"]] == ["pass", "pass", "give"]
