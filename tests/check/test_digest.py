import pytest

from cardproof.check.digest import rules_digest
from cardproof.check.loader import load
from support.rulesets import write_rules

RULES = """\
var turns: number = 0
def share = 2
def score(p: player) = count(hand[p])
action play(p, card in hand[p]):
  move card to table
duty high on play(p, card):
  if able: card.rank == ace
duty red on play(p, card):
  if able: card.suit == hearts
main:
  shuffle stock
  deal share from stock to hand[p] for p in seats
  seat(0) chooses play
  turns += 1
  win seat(0)
"""


def digest(folder, text, name="tiny"):
    return rules_digest(load(write_rules(folder, text, name)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("main:\n", '# A comment.\n\nmain:\n  """Deal {share} cards."""\n'),
        ("share = 2", "share   =   (2)"),
        ("var turns: number = 0\ndef share = 2\n", "def share = 2\nvar turns: number = 0\n"),
        ("main:", "def few = turns < 2\nclaim short:\n  always: few\nmain:"),
        ("main:", "advice low on play(p, card):\n  if able: card.rank == jack\nmain:"),
    ],
)
def test_what_cannot_change_a_game_does_not_count(tmp_path, old, new):
    assert old in RULES
    assert digest(tmp_path, RULES.replace(old, new), "other") == digest(tmp_path, RULES)


def test_every_change_of_a_rule_counts(tmp_path):
    high, red = (
        f"duty {name} on play(p, card):\n  if able: card.{test}\n"
        for name, test in [("high", "rank == ace"), ("red", "suit == hearts")]
    )
    changes = [
        ("", ""),
        ("win seat(0)", "win seat(1)"),
        ("share = 2", "share = 3"),
        ("count(hand[p])", "count(table)"),
        ("+= 1", "-= 1"),
        ("number = 0", "number = 1"),
        ("card to table", "card under table"),
        ("if able: card.rank", "must: card.rank"),
        (high + red, red + high),
        ("main:", "after play:\n  turns = 5\nmain:"),
    ]
    assert len({digest(tmp_path, RULES.replace(old, new)) for old, new in changes}) == len(changes)


def test_what_is_told_counts_with_the_defs_that_it_reads(tmp_path):
    rules = RULES.replace("main:", 'def left_over = count(stock)\nmain:\n  tell "{left_over} are left"')
    changes = [("", ""), ("{left_over}", "{top of stock}"), ("count(stock)", "1"), ("are left", "remain")]
    assert len({digest(tmp_path, rules.replace(old, new)) for old, new in changes}) == len(changes)


def test_a_variant_counts():
    assert rules_digest(load("thousand", ["barrel"])) != rules_digest(load("thousand"))
