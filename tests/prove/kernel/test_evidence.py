"""The kernel accepts sound evidence, and nothing else: wherever it came from, and however it was damaged."""

import json
from dataclasses import replace

import pytest

from cardproof.engine.record import Record
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir.expr import Op, intern
from cardproof.prove.kernel.abstract_lemmas import is_valid
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence, Sighting, from_json, to_json
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma, Limit, Ranking
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from support.deciding import DRAWING, judge_of, program_with

HOLDS = Limit(0, 1, None)


class Drawing:
    """A model with one loop, and the terms that its proofs are made of."""

    def __init__(self, folder, claim, may_wait=False):
        rules = DRAWING.replace("chooses draw", "chooses draw or wait") if may_wait else DRAWING
        self.program = program_with(folder, rules, claim)
        self.model = Model(self.program)
        (self.head,) = graph.heads(self.program)
        self.n = read(self.program, "n")
        self.stock = b.size(b.const(self.program.start_zone), 8)
        self.all_counted = b.equal(b.add(self.n, self.stock), b.const(8))

    def lemma(self, *invariant, goals=(HOLDS,), detail=Detail.COUNTS):
        return Lemma(detail, {self.head: invariant}, goals)

    def verdict(self, prop, lemmas=(), games=None):
        finding = judge_of(self.program, Evidence([*lemmas], games or {})).examine(prop)
        return prop.verdict(finding.seen, finding.reach)

    def accepted(self, lemmas):
        return judge_of(self.program, Evidence(lemmas)).lemmas


def read(program, name):
    number, slot = next((number, slot) for number, slot in enumerate(program.slots) if slot.name == name)
    return b.load(b.const(number), slot.low, slot.high)


# ---- Invariants


@pytest.mark.parametrize("detail", Detail, ids=lambda detail: detail.name)
def test_a_damaged_invariant_is_rejected(tmp_path, detail):
    game = Drawing(tmp_path, "at end: n == 8")
    invariants = {
        "sound": [game.all_counted],
        "missing": [],
        "false at the start": [b.equal(b.add(game.n, game.stock), b.const(9))],
        "not kept by a step": [game.all_counted, b.at_most(game.n, b.const(6))],
        "too weak": [b.at_most(b.add(game.n, game.stock), b.const(8))],
        "a contradiction": [b.FALSE],
    }
    valid = [
        name for name, x in invariants.items() if is_valid(game.model, [], game.lemma(*x, detail=detail))
    ]
    assert valid == ["sound"]


def test_an_invariant_proves_no_more_than_it_implies(tmp_path):
    game = Drawing(tmp_path, "max n")
    limits = {high: game.lemma(game.all_counted, goals=(Limit(0, None, high),)) for high in (7, 8)}
    assert [high for high, lemma in limits.items() if is_valid(game.model, [], lemma)] == [8]
    assert not is_valid(game.model, [], game.lemma(game.all_counted, goals=(Limit(0, 1, 0),)))


def test_an_invariant_is_not_assumed_at_the_start(tmp_path):
    game = Drawing(tmp_path, "at end: n == 9")
    everywhere = Lemma(Detail.COUNTS, dict.fromkeys([*game.model.sources, 0], (b.FALSE,)), (HOLDS,))
    assert not is_valid(game.model, [], everywhere)


def test_a_proof_of_one_claim_says_nothing_of_another(tmp_path):
    game = Drawing(tmp_path, "at end: n == 9")
    other = game.lemma(game.all_counted, goals=(Limit(1, 1, None), Ranking("draw", {})))
    assert len(game.accepted([other])) == 1
    assert game.verdict(Property(0, "holds"), [other]) == "unknown"
    assert game.verdict(Property(0, "ends"), [other]) == "unknown"


def test_lemmas_cannot_lean_on_each_other_in_a_circle(tmp_path):
    game = Drawing(tmp_path, "at end: n == 9")
    nine = b.equal(b.add(game.n, game.stock), b.const(9))
    one, other = game.lemma(nine), game.lemma(nine, detail=Detail.FACES)
    assert is_valid(game.model, [one], game.lemma())
    for lemmas in ([one, one], [one, other], [game.lemma(), one], [one, game.lemma(detail=Detail.FACES)]):
        assert game.accepted(lemmas) == []


def test_a_bad_lemma_does_not_take_good_ones_with_it(tmp_path):
    game = Drawing(tmp_path, "at end: n == 8")
    lemmas = [game.lemma(b.FALSE), game.lemma(game.all_counted, goals=()), game.lemma()]
    assert game.accepted(lemmas) == lemmas[1:]


