"""The parts of a restated claim: its `when` and its prose."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardproof.check.imports import bundled
from cardproof.check.loader import load
from cardproof.compare.restating import prose
from cardproof.compare.table_sets import tables_as_condition, tables_in_words
from cardproof.ir.configure import configure, constants
from cardproof.syntax import tree
from cardproof.syntax.files import source_of
from cardproof.syntax.parser import parse_declarations

NAMES = "players", "prize", "wild"
TABLES = [dict(zip(NAMES, values, strict=True)) for values in product((2, 3, 4), (-1, 5), (False, True))]


@given(st.lists(st.sampled_from([True, False, None]), min_size=len(TABLES), max_size=len(TABLES)))
def test_a_condition_holds_at_just_the_chosen_tables(states):
    among = [table for table, state in zip(TABLES, states, strict=True) if state is not None]
    chosen = [table for table, state in zip(TABLES, states, strict=True) if state]
    if chosen:
        # What it writes is Python too.
        condition = tables_as_condition(chosen, among) or "True"
        assert [table for table in among if eval(condition, dict(table))] == chosen


def test_tables_are_told_apart_by_as_little_as_will_do():
    chosen = [table for table in TABLES if table["players"] > 2 and table["wild"]]
    assert tables_in_words(chosen, TABLES) == "with 3 or 4 players and wild=true"
    assert tables_as_condition(chosen, TABLES) == "players in [3, 4] and wild"
    assert tables_in_words(TABLES, TABLES) == ""


def claim_with(words, statement="max n == 9"):
    (claim,), _ = parse_declarations(source_of("test", f'claim a:\n    """{words}"""\n    {statement}\n'))
    return claim


@pytest.mark.parametrize(
    ("words", "restated"),
    [
        ("The longest game has nine tricks.", "The longest game has 4 tricks."),
        ("At most 9 tricks are played. That is long.", "At most 4 tricks are played."),
        ("The latest trick is trick 9, so never the first.", "The latest trick is trick 4."),
        ("The longest game has all 9 tricks.", None),
        ("The longest game has 9 tricks and 36 cards.", None),
        ("The longest game has 9 tricks: the pack is used up.", None),
        ("The longest game uses up the pack.", None),
        ("The longest game has 19 tricks.", None),
        ("The longest game has {players} tricks.", None),
        ("Das längste Spiel hat 9 Stiche.", None),
    ],
)
def test_prose_is_kept_only_where_the_figure_is_all_that_it_says(words, restated):
    assert prose.with_figure(claim_with(words), {9}, "4") == restated


@pytest.mark.parametrize("words", ["One deal in three has an ace.", "An ace is rare.", "It is 25%."])
def test_prose_that_speaks_of_the_odds_is_not_kept(words):
    assert prose.of_event(claim_with(words, "chance n == 1 is 1/3")) is None


@pytest.mark.parametrize("game", ["kings", "war", "leduc-poker"])
def test_the_prose_of_a_bundled_figure_says_that_it_is_reached(game):
    ruleset = load(bundled()[game])
    stated = [c for c in ruleset.claims.values() if isinstance(c.assertion.expected, tree.Node)]
    assert stated
    for claim in stated:
        figure = constants(configure(ruleset)).constant(claim.assertion.expected)
        assert prose.with_figure(claim, {figure}, "77").startswith("The "), claim.name.text
