"""No window, however it is laid, proves what a real game denies."""

import random
from dataclasses import replace

import pytest

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.evidence import Evidence, from_json, to_json
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Lemma, Limit, Ranking
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.deciding import judge_of, program_with
from support.pile_games import pile_game
from support.random_games import random_game
from support.random_rules import random_rules
from support.real_steps import observables


def passes(program, window, *goals, invariant=None):
    evidence = Evidence([Lemma(Detail.SIZES, invariant or {}, goals, window=window)])
    # Evidence that cannot even be read would fail for the wrong reason.
    assert from_json(to_json(evidence), program).lemmas
    return bool(judge_of(program, evidence).lemmas)


def real_positions(program, chance, most):
    """One game at random, as the position before each node, which is the machine's `next`."""
    machine = Machine(program)
    for _ in range(most):
        yield machine.copy()
        node = program.nodes[machine.next]
        if isinstance(node, ir.End | ir.Fail):
            return
        if not isinstance(node, ir.Head | ir.Shuffle | ir.Choose):
            machine.step()
            continue
        machine.run()
        if isinstance(node, ir.Shuffle):
            pile = machine.cards_in(machine.zone_to_shuffle)
            machine.arrange(chance.sample(pile, len(pile)))
        elif isinstance(node, ir.Choose):
            machine.choose(chance.choice(machine.moves() or [None]))


def odd_looks(program, chance):
    """Looks into piles at places that depend on the position, and may lie off either end."""
    cards, zones = program.cards, len(program.zones)
    for pile in (number for number, zone in enumerate(program.zones) if zone.ordered):
        some_card = b.card_at(b.const(program.start_zone), b.ZERO, cards)
        number = chance.choice([b.size(b.const(chance.randrange(zones)), cards), some_card])
        card = b.card_at(b.const(pile), b.add(number, b.const(chance.randint(-2, 1))), cards)
        yield from (card, b.zone_of(card, zones), b.position(card, cards))


def denied(program, machine, chance):
    """An assertion that fails in this position, and in few others."""
    everything = [e for e in observables(program, with_sums=True) if e.high - e.low < 1000]
    terms = [*chance.sample(everything, min(len(everything), 12)), *odd_looks(program, chance)]
    is_this = b.and_(*map(b.equal, terms, map(b.const, machine.evaluate(*terms))))
    return Assertion(machine.next, b.not_(is_this))


def any_window(program, route, chance):
    cuts = chance.sample(route, min(len(route), chance.choice([0, 0, 1, 2, 4])))
    cuts += chance.choice([[], [], graph.heads(program), route[-2:-1]])
    laps = {head: chance.randint(0, 4) for head in graph.heads(program)}
    theory, named = chance.choice([*Theory]), chance.choice([0, 1, 3, 7])
    return Window(frozenset(cuts), chance.choice([1, 1, 2, 3]), laps, theory, named)


def try_windows(folder, generate, seed):
    """Whether the seed gave a ruleset."""
    chance = random.Random(seed)
    rules = generate(chance)
    try:
        program = program_with(folder, rules, "no_errors", "never_stuck")
        game = list(real_positions(program, chance, 120))
    except CardproofError:
        return False
    for last in (len(game) - 1, *chance.choices(range(len(game)), k=2)):
        # Where several are false, none may vouch for another.
        positions = [game[last], *chance.choices(game, k=chance.choice([0, 0, 1]))]
        window = any_window(program, [machine.next for machine in game[: last + 1]], chance)
        goals = [denied(program, machine, chance) for machine in positions]
        assert not passes(program, window, *goals), f"seed {seed}, {window}\n{rules}"
    return True


@pytest.mark.parametrize("generate", [random_game, random_rules, pile_game])
def test_no_window_proves_a_false_assertion(tmp_path, generate):
    seeds = range(200 if LONG else 3)
    assert sum(try_windows(tmp_path, generate, seed) for seed in seeds) >= len(seeds) / 2


@pytest.mark.parametrize("theory", Theory, ids=lambda theory: theory.name)
def test_a_pile_that_starts_empty_has_no_card_below_the_first_one_laid(tmp_path, theory):
    rules = """
        var seen: card?
        action look(p, n in 0 to 1):
            seen = table[n]
        main:
            move top of stock to table
            0 chooses look
            win 0
        """
    program = program_with(tmp_path, rules)
    table = next(number for number, zone in enumerate(program.zones) if zone.name == "table")
    (offer,) = next(node for node in program.nodes if isinstance(node, ir.Choose)).offers
    card = b.card_at(b.const(table), program.read(offer.arguments[0].slot), program.cards)
    is_there = Assertion(offer.next, b.at_most(b.ZERO, card))
    assert not passes(program, Window(frozenset(), theory=theory), is_there)


BREAKS = """
var n: number = 0
action pick(p, k in 0 to 2):
    n = k
main:
    0 chooses pick
    n = 4 / n
    win 0
"""


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_cut_on_the_way_to_a_fault_hides_nothing(tmp_path, depth):
    program = program_with(tmp_path, BREAKS, "no_errors")
    (fault,) = (at for at, node in enumerate(program.nodes) if isinstance(node, ir.Fail) and not node.stuck)
    assert isinstance(program.nodes[fault - 1], ir.Probe)
    assert not passes(program, Window(frozenset([fault - 1]), depth), Assertion(fault, b.FALSE))


def test_a_window_vouches_for_nothing_that_it_does_not_check(tmp_path):
    rules = "var n: number = 0\nmain:\n    while n < 2:\n        n = n + 1\n    win 0\n"
    program, window = program_with(tmp_path, rules, "n < 3"), Window(frozenset())
    (head,) = graph.heads(program)
    limit = Limit(0, 1, None)
    assert passes(program, window, limit, Ranking("main", {}))
    assert not passes(program, window, replace(limit, anywhere=True))
    assert not passes(program, window, limit, invariant={head: (b.FALSE,)})
    assert not passes(program, window, Ranking("main", {head: (b.ZERO,)}))


def test_a_limit_for_any_position_is_about_every_probe(tmp_path):
    program = program_with(tmp_path, BREAKS, "n < 9")
    lemma = Lemma(Detail.SIZES, {}, (Limit(0, 1, None, anywhere=True, probes=frozenset()),))
    assert not judge_of(program, Evidence([lemma])).lemmas


@pytest.mark.parametrize("window", [None, Window(frozenset())])
def test_a_lemma_with_too_large_a_number_shows_nothing(tmp_path, window):
    program = program_with(tmp_path, BREAKS, "n < 9")
    assert not passes(program, window, Limit(0, limits.LARGEST_NUMBER + 1, None))
