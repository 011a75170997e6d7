"""Moving and dealing several cards."""

import pytest

from support.outcomes import table


@pytest.mark.parametrize(
    ("statement", "result"),
    [
        ("move top 3 of stock to table", "JH JS QH AS"),
        ("move top 3 of stock under table", "AS JH JS QH"),
        ("move top 0 of stock to table", "AS"),
        ("move all of [KS, JH, QS] to table", "KS JH QS AS"),
        ("move all of [KS, JH, QS] under table", "AS KS JH QS"),
        ("move all of (c for c in stock where c.suit == spades) to table", "JS QS KS AS"),
        ("move all of (c for c in stock where c.suit == spades by c.order) to table", "KS QS JS AS"),
        ("move all of (c for c in stock where c.suit == spades by c.order) under table", "AS KS QS JS"),
        ("move all of (c for z in [table, stock] for c in z where c.rank >= king) to table", "AS KH KS AH"),
        ("deal 2 from stock to table", "AS JH JS"),
        ("deal 1 from stock to z for z in [hand[0], table, table]", "AS JS QH"),
        ("move all of table to table", "AS"),
    ],
)
def test_cards_moved_together_keep_their_order(tmp_path, statement, result):
    assert table(tmp_path, f"main:\n    move AS to table\n    {statement}\n")["table"] == result


def test_a_pile_can_be_cut(tmp_path):
    assert table(tmp_path, "main:\n    move top 3 of stock under stock")["stock"] == "QS KH KS AH AS JH JS QH"


def test_a_set_is_laid_down_with_its_lowest_card_on_top(tmp_path):
    rules = "main:\n    move AS to hand[0]\n    move JH to hand[0]\n    move all of hand[0] to table"
    assert table(tmp_path, rules)["table"] == "JH AS"


def test_a_deal_goes_round_one_card_at_a_time(tmp_path):
    played = table(tmp_path, "main:\n    deal 2 from stock to hand[p] for p in seats from 1")
    assert (played["hand[1]"], played["hand[0]"]) == ("JH QH", "JS QS")


def test_the_target_is_settled_before_any_card_moves(tmp_path):
    rules = "main:\n    move all of [AS, AH] to (table if count(table) == 0 else stock)"
    assert table(tmp_path, rules)["table"] == "AS AH"


def test_a_claim_does_not_look_halfway_through_a_move(tmp_path):
    rules = """
        main:
            move all of [AS, AH] to table
            move all of (c for c in stock by c.order) under table
        claim even:
            count(table) mod 2 == 0
        claim size:
            max count(table)
        """
    played = table(tmp_path, rules)
    assert (played.readings("even"), played.readings("size")) == ((1, 1), (0, 8))
