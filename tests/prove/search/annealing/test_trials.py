"""Native code and the interpreter make the same of a plan, or the game found would not be the one kept."""

import itertools
import random

import numpy as np
import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import applies, configure
from cardproof.ir.lower import lower
from cardproof.prove.search.annealing import witnesses
from cardproof.prove.search.annealing.fitness import Guide
from cardproof.prove.search.annealing.limits import LimitGuide
from cardproof.prove.search.annealing.native_trials import Meters, NativeTrials, SteeredGames
from cardproof.prove.search.annealing.plans import Genes
from cardproof.prove.search.annealing.trials import REPEAT, WORK, InterpretedTrials, Steered, Task
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.random_rules import random_rules
from support.rulesets import bundled_program, write_rules
from support.shipped import GAMES, shipped


def compare(setup, size):
    claims = [claim for claim in setup.ruleset.claims.values() if claim.assertion and applies(claim, setup)]
    program = lower(setup, claims)
    genes, chance = Genes(program), np.random.default_rng(1)
    games, limits = SteeredGames(program, genes), itertools.cycle([{}, {"shuffles": 1}, {"readings": 2}])

    def check(native, interpreted, tasks):
        genes.randomize(native.plans, chance, is_memoryless=False)
        for task in tasks:
            change = genes.change(native.plans, chance, 2, 10)
            np.put_along_axis(native.plans, change.columns, change.values, axis=1)
            interpreted.plans[:] = native.plans[:size]
            assert native.play(task)[:WORK, :size].tolist() == interpreted.play(task)[:WORK].tolist(), task

    repeats = [Task(REPEAT, 200), Task(REPEAT, 200, inside="round")]
    check(NativeTrials(games, None), InterpretedTrials(program, genes, size), repeats)
    for gauge, upward in itertools.product(range(len(program.gauges)), (True, False)):
        guides = [Guide(program, gauge, upward)]
        guides += [LimitGuide(program, gauge, upward, int(upward))] if LONG or gauge == 0 else []
        for guide in guides:
            check(
                NativeTrials(games, Meters(games, guide)),
                InterpretedTrials(guide.as_program(), genes, size),
                [Task(aim, 60, **next(limits)) for aim in range(guide.aims)],
            )


@pytest.mark.parametrize("name", GAMES if LONG else ["rote-neun"])
def test_bundled_games(name):
    compare(configure(shipped(name)), 8 if LONG else 4)


def test_random_rulesets(tmp_path):
    compared = 0
    for seed in range(200 if LONG else 4):
        try:
            compare(configure(load(write_rules(tmp_path, random_rules(random.Random(seed))))), 4)
            compared += 1
        except CardproofError:
            continue
    assert compared >= 2


def test_groups_in_moves_and_in_claims(tmp_path):
    rules = """
    def value(cs: cards) = sum(c.order for c in cs)
    action lay(p, g in 1 to count(hand[p]) of hand[p] where value(g) <= 5):
        move all of g to table
    main:
        shuffle stock
        deal 4 from stock to hand[p] for p in seats
        for p in seats:
            p may lay
        win nobody
    claim pairs:
        after lay: max count(split g in 2 of table + hand[0] where value(g) == 5)
    """
    compare(configure(load(write_rules(tmp_path, rules))), 4)


def test_a_plan_can_follow_a_record():
    program = bundled_program("linger-longer")
    game, genes = Game(program, 3), Genes(program)
    game.play_out("uniform")
    plans = np.zeros((1, genes.count), np.uint16)
    witnesses.adopt(program, genes, game.record, plans[0], 0, 1)
    steered = Steered(program, genes, plans[0], Task(0, 100))
    list(steered)
    assert steered.record(len(steered.shuffles), len(steered.made)) == game.record
