"""Each search by itself, on a game made for it. The kernel judges what it finds."""

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.budgets import LARGE
from cardproof.prove.search.game_searches import GameSearches
from cardproof.prove.search.invariants.strategies import FACES, QUICK, SUMS, THOROUGH
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from support.deciding import judge_of
from support.rulesets import write_rules


class Bench:
    def __init__(self, folder, rules, text):
        ruleset = load(write_rules(folder, rules))
        setup, claim = configure(ruleset), claim_from_text(ruleset, text)
        self.model, self.evidence = Model(lower(setup, [claim])), Evidence()
        self.prop = property_for(0, claim, setup)
        context, ledger = Context(self.model, self.evidence.lemmas), Ledger(self.model.program, self.evidence)
        self.games, self.proofs = (
            GameSearches(context, ledger, 1, 0.2),
            ProofSearches(context, ledger, 1, False),
        )

    def infer(self, strategy):
        self.games.play(self.prop)
        self.proofs.infer(strategy, self.prop)
        return self.verdict()

    def verdict(self):
        judge = judge_of(self.model.program, self.evidence)
        assert len(judge.lemmas) == len(self.evidence.lemmas)
        finding = judge.examine(self.prop)
        return self.prop.verdict(finding.seen, finding.reach)


def looping(variables, actions, condition="true"):
    """A game in which seat 0 picks any of these actions again and again."""
    lines = [f"var {name}: number = {start}" for name, start in variables.items()]
    lines += [f"action {name}(p):\n    " + body.replace("; ", "\n    ") for name, body in actions.items()]
    main = f"main:\n    while {condition}:\n        0 chooses {' or '.join(actions)}\n    win 0\n"
    return "\n".join([*lines, main])


INVARIANTS = {
    "an equation": (looping({"a": 0, "b": 0}, {"up": "a += 1; b += 3"}, "a < 500"), "at end: b == 1500"),
    "a difference": (
        looping({"a": 0, "b": 0}, {"both": "a += 1; b += 1", "one": "b += 1"}, "a < 40"),
        "at end: b >= 40",
    ),
    "a remainder": (
        looping({"a": 0, "b": 0}, {"grow": "a += 6", "spill": "b += a"}, "a < 600"),
        "at end: b mod 3 == 0",
    ),
    "a case": (
        looping(
            {"phase": 0, "a": 0},
            {"climb": "a = min(a + 1, 3 if phase == 0 else 9)", "turn": "phase = 1 - phase; a = 0"},
        ),
        "before turn: phase == 1 or a < 4",
    ),
}


@pytest.mark.parametrize(("rules", "claim"), INVARIANTS.values(), ids=INVARIANTS)
def test_guessing_finds(tmp_path, rules, claim):
    bench = Bench(tmp_path, rules, claim)
    assert bench.infer(QUICK) == "proved"
    assert any(bench.evidence.lemmas[0].invariant.values())


def test_a_bound_is_followed_past_all_the_games_played(tmp_path):
    rules = looping({"a": 0}, {"up": "a += 1", "back": "a = 0", "again": "a = 0"}, "a < 30")
    bench = Bench(tmp_path, rules, "max a")
    assert bench.infer(THOROUGH) == "unknown"
    assert bench.evidence.lemmas[0].goals[0].high == 30


def test_a_ranking_of_two_quantities_that_fall_in_turn(tmp_path):
    actions = {"small": "b -= 1", "large": "a -= 1; b = 3 * a + 5"}
    bench = Bench(tmp_path, looping({"a": 6, "b": 5}, actions, "a > 0 and b > 0"), "ends")
    assert bench.infer(QUICK) == "proved"


def test_no_ranking_is_found_for_a_game_that_can_go_round(tmp_path):
    bench = Bench(tmp_path, looping({"a": 9}, {"down": "a -= 1", "up": "a = min(a + 1, 9)"}, "a > 0"), "ends")
    assert (bench.infer(THOROUGH), bench.evidence.lemmas) == ("refuted", [])


def test_the_walk_proves_what_no_straight_line_can(tmp_path):
    rules = looping({"a": 1}, {"double": "a = 2 * a mod 31"})
    bench = Bench(tmp_path, rules, "before double: a * a != 9 and a * a != 144")
    bench.proofs.reachability(bench.prop)
    assert bench.verdict() == "proved"
    assert bench.evidence.lemmas[-1].method == "walk"


ACES_ASIDE = """
var laid: number = 0
action lay(p, card in hand[p] where card.rank == ace):
    move card to table
    laid += 1
main:
    shuffle stock
    deal 6 from stock to hand[0]
    while 0 can lay:
        0 chooses lay
    win 0
"""


def test_sums_over_cards_are_brought_in_when_sizes_are_not_enough(tmp_path):
    bench = Bench(tmp_path, ACES_ASIDE, "laid <= 2")
    assert [bench.infer(QUICK), bench.infer(SUMS)] == ["unknown", "proved"]


def test_single_cards_are_looked_at_only_in_the_stretch_that_needs_it(tmp_path):
    rules = """
    var last: card?
    main:
        shuffle stock
        last = stock[3]
        deal 2 from stock to hand[p] for p in seats
        while count(stock) > 0:
            move top of stock to table
        win 0
    """
    bench = Bench(tmp_path, rules, "at end: last in hand[1]")
    assert [bench.infer(SUMS), bench.infer(FACES)] == ["unknown", "proved"]
    assert bench.evidence.lemmas[0].detail is Detail.FACES


def test_the_solver_finds_a_rare_deal(tmp_path):
    rules = """
    game "Rare"
    use packs
    players 2
    pack french52 in stock
    zone stock: pile, hidden
    zone hand[player]: set, private
    main:
        shuffle stock
        deal 4 from stock to hand[p] for p in seats
        win 0
    """
    claim = "at end: possible all(c.rank == ace for c in hand[0]) and all(c.rank == two for c in hand[1])"
    bench = Bench(tmp_path, rules, claim)
    bench.games.play(bench.prop)
    assert bench.verdict() == "unknown"
    bench.games.bmc(LARGE, bench.prop)
    assert bench.verdict() == "proved"
