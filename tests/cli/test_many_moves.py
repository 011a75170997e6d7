"""At the table: a menu too long to list, and the cause of a refusal."""

import pytest

from cardproof.engine.game import Game
from cardproof.engine.narration.move_shapes import described
from cardproof.engine.narration.refusals import why_not
from support.command import cardproof
from support.rulesets import tiny_program, write_rules

RULES = """
game "Shedding"
use packs
players 2
pack piquet32 in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: set, public
action lay(p, {parameters}):
    win p
action rest(p):
    win nobody
main:
    deal {hand} from stock to hand[0]
    deal 2 from stock to table
    deal 2 from stock to hand[1]
    0 chooses lay or rest
"""
SEVENS = "7C 7D 7H 7S"


def machine_for(folder, parameters):
    return Game(tiny_program(folder, RULES.format(parameters=parameters, hand=4))).machine


def sorted_words(text):
    return sorted(text.replace(",", "").split())


@pytest.mark.parametrize(
    ("parameters", "shape"),
    [
        (
            "cs in 1 to 3 of hand[p], s in [hearts, spades]",
            f"1 to 3 of {SEVENS}, then hearts or spades (28 moves)",
        ),
        ("c in table, cs in 2 to 7 of hand[p]", f"1 of 8C 8D, then 2 to 4 of {SEVENS} (22 moves)"),
        ("n in 100 to 900 where n mod 10 == 0", "100 to 900 in steps of 10 (81 moves)"),
    ],
)
def test_moves_are_described_by_their_shape(tmp_path, parameters, shape):
    laying, resting = described(machine_for(tmp_path, parameters))
    assert (sorted_words(laying), resting) == (sorted_words(f"lay, then {shape}"), "rest")


@pytest.mark.parametrize(
    ("parameters", "typed", "cause"),
    [
        ("cs in 2 of hand[p]", "lay 7C as", "seat 0 does not hold AS."),
        ("cs in 1 to 9 of hand[p]", "lay 7C 7C", "seat 0 holds only 1 of 7C."),
        ("c in hand[p], d in table", "lay 7C KD", "KD is not in `hand[0]` or `table`."),
        ("c in deck", "lay 2C", "this pack has no 2C."),
        ("c in hand[p], r in rank where r == ace", "lay 7C K", "seat 0 can choose from"),
        ("c in hand[1] where c.order > 9", "lay AS", "seat 0 can choose from"),
    ],
)
def test_a_refusal_names_its_cause_unless_that_is_hidden(tmp_path, parameters, typed, cause):
    assert why_not(machine_for(tmp_path, parameters), typed).startswith(cause)


def test_thousands_of_moves_are_described_searched_and_typed(tmp_path):
    path = write_rules(tmp_path, RULES.format(parameters="cs in 1 to 4 of hand[p]", hand=20))
    told = cardproof("play", path, input="moves 7c 8c 9c 10c\nmoves AS\nJS 7C\n").stdout
    assert "lay, then 1 to 4 of " in told and "(6,195 moves)" in told
    assert ") lay 7C 8C 9C 10C\n" in told and "No legal move has AS." in told
    assert "Seat 0: lay 7C JS" in told and len(told.splitlines()) < 30
