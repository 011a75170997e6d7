"""What a player is offered."""

import pytest

from support.outcomes import table

PLAY = """
action play(p, card in hand[p]):
    move card to table
main:
    move all of [JH, JS, KH, AS] to hand[0]
    0 chooses play
"""


def duty(name, *lines):
    return f"duty {name} on play(p, c):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("duties", "legal"),
    [
        (duty("a", "if able: c.suit == hearts", "if able: c.rank == ace"), "JH KH"),
        (duty("a", "if able: c.rank == ace", "if able: c.suit == hearts"), "AS"),
        (duty("a", "if able: c.rank == queen"), "AS JH JS KH"),
        (duty("a", "if able: c.rank == ace") + duty("b", "must: c.suit == hearts"), "JH KH"),
        (duty("a", "must: c.order > 1", "must: 6 / (c.order - 1) == 2"), "AS"),
        (duty("a", "if able: p can play and c.rank == king"), "KH"),
    ],
)
def test_every_must_applies_first_and_then_each_if_able(tmp_path, duties, legal):
    assert table(tmp_path, PLAY + duties).legal == [f"play {card}" for card in legal.split()]


def test_a_player_without_a_move_is_stuck(tmp_path):
    played = table(tmp_path, PLAY + duty("never", "must: false"))
    assert (played.failure, played.readings("never_stuck")) == ("`0` has no legal move", (0, 0))


def test_may_adds_decline_and_can_heeds_the_musts(tmp_path):
    rules = PLAY.replace("0 chooses play", "if not 1 can play and 0 can play:\n        0 may play")
    assert table(tmp_path, rules + duty("a", "must: c == KH")).legal == ["decline", "play KH"]
    assert table(tmp_path, rules + duty("a", "must: c == QH")).game.status == "finished"


@pytest.mark.parametrize("duties", ["", duty("a", "must: c != KH", "if able: c.suit == hearts")])
def test_can_with_a_card_asks_about_that_move(tmp_path, duties):
    asking = "move all of (c for c in deck where 0 can play(c)) to hand[1]\n    1 chooses play"
    asked = table(tmp_path, PLAY.replace("0 chooses play", asking) + duties)["hand[1]"]
    assert sorted(f"play {card}" for card in asked.split()) == table(tmp_path, PLAY + duties).legal


def test_an_action_run_by_name_ignores_its_duties(tmp_path):
    rules = PLAY.replace("0 chooses play", "play(0, AS)") + duty("never", "must: false")
    assert table(tmp_path, rules)["table"] == "AS"


@pytest.mark.parametrize(
    ("parameters", "legal"),
    [
        ("n in 1 to 6 where n mod 3 == 0", ["3", "6"]),
        ("n in [count(stock), 2, 8]", ["2", "8"]),
        ("s in [hearts, none]", ["hearts", "none"]),
        ("s in (c.suit for c in stock)", ["hearts", "spades"]),
        ("q in seats where q != p", ["1"]),
        ("a in 1 to 2, b in a to 2", ["1 1", "1 2", "2 2"]),
        ("n in []", []),
        ("n in 1 to size", ["1", "2"]),
    ],
)
def test_chosen_arguments(tmp_path, parameters, legal):
    rules = f"var size: number = 2\naction say(p, {parameters}):\n    show AS\nmain:\n    0 chooses say"
    assert table(tmp_path, rules).legal == [f"say {words}" for words in legal]


@pytest.mark.parametrize(("count", "moves"), [("2", 28), ("0 to 2", 37), ("8", 1)])
def test_several_cards_are_chosen_as_a_set(tmp_path, count, moves):
    rules = f"action lay(p, cs in {count} of stock):\n    move all of cs to table\nmain:\n    0 chooses lay"
    assert len(set(table(tmp_path, rules).legal)) == moves


@pytest.mark.parametrize(("wanted", "sizes"), [(2, {2}), (9, {1, 2, 3})])
def test_an_if_able_weighs_moves_of_every_number_of_cards(tmp_path, wanted, sizes):
    rules = "action lay(p, cs in 1 to 3 of stock):\n    move all of cs to table\nmain:\n    0 chooses lay\n"
    line = f" so_many on lay(p, cs):\n    if able: count(cs) == {wanted}"
    assert {move.count(" ") for move in table(tmp_path, f"{rules}duty{line}").legal} == sizes
    machine = table(tmp_path, f"{rules}advice{line}").game.machine
    advised = machine.listed(machine.advised(machine.offered()))
    assert {machine.write(move).count(" ") for move in advised} == sizes


def test_copies_of_a_card_are_one_move(tmp_path):
    rules = """
        game "Twins"
        use packs
        players 1
        pack short: [king, ace] in [hearts]
        pack 2 of short in stock
        zone stock: set, public
        def is(c: card, wanted: card) = c == wanted
        def passed_on(c: card, wanted: card) = is(c, wanted)
        var aces: number = 0
        action lay(p, cs in 2 of stock):
            aces = count(c for c in stock where passed_on(c, AH))
        main:
            0 chooses lay
        """
    played = table(tmp_path, rules)
    assert played.legal == ["lay AH AH", "lay KH AH", "lay KH KH"]
    assert played.play("lay KH KH")["aces"] == 2
