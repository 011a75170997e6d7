"""Writes small games at random that may go on for ever, and judges their chance of ending.

The judge lists every game with the evaluator that reads the source, and iterates values in floating point.
Its players see every card, so it gives the lower bound, which an exact figure has to equal.
"""

import random
from collections import Counter, defaultdict
from dataclasses import replace

from cardproof.check.loader import load
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.ending.loops import loop_of, loops_inside
from cardproof.prove.kernel.ending.lucky_deals import support_of
from cardproof.prove.kernel.ending.stalemates import proof_of
from cardproof.prove.kernel.ending.weighing import bounds
from cardproof.prove.kernel.evidence import GameGraph, LuckyDeal
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.search.ending.stalemates import find_stalemate
from cardproof.syntax.diagnostics import CardproofError
from support import trials
from support.dealing_games import filled
from support.deciding import TINY_EFFORT, results_for
from support.exhaustive import TooLarge, allowed_tables, legs
from support.random_games import random_draft
from support.reference_game import ReferenceGame
from support.rulesets import write_rules

_CLOSE = 1e-7
_TABLE = """game "Luck"
use packs
players 2
pack small: <pack>
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
var lead: player = 0
var n: number = «0;1;2»
var goes_on: bool = true
action play(p, card in hand[p]):
    move card to table
action steal(p, blind card in hand[left(p)]):
    move card to hand[p]
action guess(p, k in 0 to 1):
    n = k
action pass(p):
    lead = «lead;left(lead)»
action redeal(p):
    restart round
duty poor on redeal(p):
    must: <condition>
step dealing:
    move all of deck to stock
    shuffle stock
    deal 1 from stock to hand[p] for p in seats from lead
step turn:
    <statement>
    «goes_on = <condition>;<statement>»
step round:
    dealing
    «lead may redeal;if <condition>:<>restart round;<statement>»
    «turn;while <condition>:<>turn;while goes_on:<>turn;while n > 0:<>turn»
main:
    «round;round;repeat 2:<>round;while goes_on:<>round;while n != 1:<>round»
    win 0
"""
_FORMS = {
    "pack": [
        "jack to king in [hearts]",
        "jack to queen in [hearts], king in [spades]",
        "jack in [hearts], 2 of king in [spades]",
    ],
    "seat": ["0", "1", "lead"],
    "cards": ["hand[<seat>]", "hand[<seat>]", "table", "stock"],
    "test": ["c.suit == hearts", "c.rank == king", "c == JH"],
    "condition": [
        *["«;not »any(<test> for c in <cards>)"] * 3,
        *("n «==;!=» «0;1»", "lead == 0", "count(<cards>) «>;==» «0;1»"),
        "count(stock) > 0 and (top of stock).rank «==;!=» king",
        "(<condition>) «and;or» (<condition>)",
    ],
    "statement": [
        *["n = random k in «0 to 2;[1, 1, 0];1 to 2;0 to n»"] * 2,
        "let die = random k in 0 to 1\nn = «max(n - die, 0);min(n + 1, 2) if die == 1 else max(n - 1, 0)»",
        "<seat> chooses guess\nlet coin = random k in 0 to 1\ngoes_on = coin «==;!=» n",
        "if count(<cards>) > 0:<>lead = left(lead)",
        "if count(hand[lead]) > 0:<>move (random c in hand[lead]) to «table;stock;hand[left(lead)]»",
        "if count(stock) > 0:<>move top of stock «to table;under stock;to hand[lead]»",
        "<seat> chooses «play or pass;steal or pass;guess;play or steal»",
        "move all of «table;hand[<seat>]» to stock\nshuffle stock",
        "shuffle stock",
        "if <condition>:<>«stop round;win 1;n = 0»",
    ],
}


class Listing:
    def __init__(self, ruleset, options, most_runs):
        # What comes after each position, with the steps whose run goes on all the way. None for the end.
        self.following, self.choices = defaultdict(list), set()
        for leg in legs(ReferenceGame(ruleset, options, []), most_runs):
            self.following[leg.before].append((leg.after, leg.steps))
            if leg.is_a_choice:
                self.choices.add(leg.after)

    def chance_of_ending(self, step):
        endless, before = set(self.following), None
        while endless != before:
            before = endless
            endless = {
                position
                for position in before
                if (any if position in self.choices else all)(
                    target in before and step in steps for target, steps in self.following[position]
                )
            }
        values, change = {None: 0.0} | {n: float(n in endless) for n in self.following}, 1
        while change > _CLOSE**2:
            change = 0
            for position in self.following.keys() - endless:
                after = [values[target] for target, _ in self.following[position]]
                value = max(after) if position in self.choices else sum(after) / len(after)
                change, values[position] = max(change, value - values[position]), value
        return 1 - values["start"]


