"""A choice of several cards is the same whether it is written out card by card or gone through in play."""

from itertools import combinations
from pathlib import Path

import pytest

import cardproof as api
from cardproof.check.loader import load
from cardproof.engine.examples import check_example
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower, offers
from cardproof.ir.wellformed import violations
from cardproof.prove.results import Method
from support.deciding import tiny_verdicts
from support.rulesets import tiny_program, write_rules

FOLDER = Path(__file__).parent / "choices"
PLAYING = """
var told: number, hidden
{action}
main:
    shuffle stock
    deal 6 from stock to hand[p] for p in seats
    deal 4 from stock to table
    repeat 3:
        for p in seats:
            p may lay
    win (p for p in seats where p can lay)
"""
PACKS = "replace pack 2 of tiny in stock", "replace pack 2 of french52 in stock"
TO_THE_TABLE = "\n    move all of cs to table"
ACTIONS = {
    "duties": f"action lay(p, cs in 0 to 3 of hand[p]):{TO_THE_TABLE}\n"
    "duty d on lay(p, cs):\n    must: count(cs) != 1\n    if able: all(c.suit == hearts for c in cs)\n"
    "advice a on lay(p, cs):\n    if able: count(cs) == 2",
    "after a card": "action lay(p, card in hand[p], cs in 1 to 3 of table where card.order != count(cs)):\n"
    "    move all of cs to hand[p]",
    "two groups": "action lay(p, cs in 1 to 2 of hand[p], more in 0 to 2 of hand[p] - cs, c in cs):"
    f"{TO_THE_TABLE}\n    move all of more to hand[left(p)]",
    "unseen": "action lay(p, cs in 1 to 2 of hand[p]):\n    for c in cs:\n        move c under stock",
    "named": "action lay(p, cs in 1 to 2 of (c for c in deck where c.rank == ace)):\n    show cs to p",
    "kept secret": "action lay(p, cs in 2 of (c for c in deck where c.rank == ace)):\n"
    "    told = count(cs - table)",
}


def course(program):
    game, seen = Game(program, seed=3), []
    while game.status == "playing":
        seen.append((game.legal_moves, game.play_bot()))
    view = game.view(0)
    return seen, game.winners, view.zones, [entry for entry in view.log if " lay" in entry]


@pytest.mark.parametrize("pack", PACKS)
@pytest.mark.parametrize("action", ACTIONS)
def test_both_forms_give_the_same_moves_in_the_same_order(tmp_path, monkeypatch, pack, action):
    rules = pack + PLAYING.format(action=ACTIONS[action])
    monkeypatch.setattr(offers, "_MOST_WRITTEN_OUT", 3)
    written_out = tiny_program(tmp_path, rules)
    monkeypatch.setattr(offers, "_MOST_WRITTEN_OUT", -1)
    grouped = tiny_program(tmp_path, rules)
    assert not violations(grouped)
    assert course(grouped) == course(written_out)


@pytest.mark.parametrize(
    ("parameters", "moves"),
    [
        ("cs in count(table) of hand[p]", ["QH QS", "QH KH", "QS KH"]),
        ("n in 2 to 4, cs in n of hand[p] where KH in cs", ["2 QH KH", "2 QS KH", "3 QH QS KH"]),
        ("cs in -count(table) to count(table) - 1 of hand[p]", ["", "QH", "QS", "KH"]),
        ("cs in count(deck) + count(table) of hand[p]", []),
        (
            "cs in (split g in 2 of hand[p] + table where all(c.rank == d.rank for c in g for d in g))",
            ["JH JS", "QH QS"],
        ),
        ("cs in [table, hand[p] - QS, table]", ["JH JS", "QH KH"]),
    ],
)
def test_the_number_of_cards_is_worked_out_in_play(tmp_path, parameters, moves):
    rules = f"action lay(p, {parameters}):{TO_THE_TABLE}\nmain:\n    deal 2 from stock to table\n"
    game = Game(tiny_program(tmp_path, rules + "    deal 3 from stock to hand[0]\n    0 may lay"))
    assert game.legal_moves == [*(f"lay {move}".strip() for move in moves), "decline"]


@pytest.mark.parametrize(
    ("parameter", "verdict"),
    [
        ("cs in count(table) of hand[p]", "proved"),
        ("cs in 1 to 6 of hand[p] where count(cs) == count(table)", "proved"),
        ("cs in 2 to 6 of hand[p] where count(cs) == count(table)", "refuted"),
        ("cs in 1 to 6 of hand[p] where count(cs) == count(table) + 1", "refuted"),
    ],
)
def test_whether_there_are_always_enough_cards(tmp_path, parameter, verdict):
    rules = f"""
    action lay(p, {parameter}):
        move all of cs to stock
    main:
        deal 3 from stock to hand[0]
        let n = random k in 1 to 3
        deal n from stock to table
        0 chooses lay
        win 0
    """
    methods = frozenset([Method.RANDOM_PLAY, Method.CEGIS])
    assert tiny_verdicts(tmp_path, rules, "never_stuck", methods=methods) == [verdict]


def test_a_few_moves_among_many_groups_are_not_too_many(tmp_path):
    rules = "replace pack french52 in stock\nmain:\n    0 chooses name\n    win 0\n"
    rules += (
        "action name(p, cs in 4 of deck where all(c.rank == d.rank for c in cs for d in cs)):\n    show cs"
    )
    assert len(api.Game(write_rules(tmp_path, rules)).legal_moves) == 13


def test_up_to_ten_cards_of_eight():
    orders = [1] * 4 + [2] * 4
    groups = [group for size in range(1, 9) for group in combinations(orders, size) if sum(group) <= 10]
    assert len(api.Game(FOLDER / "subset-limit.cards").legal_moves) == len(groups)


def test_as_many_cards_are_given_back_as_were_paid():
    ruleset = load(FOLDER / "counted-choice.cards")
    assert check_example(ruleset, ruleset.examples["Two trumps for two cards"]) is None


def test_whether_a_card_can_capture_is_asked_of_every_group():
    game = Game(lower(configure(load(FOLDER / "can-over-subsets.cards"))), seed=1)
    game.play_out()
    assert game.status == "finished"
    assert game.times["lay"] == 36
    assert sum(len(game.view(0).zones[f"taken[{seat}]"]) for seat in range(2)) == 40
