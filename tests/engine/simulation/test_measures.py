import random
from collections import Counter
from statistics import fmean, pstdev

import numpy as np
import pytest

import cardproof
from cardproof.check.loader import load
from cardproof.engine.native import reading_log
from cardproof.engine.simulation import measures
from cardproof.engine.simulation.intervals import wilson
from cardproof.engine.simulation.measures import Sample
from cardproof.engine.simulation.requests import Request
from cardproof.engine.simulation.summary import summary
from support.rulesets import write_rules

# Each seat plays out three cards, and the last to play an ace wins.
RULES = """
var last: player?
var score[player]: number = 0
tally kings: number = 0
    after play(p, card):
        kings += number(card.rank == king)
action play(p, card in hand[p]):
    move card to table
    score[p] += card.order
    if card.rank == ace:
        last = p
step round:
    for p in seats:
        p chooses play
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    repeat 3:
        round
    if last == none:
        win nobody
    win last
"""
MEASURES = [
    ("at end: score[0]", None),
    ("last", "kings"),
    ("after play(p, card): card", "p"),
    ("after round: score[1] - old(score[1])", "times(round)"),
    ("before play(p, card) where p == 1: card.rank == ace", "card.suit"),
    ("before play: (top of table).rank", None),
    ("after play: times(play in round)", "table[1]"),
    ("at end: score[0] * 100000000000000000", "only(winners)"),
]


def figures(rules, asked, games, engine="native", jobs=None, deal=None, max_steps=1000):
    run = Request(rules, None, {}, deal, asked).play(games, 1, "advised", max_steps, jobs, engine)
    assert run.statistics.engine == engine
    return summary(run)


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return load(write_rules(tmp_path_factory.mktemp("rules"), RULES))


@pytest.fixture(scope="module")
def native(rules):
    return figures(rules, MEASURES, 200)


def test_the_figures_are_those_of_the_games_played_by_hand(rules, native):
    scores, cards, gains, seeds = [], Counter(), [], [1 + 1_000_003 * game for game in range(200)]
    for seed in seeds:
        game = cardproof.Game(rules, seed=seed)
        for turn in range(6):
            before = game.scores[1]
            cards[turn % 2, game.play_bot().split()[1]] += 1
            gains += [game.scores[1] - before] if turn == 3 else []
        scores.append(game.scores[0])
    score, _, card, gain, *_, large = native["measures"]
    assert (score["mean"], score["deviation"]) == pytest.approx((fmean(scores), pstdev(scores)))
    assert (score["min"], score["max_seed"]) == (min(scores), seeds[scores.index(max(scores))])
    assert {(g["key"], v["value"]): v["count"] for g in card["groups"] for v in g["values"]} == cards
    assert (gain["groups"][1]["key"], gain["groups"][1]["mean"]) == (2, pytest.approx(fmean(gains)))
    assert [group["games"] for group in large["groups"]] == native["wins"]


def test_a_moment_without_a_value_is_left_out_and_counted(native):
    _, last, _, _, _, top, second, large = native["measures"]
    assert (top["readings"], top["skipped"]) == (second["readings"], second["skipped"]) == (1000, 200)
    assert large["skipped"] == native["draws"] > 0
    assert [(v["value"], v["count"]) for v in last["values"]][2] == (None, native["draws"])
    assert [v["interval"] for v in last["values"][:2]] == list(map(pytest.approx, native["win_intervals"]))


def test_engines_agree_and_measuring_changes_no_game(rules, native):
    interpreted = figures(rules, MEASURES, 200, "interpreter")
    assert interpreted["measures"] == native["measures"]
    assert figures(rules, [], 200, "interpreter")["scores"] == native["scores"]


def test_a_log_that_fills_up_loses_nothing(rules, monkeypatch):
    asked = [("after play(p, card) where card.order > 1: card", "p"), ("after round: kings", None)]
    expected = figures(rules, asked, 100, "interpreter")["measures"]
    # Some games are handed back, and some batches are drained several times.
    monkeypatch.setattr(reading_log, "_ROOM", 40)
    monkeypatch.setattr(reading_log, "_DUE", 21)
    assert figures(rules, asked, 100, jobs=2)["measures"] == expected


