"""A program with a set deal has just the games whose first deal fits, each as likely as the next."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest

from cardproof.check.loader import load
from cardproof.engine import session
from cardproof.engine.game import Game
from cardproof.engine.record import Record, Replay
from cardproof.engine.set_deal import set_deal
from cardproof.engine.simulation.batches import simulate
from cardproof.ir import program as ir
from cardproof.ir.wellformed import violations
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.results import Method
from cardproof.syntax.diagnostics import CardproofError
from support import exhaustive
from support.command import cardproof
from support.deciding import TINY_EFFORT
from support.reference_game import Shuffling
from support.rulesets import bundled_program, tiny_program, write_rules

TABLE = """\
game "Small"
use packs
players 2
pack small: {pack}
pack small in stock
zone stock: pile, hidden
zone hand[player]: {hands}, private
zone table: pile, public
var points: number = 0
var turned: card?
action play(p, card in hand[p]):
    move card to table
    points += card.order * (number(p) + 1) + (3 if card.suit == hearts else 0)
action pass(p):
    points += 0
"""
FIVE = "king to ace in [hearts, spades], [queen] in [hearts]"
DEAL = "deal 2 from stock to hand[p] for p in seats"
PLAY = "    0 chooses play\n    1 chooses play\n"
END = "    win 0\n"
# Each opening, with the places in the first shuffle of both hands and of what is left.
IN_TURN = [0, 2], [1, 3], [4]
OPENINGS = {
    "plain": (f"    shuffle stock\n    {DEAL}\n{PLAY}", IN_TURN),
    "in packets": (
        f"    shuffle stock\n    for p in seats:\n        deal 2 from stock to hand[p]\n{PLAY}",
        ([0, 1], [2, 3], [4]),
    ),
    "after a look": (f"    shuffle stock\n    turned = top of stock\n    {DEAL}\n{PLAY}", IN_TURN),
    "after a burnt card": (
        f"    shuffle stock\n    move top of stock to table\n    {DEAL}\n{PLAY}",
        ([1, 3], [2, 4], []),
    ),
    "after a choice": (f"    1 chooses pass\n    shuffle stock\n    {DEAL}\n{PLAY}", IN_TURN),
    "twice": (
        "    while points < 1:\n        move all of deck to stock\n        shuffle stock\n"
        f"        {DEAL}\n        turned = AS\n        if KS in hand[1]:\n            points += 1\n",
        IN_TURN,
    ),
}
DEALS = ["AS", "K / AH KS", "A A / K", "/ QH"]
CLAIMS = [
    "at end: max points",
    "at end: min points",
    "AS in hand[0] or count(hand[0]) < 2",
    "possible KH in hand[1]",
    "possible turned == AH",
    "possible count(stock) == 5 and top of stock == KH",
    "ends",
]


def rules(opening, pack=FIVE, hands="set"):
    return TABLE.format(pack=pack, hands=hands) + f"main:\n{opening}{END}"


def fits(names, order, deal, places):
    groups = zip(deal.split("/"), places, strict=False)
    pairs = [pair for group, own in groups for pair in zip(group.split(), own, strict=False)]
    return all(names[order[place]].startswith(word) for word, place in pairs)


def first_shuffles(dealt, count):
    """Of every way in which the block's own shuffles can fall."""
    found, pending = Counter(), [()]
    while pending:
        shuffles = pending.pop()
        replay = Replay(dealt.program, Record(shuffles, ("pass",) * count))
        for node in replay:
            if replay.shuffles_used and isinstance(node, ir.Choose | ir.Head):
                break
        if isinstance(dealt.program.nodes[replay.machine.at], ir.Shuffle):
            pending += [(*shuffles, order) for order in permutations(replay.state.pile)]
        else:
            found[dealt.ordinary(replay.used).shuffles[0]] += 1
    return found


@pytest.mark.parametrize("for_proofs", [False, True])
@pytest.mark.parametrize("deal", ["AS", "/ QH AH", "AS KH / AH"])
@pytest.mark.parametrize("name", OPENINGS)
def test_every_fitting_shuffle_is_as_likely_as_the_next(tmp_path, name, deal, for_proofs):
    opening, places = OPENINGS[name]
    program = tiny_program(tmp_path, rules(opening))
    dealt = set_deal(program, deal, for_proofs)
    assert violations(dealt.program) == []
    found = first_shuffles(dealt, opening.count("chooses pass"))
    assert set(found) == {
        o for o in permutations(range(5)) if fits(program.setup.pack.names, o, deal, places)
    }
    assert len(set(found.values())) == 1


