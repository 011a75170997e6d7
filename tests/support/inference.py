"""What the tests of invariant inference start from."""

from pathlib import Path

import numpy as np

from cardproof.check.loader import claim_from_text, load
from cardproof.ir import build as b
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.features import Feature
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from support.deciding import DRAWING, judge_of, program_with

GAMES = Path(__file__).parents[1] / "prove" / "games"


def number(slot, shape=None, seats=()):
    return Feature(b.load(b.const(slot), 0, 100), shape or slot, seats)


def rows(values):
    return np.array(list(values), np.int64)


def sampled(folder, claim, rules=DRAWING):
    """A context that has seen a few games, and the first loop head."""
    context = Context(Model(program_with(folder, rules, claim)), [])
    context.samples.extend_to(100)
    return context, context.model.sources[1]


def is_proved(game, text, strategy, players=None):
    """No game is looked for, so a false claim is left to the prover."""
    ruleset = load(GAMES / f"{game}.cards")
    setup, claim = configure(ruleset, players), claim_from_text(ruleset, text)
    model, evidence, prop = Model(lower(setup, [claim])), Evidence(), property_for(0, claim, setup)
    context = Context(model, evidence.lemmas)
    context.samples.extend_to(3_000)
    ProofSearches(context, Ledger(model.program, evidence), 1, False).infer(strategy, prop)
    finding = judge_of(model.program, evidence).examine(prop)
    return prop.verdict(finding.seen, finding.reach) == "proved"
