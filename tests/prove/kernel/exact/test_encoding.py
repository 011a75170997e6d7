"""Every run of a real game satisfies the exact encoding and all its facts. Proofs rest on this."""

import random

import pytest

from cardproof.check.loader import load
from cardproof.ir import build as b
from cardproof.ir.configure import configure, table_sizes
from cardproof.ir.expr import INFINITY
from cardproof.ir.lower import lower
from cardproof.prove.kernel.exact import moves, orders
from cardproof.prove.kernel.exact.circuit import Circuit, Theory
from cardproof.prove.kernel.exact.smtlib import Script
from cardproof.prove.kernel.solver import PRELUDE
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.exact_steps import answer, answers
from support.other_solver import answers_of_cvc5
from support.pile_games import pile_game
from support.random_games import random_game
from support.random_rules import random_rules
from support.rulesets import tiny_program, write_rules
from support.shipped import GAMES, shipped


def generated(folder, generate, first_seed):
    for seed in range(first_seed, first_seed + 1000):
        rules = generate(random.Random(seed))
        try:
            setup = configure(load(write_rules(folder, rules)))
            yield seed, rules, lower(setup)
        except CardproofError:
            continue


@pytest.mark.parametrize("theory", Theory, ids=lambda theory: theory.name)
@pytest.mark.parametrize("generate", [random_game, random_rules, pile_game])
def test_generated_rules(tmp_path, generate, theory):
    rulesets = generated(tmp_path, generate, 1000 * theory)
    for _ in range(200 if LONG else 4):
        seed, rules, program = next(rulesets)
        assert "unsat" not in answers(program, theory, seed, 3), f"seed {seed}\n{rules}"


@pytest.mark.parametrize("name", GAMES if LONG else ["thousand", "durak"])
def test_bundled_games(name):
    program = lower(configure(shipped(name), min(table_sizes(shipped(name)))))
    assert answers(program, Theory.BOOLEAN, 1, 12 if LONG else 2, with_sums=False) == {"sat"}


DEALING = """
var c: card?
main:
    shuffle stock
    c = stock[2]
    deal 2 from stock to hand[p] for p in seats
    while count(stock) > 0:
        move top of stock under table
    win 0
"""


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (moves.Dealt, "_goes_to", lambda sound: lambda self, turn, place: sound(self, 1 - turn, place)),
        (moves.CardMoved, "_leaves", lambda _: lambda self, zone: b.FALSE),
        (orders.Order, "at", lambda sound: lambda self, place: sound(self, b.add(place, b.ONE))),
    ],
)
def test_a_planted_fault_is_found(tmp_path, monkeypatch, owner, name, fault):
    program = tiny_program(tmp_path, DEALING)
    assert answers(program, Theory.BOOLEAN, 0, 6) == {"sat"}
    monkeypatch.setattr(owner, name, fault(getattr(owner, name)))
    assert "unsat" in answers(program, Theory.BOOLEAN, 0, 6)


def random_term(circuit, chance, leaves, depth):
    """A term, and its value where each leaf has the value that it is paired with."""
    if depth == 0:
        return chance.choice([*leaves, (b.const(number := chance.randint(-4, 6)), number)])
    (x, i), (y, j), (z, k) = (random_term(circuit, chance, leaves, chance.randrange(depth)) for _ in range(3))
    factor = chance.randint(-3, 3)
    return chance.choice(
        [
            lambda: (b.linear([(factor, x), (1, y), (2, z)]), factor * i + j + 2 * k),
            lambda: (circuit.multiply(x, y), i * j),
            lambda: (circuit.divide(x, y, is_remainder=False), i // j if j else 0),
            lambda: (circuit.divide(x, y, is_remainder=True), i % j if j else 0),
            lambda: (circuit.ite(circuit.at_most(x, y), lambda: z, lambda: x), k if i <= j else i),
            lambda: (circuit.equal(x, y), int(i == j)),
            lambda: (circuit.lookup([5, 0, 0, 9], x, range(-1, 3)), [5, 0, 0, 9][min(max(i + 1, 0), 3)]),
        ]
    )()


@pytest.mark.parametrize("theory", Theory, ids=lambda theory: theory.name)
def test_arithmetic_is_that_of_the_rules(theory):
    exact = 0
    for seed in range(3000 if LONG else 150):
        chance, circuit = random.Random(seed), Circuit(theory)
        ranges = [(0, 1), (0, 5), (-3, 4), (0, 90), chance.choice([(-40, 40), (0, INFINITY)])]
        leaves = [
            (circuit.number("x", low, high), chance.randint(low, min(high, 90))) for low, high in ranges
        ]
        term, value = random_term(circuit, chance, leaves, 3)
        given = b.and_(*(circuit.equal(leaf, b.const(own)) for leaf, own in leaves))
        is_right = circuit.equal(term, b.const(value))
        assert answer(circuit, b.and_(given, is_right)) == "sat", seed
        if not circuit.is_loose:
            exact += 1
            assert answer(circuit, b.and_(given, b.not_(is_right))) == "unsat", seed
    assert exact > 50


@pytest.mark.parametrize(("most", "expected"), [(499, "unsat"), (500, "sat")])
def test_large_sums_do_not_wrap_for_either_solver(most, expected):
    circuit = Circuit(Theory.BOOLEAN)
    x, y = circuit.number("x", 200, 1000), circuit.number("y", -300, 300)
    condition = b.and_(circuit.at_most(b.subtract(x, y), b.const(most)), circuit.at_most(y, b.const(-300)))
    script = Script(circuit)
    script.assume(condition)
    text = script.take()
    assert [answer(circuit, condition)] == answers_of_cvc5(f"{PRELUDE}{text}(check-sat)") == [expected]


@pytest.mark.parametrize("kind", ["product", "merge"])
def test_a_number_from_0_to_1_is_not_taken_for_a_boolean(kind):
    circuit = Circuit(Theory.BOOLEAN)
    flag, first, second = (circuit.flag("flag") for _ in range(3))
    bit, many = b.subtract(b.ONE, flag), b.add(*(circuit.flag("card") for _ in range(30)))
    if kind == "product":
        term = circuit.multiply(bit, many)
    else:
        term = circuit.first([(first, many), (second, first), (b.TRUE, bit)])
    is_positive = circuit.less(b.ZERO, term)
    assert answer(circuit, b.and_(is_positive, b.not_(flag), b.not_(first))) == "sat"
    assert answer(circuit, b.and_(is_positive, flag, b.not_(first))) == "unsat"
