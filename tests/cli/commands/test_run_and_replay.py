import json
from pathlib import Path

import pytest

from support.command import cardproof
from support.rulesets import write_rules

TICKING = """
var n: number = 0
step tick:
    n = 3 if n == 7 else n + 1
main:
    while n >= 0:
        tick
"""
SHUFFLING = "step mixing:\n    shuffle stock\nmain:\n    while count(stock) > 0:\n        mixing\n"


def edit(name, **changes):
    Path(name).write_text(json.dumps(json.loads(Path(name).read_text()) | changes, indent=1))


def test_json_has_the_result_and_every_decision(duel):
    result = cardproof("run", duel, "--deal", "AH KS JS / JH QH QS", "--set", "prize=3", "--json").json
    assert (result["status"], result["winners"], result["scores"]) == ("finished", [0], [3, 0])
    assert result["times"] == {"lay": 2, "dealing": 1, "laying": 1}
    assert result["decisions"][0] == {"player": 0, "legal": ["lay AH"], "chosen": "lay AH"}
    assert result["decisions"][1]["legal"] == ["lay JH", "lay QH"]


def test_the_seed_that_is_drawn_gives_the_same_game_again(duel):
    first = cardproof("run", duel, "--json").json
    assert cardproof("run", duel, "--json", "--seed", first["seed"]).json == first


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize(
    ("rules", "flags"),
    [(None, []), (TICKING, []), (TICKING, ["--max-steps", 20]), (SHUFFLING, ["--max-steps", 5])],
)
def test_a_replay_tells_what_the_run_told(duel, tmp_path, rules, flags, form):
    game = write_rules(tmp_path, rules) if rules else duel
    run = cardproof("run", game, "--save", "games/one.json", *flags, *form)
    assert run.status == 0
    assert cardproof("replay", "games/one.json", *form) == run


def test_a_loop_is_told_once_round(tmp_path):
    path = write_rules(tmp_path, TICKING)
    result = cardproof("run", path, "--json").json
    assert (result["status"], result["loop"]) == ("loops", {"lead_in": {"tick": 3}, "period": {"tick": 5}})
    assert cardproof("run", path).stdout.splitlines()[1:] == [
        *(f"N: {n}" for n in (1, 2, 3)),
        "From here on, this repeats:",
        *(f"N: {n}" for n in (4, 5, 6, 7, 3)),
        "The game loops: the same position comes back for ever. "
        "Before the cycle: tick × 3. In each turn of it: tick × 5.",
    ]


def test_a_game_is_stopped_at_its_limit(tmp_path):
    outcome = cardproof("run", write_rules(tmp_path, SHUFFLING), "--max-steps", 5, "--json")
    assert (outcome.status, outcome.json["status"], outcome.json["times"]) == (0, "stopped", {"mixing": 5})


@pytest.mark.parametrize(
    ("statement", "reason"),
    [("seat(0) chooses lay", "has no legal move"), ("move top of table to stock", "table")],
)
def test_rules_that_cannot_go_on_exit_1_with_their_place(tmp_path, statement, reason):
    path = write_rules(tmp_path, f"action lay(p, card in hand[p]):\n    win p\nmain:\n    {statement}\n")
    for form in ([], ["--json"]):
        outcome = cardproof("run", path, *form)
        assert outcome.status == 1
        assert reason in outcome.stderr.splitlines()[0]
        assert "tiny.cards:12:" in outcome.stderr
    assert outcome.json["status"] == "failed"


def test_an_illegal_move_in_a_file_is_told_with_its_line_and_rule(duel):
    cardproof("run", duel, "--deal", "AH KS", "--save", "game.json")
    edit("game.json", moves=["lay KS"])
    outcome = cardproof("replay", "game.json")
    line = Path("game.json").read_text().splitlines().index('  "lay KS"') + 1
    assert outcome.status == 2
    assert f"game.json:{line}:3" in outcome.stderr
    assert "Lay a heart [bold]if[/bold] you can." in outcome.stderr


def test_a_file_may_end_in_the_middle_of_the_game(duel):
    cardproof("run", duel, "--deal", "AH", "--save", "game.json")
    edit("game.json", moves=["lay AH"])
    assert "The game is not over: seat 1 is to move." in cardproof("replay", "game.json").stdout
    edit("game.json", moves=[], shuffles=[])
    assert cardproof("replay", "game.json").stdout.endswith("ends here, before a shuffle.\n")
    assert cardproof("replay", "game.json", "--json").json["status"] == "playing"


def test_a_counterexample_is_told_up_to_its_moment(duel):
    cardproof("run", duel, "--save", "game.json")
    edit("game.json", claim="after dealing: count(stock) == 0")
    outcome = cardproof("replay", "game.json")
    assert outcome.status == 0
    assert "Seat 1 is dealt" in outcome.stdout
    assert "Seat 0: lay" not in outcome.stdout
    assert "the stock has 2 cards" in outcome.stdout.splitlines()[-1]


def test_a_counterexample_that_no_longer_is_one_exits_1(duel):
    cardproof("run", duel, "--save", "game.json")
    edit("game.json", claim="small_prize")
    outcome = cardproof("replay", "game.json")
    assert (outcome.status, "shows nothing about `small_prize`" in outcome.stdout) == (1, True)


def test_a_replay_as_one_seat(tmp_path):
    saved, deal = tmp_path / "game.json", "1R 2R 3R 4R 5R / 1G 2B 1B 3W 4W"
    cardproof("play", "hanabi", "--deal", deal, "--seed", 1, "--save", saved, input="hint_number 1 1\nquit\n")
    told = cardproof("replay", saved, "--as", 0).stdout
    assert "Seat 1 is dealt 1G 2B 1B 3W 4W" in told
    assert "5R" not in told
    view = cardproof("replay", saved, "--as", 0, "--json").json
    assert view["zones"]["hand[0]"] == [None] * 5
    assert "tell of that number: cards 1 and 3 of seat 1's hand" in view["log"]
    assert cardproof("replay", saved, "--as", 2).status == 2
