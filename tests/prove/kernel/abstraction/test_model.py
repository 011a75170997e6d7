"""Every step of a real game satisfies the model's formula and all its facts. Proofs rest on this."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from cardproof.check.loader import load
from cardproof.ir import build as b
from cardproof.ir.configure import applies, configure, table_sizes
from cardproof.ir.expr import Op, subexpressions
from cardproof.ir.lower import lower
from cardproof.prove.kernel.abstraction import folds, model, moves, placements
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.room import Room
from cardproof.prove.kernel.evidence import _expression as stored_expression
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG, long_test
from support.random_games import random_game
from support.random_rules import random_rules
from support.real_steps import StepFormula, real_steps, varied_steps
from support.rulesets import tiny_program, write_rules
from support.shipped import GAMES, VARIANTS, setups, shipped


def with_claims(setup):
    return lower(setup, [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)], True)


def smallest_table(name):
    return configure(shipped(name), min(table_sizes(shipped(name))))


def answers(program, detail, steps, with_sums=True):
    formula = StepFormula(program, detail, with_sums)
    return {formula.allows(step) for step in steps}


def is_whole_trick(step):
    """With a full pack, the card model of several choices in a row is beyond a quick test."""
    return len(step.moves) > 1


# One step of these goes through many cards or groups. Generated games cover the same ground in less time.
LARGE = ["cribbage", "gin-rummy", "go-fish", "klondike", "old-maid", "scopa", "texas-holdem"]
TRIED = GAMES if LONG else [name for name in GAMES if name not in LARGE]


@pytest.mark.parametrize("name", TRIED + VARIANTS)
def test_counting_model_of_bundled_rules(name):
    is_game = name in GAMES
    for setup in setups(name) if LONG else [configure(shipped(name)) if is_game else smallest_table(name)]:
        program = with_claims(setup) if is_game or LONG else lower(setup)
        steps = varied_steps(program, range(4), 100, 10 if LONG else 1 + is_game)
        assert answers(program, Detail.COUNTS, steps, is_game or LONG) == {"sat"}


@pytest.mark.parametrize("detail", [Detail.FACES, Detail.CARDS], ids=lambda detail: detail.name)
@pytest.mark.parametrize("name", TRIED + VARIANTS * LONG)
def test_card_model_of_bundled_rules(name, detail):
    program = lower(smallest_table(name))
    steps = varied_steps(program, range(4), 100, 5 if LONG else 1)
    hard = {step.source for step in steps if is_whole_trick(step)}
    found = answers(program, detail, [step for step in steps if step.source not in hard], False)
    assert found == {"sat"} or (name in LARGE and found == {"sat", "unknown"})


@long_test
@pytest.mark.parametrize("name", GAMES)
def test_no_fact_about_cards_contradicts_a_whole_trick(name):
    program = lower(smallest_table(name))
    steps = filter(is_whole_trick, varied_steps(program, range(2), 100, 1))
    assert "unsat" not in answers(program, Detail.FACES, steps, False)


SMALL_TRICKS = """
game "Small tricks"
use packs, tricks
players 2
pack five: [king, ace] in [hearts, spades], queen in [spades]
pack five in stock
zone stock: pile, hidden
duty play_higher on play(p, card) when led != none:
    if able: would_win(card)
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    trumps = (top of stock).suit
    while count(hand[0]) > 0:
        trick
    win leader