@pytest.mark.parametrize("for_proofs", [False, True])
def test_a_bare_rank_and_a_copy_are_any_of_their_kind(tmp_path, for_proofs):
    opening = "    shuffle stock\n    deal 1 from stock to hand[p] for p in seats\n    show hand[0]\n" + PLAY
    program = tiny_program(tmp_path, rules(opening, "2 of [ace] in [spades], [ace] in [hearts]", "pile"))
    found = first_shuffles(set_deal(program, "A / AS", for_proofs), 0)
    names = program.setup.pack.names
    assert set(found) == {order for order in permutations(range(3)) if names[order[1]] == "AS"}
    assert len(set(found.values())) == 1


ONE_CARD_EACH = """\
game "Two aces"
use packs
players 2
pack small: {pack}
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
{declared}
main:
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
{played}    win 0
"""
TWO_SUITS = "[ace] in [hearts, spades]"


@pytest.mark.parametrize("for_proofs", [False, True])
@pytest.mark.parametrize(
    ("pack", "declared", "played"),
    [
        (TWO_SUITS, "var lucky: card = AS", "    if lucky in hand[1]:\n        win 1\n"),
        (TWO_SUITS, "def score(p: player) = count(c for c in hand[p] where c.suit == spades)", ""),
        (
            "2 of [ace] in [spades]",
            "action fetch(p, card in deck):\n    move card to stock",
            "    0 chooses fetch\n",
        ),
    ],
    ids=["a variable's first value", "the score", "a choice among copies"],
)
def test_no_pick_is_left_out_if_anything_tells_the_cards_apart(tmp_path, pack, declared, played, for_proofs):
    program = tiny_program(tmp_path, ONE_CARD_EACH.format(pack=pack, declared=declared, played=played))
    assert set(first_shuffles(set_deal(program, "A", for_proofs), 0)) == {(0, 1), (1, 0)}


@pytest.mark.parametrize(
    ("name", "deal", "methods"),
    [
        (name, deal, methods)
        for index, name in enumerate(OPENINGS)
        for deal, methods in [
            (DEALS[index % len(DEALS)], None),
            ("AS KH / AH", frozenset([Method.RANDOM_PLAY, Method.CEGIS])),
        ][: 2 if name in ("plain", "twice") else 1]
    ],
)
def test_verdicts_agree_with_the_source_evaluator(tmp_path, monkeypatch, name, deal, methods):
    opening, places = OPENINGS[name]
    ruleset = load(write_rules(tmp_path, rules(opening)))
    (job,) = plan_jobs(ruleset, None, {}, CLAIMS, False, deal)
    names, shuffles = session.program_for(ruleset).setup.pack.names, []

    def ways_on(game, pause, every_way=exhaustive.ways_on):
        ways = every_way(game, pause)
        if not isinstance(pause, Shuffling) or shuffles:
            return ways
        shuffles.append(pause)
        return [way for way in ways if fits(names, way[0][2], deal, places)]

    monkeypatch.setattr(exhaustive, "ways_on", ways_on)
    truth = exhaustive.survey(ruleset, job.options, job.claims, 20_000)
    results = decide(replace(job, effort=TINY_EFFORT, methods=methods)).results
    decided = [(c, r) for c, r in zip(job.claims, results, strict=True) if r.verdict != "unknown"]
    assert len(decided) >= (3 if methods else len(CLAIMS) - 1)
    for claim, result in decided:
        assert (result.verdict == "proved") == truth.is_true(claim), claim.name.text
        assert result.value is None or result.value == truth.extreme(claim)
        for order in result.exhibit.record.shuffles[:1] if result.exhibit else ():
            assert fits(names, order, deal, places)


@pytest.mark.parametrize("name", ["linger-longer", "thousand", "war"])
def test_a_seed_gives_the_game_that_run_plays(name):
    program, deal = bundled_program(name), "AS KH / 10C"
    dealt = set_deal(program, deal)
    own, usual = Game(dealt.program, 7, max_steps=300), session.start(program, 7, deal, 300)
    for game in (own, usual):
        game.play_out("uniform")
    assert dealt.keeps_seeds and dealt.ordinary(own.record) == usual.record


