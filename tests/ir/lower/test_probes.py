"""What claims read: their places, `times`, `old` and tallies."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure, render
from support.outcomes import table
from support.rulesets import write_rules

# Two rounds; in the first each player draws once, in the second twice.
RULES = """
var rounds: number = 0
step draw(p: player):
    move top of stock to hand[p]
step round:
    rounds += 1
    for p in seats:
        repeat rounds:
            draw(p)
main:
    repeat 2:
        round
    win 1
tally drawn[player]: number = 0
    after draw(p):
        drawn[p] += count(hand[p]) - old(count(hand[p]))
tally risky: number = 0
    before draw(p):
        risky += 1
        risky += 10 * only(hand[p]).order
claim it:
    {}
"""


@pytest.mark.parametrize(
    ("assertion", "readings"),
    [
        ("max count(stock)", (2, 8)),
        ("before draw: max count(stock)", (3, 8)),
        ("after draw: max count(stock)", (2, 7)),
        ("at end: max count(stock)", (2, 2)),
        ("at end: 1 in winners and count(winners) == 1", (1, 1)),
        ("after draw(p) where p == 0: max count(stock)", (4, 7)),
        ("always where rounds == 1: max count(stock)", (6, 8)),
        ("after draw where rounds > 2: false", None),
        ("after draw where rounds == 2: rounds == 2", (1, 1)),
        ("after round: max times(draw)", (2, 6)),
        ("after round: max times(draw in round)", (2, 4)),
        ("before round: max times(draw in round)", (0, 0)),
        ("before round: max times(round)", (1, 2)),
        ("at end: max times(draw in round)", (4, 4)),
        ("at end: max times(main)", (1, 1)),
        ("after round: max old(count(stock)) - count(stock)", (2, 4)),
        ("after round: all(count(hand[p]) == old(count(hand[p])) + rounds for p in seats)", (1, 1)),
        ("after draw(p): old(top of stock) in hand[p]", (1, 1)),
        ("after round: max count(c for c in hand[0] where old(c in stock))", (1, 2)),
        ("at end: max drawn[0]", (3, 3)),
        # A tally's hook is left where it has no value: only two of six draws find a single card.
        ("at end: max risky", (26, 26)),
        # Without a value a statement is false, and a maximum is not read.
        ("after draw(p): only(hand[p]).order == 1", (0, 1)),
        ("after draw(p) where only(hand[p]).order == 1: true", (0, 1)),
        ("after draw(p): max only(hand[p]).order", (1, 1)),
    ],
)
def test_readings(tmp_path, assertion, readings):
    played = table(tmp_path, RULES.format(assertion))
    assert (played.game.status, played.readings("it")) == ("finished", readings)


def test_a_restart_is_a_new_start_for_times_and_old(tmp_path):
    rules = """
        main:
            move top of stock to table
            if count(table) < 3:
                restart main
        claim starts:
            after main: max times(main)
        claim earlier:
            after main: max old(count(table))
        """
    played = table(tmp_path, rules)
    assert (played.readings("starts"), played.readings("earlier")) == ((3, 3), (2, 2))


def test_prose_quotes_the_rules(tmp_path):
    rules = '''
        option size: number = 3
        main:
            """Deal {size * players} of {count(deck)}
            {{cards}}; {best c in deck by c.order} is worth {max(c.order for c in deck)}."""
        '''
    ruleset = load(write_rules(tmp_path, rules))
    text = render(ruleset.steps["main"].doc.prose, configure(ruleset, options={"size": 2}))
    assert text == "Deal 4 of 8 {cards}; AH is worth 4."


def test_always_does_not_look_while_one_statement_moves_several_cards(tmp_path):
    rules = """
        main:
            move all of (c for c in stock by c.order) under table
        claim whole:
            always: count(table) mod 8 == 0
        """
    assert table(tmp_path, rules).readings("whole") == (1, 1)