"""


@pytest.mark.parametrize(
    "detail", [Detail.SUMS, Detail.FACES] if LONG else [Detail.SUMS], ids=lambda d: d.name
)
def test_whole_tricks_with_a_small_pack(tmp_path, detail):
    program = tiny_program(tmp_path, SMALL_TRICKS)
    found = answers(program, detail, varied_steps(program, range(8), 10, 4 if LONG else 1), False)
    # With every face followed, a whole trick can use up the solver's effort.
    assert found == {"sat"} or (detail is Detail.FACES and found == {"sat", "unknown"})


@pytest.mark.parametrize(
    ("generate", "detail"),
    # `random_rules` has too many cards to follow each one through its long steps.
    [*((random_game, detail) for detail in Detail), *((random_rules, d) for d in Detail if d < Detail.FACES)],
    ids=lambda value: getattr(value, "name", None),
)
def test_generated_rules(tmp_path, generate, detail):
    wanted = 200 if LONG else 8 if generate is random_game and detail < Detail.FACES else 3
    checked, seed = 0, 1000 * detail
    while checked < wanted:
        seed += 1
        rules = generate(random.Random(seed))
        try:
            program = with_claims(configure(load(write_rules(tmp_path, rules))))
        except CardproofError as problem:
            assert problem.diagnostics[0].code in (Code.MISPLACED, Code.RULE_FAILED), f"{problem}\n{rules}"
            continue
        steps = varied_steps(program, range(6), 12, 2)
        assert answers(program, detail, steps) == {"sat"}, f"seed {seed}\n{rules}"
        checked += 1


SETS = """
zone aside: set, public
var n: number = 0
def runs(h: cards) = count(x for x in h for y in h for z in h where x.order < y.order and y.order < z.order)
def pairs(h: cards) = count(x for x in h for y in h where x.order <= y.order)
action give(p, cs in 1 to 3 of hand[p]):
    move all of cs to hand[left(p)]
action split(p, x in 2 of hand[p], y in hand[p] where y not in x):
    for c in x:
        if c.suit == hearts:
            move c to aside
    move y to table
action either(p, x in hand[p], y in hand[p]):
    move x to aside
    move y to table
step turn(p: player):
    n += pairs(hand[0]) + runs(hand[1])
    p chooses give or split or either
    n += pairs(hand[0]) + runs(hand[1]) + pairs(aside)
    if count(hand[0]) > 2:
        move (best c in hand[0] by c.order) to table
        n += pairs(hand[0]) + runs(hand[1]) + pairs(aside)
var mover: player = 0
main:
    shuffle stock
    deal 4 from stock to hand[p] for p in seats
    while count(hand[mover]) > 0:
        turn(mover)
        mover = left(mover)
    win 0
