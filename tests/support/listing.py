"""Judges odds by listing every game of a tiny ruleset, with the evaluator that reads the source."""

import random
from collections import Counter
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

import numpy as np

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.evidence import Weighing
from cardproof.prove.kernel.odds.race import GaveUp
from cardproof.prove.kernel.odds.weighing import probability
from cardproof.syntax.diagnostics import CardproofError
from support import trials
from support.dealing_games import dealing_game, question
from support.exhaustive import MOST_RUNS, TooLarge, allowed_tables, legs
from support.random_games import random_draft
from support.reference_game import ReferenceGame
from support.rulesets import write_rules

METHODS = {"counting": Weighing(None), "tree": Weighing(5000)}
# The ends of a listing, each with whether a reading was taken and whether it was true.
ENDS = {"hit": (1, 1), "miss": (1, 0), "none": (0, 0)}


class _FirstReading(ReferenceGame):
    first = None

    def read(self, said, values):
        readings = super().read(said, values)
        if readings and self.first is None:
            self.first = "hit" if readings[0] else "miss"
        return readings


class Listing:
    """`following` has what comes after each position: all equally likely, but at the `choices`."""

    def __init__(self, ruleset, options, claim, most_runs=MOST_RUNS):
        game = _FirstReading(ruleset, options, [claim])
        self.following, self.choices, at_start = {}, set(), game.first
        for leg in legs(game, most_runs, is_over=lambda: game.first):
            after = (game.first or "none") if leg.after is None else leg.after
            self.following.setdefault(leg.before, []).append(after)
            if leg.is_a_choice:
                self.choices.add(after)
            game.first = at_start

    def agrees_with(self, odds):
        """Whether a bet at these odds is fair however people play. With None, whether none is ever due."""
        is_reached = any(end in after for after in self.following.values() for end in ("hit", "miss"))
        if odds is None or not is_reached:
            return odds is None and not is_reached
        payoffs = {end: held - odds * reached for end, (reached, held) in ENDS.items()}
        try:
            order = [n for n in TopologicalSorter(self.following).static_order() if n not in ENDS]
        except CycleError:
            return all(abs(self._gain_by_habit(payoffs, random.Random(n))) < 1e-9 for n in range(6))
        return all(self._gain(payoffs, order, pick) == 0 for pick in (max, min))

    def _gain(self, payoffs, order, pick):
        gains = dict(payoffs)
        for position in order:
            after = [gains[n] for n in self.following[position]]
            gains[position] = pick(after) if position in self.choices else Fraction(sum(after), len(after))
        return gains["start"]

    def _gain_by_habit(self, payoffs, chance):
        """Of players who always make the same move in the same position."""
        index = {position: n for n, position in enumerate([*self.following, *ENDS])}
        chain = np.zeros((len(index), len(index)))
        for position in index:
            after = self.following.get(position, [position])
            after = [chance.choice(after)] if position in self.choices else after
            for target in after:
                chain[index[position], index[target]] += 1 / len(after)
        for _ in range(14):
            chain = chain @ chain
        return sum(chain[0, index[end]] * float(payoff) for end, payoff in payoffs.items())


def judged(ruleset, text, players=None, most_runs=MOST_RUNS):
    """The figure that each method gives, unless it gives up. Raises `trials.Wrong` if one is wrong."""
    claim, setup = claim_from_text(ruleset, text), configure(ruleset, players)
    program = lower(setup, [claim])
    listing, found = Listing(ruleset, setup.options, claim, most_runs), {}
    for name, how in METHODS.items():
        try:
            found[name] = probability(program, 0, how)
        except GaveUp:
            continue
        if not listing.agrees_with(found[name]):
            raise trials.Wrong(f"`{text}` is not {found[name]}, as by {name}")
    return found


def trial(seed, folder, questions):
    """Counts the figures that were found right, by method and by whether they lie between 0 and 1."""
    counts = Counter()
    try:
        for ruleset, text, players in questions(random.Random(seed), folder):
            for name, odds in judged(ruleset, text, players, most_runs=1500).items():
                counts[name, "doubtful" if odds and odds < 1 else "plain"] += 1
    except TooLarge:
        counts["too large"] += 1
    except CardproofError as problem:
        assert problem.diagnostics[0].code in trials.FAIR_REFUSALS, f"seed {seed}: {problem}"
    return counts


def about_luck(chance, folder):
    ruleset = load(write_rules(folder, dealing_game(chance)))
    return [(ruleset, question(chance), 2) for _ in range(3)]


def about_any_rules(chance, folder):
    draft = random_draft(chance)
    ruleset = trials.written(draft.measuring(), draft.roots, folder)
    players = chance.choice(allowed_tables(ruleset)).players
    for _, measure in draft.measures:
        place, value = measure.split("#")
        yield ruleset, f"{place}chance ({value}) {chance.choice(['mod 2 == 0', '> 0', '== 1'])}", players