def test_both_engines_play_only_games_that_fit(tmp_path):
    opening = f"    shuffle stock\n    {DEAL}\n    if AS in hand[0] and QH in hand[1]:\n        win 1\n"
    program = tiny_program(tmp_path, rules(opening))
    assert simulate(program, 500, deal="AS / QH").wins == [0, 500]
    native, interpreted = (simulate(program, 600, deal="A", engine=e).wins for e in ("native", "interpreter"))
    # The ace is the spade in half of the games, or else comes second in one of four.
    assert native == interpreted and native[1] / 600 == pytest.approx(1 / 4 + 1 / 2 * 1 / 4 * 2 / 3, abs=0.06)


@pytest.mark.parametrize(
    "opening",
    [
        f"    shuffle stock\n    if top of stock == QH:\n        move top of stock to table\n    {DEAL}\n",
        "    shuffle stock\n    let starter = left(0) if top of stock == QH else left(1)\n"
        "    deal 2 from stock to hand[p] for p in seats from starter\n",
        f"    shuffle stock\n    move QH under stock\n    {DEAL}\n",
    ],
)
def test_a_deal_that_is_made_in_several_ways_is_refused(tmp_path, opening):
    with pytest.raises(CardproofError, match=r"cannot be set"):
        set_deal(tiny_program(tmp_path, rules(opening)), "/ KS")


def test_a_game_that_breaks_down_at_its_deal_does_not_go_on(tmp_path):
    declared = "var size: number = 1\naction few(p):\n    size = 1\naction many(p):\n    size = 3"
    text = ONE_CARD_EACH.format(pack=TWO_SUITS, declared=declared, played="")
    text = text.replace("main:\n", "main:\n    0 chooses few or many\n").replace("deal 1", "deal size")
    (job,) = plan_jobs(
        load(write_rules(tmp_path, text)), None, {}, ["at end: size == 1", "no_errors"], False, "AS"
    )
    assert [result.verdict for result in decide(job).results] == ["proved", "refuted"]


def test_verify_says_that_it_is_for_one_deal(tmp_path):
    path = write_rules(tmp_path, rules(OPENINGS["plain"][0]))
    claims = "--claim", "at end: AS in table or AH in table", "--claim", "at end: AS in table"
    arguments = "verify", path, "--deal", "AS AH", *claims, "--certificates", tmp_path / "proofs"
    assert "Only for games whose first deal fits: AS AH\n" in cardproof(*arguments).stdout
    held, broken = cardproof(*arguments, "--json").json["results"]
    assert (held["verdict"], held["deal"], broken["verdict"]) == ("proved", "AS AH", "refuted")
    told = cardproof("replay", broken["saved_game"])
    assert told.status == 0 and "Seat 0 is dealt AH AS" in told.stdout
    assert cardproof("verify", path, "--deal", "A A", *claims[:2]).status == 0
    assert cardproof("verify", path, "--deal", "KS", *claims[:2]).status == 1


def test_a_certificate_names_its_deal(tmp_path):
    ruleset = load(write_rules(tmp_path, rules(OPENINGS["plain"][0])))
    (job,) = plan_jobs(ruleset, None, {}, ["at end: points <= 14"], False, "AS\nAH")
    (result,) = decide(replace(job, certificates=True)).results
    assert "; Table: players=2; only games whose first deal fits: AS AH\n" in result.certificate


@pytest.mark.parametrize("command", ["verify", "simulate"])
def test_a_deal_that_cannot_fit_is_an_error(command):
    done = cardproof(command, "linger-longer", "--deal", "AS / AS")
    assert done.status == 2 and "`AS` is dealt twice" in done.stderr and not done.stdout


def test_simulate_says_that_it_is_for_one_deal():
    arguments = "simulate", "leduc-poker", "--deal", "K / J", "--games", 50, "--engine", "interpreter"
    assert cardproof(*arguments, "--json").json["deal"] == "K / J"
    assert "Only for games whose first deal fits: K / J\n" in cardproof(*arguments).stdout