def _insist(is_right, what, truth):
    if not is_right:
        raise trials.Wrong(f"{what}, where the listing gives {truth}")


def by_weighing(ruleset, options, step, truth, _chance):
    program = lower(configure(ruleset, options=options), [])
    low, high = found = bounds(program, GameGraph(step, 5_000))
    _insist(low == 0 or abs(low - truth) < _CLOSE, found, truth)
    _insist(truth < high + _CLOSE, found, truth)
    for habit in (frozenset(), frozenset(["pass", "redeal"])):
        most = bounds(program, GameGraph(step, 5_000, habit)).high
        _insist(truth < most + _CLOSE, f"at most {most} by habit", truth)
    return "bounded" if low < high else "exact" if 0 < low < 1 else str(low)


def by_luck(ruleset, options, step, truth, chance):
    """Without sample games, the searches put any guess to the kernel."""
    methods = frozenset(chance.choice([[Method.LUCK], [Method.LUCK, Method.RANDOM_PLAY]]))
    claim = f"chance ends {step} is 1"
    (result,) = results_for(ruleset, claim, options=options, methods=methods, effort=TINY_EFFORT, timeout=10)
    is_true = truth > 1 - _CLOSE
    _insist(result.verdict != ("refuted" if is_true else "proved"), result.verdict, truth)
    return f"{result.verdict} and {is_true}"


def by_stalling(ruleset, options, step, truth, _chance):
    """Each proof is put to the kernel for the other habits too."""
    program = lower(configure(ruleset, options=options), [])
    context, habits = Context(Model(program), []), [*map(frozenset, ([], ["pass", "redeal"], ["guess"]))]
    found = [said for habit in habits[1:] if (said := find_stalemate(context, step, habit))]
    is_proved = any(proof_of(program, replace(said, habit=habit)) for said in found for habit in habits)
    _insist(not is_proved or truth < _CLOSE, "0 by stalling", truth)
    return "0" if is_proved else "unknown"


def by_forged_deals(ruleset, options, step, truth, chance):
    """If a lucky deal is accepted for every loop, the step ends."""
    program = lower(configure(ruleset, options=options), [])
    orders = tuple(tuple(chance.sample(range(program.cards), program.cards)) for _ in range(6))

    def is_left(head):
        shuffles = (at for at in loop_of(program, head) if isinstance(program.nodes[at], ir.Shuffle))
        return any(support_of(program, LuckyDeal(head, at, orders, {}), []) is not None for at in shuffles)

    loops = loops_inside(program, step)
    is_accepted = all(map(is_left, loops))
    _insist(not is_accepted or truth > 1 - _CLOSE, "1 by lucky deals", truth)
    return "accepted" if is_accepted and loops else "not accepted"


def judged(ruleset, step, methods, chance, options=None, most_runs=2_500):
    options = options or configure(ruleset).options
    truth = Listing(ruleset, options, most_runs).chance_of_ending(step)
    return [(method.__name__, method(ruleset, options, step, truth, chance)) for method in methods]


def of_luck(chance, folder):
    ruleset = load(write_rules(folder, filled(chance, _TABLE, forms=_FORMS)))
    return ruleset, chance.choice(["main", "round"]), None


def of_any_rules(chance, folder):
    draft = random_draft(chance)
    ruleset = trials.written(draft.measuring(), draft.roots, folder)
    return ruleset, "main", chance.choice(allowed_tables(ruleset)).options


def trial(seed, folder, games, methods):
    """Counts what each method said. Raises `trials.Wrong` if one is wrong."""
    chance = random.Random(seed)
    try:
        ruleset, step, options = games(chance, folder)
        return Counter(judged(ruleset, step, methods, chance, options))
    except TooLarge:
        return Counter(["too large"])
    except CardproofError as problem:
        assert problem.diagnostics[0].code in trials.FAIR_REFUSALS, f"seed {seed}: {problem}"
        return Counter(["refused"])
