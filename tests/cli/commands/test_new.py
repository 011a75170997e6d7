from pathlib import Path

import pytest

from support.command import cardproof


def test_a_new_game_runs_and_keeps_its_examples_and_claims(duel):
    assert cardproof("new", "my gra-żuk").status == 0
    assert cardproof("check", "my gra-żuk.cards").stdout == "ok  My Gra Żuk\n"
    assert cardproof("run", "my gra-żuk", "--json").json["status"] == "finished"
    assert cardproof("test", "my gra-żuk").status == 0
    assert cardproof("verify", "my gra-żuk", "--players", 2, "--jobs", 1).status == 0


@pytest.mark.parametrize(
    ("name", "base", "title"),
    [
        ("house", "leduc-poker", "Leduc Poker with House"),
        ("leduc-poker", "leduc-poker", "Leduc Poker with Leduc Poker"),
        ("sub/$x", "duel", "Tiny with $x"),
    ],
)
def test_a_new_variant_finds_its_game(duel, name, base, title):
    assert cardproof("new", name, "--from", base).status == 0
    assert cardproof("check", f"{name}.cards").stdout == f"ok  {title}\n"


def test_a_link_to_nowhere_is_not_written_through(duel):
    Path("link.cards").symlink_to("target.cards")
    assert cardproof("new", "link").status == 2
    assert not Path("target.cards").exists()


def test_a_new_variant_lists_names_as_it_would_write_them_and_says_where_the_rules_are(duel):
    said = cardproof("new", "house", "--from", "leduc-poker").stdout
    assert Path(said.split(" are in ")[1].strip()).read_text().startswith('game "Leduc Poker"')
    names = Path("house.cards").read_text()
    assert all(
        name in names for name in ("hand[player]", "stake[player]", "paying(winner: player)", "fold(p)")
    )
