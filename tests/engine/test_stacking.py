import pytest

from cardproof.engine import session
from cardproof.engine.stacking import stack_deal
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import bundled_program, tiny_program


def zone(game, name):
    number = [zone.name for zone in game.program.zones].index(name)
    return " ".join(game.program.setup.pack.names[card] for card in game.machine.cards_in(number))


def waiting(folder, dealing, deal, seed=0):
    declared = "zone heap[player]: pile, hidden\naction wait(p):\n    win p\n"
    rules = f"{declared}main:\n{dealing}    seat(0) chooses wait\n"
    return session.start(tiny_program(folder, rules), seed, deal)


def test_groups_go_in_the_order_dealt_and_then_to_what_is_left(tmp_path):
    dealing = """\
    shuffle stock
    move top 1 of stock to table
    deal 2 from stock to heap[p] for p in seats from seat(1)
"""
    game = waiting(tmp_path, dealing, "AS JH / KH QS / JS AH KS")
    assert [zone(game, name) for name in ("heap[1]", "heap[0]", "stock")] == ["AS JH", "KH QS", "JS AH KS"]
    assert zone(game, "table") == "QH"


def test_a_deal_written_as_a_loop_over_the_seats_is_one_deal(tmp_path):
    dealing = "    shuffle stock\n    for p in seats:\n        deal 2 from stock to heap[p]\n"
    game = waiting(tmp_path, dealing, "AS JH / KH QS")
    assert (zone(game, "heap[0]"), zone(game, "heap[1]")) == ("AS JH", "KH QS")


def test_without_a_deal_the_one_group_is_the_pile(tmp_path):
    assert zone(waiting(tmp_path, "    shuffle stock\n", "KS, AH"), "stock").startswith("KS AH")


def test_cards_not_named_follow_the_seed():
    program = bundled_program("thousand")
    games = [session.start(program, seed, " / AS") for seed in (1, 1, 2)]
    assert all("AS" in zone(game, "hand[1]") for game in games)
    assert games[0] == games[1] != games[2]


@pytest.mark.parametrize("text", ["TH as", "10h,AS", "10♥, A♠", "♥10\u00a0♠A", "10♥\ufe0f\tA♤"])
def test_every_spelling_gives_the_same_deal(text):
    assert stack_deal(bundled_program("thousand"), text) == stack_deal(bundled_program("thousand"), "10H AS")


def test_each_copy_of_a_card_can_be_named():
    program = bundled_program("rote-neun", 5)
    assert zone(session.start(program, 0, "7C 7C"), "hand[0]").startswith("7C 7C")
    with pytest.raises(CardproofError, match="`7C` is dealt 3 times"):
        stack_deal(program, "7C 7C / 7C")


def test_a_bare_rank_is_any_card_of_it_that_is_not_named():
    game = session.start(bundled_program("thousand"), 0, "A a A / AC")
    assert {"AD", "AH", "AS"} <= set(zone(game, "hand[0]").split())


@pytest.mark.parametrize(
    ("text", "title", "column"),
    [
        ("AS KH / a♠", "`a♠` is dealt twice", 9),
        ("A A A A / AS", "`A` is dealt 5 times", 7),
        ("AS 2C", "`2C` is not a card of this pack", 4),
        ("9C JC QC KC 10C AC 9D JD", "there is room for 7 cards in seat 0's hand", 23),
        ("/ / / / AS", "this deal has only 4 groups", 9),
    ],
)
def test_a_wrong_deal_gets_its_place_and_cause(text, title, column):
    with pytest.raises(CardproofError) as raised:
        stack_deal(bundled_program("thousand"), text)
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.title, str(diagnostic.span)) == (title, f"--deal:1:{column}")


def test_a_game_without_a_shuffle_has_no_deal_to_set(tmp_path):
    with pytest.raises(CardproofError, match="does not start with a shuffle"):
        waiting(tmp_path, "", "AS")
