import copy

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