@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_only_finished_games_count(tmp_path, engine):
    text = """
    step look:
        shuffle stock
    main:
        look
        while (top of stock).rank == ace:
            look
    """
    found = figures(load(write_rules(tmp_path, text)), [("after look: 1", None)], 100, engine, max_steps=1)
    assert found["stopped"] > 0
    assert found["measures"][0]["games"] == found["finished"]


def test_a_set_deal(rules):
    found = figures(rules, [("before play where times(play) == 1: AS in hand[0]", None)], 50, deal="AS")
    assert (found["measures"][0]["share"], found["measures"][0]["readings"]) == (1, 50)


def test_copies_of_a_card_are_one_value(tmp_path):
    text = """
    game "Doubled"
    use packs
    players 2
    pack pair: 2 of [king, ace] in [spades]
    pack pair in stock
    zone stock: pile, hidden
    main:
        shuffle stock
    """
    (found,) = figures(load(write_rules(tmp_path, text)), [("stock[0]", "stock[1]")], 60)["measures"]
    assert [v["value"] for v in found["values"]] == [g["key"] for g in found["groups"]] == ["KS", "AS"]


def sample_of(games, is_number):
    sample = Sample(is_number)
    numbers = np.array([number for number, game in enumerate(games) for _ in game], np.int32)
    sample.add(numbers, np.array([value for game in games for value in game]), 0)
    return sample


def test_repeating_a_reading_within_a_game_tells_no_more():
    once = [[number % 3] for number in range(90)]
    often = [game * 10 for game in once]
    assert sample_of(often, True).mean_interval == pytest.approx(sample_of(once, True).mean_interval)
    assert sample_of(often, False).share_interval(2) == pytest.approx(wilson(30, 90))
    assert sample_of(often, False).share_interval(7) == pytest.approx(wilson(0, 90))
    assert sample_of(often[:9], True).mean_interval is None


def test_intervals_hold_the_truth_95_times_in_100():
    """Half the games have one reading that is true 1 time in 10, and half have nine, true 7 times in 10."""
    luck, truth, held = random.Random(1), (0.1 + 9 * 0.7) / 10, Counter()
    for _ in range(400):
        kinds = luck.choices([(1, 0.1), (9, 0.7)], k=100)
        games = [[int(luck.random() < chance)] * size for size, chance in kinds]
        low, high = sample_of(games, True).mean_interval
        held["mean"] += low < truth < high
        low, high = sample_of(games, False).share_interval(1)
        held["share"] += low < truth < high
    assert all(368 <= count <= 392 for count in held.values()), held


def test_too_many_groups_are_refused(rules, monkeypatch):
    monkeypatch.setattr(measures, "MOST_GROUPS", 3)
    with pytest.raises(cardproof.CardproofError, match="more than 3 values"):
        figures(rules, [("score[0]", "score[1]")], 50, "interpreter")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"measures": "always: kings"}, "cannot be taken `always`"),
        ({"measures": "at end: max kings"}, "this is a claim"),
        ({"measures": "ends"}, "this is a claim"),
        ({"measures": "at end: winners"}, "not a single value"),
        ({"measures": "after rond: 1"}, "did you mean `round`"),
        ({"measures": "before round: old(kings)"}, "old"),
        ({"measures": "after round where 3: kings"}, "true or false is needed"),
        ({"measures": ""}, "there is nothing here"),
        ({"measures": "kings", "by": "hand[0]"}, "--by:1:1"),
        ({"measures": "score[5]"}, "--measure:1"),
        ({"by": "kings"}, "there are none"),
        ({"games": 0}, "from 1 up"),
        ({"bot": "clever"}, "no bot called"),
    ],
)
def test_bad_input(rules, arguments, words):
    with pytest.raises(cardproof.CardproofError, match=words):
        cardproof.simulate(rules, **arguments)


def test_a_number_past_the_limit_is_refused(rules):
    with pytest.raises(cardproof.CardproofError, match="grown too large"):
        cardproof.simulate(rules, measures="score[0] * 4000000000000000000", games=1)