def test_bounds_that_a_search_gives_an_expression_are_not_believed(tmp_path):
    """By this lemma's bounds `n` is 0 or 1, and the model takes the bounds of a sum's terms for a fact."""
    game = Drawing(tmp_path, "before draw: n < 4")
    card, narrow = b.bound(-1, 0, 7), b.load(game.n.args[0], 0, 1)
    total = b.total(b.ZERO, card, b.add(narrow, b.table([0] * 7 + [1], card)), 8)
    mention = b.at_most(total, b.add(game.stock, b.const(2)))
    forged = game.lemma(
        b.less(b.ZERO, game.stock), mention, b.at_most(game.n, b.const(3)), detail=Detail.CARDS
    )
    assert is_valid(game.model, [], forged)
    assert game.verdict(Property(0, "holds"), [forged]) == "unknown"


def test_an_expression_with_wrong_bounds_is_handed_to_nobody_else():
    zone = b.const(70)
    too_narrow = intern(Op.SIZE, (zone,), 8, 0, 7)
    assert (too_narrow.high, b.size(zone, 8).high) == (7, 8)


def test_what_holds_only_in_play_does_not_hold_anywhere(tmp_path):
    game = Drawing(tmp_path, "at end: n == 8")
    assert game.accepted([game.lemma(game.all_counted)])
    assert not game.accepted([game.lemma(game.all_counted, goals=(replace(HOLDS, anywhere=True),))])


PAST_THE_PACK = """
game "Two cards"
use packs
players 1
pack two: [king, ace] in [spades]
pack two in stock
zone stock: pile, hidden
zone table: pile, public
zone hand: set, public
var n: number = 0
main:
    while n < 1:
        n += 100
        move all of deck to stock
        move top of stock to table
        move top of stock to table
        shuffle table
        deal 1 from table to hand
    while n < 200:
        n += 100
    win 0
"""


def test_a_number_past_the_pack_is_not_taken_for_a_card(tmp_path):
    """Such a card would stay behind in an empty pile, and from that contradiction anything follows."""
    program = program_with(tmp_path, PAST_THE_PACK, "at end: n == 7")
    first, second = graph.heads(program)
    n, card = read(program, "n"), b.bound(-1, 0, 1)
    mention = b.equal(b.total(b.const(2), card, b.equal(card, n), 2), b.ZERO)
    forged = Lemma(Detail.COUNTS, {first: (b.equal(n, b.ZERO),), second: (b.FALSE, mention)}, (HOLDS,))
    assert not is_valid(Model(program), [], forged)


# ---- Rankings


def test_a_damaged_ranking_is_rejected(tmp_path):
    game = Drawing(tmp_path, "ends")
    ranks = {
        "sound": (game.stock,),
        "sound after a tie": (b.ZERO, game.stock),
        "missing": (),
        "level": (b.ONE,),
        "rising": (game.n,),
        "sound after one that rises": (game.n, game.stock),
        "without a floor": (b.negate(game.n),),
    }
    lemmas = {name: game.lemma(goals=(Ranking("main", {game.head: rank}),)) for name, rank in ranks.items()}
    valid = [name for name, lemma in lemmas.items() if is_valid(game.model, [], lemma)]
    assert valid == ["sound", "sound after a tie"]


def test_a_ranking_must_fall_whatever_the_players_do(tmp_path):
    game = Drawing(tmp_path, "ends", may_wait=True)
    assert not is_valid(game.model, [], game.lemma(goals=(Ranking("main", {game.head: (game.stock,)}),)))


# ---- Games

IN_ORDER = (tuple(range(8)),)


@pytest.mark.parametrize(
    ("record", "verdict"),
    [
        (Record(IN_ORDER, ("draw",) * 3), "refuted"),
        (Record(IN_ORDER, ("draw",) * 2), "unknown"),
        (Record(IN_ORDER, ("draw", "wait", "draw", "draw")), "unknown"),
        (Record((), ("draw",) * 3), "unknown"),
        (Record(((0, 0, 1, 2, 3, 4, 5, 6),), ("draw",) * 3), "unknown"),
        (Record((tuple(range(9)),), ("draw",) * 3), "unknown"),
    ],
    ids=["sound", "cut short", "an illegal move", "no shuffle", "a card twice", "a card too many"],
)
def test_a_game_counts_for_what_its_replay_shows(tmp_path, record, verdict):
    games = {(0, "low"): Sighting(record, 0, Method.BMC)}
    assert Drawing(tmp_path, "n < 3").verdict(Property(0, "holds"), games=games) == verdict


