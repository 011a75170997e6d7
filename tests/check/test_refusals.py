"""What the language does not allow, beyond the first mistakes in tests/syntax/mistakes."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.syntax.diagnostics import CardproofError
from support.outcomes import refusal
from support.rulesets import write_rules

RULES = """
var n: number = 0
option pace: slow | fast = slow
option goal: number = 5
action play(p, card in hand[p]):
    move card to table
action lay(p, cs in 2 of hand[p]):
    move all of cs to table
main:
    0 may play
    win 0
"""
DOING = "before main:\n    "
TALLY = "tally t: number = 0\n    after play:\n        "
CLAIM = "claim c:\n    "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def count = 1", "`count` is built in"),
        ("kind side: us | goal", "`goal` is defined twice"),
        ('kind side: us "U" | them "u"', "cannot be a symbol"),
        ("option twice: a | a = a", "lists a value twice"),
        ("option mixed: a | 2 = a", "mix words and numbers"),
        ("option starter: player = 0", "an option cannot be a player"),
        ("option early: number = late\noption late: number = 1", "needed before it is settled"),
        ("option share: number = count(deck)", "the pack is not chosen until the options are"),
        ("default goals = 1", "there is no option `goals`"),
        ("var each[number]: bool", "cannot be an index"),
        ("var maybe: number?", "cannot be `none`"),
        ("var late: number = n", "this changes during a game"),
        ("replace pack tiny in hand", "the pack starts in a single zone"),
        ("replace pack tiny: 0 of ace in each suit", "has no cards"),
        ("def same(a: number, a: number) = a", "`a` is named twice"),
        ("action decline(p):\n    n = 1", "`decline` is built in"),
        ("action pick(p, z in [stock, table]):\n    n = 1", "a zone cannot be chosen"),
        ("after play(p, card, more):\n    n = 1", "has no argument number 3"),
        ("drop rule play", "cannot drop a `rule`"),
        ('game "Again"', "a file has one title line"),
        ('"""Adrift."""', "belongs to no rule"),
        (DOING + "n = abs(1, 2)", "too many arguments"),
        (DOING + "n = old(n)", "no `old` value here"),
        (DOING + "n = count(winners)", "no winners yet"),
        (DOING + "n = count([[1], [2]])", "a list cannot hold lists"),
        (DOING + "n = count(table from 0)", "only `seats` can start from a player"),
        (DOING + "show (best c in stock)", "best by what?"),
        (DOING + "0 chooses play or play", "offered twice"),
        (DOING + "deal 1 from stock to table for c in stock", "cannot deal to this list"),
        ("replace pack 2 of tiny in stock\n" + DOING + "move AS to table", "the pack has several `AS`"),
        ("duty d on play(p):\n    must: p can play", "depends on itself"),
        (TALLY + "n = 1", "a tally's hooks change tallies"),
        (TALLY + "shuffle stock", "a tally cannot change the game"),
        (TALLY + "for c in stock:\n            t += 1", "only loop over a short fixed list"),
        (TALLY + "t = 1\ndef peek = t", "only claims can read a tally"),
        (CLAIM + '"""Silent."""', "this claim says nothing"),
        (CLAIM + 'n == 0\n    witness "../other.json"', "a witness is a saved game"),
        (CLAIM + "after main: all(old(k) > 0 for k in 1 to n)", "cannot depend on a number that varies"),
    ],
)
def test_a_ruleset_that_is_refused(tmp_path, text, words):
    assert words in refusal(write_rules(tmp_path, RULES + text)).title


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gaol": 1}, "did you mean `goal`?"),
        ({"goal": "many"}, "`goal` takes a whole number, not `many`"),
        ({"pace": "quick"}, "it can be slow, fast"),
        ({"players": 3}, "Tiny is for 2 players, not 3"),
    ],
)
def test_a_table_that_is_refused(tmp_path, options, message):
    with pytest.raises(CardproofError) as caught:
        configure(load(write_rules(tmp_path, RULES)), options=options)
    assert message in str(caught.value)


def test_two_different_numbers_of_players_are_refused():
    assert configure(load("war"), 3, {"players": "3"}).players == 3
    with pytest.raises(CardproofError, match="given as both 3 and 2"):
        configure(load("war"), 3, {"players": "2"})
