import copy
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

import cardproof
from support.command import ROOT
from support.command import cardproof as command
from support.duel import DEAL, DUEL
from support.rulesets import write_rules


@pytest.fixture
def duel(tmp_path):
    return cardproof.load(write_rules(tmp_path, DUEL))


def test_everything_public_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert dir(cardproof) == sorted(cardproof.__all__)
    assert all(getattr(cardproof, name).__name__ == name for name in cardproof.__all__)
    names = [*cardproof.__all__, *(name for name in vars(cardproof.Game) if not name.startswith("_"))]
    assert [name for name in names if f"`{name}" not in manual and f".{name}" not in manual] == []


def test_stepping_copying_saving_and_opening(duel, tmp_path):
    game = cardproof.Game(duel, options={"prize": 2}, deal=DEAL)
    assert (game.player, game.legal_moves) == (0, ["lay JH", "lay AH"])
    twins = [game.copy(), copy.copy(game), copy.deepcopy(game)]
    game.play("lay JH")
    game.save(tmp_path / "game.json")
    opened = cardproof.Game.open(tmp_path / "game.json")
    assert (opened, opened.view(1)) == (game, game.view(1))
    assert all(twin != game and twin.player == 0 for twin in twins)
    assert opened.play_bot() == "lay QH"
    assert (opened.status, opened.player, opened.winners, opened.scores) == ("finished", None, [1], [0, 2])
    assert "Seat 0 is dealt 3 cards" in opened.story(1)


def test_a_seed_gives_the_game_that_the_command_plays():
    game, moves = cardproof.Game("linger-longer", players=5, seed=9), []
    while game.status == "playing":
        moves.append(game.play_bot())
    run = command("run", "linger-longer", "--players", 5, "--seed", 9, "--json").json
    assert (moves, game.times) == ([decision["chosen"] for decision in run["decisions"]], run["times"])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda duel: cardproof.load("no-such-game"),
        lambda duel: cardproof.Game(duel, players=3),
        lambda duel: cardproof.Game(duel, options={"prize": 9}),
        lambda duel: cardproof.Game(duel).play("pass"),
        lambda duel: cardproof.Game(duel).play_bot("clever"),
        lambda duel: cardproof.Game(duel).view(-1),
        lambda duel: cardproof.Game.open("no-such-game.json"),
    ],
)
def test_bad_input_raises_the_one_error_type(duel, mistake):
    with pytest.raises(cardproof.CardproofError):
        mistake(duel)


def test_verify(duel):
    results = cardproof.verify(duel, options={"prize": 3}, claims=["small_prize", "at end: max score[1]"])
    assert [(result.verdict, result.value) for result in results] == [("refuted", None), ("proved", 3)]


CALLS = {
    "game": lambda duel, value: cardproof.load(value),
    "variants": lambda duel, value: cardproof.load("war", value),
    "ruleset": lambda duel, value: cardproof.Game(value),
    **{
        name: lambda duel, value, name=name: cardproof.Game(duel, **{name: value})
        for name in ("players", "options", "seed", "deal", "max_steps")
    },
    **{
        f"verify {name}": lambda duel, value, name=name: cardproof.verify(duel, **{name: value})
        for name in ("players", "options", "claims", "timeout")
    },
    "open path": lambda duel, value: cardproof.Game.open(value),
    "save path": lambda duel, value: cardproof.Game(duel).save(value),
    "move": lambda duel, value: cardproof.Game(duel).play(value),
    "bot": lambda duel, value: cardproof.Game(duel).play_bot(value),
    "view seat": lambda duel, value: cardproof.Game(duel).view(value),
    "story seat": lambda duel, value: cardproof.Game(duel).story(value),
}


@pytest.mark.parametrize("call", CALLS)
def test_an_argument_of_the_wrong_type_is_named(duel, call):
    for value in (object(), [0], {1: 2}, -0.5, math.nan, np.zeros(2)):
        with pytest.raises(cardproof.CardproofError, match=f"`{call.split()[-1]}` takes"):
            CALLS[call](duel, value)
    with pytest.raises(cardproof.CardproofError):
        CALLS[call](duel, "2\0")


def test_text_is_no_number_and_a_number_no_move(duel):
    with pytest.raises(cardproof.CardproofError, match="`players` takes a whole number, not '2'"):
        cardproof.Game(duel, players="2")
    with pytest.raises(cardproof.CardproofError, match="`move` takes text, not 0"):
        cardproof.Game(duel).play(0)


@pytest.mark.parametrize("number", [np.int64, np.uint8, float])
def test_any_type_of_number_will_do(duel, tmp_path, number):
    game = cardproof.Game(duel, players=number(2), seed=number(7), max_steps=number(99))
    game.save(tmp_path / "game.json")
    assert cardproof.Game.open(tmp_path / "game.json") == cardproof.Game(duel, seed=7, max_steps=math.inf)
    assert type(game.view(number(1)).seat) is int


FINISH = """
import pickle, sys
game = pickle.load(sys.stdin.buffer)
while game.status == "playing":
    game.play_bot()
pickle.dump((game, game.view(0)), sys.stdout.buffer)
"""


def test_a_game_is_taken_up_in_another_process_without_its_files(tmp_path):
    path = tmp_path / "mine.cards"
    path.write_bytes((ROOT / "rules" / "crazy-eights.cards").read_bytes())
    game = cardproof.Game(path, players=3, seed=4, deal="AS KS")
    for _ in range(9):
        game.play_bot()
    path.unlink()
    elsewhere, view = pickle.loads(
        subprocess.check_output([sys.executable, "-c", FINISH], input=pickle.dumps(game))
    )
    while game.status == "playing":
        game.play_bot()
    assert (elsewhere, view) == (game, game.view(0))
    assert elsewhere.story() == game.story()


def test_a_view_is_pickled_and_copied_and_stays_read_only(duel):
    view = cardproof.Game(duel).view(0)
    for twin in (pickle.loads(pickle.dumps(view)), copy.deepcopy(view), copy.copy(view)):
        assert (twin, hash(twin)) == (view, hash(view))
        with pytest.raises(TypeError):
            twin.zones["stock"] = ()


def test_saving_after_a_change_of_folder(tmp_path, monkeypatch):
    write_rules(tmp_path, DUEL)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    rules = cardproof.load("tiny.cards")
    monkeypatch.chdir("elsewhere")
    game = cardproof.Game(rules)
    game.save("game.json")
    assert cardproof.Game.open("game.json") == game


def test_opening_warns_of_changed_rules(duel, tmp_path):
    cardproof.Game(duel).save(tmp_path / "game.json")
    write_rules(tmp_path, DUEL.replace("win winner", "win left(winner)"))
    with pytest.warns(UserWarning, match="the rules have changed") as caught:
        cardproof.Game.open(tmp_path / "game.json")
    assert caught[0].filename == __file__