def test_a_game_does_not_reach_a_value_by_saying_so(tmp_path):
    games = {(0, "high"): Sighting(Record(IN_ORDER, ("draw",) * 8), 9, Method.BMC)}
    assert Drawing(tmp_path, "max n == 8").verdict(Property(0, "max", 8), games=games) == "unknown"


@pytest.mark.parametrize(
    ("moves", "step", "verdict"),
    [
        (("draw", "wait"), "main", "refuted"),
        (("draw", "draw"), "main", "unknown"),
        (("draw", "wait"), "wait", "unknown"),
    ],
    ids=["sound", "no repeat", "outside the step"],
)
def test_a_loop_must_come_round(tmp_path, moves, step, verdict):
    games = {(0, "loop"): Sighting(Record(IN_ORDER, moves), 0, Method.BMC)}
    prop = Property(0, "ends", step=step)
    assert Drawing(tmp_path, "ends", may_wait=True).verdict(prop, games=games) == verdict


# ---- The stored form


def test_evidence_survives_being_stored(tmp_path):
    game = Drawing(tmp_path, "at end: n == 8")
    outer, inner = b.bound(-1, 0, 7), b.bound(-2, 0, 7)
    higher = b.total(b.ZERO, inner, b.less(outer, inner), 8)
    top = b.best(b.ZERO, inner, b.TRUE, [b.negate(b.position(inner, 8))], 8)
    terms = [b.total(b.ONE, outer, higher, 8), b.zone_of(top, 4), b.card_at(b.ZERO, game.n, 8)]
    number = b.bound(-3, 0, 8)
    terms.append(b.total(b.number_range(b.ZERO, game.stock), number, b.less(number, game.n), 8))
    goals = replace(HOLDS, probes=frozenset([3])), Assertion(2, game.all_counted)
    window = Window(frozenset([game.head]), 2, {game.head: 3}, Theory.ARITHMETIC, 5)
    lemma = replace(game.lemma(*(b.equal(term, game.n) for term in terms), goals=goals), window=window)
    evidence = Evidence(
        [replace(lemma, method=Method.RANKING)],
        {(0, "low"): Sighting(Record(IN_ORDER, ("draw",)), 1, Method.BMC)},
    )
    assert from_json(json.loads(json.dumps(to_json(evidence))), game.program) == evidence


@pytest.mark.parametrize(
    "rows",
    [
        [["CONST", [], 2]],
        [["CONST", [], 0.5]],
        [["UNKNOWN", [], ["x", 1, 0]]],
        [["CONST", [], 99], ["LOAD", [0], None], ["EQ", [1, 0], None]],
        [["CONST", [], 4], ["SIZE", [0], None], ["EQ", [1, 0], None]],
        [["CONST", [], 8], ["ZONE_OF", [0], None], ["EQ", [1, 0], None]],
        [["CONST", [], 0], ["SIZE", [0], None], ["NOT", [1], None]],
        [["CONST", [], 0], ["BOUND", [], [1, 0, 7]], ["EQ", [1, 0], None]],
        [
            *(
                ["BOUND", [], [1, 0, 7]],
                ["TABLE", [0], [0, [0, 1] * 4]],
                ["BOUND", [], [2, 0, 7]],
                ["TABLE", [2], [0, [0, 1] * 4]],
            ),
            *(["SUM", [1, 3], [2, 0, 7]], ["EQ", [4, 4], None], ["LE", [4, 5], None]),
        ],
        [["CONST", [], 0], ["BOUND", [], [1, 0, 3]], ["SUM", [0, 1], [1, 0, 3]], ["EQ", [2, 0], None]],
        [
            *(["CONST", [], 0], ["SIZE", [0], None], ["RANGE", [0, 1], None], ["BOUND", [], [1, 0, 3]]),
            *(["SUM", [2, 3], [1, 0, 3]], ["EQ", [4, 0], None]),
        ],
        [["CONST", [], 0], ["CONST", [], 1], ["RANGE", [0, 1], None]],
    ],
    ids=[
        *("a number for a truth", "a fraction", "an unknown", "no such variable", "no such zone"),
        *("no such card", "the opposite of a number", "a loose name", "a loose name under a sum"),
        *("a card with narrow bounds", "a number with narrow bounds", "a range for a truth"),
    ],
)
def test_a_stored_formula_that_means_nothing_is_refused(tmp_path, rows):
    game = Drawing(tmp_path, "at end: n == 8")
    content = to_json(Evidence([game.lemma(b.TRUE)]))
    assert from_json(content, game.program).lemmas
    content["expressions"], content["lemmas"][0][1] = rows, [[game.head, [len(rows) - 1]]]
    with pytest.raises((ValueError, KeyError)):
        from_json(content, game.program)