"""


@pytest.mark.parametrize("detail", Detail if LONG else [Detail.COUNTS, Detail.FACES], ids=lambda d: d.name)
def test_choices_of_several_cards(tmp_path, detail):
    program = tiny_program(tmp_path, SETS)
    steps = [step for seed in range(100 if LONG else 4) for step in real_steps(program, seed, 6)]
    assert answers(program, detail, steps) == {"sat"}


def _all_together(binders, _condition):
    return [(binders[0].source, [binder.item for binder in binders])]


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (model, "chosen_together", _all_together),
        (moves.CardMoved, "_traced", lambda cards, card: cards._before.whereabouts(card)),
        (moves.CardMoved, "_ends", lambda cards: [cards._target]),
        (placements.Merged, "_shared_transfer", lambda cards: cards.cases[0][1].transfer),
        (model.Model, "_loop_test", lambda about, _: b.less(b.ONE, b.size(b.ONE, about.program.cards))),
    ],
    ids=[
        "cards that may be one",
        "a card moved twice",
        "an untouched zone",
        "a set's paths",
        "a loop's test",
    ],
)
def test_a_fault_planted_in_the_model_of_sets_is_noticed(tmp_path, monkeypatch, owner, name, fault):
    program = tiny_program(tmp_path, SETS)
    steps = [step for seed in range(12) for step in real_steps(program, seed, 6)]
    monkeypatch.setattr(owner, name, fault)
    assert "unsat" in map(StepFormula(program, Detail.COUNTS).allows, steps)


OF_A_PLACE = (Op.SUM, Op.BEST, Op.SIZE, Op.AT, Op.LOAD)
ONE_ARGUMENT = (Op.SIZE, Op.LOAD, Op.ZONE_OF, Op.POSITION, Op.TABLE)


def random_formulas(chance, program, count):
    """Sums and choices that a cache file could state, whether or not a ruleset could."""
    places = [b.const(number) for number in range(-1, len(program.zones))]
    items = [stored_expression(Op.BOUND, [], [number, 0, program.cards - 1], program) for number in (1, 2)]
    terms, found = [], []
    while len(found) < count:
        terms = terms[-12:]
        op = chance.choice([*OF_A_PLACE, *ONE_ARGUMENT, Op.EQ, Op.EQ, Op.LE, Op.AND, Op.ITE, Op.LINEAR])
        size = {Op.ITE: 3, Op.BEST: 3}.get(op, 1 if op in ONE_ARGUMENT else 2)
        args = chance.choices([*terms, *terms, *items, *items, chance.choice(places)], k=size)
        if op in OF_A_PLACE and chance.random() < 0.7:
            args[0] = chance.choice(places)
        if op is Op.EQ and Op.ZONE_OF in (arg.op for arg in args):
            # The interpreter compares a card's zone only with zones.
            args = [arg if arg.op is Op.ZONE_OF else b.modulo(arg, b.const(len(places) - 1)) for arg in args]
        data = {Op.LINEAR: [1, [1, -2]], Op.TABLE: [-1, chance.choices(range(-1, 4), k=12)]}
        with suppress(ValueError, OverflowError):
            term = stored_expression(
                op, args, data.get(op, [chance.randint(1, 2), 0, program.cards - 1]), program
            )
            if not term.is_const and term.height < 3 and len(subexpressions([term])) < 20:
                terms.append(term)
                found += [term] * (op in (Op.SUM, Op.BEST) and not term.free)
    return found


@pytest.mark.parametrize("detail", Detail, ids=lambda detail: detail.name)
def test_any_formula_means_in_the_model_what_it_means_in_play(tmp_path, detail):
    program = tiny_program(tmp_path, PILES)
    steps = varied_steps(program, range(2), 3, 1)
    for seed in range(100 * detail, 100 * detail + (100 if LONG else 5)):
        formula = StepFormula(program, detail, False, random_formulas(random.Random(seed), program, 4))
        assert {formula.allows(step) for step in steps} == {"sat"}, f"seed {seed}"


# ---- The comparison can fail

PILES = """
var n: number = 0
action lay(p, card in hand[p]):
    move card to table
main:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    while count(hand[0]) > 0:
        0 chooses lay
        move top of stock to table
        move (best c in hand[1] by c.order) under stock
        n += sum(c.order for c in table)
    win 0
"""


def test_a_step_that_never_happened_is_refused(tmp_path):
    program = tiny_program(tmp_path, PILES)
    step = varied_steps(program, [0], 2, 1)[1]
    recounted, reordered = step.after.copy(), step.after.copy()
    recounted.values[0] += 1
    reordered.piles[-1].reverse()
    steps = [step, replace(step, after=recounted), replace(step, after=reordered)]
    assert [*map(StepFormula(program, Detail.CARDS).allows, steps)] == ["sat", "unsat", "unsat"]


def _too_tight(_room, weights, amount, count):
    return b.at_most(amount, b.linear([((max(weights) + 1) // 2, count)]))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "detail"),
    [
        (moves.CardMoved, "_place", lambda cards, card: cards._before.place(card), Detail.COUNTS),
        (placements.Shuffled, "_place", lambda cards, card: cards.before.place(card), Detail.COUNTS),
        (Room, "could_weigh", _too_tight, Detail.COUNTS),
        (placements.Placement, "_are_apart", lambda cards, card, other: b.at_most(card, other), Detail.FACES),
        (folds, "outranks", lambda keys, others: b.less(keys[0], others[0]), Detail.CARDS),
        (model, "ways_to_move", lambda offers, cards: [], Detail.COUNTS),
    ],
    ids=["a move", "a shuffle", "a bound on sums", "a fact about two cards", "best", "being stuck"],
)
def test_a_fault_planted_in_the_model_is_noticed(tmp_path, monkeypatch, owner, name, fault, detail):
    program = with_claims(configure(load(write_rules(tmp_path, PILES))))
    steps = varied_steps(program, range(3), 5, 1)
    assert answers(program, detail, steps) == {"sat"}
    monkeypatch.setattr(owner, name, fault)
    assert "unsat" in answers(program, detail, steps)
