"""A rulebook lists exact odds under a heading of their own."""

from support.command import cardproof
from support.rulebooks import soup, text_of
from support.rulesets import write_rules

RULES = '''
drop claim never_stuck, no_errors, has_outcome, game_ends
main:
    """Take two cards."""
    shuffle stock
    deal 2 from stock to hand[0]
    win 0
claim an_ace:
    """You are dealt an ace."""
    at end: chance any(c.rank == ace for c in hand[0])
'''


def test_odds_are_in_a_card_players_words(tmp_path):
    assert cardproof("docs", write_rules(tmp_path, RULES), "-o", tmp_path / "site").status == 0
    text = text_of(soup(tmp_path / "site" / "tiny.html").find(id="tiny-the-odds"))
    assert "You are dealt an ace." in text
    assert "The chance is 1 in 2.15 (46.4%, exactly 13/28)." in text
