import pickle

import pyspiel
import pytest

import cardproof
from cardproof import api
from cardproof.openspiel import survey, tree
from support.command import LONG, long_test
from support.rulesets import write_rules
from support.shipped import GAMES

Utility = pyspiel.GameType.Utility
HIGHER = """
var score[player]: number = 0
action keep(p):
    score[p] = only(hand[p]).order
main:
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
    for p in seats:
        p may keep
    win (p for p in seats where score[p] >= score[left(p)])
"""
ENDLESS = """
action again(p):
    shuffle stock
main:
    while true:
        seat(0) chooses again
"""


def played(game, *texts):
    state = game.new_initial_state()
    for text in texts:
        state.apply_action(state.string_to_action(text))
    return state


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("leduc-poker", {}),
        ("goofspiel", {"options": {"prize_count": 3}}),
        ("oh-hell", {"players": 3, "options": {"single_deal": 2}, "max_moves": 9, "returns": "scores"}),
        ("hanabi", {"max_moves": 4}),
        ("old-maid", {"players": 2, "max_moves": 3}),
    ],
)
def test_openspiel_finds_nothing_wrong(name, settings):
    game = cardproof.to_openspiel(name, **settings)
    pyspiel.random_sim_test(game, num_sims=20 if LONG else 1, serialize=True, verbose=False)
    assert game.num_distinct_actions() > 0


@long_test
@pytest.mark.parametrize("name", GAMES)
def test_nor_with_any_bundled_game(name):
    game = cardproof.to_openspiel(name, max_moves=40)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.max_game_length() <= 40


def test_returns(tmp_path):
    rules = cardproof.load(write_rules(tmp_path, HIGHER))
    by_winners, by_scores = (cardproof.to_openspiel(rules, returns=kind) for kind in (None, "scores"))
    moves = "AS in hand[0]", "QH in hand[1]", "keep", "keep"
    assert played(by_winners, *moves).returns() == [1, -1]
    assert played(by_winners, *moves[:2], "decline", "decline").returns() == [0, 0]
    assert played(by_scores, *moves).returns() == [4, 2]
    assert [game.get_type().utility for game in (by_winners, by_scores)] == [
        Utility.ZERO_SUM,
        Utility.GENERAL_SUM,
    ]
    assert (by_scores.min_utility(), by_scores.max_utility(), by_scores.max_game_length()) == (0, 4, 2)


def test_a_small_game_needs_few_numbers_for_bids_without_a_fixed_ceiling(tmp_path):
    text = """
    var ceiling: number = 2
    action bid(p, n in 1 to ceiling):
        ceiling += n
    main:
        for p in seats:
            p chooses bid
        win nobody
    """
    game = cardproof.to_openspiel(write_rules(tmp_path, text))
    assert (game.num_distinct_actions(), played(game, "bid 2").legal_actions()) == (4, [0, 1, 2, 3])


def test_those_who_win_together_gain(tmp_path):
    game = cardproof.to_openspiel(write_rules(tmp_path, "main:\n    win seats\n"))
    assert game.new_initial_state().returns() == [1, 1]


def test_a_state_is_pickled_and_refuses_an_illegal_action(tmp_path):
    state = played(cardproof.to_openspiel(write_rules(tmp_path, HIGHER)), "AS in hand[0]", "QH in hand[1]")
    twin = pickle.loads(pickle.dumps(state))
    assert twin.information_state_string(1) == state.information_state_string(1)
    assert "hand[0]: ?\nhand[1]: QH" in twin.observation_string(1)
    with pytest.raises(cardproof.CardproofError, match="not legal"):
        state.apply_action(7)
    assert state.history() == twin.history()


def test_a_game_without_end_is_refused_unless_it_is_cut_off(tmp_path):
    rules = cardproof.load(write_rules(tmp_path, ENDLESS))
    with pytest.raises(cardproof.CardproofError, match=r"(?s)can go on for ever.*while true.*max_moves"):
        cardproof.to_openspiel(rules)
    state = played(cardproof.to_openspiel(rules, max_moves=2), "again", "again")
    assert (state.is_terminal(), state.returns()) == (True, [0, 0])


def test_a_large_game_must_be_proved_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_PAUSES", 1)
    assert cardproof.to_openspiel(write_rules(tmp_path, HIGHER)).max_game_length() == tree.MAX_STEPS
    with pytest.raises(cardproof.CardproofError, match="can go on for ever"):
        cardproof.to_openspiel(write_rules(tmp_path, ENDLESS))


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("main:\n    move top of table to stock\n", {}, "can break down"),
        ("main:\n    win nobody\n", {"returns": "scores"}, "keeps no scores"),
        (HIGHER, {"returns": "points"}, '"scores" or "winners"'),
        (HIGHER, {"max_moves": 0}, "from 1 up"),
    ],
)
def test_bad_input(tmp_path, text, settings, words):
    with pytest.raises(cardproof.CardproofError, match=words):
        cardproof.to_openspiel(write_rules(tmp_path, text), **settings)


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(api, "find_spec", lambda _: None)
    with pytest.raises(cardproof.CardproofError, match=r"cardproof\[openspiel\]"):
        cardproof.to_openspiel("leduc-poker")
