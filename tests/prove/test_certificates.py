"""cvc5 confirms the certificates, and would not confirm a wrong one."""

import pytest

from cardproof.check.loader import load
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.invariants_and_rankings import Lemma, Limit
from cardproof.prove.kernel.properties import Property
from cardproof.prove.proof_text import ProofText
from cardproof.prove.verify import verify
from support.command import long_test
from support.deciding import DRAWING, judge_of, program_with, results_for, tiny_results
from support.other_solver import answers_of_cvc5, without_repeats
from support.shipped import GAMES


def assert_confirmed(results):
    for result in results:
        assert result.verdict != "unknown", result.reason
        assert set(answers_of_cvc5(result.certificate)) == {"unsat"}, result.claim


@pytest.mark.parametrize(
    ("game", "players", "claims"),
    [
        ("thousand", 3, ["equal_hands", "auction_ends"]),
        ("linger-longer", 3, ["longest_game"]),
        ("war", 2, ["battle_ends"]),
    ],
)
def test_proofs_about_bundled_games(game, players, claims):
    assert_confirmed(results_for(load(game), *claims, players=players, certificates=True, effort=0.2))


HIGHEST_FIRST = """
var n: number = 0
action lay(p, card in hand[p]):
    move card to table
duty hearts_first on lay(p, card):
    if able: card.suit == hearts
main:
    shuffle stock
    deal 3 from stock to hand[0]
    0 chooses lay
    while count(stock) > 0:
        move (best c in stock by c.order) to hand[1]
        n -= 3
    win 0
"""


def test_proofs_about_cards_and_negative_numbers(tmp_path):
    claims = [
        "after lay(p, card): card.suit == hearts or all(c.suit != hearts for c in hand[0])",
        "at end: n / (0 - 2) == 7 and n mod (0 - 4) == 0 - 3",
        "possible count(table) > 1",
    ]
    assert_confirmed(tiny_results(tmp_path, HIGHEST_FIRST, *claims, certificates=True))


def test_a_product_of_unknowns_is_not_called_linear(tmp_path):
    plain, product = tiny_results(
        tmp_path, DRAWING, "at end: n == 8", "at end: n * count(hand[0]) == 64", certificates=True
    )
    assert "QF_UFLIA" in plain.certificate and "QF_UFLIA" not in product.certificate
    assert_confirmed([plain, product])


def test_a_users_text_cannot_leave_its_comment(tmp_path):
    rules = f"{DRAWING}claim восемь:\n    at end: (n == # (assert false)\n        (8))\n"
    (result,) = tiny_results(tmp_path, rules, "восемь", certificates=True)
    assert "; Claim: восемь: at end: (n == # (assert false) (8))\n" in result.certificate
    assert_confirmed([result])


def test_a_lemma_cannot_lean_on_a_later_one_which_its_certificate_would_leave_out(tmp_path):
    program = program_with(tmp_path, DRAWING, "at end: n == 8")
    stock = b.size(b.const(program.start_zone), 8)
    n = program.read([slot.name for slot in program.slots].index("n"))
    goal = Lemma(Detail.COUNTS, {}, (Limit(0, 1, None),))
    all_counted = b.equal(b.add(n, stock), b.const(8))
    reason = Lemma(Detail.COUNTS, dict.fromkeys(graph.heads(program), (all_counted,)))
    assert not judge_of(program, Evidence([goal, reason])).examine(Property(0, "holds")).lemmas
    judge = judge_of(program, Evidence([reason, goal]))
    certificate = ProofText(program, judge.runs).of(judge.examine(Property(0, "holds")).lemmas)
    assert "; Lemma 1" in certificate
    assert set(answers_of_cvc5(certificate)) == {"unsat"}


def test_a_wrong_proof_is_not_confirmed(tmp_path):
    program = program_with(tmp_path, DRAWING, "at end: n == 9")
    for invariant in (b.TRUE, b.FALSE):
        lemma = Lemma(Detail.COUNTS, dict.fromkeys(graph.heads(program), (invariant,)), (Limit(0, 1, None),))
        assert "sat" in answers_of_cvc5(ProofText(program, [[lemma]]).of([lemma]))


def test_only_a_check_with_the_same_commands_before_it_is_a_repeat():
    def check(fact):
        return f"(push 1)\n(assert {fact})\n(push 1)\n(assert p)\n(check-sat)\n(pop 1)\n(pop 1)\n"

    text = "(set-logic ALL)\n(declare-const p Bool)\n" + check("(not p)") + check("p") + check("(not p)")
    assert answers_of_cvc5(without_repeats(text, set())) == ["unsat", "sat"]


@long_test
@pytest.mark.parametrize("game", GAMES)
def test_every_proof_about_a_bundled_game(game):
    results = verify(load(game), certificates=True).results
    assert [result.claim for result in results if not result.as_expected] == []
    asked, answered = set(), 0
    for result in (result for result in results if result.certificate):
        answers = answers_of_cvc5(without_repeats(result.certificate, asked))
        assert "(check-sat)" in result.certificate and set(answers) <= {"unsat"}, result.claim
        answered += len(answers)
    assert answered == len(asked) > 0
